//! The languages that we parse. To add one, write its file and name it in [`LANGUAGES`].

mod c;
mod go;
mod java;
mod javascript;
mod python;
mod rust;

use std::borrow::Cow;

use super::lexer::Lexicon;
use super::outline::{Outline, Site, Symbol};
use crate::code::contracts::conventions::Conventions;
use crate::code::imports::{Files, Importer};
use crate::source::path;

pub static LANGUAGES: [&Language; 6] =
    [&python::PYTHON, &c::C, &rust::RUST, &javascript::JAVASCRIPT, &go::GO, &java::JAVA];

pub struct Language {
    /// `Python`, `C` (with C++), `Rust`, `JavaScript` (with TypeScript), `Go` or `Java`.
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    pub comment_sign: &'static str,
    /// Between the parts of a qualified name.
    pub separator: &'static str,
    pub kinds: NodeKinds,
    pub lexicon: Lexicon,
    pub conventions: Conventions,
    /// The text with what the grammar cannot read turned to spaces, if there is any such.
    prepare: fn(&str) -> Option<String>,
    pub importer: for<'a> fn(&'a Files<'a>) -> Box<dyn Importer<'a> + 'a>,
    /// The grammar for a file extension.
    pub grammar: fn(&str) -> tree_sitter::Language,
    /// The symbols that a node declares.
    pub declare: fn(&Site) -> Vec<Symbol>,
    /// Corrects `is_public` where a file lists its exports apart from their definitions.
    pub apply_exports: fn(&Outline, &mut [Symbol]),
    /// Whether a node can come or go with no change of meaning.
    pub is_layout: fn(&Site) -> bool,
}

/// The names that a grammar gives to its nodes.
pub struct NodeKinds {
    pub comments: &'static [&'static str],
    pub strings: &'static [&'static str],
    pub loops: &'static [&'static str],
    pub calls: &'static [&'static str],
    /// What only layout ends: an indented block, or a `return` before a line break.
    pub ended_by_layout: &'static [&'static str],
    /// Leaves that hold several tokens.
    pub unparsed: &'static [&'static str],
}

impl Language {
    /// `text` as the grammar is shown it, with every offset kept.
    pub fn prepared<'a>(&self, text: &'a str) -> Cow<'a, str> {
        (self.prepare)(text).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    pub fn of(file: &str) -> Option<&'static Self> {
        let extension = path::extension(file);
        LANGUAGES.into_iter().find(|language| language.extensions.contains(&extension))
    }
}

/// Whether a name is written as constants are: `MAX_SPEED`.
fn is_upper_case(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}
