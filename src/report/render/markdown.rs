//! A document as GitHub-flavoured Markdown.

use super::{mermaid, printable};
use crate::report::document::{Block, Document, Style, Table, Text, TextRun, Tone};
use crate::source::text;

/// Lets a posting script find the comment that it wrote before.
const COMMENT_MARKER: &str = "<!-- knockon -->\n";
// @implements SPEC_COMMENT
/// GitHub takes 65,536 characters. Counting bytes errs on the safe side.
pub const COMMENT_LIMIT: usize = 65_000;
pub const STEP_SUMMARY_LIMIT: usize = 1_000_000;

pub fn render(document: &Document) -> String {
    document.blocks.iter().map(block).collect::<Vec<_>>().join("\n")
}

/// Each value is written as a JSON string, which YAML reads as text whatever it holds.
pub fn front_matter(entries: &[(&str, String)]) -> String {
    let lines: String =
        entries.iter().map(|(key, value)| format!("{key}: {}\n", serde_json::Value::from(printable(value)))).collect();
    if lines.is_empty() { lines } else { format!("---\n{lines}---\n\n") }
}

/// The document with the marker, shortened to at most `limit` bytes.
pub fn render_comment(document: &Document, limit: usize) -> String {
    format!("{COMMENT_MARKER}{}", render_within(document, limit - COMMENT_MARKER.len()))
}

/// The document, shortened to at most `limit` bytes. What must be updated is the last to go.
pub fn render_within(document: &Document, limit: usize) -> String {
    const STEPS: [usize; 15] = [1000, 700, 500, 300, 200, 150, 100, 50, 30, 20, 12, 8, 5, 3, 1];
    let others_go = [usize::MAX].into_iter().chain(STEPS).chain([0]).map(|most| (most, usize::MAX));
    let parts: Vec<(Document, usize)> = (document.blocks.chunk_by(|a, b| urgent_rows(a) + urgent_rows(b) == 0))
        .map(|blocks| (Document { blocks: blocks.to_vec() }, urgent_rows(&blocks[0])))
        .collect();
    let mut body = String::new();
    for (most, most_urgent) in others_go.chain(STEPS.map(|most| (0, most))) {
        let blocks = parts.iter().flat_map(|(part, urgent)| part.limited(most.max(most_urgent.min(*urgent))).blocks);
        body.clear();
        for (position, shown) in blocks.enumerate() {
            body.extend([if position > 0 { "\n" } else { "" }, &block(&shown)]);
            // A thousand documents fill the limit many times over, and the rest of a step that does not fit is never shown.
            if body.len() > limit {
                break;
            }
        }
        if body.len() <= limit {
            return body;
        }
    }
    const CUT: &str = "\n\nThe rest is omitted to fit; the JSON output has everything.\n";
    let end = body[..body.floor_char_boundary(limit - CUT.len())].rfind('\n').unwrap_or(0);
    format!("{}{CUT}", &body[..end])
}

/// How many rows of an open list or table it takes to show all that are marked as wrong.
fn urgent_rows(block: &Block) -> usize {
    let is_urgent = |text: &Text| text.0.iter().any(|run| run.style == Style::Toned(Tone::Danger));
    let last = match block {
        Block::List(items) => items.iter().rposition(|item| is_urgent(&item.text)),
        Block::Table(table) => table.rows.iter().rposition(|row| row.iter().any(is_urgent)),
        _ => None,
    };
    last.map_or(0, |last| last + 1)
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(level, text) => format!("{} {}\n", "#".repeat(usize::from(*level)), inline(text, false)),
        Block::Paragraph(text) => format!("{}\n", line(text)),
        Block::Facts(facts) => {
            facts.iter().map(|(label, value)| format!("- **{label}**: {}\n", inline(value, false))).collect()
        }
        Block::Rows(lead, items) => format!("{}\n\n{}", line(lead), self::block(&Block::List(items.clone()))),
        Block::List(items) => items
            .iter()
            .flat_map(|item| {
                [format!("- {}\n", line(&item.text))]
                    .into_iter()
                    .chain(item.below.iter().map(|text| format!("  - {}\n", line(text))))
            })
            .collect(),
        Block::Checklist(items) => items.iter().map(|text| format!("- [ ] {}\n", inline(text, false))).collect(),
        Block::Table(content) => table(content),
        Block::Graph(graph) => format!("```mermaid\n{}```\n", mermaid::render(graph)),
        Block::Details(summary, inner) => {
            // Markdown is not read inside the tag.
            let summary = super::escape_html(&summary.unstyled()).replace('@', "@&#8288;");
            format!("<details>\n<summary>{summary}</summary>\n\n{}\n</details>\n", render(inner))
        }
    }
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut out = row(table.headers.iter().map(|header| header.to_string()).collect());
    out += &format!("|{}\n", "---|".repeat(table.headers.len()));
    out.extend(table.rows.iter().map(|cells| row(cells.iter().map(|cell| inline(cell, true)).collect())));
    out
}

