//! Chooses where the needs come from, and says what was found.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Settings;
use super::options::Source;
use crate::needs::{Name, NeedSet, ProjectSummary, read};
use crate::project::sphinx::Finder;
use crate::source;
use crate::source::{Snapshot, path, text};

/// How many names a line of the summary lists.
const NAMES_SHOWN: usize = 12;

/// The needs of the workspace; an empty set if it has no project.
pub fn needs(settings: &Settings, snapshot: &Snapshot) -> Result<NeedSet> {
    if !settings.needs_files.is_empty() {
        return exports(settings, snapshot, &settings.needs_files);
    }
    if settings.source == Source::Ubc {
        match from_ubc(settings, snapshot) {
            Ok(set) => return Ok(set),
            Err(error) => settings.console.warn(&format!("{error:#}; reading the sources instead")),
        }
    }
    read::workspace(snapshot, &settings.config.projects)
}

/// The same for a command that cannot work without needs. Prints the detection summary.
pub fn required_needs(settings: &Settings, snapshot: &Snapshot) -> Result<NeedSet> {
    let set = needs(settings, snapshot)?;
    if set.projects.is_empty() {
        let causes: String = set.gaps.iter().map(|gap| format!("\n{}", gap.message)).collect();
        bail!(
            "{}: found no sphinx-needs project (no ubproject.toml, no conf.py that uses sphinx-needs, no needs.json); pass --root or --needs{causes}",
            snapshot.root().display()
        );
    }
    summarise(settings, &set);
    Ok(set)
}

pub fn exports(settings: &Settings, snapshot: &Snapshot, files: &[PathBuf]) -> Result<NeedSet> {
    let label =
        |file: &PathBuf| if file.as_os_str() == "-" { "standard input".into() } else { settings.disk.label(file) };
    let texts = files.iter().map(|file| Ok((label(file), source::read_named_file(file)?)));
    read::exports(snapshot, texts.collect::<Result<_>>()?, &settings.config.projects)
}

/// Lets ubCode's command line export each project.
fn from_ubc(settings: &Settings, snapshot: &Snapshot) -> Result<NeedSet> {
    let projects = Finder::new(snapshot, &settings.config.projects).configured();
    let folders = projects
        .iter()
        .filter(|project| project.origin.ends_with(".toml"))
        .map(|project| path::parent(&project.origin));
    let mut folders: Vec<&str> = folders.collect();
    folders.dedup();
    ensure!(!folders.is_empty(), "`ubc` needs a ubproject.toml, and there is none");
    let export = |folder: &&str| {
        let scratch = tempfile::tempdir().context("there is no temporary folder for the output of `ubc`")?;
        let file = scratch.path().join("needs.json");
        let mut command = Command::new("ubc");
        command.args(["build", "needs", "--outpath"]).arg(&file).current_dir(snapshot.root().join(folder));
        let output = command.stdin(Stdio::null()).output().context("`ubc` cannot be started from PATH")?;
        let complaint = text::shorten(&text::collapse(&String::from_utf8_lossy(&output.stderr)), 200);
        ensure!(output.status.success(), "`ubc build needs` failed ({}): {complaint}", output.status);
        Ok((
            path::join(folder, "ubc build needs"),
            source::read_named_file(&file).ok().context("`ubc build needs` wrote no needs.json")?,
        ))
    };
    read::exports(snapshot, folders.iter().map(export).collect::<Result<_>>()?, &settings.config.projects)
}

/// Prints the detection summary.
pub fn summarise(settings: &Settings, set: &NeedSet) {
    let mut lines = Vec::new();
    match &set.projects[..] {
        projects if projects.len() <= 3 => lines.extend(projects.iter().flat_map(describe)),
        projects => {
            let names: Vec<&str> = projects.iter().map(|project| project.name.as_str()).collect();
            lines.push(format!("Projects: {} (`knockon needs` describes each)", text::some_of(&names, NAMES_SHOWN)));
        }
    }
    let external = set.needs.iter().filter(|need| need.is_external).count();
    let beside = if external == 0 { String::new() } else { format!(" (and {external} external)") };
    lines.push(format!("Needs found: {}{beside}", set.needs.len() - external));
    let codelinks = match settings.pharaoh.codelinks {
        Some(false) => "disabled",
        None if !set.projects.iter().any(|project| project.has_codelinks) => {
            "not configured (markers are still searched for)"
        }
        _ => "enabled",
    };
    lines.push(format!("Codelinks: {codelinks}"));
    lines.push(format!("Strictness: {}", if settings.pharaoh.enforcing { "enforcing" } else { "advisory" }));
    settings.console.note(&lines.join("\n"));
}

fn describe(project: &ProjectSummary) -> [String; 4] {
    let folder =
        project.source_folder.as_ref().filter(|folder| !folder.is_empty()).map(|folder| format!(" ({folder})"));
    let list = |names: &[Name]| text::some_of(names, NAMES_SHOWN) + if project.inferred { " (inferred)" } else { "" };
    [
        format!("Project: {}{}", project.name, folder.unwrap_or_default()),
        format!("Types: {}", list(&project.types)),
        format!("Links: {}", list(&project.link_types)),
        format!("Data source: {}", project.data_source),
    ]
}
