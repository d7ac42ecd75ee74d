//! Routes, flags, configuration keys, schemas and tables, before and after.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Breach, Change, Usage, Verb};
use crate::code::contracts;
use crate::code::contracts::{DEEPEST, Element, Format, Kind, Version};
use crate::impact::review::Edit;
use crate::source::FileChangeKind;

type Key = (Format, Kind, String);

/// The top-level elements of one side, under keys that leave out what a client cannot see.
fn elements<'a>(edit: &Edit, version: &'a Version) -> impl Iterator<Item = (Key, &'a Element)> + use<'a> {
    let is_migration = edit.is_migration();
    let contracts = version.contract.iter().filter(move |_| !is_migration);
    contracts.flat_map(|contract| {
        contract.elements.iter().map(|element| ((contract.format, element.kind, key(element)), element))
    })
}

fn key(element: &Element) -> String {
    match element.kind {
        Kind::Route if element.name.contains(' ') => contracts::route_key(&element.name),
        _ => element.name.clone(),
    }
}

pub fn compare(edits: &[&Edit]) -> Vec<Change> {
    let index = |edit: &'_ Edit, version| -> FxHashMap<Key, &Element> {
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
                Walk {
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
        let is_added = |(key, element): &(Key, &Element)| {
            !old.contains_key(key)
                && !left.contains(key)
                && std::ptr::eq(new[key], *element)
                && element.shape != "table"
        };
        for ((format, ..), element) in
            elements(edit, &edit.new).filter(is_added).filter(|((format, ..), _)| *format != Format::Sql)
        {
            changes.push(Change { after: describe(element), ..change(edit, format, "", element, Verb::Added) });
        }
    }
    // A variable or flag that is no longer read here may well be read elsewhere.
    changes.retain(|change| !matches!(change.noun, "environment variable") || change.verb == Verb::Added);
    changes
}

/// A route for any method stands in for one with a method, and the other way round.
fn stand_in<'m, 'e>((format, kind, name): &Key, new: &'m FxHashMap<Key, &'e Element>) -> Option<&'m &'e Element> {
    let (method, path) = name.split_once(' ').filter(|_| *kind == Kind::Route)?;
    let others: &[&str] = if method == "ANY" { &["GET", "POST", "PUT", "PATCH", "DELETE"] } else { &["ANY"] };
    others.iter().find_map(|other| new.get(&(*format, *kind, format!("{other} {path}"))))
}

/// A key below a table that went, or that is no table any more.
fn is_told_by_table(element: &Element, old: &FxHashMap<Key, &Element>, new: &FxHashMap<Key, &Element>) -> bool {
    let Some((table, _)) = element.name.rsplit_once('.').filter(|_| element.kind == Kind::Key) else { return false };
    let key = (Format::Configuration, Kind::Key, table.to_owned());
    old.contains_key(&key) && new.get(&key).is_some_and(|table| !matches!(&*table.shape, "table" | ""))
}

fn describe(element: &Element) -> String {
    let (name, required) = (&element.name, if element.required { " (required)" } else { "" });
    match element.shape.as_str() {
        "" => format!("{name}{required}"),
        shape if shape.starts_with(['=', '(']) => format!("{name} {shape}"),
        shape => format!("{name}: {shape}{required}"),
    }
}

fn change(edit: &Edit, format: Format, owner: &str, element: &Element, verb: Verb) -> Change {
    let member = Usage::Field { owner: last_word(owner.trim_end_matches(".request").trim_end_matches(".response")) };
    let (noun, usage) = match element.kind {
        Kind::Route if format == Format::Protobuf => ("procedure", member),
        Kind::Route => ("route", Usage::Route(element.name.clone())),
        Kind::Key => ("configuration key", Usage::Key),
        Kind::Type if format == Format::Sql => ("table", member),
        Kind::Type => ("type", member),
        Kind::Field if format == Format::Sql => ("column", member),
        Kind::Field | Kind::Part => ("field", member),
        Kind::Value => ("value", member),
        Kind::Variable => ("environment variable", Usage::Unknown),
        Kind::FeatureFlag => ("feature flag", Usage::Unknown),
        Kind::CommandLineFlag => ("flag", Usage::Unknown),
    };
    Change {
        word: last_word(&element.name),
        usage,
        ..Change::new(edit, noun, &qualified(owner, element), verb, element.line.max(1))
    }
}

/// The last fixed part of a name or path.
fn last_word(name: &str) -> String {
    let is_fixed = |part: &&str| !part.is_empty() && !part.contains([':', '{', '<', '[', '(', '*']);
    name.rsplit(['/', '.', ' ']).find(is_fixed).unwrap_or_default().to_owned()
}

fn qualified(owner: &str, element: &Element) -> String {
    if owner.is_empty() { element.name.clone() } else { format!("{owner}.{}", element.name) }
}

/// Compares one element and all that it holds.
struct Walk<'a> {
    format: Format,
    top: &'a Element,
    from: &'a Edit,
    to: &'a Edit,
    changes: &'a mut Vec<Change>,
    /// Schemas may refer to themselves.
    seen: FxHashSet<(*const Element, *const Element)>,
}

