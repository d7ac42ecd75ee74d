//! A stretch of a file, and the text around it.

use std::ops::Range;
use std::sync::Arc;

use super::lexer::Region;
use super::{SourceFile, lexer};
use crate::source::Evidence;
use crate::source::search::is_word;

/// How far to either side a line is read, so that a minified file costs no more than another.
const REACH: usize = 200;

/// Some bytes of one version of a file. Its line and its surroundings are derived from them.
#[derive(Clone)]
pub struct Span {
    pub file: Arc<SourceFile>,
    pub bytes: Range<usize>,
}

impl std::fmt::Debug for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}@{:?}", self.path(), self.bytes)
    }
}

impl Span {
    /// The path of its file.
    pub fn path(&self) -> &str {
        self.file.path()
    }

    /// The text that it covers.
    pub fn text(&self) -> &str {
        &self.file.text()[self.bytes.clone()]
    }

    /// The line on which it starts, counted from 1.
    pub fn line(&self) -> u32 {
        self.file.line_at(self.bytes.start)
    }

    /// What stands before it on its line.
    pub fn before(&self) -> &str {
        let text = self.file.text();
        let near = &text[text.floor_char_boundary(self.bytes.start.saturating_sub(REACH))..self.bytes.start];
        &near[lexer::line_start(near.as_bytes(), near.len())..]
    }

    /// What stands after it on its line.
    pub fn after(&self) -> &str {
        let text = self.file.text();
        let near = &text[self.bytes.end..text.floor_char_boundary(self.bytes.end + REACH)];
        &near[..lexer::line_end(near.as_bytes(), 0)]
    }

    /// Its line; of a very long one, the part around it.
    pub fn line_text(&self) -> &str {
        &self.file.text()[self.bytes.start - self.before().len()..self.bytes.end + self.after().len()]
    }

    /// Its line as evidence.
    pub fn quote(&self) -> Evidence {
        Evidence::new(self.path(), self.line(), self.line_text())
    }

    /// Whether it is no part of a longer name.
    pub fn is_whole_word(&self) -> bool {
        let (before, after) = (&self.file.text()[..self.bytes.start], &self.file.text()[self.bytes.end..]);
        let starts_inside = self.text().starts_with(is_word) && before.ends_with(|c| is_word(c) && c != '$');
        let ends_inside = self.text().ends_with(is_word) && after.starts_with(is_word);
        !starts_inside && !ends_inside
    }

    /// The comment or string in which it starts.
    pub fn region(&self) -> Option<&Region> {
        lexer::region_at(self.file.regions(), self.bytes.start)
    }

    /// Whether it starts in a comment.
    pub fn is_in_comment(&self) -> bool {
        self.region().is_some_and(|region| region.is_comment)
    }
}
