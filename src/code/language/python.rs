//! Python.

use tree_sitter::Node;

use super::{Language, NodeKinds, is_upper_case};
use crate::code::lexer::{self, Lexicon, Region};
use crate::code::outline::{Outline, Parameter, ParameterKind, Signature, Site, Symbol, SymbolKind, named_children};

pub static PYTHON: Language = Language {
    name: "Python",
    extensions: &["py", "pyi", "pyw"],
    separator: ".",
    kinds: NodeKinds {
        comments: &["comment"],
        strings: &["string"],
        loops: &[
            "for_statement",
            "while_statement",
            "list_comprehension",
            "set_comprehension",
            "dictionary_comprehension",
            "generator_expression",
        ],
        calls: &["call"],
        indented_blocks: &["block"],
        unparsed: &[],
    },
    lexicon: Lexicon { openers: b"#\"'", region_at },
    prepare: |_| None,
    grammar: |_| tree_sitter_python::LANGUAGE.into(),
    declare: |site| declare(site).into_iter().collect(),
    apply_exports,
    is_layout,
};

fn region_at(text: &[u8], at: usize) -> Option<Region> {
    match text[at..] {
        [b'#', ..] => Region::comment(at..lexer::line_end(text, at)),
        [a, b, c, ..] if a == b && b == c => Some(Region {
            bytes: at..lexer::string_end(text, at, &[a, b, c], true),
            is_comment: opens_statement(text, at),
        }),
        _ => lexer::quoted(text, at),
    }
}

/// Whether the string at `at` is a statement of its own, as a docstring is.
fn opens_statement(text: &[u8], at: usize) -> bool {
    let before = &text[..at - lexer::word_before(text, at).len()];
    let code = before.trim_ascii_end();
    let starts_line = code.is_empty() || before[code.len()..].contains(&b'\n');
    let follows_comment = || code[lexer::line_start(code, code.len())..].contains(&b'#');
    starts_line && (!matches!(code.last(), Some(b'(' | b'[' | b',' | b'\\' | b'=' | b'+')) || follows_comment())
}

fn is_layout(site: &Site) -> bool {
    /// Where parentheses around an expression only let it span lines.
    const WRAPS_FREELY: &[&str] = &[
        "assignment",
        "augmented_assignment",
        "return_statement",
        "if_statement",
        "elif_clause",
        "while_statement",
        "assert_statement",
        "argument_list",
        "keyword_argument",
        "pair",
        "list",
        "expression_statement",
    ];
    match site.node.kind() {
        "line_continuation" => true,
        "expression_statement" => {
            let is_plain = |string: Node| named_children(string).iter().all(|part| part.kind() != "interpolation");
            matches!(named_children(site.node)[..], [only] if only.kind() == "string" && is_plain(only))
        }
        "(" | ")" => match site.ancestor_kind(1) {
            "parenthesized_expression" => WRAPS_FREELY.contains(&site.ancestor_kind(2)),
            parent => parent == "import_from_statement",
        },
        _ => false,
    }
}

fn declare(site: &Site) -> Option<Symbol> {
    let symbol = match site.node.kind() {
        "function_definition" => {
            let symbol = definition(site, SymbolKind::Function)?;
            let is_test = symbol.name.starts_with("test") && !site.in_function();
            Symbol { is_test, signature: Some(signature(site)), ..symbol }
        }
        "class_definition" => {
            let bases = site.field(site.node, "superclasses").unwrap_or_default();
            let mut bases = bases.split([',', ')']);
            let is_enum = bases.any(|base| ["Enum", "Flag", "Choices"].iter().any(|end| base.ends_with(end)));
            definition(site, if is_enum { SymbolKind::Enum } else { SymbolKind::Class })?
        }
        "type_alias_statement" => {
            let symbol = site.symbol(SymbolKind::Type, site.node.child_by_field_name("left")?, site.node);
            Symbol { value: site.field(site.node, "right"), ..symbol }
        }
        "assignment" => assignment(site)?,
        _ => return None,
    };
    let name = &symbol.name;
    Some(Symbol { is_public: !name.starts_with('_') || name.starts_with("__") && name.ends_with("__"), ..symbol })
}

fn definition(site: &Site, kind: SymbolKind) -> Option<Symbol> {
    Some(site.symbol(kind, site.node.child_by_field_name("name")?, site.node).with_leading(
        site,
        site.node,
        "decorator",
    ))
}

fn assignment(site: &Site) -> Option<Symbol> {
    let left = site.node.child_by_field_name("left").filter(|_| site.ancestor_kind(1) == "expression_statement")?;
    let (name, kind) = match (left.kind(), site.owner_kind()) {
        ("attribute", Some(SymbolKind::Method))
            if site.owner?.name == "__init__" && site.field(left, "object")? == "self" =>
        {
            (left.child_by_field_name("attribute")?, SymbolKind::Field)
        }
        ("identifier", Some(SymbolKind::Enum)) => (left, SymbolKind::Member),
        ("identifier", None | Some(SymbolKind::Class)) if is_upper_case(site.source(left)) => {
            (left, SymbolKind::Constant)
        }
        ("identifier", Some(SymbolKind::Class)) => (left, SymbolKind::Field),
        ("identifier", None) => (left, SymbolKind::Variable),
        _ => return None,
    };
    let (value, type_name) = (site.field(site.node, "right"), site.field(site.node, "type"));
    Some(Symbol { value, type_name, ..site.symbol(kind, name, site.node) })
}

fn signature(site: &Site) -> Signature {
    let mut plain = ParameterKind::PositionalOrKeyword;
    let (mut count, mut positional_only) = (0, 0);
    let mut signature = site.signature(site.node, site.field(site.node, "return_type"), |node| {
        let name =
            node.child_by_field_name("name").or(node.named_child(0)).filter(|_| node.kind().ends_with("parameter"));
        let written = site.source(name.unwrap_or(node));
        let kind = match written {
            "/" => {
                positional_only = count;
                return Vec::new();
            }
            _ if written.starts_with("**") => ParameterKind::VariadicKeyword,
            _ if written.starts_with('*') => {
                plain = ParameterKind::KeywordOnly;
                ParameterKind::Variadic
            }
            _ => plain,
        };
        count += 1;
        let parameter =
            Parameter::new(written.trim_start_matches('*'), site.field(node, "type"), site.field(node, "value"), kind);
        if written == "*" { Vec::new() } else { vec![parameter] }
    });
    signature
        .parameters
        .iter_mut()
        .take(positional_only)
        .for_each(|parameter| parameter.kind = ParameterKind::Positional);
    signature
}

/// A literal `__all__` decides what the module offers.
fn apply_exports(outline: &Outline, symbols: &mut [Symbol]) {
    let all = symbols.iter().find(|symbol| symbol.qualified_name == "__all__").and_then(|all| all.value.clone());
    let is_extended = ["__all__ +=", "__all__.extend", "__all__.append"].iter().any(|sign| outline.text.contains(sign));
    let Some(all) = all.filter(|all| all.starts_with(['[', '(']) && !all.contains(['+', '*']) && !is_extended) else {
        return;
    };
    let listed: rustc_hash::FxHashSet<&str> = all.split(['"', '\'']).collect();
    for symbol in symbols.iter_mut().filter(|symbol| symbol.parent.is_none()) {
        symbol.is_public = listed.contains(symbol.name.as_str());
    }
}
