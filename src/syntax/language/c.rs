//! C and C++.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::bazel::VirtualIncludes;
use super::compile_commands::IncludePaths;
use super::conventions::{Conventions, Visibility, is_header};
use super::resolver::{FileIndex, ImportingFile, Resolver, Targets, nearest};
use super::{EdgeKind, FileRole, Import, Language, is_upper_case};
use crate::source::search::{Pattern, compile, has_word, lists};
use crate::source::{Snapshot, path, text};
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};
use crate::syntax::outline::{
    Grammar, NodeKinds, Outline, Parameter, ParameterKind, Site, Symbol, SymbolKind, children, named_children,
};

pub static C: Language = Language {
    extensions: &[
        "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inl", "inc", "ipp", "tpp", "tcc", "cu", "cuh",
        "ino",
    ],
    comment_sign: "//",
    ecosystems: &[],
    import_configuration: Some("compile_commands.json"),
    grammar: Grammar {
        separator: "::",
        kinds: NodeKinds {
            comments: &["comment"],
            strings: &["string_literal", "raw_string_literal", "system_lib_string"],
            loops: &["for_statement", "for_range_loop", "while_statement", "do_statement"],
            calls: &["call_expression", "new_expression"],
            ended_by_layout: &["preproc_params"],
            unparsed: &["preproc_arg"],
        },
        lexicon: Lexicon { openers: b"/\"'", region_at },
        prepare,
        parser: |extension| if extension == "c" { tree_sitter_c::LANGUAGE } else { tree_sitter_cpp::LANGUAGE }.into(),
        declare,
        may_nest,
        apply_exports,
        is_layout: |_| false,
    },
    conventions: Conventions {
        scope: Visibility::Program,
        implies_receiver: true,
        has_qualified_paths: true,
        has_preprocessor: true,
        is_internal,
        ..Conventions::USUAL
    },
    read_imports,
    resolver: |files| Box::new(IncludeResolver::new(files)),
};

/// Where there are headers, they are the interface.
fn is_internal(snapshot: &Snapshot, file: &str, _: Option<&str>) -> bool {
    let is_hidden =
        file.split('/').any(|folder| matches!(folder, "internal" | "detail" | "details" | "impl" | "private"));
    is_hidden
        || !is_header(file) && snapshot.files().iter().any(|other| is_header(other) && Language::of(other).is_some())
}

/// What stands around a declaration and belongs to it.
const WRAPPERS: &[&str] = &["template_declaration"];

