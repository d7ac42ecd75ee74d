//! Import cycles that a change brings in.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ImportEdge, ImportGraph, spread};
use crate::syntax::language::EdgeKind;

/// For each group of files that import each other in `new` and did not in `old`, one shortest cycle.
/// Its first edge is a new one. `old_path` gives the path that a file had in `old`.
pub fn new_cycles<'a>(
    old: &ImportGraph,
    new: &'a ImportGraph,
    old_path: impl Fn(&'a str) -> &'a str,
) -> Vec<Vec<&'a ImportEdge>> {
    let (before, after) = (components(old), components(new));
    let mut reported = FxHashSet::default();
    let closes_cycle = |edge: &&'a ImportEdge| {
        let (from, to) = (old_path(&edge.from), old_path(&edge.to));
        let was_cyclic = before.get(from).is_some_and(|component| before.get(to) == Some(component));
        let is_new = || !old.imports_of(from).iter().any(|known| *known.to == *to);
        after[&*edge.from] == after[&*edge.to] && !was_cyclic && is_new() && reported.insert(after[&*edge.from])
    };
    imports(&new.edges).filter(closes_cycle).map(|edge| cycle_through(new, edge)).collect()
}

fn imports(edges: &[ImportEdge]) -> impl Iterator<Item = &ImportEdge> {
    edges.iter().filter(|edge| edge.kind == EdgeKind::Import)
}

/// The number of each file's strongly connected component.
fn components(graph: &ImportGraph) -> FxHashMap<&str, usize> {
    let (mut files, mut nodes) = (DiGraph::<&str, ()>::new(), FxHashMap::default());
    for edge in imports(&graph.edges) {
        let [from, to] =
            [&*edge.from, &*edge.to].map(|file| *nodes.entry(file).or_insert_with(|| files.add_node(file)));
        files.add_edge(from, to, ());
    }
    let numbered = kosaraju_scc(&files).into_iter().enumerate();
    numbered
        .flat_map(|(number, members)| members.into_iter().map(move |node| (node, number)))
        .map(|(node, number)| (files[node], number))
        .collect()
}

fn cycle_through<'a>(graph: &'a ImportGraph, first: &'a ImportEdge) -> Vec<&'a ImportEdge> {
    let reach = spread([&*first.from], |file| {
        graph.importers_of(file).filter(|edge| edge.kind == EdgeKind::Import).map(|edge| (&*edge.from, edge))
    });
    std::iter::successors(Some(first), |edge| reach[&*edge.to]).collect()
}
