//! Breadth-first walks over the link graph.

use crate::needs::{Direction, Edge, LinkGraph, Name, NeedIndex};

/// A longer path keeps this many steps at each end, so that output stays linear in a long chain.
const PATH_END: u32 = 6;
const UNREACHED: u32 = u32::MAX;

/// What the user left out of the walk.
#[derive(Clone, Debug, Default)]
pub struct Narrowing {
    pub depth: Option<u32>,
    /// `None` follows both.
    pub direction: Option<Direction>,
    pub skip_links: Vec<Name>,
    pub skip_types: Vec<Name>,
}

impl Narrowing {
    pub fn is_none(&self) -> bool {
        self.depth.is_none() && self.direction.is_none() && self.skip_links.is_empty() && self.skip_types.is_empty()
    }
}

#[derive(Clone, Copy)]
struct Visit {
    distance: u32,
    previous: u32,
    /// The need at which the head of the path ends.
    head: u32,
    link_type: u16,
    direction: Direction,
}

/// The shortest path from one need to each that it reaches.
pub struct Walk {
    visits: Vec<Visit>,
    /// Nearest first, without the start.
    pub reached: Vec<NeedIndex>,
}

impl Walk {
    // @implements SPEC_WALK
    /// `follows` is asked about each link, with the need that the walk stands on.
    pub fn new(
        graph: &LinkGraph,
        start: NeedIndex,
        depth: Option<u32>,
        follows: impl Fn(NeedIndex, Edge) -> bool,
    ) -> Self {
        let unvisited = Visit { distance: UNREACHED, previous: 0, head: 0, link_type: 0, direction: Direction::In };
        let mut walk = Self { visits: vec![unvisited; graph.size()], reached: Vec::new() };
        walk.visits[start].distance = 0;
        let (mut current, mut done) = (Some(start), 0);
        while let Some(from) = current.filter(|from| depth.is_none_or(|depth| walk.visits[*from].distance < depth)) {
            let Visit { distance, head, .. } = walk.visits[from];
            for edge in graph.edges(from) {
                if walk.visits[edge.other].distance == UNREACHED && follows(from, edge) {
                    walk.visits[edge.other] = Visit {
                        distance: distance + 1,
                        previous: from as u32,
                        head: if distance < PATH_END { edge.other as u32 } else { head },
                        link_type: edge.link_type as u16,
                        direction: edge.direction,
                    };
                    walk.reached.push(edge.other);
                }
            }
            (current, done) = (walk.reached.get(done).copied(), done + 1);
        }
        walk
    }

    pub fn distance(&self, need: NeedIndex) -> Option<u32> {
        Some(self.visits[need].distance).filter(|distance| *distance != UNREACHED)
    }

    /// The links that lead to a reached need; of a long path, only those at its two ends.
    pub fn path(&self, need: NeedIndex) -> Vec<Edge> {
        let mut path = Vec::new();
        let mut at = need;
        while self.visits[at].distance > 0 {
            let visit = self.visits[at];
            path.push(Edge { other: at, direction: visit.direction, link_type: visit.link_type.into() });
            let skips = path.len() == PATH_END as usize && visit.distance > PATH_END;
            at = if skips { visit.head } else { visit.previous } as usize;
        }
        path.reverse();
        path
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::needs::NeedSet;

    const SIZE: usize = 30;

    /// Relaxes every link until nothing changes.
    fn naive_distances(links: &[(usize, usize)], both_ways: bool) -> Vec<Option<u32>> {
        let mut distances = vec![None; SIZE];
        distances[0] = Some(0);
        for _ in 0..SIZE {
            for (from, to) in links.iter().flat_map(|&(a, b)| [Some((a, b)), both_ways.then_some((b, a))]).flatten() {
                distances[to] =
                    distances[from].map(|distance: u32| distance + 1).into_iter().chain(distances[to]).min();
            }
        }
        distances
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn agrees_with_a_naive_walk(
            mut links in prop::collection::vec((0..SIZE, 0..SIZE), 0..40),
            chain in 0..SIZE,
            both_ways: bool,
            depth in prop::option::of(0..8u32),
        ) {
            links.truncate(SIZE + 10 - chain);
            links.extend((0..chain).map(|need| (need, need + 1)));
            let mut graph = LinkGraph::of(&NeedSet::default());
            (0..SIZE).for_each(|_| graph.add_need());
            links.iter().for_each(|(from, to)| graph.add(*from, *to, &"links".into()));
            let walk = Walk::new(&graph, 0, depth, |_, edge| both_ways || edge.direction == Direction::Out);
            for (need, expected) in naive_distances(&links, both_ways).into_iter().enumerate() {
                prop_assert_eq!(walk.distance(need), expected.filter(|distance| depth.is_none_or(|depth| *distance <= depth)));
                let Some(distance) = walk.distance(need) else { continue };
                let kept = (1..=distance).filter(|step| *step <= PATH_END || *step + PATH_END > distance);
                prop_assert!(walk.path(need).iter().filter_map(|edge| walk.distance(edge.other)).eq(kept));
            }
        }
    }
}
