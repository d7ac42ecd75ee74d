//! The part of `diff` that leads from changed code to tests and requirements.

use std::sync::OnceLock;

use anyhow::Result;

use super::Branch;
use crate::cli::options::FailOn;
use crate::code::imports::ImportGraph;
use crate::code::language::Language;
use crate::code::markers::{self, Markers};
use crate::impact::reverse::Reverse;

#[derive(clap::Args)]
pub struct CodeArguments {}

/// The result, and what was read for it that the later parts use again.
#[derive(Default)]
pub(super) struct CodeAnalysis {
    pub reverse: Reverse,
    /// Of the new side; empty if no code changed.
    pub imports: ImportGraph,
    /// Of the new side; empty if no code changed.
    pub markers: Markers,
    old_imports: OnceLock<ImportGraph>,
}

impl CodeAnalysis {
    /// The graph of the old side, which is read only when it is first asked for.
    pub fn old_imports(&self, branch: &Branch) -> &ImportGraph {
        // The only error, a bad glob, has stopped the run before.
        self.old_imports
            .get_or_init(|| ImportGraph::read(&branch.comparison.old, &branch.settings.config.code).unwrap_or_default())
    }
}

pub(super) fn analyse(branch: &Branch, _arguments: &CodeArguments) -> Result<CodeAnalysis> {
    if !branch.comparison.files.iter().any(|change| Language::of(&change.path).is_some()) {
        return Ok(CodeAnalysis::default());
    }
    let (new, settings) = (&branch.comparison.new, &branch.settings.config.code);
    Ok(CodeAnalysis {
        imports: ImportGraph::read(new, settings)?,
        markers: markers::scan(new, settings, &[])?,
        ..CodeAnalysis::default()
    })
}

pub(super) fn trips(_reverse: &Reverse, _what: FailOn) -> bool {
    false
}
