//! The part of `diff` that gives each changed need its Change Document.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sides::Sides;
use crate::cli::assess::MarkedCode;
use crate::cli::{Settings, assess};
use crate::code::markers;
use crate::code::markers::{Marker, Scanner};
use crate::impact::need_change::{Assessment, Index, Subject};
use crate::impact::need_diff::Edits;
use crate::record::signoff::{SignOffs, Signed};
use crate::report::change::CodeSearch;
use crate::source::{Comparison, Gap};

pub fn marked_code(sides: &Sides, has_targets: bool, settings: &Settings) -> Result<MarkedCode> {
    let is_known = |id: &str| sides.new_needs.has_id(id) || sides.old_needs.has_id(id);
    if has_targets {
        MarkedCode::search(settings, sides.head(), &sides.new_needs, is_known)
    } else {
        Ok(MarkedCode::none(CodeSearch::Done))
    }
}

pub fn assess<'a>(
    index: &'a Index,
    subjects: Vec<Subject<'a>>,
    edits: &Edits,
    marked: &'a MarkedCode,
    sides: &Sides,
    settings: &Settings,
    gaps: &mut Vec<Gap>,
) -> Result<Vec<Assessment<'a>>> {
    let mut assessments = assess::assess(index, subjects, settings);
    marked.add_to(&mut assessments, sides.head());
    assess::quote_broken_links(&mut assessments, sides.head());
    edits.mark_updated(&mut assessments, &settings.config);
    // Building a scanner compiles its patterns, which a change with no marked code can do without.
    let has_code = assessments.iter().any(|assessment| !assessment.code.is_empty());
    if let Some(comparison) = sides.comparison().filter(|_| has_code) {
        mark_updated_code(
            &mut assessments,
            comparison,
            &Scanner::new(&settings.config.code, &sides.old_needs.reference_markers())?,
        );
    }
    let sign_offs = SignOffs::read(sides.head(), gaps);
    for assessment in &mut assessments {
        sign_offs.apply(assessment, assessment.subject.position >= sides.new_needs.needs.len(), &settings.config);
    }
    gaps.extend(marked.markers.gaps.iter().cloned());
    Ok(assessments)
}

/// Marked code is updated if the old version of its file had no such text under a marker.
fn mark_updated_code(assessments: &mut [Assessment], comparison: &Comparison, scanner: &Scanner) {
    let old_paths: FxHashMap<&str, &str> =
        comparison.files.iter().map(|file| (file.path.as_str(), file.old_path.as_str())).collect();
    let mut old_texts: FxHashMap<&str, FxHashSet<String>> = FxHashMap::default();
    for item in assessments.iter_mut().flat_map(|assessment| &mut assessment.code) {
        let Some(old_path) = old_paths.get(&*item.marker.file) else { continue };
        let old = old_texts.entry(old_path).or_insert_with(|| {
            let found = scanner.text(old_path, &comparison.old.text(old_path).unwrap_or_default());
            let scopes = markers::scopes(&comparison.old, &found.iter().collect::<Vec<&Marker>>());
            scopes.iter().map(|covered| Signed::code(String::new(), &covered.scope).hash).collect()
        });
        item.verdict.updated = !item.verdict.rule.outlasts_an_edit()
            && !old.contains(&Signed::code(String::new(), &item.covered.scope).hash);
    }
}
