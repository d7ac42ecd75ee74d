//! `knockon.toml`: our own settings. Every key has a default, and an unknown key is an error.

pub mod brief;
pub mod check;
pub mod code;
pub mod impact;
pub mod projects;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::toml_file;
use crate::source::Disk;

/// The settings of knockon, in `knockon.toml` at the workspace root.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Other checkouts and exports that join the workspace, as with `--with`. Paths start at the workspace root.
    pub with: Vec<String>,
    pub projects: projects::Projects,
    pub links: impact::Links,
    pub safety: impact::Safety,
    pub recommendation: impact::Thresholds,
    pub diff: impact::Significance,
    pub check: check::CheckSettings,
    pub code: code::CodeSettings,
    pub infer: code::Infer,
    pub review: brief::Review,
}

impl Config {
    pub fn read(disk: &Disk) -> Result<Self> {
        toml_file::read_or_default(disk, "knockon.toml")
    }
}
