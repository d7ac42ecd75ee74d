//! From what the user typed to subjects: a path, a symbol, or else plain text.

use std::cmp::Reverse;

use anyhow::{Result, bail};

use super::corpus::{ReferenceSearch, SearchedFile};
use super::subject::{CodeChangeKind, Definition, Subject, is_named, is_same_thing, segments, values_of};
use crate::source::search::{find_word, has_word};
use crate::source::{Evidence, Gap, TraceLimit, path, text};
use crate::syntax::language::Language;
use crate::syntax::outline::{Lines, Symbol, SymbolKind};
use crate::syntax::{FileRole, lexer};

/// The bytes that are parsed in each of the two attempts to find a definition.
const PARSE_BUDGET: usize = 3 << 20;
/// The files of a folder, and the symbols of those files, that are traced.
const MOST_FILES: usize = 200;
const MOST_SYMBOLS: usize = 60;
const KEYWORDS: &str = "def class fn func function const let var enum struct trait interface type define record static";

impl ReferenceSearch<'_> {
    /// `typed` is `PATH`, `PATH:LINE`, `PATH:SYMBOL`, a symbol with any of its qualifiers, or other text.
    pub fn subjects(&self, typed: &str, change: CodeChangeKind, gaps: &mut Vec<Gap>) -> Result<Vec<Subject>> {
        let place = path::join("", typed);
        if self.workspace.contains(&place) {
            return Ok(self.of_files(&[place], change, gaps));
        }
        let folder = Some(self.workspace.files_under(&place)).filter(|files| !files.is_empty() && !typed.is_empty());
        if let Some(files) = folder.filter(|_| typed.contains(['/', '.']) || self.definitions(typed).is_empty()) {
            return Ok(self.of_files(files, change, gaps));
        }
        let within =
            typed.split_once([':', '#']).and_then(|(file, rest)| Some((self.file(&path::join("", file))?, rest)));
        let definitions = match within {
            Some((file, rest)) => self.definitions_within(file, rest.trim_start_matches(':'))?,
            None => self.definitions(typed),
        };
        if definitions.is_empty() {
            return self.of_text(typed, change).map(|subject| vec![subject]);
        }
        Ok(vec![self.of_symbol(self.most_used(definitions), change)])
    }

    fn of_symbol(&self, definitions: Vec<Definition>, change: CodeChangeKind) -> Subject {
        let main = &definitions[0];
        let mut values = values_of(&main.symbol);
        if let Some(file) = self.file(main.file()) {
            let is_inside = |inner: &&Symbol| main.symbol.bytes.contains(&inner.bytes.start) && **inner != main.symbol;
            let names_it = |inner: &&Symbol| {
                inner.kind == SymbolKind::Member && main.symbol.kind == SymbolKind::Enum
                    || ["__tablename__", "db_table"].contains(&inner.name.as_str())
            };
            values.extend(file.symbols().iter().filter(is_inside).filter(names_it).flat_map(values_of));
        }
        Subject::symbol(definitions, change).with_variants().with_values(values)
    }

    /// Each file, for those that import or name it, and what it offers.
    fn of_files(&self, paths: &[String], change: CodeChangeKind, gaps: &mut Vec<Gap>) -> Vec<Subject> {
        let files: Vec<&SearchedFile> = paths.iter().take(MOST_FILES).filter_map(|path| self.file(path)).collect();
        self.parse(files.iter().copied(), PARSE_BUDGET);
        let is_offered = |symbol: &&Symbol| is_named(symbol) && symbol.is_public && !symbol.name.starts_with("__");
        let mut offered: Vec<Definition> = files.iter().flat_map(|file| self.defined(file, is_offered)).collect();
        offered.retain(|definition| definition.owner.is_none());
        offered.dedup_by(|a, b| a.file() == b.file() && a.symbol.name == b.symbol.name);
        if paths.len() > MOST_FILES || offered.len() > MOST_SYMBOLS {
            gaps.push(Gap::TraceLimit(TraceLimit::Files {
                first: paths[0].clone(),
                most_files: MOST_FILES,
                most_symbols: MOST_SYMBOLS,
            }));
        }
        // Moving a file breaks those who import it; what they do with its symbols stays as it is.
        let inner = if change == CodeChangeKind::Rename || change == CodeChangeKind::Move {
            CodeChangeKind::Value
        } else {
            change
        };
        let symbols = offered.into_iter().take(MOST_SYMBOLS).map(|definition| self.of_symbol(vec![definition], inner));
        paths.iter().take(MOST_FILES).map(|file| Subject::whole_file(file, change)).chain(symbols).collect()
    }

    fn of_text(&self, typed: &str, change: CodeChangeKind) -> Result<Subject> {
        let occurs =
            |subject: &Subject| !self.search(subject.terms.iter().map(|term| &term.text[..]), false).is_empty();
        let whole = Subject::literal(typed, "", None, change);
        // `orders.shipped_at` is a column or a nested key, which most places write without its holder.
        let is_file_name = Language::of(typed).is_some() || typed.contains('/');
        let split =
            typed.rsplit_once('.').filter(|(holder, _)| !is_file_name && !self.search([*holder], false).is_empty());
        let part =
            split.map(|(holder, last)| Subject { label: typed.into(), ..Subject::literal(last, holder, None, change) });
        match (occurs(&whole), part.filter(occurs)) {
            (true, Some(part)) if crate::syntax::spelling::is_distinctive(&part.name) => Ok(part),
            (true, _) => Ok(whole),
            (false, Some(part)) => Ok(part),
            (false, None) => {
                let files = self.workspace.files().iter().map(String::as_str).filter(|_| is_file_name);
                let mut near: Vec<String> = text::nearest(typed, files).into_iter().map(str::to_owned).collect();
                near.extend(self.near_words(segments(typed).next_back().filter(|_| !is_file_name).unwrap_or_default()));
                let remedy = near
                    .iter()
                    .find(|meant| !meant.is_empty())
                    .map_or("check the spelling and --root".into(), |meant| format!("did you mean `{meant}`?"));
                bail!("`{typed}` is no path, symbol or text in this workspace; {remedy}")
            }
        }
    }

    pub(super) fn defined(&self, file: &SearchedFile, wanted: impl Fn(&&Symbol) -> bool) -> Vec<Definition> {
        file.symbols().iter().filter(wanted).map(|symbol| Definition::new(file, symbol)).collect()
    }

    fn definitions_within(&self, file: &SearchedFile, wanted: &str) -> Result<Vec<Definition>> {
        self.parse([file], usize::MAX);
        let found = match wanted.parse::<u32>() {
            Ok(line) => {
                Vec::from_iter(self.defined(file, |symbol| is_named(symbol) && symbol.lines.contains(line)).pop())
            }
            Err(_) => self.defined(file, |symbol| answers_to(file.path(), symbol, wanted)),
        };
        if found.is_empty() {
            let names: Vec<&str> = file.symbols().iter().map(|symbol| symbol.qualified_name.as_str()).collect();
            let near = text::nearest(wanted, names).first().map(|meant| format!("did you mean `{meant}`?"));
            bail!("{}: no symbol at `{wanted}`; {}", file.path(), near.as_deref().unwrap_or("pass the path alone"));
        }
        Ok(found)
    }

    /// Parses first the files that plainly declare the name, and the others only if those have none.
    fn definitions(&self, typed: &str) -> Vec<Definition> {
        let typed = typed.trim_end_matches("()");
        let Some(name) = segments(typed).next_back().filter(|_| !typed.contains([' ', '/'])) else { return Vec::new() };
        let qualifier = segments(typed).nth_back(1);
        let mut candidates: Vec<(bool, bool, &SearchedFile)> = Vec::new();
        for (file, _) in self.search([name], true) {
            let text = file.text();
            if has_word(text, name) && qualifier.is_none_or(|word| has_word(text, word) || file.path().contains(word)) {
                let is_plain = find_word(text, name).any(|at| looks_declared(text, at, name.len()));
                candidates.push((!is_plain, FileRole::of(file.path()).is_test(), file));
            }
        }
        candidates.sort_by_key(|(is_unlikely, is_test, _)| (*is_test, *is_unlikely));
        for group in candidates.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            self.parse(group.iter().map(|(.., file)| *file), PARSE_BUDGET);
            let matching = |(.., file): &(_, _, &SearchedFile)| {
                self.defined(file, |symbol| answers_to(file.path(), symbol, typed))
            };
            let found: Vec<Definition> = group.iter().flat_map(matching).collect();
            if !found.is_empty() {
                return found;
            }
        }
        let holders = candidates.iter().map(|(.., file)| file).filter_map(|file| Some((file, qualifier?)));
        holders.filter_map(|(file, holder)| self.entry(file, holder, name)).collect()
    }

    /// A key of a constant object or dictionary, which stands in for an enum.
    fn entry(&self, file: &SearchedFile, holder: &str, name: &str) -> Option<Definition> {
        let text = file.text();
        let holder = file.symbols().iter().find(|symbol| symbol.name == holder && symbol.value.is_some())?;
        let at = holder.bytes.start + find_word(text.get(holder.bytes.clone())?, name).next()?;
        let rest = &text[at..lexer::line_end(text.as_bytes(), at)];
        let line = file.line_at(at);
        let symbol = Symbol {
            name: name.to_owned(),
            qualified_name: format!("{}.{name}", holder.name),
            kind: SymbolKind::Member,
            lines: Lines { first: line, last: line },
            line,
            bytes: at..at + rest.len(),
            value: Some(rest.split_once(':')?.1.trim_end_matches([' ', '}', ';']).to_owned()),
            is_public: holder.is_public,
            ..Symbol::default()
        };
        let owner = Some(holder.name.clone());
        Some(Definition { quote: Evidence::new(file.path(), line, rest), symbol, owner, owner_header: String::new() })
    }

    /// Of several things with one name, the one that most likely is meant, with its other declarations.
    fn most_used(&self, mut definitions: Vec<Definition>) -> Vec<Definition> {
        definitions.sort_by_cached_key(|definition| {
            let (symbol, file) = (&definition.symbol, definition.file());
            let is_minor = (FileRole::of(file).is_generated(), !symbol.is_public, definition.owner.is_some());
            let users = self.imports.importers_of(file).filter_map(|edge| self.file(&edge.from));
            (is_minor, Reverse(users.filter(|user| has_word(user.text(), &symbol.name)).count()))
        });
        let main = definitions[0].clone();
        definitions.retain(|other| is_same_thing(&main, other));
        definitions.sort_by_key(|definition| definition.symbol.is_prototype);
        definitions
    }
}

/// The qualifiers that were typed may be those of the symbol, or folders and the stem of its file.
fn answers_to(file: &str, symbol: &Symbol, typed: &str) -> bool {
    let mut known = file.split(['/', '.']).chain(segments(&symbol.qualified_name));
    let mut wanted = segments(typed).filter(|segment| *segment != "crate");
    is_named(symbol)
        && wanted.next_back() == Some(&symbol.name)
        && wanted.all(|segment| known.any(|part| part == segment))
}

/// Whether the word at `at` follows a declaring keyword, or is assigned to at the start of its line.
pub(super) fn looks_declared(text: &str, at: usize, length: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    let keyword = lexer::word_before(before.as_bytes(), before.len());
    let is_assigned = text[at + length..].starts_with(" = ") || text[at + length..].starts_with(": ");
    KEYWORDS.split(' ').any(|known| known.as_bytes() == keyword)
        || is_assigned && (before.is_empty() || before.ends_with('\n'))
}
