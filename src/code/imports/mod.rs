//! The import graph: which file depends on which, found with the lexer and no parser.

pub mod cargo;
pub mod compile_commands;
mod cycles;
mod importer;
pub mod node;
mod read;
mod ros;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

pub use cycles::new_cycles;
pub use importer::{Files, Importer, Imports, nearest};
use rustc_hash::FxHashMap;

use crate::source::{Gap, text};
use crate::syntax::language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    Import,
    /// Within one Go or Java package, or between a Rust module and one above or below it: no import is
    /// needed, or a cycle is normal.
    Module,
    /// From a header to the source file that stands behind it, or from a Rust type to its `impl`.
    Implementation,
    /// From a test to a `conftest.py` above it.
    Fixture,
    /// Through a ROS 2 `package.xml`.
    Package,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// The file that depends on the other.
    pub from: Arc<str>,
    pub to: Arc<str>,
    /// The first line of `from` that says so; `None` if a convention implies it.
    pub line: Option<u32>,
    pub kind: EdgeKind,
}

/// An import that leads to no file of the workspace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outside {
    pub file: Arc<str>,
    pub line: u32,
    pub name: String,
}

#[derive(Debug, Default)]
pub struct ImportGraph {
    /// One for each pair of files, sorted.
    pub edges: Vec<Edge>,
    /// Imports of other packages, sorted. The name is that of the top module, crate or npm package;
    /// in Go, Java and C it is the whole path.
    pub external: Vec<Outside>,
    /// Imports that look local and do not resolve, sorted.
    pub unresolved: Vec<Outside>,
    /// Files and configuration that could not be read. See also [`unresolved_gap`].
    pub gaps: Vec<Gap>,
    /// How many source files were read.
    pub file_count: usize,
    /// The files that hold tests, sorted.
    tests: Vec<Arc<str>>,
    /// Positions in `edges`, sorted by `to`.
    by_target: Vec<u32>,
}

impl ImportGraph {
    /// The edges that start at `file`.
    pub fn imports_of(&self, file: &str) -> &[Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| *edge.from < *file)..];
        &rest[..rest.partition_point(|edge| *edge.from == *file)]
    }

    /// The edges that end at `file`, sorted.
    pub fn importers_of(&self, file: &str) -> impl Iterator<Item = &Edge> {
        let edge = |index: &u32| &self.edges[*index as usize];
        let rest = &self.by_target[self.by_target.partition_point(|index| *edge(index).to < *file)..];
        rest[..rest.partition_point(|index| *edge(index).to == *file)].iter().map(edge)
    }

    /// Whether a test runner would find tests in `file`; helpers and fixtures have none.
    pub fn is_test(&self, file: &str) -> bool {
        self.tests.binary_search_by(|test| (**test).cmp(file)).is_ok()
    }

    pub fn tests(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().map(|test| &**test)
    }

    /// `files` and all that depend on them, directly or not.
    pub fn dependents<'a>(&'a self, files: impl IntoIterator<Item = &'a str>) -> Reach<'a> {
        spread(files, |file| self.importers_of(file).map(|edge| (&*edge.from, edge)))
    }

    /// `files` and all that they depend on, directly or not.
    pub fn dependencies<'a>(&'a self, files: impl IntoIterator<Item = &'a str>) -> Reach<'a> {
        spread(files, |file| self.imports_of(file).iter().map(|edge| (&*edge.to, edge)))
    }
}

/// Each file that was reached, with the last edge of a shortest way to it; `None` where the search started.
pub type Reach<'a> = FxHashMap<&'a str, Option<&'a Edge>>;

fn spread<'a, I: Iterator<Item = (&'a str, &'a Edge)>>(
    start: impl IntoIterator<Item = &'a str>,
    next: impl Fn(&'a str) -> I,
) -> Reach<'a> {
    let mut queue: VecDeque<&str> = start.into_iter().collect();
    let mut reach: Reach = queue.iter().map(|file| (*file, None)).collect();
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
pub fn unresolved_gap<'a>(imports: impl IntoIterator<Item = &'a Outside>) -> Option<Gap> {
    const MOST_NAMED: usize = 10;
    let imports: Vec<&Outside> = imports.into_iter().collect();
    let places: Vec<String> =
        imports.iter().map(|import| format!("{} ({}:{})", import.name, import.file, import.line)).collect();
    let is_in = |name| imports.iter().any(|import| Language::of(&import.file).is_some_and(|found| found.name == name));
    let settings = [("C", ", or supply compile_commands.json"), ("JavaScript", ", or set paths in tsconfig.json")];
    let remedies: String = settings.iter().filter(|(name, _)| is_in(*name)).map(|(_, remedy)| *remedy).collect();
    let message = format!(
        "found no single file for {} that {} local: {}; correct the import or generate the file{remedies}",
        text::count(places.len(), "import"),
        if places.len() == 1 { "looks" } else { "look" },
        text::some_of(&places, MOST_NAMED)
    );
    (!places.is_empty()).then(|| Gap::new("unresolved_import", message))
}
