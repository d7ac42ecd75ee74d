//! Python.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::conventions::{Conventions, texts_above};
use super::resolver::{FileIndex, ImportingFile, Resolver, Targets, nearest};
use super::{EdgeKind, FileRole, Import, Language, is_upper_case};
use crate::project::manifests::Ecosystem;
use crate::source::search::{Pattern, compile, find_word, has_word, is_word};
use crate::source::{Snapshot, path};
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};
use crate::syntax::outline::{
    Grammar, NodeKinds, Outline, Parameter, ParameterKind, Signature, Site, Symbol, SymbolKind, named_children,
};

pub static PYTHON: Language = Language {
    extensions: &["py", "pyi", "pyw"],
    comment_sign: "#",
    ecosystems: &[Ecosystem::Python],
    import_configuration: None,
    grammar: Grammar {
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
            ended_by_layout: &["block"],
            unparsed: &[],
        },
        lexicon: Lexicon { openers: b"#\"'", region_at },
        prepare: |_| None,
        parser: |_| tree_sitter_python::LANGUAGE.into(),
        declare: |site| declare(site).into_iter().collect(),
        may_nest: |_| true,
        apply_exports,
        is_layout,
    },
    conventions: Conventions {
        has_optional_types: true,
        has_keyword_arguments: true,
        has_decorators: true,
        is_internal,
        ..Conventions::USUAL
    },
    read_imports,
    resolver: |files| Box::new(PythonModules::new(files)),
};

/// A name in a `_module` that no package above passes on.
fn is_internal(snapshot: &Snapshot, file: &str, name: Option<&str>) -> bool {
    let is_private = file.split('/').any(|part| part.starts_with('_') && !part.starts_with("__init__"));
    let takes_all =
        |package: &str| file.split('/').any(|part| package.contains(&format!("{} import *", path::stem(part))));
    is_private
        && !texts_above(snapshot, file, "__init__.py")
            .any(|package| name.is_some_and(|name| has_word(&package, name) || takes_all(&package)))
}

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
            let is_fixture = symbol
                .attributes
                .iter()
                .filter_map(|decorator| decorator.split('(').next())
                .any(|name| name.ends_with("fixture"));
            let is_test = symbol.name.starts_with("test") && !is_fixture && !site.in_function();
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
    let listed: FxHashSet<&str> = all.split(['"', '\'']).collect();
    for symbol in symbols.iter_mut().filter(|symbol| symbol.parent.is_none()) {
        symbol.is_public = listed.contains(symbol.name.as_str());
    }
}

/// A file of the workspace hides one of these only from the scripts beside it.
const STANDARD_LIBRARY: &str = "__future__ abc argparse array ast asyncio base64 bisect builtins calendar cmd code codecs collections \
    concurrent configparser contextlib copy csv ctypes dataclasses datetime decimal difflib email enum errno fnmatch functools gettext \
    glob gzip hashlib heapq hmac html http importlib inspect io itertools json keyword locale logging math multiprocessing numbers \
    operator os pathlib pickle platform pprint profile queue random re secrets select shlex shutil signal site socket sqlite3 ssl stat \
    statistics string struct subprocess sys tarfile tempfile test textwrap threading time token tokenize tomllib trace traceback types \
    typing unittest urllib uuid warnings weakref xml zipfile";

struct PythonModules<'a> {
    files: &'a FileIndex<'a>,
    /// For each name that an absolute import can start with, the folders that offer it.
    roots: FxHashMap<&'a str, Vec<&'a str>>,
    standard: FxHashSet<&'static str>,
}

impl<'a> PythonModules<'a> {
    fn new(files: &'a FileIndex<'a>) -> Self {
        let mut modules = Self { files, roots: FxHashMap::default(), standard: STANDARD_LIBRARY.split(' ').collect() };
        let mut seen = FxHashSet::default();
        for file in files.own.iter().filter(|file| PYTHON.extensions.contains(&path::extension(file))) {
            for entry in path::ancestors(file).take_while(|entry| !entry.is_empty() && seen.insert(*entry)) {
                let root = path::parent(entry);
                if root.is_empty() || path::file_name(root) == "src" || !modules.is_package(root) {
                    modules.roots.entry(path::stem(entry)).or_default().push(root);
                }
            }
        }
        modules
    }

