//! A match and the text around it.

use std::ops::Range;

use crate::source::search::is_word;
use crate::syntax::language::Language;
use crate::syntax::lexer;
use crate::syntax::lexer::Region;

/// How far to either side a line is read, so that a minified file costs no more than another.
const REACH: usize = 200;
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

pub(super) struct Place<'t> {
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

impl<'t> Place<'t> {
    /// `regions` are the comments and strings of `text`.
    pub fn new(text: &'t str, language: Option<&Language>, regions: &[Region], bytes: Range<usize>, line: u32) -> Self {
        let from = |reach| text.floor_char_boundary(bytes.start.saturating_sub(reach));
        let to = |reach| text.floor_char_boundary(bytes.end + reach);
        let before = text[from(REACH)..bytes.start].rsplit('\n').next().unwrap_or_default();
        let after = text[bytes.end..to(REACH)].split('\n').next().unwrap_or_default();
        let region = regions.get(regions.partition_point(|region| region.bytes.end <= bytes.start));
        let (medium, string) = match region.filter(|region| region.bytes.start <= bytes.start) {
            _ if language.is_none() => (Medium::Text, None),
            Some(region) if region.is_comment => (Medium::Comment, None),
            Some(region) if !is_interpolated(text, region, before) => {
                (Medium::String, text.get(region.bytes.start.max(from(3 * REACH))..region.bytes.end.min(to(3 * REACH))))
            }
            _ => (Medium::Code, None),
        };
        Self { text, bytes, line, medium, before, after, string: string.unwrap_or_default() }
    }

    pub fn matched(&self) -> &'t str {
        &self.text[self.bytes.clone()]
    }

    pub fn whole_line(&self) -> &'t str {
        &self.text[self.bytes.start - self.before.len()..self.bytes.end + self.after.len()]
    }

    pub fn is_whole_word(&self) -> bool {
        let runs_on = |edge: Option<char>, next: Option<char>| edge.is_some_and(is_word) && next.is_some_and(is_word);
        !runs_on(self.matched().chars().next(), self.before.chars().next_back().filter(|c| *c != '$'))
            && !runs_on(self.matched().chars().next_back(), self.after.chars().next())
    }

    /// Whether it names a keyword argument, or a field in a literal.
    pub fn is_label(&self, language: &Language) -> bool {
        let starts_item = self.before.trim().is_empty() || self.before.trim_end().ends_with(['{', ',', '(']);
        let is_keyword = language.name == "Python" && self.after.starts_with('=') && !self.after.starts_with("==");
        starts_item && (is_keyword || self.after.starts_with(": ") || self.after.starts_with(":\t"))
    }

    /// The `a`, `b` of `a.b.match`, `a::b::match` or `a->b->match`. A call or an index gives an empty name.
    pub fn receivers(&self) -> Vec<&'t str> {
        let mut receivers = Vec::new();
        let mut rest = &self.text[..self.bytes.start];
        while let Some(left) = ["?.", "::", "->", "."].iter().find_map(|separator| rest.strip_suffix(separator)) {
            if left.ends_with('.') || receivers.len() == 8 {
                break;
            }
            let name =
                &left[left.ceil_char_boundary(left.len() - lexer::word_before(left.as_bytes(), left.len()).len())..];
            receivers.insert(0, name);
            rest = &left[..left.len() - name.len()];
        }
        receivers
    }

    /// The two lines above it and those that it is indented under, nearest first.
    pub fn headings(&self) -> Vec<&'t str> {
        let start = self.bytes.start - self.before.len();
        let above = self.text[self.text.floor_char_boundary(start.saturating_sub(HEADING_REACH))..start].lines().rev();
        // A list item lies under a key that is indented as far as its dash.
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
        let mut depth = indent(self.whole_line());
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
