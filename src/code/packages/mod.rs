//! The packages of a workspace, and which of them depends on which.

mod cargo;
mod go;
mod gradle;
mod maven;
mod npm;
mod python;

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;

use super::paths;
use crate::source::{Gap, Snapshot, path};

/// A position in [`Packages::list`].
pub type PackageIndex = usize;

#[derive(Clone, Debug, Default)]
pub struct Package {
    pub name: String,
    pub folder: String,
    /// `Cargo`, `npm`, `Go`, `Maven`, `Gradle` or `Python`.
    pub ecosystem: &'static str,
    /// Its manifest makes it a library for a registry, so it has consumers that cannot be listed.
    pub is_published: bool,
    /// It builds a program or an image.
    pub is_deployable: bool,
    /// The packages of this workspace that name it as a dependency.
    pub dependents: Vec<PackageIndex>,
}

/// What one manifest file says.
#[derive(Default)]
struct Manifest {
    /// `None` in a file that only lists members.
    name: Option<String>,
    dependencies: Vec<String>,
    /// Globs of folders, from the manifest's own; `!` excludes. Empty unless it opens a workspace.
    members: Vec<String>,
    is_published: bool,
    is_deployable: bool,
}

/// A manifest to be read, and the files beside it.
struct Source<'a> {
    snapshot: &'a Snapshot,
    folder: &'a str,
    text: &'a str,
}

impl Source<'_> {
    fn has(&self, relative: &str) -> bool {
        let path = path::join(self.folder, relative);
        self.snapshot.contains(&path) || !self.snapshot.files_under(&path).is_empty()
    }
}

type Reader = fn(&Source) -> anyhow::Result<Manifest>;

const MANIFESTS: [(&str, &str, Reader); 11] = [
    ("Cargo.toml", "Cargo", cargo::read),
    ("package.json", "npm", npm::read),
    ("pnpm-workspace.yaml", "npm", npm::read_pnpm_workspace),
    ("go.mod", "Go", go::read),
    ("go.work", "Go", go::read_workspace),
    ("pom.xml", "Maven", maven::read),
    ("build.gradle", "Gradle", gradle::read),
    ("build.gradle.kts", "Gradle", gradle::read),
    ("pyproject.toml", "Python", python::read),
    ("setup.cfg", "Python", python::read_setup),
    ("setup.py", "Python", python::read_setup),
];

#[derive(Debug, Default)]
pub struct Packages {
    /// In the order of their manifests' paths.
    pub list: Vec<Package>,
    pub gaps: Vec<Gap>,
    by_folder: FxHashMap<String, PackageIndex>,
}

impl Packages {
    pub fn read(snapshot: &Snapshot) -> Self {
        let mut packages = Self::default();
        let manifests = manifests(snapshot, &mut packages.gaps);
        let workspaces: Vec<_> = (manifests.iter().filter(|(.., manifest)| !manifest.members.is_empty()))
            .map(|(folder, ecosystem, manifest)| (*folder, *ecosystem, Members::new(&manifest.members)))
            .collect();
        let mut dependencies = Vec::new();
        for (folder, ecosystem, manifest) in &manifests {
            let around = workspaces.iter().filter(|(_, kind, _)| kind == ecosystem);
            let listed = around.filter_map(|(root, _, members)| Some(members.has(path::below(root, folder)?)));
            // Outside the member list it is still a consumer, but no release of the workspace has it.
            let is_member = folder.is_empty() || listed.reduce(|a, b| a || b).unwrap_or(true);
            let Some(name) = manifest.name.clone() else { continue };
            if packages.list.last().is_some_and(|last| last.folder == *folder && last.ecosystem == *ecosystem) {
                continue;
            }
            let has_image = ["Dockerfile", "Procfile"].iter().any(|file| snapshot.contains(&path::join(folder, file)));
            dependencies.push(&manifest.dependencies);
            packages.add(Package {
                name,
                folder: folder.to_string(),
                ecosystem,
                is_published: manifest.is_published && is_member,
                is_deployable: manifest.is_deployable || has_image,
                dependents: Vec::new(),
            });
        }
        packages.link(&dependencies);
        packages
    }

    /// Where two share a folder, as a library and its lint tools do, the published one stands for it.
    fn add(&mut self, package: Package) {
        if package.is_published || !self.by_folder.contains_key(&package.folder) {
            self.by_folder.insert(package.folder.clone(), self.list.len());
        }
        self.list.push(package);
    }

