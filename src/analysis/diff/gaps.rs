//! What may hide a test or a requirement of a change to code.

use rustc_hash::FxHashSet;

use super::CodeChange;
use crate::code::diff::{Effect, MarkedDiff};
use crate::code::markers::Markers;
use crate::code::{imports, markers};
use crate::impact::affected_tests::{Requirement, is_requirement};
use crate::needs::Name;
use crate::source::{Gap, Sighting};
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
}
