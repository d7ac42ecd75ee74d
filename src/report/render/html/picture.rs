//! The trees of a worklist, laid out left to right in one layer for each step.
//!
//! Boxes and labels are HTML elements that clip their text, so no font can make two of them overlap.

use graphlay::{Direction, GraphBuilder, Size, TreeOptions};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{escape, todo};
use crate::report::document::{Twig, Urgency, WorkItem, Worklist};
use crate::source::path;

/// A browser stays quick with this many boxes. The to-do list has no limit.
const MOST_BOXES: usize = 2000;
/// A fan with more children is taller than a screen.
const WIDE_FAN: usize = 12;
/// In columns of text.
const LONGEST_NAME: usize = 32;
const LONGEST_CAPTION: usize = 26;
const LONGEST_LABEL: usize = 18;
/// In pixels, as `page.css` has them.
const BOX_HEIGHT: usize = 42;
const PADDING: usize = 36;
const MARGIN: usize = 16;
/// From a box to the line that its children branch off.
const STEM: usize = 18;
/// A sheet of paper, and the smallest scale at which it is worth printing on.
const PAPER: [f64; 2] = [700.0, 900.0];
const SMALLEST_PRINT: f64 = 0.4;

#[derive(Clone, Copy, Default)]
struct Column {
    left: usize,
    width: usize,
    /// For the labels of the links, left of the boxes.
    gutter: usize,
}

pub struct Picture<'a> {
    list: &'a Worklist,
    twigs: &'a [Twig],
    columns: Vec<Column>,
    /// For each twig, its column and the height of its middle.
    spots: Vec<(usize, usize)>,
}

impl<'a> Picture<'a> {
    /// `None` if nothing leads anywhere.
    pub fn of(list: &'a Worklist) -> Option<Self> {
        let twigs = &list.twigs[..list.twigs.len().min(MOST_BOXES)];
        let (mut depths, mut columns) = (Vec::new(), Vec::new());
        for twig in twigs {
            let depth = twig.joint.as_ref().map_or(0, |joint| depths[joint.parent] + 1);
            depths.push(depth);
            columns.resize(columns.len().max(depth + 1), Column::default());
            let (item, column) = (&list.items[twig.item], &mut columns[depth]);
            let name = item.name.width().min(LONGEST_NAME) * 73 / 10;
            column.width = column.width.max(name.max(caption(item).width().min(LONGEST_CAPTION) * 64 / 10) + PADDING);
            let label = twig.joint.as_ref().map(|joint| joint.label.width().min(LONGEST_LABEL) * 63 / 10 + 20);
            column.gutter = column.gutter.max(label.unwrap_or(0));
        }
        let mut left = MARGIN;
        for column in &mut columns {
            column.left = left + column.gutter;
            left = column.left + column.width + STEM;
        }
        let spots = depths.into_iter().zip(heights(list, twigs)?).collect();
        (columns.len() > 1).then_some(Self { list, twigs, columns, spots })
    }

    pub fn render(&self) -> String {
        let width = self.columns.last().map_or(0, |last| last.left + last.width) + MARGIN;
        let height = self.spots.iter().map(|spot| spot.1).max().unwrap_or(0) + BOX_HEIGHT / 2 + MARGIN;
        let on_paper = (PAPER[0] / width as f64).min(PAPER[1] / height as f64).min(1.0);
        let mut order = Vec::from_iter(0..self.twigs.len());
        order.sort_by_key(|twig| self.spots[*twig]);
        let mut shown = Vec::from_iter(self.twigs.iter().map(|twig| self.list.items[twig.item].urgency));
        shown.sort();
        shown.dedup();
        let key = shown
            .iter()
            .map(|urgency| format!("<span class=\"{}\">{}</span> ", todo::class(*urgency), self.list.label(*urgency)));
        let cut = match self.list.twigs.len() - self.twigs.len() {
            0 => String::new(),
            more => format!("<strong>{more} more are not drawn; the list has them all.</strong>"),
        };
        format!(
            r#"<figure id="graph"{} style="--width:{width};--height:{height};--paper-zoom:{on_paper:.2}">
<h2>How it spreads</h2>
<div class="tools" hidden><button value="out" aria-label="Zoom out">−</button><button value="in" aria-label="Zoom in">+</button><button value="fit">Fit</button><button value="wide" aria-pressed="false">Wide</button></div>
<div class="view"><div class="stage"><div class="plane">
<svg width="{width}" height="{height}" aria-hidden="true">
<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto-start-reverse"><path d="M0 0L8 4L0 8z"/></marker>
{}</svg>
{}</div></div></div>
<figcaption>{}{cut}</figcaption>
</figure>
"#,
            if on_paper < SMALLEST_PRINT { " class=\"vast\"" } else { "" },
            String::from_iter(order.iter().filter_map(|twig| self.line(*twig))),
            String::from_iter(order.iter().map(|twig| self.node(*twig))),
            String::from_iter(key)
        )
    }

