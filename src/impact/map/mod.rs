//! The blast radius of a code change: findings, risk and plan.

use crate::source::Gap;

#[derive(Default)]
pub struct Couplings {
    pub gaps: Vec<Gap>,
}
