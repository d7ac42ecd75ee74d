//! `check`: what is wrong or unchecked today, with no change in hand.

mod drift;
mod records;
mod stamps;
mod suspects;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
pub use records::{AcceptedLink, Lapse, RecordedSignOff};
pub use suspects::SuspectEdits;

use super::project::ProjectState;
use super::{Assessed, NeedOrigin, Notice, Work};
use crate::code::junit::{Programs, Results};
use crate::code::markers;
use crate::code::markers::{Covered, Marker, Markers};
use crate::impact::affected_tests::{Coverage, State, Verification};
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_change::{Action, Assessment, Index};
use crate::impact::need_diff::{Fault, PastEdit, Timeline};
use crate::impact::{affected_tests, need_diff};
use crate::needs::{LinkGraph, read};
use crate::source::Gap;
use crate::source::mainline::{Mainline, Since};

pub struct CheckRequest {
    /// The revision from which history is read.
    pub since: Option<String>,
    pub junit: Vec<PathBuf>,
}

/// The result of [`ProjectState::check`].
pub struct Audit<'a> {
    /// `None` where there is no history.
    pub history: Option<&'a Mainline>,
    /// One assessment for each edited need and each set of its edits that some dependents have not seen.
    pub suspects: Assessed<'a>,
    /// One for each of those assessments.
    pub edits: &'a [SuspectEdits<'a>],
    /// Worst first.
    pub disagreements: &'a [Disagreement<'a>],
    pub faults: &'a [Fault<'a>],
    pub sign_offs: &'a [RecordedSignOff],
    pub links: &'a [AcceptedLink],
    pub coverage: &'a [Coverage<'a>],
    pub gaps: &'a [Gap],
}

impl Audit<'_> {
    /// The action for each thing that is open.
    pub fn open(&self) -> impl Iterator<Item = Action> {
        let verdicts = self
            .suspects
            .assessments
            .iter()
            .flat_map(Assessment::verdicts)
            .chain(self.disagreements.iter().map(|found| &found.verdict));
        let verdicts = verdicts.filter(|verdict| verdict.is_open()).map(|verdict| verdict.action());
        verdicts
            .chain(self.faults.iter().map(|fault| fault.kind.action()))
            .chain(self.to_renew().map(|_| Action::Review))
    }

    /// The sign-offs whose target has changed while their item has not, and that no suspect stands for.
    pub fn to_renew(&self) -> impl Iterator<Item = &RecordedSignOff> {
        let shown = self.suspects.assessments.iter().flat_map(|assessment| {
            assessment
                .verdicts()
                .filter_map(|verdict| verdict.sign_off.as_ref())
                .map(|sign_off| (assessment.subject.need.id.as_str(), &sign_off.date, &sign_off.reason))
        });
        let shown: rustc_hash::FxHashSet<_> = shown.collect();
        self.sign_offs.iter().filter(move |entry| {
            entry.lapse == Some(Lapse::Target) && !shown.contains(&(entry.target.as_str(), &entry.date, &entry.reason))
        })
    }

    /// The needs with a test that fails.
    pub fn failing(&self) -> impl Iterator<Item = &Coverage<'_>> {
        self.coverage.iter().filter(|row| State::has_failure(&row.tests))
    }
}

/// What each part of the check starts from.
struct Inspection<'a> {
    project: &'a ProjectState<'a>,
    index: &'a Index<'a>,
    markers: &'a Markers,
    /// One for each marker.
    scopes: &'a [Arc<Covered>],
    history: Option<&'a Mainline>,
    timeline: &'a Timeline,
}

