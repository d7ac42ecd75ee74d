//! JavaScript and TypeScript.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::conventions::{Conventions, texts_above};
use super::node_modules::NodeModules;
use super::resolver::{ImportingFile, Resolver, Targets};
use super::{EdgeKind, FileRole, Import, Language, node_modules};
use crate::project::manifests::Ecosystem;
use crate::source::search::{Pattern, compile, has_word};
use crate::source::{Snapshot, path};
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};
use crate::syntax::outline::{
    Grammar, NodeKinds, Outline, Parameter, ParameterKind, Signature, Site, Symbol, SymbolKind, children,
    named_children,
};

pub static JAVASCRIPT: Language = Language {
    extensions: &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
    comment_sign: "//",
    ecosystems: &[Ecosystem::Npm],
    import_configuration: Some("tsconfig.json"),
    grammar: Grammar {
        separator: ".",
        kinds: NodeKinds {
            comments: &["comment", "html_comment"],
            strings: &["string", "template_string"],
            loops: &["for_statement", "for_in_statement", "while_statement", "do_statement"],
            calls: &["call_expression", "new_expression"],
            ended_by_layout: &["return_statement"],
            unparsed: &["jsx_text"],
        },
        lexicon: Lexicon { openers: b"/\"'`", region_at },
        prepare: |_| None,
        parser: |extension| match extension {
            "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            "tsx" => tree_sitter_typescript::LANGUAGE_TSX.into(),
            _ => tree_sitter_javascript::LANGUAGE.into(),
        },
        declare: |site| declare(site).into_iter().collect(),
        may_nest: |_| true,
        apply_exports,
        is_layout,
    },
    conventions: Conventions {
        has_optional_types: true,
        calls_tests_specs: true,
        looping_methods: &[".forEach", ".map"],
        is_internal,
        ..Conventions::USUAL
    },
    read_imports,
    resolver: |files| Box::new(NodeModules::new(files)),
};

/// A name that no `index` of a package passes on.
fn is_internal(snapshot: &Snapshot, file: &str, name: Option<&str>) -> bool {
    let Some(manifest) = texts_above(snapshot, file, "package.json").next() else { return false };
    let stem = path::stem(file);
    let indexes: Vec<_> =
        ["index.ts", "index.js", "index.mjs"].iter().flat_map(|index| texts_above(snapshot, file, index)).collect();
    let has_entry = manifest.contains("\"exports\"") || manifest.contains("\"main\"");
    let folder = path::file_name(path::parent(file));
    let is_entry = manifest.contains(&format!("/{stem}."))
        || manifest.contains(&format!("/{folder}/*"))
        || name.is_none() && stem == "index";
    let passes_on = |index: &str| {
        name.is_some_and(|name| has_word(index, name) || index.contains("export *") || index.contains("require("))
    };
    has_entry && !is_entry && !indexes.is_empty() && !indexes.iter().any(|index| passes_on(index))
}

/// What stands around a declaration and belongs to it.
const WRAPPERS: &[&str] =
    &["export_statement", "lexical_declaration", "variable_declaration", "ambient_declaration", "expression_statement"];
const FUNCTION_VALUES: &[&str] = &["arrow_function", "function_expression", "generator_function"];

fn region_at(text: &[u8], at: usize) -> Option<Region> {
    match text[at] {
        b'/' => lexer::slash_comment(text, at).or_else(|| regular_expression(text, at)),
        b'`' => Region::string(at..template_end(text, at)),
        _ => lexer::quoted(text, at),
    }
}

/// A slash opens a pattern where no value stands before it.
fn regular_expression(text: &[u8], at: usize) -> Option<Region> {
    const LONGEST: usize = 2000;
    let before = text[..at].trim_ascii_end();
    let after_keyword = matches!(lexer::word_before(before, before.len()), b"return" | b"case" | b"typeof");
    if !after_keyword && !before.ends_with(b"=>") && before.last().is_some_and(|last| !b"(,=:[!&|?{;".contains(last)) {
        return None;
    }
    let (mut next, mut in_class) = (at + 1, false);
    while next < at + LONGEST {
        match text.get(next)? {
            b'\n' => break,
            b'\\' => next += 1,
            b'/' if !in_class => return Region::string(at..next + 1),
            byte @ (b'[' | b']') => in_class = *byte == b'[',
            _ => {}
        }
        next += 1;
    }
    None
}

