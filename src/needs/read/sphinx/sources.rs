//! The parsed pages of every project in one snapshot.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::create::Reader;
use super::markup::Markup;
use super::page::nested::each_need;
use super::page::{Input, Page};
use super::{export, markup, page, resolve};
use crate::needs::read::{ProjectNeeds, Reading};
use crate::project::settings::projects::Projects;
use crate::project::sphinx::{Finder, PageFile, Project};
use crate::source::{Gap, GapKind, Snapshot, path, text};

pub struct Sources<'a> {
    snapshot: &'a Snapshot,
    finder: Finder<'a>,
    pub projects: Vec<Project>,
    /// One for each project.
    pub parsed: Vec<ParsedProject>,
    /// The pages with an `:id:`, if no project is configured and so all were searched.
    strays: Option<Vec<&'a str>>,
    /// The files that define needs, and that no page is or pulls in.
    unclaimed: Vec<String>,
}

pub struct ParsedProject {
    pub files: Vec<PageFile>,
    /// One for each file.
    pub pages: Vec<Page>,
    pub externals: Page,
}

impl<'a> Sources<'a> {
    /// Takes from `other` each page that would come out the same.
    pub fn read(snapshot: &'a Snapshot, settings: &Projects, other: Option<&Sources>) -> Self {
        let mut finder = Finder::new(snapshot, settings);
        let is_cleared = |other: &Sources, file: &str| {
            other.strays.as_ref().is_some_and(|strays| strays.binary_search(&file).is_err())
                && snapshot.identity(file).is_some_and(|identity| other.snapshot.identity(file) == Some(identity))
        };
        let (projects, strays) = finder.all(&|file| !other.is_some_and(|other| is_cleared(other, file)));
        let (files, unclaimed) = finder.pages(&projects);
        let parsed: Vec<ParsedProject> =
            projects.par_iter().zip(files).map(|(project, files)| parse(snapshot, project, files, other)).collect();
        let strays = projects.iter().all(|project| project.is_guess).then_some(strays);
        let unclaimed = with_unread_needs(snapshot, &projects, &parsed, unclaimed);
        Self { snapshot, finder, projects, parsed, strays, unclaimed }
    }

    /// Whether any page holds a need.
    pub fn has_needs(&self) -> bool {
        self.parsed.iter().flat_map(|parsed| &parsed.pages).any(|page| !page.drafts.is_empty())
    }

    /// Without `has_needs`, a needs.json stands in for the sources if there is one.
    pub fn resolve(self, has_needs: bool) -> Reading {
        let Self { snapshot, finder, projects, parsed, unclaimed, .. } = self;
        let unclaimed = (!unclaimed.is_empty()).then_some(Gap::UnclaimedPages { files: unclaimed });
        let resolve = |(project, parsed): (&Project, ParsedProject)| {
            let pages = [parsed.externals].into_iter().chain(parsed.pages).collect();
            resolve::project(&Reader::new(snapshot, project), pages, describe(&parsed.files))
        };
        let read: Vec<ProjectNeeds> = projects.par_iter().zip(parsed).map(resolve).collect();
        let is_empty = |project: &ProjectNeeds| project.needs.iter().all(|need| need.is_external);
        let mut gaps = Vec::new();
        if !has_needs {
            let exported: Vec<_> = (finder.exports(&projects).iter())
                .map(|file| {
                    export::read(
                        snapshot,
                        &projects,
                        file,
                        &snapshot.large_text(file).map_err(|error| error.to_string())?,
                    )
                })
                .filter_map(|read| {
                    read.map_err(|message| gaps.push(Gap::Failure(GapKind::UnreadableFile, message))).ok()
                })
                .filter(|project| !project.needs.is_empty())
                .collect();
            if !exported.is_empty() {
                gaps.extend(finder.gaps);
                return Reading { projects: exported, gaps };
            }
        }
        // A folder that only holds shared settings, or that merely looked like a project, is none.
        let (all_empty, mut kept) = (read.iter().all(is_empty), Vec::new());
        for (project, needs) in projects.iter().zip(read) {
            if !is_empty(&needs)
                || !project.is_guess
                    && (all_empty
                        || needs.citations.iter().any(|cited| cited.kind == crate::needs::CitationKind::Reference))
            {
                kept.push(needs);
            } else if !project.is_guess {
                gaps.extend(needs.gaps);
            }
        }
        gaps.extend(finder.gaps.into_iter().chain(unclaimed));
        if !kept.is_empty() {
            gaps.extend_from_slice(snapshot.gaps());
        }
        Reading { projects: kept, gaps }
    }
}

