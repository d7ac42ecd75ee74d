//! The symbols and literals that a change removed or altered, as subjects.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::statements;
use super::statements::Statement;
use super::subject::{Change, Definition, Subject, is_named, values_of};
use crate::code::imports::ImportGraph;
use crate::code::{contracts, paths};
use crate::source::search::is_word;
use crate::source::{Comparison, FileChange, FileChangeKind, Gap, path};
use crate::syntax::language::Language;
use crate::syntax::outline::{Outline, Symbol, SymbolKind, Token};
use crate::syntax::spelling::{is_distinctive, is_key};

const MOST_SUBJECTS: usize = 200;
/// Formats whose names other files repeat.
const DATA: [&str; 14] = [
    "toml",
    "yaml",
    "yml",
    "json",
    "ini",
    "cfg",
    "conf",
    "properties",
    "sql",
    "proto",
    "graphql",
    "prisma",
    "tf",
    "env",
];

/// What a change did to code and configuration.
#[derive(Default)]
pub struct Touched {
    pub subjects: Vec<Subject>,
    /// The files that changed in more than comments and layout.
    pub files: Vec<String>,
    /// For each changed file, its lines that the old side does not have.
    new_lines: BTreeMap<String, BTreeSet<u32>>,
    /// `file:line` and what a new migration does there that loses data.
    pub losses: Vec<String>,
    pub gaps: Vec<Gap>,
}

#[derive(Default)]
struct Edit {
    subjects: Vec<Subject>,
    /// The qualified names that only the new side has.
    added: Vec<String>,
    losses: Vec<String>,
}

impl Touched {
    pub fn by(comparison: &Comparison) -> Self {
        let matters = |file: &&FileChange| is_traced(&file.path) || is_traced(&file.old_path);
        let edits = comparison.files.par_iter().filter(matters).filter_map(|file| {
            let (old, new) = sides(comparison, file);
            Some((file.path.clone(), edit(file, &old, &new)?))
        });
        let (files, edits): (Vec<String>, Vec<Edit>) = edits.unzip();
        let added: BTreeSet<String> = edits.iter().flat_map(|edit| edit.added.clone()).collect();
        let mut touched = Self { files, ..Self::default() };
        for edit in edits {
            touched.losses.extend(edit.losses);
            touched.subjects.extend(edit.subjects.into_iter().map(|subject| match subject.change {
                Change::Removal if added.contains(&subject.label) => Subject { change: Change::Move, ..subject },
                _ => subject,
            }));
        }
        touched.keep_most_breaking();
        if !touched.subjects.is_empty() {
            let lines = comparison.files.par_iter().map(|file| (file.path.clone(), new_lines(sides(comparison, file))));
            touched.new_lines = lines.collect();
        }
        touched
    }

    fn keep_most_breaking(&mut self) {
        let mut seen = BTreeSet::new();
        self.subjects.retain(|subject| !subject.definitions.is_empty() || seen.insert(subject.label.clone()));
        self.subjects.sort_by_key(|subject| matches!(subject.change, Change::Behaviour | Change::Signature));
        if self.subjects.len() > MOST_SUBJECTS {
            let rest = self.subjects.split_off(MOST_SUBJECTS);
            let message = format!(
                "{} more changed symbols were not traced, such as `{}`; pass them to `knockon map`",
                rest.len(),
                rest[0].label
            );
            self.gaps.push(Gap::new("trace_limit", message));
        }
    }

    /// Whether the change itself wrote that line. Line 0 stands for any.
    pub fn has_edited(&self, file: &str, line: u32) -> bool {
        self.new_lines.get(file).is_some_and(|lines| line == 0 || lines.contains(&line))
    }
}

fn is_traced(file: &str) -> bool {
    let is_data = DATA.contains(&path::extension(file)) || path::file_name(file).starts_with(".env");
    let is_ours = !paths::is_vendored(file) && !paths::is_generated(file) && !paths::is_documentation(file);
    let is_tooling = file.starts_with('.') && !file.starts_with(".env") || crate::code::packages::is_manifest(file);
    is_ours && (Language::of(file).is_some() || is_data && !paths::is_test(file) && !is_tooling)
}

