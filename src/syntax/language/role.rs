//! What a file is for, as far as its path tells: a test, prose, a migration, someone else's code.
//!
//! Every analysis asks [`FileRole`], so that they all agree on a file.

use std::sync::LazyLock;

use super::{Language, Layer, unparsed};
use crate::project::manifests;
use crate::source::path;
use crate::source::search::{Pattern, compile, lists};

const TEST_FOLDERS: &str = "test tests __tests__ spec testing e2e unittest unittests unit_tests unit_test \
    integration_tests integration-tests testdata __mocks__ androidTest";
const VENDORED_FOLDERS: &str = "vendor vendored _vendor third_party third-party thirdparty 3rdparty";
const INSTALLED_FOLDERS: &str = "node_modules bower_components site-packages .venv venv .tox .yarn";
const GENERATED_FOLDERS: &str = "generated __generated__ _generated generated-sources";
const GENERATED_ENDINGS: &str = ".min.js .min.css .js.map .css.map _pb2.py _pb2.pyi _pb2_grpc.py .pb.go .pb.cc .pb.h \
    _gen.go _generated.go _generated.h .generated.ts .lock -lock.json -lock.yaml go.sum";
const DOCUMENT_EXTENSIONS: &str = "rst rest md mdx markdown adoc txt tex po pot sdoc sgra trlc rsl reqif reqifz";
const DOCUMENT_FOLDERS: &str = "doc docs documentation";
const DOCUMENT_NAMES: &str = "README LICENSE LICENCE COPYING NOTICE AUTHORS CHANGELOG";
/// Names that only tools give.
const TOOL_FOLDERS: &str = "_build __pycache__ CMakeFiles .next .gradle .doctrees htmlcov";
/// Names that people also give to packages, as in `src/build/` or `com/acme/target/`.
const OUTPUT_FOLDERS: &str = "build dist target out";
const SOURCE_FOLDERS: &str = "src source lib include internal pkg cmd tools scripts";

/// The suffixes of further source code, for which no gap says that we do not parse it.
const OTHER_CODE: &str = "sh fs m mm erl clj ada s S asm v sv vhd st pyx";

/// The role of a path. A file may have several, as a vendored test has.
#[derive(Clone, Copy)]
pub struct FileRole<'a> {
    file: &'a str,
}

impl<'a> FileRole<'a> {
    /// `file` is a workspace path; one that ends with `/` stands for any file in that folder.
    pub fn of(file: &'a str) -> Self {
        // The name of another checkout's folder says nothing of its files.
        let inside = file
            .strip_prefix("../")
            .map(|rest| rest.trim_start_matches("../"))
            .map(|rest| rest.split_once('/').map_or(rest, |(_, inside)| inside));
        Self { file: inside.unwrap_or(file) }
    }

