//! Checkouts as people really have them: with submodules, links, pointers, conflicts and leftovers.

mod files;
#[cfg(unix)]
mod links;
mod nested;

use serde_json::Value;

use crate::support::{Workspace, column, need};

pub const CONF: &str = "extensions = ['sphinx_needs']\n";
pub const HEADER: &str = "// codelink: R_DOOR\n#define DOOR_UNLOCK_TIME_MS 80\n";
pub const CHANGE: &str = "change R_DOOR --from 80ms --to 60ms --no-session";

pub fn door(time: &str) -> String {
    need("req", "R_DOOR", "title: Door unlock time", &format!("The door shall unlock within {time}."))
}

pub fn latch(time: &str) -> String {
    need(
        "spec",
        "S_LATCH",
        "title: Latch drive; links: R_DOOR",
        &format!("The latch opens so that the door is unlocked within {time}."),
    )
}

fn documents() -> Workspace {
    Workspace::new(&[("docs/conf.py", CONF), ("docs/index.rst", &door("80 ms"))])
}

/// The messages of the gaps that name `text`.
pub fn gaps(result: &Value, text: &str) -> Vec<String> {
    column(&result["gaps"], "message").into_iter().filter(|message| message.contains(text)).collect()
}

/// The files of all that must be updated, anywhere in `result`.
pub fn must_update(result: &Value) -> Vec<String> {
    let inner: Vec<&Value> = match result {
        Value::Array(items) => items.iter().collect(),
        Value::Object(members) => members.values().collect(),
        _ => Vec::new(),
    };
    let own = result["file"].as_str().filter(|_| result["action"] == "must_update").map(str::to_owned);
    let files: std::collections::BTreeSet<String> = inner.into_iter().flat_map(must_update).chain(own).collect();
    files.into_iter().collect()
}
