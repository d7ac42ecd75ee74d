//! `knockon ack` and `knockon gate`: the two ends of the acknowledgement in the session file.

use anyhow::Result;

use super::options::OutputFormat;
use super::settings::Accepts;
use super::{Outcome, Settings};
use crate::report::record::RecordReport;

/// Confirm that you have read the analysis of these needs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  knockon change REQ_001 --from 100ms --to 50ms\n  knockon ack REQ_001")]
pub struct AckArguments {
    /// Needs that `change` or `diff` has analysed
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

/// In enforcing mode, exit 1 until these needs are analysed and acknowledged, and if they were since edited otherwise
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  knockon gate REQ_001 && \"$EDITOR\" docs/requirements.rst")]
pub struct GateArguments {
    /// Needs that are about to be edited
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

pub const FORMATS: &[OutputFormat] = &[OutputFormat::Terminal, OutputFormat::Markdown, OutputFormat::Json];
pub const ACK_ACCEPTS: Accepts = Accepts { command: "ack", formats: FORMATS, fail_on: &[] };
pub const GATE_ACCEPTS: Accepts = Accepts { command: "gate", formats: FORMATS, fail_on: &[] };

pub fn ack(arguments: &AckArguments, settings: &Settings) -> Result<Outcome> {
    let answers = settings.analyser.acknowledge(&arguments.ids)?;
    settings.outputs.write(&RecordReport { command: "ack", answers, gaps: Vec::new() })?;
    Ok(Outcome::Passed)
}

pub fn gate(arguments: &GateArguments, settings: &Settings) -> Result<Outcome> {
    let (answers, gaps) = settings.analyser.gate(&arguments.ids);
    let outcome = if answers.iter().all(|answer| answer.passed) { Outcome::Passed } else { Outcome::Tripped };
    settings.outputs.write(&RecordReport { command: "gate", answers, gaps })?;
    Ok(outcome)
}
