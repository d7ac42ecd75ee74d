//! Both sides of a changed file, and what kind of edit lies between them.

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag};

use super::places::Place;
use crate::code::contracts::Version;
use crate::source::search::{Pattern, compile};
use crate::source::{FileChange, FileChangeKind};
use crate::syntax::outline::Lines;

/// Finding the shortest edit is quadratic; beyond this many lines, a line is new if the old side has it nowhere.
const MOST_LINES_ALIGNED: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Comments, layout or documentation.
    Cosmetic,
    /// All that was there still does what it did.
    Additive,
    Behaviour,
}

pub struct Edit {
    pub file: FileChange,
    pub place: Place,
    pub old: Version,
    pub new: Version,
    pub effect: Effect,
    /// The lines of the new side that the branch wrote, in order.
    written: Vec<u32>,
    /// The lines of the new side before which the branch only took lines away, in order.
    cut: Vec<u32>,
}

impl Edit {
    pub fn new(file: FileChange, place: Place, old: Version, new: Version) -> Self {
        let [before, after] = [&old, &new].map(|side| side.code.lines().map(str::trim).collect::<Vec<_>>());
        let (mut written, mut cut) = (Vec::new(), Vec::new());
        if before.len() + after.len() > MOST_LINES_ALIGNED {
            let known: FxHashSet<&str> = before.into_iter().collect();
            written.extend((1..).zip(after).filter(|(_, line)| !known.contains(line)).map(|(number, _)| number));
        } else {
            for step in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
                let lines = step.new_range();
                match step.tag() {
                    DiffTag::Equal => {}
                    DiffTag::Delete => cut.push(lines.start as u32 + 1),
                    _ => written.extend(lines.filter(|at| !after[*at].is_empty()).map(|at| at as u32 + 1)),
                }
            }
        }
        let mut edit = Self { file, place, old, new, effect: Effect::Behaviour, written, cut };
        // Only its content tells a schema from the settings of a tool.
        edit.place.is_product |=
            super::files::is_schema(&edit) && !edit.path().starts_with('.') && !super::places::is_aside(edit.path());
        edit.place.is_product &= !edit.only_names_release();
        Self { effect: edit.find_effect(), ..edit }
    }

    pub fn path(&self) -> &str {
        &self.file.path
    }

    pub fn is_migration(&self) -> bool {
        static STEP: Pattern = Pattern::new(|| compile(r"\b(?:def|function|async|exports\.)\s*up(?:grade)?\b"));
        super::files::is_named_as_migration(self.path())
            || self.path().contains("migrations/") && STEP.is_match(&self.new.bare)
    }

    pub fn wrote(&self, line: u32) -> bool {
        self.written.binary_search(&line).is_ok()
    }

    /// Whether the branch edited some lines of the new side.
    pub fn touches(&self, lines: Lines) -> bool {
        let first_from = |list: &[u32], from: u32| list.get(list.partition_point(|line| *line < from)).copied();
        [first_from(&self.written, lines.first), first_from(&self.cut, lines.first + 1)]
            .into_iter()
            .flatten()
            .any(|line| line <= lines.last)
    }

    pub fn net_lines(&self) -> i64 {
        self.new.text.lines().count() as i64 - self.old.text.lines().count() as i64
    }

    fn find_effect(&self) -> Effect {
        let [before, after] = [&self.old, &self.new].map(|side| side.tokens.iter().map(|(_, hash)| *hash));
        if before.eq(after) && !self.old.is_opaque && !self.new.is_opaque {
            Effect::Cosmetic
        } else if self.file.kind == FileChangeKind::Added || self.only_adds() {
            Effect::Additive
        } else {
            Effect::Behaviour
        }
    }

    /// Whether all that the branch wrote is the number of a release.
    fn only_names_release(&self) -> bool {
        static RELEASE: Pattern = Pattern::new(|| {
            compile(r#"(?i)(\b__version__\b[^=\n]*= *["'])[^"'\n]*|(\bversion\b[^=\n]*= *["'])v?\d+\.\d+\.\d+[\w.+-]*"#)
        });
        self.written.len() == 1
            && self
                .new
                .code
                .lines()
                .nth(self.written[0] as usize - 1)
                .is_some_and(|line| line.to_lowercase().contains("version"))
            && RELEASE.replace_all(&self.old.code, "$1$2") == RELEASE.replace_all(&self.new.code, "$1$2")
    }
}