fn sides(comparison: &Comparison, file: &FileChange) -> (String, String) {
    let old = (file.kind != FileChangeKind::Added).then(|| comparison.old.text(&file.old_path).ok());
    let new = (file.kind != FileChangeKind::Deleted).then(|| comparison.new.text(&file.path).ok());
    (old.flatten().unwrap_or_default(), new.flatten().unwrap_or_default())
}

fn new_lines((old, new): (String, String)) -> BTreeSet<u32> {
    let known: rustc_hash::FxHashSet<&str> = old.lines().map(str::trim).collect();
    new.lines().zip(1..).filter(|(line, _)| !known.contains(line.trim())).map(|(_, number)| number).collect()
}

/// `None` if only comments or layout changed.
fn edit(file: &FileChange, old: &str, new: &str) -> Option<Edit> {
    let mut edit = Edit::default();
    if file.kind == FileChangeKind::Added && !paths::is_test(&file.path) {
        for step in contracts::sql::destructive(new).into_iter().filter(|_| is_migration(&file.path)) {
            let (table, name) = step.target.rsplit_once('.').unwrap_or(("", &step.target));
            edit.subjects.push(Subject::literal(name, table, Some(&file.path), Change::Removal));
            edit.losses.push(format!("{}:{} {} {}", file.path, step.line, step.effect, step.target));
        }
    }
    let (Some(before), Some(after)) = (Outline::of(&file.old_path, old), Outline::of(&file.path, new)) else {
        let lost = lost_names(old, new)
            .filter(|_| file.kind == FileChangeKind::Modified && Language::of(&file.path).is_none());
        edit.subjects.extend(lost.map(|name| Subject::literal(name, "", Some(&file.path), Change::Removal)));
        return Some(edit);
    };
    let (old_tokens, new_tokens) = (before.tokens(), after.tokens());
    if old_tokens == new_tokens && file.path == file.old_path {
        return None;
    }
    let sides = [Side::new(&before, &old_tokens), Side::new(&after, &new_tokens)];
    let is_new = |name: &&&str| file.path != file.old_path || !sides[0].symbols.contains_key(**name);
    edit.added = sides[1].symbols.keys().filter(is_new).map(|name| name.to_string()).collect();
    edit.subjects.extend(changed_symbols(file, &sides));
    if !paths::is_test(&file.path) {
        let known: BTreeSet<&str> =
            edit.subjects.iter().flat_map(|subject| &subject.values).map(String::as_str).collect();
        let replaced: Vec<&str> =
            replaced_strings(&old_tokens, &new_tokens).into_iter().filter(|text| !known.contains(text)).collect();
        edit.subjects
            .extend(replaced.into_iter().map(|text| Subject::literal(text, "", Some(&file.path), Change::Value)));
    }
    Some(edit)
}

fn is_migration(file: &str) -> bool {
    path::extension(file) == "sql" || file.contains("migrat") || file.contains("alembic")
}

struct Side<'a> {
    outline: &'a Outline<'a>,
    tokens: &'a [Token<'a>],
    symbols: BTreeMap<&'a str, Vec<&'a Symbol>>,
}

impl<'a> Side<'a> {
    fn new(outline: &'a Outline<'a>, tokens: &'a [Token<'a>]) -> Self {
        let mut symbols: BTreeMap<&str, Vec<&Symbol>> = BTreeMap::new();
        let is_traced = |symbol: &&Symbol| is_named(symbol) && !symbol.name.starts_with("__");
        for symbol in outline.symbols.iter().filter(is_traced) {
            symbols.entry(&symbol.qualified_name).or_default().push(symbol);
        }
        Self { outline, tokens, symbols }
    }

    fn tokens_of(&self, symbols: &[&Symbol]) -> Vec<&'a [Token<'a>]> {
        let from = |offset: usize| self.tokens.partition_point(|token| token.start < offset);
        symbols.iter().map(|symbol| &self.tokens[from(symbol.bytes.start)..from(symbol.bytes.end)]).collect()
    }
}

