//! Makes needs of the objects of one `.reqif` file, by the names of their attributes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::xml::{ReqIfContent, SpecObject, SpecValue};
use super::{Delivery, ObjectKeys};
use crate::needs::read::plain::ParsedFile;
use crate::needs::{Location, Name, Need, Spliced};
use crate::project::settings::projects::ReqIfNames;
use crate::source::search::{Pattern, compile};
use crate::source::{Gap, GapKind, text};

/// An export sets these anew without anybody's edit.
static BOOKKEEPING: Pattern = Pattern::new(|| {
    compile(
        r"(?i)^(?:ReqIF\.Foreign.*|(?:last[ _-]?)?(?:modified|created|updated|changed?|exported)(?:[ _-]?(?:on|by|at|thru|date))?|object (?:number|level)|outline ?number)$",
    )
});

/// The links are not made yet, and two needs may have one ID.
pub fn needs(file: &str, content: ReqIfContent, names: &ReqIfNames) -> ParsedFile<Delivery> {
    let mut parsed = ParsedFile::<Delivery> { file: file.to_owned(), ..ParsedFile::default() };
    let defaults: FxHashMap<&Name, &[SpecValue]> =
        content.types.iter().map(|kind| (&kind.identifier, &kind.values[..])).collect();
    let mut seen = BTreeSet::new();
    for object in &content.objects {
        let is_unset = |default: &&SpecValue| object.values.iter().all(|value| value.definition != default.definition);
        let values =
            object.values.iter().chain(defaults.get(&object.kind).copied().unwrap_or_default().iter().filter(is_unset));
        let mut values: Vec<(&str, Spliced)> =
            values.map(|value| (name_of(&content, &value.definition), text_of(&content, object, value))).collect();
        values.retain(|(_, value)| !value.text.is_empty());
        seen.extend(values.iter().map(|(name, _)| *name));
        if values
            .iter()
            .any(|(name, value)| *name == "ReqIF.ForeignDeleted" && ["true", "1"].contains(&value.text.as_str()))
        {
            continue;
        }
        let mut take = |configured: &[String], standard: &[&str]| {
            let mut wanted = configured.iter().map(String::as_str).chain(standard.iter().copied());
            let position =
                wanted.find_map(|wanted| values.iter().position(|(name, _)| name.eq_ignore_ascii_case(wanted)))?;
            Some(values.remove(position).1)
        };
        let mut need = Need {
            id: take(&names.id, &["ReqIF.ForeignID"])
                .map_or(object.identifier.clone(), |id| text::collapse(&id.text).into()),
            kind: content.names.get(&object.kind).map_or("object", String::as_str).into(),
            place: object.place.clone(),
            last_line: Some(object.last_line),
            ..Need::default()
        };
        // Beside the standard attributes, a label is only what the tool calls the object.
        let (title, text) =
            (take(&names.title, &["ReqIF.Name", "ReqIF.ChapterName"]), take(&names.content, &["ReqIF.Text"]));
        let [name, description] =
            if title.is_none() && text.is_none() { object.labels.clone() } else { Default::default() };
        need.set_title(&title.unwrap_or(name));
        need.set_content(&text.unwrap_or(description));
        for (name, value) in values.iter().filter(|(name, _)| !BOOKKEEPING.is_match(name)) {
            need.add_field(name.trim_start_matches("ReqIF."), value);
        }
        let module = content.modules.get(&object.identifier).cloned().unwrap_or_default();
        parsed.extra.keys.push(ObjectKeys { identifier: object.identifier.clone(), module });
        parsed.needs.push(need);
    }
    if parsed.needs.iter().all(|need| need.content.is_empty())
        && parsed.needs.iter().any(|need| !need.fields.is_empty())
    {
        let seen = text::some_of(&Vec::from_iter(seen.iter().map(|name| format!("`{name}`"))), 20);
        parsed.gaps.push(Gap::Failure(
            GapKind::InferredConfiguration,
            format!("{file}: no object has `ReqIF.Text`, and the attributes are {seen}; name those for `id`, `title` and `content` under [projects.reqif] in knockon.toml"),
        ));
    }
    let kind = |identifier: &Name| content.names.get(identifier).map_or("links", String::as_str).to_owned();
    parsed.extra.relations =
        content.relations.iter().map(|relation| (kind(&relation.kind), relation.ends.clone())).collect();
    parsed.extra.created = chrono::DateTime::parse_from_rfc3339(&content.created)
        .map_or(content.created, |time| time.to_utc().to_rfc3339());
    parsed
}

fn name_of<'c>(content: &'c ReqIfContent, identifier: &'c Name) -> &'c str {
    content.names.get(identifier).map_or(identifier, |name| name.trim())
}

fn text_of(content: &ReqIfContent, object: &SpecObject, value: &SpecValue) -> Spliced {
    if value.choices.is_empty() {
        return value.text.trimmed();
    }
    let choices = text::sorted(value.choices.iter().map(|choice| name_of(content, choice)));
    Spliced::pinned(&choices.join(", "), Location { line: value.line, ..object.place.clone() })
}
