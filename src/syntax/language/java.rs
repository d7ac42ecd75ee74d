//! Java.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::conventions::{Conventions, Visibility};
use super::resolver::{FileIndex, ImportingFile, Resolver, Targets, nearest};
use super::{EdgeKind, FileRole, Import, Language};
use crate::project::manifests::Ecosystem;
use crate::source::search::{Pattern, compile};
use crate::source::{path, text};
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};
use crate::syntax::outline::{
    Grammar, NodeKinds, Parameter, ParameterKind, Site, Symbol, SymbolKind, children, named_children,
};

pub static JAVA: Language = Language {
    extensions: &["java"],
    comment_sign: "//",
    ecosystems: &[Ecosystem::Maven, Ecosystem::Gradle],
    import_configuration: None,
    grammar: Grammar {
        separator: ".",
        kinds: NodeKinds {
            comments: &["line_comment", "block_comment"],
            strings: &["string_literal"],
            loops: &["for_statement", "enhanced_for_statement", "while_statement", "do_statement"],
            calls: &["method_invocation", "object_creation_expression"],
            ended_by_layout: &[],
            unparsed: &[],
        },
        lexicon: Lexicon { openers: b"/\"'", region_at },
        prepare: |_| None,
        parser: |_| tree_sitter_java::LANGUAGE.into(),
        declare: |site| declare(site).into_iter().collect(),
        may_nest: |_| true,
        apply_exports: |_, _| {},
        is_layout: |_| false,
    },
    conventions: Conventions {
        scope: Visibility::Folder,
        implies_receiver: true,
        keeps_fields_apart: true,
        has_qualified_paths: true,
        numbers_members: false,
        looping_methods: &[".forEach"],
        ..Conventions::USUAL
    },
    read_imports,
    resolver: |files| Box::new(Classes::new(files)),
};

fn region_at(text: &[u8], at: usize) -> Option<Region> {
    match text[at..] {
        [b'/', ..] => lexer::slash_comment(text, at),
        [b'"', b'"', b'"', ..] => Region::string(at..lexer::string_end(text, at, b"\"\"\"", true)),
        _ => lexer::quoted(text, at),
    }
}

fn declare(site: &Site) -> Option<Symbol> {
    let node = site.node;
    let (kind, whole) = match node.kind() {
        "class_declaration" | "record_declaration" => (SymbolKind::Class, node),
        "interface_declaration" | "annotation_type_declaration" => (SymbolKind::Interface, node),
        "enum_declaration" => (SymbolKind::Enum, node),
        "enum_constant" => (SymbolKind::Member, node),
        "method_declaration" | "constructor_declaration" => (SymbolKind::Method, node),
        "formal_parameter" if site.ancestor_kind(2) == "record_declaration" => (SymbolKind::Field, node),
        "variable_declarator" if matches!(site.ancestor_kind(1), "field_declaration" | "constant_declaration") => {
            (SymbolKind::Field, site.ancestor(1)?)
        }
        _ => return None,
    };
    let modifiers = whole.child(0).filter(|first| first.kind() == "modifiers").map(children).unwrap_or_default();
    let has = |word: &str| modifiers.iter().any(|modifier| modifier.kind() == word);
    let in_interface = site.owner_kind() == Some(SymbolKind::Interface);
    let mut symbol = site.symbol(kind, node.child_by_field_name("name")?, whole);
    let annotations = modifiers.iter().filter(|modifier| modifier.kind().ends_with("annotation"));
    symbol.attributes = annotations.map(|annotation| text::collapse(site.source(*annotation))).collect();
    let is_implied = in_interface || matches!(node.kind(), "enum_constant" | "formal_parameter");
    symbol.is_public = has("public") || has("protected") || is_implied && !has("private");
    match kind {
        SymbolKind::Method => {
            let mut annotations = symbol.attributes.iter().filter_map(|annotation| annotation.split('(').next());
            symbol.is_test = annotations.any(|name| name.ends_with("Test") || name.ends_with("TestFactory"));
            symbol.is_prototype = node.child_by_field_name("body").is_none();
            symbol.signature =
                Some(site.signature(node, site.field(node, "type"), |node| Vec::from_iter(parameter(site, node))));
        }
        SymbolKind::Member => {
            symbol.value =
                node.child_by_field_name("arguments").map(|list| site.source(list).trim_matches(['(', ')']).into())
        }
        SymbolKind::Field => {
            (symbol.value, symbol.type_name) = (site.field(node, "value"), site.field(whole, "type"));
            if has("static") && has("final") || in_interface {
                symbol.kind = SymbolKind::Constant;
            }
        }
        _ => {}
    }
    Some(symbol)
}