impl<'a> Walk<'a> {
    fn pair(&mut self, owner: &str, old: &'a Element, new: Option<&'a Element>, depth: usize) {
        let name = qualified(owner, old);
        let Some(new) = new else {
            let removed = change(self.from, self.format, owner, old, Verb::Removed);
            // A file of settings or tables that goes as a whole was one variant among others, unless something still reads it.
            let is_variant = self.from.file.kind == FileChangeKind::Deleted
                && matches!(self.format, Format::Configuration | Format::Sql);
            let removed = Change { is_internal: is_variant, ..removed };
            let is_plain =
                old.shape != "table" && old.kind != Kind::Part && !(is_variant && self.format == Format::Sql);
            self.changes.extend(is_plain.then(|| Change {
                before: describe(old),
                breach: self.removal(old, &removed),
                ..removed
            }));
            return;
        };
        if depth > DEEPEST || !self.seen.insert((old, new)) {
            return;
        }
        let breach = self.alteration(&name, old, new);
        let is_handled_anew = || {
            let mut handlers = self
                .to
                .new
                .symbols
                .iter()
                .filter(|symbol| symbol.kind.is_callable() && symbol.lines.contains(new.line));
            old.kind == Kind::Route
                && (self.to.wrote(new.line) || handlers.any(|handler| self.to.touches(handler.lines)))
        };
        if breach.is_some() || is_handled_anew() {
            let verb = if breach.is_some() { Verb::Changed } else { Verb::Reworked };
            self.add(Change {
                before: describe(old),
                after: describe(new),
                breach,
                ..change(self.to, self.format, owner, new, verb)
            });
        }
        let (before, after) = (fields(old, new, &self.from.old), fields(new, old, &self.to.new));
        let [old_names, new_names] = [&before, &after]
            .map(|fields| fields.iter().map(|field| (field.name.as_str(), *field)).collect::<FxHashMap<_, _>>());
        // With no list of values left, any value will do.
        let lists_values = after.iter().any(|field| field.kind == Kind::Value) || self.format == Format::Protobuf;
        for field in before.iter().filter(|field| field.kind != Kind::Value || lists_values) {
            self.pair(&name, field, new_names.get(field.name.as_str()).copied(), depth + 1);
        }
        for field in
            after.iter().filter(|field| !old_names.contains_key(field.name.as_str()) && field.kind != Kind::Part)
        {
            let breach = field.required.then(|| required(&qualified(&name, field)));
            self.add(Change {
                after: describe(field),
                breach,
                ..change(self.to, self.format, &name, field, Verb::Added)
            });
        }
    }

    /// A field that is new or newly required concerns all who use its type or route, as they do not name it yet.
    fn add(&mut self, mut added: Change) {
        if added.verb == Verb::Added || added.is_by(&["field_required"]) {
            Change { word: added.word, usage: added.usage, .. } =
                change(self.to, self.format, "", self.top, added.verb);
        }
        self.changes.push(added);
    }

    fn removal(&self, element: &Element, change: &Change) -> Option<Breach> {
        let name = &change.symbol;
        let (rule, migration) = match element.kind {
            Kind::Variable | Kind::FeatureFlag | Kind::CommandLineFlag => return None,
            _ if self.format == Format::Sql => {
                ("destructive_sql", format!("Stop using {name}, and keep a copy of its data."))
            }
            Kind::Route => ("route_removed", "Move its clients off it first, or keep it as deprecated.".to_owned()),
            Kind::Key => ("config_key_removed", format!("Stop reading {name}, and take it out of each deployment.")),
            _ if self.format == Format::Protobuf && element.kind != Kind::Type => {
                ("field_removed", format!("Stop using {name}, and reserve its number."))
            }
            _ => ("field_removed", format!("Stop sending and reading {name}.")),
        };
        Some(Breach::new(rule, format!("{} removed", change.noun), migration))
    }

    fn alteration(&self, name: &str, old: &Element, new: &Element) -> Option<Breach> {
        let is_kept = |before: &str| {
            new.shape.split(" | ").any(|after| {
                after == before
                    || (before, after) == ("integer", "number")
                    || after == "array" && before.starts_with("array")
            })
        };
        if !old.shape.is_empty() && !new.shape.is_empty() && !old.shape.split(" | ").all(is_kept) {
            let rule = match self.format {
                Format::Configuration => "config_key_retyped",
                Format::Sql => "destructive_sql",
                _ => "field_retyped",
            };
            return Some(Breach::new(
                rule,
                "its type changed",
                format!("Convert {name} wherever it is written or read."),
            ));
        }
        (new.required && !old.required).then(|| required(name))
    }
}

fn required(name: &str) -> Breach {
    Breach::new("field_required", "newly required", format!("Send {name} from every client first."))
}

/// The own children of `element`, and those of the types that it includes and `other` does not.
fn fields<'a>(element: &'a Element, other: &Element, version: &'a Version) -> Vec<&'a Element> {
    let (mut fields, mut pending) = (Vec::new(), vec![element]);
    let mut seen: FxHashSet<&String> = other.includes.iter().collect();
    while let Some(holder) = pending.pop() {
        fields.extend(&holder.children);
        let types = || version.contract.iter().flat_map(|contract| &contract.elements);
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
