//! Rust.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::conventions::Conventions;
use super::resolver::{FileIndex, ImportingFile, Resolver, Targets};
use super::{EdgeKind, Import, Language};
use crate::project::manifests::cargo::Crate;
use crate::project::manifests::{Ecosystem, cargo};
use crate::source::search::{Pattern, compile, has_word, is_word};
use crate::source::{Snapshot, data, path};
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};
use crate::syntax::outline::{
    Grammar, NodeKinds, Parameter, ParameterKind, Signature, Site, Symbol, SymbolKind, children,
};

pub static RUST: Language = Language {
    extensions: &["rs"],
    comment_sign: "//",
    ecosystems: &[Ecosystem::Cargo],
    import_configuration: None,
    grammar: Grammar {
        separator: "::",
        kinds: NodeKinds {
            comments: &["line_comment", "block_comment"],
            strings: &["string_literal", "raw_string_literal"],
            loops: &["for_expression", "while_expression", "loop_expression"],
            calls: &["call_expression", "macro_invocation"],
            ended_by_layout: &[],
            unparsed: &[],
        },
        lexicon: Lexicon { openers: b"/\"'", region_at },
        prepare: |_| None,
        parser: |_| tree_sitter_rust::LANGUAGE.into(),
        declare: |site| declare(site).into_iter().collect(),
        may_nest: |_| true,
        apply_exports: |_, _| {},
        is_layout: |_| false,
    },
    conventions: Conventions {
        has_qualified_paths: true,
        has_inner_comments: true,
        numbers_members: false,
        has_exhaustive_matches: true,
        keeps_fields_apart: true,
        looping_methods: &[".for_each"],
        is_internal,
        ..Conventions::USUAL
    },
    read_imports,
    resolver: |files| Box::new(Crates::new(files)),
};

/// A module of a program, or a private one that no `pub use` opens.
fn is_internal(snapshot: &Snapshot, file: &str, name: Option<&str>) -> bool {
    static PUBLIC_USE: Pattern = Pattern::new(|| compile(r"\bpub use [^;]*"));
    let name = name.unwrap_or(path::stem(file));
    let Some(root) = path::ancestors(path::parent(file))
        .find(|folder| ["lib.rs", "main.rs"].iter().any(|root| snapshot.contains(&path::join(folder, root))))
    else {
        return false;
    };
    if !snapshot.contains(&path::join(root, "lib.rs")) {
        return true;
    }
    let mut module = file.trim_end_matches(".rs").trim_end_matches("/mod");
    while module.len() > root.len() {
        let (parent, child) = (path::parent(module), path::file_name(module));
        let declaring = [path::join(parent, "mod.rs"), format!("{parent}.rs"), path::join(parent, "lib.rs")];
        let text: String = declaring
            .iter()
            .filter(|file| snapshot.contains(file))
            .filter_map(|file| Some(snapshot.text(file).ok()?.to_string()))
            .collect();
        let is_opened =
            PUBLIC_USE.find_iter(&text).any(|line| has_word(line.as_str(), name) || line.as_str().contains('*'));
        if text.contains(&format!("mod {child};")) && !text.contains(&format!("pub mod {child};")) && !is_opened {
            return true;
        }
        module = parent;
    }
    false
}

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

struct Crates<'a> {
    files: &'a FileIndex<'a>,
    by_folder: FxHashMap<&'a str, Crate<'a>>,
}

impl<'a> Crates<'a> {
    fn new(files: &'a FileIndex<'a>) -> Self {
        let read =
            |file: &&'a str| Some((path::parent(file), files.configuration(file, |text| data::parse(file, text))?));
        let manifests = files.named("Cargo.toml").iter().filter_map(read).collect();
        Self { files, by_folder: cargo::crates(&manifests, |folder, relative| files.at(folder, relative)) }
    }

