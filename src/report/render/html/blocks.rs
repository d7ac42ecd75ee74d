//! The blocks of a document as HTML.

use super::escape;
use crate::report::document::{Block, ListItem, Style, Table, Text, Tone};

/// A document, cut at its headings.
#[derive(Default)]
pub struct PageSections {
    /// A link to each.
    pub contents: String,
    pub body: String,
    /// The number of the section that lists the gaps, and how many it lists.
    pub gaps: Option<(usize, usize)>,
}

impl PageSections {
    pub fn of(documents: [&[Block]; 2]) -> Self {
        let mut sections = Self::default();
        let parts = documents
            .into_iter()
            .flat_map(|blocks| blocks.chunk_by(|_, next| !matches!(next, Block::Heading(..) | Block::Details(..))));
        // The page has a picture of its own.
        for (number, part) in parts.filter(|part| !matches!(part, [_, Block::Graph(_)])).enumerate() {
            if let Block::Heading(_, title) | Block::Details(title, _) = &part[0] {
                sections.contents += &format!("<a href=\"#s{number}\">{}</a>\n", escape(&title.unstyled()));
            }
            if let [Block::Heading(_, title), Block::List(gaps), ..] = part
                && title.unstyled() == "Gaps"
            {
                sections.gaps = Some((number, gaps.len()));
            }
            sections.body += &format!("<section id=\"s{number}\">\n{}</section>\n", all(part));
        }
        sections
    }
}

fn all(blocks: &[Block]) -> String {
    blocks.iter().map(block).collect()
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(level, text) => {
            format!("<h2{}>{}</h2>\n", if *level < 3 { " class=\"title\"" } else { "" }, inline(text))
        }
        Block::Paragraph(text) => format!("<p>{}</p>\n", inline(text)),
        Block::Facts(content) => facts(content),
        Block::List(items) => list(items),
        Block::Rows(lead, items) => format!("<p>{}</p>\n{}", inline(lead), list(items)),
        Block::Checklist(items) => {
            let item = |text| format!("<li><label><input type=\"checkbox\"> {}</label></li>\n", inline(text));
            format!("<ul class=\"checklist\">\n{}</ul>\n", String::from_iter(items.iter().map(item)))
        }
        Block::Table(content) => table(content),
        Block::Graph(_) => String::new(),
        Block::Details(summary, inner) => {
            format!("<details>\n<summary>{}</summary>\n{}</details>\n", inline(summary), all(&inner.blocks))
        }
    }
}

pub fn facts(facts: &[(&str, Text)]) -> String {
    let fact = |(label, value): &(&str, Text)| format!("<div><dt>{label}</dt><dd>{}</dd></div>\n", inline(value));
    format!("<dl>\n{}</dl>\n", String::from_iter(facts.iter().map(fact)))
}

fn list(items: &[ListItem]) -> String {
    let item = |item: &ListItem| format!("<li>{}{}</li>\n", inline(&item.text), quotes(&item.below));
    format!("<ul class=\"items\">\n{}</ul>\n", String::from_iter(items.iter().map(item)))
}

pub fn quotes(lines: &[Text]) -> String {
    lines.iter().map(|text| format!("<div class=\"quote\">{}</div>", inline(text))).collect()
}

fn table(table: &Table) -> String {
    let head: String = table.headers.iter().map(|header| format!("<th>{header}</th>")).collect();
    let row = |cells: &Vec<Text>| {
        format!("<tr>{}</tr>\n", String::from_iter(cells.iter().map(|cell| format!("<td>{}</td>", inline(cell)))))
    };
    let rows = String::from_iter(table.rows.iter().map(row));
    format!("<div class=\"table\"><table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{rows}</tbody>\n</table></div>\n")
}

pub fn inline(text: &Text) -> String {
    let spans = text.0.iter().filter(|span| !span.text.is_empty()).map(|span| {
        let text = escape(&span.text);
        let pill = |class: &str| format!("<span class=\"pill {class}\">{text}</span>");
        let tag = match span.style {
            Style::Plain => return text,
            Style::Toned(Tone::Danger) => return pill("danger"),
            Style::Toned(Tone::Warning) => return pill("warning"),
            Style::Toned(Tone::Good) => return pill("good"),
            Style::Toned(Tone::Neutral) => return pill("neutral"),
            Style::Strong => "strong",
            Style::Code => "code",
            Style::Highlight => "mark",
            Style::Inserted => "ins",
            Style::Deleted => "del",
        };
        format!("<{tag}>{text}</{tag}>")
    });
    spans.collect()
}
