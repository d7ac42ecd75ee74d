//! A committed record: one JSON object per line, sorted, each with its own format version.
//!
//! Lines stand alone so that git's union merge can join those of two branches without a conflict.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::file::Locked;
use crate::source::{Gap, GapKind, Snapshot, path, text};

/// One line of such a record.
pub trait RecordLine: Serialize + DeserializeOwned {
    const FILE: &str;
    const VERSION: u32;
    /// What messages call a line.
    const NOUN: &str;
}

fn parsed<T: RecordLine>(text: &str) -> impl Iterator<Item = Result<(&str, T)>> {
    let (file, noun) = (T::FILE, T::NOUN);
    text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(move |(line, number)| {
        let value: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        if value["version"].as_u64().is_some_and(|version| version > T::VERSION.into()) {
            bail!("{file}:{number}: a newer knockon wrote this {noun}; upgrade to read it");
        }
        let entry = serde_json::from_value(value)
            .map_err(|_| anyhow!("{file}:{number}: this line is no {noun}; repair or delete it"))?;
        Ok((line, entry))
    })
}

/// Adds `entries` in place of the lines that `is_replaced` picks. Other lines stay as they are.
pub fn add<T: RecordLine>(root: &Path, entries: &[T], is_replaced: impl Fn(&T) -> bool) -> Result<()> {
    let file = Locked::open(root, T::FILE)?;
    let old = text::decode(file.read()?.unwrap_or_default())
        .ok_or(anyhow!("{}: is not text; restore it from git", T::FILE))?;
    let mut lines = entries.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    for line in parsed(&old) {
        let (line, other) = line?;
        lines.extend((!is_replaced(&other)).then(|| line.to_owned()));
    }
    file.add_attribute(&format!("{} merge=union", path::file_name(T::FILE)))?;
    file.replace((text::sorted(lines).join("\n") + "\n").as_bytes())
}

/// The lines that can be read. Each other one is a gap.
pub fn read<T: RecordLine>(snapshot: &Snapshot, gaps: &mut Vec<Gap>) -> Vec<T> {
    let text =
        snapshot.text(T::FILE).inspect_err(|error| gaps.extend((!error.is_missing()).then(|| Gap::unreadable(error))));
    let read = |line: Result<(&str, T)>| {
        line.map(|(_, entry)| entry)
            .inspect_err(|error| gaps.push(Gap::Failure(GapKind::SignOff, error.to_string())))
            .ok()
    };
    parsed(&text.unwrap_or_default()).filter_map(read).collect()
}
