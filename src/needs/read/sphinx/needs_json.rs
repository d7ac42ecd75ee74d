//! The envelope of a needs.json. Each need stays text until it is asked for.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::filter::text_of;
use crate::needs::{Name, Need, Part};
use crate::source::text;

/// What sphinx-needs itself records of a need, in any version, and the URLs that sphinx-codelinks adds. Sorted.
#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "arch", "code_url", "collapse", "constraints", "constraints_error", "constraints_passed", "constraints_results",
    "content", "content_id", "content_node", "delete", "description", "docname", "doctype", "external_css",
    "external_url", "full_title", "has_dead_links", "has_forbidden_dead_links", "hidden", "hide", "id", "id_complete",
    "id_parent", "is_external", "is_import", "is_modified", "is_need", "is_part", "jinja_content", "layout", "lineno",
    "lineno_content", "local-url", "modifications", "parent_need", "parts", "post_content", "post_template",
    "pre_content", "pre_template", "refid", "remote-url", "section_name", "sections", "signature", "status", "style",
    "tags", "target_id", "target_node", "template", "title", "title_from_content", "type", "type_color", "type_name",
    "type_prefix", "type_style",
];

pub struct Export {
    pub project: Option<String>,
    pub entries: Vec<ExportEntry>,
    /// What the schema calls each key: `core`, `extra`, `links` or `backlinks`.
    pub field_types: BTreeMap<Name, String>,
    /// The values of the keys that a need leaves out.
    defaults: Vec<(Name, Box<RawValue>)>,
}

pub struct ExportEntry {
    pub id: Name,
    pub line: u32,
    /// Where it stands in the text of the file.
    bytes: std::ops::Range<usize>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `versions`")]
struct ExportFile<'a> {
    #[serde(default)]
    current_version: Value,
    #[serde(default)]
    project: Value,
    #[serde(default)]
    format_version: Value,
    #[serde(borrow)]
    versions: Option<BTreeMap<String, ExportVersion<'a>>>,
    /// Some other tools write no versions.
    #[serde(borrow)]
    needs: Option<JsonMembers<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ExportVersion<'a> {
    #[serde(borrow)]
    needs: JsonMembers<'a>,
    needs_schema: Option<ExportSchema<'a>>,
    needs_defaults_removed: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ExportSchema<'a> {
    #[serde(borrow)]
    properties: BTreeMap<Name, ExportProperty<'a>>,
}

#[derive(Deserialize)]
struct ExportProperty<'a> {
    field_type: Option<String>,
    #[serde(borrow, default, deserialize_with = "even_null")]
    default: Option<&'a RawValue>,
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

/// The members of an object in their order, or the elements of an array under empty names.
#[derive(Default)]
struct JsonMembers<'a>(Vec<(Name, &'a RawValue)>);

impl Export {
    /// The named version, else the current one. The error names the file, the cause and the remedy.
    pub fn parse(name: &str, text: &str, version: Option<&str>) -> Result<Self, String> {
        let file: ExportFile = serde_json::from_str(text).map_err(|error| match error.classify() {
            serde_json::error::Category::Eof => format!("{name}: the JSON ends too early ({error}); export it again"),
            _ => format!(
                "{name}: is not a needs.json ({}); export it with `sphinx-build -b needs`",
                text::shorten(&error.to_string(), 160)
            ),
        })?;
        if !file.format_version.is_null() && file.format_version != 1 {
            return Err(format!("{name}: format version {} is not known; update knockon", file.format_version));
        }
        let unversioned = file
            .needs
            .map(|needs| BTreeMap::from([(String::new(), ExportVersion { needs, ..ExportVersion::default() })]));
        let mut versions = file.versions.or(unversioned).filter(|versions| !versions.is_empty()).ok_or_else(|| {
            format!("{name}: has no `versions`, so it is not a needs.json; export it with `sphinx-build -b needs`")
        })?;
        let current = file.current_version.as_str().map_or_else(|| file.current_version.to_string(), str::to_owned);
        let only = versions.keys().next().filter(|_| version.is_none() && versions.len() == 1).cloned();
        let wanted = only.unwrap_or_else(|| version.map_or(current, str::to_owned));
        let Some(chosen) = versions.remove(&wanted) else {
            return Err(format!(
                "{name}: has no version `{wanted}`; use one of: {}",
                text::some_of(&Vec::from_iter(versions.keys()), 9)
            ));
        };
        let properties = chosen.needs_schema.unwrap_or_default().properties;
        let defaults =
            properties.iter().filter_map(|(name, property)| Some((name.clone(), property.default?.to_owned())));
        Ok(Self {
            project: file.project.as_str().filter(|name| !name.is_empty()).map(str::to_owned),
            entries: entries(text, chosen.needs),
            defaults: defaults.filter(|_| chosen.needs_defaults_removed == true).collect(),
            field_types: properties
                .into_iter()
                .filter_map(|(name, property)| Some((name, property.field_type?)))
                .collect(),
        })
    }

