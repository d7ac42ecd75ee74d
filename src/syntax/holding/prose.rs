//! Values on pages, in comments and in messages.

use std::ops::Range;
use std::sync::Arc;

use super::{Holding, PlaceKind, Sought, Surroundings};
use crate::syntax::value::quantities;
use crate::syntax::{SourceFile, Span};

/// A table may have its header this many lines above a row.
const MOST_LINES_ABOVE: u32 = 40;
const MOST_LINES_TO_HEADING: u32 = 300;

/// The values on a line of a page. The whole paragraph or table is read, since a unit may stand in another line.
pub(super) fn on_page(file: &Arc<SourceFile>, line: u32, sought: Sought) -> Vec<Holding> {
    let has_text = |line: &u32| !file.line(*line).trim().is_empty();
    let first = (line.saturating_sub(MOST_LINES_ABOVE)..line).rev().take_while(has_text).last().unwrap_or(line);
    let last = (line..line + 3).take_while(has_text).last().unwrap_or(line);
    let mut found = in_text(file, file.line_bytes(first).start..file.line_bytes(last).end, sought);
    found.retain(|holding| holding.span.line() == line);
    if !found.is_empty() {
        let mut headings = headings_above(file, line).into_iter();
        let (parent, mut outer) = (headings.next().unwrap_or_default(), Vec::from_iter(headings));
        // The line that leads a list in says what its items are about.
        outer.extend(
            (first.saturating_sub(2)..line)
                .map(|above| file.line(above))
                .rfind(|text| text.trim_end_matches('*').ends_with(':')),
        );
        for holding in &mut found {
            (holding.around.parent, holding.around.outer) = (parent.to_owned(), outer.join("\n"));
        }
    }
    found
}

/// The values in some running text of `file`, which is their label.
pub(super) fn in_text(file: &Arc<SourceFile>, bytes: Range<usize>, sought: Sought) -> Vec<Holding> {
    let text = &file.text()[bytes.clone()];
    let holding = |(span, quantity): (Range<usize>, _)| Holding {
        text: text[span.clone()].to_owned(),
        span: Span { file: file.clone(), bytes: bytes.start + span.start..bytes.start + span.end },
        quantity,
        kind: PlaceKind::Prose,
        around: Surroundings { label: text.to_owned(), in_label: Some(span), ..Surroundings::default() },
    };
    sought.find(text, quantities).into_iter().map(holding).collect()
}

/// The nearest heading, and the nearest one of each higher level.
fn headings_above(file: &SourceFile, line: u32) -> Vec<&str> {
    let (mut headings, mut marks) = (Vec::new(), Vec::<&str>::new());
    for above in (line.saturating_sub(MOST_LINES_TO_HEADING)..line).rev() {
        let (text, below) = (file.line(above), file.line(above + 1).trim_end());
        let hashes = &text[..text.len() - text.trim_start_matches('#').len()];
        let is_underline = below.len() >= 3
            && below.starts_with(['=', '-', '~', '^', '*', '"'])
            && below.bytes().all(|byte| byte == below.as_bytes()[0]);
        if text[hashes.len()..].starts_with(' ')
            && !hashes.is_empty()
            && marks.iter().all(|mark| mark.len() > hashes.len())
        {
            marks.push(hashes);
            headings.push(text);
        } else if is_underline && text.contains(char::is_alphabetic) && !marks.contains(&&below[..1]) {
            marks.push(&below[..1]);
            headings.push(text);
        }
    }
    headings
}
