//! The change to one file: its two versions, the lines that differ, and how much the difference matters.
//!
//! Every analysis of a branch starts from the same [`FileDiff`]s, so all of them agree on whether an edit
//! only touches comments, tests or more.

mod additive;
mod conditions;
mod marked;
mod passage;
mod side;

use std::sync::OnceLock;

pub use marked::{Marked, MarkedDiff, Touch};
pub use passage::{ChangedPassage, Patch};
use rustc_hash::FxHashSet;
pub use side::DiffSide;

use super::SourceFiles;
use crate::source::{FileChange, FileChangeKind, Gap, Hunk, hunks};
use crate::syntax::language::unparsed;
use crate::syntax::outline::Lines;

/// Aligning lines is quadratic at worst; beyond this many, a line is new if the old stretch has it nowhere.
const MOST_LINES_ALIGNED: usize = 10_000;

/// How much an edit to the content of a file matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Comments and layout.
    Cosmetic,
    /// Test functions, and nothing that they share.
    TestsOnly,
    /// Code that is compiled for tests alone, such as a helper in a Rust `tests` module.
    TestSupport,
    /// All that was there still does what it did.
    Additive,
    Behaviour,
}

/// Both versions of a changed file. A side that is absent is an empty file.
pub struct FileDiff {
    pub change: FileChange,
    pub old: DiffSide,
    pub new: DiffSide,
    effect: OnceLock<Effect>,
    lines: OnceLock<LineDiff>,
}

/// The stretches of lines that differ, and what follows from them for the lines of the new side.
struct LineDiff {
    hunks: Vec<Hunk>,
    /// The lines whose text the branch wrote, and did not just move.
    fresh: Vec<u32>,
    /// The lines whose code the branch wrote or moved.
    written: Vec<u32>,
    /// The lines before which it only took code away.
    cut: Vec<u32>,
}

impl FileDiff {
    /// Opens both versions. Everything else is worked out when it is first asked for.
    pub fn new(change: &FileChange, old: &SourceFiles, new: &SourceFiles) -> Self {
        Self {
            old: DiffSide::new(old, &change.old_path, change.kind != FileChangeKind::Added),
            new: DiffSide::new(new, &change.path, change.kind != FileChangeKind::Deleted),
            change: change.clone(),
            effect: OnceLock::new(),
            lines: OnceLock::new(),
        }
    }

    /// The new path; for a deleted file, the old one.
    pub fn path(&self) -> &str {
        &self.change.path
    }

    /// The old side and the new one.
    pub fn sides(&self) -> [&DiffSide; 2] {
        [&self.old, &self.new]
    }

    /// The gap, if a side could not be read. A binary file gives none.
    pub fn unreadable(&self) -> Option<Gap> {
        self.sides().into_iter().filter_map(DiffSide::error).find(|error| !error.is_binary()).map(Gap::unreadable)
    }

    /// How much the edit to the content matters. This parses both sides.
    pub fn effect(&self) -> Effect {
        *self.effect.get_or_init(|| {
            let is_readable = self.old.error().is_none() && self.new.error().is_none();
            if is_readable && self.old.tokens() == self.new.tokens() {
                Effect::Cosmetic
            } else if is_readable
                && self.old.tokens_outside_test_functions().eq(self.new.tokens_outside_test_functions())
            {
                Effect::TestsOnly
            } else if is_readable && self.old.product_tokens().eq(self.new.product_tokens()) {
                Effect::TestSupport
            } else if self.change.kind == FileChangeKind::Added || is_readable && self.only_adds() {
                Effect::Additive
            } else {
                Effect::Behaviour
            }
        })
    }

    /// The effect on those who import the file, who notice that it moved or went whatever it holds.
    pub fn effect_on_importers(&self) -> Effect {
        match self.change.kind {
            FileChangeKind::Modified if self.is_compared_whole() && self.old.text() != self.new.text() => {
                Effect::Behaviour
            }
            FileChangeKind::Modified | FileChangeKind::Added => self.effect(),
            FileChangeKind::Deleted | FileChangeKind::Renamed => Effect::Behaviour,
        }
    }

    /// Whether it is a text or the data of a test, in which spaces and what looks like a comment may matter.
    fn is_compared_whole(&self) -> bool {
        let role = self.new.role();
        role.is_sample_data() && !role.is_source_code()
            || unparsed::comment_sign(self.path()).is_none()
                && (role.is_test()
                    || role.is_prose() && !unparsed::is_diagram(self.path())
                    || self.path().ends_with(".snap"))
    }

    /// The stretches of lines that differ in more than indentation, as positions that count from 0.
    pub fn hunks(&self) -> &[Hunk] {
        &self.lines().hunks
    }

    /// Whether the branch wrote the text of a line of the new side, be it code, a comment or prose.
    pub fn is_fresh(&self, line: u32) -> bool {
        self.lines().fresh.binary_search(&line).is_ok()
    }

    /// The lines of the new side whose code the branch wrote, in order.
    pub fn written(&self) -> &[u32] {
        &self.lines().written
    }

    /// Whether [`Self::written`] has `line`.
    pub fn wrote(&self, line: u32) -> bool {
        self.written().binary_search(&line).is_ok()
    }

    /// Whether the branch edited code within some lines of the new side.
    pub fn touches(&self, lines: Lines) -> bool {
        let has_one_from = |list: &[u32], from: u32| {
            list.get(list.partition_point(|line| *line < from)).is_some_and(|line| *line <= lines.last)
        };
        has_one_from(self.written(), lines.first) || has_one_from(&self.lines().cut, lines.first + 1)
    }

    fn lines(&self) -> &LineDiff {
        self.lines.get_or_init(|| {
            let [old, new] = self.sides().map(|side| side.text().lines().map(str::trim).collect::<Vec<_>>());
            let [old_code, new_code] = self.sides().map(|side| side.code().lines().map(str::trim).collect::<Vec<_>>());
            let hunks = hunks(&old, &new, MOST_LINES_ALIGNED);
            let removed: FxHashSet<&str> = hunks.iter().flat_map(|(gone, _)| &old[gone.clone()]).copied().collect();
            let (mut fresh, mut written, mut cut) = (Vec::new(), Vec::new(), Vec::new());
            for (gone, come) in &hunks {
                let [before, after] = [&old_code[gone.clone()], &new_code[come.clone()]]
                    .map(|code| code.iter().filter(|line| !line.is_empty()).collect::<FxHashSet<_>>());
                let number = |at: usize| at as u32 + 1;
                fresh.extend(come.clone().filter(|at| !removed.contains(new[*at])).map(number));
                written.extend(
                    come.clone()
                        .filter(|at| after.contains(&new_code[*at]) && !before.contains(&new_code[*at]))
                        .map(number),
                );
                if after.len() < before.len() && after.is_subset(&before) {
                    cut.push(number(come.start));
                }
            }
            LineDiff { hunks, fresh, written, cut }
        })
    }
}