    /// The values of one need that `keep` chooses by their key and JSON text; `None` if it is no object.
    /// `text` is what was parsed.
    pub fn record(
        &self,
        text: &str,
        entry: &ExportEntry,
        keep: impl Fn(&str, &str) -> bool,
    ) -> Option<Map<String, Value>> {
        let raw = &text[entry.bytes.clone()];
        let JsonMembers(members) = serde_json::from_str(raw).ok().filter(|_| raw.starts_with('{'))?;
        let defaults = self
            .defaults
            .iter()
            .filter(|(name, raw)| keep(name, raw.get()) && members.iter().all(|(given, _)| given != name));
        let kept = members
            .iter()
            .filter(|(name, raw)| keep(name, raw.get()))
            .map(|(name, raw)| (name, *raw))
            .chain(defaults.map(|(name, raw)| (name, &**raw)));
        kept.map(|(name, raw)| Some((name.to_string(), serde_json::from_str(raw.get()).ok()?))).collect()
    }

    /// Whether the key is a field or link type of the project's own.
    pub fn is_custom(&self, name: &str) -> bool {
        match self.field_types.get(name).map(String::as_str) {
            Some("links") => true,
            Some("extra") => !matches!(name, "local-url" | "remote-url" | "code_url"),
            Some(_) => false,
            None => BUILT_IN.binary_search(&name).is_err() && !name.ends_with("_back") && !name.starts_with("__"),
        }
    }
}

fn entries<'a>(text: &'a str, JsonMembers(members): JsonMembers<'a>) -> Vec<ExportEntry> {
    #[derive(Deserialize)]
    struct Identified {
        id: Name,
    }
    let (mut counted, mut line) = (0, 1);
    let entry = |(key, raw): (Name, &'a RawValue)| {
        let offset = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..offset]).count() as u32;
        counted = offset;
        let id =
            if key.is_empty() { serde_json::from_str(raw.get()).map_or(key, |need: Identified| need.id) } else { key };
        ExportEntry { id, line, bytes: offset..offset + raw.get().len() }
    };
    members.into_iter().map(entry).collect()
}

impl<'de: 'a, 'a> Deserialize<'de> for JsonMembers<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonMembers::<'de>::default())
    }
}

impl<'de> Visitor<'de> for JsonMembers<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of needs")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut elements: A) -> Result<Self, A::Error> {
        while let Some(element) = elements.next_element()? {
            self.0.push((Name::default(), element));
        }
        Ok(self)
    }
}

/// The problem with an entry that gives no record.
pub const NO_RECORD: &str = "this entry is not a need with an ID, or is nested too deeply; export the file again";

/// What every need has, whichever version wrote it.
pub fn core(record: &Map<String, Value>) -> Need {
    let text = |key: &str| record.get(key).filter(|value| !value.is_null()).map(text_of);
    let parts = record.get("parts").and_then(Value::as_object).into_iter().flatten();
    let content = text("content").or_else(|| text("description")).unwrap_or_default();
    Need {
        kind: text("type").unwrap_or_default().into(),
        title: text("title").unwrap_or_default(),
        content: if content.contains('\r') { content.replace("\r\n", "\n") } else { content },
        parts: parts
            .map(|(id, part)| Part { id: id.into(), content: part["content"].as_str().unwrap_or_default().into() })
            .collect(),
        docname: text("docname").map(Arc::from),
        ..Need::default()
    }
}