    fn is_package(&self, folder: &str) -> bool {
        self.files.at(folder, "__init__.py").is_some()
    }

    /// The file of the module at `location`, a path with no suffix.
    fn module(&self, location: &str) -> Option<&'a str> {
        let suffixes = ["/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx"];
        suffixes.iter().find_map(|suffix| self.files.get([location, suffix].concat().trim_start_matches('/')))
    }

    /// Where the module `name` would lie for `file`; `None` if it is not of this workspace.
    fn locate(&self, file: &str, name: &str, members: &[&str]) -> Option<String> {
        let dotted = name.trim_start_matches('.');
        let (relative, top) = (dotted.replace('.', "/"), dotted.split('.').next()?);
        if let Some(up) = (name.len() - dotted.len()).checked_sub(1) {
            return Some(path::join(path::parent(file), &("../".repeat(up) + &relative)));
        }
        if self.is_package("") && self.files.snapshot.root().ends_with(top) {
            return Some(path::join("", relative[top.len()..].trim_start_matches('/')));
        }
        let is_above = |root: &str| path::below(root, file).is_some();
        let is_on_path = |root: &&str| match self.standard.contains(top) {
            true => *root == path::parent(file) && !self.is_package(root),
            false => {
                let inside = format!("{root}/");
                is_above(root)
                    || !FileRole::of(&inside).is_sample_data()
                        && (!FileRole::of(&inside).is_test() || FileRole::of(file).is_test())
            }
        };
        let roots: Vec<&str> = self.roots.get(top)?.iter().copied().filter(is_on_path).collect();
        let has_module = |root: &&str| {
            let location = path::join(root, &relative);
            let has_member = |member: &&str| self.module(&path::join(&location, member)).is_some();
            self.module(&location).is_some_and(|module| module != file) || members.iter().any(has_member)
        };
        let offering: Vec<&str> = roots.iter().copied().filter(has_module).collect();
        let root = (offering.iter().copied().filter(|root| is_above(root)).max_by_key(|root| root.len()))
            .or_else(|| nearest(file, &offering))
            .or_else(|| offering.iter().copied().find(|root| path::file_name(root) == "src"))
            .or_else(|| {
                roots.iter().copied().find(|root| offering.is_empty() && self.is_package(&path::join(root, top)))
            });
        // Between equal candidates, a place that cannot exist makes the import a gap.
        root.map(|root| path::join(root, &relative)).or_else(|| (!offering.is_empty()).then(|| "..".to_owned()))
    }

    fn import(&self, file: &str, offset: usize, name: &str, members: &[&str], targets: &mut Targets<'a>) {
        // The members of a namespace package may lie in several folders.
        if members.len() > 1 && self.locate(file, name, &[]).is_none_or(|location| self.module(&location).is_none()) {
            return members.iter().for_each(|member| self.import(file, offset, name, &[member], targets));
        }
        let Some(location) = self.locate(file, name, members) else {
            return targets.external(offset, name.split('.').next().unwrap_or(name));
        };
        let submodules: Vec<&str> =
            members.iter().filter_map(|member| self.module(&path::join(&location, member))).collect();
        submodules.iter().for_each(|module| targets.file(offset, module, EdgeKind::Import));
        if members.is_empty() || submodules.len() < members.len() {
            match self.module(&location) {
                Some(module) => targets.file(offset, module, EdgeKind::Import),
                None if members.is_empty() && self.files.has_folder(&location) => {}
                None => targets.unresolved(
                    offset,
                    &if name.ends_with('.') { format!("{name}{}", members.join(", ")) } else { name.to_owned() },
                ),
            }
        }
    }
}

