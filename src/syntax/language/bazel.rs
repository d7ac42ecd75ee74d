//! The names under which Bazel's `cc_library` rules offer their headers.

use super::resolver::FileIndex;
use crate::source::path;
use crate::source::search::{Pattern, compile};
use crate::syntax::lexer;

/// Each start of an include, with the folder that the rest of it is found in.
pub struct VirtualIncludes(Vec<(String, String)>);

impl VirtualIncludes {
    pub fn read(files: &FileIndex) -> Self {
        let builds = ["BUILD", "BUILD.bazel"].into_iter().flat_map(|name| files.named(name));
        let texts = builds.filter_map(|file| Some((path::parent(file), files.snapshot.text(file).ok()?)));
        let of_file = |(package, text): (&str, std::sync::Arc<String>)| {
            let code = super::unparsed::lexicon("BUILD")
                .map(|lexicon| lexer::without_comments(&text, lexicon))
                .unwrap_or_default();
            code.split("\n)").flat_map(|rule| of_rule(package, rule)).collect::<Vec<_>>()
        };
        Self(texts.filter(|(_, text)| text.contains("include")).flat_map(of_file).collect())
    }

    /// The headers that `name` may mean.
    pub fn find<'a>(&self, name: &str, files: &FileIndex<'a>) -> Vec<&'a str> {
        crate::source::text::sorted(
            self.0.iter().filter_map(|(prefix, folder)| files.at(folder, path::below(prefix, name)?)),
        )
    }
}

fn of_rule(package: &str, rule: &str) -> Vec<(String, String)> {
    static ATTRIBUTE: Pattern =
        Pattern::new(|| compile(r#"\b(include_prefix|strip_include_prefix|includes)\s*=\s*("[^"]*"|\[[^\]]*\])"#));
    let values = |name: &'static str| {
        let found =
            ATTRIBUTE.captures_iter(rule).filter(move |found| &found[1] == name).filter_map(|found| found.get(2));
        found.flat_map(|written| written.as_str().split('"').skip(1).step_by(2))
    };
    // A path that starts with a slash starts at the top of the repository, and any other at the package.
    let folder = |written: &str| {
        written.strip_prefix('/').map_or_else(|| path::join(package, written), |rest| path::join("", rest))
    };
    let (prefix, stripped) = (values("include_prefix").next(), values("strip_include_prefix").next());
    let renamed =
        prefix.or(stripped).map(|_| (path::join("", prefix.unwrap_or_default()), folder(stripped.unwrap_or("."))));
    values("includes").map(|written| (String::new(), folder(written))).chain(renamed).collect()
}
