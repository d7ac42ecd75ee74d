//! The source files of the test programs that CMake and Bazel build, for reports with one case for a whole program.

use globset::Glob;
use rustc_hash::FxHashMap;

use super::Case;
use crate::code::SourceFiles;
use crate::source::path;
use crate::source::search::{Pattern, compile};
use crate::syntax::FileRole;
use crate::syntax::language::resolver::path_glob;

/// What one name in a report runs.
#[derive(Clone, Default)]
pub(super) struct Program {
    pub sources: Vec<String>,
    /// The value of `--gtest_filter`; empty if it runs every test.
    filter: String,
}

impl Program {
    pub fn runs(&self, test: &str) -> bool {
        let (wanted, unwanted) = self.filter.split_once('-').unwrap_or((&self.filter, ""));
        let has = |patterns: &str| {
            patterns
                .split(':')
                .filter_map(|pattern| Glob::new(pattern).ok())
                .any(|glob| glob.compile_matcher().is_match(test))
        };
        self.filter.is_empty() || (wanted.is_empty() || has(wanted)) && !has(unwanted)
    }
}

/// By the name of a CTest test, or the path of a Bazel target.
#[derive(Default)]
pub struct Programs(FxHashMap<String, Program>);

impl Programs {
    /// Reads the build files only if one of `cases` may be a program.
    pub fn read<'c>(files: &SourceFiles, mut cases: impl Iterator<Item = &'c Case>) -> Self {
        let (mut programs, mut tests) = (Self::default(), Vec::new());
        if cases.any(|case| name_of(case).is_some()) {
            for file in files.files() {
                match path::file_name(file) {
                    "CMakeLists.txt" => programs.add_cmake(files, file, &mut tests),
                    "BUILD" | "BUILD.bazel" => programs.add_bazel(files, file),
                    _ => {}
                }
            }
        }
        let run = |(name, target, filter): (String, String, String)| {
            Some((name, Program { filter, ..programs.0.get(&target)?.clone() }))
        };
        let tests: Vec<_> = tests.into_iter().filter_map(run).collect();
        programs.0.extend(tests);
        programs
    }

    pub(super) fn of(&self, case: &Case) -> Option<&Program> {
        self.0.get(&case.name).filter(|_| case.class == case.name).or_else(|| self.0.get(&name_of(case)?))
    }

    fn add(&mut self, name: String, files: &SourceFiles, folder: &str, written: &str) {
        let place = path::join(folder, written);
        let sources = &mut self.0.entry(name).or_default().sources;
        if files.contains(&place) {
            sources.push(place);
        } else if let Some(glob) = path_glob(&place) {
            sources.extend(files.files_under(folder).iter().filter(|file| glob.is_match(file)).cloned());
        }
    }

    /// Any command that takes a name and source files counts, since projects wrap `add_executable` in their own.
    /// `tests` gets the name, the target and the filter of each `add_test`.
    fn add_cmake(&mut self, files: &SourceFiles, file: &str, tests: &mut Vec<(String, String, String)>) {
        static COMMAND: Pattern = Pattern::new(|| compile(r"(\w+)\s*\(([^()]*)\)"));
        static VARIABLE: Pattern = Pattern::new(|| compile(r"\$\{(\w+)\}"));
        const LONGEST_VALUE: usize = 1 << 16;
        let here = ["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR", "CMAKE_CURRENT_BINARY_DIR"];
        let mut variables: FxHashMap<String, String> =
            here.iter().map(|name| (name.to_string(), ".".to_owned())).collect();
        for command in COMMAND.captures_iter(files.file_or_empty(file).without_comments()) {
            let arguments = VARIABLE.replace_all(&command[2], |name: &regex::Captures| {
                variables
                    .get(&name[1])
                    .filter(|value| value.len() < LONGEST_VALUE)
                    .cloned()
                    .unwrap_or_else(|| name[0].to_owned())
            });
            let words: Vec<&str> = arguments
                .split_whitespace()
                .map(|word| word.trim_matches('"'))
                .filter(|word| !matches!(*word, "NAME" | "COMMAND" | "TARGET"))
                .collect();
            match (command[1].to_lowercase().as_str(), &words[..]) {
                ("project", [name, ..]) => _ = variables.insert("PROJECT_NAME".into(), name.to_string()),
                ("set", [name, values @ ..]) | ("file", ["GLOB" | "GLOB_RECURSE", name, values @ ..]) => {
                    _ = variables.insert(name.to_string(), values.join(" "))
                }
                ("list", ["APPEND", name, values @ ..]) => {
                    *variables.entry(name.to_string()).or_default() += &format!(" {}", values.join(" "))
                }
                ("add_test", [name, program, options @ ..]) => {
                    let target = program.trim_end_matches('>').rsplit([':', '/']).next().unwrap_or_default();
                    let filter =
                        options.iter().find_map(|option| option.strip_prefix("--gtest_filter=")).unwrap_or_default();
                    tests.push((name.to_string(), target.to_owned(), filter.trim_matches('"').to_owned()));
                }
                (_, [name, rest @ ..]) => {
                    for source in rest.iter().filter(|word| FileRole::of(word).is_source_code()) {
                        self.add(name.to_string(), files, path::parent(file), source);
                    }
                }
                _ => {}
            }
        }
    }

    fn add_bazel(&mut self, files: &SourceFiles, file: &str) {
        static ATTRIBUTE: Pattern =
            Pattern::new(|| compile(r#"\bname\s*=\s*["']([^"']+)|\bsrcs\s*=[^\[=]*\[([^\]]*)"#));
        static RULE: Pattern = Pattern::new(|| compile(r"(?m)^[\w.]+\("));
        let folder = path::parent(file);
        for rule in RULE.split(files.file_or_empty(file).without_comments()) {
            let attribute =
                |group| ATTRIBUTE.captures_iter(rule).find_map(|found| found.get(group)).map(|found| found.as_str());
            let Some((name, sources)) = attribute(1).zip(attribute(2)) else { continue };
            for source in sources.split(['"', '\'']).skip(1).step_by(2) {
                self.add(path::join(folder, name), files, folder, source.trim_start_matches(':'));
            }
        }
    }
}

/// The name of the program, if `case` may stand for one: CTest repeats it as the class, and Bazel gives none.
fn name_of(case: &Case) -> Option<String> {
    static SHARD: Pattern = Pattern::new(|| compile(r"(?:\.exe)?(?:_shard_\d+/\d+)?$"));
    let name = || SHARD.replace(case.name.trim_start_matches(['.', '/', ':']), "").replace(':', "/");
    (case.class.is_empty() || case.class == case.name).then(name)
}