impl ProjectState<'_> {
    /// Checks the project as it stands, and lends the result to `receive`.
    pub fn check<T>(&self, request: &CheckRequest, receive: impl FnOnce(&Audit) -> Result<T>) -> Result<T> {
        let (analyser, set, config) = (self.analyser, &self.needs, &self.analyser.config);
        analyser.tell(Notice::Started(Work::Tracing));
        let since = request.since.as_deref().or(Some(config.check.baseline.as_str()).filter(|name| !name.is_empty()));
        let (history, (index, code)) = rayon::join(
            || Mainline::of(&analyser.disk, since.map_or(Since::NewestTag, Since::Revision), analyser.now.timestamp()),
            || {
                (
                    Index::new(set, &[], LinkGraph::of(set), config, &analyser.narrowing),
                    self.marked_code(|id| set.has_id(id)),
                )
            },
        );
        let (history, code) = (history?.filter(|_| !matches!(analyser.needs, NeedOrigin::Exports(_))), code?);
        let mut gaps = [&set.gaps[..], self.workspace.gaps(), &code.markers.gaps].concat();
        gaps.extend(
            history
                .as_ref()
                .is_none_or(|history| history.is_cut_short)
                .then_some(Gap::NoHistory { is_shallow: history.is_some() }),
        );
        gaps.extend(markers::unknown_ids(need_diff::foreign_markers(set, &code.markers).into_iter()));
        let timeline = history.as_ref().map(|history| self.timeline(history)).unwrap_or_default();
        let scopes: Vec<_> =
            markers::scopes(&self.workspace, &Vec::from_iter(&code.markers.list)).into_iter().map(Arc::new).collect();
        let inspection = Inspection {
            project: self,
            index: &index,
            markers: &code.markers,
            scopes: &scopes,
            history: history.as_ref(),
            timeline: &timeline,
        };
        let mut suspects = inspection.suspects()?;
        inspection.apply_stamps(&mut suspects);
        let (mut assessments, edits): (Vec<_>, Vec<_>) = suspects.into_iter().unzip();
        let mut disagreements = inspection.drift();
        self.apply_sign_offs(&mut assessments, &mut disagreements, &mut gaps);
        let (sign_offs, links) = inspection.records(&mut gaps);
        let coverage = inspection.coverage(&request.junit, &mut gaps)?;
        receive(&Audit {
            history: history.as_ref(),
            suspects: self.assessed(&assessments, &[], &code, ""),
            edits: &edits,
            disagreements: &disagreements,
            faults: &need_diff::standing_faults(set, &index.graph, &code.markers, config),
            sign_offs: &sign_offs,
            links: &links,
            coverage: &coverage,
            gaps: &Gap::distinct(gaps),
        })
    }

    fn timeline(&self, history: &Mainline) -> Timeline {
        let (config, read) = (&self.analyser.config, read::past(&self.workspace, &self.analyser.config.projects));
        let edits = history.steps.par_iter().enumerate().flat_map_iter(|(position, step)| {
            let (old, new) = read(&history.around(step, |_| true));
            PastEdit::between(position, &old, &new, config)
        });
        Timeline::new(&self.needs, edits.collect(), config)
    }
}

impl<'a> Inspection<'a> {
    fn marked(&self) -> impl Iterator<Item = (&'a Marker, &'a Arc<Covered>)> + use<'a> {
        self.markers.list.iter().zip(self.scopes)
    }

    fn coverage(&self, reports: &[PathBuf], gaps: &mut Vec<Gap>) -> Result<Vec<Coverage<'a>>> {
        let (project, workspace) = (self.project, &self.project.workspace);
        let (cases, mut links) =
            (project.test_reports(reports, gaps)?, markers::test_links(workspace, &Vec::from_iter(&self.markers.list)));
        if cases.is_some() {
            markers::add_heirs(&mut links, workspace, workspace.imports());
        }
        let programs = Programs::read(workspace, cases.iter().flatten());
        let marked = links
            .iter()
            .flat_map(|link| link.inherited.iter().map(|(file, _)| file.as_str()).chain([&*link.marker.file]));
        let results = Results::new(
            cases.as_deref().unwrap_or_default(),
            cases.iter().flat_map(|_| workspace.imports().tests()).chain(marked),
            &programs,
        );
        let verification = Verification::new(None, (&links, &results), &project.needs);
        gaps.extend(
            cases
                .as_ref()
                .and_then(|_| project.unmatched_failures(&verification.untied_failures(), &results, self.markers)),
        );
        let symbols = self.marked().map(|(marker, covered)| (marker, covered.scope.symbol.as_deref()));
        Ok(affected_tests::coverage(self.index, symbols, &links, &verification, cases.is_some()))
    }
}
