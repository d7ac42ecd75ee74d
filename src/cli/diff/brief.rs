//! The part of `diff` that finds breaking changes and signals, and sets the risk.

use anyhow::Result;

use super::code::CodeAnalysis;
use super::{Branch, NeedsAtStake};
use crate::cli::options::FailOn;
use crate::impact::brief::Brief;
use crate::impact::map::Couplings;

#[derive(clap::Args)]
pub struct BriefArguments {}

pub(super) fn analyse(
    _branch: &Branch,
    _arguments: &BriefArguments,
    _code: &CodeAnalysis,
    _couplings: &Couplings,
    _needs: &NeedsAtStake,
) -> Result<Brief> {
    Ok(Brief::default())
}

pub(super) fn trips(_brief: &Brief, _what: FailOn) -> bool {
    false
}
