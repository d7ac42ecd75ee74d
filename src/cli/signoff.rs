//! `knockon signoff`: records that an item was checked against a need, and is still valid.

use anyhow::{Result, bail};

use super::settings::Accepts;
use super::{Outcome, Settings, environment, session};
use crate::analysis::record::SignOffRequest;
use crate::report::record::RecordReport;

/// Record "checked, still valid" for a flagged need or piece of code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon signoff SPEC_001 --for REQ_001 --reason \"10 ms still fits the 50 ms budget\"
  knockon signoff src/pedal.c:read_pedal --for REQ_001 --reason \"no timing in here\"")]
pub struct SignOffArguments {
    /// A need's ID, or marked code as FILE, FILE:SYMBOL or FILE:LINE
    item: String,
    /// The changed need that the item was checked against
    #[arg(long = "for", value_name = "ID")]
    target: String,
    /// Why the item is still valid
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Who checked it [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// The need after --for no longer exists, because this branch removes it
    #[arg(long)]
    removed: bool,
}

pub const ACCEPTS: Accepts = Accepts { command: "signoff", formats: session::FORMATS, fail_on: &[] };

pub fn run(
    SignOffArguments { item, target, reason, by, removed }: SignOffArguments,
    settings: &Settings,
) -> Result<Outcome> {
    if reason.trim().is_empty() {
        bail!("--reason is empty; say why the item is still valid");
    }
    let request = SignOffRequest { item, target, is_removed: removed, reason, by, login: environment::login() };
    let answers = vec![settings.analyser.open()?.sign_off(request)?];
    settings.outputs.write(&RecordReport { command: "signoff", answers, gaps: Vec::new() })?;
    Ok(Outcome::Passed)
}
