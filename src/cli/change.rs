//! `knockon change`: what a proposed change to needs would touch.

use std::mem::ManuallyDrop;

use anyhow::Result;
use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::options::{FailOn, OutputFormat};
use super::settings::Accepts;
use super::{Outcome, Settings};
use crate::analysis::change::Proposal;
use crate::impact::need_change::NeedChangeKind;

/// Show what a proposed change to needs would touch
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon change REQ_001 -m \"response time from 100ms to 50ms\"
  knockon change \"brake response\" --from 100ms --to 50ms --output impact.html
  knockon change REQ_001 --from 100ms --to 50ms --format patch | git apply
  knockon change include/timing.h:12 --to 50ms
  knockon change REQ_001 REQ_002 --kind removal --format json")]
pub struct ChangeArguments {
    /// A need's ID, PROJECT:ID, title, a part of its title or content, or a FILE:LINE of a page or of code
    #[arg(required = true, value_name = "ID|TITLE|FILE:LINE")]
    targets: Vec<String>,
    /// The change in words: "latency from 100ms to 50ms", "CAN -> FlexRay"
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// The value that goes
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    from: Option<String>,
    /// The value that comes
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    to: Option<String>,
    /// The kind of change [default: inferred from the rest]
    #[arg(long, value_enum)]
    kind: Option<KindFlag>,
    /// Who asks for the change
    #[arg(long, value_name = "NAME", default_value = "user")]
    by: String,
}

#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum KindFlag {
    Value,
    Addition,
    Removal,
    Restructuring,
}

impl From<KindFlag> for NeedChangeKind {
    fn from(kind: KindFlag) -> Self {
        match kind {
            KindFlag::Value => Self::Value,
            KindFlag::Addition => Self::Addition,
            KindFlag::Removal => Self::Removal,
            KindFlag::Restructuring => Self::Restructuring,
        }
    }
}

pub const ACCEPTS: Accepts = Accepts {
    command: "change",
    formats: OutputFormat::ABOUT_NEEDS,
    fail_on: &[FailOn::MustUpdate, FailOn::Review, FailOn::Escalate, FailOn::Gaps],
};

pub fn run(
    ChangeArguments { targets, message, from, to, kind, by }: ChangeArguments,
    settings: &Settings,
) -> Result<Outcome> {
    let kind = kind.map(Into::into);
    // The process ends with this command, and freeing every need one by one takes longer than the walk.
    let project = ManuallyDrop::new(settings.analyser.open()?);
    project.change(&Proposal { targets, message, from, to, kind, by }, |impact| {
        settings.outputs.write(impact)?;
        Ok(settings.outcome(|what| what.trips_on_needs(impact.worst(), impact.recommendation, impact.gaps)))
    })
}
