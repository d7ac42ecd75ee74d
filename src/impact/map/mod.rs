//! The blast radius of a code change: findings, risk and plan.

mod layer;
mod risk;

use crate::code::owners::Owners;
use crate::source::Gap;
pub use layer::Layer;
pub use risk::{Aspect, Factor, Level, Risk};

#[derive(Default)]
pub struct Couplings {
    /// The six factors, before any floor.
    pub risk: Risk,
    /// Of the changed files, as the base has them.
    pub owners: Owners,
    pub gaps: Vec<Gap>,
}
