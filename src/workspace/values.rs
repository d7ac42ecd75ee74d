//! The search for a value in every file that people write, and the values that a branch changed.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use grep_regex::RegexMatcherBuilder;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Branch, Workspace};
use crate::code::diff::FileDiff;
use crate::project::manifests;
use crate::source::search::{Pattern, compile, lists};
use crate::source::{path, text};
use crate::syntax::holding::{Handling, Holding, PlaceKind, Sought, holdings};
use crate::syntax::value::{Dimension, Quantity, Value, ValueForm, is_unit_word};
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
            && !lists(DATA, path::extension(file))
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
            let (file, mut is_skipped) = (&spans[0].file, vec![false; spans[0].file.line_count() as usize + 1]);
            for lines in skipped(file.path()) {
                is_skipped
                    .iter_mut()
                    .take(*lines.end() as usize + 1)
                    .skip(*lines.start() as usize)
                    .for_each(|line| *line = true);
            }
            spans
                .iter()
                .map(Span::line)
                .filter(|line| !is_skipped[*line as usize])
                .map(|line| (file.clone(), line))
                .collect::<Vec<_>>()
        };
        let lines: Vec<_> = by_file.flat_map_iter(lines_of).collect();

        let mut by_number: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        // The plain numbers, and the others. A number states only a value of its own sort.
        let mut quantities: [Vec<(usize, &Quantity)>; 2] = Default::default();
        for (position, wanted) in
            values.iter().enumerate().filter_map(|(position, value)| Some((position, value.as_quantity()?)))
        {
            wanted
                .numbers()
                .into_iter()
                .for_each(|number| by_number.entry(number.to_bits()).or_default().push(position));
            quantities[usize::from(wanted.dimension() != Dimension::NONE)].push((position, wanted));
        }
        let may_be = |found: &Quantity| {
            let stated = quantities[usize::from(found.dimension() != Dimension::NONE)]
                .iter()
                .filter(|(_, wanted)| found.states(wanted))
                .map(|(position, _)| position);
            text::sorted(by_number.get(&found.number.abs().to_bits()).into_iter().flatten().chain(stated).copied())
        };
        let read = |sought: Sought| -> Vec<Holding> {
            lines.par_iter().flat_map_iter(|(file, line)| holdings(file, *line, sought)).collect()
        };
        let of_name = |value: &&Value| {
            if let ValueForm::Name(name) = &value.form { read(Sought::Name(name)) } else { Vec::new() }
        };
        let mut all: Vec<Vec<Holding>> = values.iter().map(of_name).collect();
        for holding in read(Sought::Numbers(&|found| !may_be(found).is_empty())) {
            let positions = holding.quantity.as_ref().map(may_be).unwrap_or_default();
            std::iter::repeat_n(holding, positions.len())
                .zip(positions)
                .for_each(|(holding, position)| all[position].push(holding));
        }
        all
    }

    /// The numbers of the product's code and settings, in order: those that a line gives a name to if it `is_promising`,
    /// and on a line that `is_marked` also those that are compared with or have a unit.
    pub fn numbers(
        &self,
        is_marked: impl Fn(&str, u32) -> bool + Sync,
        is_promising: impl Fn(&SourceFile, u32) -> bool + Sync,
    ) -> Vec<Holding> {
        /// A longer file is data.
        const MOST_LINES: u32 = 20_000;
        static NAMES_NUMBER: Pattern = Pattern::new(|| {
            compile(
                r#"(?-u)^\s*\(?-?\d[\w.]*\)?;?\s*$|(?:[\w\s\]"'=!?]=|[:<>{]|\#\s*define|default|(?i:set)\()(?u:.)*?\b\d"#,
            )
        });
        let is_read = |file: &&str| {
            let role = FileRole::of(file);
            let is_setting = role.is_configuration() || lists("json yaml yml toml ini cfg", path::extension(file));
            self.may_hold_values(file)
                && (role.is_source_code() || is_setting || !role.is_prose())
                && !lists("css scss less html htm", path::extension(file))
                && !role.is_tooling()
                && !role.is_test()
                && !role.is_aside()
                && !role.is_vendored()
                && !manifests::is_manifest(file)
                && !manifests::is_lock_file(file)
        };
        let in_file = |file: Arc<SourceFile>| {
            let mut found: Vec<Holding> = Vec::new();
            for line in (1..=file.line_count()).filter(|line| file.line(*line).contains(|c: char| c.is_ascii_digit())) {
                let (is_marked, is_named) = (is_marked(file.path(), line), NAMES_NUMBER.is_match(file.line(line)));
                if is_marked || is_named && is_promising(&file, line) {
                    let is_wanted = |holding: &Holding| match holding.around.handling {
                        Handling::Defines => true,
                        Handling::Checks | Handling::Uses => is_marked,
                        Handling::Calculates => false,
                    };
                    let all = holdings(&file, line, Sought::Numbers(&|number| is_named || number.has_unit()));
                    found.extend(all.into_iter().filter(|holding| {
                        holding.kind <= PlaceKind::Config && is_wanted(holding) && !is_part(holding)
                    }));
                }
            }
            // A key that comes again in the same place belongs to a list of records, and none of them is the setting.
            let key = |holding: &Holding| {
                (holding.around.name.clone(), holding.around.parent.clone(), holding.around.outer.clone())
            };
            let mut starts: FxHashMap<_, Vec<usize>> = FxHashMap::default();
            for holding in found.iter().filter(|holding| holding.kind == PlaceKind::Config) {
                starts.entry(key(holding)).or_default().push(holding.span.bytes.start);
            }
            found.retain(|holding| {
                starts.get(&key(holding)).is_none_or(|starts| starts.first() == starts.last())
                    || holding.span.before().trim_start().starts_with("default ")
            });
            found
        };
        let files = self.own_files().into_par_iter().filter(is_read).map(|file| self.file_or_empty(file));
        files.filter(|file| file.line_count() <= MOST_LINES && !file.is_generated()).flat_map_iter(in_file).collect()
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
                && !self.new.file_or_empty(file).is_bundle()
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

/// Whether the number is not all that its name is given: one of a list or of two choices, or the argument of a call.
fn is_part(holding: &Holding) -> bool {
    let (before, after) = (holding.span.before().trim_end(), holding.span.after().trim_start());
    let is_listed =
        after.strip_prefix(',').is_some_and(|rest| rest.trim_start().starts_with(|c: char| c.is_ascii_digit()))
            && before.ends_with(['{', '(']);
    let is_argument = before.strip_suffix('(').is_some_and(|call| call.ends_with(char::is_alphanumeric))
        && holding.around.name.contains(char::is_lowercase)
        && !holding.quantity.as_ref().is_some_and(Quantity::has_unit);
    holding.around.handling == Handling::Defines && (is_listed || is_argument || before.contains(" ? "))
        || is_operand(holding)
}

/// Whether the number is only the start of an expression: `2 * PERIOD_MS`. A unit or a tick is no such factor.
fn is_operand(holding: &Holding) -> bool {
    let rest = holding.span.after().trim_start_matches([' ', ')']);
    let Some(operand) = ["* ", "/ ", "+ ", "- ", "<< "]
        .iter()
        .find_map(|sign| rest.strip_prefix(sign))
        .or(rest.strip_prefix(['*', '+']))
    else {
        return false;
    };
    let operand = operand.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).next().unwrap_or_default();
    operand != "portTICK_PERIOD_MS"
        && !operand
            .rsplit('.')
            .next()
            .is_some_and(|last| is_unit_word(last) && holding.quantity.as_ref().is_some_and(Quantity::has_unit))
}

