//! One search for references: the files that it covers, and those of them that it has had parsed.
//!
//! Parsing is the main cost, so a search parses only files that matched, up to a budget. It ignores what other
//! searches have parsed, so that its result does not depend on what ran before it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::{Subject, Trace, TraceDepth};
use crate::code::imports::ImportGraph;
use crate::source::search::is_word;
use crate::source::{Gap, text};
use crate::syntax::outline::Symbol;
use crate::syntax::{FileRole, SourceFile, Span};
use crate::workspace::Workspace;

/// Media, translations, bundles and lock files: nobody edits a name in them.
const UNSEARCHED: &str = ".png .jpg .jpeg .gif .ico .svg .webp .pdf .woff .woff2 .ttf .zip .gz .jar .mo .po .pot \
                          .min.js .min.css .map .lock -lock.json -lock.yaml go.sum";

/// A file that a search covers.
pub(super) struct SearchedFile {
    pub source: Arc<SourceFile>,
    is_outlined: AtomicBool,
}

impl std::ops::Deref for SearchedFile {
    type Target = SourceFile;

    fn deref(&self) -> &SourceFile {
        &self.source
    }
}

impl SearchedFile {
    /// Empty until [`ReferenceSearch::parse`] has taken the file.
    pub fn symbols(&self) -> &[Symbol] {
        if self.is_outlined.load(Ordering::Relaxed) { self.source.symbols() } else { &[] }
    }
}

/// How many files were searched, and how many were not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Survey {
    pub searched: usize,
    pub vendored: usize,
    /// Build output, binary files and the like.
    pub other: usize,
}

/// A search for references in one workspace.
pub struct ReferenceSearch<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) imports: &'a ImportGraph,
    /// Sorted by path.
    files: Vec<SearchedFile>,
    pub(super) survey: Survey,
    pub(super) gaps: Vec<Gap>,
}

impl Workspace {
    /// The files in which people edit names: all but what is vendored, built, excluded or no text by its suffix.
    pub fn own_files(&self) -> Vec<&str> {
        let unsearched: Vec<&str> = UNSEARCHED.split(' ').collect();
        let is_own = |file: &&str| {
            let role = FileRole::of(file);
            !role.is_vendored()
                && !role.is_build_output()
                && !self.excludes(file)
                && !unsearched.iter().any(|end| file.ends_with(end))
        };
        self.files().par_iter().map(String::as_str).filter(is_own).collect()
    }

    /// Starts a search for references, which reads every file that it covers.
    pub fn reference_search(&self) -> ReferenceSearch<'_> {
        let read = |path| self.file(path).map(|source| SearchedFile { source, is_outlined: AtomicBool::new(false) });
        let (errors, files): (Vec<_>, Vec<SearchedFile>) =
            self.own_files().into_par_iter().map(read).partition_map(Into::into);
        let vendored = self.files().iter().filter(|file| FileRole::of(file).is_vendored()).count();
        let survey = Survey { searched: files.len(), vendored, other: self.files().len() - files.len() - vendored };
        let unreadable = errors.iter().filter(|error| !error.is_binary()).map(Gap::unreadable);
        let gaps = self.gaps().iter().cloned().chain(unreadable).collect();
        ReferenceSearch { workspace: self, imports: self.imports(), files, survey, gaps }
    }

    /// Who refers to `subjects` directly. With no subject, nothing is read.
    pub fn references(&self, subjects: Vec<Subject>) -> Trace {
        if subjects.is_empty() {
            return Trace::default();
        }
        self.reference_search().trace(subjects, &TraceDepth { steps: 1, width: 0, follows: &|_| true })
    }
}

impl ReferenceSearch<'_> {
    pub(super) fn file(&self, path: &str) -> Option<&SearchedFile> {
        Some(&self.files[self.files.binary_search_by_key(&path, |file| file.path()).ok()?])
    }

    /// The files that hold one of `words`, each with its matches.
    pub(super) fn search<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
        only_code: bool,
    ) -> Vec<(&SearchedFile, Vec<Span>)> {
        let files = self.files.iter().filter(|file| !only_code || file.language().is_some());
        let found = self.workspace.search(words, &files.map(|file| file.path()).collect::<Vec<_>>());
        let by_file = found.chunk_by(|a, b| Arc::ptr_eq(&a.file, &b.file));
        by_file.filter_map(|spans| Some((self.file(spans[0].path())?, spans.to_vec()))).collect()
    }

    /// Parses the first of `files` that fit in `budget` bytes.
    pub(super) fn parse<'f>(&'f self, files: impl IntoIterator<Item = &'f SearchedFile>, mut budget: usize) {
        let mut chosen = Vec::new();
        for file in files {
            if file.language().is_some()
                && file.text().len() <= budget
                && !file.is_outlined.swap(true, Ordering::Relaxed)
            {
                budget -= file.text().len();
                chosen.push(file);
            }
        }
        chosen.par_iter().with_max_len(1).for_each(|file| _ = file.outline());
    }

    /// The words of the source files that `typed` may be a slip for.
    pub(super) fn near_words(&self, typed: &str) -> Vec<String> {
        let sources = self.files.par_iter().filter(|file| file.language().is_some());
        let is_near = |word: &&str| word.len().abs_diff(typed.len()) <= 2 && word.get(..2) == typed.get(..2);
        let words: BTreeSet<&str> =
            sources.flat_map_iter(|file| file.text().split(|c| !is_word(c)).filter(is_near)).collect();
        text::nearest(typed, words).into_iter().map(str::to_owned).collect()
    }
}
