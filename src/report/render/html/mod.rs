//! A report as one HTML file that needs no network, and can be read with no script.
//!
//! The page holds no data but its own markup: the script finds all that it needs there.

mod blocks;
mod picture;
mod todo;

use blocks::inline;

use super::escape_html as escape;
use crate::report::document::{Block, Document, Graph, Style, Text};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// The page loads nothing and sends nothing, whatever its text holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// Where more facts would push the to-do list out of sight, only those with a colour stay above it.
const MOST_FACTS: usize = 4;
const FILTER: &str = r#"<search id="filter" hidden><input type="search" placeholder="Filter (press /)" aria-label="Filter items, rows and evidence">
<label><input type="checkbox"> Only what must change</label> <output></output></search>"#;

/// The `verdict`, the to-do list and the picture come first, and then the document.
pub fn render(document: &Document, verdict: &Text, graph: &Graph) -> String {
    let (kind, rest) = match &document.blocks[..] {
        [Block::Heading(_, title), rest @ ..] => (escape(&title.unstyled()), rest),
        all => ("knockon".to_owned(), all),
    };
    // A report that opens with its facts has the verdict as the first of them.
    let (verdict, facts, rest) = match rest {
        [Block::Facts(facts), rest @ ..] if !facts.is_empty() => {
            let label = if facts[0].0 == "Verdict" { String::new() } else { format!("{}: ", facts[0].0) };
            (label + &inline(&facts[0].1), &facts[1..], rest)
        }
        _ => (inline(verdict), &[][..], rest),
    };
    let list = &graph.worklist;
    let (title, heading) = match escape(&list.headline) {
        headline if headline.is_empty() => (kind.clone(), kind),
        headline => (format!("{kind}: {headline}"), format!("<small>{kind}</small> {headline}")),
    };
    let stays = |(_, text): &(&str, Text)| {
        facts.len() <= MOST_FACTS || text.0.iter().any(|run| matches!(run.style, Style::Toned(_)))
    };
    let (facts, further): (Vec<_>, Vec<_>) = facts.iter().cloned().partition(stays);
    let (facts, mut summary) = (blocks::facts(&facts), Document::default());
    summary.section("Overview", [Block::Facts(further)]);
    let sections = blocks::PageSections::of([&summary.blocks, rest]);
    let gaps = sections.gaps.map(|(section, number)| {
        format!(
            "<a class=\"gaps\" href=\"#s{section}\"><b>{number}</b> {}</a>\n",
            if number == 1 { "gap" } else { "gaps" }
        )
    });
    let picture = picture::Picture::of(list);
    format!(
        r##"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<header>
<h1>{heading}</h1>
<p class="verdict">{verdict}</p>
{facts}</header>
<div class="bar">
<nav aria-label="Counts">
{counts}{gaps}<a href="#report">Full report ↓</a>
</nav>
{FILTER}
</div>
<main>
<div class="bench">
{todo}{figure}</div>
<div class="report" id="report">
<nav aria-label="Contents">
{contents}</nav>
<article>
{body}</article>
</div>
</main>
<footer>knockon {version}</footer>
<script>
{SCRIPT}</script>
</body>
</html>
"##,
        counts = todo::counts(list),
        todo = todo::render(list, gaps.is_some()),
        gaps = gaps.unwrap_or_default(),
        figure = picture.map(|picture| picture.render()).unwrap_or_default(),
        contents = sections.contents,
        body = sections.body,
        version = env!("CARGO_PKG_VERSION")
    )
}
