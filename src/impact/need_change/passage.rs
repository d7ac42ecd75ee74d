//! A need's own text as passages that know their lines: its title, content and fields.

use std::borrow::Cow;
use std::ops::Range;

use super::Quote;
use crate::needs::{Location, Need, Spliced};
use crate::source::{Evidence, text};
use crate::syntax::value;
use crate::syntax::value::Quantity;

/// A sentence is cut off this many bytes from the spot of interest, so that one huge line stays cheap.
const LONGEST_HALF: usize = 600;
/// Of a longer sentence only the line is shown.
const LONGEST_SENTENCE: usize = 240;

pub struct Passage<'a> {
    /// For a field, `name: value`: the name says what the value is about.
    pub text: Cow<'a, str>,
    need: &'a Need,
    origin: PassageOrigin,
    /// Where its body is written, if not all of it stands in the need.
    shown: Option<&'a Spliced>,
}

#[derive(Clone, Copy)]
enum PassageOrigin {
    Title,
    Content { offset: usize },
    Field { position: usize },
}

pub fn passages(need: &Need) -> impl Iterator<Item = Passage<'_>> {
    let passage = move |text, origin, shown| Passage { text, need, origin, shown };
    let [content, title] = ["content", "title"].map(|name| need.shown(name));
    let stretches = content
        .map(|shown| (0, shown.text.as_str()))
        .into_iter()
        .chain(need.own_content().filter(move |_| content.is_none()));
    let stretches =
        stretches.map(move |(offset, text)| passage(text.into(), PassageOrigin::Content { offset }, content));
    let fields = need.fields.iter().enumerate().map(move |(position, field)| {
        let shown = need.shown(&field.name);
        let text = format!("{}: {}", field.name, shown.map_or_else(|| field.text(), |shown| shown.text.clone()));
        passage(text.into(), PassageOrigin::Field { position }, shown)
    });
    stretches
        .chain([passage(title.map_or(&need.title, |shown| &shown.text).into(), PassageOrigin::Title, title)])
        .chain(fields)
}

/// The first line of the need's own text, to quote where no line stands out.
pub fn opening(need: &Need) -> Vec<Quote> {
    let first = passages(need).find_map(|passage| {
        let start = passage.text.find(|c: char| !c.is_whitespace())?;
        let is_directive = passage.text[start..].starts_with(".. ");
        (!is_directive).then(|| passage.quote(start..start))
    });
    vec![first.unwrap_or_else(|| Quote::line(Evidence::new(&need.place.file, need.place.line, &need.id), ""))]
}

impl Passage<'_> {
    /// The text without a field's name.
    pub fn body(&self) -> &str {
        &self.text[self.field_name().map_or(0, |name| name.len() + 2)..]
    }

    /// `title`, `content`, or the name of the field.
    pub fn name(&self) -> &str {
        self.field_name().unwrap_or(if matches!(self.origin, PassageOrigin::Title) { "title" } else { "content" })
    }

    fn field_name(&self) -> Option<&str> {
        match self.origin {
            PassageOrigin::Field { position } => Some(&self.need.fields[position].name),
            _ => None,
        }
    }

    pub fn quantities(&self) -> Vec<Quantity> {
        let found = value::quantities(&self.text);
        // `timeout_ms: 100` has its unit in the name, as code does.
        if self.field_name().is_some()
            && matches!(&found[..], [only] if !only.has_unit())
            && self.body().parse::<f64>().is_ok()
        {
            return value::literals(&self.text, "");
        }
        found
    }

    /// Where the text at `offset` is written, and how far it is from there to the end of that line, if it is put together.
    pub fn source_of(&self, offset: usize) -> Option<(Location, usize)> {
        self.shown?.source_of(offset.saturating_sub(self.text.len() - self.body().len()))
    }

    /// The lines that `span` touches, with what it covers highlighted.
    pub fn quote(&self, span: Range<usize>) -> Quote {
        let start = self.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let end = self.text[span.end..].find('\n').map_or(self.text.len(), |at| span.end + at);
        let lines_in = |text: &str| text.bytes().filter(|byte| *byte == b'\n').count() as u32;
        let line = match self.origin {
            PassageOrigin::Title => Some(self.need.place.line),
            PassageOrigin::Content { offset } => {
                self.need.content_line.map(|first| first + lines_in(&self.need.content[..offset]))
            }
            PassageOrigin::Field { position } => self.need.fields[position].line,
        };
        let line = line.map_or(self.need.place.line, |first| first + lines_in(&self.text[..start]));
        let place =
            self.source_of(span.start).map_or_else(|| Location { line, ..self.need.place.clone() }, |(place, _)| place);
        let around = sentence_around(&self.text, &span);
        // A paragraph on one line is quoted from the sentence that matters.
        let start = if span.end - start > LONGEST_SENTENCE { around.start.max(start) } else { start };
        let lines = if self.text[span.clone()].contains('\n') {
            text::collapse(&self.text[start..end])
        } else {
            self.text[start..end].to_owned()
        };
        let quote = Quote::line(Evidence::new(&place.file, place.line, &lines), &text::collapse(&self.text[span]));
        let sentence = text::collapse(&self.text[around.start..self.text.ceil_char_boundary(around.end + 1)]);
        if sentence.len() > LONGEST_SENTENCE { quote } else { Quote { sentence, ..quote } }
    }
}

/// The sentence, list item or table row that holds `span`.
pub fn sentence_around(text: &str, span: &Range<usize>) -> Range<usize> {
    let (first, last) = (
        text.ceil_char_boundary(span.start.saturating_sub(LONGEST_HALF)),
        text.floor_char_boundary(span.end + LONGEST_HALF),
    );
    let start = (first..span.start).rev().find(|at| ends_sentence(text, *at)).map_or(first, |at| at + 1);
    start..(span.end..last).find(|at| ends_sentence(text, *at)).unwrap_or(last)
}

pub fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let ends = (0..text.len()).filter(|at| ends_sentence(text, *at)).chain([text.len()]);
    ends.map(move |end| std::mem::replace(&mut start, end + 1)..end)
}

fn ends_sentence(text: &str, at: usize) -> bool {
    const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "approx", " max", "Max", "Min", " ca", " vs"];
    match text.as_bytes()[at] {
        b'.' | b'!' | b'?' => {
            text[at + 1..].starts_with([' ', '\n']) && !ABBREVIATIONS.iter().any(|short| text[..at].ends_with(short))
        }
        b'\n' => {
            let next = text[at + 1..].trim_start_matches(' ');
            let numbered = next.trim_start_matches(|c: char| c.is_ascii_digit() || c == '#');
            ["\n", "* ", "+ ", "|", "+-", ":", "**"].iter().any(|mark| next.starts_with(mark))
                || next.starts_with("- ") && !ends_in_row(&text[..at])
                || numbered.starts_with(". ")
        }
        _ => false,
    }
}

/// Whether the last lines are cells of one row of a `list-table`.
fn ends_in_row(text: &str) -> bool {
    let near = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_HALF))..];
    near.lines()
        .rev()
        .map(str::trim_start)
        .find(|line| !line.starts_with('-'))
        .is_some_and(|line| line.starts_with("* -"))
}
