//! One version of a changed file, as tokens that can be compared part by part.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::code::comments;
use crate::code::markers::{Extent, MarkedFile};
use crate::code::outline::{Symbol, Token};

pub(super) struct Side<'a> {
    pub file: MarkedFile<'a>,
    /// In a language that we do not parse, each line of code is one.
    pub tokens: Vec<Token<'a>>,
    by_name: FxHashMap<String, Vec<usize>>,
}

impl<'a> Side<'a> {
    pub fn new(path: &str, text: &'a str) -> Self {
        let file = MarkedFile::new(path, text);
        let by_line = || {
            let sign = comments::sign(path);
            let lines = (1..).zip(&file.lines).map(|(line, text)| Token {
                text: Cow::Borrowed(comments::code_of(text, sign)),
                line,
                start: 0,
            });
            lines.filter(|token| !token.text.is_empty()).collect()
        };
        let tokens = file.outline.as_ref().map_or_else(by_line, |outline| outline.tokens());
        let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, symbol) in file.symbols().iter().enumerate() {
            by_name.entry(symbol.qualified_name.clone()).or_default().push(index);
        }
        Self { file, tokens, by_name }
    }

    /// The symbols with the qualified name of `symbol`; of very many overloads, those nearest to its line.
    pub fn namesakes(&self, symbol: &Symbol) -> impl Iterator<Item = &Symbol> {
        const MOST_OVERLOADS: usize = 200;
        let all = self.by_name.get(&symbol.qualified_name).map_or(&[][..], Vec::as_slice);
        let earlier = all.partition_point(|index| self.file.symbols()[*index].line < symbol.line);
        all[earlier.saturating_sub(MOST_OVERLOADS / 2)..]
            .iter()
            .take(MOST_OVERLOADS)
            .map(|index| &self.file.symbols()[*index])
    }

    pub fn tokens_of(&self, symbol: &Symbol) -> &[Token<'a>] {
        self.between(|token| token.start < symbol.bytes.start, |token| token.start < symbol.bytes.end)
    }

    pub fn tokens_in(&self, extent: &Extent) -> &[Token<'a>] {
        let by_lines =
            || self.between(|token| token.line < extent.lines.first, |token| token.line <= extent.lines.last);
        extent.symbol.map_or_else(by_lines, |symbol| self.tokens_of(symbol))
    }

    /// Without the block ends that close the stretch, since some belong to what holds it.
    fn between(&self, is_before: impl Fn(&Token) -> bool, has_started: impl Fn(&Token) -> bool) -> &[Token<'a>] {
        let started = &self.tokens[..self.tokens.partition_point(has_started)];
        let inside = &started[started.partition_point(is_before)..];
        &inside[..inside.iter().rposition(|token| !token.text.is_empty()).map_or(0, |last| last + 1)]
    }

    /// Whether some symbol here has the name and the tokens that `symbol` has in `other`.
    pub fn keeps(&self, other: &Side, symbol: &Symbol) -> bool {
        self.namesakes(symbol).any(|namesake| self.tokens_of(namesake) == other.tokens_of(symbol))
    }

    pub fn outside_tests(&self) -> Vec<&str> {
        let mut tests =
            self.file.symbols().iter().filter(|symbol| symbol.is_test && symbol.kind.is_callable()).peekable();
        let is_outside = |token: &&Token| {
            while tests.next_if(|test| test.bytes.end <= token.start).is_some() {}
            tests.peek().is_none_or(|test| token.start < test.bytes.start)
        };
        self.tokens.iter().filter(is_outside).map(|token| &*token.text).collect()
    }
}
