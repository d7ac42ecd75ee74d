//! Adds an accepted link to knockon.toml, and leaves the rest of the file as it is written.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use super::file::Locked;
use crate::project::settings::code::Acceptance;
use crate::source::text;

pub const FILE: &str = "knockon.toml";

/// Declares the link in `[code.links]`, and keeps `accepted` in `[[code.accepted]]` in place of an earlier record.
pub fn add(root: &Path, accepted: &Acceptance) -> Result<()> {
    let file = Locked::open(root, FILE)?;
    let bytes = file.read()?.unwrap_or_default();
    let old = text::decode(bytes.clone()).with_context(|| format!("{FILE}: is not text; restore it from git"))?;
    let mut document: DocumentMut = old.parse().with_context(|| format!("{FILE}: is no TOML; correct it"))?;
    declare(&mut document, accepted).with_context(|| {
        format!("{FILE}: `code.links` or `code.accepted` has a form that cannot be added to; write them as tables")
    })?;
    let start = if bytes.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    let line_end = if memchr::memmem::find(&bytes, b"\r\n").is_some() { "\r\n" } else { "\n" };
    file.replace(format!("{start}{document}").replace('\n', line_end).as_bytes())
}

fn declare(
    document: &mut DocumentMut,
    Acceptance { id, place, by, date, reason, suggested }: &Acceptance,
) -> Option<()> {
    // What follows the last key would otherwise end up below the new tables, away from what it is about.
    let trailing = document.trailing().as_str().unwrap_or_default().to_owned();
    let mut unwritten = Table::new();
    unwritten.set_implicit(true);
    let code = document.entry("code").or_insert(unwritten.into());
    if code.is_inline_table() {
        *code = std::mem::take(code).into_table().ok()?.into();
    }
    let code = code.as_table_mut()?;
    let mut links = Table::new();
    let is_new = !code.contains_key("links");
    if is_new && !trailing.trim().is_empty() {
        links.decor_mut().set_prefix(format!("{}\n\n", trailing.trim_end()));
    }
    let links = code.entry("links").or_insert(links.into()).as_table_like_mut()?;
    let places = links.entry(id).or_insert(value(Array::new())).as_array_mut()?;
    if !places.iter().any(|known| known.as_str() == Some(place)) {
        push(places, place);
    }
    let records = code.entry("accepted").or_insert(ArrayOfTables::new().into());
    if records.as_array().is_some_and(Array::is_empty) {
        *records = ArrayOfTables::new().into();
    }
    *records = Item::ArrayOfTables(std::mem::take(records).into_array_of_tables().ok()?);
    let records = records.as_array_of_tables_mut()?;
    let is_own = |record: &Table| {
        [("id", id), ("place", place)].iter().all(|(key, own)| record.get(key).and_then(Item::as_str) == Some(own))
    };
    let position = records.iter().position(is_own).unwrap_or(records.len());
    if position == records.len() {
        records.push(Table::new());
    }
    let record = records.get_mut(position)?;
    for (key, text) in [("id", id), ("place", place), ("by", by), ("date", date), ("reason", reason)] {
        record[key] = value(text);
    }
    record["suggested"] = value(*suggested);
    if is_new {
        document.set_trailing("");
    }
    Some(())
}

/// In a list with a line for each entry, the new one gets its own, after the comment on the last.
fn push(places: &mut Array, place: &str) {
    let lead = places.iter().last().and_then(|last| last.decor().prefix()?.as_str());
    let Some(indent) = lead.and_then(|lead| Some(lead.rsplit_once('\n')?.1.to_owned())) else {
        return places.push(place);
    };
    let mut after = String::new();
    if let Some(last) = places.iter_mut().last() {
        after.extend(last.decor().suffix().and_then(|suffix| suffix.as_str()));
        last.decor_mut().set_suffix("");
    }
    after.extend(places.trailing().as_str());
    places.push_formatted(toml_edit::Value::from(place).decorated(format!("{}\n{indent}", after.trim_end()), ""));
    places.set_trailing("\n");
    places.set_trailing_comma(true);
}
