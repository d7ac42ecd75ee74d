//! `knockon dismiss`: records that a finding about code is false, or accepted.

use anyhow::{Result, ensure};

use super::settings::{Accepts, Settings};
use super::{Outcome, environment, session};
use crate::report::record::RecordReport;

/// Record that a breaking change, signal or finding of `diff` is false or accepted
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  knockon dismiss 3f9a61c07be2 --reason \"nobody outside this team calls it\"")]
pub struct DismissArguments {
    /// As `knockon diff` gives it; the dismissal lapses when that code changes
    #[arg(required = true, value_name = "FINGERPRINT")]
    fingerprints: Vec<String>,
    /// Why it is false or accepted
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Who decided [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

pub const ACCEPTS: Accepts = Accepts { command: "dismiss", formats: session::FORMATS, fail_on: &[] };

pub fn run(DismissArguments { fingerprints, reason, by }: DismissArguments, settings: &Settings) -> Result<Outcome> {
    ensure!(!reason.trim().is_empty(), "--reason is empty; say why the finding is false or accepted");
    let by = settings.analyser.author(by, environment::login());
    let answers = settings.analyser.dismiss(&fingerprints, &by, &reason)?;
    settings.outputs.write(&RecordReport { command: "dismiss", answers, gaps: Vec::new() })?;
    Ok(Outcome::Passed)
}
