//! Breadth-first walks over the link graph.

use rayon::prelude::*;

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

/// What a link is good for, from least to most. Each grade includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// The user left it out.
    Linked,
    Followed,
    /// It does not lead through a person, team or release.
    Technical,
    CarriesImpact,
}

#[derive(Clone, Copy)]
struct Way {
    other: u32,
    link_type: u16,
    direction: Direction,
    grade: Grade,
}

/// The graph's links, graded and packed need by need: a diff may walk all of them thousands of times.
pub struct Ways {
    starts: Vec<u32>,
    ways: Vec<Way>,
}

impl Ways {
    pub fn of(graph: &LinkGraph, grade: impl Fn(Edge) -> Grade + Sync) -> Self {
        let way = |edge: Edge| Way {
            other: edge.other as u32,
            link_type: edge.link_type as u16,
            direction: edge.direction,
            grade: grade(edge),
        };
        let owned: Vec<(u32, Way)> = (0..graph.size())
            .into_par_iter()
            .flat_map_iter(|need| graph.edges(need).map(move |edge| (need as u32, edge)))
            .map(|(need, edge)| (need, way(edge)))
            .collect();
        let mut starts = vec![0; graph.size() + 1];
        owned.iter().for_each(|(need, _)| starts[*need as usize + 1] += 1);
        (1..starts.len()).for_each(|need| starts[need] += starts[need - 1]);
        Self { starts, ways: owned.into_iter().map(|(_, way)| way).collect() }
    }

    pub fn has(&self, grade: Grade) -> bool {
        self.ways.iter().any(|way| way.grade == grade)
    }
}

#[derive(Clone, Copy)]
struct Visit {
    previous: u32,
    /// The need at which the head of the path ends.
    head: u32,
    link_type: u16,
    direction: Direction,
}

/// The shortest path from one need to each that it reaches.
pub struct Walk {
    /// Apart from `visits`, because every link looks here: it should fit the processor's cache.
    distances: Vec<u32>,
    visits: Vec<Visit>,
    /// Nearest first, without the start.
    pub reached: Vec<NeedIndex>,
}

impl Walk {
    // @implements SPEC_WALK
    /// Follows the links of at least this `grade`.
    pub fn new(ways: &Ways, start: NeedIndex, depth: Option<u32>, grade: Grade) -> Self {
        let unvisited = Visit { previous: 0, head: 0, link_type: 0, direction: Direction::In };
        let size = ways.starts.len() - 1;
        let mut walk = Self { distances: vec![UNREACHED; size], visits: vec![unvisited; size], reached: Vec::new() };
        walk.distances[start] = 0;
        let (mut current, mut done) = (Some(start), 0);
        while let Some(from) = current.filter(|from| depth.is_none_or(|depth| walk.distances[*from] < depth)) {
            let distance = walk.distances[from];
            let head = if distance < PATH_END { None } else { Some(walk.visits[from].head) };
            for way in &ways.ways[ways.starts[from] as usize..ways.starts[from + 1] as usize] {
                let other = way.other as usize;
                if way.grade >= grade && walk.distances[other] == UNREACHED {
                    walk.distances[other] = distance + 1;
                    walk.visits[other] = Visit {
                        previous: from as u32,
                        head: head.unwrap_or(way.other),
                        link_type: way.link_type,
                        direction: way.direction,
                    };
                    walk.reached.push(other);
                }
            }
            (current, done) = (walk.reached.get(done).copied(), done + 1);
        }
        walk
    }

    pub fn distance(&self, need: NeedIndex) -> Option<u32> {
        Some(self.distances[need]).filter(|distance| *distance != UNREACHED)
    }

    /// The links that lead to a reached need; of a long path, only those at its two ends.
    pub fn path(&self, need: NeedIndex) -> Vec<Edge> {
        let mut path = Vec::new();
        let mut at = need;
        while self.distances[at] > 0 {
            let visit = self.visits[at];
            path.push(Edge { other: at, direction: visit.direction, link_type: visit.link_type.into() });
            let skips = path.len() == PATH_END as usize && self.distances[at] > PATH_END;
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
            let ways = Ways::of(&graph, |edge| if edge.direction == Direction::Out { Grade::Technical } else { Grade::Followed });
            let walk = Walk::new(&ways, 0, depth, if both_ways { Grade::Followed } else { Grade::Technical });
            for (need, expected) in naive_distances(&links, both_ways).into_iter().enumerate() {
                prop_assert_eq!(walk.distance(need), expected.filter(|distance| depth.is_none_or(|depth| *distance <= depth)));
                let Some(distance) = walk.distance(need) else { continue };
                let kept = (1..=distance).filter(|step| *step <= PATH_END || *step + PATH_END > distance);
                prop_assert!(walk.path(need).iter().filter_map(|edge| walk.distance(edge.other)).eq(kept));
            }
        }
    }
}
