//! `--brief`: the JSON of a command, cut to what is open.
//!
//! It is cut from the full result, so the two cannot disagree and each key means the same in both. No entry of a list
//! goes unmentioned: `omitted` counts those that call for nothing, and `more` the open ones that found no room.

pub mod need;
mod shapes;

use std::collections::BTreeMap;
use std::io;
use std::io::Write;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use shapes::{Priority, Shape};

use super::Report;
use super::document::{Block, Text};

/// The bytes of one list for what must be done. Beyond them, a model's client would refuse the whole result.
const URGENT_ROOM: usize = 20_000;
/// The words that stay on either side of an edit.
const CONTEXT_WORDS: usize = 6;

/// The brief result of `report`. With `all`, every open item has room.
pub fn of(report: &dyn Report, all: bool) -> io::Result<Value> {
    let mut text = Vec::new();
    report.write_json(&mut text)?;
    let raw: BTreeMap<&str, &RawValue> = serde_json::from_slice(&text)?;
    let command = raw.get("command").map_or("", |name| name.get().trim_matches('"'));
    let shape = shapes::of(command).ok_or_else(|| io::Error::other(format!("`{command}` has no brief result")))?;
    let (mut full, mut omitted) = (Map::new(), Map::new());
    // What is only counted is the bulk of a result, so it is never built.
    for (key, value) in raw {
        if shape.keys().any(|kept| kept == key) {
            full.insert(key.to_owned(), serde_json::from_str(value.get())?);
        } else if let Ok(list) = serde_json::from_str::<Vec<IgnoredAny>>(value.get()) {
            count(&mut omitted, key, list.len());
        }
    }
    let mut full = Value::Object(full);
    if command == "change" {
        add_totals(&mut full);
    } else {
        full["headline"] = lead(report).into();
    }
    Ok(cut(&full, shape, omitted, all))
}

/// One line, since white space would be a third of it.
pub fn write(report: &dyn Report, all: bool, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(format!("{}\n", of(report, all)?).as_bytes())
}

fn count(counts: &mut Map<String, Value>, key: &str, number: usize) {
    if number > 0 {
        counts.insert(key.to_owned(), number.into());
    }
}

fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn cut(object: &Value, shape: &Shape, mut omitted: Map<String, Value>, all: bool) -> Value {
    let (mut kept, mut more) = (Map::new(), Map::new());
    for key in shape.keys() {
        let value = match (&object[key], shape.part(key)) {
            (Value::Null, _) => continue,
            (Value::Array(list), Some(part)) => {
                let (shown, open) = first_open(list, part, all);
                let unlisted = object["summary"]["unlisted"].as_u64().filter(|_| key == "needs").unwrap_or(0);
                count(&mut omitted, key, list.len() - open + unlisted as usize);
                count(&mut more, key, open - shown.len());
                shown.into()
            }
            (inner, Some(part)) => cut(inner, part, Map::new(), all),
            (Value::String(diff), None) if key == "word_diff" && !all => around_edits(diff).into(),
            (value, None) => value.clone(),
        };
        kept.insert(key.to_owned(), value);
    }
    let counts = [("more", more), ("omitted", omitted)].into_iter().filter(|(_, counts)| !counts.is_empty());
    kept.extend(counts.map(|(key, counts)| (key.to_owned(), counts.into())));
    kept.into()
}

/// The open entries that find room, urgent ones first, and the number of all open ones.
fn first_open(list: &[Value], shape: &Shape, all: bool) -> (Vec<Value>, usize) {
    let mut open: Vec<_> = list.iter().filter_map(|entry| Some(((shape.priority)(entry)?, entry))).collect();
    open.sort_by_key(|(priority, _)| *priority);
    let (mut shown, mut used) = (Vec::new(), [0, 0]);
    for (priority, entry) in &open {
        let room = if *priority == Priority::Urgent { URGENT_ROOM.max(shape.room) } else { shape.room };
        if !all && used[*priority as usize] >= room {
            break;
        }
        let entry = if entry.is_object() { cut(entry, shape, Map::new(), all) } else { (*entry).clone() };
        used[*priority as usize] += entry.to_string().len();
        shown.push(entry);
    }
    (shown, open.len())
}

/// A word diff without the words that lie far from any edit.
fn around_edits(diff: &str) -> String {
    let words: Vec<&str> = diff.split(' ').collect();
    let (mut is_near, mut is_inside) = (vec![false; words.len()], false);
    for (position, word) in words.iter().enumerate() {
        is_inside |= word.starts_with("[-") || word.starts_with("{+");
        if is_inside {
            is_near[position.saturating_sub(CONTEXT_WORDS)..words.len().min(position + CONTEXT_WORDS + 1)].fill(true);
        }
        is_inside &= !word.ends_with("-]") && !word.ends_with("+}");
    }
    let mut shown: Vec<&str> = words.iter().zip(is_near).map(|(word, near)| if near { word } else { "…" }).collect();
    shown.dedup_by(|word, before| (*word, *before) == ("…", "…"));
    crate::source::text::shorten(&shown.join(" "), 400)
}

/// The summary of a document counts needs alone, so a result of `change` gets the totals that the others have.
fn add_totals(result: &mut Value) {
    let (mut totals, mut lines) = ([0, 0], Vec::new());
    for document in entries(&result["documents"]) {
        let items = || ["needs", "unlinked", "code", "places"].into_iter().flat_map(|key| entries(&document[key]));
        let [wrong, to_review] = [Priority::Urgent, Priority::Open]
            .map(|priority| items().filter(|item| shapes::by_verdict(item) == Some(priority)).count());
        let [id, advice, cause] = ["/target/id", "/summary/recommendation", "/summary/cause"]
            .map(|pointer| document.pointer(pointer).and_then(Value::as_str).unwrap_or_default());
        lines.push(format!("{id}: {wrong} must update, {to_review} to review; {advice}: {cause}."));
        totals = [totals[0] + wrong, totals[1] + to_review];
    }
    let is_partial = entries(&result["gaps"]).iter().any(|gap| shapes::by_gap(gap) == Some(Priority::Urgent));
    result["headline"] = lines.join("\n").into();
    result["actionable"] = (totals != [0, 0] || is_partial).into();
    result["summary"] = json!({"must_update": totals[0], "review": totals[1]});
}

/// The verdict that a terminal shows first.
fn lead(report: &dyn Report) -> String {
    let fact = |(label, text): &(&str, Text)| format!("{label}: {}.", text.unstyled());
    let lead = report.at_a_glance().blocks.into_iter().find_map(|block| match block {
        Block::Paragraph(text) => Some(text.unstyled()),
        Block::Facts(facts) => Some(Vec::from_iter(facts.iter().map(fact)).join(" ")),
        _ => None,
    });
    lead.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_diff_keeps_the_words_near_its_edits() {
        let diff = "a b c d e f g h [-old words-] {+new+} i j k l m n o p q r s t u v {+end+}";
        assert_eq!(super::around_edits(diff), "… c d e f g h [-old words-] {+new+} i j k l m n … q r s t u v {+end+}");
    }
}