/// Text at the start of a line, where it could open a heading, a list or a rule.
fn line(text: &Text) -> String {
    let mut line = inline(text, false).trim_start().to_owned();
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let rest = &line[digits..];
    if (digits == 0 && rest.starts_with(['#', '-', '+', '=', '>', '/']))
        || (digits > 0 && (rest.starts_with(". ") || rest.starts_with(") ")))
    {
        line.insert(digits, '\\');
    }
    line
}

fn inline(text: &Text, in_table: bool) -> String {
    let mut spans: Vec<TextRun> = Vec::new();
    let is_code = |at: usize| text.0.get(at).is_some_and(|span| span.style == Style::Code);
    for (at, span) in text.0.iter().enumerate().filter(|(_, span)| !span.text.is_empty()) {
        let style = match span.style {
            Style::Toned(Tone::Danger) if !in_table => Style::Strong,
            Style::Toned(_) => Style::Plain,
            // Markdown has no emphasis inside code.
            Style::Highlight if is_code(at.wrapping_sub(1)) || is_code(at + 1) => Style::Code,
            style => style,
        };
        // Joined first: two halves that are harmless alone could make markup together.
        match spans.last_mut() {
            Some(last) if last.style == style => last.text.push_str(&span.text),
            _ => spans.push(TextRun { style, text: span.text.clone() }),
        }
    }
    spans.iter().map(|span| styled(span, in_table)).collect()
}

fn styled(span: &TextRun, in_table: bool) -> String {
    let text = printable(&span.text);
    let wrap = |mark: &str| match text.trim() {
        "" => text.to_string(),
        inner => text.replacen(inner, &format!("{mark}{}{mark}", escape(inner)), 1),
    };
    match span.style {
        Style::Plain | Style::Toned(_) => escape(&text),
        Style::Strong | Style::Highlight | Style::Inserted => wrap("**"),
        Style::Deleted => wrap("~~"),
        Style::Code if in_table => code(&text).replace('|', "\\|"),
        Style::Code => code(&text),
    }
}

fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", text::collapse(text))
}

// @implements SPEC_ESCAPE
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let after = &text[at + c.len_utf8()..];
        match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '_' if !is_inside_word(text, at) => escaped.push_str("\\_"),
            '<' => escaped.push_str("&lt;"),
            '&' if !after.starts_with(' ') => escaped.push_str("&amp;"),
            // A backslash does not stop a mention or an issue link; an invisible word joiner does.
            '@' if after.starts_with(char::is_alphanumeric) => escaped.push_str("@&#8288;"),
            '#' if after.starts_with(|c: char| c.is_ascii_digit()) => escaped.push_str("#&#8288;"),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Underscores between letters, as in `REQ_001`, make no emphasis.
pub(super) fn is_inside_word(text: &str, underscore: usize) -> bool {
    text[..underscore].trim_end_matches('_').ends_with(char::is_alphanumeric)
        && text[underscore..].trim_start_matches('_').starts_with(char::is_alphanumeric)
}
