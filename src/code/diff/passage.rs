//! The changed lines of a file, for telling what they are about.

use std::collections::BTreeMap;

use super::FileDiff;
use crate::code::markers::MarkedFile;
use crate::source::text;
use crate::syntax::SourceFile;
use crate::syntax::outline::Symbol;

/// So many changed lines are data.
const MOST_LINES: usize = 10_000;
/// The unchanged lines that are shown before a stretch of changed ones.
const CONTEXT: usize = 3;
const LONGEST_LINE: usize = 300;

/// The changed lines of one symbol.
#[derive(Debug)]
pub struct ChangedPassage {
    pub symbol: Option<String>,
    /// Where the symbol starts, or else the first changed line: a marker belongs above it.
    pub line: u32,
    /// Added and removed lines.
    pub text: String,
}

/// The edit of one file as text.
#[derive(Debug)]
pub struct Patch {
    pub file: String,
    /// In unified format.
    pub diff: String,
    pub passages: Vec<ChangedPassage>,
}

impl Patch {
    /// This parses both sides, to name the symbols.
    pub fn new(diff: &FileDiff) -> Self {
        let [old, new] = diff.sides().map(|side| MarkedFile::new(side));
        let row = |file: &SourceFile, at: usize| text::shorten(file.line(at as u32 + 1), LONGEST_LINE) + "\n";
        let mut unified = format!("--- {}\n+++ {}\n", diff.change.old_path, diff.path());
        let (mut passages, mut shown) = (BTreeMap::<Option<&str>, ChangedPassage>::new(), 0);
        for (gone, come) in diff.hunks().iter().filter(|(_, come)| come.start < MOST_LINES) {
            let lead = (come.start - shown).min(CONTEXT);
            unified += &format!(
                "@@ -{},{} +{},{} @@\n",
                gone.start + 1 - lead,
                gone.len() + lead,
                come.start + 1 - lead,
                come.len() + lead
            );
            unified.extend((come.start - lead..come.start).map(|at| format!(" {}", row(&diff.new, at))));
            shown = come.end;
            let removed = gone.clone().take(MOST_LINES).map(|at| ('-', &old, at, come.start.max(1)));
            for (sign, file, at, position) in
                removed.chain(come.clone().take(MOST_LINES).map(|at| ('+', &new, at, at + 1)))
            {
                let name = symbol_at(file, at as u32 + 1).map(|symbol| symbol.qualified_name.as_str());
                let passage = passages.entry(name).or_insert_with(|| {
                    let kept = diff.new.symbols().iter().find(|kept| Some(kept.qualified_name.as_str()) == name);
                    let line = kept.map_or(position as u32, |kept| kept.lines.first);
                    ChangedPassage { symbol: name.map(str::to_owned), line, text: String::new() }
                });
                passage.text += &row(file.source, at);
                unified += &format!("{sign}{}", row(file.source, at));
            }
        }
        Self { file: diff.path().to_owned(), diff: unified, passages: passages.into_values().collect() }
    }
}

/// The symbol that `line` is part of, or whose comment it is.
fn symbol_at<'a>(file: &'a MarkedFile, line: u32) -> Option<&'a Symbol> {
    let code = (line..).take(100).find(|line| file.is_code(*line)).unwrap_or(line);
    let outline = file.outline?;
    outline.enclosing(line).filter(|symbol| symbol.kind.is_callable()).or_else(|| outline.enclosing(code))
}
