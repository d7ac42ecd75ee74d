//! The files that code names by a literal path, in any language.

use super::resolver::{FileIndex, Targets, nearest};
use super::{EdgeKind, FileRole, Layer};
use crate::source::path;
use crate::source::search::{Pattern, compile};
use crate::syntax::SourceFile;

const LONGEST_PATH: usize = 256;
/// A larger folder is a corpus, and an edge to each of its files from each test would swamp the graph.
const MOST_FILES: usize = 1000;

/// One string, or several that are joined to a path. A placeholder has become `*`.
struct PathLiteral {
    offset: usize,
    path: String,
}

/// Adds the files that `source` names. Tests may also name them by a pattern, by a folder or by the end of their path.
pub fn add<'a>(source: &SourceFile, files: &FileIndex<'a>, targets: &mut Targets<'a>) {
    let literals = literals(source);
    if literals.is_empty() {
        return;
    }
    let (file, is_test) = (source.path(), source.role().is_test());
    let inline_tests = if targets.is_test && !is_test { source.text().find("#[cfg(test)]") } else { None };
    let mut folders = Vec::new();
    for literal in literals {
        let is_inline = inline_tests.is_some_and(|start| start < literal.offset);
        let named = match is_test || is_inline {
            true => literal.named_by_test(source, files, &mut folders),
            false => Vec::from_iter(literal.named_by_product(source, files)),
        };
        let kind = if is_inline { EdgeKind::Fixture } else { EdgeKind::Resource };
        named.into_iter().filter(|named| *named != file).for_each(|named| targets.file(literal.offset, named, kind));
    }
    for (offset, folder) in folders {
        let kind = if is_test { EdgeKind::Resource } else { EdgeKind::Fixture };
        let members = files.snapshot.files_under(&folder);
        // One that names some files of a folder, or only offers it to the tests, is not taken to read them all.
        let reads_all =
            targets.is_test && !targets.written.iter().any(|(_, named, _)| path::below(&folder, named).is_some());
        for member in members.iter().filter(|member| is_test_data(member)) {
            if reads_all { targets.file(offset, member, kind) } else { targets.unless_named.push((member, kind)) }
        }
    }
}

fn literals(source: &SourceFile) -> Vec<PathLiteral> {
    static PLACEHOLDER: Pattern = Pattern::new(|| compile(r"\$?\{[^{}]*\}|%\w"));
    let (text, mut found) = (source.text(), Vec::<PathLiteral>::new());
    let is_imported = |at: usize| {
        let next = source.imports().get(source.imports().partition_point(|import| import.statement.end <= at));
        next.is_some_and(|import| import.statement.start <= at)
    };
    // Where the last literal ends, and the path that it would carry on.
    let mut last: Option<(usize, String)> = None;
    for region in source.regions().iter().filter(|region| !region.is_comment && region.bytes.len() < LONGEST_PATH) {
        let written = text.get(region.inside()).unwrap_or_default().trim_start_matches("classpath:");
        if written.is_empty()
            || is_imported(region.bytes.start)
            || written.bytes().any(|byte| matches!(byte, b' ' | b'\n' | b':' | b'"'))
        {
            continue;
        }
        let own = if written.contains(['{', '%']) {
            PLACEHOLDER.replace_all(written, "*").into_owned()
        } else {
            written.to_owned()
        };
        let joins = |(end, start): &(usize, String)| {
            let between = text[*end..region.bytes.start].trim_end_matches(['f', 'r']).trim();
            path::extension(start).is_empty()
                && start.len() < LONGEST_PATH
                && matches!(between, "/" | "," | ").join(" | ").resolve(" | ") /")
        };
        let path = match last.take().filter(joins) {
            Some((_, start)) => {
                found.pop();
                format!("{start}/{own}")
            }
            None => own,
        };
        last = Some((region.bytes.end, path.clone()));
        found.push(PathLiteral { offset: region.bytes.start, path });
    }
    found
}

