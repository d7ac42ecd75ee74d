//! `knockon diff`: what a branch touched, and what it missed.

mod brief;
mod code;
mod couplings;

use anyhow::{Context, Result};

use super::options::{FailOn, Format};
use super::settings::Accepts;
use super::{Outcome, Settings};
use crate::needs::{NeedSet, read};
use crate::report::diff::DiffReport;
use crate::source::git::Repository;
use crate::source::{Comparison, Range};

#[derive(clap::Args)]
pub struct Arguments {
    range: Option<String>,
    #[command(flatten)]
    code: code::CodeArguments,
    #[command(flatten)]
    brief: brief::BriefArguments,
}

pub const ACCEPTS: Accepts = Accepts {
    command: "diff",
    formats: &[
        Format::Terminal,
        Format::Markdown,
        Format::Json,
        Format::Pr,
        Format::Tests,
        Format::Csv,
        Format::Mermaid,
    ],
    fail_on: &[FailOn::Regression, FailOn::Breaking, FailOn::High, FailOn::Critical],
};

/// What each part of the analysis starts from.
struct Branch<'a> {
    settings: &'a Settings,
    comparison: &'a Comparison,
    /// Empty where the workspace has no needs.
    old_needs: &'a NeedSet,
    new_needs: &'a NeedSet,
}

/// What the analysis of the needs adds to the risk.
#[derive(Default)]
struct NeedsAtStake {
    /// Significantly changed needs.
    changed: usize,
    /// The IDs of the safety-relevant needs that changed or must be updated.
    safety_relevant: Vec<String>,
}

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<Outcome> {
    let repository = Repository::containing(settings.disk.root())?.context("no repository")?;
    let base = arguments.range.clone().unwrap_or("HEAD".into());
    let range =
        base.split_once("..").map_or(Range::WorkingTree(base.clone()), |(a, b)| Range::Between(a.into(), b.into()));
    let comparison = Comparison::of(repository, &settings.disk, &range)?;
    let (old_needs, new_needs) = read::both(&comparison.old, &comparison.new, &settings.config.projects)?;
    let branch = Branch { settings, comparison: &comparison, old_needs: &old_needs, new_needs: &new_needs };
    let code = code::analyse(&branch, &arguments.code)?;
    let couplings = couplings::analyse(&branch, &code);
    let brief = brief::analyse(&branch, &arguments.brief, &code, &couplings, &NeedsAtStake::default())?;
    let gaps = [&code.reverse.gaps[..], &couplings.gaps, &brief.gaps].concat();
    settings.outputs.write(&DiffReport {
        reverse: &code.reverse,
        couplings: &couplings,
        brief: &brief,
        gaps: &gaps,
    })?;
    let tripped = settings.fail_on.iter().any(|what| code::trips(&code.reverse, *what) || brief::trips(&brief, *what));
    Ok(if tripped { Outcome::Tripped } else { Outcome::Passed })
}
