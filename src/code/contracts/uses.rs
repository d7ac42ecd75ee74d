//! Where some words occur in a snapshot, found in one pass over it.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conventions::Conventions;
use super::version::blanked;
use crate::code::paths;
use crate::source::{Gap, Snapshot, path};
use crate::syntax::language::Language;
use crate::syntax::lexer;
use crate::syntax::lexer::LineCounter;
use crate::syntax::outline::{Outline, Symbol};

/// A file that has one of the words.
pub struct User {
    pub path: String,
    pub text: String,
    /// `text` with spaces for comments.
    pub code: String,
    /// `code` with spaces inside strings too.
    pub bare: Vec<u8>,
    symbols: OnceLock<Vec<Symbol>>,
    imports: OnceLock<Vec<String>>,
}

impl User {
    pub fn symbols(&self) -> &[Symbol] {
        self.symbols
            .get_or_init(|| Outline::of(&self.path, &self.text).map(|outline| outline.symbols).unwrap_or_default())
    }

    /// Its import statements.
    pub fn imports(&self) -> &[String] {
        self.imports.get_or_init(|| {
            let statements = Conventions::of(&self.path)
                .into_iter()
                .flat_map(|conventions| conventions.import.find_iter(&self.code));
            statements.map(|statement| statement.as_str().to_owned()).collect()
        })
    }
}

/// One whole word outside comments.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub file: &'a User,
    pub offset: usize,
    pub line: u32,
}

impl<'a> Use<'a> {
    pub fn line_text(&self) -> &'a str {
        const CONTEXT: usize = 400;
        let text = &self.file.text;
        let near = text.floor_char_boundary(self.offset.saturating_sub(CONTEXT));
        let (before, after) =
            (&text[near..self.offset], &text[self.offset..text.ceil_char_boundary(self.offset + CONTEXT)]);
        &text[near + before.rfind('\n').map_or(0, |end| end + 1)..self.offset + after.find('\n').unwrap_or(after.len())]
    }

    pub fn is_in_string(&self) -> bool {
        self.file.bare[self.offset] == b' '
    }
}

#[derive(Default)]
pub struct Uses {
    files: Vec<User>,
    /// The position in `files`, the offset and the line.
    places: FxHashMap<String, Vec<(usize, usize, u32)>>,
    /// The stems of the source files.
    modules: FxHashSet<String>,
    pub gaps: Vec<Gap>,
}

impl Uses {
    /// Documentation, and what is vendored, generated or built, is left out.
    pub fn find<'a>(snapshot: &Snapshot, words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
        words.sort_unstable();
        words.dedup();
        let mut uses = Self::default();
        let Some(searcher) = AhoCorasick::new(&words).ok().filter(|_| !words.is_empty()) else { return uses };
        uses.modules = snapshot
            .files()
            .iter()
            .filter(|file| Language::of(file).is_some())
            .map(|file| path::stem(file).to_owned())
            .collect();
        let skipped = [paths::is_documentation, paths::is_vendored, paths::is_generated, paths::is_build_output];
        let files = snapshot.files().par_iter().filter(|file| !skipped.iter().any(|is_skipped| is_skipped(file)));
        let found: Vec<_> = files
            .filter_map(|file| match snapshot.text(file) {
                Ok(text) => search(file, text, &searcher).map(Ok),
                Err(error) => Language::of(file).filter(|_| !error.is_binary()).map(|_| Err(Gap::unreadable(&error))),
            })
            .collect();
        for result in found {
            match result {
                Ok((user, places)) => {
                    for (word, offset, line) in places {
                        uses.places.entry(words[word].to_owned()).or_default().push((uses.files.len(), offset, line));
                    }
                    uses.files.push(user);
                }
                Err(gap) => uses.gaps.push(gap),
            }
        }
        uses
    }

    pub fn has_module(&self, name: &str) -> bool {
        self.modules.contains(name)
    }

    /// By path, then by line.
    pub fn of(&self, word: &str) -> impl Iterator<Item = Use<'_>> {
        self.places.get(word).into_iter().flatten().map(|&(file, offset, line)| Use {
            file: &self.files[file],
            offset,
            line,
        })
    }
}

/// The number of a word, its offset and its line.
type Place = (usize, usize, u32);

fn search(path: &str, text: String, searcher: &AhoCorasick) -> Option<(User, Vec<Place>)> {
    let is_word = |at: usize| text.as_bytes().get(at).is_some_and(|byte| lexer::is_word(*byte));
    let whole = searcher
        .find_overlapping_iter(&text)
        .filter(|word| !is_word(word.start().wrapping_sub(1)) && !is_word(word.end()));
    let whole: Vec<_> = whole.collect();
    whole.first()?;
    let (code, bare) = match Language::of(path) {
        Some(language) => {
            let comments = lexer::regions(&text, &language.lexicon).filter(|region| region.is_comment);
            (blanked(&text, comments.map(|comment| comment.bytes)), lexer::mask(&text, &language.lexicon))
        }
        None => (text.clone(), text.clone().into_bytes()),
    };
    let mut lines = LineCounter::new(&text);
    let in_code = whole.iter().filter(|word| code.as_bytes()[word.start()] != b' ');
    let places = in_code.map(|word| (word.pattern().as_usize(), word.start(), lines.line_at(word.start()))).collect();
    Some((User { path: path.to_owned(), text, code, bare, symbols: OnceLock::new(), imports: OnceLock::new() }, places))
}
