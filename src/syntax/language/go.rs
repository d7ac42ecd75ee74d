//! Go.

use anyhow::Context;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{Language, NodeKinds};
use crate::code::contracts::conventions::{Conventions, Scope};
use crate::code::imports::{EdgeKind, Files, Importer, Imports};
use crate::source::search::{Pattern, compile};
use crate::source::{Snapshot, path};
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};
use crate::syntax::outline::{Parameter, ParameterKind, Site, Symbol, SymbolKind, named_children};

pub static GO: Language = Language {
    name: "Go",
    extensions: &["go"],
    comment_sign: "//",
    separator: ".",
    kinds: NodeKinds {
        comments: &["comment"],
        strings: &["interpreted_string_literal", "raw_string_literal"],
        loops: &["for_statement"],
        calls: &["call_expression"],
        ended_by_layout: &[],
        unparsed: &[],
    },
    lexicon: Lexicon { openers: b"/\"'`", region_at },
    prepare: |_| None,
    importer: |files| Box::new(Packages::new(files)),
    grammar: |_| tree_sitter_go::LANGUAGE.into(),
    declare,
    apply_exports: |_, _| {},
    is_layout: |_| false,
    conventions: Conventions {
        scope: Scope::Folder,
        has_optional_types: false,
        implies_receiver: false,
        import: Pattern::new(|| compile(r"(?m)^import (?:\([^)]*\)|.*)")),
        reexport: None,
        is_internal,
    },
};

/// Other modules can import neither `internal` nor `main`.
fn is_internal(snapshot: &Snapshot, file: &str, _: Option<&str>) -> bool {
    file.split('/').any(|folder| folder == "internal")
        || snapshot.text(file).is_ok_and(|text| text.lines().any(|line| line == "package main"))
}

fn region_at(text: &[u8], at: usize) -> Option<Region> {
    match text[at] {
        b'/' => lexer::slash_comment(text, at),
        b'`' => Region::string(at..lexer::after(text, at + 1, b"`")),
        _ => lexer::quoted(text, at),
    }
}

fn names(node: Node) -> Vec<Node> {
    node.children_by_field_name("name", &mut node.walk()).filter(Node::is_named).collect()
}

fn declare(site: &Site) -> Vec<Symbol> {
    /// Of the names in one declaration, so many span all of it; comparing it for each of thousands is quadratic.
    const MOST_SHARING: usize = 32;
    let node = site.node;
    let kind = match node.kind() {
        _ if site.in_function() => return Vec::new(),
        "function_declaration" => SymbolKind::Function,
        "method_declaration" | "method_elem" => SymbolKind::Method,
        "type_spec" | "type_alias" => match node.child_by_field_name("type").map(|definition| definition.kind()) {
            Some("struct_type") => SymbolKind::Class,
            Some("interface_type") => SymbolKind::Interface,
            _ => SymbolKind::Type,
        },
        "field_declaration" => SymbolKind::Field,
        "const_spec" => SymbolKind::Constant,
        "var_spec" => SymbolKind::Variable,
        _ => return Vec::new(),
    };
    let values = node.child_by_field_name("value").map(named_children).unwrap_or_default();
    let (type_name, tag) = (site.field(node, "type"), site.field(node, "tag"));
    let symbols = names(node).into_iter().enumerate().map(|(position, name)| {
        let mut symbol = site.symbol(kind, name, if position < MOST_SHARING { node } else { name });
        symbol.is_public = symbol.name.starts_with(char::is_uppercase);
        match kind {
            SymbolKind::Function | SymbolKind::Method => return callable(site, symbol),
            SymbolKind::Class | SymbolKind::Interface => {}
            SymbolKind::Type => symbol.value.clone_from(&type_name),
            _ => {
                symbol.value = values.get(position).map(|value| site.source(*value).to_owned());
                symbol.type_name.clone_from(&type_name);
                symbol.attributes.extend(tag.clone());
            }
        }
        symbol
    });
    symbols.collect()
}

fn callable(site: &Site, mut symbol: Symbol) -> Symbol {
    let signature = site.signature(site.node, site.field(site.node, "result"), |node| {
        let kind =
            if node.kind().starts_with("variadic") { ParameterKind::Variadic } else { ParameterKind::Positional };
        let mut written: Vec<&str> = names(node).into_iter().map(|name| site.source(name)).collect();
        written.resize(written.len().max(1), "");
        written.into_iter().map(|name| Parameter::new(name, site.field(node, "type"), None, kind)).collect()
    });
    let receiver = site.node.child_by_field_name("receiver").and_then(|list| site.field(list.named_child(0)?, "type"));
    if let Some(receiver) = receiver.as_deref().and_then(|written| written.trim_start_matches('*').split('[').next()) {
        symbol.is_public &= receiver.starts_with(char::is_uppercase);
        symbol.qualified_name = format!("{receiver}.{}", symbol.name);
    }
    let takes_testing =
        signature.parameters.iter().flat_map(|parameter| &parameter.type_name).any(|name| name.contains("testing."));
    symbol.is_test = takes_testing && ["Test", "Fuzz", "Benchmark"].iter().any(|start| symbol.name.starts_with(start));
    Symbol { signature: Some(signature), is_prototype: site.node.child_by_field_name("body").is_none(), ..symbol }
}

struct Packages<'a> {
    /// The path of each module with its folder, the longest path first.
    modules: Vec<(String, &'a str)>,
    sources: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Packages<'a> {
    fn new(files: &Files<'a>) -> Self {
        let module_path = |text: &str| {
            let declared =
                text.lines().find_map(|line| line.trim_start().strip_prefix("module")?.split_whitespace().next());
            Ok(declared.context("it names no module")?.trim_matches('"').to_owned())
        };
        let modules = files
            .named("go.mod")
            .iter()
            .filter_map(|file| Some((files.configuration(file, module_path)?, path::parent(file))));
        let mut modules: Vec<_> = modules.collect();
        modules.sort_by_key(|(module, _)| std::cmp::Reverse(module.len()));
        Self { modules, sources: files.by_folder("go") }
    }

    fn sources_in(&self, folder: &str) -> Vec<&'a str> {
        self.sources.get(folder).into_iter().flatten().copied().filter(|file| !file.ends_with("_test.go")).collect()
    }

    fn import(&self, offset: usize, package: &str, imports: &mut Imports<'a>) {
        let folder = self.modules.iter().find_map(|(module, folder)| {
            Some(path::join(folder, if package == module { "" } else { path::below(module, package)? }))
        });
        match folder.map(|folder| self.sources_in(&folder)) {
            None => imports.external(offset, package),
            Some(sources) if sources.is_empty() => imports.unresolved(offset, package),
            Some(sources) => sources.into_iter().for_each(|source| imports.file(offset, source, EdgeKind::Import)),
        }
    }
}

impl<'a> Importer<'a> for Packages<'a> {
    fn read(&self, file: &'a str, text: &str, imports: &mut Imports<'a>) {
        imports.is_test = file.ends_with("_test.go");
        // Imports come before every declaration, and nothing else there is a string.
        for word in
            lexer::words(text, &GO.lexicon).take_while(|word| !matches!(*word, "func" | "var" | "const" | "type"))
        {
            let offset = lexer::offset_in(text, word);
            if word.starts_with(['"', '`']) {
                self.import(offset, word.trim_matches(['"', '`']), imports);
            } else if word == "package" && imports.is_test {
                self.sources_in(path::parent(file))
                    .into_iter()
                    .for_each(|source| imports.file(offset, source, EdgeKind::Module));
            }
        }
    }
}
