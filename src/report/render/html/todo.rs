//! The to-do list: the items by urgency, each with its reason, evidence and paths.

use std::collections::BTreeMap;

use super::blocks::{inline, quotes};
use super::escape;
use crate::report::document::{Urgency, WorkItem, Worklist};

/// A need that lies on the way to many items has as many paths.
const MOST_PATHS: usize = 3;

pub fn class(urgency: Urgency) -> &'static str {
    match urgency {
        Urgency::MustUpdate | Urgency::Failing | Urgency::Breaking | Urgency::LeftBehind => "danger",
        Urgency::Review => "warning",
        Urgency::Reached => "reached",
        Urgency::Origin => "origin",
        Urgency::Settled => "good",
        Urgency::Unaffected => "neutral",
    }
}

fn groups(list: &Worklist) -> BTreeMap<Urgency, Vec<usize>> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    list.items.iter().enumerate().for_each(|(position, item)| groups.entry(item.urgency).or_default().push(position));
    groups
}

/// A link to each group that was judged, with its size.
pub fn counts(list: &Worklist) -> String {
    let judged =
        groups(list).into_iter().filter(|(urgency, _)| ![Urgency::Origin, Urgency::Unaffected].contains(urgency));
    let link = |(urgency, items): (Urgency, Vec<usize>)| {
        let words = list.label(urgency).to_lowercase();
        format!("<a class=\"{}\" href=\"#g{}\"><b>{}</b> {words}</a>\n", class(urgency), urgency as u8, items.len())
    };
    judged.map(link).collect()
}

pub fn render(list: &Worklist, has_gaps: bool) -> String {
    let mut twigs = vec![Vec::new(); list.items.len()];
    list.twigs
        .iter()
        .enumerate()
        .filter(|(_, twig)| twig.joint.is_some())
        .for_each(|(at, twig)| twigs[twig.item].push(at));
    let group = |(urgency, items): (Urgency, Vec<usize>)| {
        let heading = list.label(urgency);
        let rows = items.iter().map(|item| row(list, *item, &twigs[*item]));
        format!(
            "<details id=\"g{}\" class=\"{}\"{}><summary>{heading}{}</summary>\n<ul>\n{}</ul></details>\n",
            urgency as u8,
            class(urgency),
            if urgency <= Urgency::Origin { " open" } else { "" },
            if urgency == Urgency::Unaffected { String::new() } else { format!(" <b>{}</b>", items.len()) },
            String::from_iter(rows)
        )
    };
    let none = match list.items.iter().any(|item| item.urgency <= Urgency::Review) {
        true => "",
        false if has_gaps => "<p>Nothing is known to need an update or a review. The gaps say what was not read.</p>\n",
        false => "<p>Nothing needs an update or a review.</p>\n",
    };
    let groups = String::from_iter(groups(list).into_iter().map(group));
    format!("<section id=\"todo\">\n<h2>To do</h2>\n<div class=\"groups\">\n{none}{groups}</div>\n</section>\n")
}

fn row(list: &Worklist, position: usize, twigs: &[usize]) -> String {
    let WorkItem { name, title, place, listed_as, urgency, status, reason, evidence, .. } = &list.items[position];
    let unless_empty =
        |open: &str, text: String, close: &str| if text.is_empty() { text } else { format!("{open}{text}{close}") };
    let is_news = !status.eq_ignore_ascii_case(list.label(*urgency));
    let file = place.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_quoted = evidence.iter().filter_map(|quote| quote.0.first()).any(|run| run.text.starts_with(file));
    let parts = [
        unless_empty(" <span>", escape(title), "</span>"),
        unless_empty(
            &format!(" <span class=\"pill {}\">", class(*urgency)),
            escape(if is_news { status } else { "" }),
            "</span>",
        ),
        unless_empty(
            if is_quoted { " <code class=\"place quoted\">" } else { " <code class=\"place\">" },
            escape(place),
            "</code>",
        ),
        unless_empty("<p>", inline(reason), "</p>"),
        quotes(evidence),
        twigs.iter().take(MOST_PATHS).map(|twig| path(list, *twig)).collect(),
    ];
    format!(
        "<li id=\"i{position}\"{}><a class=\"name\" href=\"#i{position}\">{}</a>{}</li>\n",
        unless_empty(" data-listed=\"", escape(listed_as), "\""),
        escape(name),
        parts.concat()
    )
}

/// Each arrow points the way its link is written.
fn path(list: &Worklist, twig: usize) -> String {
    let steps = list.path(twig).into_iter().map(|twig| {
        let joint = twig.joint.as_ref().map(|joint| match escape(&joint.label) {
            label if joint.is_outgoing => format!(" <i>{label} →</i> "),
            label => format!(" <i>← {label}</i> "),
        });
        format!("{}<a href=\"#i{}\">{}</a>", joint.unwrap_or_default(), twig.item, escape(&list.items[twig.item].name))
    });
    format!("<div class=\"path\">{}</div>", String::from_iter(steps))
}
