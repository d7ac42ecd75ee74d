//! Reads what a map needs, for `map` and `diff` alike.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::project::ProjectState;
use crate::code::markers::{MarkedFile, Markers};
use crate::code::owners::Owners;
use crate::impact::dependents::{Facts, Map, MapInputs, Stage, is_followed, nearest_tests, packages_to_follow};
use crate::impact::safety;
use crate::source::Snapshot;
use crate::source::history::{Bounds, History, Unusable};
use crate::syntax::FileRole;
use crate::syntax::language::Language;
use crate::syntax::outline::Lines;
use crate::workspace::Branch;
use crate::workspace::references::{ReferenceSearch, Subject, Touched, TraceDepth};

/// What a subject uses is traced for this many of them.
const MOST_WITH_CALLEES: usize = 3;

/// Gathers the references, the history and the owners that a [`Map`] is made of.
pub(super) struct Surveyor<'a> {
    pub project: &'a ProjectState<'a>,
    /// The change, where it is already made.
    pub made: Option<(&'a Branch, &'a Touched)>,
    /// Owners and history come from the base of the change, and what the subjects use is left out.
    pub is_for_review: bool,
    /// How many steps of callers are followed, how many callers in each, and how many steps of packages.
    pub steps: usize,
    pub width: usize,
    pub package_steps: usize,
}

impl Surveyor<'_> {
    /// `corpus` may be absent where there are no subjects, so that no file is read.
    pub fn map(&self, corpus: Option<&ReferenceSearch>, subjects: Vec<Subject>) -> Result<Map> {
        let workspace = &self.project.workspace;
        let packages = if subjects.is_empty() { Arc::default() } else { workspace.packages().clone() };
        let followed = packages_to_follow(&packages, &subjects, self.package_steps);
        let follows = |file: &str| is_followed(&packages, followed.as_ref(), file);
        let reach = TraceDepth { steps: self.steps, width: self.width, follows: &follows };
        let homes: BTreeSet<String> = subjects.iter().filter_map(|subject| subject.file.clone()).collect();
        let (trace, history) = rayon::join(
            || corpus.map(|corpus| corpus.trace(subjects, &reach)).unwrap_or_default(),
            || self.history(&homes),
        );
        let search = MapInputs {
            stage: if self.made.is_some() { Stage::Made } else { Stage::Proposed },
            now: self.project.analyser.now.timestamp(),
            exists: &|file| workspace.contains(file),
            imports: &|from, to| workspace.imports().has_edge(from, to),
            has_edited: &|file, line| {
                self.made.and_then(|(branch, _)| branch.diff(file)).is_some_and(|diff| line == 0 || diff.is_fresh(line))
            },
            trace,
            packages,
            followed,
            history,
        };
        let mut map = Map::new(search, |map, history| self.facts(corpus, map, history))?;
        map.gaps.extend(self.made.into_iter().flat_map(|(_, touched)| touched.gaps.clone()));
        Ok(map)
    }

    fn base(&self) -> (&Snapshot, &str) {
        match self.made {
            Some((branch, _)) if self.is_for_review => (&branch.old, branch.base()),
            _ => (&self.project.workspace, "HEAD"),
        }
    }

    fn history(&self, files: &BTreeSet<String>) -> Result<History, Unusable> {
        if files.is_empty() {
            return Ok(History::default());
        }
        History::of(self.project.workspace.root(), self.base().1, files.iter().map(String::as_str), Bounds::THOROUGH)
    }

    fn facts(&self, corpus: Option<&ReferenceSearch>, map: &Map, history: Option<&History>) -> Result<Facts> {
        let (ProjectState { analyser, workspace, needs, .. }, touched) =
            (self.project, self.made.map(|(_, touched)| touched));
        let (files, homes) = (map.files(), map.homes());
        let (base, revision) = self.base();
        let subjects = map.trace.requested().iter().enumerate().filter(|(_, subject)| !subject.definitions.is_empty());
        let subjects = subjects.take(if self.is_for_review { 0 } else { MOST_WITH_CALLEES });
        let (mut owners, callees) = rayon::join(
            || Owners::find(base, revision, files.iter().copied()),
            || {
                subjects
                    .filter_map(|(index, subject)| Some(corpus?.callees(index, subject, self.steps.div_ceil(2).min(2))))
                    .flatten()
                    .collect()
            },
        );
        if let Some(history) = history {
            owners.add_committers(history, homes);
        }
        let sources = files
            .iter()
            .filter(|file| Language::of(file).is_some() && !FileRole::of(file).is_test() && workspace.contains(file));
        let marked = self.marked(&files)?;
        let is_safety_relevant = |id: &&String| {
            needs.with_id(id).any(|need| safety::relevance(&needs[need], &analyser.config.safety).is_some())
        };
        Ok(Facts {
            tests: sources.map(|file| (file.to_string(), nearest_tests(workspace.imports(), file))).collect(),
            safety_relevant: marked.values().flatten().map(|(_, id)| id).filter(is_safety_relevant).cloned().collect(),
            changed: touched.map(|touched| touched.files.clone()).unwrap_or_default(),
            losses: touched.map(|touched| touched.losses.clone()).unwrap_or_default(),
            owners,
            marked,
            callees,
        })
    }

    fn marked(&self, files: &BTreeSet<&str>) -> Result<BTreeMap<String, Vec<(Lines, String)>>> {
        if files.is_empty() {
            return Ok(BTreeMap::new());
        }
        let (scanner, workspace) = (self.project.scanner()?, &self.project.workspace);
        let extents = |path: &&str| {
            let mut markers = Markers { list: scanner.scan_file(workspace, path).ok()?, gaps: Vec::new() };
            markers.reconcile(|id| self.project.needs.has_id(id));
            let source = markers.list.first().and(workspace.file(path).ok())?;
            let file = MarkedFile::new(&source);
            let extents = markers.list.iter().map(|marker| (file.covered_by(marker).lines, marker.id.to_string()));
            Some((path.to_string(), extents.collect()))
        };
        Ok(files.par_iter().filter(|file| scanner.searches(file)).filter_map(extents).collect())
    }
}
