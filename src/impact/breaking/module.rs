//! The names that one changed source file offers, and the ways in which it can keep offering one that it lost.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::Types;
use crate::code::contracts::Version;
use crate::code::contracts::conventions::{Conventions, Scope};
use crate::code::paths;
use crate::impact::review::Edit;
use crate::source::path;
use crate::source::search::has_word;
use crate::syntax::outline::{Symbol, SymbolKind};

/// Renames are looked for among this many new names of a file.
const MOST_RENAME_CANDIDATES: usize = 200;

/// The symbols of one side by qualified name; overloads share one.
type Names<'a> = BTreeMap<&'a str, Vec<&'a Symbol>>;

fn names(version: &Version) -> Names<'_> {
    let mut names = Names::new();
    let is_guard = |symbol: &Symbol| {
        symbol.kind == SymbolKind::Macro
            && symbol
                .name
                .trim_end_matches('_')
                .rsplit('_')
                .next()
                .is_some_and(|end| end.starts_with('H') && end.len() <= 3)
    };
    for symbol in version
        .symbols
        .iter()
        .chain(&version.exports)
        .filter(|symbol| symbol.kind != SymbolKind::Implementation && !is_guard(symbol))
    {
        names.entry(&symbol.qualified_name).or_default().push(symbol);
    }
    names
}

/// For each word of a return type, the functions that have it there.
fn makers(version: &Version) -> FxHashMap<&str, Vec<String>> {
    const MOST: usize = 20;
    let mut makers: FxHashMap<&str, Vec<String>> = FxHashMap::default();
    for function in version.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
        let returns = function.signature.as_ref().and_then(|signature| signature.returns.as_deref());
        for word in returns.unwrap_or_default().split(|c: char| !c.is_alphanumeric() && c != '_') {
            let known = makers.entry(word).or_default();
            known.extend((known.len() < MOST).then(|| function.name.clone()));
        }
    }
    makers
}

/// The qualified name of what holds `symbol`, or `""`.
pub fn owner(symbol: &Symbol) -> &str {
    symbol.qualified_name.strip_suffix(&symbol.name).unwrap_or_default().trim_end_matches(['.', ':'])
}

pub fn public<'a>(group: &[&'a Symbol]) -> Vec<&'a Symbol> {
    let is_stub =
        |symbol: &Symbol| symbol.attributes.iter().any(|name| name.ends_with("overload") || name.ends_with(".setter"));
    group
        .iter()
        .copied()
        .filter(|symbol| symbol.is_public && (!is_stub(symbol) || group.iter().all(|other| is_stub(other))))
        .collect()
}

/// What an import names: `a/b` for `a/b.py`, `a/b/__init__.py` and `a/b/mod.rs` alike.
fn module_path(file: &str) -> String {
    let stem = Some(path::stem(file)).filter(|stem| !super::INDEXES.contains(stem));
    path::join(path::parent(file), stem.unwrap_or_default())
}

pub struct Module<'a> {
    pub edit: &'a Edit,
    pub conventions: &'static Conventions,
    pub types: &'a Types<'a>,
    pub old: Names<'a>,
    pub new: Names<'a>,
    /// The public symbols with a new name.
    pub additions: Vec<&'a Symbol>,
    pub makers: FxHashMap<&'a str, Vec<String>>,
    pub is_internal: bool,
    reexports: Vec<&'a str>,
}

impl<'a> Module<'a> {
    pub fn of(edit: &'a Edit, types: &'a Types) -> Option<Self> {
        let (conventions, old, new) = (Conventions::of(edit.path())?, names(&edit.old), names(&edit.new));
        let added = new.iter().filter(|(name, _)| !old.contains_key(*name));
        let additions = added.filter_map(|(_, group)| public(group).first().copied()).collect();
        let reexports = conventions
            .reexport
            .iter()
            .flat_map(|pattern| pattern.find_iter(&edit.new.code))
            .map(|found| found.as_str());
        // A wildcard that was there before has not taken anything over.
        let reexports = reexports.filter(|import| !import.contains('*') || !edit.old.code.contains(import)).collect();
        let is_internal =
            edit.place.is_internal || paths::says_generated(&edit.old.text) || paths::says_generated(&edit.new.text);
        Some(Self { edit, conventions, types, old, new, additions, makers: makers(&edit.old), is_internal, reexports })
    }

