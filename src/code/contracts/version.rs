//! One side of a changed file, with all that the rules ask of it.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

use super::dependencies::Dependency;
use super::{Contract, Cost, dependencies, without_comments};
use crate::code::costs;
use crate::source::search::{Pattern, compile, has_word};
use crate::source::{Gap, path};
use crate::syntax::language::Language;
use crate::syntax::lexer;
use crate::syntax::outline::{Outline, Symbol, SymbolKind};

const LONGEST_LINE: usize = 1000;

/// The default is a file that is absent.
#[derive(Default)]
pub struct Version {
    pub text: String,
    /// `text` with spaces for comments and for tests that stand among the code. Offsets and lines stay.
    pub code: String,
    /// `code` with spaces inside strings too.
    pub bare: String,
    pub strings: Vec<Range<usize>>,
    pub symbols: Vec<Symbol>,
    /// What it passes on by imports that the outline has no symbols for.
    pub exports: Vec<Symbol>,
    /// The offset and hash of each token; where we have no parser, of each line.
    pub tokens: Vec<(usize, u64)>,
    /// The hashes of the tokens of the tests among the code.
    pub test_tokens: Vec<u64>,
    pub costs: Vec<Cost>,
    pub contract: Option<Contract>,
    pub dependencies: Vec<Dependency>,
    pub is_opaque: bool,
    /// Why its contract or dependencies are unknown.
    pub gap: Option<Gap>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Version {
    pub fn of(file: &str, text: String) -> Self {
        let mut version = match Language::of(file).map(|_| Outline::of(file, &text)) {
            Some(Some(outline)) => Self::of_code(file, &outline),
            Some(None) => {
                Self { gap: Some(unparsed(file, "it is too large or too tangled")), ..Self::of_lines(file, &text) }
            }
            None => Self::of_lines(file, &text),
        };
        match (Contract::of_data(file, &text), dependencies::read(file, &text)) {
            (Ok(contract), Ok(dependencies)) => {
                (version.contract, version.dependencies) = (version.contract.or(contract), dependencies);
            }
            (Err(cause), _) | (_, Err(cause)) => version.gap = Some(unparsed(file, &cause)),
        }
        Self { text, ..version }
    }

    /// For a file that no rule looks into.
    pub fn unread(text: String) -> Self {
        Self { tokens: vec![(0, FxBuildHasher.hash_one(&text))], text, ..Self::default() }
    }

    /// A file that is binary or cannot be read.
    pub fn opaque(gap: Option<Gap>) -> Self {
        Self { is_opaque: true, gap, ..Self::default() }
    }

    fn of_lines(file: &str, text: &str) -> Self {
        static HASH: Pattern = Pattern::new(|| compile(r"(?m)(?<comment>^[ \t]*#.*)"));
        let comments = match path::extension(file) {
            "sql" => &super::sql::COMMENTS,
            "proto" | "json" | "gradle" | "cs" | "kt" | "swift" | "scala" => &super::SLASH_COMMENTS,
            "css" | "scss" => return Self::unread(text.to_owned()),
            _ => &HASH,
        };
        let code = without_comments(comments, text);
        let indents = matches!(path::extension(file), "yaml" | "yml");
        let lines = code.lines().map(|line| if indents { line.trim_end() } else { line.trim() });
        let tokens = lines.filter(|line| !line.is_empty()).map(|line| (0, FxBuildHasher.hash_one(line))).collect();
        Self { bare: code.clone(), code, tokens, ..Self::default() }
    }

    fn of_code(file: &str, outline: &Outline) -> Self {
        let is_test = |symbol: &&Symbol| {
            symbol
                .attributes
                .iter()
                .any(|attribute| attribute.contains("cfg(test)") || symbol.is_test && attribute.contains("est"))
        };
        let mut tests: Vec<Range<usize>> =
            outline.symbols.iter().filter(is_test).map(|test| test.bytes.clone()).collect();
        tests.dedup_by(|inner, outer| inner.end <= outer.end);
        let in_test =
            |at: usize| tests.get(tests.partition_point(|test| test.end <= at)).is_some_and(|test| test.start <= at);
        let (comments, strings): (Vec<_>, Vec<_>) =
            lexer::regions(outline.text, &outline.language.lexicon).partition(|region| region.is_comment);
        let strings: Vec<_> =
            strings.into_iter().map(|string| string.bytes).filter(|bytes| !in_test(bytes.start)).collect();
        let code =
            blanked(outline.text, comments.into_iter().map(|comment| comment.bytes).chain(tests.iter().cloned()));
        let insides = || strings.iter().map(|bytes| bytes.start + 1..(bytes.end - 1).max(bytes.start + 1));
        // A string that quotes code declares no route.
        let quoting =
            insides().filter(|inside| code.as_bytes()[inside.clone()].iter().any(|byte| b"\"'\n".contains(byte)));
        let tokens = outline.tokens().into_iter().map(|token| (token.start, FxBuildHasher.hash_one(&token.text)));
        let (test_tokens, tokens): (Vec<_>, _) = tokens.partition(|(start, _)| in_test(*start));
        let bare = blanked(&code, insides());
        let outside_tests =
            |symbol: &Symbol| Symbol { is_public: symbol.is_public && !in_test(symbol.bytes.start), ..symbol.clone() };
        Self {
            contract: Some(Contract::of_code(file, &blanked(&code, quoting))),
            exports: exports(file, &code, outline),
            costs: costs::read(outline, &bare),
            symbols: outline.symbols.iter().map(outside_tests).collect(),
            test_tokens: test_tokens.into_iter().map(|(_, hash)| hash).collect(),
            code,
            bare,
            strings,
            tokens,
            ..Self::default()
        }
    }

    /// Counts from 1. The line of a minified file is cut.
    pub fn line(&self, line: u32) -> &str {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|end| end + 1)).collect()
        });
        let Some(&start) = starts.get((line as usize).wrapping_sub(1)) else { return "" };
        self.text[start..self.text.floor_char_boundary(start + LONGEST_LINE)].lines().next().unwrap_or_default()
    }

    pub fn tokens_of(&self, symbol: &Symbol) -> impl Iterator<Item = u64> {
        let position = |offset: usize| self.tokens.partition_point(|(start, _)| *start < offset);
        let tokens = &self.tokens[position(symbol.bytes.start)..position(symbol.bytes.end)];
        // The ends of indented blocks repeat the last offset, and are missing at the end of a file.
        let end = tokens.last().map_or(0, |last| tokens.partition_point(|(start, _)| *start < last.0) + 1);
        tokens[..end].iter().map(|(_, hash)| *hash)
    }

    pub fn is_default_export(&self, symbol: &Symbol) -> bool {
        self.code.get(symbol.bytes.clone()).is_some_and(|code| code.starts_with("export default "))
    }

    /// The outermost function around an offset.
    pub fn function_at(&self, offset: usize) -> Option<&Symbol> {
        let nearest = self.symbols[..self.symbols.partition_point(|symbol| symbol.bytes.start <= offset)].last();
        let around = std::iter::successors(nearest, |symbol| self.symbols.get(symbol.parent?));
        let functions = around.filter(|symbol| symbol.kind.is_callable() && symbol.bytes.contains(&offset));
        // A field that a constructor assigns has the class for its parent.
        functions.last().or_else(|| {
            nearest.filter(|symbol| symbol.is_local).and_then(|_| {
                self.symbols.iter().find(|symbol| symbol.kind.is_callable() && symbol.bytes.contains(&offset))
            })
        })
    }

    /// The names of the types that the type `name` extends or embeds, and some keywords.
    pub fn bases(&self, name: &str) -> Vec<&str> {
        let types = self.symbols.iter().filter(|symbol| symbol.name == name && symbol.kind.is_type());
        let declarations = types.filter(|symbol| symbol.kind != SymbolKind::Implementation).flat_map(|symbol| {
            let declared = self.bare.get(symbol.bytes.clone())?.split_once(name)?.1;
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

/// Each wildcard, and each name that a Python package takes from its own modules.
fn exports(file: &str, code: &str, outline: &Outline) -> Vec<Symbol> {
    let is_package = path::stem(file) == "__init__";
    let listed = outline.symbols.iter().find(|symbol| symbol.name == "__all__").and_then(|all| all.value.as_deref());
    let mut exports = Vec::new();
    for (line, found) in outline.language.conventions.reexport.iter().flat_map(|pattern| super::matches(pattern, code))
    {
        let statement = found[0].trim_end_matches(';').replace('\'', "\"");
        let names = match statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import ")) {
            Some((module, names))
                if is_package
                    && (module.starts_with('.') || has_word(file, module.split('.').next().unwrap_or_default()))
                    && names.trim() != "*" =>
            {
                names
                    .split(',')
                    .filter_map(|item| item.split([' ', '\n', '(', ')']).rfind(|word| !word.is_empty()))
                    .collect()
            }
            Some((_, names)) if !is_package || names.trim() != "*" => Vec::new(),
            _ => vec![statement.as_str()],
        };
        let offered = names
            .into_iter()
            .filter(|name| !name.starts_with(['_', '\\']) && listed.is_none_or(|all| has_word(all, name)));
        exports.extend(
            offered.map(|name| {
                Symbol { kind: SymbolKind::Export, line, is_public: true, ..Symbol::default() }.named(name)
            }),
        );
    }
    exports
}

fn unparsed(file: &str, cause: &str) -> Gap {
    let cause = cause.lines().next().unwrap_or_default();
    Gap::new("unparsed_contract", format!("{file}: not checked for breaking changes ({cause}); review it by hand"))
}

pub(super) fn blanked(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        let whole_characters = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        bytes[whole_characters].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8(bytes).unwrap_or_default()
}

/// For a bracket that opens at `open` in code without strings: the offset after its end, and how many items it holds.
pub fn closing(bare: &[u8], open: usize) -> (usize, usize) {
    const LONGEST_CALL: usize = 4000;
    let (mut depth, mut items, mut has_item) = (0, 0, false);
    for (at, byte) in bare.iter().enumerate().skip(open).take(LONGEST_CALL) {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        match byte {
            _ if depth <= 0 => return (at + 1, items + usize::from(has_item)),
            b',' if depth == 1 => (items, has_item) = (items + 1, false),
            _ => has_item |= at > open && !byte.is_ascii_whitespace(),
        }
    }
    (open, items)
}
