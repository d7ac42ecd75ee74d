//! What a language is shown of a node, and the helpers with which it describes a symbol.

use tree_sitter::Node;

use super::{Lines, Parameter, Signature, Symbol, SymbolKind};
use crate::source::text;

/// How many attributes and comments before a symbol are looked at; each step back is slow.
const MOST_LEADING: usize = 100;

/// A node in its surroundings.
pub struct Site<'a> {
    pub node: Node<'a>,
    /// From the root down.
    pub ancestors: &'a [Node<'a>],
    pub text: &'a str,
    /// The innermost symbol around the node.
    pub owner: Option<&'a Symbol>,
}

impl<'a> Site<'a> {
    /// The parent for 1, the grandparent for 2.
    pub fn ancestor(&self, steps: usize) -> Option<Node<'a>> {
        self.ancestors.get(self.ancestors.len().checked_sub(steps)?).copied()
    }

    pub fn ancestor_kind(&self, steps: usize) -> &'a str {
        self.ancestor(steps).map_or("", |node| node.kind())
    }

    pub fn owner_kind(&self) -> Option<SymbolKind> {
        self.owner.map(|owner| owner.kind)
    }

    pub fn in_function(&self) -> bool {
        self.owner_kind().is_some_and(SymbolKind::is_callable)
    }

    pub fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a child, on one line.
    pub fn field(&self, node: Node, name: &str) -> Option<String> {
        node.child_by_field_name(name).map(|child| text::collapse(self.source(child)))
    }

    /// The node with the unbroken run of ancestors around it that are of one of `kinds`.
    pub fn wrapped_in(&self, kinds: &[&str]) -> Node<'a> {
        *self.ancestors.iter().rev().take_while(|node| kinds.contains(&node.kind())).last().unwrap_or(&self.node)
    }

    /// A private symbol that takes up `whole`.
    pub fn symbol(&self, kind: SymbolKind, name: Node, whole: Node) -> Symbol {
        let end = whole.end_position();
        let first = line_of(whole);
        // A preprocessor line includes its line end.
        let last = (end.row as u32 + u32::from(end.column > 0)).max(first);
        let (line, lines) = (line_of(name), Lines { first, last });
        Symbol { kind, line, lines, bytes: whole.byte_range(), ..Symbol::default() }.named(self.source(name))
    }

    /// The signature of `callable`, whose list is its `parameters` field.
    pub fn signature(
        &self,
        callable: Node<'a>,
        returns: Option<String>,
        read: impl FnMut(Node<'a>) -> Vec<Parameter>,
    ) -> Signature {
        let list = callable.child_by_field_name("parameters").map(named_children).unwrap_or_default();
        let is_async = children(callable).iter().any(|child| child.kind() == "async");
        Signature { parameters: list.into_iter().flat_map(read).collect(), returns, is_async }
    }
}

impl Symbol {
    pub fn named(self, name: &str) -> Self {
        let name = text::collapse(name);
        Self { qualified_name: name.clone(), name, ..self }
    }

    /// Takes in the decorators or attributes that stand directly before `node` as nodes of their own.
    pub fn with_leading(mut self, site: &Site, node: Node, kind: &str) -> Self {
        let before = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling).take(MOST_LEADING);
        let leading = before.take_while(|node| node.is_extra() || node.kind() == kind).filter(|node| !node.is_extra());
        for attribute in leading {
            self.attributes.push(text::collapse(site.source(attribute)));
            self.bytes.start = self.bytes.start.min(attribute.start_byte());
            self.lines.first = self.lines.first.min(line_of(attribute));
        }
        self.attributes.reverse();
        self
    }
}

/// The line on which `node` starts, counted from 1.
pub fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

/// Without comments.
pub fn named_children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}