fn parameter(site: &Site, node: Node) -> Option<Parameter> {
    if node.kind() != "spread_parameter" {
        return Some(Parameter::new(
            &site.field(node, "name")?,
            site.field(node, "type"),
            None,
            ParameterKind::Positional,
        ));
    }
    let [.., type_name, name] = named_children(node)[..] else { return None };
    Some(Parameter::new(site.source(name), Some(site.source(type_name).to_owned()), None, ParameterKind::Variadic))
}

struct Classes<'a> {
    files: &'a FileIndex<'a>,
    /// Every end of the path of a folder with Java files: all that can be a package of ours.
    packages: FxHashSet<&'a str>,
}

impl<'a> Classes<'a> {
    fn new(files: &'a FileIndex<'a>) -> Self {
        let ends = |folder: &'a str| std::iter::successors(Some(folder), |rest| Some(rest.split_once('/')?.1));
        Self { files, packages: files.by_folder("java").into_keys().flat_map(ends).collect() }
    }

    /// The file of the class that a dotted name starts with: `a.b.C` of `a.b.C.Inner.member`.
    fn class(&self, file: &str, name: &[&str]) -> Option<&'a str> {
        let end = name.iter().position(|part| part.starts_with(char::is_uppercase))?;
        let candidates = self.files.ending_with(&format!("{}.java", name[..=end].join("/")));
        nearest(file, &candidates).or(candidates.first().copied())
    }
}

impl<'a> Resolver<'a> for Classes<'a> {
    fn resolve(&self, ImportingFile { file, text, imports, .. }: ImportingFile<'a, '_>, targets: &mut Targets<'a>) {
        let words: Vec<&str> = lexer::words(text, &JAVA.grammar.lexicon).filter(|word| *word != "static").collect();
        // The file's own package, then those that it imports with `*`.
        let mut open: Vec<(Vec<&str>, EdgeKind)> = Vec::new();
        let (mut seen, mut keyword) = (FxHashSet::default(), "");
        for import in imports {
            let name: Vec<&str> =
                import.module.split('.').chain([if import.is_wildcard { "*" } else { &import.name }]).collect();
            let package: Vec<&str> =
                name.iter().copied().take_while(|part| part.starts_with(char::is_lowercase)).collect();
            seen.insert(import.name.as_str());
            match self.class(file, &name) {
                Some(class) => targets.file(import.offset, class, EdgeKind::Import),
                None if !self.packages.contains(&*package.join("/")) => {
                    targets.external(import.offset, &name.join("."))
                }
                None if import.is_wildcard => open.push((package, EdgeKind::Import)),
                None => targets.unresolved(import.offset, &name.join(".")),
            }
        }
        for dotted in words.chunk_by(|a, b| *a == "." || *b == ".") {
            let name: Vec<&str> = dotted.iter().copied().filter(|word| *word != ".").collect();
            let offset = lexer::offset_in(text, dotted[0]);

            match (std::mem::replace(&mut keyword, dotted[0]), &name[..]) {
                ("package", _) => open.insert(0, (name, EdgeKind::Module)),
                ("import", _) => {}
                (_, [first, ..]) if first.starts_with(char::is_uppercase) && seen.insert(*first) => {
                    let beside =
                        || Some((self.files.at(path::parent(file), &format!("{first}.java"))?, EdgeKind::Module));
                    let in_open = |(package, kind): &(Vec<&str>, EdgeKind)| {
                        Some((self.class(file, &[package, &[*first][..]].concat())?, *kind))
                    };
                    if let Some((class, kind)) = beside().or_else(|| open.iter().find_map(in_open)) {
                        targets.file(offset, class, kind);
                    }
                }
                (_, [first, _, _, ..]) if first.starts_with(char::is_lowercase) => {
                    self.class(file, &name).into_iter().for_each(|class| targets.file(offset, class, EdgeKind::Import));
                }
                _ => {}
            }
        }
        let has_annotation = words.windows(2).any(|pair| pair[0] == "@" && pair[1].ends_with("Test"));
        targets.is_test = has_annotation
            || FileRole::of(file).is_test() && words.contains(&"TestCase")
            || ["Test", "Tests"].iter().any(|end| path::stem(file).ends_with(end));
    }
}

fn read_imports(text: &str, regions: &[Region]) -> Vec<Import> {
    static IMPORT: Pattern =
        Pattern::new(|| compile(r"\bimport\s+(?:static\s+)?(\w+(?:\s*\.\s*\w+)*)\s*\.\s*(\w+|\*)\s*;?"));
    let import = |found: regex::Captures| {
        let module = found.get(1).filter(|module| lexer::region_at(regions, module.start()).is_none())?;
        let whole =
            Import::of(found.get_match().range(), module.start(), &module.as_str().replace(char::is_whitespace, ""));
        Some(Import { is_dotted: true, ..whole.taking(&found[2], None) })
    };
    IMPORT.captures_iter(text).filter_map(import).collect()
}
