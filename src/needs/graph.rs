//! The links between needs, as a graph.

use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Link, Name, NeedIndex, NeedSet};

/// How a link lies as seen from the need one stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    /// The other need links to this one.
    In,
    /// This need links to the other.
    Out,
}

/// A link as seen from one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinkEdge {
    pub other: NeedIndex,
    pub direction: Direction,
    /// A position in [`LinkGraph::link_types`].
    pub link_type: usize,
}

/// A link to a need, or to a part, that does not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadLink {
    pub from: NeedIndex,
    pub link: Link,
}

/// One node per need, at the need's index, and one edge per link.
pub struct LinkGraph {
    graph: DiGraph<(), u32>,
    pub link_types: Vec<Name>,
    pub dead_links: Vec<DeadLink>,
    /// Those that may lead into a repository that is absent.
    pub links_abroad: Vec<DeadLink>,
}

impl LinkGraph {
    pub fn of(set: &NeedSet) -> Self {
        let mut graph = DiGraph::with_capacity(set.needs.len(), set.needs.len() * 2);
        for _ in &set.needs {
            graph.add_node(());
        }
        let mut this = Self { graph, link_types: Vec::new(), dead_links: Vec::new(), links_abroad: Vec::new() };
        let targets: Vec<Option<NeedIndex>> = set
            .needs
            .par_iter()
            .flat_map_iter(|need| need.links.iter().map(|link| set.target_of(link, need.project)))
            .collect();
        let parts = set
            .needs
            .iter()
            .enumerate()
            .flat_map(|(at, need)| need.parts.iter().map(move |part| (at, part.id.as_str())));
        let parts: FxHashSet<(NeedIndex, &str)> = parts.collect();
        let names_missing_part = |link: &Link, to: NeedIndex| {
            link.address().split_once('.').is_some_and(|(id, part)| set[to].id == id && !parts.contains(&(to, part)))
        };
        let links =
            set.needs.iter().enumerate().flat_map(|(from, need)| need.links.iter().map(move |link| (from, link)));
        for ((from, link), to) in links.zip(targets) {
            if let Some(to) = to {
                this.add(from, to, &link.kind);
            }
            if to.is_none_or(|to| names_missing_part(link, to)) {
                let list = if set.leads_abroad(link, set[from].project) {
                    &mut this.links_abroad
                } else {
                    &mut this.dead_links
                };
                list.push(DeadLink { from, link: link.clone() });
            }
        }
        this
    }

    /// The number of needs.
    pub fn size(&self) -> usize {
        self.graph.node_count()
    }

    /// Adds a need that the set does not have, at the next index.
    pub fn add_need(&mut self) {
        self.graph.add_node(());
    }

    /// The groups of needs in which each can reach every other, and itself, along links that `counts`.
    pub fn tangles(&self, counts: impl Fn(usize) -> bool) -> Vec<Vec<NeedIndex>> {
        let is_counted = |link: EdgeReference<u32>| counts(*link.weight() as usize);
        // Needs that nothing links to lie on no cycle. Peeling them off is quick, and seldom leaves many.
        let mut linkers = vec![0_u32; self.size()];
        let links = self.graph.edge_references().filter(|link| is_counted(*link));
        links.for_each(|link| linkers[link.target().index()] += 1);
        let mut loose: Vec<NeedIndex> = (0..self.size()).filter(|need| linkers[*need] == 0).collect();
        while let Some(need) = loose.pop() {
            for link in self.graph.edges(NodeIndex::new(need)).filter(|link| is_counted(*link)) {
                let target = link.target().index();
                linkers[target] -= 1;
                loose.extend((linkers[target] == 0).then_some(target));
            }
        }
        let rest = self.graph.filter_map(
            |need, ()| (linkers[need.index()] > 0).then_some(need.index()),
            |_, link_type| counts(*link_type as usize).then_some(()),
        );
        // Kosaraju's algorithm, because Tarjan's recurses once per link of a chain.
        let groups = petgraph::algo::kosaraju_scc(&rest)
            .into_iter()
            .filter(|group| group.len() > 1 || rest.contains_edge(group[0], group[0]));
        groups.map(|group| group.into_iter().map(|need| rest[need]).collect()).collect()
    }

    pub fn add(&mut self, from: NeedIndex, to: NeedIndex, kind: &Name) {
        let link_type = self.link_types.iter().position(|known| known == kind).unwrap_or_else(|| {
            self.link_types.push(kind.clone());
            self.link_types.len() - 1
        });
        self.graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), link_type as u32);
    }

    /// Every link as seen from its target and from its source. Those of one need come in the order of [`Self::edges`].
    pub fn all_links(&self) -> impl Iterator<Item = [(NeedIndex, LinkEdge); 2]> {
        self.graph.raw_edges().iter().rev().map(|link| {
            let (from, to, link_type) = (link.source().index(), link.target().index(), link.weight as usize);
            [(to, from, Direction::In), (from, to, Direction::Out)]
                .map(|(need, other, direction)| (need, LinkEdge { other, direction, link_type }))
        })
    }

    /// Every link that starts or ends at `need`: incoming ones first.
    pub fn edges(&self, need: NeedIndex) -> impl Iterator<Item = LinkEdge> {
        let node = NodeIndex::new(need);
        let edge = |other: NodeIndex, direction, link_type: &u32| LinkEdge {
            other: other.index(),
            direction,
            link_type: *link_type as usize,
        };
        let incoming = self
            .graph
            .edges_directed(node, petgraph::Incoming)
            .map(move |link| edge(link.source(), Direction::In, link.weight()));
        let outgoing = self
            .graph
            .edges_directed(node, petgraph::Outgoing)
            .map(move |link| edge(link.target(), Direction::Out, link.weight()));
        incoming.chain(outgoing)
    }
}
