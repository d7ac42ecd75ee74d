//! The tokens of a `.trlc` file.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrlcKind {
    /// With the dots that qualify it.
    Name,
    Number,
    /// With its quotes.
    String,
    Sign(char),
    /// A string or a comment that does not end.
    Unclosed,
}

#[derive(Clone)]
pub struct TrlcToken<'t> {
    pub kind: TrlcKind,
    pub text: &'t str,
    pub start: usize,
}

/// Without white space and comments.
pub fn tokens(text: &str) -> Vec<TrlcToken<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let word =
            || rest.find(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter)).unwrap_or(rest.len());
        let line = || rest.find('\n').unwrap_or(rest.len());
        let up_to = |closing: &str, kind| {
            rest[closing.len()..]
                .find(closing)
                .map_or((Some(TrlcKind::Unclosed), rest.len()), |at| (kind, at + 2 * closing.len()))
        };
        let (kind, length) = match first {
            '/' if rest.starts_with("//") => (None, line()),
            '/' if rest.starts_with("/*") => up_to("*/", None),
            '"' | '\'' if rest.starts_with("\"\"\"") || rest.starts_with("\'\'\'") => {
                up_to(&rest[..3], Some(TrlcKind::String))
            }
            '"' => {
                let mut ends = rest.match_indices(['"', '\n']).skip(1);
                match ends.find(|(at, sign)| *sign == "\n" || !rest[..*at].ends_with('\\')) {
                    Some((at, "\"")) => (Some(TrlcKind::String), at + 1),
                    _ => (Some(TrlcKind::Unclosed), line()),
                }
            }
            _ if first.is_alphabetic() => (Some(TrlcKind::Name), word()),
            _ if first.is_numeric() => (Some(TrlcKind::Number), word()),
            _ => (Some(TrlcKind::Sign(first)), first.len_utf8()),
        };
        tokens.extend(kind.map(|kind| TrlcToken { kind, text: &rest[..length], start: text.len() - rest.len() }));
        rest = rest[length..].trim_start();
    }
    tokens
}

impl TrlcToken<'_> {
    /// The value of a string, and the bytes between its quotes.
    pub fn string(&self) -> (String, Range<usize>) {
        let quotes = if self.text.len() >= 6 && self.text.starts_with(&self.text[..1].repeat(3)) { 3 } else { 1 };
        let inner = &self.text[quotes..self.text.len() - quotes];
        let bytes = self.start + quotes..self.start + quotes + inner.len();
        if quotes == 1 {
            return (inner.replace("\\\"", "\""), bytes);
        }
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let common = inner.trim().lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
        let lines = inner.trim().lines().map(|line| line[indent(line).min(common)..].trim_end());
        (Vec::from_iter(lines).join("\n"), bytes)
    }
}
