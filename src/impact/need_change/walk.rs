//! Breadth-first walks over the link graph.

use std::cell::OnceCell;

use crate::needs::{Direction, LinkEdge, LinkGraph, Name, NeedIndex};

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
    /// By grade, whether some link has it.
    has: [bool; 4],
}

impl Ways {
    pub fn of(graph: &LinkGraph, grade: impl Fn(LinkEdge) -> Grade) -> Self {
        let mut starts = vec![0; graph.size() + 1];
        graph.all_edges().for_each(|(need, _)| starts[need + 1] += 1);
        (1..starts.len()).for_each(|need| starts[need] += starts[need - 1]);
        let blank = Way { other: 0, link_type: 0, direction: Direction::In, grade: Grade::Linked };
        let (mut free, mut ways, mut has) = (starts.clone(), vec![blank; starts[graph.size()] as usize], [false; 4]);
        for (need, edge @ LinkEdge { other, direction, link_type }) in graph.all_edges() {
            let way = Way { other: other as u32, link_type: link_type as u16, direction, grade: grade(edge) };
            ways[free[need] as usize] = way;
            free[need] += 1;
            has[way.grade as usize] = true;
        }
        Self { starts, ways, has }
    }

    pub fn has(&self, grade: Grade) -> bool {
        self.has[grade as usize]
    }
}

#[derive(Clone, Copy, Default)]
struct WalkVisit {
    need: u32,
    /// The position in [`Ways`] of the link that led here.
    way: u32,
    /// The position of the visit that it led from.
    previous: u32,
    distance: u32,
}

/// The shortest path from one need to each that it reaches.
pub struct Walk<'a> {
    ways: &'a Ways,
    /// The start, then the others, nearest first.
    visits: Vec<WalkVisit>,
    /// By need, its position in `visits`.
    positions: Vec<u32>,
    /// By visit, the one at which the head of its path ends. Worked out when a long path is first asked for.
    heads: OnceCell<Vec<u32>>,
}

impl<'a> Walk<'a> {
    // @implements SPEC_WALK
    /// Follows the links of at least this `grade`, but none from the start to a need in `aside`, which is sorted.
    pub fn new(ways: &'a Ways, start: NeedIndex, depth: Option<u32>, grade: Grade, aside: &[NeedIndex]) -> Self {
        let mut positions = vec![UNREACHED; ways.starts.len() - 1];
        let mut visits = Vec::with_capacity(positions.len());
        visits.push(WalkVisit { need: start as u32, ..WalkVisit::default() });
        positions[start] = 0;
        let mut previous = 0;
        while let Some(&WalkVisit { need, distance, .. }) = visits.get(previous as usize)
            && depth.is_none_or(|depth| distance < depth)
        {
            let links = ways.starts[need as usize]..ways.starts[need as usize + 1];
            for (way, link) in links.clone().zip(&ways.ways[links.start as usize..links.end as usize]) {
                if link.grade >= grade
                    && positions[link.other as usize] == UNREACHED
                    && (previous > 0 || aside.binary_search(&(link.other as usize)).is_err())
                {
                    positions[link.other as usize] = visits.len() as u32;
                    visits.push(WalkVisit { need: link.other, way, previous, distance: distance + 1 });
                }
            }
            previous += 1;
        }
        Self { ways, visits, positions, heads: OnceCell::new() }
    }

    /// Nearest first, without the start.
    pub fn reached(&self) -> impl ExactSizeIterator<Item = NeedIndex> + Clone {
        self.visits[1..].iter().map(|visit| visit.need as usize)
    }

    /// The distance of the furthest need.
    pub fn depth(&self) -> u32 {
        self.visits.last().map_or(0, |visit| visit.distance)
    }

    pub fn distance(&self, need: NeedIndex) -> Option<u32> {
        Some(self.visits.get(self.positions[need] as usize)?.distance)
    }

    /// The links that lead to a reached need; of a long path, only those at its two ends.
    pub fn path(&self, need: NeedIndex) -> Vec<LinkEdge> {
        let mut path = Vec::new();
        let mut at = self.positions[need] as usize;
        while at > 0 {
            let visit = self.visits[at];
            let Way { other, direction, link_type, .. } = self.ways.ways[visit.way as usize];
            path.push(LinkEdge { other: other as usize, direction, link_type: link_type.into() });
            let skips = path.len() == PATH_END as usize && visit.distance > PATH_END + 1;
            at = if skips { self.heads()[at] } else { visit.previous } as usize;
        }
        path.reverse();
        path
    }

    fn heads(&self) -> &[u32] {
        self.heads.get_or_init(|| {
            let mut heads = Vec::with_capacity(self.visits.len());
            for (position, visit) in (0..).zip(&self.visits) {
                heads.push(if visit.distance <= PATH_END { position } else { heads[visit.previous as usize] });
            }
            heads
        })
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
            let walk = Walk::new(&ways, 0, depth, if both_ways { Grade::Followed } else { Grade::Technical }, &[]);
            for (need, expected) in naive_distances(&links, both_ways).into_iter().enumerate() {
                prop_assert_eq!(walk.distance(need), expected.filter(|distance| depth.is_none_or(|depth| *distance <= depth)));
                let Some(distance) = walk.distance(need) else { continue };
                let kept = (1..=distance).filter(|step| *step <= PATH_END || *step + PATH_END > distance);
                prop_assert!(walk.path(need).iter().filter_map(|edge| walk.distance(edge.other)).eq(kept));
            }
        }
    }
}
