//! Earlier versions of pages, read by today's configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::create::Reader;
use super::page::Input;
use super::sources::Sources;
use super::{export, page, resolve};
use crate::needs::read::{ProjectNeeds, Reading};
use crate::project::settings::projects::Projects;
use crate::project::sphinx::{Finder, PageFile, Project};
use crate::source::{Snapshot, path};

/// A page, or with `None` the external needs, of the project at a position.
type ProjectPage = (usize, Option<PageFile>);

pub struct PastPages<'a> {
    today: &'a Snapshot,
    settings: &'a Projects,
    projects: Vec<Project>,
    /// For each file, what reads it today.
    readers: FxHashMap<Arc<str>, Vec<ProjectPage>>,
    /// The needs.json files that stand in for the sources.
    exports: Vec<String>,
}

impl<'a> PastPages<'a> {
    pub fn new(today: &'a Snapshot, settings: &'a Projects) -> Self {
        let (sources, mut readers) =
            (Sources::read(today, settings, None), FxHashMap::<_, Vec<ProjectPage>>::default());
        let exports =
            if sources.has_needs() { Vec::new() } else { Finder::new(today, settings).exports(&sources.projects) };
        for (position, (project, parsed)) in sources.projects.iter().zip(&sources.parsed).enumerate() {
            let pages = || parsed.files.iter().map(Some).zip(&parsed.pages).chain([(None, &parsed.externals)]);
            let homes: FxHashMap<&str, _> = pages()
                .flat_map(|(file, page)| page.drafts.iter().map(move |draft| (draft.need.id.as_str(), file)))
                .collect();
            let mut add = |input: &Arc<str>, file: Option<&PageFile>| {
                readers.entry(input.clone()).or_default().push((position, file.cloned()))
            };
            for (file, page) in pages() {
                page.inputs.iter().for_each(|input| {
                    if let Input::File(input) = input {
                        add(input, file)
                    }
                });
                for draft in page.drafts.iter().filter(|draft| !draft.need.shown.is_empty()) {
                    draft
                        .need
                        .other_sources()
                        .filter(|(source, _)| *source == project.text.file)
                        .take(1)
                        .for_each(|(source, _)| add(&source.into(), file));
                }
                // A page that extends a need, or copies from one, has to be read along with the page of that need.
                let named = page.extends.iter().map(|extend| extend.argument.as_str());
                let copied = page
                    .citations
                    .iter()
                    .filter(|cited| cited.evidence.text.contains("copy("))
                    .map(|cited| cited.target.as_str());
                for (own, home) in named.chain(copied).filter_map(|id| file.zip(*homes.get(id)?)) {
                    add(&own.file, Some(home));
                    add(&home.file, Some(own));
                }
            }
        }
        Self { today, settings, projects: sources.projects, readers, exports }
    }

    pub fn read(&self, sides: &[Snapshot; 2]) -> [Reading; 2] {
        let mut units: BTreeMap<usize, BTreeSet<Option<PageFile>>> = BTreeMap::new();
        for file in sides.iter().flat_map(Snapshot::files) {
            for (position, page) in
                self.readers.get(file.as_str()).cloned().unwrap_or_else(|| Vec::from_iter(self.former_page(file)))
            {
                units.entry(position).or_default().insert(page);
            }
        }
        sides.each_ref().map(|side| {
            let exports = self.exports.iter().filter(|file| side.contains(file));
            let exported =
                exports.filter_map(|file| export::read(side, &self.projects, file, &side.large_text(file).ok()?).ok());
            let written = units.iter().map(|(position, pages)| self.project(side, &self.projects[*position], pages));
            Reading { projects: written.chain(exported).collect(), gaps: Vec::new() }
        })
    }

    /// A file that is gone may have been a page, also of a project that has moved since.
    fn former_page(&self, file: &str) -> Option<ProjectPage> {
        let suffix = path::extension(file);
        if !matches!(suffix, "rst" | "md") || self.today.contains(file) || self.projects.is_empty() {
            return None;
        }
        let shared = |position: &usize| {
            self.projects[*position].source_folder.bytes().zip(file.bytes()).take_while(|(a, b)| a == b).count()
        };
        let position = (0..self.projects.len()).rev().max_by_key(shared)?;
        let name = path::below(&self.projects[position].source_folder, file).unwrap_or(file);
        Some((
            position,
            Some(PageFile {
                docname: name[..name.len() - suffix.len() - 1].into(),
                is_markdown: suffix == "md",
                file: file.into(),
            }),
        ))
    }

    fn project(&self, side: &Snapshot, today: &Project, pages: &BTreeSet<Option<PageFile>>) -> ProjectNeeds {
        // The configuration itself may hold some of the text.
        let then =
            if side.contains(&today.text.file) { Finder::new(side, self.settings).configured() } else { Vec::new() };
        let reader = Reader::new(side, today)
            .with_text_of(then.iter().find(|then| then.text.file == today.text.file).unwrap_or(today));
        let read = |page: &Option<PageFile>| {
            page.as_ref().map_or_else(|| page::externals(&reader), |file| page::read(&reader, file))
        };
        resolve::project(&reader, pages.iter().map(read).collect(), String::new())
    }
}
