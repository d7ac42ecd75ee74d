//! `diff`: what a branch touched, and what it missed.
//!
//! Changed needs are followed as `change` follows them. Changed code goes through three parts that share one
//! [`Branch`]: tests and requirements, hidden couplings, and the reviewer's brief.

mod brief;
mod code;
mod constants;
mod gaps;
mod sides;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
pub use sides::{Compared, SideName, Sides};

use super::assess::MarkedCode;
use super::joined::JoinedCheckout;
use super::project::ProjectState;
use super::survey::Surveyor;
use super::{Assessed, CodeSearch, Notice, PathBuf, Work, assess, flaws};
use crate::code::markers;
use crate::code::owners::Owners;
use crate::impact::affected_tests::{Requirement, Reverse};
use crate::impact::changed::NeedStakes;
use crate::impact::dependents::{Class, Couplings};
use crate::impact::need_change::ties::{Disagreement, MarkerTies};
use crate::impact::need_change::{Action, Assessment, Index};
use crate::impact::need_diff;
use crate::impact::need_diff::{Fault, FaultKind, Missed, NeedEdits};
use crate::impact::review::Brief;
use crate::impact::risk::Level;
use crate::impact::signals::Signal;
use crate::needs::{LinkGraph, Need, NeedSet};
use crate::project::Config;
use crate::record::dismissal::{Dismissal, Dismissals};
use crate::source::Gap;
use crate::source::text::sorted;
use crate::workspace::Branch;
use crate::workspace::references::Touched;

/// What a caller adds to the two sides.
#[derive(Default)]
pub struct DiffRequest {
    pub by: String,
    /// Test reports of the new side, and of the base.
    pub junit: Vec<PathBuf>,
    pub junit_base: Vec<PathBuf>,
    /// The caller looks for regressions, so a lack of results of the base is a gap.
    pub expects_base_results: bool,
    pub include_parents: bool,
    pub infer_command: Option<String>,

    /// Reports of known vulnerabilities.
    pub osv: Vec<PathBuf>,
    pub wants_front_matter: bool,
    /// Names the branch where git does not.
    pub branch_in_ci: Option<String>,
}

/// The result of [`Sides::analyse`].
pub struct BranchImpact<'a> {
    pub sides: &'a [SideName; 2],
    pub changed_files: usize,
    pub documents: Assessed<'a>,
    pub edits: &'a NeedEdits<'a>,
    pub faults: &'a [Fault<'a>],
    pub missed: &'a Missed<'a>,
    /// Of the files with open items.
    pub owners: &'a Owners,
    pub reverse: &'a Reverse,
    pub couplings: &'a Couplings,
    pub brief: &'a Brief,
    /// The records that took a finding out of this result.
    pub dismissed: Vec<&'a Dismissal>,
    pub gaps: &'a [Gap],
}

impl BranchImpact<'_> {
    /// Whether a person has anything to do. What could not be read counts, since it may hide something.
    pub fn is_actionable(&self) -> bool {
        self.worst().is_some()
            || self.brief.risk.level >= Level::High
            || self.brief.breaking().next().is_some()
            || self.brief.signals.iter().any(Signal::calls_for_action)
            || self.couplings.findings.iter().any(|finding| finding.class == Class::MustChange)
            || self.reverse.requirements.iter().any(Requirement::calls_for_action)
            || self.gaps.iter().any(Gap::hides_a_file)
    }

    /// The worst action on a need or its marked code that nobody has dealt with.
    pub fn worst(&self) -> Option<Action> {
        let faults = self.faults.iter().map(|fault| fault.kind.action());
        self.missed
            .open
            .iter()
            .map(|item| item.verdict.action())
            .chain(faults)
            .chain(self.missed.open_disagreements().map(|found| found.verdict.action()))
            .min()
    }
}

