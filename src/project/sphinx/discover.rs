//! Finds the projects of a workspace.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::conf_py::ConfPy;
use super::pages::is_markup;
use super::setup::Files;
use super::{Globs, PageFile, Project, bazel, ubproject};
use crate::project::settings::projects::Projects;
use crate::source::{Gap, GapKind, Snapshot, path};

const TOML: &str = "ubproject.toml";
/// Where builds leave a needs.json, which git usually ignores.
const BUILD_FOLDERS: [&str; 8] =
    ["", "_build/needs", "_build/html", "_build", "build/needs", "build/html", "build", "_build/json"];

pub struct Finder<'a> {
    snapshot: &'a Snapshot,
    excluded: Globs,
    pub gaps: Vec<Gap>,
}

impl<'a> Finder<'a> {
    pub fn new(snapshot: &'a Snapshot, settings: &Projects) -> Self {
        let mut gaps = Vec::new();
        // Only the other formats use these patterns, and their faults are told here with the rest.
        Globs::anchored(&settings.include, "knockon.toml", &mut gaps);
        Self { snapshot, excluded: Globs::anchored(&settings.exclude, "knockon.toml", &mut gaps), gaps }
    }

    /// The projects whose configuration speaks of sphinx-needs.
    pub fn configured(&mut self) -> Vec<Project> {
        let mut projects = Vec::new();
        let mut tomls = self.toml_files();
        let all_tomls = tomls.clone();
        for file in self.named("conf.py") {
            let beside = path::join(path::parent(file), TOML);
            let text = self.snapshot.text(file).map_err(|error| {
                // Many programs have a conf.py. Only that of a documentation folder is missed.
                if all_tomls.contains(&beside) || self.has_index(path::parent(file)) {
                    self.gaps.push(Gap::unreadable(&error));
                }
            });
            let Ok(text) = text else { continue };
            let uses_needs = ["sphinx_needs", "sphinxcontrib.needs", "\nneeds_types", "\nneeds_from_toml"]
                .iter()
                .any(|sign| text.contains(sign));
            let is_below_toml =
                || path::ancestors(path::parent(file)).any(|folder| all_tomls.contains(&path::join(folder, TOML)));
            if uses_needs || all_tomls.contains(&beside) || self.has_index(path::parent(file)) && is_below_toml() {
                projects.extend(self.with_conf(file, &text, &all_tomls, &mut tomls));
            }
        }
        for file in tomls {
            let mut gaps = Vec::new();
            let toml = ubproject::read(self.snapshot, &file, &mut gaps);
            let folder = source_folder(&file, &toml);
            let files = Files { conf: self.conf_in(&folder), toml: Some((file, toml)), gaps };
            projects.push(Project::of(self.snapshot, folder, files));
        }
        // Of two for one folder, the one that has a TOML file knows more.
        projects.sort_by_cached_key(|project| (project.source_folder.clone(), !project.origin.ends_with(".toml")));
        projects.dedup_by(|later, first| later.source_folder == first.source_folder);
        self.add_bazel(&mut projects);
        projects
    }

    /// Adds what Bazel builds to the project of that folder, which needs no configuration of its own.
    fn add_bazel(&self, projects: &mut Vec<Project>) {
        let files: Vec<&str> = bazel::BUILD_FILES.iter().flat_map(|name| self.named(name)).collect();
        let declared: Vec<_> = files.par_iter().filter_map(|file| bazel::docs(self.snapshot, file)).collect();
        for docs in declared.into_iter().filter(|docs| !self.excluded.covers(&docs.source_folder)) {
            let folder = docs.source_folder;
            let position =
                projects.binary_search_by(|project| project.source_folder.cmp(&folder)).unwrap_or_else(|at| {
                    let files = Files { conf: self.conf_in(&folder), ..Files::default() };
                    projects.insert(at, Project::of(self.snapshot, folder, files));
                    at
                });
            let project = &mut projects[position];
            if project.name.is_empty() {
                project.name = docs.name;
            }
            project.mounts.extend(docs.mounts);
            project.externals.extend(docs.externals);
            project.gaps.extend(docs.gaps);
        }
    }

