//! The settings that decide verdicts on needs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

fn strings(words: &str) -> Vec<String> {
    words.split_whitespace().map(str::to_owned).collect()
}

/// Which way a link type carries impact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Flow {
    /// From the need that is linked to, to the need that holds the link.
    Dependents,
    /// From the need that holds the link, to the need that it names.
    Targets,
    /// Either way.
    Both,
    /// Neither way.
    #[serde(alias = "organizational")]
    Organisational,
}

/// How impact travels.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Links {
    /// The flow of each link type that differs from the default.
    pub impact: BTreeMap<String, Flow>,
    /// Need types that stand for people, teams or dates: a path through one flags nothing.
    pub organisational_types: Vec<String>,
}

impl Default for Links {
    fn default() -> Self {
        Self { impact: BTreeMap::new(), organisational_types: strings("person team release milestone sprint") }
    }
}

/// What makes a need safety-relevant.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Safety {
    /// The tags that make a need safety-relevant. Case is ignored, here and below.
    pub tags: Vec<String>,
    /// Fields that hold a safety or security level.
    pub fields: Vec<String>,
    /// The values of those fields that mean "not relevant".
    pub harmless_values: Vec<String>,
}

impl Default for Safety {
    fn default() -> Self {
        Self {
            tags: strings("safety critical regulatory"),
            fields: strings("asil safety sil dal security"),
            harmless_values: strings("QM NO false none n/a na - 0"),
        }
    }
}

/// When to proceed, discuss or escalate.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// The most items to update for which a local change may proceed.
    pub proceed_up_to: usize,
    /// More items to update than this escalate.
    pub escalate_above: usize,
    /// A walk that reaches more needs than this warns; more flagged needs than this escalate.
    pub large_scope: usize,
    /// Escalate whenever the walk reaches more than `large_scope` needs, flagged or not.
    pub escalate_on_reach: bool,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { proceed_up_to: 5, escalate_above: 10, large_scope: 50, escalate_on_reach: false }
    }
}

/// Which edits of a need count.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Significance {
    /// Fields and link types whose edits have no impact and leave a sign-off standing.
    pub ignore_fields: Vec<String>,
    /// The field that holds a need's version.
    pub version_field: String,
}

impl Default for Significance {
    fn default() -> Self {
        Self { ignore_fields: strings("status"), version_field: "version".to_owned() }
    }
}