    fn link(&mut self, dependencies: &[&Vec<String>]) {
        let key = |ecosystem, name: &str| (ecosystem, name.to_lowercase().replace(['_', '.'], "-"));
        let standing = |package: &Package| self.by_folder[&package.folder];
        let by_name: FxHashMap<_, _> =
            self.list.iter().map(|package| (key(package.ecosystem, &package.name), standing(package))).collect();
        let edges: BTreeSet<(PackageIndex, PackageIndex)> = (self.list.iter().zip(dependencies))
            .flat_map(|(user, names)| names.iter().map(move |name| (user, name)))
            .filter_map(|(user, name)| Some((*by_name.get(&key(user.ecosystem, name))?, standing(user))))
            .collect();
        for (used, user) in edges.into_iter().filter(|(used, user)| used != user) {
            self.list[used].dependents.push(user);
        }
    }

    /// The innermost package whose folder holds `file`.
    pub fn containing(&self, file: &str) -> Option<PackageIndex> {
        path::ancestors(path::parent(file)).find_map(|folder| self.by_folder.get(folder).copied())
    }

    /// `start` and the packages that depend on it, in at most `steps` steps.
    pub fn with_dependents(&self, start: &BTreeSet<PackageIndex>, steps: usize) -> BTreeSet<PackageIndex> {
        let (mut reached, mut frontier) = (start.clone(), Vec::from_iter(start.iter().copied()));
        for _ in 0..steps.min(self.list.len()) {
            let next = frontier.iter().flat_map(|index| &self.list[*index].dependents).copied();
            frontier = next.filter(|index| reached.insert(*index)).collect();
        }
        reached
    }
}

impl std::ops::Index<PackageIndex> for Packages {
    type Output = Package;

    fn index(&self, index: PackageIndex) -> &Package {
        &self.list[index]
    }
}

pub fn is_manifest(file: &str) -> bool {
    MANIFESTS.iter().any(|(name, ..)| *name == path::file_name(file))
}

/// Each with its folder and ecosystem.
fn manifests<'a>(snapshot: &'a Snapshot, gaps: &mut Vec<Gap>) -> Vec<(&'a str, &'static str, Manifest)> {
    let mut manifests = Vec::new();
    for file in snapshot.files() {
        let (folder, name) = (path::parent(file), path::file_name(file));
        let Some((_, ecosystem, read)) = MANIFESTS.iter().find(|known| known.0 == name) else { continue };
        if paths::is_sample_data(file) || paths::is_vendored(file) || paths::is_build_output(file) {
            continue;
        }
        match snapshot.text(file).map(|text| read(&Source { snapshot, folder, text: &text })) {
            Ok(Ok(manifest)) => manifests.push((folder, *ecosystem, manifest)),
            Ok(Err(error)) => {
                let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
                let message = format!("{file}: not a valid manifest ({cause}), so its package is unknown; correct it");
                gaps.push(Gap::new("invalid_manifest", message));
            }
            Err(error) => gaps.push(Gap::unreadable(&error)),
        }
    }
    manifests
}

struct Members {
    included: GlobSet,
    excluded: GlobSet,
}

impl Members {
    fn new(patterns: &[String]) -> Self {
        let set = |excluding: bool| {
            let chosen = patterns.iter().filter(|pattern| pattern.starts_with('!') == excluding);
            let folders = chosen.map(|pattern| path::join("", pattern.trim_start_matches('!')));
            let globs = folders.filter_map(|folder| GlobBuilder::new(&folder).literal_separator(true).build().ok());
            GlobSet::new(globs).unwrap_or_default()
        };
        Self { included: set(false), excluded: set(true) }
    }

    fn has(&self, folder: &str) -> bool {
        self.included.is_match(folder) && !self.excluded.is_match(folder)
    }
}

/// The strings of a JSON array; TOML and YAML are read into the same type.
fn strings(array: &serde_json::Value) -> Vec<String> {
    array.as_array().into_iter().flatten().filter_map(|item| Some(item.as_str()?.to_owned())).collect()
}

/// The `members` of a workspace table, less those that it has under `exclude`.
fn members(workspace: &serde_json::Value) -> Vec<String> {
    let excluded = strings(&workspace["exclude"]).into_iter().map(|folder| format!("!{folder}"));
    strings(&workspace["members"]).into_iter().chain(excluded).collect()
}

fn entries(table: &serde_json::Value) -> impl Iterator<Item = (&String, &serde_json::Value)> {
    table.as_object().into_iter().flatten()
}

#[cfg(test)]
mod tests;
