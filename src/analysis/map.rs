//! `map`: what else depends on a symbol, a file or a piece of text.

use anyhow::{Context, Result, bail};

use super::project::ProjectState;
use super::survey::Surveyor;
use super::{Analyser, Notice, Work, flaws};
use crate::impact::dependents::{Map, intent};
use crate::needs::NeedSet;
use crate::source::git::Repository;
use crate::source::{Comparison, Gap, GapKind, Range};
use crate::workspace::Branch;
use crate::workspace::references::{CodeChangeKind, Touched};

const WHAT_TO_PASS: &str = "name a symbol, a path or a piece of text, as in `knockon map OrderStatus.SHIPPED`";

/// What is to be mapped.
pub struct MapRequest {
    /// Empty for the uncommitted change.
    pub targets: Vec<String>,
    pub message: Option<String>,
    pub is_deep: bool,
    pub wants_plan: bool,
}

impl MapRequest {
    fn change(&self) -> Option<CodeChangeKind> {
        self.message.as_deref().and_then(intent)
    }

    /// Whether a rename is assumed, because the message does not say what kind of change it is.
    pub fn is_assumed(&self) -> bool {
        self.change().is_none() && !self.targets.is_empty()
    }
}

impl Analyser {
    /// Maps the targets of `request` in the working tree.
    pub fn map(&self, request: &MapRequest) -> Result<Map> {
        self.tell(Notice::Started(Work::ReadingCode));
        let branch = request.targets.is_empty().then(|| self.uncommitted()).transpose()?;
        let own = branch.as_ref().map_or_else(|| self.working_tree(), |branch| Ok(branch.new.clone()))?;
        let joined = self.join(&own, None);
        let workspace = joined.workspace(self, own.clone())?;
        let touched = branch.as_ref().map(|branch| Touched::by(&branch.diffs)).unwrap_or_default();
        let (corpus, mut subjects, mut gaps) = (workspace.reference_search(), touched.subjects.clone(), Vec::new());
        for typed in &request.targets {
            let mut found = corpus.subjects(typed, request.change().unwrap_or(CodeChangeKind::Rename), &mut gaps)?;
            found.retain(|new| !subjects.iter().any(|old| (&old.label, &old.file) == (&new.label, &new.file)));
            subjects.extend(found);
        }
        // Needs only add to a map, so a broken project must not stop it.
        let needs = self.read_needs(&own, &joined).unwrap_or_else(|error| {
            gaps.push(Gap::Failure(GapKind::UnreadableNeeds, format!("{error:#}")));
            NeedSet::default()
        });
        let (steps, width, package_steps) = if request.is_deep { (4, 200, usize::MAX) } else { (2, 40, 1) };
        let steps = self.narrowing.depth.map_or(steps, |depth| depth.max(1) as usize);
        let project = &ProjectState::new(self, workspace.clone(), needs);
        let made = branch.as_ref().map(|branch| (branch, &touched));
        self.tell(Notice::Started(Work::Tracing));
        let mut map = Surveyor { project, made, is_for_review: false, steps, width, package_steps }
            .map(Some(&corpus), subjects)?;
        gaps.extend(
            project
                .needs
                .gaps
                .iter()
                .filter(|gap| matches!(gap, Gap::AbsentSubmodules { .. }))
                .chain(joined.gaps())
                .cloned(),
        );
        gaps.extend(branch.iter().flat_map(|branch| branch.comparison.gaps.clone()).chain(flaws::in_code(&workspace)));
        map.gaps.append(&mut gaps);
        Ok(map)
    }

    fn uncommitted(&self) -> Result<Branch> {
        let repository = Repository::containing(self.disk.root())?.with_context(|| {
            format!("this is no git repository, so there is no uncommitted change to map; {WHAT_TO_PASS}")
        })?;
        let comparison = Comparison::of(repository, &self.disk, &Range::WorkingTree("HEAD".into()))?;
        if comparison.files.is_empty() && comparison.gaps.is_empty() {
            bail!(
                "the working tree is clean, so there is no change to map; {WHAT_TO_PASS}, or run `knockon diff` for a branch"
            );
        }
        Ok(Branch::new(comparison, &self.config.code.excluded()?))
    }
}
