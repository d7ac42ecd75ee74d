//! What a path and the rules of a language say about a file.
//!
//! A language is one file here, which holds its [`Grammar`], its [`Conventions`], the reader of its imports and
//! their [`Resolver`], and one entry in [`LANGUAGES`]. Code elsewhere asks these fields, never a language's name.

mod bazel;
mod c;
mod compile_commands;
pub mod conventions;
mod go;
mod import;
mod java;
mod javascript;
mod js_runners;
mod layer;
pub mod named_files;
mod node_modules;
mod python;
pub mod resolver;
mod role;
mod rust;
pub mod unparsed;

pub use conventions::Conventions;
pub use import::Import;
pub use layer::Layer;
pub use resolver::EdgeKind;
use resolver::{FileIndex, Resolver};
pub use role::FileRole;

use super::lexer::Region;
use super::outline::Grammar;
use crate::project::manifests::Ecosystem;
use crate::source::path;

/// The languages that we parse.
pub static LANGUAGES: &[&Language] =
    &[&python::PYTHON, &c::C, &rust::RUST, &javascript::JAVASCRIPT, &go::GO, &java::JAVA];

/// A language that we parse, with its dialects: C with C++, JavaScript with TypeScript.
pub struct Language {
    pub extensions: &'static [&'static str],
    pub comment_sign: &'static str,
    /// Where its third-party packages come from.
    pub ecosystems: &'static [Ecosystem],
    /// The file in which a user can say where imports lead, if there is one.
    pub import_configuration: Option<&'static str>,
    pub grammar: Grammar,
    pub conventions: Conventions,
    /// The imports of a text with these comments and strings, in order.
    pub read_imports: fn(&str, &[Region]) -> Vec<Import>,
    pub resolver: for<'a> fn(&'a FileIndex<'a>) -> Box<dyn Resolver<'a> + 'a>,
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Language {
    /// The language of `file`, by its suffix.
    pub fn of(file: &str) -> Option<&'static Self> {
        let extension = path::extension(file);
        LANGUAGES.iter().copied().find(|language| language.extensions.contains(&extension))
    }
}

/// Whether a name is written as constants are: `MAX_SPEED`.
fn is_upper_case(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}
