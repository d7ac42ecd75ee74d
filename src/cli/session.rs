//! `knockon ack` and `knockon gate`: the two ends of the acknowledgement in the session file.

use anyhow::Result;

use super::options::Format;
use super::settings::Accepts;
use super::{Outcome, Settings};
use crate::record::session;
use crate::record::session::{FILE, Session, Standing};
use crate::report::record::{Answer, RecordReport};
use crate::source::Gap;

/// Confirm that you have read the analysis of these needs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  knockon change REQ_001 --from 100ms --to 50ms\n  knockon ack REQ_001")]
pub struct AckArguments {
    /// Needs that `change` or `diff` has analysed
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

/// In enforcing mode, exit 1 until these needs are analysed and acknowledged
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  knockon gate REQ_001 && \"$EDITOR\" docs/requirements.rst")]
pub struct GateArguments {
    /// Needs that are about to be edited
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

pub const FORMATS: &[Format] = &[Format::Terminal, Format::Markdown, Format::Json];
pub const ACK_ACCEPTS: Accepts = Accepts { command: "ack", formats: FORMATS, fail_on: &[] };
pub const GATE_ACCEPTS: Accepts = Accepts { command: "gate", formats: FORMATS, fail_on: &[] };

/// The session knows needs by ID alone, so `PROJECT:ID` is looked up as `ID`.
fn key<'a>(session: &Session, id: &'a str) -> &'a str {
    id.rsplit_once(':').filter(|_| session.standing(id) == Standing::NotAnalysed).map_or(id, |(_, plain)| plain)
}

pub fn ack(arguments: &AckArguments, settings: &Settings) -> Result<Outcome> {
    let session = Session::read(&settings.disk)?;
    let ids: Vec<&str> = arguments.ids.iter().map(|id| key(&session, id)).collect();
    session::acknowledge(&settings.disk, &ids, &crate::record::timestamp(settings.now))?;
    let answer =
        |id: &&str| Answer { id: id.to_string(), passed: true, message: format!("Acknowledged {id} in {FILE}.") };
    settings.outputs.write(&RecordReport {
        command: "ack",
        answers: ids.iter().map(answer).collect(),
        gaps: Vec::new(),
    })?;
    Ok(Outcome::Passed)
}

pub fn gate(arguments: &GateArguments, settings: &Settings) -> Result<Outcome> {
    let (session, gaps) = match Session::read(&settings.disk) {
        Ok(session) => (session, Vec::new()),
        Err(error) => (Session::default(), vec![Gap::new("session", format!("{error:#}"))]),
    };
    let blocks = settings.pharaoh.enforcing && settings.pharaoh.require_change_analysis;
    let label = if blocks { "Blocked" } else { "Tip" };
    let answer = |typed: &String| {
        let id = key(&session, typed);
        let message = match session.standing(id) {
            Standing::Acknowledged => format!("{id} is analysed and acknowledged."),
            Standing::Analysed => format!(
                "{label}: changes.{id}.acknowledged is false in {FILE}. Read the analysis, then run `knockon ack {id}`."
            ),
            Standing::NotAnalysed => format!(
                "{label}: {FILE} has no changes.{id}.change_analysis, and changes.{id}.acknowledged is not set. Run `knockon change {typed}`, then `knockon ack {id}`."
            ),
        };
        Answer { id: id.to_owned(), passed: !blocks || session.standing(id) == Standing::Acknowledged, message }
    };
    let report = RecordReport { command: "gate", answers: arguments.ids.iter().map(answer).collect(), gaps };
    settings.outputs.write(&report)?;
    Ok(if report.answers.iter().all(|answer| answer.passed) { Outcome::Passed } else { Outcome::Tripped })
}