fn region_at(text: &[u8], at: usize) -> Option<Region> {
    let before = lexer::word_before(text, at);
    match text[at] {
        b'/' => lexer::slash_comment(text, at),
        b'"' if matches!(before, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => {
            let Some(length) = text[at..].iter().take(18).position(|byte| *byte == b'(') else {
                return lexer::quoted(text, at);
            };
            Region::string(at..lexer::after(text, at + length, &[b")", &text[at + 1..at + length], b"\""].concat()))
        }
        // A digit separator, or an apostrophe in the prose of `#error`.
        b'\'' if !matches!(before, b"" | b"L" | b"u" | b"U" | b"u8") => None,
        _ => lexer::quoted(text, at),
    }
}

/// Blanks the macros that derail the grammar: `class DOOR_API Door`, and a marker between two tests.
fn prepare(text: &str) -> Option<String> {
    const MACROS: &str = r"(?-u)(?:class|struct) +([A-Z0-9_]*(?:API|EXPORT|PUBLIC)_?) +[A-Za-z_]|(ROBOTICKS_CONFIRMS *\([\x00-\x28\x2a-\x7f]*\);?)";
    static PATTERN: Pattern = Pattern::new(|| compile(MACROS));
    let found = PATTERN.captures_iter(text).filter_map(|groups| groups.get(1).or(groups.get(2)));
    let macros: Vec<_> = found.map(|found| found.range()).collect();
    (!macros.is_empty()).then(|| lexer::blanked(text, macros))
}

fn declare(site: &Site) -> Vec<Symbol> {
    let node = site.node;
    let named = |kind| Some(site.symbol(kind, node.child_by_field_name("name")?, site.wrapped_in(WRAPPERS)));
    let has_body = || node.child_by_field_name("body").is_some();
    let symbols = match node.kind() {
        "function_definition" | "declaration" | "field_declaration" | "type_definition" if !site.in_function() => {
            let declarators: Vec<Node> = node.children_by_field_name("declarator", &mut node.walk()).collect();
            declarators.into_iter().filter_map(|declarator| declared(site, declarator)).collect()
        }
        "class_specifier" | "struct_specifier" | "union_specifier" if has_body() => {
            Vec::from_iter(named(SymbolKind::Class))
        }
        "enum_specifier" if has_body() => Vec::from_iter(named(SymbolKind::Enum)),
        "namespace_definition" => Vec::from_iter(named(SymbolKind::Module)),
        "enumerator" => Vec::from_iter(
            named(SymbolKind::Member).map(|member| Symbol { value: site.field(node, "value"), ..member }),
        ),
        "alias_declaration" => {
            Vec::from_iter(named(SymbolKind::Type).map(|alias| Symbol { value: site.field(node, "type"), ..alias }))
        }
        "preproc_def" | "preproc_function_def" => {
            Vec::from_iter(named(SymbolKind::Macro).map(|symbol| defined(site, symbol)))
        }
        "expression_statement" if !site.in_function() => Vec::from_iter(titled_test(site)),
        _ => Vec::new(),
    };
    let is_public = !symbols.is_empty() && is_visible(site);
    symbols.into_iter().map(|symbol| Symbol { is_public: is_public && !symbol.is_test, ..symbol }).collect()
}

fn may_nest(function: &str) -> bool {
    ["class", "struct", "union", "enum", "namespace", "using", "define"]
        .iter()
        .any(|keyword| has_word(function, keyword))
}

fn defined(site: &Site, symbol: Symbol) -> Symbol {
    let parameter = |node| vec![Parameter::new(site.source(node), None, None, ParameterKind::Positional)];
    let signature = (site.node.kind() == "preproc_function_def").then(|| site.signature(site.node, None, parameter));
    let value = site.node.child_by_field_name("value").map(|value| {
        let written = site.source(value);
        let comment = lexer::regions(written, &C.grammar.lexicon)
            .find(|region| region.is_comment && region.bytes.end == written.len());
        text::collapse(&written[..comment.map_or(written.len(), |comment| comment.bytes.start)])
    });
    Symbol { signature, value, ..symbol }
}

/// Specifiers come first, and thousands of declarators may follow them.
fn has_specifier(site: &Site, declaration: Node, word: &str) -> bool {
    declaration.children(&mut declaration.walk()).take(8).any(|child| site.source(child) == word)
}

/// The declarators from `outer` down to the name.
fn layers(outer: Node) -> Vec<Node> {
    let layers = std::iter::successors(Some(outer), |node| match node.kind() {
        "reference_declarator" | "parenthesized_declarator" | "variadic_declarator" | "attributed_declarator" => {
            node.named_child(0)
        }
        _ => node.child_by_field_name("declarator").filter(|_| node.kind() != "operator_cast"),
    });
    layers.collect()
}

/// The type that `declaration` gives to a name: its qualifiers and type, with the `*`, `&` and `[]` of `layers`.
fn type_of(site: &Site, declaration: Node, layers: &[Node]) -> Option<String> {
    let base = declaration.child_by_field_name("type")?;
    let base = if base.child_by_field_name("body").is_some() { base.child_by_field_name("name")? } else { base };
    let is_const = has_specifier(site, declaration, "const");
    let signs = layers.iter().map(|layer| match layer.kind().trim_start_matches("abstract_") {
        "pointer_declarator" | "reference_declarator" => layer.child(0).map_or("", |sign| site.source(sign)),
        "array_declarator" => "[]",
        _ => "",
    });
    Some(format!(
        "{}{}{}",
        if is_const { "const " } else { "" },
        text::collapse(site.source(base)),
        signs.collect::<String>()
    ))
}

fn declared(site: &Site, declarator: Node) -> Option<Symbol> {
    let (node, layers) = (site.node, layers(declarator));
    let (name, around) = layers.split_last()?;
    let has = |word: &str| has_specifier(site, node, word);
    let mut symbol = site.symbol(SymbolKind::Function, *name, site.wrapped_in(WRAPPERS));
    symbol.type_name = type_of(site, node, &layers);
    let function = around.last().filter(|layer| layer.kind() == "function_declarator");
    let specifier = node.child_by_field_name("type").filter(|base| base.child_by_field_name("body").is_some());
    match (node.kind(), function) {
        ("type_definition", _) => match specifier.map(|base| (base.kind(), base.child_by_field_name("name"))) {
            Some(("enum_specifier", None)) => symbol.kind = SymbolKind::Enum,
            Some((_, None)) => symbol.kind = SymbolKind::Class,
            _ => (symbol.kind, symbol.value) = (SymbolKind::Type, symbol.type_name.take()),
        },
        (_, Some(function)) => return Some(callable(site, *function, symbol)),
        // The grammar takes `class EXPORT Name { ... }` for a function.
        ("function_definition", None) if node.child_by_field_name("type")?.kind().ends_with("_specifier") => {
            symbol.kind = SymbolKind::Class
        }
        ("function_definition", None) if name.kind() != "operator_cast" => return None,
        ("function_definition", None) => {}
        _ => {
            symbol.value = site.field(declarator, "value").or_else(|| site.field(node, "default_value"));
            symbol.kind = match node.kind() {
                _ if has("constexpr") || has("const") && symbol.value.is_some() => SymbolKind::Constant,
                "field_declaration" => SymbolKind::Field,
                _ => SymbolKind::Variable,
            };
        }
    }
    Some(symbol)
}

fn callable<'a>(site: &Site<'a>, function: Node<'a>, mut symbol: Symbol) -> Symbol {
    let trailing = children(function).into_iter().find(|child| child.kind() == "trailing_return_type");
    let returns =
        trailing.map(|node| text::collapse(site.source(node).trim_start_matches("->"))).or(symbol.type_name.take());
    let mut signature = site.signature(function, returns, |node| parameter(site, node).into_iter().collect());
    let list = function.child_by_field_name("parameters").map(children).unwrap_or_default();
    if list.iter().any(|child| child.kind() == "...") {
        signature.parameters.push(Parameter::new("", None, None, ParameterKind::Variadic));
    }
    symbol.is_prototype = site.node.child_by_field_name("body").is_none();
    if is_upper_case(&symbol.name)
        && symbol.name.contains("TEST")
        && !symbol.is_prototype
        && signature.returns.is_none()
    {
        let names: Vec<&str> = list
            .iter()
            .filter(|child| child.is_named() && !child.is_extra())
            .map(|child| site.source(*child))
            .collect();
        return Symbol { is_test: true, ..symbol.named(&names.join(".")) };
    }
    if let Some((_, name)) = symbol.qualified_name.rsplit_once("::") {
        (symbol.name, symbol.kind) = (name.to_owned(), SymbolKind::Method);
    }
    Symbol {
        is_test: symbol.name.starts_with("test_") && signature.parameters.is_empty(),
        signature: Some(signature),
        ..symbol
    }
}

