//! From changed code back to tests and requirements.

use crate::source::Gap;

#[derive(Default)]
pub struct Reverse {
    pub gaps: Vec<Gap>,
}