/// Templates nest through `${ }`.
fn template_end(text: &[u8], at: usize) -> usize {
    let mut open = vec![b'`'];
    let mut next = at + 1;
    while let (Some(innermost), Some(byte)) = (open.last(), text.get(next)) {
        match (innermost, byte) {
            (_, b'\\') => next += 1,
            (b'`', b'`') | (b'{', b'}') => drop(open.pop()),
            (b'`', b'{') if text[next - 1] == b'$' => open.push(b'{'),
            (b'{', b'{' | b'`') => open.push(*byte),
            (b'{', b'"' | b'\'' | b'/') => next = region_at(text, next).map_or(next, |region| region.bytes.end - 1),
            _ => {}
        }
        next += 1;
    }
    next.min(text.len())
}

fn is_layout(site: &Site) -> bool {
    const WRAPS_FREELY: &[&str] = &["return_statement", "variable_declarator", "arrow_function"];
    match (site.node.kind(), site.ancestor_kind(1)) {
        (";", parent) => !matches!(parent, "for_statement" | "empty_statement"),
        ("(" | ")", "formal_parameters") => site.ancestor_kind(2) == "arrow_function",
        ("(" | ")", "parenthesized_expression") => {
            let inner = site.ancestor(1).and_then(|parent| parent.named_child(0)).map_or("", |inner| inner.kind());
            WRAPS_FREELY.contains(&site.ancestor_kind(2)) && !matches!(inner, "object" | "sequence_expression")
        }
        _ => false,
    }
}

fn declare(site: &Site) -> Option<Symbol> {
    let node = site.node;
    // Looking a field up is slow, and most nodes declare nothing.
    let function = || {
        let value = node.child_by_field_name("value").or_else(|| node.child_by_field_name("right"));
        value.filter(|value| FUNCTION_VALUES.contains(&value.kind()))
    };
    let in_type = site.owner_kind().is_some_and(|owner| owner.is_type() || owner == SymbolKind::Type);
    let kind = match node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" | "method_definition" => {
            SymbolKind::Function
        }
        "method_signature" | "abstract_method_signature" if in_type => SymbolKind::Method,
        "class_declaration" | "abstract_class_declaration" => SymbolKind::Class,
        "interface_declaration" => SymbolKind::Interface,
        "enum_declaration" => SymbolKind::Enum,
        "type_alias_declaration" => SymbolKind::Type,
        "internal_module" | "module" => SymbolKind::Module,
        "enum_assignment" | "property_identifier" if site.ancestor_kind(1) == "enum_body" => SymbolKind::Member,
        "variable_declarator" | "field_definition" | "public_field_definition" if function().is_some() => {
            SymbolKind::Function
        }
        "field_definition" | "public_field_definition" | "property_signature" if in_type => SymbolKind::Field,
        "variable_declarator"
            if matches!(site.ancestor_kind(2), "program" | "export_statement" | "ambient_declaration") =>
        {
            if site.source(site.ancestor(1)?).starts_with("const") {
                SymbolKind::Constant
            } else {
                SymbolKind::Variable
            }
        }
        "assignment_expression" if site.ancestor_kind(2) == "program" => return assigned_export(site, function()),
        "export_specifier" => return renamed_export(site),
        "call_expression" => return test(site),
        kind if site.ancestor_kind(1) == "export_statement" => return default_export(site, kind),
        _ => return None,
    };
    let name = node.child_by_field_name("name").or_else(|| node.child_by_field_name("property")).unwrap_or(node);
    if name.kind().ends_with("_pattern") {
        return None;
    }
    let whole = site.wrapped_in(WRAPPERS);
    let mut symbol = site.symbol(kind, name, whole).with_leading(site, node, "decorator");
    let parts = children(node);
    symbol
        .attributes
        .extend(parts.iter().filter(|part| part.kind() == "decorator").map(|part| site.source(*part).to_owned()));
    let is_private = symbol.name.starts_with('#')
        || parts.iter().any(|part| part.kind() == "accessibility_modifier" && site.source(*part) == "private");
    let is_member = site.owner.is_some_and(|owner| owner.kind != SymbolKind::Module);
    symbol.is_public = whole.kind() == "export_statement" || is_member && !is_private;
    if kind.is_callable() {
        symbol.is_prototype = node.kind().ends_with("signature");
        symbol.signature = Some(signature(site, function().unwrap_or(node)));
    } else {
        (symbol.value, symbol.type_name) = (site.field(node, "value"), annotation(site, node, "type"));
    }
    Some(symbol)
}

fn annotation(site: &Site, node: Node, field: &str) -> Option<String> {
    site.field(node, field).map(|written| written.trim_start_matches([':', ' ']).to_owned())
}

fn signature<'a>(site: &Site<'a>, function: Node<'a>) -> Signature {
    let parameter = |node: Node| {
        let name =
            site.source(node.child_by_field_name("pattern").or(node.child_by_field_name("left")).unwrap_or(node));
        let kind = if name.starts_with("...") { ParameterKind::Variadic } else { ParameterKind::Positional };
        let default = site.field(node, "value").or_else(|| site.field(node, "right"));
        let mut parameter = Parameter::new(name.trim_start_matches('.'), annotation(site, node, "type"), default, kind);
        parameter.is_optional |= node.kind() == "optional_parameter";
        vec![parameter]
    };
    let mut signature = site.signature(function, annotation(site, function, "return_type"), parameter);
    signature.parameters.extend(function.child_by_field_name("parameter").into_iter().flat_map(parameter));
    signature
}

