//! `knockon signoff`: records that items were checked against a need, and are still valid.

use anyhow::{Result, ensure};

use super::settings::Accepts;
use super::{Outcome, Settings, environment, session};
use crate::analysis::signoff::SignOffRequest;
use crate::report::record::SignOffReport;

/// Record "checked, still valid" for flagged needs, code and places
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon signoff SPEC_001 --for REQ_001 --reason \"10 ms still fits the 50 ms budget\"
  knockon signoff src/pedal.c:read_pedal config/can.yaml:12 --for REQ_001 --reason \"no timing in here\"
  knockon signoff --all-review --for REQ_001 --reason \"read in the design review\" --ref CR-142")]
pub struct SignOffArguments {
    /// A need's ID, marked code as FILE or FILE:SYMBOL, or FILE:LINE, as the report names it
    #[arg(value_name = "ITEM", required_unless_present = "all_review")]
    items: Vec<String>,
    /// The changed need that the items were checked against
    #[arg(long = "for", value_name = "ID")]
    target: String,
    /// Why the items are still valid
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Every review item, and no must-update, of the last `change` or `diff` of that need; with none, of `check`
    #[arg(long)]
    all_review: bool,
    /// Take the review items of `knockon diff REV`
    #[arg(long, value_name = "REV", requires = "all_review", conflicts_with = "to")]
    base: Option<String>,
    /// The value that a proposal replaces [default: that of the last `change` of the need]
    #[arg(long, value_name = "VALUE", requires = "to", allow_hyphen_values = true)]
    from: Option<String>,
    /// The proposed value that the items were checked against
    #[arg(long, value_name = "VALUE", requires = "from", conflicts_with = "removed", allow_hyphen_values = true)]
    to: Option<String>,
    /// The change request or ticket
    #[arg(long = "ref", value_name = "TEXT")]
    reference: Option<String>,
    /// Who checked it [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// The need after --for no longer exists, because this branch removes it
    #[arg(long)]
    removed: bool,
}

pub const ACCEPTS: Accepts = Accepts { command: "signoff", formats: session::FORMATS, fail_on: &[] };

pub fn run(arguments: SignOffArguments, mut settings: Settings) -> Result<Outcome> {
    let SignOffArguments { items, target, reason, all_review, base, from, to, reference, by, removed } = arguments;
    ensure!(!reason.trim().is_empty(), "--reason is empty; say why the item is still valid");
    // To repeat an analysis must not take back its acknowledgement.
    settings.analyser.writes_session = false;
    let request = SignOffRequest {
        items,
        all_review,
        base,
        target,
        is_removed: removed,
        proposed: from.zip(to).map(Into::into),
        reason,
        reference: reference.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()),
        by: settings.analyser.author(by, environment::login()),
    };
    let signed = settings.analyser.open()?.sign_off(&request)?;
    settings.outputs.write(&SignOffReport { target: &request.target, signed })?;
    Ok(Outcome::Passed)
}
