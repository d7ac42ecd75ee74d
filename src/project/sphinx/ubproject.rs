//! Reads a `ubproject.toml`, with the files that it extends.
//!
//! `extend` merges tables and replaces lists, which is our reading of public project files and was not checked against
//! ubCode.

use serde_json::Value;

use crate::project::toml_file;
use crate::source::{Gap, GapKind, Snapshot, path};

const LONGEST_CHAIN: usize = 20;

/// The file's tables laid over those of its bases; null if it cannot be read.
pub fn read(snapshot: &Snapshot, file: &str, gaps: &mut Vec<Gap>) -> Value {
    let (mut merged, mut chain) = (Value::Null, Vec::new());
    let mut next = Some(file.to_owned());
    while let Some(current) = next.take() {
        if chain.contains(&current) || chain.len() == LONGEST_CHAIN {
            let message = format!(
                "{file}: `extend` goes round in a circle, or through more than {LONGEST_CHAIN} files; shorten the chain"
            );
            gaps.push(Gap::Failure(GapKind::InvalidConfiguration, message));
            break;
        }
        match snapshot.text(&current).map(|text| toml_file::parse::<Value>(&current, &text)) {
            Ok(Ok(mut base)) => {
                next = base["extend"].as_str().map(|name| path::join(path::parent(&current), name));
                // A base is shared: its name and folder are not those of the project that extends it.
                if let Some(tables) = base.as_object_mut().filter(|_| !chain.is_empty()) {
                    tables.remove("project");
                }
                merged = overlay(base, merged);
            }
            Ok(Err(error)) => gaps.push(Gap::Failure(GapKind::InvalidConfiguration, error.to_string())),
            Err(error) => gaps.push(Gap::unreadable(&error)),
        }
        chain.push(current);
    }
    merged
}

/// Tables are merged key by key; any other value of `top` replaces that of `base`.
pub fn overlay(base: Value, top: Value) -> Value {
    match (base, top) {
        (Value::Object(mut base), Value::Object(top)) => {
            for (key, value) in top {
                let below = base.remove(&key).unwrap_or_default();
                base.insert(key, overlay(below, value));
            }
            Value::Object(base)
        }
        (base, Value::Null) => base,
        (_, top) => top,
    }
}
