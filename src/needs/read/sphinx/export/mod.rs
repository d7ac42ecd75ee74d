//! A needs.json as the source of a whole project.

mod pages;
mod source_paths;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::filter::{name_of, text_of};
use super::needs_json::{Export, ExportEntry, NO_RECORD, core};
use super::problem::Problem;
use super::{draft, infer, problem, resolve, setting};
use crate::needs::read::ProjectNeeds;
use crate::needs::{Duplicate, Field, Link, Location, Name, Need, ProjectSummary};
use crate::project::sphinx::Project;
use crate::source::{GapKind, Snapshot, path};

/// The built-in keys that we have a use for.
const CORE: [&str; 11] = [
    "content",
    "description",
    "docname",
    "doctype",
    "is_external",
    "lineno",
    "parts",
    "status",
    "tags",
    "title",
    "type",
];

/// The error names the file, the cause and the remedy.
pub fn read(snapshot: &Snapshot, projects: &[Project], name: &str, text: &str) -> Result<ProjectNeeds, String> {
    let (export, file) = (Export::parse(name, text, None)?, Arc::<str>::from(name));
    let place = |entry: &ExportEntry| Location { file: file.clone(), line: entry.line };
    let keep = |key: &str, json: &str| {
        key == "content"
            || !matches!(json, "null" | "\"\"" | "[]" | "{}")
                && (CORE.contains(&key) || key == source_paths::KEY || export.is_custom(key))
    };
    let need_of = |entry: &ExportEntry| {
        Some(need(&entry.id, export.record(text, entry, keep).filter(|_| !entry.id.is_empty())?, place(entry)))
    };
    let read: Vec<Option<Need>> = export.entries.par_iter().map(need_of).collect();
    let refused = export.entries.iter().zip(&read).filter(|(_, need)| need.is_none());
    let problems: Vec<_> =
        refused.map(|(entry, _)| Problem::at(&place(entry), GapKind::RefusedNeed, NO_RECORD)).collect();
    let (mut needs, duplicates) = first_of_each(read);
    let types = resolve::kinds(&needs);
    let folder = pages::locate(snapshot, projects, name, &mut needs, &types);
    let project = projects.iter().find(|project| Some(&project.source_folder) == folder.as_ref());
    let project = project.or(projects.first().filter(|_| projects.len() == 1));
    let link_types = link_types(&export, project, &needs);
    needs.par_iter_mut().for_each(|need| {
        for Field { name, value, .. } in need.fields.extract_if(.., |field| link_types.contains(&field.name)) {
            need.links.extend(names(&value).into_iter().map(|written| Link { kind: name.clone(), written }));
        }
        need.fields.shrink_to_fit();
        draft::tidy(need);
    });
    let configured = project.map(resolve::summary);
    let summary = ProjectSummary {
        name: export
            .project
            .or(configured.as_ref().map(|summary| summary.name.clone()))
            .unwrap_or_else(|| path::stem(name).into()),
        source_folder: folder,
        types,
        link_types: link_types.into_iter().collect(),
        inferred: false,
        data_source: format!("needs.json ({name})"),
        ..configured.unwrap_or_default()
    };
    Ok(ProjectNeeds {
        summary,
        needs,
        duplicates,
        gaps: problem::gaps(&problems),
        citations: Vec::new(),
        provenance: None,
    })
}

/// The links are still among its fields, and its place is the page as the export names it.
fn need(id: &str, record: Map<String, Value>, in_export: Location) -> Need {
    let mut need = Need { id: id.into(), place: in_export, ..core(&record) };
    need.status = record.get("status").map(name_of);
    need.tags = record.get("tags").map(names).unwrap_or_default();
    need.is_external = record.get("is_external") == Some(&Value::Bool(true));
    if let Some(docname) = need.docname.as_ref().filter(|_| !need.is_external) {
        let suffix = record.get("doctype").and_then(Value::as_str).unwrap_or(".rst");
        let line = record.get("lineno").and_then(Value::as_u64).and_then(|line| u32::try_from(line).ok());
        need.place = Location { file: [docname, suffix].concat().into(), line: line.unwrap_or(1).max(1) };
    }
    // Where it is not the content, a `description` is a field of the project's own.
    let is_field = |(name, value): &(String, Value)| {
        !CORE.contains(&name.as_str()) || name == "description" && *value != need.content.as_str()
    };
    need.fields = record
        .into_iter()
        .filter(is_field)
        .map(|(name, value)| Field { name: name.into(), value, line: None })
        .collect();
    need
}

fn names(value: &Value) -> Vec<Name> {
    match value {
        Value::Array(items) => items.iter().map(name_of).collect(),
        single => setting::split(&text_of(single)).map(Name::from).collect(),
    }
}

fn first_of_each(read: Vec<Option<Need>>) -> (Vec<Need>, Vec<Duplicate>) {
    let (mut first, mut duplicates) = (FxHashMap::<Name, Location>::default(), Vec::new());
    first.reserve(read.len());
    let mut is_first = |need: &Need| match first.get(&need.id) {
        Some(kept) => {
            duplicates.push(Duplicate { id: need.id.clone(), kept: kept.clone(), dropped: need.place.clone() });
            false
        }
        None => first.insert(need.id.clone(), need.place.clone()).is_none(),
    };
    (read.into_iter().filter_map(|need| need.filter(&mut is_first)).collect(), duplicates)
}

/// By the schema, else by the configuration, else by the look of the values.
fn link_types(export: &Export, project: Option<&Project>, needs: &[Need]) -> BTreeSet<Name> {
    let declared = export.field_types.iter().filter(|(_, kind)| *kind == "links").map(|(name, _)| name.clone());
    let mut types: BTreeSet<Name> = declared.chain(["links".into(), "parent_needs".into()]).collect();
    let mut open: BTreeSet<&str> = BTreeSet::new();
    open.extend(
        needs
            .iter()
            .flat_map(|need| &need.fields)
            .filter(|field| field.value.is_array())
            .map(|field| field.name.as_str()),
    );
    open.retain(|name| {
        let rule = project.and_then(|project| project.schema.all.get(name));
        let is_open = !export.field_types.contains_key(*name);
        types.extend(rule.filter(|rule| is_open && rule.is_link).map(|rule| rule.name.clone()));
        is_open && rule.is_none()
    });
    if !open.is_empty() {
        types.extend(infer::link_types(needs.iter(), |name| open.contains(name)));
    }
    types
}
