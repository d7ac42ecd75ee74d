//! A graph as inline SVG: a tree that grows from the first node, left to right.

use std::collections::VecDeque;

use unicode_width::UnicodeWidthStr;

use super::escape_html as escape;
use super::html::class;
use crate::report::document::{Arrow, Graph};

const CHARACTER: usize = 8;
const BOX_HEIGHT: usize = 26;
const ROW: usize = 36;
/// Between two columns: room for an arrow and its label.
const GUTTER: usize = 116;
const LONGEST_LABEL: usize = 36;

#[derive(Clone, Copy, Default)]
struct Spot {
    column: usize,
    y: usize,
}

pub fn render(graph: &Graph) -> String {
    let spots = lay_out(graph);
    let labels: Vec<String> = graph.nodes.iter().map(|node| shorten(&node.label)).collect();
    let mut widths = vec![0; spots.iter().map(|spot| spot.column + 1).max().unwrap_or(0)];
    for (spot, label) in spots.iter().zip(&labels) {
        widths[spot.column] = widths[spot.column].max(label.width() * CHARACTER + 14);
    }
    let left = |column: usize| 2 + widths[..column].iter().map(|width| width + GUTTER).sum::<usize>();
    let (width, height) =
        (left(widths.len()) - GUTTER / 2, spots.iter().map(|spot| spot.y + ROW / 2).max().unwrap_or(0));
    let arrow = |arrow: &Arrow| {
        let (from, to) = (spots[arrow.from], spots[arrow.to]);
        let side =
            |own: Spot, other: Spot| left(own.column) + if own.column <= other.column { widths[own.column] } else { 0 };
        let (start, end) = (side(from, to), side(to, from));
        let bend = start.min(end) + 16;
        // Arrows share a trunk on the left, so there is room for a label at the right-hand end.
        let far = if from.column > to.column { from } else { to };
        let (label_x, anchor) =
            if from.column == to.column { (bend + 4, "start") } else { (start.max(end) - 9, "end") };
        format!(
            "<path class=\"arrow{}\" d=\"M{start} {} H{bend} V{} H{end}\" marker-end=\"url(#head)\"/>\
             <text class=\"label\" x=\"{label_x}\" y=\"{}\" text-anchor=\"{anchor}\">{}</text>\n",
            if arrow.soft { " soft" } else { "" },
            from.y,
            to.y,
            far.y - 4,
            escape(&crate::source::text::shorten(&arrow.label, 16))
        )
    };
    let nodes = graph.nodes.iter().zip(&spots).zip(&labels).enumerate().map(|(position, ((node, spot), label))| {
        format!(
            "<g class=\"node {}{}\"><title>{}</title><rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{BOX_HEIGHT}\" rx=\"5\"/><text x=\"{}\" y=\"{}\">{}</text></g>\n",
            class(node.tone),
            if position == 0 { " subject" } else { "" },
            escape(&node.label),
            left(spot.column), spot.y - BOX_HEIGHT / 2, widths[spot.column], left(spot.column) + 8, spot.y + 4,
            escape(label)
        )
    });
    format!(
        "<svg role=\"img\" aria-label=\"Impact graph\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <marker id=\"head\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"8\" markerHeight=\"8\" orient=\"auto\">\
         <path d=\"M0 0L8 4L0 8z\" fill=\"#8c959f\"/></marker>\n{}{}</svg>\n",
        graph.arrows.iter().map(arrow).collect::<String>(),
        nodes.collect::<String>()
    )
}

/// Keeps the end, where paths and IDs differ.
fn shorten(label: &str) -> String {
    label
        .char_indices()
        .nth_back(LONGEST_LABEL)
        .map_or(label.to_owned(), |(at, first)| format!("…{}", &label[at + first.len_utf8()..]))
}

/// A column per step from the first node; each leaf has a row, and each parent stands level with its first child.
fn lay_out(graph: &Graph) -> Vec<Spot> {
    let mut spots = vec![Spot::default(); graph.nodes.len()];
    let mut children = vec![Vec::new(); graph.nodes.len()];
    let (mut is_placed, mut next_y) = (vec![false; graph.nodes.len()], ROW / 2);
    for root in 0..graph.nodes.len() {
        if std::mem::replace(&mut is_placed[root], true) {
            continue;
        }
        let mut queue = VecDeque::from([root]);
        while let Some(node) = queue.pop_front() {
            for arrow in graph.arrows.iter().filter(|arrow| arrow.from == node || arrow.to == node) {
                let other = arrow.from + arrow.to - node;
                if !std::mem::replace(&mut is_placed[other], true) {
                    spots[other].column = spots[node].column + 1;
                    children[node].push(other);
                    queue.push_back(other);
                }
            }
        }
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            spots[node].y = next_y;
            next_y += if children[node].is_empty() { ROW } else { 0 };
            pending.extend(children[node].iter().rev());
        }
    }
    spots
}
