//! The part of `diff` that leads from changed code to tests and requirements.

use anyhow::Result;

use super::Branch;
use crate::cli::options::FailOn;
use crate::impact::reverse::Reverse;

#[derive(clap::Args)]
pub struct CodeArguments {}

/// The result, and what was read for it that the later parts use again.
pub(super) struct CodeAnalysis {
    pub reverse: Reverse,
}

pub(super) fn analyse(_branch: &Branch, _arguments: &CodeArguments) -> Result<CodeAnalysis> {
    Ok(CodeAnalysis { reverse: Reverse::default() })
}

pub(super) fn trips(_reverse: &Reverse, _what: FailOn) -> bool {
    false
}
