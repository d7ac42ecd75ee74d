//! A file without its comments and layout: two versions with equal tokens differ only in looks.

use compact_str::CompactString;
use tree_sitter::Node;

use super::{Outline, Site, line_of};
use crate::syntax::lexer;

/// A word, sign or string of a file.
#[derive(Clone, Debug)]
pub struct Token {
    /// As written, but a plain string always has double quotes.
    pub text: CompactString,
    pub line: u32,
    /// The offset in the file.
    pub start: usize,
}

/// Tokens are equal wherever they stand.
impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Outline {
    /// Leaves out comments, docstrings and what formatters add or remove, such as trailing commas.
    /// What only layout ends, ends with an empty token.
    pub(in crate::syntax) fn tokens(&self) -> Vec<Token> {
        let kinds = &self.grammar.kinds;
        let mut tokens = Vec::with_capacity(self.text.len() / 8);
        let mut open_blocks: Vec<usize> = Vec::new();
        self.walk(|node, ancestors| {
            while open_blocks.pop_if(|depth| *depth >= ancestors.len()).is_some() {
                let end = tokens.last().map(|last: &Token| Token { text: CompactString::default(), ..*last });
                tokens.extend(end);
            }
            let site = Site { node, ancestors, text: &self.text, owner: None };
            let kind = node.kind();
            tokens.pop_if(|last| last.text == "," && closes_list(&site));
            // Go directs its compiler with comments.
            let is_comment = kinds.comments.contains(&kind) && !self.source(node).starts_with("//go:");
            if is_comment || kind == "," && is_optional_comma(&site) || (self.grammar.is_layout)(&site) {
                return false;
            }
            let token = |text| Token { text, line: line_of(node), start: node.start_byte() };
            if node.is_named() && kinds.strings.contains(&kind) {
                tokens.push(token(self.string_text(node)));
                return false;
            }
            if kinds.ended_by_layout.contains(&kind) {
                open_blocks.push(ancestors.len());
            } else if kinds.unparsed.contains(&kind) {
                tokens
                    .extend(lexer::words(self.source(node), &self.grammar.lexicon).map(CompactString::from).map(token));
            } else if node.child_count() == 0 && !matches!(self.source(node), "" | "\n") {
                tokens.push(token(self.source(node).into()));
            }
            true
        });
        tokens
    }

    fn string_text(&self, node: Node) -> CompactString {
        let text = self.source(node);
        match text.split_once('\'').and_then(|(prefix, rest)| Some((prefix, rest.strip_suffix('\'')?))) {
            Some((prefix, content)) if !prefix.contains(['"', '`']) && !content.contains(['"', '\'']) => {
                format!("{prefix}\"{content}\"").into()
            }
            _ => text.into(),
        }
    }
}

/// Whether the node closes a list in which a last comma has no meaning. It has in `(a,)`, which is a tuple.
fn closes_list(site: &Site) -> bool {
    let Some(list) = site.ancestor(1).filter(|_| matches!(site.node.kind(), ")" | "]" | "}" | ">")) else {
        return false;
    };
    let may_be_tuple = list.kind().starts_with("tuple") || list.kind() == "subscript";
    !may_be_tuple || super::named_children(list).len() > 1 + usize::from(list.kind() == "subscript")
}

/// Whether a comma ends an arm of a `match`, or a `where` clause.
fn is_optional_comma(site: &Site) -> bool {
    site.ancestor(1).is_some_and(|parent| {
        parent.end_byte() == site.node.end_byte()
            && !parent.kind().ends_with("_list")
            && parent.kind() != "expression_statement"
    })
}