/// The number that another version of a file has in the place of `holding`.
pub fn same_place_in(file: &Arc<SourceFile>, holding: &Holding) -> Option<Holding> {
    /// A `default` or a `value` stands this near to its name.
    const RECORD_LINES: u32 = 15;
    const MOST_LINES: usize = 200;
    let (span, name) = (&holding.span, &holding.around.name);
    let stem =
        words(name).last().filter(|(at, word)| *at > 0 && is_unit_word(word)).map_or(&**name, |(at, _)| &name[..at]);
    let reach = if span.line_text().contains(stem) { 0 } else { RECORD_LINES };
    let count = |file: &SourceFile| file.text().matches(span.line_text()).count();
    if reach == 0 && file.path() == span.path() && count(file) >= count(&span.file) {
        return Some(holding.clone());
    }
    let named = file.text().match_indices(stem).take(MOST_LINES).map(|(at, _)| file.line_at(at));
    let lines =
        text::sorted(named.flat_map(|line| line.saturating_sub(reach).max(1)..=file.line_count().min(line + reach)));
    let all = lines.into_iter().flat_map(|line| holdings(file, line, Sought::Numbers(&|_| true)));
    let is_it = |old: &Holding| {
        old.kind == holding.kind
            && old.around.handling == holding.around.handling
            && is_same_place(old, holding)
            && (old.kind != PlaceKind::Config || old.around.parent == holding.around.parent)
    };
    all.filter(is_it).min_by_key(|old| {
        (
            old.quantity.as_ref().map(Quantity::dimension) != holding.quantity.as_ref().map(Quantity::dimension),
            old.around.outer != holding.around.outer,
            old.span.line().abs_diff(span.line()),
            old.span.before().len().abs_diff(span.before().len()),
        )
    })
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
