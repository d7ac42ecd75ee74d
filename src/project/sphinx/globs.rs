//! Glob patterns in the two dialects that projects use.

use globset::{GlobBuilder, GlobSet};

use crate::source::{Gap, GapKind, path};

#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    /// Patterns that start at the top folder.
    pub fn anchored(patterns: &[String], origin: &str, gaps: &mut Vec<Gap>) -> Self {
        let globs = patterns.iter().filter_map(|pattern| {
            let bare = pattern.trim_start_matches("./").trim_matches('/');
            let built = match bare.len() {
                ..=path::LONGEST_GLOB => {
                    GlobBuilder::new(bare).literal_separator(true).build().map_err(|error| error.to_string())
                }
                _ => Err(format!("a glob is longer than {} bytes", path::LONGEST_GLOB)),
            };
            let gap =
                |error| Gap::Failure(GapKind::InvalidConfiguration, format!("{origin}: {error}; correct the pattern"));
            built.map_err(|error| gaps.push(gap(error))).ok()
        });
        Self(GlobSet::new(globs.collect::<Vec<_>>()).unwrap_or_default())
    }

    /// As in `.gitignore`: a pattern without a slash matches at any depth.
    pub fn floating(patterns: &[String], origin: &str, gaps: &mut Vec<Gap>) -> Self {
        let float = |pattern: &String| match pattern.trim_end_matches('/') {
            bare if bare.contains('/') => bare.to_owned(),
            bare => format!("**/{bare}"),
        };
        Self::anchored(&patterns.iter().map(float).collect::<Vec<_>>(), origin, gaps)
    }

    /// As Sphinx reads them: `**` is any text, so `**/x` needs a folder above `x`, and `a**` crosses folders.
    pub fn sphinx(patterns: &[String], origin: &str, gaps: &mut Vec<Gap>) -> Self {
        // Without `literal_separator`, a `*` is Sphinx's `**`; a pattern with both kinds is matched by segments.
        let translate = |pattern: &String| {
            let literal = pattern.replace('{', "[{]").replace('}', "[}]");
            let crossing = literal.replace("**", "*/**/*");
            let mut spellings = vec![literal.replace("**", "*"), crossing];
            if let Some((first, rest)) = literal.split_once("**").filter(|(_, rest)| rest.contains("**")) {
                spellings.push(format!("{first}*{}", rest.replace("**", "*/**/*")));
                spellings.push(format!("{first}*/**/*{}", rest.replace("**", "*")));
            }
            spellings.dedup();
            spellings
        };
        Self::anchored(&patterns.iter().flat_map(translate).collect::<Vec<_>>(), origin, gaps)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, file: &str) -> bool {
        !self.is_empty() && self.0.is_match(file)
    }

    /// Whether a pattern matches `file` or a folder above it.
    pub fn covers(&self, file: &str) -> bool {
        !self.is_empty() && path::ancestors(file).any(|part| !part.is_empty() && self.0.is_match(part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_longer_than_any_path_is_a_gap() {
        let mut gaps = Vec::new();
        let globs = Globs::floating(&["a".into(), "dir".repeat(50_000)], "conf.py", &mut gaps);
        assert!(globs.covers("a/b.rst"));
        assert_eq!(gaps[0].failure().unwrap(), "conf.py: a glob is longer than 4096 bytes; correct the pattern");
    }

    #[test]
    fn sphinx_patterns_start_at_the_source_root() {
        let globs = |pattern: &str| Globs::sphinx(&[pattern.to_owned()], "conf.py", &mut Vec::new());
        assert!(globs("**/x/**").covers("a/x/b/c.rst") && globs("**/x/**").covers("a/b/x/c.rst"));
        assert!(!globs("**/x/**").covers("x/c.rst"));
        assert!(globs("*.rst").covers("a.rst") && !globs("*.rst").covers("a/b.rst"));
        assert!(globs("**.old.rst").covers("a/b/c.old.rst") && globs("**.old.rst").covers("c.old.rst"));
        assert!(globs("_build").covers("_build/a.rst") && !globs("_build").covers("a/_build/a.rst"));
    }
}
