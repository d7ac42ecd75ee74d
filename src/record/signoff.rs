//! A line of the file of sign-offs: that an item was checked against a need, and is still valid.

use serde::{Deserialize, Serialize};

use super::anchor::CodeAnchor;
use super::fingerprint_v2::Expectation;
use super::lines::RecordLine;

pub const FILE: &str = ".knockon/signoffs.jsonl";

/// A line of format 1 has only the keys that are always written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SignOffEntry {
    pub version: u32,
    #[serde(rename = "for")]
    pub target: String,
    pub item: String,
    pub by: String,
    pub date: String,
    pub reason: String,
    /// The change request.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(rename = "for_hash")]
    pub target_hash: String,
    pub item_hash: String,
    /// The projects of the two needs tell them from others that get the same IDs later.
    #[serde(rename = "for_project", skip_serializing_if = "Option::is_none")]
    pub target_project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item_project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<CodeAnchor>,
    /// With a `scope` too, the sign-off is about this line where that is flagged, and else about the scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<CodeAnchor>,
    /// What `change` had proposed for the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Expectation>,
    /// No change of the target was known, so it says that the item holds whatever is proposed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub any_proposal: bool,
    /// It came from `--all-review`, and closes no must-update.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub review_only: bool,
}

impl SignOffEntry {
    pub fn is_v1(&self) -> bool {
        self.version < 2
    }
}

impl RecordLine for SignOffEntry {
    const FILE: &str = FILE;
    const VERSION: u32 = 2;
    const NOUN: &str = "sign-off";
}