fn parameter(site: &Site, node: Node) -> Option<Parameter> {
    let layers = node.child_by_field_name("declarator").map(layers).unwrap_or_default();
    let name = layers.last().filter(|name| name.kind() == "identifier").map_or("", |name| site.source(*name));
    let kind = if node.kind().starts_with("variadic") { ParameterKind::Variadic } else { ParameterKind::Positional };
    (site.source(node) != "void")
        .then(|| Parameter::new(name, type_of(site, node, &layers), site.field(node, "default_value"), kind))
}

/// `TEST_CASE("title") { ... }`, which the grammar takes for a call and a block.
fn titled_test(site: &Site) -> Option<Symbol> {
    let call = site.node.named_child(0).filter(|call| call.kind() == "call_expression")?;
    site.field(call, "function").filter(|name| name.contains("TEST_CASE") || name == "SCENARIO")?;
    let title = *named_children(call.child_by_field_name("arguments")?).first()?;
    let body = site.node.next_named_sibling().filter(|body| body.kind() == "compound_statement")?;
    let mut symbol = site.symbol(SymbolKind::Function, title, body).named(site.source(title).trim_matches('"'));
    (symbol.bytes.start, symbol.lines.first) = (call.start_byte(), symbol.line);
    Some(Symbol { is_test: true, ..symbol })
}

/// Not `static` outside a class, and not in a namespace with no name.
fn is_visible(site: &Site) -> bool {
    let is_static = has_specifier(site, site.node, "static");
    let is_inline = ["inline", "constexpr"].iter().any(|word| has_specifier(site, site.node, word));
    let is_unnamed = |node: &Node| node.kind() == "namespace_definition" && node.child_by_field_name("name").is_none();
    (!is_static || is_inline || site.owner_kind().is_some_and(SymbolKind::is_type))
        && !site.ancestors.iter().take(64).any(is_unnamed)
}

/// Hides the members in the private parts of classes.
fn apply_exports(outline: &Outline, symbols: &mut [Symbol]) {
    outline.walk(|node, ancestors| {
        let kind = node.kind();
        if kind == "field_declaration_list" {
            let mut is_private = ancestors.last().is_some_and(|class| class.kind() == "class_specifier");
            for member in named_children(node) {
                if member.kind() == "access_specifier" {
                    is_private = outline.source(member) == "private";
                } else if is_private {
                    let first = symbols.partition_point(|symbol| symbol.bytes.start < member.start_byte());
                    let inside =
                        symbols[first..].iter_mut().take_while(|symbol| symbol.bytes.start < member.end_byte());
                    inside.for_each(|symbol| symbol.is_public = false);
                }
            }
        }
        // The list of members opens with a brace.
        kind != "compound_statement" && outline.source(node).contains('{')
    });
}

