//! The values that one line of any file holds, each with the words that say what it is the value of.
//!
//! It works from lines, indentation and comments, and parses nothing. So it reads every language and configuration
//! format alike, and is quick enough for each line of a workspace that has the right digits.

mod code;
mod prose;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use super::outline::{Symbol, SymbolKind};
use super::value::{NamePattern, Quantity};
use super::{SourceFile, Span};
use crate::source::path;
use crate::source::search::{Pattern, compile, has_word, lists};

/// Generated and minified lines are not where a person keeps a value.
const LONGEST_LINE: usize = 1000;

/// What sort of place holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum PlaceKind {
    Constant,
    Config,
    Test,
    /// A page, a comment or a message.
    Prose,
}

/// What a line does with a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handling {
    /// It gives the value a name.
    Defines,
    /// It compares with the value, or asserts it.
    Checks,
    /// It passes the value on, or speaks of it.
    #[default]
    Uses,
    /// It calculates with the value, or bounds a setting by it.
    Calculates,
}

/// The text around a value, from what names it outward.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// The constant, key or variable that it is given to or compared with; empty if there is none.
    pub name: String,
    /// The words that name it. In prose it is the paragraph, with the value at [`Self::in_label`].
    pub label: String,
    pub in_label: Option<Range<usize>>,
    /// Its own comment or description.
    pub comment: String,
    /// The lines of a comment directly above it.
    pub comment_lines: Range<u32>,
    /// The key, table or heading directly above it.
    pub parent: String,
    /// The call, functions, types, keys and headings further out, and the comment on its paragraph.
    pub outer: String,
    pub handling: Handling,
}

/// One value on one line.
#[derive(Clone, Debug)]
pub struct Holding {
    pub span: Span,
    /// What the span covers.
    pub text: String,
    /// `None` for a name.
    pub quantity: Option<Quantity>,
    pub kind: PlaceKind,
    pub around: Surroundings,
}

impl Holding {
    /// Whether it defines a key, a constant or a default, as opposed to a variable of some function. This parses its file.
    pub fn is_setting(&self) -> bool {
        let is_constant = || {
            !self.around.name.contains(char::is_lowercase)
                || ["const", "constexpr", "final"].iter().any(|word| has_word(self.span.before(), word))
        };
        let is_local = || {
            self.enclosing().is_some_and(|symbol| {
                symbol.is_local
                    || matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method)
                        && symbol.line != self.span.line()
            })
        };
        self.around.handling == Handling::Defines && (self.kind == PlaceKind::Config || is_constant() || !is_local())
    }

    /// The innermost symbol around it. This parses its file.
    pub fn enclosing(&self) -> Option<&Symbol> {
        self.span.file.outline()?.enclosing(self.span.line())
    }

    /// The value as it is written, with the unit that its surroundings give it.
    pub fn display(&self) -> String {
        let symbol = self
            .quantity
            .as_ref()
            .filter(|_| !self.text.ends_with(char::is_alphabetic) || self.text.ends_with(['u', 'U', 'l', 'L', 'f']))
            .and_then(Quantity::unit_symbol);
        symbol.map_or(self.text.clone(), |symbol| {
            format!("{} {symbol}", self.text.trim_end_matches(['u', 'U', 'l', 'L']))
        })
    }
}

/// What a reader looks for.
#[derive(Clone, Copy)]
pub enum Sought<'a> {
    /// The numbers that pass this test. It sees them before the lines around them have given them a unit.
    Numbers(&'a (dyn Fn(&Quantity) -> bool + Sync)),
    Name(&'a NamePattern),
    /// Every string that has no spaces.
    Keys,
}

impl Sought<'_> {
    /// The matches in `text`, given how its numbers are read.
    fn find(self, text: &str, read: impl FnOnce(&str) -> Vec<Quantity>) -> Vec<(Range<usize>, Option<Quantity>)> {
        match self {
            Self::Numbers(is_wanted) => {
                read(text).into_iter().filter(is_wanted).map(|found| (found.span.clone(), Some(found))).collect()
            }
            Self::Name(name) => name.find_in_prose(text).into_iter().map(|span| (span, None)).collect(),
            Self::Keys => {
                static KEY: Pattern = Pattern::new(|| compile(r#"["']([^\s"']{2,100})["']"#));
                KEY.captures_iter(text).filter_map(|found| Some((found.get(1)?.range(), None))).collect()
            }
        }
    }
}

/// The `sought` values on a line of `file`, in order. A bit mask and a value that a comment tells as history are none.
pub fn holdings(file: &Arc<SourceFile>, line: u32, sought: Sought) -> Vec<Holding> {
    let role = file.role();
    let is_page = role.is_prose() && !lists("json yaml yml toml ini cfg", path::extension(file.path()));
    let mut found = match file.line(line) {
        text if text.len() > LONGEST_LINE => Vec::new(),
        text if is_page && !code::looks_like_code(text) => prose::on_page(file, line, sought),
        _ => code::on_line(file, line, sought),
    };
    found.retain(|holding| !tells_history(&file.text()[file.line_bytes(line).start..holding.span.bytes.start]));
    for holding in found.iter_mut().filter(|holding| holding.kind != PlaceKind::Prose) {
        holding.kind = match () {
            () if is_page => PlaceKind::Prose,
            () if role.is_test() || holding.around.outer.contains("mod tests") => PlaceKind::Test,
            () if role.is_source_code() => PlaceKind::Constant,
            () => PlaceKind::Config,
        };
    }
    found.sort_by_key(|holding| holding.span.bytes.start);
    found
}

/// Whether a value after these words is one that the code had: `was 100 ms`, `tightened from 100 ms`.
pub fn tells_history(before: &str) -> bool {
    if !before.ends_with(' ') {
        return false;
    }
    let lower = before.to_lowercase();
    let mut words = lower.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    match words.next() {
        Some("was" | "were" | "previously" | "formerly") => true,
        Some("from") => {
            words.next().is_some_and(|verb| lists("changed tightened relaxed reduced lowered raised increased", verb))
        }
        _ => false,
    }
}
