//! `knockon diff` on needs. Its code parts are tested in `reverse`, `brief` and `map`.

#[cfg(unix)]
mod action;
mod large;
mod link;
mod missed;
mod needs;
mod outputs;
pub mod revisions;
mod signoff;
mod signoff_identity;
mod signoff_review;

use crate::support::{Workspace, column};

/// A fixture, committed on `main`, with a branch checked out.
fn on_branch(fixture: &str) -> Workspace {
    let workspace = Workspace::fixture(fixture);
    workspace.commit("Start").branch("work");
    workspace
}

/// The worked example with its limit halved, uncommitted.
fn tightened() -> Workspace {
    let workspace = on_branch("brake-system");
    workspace.edit("requirements.rst", "100ms", "50ms");
    workspace
}

/// Each changed need as `ID change`.
fn changed(workspace: &Workspace, arguments: &str) -> Vec<String> {
    let needs = &workspace.json(&format!("diff {arguments}"))["changed_needs"];
    column(needs, "id").iter().zip(column(needs, "change")).map(|(id, change)| format!("{id} {change}")).collect()
}

/// Each open item as `item rule`, sorted.
fn untouched(workspace: &Workspace) -> Vec<String> {
    let items = &workspace.json("diff main")["untouched"];
    let mut lines: Vec<String> =
        column(items, "item").iter().zip(column(items, "rule")).map(|(item, rule)| format!("{item} {rule}")).collect();
    lines.sort();
    lines
}
