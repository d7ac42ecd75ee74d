//! A need's fields in a form that re-wrapping and reordering do not change.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::needs::{Link, Name, Need};
use crate::project::settings::impact::Significance;
use crate::source::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldEdit {
    pub name: Name,
    pub before: String,
    pub after: String,
    pub is_significant: bool,
    /// It names the same needs as before, some by a new ID.
    pub follows_rename: bool,
}

/// The content without nested needs, on one line.
pub fn own_text(need: &Need) -> String {
    need.shown_content().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// Every field that has a value as a reader sees it, with each link as `link_text` gives it.
pub fn fields_of<'a>(need: &'a Need, link_text: impl Fn(&'a Link) -> String) -> BTreeMap<&'a str, String> {
    let mut fields = written_fields(need, link_text);
    fields.extend(need.shown.iter().map(|(name, shown)| (name.as_str(), text::collapse(&shown.text))));
    fields
}

/// The same as the need has them, with nothing put in from elsewhere.
pub fn written_fields<'a>(need: &'a Need, link_text: impl Fn(&'a Link) -> String) -> BTreeMap<&'a str, String> {
    let joined = |items: BTreeSet<String>| Vec::from_iter(items).join(", ");
    let mut links: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for link in &need.links {
        links.entry(&link.kind).or_default().insert(link_text(link));
    }
    let core = [
        ("type", need.kind.to_string()),
        ("title", text::collapse(&need.title)),
        ("content", need.own_content().flat_map(|(_, text)| text.split_whitespace()).collect::<Vec<_>>().join(" ")),
        ("status", need.status.as_deref().unwrap_or_default().to_owned()),
        ("tags", joined(need.tags.iter().map(Name::to_string).collect())),
    ];
    let custom = need.fields.iter().map(|field| (field.name.as_str(), text::collapse(&field.text())));
    let links = links.into_iter().map(|(kind, targets)| (kind, joined(targets)));
    core.into_iter().chain(custom).chain(links).filter(|(_, value)| !value.is_empty()).collect()
}

/// Whether an edit to the field `name` can affect others. A version only counts edits, so on its own it cannot.
pub fn counts(name: &str, settings: &Significance) -> bool {
    name != settings.version_field && !settings.ignore_fields.iter().any(|ignored| ignored == name)
}

/// A link whose pin is raised, or that follows a rename, is edited but says what it said.
pub fn differences(
    before: &Need,
    after: &Need,
    renames: &FxHashMap<&str, &str>,
    settings: &Significance,
) -> Vec<FieldEdit> {
    fn raw(need: &Need) -> impl PartialEq + '_ {
        (&need.kind, &need.title, &need.content, &need.status, &need.tags, &need.links, &need.shown, need.fields.len())
    }
    if raw(before) == raw(after)
        && before.fields.iter().zip(&after.fields).all(|(old, new)| old.name == new.name && old.value == new.value)
    {
        return Vec::new();
    }
    let [old, new] = [before, after].map(|need| fields_of(need, |link| link.written.to_string()));
    let [old_meaning, new_meaning] = [before, after]
        .map(|need| fields_of(need, |link| renames.get(link.address()).unwrap_or(&link.address()).to_string()));
    let [old_ids, new_ids] = [before, after].map(|need| fields_of(need, |link| link.address().to_owned()));
    let names: BTreeSet<&str> =
        old.keys().chain(new.keys()).copied().filter(|name| old.get(name) != new.get(name)).collect();
    let edit = |name: &str| FieldEdit {
        name: name.into(),
        before: old.get(name).cloned().unwrap_or_default(),
        after: new.get(name).cloned().unwrap_or_default(),
        follows_rename: old_ids.get(name) != new_ids.get(name) && old_meaning.get(name) == new_meaning.get(name),
        is_significant: counts(name, settings) && old_meaning.get(name) != new_meaning.get(name),
    };
    names.into_iter().map(edit).collect()
}
