//! `imports`: the import graph, or the part of it around some files.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Analyser;
use crate::code::imports;
use crate::code::imports::{ImportEdge, ImportGraph};
use crate::source::{Gap, Sighting, path};

/// The result of [`Analyser::imports`].
pub struct ImportListing<'a> {
    pub graph: &'a ImportGraph,
    /// The part of the graph to show.
    pub edges: Vec<&'a ImportEdge>,
    pub external: Vec<&'a Sighting>,
    pub unresolved: Vec<&'a Sighting>,
    pub gaps: Vec<Gap>,
}

impl Analyser {
    /// Lists the imports from and to `paths`, or all if there are none, and lends the result to `receive`.
    pub fn imports<T>(&self, paths: &[PathBuf], receive: impl FnOnce(&ImportListing) -> Result<T>) -> Result<T> {
        let own = self.working_tree()?;
        let joined = self.join(&own, None);
        let workspace = joined.workspace(self, own)?;
        let chosen: Vec<String> = paths.iter().map(|named| path::join("", &self.disk.label(named))).collect();
        if let Some(missing) =
            chosen.iter().find(|path| !workspace.contains(path) && workspace.files_under(path).is_empty())
        {
            bail!("{missing}: the workspace has no such file or folder, or git ignores it; check the path");
        }
        let is_chosen = |file: &str| {
            chosen.is_empty() || chosen.iter().any(|path| path == file || path::below(path, file).is_some())
        };
        let graph = workspace.imports();
        let unresolved: Vec<_> = graph.unresolved.iter().filter(|import| is_chosen(&import.file)).collect();
        let listing = ImportListing {
            graph,
            edges: graph.edges.iter().filter(|edge| is_chosen(&edge.from) || is_chosen(&edge.to)).collect(),
            external: graph.external.iter().filter(|import| is_chosen(&import.file)).collect(),
            gaps: [
                workspace.gaps(),
                joined.gaps(),
                &graph.gaps,
                imports::unresolved_gap(unresolved.iter().copied()).as_slice(),
            ]
            .concat(),
            unresolved,
        };
        receive(&listing)
    }
}
