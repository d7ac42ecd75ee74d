//! What a branch changed in the things that others use, and which of these changes break them.
//!
//! These are not breaking:
//!
//! - a new optional parameter or overload, a wider parameter type, a narrower return type, a first annotation, another
//!   spelling of a type (`Optional[str]` for `str | None`), a renamed template parameter or include guard, a derive in
//!   place of an `impl`;
//! - a member that a base type still has, and a name, route or key that only moved; a name that a Python module's
//!   `__getattr__` still serves is listed as deprecated;
//! - a private name. A public name that no other package can reach counts only if a caller was left behind: in a
//!   program that is no library, a Python `_module`, a private Rust module, Go's `internal/`, a C source file beside
//!   headers, what an npm package's `index` does not export, the path of a module behind that `index`, generated code,
//!   and handlers that a framework calls.
//!
//! One cause is one entry, with the other names in `alike[]`: a renamed namespace, or four or more names that moved
//! together or went with their file.

pub mod across;
mod breach;
mod callers;
mod causes;
mod demands;
mod elements;
mod migrations;
mod modifiers;
mod module;
mod release;
mod signatures;
mod spelled;
mod symbols;
mod traits;
mod types;

use std::ops::RangeInclusive;

pub use breach::{Breach, BreachRule, Modifier, Noun};
pub use callers::settle;
pub use release::mark_released;
pub use spelled::in_code;

use super::changed::ReviewedFile;
use crate::source::Evidence;
use crate::workspace::Workspace;
use crate::workspace::references::Definition;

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

/// How the users of something are recognised.
#[derive(Clone, Debug)]
pub enum Usage {
    /// By its name in code that can see it.
    Symbol {
        /// The name at the top of its file: its own, or that of its type.
        top: String,
        /// What its users name: itself, or its type.
        definition: Box<Definition>,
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

/// One change to something that others use.
#[derive(Clone, Debug)]
pub struct ApiChange {
    pub file: String,
    /// Where it was before the change.
    pub old_file: String,
    /// For something removed, the line that it had.
    pub line: u32,
    pub symbol: String,
    pub noun: Noun,
    pub verb: Verb,
    pub before: String,
    pub after: String,
    /// Empty if it breaks nobody. The first names the rule.
    pub breaches: Vec<Breach>,
    /// What its users must write.
    pub word: String,
    pub usage: Usage,
    /// Nothing outside the repository is known to use it, so it counts only if a caller here was left behind.
    pub is_internal: bool,
    /// It belongs to a version that promises stability, or is a route or a schema.
    pub is_released: bool,
    pub callers: Vec<Evidence>,
    /// Further symbols that break for the same cause.
    pub alike: Vec<String>,
}

impl ApiChange {
    /// For a symbol, the name at the top of its file; else its word.
    pub fn top(&self) -> &str {
        if let Usage::Symbol { top, .. } = &self.usage { top } else { &self.word }
    }

    /// Whether it is a symbol or a module.
    pub fn is_code(&self) -> bool {
        matches!(self.usage, Usage::Symbol { .. } | Usage::Module)
    }

    /// The rule by which it breaks its users, if it does.
    pub fn rule(&self) -> Option<BreachRule> {
        self.breaches.first().map(BreachRule::from)
    }

    /// Whether it breaks its users by one of `rules`.
    pub fn is_by(&self, rules: &[BreachRule]) -> bool {
        self.rule().is_some_and(|rule| rules.contains(&rule))
    }

    fn new(edit: &ReviewedFile, noun: Noun, symbol: &str, verb: Verb, line: u32) -> Self {
        Self {
            file: edit.change.path.clone(),
            old_file: edit.change.old_path.clone(),
            line,
            symbol: symbol.to_owned(),
            noun,
            verb,
            before: String::new(),
            after: String::new(),
            breaches: Vec::new(),
            word: String::new(),
            usage: Usage::Unknown,
            is_internal: false,
            is_released: false,
            callers: Vec::new(),
            alike: Vec::new(),
        }
    }
}

/// The candidates, which [`settle`] sifts once their users are known.
pub fn find(edits: &[ReviewedFile], workspace: &Workspace) -> Vec<ApiChange> {
    let is_known = |edit: &&ReviewedFile| {
        edit.sides().iter().all(|side| side.parse_error().is_none()) && edit.unreadable().is_none()
    };
    let edits: Vec<&ReviewedFile> = edits.iter().filter(|edit| edit.place.is_product).filter(is_known).collect();
    let mut changes = symbols::compare(&edits, workspace);
    changes.extend(elements::compare(&edits));
    changes.extend(edits.iter().flat_map(|edit| migrations::destructive(edit)));
    changes.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    changes
}
