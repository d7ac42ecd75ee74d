//! `knockon map`.

use anyhow::Result;

use super::options::OutputFormat;
use super::settings::Accepts;
use super::{Outcome, Settings};
use crate::analysis::Analyser;
use crate::analysis::map::MapRequest;
use crate::report::map::MapReport;
use crate::source::path;

/// Show what else depends on a symbol, a file, a column, a route or a key, hidden couplings included
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon map OrderStatus.SHIPPED -m 'rename to DISPATCHED'
  knockon map src/billing/invoice.py:total --deep
  knockon map orders.shipped_at -m 'drop the column' --plan
  knockon map                      the uncommitted change")]
pub struct MapArguments {
    /// A symbol, a file or folder, PATH:SYMBOL, PATH:LINE, or other text [default: the uncommitted change]
    #[arg(value_name = "SYMBOL|PATH")]
    targets: Vec<String>,
    /// What is to change: a rename, removal, move, signature, value, behaviour or addition, in your words
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    /// Follow callers further, and into every package that depends on the change
    #[arg(long)]
    deep: bool,
    /// Turn the map into steps of work
    #[arg(long)]
    plan: bool,
}

pub const ACCEPTS: Accepts = Accepts {
    command: "map",
    formats: &[
        OutputFormat::Terminal,
        OutputFormat::Markdown,
        OutputFormat::Json,
        OutputFormat::Html,
        OutputFormat::Mermaid,
        OutputFormat::Csv,
    ],
    fail_on: &[],
};

pub fn run(MapArguments { targets, message, deep, plan }: MapArguments, settings: &Settings) -> Result<Outcome> {
    let paths = targets.iter().map(|typed| as_workspace_path(&settings.analyser, typed)).collect();
    let request = MapRequest { targets: paths, message, is_deep: deep, wants_plan: plan };
    let map = settings.analyser.map(&request)?;
    settings.outputs.write(&MapReport { request: &MapRequest { targets, ..request }, map: &map, plan: &map.plan() })?;
    Ok(Outcome::Passed)
}

/// A path as the shell completes it, from the current folder; anything else as it is.
pub fn as_workspace_path(analyser: &Analyser, typed: &str) -> String {
    let (file, rest) = typed.split_at(typed.find([':', '#']).unwrap_or(typed.len()));
    let real = std::path::Path::new(file).canonicalize().ok().filter(|_| file.contains(['/', '.']));
    match real.and_then(|real| path::from_native(analyser.disk.root(), &real)) {
        Some(inside) if !inside.is_empty() => format!("{inside}{rest}"),
        _ => typed.to_owned(),
    }
}
