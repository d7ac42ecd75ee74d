//! Breadth-first walks over the link graph.
//!
//! A branch may have thousands of targets that each reach the whole project. So a walk goes only as far as it is asked
//! to, and finds a distant need by searching from both ends.

use std::cell::RefCell;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::needs::{Direction, LinkEdge, LinkGraph, Name, NeedIndex};

/// A longer path keeps this many steps at each end, so that output stays linear in a long chain.
const PATH_END: u32 = 6;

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
    /// The position of the same link as seen from `other`.
    back: u32,
    link_type: u16,
    direction: Direction,
    grade: Grade,
}

/// The graph's links, graded and packed need by need.
pub struct Ways {
    starts: Vec<u32>,
    ways: Vec<Way>,
    /// By grade, whether some link has it.
    has: [bool; 4],
    /// By grade.
    islands: [OnceLock<Islands>; 4],
}

/// The groups of needs that reach each other along links which lead both ways.
struct Islands {
    /// By need.
    numbers: Vec<u32>,
    /// By number; `None` where a link leads out of the group.
    sizes: Vec<Option<usize>>,
}

impl Ways {
    pub fn of(graph: &LinkGraph, grade: impl Fn(LinkEdge) -> Grade) -> Self {
        let mut starts = vec![0; graph.size() + 1];
        graph.all_links().flatten().for_each(|(need, _)| starts[need + 1] += 1);
        (1..starts.len()).for_each(|need| starts[need] += starts[need - 1]);
        let blank = Way { other: 0, back: 0, link_type: 0, direction: Direction::In, grade: Grade::Linked };
        let (mut ways, mut has) = (vec![blank; starts[graph.size()] as usize], [false; 4]);
        // The incoming links of a need come first.
        let mut free = [starts.clone(), starts.clone()];
        graph.all_links().for_each(|[(need, _), _]| free[1][need] += 1);
        for ends in graph.all_links() {
            let positions = [0, 1].map(|end| free[end][ends[end].0]);
            for (end, (need, edge @ LinkEdge { other, direction, link_type })) in ends.into_iter().enumerate() {
                let (back, grade) = (positions[1 - end], grade(edge));
                ways[positions[end] as usize] =
                    Way { other: other as u32, back, link_type: link_type as u16, direction, grade };
                free[end][need] += 1;
                has[grade as usize] = true;
            }
        }
        Self { starts, ways, has, islands: Default::default() }
    }

    pub fn has(&self, grade: Grade) -> bool {
        self.has[grade as usize]
    }

    /// The links of `need`, each with its position.
    fn at(&self, need: u32) -> impl ExactSizeIterator<Item = (u32, &Way)> {
        let (start, end) = (self.starts[need as usize], self.starts[need as usize + 1]);
        (start..end).zip(&self.ways[start as usize..end as usize])
    }

    fn islands(&self, grade: Grade) -> &Islands {
        self.islands[grade as usize].get_or_init(|| {
            let mut islands = Islands { numbers: vec![u32::MAX; self.starts.len() - 1], sizes: Vec::new() };
            let mut pending = Vec::new();
            for first in 0..islands.numbers.len() {
                if islands.numbers[first] != u32::MAX {
                    continue;
                }
                let (number, mut size) = (islands.sizes.len() as u32, Some(0));
                islands.numbers[first] = number;
                pending.push(first as u32);
                while let Some(need) = pending.pop() {
                    size = size.map(|size| size + 1);
                    for (_, way) in self.at(need).filter(|(_, way)| way.grade >= grade) {
                        if self.ways[way.back as usize].grade < grade {
                            size = None;
                        } else if std::mem::replace(&mut islands.numbers[way.other as usize], number) != number {
                            pending.push(way.other);
                        }
                    }
                }
                islands.sizes.push(size);
            }
            islands
        })
    }
}

#[derive(Clone, Copy, Default)]
struct WalkVisit {
    need: u32,
    /// The position in [`Ways`] of the link that led here.
    way: u32,
    /// The positions of the visit that it led from, and of the one at which the head of its path ends.
    previous: u32,
    head: u32,
    distance: u32,
}

/// All needs up to some distance from the start.
#[derive(Default)]
struct Explored {
    /// The start, then the others, nearest first.
    visits: Vec<WalkVisit>,
    /// By need, its position in `visits`.
    positions: FxHashMap<u32, u32>,
    /// The visits from this one on are the furthest, and their links are yet to be followed.
    front: usize,
    /// How many links those have, less the links that searches from the other end have followed since.
    cost: usize,
}

