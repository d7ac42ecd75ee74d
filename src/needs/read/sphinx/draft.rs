//! A need while it is being put together: what filters see of it, and how options change it.

use std::cmp::Ordering;
use std::sync::Arc;

use serde_json::Value;

use super::filter::{is_true, name_of, text_of};
use super::setting::{Piece, Setting};
use crate::needs::{Field, Link, Name, Need};
use crate::project::sphinx::schema::{OptionRule, PRESENTATION, Schema};
use crate::source::path;

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub need: Need,
    /// The position in its page of the need that holds it.
    pub parent: Option<u32>,
    /// How many of the needs above it are items of the same `list2need`.
    pub list_depth: u32,
    /// Sphinx gives a hidden need the need directly before it as its parent.
    pub hidden_after: Option<u32>,
    /// The titles of the sections around it, innermost first.
    pub sections: Arc<[String]>,
    /// The options whose value is not known yet.
    pub computed: Vec<(Name, Vec<Piece>)>,
    /// What the `:need:` roles in its own content name.
    pub mentions: Vec<Name>,
    pub is_import: bool,
}

impl Draft {
    /// The value of `name` in a filter.
    pub fn value(&self, name: &str, schema: &Schema) -> Option<Value> {
        let need = &self.need;
        let targets = |kind| need.links.iter().filter(move |link| link.kind == kind).map(Link::address);
        Some(match name {
            "id" | "id_parent" | "id_complete" => need.id.as_str().into(),
            "type" => need.kind.as_str().into(),
            "type_name" => schema.types.get(&need.kind).map_or(need.kind.as_str(), |kind| &kind.title).into(),
            "type_prefix" => schema.types.get(&need.kind).map_or("", |kind| &kind.prefix).into(),
            "title" => need.title.as_str().into(),
            "content" => need.content.as_str().into(),
            "status" => need.status.as_deref().into(),
            "tags" => need.tags.iter().map(Name::as_str).collect(),
            "docname" => need.docname.as_deref().filter(|_| !need.is_external).into(),
            "doctype" => format!(".{}", path::extension(&need.place.file)).into(),
            "lineno" => (!need.is_external).then_some(need.place.line).into(),
            "is_external" => need.is_external.into(),
            "is_import" => self.is_import.into(),
            "is_need" | "is_part" => (name == "is_need").into(),
            "sections" => self.sections.to_vec().into(),
            "section_name" => self.sections.first().cloned().into(),
            "parent_need" => targets("parent_needs").next().into(),
            "parts" => need.parts.iter().map(|part| (part.id.as_str(), part.content.as_str())).collect(),
            _ => match (need.field(name), schema.all.get(name)) {
                (Some(field), _) => field.value.clone(),
                (_, Some(rule)) if rule.is_link => targets(name).collect(),
                (_, Some(rule)) => rule.unset.clone(),
                // Back links are empty until all links are known.
                _ => schema.all.get(name.strip_suffix("_back")?)?.unset.clone(),
            },
        })
    }

    /// Whether it is written in this project, and comes from no needs.json.
    pub fn is_local(&self) -> bool {
        !self.is_import && !self.need.is_external
    }

    /// Sphinx does not parse the content of a hidden need.
    pub fn is_hidden(&self) -> bool {
        self.need.field("hide").is_some_and(|hide| hide.value == true)
    }

    /// Gives an option its first value.
    pub fn insert(&mut self, rule: &OptionRule, setting: Setting, line: Option<u32>) {
        let need = &mut self.need;
        let value = match setting {
            Setting::Literal(Value::Null) => return,
            Setting::Literal(value) => value,
            Setting::Computed(_) if PRESENTATION.contains(&rule.name.as_str()) => return,
            Setting::Computed(pieces) => return self.computed.push((rule.name.clone(), pieces)),
        };
        let names = || value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice).iter().map(name_of);
        match rule.name.as_str() {
            _ if rule.is_link => need.links.extend(names().map(|written| Link { kind: rule.name.clone(), written })),
            "title" => need.title = text_of(&value),
            "status" => need.status = Some(name_of(&value)),
            "tags" => need.tags.extend(names()),
            _ => need.fields.push(Field { name: rule.name.clone(), value, line }),
        }
    }

    /// Removes an option's value, and returns it.
    pub fn take(&mut self, rule: &OptionRule) -> Setting {
        let need = &mut self.need;
        let value = match rule.name.as_str() {
            name if rule.is_link => {
                need.links.extract_if(.., |link| link.kind == name).map(|link| link.written.into_string()).collect()
            }
            "status" => need.status.take().as_deref().into(),
            "tags" => need.tags.drain(..).map(Name::into_string).collect(),
            name => need
                .fields
                .extract_if(.., |field| field.name == name)
                .last()
                .map(|field| field.value)
                .unwrap_or_default(),
        };
        let pieces = self.computed.extract_if(.., |(name, _)| *name == rule.name).last();
        pieces.map_or(Setting::Literal(value), |(_, pieces)| Setting::Computed(pieces))
    }

    pub fn replace(&mut self, rule: &OptionRule, setting: Setting) {
        self.take(rule);
        self.insert(rule, setting, None);
    }

    /// Adds to a list, or to a text after a space.
    pub fn append(&mut self, rule: &OptionRule, more: Setting) {
        use Setting::{Computed, Literal};
        let joined = match (self.take(rule), more) {
            (Literal(Value::Array(old)), Literal(Value::Array(new))) => Literal(old.into_iter().chain(new).collect()),
            (Literal(Value::String(old)), Literal(Value::String(new))) if !old.is_empty() => {
                Literal(format!("{old} {new}").into())
            }
            (Literal(_), Literal(new)) => Literal(new),
            (old, more) => Computed([old.into_pieces(), more.into_pieces()].concat()),
        };
        self.insert(rule, joined, None);
    }
}

/// Drops what is empty or only for show, and puts fields and links in order.
pub fn tidy(need: &mut Need) {
    need.status.take_if(|status| status.is_empty());
    need.fields.retain(|field| !is_empty(&field.value) && !PRESENTATION.contains(&field.name.as_str()));
    need.fields.sort_by(|a, b| a.name.cmp(&b.name));
    need.links.sort_by(|a, b| {
        a.kind.cmp(&b.kind).then_with(|| natural(a.address(), b.address())).then_with(|| a.written.cmp(&b.written))
    });
    need.links.dedup();
}

fn is_empty(value: &Value) -> bool {
    !value.is_number() && !value.is_boolean() && !is_true(value)
}

/// `REQ_2` before `REQ_10`, ignoring case.
fn natural(a: &str, b: &str) -> Ordering {
    fn key(text: &str) -> impl Iterator<Item = (usize, u8)> {
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.flat_map(|run| {
            let digits = &run[run.iter().take_while(|byte| **byte == b'0').count().min(run.len() - 1)..];
            digits
                .iter()
                .map(|byte| (if byte.is_ascii_digit() { digits.len() } else { usize::MAX }, byte.to_ascii_lowercase()))
        })
    }
    key(a).cmp(key(b)).then_with(|| a.cmp(b))
}
