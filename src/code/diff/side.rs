//! One version of a changed file, with what a comparison asks of it beyond what any file can tell.
//!
//! Most of that is about its *product code*: the file without the tests that stand among the code, as in Rust.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::code::SourceFiles;
use crate::code::contracts::{Contract, ContractElement};
use crate::project::manifests;
use crate::project::manifests::{Dependency, Manifest};
use crate::source::search::{Pattern, compile, has_word};
use crate::source::{ReadError, Snapshot, path};
use crate::syntax::outline::{Symbol, SymbolKind, Token};
use crate::syntax::{Import, SourceFile, lexer};

/// A [`SourceFile`] as one side of a [`FileDiff`](super::FileDiff).
pub struct DiffSide {
    pub file: Arc<SourceFile>,
    snapshot: Arc<Snapshot>,
    error: Option<ReadError>,
    inline_tests: OnceLock<Vec<Range<usize>>>,
    /// The product code without comments, and without strings too.
    product: OnceLock<Option<[String; 2]>>,
    offered: OnceLock<Vec<Symbol>>,
    /// Positions in the symbols, by qualified name.
    by_name: OnceLock<FxHashMap<String, Vec<usize>>>,
    contract: OnceLock<Result<Option<Contract>, String>>,
    manifest: OnceLock<Result<Manifest, String>>,
}

impl std::ops::Deref for DiffSide {
    type Target = SourceFile;

    fn deref(&self) -> &SourceFile {
        &self.file
    }
}

impl DiffSide {
    pub(super) fn new(files: &SourceFiles, path: &str, exists: bool) -> Self {
        let read = exists.then(|| files.file(path)).transpose();
        Self {
            error: read.as_ref().err().cloned(),
            file: match read.ok().flatten() {
                Some(file) if file.is_bundle() => Arc::new(file.without_grammar()),
                file => file.unwrap_or_else(|| Arc::new(SourceFile::new(path, Arc::default()))),
            },
            snapshot: files.snapshot().clone(),
            inline_tests: OnceLock::new(),
            product: OnceLock::new(),
            offered: OnceLock::new(),
            by_name: OnceLock::new(),
            contract: OnceLock::new(),
            manifest: OnceLock::new(),
        }
    }

    /// Why it has no text, if it is binary or cannot be read.
    pub fn error(&self) -> Option<&ReadError> {
        self.error.as_ref()
    }

    /// Why its symbols, its contract or its dependencies are unknown.
    pub fn parse_error(&self) -> Option<&str> {
        if self.language().is_some() && self.outline().is_none() {
            return Some("it is too large or too tangled");
        }
        self.read_contract().as_ref().err().or_else(|| self.read_manifest().as_ref().err())?.lines().next()
    }

    /// The outermost symbols that an attribute marks as tests, or as compiled for tests alone.
    fn inline_tests(&self) -> &[Range<usize>] {
        self.inline_tests.get_or_init(|| {
            let is_marked = |symbol: &&Symbol| {
                symbol
                    .attributes
                    .iter()
                    .any(|mark| mark.contains("cfg(test)") || symbol.is_test && mark.contains("est"))
            };
            let marked = self.symbols().iter().filter(is_marked).filter(|_| !self.role().is_test());
            let mut tests: Vec<Range<usize>> = marked.map(|test| test.bytes.clone()).collect();
            tests.dedup_by(|inner, outer| inner.end <= outer.end);
            tests
        })
    }

    pub(super) fn is_product_at(&self, offset: usize) -> bool {
        !is_within(self.inline_tests(), offset)
    }

    fn product(&self) -> Option<&[String; 2]> {
        let without_tests = |code| lexer::blanked(code, self.inline_tests().iter().cloned());
        let both = || [self.without_comments(), self.without_comments_or_strings()].map(without_tests);
        self.product.get_or_init(|| (!self.inline_tests().is_empty()).then(both)).as_ref()
    }

    /// The product code, with spaces for comments and tests. Every offset and line stays.
    pub fn code(&self) -> &str {
        self.product().map_or_else(|| self.without_comments(), |[code, _]| code)
    }

    /// The same with spaces inside its strings too.
    pub fn code_without_strings(&self) -> &str {
        self.product().map_or_else(|| self.without_comments_or_strings(), |[_, code]| code)
    }

    /// The strings of the product code, with their quotes.
    pub fn strings(&self) -> impl Iterator<Item = &lexer::Region> {
        self.regions().iter().filter(|region| !region.is_comment && self.is_product_at(region.bytes.start))
    }

