//! The tests that import a changed file.

use std::collections::BTreeMap;

use super::TestReach;
use crate::code::diff::{Effect, MarkedDiff};
use crate::code::imports::{ImportEdge, ImportGraph, ReachedFiles};
use crate::code::markers::Markers;
use crate::source::{FileChangeKind, Snapshot, path};
use crate::syntax::FileRole;
use crate::syntax::language::{EdgeKind, unparsed};

/// No reader follows a longer chain, and every test would repeat it.
const LONGEST_CHAIN: usize = 32;

pub struct AffectedTest {
    pub file: String,
    /// The nearest changed file that it depends on; itself, if it changed and depends on no other.
    pub changed: String,
    /// The way from `file` to `changed`, or its start.
    pub chain: Vec<ImportEdge>,
    /// If nothing changed for it but some of its own test functions: their names.
    pub only_tests: Option<Vec<String>>,
    pub reach: TestReach,
}

impl AffectedTest {
    /// No import leads from it to the change, only the dependencies of ROS 2 packages.
    pub fn is_by_package(&self) -> bool {
        self.chain.iter().any(|edge| edge.kind == EdgeKind::Package)
    }
}

/// `old` is the graph of the base, if a file was deleted or renamed.
pub fn affected_tests(
    edits: &[MarkedDiff],
    graph: &ImportGraph,
    old: Option<&ImportGraph>,
    snapshot: &Snapshot,
) -> Vec<AffectedTest> {
    // The tests inside a Rust source file matter to no other file, but a test class can be inherited.
    let spreads = |edit: &&MarkedDiff| match edit.effect_on_importers() {
        Effect::Cosmetic => false,
        Effect::TestsOnly => FileRole::of(edit.path()).is_test(),
        Effect::TestSupport => edit.new.inline_test_tokens().any(|token| token.text == "pub"),
        Effect::Additive | Effect::Behaviour => true,
    };
    let changed: Vec<&str> = edits.iter().filter(spreads).map(|edit| edit.path()).collect();
    let mut tests: BTreeMap<String, AffectedTest> = BTreeMap::new();
    let mut add = |test: AffectedTest| _ = tests.entry(test.file.clone()).or_insert(test);
    let reach = graph.dependents(changed.iter().copied());
    for edit in edits.iter().filter(|edit| edit.effect_on_importers() != Effect::Cosmetic && graph.is_test(edit.path()))
    {
        let file = edit.path();
        let imports = graph.imports_of(file).iter().filter(|edge| reach.contains_key(&*edge.to));
        let way = imports
            .map(|edge| chain(&reach, Some(edge)))
            .filter(|way| *way[way.len() - 1].to != *file)
            .min_by_key(Vec::len)
            .unwrap_or_default();
        let edited = || edit.functions.iter().map(|(name, _)| name.clone()).collect();
        add(AffectedTest {
            only_tests: (edit.effect_on_importers() == Effect::TestsOnly && way.is_empty()).then(edited),
            ..test(file, way)
        });
    }
    reached(&reach, graph).for_each(&mut add);
    if let Some(old) = old {
        let is_gone =
            |edit: &&MarkedDiff| matches!(edit.change.kind, FileChangeKind::Deleted | FileChangeKind::Renamed);
        reached(&old.dependents(edits.iter().filter(is_gone).map(|edit| edit.change.old_path.as_str())), graph)
            .for_each(&mut add);
    }
    // Python runs a package's `__init__.py` before any module in it.
    for package in changed.iter().filter(|file| path::file_name(file) == "__init__.py") {
        let modules =
            snapshot.files_under(path::parent(package)).iter().map(String::as_str).filter(|file| file.ends_with(".py"));
        for mut test in reached(&graph.dependents(modules), graph) {
            test.chain.push(ImportEdge {
                from: test.changed.as_str().into(),
                to: (*package).into(),
                line: None,
                kind: EdgeKind::Module,
                offsets: Vec::new(),
            });
            add(AffectedTest { changed: package.to_string(), ..test });
        }
    }
    let mut tests: Vec<AffectedTest> = tests.into_values().collect();
    tests.sort_by_key(|test| (test.is_by_package(), test.chain.len()));
    tests
}

fn reached<'a>(reach: &'a ReachedFiles, graph: &'a ImportGraph) -> impl Iterator<Item = AffectedTest> {
    reach.iter().filter(|(file, _)| graph.is_test(file)).map(|(file, first)| test(file, chain(reach, *first)))
}

fn chain<'a>(reach: &ReachedFiles<'a>, first: Option<&'a ImportEdge>) -> Vec<&'a ImportEdge> {
    std::iter::successors(first, |edge| *reach.get(&*edge.to)?).collect()
}

fn test(file: &str, way: Vec<&ImportEdge>) -> AffectedTest {
    let changed = way.last().map_or(file, |edge| &edge.to).to_owned();
    AffectedTest {
        file: file.to_owned(),
        changed,
        chain: way.into_iter().take(LONGEST_CHAIN).cloned().collect(),
        only_tests: None,
        reach: TestReach::default(),
    }
}

/// The edits of the project's own code in files that no test imports and that hold no marker.
pub fn uncovered<'a>(
    edits: &'a [MarkedDiff],
    tests: &[AffectedTest],
    graph: &ImportGraph,
    markers: &Markers,
) -> Vec<&'a MarkedDiff> {
    let mut tested = graph.dependencies(tests.iter().map(|test| test.file.as_str()));
    tested.extend(tests.iter().map(|test| (test.changed.as_str(), None)));
    let is_own_code = |file: &str| {
        let is_tooling = file.split('/').any(|part| part.starts_with('.'))
            || ["ubproject.toml", "pharaoh.toml"].contains(&path::file_name(file));
        unparsed::comment_sign(file).is_some()
            && !is_tooling
            && !FileRole::of(file).is_test()
            && !FileRole::of(file).is_vendored()
            && !FileRole::of(file).is_generated()
    };
    let is_marked = |file: &str| {
        let mut headers = graph.importers_of(file).filter(|edge| edge.kind == EdgeKind::Implementation);
        !markers.in_file(file).is_empty() || headers.any(|edge| !markers.in_file(&edge.from).is_empty())
    };
    let is_uncovered = |edit: &&MarkedDiff| {
        let file = edit.path();
        edit.alters_code()
            && is_own_code(file)
            && !tested.contains_key(file)
            && !is_marked(file)
            && edit.lost.is_empty()
    };
    edits.iter().filter(is_uncovered).collect()
}
