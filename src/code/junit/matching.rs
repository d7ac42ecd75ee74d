//! Finds the results of a test in the source, although each runner names tests in its own way.
//!
//! Some cases are not named after a test:
//!
//! - CTest's `Prefix/Suite.Test/VALUE` and `Suite.Test<TYPE>`: That test.
//! - A whole program: CTest's `add_test`, a Bazel target or shard that crashed: Each test in its sources that has no
//!   result of its own and passes its `--gtest_filter`. `CMakeLists.txt` or `BUILD` gives the sources.
//! - A Python or Java method under a class that inherits it: The test in the base class.
//! - A failed set-up: no name, the name of the class, `initializationError`, `setUpClass`, `TestMain`: Each test of
//!   that class, file or Go package.

use rustc_hash::FxHashMap;

use super::programs::Program;
use super::{Case, Programs, TestOutcome};
use crate::code::markers::TestLink;
use crate::source::search::{Pattern, compile, lists};
use crate::source::{path, text};

/// The cases of one test run, each with the files that it may come from.
pub struct Results<'a> {
    pub cases: &'a [Case],
    /// Empty where a case does not tell.
    files: Vec<Vec<&'a str>>,
    by_last_word: FxHashMap<&'a str, Vec<usize>>,
    by_file: FxHashMap<&'a str, Vec<usize>>,
    /// The cases that stand for a whole program, by its source files.
    by_source: FxHashMap<&'a str, Vec<(usize, &'a Program)>>,
    /// The cases that say that a class or a file failed before or after its tests.
    failed_set_ups: Vec<usize>,
}

