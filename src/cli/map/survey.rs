//! Reads what a map needs, for `map` and `diff` alike.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;

use crate::cli::Settings;
use crate::code::imports::ImportGraph;
use crate::code::markers::{MarkedFile, Markers, Scanner};
use crate::code::owners::Owners;
use crate::code::packages::Packages;
use crate::code::paths;
use crate::impact::dependents::{Facts, Map, Search, Stage, is_followed, nearest_tests, packages_to_follow};
use crate::impact::safety;
use crate::needs::NeedSet;
use crate::source::Snapshot;
use crate::source::history::{Bounds, History, Unusable};
use crate::syntax::language::Language;
use crate::syntax::outline::Lines;
use crate::workspace::references::{Corpus, Reach, Subject, Touched};

/// What a subject uses is traced for this many of them.
const MOST_WITH_CALLEES: usize = 3;

pub(in crate::cli) struct Survey<'a> {
    pub settings: &'a Settings,
    pub snapshot: &'a Snapshot,
    pub imports: &'a ImportGraph,
    pub needs: &'a NeedSet,
    /// For a branch, its base and that commit, which owners and history come from.
    pub base: Option<(&'a Snapshot, &'a str)>,
    /// Where the change is already made.
    pub touched: Option<&'a Touched>,
    /// How many steps of callers are followed, how many callers in each, and how many steps of packages.
    pub steps: usize,
    pub width: usize,
    pub package_steps: usize,
}

impl Survey<'_> {
    pub fn map(&self, corpus: &Corpus, subjects: Vec<Subject>) -> Result<Map> {
        let packages = if subjects.is_empty() { Packages::default() } else { Packages::read(self.snapshot) };
        let followed = packages_to_follow(&packages, &subjects, self.package_steps);
        let follows = |file: &str| is_followed(&packages, followed.as_ref(), file);
        let reach = Reach { steps: self.steps, width: self.width, follows: &follows };
        let homes: BTreeSet<String> = subjects.iter().filter_map(|subject| subject.file.clone()).collect();
        let (trace, history) = rayon::join(|| corpus.trace(subjects, &reach), || self.history(&homes));
        let search = Search {
            stage: if self.touched.is_some() { Stage::Made } else { Stage::Proposed },
            now: self.settings.now.timestamp(),
            exists: &|file| self.snapshot.contains(file),
            imports: &|from, to| self.imports.imports_of(from).iter().any(|edge| *edge.to == *to),
            has_edited: &|file, line| self.touched.is_some_and(|touched| touched.has_edited(file, line)),
            trace,
            packages,
            followed,
            history,
        };
        let mut map = Map::new(search, |map, history| self.facts(corpus, map, history))?;
        map.gaps.extend(self.touched.into_iter().flat_map(|touched| touched.gaps.clone()));
        Ok(map)
    }

    fn base(&self) -> (&Snapshot, &str) {
        self.base.unwrap_or((self.snapshot, "HEAD"))
    }

    fn history(&self, files: &BTreeSet<String>) -> Result<History, Unusable> {
        if files.is_empty() {
            return Ok(History::default());
        }
        History::of(self.snapshot.root(), self.base().1, files.iter().map(String::as_str), Bounds::THOROUGH)
    }

    fn facts(&self, corpus: &Corpus, map: &Map, history: Option<&History>) -> Result<Facts> {
        let (files, homes) = (map.files(), map.homes());
        let (base, revision) = self.base();
        let subjects = map.trace.requested().iter().enumerate().filter(|(_, subject)| !subject.definitions.is_empty());
        let subjects = subjects.take(if self.base.is_some() { 0 } else { MOST_WITH_CALLEES });
        let (mut owners, callees) = rayon::join(
            || Owners::find(base, revision, files.iter().copied()),
            || {
                subjects
                    .flat_map(|(index, subject)| corpus.callees(index, subject, self.steps.div_ceil(2).min(2)))
                    .collect()
            },
        );
        if let Some(history) = history {
            owners.add_committers(history, homes);
        }
        let sources = files
            .iter()
            .filter(|file| Language::of(file).is_some() && !paths::is_test(file) && self.snapshot.contains(file));
        let marked = self.marked(&files)?;
        let is_safety_relevant = |id: &&String| {
            self.needs
                .with_id(id)
                .any(|need| safety::relevance(&self.needs[need], &self.settings.config.safety).is_some())
        };
        Ok(Facts {
            tests: sources.map(|file| (file.to_string(), nearest_tests(self.imports, file))).collect(),
            safety_relevant: marked.values().flatten().map(|(_, id)| id).filter(is_safety_relevant).cloned().collect(),
            changed: self.touched.map(|touched| touched.files.clone()).unwrap_or_default(),
            losses: self.touched.map(|touched| touched.losses.clone()).unwrap_or_default(),
            owners,
            marked,
            callees,
        })
    }

    fn marked(&self, files: &BTreeSet<&str>) -> Result<BTreeMap<String, Vec<(Lines, String)>>> {
        if files.is_empty() {
            return Ok(BTreeMap::new());
        }
        let scanner = Scanner::new(&self.settings.config.code, &self.needs.reference_markers())?;
        let extents = |path: &&str| {
            let text = self.snapshot.text(path).ok()?;
            let mut markers = Markers { list: scanner.text(path, &text), gaps: Vec::new() };
            markers.reconcile(|id| self.needs.has_id(id));
            let file = markers.list.first().map(|_| MarkedFile::new(path, &text))?;
            let extents = markers.list.iter().map(|marker| (file.covered_by(marker).lines, marker.id.to_string()));
            Some((path.to_string(), extents.collect()))
        };
        Ok(files.par_iter().filter(|file| scanner.searches(file)).filter_map(extents).collect())
    }
}
