//! Routes, flags, configuration keys, schemas and tables, before and after.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ApiChange, Breach, BreachRule, Noun, Usage, Verb};
use crate::code::contracts;
use crate::code::contracts::{ContractElement, ContractFormat, DEEPEST, ElementKind};
use crate::code::diff::DiffSide;
use crate::impact::changed::ReviewedFile;
use crate::source::FileChangeKind;

type Key = (ContractFormat, ElementKind, String);

/// The top-level elements of one side, under keys that leave out what a client cannot see.
fn elements<'a>(
    edit: &ReviewedFile,
    version: &'a DiffSide,
) -> impl Iterator<Item = (Key, &'a ContractElement)> + use<'a> {
    let is_migration = edit.new.is_migration();
    let contracts = version.contract().into_iter().filter(move |_| !is_migration);
    contracts.flat_map(|contract| {
        contract.elements.iter().map(|element| ((contract.format, element.kind, key(element)), element))
    })
}

fn key(element: &ContractElement) -> String {
    match element.kind {
        ElementKind::Route if element.name.contains(' ') => contracts::route_key(&element.name),
        _ => element.name.clone(),
    }
}

pub fn compare(edits: &[&ReviewedFile]) -> Vec<ApiChange> {
    let index = |edit: &'_ ReviewedFile, version| -> FxHashMap<Key, &ContractElement> {
        elements(edit, version).collect::<Vec<_>>().into_iter().rev().collect()
    };
    let sides: Vec<_> = edits.iter().map(|edit| (index(edit, &edit.old), index(edit, &edit.new))).collect();
    // What one changed file lost and another gained has only moved.
    let (mut left, mut arrived) = (FxHashSet::default(), FxHashMap::default());
    for (edit, (old, new)) in edits.iter().zip(&sides) {
        left.extend(old.keys().filter(|key| !new.contains_key(key)));
        for (key, element) in new.iter().filter(|(key, _)| !old.contains_key(key)) {
            arrived.entry(key).or_insert((*edit, *element));
        }
    }
    let mut changes = Vec::new();
    for (edit, (old, new)) in edits.iter().zip(&sides) {
        for (key, element) in elements(edit, &edit.old).filter(|(key, element)| std::ptr::eq(old[key], *element)) {
            let here = new.get(&key).or_else(|| stand_in(&key, new));
            let (home, after) = here
                .map(|after| (*edit, Some(*after)))
                .or(arrived.get(&key).map(|(home, after)| (*home, Some(*after))))
                .unwrap_or((edit, None));
            if after.is_some() || !is_told_by_table(element, old, new) {
                ElementComparer {
                    format: key.0,
                    top: element,
                    from: edit,
                    to: home,
                    changes: &mut changes,
                    seen: FxHashSet::default(),
                }
                .pair("", element, after, 0);
            }
        }
        let is_added = |(key, element): &(Key, &ContractElement)| {
            !old.contains_key(key)
                && !left.contains(key)
                && std::ptr::eq(new[key], *element)
                && element.shape != "table"
        };
        for ((format, ..), element) in
            elements(edit, &edit.new).filter(is_added).filter(|((format, ..), _)| *format != ContractFormat::Sql)
        {
            changes.push(ApiChange { after: describe(element), ..change(edit, format, "", element, Verb::Added) });
        }
    }
    // A variable or flag that is no longer read here may well be read elsewhere.
    changes.retain(|change| change.noun != Noun::EnvironmentVariable || change.verb == Verb::Added);
    changes
}

/// A route for any method stands in for one with a method, and the other way round.
fn stand_in<'m, 'e>(
    (format, kind, name): &Key,
    new: &'m FxHashMap<Key, &'e ContractElement>,
) -> Option<&'m &'e ContractElement> {
    let (method, path) = name.split_once(' ').filter(|_| *kind == ElementKind::Route)?;
    let others: &[&str] = if method == "ANY" { &["GET", "POST", "PUT", "PATCH", "DELETE"] } else { &["ANY"] };
    others.iter().find_map(|other| new.get(&(*format, *kind, format!("{other} {path}"))))
}

/// A key below a table that went, or that is no table any more.
fn is_told_by_table(
    element: &ContractElement,
    old: &FxHashMap<Key, &ContractElement>,
    new: &FxHashMap<Key, &ContractElement>,
) -> bool {
    let Some((table, _)) = element.name.rsplit_once('.').filter(|_| element.kind == ElementKind::Key) else {
        return false;
    };
    let key = (ContractFormat::Configuration, ElementKind::Key, table.to_owned());
    old.contains_key(&key) && new.get(&key).is_some_and(|table| !matches!(&*table.shape, "table" | ""))
}

