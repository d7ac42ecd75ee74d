//! How a language finds the files that its imports lead to, and what it is given for that.
//!
//! The import graph in `code::imports` makes one [`Resolver`] for each language, and collects their [`Targets`].

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Import;
use crate::source::{Gap, Snapshot, path};
use crate::syntax::lexer::Region;

/// How one file comes to depend on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    Import,
    /// Within one Go or Java package, or between a Rust module and one above or below it: no import is
    /// needed, or a cycle is normal.
    Module,
    /// From a header to the source file that stands behind it, or from a Rust type to its `impl`.
    Implementation,
    /// A file that is loaded by its path or by a test runner: data, a worker, a mock, a snapshot, a set-up file.
    Resource,
    /// From a test to a `conftest.py` above it, or to what only the tests inside a source file load.
    Fixture,
    /// Through a ROS 2 `package.xml`.
    Package,
}

/// A file whose imports are to be resolved.
pub struct ImportingFile<'a, 't> {
    pub file: &'a str,
    pub text: &'t str,
    pub regions: &'t [Region],
    pub imports: &'t [Import],
}

/// Resolves the imports of one language. It is made once for a snapshot, and used on all threads.
pub trait Resolver<'a>: Sync {
    /// Adds all that a file depends on, by its imports or by a convention of the language.
    fn resolve(&self, file: ImportingFile<'a, '_>, targets: &mut Targets<'a>);
}

/// What one file depends on. Places are offsets in its text.
#[derive(Default)]
pub struct Targets<'a> {
    pub written: Vec<(usize, &'a str, EdgeKind)>,
    pub implied: Vec<(&'a str, &'a str, EdgeKind)>,
    /// The files that it is taken to depend on if no code names them.
    pub unless_named: Vec<(&'a str, EdgeKind)>,
    pub external: Vec<(usize, String)>,
    pub unresolved: Vec<(usize, String)>,
    /// A test runner would find tests in the file.
    pub is_test: bool,
}

impl<'a> Targets<'a> {
    /// Notes that the text at `offset` leads to the file `to`.
    pub(super) fn file(&mut self, offset: usize, to: &'a str, kind: EdgeKind) {
        self.written.push((offset, to, kind));
    }

    /// Notes a dependency that no line states.
    pub(super) fn implied(&mut self, from: &'a str, to: &'a str, kind: EdgeKind) {
        self.implied.push((from, to, kind));
    }

    /// Notes the import of another package.
    pub(super) fn external(&mut self, offset: usize, package: &str) {
        if !package.is_empty() {
            self.external.push((offset, package.to_owned()));
        }
    }

    /// Notes an import that looks local and leads to no single file.
    pub(super) fn unresolved(&mut self, offset: usize, name: &str) {
        self.unresolved.push((offset, name.to_owned()));
    }
}

/// The files that an import can lead to.
pub struct FileIndex<'a> {
    pub snapshot: &'a Snapshot,
    /// Without build output and what is excluded. Sorted.
    pub own: Vec<&'a str>,
    all: FxHashSet<&'a str>,
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
    gaps: std::sync::Mutex<Vec<Gap>>,
}

impl<'a> FileIndex<'a> {
    /// `own` are the files of `snapshot` that the project itself keeps.
    pub fn new(snapshot: &'a Snapshot, own: Vec<&'a str>) -> Self {
        let mut by_name: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        own.iter().for_each(|file| by_name.entry(path::file_name(file)).or_default().push(file));
        Self {
            snapshot,
            own,
            all: snapshot.files().iter().map(String::as_str).collect(),
            by_name,
            gaps: Default::default(),
        }
    }

    pub(super) fn get(&self, path: &str) -> Option<&'a str> {
        self.all.get(path).copied()
    }

    /// The file at `relative`, as seen from `folder`.
    pub fn at(&self, folder: &str, relative: &str) -> Option<&'a str> {
        self.get(&path::join(folder, relative))
    }

    pub(super) fn has_folder(&self, folder: &str) -> bool {
        !self.snapshot.files_under(folder).is_empty()
    }

    /// The files that a workspace path with wildcards matches.
    pub(super) fn matching(&self, pattern: &str) -> Vec<&'a str> {
        let fixed = pattern.split(['*', '?', '[', '{']).next().unwrap_or_default();
        let candidates = self.snapshot.files_under(path::parent(fixed));
        let Some(glob) = candidates.first().and_then(|_| path_glob(pattern)) else {
            return Vec::from_iter(self.get(pattern));
        };
        candidates.iter().map(String::as_str).filter(|file| glob.is_match(file)).collect()
    }

    /// The own files with that name, in any folder.
    pub fn named(&self, name: &str) -> &[&'a str] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The files whose last path components are `suffix`.
    pub fn ending_with(&self, suffix: &str) -> Vec<&'a str> {
        let ends = |file: &&str| file.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        self.named(path::file_name(suffix)).iter().copied().filter(ends).collect()
    }

    /// The files with `extension`, by their folder.
    pub fn by_folder(&self, extension: &str) -> FxHashMap<&'a str, Vec<&'a str>> {
        let mut folders: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        let files = self.own.iter().filter(|file| path::extension(file) == extension);
        files.for_each(|file| folders.entry(path::parent(file)).or_default().push(file));
        folders
    }

    /// What `parse` makes of a configuration file. A failure becomes a gap.
    pub fn configuration<T>(&self, file: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        match self.snapshot.large_text(file).map(|text| parse(&text)) {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(error)) => self.report(Gap::invalid_manifest(file, &error)),
            Err(error) => self.report(Gap::unreadable(&error)),
        }
        None
    }

    /// Notes a gap in reading the imports.
    pub fn report(&self, gap: Gap) {
        self.gaps.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push(gap);
    }

    /// The gaps that were noted, in no order.
    pub fn take_gaps(&self) -> Vec<Gap> {
        std::mem::take(&mut self.gaps.lock().unwrap_or_else(std::sync::PoisonError::into_inner))
    }
}

/// The one of `candidates` that shares more folders with `file` than any other does.
pub fn nearest<'a>(file: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let shared = |other: &str| path::parent(file).split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count();
    let most = candidates.iter().map(|other| shared(other)).max()?;
    let mut best = candidates.iter().filter(|other| shared(other) == most);
    best.next().copied().filter(|_| best.next().is_none())
}

/// The matcher for a workspace path with wildcards, of which only `**` spans folders; `None` if it has none.
pub fn path_glob(pattern: &str) -> Option<GlobMatcher> {
    let is_glob = pattern.contains(['*', '?', '[', '{']) && pattern.len() <= path::LONGEST_GLOB;
    Some(GlobBuilder::new(is_glob.then_some(pattern)?).literal_separator(true).build().ok()?.compile_matcher())
}
