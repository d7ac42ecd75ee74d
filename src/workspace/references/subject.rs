//! What is about to change, and the spellings under which others may depend on it.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::code::contracts;
use crate::source::search::compile;
use crate::source::{Evidence, path};
use crate::syntax::language::Language;
use crate::syntax::language::conventions::{Visibility, module_name};
use crate::syntax::outline::{Symbol, SymbolKind};
use crate::syntax::spelling::{is_distinctive, is_key, variants, words};
use crate::syntax::{SourceFile, lexer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeChangeKind {
    Rename,
    Removal,
    /// To another file, under the same name.
    Move,
    Signature,
    Value,
    Behaviour,
    Addition,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub quote: Evidence,
    pub symbol: Symbol,
    /// The type that it is a member of.
    pub owner: Option<String>,
    /// The line that opens that type, where its bases are named.
    pub owner_header: String,
}

impl Definition {
    /// `symbol` is one of those of `file`.
    pub fn new(file: &SourceFile, symbol: &Symbol) -> Self {
        let (text, parent) = (file.text(), symbol.parent.and_then(|parent| file.symbols().get(parent)));
        Self {
            quote: file.quote(symbol.line),
            symbol: symbol.clone(),
            owner: owner_of(symbol).map(str::to_owned),
            owner_header: parent.map(|parent| header(text, parent).to_owned()).unwrap_or_default(),
        }
    }

    /// The path of its file.
    pub fn file(&self) -> &str {
        &self.quote.file
    }

    /// Whether it holds data, whose name may well be stored or sent as text.
    pub(super) fn is_data(&self) -> bool {
        matches!(self.symbol.kind, SymbolKind::Member | SymbolKind::Field | SymbolKind::Constant | SymbolKind::Variable)
    }
}

/// Overloads in one file, or what a header or stub declares for the file of the same stem.
pub(super) fn is_same_thing(one: &Definition, other: &Definition) -> bool {
    let stem = |file| path::stem(file).trim_end_matches(".d");
    let is_declaration = |definition: &Definition| {
        definition.symbol.is_prototype
            && Language::of(definition.file()).is_some_and(|language| language.conventions.scope == Visibility::Program)
    };
    let is_twin = || stem(one.file()) == stem(other.file()) && path::parent(one.file()) == path::parent(other.file());
    let is_declared = || is_declaration(one) != is_declaration(other) && one.symbol.is_public && other.symbol.is_public;
    (&one.symbol.name, &one.owner) == (&other.symbol.name, &other.owner)
        && (is_twin() || is_declared())
        && !is_other_kind(one, other)
}

/// Whether one is a field and the other a method, in a language that lets them share a name.
pub(super) fn is_other_kind(one: &Definition, other: &Definition) -> bool {
    one.symbol.kind.is_callable() != other.symbol.kind.is_callable()
        && Language::of(one.file()).is_some_and(|language| language.conventions.keeps_fields_apart)
}

/// Whether others can refer to it by its name.
pub(super) fn is_named(symbol: &Symbol) -> bool {
    !matches!(symbol.kind, SymbolKind::Implementation | SymbolKind::Export | SymbolKind::Module)
        && !symbol.is_test
        && (!symbol.is_local || symbol.kind == SymbolKind::Field)
}

/// The innermost symbol around `line` that others can name.
pub(super) fn holder(symbols: &[Symbol], line: u32) -> Option<&Symbol> {
    symbols.iter().rev().find(|symbol| symbol.lines.contains(line) && (!symbol.is_local || symbol.is_test))
}

/// The name of the type that `symbol` is a member of.
pub(super) fn owner_of(symbol: &Symbol) -> Option<&str> {
    let is_member = matches!(symbol.kind, SymbolKind::Method | SymbolKind::Field | SymbolKind::Member);
    let is_class_constant = symbol.kind == SymbolKind::Constant && symbol.qualified_name.contains('.');
    segments(&symbol.qualified_name).nth_back(1).filter(|_| is_member || is_class_constant)
}

pub(super) fn segments(qualified: &str) -> impl DoubleEndedIterator<Item = &str> {
    qualified.split(['.', ':', '#']).filter(|segment| !segment.is_empty())
}

fn from_name_line<'t>(text: &'t str, symbol: &Symbol) -> &'t str {
    let start = lexer::line_start(text.as_bytes(), symbol.bytes.start.min(text.len()));
    let skipped = text[start..].split_inclusive('\n').take(symbol.line.saturating_sub(symbol.lines.first) as usize);
    let rest = &text[start + skipped.map(str::len).sum::<usize>()..];
    &rest[..rest.floor_char_boundary(400)]
}