    pub fn is_namespace(&self, name: &str) -> bool {
        self.old.get(name).or(self.new.get(name)).is_some_and(|group| group[0].kind == SymbolKind::Module)
    }

    pub fn shares_scope(&self, other: &str) -> bool {
        match self.conventions.scope {
            Scope::File => module_path(other) == module_path(&self.edit.file.old_path),
            Scope::Folder => path::parent(other) == path::parent(&self.edit.file.old_path),
            Scope::Program => true,
        }
    }

    /// Whether the file still offers a name that it no longer defines: by an import or a wildcard.
    pub fn passes_on(&self, symbol: &Symbol) -> bool {
        owner(symbol).is_empty()
            && self.reexports.iter().any(|import| import.contains('*') || has_word(import, &symbol.name))
    }

    /// A Python module's `__getattr__` is how a name is kept alive with a warning.
    pub fn is_looked_up(&self, symbol: &Symbol) -> bool {
        let hook = self.new.get("__getattr__").and_then(|hook| self.edit.new.code.get(hook[0].bytes.clone()));
        owner(symbol).is_empty() && hook.is_some_and(|hook| has_word(hook, &symbol.name))
    }

    /// Whether a member only overrode one that every object has, or that a base type in this file has.
    pub fn inherits(&self, symbol: &Symbol) -> bool {
        let body = self.edit.old.bare.get(symbol.bytes.clone()).unwrap_or_default();
        let overrides = symbol.attributes.iter().any(|attribute| attribute.ends_with("verride"))
            || ["super().", "super."].iter().any(|parent| has_word(body, &format!("{parent}{}", symbol.name)))
            || matches!(&*symbol.name, "__init__" | "__repr__" | "__str__" | "__slots__" | "constructor");
        let (mut types, mut seen) =
            (Vec::from_iter(Some(owner(symbol)).filter(|name| !name.is_empty())), FxHashSet::default());
        while let Some(name) = types.pop() {
            types.extend(self.edit.new.bases(name).into_iter().filter(|base| seen.insert(*base)));
        }
        let has_it = |base: &&str| {
            [".", "::"]
                .iter()
                .any(|separator| self.new.contains_key(format!("{base}{separator}{}", symbol.name).as_str()))
        };
        !owner(symbol).is_empty() && (overrides || seen.iter().any(has_it))
    }

    /// The new symbol in the same place that reads the same but for its name.
    pub fn successor(&self, symbol: &Symbol) -> Option<&'a Symbol> {
        const ALIKE: f64 = 0.7;
        const FEW_TOKENS: usize = 5;
        let mut before: Vec<u64> = self.edit.old.tokens_of(symbol).collect();
        before.sort_unstable();
        let likeness = |other: &Symbol| {
            let after: Vec<u64> = self.edit.new.tokens_of(other).collect();
            let shared = after.iter().filter(|token| before.binary_search(token).is_ok()).count();
            // One more for the name.
            (shared + 1) as f64 / before.len().max(after.len()).max(1) as f64
        };
        let is_peer = |other: &&Symbol| {
            // Little more than a name looks like any other, so it must stand in the same place.
            (before.len() > FEW_TOKENS || other.line.abs_diff(symbol.line) <= 1)
                && other.kind != SymbolKind::Export
                && other.kind == symbol.kind
                && owner(other) == owner(symbol)
                && (symbol.kind.is_callable() || other.value == symbol.value)
        };
        let peers = self
            .additions
            .iter()
            .copied()
            .take(MOST_RENAME_CANDIDATES)
            .filter(is_peer)
            .map(|other| (likeness(other), other));
        let nearness = |other: &Symbol| std::cmp::Reverse(other.line.abs_diff(symbol.line));
        let best = peers.max_by(|a, b| a.0.total_cmp(&b.0).then(nearness(a.1).cmp(&nearness(b.1))));
        best.filter(|(likeness, _)| *likeness >= ALIKE).map(|(_, other)| other)
    }
}