/// `exports.name = ...`.
fn assigned_export<'a>(site: &Site<'a>, function: Option<Node<'a>>) -> Option<Symbol> {
    let left = site.node.child_by_field_name("left")?;
    site.field(left, "object").filter(|object| object == "exports" || object == "module.exports")?;
    let kind = if function.is_some() { SymbolKind::Function } else { SymbolKind::Export };
    let symbol = site.symbol(kind, left.child_by_field_name("property")?, site.wrapped_in(WRAPPERS));
    Some(Symbol { is_public: true, signature: function.map(|function| signature(site, function)), ..symbol })
}

/// `export { a as b }` and `export { a } from`: names that nothing else in the file declares.
fn renamed_export(site: &Site) -> Option<Symbol> {
    let passed_on = || site.ancestor(2)?.child_by_field_name("source").and(site.node.child_by_field_name("name"));
    let name = site.node.child_by_field_name("alias").or_else(passed_on)?;
    Some(Symbol { is_public: true, ..site.symbol(SymbolKind::Export, name, site.node) })
}

/// `export default` of a function or class with no name.
fn default_export(site: &Site, node_kind: &str) -> Option<Symbol> {
    let signature = FUNCTION_VALUES.contains(&node_kind).then(|| signature(site, site.node));
    let kind =
        if signature.is_some() { SymbolKind::Function } else { (node_kind == "class").then_some(SymbolKind::Class)? };
    let symbol = site.symbol(kind, site.node.child(0)?, site.ancestor(1)?).named("default");
    Some(Symbol { is_public: true, signature, ..symbol })
}

/// `test("title", ...)`, `it.each(...)("title", ...)`, `describe("title", ...)`.
fn test(site: &Site) -> Option<Symbol> {
    let callee = site.source(site.node.child_by_field_name("function")?);
    let kind = match callee.split(['.', '(', '`']).next()? {
        "describe" | "suite" | "context" => SymbolKind::Module,
        "test" if callee.starts_with("test.describe") => SymbolKind::Module,
        "test" | "it" | "specify" => SymbolKind::Function,
        _ => return None,
    };
    let [title, _, ..] = named_children(site.node.child_by_field_name("arguments")?)[..] else { return None };
    let symbol =
        site.symbol(kind, title, site.wrapped_in(WRAPPERS)).named(site.source(title).trim_matches(['"', '\'', '`']));
    JAVASCRIPT.grammar.kinds.strings.contains(&title.kind()).then_some(Symbol { is_test: true, ..symbol })
}

/// `export { a }`, `export default a` and `module.exports = { a }`.
fn apply_exports(outline: &Outline, symbols: &mut [Symbol]) {
    let mut exported = FxHashSet::default();
    outline.walk(|node, ancestors| {
        if matches!(node.kind(), "identifier" | "shorthand_property_identifier") && ancestors.len() > 1 {
            exported.insert(outline.source(node));
        }
        match node.kind() {
            "export_statement" => node.child_by_field_name("source").is_none(),
            "assignment_expression" => {
                ["module.exports", "exports."].iter().any(|start| outline.source(node).starts_with(start))
            }
            "expression_statement" => node.named_child(0).is_some_and(|child| child.kind() == "assignment_expression"),
            kind => matches!(kind, "program" | "export_clause" | "export_specifier" | "object" | "pair"),
        }
    });
    for symbol in symbols.iter_mut().filter(|symbol| symbol.parent.is_none()) {
        symbol.is_public |= exported.contains(symbol.name.as_str());
    }
}

