//! Arguments become one validated [`Settings`] value, and a file per command runs the pipeline.

pub mod console;
mod diff;
mod imports;
mod load;
mod map;
mod needs;
mod options;
mod output;
mod settings;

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
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Diff(diff::Arguments),
    Map(map::Arguments),
    Needs(needs::Arguments),
    Imports(imports::Arguments),
}

pub fn run() -> Result<Outcome> {
    let Arguments { command, options } = Arguments::parse();
    match command {
        Command::Diff(arguments) => diff::run(&arguments, &Settings::new(options, &diff::ACCEPTS)?),
        Command::Map(arguments) => map::run(&arguments, &Settings::new(options, &map::ACCEPTS)?),
        Command::Needs(arguments) => needs::run(&arguments, &Settings::new(options, &needs::ACCEPTS)?),
        Command::Imports(arguments) => imports::run(&arguments, &Settings::new(options, &imports::ACCEPTS)?),
    }
}
