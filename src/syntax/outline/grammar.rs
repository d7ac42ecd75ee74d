//! What a language tells the outline about itself.

use std::borrow::Cow;

use super::{Outline, Site, Symbol};
use crate::syntax::lexer::Lexicon;

/// How the files of a language are split up and parsed.
pub struct Grammar {
    /// Between the parts of a qualified name.
    pub separator: &'static str,
    pub kinds: NodeKinds,
    pub lexicon: Lexicon,
    /// The text with what the parser cannot read turned to spaces, if there is any such.
    pub prepare: fn(&str) -> Option<String>,
    /// The parser for a file extension.
    pub parser: fn(&str) -> tree_sitter::Language,
    /// The symbols that a node declares.
    pub declare: fn(&Site) -> Vec<Symbol>,
    /// Whether a function with this text may declare a symbol. The nodes of any other are not visited.
    pub may_nest: fn(&str) -> bool,
    /// Corrects `is_public` where a file lists its exports apart from their definitions.
    pub apply_exports: fn(&Outline, &mut [Symbol]),
    /// Whether a node can come or go with no change of meaning.
    pub is_layout: fn(&Site) -> bool,
}

impl Grammar {
    /// `text` as the parser is shown it, with every offset kept.
    pub fn prepared<'a>(&self, text: &'a str) -> Cow<'a, str> {
        (self.prepare)(text).map_or(Cow::Borrowed(text), Cow::Owned)
    }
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