impl PathLiteral {
    /// The path, and its ends: the strings before a name may have been other arguments.
    fn ends(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(self.path.trim_start_matches('/')), |rest| Some(rest.split_once('/')?.1))
    }

    /// Whether the code before it in its statement and line matches.
    fn follows(&self, source: &SourceFile, pattern: &Pattern) -> bool {
        let start = source.line_bytes(source.line_at(self.offset)).start.max(self.offset.saturating_sub(LONGEST_PATH));
        source.text()[source.text().ceil_char_boundary(start)..self.offset]
            .rsplit(';')
            .next()
            .is_some_and(|before| pattern.is_match(before))
    }

    /// The file at this path from the folder of `source` or one above it, where a program is likely to be started.
    fn exact<'a>(&self, source: &SourceFile, files: &FileIndex<'a>) -> Option<&'a str> {
        static RUNS_IT: Pattern = Pattern::new(|| {
            compile(r"__dirname|__file__|import\.meta|Worker\(|URL\(|fork\(|require\.resolve|executable")
        });
        static IS_PASSED: Pattern = Pattern::new(|| compile(r"(?:^|[(\[{,/:]|[^=!]=)\s*[fr]?$"));
        static IS_TEMPORARY: Pattern = Pattern::new(|| compile(r"(?i)tmp|temp(?:file|_?dir|_?path)"));
        let (written, home) = (self.path.trim_start_matches('/'), path::parent(source.path()));
        let named = path::ancestors(home).find_map(|folder| files.at(folder, written))?;
        let role = FileRole::of(named);
        let is_meant = match role.is_source_code() && !role.is_sample_data() {
            true => {
                self.follows(source, &RUNS_IT)
                    || source.role().is_test() && written.contains('/') && !written.starts_with('.')
            }
            // A bare `package.json` or `README.md` is usually one that the code makes, or looks for elsewhere.
            false if written.contains('/') => true,
            false => {
                role.layer() != Layer::Build
                    && (is_test_data(named) || !role.is_test() && !matches!(path::extension(named), "" | "md" | "rst"))
                    && self.follows(source, &IS_PASSED)
            }
        };
        (is_meant && !self.follows(source, &IS_TEMPORARY)).then_some(named)
    }

    /// The file on Java's class path.
    fn resource<'a>(&self, source: &SourceFile, files: &FileIndex<'a>) -> Option<&'a str> {
        let mut candidates = files.ending_with(self.path.trim_start_matches('/'));
        candidates.retain(|file| source.path().ends_with(".java") && file.contains("/resources/"));
        nearest(source.path(), &candidates)
    }

    fn named_by_product<'a>(&self, source: &SourceFile, files: &FileIndex<'a>) -> Option<&'a str> {
        files.named(path::file_name(&self.path)).first().filter(|_| !path::extension(&self.path).is_empty())?;
        self.exact(source, files)
            .or_else(|| self.resource(source, files))
            .filter(|named| !FileRole::of(named).is_test())
    }

    /// `folders` gets the folder of test data that it names.
    fn named_by_test<'a>(
        &self,
        source: &SourceFile,
        files: &FileIndex<'a>,
        folders: &mut Vec<(usize, String)>,
    ) -> Vec<&'a str> {
        static MAKES_A_PATH: Pattern = Pattern::new(|| compile(r"(?i)path|dir|file|glob|join|resource|/ *$"));
        let homes = || {
            path::ancestors(path::parent(source.path()))
                .map(|folder| path::join(folder, self.path.trim_start_matches('/')))
        };
        let is_path = self.path.contains('/') || self.path == "testdata" || self.follows(source, &MAKES_A_PATH);
        if let Some((fixed, _)) = self.path.split_once('*') {
            let matching = |pattern: String| {
                Some(files.matching(&pattern)).filter(|found| (1..=MOST_FILES).contains(&found.len()))
            };
            let is_placed = path::parent(fixed).contains(char::is_alphanumeric);
            let found = is_placed.then(|| homes().find_map(matching)).flatten().unwrap_or_default();
            return found
                .into_iter()
                .filter(|file| {
                    is_test_data(file) || !FileRole::of(file).is_source_code() && self.follows(source, &MAKES_A_PATH)
                })
                .collect();
        }
        if files.named(path::file_name(&self.path)).is_empty() {
            let holds_data = |folder: &String| {
                let is_above = path::below(folder, source.path()).is_some();
                !is_above
                    && files.has_folder(folder)
                    && (FileRole::of(folder).is_test() || FileRole::of(&format!("{folder}/")).is_sample_data())
                    && is_data_folder(files, folder)
            };
            folders.extend(is_path.then(|| homes().find(holds_data)).flatten().map(|folder| (self.offset, folder)));
            return Vec::new();
        }
        if !is_path && !self.path.contains('.') {
            return Vec::new();
        }
        if let Some(named) = self.exact(source, files).or_else(|| self.resource(source, files)) {
            return vec![named];
        }
        // The folder is in a variable, so any test data of that name may be meant, unless one is nearest.
        let among_data = |end| Vec::from_iter(files.ending_with(end).into_iter().filter(|file| is_test_data(file)));
        let candidates = self.ends().map(among_data).find(|found| !found.is_empty()).unwrap_or_default();
        const MOST_NAMESAKES: usize = 3;
        let is_common = candidates.len() > MOST_NAMESAKES;
        nearest(source.path(), &candidates)
            .map_or(if is_common { Vec::new() } else { candidates.clone() }, |one| vec![one])
    }
}

/// Whether `file` lies among the tests and is no code of theirs.
fn is_test_data(file: &str) -> bool {
    let role = FileRole::of(file);
    role.is_sample_data()
        || role.is_test()
            && !role.is_source_code()
            && Layer::by_name(file) != Layer::Build
            && path::stem(file) != "README"
}

/// Whether `folder` has files, and is no folder of modules that a test puts on its search path.
fn is_data_folder(files: &FileIndex, folder: &str) -> bool {
    let members = files.snapshot.files_under(folder);
    let is_module =
        |file: &String| path::parent(file) == folder && FileRole::of(file).is_source_code() && !is_test_data(file);
    (1..=MOST_FILES).contains(&members.len()) && !members.iter().any(is_module)
}
