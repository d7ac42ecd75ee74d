//! Finding words and patterns in text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// One of our own patterns, compiled when first used.
pub type Pattern = LazyLock<Regex>;

/// Compiles one of our own patterns, which is known to be valid.
pub fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a built-in pattern is valid")
}

/// Whether `c` can be part of an identifier.
pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// The offsets at which `word` stands in `text` as a whole word.
pub fn find_word<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_whole = move |at: &usize| !text[..*at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word);
    memchr::memmem::find_iter(text.as_bytes(), word).take_while(move |_| !word.is_empty()).filter(is_whole)
}

/// Whether `word` stands in `text` as a whole word.
pub fn has_word(text: &str, word: &str) -> bool {
    // Setting up the search costs more than a look through a short text.
    (text.len() > 256 || text.contains(word)) && find_word(text, word).next().is_some()
}

/// Whether `word` is one of `list`, which spaces separate.
pub fn lists(list: &str, word: &str) -> bool {
    // Every path is held against many lists, and few words of a list start as it does.
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let is_edge = |at: usize| list.get(at).is_none_or(u8::is_ascii_whitespace);
    let stands_at = |at: usize| is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()) && list[at..].starts_with(word);
    word.first().is_some_and(|first| memchr::memchr_iter(*first, list).any(stands_at))
        && !word.iter().any(u8::is_ascii_whitespace)
}

/// The text of a named group, or `""`.
pub fn group<'t>(found: &Captures<'t>, name: &str) -> &'t str {
    found.name(name).map_or("", |group| group.as_str())
}

/// Each match with the line that it starts on.
pub fn matches<'t>(pattern: &Regex, text: &'t str) -> impl Iterator<Item = (u32, Captures<'t>)> {
    let mut lines = LineCounter::new(text);
    let start = |found: &Captures| found.get_match().end() - found[0].trim_start().len();
    pattern.captures_iter(text).map(move |found| (lines.line_at(start(&found)), found))
}

/// Turns offsets into line numbers; quickest when they come in order.
pub struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> LineCounter<'a> {
    /// Starts at the first line of `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    /// The line, counted from 1, on which `offset` lies.
    pub fn line_at(&mut self, offset: usize) -> u32 {
        let between =
            memchr::memchr_iter(b'\n', &self.text[self.offset.min(offset)..self.offset.max(offset)]).count() as u32;
        self.line = if offset < self.offset { self.line - between } else { self.line + between };
        self.offset = offset;
        self.line
    }
}
