//! Finds the results of a test in the source, although each runner names tests in its own way.

use rustc_hash::FxHashMap;

use super::{Case, TestOutcome};
use crate::code::markers::TestLink;
use crate::source::path;

/// The cases of one test run, each with the files that it may come from.
pub struct Results<'a> {
    pub cases: &'a [Case],
    /// Empty where a case does not tell.
    files: Vec<Vec<&'a str>>,
    by_last_word: FxHashMap<&'a str, Vec<usize>>,
    by_file: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Results<'a> {
    pub fn new(cases: &'a [Case], test_files: impl IntoIterator<Item = &'a str>) -> Self {
        let mut by_key: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        test_files
            .into_iter()
            .for_each(|file| by_key.entry(module_path(file).pop().unwrap_or_default()).or_default().push(file));
        let mut located: FxHashMap<(&str, Vec<&str>), Vec<&str>> = FxHashMap::default();
        let mut results =
            Self { cases, files: Vec::new(), by_last_word: FxHashMap::default(), by_file: FxHashMap::default() };
        for (index, case) in cases.iter().enumerate() {
            let files = located
                .entry((&case.file, place_of(case)))
                .or_insert_with_key(|(file, place)| locate(file, place, &by_key));
            files.iter().for_each(|file| results.by_file.entry(file).or_default().push(index));
            results.files.push(files.clone());
            for word in spellings(&case.name).filter_map(|name| words(name).pop()) {
                results.by_last_word.entry(word).or_default().push(index);
            }
        }
        results
    }

    /// The files that the case at `index` may come from.
    pub fn files_of(&self, index: usize) -> &[&'a str] {
        &self.files[index]
    }

    /// The positions of the cases that are runs of the tests under a marker.
    pub fn of(&self, link: &TestLink) -> Vec<usize> {
        let file = &*link.marker.file;
        let mut found: Vec<usize> = link.names.iter().flat_map(|name| self.named(file, name)).collect();
        let from_file = self.by_file.get(file).into_iter().flatten().copied();
        // In Go a case tells its package, not its file.
        let covers_file = link.symbol.is_none() && !file.ends_with(".go");
        let did_not_load = |case: &Case| {
            case.outcome == TestOutcome::Failed && case.class.is_empty() && case.name.ends_with(path::stem(file))
        };
        found.extend(
            from_file.filter(|index| covers_file && self.files[*index].len() == 1 || did_not_load(&self.cases[*index])),
        );
        found.sort_unstable();
        found.dedup();
        found
    }

    fn named(&self, file: &str, name: &str) -> Vec<usize> {
        // The tests of a crate's root file have no module in their names.
        let is_crate_root = matches!(path::file_name(file), "lib.rs" | "main.rs");
        // A module that matches no file of the workspace is still not this one.
        let names_module = |case: &Case| {
            file.ends_with(".py")
                && segments(&case.class).any(|part| part.starts_with("test_") || part.ends_with("_test"))
        };
        let may_be_in_file = |index: &usize| {
            self.files[*index].is_empty() && !names_module(&self.cases[*index])
                || self.files[*index].contains(&file)
                || is_crate_root && self.cases[*index].name == name
        };
        // `it.each` fills in a title's placeholders.
        if let Some((fixed, _)) = name.split_once(['%', '$']).filter(|(fixed, _)| !words(fixed).is_empty()) {
            let fixed = words(fixed);
            let has_title =
                |index: &usize| words(&self.cases[*index].name).windows(fixed.len()).any(|part| part == fixed);
            return (0..self.cases.len()).filter(may_be_in_file).filter(has_title).collect();
        }
        let wanted = words(name);
        let candidates = wanted.last().and_then(|last| self.by_last_word.get(last)).into_iter().flatten().copied();
        candidates.filter(may_be_in_file).filter(|index| is_run_of(&self.cases[*index], &wanted, file)).collect()
    }
}

fn words(name: &str) -> Vec<&str> {
    name.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty()).collect()
}

/// A case's name as it is, and without each kind of suffix for parameters and subtests.
fn spellings(name: &str) -> impl Iterator<Item = &str> {
    let cut = ["[", "(", "/", "::case_"].into_iter().filter_map(|suffix| Some(name.split_once(suffix)?.0));
    std::iter::once(name).chain(cut)
}

fn is_run_of(case: &Case, wanted: &[&str], file: &str) -> bool {
    // A typed GoogleTest suite is `Suite/0`.
    let class = case
        .class
        .rsplit_once('/')
        .filter(|(_, last)| last.parse::<u32>().is_ok())
        .map_or(case.class.as_str(), |(class, _)| class);
    spellings(&case.name).any(|name| {
        [class, &case.suite].into_iter().any(|holder| {
            let all = [words(holder), words(name)].concat();
            // In Python a method is not the function of the same name.
            let is_method = |before: &[&str]| {
                file.ends_with(".py") && before.last().is_some_and(|last| last.starts_with(char::is_uppercase))
            };
            (holder == class || !file.ends_with(".py"))
                && all.strip_suffix(wanted).is_some_and(|before| !is_method(before))
        })
    })
}

fn segments(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', ':', '/', '\\', '$']).filter(|segment| !segment.is_empty())
}

/// The parts of a file's path that a runner would put in the names of its tests.
fn module_path(file: &str) -> Vec<&str> {
    let without_extension =
        if file.ends_with(".go") { path::parent(file) } else { file.rsplit_once('.').map_or(file, |(stem, _)| stem) };
    let is_silent = |segment: &&str| file.ends_with(".rs") && matches!(*segment, "src" | "mod" | "lib" | "main");
    segments(without_extension).filter(|segment| !is_silent(segment)).collect()
}

/// The segments that say where a case comes from: its class, and the modules in its name.
fn place_of(case: &Case) -> Vec<&str> {
    let modules = case
        .name
        .rsplit_once("::")
        .map_or(if case.class.is_empty() { case.name.as_str() } else { "" }, |(modules, _)| modules);
    segments(&case.class).chain(segments(modules)).collect()
}

/// The test files whose paths have the longest end in common with what a case says.
fn locate<'a>(stated: &str, place: &[&str], by_key: &FxHashMap<&str, Vec<&'a str>>) -> Vec<&'a str> {
    let stated = module_path(stated);
    let best = |place: &[&str]| {
        let mut scored: Vec<(usize, &str)> = Vec::new();
        for (at, segment) in place.iter().enumerate() {
            let shared = |file| {
                module_path(file).iter().rev().zip(place[..=at].iter().rev()).take_while(|(a, b)| a == b).count()
            };
            scored.extend(by_key.get(segment).into_iter().flatten().map(|file| (shared(file), *file)));
        }
        let most = scored.iter().map(|(shared, _)| *shared).max();
        let mut files: Vec<&str> =
            scored.into_iter().filter(|(shared, _)| Some(*shared) == most).map(|(_, file)| file).collect();
        files.sort_unstable();
        files.dedup();
        files
    };
    let mut files = best(&stated);
    files.retain(|file| module_path(file).last() == stated.last());
    if files.is_empty() { best(place) } else { files }
}