    /// The tokens of the product code.
    pub fn product_tokens(&self) -> impl Iterator<Item = &Token> {
        self.tokens().iter().filter(|token| self.is_product_at(token.start))
    }

    /// The tokens of the tests that stand among the product code.
    pub fn inline_test_tokens(&self) -> impl Iterator<Item = &Token> {
        let tokens = if self.inline_tests().is_empty() { &[] } else { self.tokens() };
        tokens.iter().filter(|token| !self.is_product_at(token.start))
    }

    /// Outside a test file, a function is no test by its name alone: `test_connection` may be a feature.
    pub(super) fn tokens_outside_test_functions(&self) -> impl Iterator<Item = &Token> {
        let is_test_file = self.role().is_test();
        let is_test = |symbol: &&Symbol| {
            let is_certain = is_test_file || symbol.signature.is_none() || !self.is_product_at(symbol.bytes.start);
            symbol.is_test && symbol.kind.is_callable() && is_certain
        };
        let mut tests: Vec<Range<usize>> =
            self.symbols().iter().filter(is_test).map(|test| test.bytes.clone()).collect();
        tests.dedup_by(|inner, outer| inner.end <= outer.end);
        self.tokens().iter().filter(move |token| !is_within(&tests, token.start))
    }

    /// The imports of the product code.
    pub fn product_imports(&self) -> impl Iterator<Item = &Import> {
        self.imports().iter().filter(|import| self.is_product_at(import.statement.start))
    }

    /// The text of the statement that holds `import`.
    pub fn statement(&self, import: &Import) -> &str {
        &self.text()[import.statement.clone()]
    }

    /// Its symbols, of which those in tests are not public, and then the names that it passes on by imports.
    pub fn offered(&self) -> &[Symbol] {
        self.offered.get_or_init(|| {
            let own = self.symbols().iter();
            // `operator ==` and `Unit<A<int> >` are the same names without their spaces.
            static SPACE: Pattern = Pattern::new(|| compile(r"\s+(\W)|(\W)\s+"));
            let plain = |name: &str| {
                if name.contains(' ') {
                    SPACE.replace_all(&SPACE.replace_all(name, "$1$2"), "$1$2").into_owned()
                } else {
                    name.to_owned()
                }
            };
            let own = own.map(|own| Symbol {
                is_public: own.is_public && self.is_product_at(own.bytes.start),
                name: plain(&own.name),
                qualified_name: plain(&own.qualified_name),
                ..own.clone()
            });
            own.chain(self.product_imports().filter_map(|import| self.export(import))).collect()
        })
    }

    /// The symbol for a wildcard that is passed on, or for a name that a Python package takes from its own modules.
    fn export(&self, import: &Import) -> Option<Symbol> {
        let statement = self.statement(import).trim_end_matches(';').replace('\'', "\"");
        let (is_python, is_package) = (statement.starts_with("from "), path::stem(self.path()) == "__init__");
        let top = import.module.split('.').next().unwrap_or_default();
        let name = match import.is_wildcard {
            _ if !import.is_passed_on || is_python && !is_package || statement.starts_with("module") => return None,
            true => statement.as_str(),
            false if is_python && (top.is_empty() || has_word(self.path(), top)) => &import.local,
            false => return None,
        };
        let listed = self.symbols().iter().find(|symbol| symbol.name == "__all__").and_then(|all| all.value.as_deref());
        let symbol = Symbol {
            kind: SymbolKind::Export,
            line: self.line_at(import.statement.start),
            is_public: true,
            ..Symbol::default()
        };
        (!name.starts_with('_') && listed.is_none_or(|all| has_word(all, name))).then(|| symbol.named(name))
    }

