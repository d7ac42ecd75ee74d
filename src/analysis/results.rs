//! The test reports that a caller hands in.

use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::project::ProjectState;
use crate::code::junit::{Case, Results};
use crate::code::markers::{Marker, MarkerOrigin, MarkerRole, Markers, TestLink};
use crate::code::{junit, markers};
use crate::source;
use crate::source::{Gap, text};

impl ProjectState<'_> {
    /// The cases of all `files`; `None` if there are no files.
    pub(super) fn test_reports(&self, files: &[PathBuf], gaps: &mut Vec<Gap>) -> Result<Option<Vec<Case>>> {
        let mut cases = Vec::new();
        for file in files {
            let label = self.analyser.disk.label(file);
            let read = junit::read(&label, &source::read_named_file(file)?)?;
            if read.is_empty() {
                gaps.push(Gap::EmptyReport { file: label });
            }
            cases.extend(read);
        }
        Ok((!files.is_empty()).then_some(cases))
    }

    /// Those of the `failed` cases, which no marker claims, that are not the run of an unmarked test either.
    pub(super) fn unmatched_failures(&self, failed: &[usize], results: &Results, markers: &Markers) -> Option<Gap> {
        let (new, imports) = (&self.workspace, self.workspace.imports());
        let (files, words): (Vec<_>, Vec<_>) = failed.iter().map(|index| results.clues(*index)).unzip();
        let found = new.search(text::sorted(words.concat()), &Vec::from_iter(imports.tests()));
        let whole_file = |file: &str| Marker {
            origin: MarkerOrigin::DeclaredFile,
            ..Marker::new(file.into(), 1, "", MarkerRole::Verifies)
        };
        let candidates =
            text::sorted(files.concat().into_iter().chain(found.iter().map(|span| span.path())).map(whole_file));
        let mut tests = markers::test_links(new, &Vec::from_iter(&candidates));
        markers::add_heirs(&mut tests, new, imports);
        // In a file with no marker, it does not matter which test failed.
        let runs = |test: &TestLink| {
            if markers.in_file(&test.marker.file).is_empty() { results.of(test) } else { results.by_name(test) }
        };
        let matched: FxHashSet<usize> = tests.iter().flat_map(runs).collect();
        let cases = text::sorted(
            failed.iter().filter(|index| !matched.contains(index)).map(|index| results.cases[*index].label()),
        );
        (!cases.is_empty()).then_some(Gap::UnmatchedFailures { cases })
    }
}
