//! The hash with which Doorstop records that a link was checked. It covers values as Python prints them.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use sha2::{Digest, Sha256};

use crate::source::data::{DataNode, DataValue};
use crate::source::search::lists;

/// Doorstop holds these in classes of its own, whose names would be hashed too.
const BUILT_IN: &str = "active derived header level links normative ref references reviewed text";

/// Whether `stamp` is a SHA-256. Releases before 2.0 wrote an MD5, which is taken for no stamp.
pub fn is_current_kind(stamp: &str) -> bool {
    stamp.len() == 44 && stamp.ends_with('=')
}

/// The stamp of a link to this item. `None` where it covers a value whose spelling in Python is not certain.
pub fn of(uid: &str, text: &str, item: &DataNode, reviewed: &[String]) -> Option<String> {
    let text = Vec::from_iter(text.trim_matches('\n').split('\n').map(str::trim_end)).join("\n");
    let mut covered = [uid, &text, item.get("ref").text().trim()].concat();
    let references: Vec<String> = item.get("references").items().iter().map(reference).collect::<Option<_>>()?;
    if !references.is_empty() {
        covered += &format!("[{}]", references.join(", "));
    }
    for key in reviewed {
        if lists(BUILT_IN, key) {
            return None;
        }
        if let Some((_, node)) = item.entries().iter().find(|(known, _)| known == key) {
            covered += &typed(node)?;
        }
    }
    Some(URL_SAFE.encode(Sha256::digest(covered)))
}

fn reference(node: &DataNode) -> Option<String> {
    let given = ["type", "path", "keyword", "sha"]
        .into_iter()
        .filter(|key| node.entries().iter().any(|(known, _)| known == key));
    let entry = |key| match &node.get(key).value {
        DataValue::Null => Some(format!("'{key}': None")),
        DataValue::Scalar("string", text) if !text.contains(|sign: char| sign.is_control() || "'\\".contains(sign)) => {
            Some(format!("'{key}': '{}'", if key == "path" { text.trim() } else { text }))
        }
        _ => None,
    };
    Some(format!("{{{}}}", given.map(entry).collect::<Option<Vec<_>>>()?.join(", ")))
}

fn typed(node: &DataNode) -> Option<String> {
    let scalar = |class: &str, text: &str| Some(format!("\\T<class '{class}'>\\V{}", text.replace('\\', "\\\\")));
    // YAML 1.1, which Doorstop reads, takes these for truth values and dates unless they are quoted.
    let is_in_doubt = |text: &str| {
        lists("yes no on off", &text.to_lowercase())
            || text.starts_with(|first: char| first.is_ascii_digit()) && !text.contains(char::is_alphabetic)
    };
    match &node.value {
        DataValue::Null => scalar("NoneType", "None"),
        DataValue::Scalar("boolean", truth) => scalar("bool", if truth == "true" { "True" } else { "False" }),
        DataValue::Scalar("string", text) if !is_in_doubt(text) => scalar("str", text),
        DataValue::Scalar(..) => None,
        DataValue::List(items) => Some(format!("\\L{}", items.iter().map(typed).collect::<Option<String>>()?)),
        DataValue::Map(entries) => {
            let mut entries = Vec::from_iter(entries);
            entries.sort_by_key(|(key, _)| key);
            Some(format!("\\D{}", entries.into_iter().map(|(_, node)| typed(node)).collect::<Option<String>>()?))
        }
    }
}