    fn crate_of(&self, file: &str) -> Option<&Crate<'a>> {
        path::ancestors(path::parent(file)).find_map(|folder| self.by_folder.get(folder))
    }

    fn is_root(&self, file: &str) -> bool {
        let folder = path::parent(file);
        let holds_targets = ["tests", "examples", "benches"].contains(&path::file_name(folder))
            && self.by_folder.contains_key(path::parent(folder));
        matches!(path::file_name(file), "lib.rs" | "main.rs")
            || holds_targets
            || folder.ends_with("src/bin")
            || self.by_folder.contains_key(folder) && path::file_name(file) == "build.rs"
            || self.crate_of(file).is_some_and(|owner| owner.roots.contains(&file))
    }

    /// Where the files of its submodules lie.
    fn folder_of(&self, file: &'a str) -> &'a str {
        if path::file_name(file) == "mod.rs" || self.is_root(file) {
            path::parent(file)
        } else {
            file.trim_end_matches(".rs")
        }
    }

    fn module_in(&self, folder: &str, name: &str) -> Option<&'a str> {
        self.files.at(folder, &format!("{name}.rs")).or_else(|| self.files.at(folder, &format!("{name}/mod.rs")))
    }

    fn parent(&self, file: &'a str) -> Option<&'a str> {
        let folder = path::parent(self.folder_of(file));
        let named_root = || self.crate_of(file)?.roots.iter().copied().find(|root| path::parent(root) == folder);
        let inside = ["mod.rs", "lib.rs", "main.rs"].iter().find_map(|name| self.files.at(folder, name));
        inside
            .or_else(|| self.files.get(&format!("{folder}.rs")))
            .or_else(named_root)
            .filter(|parent| *parent != file && !self.is_root(file))
    }

    /// Follows `a::b::c` to the deepest module that has a file. `inline` counts the `mod x { }` around it.
    fn follow(
        &self,
        file: &'a str,
        inline: usize,
        segments: &[&str],
        targets: &mut Targets<'a>,
        offset: usize,
    ) -> Option<&'a str> {
        let first = segments.first()?;
        let supers = segments.iter().take_while(|segment| **segment == "super").count();
        let mut parents = std::iter::successors(Some(file), |file| self.parent(file)).take(64);
        let start = match *first {
            "crate" => parents.last().filter(|root| self.is_root(root)),
            "super" => parents.nth(supers.saturating_sub(inline)),
            "self" => Some(file),
            _ => match self.crate_of(file).and_then(|owner| owner.libraries.get(*first)) {
                Some(Some(library)) => Some(*library),
                _ if !self.is_root(file) && self.module_in(self.folder_of(file), first).is_some() => {
                    self.module_in(self.folder_of(file), first)
                }
                Some(None) => {
                    targets.external(offset, first);
                    None
                }
                None => self.module_in(self.folder_of(file), first).filter(|module| !self.is_root(module)),
            },
        };
        let mut module = start?;
        for segment in &segments[supers.max(1)..] {
            let Some(child) = self.module_in(self.folder_of(module), segment) else { break };
            module = child;
        }
        let holds = |outer: &'a str, inner: &str| path::below(self.folder_of(outer), inner).is_some();
        targets.file(
            offset,
            module,
            if holds(file, module) || holds(module, file) { EdgeKind::Module } else { EdgeKind::Import },
        );
        Some(module)
    }
}

impl<'a> Resolver<'a> for Crates<'a> {
    fn resolve(&self, ImportingFile { file, text, .. }: ImportingFile<'a, '_>, targets: &mut Targets<'a>) {
        let words: Vec<&str> = lexer::words(text, &RUST.grammar.lexicon).collect();
        // The open `mod x { }`, each with the depth of its brace.
        let (mut inline, mut depth): (Vec<(&str, usize)>, usize) = (Vec::new(), 0);
        let (mut at, mut attributed_path) = (0, None);
        let (mut homes, mut extended) = (FxHashMap::default(), Vec::new());
        while let Some(word) = words.get(at) {
            let offset = lexer::offset_in(text, word);
            let beside = |literal: &str| self.files.at(path::parent(file), literal.trim_matches('"'));
            let mut length = 1;
            match words[at..] {
                ["{", ..] => depth += 1,
                ["}", ..] => {
                    inline.pop_if(|(_, opened)| *opened + 1 == depth);
                    depth = depth.saturating_sub(1);
                }
                ["impl", ..] if depth == 0 && (at == 0 || matches!(words[at - 1], ";" | "}" | "]")) => {
                    extended.extend(implemented(&words[at..]))
                }
                ["[", "path", "=", literal, "]", ..] => attributed_path = Some(literal),
                ["mod", name, "{", ..] if inline.len() < 64 => inline.push((name, depth)),
                ["mod", name, ";", ..] => {
                    let folder = inline
                        .iter()
                        .fold(self.folder_of(file).to_owned(), |folder, (name, _)| path::join(&folder, name));
                    match attributed_path.take().map_or_else(
                        || self.module_in(&folder, name).or_else(|| self.module_in(path::parent(file), name)),
                        beside,
                    ) {
                        Some(module) => targets.file(offset, module, EdgeKind::Module),
                        None => targets.unresolved(offset, &format!("mod {name}")),
                    }
                }
                ["include" | "include_str" | "include_bytes", "!", "(", literal, ..] => {
                    beside(literal).into_iter().for_each(|included| targets.file(offset, included, EdgeKind::Import));
                }
                [runs, ..] if runs == "cargo_bin" || runs.starts_with("\"CARGO_BIN_EXE_") => {
                    self.crate_of(file)
                        .and_then(|owner| owner.main)
                        .into_iter()
                        .for_each(|main| targets.file(offset, main, EdgeKind::Import));
                }
                ["test" | "rstest" | "test_case", "]" | "(", ..] if at > 0 && matches!(words[at - 1], "[" | ":") => {
                    targets.is_test = true
                }
                [first, next, ..]
                    if first.starts_with(char::is_alphabetic)
                        && (next == ":" && words.get(at + 2) == Some(&":")
                            || at > 0 && matches!(words[at - 1], "use" | "crate")) =>
                {
                    length = paths_at(&words[at..], |segments, last| {
                        let home = self.follow(file, inline.len(), segments, targets, lexer::offset_in(text, last));
                        homes.extend(home.map(|home| (last, home)));
                    });
                    targets.is_test |= at > 0 && words[at - 1] == "[" && words[at + length - 1] == "test";
                }
                _ => {}
            }
            at += length;
        }
        // Who uses a type gets its methods from every file of the crate that adds some.
        let is_sibling = |home: &str| {
            home != file
                && !self.is_root(home)
                && !self.is_root(file)
                && self.crate_of(home).map(std::ptr::from_ref) == self.crate_of(file).map(std::ptr::from_ref)
        };
        for home in extended.iter().filter_map(|name| homes.get(name)).filter(|home| is_sibling(home)) {
            targets.implied(home, file, EdgeKind::Implementation);
        }
    }
}

