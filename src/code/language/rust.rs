//! Rust.

use tree_sitter::Node;

use super::{Language, NodeKinds};
use crate::code::lexer::{self, Lexicon, Region};
use crate::code::outline::{Parameter, ParameterKind, Signature, Site, Symbol, SymbolKind, children};

pub static RUST: Language = Language {
    name: "Rust",
    extensions: &["rs"],
    separator: "::",
    kinds: NodeKinds {
        comments: &["line_comment", "block_comment"],
        strings: &["string_literal", "raw_string_literal"],
        loops: &["for_expression", "while_expression", "loop_expression"],
        calls: &["call_expression", "macro_invocation"],
        indented_blocks: &[],
        unparsed: &[],
    },
    lexicon: Lexicon { openers: b"/\"'", region_at },
    prepare: |_| None,
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    declare: |site| declare(site).into_iter().collect(),
    apply_exports: |_, _| {},
    is_layout: |_| false,
};

fn region_at(text: &[u8], at: usize) -> Option<Region> {
    match text[at..] {
        [b'/', b'*', ..] => Region::comment(at..nested_comment_end(text, at)),
        [b'/', ..] => lexer::slash_comment(text, at),
        [b'"', ..] => {
            let hashes = text[..at].iter().rev().take_while(|byte| **byte == b'#').count();
            Region::string(
                at..match lexer::word_before(text, at - hashes) {
                    b"r" | b"br" | b"cr" => lexer::after(text, at + 1, &[b"\"", &text[at - hashes..at]].concat()),
                    _ => lexer::string_end(text, at, b"\"", true),
                },
            )
        }
        [_, b'\\' | 0x80.., ..] | [_, _, b'\'', ..] => lexer::quoted(text, at),
        // A lifetime.
        _ => None,
    }
}

fn nested_comment_end(text: &[u8], mut at: usize) -> usize {
    let mut depth = 0;
    while at < text.len() {
        match text[at..] {
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
    text.len()
}

fn declare(site: &Site) -> Option<Symbol> {
    let node = site.node;
    let kind = match node.kind() {
        "function_item" | "function_signature_item" => SymbolKind::Function,
        "struct_item" | "union_item" => SymbolKind::Class,
        "enum_item" => SymbolKind::Enum,
        "enum_variant" => SymbolKind::Member,
        "trait_item" => SymbolKind::Interface,
        "field_declaration" => SymbolKind::Field,
        "const_item" | "static_item" => SymbolKind::Constant,
        "macro_definition" => SymbolKind::Macro,
        "type_item" | "associated_type" => SymbolKind::Type,
        "mod_item" => SymbolKind::Module,
        "impl_item" => SymbolKind::Implementation,
        _ if matches!(site.ancestor_kind(1), "use_list" | "use_declaration") => return reexport(site),
        _ => return None,
    };
    let name = node.child_by_field_name(if kind == SymbolKind::Implementation { "type" } else { "name" })?;
    let name = name.child_by_field_name("type").unwrap_or(name);
    let mut symbol = site.symbol(kind, name, node).with_leading(site, node, "attribute_item");
    let mut attributes = symbol.attributes.iter().filter_map(|attribute| attribute.split(['(', ']']).next());
    symbol.is_test = attributes.any(|name| name.ends_with("test") || name.ends_with("test_case"));
    symbol.is_public = is_pub(site, node) || is_public_by_place(site, &symbol);
    match kind {
        SymbolKind::Function => {
            (symbol.signature, symbol.is_prototype) = (Some(signature(site)), node.kind() != "function_item")
        }
        SymbolKind::Type => symbol.value = site.field(node, "type"),
        SymbolKind::Member => (symbol.value, symbol.type_name) = (site.field(node, "value"), site.field(node, "body")),
        SymbolKind::Implementation => symbol.type_name = site.field(node, "trait"),
        _ => (symbol.value, symbol.type_name) = (site.field(node, "value"), site.field(node, "type")),
    }
    Some(symbol)
}

fn is_pub(site: &Site, node: Node) -> bool {
    node.child(0).is_some_and(|first| site.source(first) == "pub")
}

/// What takes no `pub` of its own.
fn is_public_by_place(site: &Site, symbol: &Symbol) -> bool {
    let inherits = |owner: &Symbol| match owner.kind {
        SymbolKind::Implementation => owner.type_name.is_some(),
        kind => matches!(kind, SymbolKind::Interface | SymbolKind::Enum | SymbolKind::Member),
    };
    symbol.kind == SymbolKind::Implementation
        || site.owner.is_some_and(inherits)
        || symbol.attributes.iter().any(|attribute| attribute.starts_with("#[macro_export"))
}

fn reexport(site: &Site) -> Option<Symbol> {
    let name = match site.node.kind() {
        "identifier" => site.node,
        "scoped_identifier" => site.node.child_by_field_name("name")?,
        "use_as_clause" => site.node.child_by_field_name("alias")?,
        _ => return None,
    };
    site.ancestors
        .iter()
        .rev()
        .take(64)
        .find(|node| node.kind() == "use_declaration")
        .filter(|node| is_pub(site, **node))?;
    Some(Symbol { is_public: true, ..site.symbol(SymbolKind::Export, name, site.node) })
}

fn signature(site: &Site) -> Signature {
    let signature = site.signature(site.node, site.field(site.node, "return_type"), |node| {
        let (name, type_name, kind) = match node.kind() {
            "parameter" => {
                (site.field(node, "pattern").unwrap_or_default(), site.field(node, "type"), ParameterKind::Positional)
            }
            "self_parameter" => {
                ("self".into(), Some(site.source(node).trim_start_matches("mut ").into()), ParameterKind::Positional)
            }
            "variadic_parameter" => (String::new(), None, ParameterKind::Variadic),
            _ => return Vec::new(),
        };
        vec![Parameter::new(&name, type_name, None, kind)]
    });
    let is_async = children(site.node)
        .into_iter()
        .any(|child| child.kind() == "function_modifiers" && site.source(child).contains("async"));
    Signature { is_async, ..signature }
}