/// What stands before the body of a type.
pub(super) fn header<'t>(text: &'t str, symbol: &Symbol) -> &'t str {
    let rest = from_name_line(text, symbol);
    rest.split('{').next().unwrap_or(rest).split(":\n").next().unwrap_or(rest)
}

/// One spelling to search for.
#[derive(Clone, Debug)]
pub struct SearchTerm {
    pub text: String,
    /// A value of the subject, and not its name.
    pub is_value: bool,
    /// In the case that the definition has.
    pub is_exact: bool,
    /// For a route with parameters: `text` is its fixed start, and this must match there.
    pub(super) pattern: Option<Regex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubjectForm {
    Symbol,
    File,
    /// Text with no definition in code: a column, a route, a key.
    Literal,
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub form: SubjectForm,
    /// The qualified name, the path or the text.
    pub label: String,
    pub name: String,
    pub change: CodeChangeKind,
    /// Where it is defined, if that is known.
    pub file: Option<String>,
    /// Several where a header declares it, or it has overloads.
    pub definitions: Vec<Definition>,
    /// Other things of the same name.
    pub namesakes: Vec<Arc<Definition>>,
    /// Their positions, sorted by their owners.
    pub(super) by_owner: Vec<usize>,
    /// The types that derive from its owner and override it.
    pub(super) heirs: Vec<String>,
    /// If it is defined in another repository: the names under which others import that.
    pub packages: Vec<String>,
    pub values: Vec<String>,
    pub terms: Vec<SearchTerm>,
    /// For a user of another subject, which is traced in turn: the reference that led to it.
    pub via: Option<usize>,
    /// Lower-case words that show a common name to mean this subject: `order` and `status` for `OrderStatus.NEW`.
    pub(super) context: Vec<String>,
}

impl Subject {
    fn new(form: SubjectForm, label: &str, name: &str, change: CodeChangeKind, file: Option<&str>) -> Self {
        Self {
            form,
            label: label.to_owned(),
            name: name.to_owned(),
            change,
            file: file.map(str::to_owned),
            definitions: Vec::new(),
            namesakes: Vec::new(),
            by_owner: Vec::new(),
            heirs: Vec::new(),
            packages: Vec::new(),
            values: Vec::new(),
            terms: Vec::new(),
            via: None,
            context: Vec::new(),
        }
    }

    /// With its exact name as the only term. `definitions` is not empty.
    pub fn symbol(definitions: Vec<Definition>, change: CodeChangeKind) -> Self {
        let (main, symbol) = (&definitions[0], &definitions[0].symbol);
        let mut subject =
            Self::new(SubjectForm::Symbol, &symbol.qualified_name, &symbol.name, change, Some(main.file()));
        let folders = path::parent(main.file()).rsplit('/');
        let holders = main.owner.as_deref().into_iter().chain([module_name(main.file())]).chain(folders);
        let own = words(&symbol.name);
        let telling = |holder| words(holder).into_iter().filter(|word| word.len() > 2 && !own.contains(word)).collect();
        subject.context = holders.map(telling).find(|words: &Vec<String>| !words.is_empty()).unwrap_or_default();
        subject.add_term(&symbol.name, false, true);
        Self { definitions, ..subject }
    }

    /// `holder` is what the text belongs to, such as the table of a column.
    pub(super) fn literal(text: &str, holder: &str, file: Option<&str>, change: CodeChangeKind) -> Self {
        let subject = Self::new(SubjectForm::Literal, text, text, change, file).with_values(vec![text.to_owned()]);
        let singular = |word: String| word.strip_suffix('s').unwrap_or(&word).to_owned();
        Self { context: words(holder).into_iter().map(singular).collect(), ..subject }
    }

    pub(super) fn whole_file(file: &str, change: CodeChangeKind) -> Self {
        let mut subject = Self::new(SubjectForm::File, file, path::file_name(file), change, Some(file));
        subject.context = words(path::file_name(path::parent(file)));
        let tail = file.rmatch_indices('/').nth(1).map_or(file, |(at, _)| &file[at + 1..]);
        subject.add_term(tail, false, true);
        subject.add_term(path::file_name(file), false, tail == path::file_name(file));
        if let Some(module) = tail.strip_suffix(".py").filter(|module| module.contains('/')) {
            subject.add_term(&module.replace('/', "."), false, true);
        }
        subject
    }

    pub(super) fn with_variants(mut self) -> Self {
        variants(&self.name).iter().for_each(|variant| self.add_term(variant, false, false));
        self
    }

    pub(super) fn with_values(mut self, values: Vec<String>) -> Self {
        for value in &values {
            self.terms.retain(|term| term.is_exact || term.text != *value);
            self.add_term(value, true, true);
        }
        for value in values.iter().filter(|value| is_key(value) && !value.contains('/')) {
            variants(value).iter().for_each(|variant| self.add_term(variant, true, false));
        }
        Self { values, ..self }
    }

