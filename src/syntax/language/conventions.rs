//! The rules in which languages differ, as far as the analyses ask about them.

use super::Language;
use crate::source::{Snapshot, path};

/// The stems of the files that stand for their folder.
pub const INDEXES: [&str; 4] = ["index", "__init__", "mod", "lib"];

/// How far a declaration can move without its users having to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    File,
    Folder,
    Program,
}

/// The rules of one language. A language states those in which it differs from [`Conventions::USUAL`].
pub struct Conventions {
    pub scope: Visibility,
    /// A missing type means "not stated", and not "returns nothing".
    pub has_optional_types: bool,
    /// A method can call another without `this`.
    pub implies_receiver: bool,
    /// Code can name a thing by its whole path with no import, and an enumeration's members without their type.
    pub has_qualified_paths: bool,
    /// `#if` decides which lines are compiled.
    pub has_preprocessor: bool,
    /// `name=value` in a call passes an argument, and anywhere else it declares a variable.
    pub has_keyword_arguments: bool,
    /// `@name(...)` is code. Elsewhere a marker of that form is written in a comment.
    pub has_decorators: bool,
    /// A comment that starts with `//!` is about what holds it.
    pub has_inner_comments: bool,
    /// Tests are named `a.spec.ts`, and a name that starts with `Test` is none.
    pub calls_tests_specs: bool,
    /// Programs rely on the numbers of the members of an enumeration.
    pub numbers_members: bool,
    /// A `match` has to cover every member of an enumeration.
    pub has_exhaustive_matches: bool,
    /// A type may have a field and a method of one name, and only brackets tell them apart.
    pub keeps_fields_apart: bool,
    /// The methods that run their argument once for each item.
    pub looping_methods: &'static [&'static str],
    /// Whether no other package can reach a public name of a file or, with no name, the file by its path.
    pub is_internal: fn(&Snapshot, &str, Option<&str>) -> bool,
}

impl Conventions {
    pub(super) const USUAL: Self = Self {
        scope: Visibility::File,
        has_optional_types: false,
        implies_receiver: false,
        has_qualified_paths: false,
        has_preprocessor: false,
        has_keyword_arguments: false,
        has_decorators: false,
        has_inner_comments: false,
        calls_tests_specs: false,
        numbers_members: true,
        has_exhaustive_matches: false,
        keeps_fields_apart: false,
        looping_methods: &[],
        is_internal: |_, _, _| false,
    };

    /// Those of the language of `file`.
    pub fn of(file: &str) -> Option<&'static Self> {
        Some(&Language::of(file)?.conventions)
    }
}

/// The files called `name` in the folders around `file`, innermost first.
pub(super) fn texts_above<'a>(
    snapshot: &'a Snapshot,
    file: &'a str,
    name: &'a str,
) -> impl Iterator<Item = std::sync::Arc<String>> {
    path::ancestors(path::parent(file))
        .map(|folder| path::join(folder, name))
        .filter(|file| snapshot.contains(file))
        .filter_map(|file| snapshot.text(&file).ok())
}

/// Whether the files beside `file` see its names without an import.
pub fn shares_folder(file: &str) -> bool {
    Conventions::of(file).is_some_and(|conventions| conventions.scope == Visibility::Folder)
}

/// Whether `file` is a C or C++ header.
pub fn is_header(file: &str) -> bool {
    path::extension(file).starts_with('h')
}

/// Whether those who import `file` usually see what it imports.
pub fn passes_names_on(file: &str) -> bool {
    is_header(file) || INDEXES.contains(&path::stem(file))
}

/// What an import calls `file`: its stem, or its folder's name if it stands for the folder.
pub fn module_name(file: &str) -> &str {
    if INDEXES.contains(&path::stem(file)) { path::file_name(path::parent(file)) } else { path::stem(file) }
}

/// Whether a compiler refuses `file` if it names something that is gone.
pub fn is_compiled(file: &str) -> bool {
    Conventions::of(file).is_some_and(|conventions| !conventions.has_optional_types)
}
