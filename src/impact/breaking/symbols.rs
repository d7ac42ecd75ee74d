//! The public functions, types, members and exports of the changed files, before and after.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::module::{ModuleSurface, owner, public};
use super::signatures::describe;
use super::traits::Implemented;
use super::types::Types;
use super::{ApiChange, Breach, BreachRule, Noun, Usage, Verb, demands, modifiers, signatures, traits};
use crate::code::diff::DiffSide;
use crate::impact::changed::ReviewedFile;
use crate::source::search::{Pattern, compile};
use crate::source::{FileChangeKind, path};
use crate::syntax::SourceFile;
use crate::syntax::language::conventions::{Visibility, is_header};
use crate::syntax::outline::{Signature, Symbol, SymbolKind};
use crate::workspace::Workspace;
use crate::workspace::references::Definition;

/// The files in which each public name is new.
type Arrivals<'a> = FxHashMap<&'a str, Vec<&'a ModuleSurface<'a>>>;

/// The unchanged files that the changed ones import, as far as they may declare an alias.
fn imported(edits: &[&ReviewedFile], workspace: &Workspace) -> Vec<Arc<SourceFile>> {
    const MOST: usize = 40;
    let signatures =
        |side: &DiffSide| side.symbols().iter().filter_map(|symbol| symbol.signature.clone()).collect::<Vec<_>>();
    let is_retyped = |edit: &&&ReviewedFile| {
        let now = signatures(&edit.new);
        signatures(&edit.old).iter().any(|old| !now.contains(old))
    };
    let targets = edits
        .iter()
        .filter(is_retyped)
        .flat_map(|edit| workspace.imports().imports_of(edit.path()))
        .map(|edge| &*edge.to);
    let files = crate::source::text::sorted(targets).into_iter().map(|file| workspace.file_or_empty(file));
    files
        .filter(|file| ["using ", "typedef ", "type "].iter().any(|word| file.text().contains(word)))
        .take(MOST)
        .collect()
}

pub fn compare(edits: &[&ReviewedFile], workspace: &Workspace) -> Vec<ApiChange> {
    let imported = imported(edits, workspace);
    let types = Types::of(edits, &imported);
    let implemented: BTreeSet<Implemented> = edits.iter().flat_map(|edit| traits::implemented(&edit.new)).collect();
    let sources: Vec<ModuleSurface> = edits
        .iter()
        .filter(|edit| !edit.new.is_migration())
        .filter_map(|edit| ModuleSurface::of(edit, &types))
        .collect();
    let mut arrivals = Arrivals::default();
    for file in &sources {
        file.additions.iter().for_each(|symbol| arrivals.entry(&symbol.qualified_name).or_default().push(file));
    }
    let existed: FxHashSet<&str> =
        sources.iter().flat_map(|file| file.old.keys().filter(|name| !file.new.contains_key(*name))).copied().collect();
    // An export that goes with its definition is told once.
    let undefined: FxHashSet<&str> = sources
        .iter()
        .flat_map(|file| {
            file.old.iter().filter(|(name, group)| {
                group[0].kind != SymbolKind::Export && !file.new.contains_key(*name) && !arrivals.contains_key(*name)
            })
        })
        .map(|(name, _)| *name)
        .collect();
    let is_echo =
        |group: &&Vec<&Symbol>| group[0].kind == SymbolKind::Export && undefined.contains(group[0].name.as_str());
    let mut changes = Vec::new();
    for file in &sources {
        let mut found: Vec<ApiChange> = file
            .old
            .values()
            .filter(|group| !is_echo(group))
            .filter_map(|group| file.fate(&public(group), &arrivals, &sources))
            .chain(file.moved())
            .chain(file.lost_traits(&implemented))
            .chain(file.additions.iter().filter_map(|symbol| file.first_constructor(symbol)))
            .collect();
        let successors: FxHashSet<String> = found.iter().map(|change| change.after.clone()).collect();
        let old_names: FxHashSet<&str> = file.edit.old.symbols().iter().map(|symbol| symbol.name.as_str()).collect();
        let is_news = |symbol: &&Symbol| {
            let is_in_known_owner = !file.new.contains_key(owner(symbol))
                || file.old.contains_key(owner(symbol))
                || file.is_namespace(owner(symbol));
            is_in_known_owner
                && !existed.contains(symbol.qualified_name.as_str())
                && !successors.contains(&describe(symbol))
                && symbol.kind != SymbolKind::Module
                && !symbol.name.starts_with("__")
                && (!old_names.contains(symbol.name.as_str()) || demands::breach(file, symbol).is_some())
        };
        found.extend(file.additions.iter().copied().filter(is_news).map(|symbol| ApiChange {
            after: describe(symbol),
            breaches: Vec::from_iter(demands::breach(file, symbol)),
            ..file.change(symbol, Verb::Added)
        }));
        changes.extend(found);
    }
    changes
}

