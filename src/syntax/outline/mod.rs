//! A source file parsed with tree-sitter: its tree, its symbols and its tokens.

mod grammar;
mod site;
mod symbol;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::ControlFlow;
use std::sync::Arc;

pub use grammar::{Grammar, NodeKinds};
pub use site::{Site, children, line_of, named_children};
pub use symbol::{Lines, Parameter, ParameterKind, Signature, Symbol, SymbolKind};
pub use tokens::Token;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// A larger file is data, and would take seconds to parse.
const LARGEST_PARSED: usize = 4 << 20;
/// Symbols nested deeper than this belong to the one that holds them.
const DEEPEST_SYMBOL: usize = 32;

/// A parsed file. [`SourceFile`](super::SourceFile) makes it, once.
pub struct Outline {
    pub grammar: &'static Grammar,
    pub text: Arc<String>,
    /// It may hold errors, which are normal in C++.
    tree: Tree,
    /// In the order of the file, so each comes after its parent.
    pub symbols: Vec<Symbol>,
}

impl Outline {
    /// `None` for a file that is too large or too tangled to parse.
    pub(super) fn of(grammar: &'static Grammar, path: &str, text: Arc<String>) -> Option<Self> {
        let tree = parse(grammar, path, &grammar.prepared(&text))?;
        let mut outline = Self { grammar, text, tree, symbols: Vec::new() };
        outline.symbols = outline.find_symbols();
        Some(outline)
    }

    /// The innermost symbol that `line` is part of.
    pub fn enclosing(&self, line: u32) -> Option<&Symbol> {
        let started = &self.symbols[..self.symbols.partition_point(|symbol| symbol.lines.first <= line)];
        let last = started.iter().rfind(|symbol| !symbol.is_assigned_field());
        std::iter::successors(last, |symbol| self.parent(symbol)).find(|symbol| symbol.lines.contains(line))
    }

    /// The outermost symbol that starts on `line`, or whose attributes `line` follows.
    pub fn starting_on(&self, line: u32) -> Option<&Symbol> {
        let next = self.symbols.get(self.symbols.partition_point(|symbol| symbol.lines.first < line));
        let next = next.filter(|symbol| symbol.lines.first == line && !symbol.is_assigned_field());
        next.or_else(|| self.enclosing(line).filter(|symbol| line <= symbol.line))
    }

    /// The symbol that holds `symbol`.
    pub fn parent(&self, symbol: &Symbol) -> Option<&Symbol> {
        symbol.parent.map(|parent| &self.symbols[parent])
    }

    /// The text of `node`.
    pub fn source(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// Visits the nodes in order, each with its ancestors from the root down, without recursion.
    /// `visit` returns whether to go on into the node's children.
    pub fn walk<'t>(&'t self, mut visit: impl FnMut(Node<'t>, &[Node<'t>]) -> bool) {
        let mut cursor = self.tree.walk();
        let mut ancestors = Vec::new();
        loop {
            let node = cursor.node();
            if visit(node, &ancestors) && cursor.goto_first_child() {
                ancestors.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if ancestors.pop().is_none() || !cursor.goto_parent() {
                    return;
                }
            }
        }
    }

    fn find_symbols(&self) -> Vec<Symbol> {
        let mut symbols: Vec<Symbol> = Vec::new();
        // The symbols that hold the current node, each with the depth of its own node.
        let mut open: Vec<(usize, usize)> = Vec::new();
        self.walk(|node, ancestors| {
            open.truncate(open.partition_point(|(depth, _)| *depth < ancestors.len()));
            if !node.is_named() || open.len() >= DEEPEST_SYMBOL {
                return false;
            }
            let owner = open.last().map(|(_, index)| *index);
            let site = Site { node, ancestors, text: &self.text, owner: owner.map(|owner| &symbols[owner]) };
            let declared = (self.grammar.declare)(&site);
            let is_flat = matches!(&declared[..], [only] if only.kind.is_callable() && !(self.grammar.may_nest)(self.source(node)));
if declared.len() == 1 {
                open.push((ancestors.len(), symbols.len()));
            }
            for symbol in declared {
                symbols.push(self.adopt(symbol, owner, &symbols));
}
!is_flat
});
        (self.grammar.apply_exports)(self, &mut symbols);
        for index in 0..symbols.len() {
            symbols[index].is_public &= symbols[index].parent.is_none_or(|parent| symbols[parent].is_public);
        }
        symbols
    }

    /// Completes `symbol` with what follows from its place.
    fn adopt(&self, mut symbol: Symbol, owner: Option<usize>, symbols: &[Symbol]) -> Symbol {
        let Some(written_in) = owner.map(|owner| &symbols[owner]) else { return symbol };
        let is_assigned_field = symbol.kind == SymbolKind::Field && written_in.kind == SymbolKind::Method;
        symbol.parent = if is_assigned_field { written_in.parent } else { owner };
        symbol.is_local = written_in.is_local || written_in.kind.is_callable();
        symbol.is_public &= !symbol.is_local || is_assigned_field;
        if symbol.kind == SymbolKind::Function && written_in.kind.is_type() {
            symbol.kind = SymbolKind::Method;
        }
        if let Some(parent) = symbol.parent {
            let prefix = &symbols[parent].qualified_name;
            symbol.qualified_name = format!("{prefix}{}{}", self.grammar.separator, symbol.qualified_name);
        }
        symbol
    }
}

fn parse(grammar: &Grammar, path: &str, text: &str) -> Option<Tree> {
    if text.len() > LARGEST_PARSED {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&(grammar.parser)(crate::source::path::extension(path))).ok()?;
    // Counted in steps and not in seconds, so that the same input always gives the same answer.
    let mut budget = 1000 + text.len() / 4;
    let mut spend = |_: &ParseState| {
        budget = budget.saturating_sub(1);
        if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut spend)))
}
