//! What may hide a test or a requirement of a change to code.

use rustc_hash::FxHashSet;

use super::CodeChange;
use crate::code::diff::{Effect, MarkedDiff};
use crate::code::junit::Results;
use crate::code::markers::{Marker, MarkerOrigin, MarkerRole, Markers, TestLink};
use crate::code::{imports, markers};
use crate::impact::affected_tests::{Requirement, is_requirement};
use crate::needs::Name;
use crate::source::{Gap, Sighting, text};
use crate::syntax::language::{Language, unparsed};

impl CodeChange<'_> {
    pub(super) fn gaps(&self, markers: &Markers, edits: &[MarkedDiff], requirements: &[Requirement]) -> Vec<Gap> {
        let imports = self.branch.new.imports();
        let changed: FxHashSet<&str> = edits.iter().map(|edit| edit.path()).collect();
        let in_earnest =
            edits.iter().filter(|edit| edit.effect_on_importers() != Effect::Cosmetic).map(|edit| edit.path());
        let mut languages: Vec<_> = in_earnest.clone().filter_map(Language::of).collect();
        languages.dedup();
        let is_concerned =
            |import: &&Sighting| Language::of(&import.file).is_some_and(|language| languages.contains(&language));
        let mut unresolved: Vec<_> = imports.unresolved.iter().filter(is_concerned).collect();
        unresolved.sort_by_key(|import| !changed.contains(&*import.file));
        let mut gaps = [&imports.gaps[..], &markers.gaps].concat();
        gaps.extend(imports::unresolved_gap(unresolved));
        let files: Vec<String> = in_earnest.filter(|file| unparsed::is_program(file)).map(str::to_owned).collect();
        if !files.is_empty() {
            gaps.push(Gap::UnsupportedLanguage { files });
        }

        if self.project.analyser.pharaoh.codelinks == Some(false) && !languages.is_empty() {
            gaps.push(Gap::CodelinksOff);
        }
        if self.request.expects_base_results && requirements.iter().any(|requirement| requirement.before.is_none()) {
            gaps.push(Gap::NoBaseResults);
        }
        Gap::sort(&mut gaps);
        gaps
    }

    /// The markers that name no need, in the changed files or with one of the IDs that the change has `reached`.
    pub(super) fn unknown_markers(&self, markers: &Markers, edits: &[MarkedDiff], reached: &[Name]) -> Option<Gap> {
        let changed: FxHashSet<&str> = edits.iter().map(|edit| edit.path()).collect();
        let relevant = markers
            .list
            .iter()
            .filter(|marker| changed.contains(&*marker.file) || reached.binary_search(&marker.id).is_ok());
        markers::unknown_ids(relevant.filter(|marker| !is_requirement(&self.project.needs, &marker.id)))
    }

    /// Those of the `failed` cases, which no marker claims, that are not the run of an unmarked test either.
    pub(super) fn unmatched_failures(&self, failed: &[usize], results: &Results, markers: &Markers) -> Option<Gap> {
        let (new, imports) = (&self.branch.new, self.branch.new.imports());
        let (files, words): (Vec<_>, Vec<_>) = failed.iter().map(|index| results.clues(*index)).unzip();
        let found = new.search(text::sorted(words.concat()), &Vec::from_iter(imports.tests()));
        let whole_file = |file: &str| Marker {
            file: file.into(),
            line: 1,
            id: Name::default(),
            role: MarkerRole::Verifies,
            is_tentative: false,
            has_package: false,
            origin: MarkerOrigin::DeclaredFile,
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
