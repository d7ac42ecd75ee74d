//! Markers: the places where code names a need.

mod declared;
mod defined;
mod forms;
mod heirs;
pub mod ids;
mod lines;
mod meaning;
mod scan;
mod scope;
mod test_link;
#[cfg(test)]
mod tests;
mod tied;

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;
pub use defined::{DefinedNeed, DefinedNeeds};
pub use heirs::add_heirs;
pub use meaning::counts_indent;
use rayon::prelude::*;
pub use scan::Scanner;
pub use scope::{CodeLine, Covered, Extent, MarkedFile, MarkedScope, guessed_scope, scopes};
pub use test_link::{TestLink, test_links};
pub use tied::{CodeTie, TiedPart};

use crate::source::{Gap, Sighting};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MarkerRole {
    Implements,
    /// Also every marker in a test file whose form says neither.
    Verifies,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Marker {
    pub file: Arc<str>,
    /// Counts from 1.
    pub line: u32,
    pub id: CompactString,
    pub role: MarkerRole,
    /// It may be prose and no ID, so it counts only if a need has this ID.
    pub is_tentative: bool,
    /// The ID is `Package.Name`, so its dot sets off no part.
    pub has_package: bool,
    pub origin: MarkerOrigin,
    pub scope: StatedScope,
    /// The version of the need that it is pinned to.
    pub revision: Option<u32>,
}

impl Marker {
    /// One that is written on `line`, and says no more than the ID.
    pub fn new(file: Arc<str>, line: u32, id: &str, role: MarkerRole) -> Self {
        Self {
            file,
            line,
            id: id.into(),
            role,
            is_tentative: false,
            has_package: false,
            origin: MarkerOrigin::Written,
            scope: StatedScope::Unstated,
            revision: None,
        }
    }
}

/// What a marker itself says that it covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StatedScope {
    Unstated,
    File,
    /// The function or the class that it stands on.
    Symbol,
    /// The next line of code.
    Line,
    /// From its own line to this one.
    UpTo(u32),
    /// One end of a range, until the scanner has paired the two.
    RangeStart,
    RangeEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MarkerOrigin {
    Written,
    /// knockon.toml or the need links the whole file.
    DeclaredFile,
    /// knockon.toml or the need links what starts on the line.
    DeclaredSymbol,
}

/// The markers of a snapshot.
#[derive(Clone, Debug, Default)]
pub struct Markers {
    /// Sorted by file, line and ID.
    pub list: Vec<Marker>,
    /// Files that could not be searched.
    pub gaps: Vec<Gap>,
}

impl Markers {
    /// Holds the markers against the needs: a marker for `ID.part` becomes one for `ID`, and a
    /// tentative one that names no need is dropped. Returns the gap for the others that name none.
    pub fn reconcile(&mut self, is_known: impl Fn(&str) -> bool + Sync) -> Option<Gap> {
        let unknown: Vec<usize> =
            (0..self.list.len()).into_par_iter().filter(|at| !is_known(&self.list[*at].id)).collect();
        let mut strays = Vec::new();
        for at in unknown {
            let marker = &mut self.list[at];
            // The forms that state a scope have no parts.
            match ids::shortened(&marker.id, marker.has_package, &is_known)
                .filter(|_| marker.scope == StatedScope::Unstated)
            {
                Some(need) => {
                    let revision = marker.id.strip_prefix(need).and_then(|rest| rest.strip_prefix('~')?.parse().ok());
                    (marker.id, marker.revision) = (need.into(), revision.or(marker.revision));
                }
                None if marker.is_tentative => marker.id.clear(),
                None => strays.push(marker.clone()),
            }
        }
        self.list.retain(|marker| !marker.id.is_empty());
        self.list.dedup();
        unknown_ids(strays.iter())
    }

    /// The markers of one file.
    pub fn in_file(&self, file: &str) -> &[Marker] {
        let rest = &self.list[self.list.partition_point(|marker| *marker.file < *file)..];
        &rest[..rest.partition_point(|marker| *marker.file == *file)]
    }
}

/// One gap for all of `markers`, which name no need: each ID once, with its first place.
pub fn unknown_ids<'a>(markers: impl Iterator<Item = &'a Marker>) -> Option<Gap> {
    let mut by_id: BTreeMap<&str, (&Marker, usize)> = BTreeMap::new();
    for marker in markers {
        by_id.entry(&marker.id).or_insert((marker, 0)).1 += 1;
    }
    let sighting = |(first, count): (&Marker, usize)| {
        (Sighting { file: first.file.clone(), line: first.line, name: first.id.to_string() }, count - 1)
    };
    (!by_id.is_empty()).then(|| Gap::UnknownMarkers(by_id.into_values().map(sighting).collect()))
}
