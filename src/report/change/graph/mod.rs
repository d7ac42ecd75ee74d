//! The impact as a picture: the targets, the worst items and the paths to them.

mod worklist;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::need_change::Action;
use super::words;
use crate::analysis::Assessed;
use crate::needs::Direction;
use crate::report::document::{Arrow, Graph, GraphNode, Tone};
use crate::source::text::count;

/// More boxes than this cannot be read.
const MOST_NODES: usize = 30;
/// A scope this small is drawn whole.
const SMALL_SCOPE: usize = 20;

#[derive(Default)]
struct NeedGraphBuilder {
    graph: Graph,
    positions: FxHashMap<String, usize>,
    arrows: BTreeSet<(usize, usize, String)>,
}

impl NeedGraphBuilder {
    /// A need that several targets reach shows its worst colour.
    fn node(&mut self, label: &str, tone: Tone) -> usize {
        let position = *self.positions.entry(label.to_owned()).or_insert_with(|| {
            self.graph.nodes.push(GraphNode { label: label.to_owned(), tone, group: None });
            self.graph.nodes.len() - 1
        });
        self.graph.nodes[position].tone = self.graph.nodes[position].tone.min(tone);
        position
    }

    fn arrow(&mut self, from: usize, to: usize, label: &str, soft: bool) {
        if self.arrows.insert((from, to, label.to_owned())) {
            self.graph.arrows.push(Arrow { from, to, label: label.to_owned(), soft });
        }
    }
}

impl Assessed<'_> {
    pub fn graph(&self) -> Graph {
        Graph { worklist: self.worklist(), ..self.sketch() }
    }

    /// The graph with no worklist.
    pub fn sketch(&self) -> Graph {
        let mut builder = NeedGraphBuilder::default();
        let drawn = &self.assessments[..self.assessments.len().min(MOST_NODES / 5)];
        for (number, assessment) in drawn.iter().enumerate() {
            let room = MOST_NODES * (number + 1) / drawn.len();
            let target = builder.node(&assessment.subject.need.id, Tone::Neutral);
            let is_small = (assessment.needs.len() + assessment.unlisted) * self.assessments.len() <= SMALL_SCOPE;
            let mut items: Vec<_> = assessment
                .needs
                .iter()
                .filter(|item| is_small || item.verdict.is_flagged())
                .chain(&assessment.unlinked)
                .collect();
            items.sort_by_key(|item| (item.verdict.action(), item.distance != 1));
            let mut left_out = 0;
            for item in items {
                if builder.graph.nodes.len() >= room && !builder.positions.contains_key(item.need.id.as_str()) {
                    left_out += 1;
                    continue;
                }
                let is_whole = item.distance > 0 && item.path.len() == item.distance as usize;
                let mut previous = target;
                for step in item.path.iter().filter(|_| is_whole) {
                    let next = builder.node(step.id, Tone::Neutral);
                    let (from, to) = if step.direction == Direction::In { (next, previous) } else { (previous, next) };
                    builder.arrow(from, to, step.link, false);
                    previous = next;
                }
                let node = builder.node(&item.need.id, words::verdict_tone(&item.verdict));
                if !is_whole {
                    builder.arrow(
                        node,
                        target,
                        &if item.distance == 0 { "no link".to_owned() } else { format!("{} links", item.distance) },
                        true,
                    );
                }
            }
            for item in &assessment.code {
                match builder
                    .positions
                    .get(item.marker.id.as_str())
                    .copied()
                    .filter(|_| builder.graph.nodes.len() < room + 10)
                {
                    Some(need) => {
                        let node = builder.node(&item.name(), words::verdict_tone(&item.verdict));
                        builder.arrow(node, need, "marker", false);
                    }
                    None => left_out += 1,
                }
            }
            for place in assessment.places.iter().filter(|place| place.verdict.action() == Action::MustUpdate) {
                if builder.graph.nodes.len() < room + 10 {
                    let node = builder.node(&place.name(), words::verdict_tone(&place.verdict));
                    builder.arrow(node, target, "value", true);
                } else {
                    left_out += 1;
                }
            }
            if left_out > 0 {
                let node = builder.node(&count(left_out, "more flagged item"), Tone::Neutral);
                builder.arrow(node, target, "not drawn", true);
            }
        }
        if drawn.len() < self.assessments.len() {
            builder.node(&count(self.assessments.len() - drawn.len(), "more changed need"), Tone::Neutral);
        }
        builder.graph
    }
}
