//! The command line: flags and the environment become a request to `analysis`, and its result goes to the outputs.

mod about;
mod change;
mod check;
pub mod console;
mod diff;
mod dismiss;
mod environment;
mod imports;
mod link;
mod map;
mod mcp;
mod needs;
mod options;
mod output;
mod progress;
#[cfg(test)]
mod reference;
mod session;
mod settings;
mod signoff;

use anyhow::Result;
use clap::{Parser, Subcommand};
use options::Options;
use settings::Settings;

/// How a run that did its work ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// `--fail-on` or `gate` found something.
    Tripped,
}

/// What else does this change touch? Impact analysis across requirements, code and tests
#[derive(Parser)]
#[command(name = "knockon", version, max_term_width = 110)]
#[command(after_help = "Examples:
  knockon change REQ_001 --from 100ms --to 50ms     before you edit a requirement
  knockon diff origin/main --fail-on must-update    on a branch, or in CI
  knockon check                                     before a release or an audit
  knockon map OrderStatus.PENDING                   before you rename something in code

Exit code: 0 it ran, 1 --fail-on or gate tripped, 2 it could not run.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Change(change::ChangeArguments),
    Diff(diff::DiffArguments),
    Check(check::CheckArguments),
    Map(map::MapArguments),
    Needs(needs::NeedsArguments),
    Imports(imports::ImportsArguments),
    Ack(session::AckArguments),
    Gate(session::GateArguments),
    Signoff(signoff::SignOffArguments),
    Dismiss(dismiss::DismissArguments),
    Link(link::LinkArguments),
    Mcp(mcp::McpArguments),
    #[command(flatten)]
    About(about::AboutCommand),
}

pub fn run() -> Result<Outcome> {
    let Arguments { command, options } = Arguments::parse();
    match command {
        Command::Change(arguments) => change::run(arguments, &Settings::new(options, &change::ACCEPTS)?),
        Command::Ack(arguments) => session::ack(&arguments, &Settings::new(options, &session::ACK_ACCEPTS)?),
        Command::Gate(arguments) => session::gate(&arguments, &Settings::new(options, &session::GATE_ACCEPTS)?),
        Command::Signoff(arguments) => signoff::run(arguments, Settings::new(options, &signoff::ACCEPTS)?),
        Command::Dismiss(arguments) => dismiss::run(arguments, &Settings::new(options, &dismiss::ACCEPTS)?),
        Command::Link(arguments) => link::run(arguments, &Settings::new(options, &link::ACCEPTS)?),
        Command::Mcp(_) => mcp::run(options),
        Command::About(command) => about::run(&command),
        Command::Diff(arguments) => diff::run(arguments, &Settings::new(options, &diff::ACCEPTS)?),
        Command::Check(arguments) => check::run(arguments, &Settings::new(options, &check::ACCEPTS)?),
        Command::Map(arguments) => map::run(arguments, &Settings::new(options, &map::ACCEPTS)?),
        Command::Needs(arguments) => needs::run(&arguments, &Settings::new(options, &needs::ACCEPTS)?),
        Command::Imports(arguments) => imports::run(&arguments, &Settings::new(options, &imports::ACCEPTS)?),
    }
}