fn describe(element: &ContractElement) -> String {
    let (name, required) = (&element.name, if element.required { " (required)" } else { "" });
    match element.shape.as_str() {
        "" => format!("{name}{required}"),
        shape if shape.starts_with(['=', '(']) => format!("{name} {shape}"),
        shape => format!("{name}: {shape}{required}"),
    }
}

fn change(
    edit: &ReviewedFile,
    format: ContractFormat,
    owner: &str,
    element: &ContractElement,
    verb: Verb,
) -> ApiChange {
    let member = Usage::Field { owner: last_word(owner.trim_end_matches(".request").trim_end_matches(".response")) };
    let (noun, usage) = match element.kind {
        ElementKind::Route if format == ContractFormat::Protobuf => (Noun::Procedure, member),
        ElementKind::Route => (Noun::Route, Usage::Route(element.name.clone())),
        ElementKind::Key => (Noun::ConfigurationKey, Usage::Key),
        ElementKind::Type if format == ContractFormat::Sql => (Noun::Table, member),
        ElementKind::Type => (Noun::Type, member),
        ElementKind::Field if format == ContractFormat::Sql => (Noun::Column, member),
        ElementKind::Field | ElementKind::Part => (Noun::Field, member),
        ElementKind::Value => (Noun::Value, member),
        ElementKind::Variable => (Noun::EnvironmentVariable, Usage::Unknown),
        ElementKind::FeatureFlag => (Noun::FeatureFlag, Usage::Unknown),
        ElementKind::CommandLineFlag => (Noun::Flag, Usage::Unknown),
    };
    ApiChange {
        word: last_word(&element.name),
        usage,
        ..ApiChange::new(edit, noun, &qualified(owner, element), verb, element.line.max(1))
    }
}

/// The last fixed part of a name or path.
fn last_word(name: &str) -> String {
    let is_fixed = |part: &&str| !part.is_empty() && !part.contains([':', '{', '<', '[', '(', '*']);
    name.rsplit(['/', '.', ' ']).find(is_fixed).unwrap_or_default().to_owned()
}

fn qualified(owner: &str, element: &ContractElement) -> String {
    if owner.is_empty() { element.name.clone() } else { format!("{owner}.{}", element.name) }
}

/// A client breaks when a request needs more, or a response promises less.
#[derive(Clone, Copy)]
struct Travel {
    is_sent: bool,
    is_received: bool,
}

/// Whether the `part` of some route, its request or its response, holds the type `name`.
fn travels(elements: &[ContractElement], part: &str, name: &str) -> bool {
    let parts = elements.iter().filter(|element| element.kind == ElementKind::Route).flat_map(|route| &route.children);
    let mut pending: Vec<&ContractElement> =
        parts.filter(|child| (child.name == "response") == (part == "response")).collect();
    let mut seen = FxHashSet::default();
    while let Some(holder) = pending.pop() {
        pending.extend(&holder.children);
        let included = holder.includes.iter().filter(|included| seen.insert(included.as_str()));
        pending.extend(included.filter_map(|included| elements.iter().find(|element| element.name == *included)));
    }
    seen.contains(name)
}

/// Compares one element and all that it holds.
struct ElementComparer<'a> {
    format: ContractFormat,
    top: &'a ContractElement,
    from: &'a ReviewedFile,
    to: &'a ReviewedFile,
    changes: &'a mut Vec<ApiChange>,
    /// Schemas may refer to themselves.
    seen: FxHashSet<(*const ContractElement, *const ContractElement)>,
}

