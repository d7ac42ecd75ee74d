//! The packages of a workspace, and which of them depends on which.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;

use crate::project::manifests;
use crate::project::manifests::{Ecosystem, Manifest};
use crate::source::{Gap, Snapshot, path};
use crate::syntax::FileRole;

/// A position in [`Packages::list`].
pub type PackageIndex = usize;

/// A package that a manifest of the workspace declares.
#[derive(Clone, Debug)]
pub struct Package {
    pub name: String,
    pub folder: String,
    ecosystem: Ecosystem,
    /// Its manifest makes it a library for a registry, so it has consumers that cannot be listed.
    pub is_published: bool,
    /// It builds a program or an image.
    pub is_deployable: bool,
    /// The packages of this workspace that name it as a dependency.
    pub dependents: Vec<PackageIndex>,
}

/// All packages of a snapshot.
#[derive(Debug, Default)]
pub struct Packages {
    /// In the order of their manifests' paths.
    pub list: Vec<Package>,
    pub gaps: Vec<Gap>,
    by_folder: FxHashMap<String, PackageIndex>,
}

impl Packages {
    /// Reads every manifest that is neither a sample, vendored nor built.
    pub fn read(snapshot: &Snapshot) -> Self {
        let mut packages = Self::default();
        let manifests = read_manifests(snapshot, &mut packages.gaps);
        let workspaces: Vec<_> = (manifests.iter().filter(|(.., manifest)| !manifest.members.is_empty()))
            .map(|(folder, ecosystem, manifest)| (*folder, *ecosystem, MemberPatterns::new(&manifest.members)))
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
            dependencies.push(&manifest.uses);
            packages.add(Package {
                name,
                folder: folder.to_string(),
                ecosystem: *ecosystem,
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

/// Each with its folder and ecosystem.
fn read_manifests<'a>(snapshot: &'a Snapshot, gaps: &mut Vec<Gap>) -> Vec<(&'a str, Ecosystem, Manifest)> {
    let mut manifests = Vec::new();
    for file in snapshot.files() {
        let Some(ecosystem) = manifests::ecosystem_of(file).filter(|_| manifests::is_manifest(file)) else { continue };
        if FileRole::of(file).is_sample_data()
            || FileRole::of(file).is_vendored()
            || FileRole::of(file).is_build_output()
        {
            continue;
        }
        match snapshot.text(file).map(|text| Manifest::read(snapshot, file, &text)) {
            Ok(Ok(manifest)) => manifests.push((path::parent(file), ecosystem, manifest)),
            Ok(Err(cause)) => gaps.push(Gap::invalid_manifest(file, &cause)),
            Err(error) => gaps.push(Gap::unreadable(&error)),
        }
    }
    manifests
}

struct MemberPatterns {
    included: GlobSet,
    excluded: GlobSet,
}

impl MemberPatterns {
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

#[cfg(test)]
mod tests;