/// The shortest path from one need to each that it reaches.
pub struct Walk<'a> {
    ways: &'a Ways,
    grade: Grade,
    /// Unless it is limited, `u32::MAX`.
    depth: u32,
    explored: RefCell<Explored>,
}

impl<'a> Walk<'a> {
    // @implements SPEC_WALK
    /// Follows the links of at least this `grade`, but none from the start to a need in `aside`, which is sorted.
    pub fn new(ways: &'a Ways, start: NeedIndex, depth: Option<u32>, grade: Grade, aside: &[NeedIndex]) -> Self {
        let visits = vec![WalkVisit { need: start as u32, ..WalkVisit::default() }];
        let explored = Explored { visits, positions: FxHashMap::from_iter([(start as u32, 0)]), front: 0, cost: 0 };
        let walk = Self { ways, grade, depth: depth.unwrap_or(u32::MAX), explored: explored.into() };
        walk.advance(aside);
        walk
    }

    /// Goes one link further. False if the walk has ended.
    fn advance(&self, aside: &[NeedIndex]) -> bool {
        let Explored { visits, positions, front, cost } = &mut *self.explored.borrow_mut();
        *cost = 0;
        for previous in std::mem::replace(front, visits.len())..visits.len() {
            let WalkVisit { need, distance, head, .. } = visits[previous];
            for (way, link) in self.ways.at(need).take_while(|_| distance < self.depth) {
                if link.grade >= self.grade && aside.binary_search(&(link.other as usize)).is_err() {
                    positions.entry(link.other).or_insert_with(|| {
                        let position = visits.len() as u32;
                        let head = if distance < PATH_END { position } else { head };
                        visits.push(WalkVisit {
                            need: link.other,
                            way,
                            previous: previous as u32,
                            head,
                            distance: distance + 1,
                        });
                        *cost += self.ways.at(link.other).len();
                        position
                    });
                }
            }
        }
        *front < visits.len()
    }

    /// Walks to the end, and gives the distance of the furthest need.
    pub fn finish(&self) -> u32 {
        while self.advance(&[]) {}
        self.explored.borrow().visits.last().map_or(0, |visit| visit.distance)
    }

    /// The number and the size of the island that the start lies on, if that is all that it reaches.
    fn island(&self) -> Option<(u32, usize)> {
        let Explored { visits, front, .. } = &*self.explored.borrow();
        let is_worth_it = *front < visits.len() && self.depth == u32::MAX && self.grade < Grade::CarriesImpact;
        let islands = is_worth_it.then(|| self.ways.islands(self.grade))?;
        let number = islands.numbers[visits[0].need as usize];
        Some((number, islands.sizes[number as usize]?))
    }

    /// How many needs it reaches, without the start.
    pub fn size(&self) -> usize {
        self.island().map_or_else(|| self.reached().count(), |(_, size)| size - 1)
    }

    pub fn reaches(&self, need: NeedIndex) -> bool {
        match self.island() {
            Some((number, _)) => self.ways.islands(self.grade).numbers[need] == number,
            None => self.distance(need).is_some(),
        }
    }

    /// Nearest first, without the start. It walks on as far as this is read.
    pub fn reached(&self) -> impl Iterator<Item = NeedIndex> + Clone {
        let visit = |position: usize| Some(self.explored.borrow().visits.get(position)?.need as usize);
        (1..).map_while(move |position| visit(position).or_else(|| self.advance(&[]).then(|| visit(position))?))
    }

    /// The needs that are one link away, in the order of their links.
    pub fn neighbours(&self) -> Vec<NeedIndex> {
        let explored = self.explored.borrow();
        explored.visits[1..].iter().take_while(|visit| visit.distance == 1).map(|visit| visit.need as usize).collect()
    }

    pub fn distance(&self, need: NeedIndex) -> Option<u32> {
        self.distance_within(need, u32::MAX)
    }

    /// The distance of `need`, if that is `most` or less.
    pub fn distance_within(&self, need: NeedIndex, most: u32) -> Option<u32> {
        let (position, rest) = self.route(need as u32, most.min(self.depth))?;
        Some(self.explored.borrow().visits[position].distance + rest.len() as u32).filter(|distance| *distance <= most)
    }

