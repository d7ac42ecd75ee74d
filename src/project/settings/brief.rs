//! The settings for the reviewer's brief.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const INCIDENT_NOTES: &str = "docs/lessons-learned.md";

/// How `knockon diff` names and weighs changed files. Each pattern is a glob or a folder, from the workspace root.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// The patterns of each domain, where packages and folder names do not tell.
    pub domains: BTreeMap<String, Vec<String>>,
    /// The patterns of each layer, where file names do not tell.
    pub layers: BTreeMap<String, Vec<String>>,
    /// Files that are a public contract, so that any change of behaviour in them is of high risk.
    pub contracts: Vec<String>,
    /// Files whose public names only this repository uses.
    pub internal: Vec<String>,
    /// A change of behaviour with code in this many domains is of high risk. With 0, their number raises nothing.
    pub high_from_domains: usize,
    /// The project's notes on incidents.
    pub incident_notes: String,
}

impl Default for Review {
    fn default() -> Self {
        Self {
            domains: BTreeMap::new(),
            layers: BTreeMap::new(),
            contracts: Vec::new(),
            internal: Vec::new(),
            high_from_domains: 0,
            incident_notes: INCIDENT_NOTES.to_owned(),
        }
    }
}
