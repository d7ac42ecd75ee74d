//! What the formats share whose files can each be parsed alone: all but sphinx-needs.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::samples::{Provenance, SearchArea};
use super::{NeedReader, PastReader, ProjectNeeds, Reading};
use crate::needs::{Citation, Duplicate, Location, Name, Need, ProjectSummary};
use crate::project::settings::projects::Projects;
use crate::source::{Gap, GapKind, ReadError, Snapshot, path, text};

/// A format that needs no more than this to be a [`NeedReader`].
pub trait PlainFormat: Sync {
    /// Reads the files that `side` lists. Where that is only what a commit changed, `today` has the configuration.
    fn read_listed(&self, side: &Snapshot, today: &Snapshot, area: &SearchArea) -> Reading;
}

impl<Format: PlainFormat> NeedReader for Format {
    fn read(&self, snapshot: &Snapshot, settings: &Projects) -> Result<Reading> {
        Ok(self.read_listed(snapshot, snapshot, &SearchArea::new(settings)))
    }

    fn past<'a>(&'a self, today: &'a Snapshot, settings: &'a Projects) -> PastReader<'a> {
        let area = SearchArea::new(settings);
        if self.read_listed(today, today, &area).projects.is_empty() {
            return Box::new(|_| Default::default());
        }
        Box::new(move |sides| sides.each_ref().map(|side| self.read_listed(side, today, &area)))
    }
}

/// What one file holds, and what only its format has a use for.
#[derive(Default)]
pub struct ParsedFile<Extra = ()> {
    pub file: String,
    pub provenance: Provenance,
    pub needs: Vec<Need>,
    pub citations: Vec<Citation>,
    pub gaps: Vec<Gap>,
    pub extra: Extra,
}

impl<Extra: Default> ParsedFile<Extra> {
    /// Hands the text of `file` to `parse`. A file that gives none is a gap.
    pub fn read(snapshot: &Snapshot, file: &str, area: &SearchArea, parse: impl FnOnce(&str) -> Self) -> Self {
        let parsed = snapshot.large_text(file).map_or_else(|error| Self::unreadable(&error), |text| parse(&text));
        Self { file: file.to_owned(), provenance: parsed.provenance.max(area.provenance(file)), ..parsed }
    }

    pub fn unreadable(error: &ReadError) -> Self {
        Self { gaps: vec![Gap::unreadable(error)], ..Self::default() }
    }

    /// Keeps the first of a file's faults, since the others tend to follow from it.
    pub fn refuse(&mut self, gap: Gap) {
        if self.gaps.is_empty() {
            self.gaps.push(gap);
        }
    }
}

impl ProjectNeeds {
    /// The project that `files` of the format with this name make up. Of two needs with one ID, the first is kept.
    pub(super) fn of_files<Extra>(format: &str, files: Vec<ParsedFile<Extra>>) -> Self {
        let holds_all = |folder: &&str| files.iter().all(|parsed| path::below(folder, &parsed.file).is_some());
        let folder = files.first().and_then(|first| path::ancestors(path::parent(&first.file)).find(holds_all));
        let summary = ProjectSummary {
            name: format.to_owned(),
            source_folder: folder.map(str::to_owned),
            data_source: format!("{format} ({})", text::count(files.len(), "file")),
            has_dotted_ids: true,
            ..ProjectSummary::default()
        };
        let provenance = files
            .iter()
            .min_by_key(|parsed| (parsed.needs.is_empty(), parsed.provenance))
            .map(|parsed| parsed.provenance);
        let (mut project, mut first) =
            (Self { summary, provenance, ..Self::default() }, FxHashMap::<Name, Location>::default());
        for parsed in files {
            for mut need in parsed.needs {
                if let Some(kept) = first.get(&need.id) {
                    project.duplicates.push(Duplicate { id: need.id, kept: kept.clone(), dropped: need.place });
                    continue;
                }
                first.insert(need.id.clone(), need.place.clone());
                need.fields.sort_by(|a, b| a.name.cmp(&b.name));
                need.links.sort();
                need.links.dedup();
                project.needs.push(need);
            }
            project.citations.extend(parsed.citations);
            project.gaps.extend(parsed.gaps);
        }
        let names = |names: BTreeSet<&Name>| names.into_iter().cloned().collect();
        project.summary.types = names(project.needs.iter().map(|need| &need.kind).collect());
        project.summary.link_types =
            names(project.needs.iter().flat_map(|need| &need.links).map(|link| &link.kind).collect());
        let dropped = |Duplicate { id, dropped, .. }: &Duplicate| format!("{}:{} ({id})", dropped.file, dropped.line);
        let dropped: Vec<String> = project.duplicates.iter().map(dropped).collect();
        if !dropped.is_empty() {
            let message = format!(
                "{}: an earlier need has this ID, so this one is not read; rename one",
                text::some_of(&dropped, 5)
            );
            project.gaps.push(Gap::Failure(GapKind::DuplicateId, message));
        }
        project
    }
}

impl Reading {
    /// That of a format of which a workspace has one project at most.
    pub(super) fn of_files<Extra>(format: &str, files: Vec<ParsedFile<Extra>>) -> Self {
        Self {
            projects: Vec::from_iter((!files.is_empty()).then(|| ProjectNeeds::of_files(format, files))),
            gaps: Vec::new(),
        }
    }
}
