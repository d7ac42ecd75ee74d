//! The reviewer's brief: breaking changes, signals, risk level and checklist.

use crate::source::Gap;

#[derive(Default)]
pub struct Brief {
    pub gaps: Vec<Gap>,
}
