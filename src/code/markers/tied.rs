//! The code that a need names as its own. Each such tie acts as a marker.

use std::sync::Arc;

use compact_str::CompactString;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declared::symbol_lines;
use super::{Marker, MarkerOrigin, MarkerRole, StatedScope};
use crate::code::SourceFiles;
use crate::source::search::is_word;
use crate::source::{Gap, GapKind, path, text};
use crate::syntax::SourceFile;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeTie {
    /// `None` if the keyword is the name of a file, or is to be looked for in all code.
    pub file: Option<Arc<str>>,
    pub part: TiedPart,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TiedPart {
    File,
    /// The first and the last.
    Lines(u32, u32),
    Symbol(String),
    /// The first line that has these words.
    Keyword(String),
}

/// The ties of all needs, each with the ID of its need.
#[derive(Default)]
pub struct CodeTies {
    by_file: FxHashMap<Arc<str>, Vec<(CompactString, TiedPart)>>,
    /// The keywords for which no file is known.
    loose: Vec<(CompactString, String)>,
}

impl CodeTies {
    pub fn add(&mut self, id: &CompactString, tie: &CodeTie) {
        match (&tie.file, &tie.part) {
            (Some(file), part) => self.by_file.entry(file.clone()).or_default().push((id.clone(), part.clone())),
            (None, TiedPart::Keyword(words)) => self.loose.push((id.clone(), words.clone())),
            (None, _) => {}
        }
    }

    pub fn has_file(&self, file: &str) -> bool {
        self.by_file.contains_key(file)
    }

    /// Gives each loose keyword the first file with that name, or else the first that `is_code` and has the words.
    pub(super) fn locate(&mut self, files: &SourceFiles, is_code: impl Fn(&str) -> bool + Sync) {
        let patterns = self.loose.iter().map(|(_, words)| regex::escape(words));
        let Some(keywords) = regex::RegexSet::new(patterns).ok().filter(|keywords| !keywords.is_empty()) else {
            return;
        };
        // Doorstop passes over these suffixes, which its own items have.
        let may_hold = |file: &&String| is_code(file) && !["yml", "yaml"].contains(&path::extension(file));
        let hits = files.files().par_iter().filter(may_hold).flat_map_iter(|file| {
            let text = files.text(file).unwrap_or_default();
            let found =
                keywords.matches(&text).into_iter().filter(|at| keyword_offset(&text, &self.loose[*at].1).is_some());
            Vec::from_iter(found.map(|at| (at, file)))
        });
        let homes: FxHashMap<usize, &String> = hits.collect::<Vec<_>>().into_iter().rev().collect();
        let named: FxHashMap<&str, &String> =
            files.files().iter().rev().map(|file| (path::file_name(file), file)).collect();
        for (at, (id, words)) in std::mem::take(&mut self.loose).into_iter().enumerate() {
            let (file, part) = named
                .get(words.as_str())
                .map_or((homes.get(&at), TiedPart::Keyword(words)), |file| (Some(file), TiedPart::File));
            self.add(&id, &CodeTie { file: file.map(|file| file.as_str().into()), part });
        }
    }

    /// The markers that they stand for in one version of a file.
    pub(super) fn markers(&self, file: &SourceFile) -> Vec<Marker> {
        let role = if file.role().is_test() { MarkerRole::Verifies } else { MarkerRole::Implements };
        let mut markers = Vec::new();
        for (id, part) in self.by_file.get(file.path()).into_iter().flatten() {
            let by_words =
                |words: &str| Vec::from_iter(keyword_offset(file.text(), words).map(|offset| file.line_at(offset)));
            let (lines, scope) = match part {
                TiedPart::File => (vec![1], StatedScope::File),
                TiedPart::Lines(first, last) => (
                    Vec::from_iter(Some(*first).filter(|first| (1..=file.line_count().min(*last)).contains(first))),
                    StatedScope::UpTo(*last),
                ),
                TiedPart::Symbol(name) if file.outline().is_some() => (symbol_lines(file, name), StatedScope::Symbol),
                TiedPart::Symbol(words) | TiedPart::Keyword(words) => (by_words(words), StatedScope::Symbol),
            };
            let origin =
                if *part == TiedPart::File { MarkerOrigin::DeclaredFile } else { MarkerOrigin::DeclaredSymbol };
            markers.extend(lines.into_iter().map(|line| Marker {
                origin,
                scope,
                ..Marker::new(file.path().into(), line, id, role)
            }));
        }
        markers
    }

    /// The gap for those that lead to none of the `declared` markers.
    pub(super) fn unmatched(&self, declared: &[&Marker]) -> Option<Gap> {
        let found: FxHashSet<(&str, &str)> =
            declared.iter().map(|marker| (&*marker.file, marker.id.as_str())).collect();
        let in_files =
            self.by_file.iter().flat_map(|(file, ties)| ties.iter().map(move |(id, _)| (&**file, id.as_str())));
        let loose = self.loose.iter().map(|(id, words)| (words.as_str(), id.as_str()));
        let missing = text::sorted(
            in_files.filter(|tie| !found.contains(tie)).chain(loose).map(|(what, id)| format!("{id} ({what})")),
        );
        let message = format!(
            "{}: the code that the need refers to was not found; correct the reference",
            text::some_of(&missing, 5)
        );
        (!missing.is_empty()).then_some(Gap::Failure(GapKind::UnmatchedLink, message))
    }
}

/// Where `words` first stand in `text` without being part of a longer word.
fn keyword_offset(text: &str, words: &str) -> Option<usize> {
    let is_joined = |at: usize| text[..at].ends_with(is_word) && text[at..].starts_with(is_word);
    text.match_indices(words).map(|(at, _)| at).find(|at| !is_joined(*at) && !is_joined(at + words.len()))
}