    fn folders(self) -> impl Iterator<Item = &'a str> {
        let mut rest = Some(path::parent(self.file));
        std::iter::from_fn(move || {
            let (folders, end) = (rest?, rest?.bytes().position(|byte| byte == b'/'));
            rest = end.map(|end| &folders[end + 1..]);
            Some(&folders[..end.unwrap_or(folders.len())])
        })
    }

    fn is_below(self, names: &str) -> bool {
        self.folders().any(|folder| lists(names, folder))
    }

    /// A test, or a helper or data that lies among the tests.
    pub fn is_test(self) -> bool {
        let is_of_a_kind = |folder: &str| folder.strip_prefix("tests").is_some_and(|kind| kind.starts_with(['-', '_']));
        self.is_below(TEST_FOLDERS)
            || self.folders().any(is_of_a_kind)
            || self.is_named_as_test()
            || path::file_name(self.file) == "conftest.py"
    }

    /// A source file with a name that test runners look for: `test_a.py`, `a_test.go`, `a.spec.ts`, `ATest.java`.
    pub fn is_named_as_test(self) -> bool {
        let Some(language) = Language::of(self.file) else { return false };
        let (stem, has_specs) = (path::stem(self.file), language.conventions.calls_tests_specs);
        let mut words = stem.split(['_', '-', '.']);
        let (first, last) = (words.next().unwrap_or_default(), words.next_back());
        let is_test_word = |word: &str| ["test", "tests", "unittest"].contains(&word);
        is_test_word(first)
            || last.is_some_and(|last| is_test_word(last) || has_specs && ["spec", "cy"].contains(&last))
            || ["Test", "Tests", "TestCase"].iter().any(|end| stem.ends_with(end))
            || stem.strip_suffix("IT").is_some_and(|rest| rest.ends_with(char::is_lowercase))
            || stem.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase)) && !has_specs
    }

    /// Whether a test runner would pick the file up, given whether its content looks like tests.
    pub(super) fn holds_tests(self, has_test_code: impl FnOnce() -> bool) -> bool {
        // `commands/test.py` is a feature.
        let is_plain_word = path::stem(self.file) == "test" && !self.is_below(TEST_FOLDERS);
        self.is_named_as_test() && !is_plain_word
            || self.is_test() && path::file_name(self.file) != "conftest.py" && has_test_code()
    }

    /// A program's text, in any language that we know of.
    pub fn is_source_code(self) -> bool {
        Language::of(self.file).is_some() || unparsed::is_program(self.file)
    }

    /// What a package manager put there.
    pub fn is_installed(self) -> bool {
        self.is_below(INSTALLED_FOLDERS)
    }

    /// The input of a test, which may be a whole project of its own.
    pub fn is_sample_data(self) -> bool {
        self.is_below("fixtures __fixtures__ testdata test_data") || self.file.contains("src/test/resources/")
    }

    /// Someone else's code, copied in.
    pub fn is_vendored(self) -> bool {
        self.is_below(VENDORED_FOLDERS) || self.is_installed()
    }

    /// Written by a tool and committed, as lock files are.
    pub fn is_generated(self) -> bool {
        static ENDINGS: LazyLock<Vec<&str>> = LazyLock::new(|| GENERATED_ENDINGS.split(' ').collect());
        self.is_below(GENERATED_FOLDERS) || ENDINGS.iter().any(|end| self.file.ends_with(end))
    }

    /// What a build leaves behind, where no ignore file hides it.
    pub fn is_build_output(self) -> bool {
        let is_tool_folder = |folder: &str| {
            lists(TOOL_FOLDERS, folder)
                || folder.starts_with("cmake-build-")
                || folder.starts_with("bazel-")
                || folder.ends_with(".egg-info")
        };
        let mut above_sources =
            self.folders().take_while(|folder| !lists(SOURCE_FOLDERS, folder) && !lists(TEST_FOLDERS, folder));
        above_sources.any(|folder| lists(OUTPUT_FOLDERS, folder)) || self.folders().any(is_tool_folder)
    }

    /// Examples, pictures, and what others wrote or a build left.
    pub fn is_aside(self) -> bool {
        static ASIDE: Pattern = Pattern::new(|| {
            compile(
                r"^(?:[^/]+/){0,2}(?:examples?|samples?|bench(?:es|marks?)?|fixtures|fuzz)/|\.(?:png|jpe?g|gif|svg|ico|webp|woff2?|ttf|pdf)$",
            )
        });
        ASIDE.is_match(self.file) || self.is_vendored() || self.is_build_output()
    }

    /// Prose, and whatever else lies in a documentation folder and is no source code.
    pub fn is_documentation(self) -> bool {
        let name = path::file_name(self.file);
        let configures = name == "CMakeLists.txt"
            || name.ends_with(".txt") && (name.contains("requirements") || name.contains("constraints"));
        lists(DOCUMENT_EXTENSIONS, path::extension(name)) && !configures
            || lists(DOCUMENT_NAMES, name)
            || self.is_below(DOCUMENT_FOLDERS) && (Language::of(name).is_none() || name == "conf.py")
    }

    /// Documentation that only people read: no description of an API, and no list of requirements.
    pub fn is_prose(self) -> bool {
        self.is_documentation() && !self.describes_api() && !manifests::is_requirements(self.file)
    }

    /// A schema or a description of an API, which is often kept with the documentation.
    pub(super) fn describes_api(self) -> bool {
        static NAME: Pattern =
            Pattern::new(|| compile(r"(?i)(?:openapi|swagger|(?:^|/)api|schema)[^/]*\.(?:json|ya?ml)$|\.proto$"));
        matches!(path::extension(self.file), "json" | "yaml" | "yml" | "proto") && NAME.is_match(self.file)
    }

    /// A record of the past, such as a changelog or an archived page, which stays as it is.
    pub fn is_chronicle(self) -> bool {
        let name = path::stem(self.file).to_lowercase();
        let is_named_so =
            ["changelog", "changes", "history", "news", "release"].iter().any(|start| name.starts_with(start))
                || name.ends_with("announcement");
        (is_named_so || self.is_below("releases changelog .changeset release-notes archive archived archives"))
            && (self.is_documentation() || path::extension(self.file).is_empty())
    }

    /// A step of a database migration, by the naming rules of the usual tools.
    pub fn is_migration(self) -> bool {
        static PATH: Pattern = Pattern::new(|| {
            compile(
                r"(?i)(?:^|/)(?:(?:migrations?|migrate|alembic|db/changelog)/(?:.*/)?(?:[^/]*\d[^/]*\.\w+|[^/]*\.sql)|V\d[\d_.]*__\w+\.sql)$",
            )
        });
        PATH.is_match(self.file)
    }

    /// A script or a setting that serves the development, and never runs in production.
    pub fn is_tooling(self) -> bool {
        static TOOLING: Pattern = Pattern::new(|| {
            compile(
                r"(?-u)(?:^|/)(?:(?:build\.rs|noxfile\.py|[gm](?:radle|vn)w(?:\.\w+)?|CODEOWNERS|[\w-]+\.conf(?:ig)?\.[cm]?[jt]s)$|gradle/)|^(?:scripts?|tools|hack|ci)/",
            )
        });
        let is_hidden = self.file.split('/').any(|part| part.starts_with('.') && !part.starts_with(".en"));
        (is_hidden || TOOLING.is_match(self.file)) && !self.file.contains("/app.config.")
    }

    /// A file that configures a program when it runs. Those of build tools and editors are left out.
    pub fn is_configuration(self) -> bool {
        static NAME: Pattern = Pattern::new(|| {
            compile(
                r"(?xi) (?:^|/) (?: \.env(?:\.[\w.-]+)? | [\w.-]+\.env )$
            | (?:^|/) (?: (?:configs?|conf|settings|etc)/(?:[^/]+/)?[^/.][^/]*
                | (?:[a-z]\w*[_-])?(?:config|configuration|settings|params|parameters) (?:[._-][\w.-]+)?
                | (?:app|service|server|production|prod|staging|development)
                | (?:application|appsettings|bootstrap|defaults|values) (?:[._-][\w.-]+)?
            ) \.(?:ya?ml|json|toml|ini|cfg|conf|properties) (?:\.(?:example|sample|dist|template))?$",
            )
        });
        NAME.is_match(self.file) && !path::parent(self.file).split('/').any(|folder| folder.starts_with('.'))
    }

    /// The architectural layer.
    pub fn layer(self) -> Layer {
        let file = self.file;
        match Layer::by_name(file) {
            _ if self.is_test() => Layer::Tests,
            _ if manifests::is_requirements(file) || manifests::is_lock_file(file) => Layer::Build,
            _ if self.is_prose() => Layer::Documentation,
            _ if self.is_documentation() && self.describes_api() => Layer::Api,
            _ if self.is_tooling() => Layer::Build,
            layer => layer,
        }
    }

    /// Whether anything says that the file takes part in the product, and is not just of no known kind.
    pub fn is_known_to_run(self) -> bool {
        static RUNTIME: Pattern = Pattern::new(|| {
            compile(
                r"(?i)(?:^|/)(?:src|k8s|kubernetes|helm|charts|deploy\w*|infra\w*|terraform|migrations?)/|\.tf$|openapi|swagger|schema",
            )
        });
        match self.layer() {
            layer if Language::of(self.file).is_some() => layer.is_product(),
            Layer::Configuration => self.is_configuration() || RUNTIME.is_match(self.file),
            Layer::Core => unparsed::is_program(self.file) || lists(OTHER_CODE, path::extension(self.file)),
            layer => layer.is_product(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_told_apart() {
        let check = |rule: fn(FileRole<'static>) -> bool, yes: &'static str, no: &'static str| {
            yes.split(' ').for_each(|file| assert!(rule(FileRole::of(file)), "{file}"));
            no.split(' ').for_each(|file| assert!(!rule(FileRole::of(file)), "{file}"));
        };
        check(
            FileRole::is_test,
            "a/test_b.py b_test.go x/a.spec.ts ATest.java tests/util.c a-test.cc",
            "contest.py latest.rs a_spec.py UNIT.java",
        );
        check(
            FileRole::is_documentation,
            "README docs/a.png a/b.rst docs/conf.py",
            "CMakeLists.txt requirements-dev.txt docs/src/a.c",
        );
        check(
            FileRole::is_build_output,
            "build/a.c web/dist/a.js docs/_build/a.html",
            "src/build/a.py build.rs src/main/java/target/A.java",
        );
        check(FileRole::is_generated, "Cargo.lock a/b_pb2.py", "a/generator.py");
        check(FileRole::is_vendored, "third_party/a.c", "src/vendors.py");
    }
}
