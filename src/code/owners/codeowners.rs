//! The CODEOWNERS file, as GitHub and as GitLab read it.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::source::search::{Pattern, compile};
use crate::source::{Gap, Snapshot, path};

/// GitHub never reads the last, and GitLab never the first. Of the others, the first that exists counts.
const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
static ASSUMED_HOST: std::sync::OnceLock<CodeHost> = std::sync::OnceLock::new();

/// `[Name]`, `^[Optional]` or `[Name][2]`, then the default owners.
static SECTION: Pattern = Pattern::new(|| compile(r"^\^?\[([^\]]+)\](?:\[[0-9]+\])?([ \t].*)?$"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CodeHost {
    GitHub,
    GitLab,
}

impl CodeHost {
    /// Says where this process runs, which the files of a mirrored repository cannot tell.
    pub fn assume(self) {
        ASSUMED_HOST.get_or_init(|| self);
    }
}

#[derive(Clone)]
struct OwnerRule {
    /// In lower case, since GitLab joins sections of one name.
    section: String,
    excludes: bool,
    owners: Vec<String>,
}

pub struct CodeOwners {
    globs: GlobSet,
    /// One for each glob, in the order of the file.
    rules: Vec<OwnerRule>,
}

impl CodeOwners {
    pub fn read(snapshot: &Snapshot, gaps: &mut Vec<Gap>) -> Option<Self> {
        let host = ASSUMED_HOST.get().copied();
        let runs_on_gitlab =
            || snapshot.exists(".gitlab-ci.yml") && snapshot.files_under(".github/workflows").is_empty();
        let first = |places: &[&'static str]| places.iter().copied().find(|place| snapshot.exists(place));
        let place = match host {
            Some(CodeHost::GitHub) => first(&PLACES[..3]),
            Some(CodeHost::GitLab) => first(&PLACES[1..]),
            None => runs_on_gitlab().then(|| first(&PLACES[1..])).flatten().or_else(|| first(&PLACES)),
        }?;
        let text = snapshot.text(place).map_err(|error| gaps.push(Gap::unreadable(&error))).ok()?;
        let has_sections = || text.lines().any(|line| line.contains('[') && SECTION.is_match(line.trim()));
        let is_gitlab = !place.starts_with(".github/")
            && (place.starts_with(".gitlab/") || snapshot.exists(".gitlab-ci.yml") || has_sections());
        Some(Self::parse(&text, host.unwrap_or(if is_gitlab { CodeHost::GitLab } else { CodeHost::GitHub })))
    }

    /// Lines that the host would not understand are skipped, as the host skips them.
    fn parse(text: &str, host: CodeHost) -> Self {
        let (mut globs, mut rules) = (GlobSetBuilder::new(), Vec::new());
        let (mut section, mut defaults) = (String::new(), Vec::new());
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(header) = (host == CodeHost::GitLab).then(|| SECTION.captures(line)).flatten() {
                section = header[1].to_lowercase();
                defaults = names(header.get(2).map_or("", |rest| rest.as_str()), host);
                continue;
            }
            let (pattern, rest) = split_pattern(line);
            let (excludes, pattern) = pattern.strip_prefix('!').map_or((false, pattern), |rest| (true, rest));
            if excludes && host == CodeHost::GitHub || pattern.len() > path::LONGEST_GLOB {
                continue;
            }
            let owners = Some(names(rest, host)).filter(|names| !names.is_empty()).unwrap_or_else(|| defaults.clone());
            for glob in globs_of(pattern, host) {
                if let Ok(glob) = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build() {
                    globs.add(glob);
                    rules.push(OwnerRule { section: section.clone(), excludes, owners: owners.clone() });
                }
            }
        }
        Self { globs: globs.build().unwrap_or_default(), rules }
    }

    /// The last match of each section; an exclusion holds for its whole section.
    pub fn owners(&self, file: &str) -> Vec<String> {
        let mut last: BTreeMap<&str, &OwnerRule> = BTreeMap::new();
        for rule in self.globs.matches(file).into_iter().map(|index| &self.rules[index]) {
            if !last.get(rule.section.as_str()).is_some_and(|earlier| earlier.excludes) {
                last.insert(&rule.section, rule);
            }
        }
        let mut owners = Vec::new();
        for owner in last.values().filter(|rule| !rule.excludes).flat_map(|rule| &rule.owners) {
            if !owners.contains(owner) {
                owners.push(owner.clone());
            }
        }
        owners
    }
}

/// The pattern ends at the first blank that no backslash escapes.
fn split_pattern(line: &str) -> (&str, &str) {
    let end = line.match_indices([' ', '\t']).find(|(at, _)| !line[..*at].ends_with('\\'));
    line.split_at(end.map_or(line.len(), |(at, _)| at))
}

/// GitLab has no comments after a rule, and takes every owner that it finds there.
fn names(text: &str, host: CodeHost) -> Vec<String> {
    let words = text.split_whitespace().take_while(|word| host == CodeHost::GitLab || !word.starts_with('#'));
    let bare = words.map(|word| word.trim_matches(['#', '(', ')', ',', ';', ':', '.']));
    bare.filter(|word| word.contains('@') && !word.ends_with('@')).map(str::to_owned).collect()
}

fn globs_of(pattern: &str, host: CodeHost) -> Vec<String> {
    let mut body = pattern.trim_matches('/').replace('{', r"\{").replace('}', r"\}");
    if host == CodeHost::GitHub {
        body = body.replace('[', r"\[").replace(']', r"\]");
    }
    let anchored = pattern.starts_with('/') || (host == CodeHost::GitHub && body.contains('/'));
    let glob = if anchored { body } else { format!("**/{body}") };
    match host {
        _ if pattern == "/" => vec!["**".to_owned()],
        _ if pattern.ends_with('/') => vec![format!("{glob}/**")],
        CodeHost::GitHub if !pattern.ends_with('*') => vec![format!("{glob}/**"), glob],
        _ => vec![glob],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn owners(place: &str, text: &str, file: &str) -> String {
        CodeOwners::read(&Snapshot::in_memory(&[(place, text)]), &mut Vec::new()).unwrap().owners(file).join(" ")
    }

    #[test]
    fn github_takes_the_last_match() {
        let text = "* @all\n*.js @js # not @this\ndocs/* @docs\napps/ @apps\n/build/logs @logs\n/apps/free\n\
                    !a.js @never\n/pages/[id].ts @pages\n/my\\ notes/ me@example.com\n";
        for (file, expected) in [
            ("x/y.c", "@all"),
            ("x/a.js", "@js"),
            ("docs/a.md", "@docs"),
            ("docs/deep/a.md", "@all"),
            ("x/docs/a.md", "@all"),
            ("x/apps/y/z", "@apps"),
            ("build/logs/a/b", "@logs"),
            ("apps/free/a", ""),
            ("pages/[id].ts", "@pages"),
            ("pages/i.ts", "@all"),
            ("my notes/a", "me@example.com"),
        ] {
            assert_eq!(owners(".github/CODEOWNERS", text, file), expected, "{file}");
        }
    }

    #[test]
    fn gitlab_adds_up_its_sections() {
        let text = "* @all\n!*.lock\n/a.lock @late\n[Docs][2] @writers\ndocs/\napi/README.md @api\n\
                    ^[Data] @dba\n*.sql\n[DOCS]\n/docs/legal/ @legal\n";
        for (file, expected) in [
            ("a.lock", ""),
            ("docs/a.md", "@all @writers"),
            ("x/api/README.md", "@all @api"),
            ("docs/a.sql", "@all @dba @writers"),
            ("docs/legal/a.md", "@all @legal"),
        ] {
            assert_eq!(owners("CODEOWNERS", text, file), expected, "{file}");
        }
    }

    #[test]
    fn a_pattern_longer_than_any_path_is_skipped() {
        let long = "/dir".repeat(50_000);
        assert_eq!(owners("CODEOWNERS", &format!("* @all\n{long} @long"), &long[1..]), "@all");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_last_catch_all_wins_whatever_precedes_it(junk in r"[a-cé/*\[\]{}\\ @#^\n]{0,80}") {
            for host in [CodeHost::GitHub, CodeHost::GitLab] {
                let owners = CodeOwners::parse(&format!("{junk}\n* @last"), host).owners("a/b");
                prop_assert!(owners.contains(&"@last".to_owned()));
            }
        }
    }
}
