//! Reads the needs of a workspace, in whatever format they are kept.
//!
//! A format is one [`NeedReader`] and its entry in [`READERS`]. The projects that the readers find are put
//! into one [`NeedSet`], so nothing above this folder has to know a format.

mod doorstop;
mod excerpt;
mod exports;
mod fill;
mod joined;
mod openfasttrace;
mod plain;
mod reqif;
mod samples;
mod siblings;
mod sphinx;
mod strictdoc;
#[cfg(test)]
mod tests;
mod trlc;

use anyhow::Result;
pub use exports::exported;
pub use joined::joined;
pub use sphinx::ExportReader;

use super::{Citation, Duplicate, Need, NeedSet, ProjectSummary};
use crate::project::settings::projects::Projects;
use crate::source::{Gap, Snapshot};

/// The readers that look for their own projects in a workspace. That of ReqIF comes last, since `--needs` may replace it.
pub static READERS: &[&dyn NeedReader] = &[
    &sphinx::SphinxReader,
    &strictdoc::StrictDocReader,
    &doorstop::DoorstopReader,
    &openfasttrace::OpenFastTraceReader,
    &trlc::TrlcReader,
    &reqif::ReqIfReader,
];

/// Stands between one format and the need model.
pub trait NeedReader: Sync {
    /// Finds and reads the projects of this format. A workspace that has none gives an empty reading.
    fn read(&self, snapshot: &Snapshot, settings: &Projects) -> Result<Reading>;

    /// The same for the old and the new side of a change. A reader may replace this to parse once what they share.
    fn read_both(&self, [old, new]: [&Snapshot; 2], settings: &Projects) -> Result<[Reading; 2]> {
        Ok([self.read(old, settings)?, self.read(new, settings)?])
    }

    /// Prepares to read earlier versions of the needs that `today` has.
    fn past<'a>(&'a self, _today: &'a Snapshot, _settings: &'a Projects) -> PastReader<'a> {
        Box::new(|_| Default::default())
    }
}

/// Takes the two sides of a commit, which list only the files that it changed, and reads the needs that rest on those.
/// That keeps the cost of a commit to its size.
pub type PastReader<'a> = Box<dyn Fn(&[Snapshot; 2]) -> [Reading; 2] + Sync + 'a>;

/// The same for all formats at once.
pub fn past<'a>(today: &'a Snapshot, settings: &'a Projects) -> impl Fn(&[Snapshot; 2]) -> (NeedSet, NeedSet) + Sync {
    let readers: Vec<PastReader> = READERS.iter().map(|reader| reader.past(today, settings)).collect();
    move |sides| {
        let (old, new): (Vec<Reading>, Vec<Reading>) =
            readers.iter().map(|read| <(Reading, Reading)>::from(read(sides))).unzip();
        (siblings::unite(old), siblings::unite(new))
    }
}

/// What one reader found in one snapshot.
#[derive(Clone, Default)]
pub struct Reading {
    projects: Vec<ProjectNeeds>,
    /// Those that belong to no project.
    gaps: Vec<Gap>,
}

/// One project, read and resolved on its own.
#[derive(Clone, Default)]
struct ProjectNeeds {
    summary: ProjectSummary,
    /// The best that its files have, in a format that needs no configuration.
    provenance: Option<samples::Provenance>,
    needs: Vec<Need>,
    citations: Vec<Citation>,
    duplicates: Vec<Duplicate>,
    gaps: Vec<Gap>,
}

/// All that `readers` find. The set has no project if the workspace has none.
pub fn with(readers: &[&dyn NeedReader], snapshot: &Snapshot, settings: &Projects) -> Result<NeedSet> {
    let readings = readers.iter().map(|reader| reader.read(snapshot, settings)).collect::<Result<_>>()?;
    Ok(siblings::unite(samples::own_readings(readings, settings)))
}

/// The needs of the old and of the new side of a change.
pub fn both(sides: [&Snapshot; 2], settings: &Projects) -> Result<(NeedSet, NeedSet)> {
    let read = READERS.iter().map(|reader| reader.read_both(sides, settings).map(<(Reading, Reading)>::from));
    let (old, new): (Vec<Reading>, Vec<Reading>) = read.collect::<Result<_>>()?;
    let unite = |readings| siblings::unite(samples::own_readings(readings, settings));
    Ok(rayon::join(|| unite(old), || unite(new)))
}
