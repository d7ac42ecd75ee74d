//! The few keys of `pharaoh.toml` that concern us. Other tools own the file, so other keys are left alone.

use anyhow::Result;
use serde::Deserialize;

use super::toml_file;
use crate::source::Disk;

#[derive(Clone, Debug)]
pub struct Pharaoh {
    pub enforcing: bool,
    pub require_change_analysis: bool,
    /// `None` where the file does not say.
    pub codelinks: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PharaohFile {
    pharaoh: Section,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Section {
    strictness: Option<toml::Value>,
    workflow: Workflow,
    codelinks: Codelinks,
}

#[derive(Default, Deserialize)]
struct Workflow {
    require_change_analysis: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Codelinks {
    enabled: Option<bool>,
}

impl Pharaoh {
    pub fn read(disk: &Disk) -> Result<Self> {
        let PharaohFile { pharaoh } = toml_file::read_or_default(disk, "pharaoh.toml")?;
        Ok(Self {
            enforcing: pharaoh.strictness.as_ref().and_then(toml::Value::as_str) == Some("enforcing"),
            require_change_analysis: pharaoh.workflow.require_change_analysis.unwrap_or(true),
            codelinks: pharaoh.codelinks.enabled,
        })
    }
}