impl<'a> ElementComparer<'a> {
    fn pair(&mut self, owner: &str, old: &'a ContractElement, new: Option<&'a ContractElement>, depth: usize) {
        let name = qualified(owner, old);
        let Some(new) = new else {
            let removed = change(self.from, self.format, owner, old, Verb::Removed);
            // A file of settings or tables that goes as a whole was one variant among others, unless something still reads it.
            let is_variant = self.from.change.kind == FileChangeKind::Deleted
                && matches!(self.format, ContractFormat::Configuration | ContractFormat::Sql);
            let removed = ApiChange { is_internal: is_variant, ..removed };
            let is_plain = old.shape != "table"
                && old.kind != ElementKind::Part
                && !(is_variant && self.format == ContractFormat::Sql);
            if is_plain {
                self.changes.push(ApiChange {
                    before: describe(old),
                    breaches: Vec::from_iter(self.removal(old)),
                    ..removed
                });
            }
            return;
        };
        if depth > DEEPEST || !self.seen.insert((old, new)) {
            return;
        }
        let way = self.way(&name);
        let breach = self.alteration(old, new, way);
        let is_handled_anew = || {
            let mut handlers = self
                .to
                .new
                .symbols()
                .iter()
                .filter(|symbol| symbol.kind.is_callable() && symbol.lines.contains(new.line));
            old.kind == ElementKind::Route
                && (self.to.wrote(new.line) || handlers.any(|handler| self.to.touches(handler.lines)))
        };
        if breach.is_some() || is_handled_anew() {
            let verb = if breach.is_some() { Verb::Changed } else { Verb::Reworked };
            self.add(ApiChange {
                before: describe(old),
                after: describe(new),
                breaches: Vec::from_iter(breach),
                ..change(self.to, self.format, owner, new, verb)
            });
        }
        let (before, after) = (fields(old, new, &self.from.old), fields(new, old, &self.to.new));
        let [old_names, new_names] = [&before, &after]
            .map(|fields| fields.iter().map(|field| (field.name.as_str(), *field)).collect::<FxHashMap<_, _>>());
        // With no list of values left, any value will do.
        let lists_values =
            after.iter().any(|field| field.kind == ElementKind::Value) || self.format == ContractFormat::Protobuf;
        for field in before.iter().filter(|field| field.kind != ElementKind::Value || lists_values && way.is_sent) {
            self.pair(&name, field, new_names.get(field.name.as_str()).copied(), depth + 1);
        }
        for field in
            after.iter().filter(|field| !old_names.contains_key(field.name.as_str()) && field.kind != ElementKind::Part)
        {
            let breaches = if field.required && way.is_sent { vec![Breach::FieldRequired] } else { Vec::new() };
            self.add(ApiChange {
                after: describe(field),
                breaches,
                ..change(self.to, self.format, &name, field, Verb::Added)
            });
        }
    }

    /// A field that is new or newly required concerns all who use its type or route, as they do not name it yet.
    fn add(&mut self, mut added: ApiChange) {
        if added.verb == Verb::Added || added.is_by(&[BreachRule::FieldRequired]) {
            ApiChange { word: added.word, usage: added.usage, .. } =
                change(self.to, self.format, "", self.top, added.verb);
        }
        self.changes.push(added);
    }

    fn removal(&self, element: &ContractElement) -> Option<Breach> {
        Some(match element.kind {
            ElementKind::Variable | ElementKind::FeatureFlag => return None,
            ElementKind::CommandLineFlag => Breach::FlagRemoved,
            _ if self.format == ContractFormat::Sql => Breach::DestructiveSql { statement: None },
            ElementKind::Route => Breach::RouteRemoved,
            ElementKind::Key => Breach::ConfigKeyRemoved,
            kind => Breach::FieldRemoved {
                has_number: self.format == ContractFormat::Protobuf && kind != ElementKind::Type,
            },
        })
    }

    /// Which way the part called `name` travels. What no route uses is taken to be sent.
    fn way(&self, name: &str) -> Travel {
        let uses = |part| self.top.kind == ElementKind::Type && travels(self.to.new.elements(), part, &self.top.name);
        let is_received = self.format == ContractFormat::OpenApi && (name.contains(".response") || uses("response"));
        Travel { is_received, is_sent: !is_received || uses("request") }
    }

    fn alteration(&self, old: &ContractElement, new: &ContractElement, way: Travel) -> Option<Breach> {
        let is_kept = |before: &str| {
            new.shape.split(" | ").any(|after| {
                after == before
                    || (before, after) == ("integer", "number")
                    || after == "array" && before.starts_with("array")
            })
        };
        if !old.shape.is_empty() && !new.shape.is_empty() && !old.shape.split(" | ").all(is_kept) {
            return Some(match self.format {
                ContractFormat::Configuration => Breach::ConfigKeyRetyped,
                ContractFormat::Sql => Breach::DestructiveSql { statement: None },
                _ => Breach::FieldRetyped,
            });
        }
        match (old.required, new.required) {
            _ if old.is_in_oneof != new.is_in_oneof => Some(Breach::OneofChanged),
            (false, true) if way.is_sent => Some(Breach::FieldRequired),
            (true, false) if way.is_received => Some(Breach::FieldOptional),
            _ => None,
        }
    }
}

/// The own children of `element`, and those of the types that it includes and `other` does not.
fn fields<'a>(
    element: &'a ContractElement,
    other: &ContractElement,
    version: &'a DiffSide,
) -> Vec<&'a ContractElement> {
    let (mut fields, mut pending) = (Vec::new(), vec![element]);
    let mut seen: FxHashSet<&String> = other.includes.iter().collect();
    while let Some(holder) = pending.pop() {
        fields.extend(&holder.children);
        let types = || version.elements().iter();
        pending.extend(
            holder
                .includes
                .iter()
                .filter(|name| seen.insert(name))
                .filter_map(|name| types().find(|found| found.name == *name)),
        );
    }
    fields
}
