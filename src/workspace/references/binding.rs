//! How a name in code stands to a subject.

use crate::source::search::is_word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// The same name for something else.
    Unrelated,
    /// Nothing says either way.
    Unknown,
    /// The name is distinctive, or the file sees the subject's type.
    Possible,
    /// The receiver is named like the subject's type.
    Likely,
    /// Nothing else has the name, or an import that does not resolve names the subject's module.
    Inferred,
    Certain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Defines,
    Overrides,
    Extends,
    Calls,
    Compares,
    Uses,
    Imports,
}

impl Relation {
    pub fn label(self) -> &'static str {
        match self {
            Self::Defines => "defines",
            Self::Overrides => "overrides",
            Self::Extends => "extends",
            Self::Calls => "calls",
            Self::Compares => "compares with",
            Self::Uses => "uses",
            Self::Imports => "imports",
        }
    }
}

/// Whether the text to either side of something on its line tests it.
pub fn is_comparison(before: &str, after: &str) -> bool {
    let before = before.trim_end_matches(|c: char| is_word(c) || ".:\"'`".contains(c)).trim_end();
    let after = after.trim_start_matches(['"', '\'', '`', ' ']);
    ["==", "!=", " is", " is not", "case", "equals(", "when"].iter().any(|sign| before.ends_with(sign))
        || ["==", "!=", "=>", ".equals", "in "].iter().any(|sign| after.starts_with(sign))
        || [" in (", " in [", " in {"].iter().any(|sign| before.contains(sign) && !before.contains("for "))
}
