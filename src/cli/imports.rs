//! `knockon imports`.

use anyhow::{Result, bail};

use super::options::Format;
use super::settings::Accepts;
use super::{Outcome, Settings};

#[derive(clap::Args)]
pub struct Arguments {}

pub const ACCEPTS: Accepts =
    Accepts { command: "imports", formats: &[Format::Terminal, Format::Markdown, Format::Json], fail_on: &[] };

pub fn run(_arguments: &Arguments, _settings: &Settings) -> Result<Outcome> {
    bail!("this command is not built yet")
}