fn changed_symbols(file: &FileChange, [old, new]: &[Side; 2]) -> Vec<Subject> {
    let no_graph = ImportGraph::default();
    let imports = statements::read(&file.path, new.outline.text, &no_graph);
    let strings: BTreeSet<&str> = new.tokens.iter().filter_map(string_content).collect();
    let passes_on = |name: &str| {
        let is_open = |import: &Statement| {
            import.is_wildcard && !import.text.contains('#') && !old.outline.text.contains(&import.text)
        };
        file.path == file.old_path && imports.iter().any(|import| import.binds(name) || is_open(import))
    };
    let subject = |(name, before): (&&str, &Vec<&Symbol>)| {
        let after = new.symbols.get(name).filter(|_| file.path == file.old_path);
        let parent = before[0].parent.map(|parent| &old.outline.symbols[parent]).filter(|parent| parent.kind.is_type());
        let is_parent_gone = parent
            .is_some_and(|parent| file.path != file.old_path || !new.symbols.contains_key(&parent.qualified_name[..]));
        let kept: Vec<String> = after.into_iter().flatten().flat_map(|symbol| values_of(symbol)).collect();
        // A test's values are its own, and a field of a type that is gone only held a copy of its value.
        let is_copy = paths::is_test(&file.path) || is_parent_gone && before[0].kind == SymbolKind::Field;
        let mut lost = if is_copy { Vec::new() } else { values_of(before[0]) };
        lost.retain(|value| !kept.contains(value) && !strings.contains(value.as_str()));
        let change = match after {
            None if is_parent_gone && lost.is_empty() => return None,
            // It lives elsewhere now, and its old file still offers it.
            None if passes_on(parent.map_or(name, |parent| &parent.name)) && (parent.is_none() || is_parent_gone) => {
                return None;
            }
            None => Change::Removal,
            Some(_) if paths::is_test(&file.path) => return None,
            Some(_) if !lost.is_empty() => Change::Value,
            Some(after) if before[0].kind.is_type() || old.tokens_of(before) == new.tokens_of(after) => return None,
            Some(after) if before[0].signature != after[0].signature => Change::Signature,
            Some(_) => Change::Behaviour,
        };
        let (side, path, symbols) = after.map_or((old, &file.old_path, before), |after| (new, &file.path, after));
        let definition = |symbol: &&Symbol| Definition::new(path, side.outline.text, &side.outline.symbols, symbol);
        let subject = Subject::symbol(symbols.iter().map(definition).collect(), change).with_values(lost);
        let is_stored_by_name = change == Change::Removal
            && subject.is_data()
            && values_of(before[0]).is_empty()
            && subject.owner().is_some();
        Some(if is_stored_by_name { subject.with_variants() } else { subject })
    };
    old.symbols.iter().filter_map(subject).collect()
}

fn string_content<'t>(token: &'t Token) -> Option<&'t str> {
    token.text.strip_prefix(['"', '`'])?.strip_suffix(['"', '`'])
}

/// The keys, events and routes that gave way to another string between the same two tokens, and are now gone.
fn replaced_strings<'t>(old: &'t [Token], new: &'t [Token]) -> Vec<&'t str> {
    let strings = |tokens: &'t [Token]| -> BTreeSet<&'t str> { tokens.iter().filter_map(string_content).collect() };
    let (before, after) = (strings(old), strings(new));
    let slot = |window: &'t [Token]| [0, 1, 3].map(|at| &*window[at].text);
    let is_fresh = |window: &&[Token]| string_content(&window[2]).is_some_and(|text| !before.contains(text));
    let filled: BTreeSet<[&str; 3]> = new.windows(4).filter(is_fresh).map(slot).collect();
    let is_import = |window: &&[Token]| {
        window[..2].iter().any(|token| ["from", "require", "import", "#include"].contains(&&*token.text))
    };
    let replaced = old.windows(4).filter(|window| filled.contains(&slot(window)) && !is_import(window));
    let texts = replaced.filter_map(|window| string_content(&window[2]));
    texts
        .filter(|text| !after.contains(text) && is_key(text) && (is_distinctive(text) || text.starts_with('/')))
        .collect()
}

/// The distinctive keys and values that a configuration or schema no longer has.
fn lost_names<'t>(old: &'t str, new: &'t str) -> impl Iterator<Item = &'t str> {
    let names = |text: &'t str| -> BTreeSet<&'t str> {
        let lines =
            text.lines().filter(|line| !["#", "--", "//", ";"].iter().any(|sign| line.trim_start().starts_with(sign)));
        lines.flat_map(|line| line.split(|c| !is_word(c) && !"-./".contains(c))).collect()
    };
    let kept = names(new);
    names(old).into_iter().filter(move |name| is_key(name) && is_distinctive(name) && !kept.contains(name))
}
