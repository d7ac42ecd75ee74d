//! Go.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::conventions::{Conventions, Visibility};
use super::resolver::{FileIndex, ImportingFile, Resolver, Targets};
use super::{EdgeKind, Import, Language};
use crate::project::manifests::{Ecosystem, go};
use crate::source::{Snapshot, path};
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};
use crate::syntax::outline::{Grammar, NodeKinds, Parameter, ParameterKind, Site, Symbol, SymbolKind, named_children};

pub static GO: Language = Language {
    extensions: &["go"],
    comment_sign: "//",
    ecosystems: &[Ecosystem::Go],
    import_configuration: None,
    grammar: Grammar {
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
        parser: |_| tree_sitter_go::LANGUAGE.into(),
        declare,
        may_nest: |_| true,
        apply_exports: |_, _| {},
        is_layout: |_| false,
    },
    conventions: Conventions { scope: Visibility::Folder, is_internal, ..Conventions::USUAL },
    read_imports,
    resolver: |files| Box::new(GoPackages::new(files)),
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

struct GoPackages<'a> {
    files: &'a FileIndex<'a>,
    /// The path of each module with its folder, the longest path first.
    modules: Vec<(String, &'a str)>,
    sources: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> GoPackages<'a> {
    fn new(files: &'a FileIndex<'a>) -> Self {
        let module_path = |text: &str| go::module_path(text).ok_or("it names no module".to_owned());
        let modules = files
            .named("go.mod")
            .iter()
            .filter_map(|file| Some((files.configuration(file, module_path)?, path::parent(file))));
        let mut modules: Vec<_> = modules.collect();
        modules.sort_by_key(|(module, _)| std::cmp::Reverse(module.len()));
        Self { files, modules, sources: files.by_folder("go") }
    }

    fn sources_in(&self, folder: &str) -> Vec<&'a str> {
        self.sources.get(folder).into_iter().flatten().copied().filter(|file| !file.ends_with("_test.go")).collect()
    }

    /// The files that one pattern of `//go:embed` takes in. Those of a folder leave out the hidden ones, unless it says `all:`.
    fn embedded(&self, folder: &str, written: &str) -> Vec<&'a str> {
        let pattern = path::join(folder, written.trim_start_matches("all:"));
        let is_hidden =
            |file: &str| file.split('/').skip(pattern.split('/').count()).any(|part| part.starts_with(['.', '_']));
        let inside = self
            .files
            .matching(&format!("{pattern}/**"))
            .into_iter()
            .filter(|file| written.starts_with("all:") || !is_hidden(file));
        inside.chain(self.files.matching(&pattern)).collect()
    }

    fn import(&self, offset: usize, package: &str, targets: &mut Targets<'a>) {
        let folder = self.modules.iter().find_map(|(module, folder)| {
            Some(path::join(folder, if package == module { "" } else { path::below(module, package)? }))
        });
        match folder.map(|folder| self.sources_in(&folder)) {
            None => targets.external(offset, package),
            Some(sources) if sources.is_empty() => targets.unresolved(offset, package),
            Some(sources) => sources.into_iter().for_each(|source| targets.file(offset, source, EdgeKind::Import)),
        }
    }
}

impl<'a> Resolver<'a> for GoPackages<'a> {
    fn resolve(
        &self,
        ImportingFile { file, text, regions, imports }: ImportingFile<'a, '_>,
        targets: &mut Targets<'a>,
    ) {
        targets.is_test = file.ends_with("_test.go");
        if let Some(offset) = lexer::find_in_code(text, regions, "package").next().filter(|_| targets.is_test) {
            for source in self.sources_in(path::parent(file)) {
                targets.file(offset, source, EdgeKind::Module);
            }
        }
        for comment in regions.iter().filter(|region| region.is_comment) {
            let Some(patterns) = text[comment.bytes.clone()].strip_prefix("//go:embed ") else { continue };
            for pattern in shlex::split(&patterns.replace('`', "\"")).unwrap_or_default() {
                self.embedded(path::parent(file), &pattern)
                    .into_iter()
                    .for_each(|to| targets.file(comment.bytes.start, to, EdgeKind::Import));
            }
        }
        if targets.is_test {
            let data = self.files.snapshot.files_under(&path::join(path::parent(file), "testdata"));
            targets.unless_named.extend(data.iter().map(|data| (data.as_str(), EdgeKind::Resource)));
        }
        for import in imports {
            self.import(import.offset, &import.module, targets);
        }
    }
}

fn read_imports(text: &str, _: &[Region]) -> Vec<Import> {
    let (mut imports, mut previous) = (Vec::<Import>::new(), "");
    // The start of the statement at hand, and its first import.
    let (mut start, mut first) = (0, 0);
    // Imports come before every declaration, and nothing else there is a string.
    let head =
        lexer::words(text, &GO.grammar.lexicon).take_while(|word| !matches!(*word, "func" | "var" | "const" | "type"));
    for word in head {
        let offset = lexer::offset_in(text, word);
        if word == "import" {
            (start, first) = (offset, imports.len());
        } else if word.starts_with(['"', '`']) {
            let module = word.trim_matches(['"', '`']);
            // A package is named after its folder, unless that is a version.
            let name = module.rsplit('/').find(|part| !part.starts_with('v') || part.len() > 3).unwrap_or(module);
            let alias = Some(previous).filter(|alias| *alias != "import" && !alias.starts_with(['(', '"', '`', ';']));
            imports.push(Import::of(start..offset + word.len(), offset, module).taking(name, alias));
        } else if word == ")" {
            imports[first..].iter_mut().for_each(|import| import.statement.end = offset + 1);
        }
        previous = word;
    }
    imports
}
