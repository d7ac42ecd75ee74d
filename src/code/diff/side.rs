//! One version of a changed file, as tokens that can be compared part by part.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::conditions::Conditions;
use crate::code::comments;
use crate::code::contracts::bindings;
use crate::code::contracts::bindings::Binding;
use crate::code::markers::{Extent, MarkedFile};
use crate::syntax::outline::{Lines, Symbol, Token};

pub(super) struct Side<'a> {
    pub file: MarkedFile<'a>,
    /// In a language that we do not parse, each line of code is one.
    pub tokens: Vec<Token<'a>>,
    pub imports: Vec<Binding<'a>>,
    conditions: Conditions,
    /// The line and the tokens of each symbol.
    by_name: FxHashMap<String, Vec<(u32, Range<usize>)>>,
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
        let mut by_name: FxHashMap<String, Vec<_>> = FxHashMap::default();
        for symbol in file.symbols() {
            by_name.entry(symbol.qualified_name.clone()).or_default().push((symbol.line, span_of(&tokens, symbol)));
        }
        let is_c = file.outline.as_ref().is_some_and(|outline| outline.language.name == "C");
        let conditions = if is_c { Conditions::read(&file.lines) } else { Conditions::default() };
        Self { file, tokens, conditions, imports: bindings::read(path, text), by_name }
    }

    /// The tokens of each symbol with the qualified name of `symbol`.
    pub fn namesakes(&self, symbol: &Symbol) -> impl Iterator<Item = &[Token<'a>]> {
        self.overloads(symbol).iter().map(|(_, span)| &self.tokens[span.clone()])
    }

    /// Of very many, those nearest to the line of `symbol`.
    fn overloads(&self, symbol: &Symbol) -> &[(u32, Range<usize>)] {
        const MOST: usize = 200;
        let all = self.by_name.get(&symbol.qualified_name).map_or(&[][..], Vec::as_slice);
        let first = all.partition_point(|(line, _)| *line < symbol.line).saturating_sub(MOST / 2);
        &all[first..all.len().min(first + MOST)]
    }

    pub fn tokens_of(&self, symbol: &Symbol) -> &[Token<'a>] {
        &self.tokens[span_of(&self.tokens, symbol)]
    }

    pub fn tokens_in(&self, extent: &Extent) -> &[Token<'a>] {
        let Lines { first, last } = extent.lines;
        let by_lines = || &self.tokens[span(&self.tokens, |token| token.line < first, |token| token.line <= last)];
        extent.symbol.map_or_else(by_lines, |symbol| self.tokens_of(symbol))
    }

    /// Whether some symbol here has the name and the tokens that `symbol` has in `other`.
    pub fn keeps(&self, other: &Side, symbol: &Symbol) -> bool {
        let tokens = other.tokens_of(symbol);
        self.namesakes(symbol).any(|namesake| namesake == tokens)
    }

    /// The line of a changed `#if` around `symbol` of `other`, or its own line if one went away.
    pub fn changed_condition(&self, other: &Side, symbol: &Symbol) -> Option<u32> {
        let now = other.conditions.at(symbol.line);
        let is_kept =
            |(line, _): &(u32, _)| self.conditions.at(*line).iter().map(|it| it.1).eq(now.iter().map(|it| it.1));
        let before = self.overloads(symbol);
        (!before.is_empty() && !before.iter().any(is_kept)).then(|| now.last().map_or(symbol.line, |(line, _)| *line))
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

fn span_of(tokens: &[Token], symbol: &Symbol) -> Range<usize> {
    span(tokens, |token| token.start < symbol.bytes.start, |token| token.start < symbol.bytes.end)
}

/// Without the block ends that close the stretch, since some belong to what holds it.
fn span(tokens: &[Token], is_before: impl Fn(&Token) -> bool, has_started: impl Fn(&Token) -> bool) -> Range<usize> {
    let started = &tokens[..tokens.partition_point(has_started)];
    let start = started.partition_point(is_before);
    start..started[start..].iter().rposition(|token| !token.text.is_empty()).map_or(start, |last| start + last + 1)
}
