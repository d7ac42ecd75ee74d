//! Reads the needs of a workspace: from RST and MyST sources, or from a needs.json.
//!
//! Each document becomes a [`page::Page`] of drafts, on its own and in parallel. [`resolve`] then does what
//! needs the whole project, in Sphinx's order: duplicates, `needextend`, computed values, links.

mod create;
mod draft;
mod export;
mod filter;
mod infer;
mod markup;
mod page;
mod problem;
mod resolve;
mod setting;
mod siblings;
mod sources;
#[cfg(test)]
mod tests;

use anyhow::Result;
use sources::Sources;

use super::{Citation, Duplicate, Need, NeedSet, ProjectSummary};
use crate::project::settings::projects::Projects;
use crate::source::{Gap, Snapshot};

/// Every project of the workspace. The set has no project if the workspace has none.
pub fn workspace(snapshot: &Snapshot, settings: &Projects) -> Result<NeedSet> {
    let sources = Sources::read(snapshot, settings, None);
    let has_needs = sources.has_needs();
    Ok(sources.resolve(has_needs))
}

/// The same for two snapshots, parsing once what they share.
pub fn both(old: &Snapshot, new: &Snapshot, settings: &Projects) -> Result<(NeedSet, NeedSet)> {
    let new = Sources::read(new, settings, None);
    let old = Sources::read(old, settings, Some(&new));
    // A needs.json built from one side must not pass for the other.
    let has_needs = old.has_needs() || new.has_needs();
    Ok(rayon::join(|| old.resolve(has_needs), || new.resolve(has_needs)))
}

/// The needs of exports, each given as the name to print and the text.
pub fn exports(snapshot: &Snapshot, exports: Vec<(String, String)>, settings: &Projects) -> Result<NeedSet> {
    let projects = crate::project::sphinx::Finder::new(snapshot, settings).configured();
    let read =
        |(name, text): (String, String)| export::read(snapshot, &projects, &name, &text).map_err(anyhow::Error::msg);
    Ok(siblings::unite(exports.into_iter().map(read).collect::<Result<_>>()?, Vec::new()))
}

/// One project, read and resolved on its own.
#[derive(Default)]
struct ProjectNeeds {
    summary: ProjectSummary,
    needs: Vec<Need>,
    citations: Vec<Citation>,
    duplicates: Vec<Duplicate>,
    gaps: Vec<Gap>,
}