    /// The last visit on the path to `need`, and the links that lead on from there.
    /// Of several shortest paths it is the one that a walk to the end would take.
    fn route(&self, need: u32, most: u32) -> Option<(usize, Vec<u32>)> {
        // For each need from which `need` is near, how near, and the first link that leads there.
        let (mut onward, mut rim, mut steps) = (FxHashMap::<u32, (u32, u32)>::default(), Vec::new(), 0);
        loop {
            let mut explored = self.explored.borrow_mut();
            let ends = if steps == 0 { std::slice::from_ref(&need) } else { &rim[..] };
            if let Some(&position) = ends.iter().filter_map(|end| explored.positions.get(end)).min() {
                let from = |need: u32| Some(onward.get(&need)?.1);
                let rest = std::iter::successors(from(explored.visits[position as usize].need), |way| {
                    from(self.ways.ways[*way as usize].other)
                });
                return Some((position as usize, rest.collect()));
            }
            let (start, front) = (explored.visits[0].need, explored.visits.get(explored.front)?);
            if ends.is_empty() || front.distance + steps >= most {
                return None;
            }
            let cost = ends.iter().map(|end| self.ways.at(*end).len()).sum();
            if explored.cost <= cost {
                drop(explored);
                self.advance(&[]);
                continue;
            }
            explored.cost -= cost;
            steps += 1;
            let mut next = Vec::new();
            for (_, &Way { other, back, .. }) in ends.iter().flat_map(|end| self.ways.at(*end)) {
                // A link of the start that the walk has not taken is one that it must not take.
                if self.ways.ways[back as usize].grade >= self.grade && other != start && other != need {
                    let known = onward.entry(other).or_insert_with(|| {
                        next.push(other);
                        (steps, back)
                    });
                    *known = (steps, back).min(*known);
                }
            }
            rim = next;
        }
    }

    /// The links that lead to a reached need; of a long path, only those at its two ends.
    pub fn path(&self, need: NeedIndex) -> Vec<LinkEdge> {
        let (mut at, rest) = self.route(need as u32, self.depth).unwrap_or_default();
        let (mut path, explored, end) = (Vec::new(), self.explored.borrow(), PATH_END as usize);
        while at > 0 {
            let visit = explored.visits[at];
            path.push(visit.way);
            at = if path.len() == end && visit.distance > PATH_END { visit.head } else { visit.previous } as usize;
        }
        path.reverse();
        path.extend(rest);
        path.drain(end.min(path.len())..path.len().saturating_sub(end).max(end.min(path.len())));
        let edge = |Way { other, direction, link_type, .. }| LinkEdge {
            other: other as usize,
            direction,
            link_type: link_type.into(),
        };
        path.into_iter().map(|way| edge(self.ways.ways[way as usize])).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::needs::{Need, NeedSet};

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_search_from_both_ends_answers_as_the_whole_walk_does(
            links in prop::collection::vec((0..60_usize, 0..60_usize), 0..70),
            chain in 0..60_usize,
            depth in prop::option::of(0..8_u32),
        ) {
            let mut graph = LinkGraph::of(&NeedSet::new(Vec::new(), vec![Need::default(); 60]));
            links.into_iter().chain((0..chain).map(|need| (need, (need + 1) % 60))).for_each(|(from, to)| graph.add(from, to, &"links".into()));
            let ways = Ways::of(&graph, |edge| match edge.direction {
                _ if edge.other % 20 == 19 => Grade::Followed,
                Direction::Out => Grade::Technical,
                Direction::In => Grade::CarriesImpact,
            });
            for (grade, start) in [(Grade::Followed, 0), (Grade::Technical, 0), (Grade::Technical, 19), (Grade::CarriesImpact, 18)] {
                let walk = || Walk::new(&ways, start, depth, grade, if grade == Grade::CarriesImpact { &[17] } else { &[] });
                let whole = walk();
                whole.finish();
                prop_assert_eq!(walk().size(), whole.size());
                for need in 0..60 {
                    prop_assert_eq!(walk().reaches(need), whole.reaches(need));
                    prop_assert_eq!(walk().distance(need), whole.distance(need));
                    prop_assert_eq!(walk().distance_within(need, 3), whole.distance(need).filter(|distance| *distance <= 3));
                    prop_assert_eq!(walk().path(need), whole.path(need));
                }
            }
        }
    }
}
