//! Finds the workspace root.

use std::path::Path;

const ROOT_MARKS: [&str; 3] = ["knockon.toml", "pharaoh.toml", ".git"];

/// The nearest folder at or above `start` that marks a workspace, else `start`.
pub fn workspace_root(start: &Path) -> &Path {
    start.ancestors().find(|folder| ROOT_MARKS.iter().any(|mark| folder.join(mark).exists())).unwrap_or(start)
}
