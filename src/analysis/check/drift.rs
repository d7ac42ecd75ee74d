//! Where a need and a place that is tied to it disagree today.

use super::Inspection;
use crate::impact::need_change::ties::Disagreement;

impl<'a> Inspection<'a> {
    pub(super) fn drift(&self) -> Vec<Disagreement<'a>> {
        Vec::new()
    }
}