fn parse(snapshot: &Snapshot, project: &Project, files: Vec<PageFile>, other: Option<&Sources>) -> ParsedProject {
    let reader = Reader::new(snapshot, project);
    let twin = other.and_then(|other| {
        Some((other.snapshot, &other.parsed[other.projects.iter().position(|twin| twin == project)?]))
    });
    let reuse = |theirs: &Snapshot, page: &Page| {
        page.inputs.iter().all(|input| is_same(input, snapshot, theirs)).then(|| page.clone())
    };
    let read_page = |file: &PageFile| {
        let known = twin.and_then(|(theirs, twin)| reuse(theirs, &twin.pages[twin.files.binary_search(file).ok()?]));
        known.unwrap_or_else(|| page::read(&reader, file))
    };
    let (pages, externals) = rayon::join(
        || files.par_iter().map(read_page).collect(),
        || twin.and_then(|(theirs, twin)| reuse(theirs, &twin.externals)).unwrap_or_else(|| page::externals(&reader)),
    );
    ParsedProject { files, pages, externals }
}

fn inputs(parsed: &[ParsedProject]) -> impl Iterator<Item = &Input> {
    parsed.iter().flat_map(|parsed| &parsed.pages).flat_map(|page| &page.inputs)
}

/// Those of `files` that define needs and that no page pulls in, sorted.
fn with_unread_needs(
    snapshot: &Snapshot,
    projects: &[Project],
    parsed: &[ParsedProject],
    files: Vec<String>,
) -> Vec<String> {
    let is_type = |name: &str| projects.iter().any(|project| project.schema.types.contains_key(name));
    let has_needs = |file: &String| snapshot.text(file).is_ok_and(|text| defines_needs(file, &text, &is_type));
    let mut files: BTreeSet<String> = files.into_par_iter().filter(has_needs).collect();
    for input in inputs(parsed) {
        if let Input::File(file) = input {
            files.remove(&**file);
        }
    }
    files.into_iter().collect()
}

/// Whether a need stands in `text` as markup, and not as an example in a code block.
fn defines_needs(file: &str, text: &str, is_type: &dyn Fn(&str) -> bool) -> bool {
    let is_rst = matches!(path::extension(file), "rst" | "rest");
    let (markup, sign) = if is_rst { (Markup::Rst, "::") } else { (Markup::Myst { colon_fences: true }, "{") };
    let mut found = false;
    if text.contains(sign) {
        let text = markup.prepare(text);
        each_need(markup, markup.body(&mut markup::lines(&text, 1)), is_type, 0, &mut |directive| {
            found |= is_type(directive.name) || !page::is_container(directive.name);
            Some(directive.body())
        });
    }
    found
}

fn is_same(input: &Input, one: &Snapshot, other: &Snapshot) -> bool {
    match input {
        Input::Folder(folder) => one.files_under(folder) == other.files_under(folder),
        Input::File(file) => match (one.identity(file), other.identity(file)) {
            (Some(one), Some(other)) => one == other,
            _ => match (one.large_text(file), other.large_text(file)) {
                (Ok(one), Ok(other)) => one == other,
                _ => one.raw(file).ok() == other.raw(file).ok(),
            },
        },
    }
}

fn describe(files: &[PageFile]) -> String {
    let markup = match files.iter().filter(|file| file.is_markdown).count() {
        0 => "RST",
        markdown if markdown == files.len() => "MyST",
        _ => "RST and MyST",
    };
    format!("{markup} sources ({})", text::count(files.len(), "file"))
}