    fn add_term(&mut self, text: &str, is_value: bool, is_exact: bool) {
        let parameter =
            text.starts_with('/').then(|| ["/:", "/{", "/<"].iter().filter_map(|sign| text.find(sign)).min());
        let parameter = parameter.flatten();
        let pattern = parameter.and_then(|_| Regex::new(&format!("^{}", contracts::path_pattern(text)?)).ok());
        let text = parameter.map_or(text, |at| &text[..=at]);
        match self.terms.iter_mut().find(|term| term.text == text && pattern.is_none()) {
            Some(same) => same.is_value |= is_value && is_exact,
            None if text.len() > 1 => {
                self.terms.push(SearchTerm { text: text.to_owned(), is_value, is_exact, pattern })
            }
            None => {}
        }
    }

    pub fn owner(&self) -> Option<&str> {
        self.definitions.first()?.owner.as_deref()
    }

    /// The namesakes that are members of `owner`.
    pub(super) fn namesakes_in<'s>(&'s self, owner: &'s str) -> impl Iterator<Item = &'s Arc<Definition>> {
        let first = self.by_owner.partition_point(|at| self.namesakes[*at].owner.as_deref() < Some(owner));
        self.by_owner[first..]
            .iter()
            .map(|at| &self.namesakes[*at])
            .take_while(move |other| other.owner.as_deref() == Some(owner))
    }

    /// Whether it is named as its type is, so that most uses of the name mean the type.
    pub fn is_constructor(&self) -> bool {
        self.owner() == Some(&self.name)
    }

    pub(super) fn is_defined_in(&self, file: &str) -> bool {
        self.definitions.iter().any(|definition| definition.file() == file)
    }

    /// Whether the line is where the definition gives its values.
    pub(super) fn spells_value_at(&self, file: &str, line: u32) -> bool {
        self.definitions.iter().any(|definition| {
            let (symbol, has_body) =
                (&definition.symbol, !definition.is_data() && definition.symbol.kind != SymbolKind::Enum);
            let last = if has_body { symbol.line } else { symbol.lines.last };
            definition.file() == file && (symbol.lines.first..=last).contains(&line)
        })
    }

    /// Nothing else has its name, and the name is no common word.
    pub fn is_unique(&self) -> bool {
        self.namesakes.is_empty() && is_distinctive(&self.name)
    }

    pub fn is_data(&self) -> bool {
        self.form == SubjectForm::Literal || self.definitions.first().is_some_and(Definition::is_data)
    }
}

/// The strings that stand for `symbol` outside the code: its value, column, route, key or job name.
pub(super) fn values_of(symbol: &Symbol) -> Vec<String> {
    const MOST: usize = 12;
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let string = r#"["'`]([^"'`\n]+)["'`]"#;
        [
            // The value, or the first of a tuple.
            format!(r#"^[(\s]*[rbL]?{string}\s*(?:$|[,)]|as\b|\.(?:to_|into))"#),
            // A key that it is read from or stored under.
            format!(r"(?:(?:db_column|alias|data_key|source)\s*=\s*|(?:[Cc]olumn|[Ee]nv\w*(?:\.get|::var)?)[(\[]){string}")
                + r"|\benv\.([A-Z][A-Z0-9_]+)",
            // What an attribute publishes it as.
            format!(
                r"(?i)(?:route|get|post|put|patch|delete|mapping|path|task|job|event|listener|on|subscribe|command|table|entity|column|property|name|value|serde)\((?:\w+\s*=\s*)?{string}"
            ) + r#"|(?:json|yaml|db|env|toml|xml):"([\w.-]+)"#,
            string.to_owned(),
        ]
        .map(|pattern| compile(&pattern))
    });
    let found = |pattern: &Regex, text: &str| -> Vec<String> {
        let groups = pattern.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
        groups.map(|group| group.as_str().to_owned()).collect()
    };
    let [whole, key, attribute, any] = &*PATTERNS;
    let value = symbol.value.as_deref().filter(|_| !symbol.kind.is_callable()).unwrap_or_default();
    let is_collection =
        symbol.kind == SymbolKind::Type || symbol.kind == SymbolKind::Constant && value.starts_with('{');
    let is_list_field = symbol.kind == SymbolKind::Field && value.starts_with('(');
    let mut values = [found(whole, if is_list_field { "" } else { value }), found(key, value)].concat();
    values.extend(symbol.attributes.iter().flat_map(|written| found(attribute, written)));
    values.extend(Some(found(any, value)).filter(|all| is_collection && all.len() <= MOST).unwrap_or_default());
    let mut seen = std::collections::BTreeSet::new();
    values.retain(|value| is_key(value) && seen.insert(value.clone()));
    values
}
