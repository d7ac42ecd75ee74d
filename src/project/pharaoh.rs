//! The few keys of `pharaoh.toml` that concern us. Other tools own the file, so other keys are left alone.

use anyhow::Result;
use serde::Deserialize;

use super::sphinx::Globs;
use super::{Config, toml_file};
use crate::source::{Disk, path};

const FILE: &str = "pharaoh.toml";
/// Every command reads the file before it lists the workspace, so the search keeps to the folders near the root.
const DEEPEST_FOLDER: usize = 3;

#[derive(Clone, Debug)]
pub struct Pharaoh {
    pub enforcing: bool,
    pub require_change_analysis: bool,
    /// `None` where the file does not say.
    pub codelinks: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PharaohFile {
    pharaoh: Section,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Section {
    strictness: Option<toml::Value>,
    workflow: Workflow,
    codelinks: Codelinks,
}

#[derive(Default, Deserialize)]
struct Workflow {
    require_change_analysis: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Codelinks {
    enabled: Option<bool>,
}

impl Pharaoh {
    /// The file in the workspace root; without one, those beside its projects, of which the strictest counts.
    pub fn read(disk: &Disk) -> Result<Self> {
        let files = if disk.root().join(FILE).exists() { Vec::new() } else { beside_projects(disk)? };
        let all: Vec<Self> = files.iter().map(|file| Self::of(disk, file)).collect::<Result<_>>()?;
        let strictest = all.iter().max_by_key(|one| (one.enforcing, one.require_change_analysis));
        let Some(strictest) = strictest else { return Self::of(disk, FILE) };
        // Markers are switched off only if no project wants them.
        let codelinks = all.iter().map(|one| one.codelinks).max_by_key(|wish| (*wish != Some(false), *wish)).flatten();
        Ok(Self { codelinks, ..strictest.clone() })
    }

    fn of(disk: &Disk, file: &str) -> Result<Self> {
        let PharaohFile { pharaoh } = toml_file::read_or_default(disk, file)?;
        Ok(Self {
            enforcing: pharaoh.strictness.as_ref().and_then(toml::Value::as_str) == Some("enforcing"),
            require_change_analysis: pharaoh.workflow.require_change_analysis.unwrap_or(true),
            codelinks: pharaoh.codelinks.enabled,
        })
    }
}

fn beside_projects(disk: &Disk) -> Result<Vec<String>> {
    let mut walk = ignore::WalkBuilder::new(disk.root());
    walk.max_depth(Some(DEEPEST_FOLDER)).parents(false).git_global(false).require_git(false);
    walk.filter_entry(|entry| {
        entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.file_name() != "node_modules"
    });
    let folders = walk.build().flatten().map(ignore::DirEntry::into_path).filter(|folder| {
        folder.join(FILE).is_file() && ["conf.py", "ubproject.toml"].iter().any(|name| folder.join(name).is_file())
    });
    let mut files: Vec<String> =
        folders.filter_map(|folder| path::from_native(disk.root(), &folder.join(FILE))).collect();
    if !files.is_empty() {
        let excluded = Globs::anchored(&Config::read(disk)?.projects.exclude, "knockon.toml", &mut Vec::new());
        files.retain(|file| !excluded.covers(file));
        files.sort_unstable();
    }
    Ok(files)
}
