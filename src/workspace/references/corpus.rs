//! The files to search, read once. A file is parsed only when a search has shown that it matters.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, MatchKind};
use globset::GlobSet;
use rayon::prelude::*;

use super::statements;
use super::statements::Statement;
use crate::code::imports::ImportGraph;
use crate::code::paths;
use crate::source::search::is_word;
use crate::source::{Gap, ReadError, Snapshot, path};
use crate::syntax::language::Language;
use crate::syntax::outline::{Outline, Symbol};

/// Beyond this many bytes, a file is read again for each search instead of kept.
const MOST_KEPT: usize = 256 << 20;
/// Media, translations, bundles and lock files: nobody edits a name in them.
const UNSEARCHED: &str = ".png .jpg .jpeg .gif .ico .svg .webp .pdf .woff .woff2 .ttf .zip .gz .jar .mo .po .pot \
                          .min.js .min.css .map .lock -lock.json -lock.yaml go.sum";

pub(super) struct File<'a> {
    pub path: &'a str,
    text: Option<String>,
    symbols: OnceLock<Vec<Symbol>>,
    statements: OnceLock<Vec<Statement<'a>>>,
}

impl File<'_> {
    /// Empty until [`Corpus::parse`] has taken the file.
    pub fn symbols(&self) -> &[Symbol] {
        self.symbols.get().map_or(&[], Vec::as_slice)
    }
}

pub(super) struct Hit {
    /// A position in the list that was searched for.
    pub needle: usize,
    pub bytes: Range<usize>,
}

/// How many files were searched, and how many were not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Survey {
    pub searched: usize,
    pub vendored: usize,
    /// Build output, binary files and the like.
    pub other: usize,
}

pub struct Corpus<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) imports: &'a ImportGraph,
    /// Sorted by path.
    files: Vec<File<'a>>,
    pub survey: Survey,
    pub gaps: Vec<Gap>,
}

impl<'a> Corpus<'a> {
    /// With no file, for a change that leaves nothing to search for.
    pub fn empty(snapshot: &'a Snapshot, imports: &'a ImportGraph) -> Self {
        Self { snapshot, imports, files: Vec::new(), survey: Survey::default(), gaps: Vec::new() }
    }

    pub fn read(snapshot: &'a Snapshot, imports: &'a ImportGraph, excluded: &GlobSet) -> Self {
        let unsearched: Vec<&str> = UNSEARCHED.split(' ').collect();
        let is_searched = |file: &&String| {
            let is_foreign = paths::is_vendored(file) || paths::is_build_output(file) || excluded.is_match(file);
            !is_foreign && !unsearched.iter().any(|end| file.ends_with(end))
        };
        let kept = AtomicUsize::new(0);
        let read = |path: &'a String| {
            let text = snapshot.text(path)?;
            let text = (kept.fetch_add(text.len(), Ordering::Relaxed) < MOST_KEPT).then_some(text);
            Ok(File { path, text, symbols: OnceLock::new(), statements: OnceLock::new() })
        };
        let (errors, files): (Vec<ReadError>, Vec<File>) =
            snapshot.files().par_iter().filter(is_searched).map(read).partition_map(Into::into);
        let vendored = snapshot.files().iter().filter(|file| paths::is_vendored(file)).count();
        let survey = Survey { searched: files.len(), vendored, other: snapshot.files().len() - files.len() - vendored };
        let unreadable = errors.iter().filter(|error| !error.is_binary()).map(Gap::unreadable);
        Self { snapshot, imports, files, survey, gaps: snapshot.gaps().iter().cloned().chain(unreadable).collect() }
    }

    pub(super) fn file(&self, path: &str) -> Option<&File<'a>> {
        Some(&self.files[self.files.binary_search_by_key(&path, |file| file.path).ok()?])
    }

    pub(super) fn text<'f>(&self, file: &'f File) -> Cow<'f, str> {
        file.text.as_deref().map_or_else(|| self.snapshot.text(file.path).unwrap_or_default().into(), Cow::Borrowed)
    }

    /// The files that hold one of `needles`, which must differ. Where two overlap, the longer one is hit.
    pub(super) fn search(&self, needles: &[&str], only_code: bool) -> Vec<(&File<'a>, Vec<Hit>)> {
        let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(needles);
        let Some(searcher) = searcher.ok().filter(|_| !needles.is_empty()) else { return Vec::new() };
        let hits = |text: &str| -> Vec<Hit> {
            searcher
                .find_iter(text)
                .map(|found| Hit { needle: found.pattern().as_usize(), bytes: found.range() })
                .collect()
        };
        let files = self.files.par_iter().filter(|file| !only_code || Language::of(file.path).is_some());
        files.map(|file| (file, hits(&self.text(file)))).filter(|(_, hits)| !hits.is_empty()).collect()
    }

    /// Parses the first of `files` that fit in `budget` bytes.
    pub(super) fn parse<'f>(&'f self, files: impl IntoIterator<Item = &'f File<'a>>, mut budget: usize) {
        let unparsed =
            files.into_iter().filter(|file| file.symbols.get().is_none() && Language::of(file.path).is_some());
        let mut chosen: Vec<(&File, Cow<str>)> = unparsed.map(|file| (file, self.text(file))).collect();
        chosen.retain(|(_, text)| budget.checked_sub(text.len()).map(|rest| budget = rest).is_some());
        chosen.par_iter().with_max_len(1).for_each(|(file, text)| {
            file.symbols
                .get_or_init(|| Outline::of(file.path, text).map(|outline| outline.symbols).unwrap_or_default());
        });
    }

    pub(super) fn statements<'f>(&self, file: &'f File<'a>) -> &'f [Statement<'a>] {
        file.statements.get_or_init(|| statements::read(file.path, &self.text(file), self.imports))
    }

    /// The words of the source files that `typed` may be a slip for.
    pub(super) fn near_words(&self, typed: &str) -> Vec<String> {
        let sources = self.files.par_iter().filter(|file| Language::of(file.path).is_some());
        let is_near = |word: &&str| word.len().abs_diff(typed.len()) <= 2 && word.get(..2) == typed.get(..2);
        let words: std::collections::BTreeSet<String> = sources
            .flat_map_iter(|file| {
                let text = self.text(file);
                text.split(|c: char| !is_word(c)).filter(is_near).map(str::to_owned).collect::<Vec<_>>()
            })
            .collect();
        crate::source::text::nearest(typed, words.iter().map(String::as_str)).into_iter().map(str::to_owned).collect()
    }
}

/// What an import calls `file`: its stem, or its folder's name if it stands for the folder.
pub(super) fn module_name(file: &str) -> &str {
    match path::stem(file) {
        "__init__" | "index" | "mod" | "lib" => path::file_name(path::parent(file)),
        stem => stem,
    }
}