impl ModuleSurface<'_> {
    fn change(&self, symbol: &Symbol, verb: Verb) -> ApiChange {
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
        // Those who use a type have not yet written the name of its new member.
        let named_type = holder.filter(|_| is_constructor(symbol) || verb == Verb::Added);
        let type_symbol = named_type.map(|name| Symbol {
            kind: SymbolKind::Class,
            is_public: true,
            name: name.to_owned(),
            qualified_name: owner(symbol).to_owned(),
            ..Symbol::default()
        });
        let side = if verb == Verb::Added { &self.edit.new } else { &self.edit.old };
        ApiChange {
            word: named_type.unwrap_or(&symbol.name).to_owned(),
            usage: Usage::Symbol {
                top: holder.unwrap_or(&symbol.name).to_owned(),
                definition: Box::new(Definition::new(side, type_symbol.as_ref().unwrap_or(symbol))),
                arguments: None,
            },
            is_internal: self.is_internal
                || is_incidental
                || symbol.attributes.iter().any(|attribute| FRAMEWORK.is_match(attribute)),
            ..ApiChange::new(self.edit, noun(symbol.kind), &symbol.qualified_name, verb, symbol.line)
        }
    }

    /// What became of the public symbols of one name.
    fn fate(&self, old: &[&Symbol], arrivals: &Arrivals, sources: &[Self]) -> Option<ApiChange> {
        let symbol = *old.first()?;
        let name = symbol.qualified_name.as_str();
        let is_told_by_owner = self.old.contains_key(owner(symbol))
            && !self.is_namespace(owner(symbol))
            && self
                .new
                .get(owner(symbol))
                .is_none_or(|group| public(group).first().is_none_or(|owner| owner.kind == SymbolKind::Export));
        let has_members = || self.old.range(name..).nth(1).is_some_and(|(_, next)| owner(next[0]) == name);
        // A C++ namespace is open, so that no file can take it away.
        if is_told_by_owner && !arrivals.contains_key(owner(symbol))
            || symbol.kind == SymbolKind::Module && (self.conventions.scope == Visibility::Program || has_members())
            || name == "__all__"
        {
            return None;
        }
        // C++ defines a member apart from its class, but the class says what it is.
        let parent = symbol.parent.map(|parent| &self.edit.old.symbols()[parent]);
        if self.conventions.scope == Visibility::Program
            && symbol.kind == SymbolKind::Method
            && parent.is_none_or(|parent| !parent.kind.is_type())
        {
            return self.altered(old, self, self.new.get(name)?).filter(|change| change.verb == Verb::Reworked);
        }
        let gone = |breach, after| {
            Some(ApiChange {
                before: describe(symbol),
                after,
                breaches: vec![breach],
                ..self.change(symbol, Verb::Removed)
            })
        };
        let mut elsewhere =
            arrivals.get(name).into_iter().flatten().filter(|other| std::ptr::eq(other.conventions, self.conventions));
        match (self.new.get(name).map(|group| public(group)), elsewhere.find(|other| !std::ptr::eq(**other, self))) {
            (Some(mut new), _) if !new.is_empty() => {
                // A call may also fit one of the overloads that only a type checker sees.
                let stubs = self.new[name]
                    .iter()
                    .filter(|stub| stub.is_public && stub.attributes.iter().any(|name| name.ends_with("overload")));
                new.extend(stubs);
                self.altered(old, self, &new)
            }
            (Some(_), _) => gone(Breach::SymbolHidden, String::new()),
            (None, _) if self.is_looked_up(symbol) => Some(self.change(symbol, Verb::Deprecated)),
            (None, Some(other))
                if !owner(symbol).is_empty() || self.shares_scope(other.edit.path()) || self.passes_on(symbol) =>
            {
                self.altered(old, other, &public(&other.new[name]))
            }
            (None, _) if is_told_by_owner || self.passes_on(symbol) || self.inherits(symbol) => None,
            (None, Some(other)) => {
                gone(Breach::SymbolMoved { file: other.edit.path().to_owned() }, describe(other.new[name][0]))
            }
            (None, None) if let Some((old, new)) = self.new_namespace(symbol, sources) => {
                gone(Breach::NamespaceRenamed { old, new }, String::new())
            }
            (None, None) => match self.successor(symbol) {
                // Those who import a default export give it a name of their own.
                Some(new) if self.edit.old.is_default_export(symbol) && self.edit.new.is_default_export(new) => {
                    self.altered(old, self, &[new])
                }
                Some(new) => {
                    let breach = Breach::SymbolRenamed { old: symbol.name.clone(), new: new.name.clone() };
                    gone(breach, describe(new)).map(|change| ApiChange {
                        line: new.line,
                        verb: Verb::Changed,
                        ..change
                    })
                }
                None => gone(Breach::SymbolRemoved, String::new()),
            },
        }
    }

    fn retyping(&self, old: &Symbol, new: &Symbol) -> Option<Breach> {
        let (before, after) = match (&old.type_name, &new.type_name) {
            (Some(before), Some(after)) => (before.as_str(), after.as_str()),
            (None, None) if old.kind == SymbolKind::Type && !self.conventions.has_optional_types => {
                (old.value.as_deref()?, new.value.as_deref()?)
            }
            (None, None) => (signatures::implied_type(old)?, signatures::implied_type(new)?),
            _ => return None,
        };
        // A value is read as well as written, so a type that only widens or narrows may suit all; an alias may only widen.
        let is_kept =
            self.types.includes(after, before) || old.kind != SymbolKind::Type && self.types.includes(before, after);
        (!is_kept).then(|| Breach::MemberTypeChanged { name: new.name.clone(), new_type: after.to_owned() })
    }

    fn altered(&self, old: &[&Symbol], home: &ModuleSurface, new: &[&Symbol]) -> Option<ApiChange> {
        let breaches = |old: &Symbol, new: &Symbol| {
            let found = match (&old.signature, &new.signature) {
                (Some(before), Some(after)) => signatures::breaches(before, after, self.conventions, self.types),
                _ if self.conventions.keeps_fields_apart
                    && old.kind.is_callable() != new.kind.is_callable()
                    && new.kind != SymbolKind::Export
                    && old.kind != SymbolKind::Export =>
                {
                    vec![Breach::SymbolRemoved]
                }
                _ => Vec::from_iter(self.retyping(old, new)),
            };
            if found.is_empty() {
                Vec::from_iter(modifiers::breach((&self.edit.old, old), (&home.edit.new, new)))
            } else {
                found
            }
        };
        // Of overloads, the one that nothing serves any more, against one that is new.
        let is_broken = |(position, old): &(usize, &&Symbol)| {
            let (earlier, later) = new.split_at(new.len().min(*position));
            later.iter().chain(earlier.iter().rev()).all(|new| !breaches(old, new).is_empty())
        };
        let broken = old.iter().enumerate().find(is_broken).map(|(_, old)| old);
        let known: FxHashSet<String> = old.iter().map(|old| describe(old)).collect();
        let fresh = new.iter().find(|new| !known.contains(&describe(new)));
        let (before, after) = (*broken.unwrap_or(&old[0]), *fresh.unwrap_or(&new[0]));
        let breaches = match (broken, before.signature.as_ref().zip(after.signature.as_ref())) {
            (Some(_), Some(_)) if fresh.is_none() && new.len() < old.len() => vec![Breach::OverloadRemoved],
            (Some(_), _) => breaches(before, after),
            (None, Some((before, after))) if old.len() == 1 => signatures::changed_defaults(before, after),
            (None, _) => Vec::new(),
        };
        let count = |symbol: &Symbol| symbol.signature.as_ref().map(|signature| signature.parameters.len());
        let verb = match breaches.first() {
            Some(Breach::SymbolRemoved) => {
                return Some(ApiChange { before: describe(before), breaches, ..self.change(before, Verb::Removed) });
            }
            Some(_) => Verb::Changed,
            None if fresh.is_some()
                && count(before).zip(count(after)).is_some_and(|(before, after)| before != after) =>
            {
                Verb::Changed
            }
            None if home.edit.touches(after.lines)
                && self.edit.old.tokens_of(before) != home.edit.new.tokens_of(after) =>
            {
                Verb::Reworked
            }
            None => return None,
        };
        let mut change =
            ApiChange { before: describe(before), after: describe(after), breaches, ..self.change(before, verb) };
        (change.file, change.line) = (home.edit.change.path.clone(), after.line);
        // A modifier matters to every use, and a signature only to calls.
        Some(if change.is_by(&[BreachRule::ModifierChanged]) { change } else { taking_arguments_of(new, change) })
    }

    /// The public types that lost a trait. `now` is what all changed files implement.
    fn lost_traits(&self, now: &BTreeSet<Implemented>) -> Vec<ApiChange> {
        let mut lost = traits::implemented(&self.edit.old);
        lost.retain(|implemented| !traits::is_kept(implemented, now));
        let is_type = |symbol: &&Symbol| {
            matches!(symbol.kind, SymbolKind::Class | SymbolKind::Enum)
                && symbol.is_public
                && self.old.contains_key(symbol.qualified_name.as_str())
        };
        let change = |symbol: &Symbol| {
            let names = lost.iter().filter(|(holder, _)| *holder == symbol.name).map(|(_, name)| name.clone());
            let breaches: Vec<Breach> = names.map(Breach::TraitRemoved).collect();
            (!breaches.is_empty()).then(|| ApiChange { breaches, ..self.change(symbol, Verb::Changed) })
        };
        self.edit.new.offered().iter().filter(is_type).filter_map(change).collect()
    }

    /// A class that had no constructor was built with no arguments.
    fn first_constructor(&self, symbol: &Symbol) -> Option<ApiChange> {
        let class = *public(self.old.get(owner(symbol))?).first().filter(|class| class.kind == SymbolKind::Class)?;
        let constructs = is_constructor(symbol) || symbol.name == class.name;
        let had_none = || class.attributes.is_empty() && self.edit.old.bases(&class.name).is_empty();
        let group = public(self.new.get(symbol.qualified_name.as_str()).filter(|_| constructs && had_none())?);
        let signatures: Vec<_> = group.iter().filter_map(|constructor| constructor.signature.as_ref()).collect();
        let breaches = |new: &&Signature| {
            signatures::breaches(
                &Signature::default(),
                &Signature { returns: None, ..(*new).clone() },
                self.conventions,
                self.types,
            )
        };
        let each: Vec<Vec<Breach>> = signatures.iter().map(breaches).collect();
        let breaches = each.first().filter(|_| each.iter().all(|ways| !ways.is_empty()))?.clone();
        let change = ApiChange {
            before: format!("{}()", class.name),
            after: describe(symbol),
            ..self.change(&Symbol { parent: None, ..symbol.clone() }, Verb::Changed)
        };
        Some(taking_arguments_of(&group, ApiChange { breaches, ..change }))
    }

    /// A renamed file, where users name the file or its folder to import it.
    fn moved(&self) -> Option<ApiChange> {
        let file = &self.edit.change;
        let [before, after] =
            [&self.edit.old, &self.edit.new].map(|side| side.code().lines().find(|line| line.starts_with("package ")));
        let keeps_package = file.path.ends_with(".java") && before == after;
        let is_imported_by_path = !self.shares_scope(&file.path) && !keeps_package || is_header(&file.path);
        let offers = self.edit.old.offered().iter().find(|symbol| symbol.is_public && !symbol.bytes.is_empty())?;
        (file.kind == FileChangeKind::Renamed && is_imported_by_path).then(|| ApiChange {
            symbol: file.old_path.clone(),
            noun: Noun::Module,
            line: 1,
            before: file.old_path.clone(),
            after: file.path.clone(),
            breaches: vec![Breach::ModuleMoved],
            word: path::stem(&file.old_path).to_owned(),
            usage: Usage::Module,
            is_internal: self.edit.place.is_internal,
            ..self.change(offers, Verb::Changed)
        })
    }
}

/// A call fits if any of `overloads` takes that many arguments.
fn taking_arguments_of(overloads: &[&Symbol], mut change: ApiChange) -> ApiChange {
    if let Usage::Symbol { arguments, .. } = &mut change.usage {
        let counts = overloads.iter().filter_map(|symbol| symbol.signature.as_ref()).map(signatures::arguments);
        *arguments = counts.reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end()));
    }
    change
}

fn is_constructor(symbol: &Symbol) -> bool {
    matches!(&*symbol.name, "__init__" | "constructor")
}

fn noun(kind: SymbolKind) -> Noun {
    match kind {
        SymbolKind::Function => Noun::Function,
        SymbolKind::Method => Noun::Method,
        SymbolKind::Member | SymbolKind::Field => Noun::Member,
        SymbolKind::Constant => Noun::Constant,
        SymbolKind::Variable => Noun::Variable,
        SymbolKind::Macro => Noun::Macro,
        SymbolKind::Module => Noun::Module,
        SymbolKind::Export => Noun::Export,
        _ => Noun::Type,
    }
}
