//! Finds chains of links that lead back to where they started.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Index;
use super::walk::Walk;
use crate::needs::{Direction, NeedIndex};

/// One tangle can hold thousands of cycles, and a few make the point.
const MOST_CYCLES: usize = 3;

/// A shortest cycle of each of the nearest tangles, without its first need repeated at the end.
/// Unless the walk `is_whole`, that is a tangle of the target or of a neighbour.
pub fn in_scope(index: &Index, target: NeedIndex, walk: &Walk, is_whole: bool) -> Vec<Vec<NeedIndex>> {
    let tangles = index.tangles();
    if tangles.is_empty() {
        return Vec::new();
    }
    let mut tried = FxHashSet::default();
    let starts =
        [target].into_iter().chain(walk.reached().take(if is_whole { usize::MAX } else { walk.neighbours().len() }));
    let starts = starts.filter(|need| tangles.get(need).is_some_and(|tangle| tried.insert(*tangle)));
    let in_tangle = |start| move |need| tangles.get(&need) == tangles.get(&start) && walk.reaches(need);
    starts.filter_map(|start| shortest_cycle(index, start, in_tangle(start))).take(MOST_CYCLES).collect()
}

fn shortest_cycle(index: &Index, start: NeedIndex, may_enter: impl Fn(NeedIndex) -> bool) -> Option<Vec<NeedIndex>> {
    let mut previous = FxHashMap::default();
    let mut queue = VecDeque::from([start]);
    while let Some(from) = queue.pop_front() {
        for edge in index
            .graph
            .edges(from)
            .filter(|edge| edge.direction == Direction::Out && index.may_form_cycle(edge.link_type))
        {
            if edge.other == start {
                let mut cycle: Vec<NeedIndex> =
                    std::iter::successors(Some(from), |need| previous.get(need).copied()).collect();
                cycle.reverse();
                return Some(cycle);
            }
            if may_enter(edge.other) && !previous.contains_key(&edge.other) {
                previous.insert(edge.other, from);
                queue.push_back(edge.other);
            }
        }
    }
    None
}
