//! Tells the needs of a project from the samples that lie around it.
//!
//! Most formats have no configuration that says which files count. Their place decides, and then their links.

use rustc_hash::FxHashSet;

use super::plain::ParsedFile;
use super::{ProjectNeeds, Reading};
use crate::needs::Need;
use crate::project::settings::projects::Projects;
use crate::project::sphinx::Globs;
use crate::source::search::lists;
use crate::source::{Snapshot, path, text};
use crate::syntax::FileRole;

/// These count as any word of a folder's name, as in `tests-system`.
const TEST_FOLDERS: &str = "test tests testing";
const EXAMPLE_FOLDERS: &str = "example examples sample samples demo demos  template templates";
/// The pages that tell people and their tools how to work on a project.
const GUIDES: &str = "readme contributing agents claude skill changelog";
const SPECIFICATION_WORDS: [&str; 4] = ["doc", "spec", "req", "design"];

/// How likely a file is to hold needs of the project itself, most likely first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provenance {
    #[default]
    Own,
    /// It counts if it links to the project's needs, as a specification that lies among the tests does.
    Supplement,
    /// It counts where the workspace has nothing better.
    Example,
    /// It counts only if the project's needs link to it.
    Sample,
}

/// Where needs are looked for.
pub struct SearchArea<'a> {
    pub settings: &'a Projects,
    excluded: Globs,
    included: Globs,
}

impl<'a> SearchArea<'a> {
    pub fn new(settings: &'a Projects) -> Self {
        // The reader of sphinx-needs reports the patterns that are not valid.
        let [excluded, included] =
            [&settings.exclude, &settings.include].map(|patterns| Globs::anchored(patterns, "", &mut Vec::new()));
        Self { settings, excluded, included }
    }

    /// The files of `snapshot` that have one of the `suffixes`, which spaces separate.
    pub fn files<'s>(&self, snapshot: &'s Snapshot, suffixes: &str) -> Vec<&'s str> {
        let has_suffix =
            |file: &&str| suffixes.split(' ').any(|suffix| suffix.eq_ignore_ascii_case(path::extension(file)));
        snapshot.files().iter().map(String::as_str).filter(has_suffix).filter(|file| self.covers(file)).collect()
    }

    pub fn covers(&self, file: &str) -> bool {
        !self.excluded.covers(file) && !FileRole::of(file).is_installed()
    }

    pub fn provenance(&self, file: &str) -> Provenance {
        let (role, lower_case) = (FileRole::of(file), file.to_lowercase());
        let (folder, stem) = (path::parent(&lower_case), path::stem(&lower_case));
        let is_below = |names: &str| folder.split(['/', '-', '_']).any(|word| lists(names, word));
        let is_guide = lists(GUIDES, stem) && !SPECIFICATION_WORDS.iter().any(|word| folder.contains(word));
        if self.included.covers(file) {
            Provenance::Own
        } else if role.is_sample_data()
            || role.is_vendored()
            || role.is_build_output()
            || is_below(TEST_FOLDERS) && is_below("resources data")
        {
            Provenance::Sample
        } else if is_guide
            || is_below(EXAMPLE_FOLDERS)
            || path::is_within("output", folder)
            || folder.split('/').any(|name| name.starts_with('.'))
        {
            Provenance::Example
        } else if is_below(TEST_FOLDERS) {
            Provenance::Supplement
        } else {
            Provenance::Own
        }
    }
}

/// The files that hold the project's own needs, or that may have held some and could not be read. Where all are samples
/// they stay for now, since needs in another format may link to them.
pub fn own_files<Extra>(files: Vec<ParsedFile<Extra>>) -> Vec<ParsedFile<Extra>> {
    let candidates = files.iter().map(|parsed| (parsed.provenance, parsed.needs.iter().collect())).collect();
    let kept = chosen(candidates);
    if !kept.contains(&true) {
        return files;
    }
    files.into_iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(parsed, _)| parsed).collect()
}

/// Leaves out each format of which the workspace has only samples.
pub fn own_readings(readings: Vec<Reading>, settings: &Projects) -> Vec<Reading> {
    if readings.iter().flat_map(|reading| &reading.projects).all(|project| project.provenance.is_none()) {
        return readings;
    }
    let area = SearchArea::new(settings);
    let candidates = readings.iter().map(|reading| {
        let needs: Vec<&Need> = reading.projects.iter().flat_map(|project| &project.needs).collect();
        // A configuration says that a project of sphinx-needs is meant, so it gives way only to a better one.
        let by_place = |project: &ProjectNeeds| {
            let folder = project.summary.source_folder.as_deref().unwrap_or_default();
            area.provenance(&path::join(folder, "index")).min(Provenance::Example)
        };
        let each = reading.projects.iter().map(|project| project.provenance.unwrap_or_else(|| by_place(project)));
        (each.min().unwrap_or_default(), needs)
    });
    let kept = chosen(candidates.collect());
    let own = readings.into_iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(reading, _)| reading);
    without_exported_copies(own.collect())
}

/// For each candidate, whether it counts. One that repeats an ID of the project is a copy.
fn chosen(candidates: Vec<(Provenance, Vec<&Need>)>) -> Vec<bool> {
    let has_own = candidates.iter().any(|(provenance, needs)| *provenance == Provenance::Own && !needs.is_empty());
    let least = if has_own { Provenance::Own } else { Provenance::Example };
    if candidates.iter().all(|(provenance, _)| *provenance <= least) {
        return vec![true; candidates.len()];
    }
    let own = || candidates.iter().filter(|(provenance, _)| *provenance <= least).flat_map(|(_, needs)| needs);
    let ids: FxHashSet<&str> = own().map(|need| need.id.as_str()).collect();
    let linked: FxHashSet<&str> = own().flat_map(|need| &need.links).map(|link| link.address()).collect();
    let counts = |(provenance, needs): &(Provenance, Vec<&Need>)| {
        let links_to_own = |need: &Need| need.links.iter().any(|link| ids.contains(link.address()));
        let is_tied = |need: &&Need| {
            linked.contains(need.id.as_str()) || *provenance == Provenance::Supplement && links_to_own(need)
        };
        *provenance <= least || needs.iter().any(is_tied) && !needs.iter().any(|need| ids.contains(need.id.as_str()))
    };
    candidates.iter().map(counts).collect()
}

/// A need that stands in no document, as those of ReqIF do, gives way to one with its ID and its text that does.
fn without_exported_copies(mut readings: Vec<Reading>) -> Vec<Reading> {
    let is_exported = |need: &Need| need.docname.is_none() && need.last_line.is_some();
    let said = |need: &Need| (need.id.clone(), text::collapse(&need.content));
    let needs = || readings.iter().flat_map(|reading| &reading.projects).flat_map(|project| &project.needs);
    let exported: FxHashSet<_> = needs().filter(|need| is_exported(need)).map(|need| &need.id).collect();
    let originals: FxHashSet<_> =
        needs().filter(|need| !is_exported(need) && exported.contains(&need.id)).map(said).collect();
    for project in readings.iter_mut().flat_map(|reading| &mut reading.projects).filter(|_| !originals.is_empty()) {
        project.needs.retain(|need| !is_exported(need) || !originals.contains(&said(need)));
    }
    readings
}