impl<'a> Resolver<'a> for NodeModules<'a> {
    fn resolve(&self, source: ImportingFile<'a, '_>, targets: &mut Targets<'a>) {
        self.add_loaded(&source, targets);
        let ImportingFile { file, text, regions, imports } = source;
        for same_module in imports.chunk_by(|a, b| a.offset == b.offset) {
            let (offset, specifier) = (same_module[0].offset, &same_module[0].module);
            // The path in a `/// <reference>` starts beside the file.
            let beside = || text[offset..].starts_with('/').then(|| self.file_of(file, &format!("./{specifier}")))?;
            let module = beside().or_else(|| self.file_of(file, specifier));
            // Under test, a mapper may put a stub in its place, and Jest takes the manual mock of a package unasked.
            let stand_in =
                if module.is_some() { self.mapped(file, specifier) } else { self.mock_of(file, specifier, None) };
            stand_in.into_iter().for_each(|stand_in| targets.implied(file, stand_in, EdgeKind::Resource));
            match module {
                Some(module) => targets.file(offset, module, EdgeKind::Import),
                None if self.looks_local(specifier) => targets.unresolved(offset, specifier),
                None => targets.external(offset, node_modules::package_name(specifier)),
            }
        }
        let calls = |name| {
            lexer::find_in_code(text, regions, name).any(|at| lexer::word_before(text.as_bytes(), at).is_empty())
        };
        targets.is_test = !file.ends_with(".d.ts")
            && FileRole::of(file).holds_tests(|| ["it(", "test(", "describe("].into_iter().any(calls));
        if targets.is_test {
            self.set_ups(file).into_iter().for_each(|set_up| targets.implied(file, set_up, EdgeKind::Resource));
        }
    }
}

fn read_imports(text: &str, regions: &[Region]) -> Vec<Import> {
    /// The part of a statement before its specifier.
    static LEAD: Pattern = Pattern::new(|| {
        compile(
            r"(?x) (?: \b(?:import|export)\b (?<listed>[\w$\s,*]*(?:\{[^{}]*\}\s*)?) \bfrom | \bimport
            | (?: \b(?:const|let|var|import)\s+(?<assigned>\{[^{}]*\}|[\w$]+)\s*=\s* | \bmodule\.exports\s*=\s* )?
              (?:await\s+)? \b(?:require|import|\w+\.(?:require|import)Actual)\s*\( ) \s*$",
        )
    });
    const LONGEST_LEAD: usize = 1 << 14;
    let code = lexer::mask(text, regions.iter().cloned());
    let (mut imports, mut done) = (Vec::new(), 0);
    for Region { bytes, is_comment } in regions {
        let (before, after) = (&code.as_bytes()[..bytes.start], &code.as_bytes()[bytes.end..]);
        let written = &text[bytes.clone()];
        let specifier = if *is_comment { referenced_file(written) } else { imported(before, written, after) };
        let Some(specifier) = specifier else { continue };
        let from = code.floor_char_boundary(done.max(bytes.start.saturating_sub(LONGEST_LEAD)));
        let lead = LEAD.captures_at(&code[..bytes.start], from).filter(|_| !is_comment);
        let start = lead.as_ref().map_or(bytes.start, |lead| lead.get_match().start());
        done = bytes.end + after.iter().take(1).filter(|next| **next == b')').count();
        let is_passed_on = code[start..].starts_with("export") || code[start..].starts_with("module");
        let whole = Import { is_passed_on, ..Import::of(start..done, bytes.start, specifier) };
        let list = lead.and_then(|lead| lead.name("listed").or(lead.name("assigned"))).map(|list| list.as_str());
        let before = imports.len();
        for item in list.unwrap_or(if is_passed_on { "*" } else { "" }).split([',', '{', '}']) {
            match item
                .split([' ', '\t', '\n', ':'])
                .filter(|word| !matches!(*word, "" | "type" | "as"))
                .collect::<Vec<_>>()[..]
            {
                [name] => imports.push(whole.taking(name, None)),
                [name, alias, ..] => imports.push(whole.taking(name, Some(alias))),
                [] => {}
            }
        }
        if imports.len() == before {
            imports.push(whole);
        }
    }
    imports
}

/// The content of the literal `written`, if the code around it makes it a specifier.
fn imported<'t>(before: &[u8], written: &'t str, after: &[u8]) -> Option<&'t str> {
    let before = before.trim_ascii_end();
    let callee = before.strip_suffix(b"(").map(<[u8]>::trim_ascii_end);
    let before = callee.unwrap_or(before);
    let word = lexer::word_before(before, before.len());
    let lead = &before[..before.len() - word.len()];
    let is_keyword = match callee {
        Some(_) => {
            matches!(word, b"import" | b"require") && matches!(after.trim_ascii_start().first(), Some(b')' | b','))
        }
        None => matches!(word, b"import" | b"from"),
    };
    let specifier = written.strip_prefix(['"', '\'', '`'])?.strip_suffix(['"', '\'', '`'])?;
    let is_actual = callee.is_some() && matches!(word, b"requireActual" | b"importActual" | b"createMockFromModule");
    ((is_actual || is_keyword && (!lead.ends_with(b".") || lead.ends_with(b"...")))
        && !specifier.is_empty()
        && !specifier.contains("${"))
    .then_some(specifier)
}

/// `/// <reference path="a.ts" />`.
fn referenced_file(comment: &str) -> Option<&str> {
    comment.strip_prefix("///")?.trim_start().strip_prefix("<reference path=")?.split(['"', '\'']).nth(1)
}
