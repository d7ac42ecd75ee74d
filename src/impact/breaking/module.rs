//! The names that one changed source file offers, and the ways in which it can keep offering one that it lost.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::types::Types;
use crate::code::diff::DiffSide;
use crate::impact::changed::ReviewedFile;
use crate::source::path;
use crate::source::search::{Pattern, compile, has_word};
use crate::syntax::Import;
use crate::syntax::language::conventions::{Conventions, INDEXES, Visibility};
use crate::syntax::outline::{Symbol, SymbolKind};

/// Renames are looked for among this many new names of a file.
const MOST_RENAME_CANDIDATES: usize = 200;

/// The symbols of one side by qualified name; overloads share one.
type Names<'a> = BTreeMap<&'a str, Vec<&'a Symbol>>;

fn names(version: &DiffSide) -> Names<'_> {
    let mut names = Names::new();
    static GUARD: Pattern =
        Pattern::new(|| compile(r"#\s*if(?:ndef\s+|\s*!\s*defined\W+)(\w+)\W*#\s*define\s+(\w+)[ \t\r]*\n"));
    let guard = GUARD.captures(version.code()).filter(|found| found[1] == found[2]);
    let is_guard = |symbol: &Symbol| {
        symbol.kind == SymbolKind::Macro && guard.as_ref().is_some_and(|guard| guard[1] == symbol.name)
    };
    let has_macros = Conventions::of(version.path()).is_some_and(|conventions| conventions.has_preprocessor);
    let is_macro_call = |symbol: &Symbol| {
        let has_no_result = symbol.signature.as_ref().is_some_and(|signature| signature.returns.is_none());
        has_macros
            && symbol.kind.is_callable()
            && has_no_result
            && !symbol.name.contains(char::is_lowercase)
            && !owner(symbol).ends_with(&symbol.name)
    };
    // The trait says what its methods are; `traits` compares which ones a type has.
    let is_of_trait = |symbol: &Symbol| symbol.implements_trait(version.symbols());
    for symbol in version.offered().iter().filter(|symbol| {
        symbol.kind != SymbolKind::Implementation && !is_guard(symbol) && !is_macro_call(symbol) && !is_of_trait(symbol)
    }) {
        names.entry(&symbol.qualified_name).or_default().push(symbol);
    }
    names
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
    let stem = Some(path::stem(file)).filter(|stem| !INDEXES.contains(stem));
    path::join(path::parent(file), stem.unwrap_or_default())
}

pub struct ModuleSurface<'a> {
    pub edit: &'a ReviewedFile,
    pub conventions: &'static Conventions,
    pub types: &'a Types<'a>,
    pub old: Names<'a>,
    pub new: Names<'a>,
    /// The public symbols with a new name.
    pub additions: Vec<&'a Symbol>,

    pub is_internal: bool,
    reexports: Vec<&'a Import>,
}

impl<'a> ModuleSurface<'a> {
    pub fn of(edit: &'a ReviewedFile, types: &'a Types) -> Option<Self> {
        let (conventions, old, new) = (Conventions::of(edit.path())?, names(&edit.old), names(&edit.new));
        let added = new.iter().filter(|(name, _)| !old.contains_key(*name));
        let additions = added.filter_map(|(_, group)| public(group).first().copied()).collect();
        // A wildcard that was there before has not taken anything over.
        let is_old =
            |import: &Import| import.is_wildcard && edit.old.imports().iter().any(|old| old.is_same_as(import));
        let reexports = edit.new.product_imports().filter(|import| import.is_passed_on && !is_old(import)).collect();
        let is_internal = edit.place.is_internal || edit.old.is_generated() || edit.new.is_generated();
        Some(Self { edit, conventions, types, old, new, additions, is_internal, reexports })
    }

    /// The namespaces that `symbol` was in and is in now, if one of `sources` has it newly in another.
    pub fn new_namespace(&self, symbol: &Symbol, sources: &[Self]) -> Option<(String, String)> {
        let is_in_namespace = |surface: &Self, symbol| {
            surface.conventions.scope == Visibility::Program && surface.is_namespace(owner(symbol))
        };
        let is_it =
            |other: &&&Symbol| other.name == symbol.name && other.kind == symbol.kind && owner(other) != owner(symbol);
        let mut sources = [self].into_iter().chain(sources).take_while(|_| is_in_namespace(self, symbol));
        let new = sources
            .find_map(|source| source.additions.iter().filter(is_it).find(|other| is_in_namespace(source, other)))?;
        let [mut old, mut new] = [symbol, new].map(|symbol| owner(symbol).split("::").collect::<Vec<_>>());
        while old.len() > 1 && new.len() > 1 && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        Some((old.join("::"), new.join("::")))
    }

    pub fn is_namespace(&self, name: &str) -> bool {
        self.old.get(name).or(self.new.get(name)).is_some_and(|group| group[0].kind == SymbolKind::Module)
    }

    pub fn shares_scope(&self, other: &str) -> bool {
        match self.conventions.scope {
            Visibility::File => module_path(other) == module_path(&self.edit.change.old_path),
            Visibility::Folder => path::parent(other) == path::parent(&self.edit.change.old_path),
            Visibility::Program => true,
        }
    }

    /// Whether the file still offers a name that it no longer defines: by an import or a wildcard.
    pub fn passes_on(&self, symbol: &Symbol) -> bool {
        owner(symbol).is_empty() && self.reexports.iter().any(|import| import.is_wildcard || import.binds(&symbol.name))
    }

    /// A Python module's `__getattr__` is how a name is kept alive with a warning.
    pub fn is_looked_up(&self, symbol: &Symbol) -> bool {
        let hook = self.new.get("__getattr__").and_then(|hook| self.edit.new.code().get(hook[0].bytes.clone()));
        owner(symbol).is_empty() && hook.is_some_and(|hook| has_word(hook, &symbol.name))
    }

    /// Whether a member only overrode one that every object has, or that a base type in this file has.
    pub fn inherits(&self, symbol: &Symbol) -> bool {
        let body = self.edit.old.code_without_strings().get(symbol.bytes.clone()).unwrap_or_default();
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
        let mut before: Vec<&str> = self.edit.old.tokens_of(symbol).iter().map(|token| token.text.as_str()).collect();
        before.sort_unstable();
        let likeness = |other: &Symbol| {
            let after = self.edit.new.tokens_of(other);
            let shared = after.iter().filter(|token| before.binary_search(&token.text.as_str()).is_ok()).count();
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
