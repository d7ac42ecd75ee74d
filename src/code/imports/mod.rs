//! The import graph: which file depends on which, found with the lexer and no parser.
//!
//! `import a.b` has no edge to `a/__init__.py`. A Rust file that takes a name from its crate's root depends on every
//! module below that root. Every `#if` branch counts, and a `tsconfig.json` base in `node_modules` is not read.

mod companions;
mod cycles;
mod read;
mod ros;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

pub use cycles::new_cycles;
use rustc_hash::FxHashMap;

use crate::source::{Gap, Sighting, text};
use crate::syntax::language::conventions::module_name;
use crate::syntax::language::{EdgeKind, Language};
use crate::syntax::{FileRole, Import};

/// That one file depends on another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImportEdge {
    /// The file that depends on the other.
    pub from: Arc<str>,
    pub to: Arc<str>,
    /// The first line of `from` that says so; `None` if a convention implies it.
    pub line: Option<u32>,
    pub kind: EdgeKind,
    /// Each offset in `from` that leads to `to`.
    pub offsets: Vec<usize>,
}

/// All dependencies between the files of one snapshot.
#[derive(Debug, Default)]
pub struct ImportGraph {
    /// One for each pair of files, sorted.
    pub edges: Vec<ImportEdge>,
    /// Targets of other packages, sorted. The name is that of the top module, crate or npm package;
    /// in Go, Java and C it is the whole path.
    pub external: Vec<Sighting>,
    /// Targets that look local and do not resolve, sorted.
    pub unresolved: Vec<Sighting>,
    /// FileIndex and configuration that could not be read. See also [`unresolved_gap`].
    pub gaps: Vec<Gap>,
    /// How many source files were read.
    pub file_count: usize,
    /// The files that hold tests, sorted.
    tests: Vec<Arc<str>>,
    /// Positions in `edges`, sorted by `to`.
    by_target: Vec<u32>,
    /// For each file, its part of `edges` and its part of `by_target`.
    parts: FxHashMap<Arc<str>, [Range<usize>; 2]>,
}

impl ImportGraph {
    /// The edges that start at `file`.
    pub fn imports_of(&self, file: &str) -> &[ImportEdge] {
        self.parts.get(file).map_or(&[], |[from, _]| &self.edges[from.clone()])
    }

    /// The files that one import of `file` leads to; none if it leaves the workspace or its file is gone.
    pub fn targets_of<'g>(&'g self, file: &str, import: &Import) -> impl Iterator<Item = &'g str> {
        let targets =
            self.imports_of(file).iter().filter(|edge| edge.offsets.contains(&import.offset)).map(|edge| &*edge.to);
        // `from shop import fishing, prices` leads to two modules, and each of its names to one of them.
        let is_named = |target: &str| module_name(target) == import.name;
        let names_a_module = targets.clone().any(is_named);
        targets.filter(move |target| !names_a_module || is_named(target))
    }

    /// Whether `from` depends on `to` directly.
    pub fn has_edge(&self, from: &str, to: &str) -> bool {
        self.imports_of(from).binary_search_by(|edge| (*edge.to).cmp(to)).is_ok()
    }

    /// The edges that end at `file`, sorted.
    pub fn importers_of(&self, file: &str) -> impl Iterator<Item = &ImportEdge> {
        let positions = self.parts.get(file).map_or(&[][..], |[_, to]| &self.by_target[to.clone()]);
        positions.iter().map(|index| &self.edges[*index as usize])
    }

    /// Whether a test runner would find tests in `file`; helpers and fixtures have none.
    pub fn is_test(&self, file: &str) -> bool {
        self.tests.binary_search_by(|test| (**test).cmp(file)).is_ok()
    }

    /// The files that hold tests, sorted.
    pub fn tests(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().map(|test| &**test)
    }

    /// `files` and all that depend on them, directly or not.
    pub fn dependents<'a>(&'a self, files: impl IntoIterator<Item = &'a str>) -> ReachedFiles<'a> {
        // What only the tests inside a source file load is nothing to those who import that file.
        let ends_there = |edge: &&ImportEdge| edge.kind == EdgeKind::Fixture && !FileRole::of(&edge.from).is_test();
        let mut reach = spread(files, |file| {
            self.importers_of(file).filter(|edge| !ends_there(edge)).map(|edge| (&*edge.from, edge))
        });
        let mut last_steps: Vec<_> = reach.keys().flat_map(|file| self.importers_of(file)).filter(ends_there).collect();
        last_steps.sort_unstable();
        last_steps.into_iter().for_each(|edge| _ = reach.entry(&edge.from).or_insert(Some(edge)));
        reach
    }

    /// `files` and all that they depend on, directly or not.
    pub fn dependencies<'a>(&'a self, files: impl IntoIterator<Item = &'a str>) -> ReachedFiles<'a> {
        spread(files, |file| self.imports_of(file).iter().map(|edge| (&*edge.to, edge)))
    }
}

/// Each file that was reached, with the last edge of a shortest way to it; `None` where the search started.
pub type ReachedFiles<'a> = FxHashMap<&'a str, Option<&'a ImportEdge>>;

fn spread<'a, I: Iterator<Item = (&'a str, &'a ImportEdge)>>(
    start: impl IntoIterator<Item = &'a str>,
    next: impl Fn(&'a str) -> I,
) -> ReachedFiles<'a> {
    let mut queue: VecDeque<&str> = start.into_iter().collect();
    let mut reach: ReachedFiles = queue.iter().map(|file| (*file, None)).collect();
    // A package stands for many files, so a way through one is taken only where there is no other.
    let mut through_packages = Vec::new();
    loop {
        let steps: Vec<_> = match queue.pop_front() {
            Some(file) => {
                let (coarse, fine): (Vec<_>, _) = next(file).partition(|(_, edge)| edge.kind == EdgeKind::Package);
                through_packages.extend(coarse);
                fine
            }
            None if through_packages.is_empty() => return reach,
            None => std::mem::take(&mut through_packages),
        };
        for (other, edge) in steps {
            if let Entry::Vacant(entry) = reach.entry(other) {
                entry.insert(Some(edge));
                queue.push_back(other);
            }
        }
    }
}

/// One gap for some imports that do not resolve.
pub fn unresolved_gap<'a>(imports: impl IntoIterator<Item = &'a Sighting>) -> Option<Gap> {
    let imports: Vec<Sighting> = imports.into_iter().cloned().collect();
    let configuration =
        text::sorted(imports.iter().filter_map(|import| Language::of(&import.file)?.import_configuration));
    (!imports.is_empty()).then_some(Gap::UnresolvedImports { imports, configuration })
}
