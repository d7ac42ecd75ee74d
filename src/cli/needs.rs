//! `knockon needs`.

use anyhow::Result;

use super::options::{FailOn, OutputFormat};
use super::settings::Accepts;
use super::{Outcome, Settings};
use crate::needs::LinkGraph;
use crate::report::needs::NeedsReport;

/// List the needs as read, with dead links and duplicate IDs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon needs                       what was read, and what could not be
  knockon needs --all                 with a row for every need
  knockon needs -o needs.json         a needs.json that sphinx-needs can import
  knockon needs --fail-on gaps        exit 1 unless everything could be read")]
pub struct NeedsArguments {}

pub const ACCEPTS: Accepts = Accepts {
    command: "needs",
    formats: &[OutputFormat::Terminal, OutputFormat::Markdown, OutputFormat::Json, OutputFormat::Csv],
    fail_on: &[FailOn::Gaps],
};

pub fn run(_arguments: &NeedsArguments, settings: &Settings) -> Result<Outcome> {
    let set = settings.analyser.list_needs()?;
    settings.outputs.write(&NeedsReport { set: &set, dead_links: &LinkGraph::of(&set).dead_links })?;
    Ok(settings.outcome(|_| !set.gaps.is_empty()))
}
