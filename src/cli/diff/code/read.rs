//! Reads what the analysis of the code needs, and tells what could not be read.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Branch, CodeAnalysis};
use crate::code::diff::{Edit, Effect};
use crate::code::junit::Case;
use crate::code::markers::{Marker, Markers, Origin, Role, Scanner};
use crate::code::{comments, imports, junit, markers, paths};
use crate::impact::affected_tests::Requirement;
use crate::needs::Need;
use crate::source;
use crate::source::{FileChange, FileChangeKind, Gap, ReadError, text};
use crate::syntax::language::Language;

pub fn scanner(branch: &Branch) -> Result<Scanner> {
    let scanner = Scanner::new(&branch.settings.config.code, &branch.new_needs.reference_markers())?;
    Ok(if branch.settings.pharaoh.codelinks == Some(false) { scanner.declared_only() } else { scanner })
}

/// The cases of all `files`; `None` if there are no files.
pub fn reports(branch: &Branch, files: &[PathBuf], gaps: &mut Vec<Gap>) -> Result<Option<Vec<Case>>> {
    let mut cases = Vec::new();
    for file in files {
        let label = branch.settings.disk.label(file);
        let read = junit::read(&label, &source::read_named_file(file)?)?;
        if read.is_empty() {
            gaps.push(Gap::new(
                "empty_report",
                format!("{label}: the report has no test case; check that the tests ran"),
            ));
        }
        cases.extend(read);
    }
    Ok((!files.is_empty()).then_some(cases))
}

/// The markers of the new side. A need that is written in a source file is one too, whatever its style.
pub fn markers(branch: &Branch, scanner: &Scanner) -> Markers {
    let mut markers = scanner.snapshot(&branch.comparison.new);
    markers.reconcile(|id| branch.new_needs.has_id(id));
    let is_unmarked = |need: &&Need| {
        scanner.reads_markers
            && paths::is_source_code(&need.place.file)
            && markers.in_file(&need.place.file).iter().all(|marker| marker.id != need.id)
    };
    let marker = |need: &Need| Marker {
        file: need.place.file.clone(),
        line: need.place.line,
        id: need.id.clone(),
        role: if need.kind.contains("test") { Role::Verifies } else { Role::Implements },
        is_tentative: false,
        origin: Origin::Written,
    };
    let defined: Vec<Marker> = branch.new_needs.needs.iter().filter(is_unmarked).map(marker).collect();
    markers.list.extend(defined);
    markers.list.sort();
    markers
}

/// The old and the new text; empty where the file is not there.
pub fn texts(branch: &Branch, change: &FileChange) -> Result<(String, String), ReadError> {
    let old = if change.kind == FileChangeKind::Added {
        String::new()
    } else {
        branch.comparison.old.text(&change.old_path)?
    };
    let new = if change.kind == FileChangeKind::Deleted {
        String::new()
    } else {
        branch.comparison.new.text(&change.path)?
    };
    Ok((old, new))
}

pub fn edits(
    branch: &Branch,
    changes: &[&FileChange],
    scanner: &Scanner,
    markers: &Markers,
    gaps: &mut Vec<Gap>,
) -> Vec<Edit> {
    let edit = |change: &&FileChange| {
        if !scanner.searches(&change.old_path) && !scanner.searches(&change.path) {
            return Ok(Edit::opaque(change));
        }
        let (old, new) = texts(branch, change)?;
        let was_searched = change.kind != FileChangeKind::Added && scanner.searches(&change.old_path);
        let mut before = Markers {
            list: if was_searched { scanner.text(&change.old_path, &old) } else { Vec::new() },
            gaps: Vec::new(),
        };
        before.reconcile(|id| branch.old_needs.has_id(id));
        Ok(Edit::new(change, (&old, &before.list), (&new, markers.in_file(&change.path))))
    };
    let edits: Vec<Result<Edit, ReadError>> = changes.par_iter().map(edit).collect();
    let errors = edits.iter().filter_map(|edit| edit.as_ref().err());
    gaps.extend(errors.filter(|error| !error.is_binary()).map(Gap::unreadable));
    edits.into_iter().zip(changes).map(|(edit, change)| edit.unwrap_or_else(|_| Edit::opaque(change))).collect()
}

/// What may hide a test or a requirement of this change.
pub fn gaps(branch: &Branch, code: &CodeAnalysis, edits: &[Edit], requirements: &[Requirement]) -> Vec<Gap> {
    let changed: FxHashSet<&str> = edits.iter().map(|edit| edit.change.path.as_str()).collect();
    let in_earnest = edits.iter().filter(|edit| edit.effect != Effect::Cosmetic).map(|edit| edit.change.path.as_str());
    let language = |file: &str| Language::of(file).map(|language| language.name);
    let languages: FxHashSet<_> = in_earnest.clone().filter_map(language).collect();
    let mut unresolved: Vec<_> = code
        .imports
        .unresolved
        .iter()
        .filter(|import| language(&import.file).is_some_and(|name| languages.contains(name)))
        .collect();
    unresolved.sort_by_key(|import| !changed.contains(&*import.file));
    let mut gaps = [&code.imports.gaps[..], &code.markers.gaps].concat();
    gaps.extend(imports::unresolved_gap(unresolved));
    let unparsed: Vec<&str> = in_earnest.filter(|file| comments::is_unparsed_program(file)).collect();
    if !unparsed.is_empty() {
        let message = format!(
            "the language of {} is not parsed, so tests and breaking changes may be missing; look for them by hand",
            text::some_of(&unparsed, 5)
        );
        gaps.push(Gap::new("unsupported_language", message));
    }
    if !branch.new_needs.needs.is_empty() {
        let listed: FxHashSet<&str> = requirements.iter().map(|requirement| requirement.id.as_str()).collect();
        let relevant = code
            .markers
            .list
            .iter()
            .filter(|marker| changed.contains(&*marker.file) || listed.contains(marker.id.as_str()));
        gaps.extend(markers::unknown_ids(relevant.filter(|marker| !branch.new_needs.has_id(&marker.id))));
    }
    if branch.settings.pharaoh.codelinks == Some(false) && !languages.is_empty() {
        let message = "markers were not read, so requirements may be missing; set `enabled = true` under [pharaoh.codelinks] in pharaoh.toml";
        gaps.push(Gap::new("codelinks_off", message));
    }
    if branch.settings.fail_on.contains(&super::FailOn::Regression)
        && requirements.iter().any(|requirement| requirement.before.is_none())
    {
        gaps.push(Gap::new(
            "no_base_results",
            "no regression can be found without test results of both sides; pass --junit and --junit-base",
        ));
    }
    gaps.sort();
    gaps.dedup();
    gaps
}
