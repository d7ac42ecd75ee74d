//! `knockon change`.

mod documents;
mod rules;
mod targets;
mod values;

use serde_json::Value;

use crate::support::Workspace;

/// The first Change Document of a run.
fn document(workspace: &Workspace, arguments: &str) -> Value {
    workspace.json(&format!("change {arguments}"))["documents"][0].clone()
}
