//! A document for a terminal: coloured, with tables that fit its width.

use anstyle::AnsiColor;
use comfy_table::{Attribute, Cell, Color, ColumnConstraint, ContentArrangement, presets};
use unicode_width::UnicodeWidthStr;

use super::printable;
use crate::report::document::{Block, Document, ListItem, Style, Table, Text, Tone};

/// The result holds colour codes; the stream that it is written to strips them where they are not wanted.
/// With no `width`, tables take that of the terminal.
pub fn render(document: &Document, width: Option<u16>) -> String {
    document.blocks.iter().map(|each| block(each, width)).collect::<Vec<_>>().join("\n")
}

fn block(block: &Block, width: Option<u16>) -> String {
    match block {
        Block::Heading(level, text) => heading(*level, text),
        Block::Paragraph(text) => format!("{}\n", inline(text)),
        Block::Facts(facts) => facts
            .iter()
            .map(|(label, value)| format!("{}: {}\n", inline(&Text::strong(*label)), inline(value)))
            .collect(),

        Block::Rows(title, rows) => {
            let row = |row: &ListItem| {
                format!("  {}\n", inline(&row.text))
                    + &String::from_iter(row.below.iter().map(|text| format!("      {}\n", inline(text))))
            };
            format!("{}\n", inline(title)) + &String::from_iter(rows.iter().map(row))
        }
        Block::List(items) => items
            .iter()
            .flat_map(|item| {
                [format!("• {}\n", inline(&item.text))]
                    .into_iter()
                    .chain(item.below.iter().map(|text| format!("    {}\n", inline(text))))
            })
            .collect(),
        Block::Checklist(items) => items.iter().map(|text| format!("[ ] {}\n", inline(text))).collect(),
        Block::Table(content) => format!("{}\n", table(content, width)),
        Block::Graph(_) => "The picture needs --format html or --format mermaid.\n".to_owned(),
        Block::Details(summary, inner) => format!("{}\n{}", heading(3, summary), render(inner, width)),
    }
}

fn heading(level: u8, text: &Text) -> String {
    let bold = anstyle::Style::new().bold();
    let style = if level <= 2 { bold.underline() } else { bold.fg_color(Some(AnsiColor::Blue.into())) };
    format!("{style}{}{style:#}\n", printable(&text.unstyled()))
}

fn inline(text: &Text) -> String {
    let paint = |style: Style| match style {
        Style::Plain | Style::Toned(Tone::Neutral) => anstyle::Style::new(),
        Style::Strong => anstyle::Style::new().bold(),
        Style::Code => AnsiColor::Cyan.on_default(),
        Style::Toned(Tone::Danger) => AnsiColor::Red.on_default().bold(),
        Style::Toned(Tone::Warning) => AnsiColor::Yellow.on_default(),
        Style::Toned(Tone::Good) | Style::Inserted => AnsiColor::Green.on_default(),
        Style::Highlight => anstyle::Style::new().bold().underline(),
        Style::Deleted => AnsiColor::Red.on_default().strikethrough(),
    };
    let spans = text.0.iter().map(|span| {
        let (open, close) = edit_marks(span.style);
        format!("{0}{open}{1}{close}{0:#}", paint(span.style), printable(&span.text))
    });
    spans.collect()
}

/// As `git diff --word-diff` has them, so that an edit can be read without colour.
fn edit_marks(style: Style) -> (&'static str, &'static str) {
    match style {
        Style::Deleted => ("[-", "-]"),
        Style::Inserted => ("{+", "+}"),
        _ => ("", ""),
    }
}

fn table(content: &Table, width: Option<u16>) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table
        .load_style(presets::UTF8_FULL_CONDENSED)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .enforce_styling();
    if let Some(width) = width {
        table.set_width(width);
    }
    table.set_header(content.headers.iter().map(|header| Cell::new(header).add_attribute(Attribute::Bold)));
    table.add_rows(content.rows.iter().map(|row| row.iter().map(cell)));
    // The first column names the row: a wrapped ID can be neither read nor copied.
    let widest_name = content.rows.iter().filter_map(|row| row.first()).map(|name| name.unstyled().width()).max();
    if table.width().is_some_and(|width| widest_name.unwrap_or(0) * 3 <= usize::from(width)) {
        table.set_constraints([ColumnConstraint::ContentWidth]);
    }
    table
}

fn cell(text: &Text) -> Cell {
    let spans = text.0.iter().map(|span| {
        let (open, close) = edit_marks(span.style);
        format!("{open}{}{close}", printable(&span.text))
    });
    let cell = Cell::new(spans.collect::<String>());
    match text.0.first().map(|span| span.style) {
        Some(Style::Toned(Tone::Danger)) => cell.fg(Color::Red).add_attribute(Attribute::Bold),
        Some(Style::Toned(Tone::Warning)) => cell.fg(Color::Yellow),
        Some(Style::Toned(Tone::Good)) => cell.fg(Color::Green),
        _ => cell,
    }
}
