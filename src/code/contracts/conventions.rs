//! What a language lets other code depend on.

use crate::source::search::Pattern;
use crate::source::{Snapshot, path};
use crate::syntax::language::Language;

/// The stems of the files that stand for their folder.
pub const INDEXES: [&str; 4] = ["index", "__init__", "mod", "lib"];

/// How far a declaration can move without its users having to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    File,
    Folder,
    Program,
}

pub struct Conventions {
    pub scope: Scope,
    /// A missing type means "not stated", and not "returns nothing".
    pub has_optional_types: bool,
    /// A method can call another without `this`.
    pub implies_receiver: bool,
    /// One whole import statement.
    pub import: Pattern,
    /// An import by which a file offers names that are no symbols of its own.
    pub reexport: Option<Pattern>,
    /// Whether no other package can reach a public name of a file or, with no name, the file by its path.
    pub is_internal: fn(&Snapshot, &str, Option<&str>) -> bool,
}

impl Conventions {
    pub fn of(file: &str) -> Option<&'static Self> {
        Some(&Language::of(file)?.conventions)
    }
}

/// The files called `name` in the folders around `file`, innermost first.
pub fn texts_above<'a>(snapshot: &'a Snapshot, file: &'a str, name: &'a str) -> impl Iterator<Item = String> {
    path::ancestors(path::parent(file))
        .map(|folder| path::join(folder, name))
        .filter(|file| snapshot.contains(file))
        .filter_map(|file| snapshot.text(&file).ok())
}

/// Whether the files beside `file` see its names without an import.
pub fn shares_folder(file: &str) -> bool {
    Conventions::of(file).is_some_and(|conventions| conventions.scope == Scope::Folder)
}

pub fn is_header(file: &str) -> bool {
    path::extension(file).starts_with('h')
}

/// Whether those who import `file` usually see what it imports.
pub fn passes_names_on(file: &str) -> bool {
    is_header(file) || INDEXES.contains(&path::stem(file))
}
