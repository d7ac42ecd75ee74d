//! The public functions, types, members and exports of the changed files, before and after.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::signatures::{self, describe};
use super::types::Types;
use super::{Breach, Change, Usage, Verb};
use crate::code::api::conventions::{Conventions, Scope, has_word, is_header};
use crate::code::api::{Pattern, Version, compile};
use crate::code::language::Language;
use crate::code::outline::{Symbol, SymbolKind};
use crate::code::paths;
use crate::impact::brief::{Edit, files};
use crate::source::{FileChangeKind, path};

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
    for symbol in version.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Implementation && !is_guard(symbol))
    {
        names.entry(&symbol.qualified_name).or_default().push(symbol);
    }
    names
}

/// The qualified name of what holds `symbol`, or `""`.
fn owner(symbol: &Symbol) -> &str {
    symbol.qualified_name.strip_suffix(&symbol.name).unwrap_or_default().trim_end_matches(['.', ':'])
}

fn public<'a>(group: &[&'a Symbol]) -> Vec<&'a Symbol> {
    let is_stub =
        |symbol: &Symbol| symbol.attributes.iter().any(|name| name.ends_with("overload") || name.ends_with(".setter"));
    group
        .iter()
        .copied()
        .filter(|symbol| symbol.is_public && (!is_stub(symbol) || group.iter().all(|other| is_stub(other))))
        .collect()
}

struct File<'a> {
    edit: &'a Edit,
    conventions: &'static Conventions,
    types: &'a Types<'a>,
    old: Names<'a>,
    new: Names<'a>,
}

/// The files in which each public name is new.
type Arrivals<'a> = FxHashMap<&'a str, Vec<&'a File<'a>>>;

pub fn compare(edits: &[&Edit]) -> Vec<Change> {
    let types = Types::of(edits);
    let sources = edits.iter().filter(|edit| !files::is_migration(edit.path())).filter_map(|edit| {
        let conventions = Conventions::of(Language::of(edit.path())?);
        Some(File { edit, conventions, types: &types, old: names(&edit.old), new: names(&edit.new) })
    });
    let sources: Vec<File> = sources.collect();
    let mut arrivals = Arrivals::default();
    for file in &sources {
        file.additions().for_each(|symbol| arrivals.entry(&symbol.qualified_name).or_default().push(file));
    }
    let existed: FxHashSet<&str> =
        sources.iter().flat_map(|file| file.old.keys().filter(|name| !file.new.contains_key(*name))).copied().collect();
    let mut changes = Vec::new();
    for file in &sources {
        let mut found: Vec<Change> =
            file.old.values().filter_map(|group| file.fate(&public(group), &arrivals)).chain(file.moved()).collect();
        let successors: FxHashSet<String> = found.iter().map(|change| change.after.clone()).collect();
        let old_names: FxHashSet<&str> = file.edit.old.symbols.iter().map(|symbol| symbol.name.as_str()).collect();
        let is_news = |symbol: &&Symbol| {
            let is_in_known_owner = !file.new.contains_key(owner(symbol))
                || file.old.contains_key(owner(symbol))
                || file.is_namespace(owner(symbol));
            is_in_known_owner
                && !existed.contains(symbol.qualified_name.as_str())
                && !successors.contains(&describe(symbol))
                && symbol.kind != SymbolKind::Module
                && !symbol.name.starts_with("__")
                && !old_names.contains(symbol.name.as_str())
        };
        found.extend(
            file.additions()
                .filter(is_news)
                .map(|symbol| Change { after: describe(symbol), ..file.change(symbol, Verb::Added) }),
        );
        changes.extend(found);
    }
    changes
}