/// What each part of the analysis of the code starts from.
struct CodeChange<'a> {
    branch: &'a Branch,
    /// The new side.
    project: &'a ProjectState<'a>,
    config: &'a Config,
    old_needs: &'a NeedSet,
    request: &'a DiffRequest,
    dismissals: &'a Dismissals,
    checkouts: &'a [JoinedCheckout],
}

impl Sides<'_> {
    /// Analyses the change between the sides, and lends the result to `receive`.
    pub fn analyse<T>(&self, request: &DiffRequest, receive: impl FnOnce(&BranchImpact) -> Result<T>) -> Result<T> {
        let (project, old_needs) = (&self.new, &self.old_needs);
        let (analyser, config, new_needs) = (project.analyser, &project.analyser.config, &project.needs);

        analyser.tell(Notice::Started(Work::ComparingNeeds));
        let edits = NeedEdits::between(old_needs, new_needs, config);
        let (old_graph, mut graph) = rayon::join(|| LinkGraph::of(old_needs), || LinkGraph::of(new_needs));
        let subjects = edits.subjects(config);
        let (mut faults, stale) =
            (need_diff::faults(&edits, &subjects, &old_graph, &graph, config), self.newly_stale_markers()?);
        faults.extend(stale.iter().filter_map(|marker| need_diff::stale_marker(new_needs, marker)));
        faults.sort_by_key(|fault| fault.kind);
        edits.add_old_links(&mut graph, &old_graph);
        // With no target there is nothing to look up, and indexing is most of the work.
        let value_edits =
            self.branch.as_ref().filter(|_| !new_needs.needs.is_empty()).map(Branch::value_edits).unwrap_or_default();
        let (index, marked) = if subjects.is_empty() && value_edits.is_empty() {
            (None, MarkedCode::none(CodeSearch::Done))
        } else {
            let (index, marked) = rayon::join(
                || Index::new(new_needs, &edits.removed, graph, config, &analyser.narrowing),
                || project.marked_code(|id| new_needs.has_id(id) || old_needs.has_id(id)),
            );
            (Some(index), marked?)
        };
        let (mut assessments, mut disagreements, mut gaps) = (Vec::new(), Vec::new(), self.gaps(&edits));
        let mut remedies = Vec::new();
        if let Some(index) = &index {
            assessments = project.assess(index, subjects, &marked);
            let ties = MarkerTies::new(&project.workspace, &marked.markers);
            assessments.par_iter_mut().for_each(|assessment| index.add_wrong_places(assessment, &value_edits, &ties));
            disagreements = value_edits.par_iter().flat_map_iter(|edit| index.disagreements(edit, &ties)).collect();
            disagreements.sort_by_key(|found| found.verdict.action());
            edits.mark_updated(&mut assessments, config);
            self.mark_updated_code(&mut assessments, &edits)?;
            project.apply_sign_offs(&mut assessments, &mut disagreements, &mut gaps);
            gaps.extend_from_slice(&marked.markers.gaps);
            if !assessments.is_empty() {
                gaps.extend(flaws::in_code(&project.workspace));
            }
            if analyser.makes_patch {
                remedies =
                    project.assess(index, disagreements.iter().filter_map(Disagreement::remedy).collect(), &marked);
            }
        }
        let missed = Missed::new(&assessments, &disagreements, &faults, new_needs, config);

        analyser.tell(Notice::Started(Work::FollowingCode));
        let ids = |need: &Need| need.id.to_string();
        let needs = NeedStakes {
            changed: edits.list.iter().filter(|edit| edit.is_significant).map(|edit| ids(edit.after)).collect(),
            safety_relevant: missed.safety_relevant(&edits, config),
            lowered: sorted(
                faults.iter().filter(|fault| fault.kind == FaultKind::SafetyLowered).map(|fault| fault.id.to_owned()),
            ),
        };
        let dismissals = Dismissals::read(&project.workspace, &mut gaps);
        let (reverse, couplings, brief) = match &self.branch {
            Some(branch) => {
                // Tests and callers are those of this repository. The others are searched for consumers.
                let own = project.narrowed_to(&branch.new);
                let (project, checkouts) = (own.as_ref().unwrap_or(project), &self.joined.checkouts);
                let change =
                    CodeChange { branch, project, config, old_needs, request, dismissals: &dismissals, checkouts };
                let (reverse, couplings) = (change.tests_and_requirements()?, change.couplings()?);
                let brief = change.brief(&reverse, &couplings, needs)?;
                (reverse, couplings, brief)
            }
            None => (Reverse::default(), Couplings::default(), Brief::of_needs(&needs)),
        };
        let owners = self.owners(assess::files_to_review(&assessments));
        receive(&BranchImpact {
            sides: &self.names,
            changed_files: self.branch.as_ref().map_or(0, |branch| branch.diffs.len()),
            documents: project.conclude(&assessments, &remedies, &marked, &request.by, self.names[0].commit.as_deref()),
            edits: &edits,
            faults: &faults,
            missed: &missed,
            owners: &owners,
            reverse: &reverse,
            couplings: &couplings,
            brief: &brief,
            dismissed: sorted(brief.dismissed.iter().chain(&couplings.dismissed))
                .into_iter()
                .filter_map(|fingerprint| dismissals.get(fingerprint))
                .collect(),
            gaps: &Gap::distinct([&gaps[..], &owners.gaps, &reverse.gaps, &couplings.gaps, &brief.gaps].concat()),
        })
    }

    /// Marked code is updated if the old version of its file had no such text under a marker.
    fn mark_updated_code(&self, assessments: &mut [Assessment], edits: &NeedEdits) -> Result<()> {
        let Some(branch) = &self.branch else { return Ok(()) };
        let renamed = edits.list.iter().filter(|edit| edit.before.id != edit.after.id);
        let mut ids: Vec<_> = renamed.flat_map(|edit| [&edit.before.id, &edit.after.id]).collect();
        // One ID may be a part of another.
        ids.sort_by_key(|id| std::cmp::Reverse(id.len()));
        let mut old_meanings: FxHashMap<&str, FxHashSet<String>> = FxHashMap::default();
        for item in assessments.iter_mut().flat_map(|assessment| &mut assessment.code) {
            let Some(old_path) = branch.diff(&item.marker.file).map(|diff| &diff.change.old_path) else { continue };
            let scanner = self.new.scanner()?;
            let old = old_meanings.entry(old_path).or_insert_with(|| {
                let found = scanner.scan_file(&branch.old, old_path).unwrap_or_default();
                markers::scopes(&branch.old, &Vec::from_iter(&found))
                    .iter()
                    .map(|covered| covered.scope.meaning(old_path, &ids))
                    .collect()
            });
            item.verdict.updated = !item.verdict.rule.outlasts_an_edit()
                && !old.contains(&item.covered.scope.meaning(&item.marker.file, &ids));
        }
        Ok(())
    }
}

impl CodeChange<'_> {
    /// Maps the symbols and literals that the branch touched.
    fn couplings(&self) -> Result<Couplings> {
        let Self { branch, project, .. } = *self;
        let map = || {
            let touched = Touched::by(&branch.diffs);
            let corpus = touched.subjects.first().map(|_| branch.new.reference_search());
            let surveyor = Surveyor {
                project,
                made: Some((branch, &touched)),
                is_for_review: true,
                steps: 1,
                width: 0,
                package_steps: 1,
            };
            surveyor.map(corpus.as_ref(), touched.subjects.clone())
        };
        let changed = branch.diffs.iter().map(|diff| diff.change.old_path.as_str());
        let (owners, map) = rayon::join(|| Owners::find(&branch.old, branch.base(), changed), map);
        let mut couplings = Couplings::from(map?);
        couplings.dismiss(|fingerprint| self.dismissals.get(fingerprint).is_some());
        couplings.gaps.extend_from_slice(&owners.gaps);
        Ok(Couplings { owners, ..couplings })
    }
}
