//! TRLC: the records of `.trlc` files. Their model is not read, since a build often supplies it.

mod parse;
mod token;

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::excerpt::SourceText;
use super::plain::{ParsedFile, PlainFormat};
use super::samples::SearchArea;
use super::{Reading, samples};
use crate::needs::{CitationKind, Name};
use crate::source::Snapshot;

pub struct TrlcReader;

impl PlainFormat for TrlcReader {
    fn read_listed(&self, side: &Snapshot, _: &Snapshot, area: &SearchArea) -> Reading {
        let read = |file: &str| ParsedFile::read(side, file, area, |text| parse::records(&SourceText::new(file, text)));
        let files = samples::own_files(area.files(side, "trlc").into_par_iter().map(read).collect());
        let present: BTreeSet<&str> = files.iter().map(|parsed| parsed.extra.as_str()).collect();
        let links = files.iter().flat_map(|parsed| &parsed.needs).flat_map(|need| &need.links);
        let linked = links.filter_map(|link| Some(link.address().rsplit_once('.')?.0));
        // A build may also supply whole packages of records, and links into those are not dead.
        let absent: BTreeSet<String> = linked.filter(|package| !present.contains(package)).map(str::to_owned).collect();
        let mut reading = Reading::of_files("TRLC", files);
        for project in &mut reading.projects {
            // Only the model says whether TRLC checks the `[[Name]]` in a string, so one that names nothing is no fault.
            let ids: BTreeSet<&Name> = project.needs.iter().map(|need| &need.id).collect();
            project
                .citations
                .iter_mut()
                .filter(|cited| !ids.contains(&cited.target))
                .for_each(|cited| cited.kind = CitationKind::Filter);
            project.summary.unread_prefixes = absent.iter().map(|package| format!("{package}.")).collect();
            project.summary.unread_repositories =
                absent.iter().map(|package| format!("the package {package}")).collect();
        }
        reading
    }
}
