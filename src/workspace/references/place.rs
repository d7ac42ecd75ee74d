//! A match and the text around it.

use std::ops::Range;

use crate::syntax::language::Language;
use crate::syntax::lexer::Region;
use crate::syntax::{Span, lexer};

/// How far to either side a string is read.
const STRING_REACH: usize = 600;
/// How far upward the lines that a match is indented under are looked for.
const HEADING_REACH: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Code,
    String,
    Comment,
    /// A file in no language that we parse.
    Text,
}

/// A match, with the parts of its surroundings that the rules look at.
pub(super) struct MatchContext<'t> {
    pub span: &'t Span,
    pub text: &'t str,
    pub bytes: Range<usize>,
    pub line: u32,
    pub medium: Medium,
    /// The rest of its line, to either side.
    pub before: &'t str,
    pub after: &'t str,
    /// The string that it lies in; empty if there is none.
    pub string: &'t str,
}

impl<'t> MatchContext<'t> {
    pub fn new(span: &'t Span) -> Self {
        let (text, bytes, before) = (span.file.text(), span.bytes.clone(), span.before());
        let near = text.floor_char_boundary(bytes.start.saturating_sub(STRING_REACH))
            ..text.floor_char_boundary(bytes.end + STRING_REACH);
        let (medium, string) = match span.file.language().map(|_| span.region()) {
            None => (Medium::Text, None),
            Some(Some(region)) if region.is_comment => (Medium::Comment, None),
            Some(Some(region)) if !is_interpolated(text, region, before) => {
                (Medium::String, text.get(region.bytes.start.max(near.start)..region.bytes.end.min(near.end)))
            }
            Some(_) => (Medium::Code, None),
        };
        Self {
            span,
            text,
            bytes,
            line: span.line(),
            medium,
            before,
            after: span.after(),
            string: string.unwrap_or_default(),
        }
    }

    /// Whether it names a keyword argument, or a field in a literal.
    pub fn is_label(&self, language: &Language) -> bool {
        let starts_item = self.before.trim().is_empty() || self.before.trim_end().ends_with(['{', ',', '(']);
        let is_keyword =
            language.conventions.has_keyword_arguments && self.after.starts_with('=') && !self.after.starts_with("==");
        starts_item && (is_keyword || self.after.starts_with(": ") || self.after.starts_with(":\t"))
    }

    /// The `a`, `b` of `a.b.match`, `a::b::match` or `a->b->match`. A call or an index gives an empty name.
    pub fn receivers(&self) -> Vec<&'t str> {
        receivers(&self.text[..self.bytes.start])
    }

    /// The two lines above it and those that it is indented under, nearest first.
    pub fn headings(&self) -> Vec<&'t str> {
        let start = self.bytes.start - self.before.len();
        let above = self.text[self.text.floor_char_boundary(start.saturating_sub(HEADING_REACH))..start].lines().rev();
        // A list item lies under a key that is indented as far as its dash.
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
        let mut depth = indent(self.span.line_text());
        let mut in_section = self.medium == Medium::Text;
        let mut is_heading = |(distance, line): &(usize, &str)| {
            let opens_block = !line.trim().is_empty() && indent(line) < depth;
            let opens_section = in_section && line.starts_with('[') && line.ends_with(']');
            depth = if opens_block { indent(line) } else { depth };
            in_section &= !opens_section;
            opens_block || opens_section || *distance < 2 && indent(line) >= depth && line.ends_with([',', '(', '.'])
        };
        above.enumerate().filter(&mut is_heading).map(|(_, line)| line).collect()
    }
}

/// Whether `before` leaves a `${` or the brace of a format string open.
fn is_interpolated(text: &str, region: &Region, before: &str) -> bool {
    let prefix = lexer::word_before(text.as_bytes(), region.bytes.start);
    let opener = match text.as_bytes()[region.bytes.start] {
        b'`' => "${",
        _ if prefix.len() <= 2 && prefix.contains(&b'f') => "{",
        _ => return false,
    };
    before.rsplit_once(opener).is_some_and(|(_, inside)| !inside.contains(['}', '"', '\'']))
}

/// The same for the name that follows `rest`.
pub(super) fn receivers(mut rest: &str) -> Vec<&str> {
    let mut receivers = Vec::new();

    while let Some(left) = ["?.", "::", "->", "."].iter().find_map(|separator| rest.strip_suffix(separator)) {
        if left.ends_with('.') || receivers.len() == 8 {
            break;
        }
        let name = &left[left.ceil_char_boundary(left.len() - lexer::word_before(left.as_bytes(), left.len()).len())..];
        receivers.insert(0, name);
        rest = &left[..left.len() - name.len()];
    }
    receivers
}
