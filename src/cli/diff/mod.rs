//! `knockon diff`: what a branch touched, and what it missed.

mod brief;
mod code;
mod couplings;
mod requirements;
mod sides;

use std::mem::ManuallyDrop;

use anyhow::Result;
use sides::Sides;

use super::options::{FailOn, Format};
use super::settings::Accepts;
use super::{Outcome, Settings, assess, options};
use crate::impact::dependents::Couplings;
use crate::impact::need_change::Index;
use crate::impact::need_diff;
use crate::impact::need_diff::{Edits, Missed};
use crate::impact::review::Brief;
use crate::needs::{LinkGraph, NeedSet};
use crate::record;
use crate::report::change::Documents;
use crate::report::diff::DiffReport;
use crate::source::Comparison;

/// Show what a branch touched, and what it missed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon diff                          the uncommitted change; in CI, the pull request
  knockon diff origin/main --fail-on must-update
  knockon diff v1.0..v1.1 --output impact.html --output impact.json
  knockon diff --needs old.json --needs new.json")]
pub struct Arguments {
    /// BASE: from its merge base to the working tree. BASE..HEAD: two revisions. BASE...HEAD: from their merge base
    #[arg(value_name = "BASE[..HEAD]")]
    range: Option<String>,
    /// Compare with the index, not the working tree
    #[arg(long, alias = "cached")]
    staged: bool,
    /// Who asks for the change
    #[arg(long, value_name = "NAME", default_value = "user")]
    by: String,
    #[command(flatten)]
    code: code::CodeArguments,
    #[command(flatten)]
    brief: brief::BriefArguments,
}

pub const ACCEPTS: Accepts = Accepts { command: "diff", formats: &Format::ALL, fail_on: &FailOn::ALL };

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
    /// The IDs of the safety-relevant needs that changed or must be updated.
    safety_relevant: Vec<String>,
}

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<Outcome> {
    code::refuse_with_exports(arguments, settings)?;
    let config = &settings.config;
    // Left to the end of the process, which frees two sets of needs at no cost.
    let sides = ManuallyDrop::new(Sides::read(arguments, settings)?);
    let (old_needs, new_needs) = (&sides.old_needs, &sides.new_needs);

    settings.console.progress("comparing needs");
    let edits = Edits::between(old_needs, new_needs, config);
    let (old_graph, mut graph) = rayon::join(|| LinkGraph::of(old_needs), || LinkGraph::of(new_needs));
    let subjects = edits.subjects(config);
    let faults = need_diff::faults(&edits, &subjects, &old_graph, &graph, config);
    edits.add_old_links(&mut graph, &old_graph);
    // With no target there is nothing to look up, and indexing is most of the work.
    let (index, marked) = rayon::join(
        || (!subjects.is_empty()).then(|| Index::new(new_needs, &edits.removed, graph, config, &settings.narrowing)),
        || requirements::marked_code(&sides, !subjects.is_empty(), settings),
    );
    let marked = marked?;
    let mut gaps = sides.gaps(&edits);
    let assessments = match &index {
        Some(index) => requirements::assess(index, subjects, &edits, &marked, &sides, settings, &mut gaps)?,
        None => Vec::new(),
    };
    let missed = Missed::new(&assessments, &faults, config);

    settings.console.progress("following the code");
    let at_stake = NeedsAtStake { safety_relevant: missed.safety_relevant(&edits, config) };
    let (code, couplings, brief) = match sides.comparison() {
        Some(comparison) => {
            let branch = Branch { settings, comparison, old_needs, new_needs };
            let code = code::analyse(&branch, &arguments.code)?;
            let couplings = couplings::analyse(&branch, &code);
            let brief = brief::analyse(&branch, &arguments.brief, &code, &couplings, &at_stake)?;
            (code, couplings, brief)
        }
        None => (code::CodeAnalysis::default(), Couplings::default(), Brief::of_needs(&at_stake.safety_relevant)),
    };
    let owners = sides.owners(assess::files_to_review(&assessments));
    let gaps = assess::distinct([&gaps[..], &owners.gaps, &code.reverse.gaps, &couplings.gaps, &brief.gaps].concat());

    assess::stamp_session(&assessments, settings);
    let date = record::timestamp(settings.now);
    settings.outputs.write(&DiffReport {
        sides: &sides.names,
        fail_on: settings.fail_on.iter().map(options::name).collect(),
        changed_files: sides.comparison().map_or(0, |comparison| comparison.files.len()),
        documents: Documents {
            assessments: &assessments,
            set: new_needs,
            config,
            narrowing: &settings.narrowing,
            code_search: marked.search,
            requested_by: &arguments.by,
            date: &date,
        },
        edits: &edits,
        faults: &faults,
        missed: &missed,
        owners: &owners,
        reverse: &code.reverse,
        couplings: &couplings,
        brief: &brief,
        gaps: &gaps,
    })?;
    let worst = missed
        .open
        .iter()
        .map(|item| item.verdict.action())
        .chain(faults.iter().map(|fault| fault.kind.action()))
        .min();
    Ok(settings.outcome(|what| {
        assess::trips(what, worst, Some(missed.advice.recommendation), &gaps)
            || code::trips(&code.reverse, what)
            || brief::trips(&brief, what)
    }))
}
