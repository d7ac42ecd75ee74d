//! `knockon check`: what is wrong or unchecked today.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;

use super::options::{FailOn, OutputFormat};
use super::settings::{Accepts, Settings};
use super::{Outcome, options};
use crate::analysis::check::CheckRequest;
use crate::report::check::CheckReport;

/// Show what is wrong or unchecked today: suspect links, drift, faults and coverage
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon check                                      since the newest tag
  knockon check --since v1.0 --fail-on review
  knockon check --junit results.xml --output evidence.html --output matrix.csv")]
pub struct CheckArguments {
    /// Read the history from this revision [default: `baseline` under [check] in knockon.toml, else the newest tag]
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// JUnit XML reports, which give each need its state
    #[arg(long, value_name = "FILE", num_args = 1..)]
    junit: Vec<PathBuf>,
}

pub const ACCEPTS: Accepts = Accepts {
    command: "check",
    formats: OutputFormat::ABOUT_NEEDS,
    fail_on: &[FailOn::MustUpdate, FailOn::Review, FailOn::Regression, FailOn::Gaps],
};

pub fn run(CheckArguments { since, junit }: CheckArguments, settings: &Settings) -> Result<Outcome> {
    anyhow::ensure!(
        !junit.is_empty() || !settings.fail_on.contains(&FailOn::Regression),
        "--fail-on regression needs test results; pass --junit"
    );
    // The process ends with this command, which frees the needs at no cost.
    let project = ManuallyDrop::new(settings.analyser.open()?);
    project.check(&CheckRequest { since, junit }, |audit| {
        settings
            .outputs
            .write(&CheckReport { audit, fail_on: settings.fail_on.iter().map(options::name).collect() })?;
        Ok(settings.outcome(|what| match what {
            FailOn::Regression => audit.failing().next().is_some(),
            _ => what.trips_on_needs(audit.open().min(), None, audit.gaps),
        }))
    })
}