    /// The arrowhead stands on the child's own stretch of the line, since siblings share the rest.
    fn line(&self, twig: usize) -> Option<String> {
        let joint = self.twigs[twig].joint.as_ref()?;
        let ((from, top), (to, y)) = (self.spots[joint.parent], self.spots[twig]);
        let (start, end) = (self.columns[from].left + self.columns[from].width, self.columns[to].left);
        let fork = start + STEM;
        let head = match (joint.is_soft, joint.is_outgoing) {
            (true, _) => String::new(),
            (_, true) => format!("<path d=\"M{} {y}h1\" marker-end=\"url(#head)\"/>", end - 1),
            (_, false) => format!("<path d=\"M{} {y}h1\" marker-start=\"url(#head)\"/>", fork + 2),
        };
        let soft = if joint.is_soft { " class=\"soft\"" } else { "" };
        Some(format!(
            "<g id=\"e{twig}\"><path d=\"M{start} {top}H{fork}V{y}\"/><path{soft} d=\"M{fork} {y}H{end}\"/>{head}</g>\n"
        ))
    }

    fn node(&self, twig: usize) -> String {
        let (Twig { item: position, joint }, (column, y)) = (&self.twigs[twig], self.spots[twig]);
        let (item, Column { left, width, gutter }) = (&self.list.items[*position], self.columns[column]);
        let (parent, label) = joint.as_ref().map_or_else(Default::default, |joint| {
            let label = format!("<i style=\"width:{}px\">{}</i>", gutter - 14, escape(&joint.label));
            (format!(" data-parent=\"n{}\"", joint.parent), label)
        });
        let hint = [&item.name, &item.title, &item.place, self.list.label(item.urgency)];
        format!(
            "<a id=\"n{twig}\" class=\"node {}{}\" href=\"#i{position}\"{parent} title=\"{}\" style=\"left:{left}px;top:{}px;width:{width}px\"><b>{}</b><span>{}</span>{label}</a>\n",
            todo::class(item.urgency),
            if item.is_fold { " fold" } else { "" },
            escape(&Vec::from_iter(hint.into_iter().filter(|part| !part.is_empty())).join(" · ")),
            y - BOX_HEIGHT / 2,
            escape(&without_middle(&item.name, LONGEST_NAME)),
            escape(&caption(item)),
        )
    }
}

/// The height of the middle of each twig's box.
fn heights(list: &Worklist, twigs: &[Twig]) -> Option<Vec<usize>> {
    let mut worst = Vec::from_iter(twigs.iter().map(|twig| list.items[twig.item].urgency));
    let mut children = vec![Vec::new(); twigs.len()];
    for (twig, joint) in twigs.iter().enumerate().rev().filter_map(|(at, twig)| Some((at, twig.joint.as_ref()?))) {
        worst[joint.parent] = worst[joint.parent].min(worst[twig]);
        children[joint.parent].push(twig);
    }
    let mut graph = GraphBuilder::new();
    let boxes = Vec::from_iter(twigs.iter().map(|_| graph.add_box(Size::new(1.0, BOX_HEIGHT as f64))));
    for (parent, mut children) in children.into_iter().enumerate() {
        children.sort_by_key(|child| (worst[*child], *child));
        // A parent stands level with the middle of its fan, so that is where the worst must be to be seen with it.
        if children.len() > WIDE_FAN {
            let urgent = children.partition_point(|child| worst[*child] < Urgency::Review);
            let above = (children.len() - urgent) / 2;
            children.rotate_right(above);
        }
        for child in children {
            graph.connect(boxes[parent], boxes[child]);
        }
    }
    let options =
        TreeOptions { direction: Direction::LeftRight, sibling_gap: 8.0, subtree_gap: 14.0, ..TreeOptions::default() };
    let layout = graphlay::tree::layout(&graph.build(), &options).ok()?;
    let top = layout.nodes.iter().map(|node| node.center.y).reduce(f64::min)?;
    Some(layout.nodes.iter().map(|node| (node.center.y - top).round() as usize + BOX_HEIGHT / 2 + MARGIN).collect())
}

/// The second line of a box.
fn caption(item: &WorkItem) -> String {
    match item.title.as_str() {
        "" if item.place.width() > LONGEST_CAPTION => without_middle(path::file_name(&item.place), LONGEST_CAPTION),
        "" => item.place.clone(),
        title => title.to_owned(),
    }
}

/// Keeps more of the end, where paths and IDs differ.
fn without_middle(text: &str, most: usize) -> String {
    if text.width() <= most {
        return text.to_owned();
    }
    let bytes_within = |chars: &mut dyn Iterator<Item = char>, mut room: usize| {
        let fits = |c: &char| room.checked_sub(c.width().unwrap_or(0)).map(|rest| room = rest).is_some();
        chars.take_while(fits).map(char::len_utf8).sum::<usize>()
    };
    let (head, tail) =
        (bytes_within(&mut text.chars(), most / 3), bytes_within(&mut text.chars().rev(), most - most / 3 - 1));
    format!("{}…{}", &text[..head], &text[text.len() - tail..])
}
