//! `knockon imports`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::options::{FailOn, Format};
use super::settings::Accepts;
use super::{Outcome, Settings};
use crate::code::imports;
use crate::code::imports::ImportGraph;
use crate::report::imports::ImportsReport;
use crate::source::{Snapshot, path};

const EXAMPLES: &str = "Examples:
  knockon imports                      every import between the workspace's files
  knockon imports src/door.py          what one file imports, and what imports it
  knockon imports --format json        the same for scripts, with outside packages
  knockon imports --fail-on gaps       exit 1 if a local import does not resolve";

/// Show the import graph as read, with the file and line of each import
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Show only the imports from and to these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub const ACCEPTS: Accepts = Accepts {
    command: "imports",
    formats: &[Format::Terminal, Format::Markdown, Format::Json, Format::Csv],
    fail_on: &[FailOn::Gaps],
};

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<Outcome> {
    let snapshot = Snapshot::working_tree(settings.disk.clone());
    let chosen: Vec<String> = arguments.paths.iter().map(|named| path::join("", &settings.disk.label(named))).collect();
    if let Some(missing) = chosen.iter().find(|path| !snapshot.contains(path) && snapshot.files_under(path).is_empty())
    {
        bail!("{missing}: the workspace has no such file or folder, or git ignores it; check the path");
    }
    let is_chosen =
        |file: &str| chosen.is_empty() || chosen.iter().any(|path| path == file || path::below(path, file).is_some());
    let graph = ImportGraph::read(&snapshot, &settings.config.code)?;
    let unresolved: Vec<_> = graph.unresolved.iter().filter(|import| is_chosen(&import.file)).collect();
    let report = ImportsReport {
        graph: &graph,
        edges: graph.edges.iter().filter(|edge| is_chosen(&edge.from) || is_chosen(&edge.to)).collect(),
        external: graph.external.iter().filter(|import| is_chosen(&import.file)).collect(),
        gaps: [snapshot.gaps(), &graph.gaps, imports::unresolved_gap(unresolved.iter().copied()).as_slice()].concat(),
        unresolved,
    };
    settings.outputs.write(&report)?;
    Ok(settings.outcome(|_| !report.gaps.is_empty()))
}