const SOURCE_EXTENSIONS: [&str; 6] = ["c", "cc", "cpp", "cxx", "c++", "cu"];
/// In angle brackets these are the system's, even if the project has a file of the same name.
const SYSTEM_HEADERS: &str = "assert ctype endian errno fcntl features float limits locale malloc math memory poll pthread regex sched \
    semaphore setjmp signal stdarg stdbool stddef stdint stdio stdlib string strings syslog time unistd wchar windows";

struct IncludeResolver<'a> {
    files: &'a FileIndex<'a>,
    paths: IncludePaths<'a>,
    bazel: VirtualIncludes,
    folder_names: FxHashSet<&'a str>,
}

impl<'a> IncludeResolver<'a> {
    fn new(files: &'a FileIndex<'a>) -> Self {
        let headers = files.own.iter().filter(|file| C.extensions.contains(&path::extension(file)));
        Self {
            files,
            paths: IncludePaths::read(files),
            bazel: VirtualIncludes::read(files),
            folder_names: headers.flat_map(|file| path::parent(file).split('/')).collect(),
        }
    }

    fn include(&self, file: &'a str, offset: usize, name: &str, is_quoted: bool, targets: &mut Targets<'a>) {
        let beside = is_quoted.then(|| path::parent(file));
        let mut folders = beside.into_iter().chain(self.paths.of(file).iter().map(String::as_str));
        let searched = folders.find_map(|folder| self.files.at(folder, name).filter(|header| *header != file));
        let is_system = name.strip_suffix(".h").map_or(!name.contains(['.', '/']), |stem| lists(SYSTEM_HEADERS, stem));
        let mut candidates = self.files.ending_with(path::join("", name).trim_start_matches("../"));
        candidates.retain(|header| *header != file && (is_quoted || !is_system));
        let is_in_our_folder =
            name.split_once('/').is_none_or(|(first, _)| first.starts_with('.') || self.folder_names.contains(first));
        let offered = || {
            nearest(file, &self.bazel.find(name, self.files))
                .filter(|header| *header != file && (is_quoted || !is_system))
        };
        match searched.or_else(offered).or_else(|| nearest(file, &candidates)) {
            Some(header) => {
                targets.file(offset, header, EdgeKind::Import);
                if path::stem(header) == path::stem(file) && is_source(file) && !targets.is_test {
                    targets.implied(header, file, EdgeKind::Implementation);
                }
            }
            None if !candidates.is_empty() || is_quoted && is_in_our_folder && !is_system => {
                targets.unresolved(offset, name)
            }
            None => targets.external(offset, name),
        }
    }
}

fn is_source(file: &str) -> bool {
    SOURCE_EXTENSIONS.contains(&path::extension(file))
}

impl<'a> Resolver<'a> for IncludeResolver<'a> {
    fn resolve(
        &self,
        ImportingFile { file, text, regions, imports }: ImportingFile<'a, '_>,
        targets: &mut Targets<'a>,
    ) {
        let has = |sign: &str| lexer::find_in_code(text, regions, sign).next().is_some();
        let has_test_macro = || ["\nTEST(", "\nTEST_F(", "\nTEST_P(", "\nTEST_CASE("].into_iter().any(has);
        targets.is_test =
            is_source(file) && (has_test_macro() || FileRole::of(file).holds_tests(|| has("TEST") || has("main(")));
        for import in imports {
            let is_quoted = text[import.statement.clone()].contains('"');
            self.include(file, import.offset, &import.module, is_quoted, targets);
        }
    }
}

fn read_imports(text: &str, regions: &[Region]) -> Vec<Import> {
    let include = |at: usize| {
        let directive = text[at + 1..].trim_start();
        let rest = ["include_next", "include", "import"].iter().find_map(|word| directive.strip_prefix(word))?;
        let name = rest.trim_start().strip_prefix(['"', '<'])?.split(['"', '>', '\n']).next()?;
        let end = (lexer::offset_in(text, name) + name.len() + 1).min(text.len());
        Some(Import::of(at..end, at, name).taking("*", None))
    };
    lexer::find_in_code(text, regions, "#").filter_map(include).collect()
}
