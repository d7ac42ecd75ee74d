//! The search for a value in every file that people write, and the values that a branch changed.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use grep_regex::RegexMatcherBuilder;
use rayon::prelude::*;

use super::{Branch, Workspace};
use crate::code::diff::FileDiff;
use crate::project::manifests;
use crate::source::{path, text};
use crate::syntax::holding::{Holding, PlaceKind, Sought, holdings};
use crate::syntax::value::{Quantity, Value, ValueForm, is_unit_word};
use crate::syntax::wording::words;
use crate::syntax::{FileRole, SourceFile, Span};

/// Lists of measurements and pictures in text hold every number.
const DATA: &str = "csv tsv log ipynb snap patch diff hex dat svg drawio excalidraw";

impl Workspace {
    /// Whether a value in `file` can be a place to update. History, test data and knockon's own records are none.
    pub fn may_hold_values(&self, file: &str) -> bool {
        let role = FileRole::of(file);
        let is_record = file.starts_with(".knockon/") || file.starts_with(".pharaoh/") || file.ends_with("needs.json");
        !is_record
            && !role.is_chronicle()
            && !role.is_sample_data()
            && !role.is_generated()
            && !crate::source::search::lists(DATA, path::extension(file))
    }

    /// For each of `values`, what may be that value, in order. All are searched for in one pass over the files.
    /// `skipped` gives the lines of a file that are left out. A number in another unit is among them if it is right in some unit, and the caller has to compare.
    pub fn holdings(
        &self,
        values: &[&Value],
        skipped: impl Fn(&str) -> Vec<RangeInclusive<u32>> + Sync,
    ) -> Vec<Vec<Holding>> {
        let patterns = text::sorted(values.iter().flat_map(|value| value.patterns()));
        let built = RegexMatcherBuilder::new().multi_line(true).line_terminator(Some(b'\n')).build_many(&patterns);
        let Some(matcher) = built.ok().filter(|_| !values.is_empty()) else { return vec![Vec::new(); values.len()] };
        let files: Vec<&str> = self.own_files().into_par_iter().filter(|file| self.may_hold_values(file)).collect();
        let mut lines = self.search_with(&matcher, &files);
        lines.dedup_by(|next, span| {
            next.path() == span.path() && !span.file.text()[span.bytes.start..next.bytes.start].contains('\n')
        });
        let by_file = lines.par_chunk_by(|a, b| a.path() == b.path()).filter(|spans| !spans[0].file.is_generated());
        let lines_of = |spans: &[Span]| {
            let skipped = skipped(spans[0].path());
            let lines = spans.iter().map(|span| (span.file.clone(), span.line()));
            lines.filter(|(_, line)| !skipped.iter().any(|lines| lines.contains(line))).collect::<Vec<_>>()
        };
        let lines: Vec<_> = by_file.flat_map_iter(lines_of).collect();

        let numbers: Vec<Vec<f64>> =
            values.iter().map(|value| value.as_quantity().map(Quantity::numbers).unwrap_or_default()).collect();
        let may_be = |found: &Quantity, value: usize| {
            values[value].as_quantity().is_some_and(|wanted| found.states(wanted))
                || numbers[value].contains(&found.number.abs())
        };
        let read = |sought: Sought| -> Vec<Holding> {
            lines.par_iter().flat_map_iter(|(file, line)| holdings(file, *line, sought)).collect()
        };
        let with_numbers = read(Sought::Numbers(&|found| (0..values.len()).any(|value| may_be(found, value))));
        let of_value = |(position, value): (usize, &&Value)| match &value.form {
            ValueForm::Name(name) => read(Sought::Name(name)),
            ValueForm::Quantity(_) => {
                let is_it = |holding: &&Holding| holding.quantity.as_ref().is_some_and(|found| may_be(found, position));
                with_numbers.iter().filter(is_it).cloned().collect()
            }
        };
        values.iter().enumerate().map(of_value).collect()
    }
}

/// A value in code or configuration that a branch replaced by another.
pub struct ValueEdit {
    pub old: Holding,
    pub new: Holding,
}

impl Branch {
    /// The values that the branch replaced. The same quantity in another unit or notation is no edit.
    pub fn value_edits(&self) -> Vec<ValueEdit> {
        let is_read = |diff: &&Arc<FileDiff>| {
            let (file, role) = (diff.path(), diff.new.role());
            self.new.may_hold_values(file)
                && !self.new.excludes(file)
                && !role.is_vendored()
                && !role.is_prose()
                && !diff.new.is_generated()
                && !manifests::is_manifest(file)
                && !diff.old.text().is_empty()
                && !diff.new.text().is_empty()
        };
        self.diffs.par_iter().filter(is_read).flat_map_iter(|diff| self.edits_in(diff)).collect()
    }

    fn edits_in(&self, diff: &FileDiff) -> Vec<ValueEdit> {
        /// A longer stretch is a rewrite or a table, in which lines cannot be paired by their look.
        const MOST_LINES: usize = 200;
        let files = [self.old.file_or_empty(&diff.change.old_path), self.new.file_or_empty(diff.path())];
        let read = |file: &Arc<SourceFile>, lines: &Range<usize>| {
            let lines = lines.clone().take(MOST_LINES).map(|line| line as u32 + 1);
            let all = lines
                .flat_map(|line| [Sought::Numbers(&|_| true), Sought::Keys].map(|sought| holdings(file, line, sought)));
            all.flatten().filter(|holding| holding.kind != PlaceKind::Prose).collect::<Vec<_>>()
        };
        let mut edits = Vec::new();
        for (gone, come) in diff.hunks().iter().filter(|(gone, come)| !gone.is_empty() && !come.is_empty()) {
            let (mut before, mut after) = (read(&files[0], gone), read(&files[1], come));
            before.retain(|old| {
                after
                    .iter()
                    .position(|new| is_same_place(old, new) && is_equal(old, new))
                    .map(|kept| after.remove(kept))
                    .is_none()
            });
            for old in before {
                edits.extend(
                    after
                        .iter()
                        .position(|new| is_same_place(&old, new))
                        .map(|at| ValueEdit { old, new: after.remove(at) }),
                );
            }
        }
        edits
    }
}

/// Whether both are named alike, apart from their units.
fn is_same_place(old: &Holding, new: &Holding) -> bool {
    let label = |holding: &Holding| -> Vec<String> {
        let named = words(&holding.around.label).map(|(_, word)| word.to_lowercase());
        named.filter(|word| !is_unit_word(word) && !word.starts_with(char::is_numeric)).collect()
    };
    // A key that stands before its value is no value itself.
    let is_key = |holding: &Holding| {
        holding.quantity.is_none() && holding.span.after().get(1..).is_some_and(|rest| rest.starts_with(':'))
    };
    old.quantity.is_some() == new.quantity.is_some() && !is_key(old) && !is_key(new) && label(old) == label(new)
}

fn is_equal(old: &Holding, new: &Holding) -> bool {
    match (&old.quantity, &new.quantity) {
        (Some(old), Some(new)) => old.equals(new) || old.could_be_written_as(new) || new.could_be_written_as(old),
        _ => old.text == new.text,
    }
}
