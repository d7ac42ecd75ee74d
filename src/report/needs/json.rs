//! The needs as a needs.json. Our own keys stand beside `versions`, where sphinx-needs does not look.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::NeedsReport;
use crate::needs;
use crate::needs::{DeadLink, Name, NeedSet};
use crate::source::path;

/// The name of the one version.
const VERSION: &str = "knockon";

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Export")]
pub struct ExportJson<'a> {
    current_version: &'static str,
    project: String,
    versions: BTreeMap<&'static str, VersionJson<'a>>,
    projects: Vec<ProjectJson<'a>>,
    /// Where each need can be edited, under its key in `needs`.
    places: BTreeMap<Cow<'a, str>, NeedPlace<'a>>,
    dead_links: Vec<Dead<'a>>,
    duplicates: Vec<DuplicateJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Version")]
struct VersionJson<'a> {
    needs_amount: usize,
    needs_schema: SchemaJson<'a>,
    /// By ID; by `PROJECT:ID` where an earlier project has the ID too.
    needs: BTreeMap<Cow<'a, str>, ExportedNeedJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Schema")]
struct SchemaJson<'a> {
    properties: BTreeMap<&'a str, PropertyJson>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Property")]
struct PropertyJson {
    /// `links` or `extra`.
    field_type: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Need")]
struct ExportedNeedJson<'a> {
    id: &'a str,
    r#type: &'a str,
    title: &'a str,
    status: Option<&'a str>,
    tags: Vec<&'a str>,
    content: &'a str,
    docname: Option<&'a str>,
    doctype: &'static str,
    lineno: u32,
    is_external: bool,
    parts: BTreeMap<&'a str, PartJson<'a>>,
    /// The fields and outgoing links that have a value.
    #[serde(flatten)]
    options: BTreeMap<&'a str, Value>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Part")]
struct PartJson<'a> {
    id: &'a str,
    content: &'a str,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Project")]
struct ProjectJson<'a> {
    name: &'a str,
    folder: Option<&'a str>,
    data_source: &'a str,
    types: Vec<&'a str>,
    link_types: Vec<&'a str>,
    /// No configuration names the types.
    inferred: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Place")]
struct LocationJson<'a> {
    file: &'a str,
    line: u32,
}

#[derive(Serialize, JsonSchema)]
struct NeedPlace<'a> {
    project: &'a str,
    #[serde(flatten)]
    place: LocationJson<'a>,
    /// The line on which the content starts, if it runs line by line from there.
    content_line: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Dead<'a> {
    id: &'a str,
    link: &'a str,
    target: &'a str,
    #[serde(flatten)]
    place: LocationJson<'a>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Duplicate")]
struct DuplicateJson<'a> {
    id: &'a str,
    kept: LocationJson<'a>,
    dropped: LocationJson<'a>,
}

impl<'a> ExportJson<'a> {
    pub fn of(&NeedsReport { set, dead_links }: &NeedsReport<'a>) -> Self {
        let keyed = || set.needs.iter().enumerate().map(|(index, need)| (key(set, index), need));
        let fields = set.needs.iter().flat_map(|need| &need.fields).map(|field| (field.name.as_str(), "extra"));
        let links = set.projects.iter().flat_map(|project| &project.link_types).map(|name| (name.as_str(), "links"));
        let mut properties = BTreeMap::new();
        properties.extend(fields.chain(links).map(|(name, field_type)| (name, PropertyJson { field_type })));
        let version = VersionJson {
            needs_amount: set.needs.len(),
            needs_schema: SchemaJson { properties },
            needs: keyed().map(|(key, need)| (key, ExportedNeedJson::of(need))).collect(),
        };
        let need_place = |need: &'a needs::Need| NeedPlace {
            project: &set.projects[need.project].name,
            place: place(&need.place),
            content_line: need.content_line,
        };
        let dead = |DeadLink { from, link }: &'a DeadLink| Dead {
            id: &set[*from].id,
            link: &link.kind,
            target: &link.written,
            place: place(&set[*from].place),
        };
        let duplicate = |twice: &'a needs::Duplicate| DuplicateJson {
            id: &twice.id,
            kept: place(&twice.kept),
            dropped: place(&twice.dropped),
        };
        let project = |project: &'a needs::ProjectSummary| ProjectJson {
            name: &project.name,
            folder: project.source_folder.as_deref(),
            data_source: &project.data_source,
            types: names(&project.types),
            link_types: names(&project.link_types),
            inferred: project.inferred,
        };
        Self {
            current_version: VERSION,
            project: set.projects.iter().map(|project| project.name.as_str()).collect::<Vec<_>>().join(", "),
            versions: BTreeMap::from([(VERSION, version)]),
            projects: set.projects.iter().map(project).collect(),
            places: keyed().map(|(key, need)| (key, need_place(need))).collect(),
            dead_links: dead_links.iter().map(dead).collect(),
            duplicates: set.duplicates.iter().map(duplicate).collect(),
        }
    }
}

impl<'a> ExportedNeedJson<'a> {
    fn of(need: &'a needs::Need) -> Self {
        let fields = need.fields.iter().map(|field| (field.name.as_str(), field.value.clone()));
        let links = need.links.chunk_by(|a, b| a.kind == b.kind);
        let links =
            links.map(|links| (links[0].kind.as_str(), links.iter().map(|link| link.written.as_str()).collect()));
        Self {
            id: &need.id,
            r#type: &need.kind,
            title: &need.title,
            status: need.status.as_deref(),
            tags: names(&need.tags),
            content: &need.content,
            docname: need.docname.as_deref().filter(|_| !need.is_external),
            doctype: if path::extension(&need.place.file) == "md" { ".md" } else { ".rst" },
            lineno: need.place.line,
            is_external: need.is_external,
            parts: need
                .parts
                .iter()
                .map(|part| (part.id.as_str(), PartJson { id: &part.id, content: &part.content }))
                .collect(),
            options: fields.chain(links).collect(),
        }
    }
}

fn key(set: &NeedSet, index: usize) -> Cow<'_, str> {
    let need = &set[index];
    match set.with_id(&need.id).next() {
        Some(first) if first != index => format!("{}:{}", set.projects[need.project].name, need.id).into(),
        _ => need.id.as_str().into(),
    }
}

fn names(names: &[Name]) -> Vec<&str> {
    names.iter().map(Name::as_str).collect()
}

fn place(place: &needs::Location) -> LocationJson<'_> {
    LocationJson { file: &place.file, line: place.line }
}