fn read_imports(text: &str, regions: &[Region]) -> Vec<Import> {
    let mut imports = Vec::new();
    let is_keyword =
        |at: &usize| lexer::word_before(text.as_bytes(), *at).is_empty() && text[at + 3..].starts_with([' ', '\n']);
    for start in lexer::find_in_code(text, regions, "use").filter(is_keyword) {
        const LONGEST_STATEMENT: usize = 4096;
        let words = lexer::words(&text[start..], &RUST.grammar.lexicon).skip(1).take(LONGEST_STATEMENT);
        let words: Vec<&str> = words.take_while(|word| !matches!(*word, ";" | "use")).collect();
        let Some(end) = words.last().map(|last| lexer::offset_in(text, last) + last.len()) else { continue };
        let is_passed_on = text[..start].ends_with("pub ");
        let statement =
            start - if is_passed_on { "pub ".len() } else { 0 }..end + usize::from(text[end..].starts_with(';'));
        let mut at = 0;
        while let Some(skipped) = words[at..].iter().position(|word| word.starts_with(char::is_alphabetic)) {
            at += skipped;
            at += paths_at(&words[at..], |segments, last| {
                let offset = lexer::offset_in(text, last);
                let alias = text[offset + last.len()..].trim_start().strip_prefix("as ");
                let alias = alias.and_then(|rest| rest.trim_start().split(|c| !is_word(c)).next());
                if let Some((name, module)) = segments.strip_suffix(&["self"]).unwrap_or(segments).split_last() {
                    let whole = Import::of(statement.clone(), offset, &module.join("::"));
                    imports.push(Import { is_passed_on, ..whole.taking(name, alias) });
                }
            });
            at = (at + if words.get(at) == Some(&"as") { 2 } else { 0 }).min(words.len());
        }
    }
    imports
}

/// The name of the type in the `impl` that `words` start with.
fn implemented<'w>(words: &[&'w str]) -> Option<&'w str> {
    let mut depth = 0;
    let header = words.iter().take(100).take_while(|word| !matches!(**word, "{" | "where"));
    let outside_generics = header.filter(|word| {
        depth += i32::from(**word == "<") - i32::from(**word == ">");
        depth <= 0 && word.starts_with(char::is_uppercase)
    });
    outside_generics.last().copied()
}

/// Calls `visit` with each path of `a::{b, c::d}` and its last word. Returns how many words they take up.
fn paths_at<'w>(words: &[&'w str], mut visit: impl FnMut(&[&'w str], &'w str)) -> usize {
    const LONGEST_PATH: usize = 64;
    let (mut segments, mut groups) = (vec![words[0]], Vec::new());
    let (mut at, mut is_complete) = (1, true);
    loop {
        match words[at..] {
            [":", ":", "{", ..] => {
                groups.push(segments.len());
                (at, is_complete) = (at + 3, false);
            }
            [":", ":", name, ..] if name != "<" && segments.len() < LONGEST_PATH => {
                segments.push(name);
                at += 3;
            }
            ["as", _, ..] if !groups.is_empty() => at += 2,
            [name, ..] if !is_complete && !matches!(name, "," | "}") && segments.len() < LONGEST_PATH => {
                segments.push(name);
                (at, is_complete) = (at + 1, true);
            }
            _ => {
                if is_complete {
                    visit(&segments, segments[segments.len() - 1]);
                }
                match (words.get(at), groups.last()) {
                    (Some(&","), Some(shared)) => segments.truncate(*shared),
                    (Some(&"}"), Some(_)) => drop(groups.pop()),
                    _ => return at,
                }
                (at, is_complete) = (at + 1, false);
                if groups.is_empty() {
                    return at;
                }
            }
        }
    }
}
