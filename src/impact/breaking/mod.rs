//! What a branch changed in the things that others use, and which of these changes break them.

pub mod across;
mod callers;
mod elements;
mod mentions;
mod migrations;
mod modifiers;
mod module;
mod signatures;
mod symbols;
mod types;

use std::ops::RangeInclusive;

pub use callers::external_uses;
use rustc_hash::FxHashSet;

use super::review::{Edit, Inputs};
use crate::code::contracts::conventions;
use crate::code::contracts::conventions::{Conventions, INDEXES, Scope};
use crate::source::Evidence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Added,
    Changed,
    Removed,
    Deprecated,
    /// Only what it does changed, not how it is used.
    Reworked,
}

impl Verb {
    pub fn label(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed | Self::Reworked => "changed",
            Self::Removed => "removed",
            Self::Deprecated => "deprecated",
        }
    }
}

/// Why a change breaks its users.
#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: &'static str,
    pub reason: String,
    pub migration: String,
}

impl Breach {
    fn new(rule: &'static str, reason: impl Into<String>, migration: impl Into<String>) -> Self {
        Self { rule, reason: reason.into(), migration: migration.into() }
    }
}

/// How the users of something are recognised.
#[derive(Clone, Debug)]
pub enum Usage {
    /// By its name in code that can see it.
    Symbol {
        /// The name at the top of its file: its own, or that of its type.
        top: String,
        /// The functions of its file that return that type, whose callers need not name it.
        makers: Vec<String>,
        /// How many arguments it takes now, if only calls are concerned.
        arguments: Option<RangeInclusive<usize>>,
    },
    /// By an import of the file.
    Module,
    /// By the path of this route.
    Route(String),
    Key,
    /// By its name in a file that also names its owner.
    Field {
        owner: String,
    },
    /// Not at all.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub file: String,
    /// Where it was before the change.
    pub old_file: String,
    /// For something removed, the line that it had.
    pub line: u32,
    pub symbol: String,
    /// `function`, `route`, `field` and so on.
    pub noun: &'static str,
    pub verb: Verb,
    pub before: String,
    pub after: String,
    pub breach: Option<Breach>,
    /// What its users must write.
    pub word: String,
    pub usage: Usage,
    /// Nothing outside the repository is known to use it, so it counts only if a caller here was left behind.
    pub is_internal: bool,
    pub callers: Vec<Evidence>,
}

impl Change {
    /// For a symbol, the name at the top of its file; else its word.
    pub fn top(&self) -> &str {
        if let Usage::Symbol { top, .. } = &self.usage { top } else { &self.word }
    }

    pub fn is_code(&self) -> bool {
        matches!(self.usage, Usage::Symbol { .. } | Usage::Module)
    }

    pub fn is_by(&self, rules: &[&str]) -> bool {
        self.breach.as_ref().is_some_and(|breach| rules.contains(&breach.rule))
    }

    fn new(edit: &Edit, noun: &'static str, symbol: &str, verb: Verb, line: u32) -> Self {
        Self {
            file: edit.file.path.clone(),
            old_file: edit.file.old_path.clone(),
            line,
            symbol: symbol.to_owned(),
            noun,
            verb,
            before: String::new(),
            after: String::new(),
            breach: None,
            word: String::new(),
            usage: Usage::Unknown,
            is_internal: false,
            callers: Vec::new(),
        }
    }
}

/// The candidates, which [`super::Brief::of`] settles once their users are known.
pub fn find(edits: &[Edit]) -> Vec<Change> {
    let is_known = |edit: &&Edit| edit.old.gap.is_none() && edit.new.gap.is_none();
    let edits: Vec<&Edit> = edits.iter().filter(is_known).filter(|edit| edit.place.is_product).collect();
    let mut changes = symbols::compare(&edits);
    changes.extend(elements::compare(&edits));
    changes.extend(edits.iter().flat_map(|edit| migrations::destructive(edit)));
    changes.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    changes
}

/// Adds the callers that the branch left as they were, and drops what turns out to harm nobody.
pub fn settle(changes: &mut Vec<Change>, inputs: &Inputs) {
    changes.retain_mut(|change| {
        if change.breach.is_none() {
            return !change.is_internal;
        }
        if callers::is_inherited(change, inputs) {
            return false;
        }
        change.callers = callers::left_behind(change, inputs);
        !change.is_internal || !change.callers.is_empty()
    });
    // C and C++ state a signature twice; the header speaks for both.
    let is_c =
        |change: &Change| Conventions::of(&change.file).is_some_and(|conventions| conventions.scope == Scope::Program);
    let is_header = |change: &Change| conventions::is_header(&change.file);
    let declared: FxHashSet<String> =
        changes.iter().filter(|change| is_header(change)).map(|change| change.word.clone()).collect();
    changes
        .retain(|change| is_header(change) || !change.is_code() || !is_c(change) || !declared.contains(&change.word));
}