    /// Those projects, and the ones that only their pages give away. `may_hold_needs` spares files a look.
    pub fn all(&mut self, may_hold_needs: &(dyn Fn(&str) -> bool + Sync)) -> (Vec<Project>, Vec<&'a str>) {
        let mut projects = self.configured();
        let conf_folders: BTreeSet<&str> = self.named("conf.py").into_iter().map(path::parent).collect();
        let conf_folder = |file| path::ancestors(path::parent(file)).find(|folder| conf_folders.contains(folder));
        let is_stray = |file: &&'a String| {
            matches!(path::extension(file), "rst" | "md")
                && !projects.iter().any(|project| project.covers(file))
                && (projects.is_empty() || conf_folder(file.as_str()).is_some())
                && !self.excluded.covers(file)
                && may_hold_needs(file)
                && self.snapshot.text(file).is_ok_and(|text| has_id_option(&text))
        };
        let strays: Vec<&str> = self.snapshot.files().par_iter().filter(is_stray).map(String::as_str).collect();
        let mut folders: BTreeSet<&str> = strays.iter().filter_map(|file| conf_folder(*file)).collect();
        if folders.is_empty() {
            let common = |folder: &&str| strays.iter().all(|file| path::below(folder, file).is_some());
            let above: Vec<&str> =
                strays.iter().take(1).flat_map(|file| path::ancestors(path::parent(file))).filter(common).collect();
            folders.extend(above.iter().rev().find(|folder| self.has_index(folder)).or(above.last()));
        }
        for folder in folders {
            let files = Files { conf: self.conf_in(folder), ..Files::default() };
            projects.push(Project { is_guess: true, ..Project::of(self.snapshot, folder.to_owned(), files) });
        }
        (projects, strays)
    }

    /// The documents of each project, and the RST and Markdown files that no project takes in or leaves out.
    pub fn pages(&mut self, projects: &[Project]) -> (Vec<Vec<PageFile>>, Vec<String>) {
        let mut unclaimed = Vec::new();
        let mut pages: Vec<_> =
            projects.iter().map(|project| self.own_pages(project, projects, &mut unclaimed)).collect();
        if projects.iter().any(|project| !project.mounts.is_empty()) {
            self.add_mounted(projects, &mut pages);
        }
        let is_outside = |file: &&String| {
            is_markup(file) && !projects.iter().any(|project| project.covers(file)) && !self.excluded.covers(file)
        };
        if !projects.is_empty() {
            unclaimed.extend(self.snapshot.files().iter().filter(is_outside).cloned());
        }
        (pages, unclaimed)
    }

    /// A page is read once. It stays with the project that has it, unless that one merely surrounds the one that mounts it.
    fn add_mounted(&mut self, projects: &[Project], pages: &mut [Vec<PageFile>]) {
        let mut readers = FxHashMap::default();
        for (index, pages) in pages.iter().enumerate() {
            readers.extend(pages.iter().map(|page| (page.file.clone(), index)));
        }
        for (index, project) in projects.iter().enumerate() {
            let surrounds = |other: &usize| {
                *other != index && path::below(&projects[*other].source_folder, &project.source_folder).is_some()
            };
            for page in project.mounted_pages(self.snapshot, &mut self.gaps) {
                if !self.excluded.covers(&page.file) && readers.get(&page.file).is_none_or(surrounds) {
                    readers.insert(page.file.clone(), index);
                    pages[index].push(page);
                }
            }
        }
        for (index, pages) in pages.iter_mut().enumerate() {
            pages.retain(|page| readers[&page.file] == index);
            pages.sort_unstable();
        }
    }

    /// The documents in the folder of `project`, without those of the projects that lie inside it.
    fn own_pages(&mut self, project: &Project, all: &[Project], unread: &mut Vec<String>) -> Vec<PageFile> {
        let folders = all.iter().map(|other| other.source_folder.as_str());
        let inner: Vec<&str> = folders
            .filter(|folder| *folder != project.source_folder && path::below(&project.source_folder, folder).is_some())
            .collect();
        let foreign =
            |file: &str| self.excluded.covers(file) || inner.iter().any(|folder| path::below(folder, file).is_some());
        project.pages(self.snapshot, &foreign, unread, &mut self.gaps)
    }

    /// The needs.json files to fall back on: one for each project, or else one for each top folder.
    pub fn exports(&self, projects: &[Project]) -> Vec<String> {
        let built = |folder: &str| {
            let mut candidates = BUILD_FOLDERS.iter().map(|build| path::join(&path::join(folder, build), "needs.json"));
            candidates.find(|file| !self.excluded.covers(file) && self.snapshot.exists(file))
        };
        let of_project = |project: &Project| {
            let named = project.export.clone().filter(|file| self.snapshot.exists(file));
            named.or_else(|| built(&project.source_folder)).or_else(|| built(path::parent(&project.source_folder)))
        };
        let mut found: BTreeSet<String> = projects.iter().filter_map(of_project).collect();
        if found.is_empty() {
            found.extend(["", "docs", "doc"].into_iter().find_map(built));
        }
        if found.is_empty() {
            let mut listed = self.named("needs.json");
            listed.dedup_by_key(|file| file.split('/').next());
            found.extend(listed.into_iter().map(str::to_owned));
        }
        found.into_iter().collect()
    }

    fn named(&self, name: &str) -> Vec<&'a str> {
        let files = self.snapshot.files().iter().map(String::as_str);
        files
            .filter(|file| file.ends_with(name) && path::file_name(file) == name && !self.excluded.covers(file))
            .collect()
    }

    fn conf_in(&self, folder: &str) -> Option<(String, ConfPy)> {
        let file = path::join(folder, "conf.py");
        let conf = ConfPy::read(self.snapshot, &file, &self.snapshot.text(&file).ok()?);
        Some((file, conf))
    }

    fn has_index(&self, folder: &str) -> bool {
        ["index.rst", "index.md"].iter().any(|name| self.snapshot.contains(&path::join(folder, name)))
    }

    /// Every `ubproject.toml`: listed, generated beside a `conf.py` or at the root, or named by a redirect.
    fn toml_files(&mut self) -> BTreeSet<String> {
        let mut files: BTreeSet<String> = self.named(TOML).into_iter().map(str::to_owned).collect();
        let likely =
            self.named("conf.py").into_iter().map(path::parent).chain([""]).map(|folder| path::join(folder, TOML));
        files.extend(likely.filter(|file| !self.excluded.covers(file) && self.snapshot.exists(file)));
        for redirect in self.named("ubproject.redirect.toml") {
            let table = ubproject::read(self.snapshot, redirect, &mut self.gaps);
            let Some(target) = table["path"].as_str().map(|target| path::join(path::parent(redirect), target)) else {
                continue;
            };
            let file = if path::extension(&target) == "toml" { target } else { path::join(&target, TOML) };
            match self.snapshot.text(&file) {
                _ if self.excluded.covers(&file) => {}
                Ok(_) => drop(files.insert(file)),
                Err(error) => {
                    self.gaps.push(Gap::Failure(GapKind::UnreadableFile, format!("{redirect} leads to {error}")))
                }
            }
        }
        files
    }

    /// The project of a `conf.py`, which takes its TOML file out of `unclaimed`.
    fn with_conf(
        &self,
        file: &str,
        text: &str,
        tomls: &BTreeSet<String>,
        unclaimed: &mut BTreeSet<String>,
    ) -> Option<Project> {
        let (folder, conf) = (path::parent(file), ConfPy::read(self.snapshot, file, text));
        if conf.values.keys().chain(&conf.unsure).all(|name| name != "extensions" && !name.starts_with("needs_"))
            && !tomls.contains(&path::join(folder, TOML))
        {
            return None;
        }
        let named = conf.get("needs_from_toml").as_str().map(|name| path::join(folder, name));
        // A file further up stands in where the types come from an extension that generates it.
        let reach = if conf.get("needs_types").is_null() { usize::MAX } else { 1 };
        let nearest =
            path::ancestors(folder).take(reach).map(|above| path::join(above, TOML)).find(|file| tomls.contains(file));
        let (mut gaps, mut source) = (Vec::new(), folder.to_owned());
        let toml = named.clone().or(nearest).map(|toml_file| {
            let toml = ubproject::read(self.snapshot, &toml_file, &mut gaps);
            if path::parent(&toml_file) == folder {
                source = source_folder(&toml_file, &toml);
            }
            if named.is_some() || source_folder(&toml_file, &toml) == source {
                unclaimed.remove(&toml_file);
            }
            (toml_file, toml)
        });
        Some(Project::of(self.snapshot, source, Files { conf: Some((file.to_owned(), conf)), toml, gaps }))
    }
}

fn source_folder(toml_file: &str, toml: &Value) -> String {
    path::join(path::parent(toml_file), toml["project"]["srcdir"].as_str().unwrap_or("."))
}

/// Whether a line is an `:id:` option, as every need in a project without readable types has one.
fn has_id_option(text: &str) -> bool {
    let starts_line = |at: usize| text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
    memchr::memmem::find_iter(text.as_bytes(), ":id:").any(starts_line) || text.contains("\n---\nid: ")
}
