//! `knockon imports`.

use std::path::PathBuf;

use anyhow::Result;

use super::options::{FailOn, OutputFormat};
use super::settings::Accepts;
use super::{Outcome, Settings};

const EXAMPLES: &str = "Examples:
  knockon imports                      every import between the workspace's files
  knockon imports src/door.py          what one file imports, and what imports it
  knockon imports --format json        the same for scripts, with outside packages
  knockon imports --fail-on gaps       exit 1 if a local import does not resolve";

/// Show the import graph as read, with the file and line of each import
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ImportsArguments {
    /// Show only the imports from and to these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub const ACCEPTS: Accepts = Accepts {
    command: "imports",
    formats: &[OutputFormat::Terminal, OutputFormat::Markdown, OutputFormat::Json, OutputFormat::Csv],
    fail_on: &[FailOn::Gaps],
};

pub fn run(arguments: &ImportsArguments, settings: &Settings) -> Result<Outcome> {
    settings.analyser.imports(&arguments.paths, |listing| {
        settings.outputs.write(listing)?;
        Ok(settings.outcome(|_| !listing.gaps.is_empty()))
    })
}
