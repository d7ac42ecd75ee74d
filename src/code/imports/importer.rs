//! What a language provides to have its imports read, and what it is given for that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::EdgeKind;
use crate::source::{Gap, Snapshot, path};

/// Reads the imports of one language. It is made once for a snapshot, and used on all threads.
pub trait Importer<'a>: Sync {
    fn read(&self, file: &'a str, text: &str, imports: &mut Imports<'a>);
}

/// What one file imports. Places are offsets in its text.
#[derive(Default)]
pub struct Imports<'a> {
    pub(super) written: Vec<(usize, &'a str, EdgeKind)>,
    pub(super) implied: Vec<(&'a str, &'a str, EdgeKind)>,
    pub(super) external: Vec<(usize, String)>,
    pub(super) unresolved: Vec<(usize, String)>,
    /// A test runner would find tests in the file.
    pub is_test: bool,
}

impl<'a> Imports<'a> {
    pub fn file(&mut self, offset: usize, to: &'a str, kind: EdgeKind) {
        self.written.push((offset, to, kind));
    }

    pub fn implied(&mut self, from: &'a str, to: &'a str, kind: EdgeKind) {
        self.implied.push((from, to, kind));
    }

    pub fn external(&mut self, offset: usize, package: &str) {
        self.external.extend((!package.is_empty()).then(|| (offset, package.to_owned())));
    }

    pub fn unresolved(&mut self, offset: usize, name: &str) {
        self.unresolved.push((offset, name.to_owned()));
    }
}

/// The files that an import can lead to.
pub struct Files<'a> {
    pub snapshot: &'a Snapshot,
    /// Without build output and what is excluded. Sorted.
    pub own: Vec<&'a str>,
    all: FxHashSet<&'a str>,
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
    gaps: std::sync::Mutex<Vec<Gap>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, own: Vec<&'a str>) -> Self {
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

    pub fn get(&self, path: &str) -> Option<&'a str> {
        self.all.get(path).copied()
    }

    pub fn at(&self, folder: &str, relative: &str) -> Option<&'a str> {
        self.get(&path::join(folder, relative))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        !self.snapshot.files_under(folder).is_empty()
    }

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
    pub fn configuration<T>(&self, file: &str, parse: impl FnOnce(&str) -> anyhow::Result<T>) -> Option<T> {
        match self.snapshot.data(file).map(|text| parse(&text)) {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(error)) => self.invalid(file, &error),
            Err(error) => self.report(Gap::unreadable(&error)),
        }
        None
    }

    pub fn invalid(&self, file: &str, error: &dyn std::fmt::Display) {
        let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
        self.report(Gap::new(
            "invalid_manifest",
            format!("{file}: not valid ({cause}), so some imports may be missing; correct it"),
        ));
    }

    pub(super) fn report(&self, gap: Gap) {
        self.gaps.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push(gap);
    }

    pub(super) fn take_gaps(&self) -> Vec<Gap> {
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
