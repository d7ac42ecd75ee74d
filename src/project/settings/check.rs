//! The settings of `knockon check`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What `knockon check` takes as reviewed.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CheckSettings {
    /// The revision from which history is read. If it is empty, that is the newest tag, or else the first commit.
    pub baseline: String,
}
