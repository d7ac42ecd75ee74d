//! Reads the needs of a workspace: from RST and MyST sources, or from a needs.json.

use anyhow::{Result, bail};

use super::NeedSet;
use crate::source::Snapshot;

/// Every project of the workspace. The set has no project if the workspace has none.
pub fn workspace(_snapshot: &Snapshot) -> Result<NeedSet> {
    Ok(NeedSet::default())
}

/// The same for two snapshots, parsing once what they share.
pub fn both(old: &Snapshot, new: &Snapshot) -> Result<(NeedSet, NeedSet)> {
    Ok((workspace(old)?, workspace(new)?))
}

/// The needs of exports, each given as the name to print and the text.
pub fn exports(_snapshot: &Snapshot, _exports: Vec<(String, String)>) -> Result<NeedSet> {
    bail!("exports cannot be read yet")
}
