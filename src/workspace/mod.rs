//! Questions about all files of one snapshot: where does this text stand, and who refers to this symbol?
//!
//! A [`Workspace`] opens and parses each version of a file at most once, however many analyses ask for it.
//! It states what stands where, and reaches no verdict.

pub mod references;
#[cfg(test)]
mod tests;
mod values;

use std::sync::{Arc, OnceLock};

use globset::GlobSet;
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch};
use rayon::prelude::*;
pub use values::{ValueEdit, same_place_in};

use crate::code::SourceFiles;
use crate::code::diff::FileDiff;
use crate::code::imports::ImportGraph;
use crate::code::packages::Packages;
use crate::source::Comparison;
use crate::syntax::Span;

/// One snapshot with all that was found out about it so far.
pub struct Workspace {
    files: SourceFiles,
    excluded: GlobSet,
    imports: OnceLock<ImportGraph>,
    packages: OnceLock<Arc<Packages>>,
}

impl std::ops::Deref for Workspace {
    type Target = SourceFiles;

    fn deref(&self) -> &SourceFiles {
        &self.files
    }
}

impl Workspace {
    /// `excluded` are the files that the settings leave out of every search.
    pub fn new(files: SourceFiles, excluded: GlobSet) -> Self {
        Self { files, excluded, imports: OnceLock::new(), packages: OnceLock::new() }
    }

    /// Whether the settings leave `file` out.
    pub fn excludes(&self, file: &str) -> bool {
        self.excluded.is_match(file)
    }

    /// The import graph, which is read when it is first asked for.
    pub fn imports(&self) -> &ImportGraph {
        once_in_parallel(&self.imports, || ImportGraph::read(&self.files, &self.excluded))
    }

    /// The packages, which are read when they are first asked for.
    pub fn packages(&self) -> &Arc<Packages> {
        self.packages.get_or_init(|| Arc::new(Packages::read(&self.files)))
    }

    /// Where `words` stand in `files`, in order. Of two that start together, the longer one is found.
    pub fn search<'w>(&self, words: impl IntoIterator<Item = &'w str>, files: &[&str]) -> Vec<Span> {
        let mut words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty() && !word.contains('\n')).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let built = RegexMatcherBuilder::new().fixed_strings(true).line_terminator(Some(b'\n')).build_many(&words);
        match built {
            Ok(matcher) if !words.is_empty() => self.search_with(&matcher, files),
            _ => Vec::new(),
        }
    }

    /// Where a pattern that spans no lines matches in `files`, in order. A file that has no text is passed over.
    pub fn search_with(&self, matcher: &RegexMatcher, files: &[&str]) -> Vec<Span> {
        let searcher = || SearcherBuilder::new().line_number(false).bom_sniffing(false).build();
        let in_file = |searcher: &mut Searcher, path: &&str| {
            let mut matches = MatchSink { matcher, found: Vec::new() };
            // Searching a slice can fail only in the sink, and this one does not.
            let _ = searcher.search_slice(matcher, self.text(path).ok()?.as_bytes(), &mut matches);
            let file = matches.found.first().and_then(|_| self.file(path).ok())?;
            Some(matches.found.into_iter().map(move |bytes| Span { file: file.clone(), bytes }))
        };
        files.par_iter().map_init(searcher, in_file).flatten().flatten_iter().collect()
    }
}

/// Collects every match on each line that the searcher reports.
struct MatchSink<'a> {
    matcher: &'a RegexMatcher,
    found: Vec<std::ops::Range<usize>>,
}

impl Sink for MatchSink<'_> {
    type Error = std::io::Error;

    fn matched(&mut self, _: &Searcher, line: &SinkMatch) -> std::io::Result<bool> {
        let start = line.absolute_byte_offset() as usize;
        self.matcher.find_iter(line.bytes(), |found| {
            self.found.push(start + found.start()..start + found.end());
            true
        })?;
        Ok(true)
    }
}

/// Fills `cell` by work that runs on the thread pool. The cell is not locked meanwhile, because a thread that
/// waits for that work takes up other jobs, and one of those may ask for the same cell.
pub fn once_in_parallel<T>(cell: &OnceLock<T>, work: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = work();
        cell.get_or_init(|| value)
    })
}

/// The two workspaces of a comparison, and the files that differ between them.
pub struct Branch {
    pub comparison: Comparison,
    pub old: Workspace,
    pub new: Arc<Workspace>,
    /// Sorted by path.
    pub diffs: Vec<Arc<FileDiff>>,
}

impl Branch {
    /// Opens both versions of each changed file.
    pub fn new(comparison: Comparison, excluded: &GlobSet) -> Self {
        let [old, new] = SourceFiles::of_sides(&comparison).map(|files| Workspace::new(files, excluded.clone()));
        let diffs = comparison.files.par_iter().map(|change| Arc::new(FileDiff::new(change, &old, &new))).collect();
        Self { comparison, old, new: Arc::new(new), diffs }
    }

    /// The change to the file that is now at `path`, or was deleted there.
    pub fn diff(&self, path: &str) -> Option<&Arc<FileDiff>> {
        Some(&self.diffs[self.diffs.binary_search_by(|diff| diff.path().cmp(path)).ok()?])
    }

    /// The revision that owners and history come from: a branch does not choose its own reviewers.
    pub fn base(&self) -> &str {
        self.comparison.old_commit.as_deref().unwrap_or("HEAD")
    }
}
