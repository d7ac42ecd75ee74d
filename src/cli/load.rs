//! Chooses where the needs come from, and says what was found.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Settings;
use crate::needs::{NeedSet, read};
use crate::source::{self, Snapshot};

/// The needs of the workspace; an empty set if it has no project.
pub fn needs(settings: &Settings, snapshot: &Snapshot) -> Result<NeedSet> {
    if settings.needs_files.is_empty() {
        read::workspace(snapshot)
    } else {
        exports(settings, snapshot, &settings.needs_files)
    }
}

/// The same for a command that cannot work without needs. Prints the detection summary.
pub fn required_needs(settings: &Settings, snapshot: &Snapshot) -> Result<NeedSet> {
    let set = needs(settings, snapshot)?;
    if set.projects.is_empty() {
        bail!(
            "{}: found no sphinx-needs project (no ubproject.toml, no conf.py that uses sphinx-needs, no needs.json); pass --root or --needs",
            snapshot.root().display()
        );
    }
    summarise(settings, &set);
    Ok(set)
}

pub fn exports(settings: &Settings, snapshot: &Snapshot, files: &[PathBuf]) -> Result<NeedSet> {
    let texts = files.iter().map(|file| Ok((settings.disk.label(file), source::read_named_file(file)?)));
    read::exports(snapshot, texts.collect::<Result<_>>()?)
}

/// Prints the detection summary.
pub fn summarise(settings: &Settings, set: &NeedSet) {
    settings.console.note(&format!("Needs found: {}", set.needs.len()));
}
