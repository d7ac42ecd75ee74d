//! `change`: what a proposed change to needs would touch.

use anyhow::Result;

use super::project::ProjectState;
use super::{Assessed, Notice, Work, assess};
use crate::code::owners::Owners;
use crate::impact::need_change;
use crate::impact::need_change::{Action, Index, NeedChange, Recommendation, Target, target};
use crate::needs::LinkGraph;
use crate::source::Gap;

/// A change that somebody has in mind.
pub struct Proposal {
    /// IDs, or titles and other text that name one need each.
    pub targets: Vec<String>,
    pub message: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub kind: Option<need_change::NeedChangeKind>,
    pub by: String,
}

/// The result of [`ProjectState::change`].
pub struct ChangeImpact<'a> {
    pub documents: Assessed<'a>,
    /// Of the files with open items.
    pub owners: &'a Owners,
    pub gaps: &'a [Gap],
    /// The gravest among the targets.
    pub recommendation: Option<Recommendation>,
}

impl ChangeImpact<'_> {
    /// The worst action that nobody has dealt with.
    pub fn worst(&self) -> Option<Action> {
        let verdicts = self.documents.assessments.iter().flat_map(|assessment| assessment.verdicts());
        verdicts.filter(|verdict| verdict.is_open()).map(|verdict| verdict.action()).min()
    }
}

impl ProjectState<'_> {
    /// Analyses `proposal`, and lends the result to `receive`.
    pub fn change<T>(&self, proposal: &Proposal, receive: impl FnOnce(&ChangeImpact) -> Result<T>) -> Result<T> {
        let (analyser, set) = (self.analyser, &self.needs);
        let subjects = self.subjects(proposal)?;
        analyser.tell(Notice::Started(Work::FollowingLinks));
        let (index, code) = rayon::join(
            || Index::new(set, &[], LinkGraph::of(set), &analyser.config, &analyser.narrowing),
            || self.marked_code(|id| set.has_id(id)),
        );
        let code = code?;
        let mut assessments = self.assess(&index, subjects, &code);

        let mut gaps = [&set.gaps[..], self.workspace.gaps(), &code.markers.gaps, code.unknown_ids.as_slice()].concat();
        gaps.extend(index.dead_link_gap(&assessments));
        self.apply_sign_offs(&mut assessments, &mut gaps);
        let owners = Owners::find(&self.workspace, "HEAD", assess::files_to_review(&assessments));
        let gaps = Gap::distinct([&gaps[..], &owners.gaps].concat());

        let mut recommendation = None;
        for assessment in &assessments {
            let summary = assessment.summary(&analyser.config);
            recommendation = recommendation.max(Some(summary.advice.recommendation));
            if summary.is_large {
                let reached = assessment.needs.len() + assessment.unlisted;
                analyser.tell(Notice::LargeScope { need: assessment.subject.need, reached });
            }
        }
        let documents = self.conclude(&assessments, &code, &proposal.by);
        receive(&ChangeImpact { documents, owners: &owners, gaps: &gaps, recommendation })
    }

    fn subjects(&self, Proposal { targets, message, from, to, kind, .. }: &Proposal) -> Result<Vec<Target<'_>>> {
        let mut subjects: Vec<Target> = Vec::new();
        for query in targets {
            let target::Resolved { need: position, matched } = target::resolve(&self.needs, query)?;
            let need = &self.needs[position];
            if let Some(matched) = matched {
                self.analyser.tell(Notice::Resolved { query, need, matched });
            }
            if subjects.iter().any(|earlier| earlier.position == position) {
                continue;
            }
            let change = NeedChange::new(message.as_deref(), from.as_deref(), to.as_deref(), *kind, need);
            for value in change.missing_from(need) {
                self.analyser.tell(Notice::OldValueAbsent { need, value });
            }
            subjects.push(Target { position, need, before: need, change });
        }
        Ok(subjects)
    }
}
