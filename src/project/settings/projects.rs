//! The settings for finding sphinx-needs projects.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which folders may hold sphinx-needs projects.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Projects {
    /// Globs from the workspace root, such as `tests/fixtures`. No project, page or needs.json is looked for there.
    pub exclude: Vec<String>,
}
