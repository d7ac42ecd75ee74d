//! `knockon link`: accepts a suggestion as a declared link.

use anyhow::{Result, ensure};

use super::settings::{Accepts, Settings};
use super::{Outcome, environment, session};
use crate::report::record::RecordReport;

/// Accept a suggestion of `diff` as a link in knockon.toml
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  knockon link REQ_WIPER src/control.py:set_speed --reason \"sets the wiper speed\""
)]
pub struct LinkArguments {
    /// The need
    id: String,
    /// The code that implements it, or the test that verifies it
    #[arg(value_name = "FILE[:SYMBOL]")]
    place: String,
    /// Why the two belong together
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Who decided [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

pub const ACCEPTS: Accepts = Accepts { command: "link", formats: session::FORMATS, fail_on: &[] };

pub fn run(LinkArguments { id, place, reason, by }: LinkArguments, settings: &Settings) -> Result<Outcome> {
    ensure!(!reason.trim().is_empty(), "--reason is empty; say why the two belong together");
    let by = settings.analyser.author(by, environment::login());
    let answers = vec![settings.analyser.open()?.link(&id, &place, by, &reason)?];
    settings.outputs.write(&RecordReport { command: "link", answers, gaps: Vec::new() })?;
    Ok(Outcome::Passed)
}
