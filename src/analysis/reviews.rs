//! What `signoff --all-review` means: the review items of the analysis that the user has in hand.

use anyhow::Result;

use super::change::Proposal;
use super::check::CheckRequest;
use super::diff::{Compared, DiffRequest};
use super::project::ProjectState;
use super::signoff::SignOffRequest;
use super::{Assessed, NeedOrigin};
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_change::{Action, NeedChangeKind, Verdict, need_name, target};
use crate::needs::Need;
use crate::record::anchor::Signable;
use crate::record::session::{AnalysedNeed, TypedChange};
use crate::source::Range;
use crate::source::git::Repository;

/// What is open for one target.
#[derive(Default)]
pub(super) struct OpenItems {
    pub review: Vec<Signable>,
    /// Each with its name.
    pub must_update: Vec<(Signable, String)>,
}

impl ProjectState<'_> {
    /// Repeats the analysis that `request` or else the session names. With neither, that is the uncommitted change
    /// if it concerns `target`, and else `check`.
    pub(super) fn open_items(
        &self,
        target: &str,
        request: &SignOffRequest,
        analysed: Option<AnalysedNeed>,
    ) -> Result<OpenItems> {
        let (typed, base) = analysed.map(|analysed| (analysed.typed, analysed.base)).unwrap_or_default();
        let given = request.proposed.clone().map(|[from, to]| TypedChange {
            message: None,
            from: Some(from),
            to: Some(to),
            kind: None,
        });
        if let Some(TypedChange { message, from, to, kind }) = given.or(typed.filter(|_| request.base.is_none())) {
            use NeedChangeKind::{Addition, Removal, Restructuring, Value};
            let kind = [Value, Addition, Removal, Restructuring]
                .into_iter()
                .find(|known| kind.as_deref() == Some(known.name()));
            let proposal = Proposal { targets: vec![target.to_owned()], message, from, to, kind, by: String::new() };
            return self
                .change(&proposal, |impact| Ok(self.open_in(&impact.documents, &[], target).unwrap_or_default()));
        }
        let repository = Repository::containing(self.analyser.disk.root())?
            .filter(|_| !matches!(self.analyser.needs, NeedOrigin::Exports(_)));
        let known = base
            .into_iter()
            .chain(["HEAD".to_owned()])
            .find(|base| repository.as_ref().is_some_and(|repository| repository.resolve(base).is_some()));
        if let Some(base) = request.base.clone().or(known) {
            let sides = self.analyser.compare(Compared::Revisions(Range::WorkingTree(base)))?;
            let open = sides.analyse(&DiffRequest::default(), |impact| {
                Ok(self.open_in(&impact.documents, impact.missed.disagreements, target))
            })?;
            if open.is_some() || request.base.is_some() {
                return Ok(open.unwrap_or_default());
            }
        }
        self.check(&CheckRequest { since: None, junit: Vec::new() }, |audit| {
            Ok(self.open_in(&audit.suspects, audit.disagreements, target).unwrap_or_default())
        })
    }

    /// `None` if the result says nothing about `target`.
    fn open_in(&self, documents: &Assessed, disagreements: &[Disagreement], target: &str) -> Option<OpenItems> {
        let is_target = |need: &Need| need_name(documents.set, need) == target;
        let assessments =
            Vec::from_iter(documents.assessments.iter().filter(|assessment| is_target(assessment.subject.need)));
        let disagreements = Vec::from_iter(disagreements.iter().filter(|found| is_target(found.need)));
        let mut open = OpenItems::default();
        let mut add = |item: Signable, name: String, verdict: &Verdict| match verdict.action() {
            _ if !verdict.is_open() => {}
            Action::Review => open.review.push(item),
            _ => open.must_update.push((item, name)),
        };
        for assessment in &assessments {
            for item in assessment.flagged() {
                let name = need_name(documents.set, item.need);
                target::by_id(&self.needs, &name)
                    .into_iter()
                    .for_each(|need| add(Signable::Need(need), name.clone(), &item.verdict));
            }
            for item in &assessment.code {
                add(Signable::scope(&item.marker.file, &item.covered.scope), item.name(), &item.verdict);
            }
            for place in &assessment.places {
                add(Signable::Line(place.file.as_str().into(), place.line), place.name(), &place.verdict);
            }
        }
        for Disagreement { file, line, verdict, .. } in &disagreements {
            add(Signable::Line(file.as_str().into(), *line), format!("{file}:{line}"), verdict);
        }
        (!assessments.is_empty() || !disagreements.is_empty()).then_some(open)
    }
}
