//! Needs that are written in source files. Whatever their style, they act as markers for themselves and their links.

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tied::CodeTies;
use super::{Marker, MarkerRole};
use crate::source::search::has_word;
use crate::syntax::SourceFile;

pub struct DefinedNeed {
    pub line: u32,
    pub id: CompactString,
    pub title: String,
    pub links: Vec<CompactString>,
    pub is_test: bool,
}

/// What the needs say about code, as opposed to what the code says about needs.
#[derive(Default)]
pub struct DefinedNeeds {
    pub by_file: FxHashMap<Arc<str>, Vec<DefinedNeed>>,
    pub ties: CodeTies,
}

impl DefinedNeeds {
    /// Adds those that `markers` lack. `file` may be another version than the one that the needs were read from.
    pub fn add_markers(&self, file: &SourceFile, markers: &mut Vec<Marker>) {
        self.add_own(file, markers);
        markers.extend(self.ties.markers(file));
        markers.sort_unstable();
        markers.dedup();
    }

    pub fn has_file(&self, file: &str) -> bool {
        self.by_file.contains_key(file) || self.ties.has_file(file)
    }

    fn add_own(&self, file: &SourceFile, markers: &mut Vec<Marker>) {
        let Some((path, needs)) = self.by_file.get_key_value(file.path()) else { return };
        let marked: FxHashSet<(u32, CompactString)> =
            markers.iter().map(|marker| (marker.line, marker.id.clone())).collect();
        let ids: FxHashSet<&CompactString> = marked.iter().map(|(_, id)| id).collect();
        for (need, line) in needs.iter().filter_map(|need| Some((need, need.line_in(file)?))) {
            let role =
                if need.is_test || file.role().is_test() { MarkerRole::Verifies } else { MarkerRole::Implements };
            let links = need
                .links
                .iter()
                .filter(|id| has_word(file.line(line), id) && !marked.contains(&(line, (*id).clone())));
            markers.extend(
                links
                    .chain([&need.id].into_iter().filter(|id| !ids.contains(id)))
                    .map(|id| Marker { is_tentative: true, ..Marker::new(path.clone(), line, id, role) }),
            );
        }
    }
}

impl DefinedNeed {
    /// The line that opens it, which may have moved.
    fn line_in(&self, file: &SourceFile) -> Option<u32> {
        let says = |line: u32| [has_word(file.line(line), &self.id), has_word(file.line(line), &self.title)];
        let mut around =
            (1..file.line_count().max(self.line)).flat_map(|step| [self.line.saturating_sub(step), self.line + step]);
        if says(self.line).contains(&true) { Some(self.line) } else { around.find(|line| says(*line) == [true; 2]) }
    }
}
