//! The symbols and literals that a change removed or altered, as subjects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use self::contracts::sql::Destructive;
use super::subject::{CodeChangeKind, Definition, Subject, is_named, values_of};
use crate::code::contracts;
use crate::code::diff::{DiffSide, Effect, FileDiff};
use crate::project::manifests;
use crate::source::search::{is_word, lists};
use crate::source::{FileChange, FileChangeKind, Gap, TraceLimit, path};
use crate::syntax::language::Language;
use crate::syntax::outline::{Symbol, SymbolKind, Token};
use crate::syntax::spelling::{is_distinctive, is_key};
use crate::syntax::{FileRole, Import};

const MOST_SUBJECTS: usize = 200;
/// Formats whose names other files repeat.
const DATA: &str = "toml yaml yml json ini cfg conf properties sql proto graphql prisma tf env";

/// What a change did to code and configuration.
#[derive(Default)]
pub struct Touched {
    pub subjects: Vec<Subject>,
    /// The files that changed in more than comments and layout.
    pub files: Vec<String>,
    /// The steps of new migrations that lose data, each with its file.
    pub losses: Vec<(String, Destructive)>,
    pub gaps: Vec<Gap>,
}

#[derive(Default)]
struct TouchedFile {
    subjects: Vec<Subject>,
    /// The qualified names that only the new side has.
    added: Vec<String>,
    losses: Vec<(String, Destructive)>,
}

impl Touched {
    /// Compares the two sides of each of `diffs`.
    pub fn by(diffs: &[Arc<FileDiff>]) -> Self {
        let matters = |diff: &&Arc<FileDiff>| {
            (is_traced(diff.path()) || is_traced(&diff.change.old_path))
                && diff.effect_on_importers() != Effect::Cosmetic
        };
        let edits = diffs.par_iter().filter(matters).map(|diff| (diff.path().to_owned(), edit(diff)));
        let (files, edits): (Vec<String>, Vec<TouchedFile>) = edits.unzip();
        let added: BTreeSet<String> = edits.iter().flat_map(|edit| edit.added.clone()).collect();
        let mut touched = Self { files, ..Self::default() };
        for edit in edits {
            touched.losses.extend(edit.losses);
            touched.subjects.extend(edit.subjects.into_iter().map(|subject| match subject.change {
                CodeChangeKind::Removal if added.contains(&subject.label) => {
                    Subject { change: CodeChangeKind::Move, ..subject }
                }
                _ => subject,
            }));
        }
        touched.keep_most_breaking();

        touched
    }

    fn keep_most_breaking(&mut self) {
        let mut seen = BTreeSet::new();
        self.subjects.retain(|subject| !subject.definitions.is_empty() || seen.insert(subject.label.clone()));
        self.subjects
            .sort_by_key(|subject| matches!(subject.change, CodeChangeKind::Behaviour | CodeChangeKind::Signature));
        if self.subjects.len() > MOST_SUBJECTS {
            let rest = self.subjects.split_off(MOST_SUBJECTS);
            self.gaps.push(Gap::TraceLimit(TraceLimit::Symbols { first: rest[0].label.clone(), left_out: rest.len() }));
        }
    }
}

fn is_traced(file: &str) -> bool {
    let is_data = lists(DATA, path::extension(file)) || path::file_name(file).starts_with(".env");
    let is_ours = !FileRole::of(file).is_vendored()
        && !FileRole::of(file).is_generated()
        && !FileRole::of(file).is_documentation();
    let is_tooling = FileRole::of(file).is_tooling() || manifests::is_manifest(file);
    is_ours && (Language::of(file).is_some() || is_data && !FileRole::of(file).is_test() && !is_tooling)
}

fn edit(diff: &FileDiff) -> TouchedFile {
    let FileDiff { change: file, old, new, .. } = diff;
    let mut edit = TouchedFile::default();
    if file.kind == FileChangeKind::Added && !FileRole::of(&file.path).is_test() {
        for step in contracts::sql::destructive(new.text())
            .into_iter()
            .filter(|_| new.is_migration() || path::extension(&file.path) == "sql")
        {
            let (table, name) = step.target.rsplit_once('.').unwrap_or(("", &step.target));
            edit.subjects.push(Subject::literal(name, table, Some(&file.path), CodeChangeKind::Removal));
            edit.losses.push((file.path.clone(), step));
        }
    }
    if old.outline().is_none() || new.outline().is_none() {
        let lost = lost_names(old.without_comments(), new.without_comments())
            .filter(|_| file.kind == FileChangeKind::Modified && Language::of(&file.path).is_none());
        edit.subjects.extend(lost.map(|name| Subject::literal(name, "", Some(&file.path), CodeChangeKind::Removal)));
        return edit;
    }
    let sides = diff.sides().map(NamedSymbols::new);
    let is_new = |name: &&&str| file.path != file.old_path || !sides[0].symbols.contains_key(**name);
    edit.added = sides[1].symbols.keys().filter(is_new).map(|name| name.to_string()).collect();
    edit.subjects.extend(changed_symbols(file, &sides));
    if !FileRole::of(&file.path).is_test() {
        let known: BTreeSet<&str> =
            edit.subjects.iter().flat_map(|subject| &subject.values).map(String::as_str).collect();
        let replaced: Vec<&str> =
            replaced_strings(old.tokens(), new.tokens()).into_iter().filter(|text| !known.contains(text)).collect();
        edit.subjects.extend(
            replaced.into_iter().map(|text| Subject::literal(text, "", Some(&file.path), CodeChangeKind::Value)),
        );
    }
    edit
}

