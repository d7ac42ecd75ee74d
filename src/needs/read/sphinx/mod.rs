//! sphinx-needs: from RST and MyST sources, or from a needs.json.
//!
//! Each document becomes a [`page::Page`] of drafts, on its own and in parallel. [`resolve`] then does what
//! needs the whole project, in Sphinx's order: duplicates, `needextend`, computed values, links.

mod create;
mod draft;
mod export;
mod filter;
mod infer;
mod markup;
mod needs_json;
mod page;
mod past;
mod problem;
mod resolve;
mod setting;
mod sources;
#[cfg(test)]
mod tests;

use anyhow::Result;
use sources::Sources;

use super::{NeedReader, PastReader, Reading};
use crate::project::settings::projects::Projects;
use crate::project::sphinx::Finder;
use crate::source::Snapshot;

/// Finds the sphinx-needs projects of a snapshot, and reads their pages as Sphinx would.
pub struct SphinxReader;

impl NeedReader for SphinxReader {
    fn read(&self, snapshot: &Snapshot, settings: &Projects) -> Result<Reading> {
        let sources = Sources::read(snapshot, settings, None);
        let has_needs = sources.has_needs();
        Ok(sources.resolve(has_needs))
    }

    fn read_both(&self, [old, new]: [&Snapshot; 2], settings: &Projects) -> Result<[Reading; 2]> {
        let new = Sources::read(new, settings, None);
        let old = Sources::read(old, settings, Some(&new));
        // A needs.json built from one side must not pass for the other.
        let has_needs = old.has_needs() || new.has_needs();
        Ok(rayon::join(|| old.resolve(has_needs), || new.resolve(has_needs)).into())
    }

    fn past<'a>(&'a self, today: &'a Snapshot, settings: &'a Projects) -> PastReader<'a> {
        let past = past::PastPages::new(today, settings);
        Box::new(move |sides| past.read(sides))
    }
}

/// Reads some needs.json files in place of the sources. Each is given as the name to print and the text.
pub struct ExportReader(pub Vec<(String, String)>);

impl NeedReader for ExportReader {
    fn read(&self, snapshot: &Snapshot, settings: &Projects) -> Result<Reading> {
        let projects = Finder::new(snapshot, settings).configured();
        let read =
            |(name, text): &(String, String)| export::read(snapshot, &projects, name, text).map_err(anyhow::Error::msg);
        Ok(Reading { projects: self.0.iter().map(read).collect::<Result<_>>()?, gaps: Vec::new() })
    }
}
