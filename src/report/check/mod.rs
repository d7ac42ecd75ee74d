//! `knockon check`: the verdict and what is open first, then the evidence for an audit.

mod evidence;
pub mod json;
mod open;
mod worklist;

use std::io;
use std::io::Write;

use super::change::annotation;
use super::document::{Block, Document, Graph, Table, Text};
use super::{Annotation, Report, findings};
use crate::analysis::check::{Audit, SuspectEdits};
use crate::impact::need_change::{Assessment, ValuePatch, Verdict, need_name};
use crate::needs::Need;
use crate::source::mainline::MainlineStep;

pub struct CheckReport<'a> {
    pub audit: &'a Audit<'a>,
    /// The values of `--fail-on`.
    pub fail_on: Vec<String>,
}

impl<'a> std::ops::Deref for CheckReport<'a> {
    type Target = Audit<'a>;

    fn deref(&self) -> &Self::Target {
        self.audit
    }
}

/// A need or a piece of code that has not followed the edits of its target.
struct Suspect<'a> {
    /// As `signoff` takes it.
    name: String,
    is_code: bool,
    file: &'a str,
    line: u32,
    verdict: &'a Verdict,
    target: &'a Need,
    edits: &'a SuspectEdits<'a>,
}

impl<'a> CheckReport<'a> {
    /// The open ones by target. Targets with something to update come first, then those that were edited last.
    fn suspects(&self) -> Vec<Vec<Suspect<'a>>> {
        let of = |(assessment, edits): (&'a Assessment, &'a SuspectEdits)| {
            let target = assessment.subject.need;
            let needs = assessment.needs.iter().map(|item| {
                (
                    need_name(self.audit.suspects.set, item.need),
                    false,
                    &*item.need.place.file,
                    item.need.place.line,
                    &item.verdict,
                )
            });
            let code = assessment
                .code
                .iter()
                .map(|item| (item.name(), true, &*item.marker.file, item.marker.line, &item.verdict));
            needs.chain(code).map(move |(name, is_code, file, line, verdict)| Suspect {
                name,
                is_code,
                file,
                line,
                verdict,
                target,
                edits,
            })
        };
        let mut groups: Vec<Vec<Suspect>> = Vec::new();
        for suspect in self
            .audit
            .suspects
            .assessments
            .iter()
            .zip(self.audit.edits)
            .flat_map(of)
            .filter(|suspect| suspect.verdict.is_open())
        {
            match groups.last_mut().filter(|group| std::ptr::eq(group[0].target, suspect.target)) {
                Some(group) => group.push(suspect),
                None => groups.push(vec![suspect]),
            }
        }
        groups.iter_mut().for_each(|group| group.sort_by_key(|suspect| (suspect.verdict.action(), suspect.is_code)));
        groups
            .sort_by_key(|group| (group[0].verdict.action(), std::cmp::Reverse(group[0].step().map(|step| step.time))));
        groups
    }
}

impl<'a> Suspect<'a> {
    /// That of the target's last edit, if the history has it.
    fn step(&self) -> Option<&'a MainlineStep> {
        self.edits.steps.last().copied()
    }
}

fn date(step: &MainlineStep) -> String {
    chrono::DateTime::from_timestamp(step.time, 0).map(crate::record::timestamp).unwrap_or_default()
}

/// The commit, the day and the author.
fn when(step: Option<&MainlineStep>) -> String {
    let Some(step) = step else { return "edited since it was stamped".into() };
    step.commit
        .as_ref()
        .map_or("uncommitted".into(), |commit| format!("{commit:.8}, {:.10}, {}", date(step), step.author))
}

impl Report for CheckReport<'_> {
    fn document(&self, all: bool) -> Document {
        let mut document = Document::default();
        document.heading(2, "Project Check");
        document.push(Block::Facts(self.facts()));
        self.open_sections(&mut document, all);
        self.coverage_sections(&mut document, all);
        super::gaps_section(&mut document, self.gaps);
        document
    }

    fn page(&self, _: bool) -> Document {
        let mut document = self.document(true);
        self.record_sections(&mut document);
        document
    }

    fn at_a_glance(&self) -> Document {
        self.one_screen()
    }

    fn has_size_limit(&self) -> bool {
        true
    }

    fn patch(&self) -> Option<&ValuePatch> {
        Some(&self.audit.suspects.patch)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        super::json::write(out, "check", json::CheckJson::of(self), self.gaps)
    }

    fn verdict(&self) -> Text {
        self.verdict_line()
    }

    fn rows(&self) -> Table {
        self.matrix_with_totals()
    }

    fn graph(&self) -> Graph {
        Graph { worklist: self.worklist(), ..self.audit.suspects.sketch() }
    }

    fn annotations(&self) -> Vec<Annotation> {
        let suspects = self.suspects().into_iter().flatten().map(|one| {
            annotation(&one.name, &[&need_name(self.audit.suspects.set, one.target)], one.verdict, one.file, one.line)
        });
        let drift = self.disagreements.iter().filter(|found| found.verdict.is_open()).map(findings::disagreement);
        let mut all: Vec<Annotation> = drift.chain(suspects).chain(self.faults.iter().map(findings::fault)).collect();
        all.sort_by_key(|annotation| annotation.tone);
        all
    }
}
