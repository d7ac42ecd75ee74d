//! `change`: what a proposed change to needs would touch.

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use super::project::ProjectState;
use super::{Assessed, Notice, Work, assess, flaws};
use crate::code::markers;
use crate::code::markers::{Marker, Markers};
use crate::code::owners::Owners;
use crate::impact::need_change;
use crate::impact::need_change::ties::{MarkerTies, Served};
use crate::impact::need_change::{Action, Index, NeedChange, Recommendation, Target, target};
use crate::needs::{Direction, LinkGraph, NeedIndex};
use crate::source::Gap;
use crate::syntax::holding::{Sought, holdings};
use crate::syntax::value::{Quantity, Value};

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

/// A value that a need states, and the number that a line of code has for it.
struct HeldValue {
    stated: Value,
    held: Option<Quantity>,
}

impl HeldValue {
    /// Whether `typed` is the number as the line has it, with no unit.
    fn is_written_as(&self, typed: &Value) -> bool {
        typed.is_bare_number()
            && typed.as_quantity().map(|typed| typed.number) == self.held.as_ref().map(|held| held.number)
    }

    /// A number with no unit is meant in the unit of the line that the user named.
    fn in_unit_of_need(&self, typed: &str) -> Option<String> {
        let (held, typed) = (self.held.as_ref()?, Value::parse_all(typed).pop().filter(Value::is_bare_number)?);
        self.stated.restated(held, &typed.as_quantity()?.in_unit_of(held))
    }
}

impl ProjectState<'_> {
    /// Analyses `proposal`, and lends the result to `receive`.
    pub fn change<T>(&self, proposal: &Proposal, receive: impl FnOnce(&ChangeImpact) -> Result<T>) -> Result<T> {
        let (analyser, set) = (self.analyser, &self.needs);

        analyser.tell(Notice::Started(Work::FollowingLinks));
        let (index, code) = rayon::join(
            || Index::new(set, &[], LinkGraph::of(set), &analyser.config, &analyser.narrowing),
            || self.marked_code(|id| set.has_id(id)),
        );
        let code = code?;
        let subjects = self.subjects(proposal, &index, &code.markers)?;
        let mut assessments = self.assess(&index, subjects, &code);

        let mut gaps = [&set.gaps[..], self.workspace.gaps(), &code.markers.gaps, code.unknown_ids.as_slice()].concat();
        gaps.extend(flaws::in_code(&self.workspace));
        gaps.extend(index.dead_link_gap(&assessments));
        self.apply_sign_offs(&mut assessments, &mut [], &mut gaps);
        let to_review = assess::files_to_review(&assessments).into_iter().filter(|file| !self.is_elsewhere(file));
        let owners = Owners::find(&self.workspace, "HEAD", to_review);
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
        let documents = self.conclude(&assessments, &[], &code, &proposal.by, None);
        receive(&ChangeImpact { documents, owners: &owners, gaps: &gaps, recommendation })
    }

    fn subjects(
        &self,
        Proposal { targets, message, from, to, kind, .. }: &Proposal,
        index: &Index,
        markers: &Markers,
    ) -> Result<Vec<Target<'_>>> {
        let (mut subjects, mut seen) = (Vec::new(), FxHashSet::default());
        for query in targets {
            for (position, held) in self.resolve(query, index, markers)? {
                let need = &self.needs[position];
                if !seen.insert(position) {
                    continue;
                }
                let mut change = NeedChange::new(message.as_deref(), from.as_deref(), to.as_deref(), *kind, need);
                if let Some(held) = held.filter(|held| change.values.iter().all(|value| held.is_written_as(&value.old)))
                {
                    let new = to.clone().or_else(|| Some(change.values.first()?.new.as_ref()?.text.clone()));
                    let new = new.map(|new| held.in_unit_of_need(&new).unwrap_or(new));
                    change = NeedChange::new(message.as_deref(), Some(&held.stated.text), new.as_deref(), *kind, need);
                }
                for value in change.missing_from(need) {
                    self.analyser.tell(Notice::OldValueAbsent { need, value });
                }
                subjects.push(Target { position, need, before: need, change });
            }
        }
        Ok(subjects)
    }

    /// The needs that `query` names. Where it names a line of code, each comes with the value that it has there.
    fn resolve(&self, query: &str, index: &Index, markers: &Markers) -> Result<Vec<(NeedIndex, Option<HeldValue>)>> {
        let as_place = query
            .rsplit_once(':')
            .and_then(|(file, line)| Some((self.workspace_file(file)?, line.parse::<u32>().ok()?)));
        let Some((file, line)) = as_place.filter(|_| target::with_id(&self.needs, query).is_empty()) else {
            let target::Resolved { need, matched } = target::resolve(&self.needs, query)?;
            if let Some(matched) = matched {
                self.analyser.tell(Notice::Resolved { query, need: &self.needs[need], matched });
            }
            return Ok(vec![(need, None)]);
        };
        let found = self.needs_at(&file, line, index, markers)?;
        ensure!(
            !found.is_empty(),
            "{file}:{line}: no need stands here, no marker covers this line, and no need states a value on it; name the need, or try `knockon map {file}:{line}`"
        );
        for (need, _) in &found {
            self.analyser.tell(Notice::Resolved { query, need: &self.needs[*need], matched: target::MatchedBy::Line });
        }
        Ok(found)
    }

    /// The innermost need on a line; else those that show the line; else those that state a value of the line; else those whose markers cover it.
    fn needs_at(
        &self,
        file: &str,
        line: u32,
        index: &Index,
        markers: &Markers,
    ) -> Result<Vec<(NeedIndex, Option<HeldValue>)>> {
        if let Some(need) =
            self.needs.needs.iter().rposition(|need| *need.place.file == *file && need.lines().contains(&line))
        {
            return Ok(vec![(need, None)]);
        }
        let shows_line = |need: &NeedIndex| {
            self.needs[*need].other_sources().any(|(source, lines)| source == file && lines.contains(&line))
        };
        let showing: Vec<_> = (0..self.needs.needs.len()).filter(shows_line).map(|need| (need, None)).collect();
        if !showing.is_empty() {
            return Ok(showing);
        }
        let (source, ties) = (self.workspace.file(file)?, MarkerTies::new(&self.workspace, markers));
        let held =
            [Sought::Numbers(&|_| true), Sought::Keys].into_iter().flat_map(|sought| holdings(&source, line, sought));
        let mut served: Vec<Served> = held.flat_map(|holding| index.served_by(&holding, &ties)).collect();
        let marked: Vec<&Marker> = markers.in_file(file).iter().collect();
        let scopes = marked.iter().zip(markers::scopes(&self.workspace, &marked));
        let covering = scopes.filter(|(_, covered)| covered.scope.text.iter().any(|covered| covered.number == line));
        let marked: Vec<_> =
            covering.flat_map(|(marker, _)| self.needs.with_id(&marker.id)).map(|need| (need, None)).collect();
        if served.iter().any(|need| need.is_certain) || !marked.is_empty() {
            served.retain(|need| need.is_certain);
        }
        // A need that depends on another of them appears in the document of that one.
        let is_below = |need: &Served| {
            index
                .graph
                .edges(need.position)
                .any(|edge| edge.direction == Direction::Out && served.iter().any(|other| other.position == edge.other))
        };
        let leading: Vec<_> = served
            .iter()
            .filter(|need| !is_below(need))
            .map(|need| (need.position, Some(HeldValue { stated: need.value.clone(), held: need.held.clone() })))
            .collect();
        Ok(if leading.is_empty() { marked } else { leading })
    }
}
