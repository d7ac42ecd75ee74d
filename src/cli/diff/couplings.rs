//! The part of `diff` that maps the symbols and literals that a branch touched.

use super::Branch;
use super::code::CodeAnalysis;
use crate::impact::map::Couplings;

pub(super) fn analyse(_branch: &Branch, _code: &CodeAnalysis) -> Couplings {
    Couplings::default()
}