impl<'a> Resolver<'a> for PythonModules<'a> {
    fn resolve(
        &self,
        ImportingFile { file, text, regions, imports }: ImportingFile<'a, '_>,
        targets: &mut Targets<'a>,
    ) {
        for statement in imports.chunk_by(|a, b| a.offset == b.offset && !a.is_dotted) {
            let Import { offset, module, name, is_dotted, .. } = &statement[0];
            if *is_dotted {
                self.import(file, *offset, format!("{module}.{name}").trim_start_matches('.'), &[], targets);
            } else {
                let names = statement.iter().map(|import| if import.is_wildcard { "*" } else { import.name.as_str() });
                self.import(file, *offset, module, &names.collect::<Vec<_>>(), targets);
            }
        }
        let loaded = lexer::find_in_code(text, regions, "import_module(")
            .filter_map(|at| Some((at, literal_module(&text[at + "import_module(".len()..])?)));
        for (at, name) in loaded.chain(plugins(text, regions)) {
            self.import(file, at, name, &[], targets);
        }
        targets.is_test =
            FileRole::of(file).holds_tests(|| lexer::find_in_code(text, regions, "def test").next().is_some());
        if targets.is_test {
            for conftest in
                path::ancestors(path::parent(file)).filter_map(|folder| self.files.at(folder, "conftest.py"))
            {
                targets.implied(file, conftest, EdgeKind::Fixture);
            }
        }
    }
}

fn read_imports(text: &str, regions: &[Region]) -> Vec<Import> {
    let (code, mut imports) = (lexer::mask(text, regions.iter().cloned()), Vec::new());
    // The word is reserved, so in code it is always a statement.
    for at in find_word(&code, "import") {
        let (start, end) = statement_around(code.as_bytes(), at);
        let (start, end) = (code.ceil_char_boundary(start), code.floor_char_boundary(end));
        let [before, list] =
            [start..at, at + "import".len()..end].map(|part| code[part].replace(['\\', '(', ')'], " "));
        let from = before.trim_start().strip_prefix("from").map(|module| module.replace(char::is_whitespace, ""));
        let statement = start..end + usize::from(code[end..].starts_with(')'));
        for item in list.split(',') {
            let mut words = item.split_whitespace();
            let (Some(name), alias) = (words.next(), words.nth(1)) else { continue };
            imports.push(if let Some(module) = &from {
                let is_passed_on = code[start..].starts_with("from");
                Import { is_passed_on, ..Import::of(statement.clone(), start, module).taking(name, alias) }
            } else {
                let (module, name) = name.rsplit_once('.').unwrap_or(("", name));
                Import { is_dotted: true, ..Import::of(statement.clone(), at, module).taking(name, alias) }
            });
        }
    }
    imports
}

/// The modules that `pytest_plugins = [...]` loads.
fn plugins<'t>(text: &'t str, regions: &[Region]) -> Vec<(usize, &'t str)> {
    static LIST: Pattern = Pattern::new(|| compile(r"^pytest_plugins[^=\n]*= *(\[[^\]]*|\([^)]*|.*)"));
    let Some(at) = lexer::find_in_code(text, regions, "pytest_plugins").next() else { return Vec::new() };
    let list = LIST.captures(&text[at..]).map_or("", |found| found.extract::<1>().1[0]);
    let is_name = |name: &&str| name.starts_with(char::is_alphabetic) && name.chars().all(|c| is_word(c) || c == '.');
    list.split(['"', '\''])
        .skip(1)
        .step_by(2)
        .filter(is_name)
        .map(|name| (lexer::offset_in(text, name), name))
        .collect()
}

/// The absolute name in `import_module("a.b")`.
fn literal_module(arguments: &str) -> Option<&str> {
    let rest = arguments.strip_prefix(['"', '\''])?;
    let (name, after) =
        rest.split_at(rest.find(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '.'))?);
    (name.starts_with(char::is_alphabetic) && (after.starts_with("\")") || after.starts_with("')"))).then_some(name)
}

/// The start and end of the import statement whose keyword is at `at`.
fn statement_around(code: &[u8], at: usize) -> (usize, usize) {
    const LONGEST_STATEMENT: usize = 1 << 16;
    let parts = |at: usize| matches!(code[at], b';' | b':') || code[at] == b'\n' && !code[..at].ends_with(b"\\");
    let start =
        (at.saturating_sub(1024)..at).rfind(|at| parts(*at)).map_or(at.saturating_sub(1024), |boundary| boundary + 1);
    let limit = code.len().min(at + LONGEST_STATEMENT);
    let end = (at..limit).find(|at| parts(*at) || code[*at] == b'(');
    (
        start,
        end.and_then(|end| if code[end] == b'(' { (end..limit).find(|at| code[*at] == b')') } else { Some(end) })
            .unwrap_or(limit),
    )
}
