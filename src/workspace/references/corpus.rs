//! One search for references: the files that it covers, and those of them that it has had parsed.
//!
//! Parsing is the main cost, so a search parses only files that matched, up to a budget. It ignores what other
//! searches have parsed, so that its result does not depend on what ran before it.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Definition, Subject, Trace, TraceDepth};
use crate::code::imports::ImportGraph;
use crate::source::search::is_word;
use crate::source::{Gap, Memo, text};
use crate::syntax::outline::Symbol;
use crate::syntax::{FileRole, Import, SourceFile, Span};
use crate::workspace::Workspace;

/// Media, translations, bundles and lock files: nobody edits a name in them.
const UNSEARCHED: &str = ".png .jpg .jpeg .gif .ico .svg .webp .pdf .woff .woff2 .ttf .zip .gz .jar .mo .po .pot \
                          .min.js .min.css .map .lock -lock.json -lock.yaml go.sum";

/// A file that a search covers.
pub(super) struct SearchedFile {
    pub source: Arc<SourceFile>,
    is_outlined: AtomicBool,
    /// One for each symbol, shared by all subjects of that name.
    definitions: OnceLock<Vec<OnceLock<Arc<Definition>>>>,
}

impl std::ops::Deref for SearchedFile {
    type Target = SourceFile;

    fn deref(&self) -> &SourceFile {
        &self.source
    }
}

impl SearchedFile {
    /// `symbol` is one of [`Self::symbols`].
    pub fn definition(&self, symbol: &Symbol) -> Arc<Definition> {
        let all = self.definitions.get_or_init(|| self.symbols().iter().map(|_| OnceLock::new()).collect());
        let position = self.symbols().element_offset(symbol).expect("the symbol is one of this file");
        all[position].get_or_init(|| Definition::new(self, symbol).into()).clone()
    }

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

/// For each file, those that import it and are imported in turn. Each has the name that it takes, unless it takes all.
type Relays<'a> = FxHashMap<&'a str, Vec<(&'a str, Option<Import>)>>;

/// A search for references in one workspace.
pub struct ReferenceSearch<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) imports: &'a ImportGraph,
    /// One for each file of the workspace; `None` for those that it does not cover.
    files: Vec<Option<SearchedFile>>,
    relays: OnceLock<Relays<'a>>,
    /// By a file and a name that it defines, the files that pass that name on.
    sources: Memo<(String, String), Arc<FxHashSet<&'a str>>>,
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
        let read = |path| {
            self.file(path).map(|source| SearchedFile {
                source,
                is_outlined: AtomicBool::new(false),
                definitions: OnceLock::new(),
            })
        };
        let (errors, read): (Vec<_>, Vec<SearchedFile>) =
            self.own_files().into_par_iter().map(read).partition_map(Into::into);
        let vendored = self.files().par_iter().filter(|file| FileRole::of(file).is_vendored()).count();
        let survey = Survey { searched: read.len(), vendored, other: self.files().len() - read.len() - vendored };
        let mut read = read.into_iter().peekable();
        let files = self.files().iter().map(|file| read.next_if(|read| read.path() == file)).collect();
        let unreadable = errors.iter().filter(|error| !error.is_binary()).map(Gap::unreadable);
        let gaps = self.gaps().iter().cloned().chain(unreadable).collect();
        ReferenceSearch {
            workspace: self,
            imports: self.imports(),
            files,
            relays: OnceLock::new(),
            sources: Memo::default(),
            survey,
            gaps,
        }
    }

    /// Who refers to `subjects` directly. With no subject, nothing is read.
    pub fn references(&self, subjects: Vec<Subject>) -> Trace {
        if subjects.is_empty() {
            return Trace::default();
        }
        self.reference_search().trace(subjects, &TraceDepth { steps: 1, width: 0, follows: &|_| true })
    }
}

impl<'a> ReferenceSearch<'a> {
    pub(super) fn file(&self, path: &str) -> Option<&SearchedFile> {
        self.files[self.workspace.position(path)?].as_ref()
    }

    /// `home`, and the files that offer its `name` through any number of re-exports.
    pub(super) fn passing_on(&self, home: &str, name: &str) -> Arc<FxHashSet<&'a str>> {
        self.sources.get((home.to_owned(), name.to_owned()), || {
            let mut pending = Vec::from_iter(self.imports.importers_of(home).next().map(|edge| &*edge.to));
            let (relays, mut found) =
                (self.relays.get_or_init(|| self.read_relays()), FxHashSet::from_iter(pending.clone()));
            while let Some(file) = pending.pop() {
                let passing = relays
                    .get(file)
                    .into_iter()
                    .flatten()
                    .filter(|(_, import)| import.as_ref().is_none_or(|import| import.binds(name)));
                pending.extend(passing.map(|(relay, _)| *relay).filter(|relay| found.insert(relay)));
            }
            found.into()
        })
    }

    fn read_relays(&self) -> Relays<'a> {
        let mut relays = Relays::default();
        for edges in self.imports.edges.chunk_by(|a, b| a.from == b.from) {
            let relay = &*edges[0].from;
            let Some(file) = self.file(relay).filter(|_| self.imports.importers_of(relay).next().is_some()) else {
                continue;
            };
            for import in file.imports() {
                let named = || (!import.is_wildcard).then(|| import.clone());
                self.imports
                    .targets_of(relay, import)
                    .for_each(|target| relays.entry(target).or_default().push((relay, named())));
            }
        }
        relays
    }

    /// The files that hold one of `words`, each with its matches.
    pub(super) fn search<'w>(
        &self,
        words: impl IntoIterator<Item = &'w str>,
        only_code: bool,
    ) -> Vec<(&SearchedFile, Vec<Span>)> {
        let files = self.files.iter().flatten().filter(|file| !only_code || file.language().is_some());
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
        let sources = self.files.par_iter().flatten().filter(|file| file.language().is_some());
        let is_near = |word: &&str| word.len().abs_diff(typed.len()) <= 2 && word.get(..2) == typed.get(..2);
        let words: BTreeSet<&str> =
            sources.flat_map_iter(|file| file.text().split(|c| !is_word(c)).filter(is_near)).collect();
        text::nearest(typed, words).into_iter().map(str::to_owned).collect()
    }
}
