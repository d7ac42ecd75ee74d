//! `knockon change`: what a proposed change to needs would touch.

use std::mem::ManuallyDrop;

use anyhow::Result;
use clap::ValueEnum;

use super::assess::MarkedCode;
use super::options::{FailOn, Format};
use super::settings::Accepts;
use super::{Outcome, Settings, assess, load};
use crate::code::owners::Owners;
use crate::impact::need_change;
use crate::impact::need_change::{Change, Index, Subject, target};
use crate::needs::{LinkGraph, NeedSet};
use crate::record;
use crate::record::signoff::SignOffs;
use crate::report::change::{ChangeReport, Documents};
use crate::source::Snapshot;

/// Show what a proposed change to needs would touch
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon change REQ_001 -m \"response time from 100ms to 50ms\"
  knockon change \"brake response\" --from 100ms --to 50ms --output impact.html
  knockon change REQ_001 REQ_002 --kind removal --format json")]
pub struct Arguments {
    /// A need's ID, PROJECT:ID, title, or a part of its title or content
    #[arg(required = true, value_name = "ID|TITLE")]
    targets: Vec<String>,
    /// The change in words: "latency from 100ms to 50ms", "CAN -> FlexRay"
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// The value that goes
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    from: Option<String>,
    /// The value that comes
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    to: Option<String>,
    /// The kind of change [default: inferred from the rest]
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    /// Who asks for the change
    #[arg(long, value_name = "NAME", default_value = "user")]
    by: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Value,
    Addition,
    Removal,
    Restructuring,
}

pub const ACCEPTS: Accepts = Accepts {
    command: "change",
    formats: &[
        Format::Terminal,
        Format::Markdown,
        Format::Json,
        Format::Html,
        Format::Mermaid,
        Format::Csv,
        Format::Github,
        Format::Gitlab,
    ],
    fail_on: &[FailOn::MustUpdate, FailOn::Review, FailOn::Escalate, FailOn::Gaps],
};

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<Outcome> {
    let snapshot = Snapshot::working_tree(settings.disk.clone());
    settings.console.progress("reading needs");
    // The process ends with this command, and freeing every need one by one takes longer than the walk.
    let set = ManuallyDrop::new(load::required_needs(settings, &snapshot)?);
    let subjects = subjects(arguments, &set, settings)?;
    settings.console.progress("following links and markers");
    let (index, code) = rayon::join(
        || Index::new(&set, &[], LinkGraph::of(&set), &settings.config, &settings.narrowing),
        || MarkedCode::search(settings, &snapshot, &set, |id| set.has_id(id)),
    );
    let code = code?;
    let mut assessments = assess::assess(&index, subjects, settings);
    code.add_to(&mut assessments, &snapshot);
    assess::quote_broken_links(&mut assessments, &snapshot);

    let mut gaps = [&set.gaps[..], snapshot.gaps(), &code.markers.gaps].concat();
    gaps.extend(code.unknown_ids.clone());
    gaps.extend(index.dead_link_gap(&assessments));
    let sign_offs = SignOffs::read(&snapshot, &mut gaps);
    assessments.iter_mut().for_each(|assessment| sign_offs.apply(assessment, false, &settings.config));
    let owners = Owners::find(&snapshot, "HEAD", assess::files_to_review(&assessments));
    gaps.extend(owners.gaps.iter().cloned());
    let gaps = assess::distinct(gaps);

    let summaries: Vec<_> = assessments.iter().map(|assessment| assessment.summary(&settings.config)).collect();
    for (assessment, _) in assessments.iter().zip(&summaries).filter(|(_, summary)| summary.is_large) {
        settings.console.warn(&format!(
            "large scope: the walk from {} reaches {} needs",
            assessment.subject.need.id,
            assessment.needs.len() + assessment.unlisted
        ));
    }
    assess::stamp_session(&assessments, settings);
    let date = record::timestamp(settings.now);
    let documents = Documents {
        assessments: &assessments,
        set: &set,
        config: &settings.config,
        narrowing: &settings.narrowing,
        code_search: code.search,
        requested_by: &arguments.by,
        date: &date,
    };
    settings.outputs.write(&ChangeReport { documents, owners: &owners, gaps: &gaps })?;
    let gravest = summaries.iter().map(|summary| summary.advice.recommendation).max();
    let open = assessments.iter().flat_map(|assessment| assessment.verdicts()).filter(|verdict| verdict.is_open());
    let worst = open.map(|verdict| verdict.action()).min();
    Ok(settings.outcome(|what| assess::trips(what, worst, gravest, &gaps)))
}

fn subjects<'a>(arguments: &Arguments, set: &'a NeedSet, settings: &Settings) -> Result<Vec<Subject<'a>>> {
    let kind = arguments.kind.map(|kind| match kind {
        Kind::Value => need_change::Kind::Value,
        Kind::Addition => need_change::Kind::Addition,
        Kind::Removal => need_change::Kind::Removal,
        Kind::Restructuring => need_change::Kind::Restructuring,
    });
    let mut subjects: Vec<Subject> = Vec::new();
    for query in &arguments.targets {
        let target::Resolved { need: position, matched } = target::resolve(set, query)?;
        let need = &set[position];
        if let Some(matched) = matched {
            settings.console.note(&format!("Resolved \"{query}\" to {} ({}) by {matched}", need.id, need.title));
        }
        if subjects.iter().any(|earlier| earlier.position == position) {
            continue;
        }
        let change =
            Change::new(arguments.message.as_deref(), arguments.from.as_deref(), arguments.to.as_deref(), kind, need);
        for old in change.missing_from(need) {
            settings
                .console
                .warn(&format!("{} does not contain the old value {old}; check the value and the target", need.id));
        }
        subjects.push(Subject { position, need, before: need, change });
    }
    Ok(subjects)
}