impl<'a> File<'a> {
    fn additions(&self) -> impl Iterator<Item = &'a Symbol> {
        self.new
            .iter()
            .filter(|(name, _)| !self.old.contains_key(*name))
            .filter_map(|(_, group)| public(group).first().copied())
    }

    fn is_namespace(&self, name: &str) -> bool {
        self.old.get(name).or(self.new.get(name)).is_some_and(|group| group[0].kind == SymbolKind::Module)
    }

    fn change(&self, symbol: &Symbol, verb: Verb) -> Change {
        /// Functions that a framework calls, and names that nobody means as an interface.
        static FRAMEWORK: Pattern = Pattern::new(|| {
            compile(
                r"^(?:@|#\[)(?:\w+\.)*(?:get|post|put|patch|delete|route|command|fixture|\w+Mapping|Get|Post|Put|Patch|Delete|Bean|ModelAttribute|InitBinder)\b",
            )
        });
        let is_incidental = symbol.kind == SymbolKind::Variable
            && self.conventions.has_optional_types
            && symbol.type_name.is_none()
            || symbol.value.as_ref().is_some_and(|value| value.contains("TypeVar(") || value.contains("ParamSpec("))
            || matches!(&*symbol.qualified_name, "main" | "GET" | "POST" | "PUT" | "PATCH" | "DELETE");
        let holder = owner(symbol)
            .rsplit(['.', ':'])
            .next()
            .filter(|holder| !holder.is_empty() && !self.is_namespace(owner(symbol)));
        let is_constructor = matches!(&*symbol.name, "__init__" | "constructor");
        Change {
            // Those who use a type have not yet written the name of its new member.
            word: holder.filter(|_| is_constructor || verb == Verb::Added).unwrap_or(&symbol.name).to_owned(),
            usage: Usage::Symbol { top: holder.unwrap_or(&symbol.name).to_owned(), arguments: None },
            is_internal: self.edit.place.is_internal
                || is_incidental
                || symbol.attributes.iter().any(|attribute| FRAMEWORK.is_match(attribute))
                || paths::says_generated(&self.edit.old.text),
            ..Change::new(self.edit, noun(symbol.kind), &symbol.qualified_name, verb, symbol.line)
        }
    }

    /// What became of the public symbols of one name.
    fn fate(&self, old: &[&Symbol], arrivals: &Arrivals) -> Option<Change> {
        let symbol = *old.first()?;
        let name = symbol.qualified_name.as_str();
        let is_told_by_owner = self.old.contains_key(owner(symbol))
            && !self.is_namespace(owner(symbol))
            && self
                .new
                .get(owner(symbol))
                .is_none_or(|group| public(group).first().is_none_or(|owner| owner.kind == SymbolKind::Export));
        let has_members = || self.old.range(name..).nth(1).is_some_and(|(_, next)| owner(next[0]) == name);
        if is_told_by_owner && !arrivals.contains_key(owner(symbol))
            || symbol.kind == SymbolKind::Module && has_members()
            || name == "__all__"
        {
            return None;
        }
        let gone = |breach, after| {
            Some(Change { before: describe(symbol), after, breach: Some(breach), ..self.change(symbol, Verb::Removed) })
        };
        let mut elsewhere =
            arrivals.get(name).into_iter().flatten().filter(|other| std::ptr::eq(other.conventions, self.conventions));
        match (self.new.get(name).map(|group| public(group)), elsewhere.find(|other| !std::ptr::eq(**other, self))) {
            (Some(new), _) if !new.is_empty() => self.altered(old, self, &new),
            (Some(_), _) => {
                gone(Breach::new("symbol_hidden", "no longer public", format!("Stop using {name}.")), String::new())
            }
            (None, _) if self.is_looked_up(symbol) => Some(self.change(symbol, Verb::Deprecated)),
            (None, Some(other))
                if !owner(symbol).is_empty() || self.shares_scope(other.edit.path()) || self.passes_on(symbol) =>
            {
                self.altered(old, other, &public(&other.new[name]))
            }
            (None, _) if is_told_by_owner || self.passes_on(symbol) || self.inherits(symbol) => None,
            (None, Some(other)) => {
                let file = other.edit.path();
                gone(
                    Breach::new("symbol_moved", format!("moved to {file}"), format!("Import {name} from {file}.")),
                    describe(other.new[name][0]),
                )
            }
            (None, None) => match self.successor(symbol) {
                Some(new) => {
                    let breach = Breach::new(
                        "symbol_renamed",
                        format!("renamed to {}", new.name),
                        format!("Use {}, or keep {} as an alias.", new.name, symbol.name),
                    );
                    gone(breach, describe(new)).map(|change| Change { line: new.line, verb: Verb::Changed, ..change })
                }
                None => gone(
                    Breach::new(
                        "symbol_removed",
                        format!("{} removed", noun(symbol.kind)),
                        format!("Stop using {name}, or keep it as deprecated."),
                    ),
                    String::new(),
                ),
            },
        }
    }

    fn altered(&self, old: &[&Symbol], home: &File, new: &[&Symbol]) -> Option<Change> {
        let breach = |old: &Symbol, new: &Symbol| match (&old.signature, &new.signature, &old.type_name, &new.type_name)
        {
            (Some(before), Some(after), ..) => signatures::breach(before, after, self.conventions, self.types),
            (None, None, Some(before), Some(after))
                if !self.types.includes(before, after) && !self.types.includes(after, before) =>
            {
                Some(Breach::new("member_type_changed", "its type changed", format!("Treat {} as {after}.", new.name)))
            }
            _ => None,
        };
        // Of overloads, the one that nothing serves any more, against one that is new.
        let broken = old.iter().find(|old| new.iter().all(|new| breach(old, new).is_some()));
        let fresh = new.iter().find(|new| old.iter().all(|old| describe(old) != describe(new)));
        let (before, after) = (*broken.unwrap_or(&old[0]), *fresh.unwrap_or(&new[0]));
        let breach = broken.and_then(|_| breach(before, after));
        let count = |symbol: &Symbol| symbol.signature.as_ref().map(|signature| signature.parameters.len());
        let verb = match breach {
            Some(_) => Verb::Changed,
            None if fresh.is_some()
                && count(before).zip(count(after)).is_some_and(|(before, after)| before != after) =>
            {
                Verb::Changed
            }
            None if home.edit.touches(after.lines)
                && !self.edit.old.tokens_of(before).eq(home.edit.new.tokens_of(after)) =>
            {
                Verb::Reworked
            }
            None => return None,
        };
        let mut change =
            Change { before: describe(before), after: describe(after), breach, ..self.change(before, verb) };
        (change.file, change.line) = (home.edit.file.path.clone(), after.line);
        if let Usage::Symbol { arguments, .. } = &mut change.usage {
            *arguments = after.signature.as_ref().map(signatures::arguments);
        }
        Some(change)
    }

    fn shares_scope(&self, other: &str) -> bool {
        match self.conventions.scope {
            Scope::File => false,
            Scope::Folder => path::parent(other) == path::parent(&self.edit.file.old_path),
            Scope::Program => true,
        }
    }

    /// Whether the file still offers a name that it no longer defines: by an import or a wildcard.
    fn passes_on(&self, symbol: &Symbol) -> bool {
        static IMPORT: Pattern =
            Pattern::new(|| compile(r"(?m)^(?:from \S+ import (?:\([^)]*\)|.*)|export \* from|pub use [^;]*\*)"));
        let new = &self.edit.new;
        let is_new_wildcard = |import: &str| import.contains('*') && !self.edit.old.bare.contains(import);
        owner(symbol).is_empty()
            && IMPORT
                .find_iter(&new.bare)
                .any(|import| has_word(import.as_str(), &symbol.name) || is_new_wildcard(import.as_str()))
    }

    /// A Python module's `__getattr__` is how a name is kept alive with a warning.
    fn is_looked_up(&self, symbol: &Symbol) -> bool {
        let hook = self.new.get("__getattr__").and_then(|hook| self.edit.new.code.get(hook[0].bytes.clone()));
        owner(symbol).is_empty() && hook.is_some_and(|hook| has_word(hook, &symbol.name))
    }

    /// Whether a member only overrode one that every object has, or that a base type in this file has.
    fn inherits(&self, symbol: &Symbol) -> bool {
        let body = self.edit.old.bare.get(symbol.bytes.clone()).unwrap_or_default();
        let overrides = symbol.attributes.iter().any(|attribute| attribute.ends_with("verride"))
            || ["super().", "super."].iter().any(|parent| has_word(body, &format!("{parent}{}", symbol.name)))
            || matches!(&*symbol.name, "__init__" | "__repr__" | "__str__" | "__slots__" | "constructor");
        let (mut types, mut seen) = (vec![owner(symbol)], FxHashSet::default());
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
    fn successor(&self, symbol: &Symbol) -> Option<&'a Symbol> {
        const ALIKE: f64 = 0.7;
        let mut before: Vec<u64> = self.edit.old.tokens_of(symbol).collect();
        before.sort_unstable();
        let likeness = |other: &Symbol| {
            let after: Vec<u64> = self.edit.new.tokens_of(other).collect();
            let shared = after.iter().filter(|token| before.binary_search(token).is_ok()).count();
            // One more for the name.
            (shared + 1) as f64 / before.len().max(after.len()).max(1) as f64
        };
        let is_peer = |other: &&Symbol| {
            other.kind == symbol.kind
                && owner(other) == owner(symbol)
                && (symbol.kind.is_callable() || other.value == symbol.value)
        };
        let peers = self.additions().take(MOST_RENAME_CANDIDATES).filter(is_peer).map(|other| (likeness(other), other));
        let nearness = |other: &Symbol| std::cmp::Reverse(other.line.abs_diff(symbol.line));
        let best = peers.max_by(|a, b| a.0.total_cmp(&b.0).then(nearness(a.1).cmp(&nearness(b.1))));
        best.filter(|(likeness, _)| *likeness >= ALIKE).map(|(_, other)| other)
    }

    /// A renamed file, where users name the file or its folder to import it.
    fn moved(&self) -> Option<Change> {
        let file = &self.edit.file;
        let is_imported_by_path = !self.shares_scope(&file.path) || is_header(&file.path);
        let module = |file: &'_ str| {
            path::join(path::parent(file), path::stem(file))
                .trim_end_matches("/__init__")
                .trim_end_matches("/mod")
                .trim_end_matches("/index")
                .to_owned()
        };
        let offers = self.edit.old.symbols.iter().find(|symbol| symbol.is_public)?;
        (file.kind == FileChangeKind::Renamed && is_imported_by_path && module(&file.path) != module(&file.old_path))
            .then(|| Change {
                symbol: file.old_path.clone(),
                noun: "module",
                line: 1,
                before: file.old_path.clone(),
                after: file.path.clone(),
                breach: Some(Breach::new("module_moved", "module moved", format!("Import {}.", file.path))),
                word: path::stem(&file.old_path).to_owned(),
                usage: Usage::Module,
                is_internal: self.edit.place.is_internal,
                ..self.change(offers, Verb::Changed)
            })
    }
}

fn noun(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::Function => "function",
        SymbolKind::Method => "method",
        SymbolKind::Member | SymbolKind::Field => "member",
        SymbolKind::Constant => "constant",
        SymbolKind::Variable => "variable",
        SymbolKind::Macro => "macro",
        SymbolKind::Module => "module",
        SymbolKind::Export => "export",
        _ => "type",
    }
}