impl<'a> Results<'a> {
    pub fn new(cases: &'a [Case], test_files: impl IntoIterator<Item = &'a str>, programs: &'a Programs) -> Self {
        let mut by_key: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        test_files
            .into_iter()
            .for_each(|file| by_key.entry(module_path(file).pop().unwrap_or_default()).or_default().push(file));
        let mut located: FxHashMap<(&str, Vec<&str>), Vec<&str>> = FxHashMap::default();
        let mut results = Self {
            cases,
            files: Vec::new(),
            by_last_word: FxHashMap::default(),
            by_file: FxHashMap::default(),
            by_source: FxHashMap::default(),
            failed_set_ups: Vec::new(),
        };
        for (index, case) in cases.iter().enumerate() {
            let files = located
                .entry((&case.file, place_of(case)))
                .or_insert_with_key(|(file, place)| locate(file, place, &by_key));
            files.iter().for_each(|file| results.by_file.entry(file).or_default().push(index));
            results.files.push(files.clone());
            if let Some(program) = programs.of(case) {
                program
                    .sources
                    .iter()
                    .for_each(|source| results.by_source.entry(source).or_default().push((index, program)));
            }
            results.failed_set_ups.extend(is_failed_set_up(case).then_some(index));
            for word in last_words(case) {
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
        // In Go a case tells its package, not its file.
        let covers_file = link.symbol.is_none() && !file.ends_with(".go");
        let is_covered = |index: &usize| {
            // A class also runs the tests that it inherits.
            let is_of_class = |class: &String| {
                class.starts_with(char::is_uppercase) && words(&self.cases[*index].class).ends_with(&words(class))
            };
            covers_file && self.files[*index].len() == 1
                || link.symbol.as_ref().is_some_and(|symbol| !link.names.contains(symbol) && is_of_class(symbol))
        };
        let in_file = self.by_file.get(file).into_iter().flatten().copied().filter(is_covered);
        text::sorted(self.by_name(link).into_iter().chain(in_file))
    }

    /// Those of them that name one of its tests, or the class, file or program that holds it.
    pub fn by_name(&self, link: &TestLink) -> Vec<usize> {
        let file = &*link.marker.file;
        let own =
            link.names.iter().map(String::as_str).chain(link.names.is_empty().then_some("")).map(|name| (file, name));
        let inherited = link.inherited.iter().map(|(file, name)| (file.as_str(), name.as_str()));
        own.chain(inherited).flat_map(|(file, name)| self.runs(file, name)).collect()
    }

    /// The files that may hold the test of the case at `index`, and the words that its name may end with.
    pub fn clues(&self, index: usize) -> (Vec<&'a str>, Vec<&'a str>) {
        let built = self.by_source.iter().filter(|(_, runs)| runs.iter().any(|(other, _)| *other == index));
        let case = &self.cases[index];
        (
            built.map(|(file, _)| *file).chain(self.files[index].iter().copied()).collect(),
            last_words(case).chain(holder(case).pop()).collect(),
        )
    }

    fn runs(&self, file: &str, name: &str) -> Vec<usize> {
        let mut found = self.named(file, name);
        let programs = self.by_source.get(file).map_or(&[][..], Vec::as_slice);
        // A test's own result says more than that of its program.
        if found.is_empty() {
            found.extend(programs.iter().filter(|(_, program)| program.runs(name)).map(|(index, _)| index));
        }
        let sets_it_up = |index: &&usize| {
            let (holder, own, files) = (holder(&self.cases[**index]), words(name), &self.files[**index]);
            let stem = words(path::stem(file));
            match holder.iter().rposition(|word| stem.last() == Some(word)) {
                _ if programs.iter().any(|(program, _)| program == *index) => false,
                Some(at) if files.contains(&file) => {
                    holder[at + 1..].iter().all(|word| own.contains(word) || *word == path::extension(file))
                }
                _ if file.ends_with(".go") => files.contains(&file),
                _ => {
                    (files.is_empty() || files.contains(&file))
                        && own.iter().rev().skip(1).any(|word| holder.last() == Some(word))
                }
            }
        };
        found.extend(self.failed_set_ups.iter().filter(sets_it_up));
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

/// The words that the name of the test of `case` may end with.
fn last_words(case: &Case) -> impl Iterator<Item = &str> {
    spellings(&case.name).filter_map(|name| words(name).pop()).chain(ctest_name(case).map(|[_, test]| test))
}

/// The suite and the test in CTest's `Prefix/Suite.Test/VALUE`, `Suite.Test<TYPE>` and `Suite/0.Test`.
fn ctest_name(case: &Case) -> Option<[&str; 2]> {
    static NAME: Pattern = Pattern::new(|| compile(r"^[\w./*:-]*?(\w+)(?:/[\d*]+)?\.(\w+)(?:[/<]|$)"));
    Some(NAME.captures(Some(&case.name).filter(|name| **name == case.class)?)?.extract().1)
}

/// Whether `case` is no test, and reports that what holds some could not be loaded, set up or torn down.
fn is_failed_set_up(case: &Case) -> bool {
    const NAMES: &str =
        "initializationError executionError classMethod setUpClass tearDownClass setUpModule tearDownModule TestMain";
    let first = case.name.split([' ', '(']).next().unwrap_or_default();
    let is_simple_name = first.starts_with(char::is_uppercase) && case.class.rsplit('.').next() == Some(first);
    let is_like_class = case.class.is_empty() || case.class == case.name || is_simple_name;
    case.outcome == TestOutcome::Failed
        && (first.is_empty() || lists(NAMES, first) || is_like_class && first == case.name)
}

/// The words that name the class or the file of a failed set-up.
fn holder(case: &Case) -> Vec<&str> {
    // unittest writes `setUpClass (module.Class)`.
    let name = case.name.split_once('(').map_or(case.name.as_str(), |(_, class)| class);
    [&case.class, name, &case.suite].into_iter().map(words).find(|words| !words.is_empty()).unwrap_or_default()
}

fn is_run_of(case: &Case, wanted: &[&str], file: &str) -> bool {
    if ctest_name(case).is_some_and(|name| name == wanted) {
        return true;
    }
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
