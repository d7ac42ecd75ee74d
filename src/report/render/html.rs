//! A document as one HTML file that needs no network.

use super::{escape_html as escape, svg};
use crate::report::document::{Block, Document, Graph, ListItem, Style, Table, Text, Tone};

const STYLE: &str = include_str!("html.css");
const SCRIPT: &str = include_str!("html.js");
/// The page loads nothing and sends nothing, whatever its text holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// The `verdict` and the `graph` come first, below the document's title.
pub fn render(document: &Document, verdict: &Text, graph: &Graph) -> String {
    let (title, rest) = match &document.blocks[..] {
        [Block::Heading(_, title), rest @ ..] => (escape(&title.unstyled()), rest),
        all => ("knockon".to_owned(), all),
    };
    // A report that opens with its facts has the verdict among them.
    let (lead, rest) = match rest {
        [facts @ Block::Facts(_), rest @ ..] => (format!("<div class=\"verdict\">{}</div>\n", block(facts)), rest),
        _ if verdict.0.is_empty() => (String::new(), rest),
        _ => (format!("<p class=\"verdict\">{}</p>\n", inline(verdict)), rest),
    };
    let has_own_graph = rest.iter().any(|block| matches!(block, Block::Graph(_)));
    let graph = if has_own_graph || graph.arrows.is_empty() { String::new() } else { figure(graph) };
    let body: String = rest.iter().map(block).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{lead}{graph}\
         <p id=\"filter\" hidden><input type=\"search\" placeholder=\"Filter rows and evidence\" aria-label=\"Filter rows and evidence\"> \
         <label><input type=\"checkbox\"> Only what must change</label> <output></output></p>\n\
         {body}<footer>knockon {}</footer>\n<script>\n{SCRIPT}</script>\n</body>\n</html>\n",
        env!("CARGO_PKG_VERSION")
    )
}

fn figure(graph: &Graph) -> String {
    let legend = "<span class=\"danger\">must change</span> <span class=\"warning\">to review</span> \
                  <span class=\"good\">dealt with</span> <span class=\"neutral\">no action</span>";
    format!("<figure>\n{}<figcaption>{legend}</figcaption>\n</figure>\n", svg::render(graph))
}

fn block(block: &Block) -> String {
    let each = |tag: &str, inner: String| format!("<{tag}>\n{inner}</{}>\n", tag.split(' ').next().unwrap_or(tag));
    match block {
        Block::Heading(level, text) => format!("<h{0}>{1}</h{0}>\n", level - 1, inline(text)),
        Block::Paragraph(text) => format!("<p>{}</p>\n", inline(text)),
        Block::Facts(facts) => each(
            "dl",
            facts.iter().map(|(label, value)| format!("<dt>{label}</dt><dd>{}</dd>\n", inline(value))).collect(),
        ),
        Block::List(items) => each("ul class=\"items\"", items.iter().map(item).collect()),
        Block::Rows(lead, items) => {
            self::block(&Block::Paragraph(lead.clone())) + &self::block(&Block::List(items.clone()))
        }
        Block::Checklist(items) => each(
            "ul class=\"checklist\"",
            items
                .iter()
                .map(|text| format!("<li><label><input type=\"checkbox\"> {}</label></li>\n", inline(text)))
                .collect(),
        ),
        Block::Table(content) => each("table", table(content)),
        Block::Graph(graph) => figure(graph),
        Block::Details(summary, inner) => each(
            "details",
            format!(
                "<summary>{}</summary>\n{}",
                inline(summary),
                inner.blocks.iter().map(self::block).collect::<String>()
            ),
        ),
    }
}

fn item(item: &ListItem) -> String {
    let below: String = item.below.iter().map(|text| format!("<div>{}</div>", inline(text))).collect();
    format!("<li>{}{below}</li>\n", inline(&item.text))
}

fn table(table: &Table) -> String {
    let head: String = table.headers.iter().map(|header| format!("<th>{header}</th>")).collect();
    let row = |cells: &Vec<Text>| {
        format!("<tr>{}</tr>\n", cells.iter().map(|cell| format!("<td>{}</td>", inline(cell))).collect::<String>())
    };
    format!("<thead><tr>{head}</tr></thead>\n<tbody>\n{}</tbody>\n", table.rows.iter().map(row).collect::<String>())
}

pub(super) fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Danger => "danger",
        Tone::Warning => "warning",
        Tone::Good => "good",
        Tone::Neutral => "neutral",
    }
}

fn inline(text: &Text) -> String {
    let spans = text.0.iter().filter(|span| !span.text.is_empty()).map(|span| {
        let text = escape(&span.text);
        let tag = match span.style {
            Style::Plain => return text,
            Style::Toned(tone) => return format!("<span class=\"{}\">{text}</span>", class(tone)),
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
