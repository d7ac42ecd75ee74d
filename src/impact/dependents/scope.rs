//! How far a map looks: which packages it follows, and which tests stand nearest to a file.

use std::collections::BTreeSet;

use super::Map;
use crate::code::imports::ImportGraph;
use crate::code::packages::{PackageIndex, Packages};
use crate::source::path;
use crate::workspace::references::Subject;

const MOST_TESTS: usize = 5;

/// The packages of the subjects with those that depend on them; `None` if a subject lies in none.
pub fn packages_to_follow(packages: &Packages, subjects: &[Subject], steps: usize) -> Option<BTreeSet<PackageIndex>> {
    let homes = subjects.iter().map(|subject| packages.containing(subject.file.as_deref()?));
    Some(packages.with_dependents(&homes.collect::<Option<_>>()?, steps))
}

/// The package at the root also holds whatever belongs to no other, so it is never left out.
pub fn is_followed(packages: &Packages, followed: Option<&BTreeSet<PackageIndex>>, file: &str) -> bool {
    let is_in =
        |(followed, package): (&BTreeSet<_>, _)| followed.contains(&package) || packages[package].folder.is_empty();
    followed.zip(packages.containing(file)).is_none_or(is_in)
}

/// The tests that reach `file` in the fewest imports, those that are named after it first.
pub fn nearest_tests(imports: &ImportGraph, file: &str) -> Vec<String> {
    let (mut seen, mut level) = (BTreeSet::from([file]), vec![file]);
    while !level.is_empty() {
        let mut tests: Vec<&str> = level.iter().copied().filter(|file| imports.is_test(file)).collect();
        if !tests.is_empty() {
            tests.sort_by_key(|test| (!test.contains(path::stem(file)), *test));
            return tests.into_iter().take(MOST_TESTS).map(str::to_owned).collect();
        }
        let importers = level.iter().flat_map(|file| imports.importers_of(file)).map(|edge| &*edge.from);
        level = importers.filter(|importer| seen.insert(importer)).collect();
    }
    Vec::new()
}

impl Map {
    /// The names of the packages that were followed, and of the others.
    pub fn package_names(&self) -> (Vec<&str>, Vec<&str>) {
        let Some(followed) = &self.followed else { return Default::default() };
        let packages = self.packages.list.iter().enumerate();
        let (inside, outside): (Vec<_>, Vec<_>) = packages.partition(|(index, _)| followed.contains(index));
        let outside = outside.into_iter().filter(|(_, package)| !package.folder.is_empty());
        (
            inside.into_iter().map(|(_, package)| &package.name[..]).collect(),
            outside.map(|(_, package)| &package.name[..]).collect(),
        )
    }
}