    /// The symbols with the qualified name of `symbol`; of very many, those nearest to its line.
    pub fn namesakes(&self, symbol: &Symbol) -> impl Iterator<Item = &Symbol> {
        const MOST: usize = 200;
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for (position, symbol) in self.symbols().iter().enumerate() {
                by_name.entry(symbol.qualified_name.clone()).or_default().push(position);
            }
            by_name
        });
        let all = by_name.get(&symbol.qualified_name).map_or(&[][..], Vec::as_slice);
        let first = all.partition_point(|at| self.symbols()[*at].line < symbol.line).saturating_sub(MOST / 2);
        all[first..].iter().take(MOST).map(|at| &self.symbols()[*at])
    }

    /// Whether some symbol here has the name and the tokens that `symbol` has in `other`.
    pub fn keeps(&self, other: &SourceFile, symbol: &Symbol) -> bool {
        let tokens = other.tokens_of(symbol);
        self.namesakes(symbol).any(|namesake| self.tokens_of(namesake) == tokens)
    }

    fn read_contract(&self) -> &Result<Option<Contract>, String> {
        self.contract.get_or_init(|| {
            if self.outline().is_none() {
                return if self.text().is_empty() { Ok(None) } else { Contract::of_data(self.path(), self.text()) };
            }
            // A string that quotes code declares no route.
            let quotes_code = |inside: &Range<usize>| {
                self.text().as_bytes()[inside.clone()].iter().any(|byte| b"\"'\n".contains(byte))
            };
            let code = lexer::blanked(self.code(), self.strings().map(lexer::Region::inside).filter(quotes_code));
            Ok(Some(Contract::of_code(self.path(), &code)))
        })
    }

    /// What it promises to its users: routes, keys, schemas and flags.
    pub fn contract(&self) -> Option<&Contract> {
        self.read_contract().as_ref().ok()?.as_ref()
    }

    /// The top-level parts of its contract.
    pub fn elements(&self) -> &[ContractElement] {
        self.contract().map_or(&[], |contract| &contract.elements)
    }

    fn read_manifest(&self) -> &Result<Manifest, String> {
        self.manifest.get_or_init(|| match manifests::ecosystem_of(self.path()) {
            Some(_) if !self.text().is_empty() => Manifest::read(&self.snapshot, self.path(), self.text()),
            _ => Ok(Manifest::default()),
        })
    }

    /// The third-party packages that it asks for or pins, if it is a manifest or a lock file.
    pub fn dependencies(&self) -> &[Dependency] {
        self.read_manifest().as_ref().map_or(&[], |manifest| &manifest.dependencies)
    }

    /// Whether it is a step of a database migration, by its name or by its `up` function.
    pub fn is_migration(&self) -> bool {
        static STEP: Pattern = Pattern::new(|| compile(r"\b(?:def|function|async|exports\.)\s*up(?:grade)?\b"));
        self.role().is_migration() || self.path().contains("migrations/") && STEP.is_match(self.code_without_strings())
    }

    /// Whether `symbol` is what the file exports with no name.
    pub fn is_default_export(&self, symbol: &Symbol) -> bool {
        self.code().get(symbol.bytes.clone()).is_some_and(|code| code.starts_with("export default "))
    }

    /// The outermost function around an offset.
    pub fn function_at(&self, offset: usize) -> Option<&Symbol> {
        let nearest = self.symbols()[..self.symbols().partition_point(|symbol| symbol.bytes.start <= offset)].last();
        let around = std::iter::successors(nearest, |symbol| self.symbols().get(symbol.parent?));
        let functions = around.filter(|symbol| symbol.kind.is_callable() && symbol.bytes.contains(&offset));
        // A field that a constructor assigns has the class for its parent.
        functions.last().or_else(|| {
            nearest.filter(|symbol| symbol.is_local).and_then(|_| {
                self.symbols().iter().find(|symbol| symbol.kind.is_callable() && symbol.bytes.contains(&offset))
            })
        })
    }

    /// The names of the types that the type `name` extends or embeds, and some keywords.
    pub fn bases(&self, name: &str) -> Vec<&str> {
        let types = self.symbols().iter().filter(|symbol| symbol.name == name && symbol.kind.is_type());
        let declarations = types.filter(|symbol| symbol.kind != SymbolKind::Implementation).flat_map(|symbol| {
            let declared = self.code_without_strings().get(symbol.bytes.clone())?.split_once(name)?.1;
            let end = [declared.find('{'), declared.find(":\n")].into_iter().flatten().min().unwrap_or(declared.len());
            let (header, body) = declared.split_at(end);
            let embedded =
                body.lines().filter(move |line| body.starts_with('{') && !line.trim().contains([' ', ',', ';', '(']));
            Some(embedded.chain([header]))
        });
        let words = declarations.flatten().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.filter(|word| word.contains(char::is_uppercase)).collect()
    }
}

/// Whether one of `ranges`, which are in order, holds `offset`.
pub(super) fn is_within(ranges: &[Range<usize>], offset: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.start <= offset)
}
