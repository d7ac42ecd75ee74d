//! `knockon needs`.

use anyhow::Result;

use super::options::{FailOn, Format};
use super::settings::Accepts;
use super::{Outcome, Settings, load};
use crate::needs::LinkGraph;
use crate::report::needs::NeedsReport;
use crate::source::Snapshot;

/// List the needs as read, with dead links and duplicate IDs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon needs                       what was read, and what could not be
  knockon needs --all                 with a row for every need
  knockon needs -o needs.json         a needs.json that sphinx-needs can import
  knockon needs --fail-on gaps        exit 1 unless everything could be read")]
pub struct Arguments {}

pub const ACCEPTS: Accepts = Accepts {
    command: "needs",
    formats: &[Format::Terminal, Format::Markdown, Format::Json, Format::Csv],
    fail_on: &[FailOn::Gaps],
};

pub fn run(_arguments: &Arguments, settings: &Settings) -> Result<Outcome> {
    let set = load::required_needs(settings, &Snapshot::working_tree(settings.disk.clone()))?;
    settings.outputs.write(&NeedsReport { set: &set, dead_links: &LinkGraph::of(&set).dead_links })?;
    Ok(settings.outcome(|_| !set.gaps.is_empty()))
}