/// One side of a file, with the symbols that others can name.
struct NamedSymbols<'a> {
    file: &'a DiffSide,
    symbols: BTreeMap<&'a str, Vec<&'a Symbol>>,
}

impl<'a> NamedSymbols<'a> {
    fn new(file: &'a DiffSide) -> Self {
        let mut symbols: BTreeMap<&str, Vec<&Symbol>> = BTreeMap::new();
        let is_traced = |symbol: &&Symbol| is_named(symbol) && !symbol.name.starts_with("__");
        for symbol in file.symbols().iter().filter(is_traced) {
            symbols.entry(&symbol.qualified_name).or_default().push(symbol);
        }
        Self { file, symbols }
    }
}

fn changed_symbols(file: &FileChange, [old, new]: &[NamedSymbols; 2]) -> Vec<Subject> {
    let strings: BTreeSet<&str> = new.file.tokens().iter().filter_map(string_content).collect();
    let passes_on = |name: &str| {
        let is_open = |import: &Import| {
            import.is_wildcard
                && !new.file.statement(import).starts_with('#')
                && !old.file.text().contains(new.file.statement(import))
        };
        file.path == file.old_path && new.file.imports().iter().any(|import| import.binds(name) || is_open(import))
    };
    let subject = |(name, before): (&&str, &Vec<&Symbol>)| {
        let after = new.symbols.get(name).filter(|_| file.path == file.old_path);
        let parent = before[0].parent.map(|parent| &old.file.symbols()[parent]).filter(|parent| parent.kind.is_type());
        let is_parent_gone = parent
            .is_some_and(|parent| file.path != file.old_path || !new.symbols.contains_key(&parent.qualified_name[..]));
        let kept: Vec<String> = after.into_iter().flatten().flat_map(|symbol| values_of(symbol)).collect();
        // A test's values are its own, and a field of a type that is gone only held a copy of its value.
        let is_copy = FileRole::of(&file.path).is_test() || is_parent_gone && before[0].kind == SymbolKind::Field;
        let mut lost = if is_copy { Vec::new() } else { values_of(before[0]) };
        lost.retain(|value| !kept.contains(value) && !strings.contains(value.as_str()));
        let change = match after {
            None if is_parent_gone && lost.is_empty() => return None,
            // It lives elsewhere now, and its old file still offers it.
            None if passes_on(parent.map_or(name, |parent| &parent.name)) && (parent.is_none() || is_parent_gone) => {
                return None;
            }
            None => CodeChangeKind::Removal,
            Some(_) if FileRole::of(&file.path).is_test() => return None,
            Some(_) if !lost.is_empty() => CodeChangeKind::Value,
            Some(after)
                if before[0].kind.is_type()
                    || before.len() == after.len() && before.iter().all(|symbol| new.file.keeps(old.file, symbol)) =>
            {
                return None;
            }
            Some(after) if before[0].signature != after[0].signature => CodeChangeKind::Signature,
            Some(_) => CodeChangeKind::Behaviour,
        };
        let (side, symbols) = after.map_or((old, before), |after| (new, after));
        let definition = |symbol: &&Symbol| Definition::new(side.file, symbol);
        let subject = Subject::symbol(symbols.iter().map(definition).collect(), change).with_values(lost);
        let is_stored_by_name = change == CodeChangeKind::Removal
            && subject.is_data()
            && values_of(before[0]).is_empty()
            && subject.owner().is_some();
        Some(if is_stored_by_name { subject.with_variants() } else { subject })
    };
    old.symbols.iter().filter_map(subject).collect()
}

fn string_content(token: &Token) -> Option<&str> {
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
    let names = |code: &'t str| -> BTreeSet<&'t str> { code.split(|c| !is_word(c) && !"-./".contains(c)).collect() };
    let kept = names(new);
    names(old).into_iter().filter(move |name| is_key(name) && is_distinctive(name) && !kept.contains(name))
}
