//! Which documents a StrictDoc project has, by the literals in its configuration.

use std::collections::BTreeMap;

use regex::RegexSet;

use crate::needs::read::samples::{Provenance, SearchArea};
use crate::source::search::{Pattern, compile};
use crate::source::{Gap, GapKind, Snapshot, data, path};

/// The newer one comes last, and so wins.
const FILE_NAMES: [&str; 2] = ["strictdoc.toml", "strictdoc_config.py"];
const KEYS: [&str; 2] = ["include_doc_paths", "exclude_doc_paths"];

/// A folder with a configuration.
pub struct DocumentRoot {
    pub folder: String,
    pub provenance: Provenance,
    pub gaps: Vec<Gap>,
    included: RegexSet,
    excluded: RegexSet,
}

impl DocumentRoot {
    /// By their folders.
    pub fn all(snapshot: &Snapshot, area: &SearchArea) -> BTreeMap<String, Self> {
        let files =
            snapshot.files().iter().filter(|file| FILE_NAMES.contains(&path::file_name(file)) && area.covers(file));
        files.map(|file| (path::parent(file).to_owned(), Self::read(snapshot, file, area))).collect()
    }

    fn read(snapshot: &Snapshot, file: &str, area: &SearchArea) -> Self {
        let mut gaps = Vec::new();
        let text = snapshot.text(file).map_err(|error| gaps.push(Gap::unreadable(&error))).unwrap_or_default();
        let mut fail = |kind, cause: String| gaps.push(Gap::Failure(kind, format!("{file}: {cause}")));
        let lists = if path::extension(file) == "toml" {
            let invalid =
                |cause| fail(GapKind::InvalidConfiguration, format!("{cause}, so every document is read; correct it"));
            let table = data::parse(file, &text).map_err(invalid).unwrap_or_default();
            KEYS.map(|key| table.at(&["project", key]).texts().map(str::to_owned).collect())
        } else {
            KEYS.map(|key| {
                python_list(&text, key).unwrap_or_else(|| {
                    let cause = format!("`{key}` is computed, so it is not applied; write it as a list of strings");
                    fail(GapKind::DynamicConfiguration, cause);
                    Vec::new()
                })
            })
        };
        if text.lines().any(|line| line.trim_start().starts_with("source_nodes")) {
            fail(
                GapKind::GeneratedNeeds,
                "the nodes that `source_nodes` takes from comments are not read; move them into a document".into(),
            );
        }
        let [included, excluded] =
            lists.map(|masks| RegexSet::new(masks.iter().map(|mask| pattern_of(mask))).unwrap_or_default());
        Self { folder: path::parent(file).to_owned(), provenance: area.provenance(file), gaps, included, excluded }
    }

    /// Whether `include_doc_paths` has `file`.
    pub fn names(&self, file: &str) -> bool {
        path::below(&self.folder, file).is_some_and(|rest| self.included.is_match(rest))
    }

    pub fn takes(&self, file: &str) -> bool {
        let is_excluded = path::below(&self.folder, file)
            .is_some_and(|rest| path::ancestors(rest).any(|part| self.excluded.is_match(part)));
        (self.included.is_empty() || self.names(file)) && !is_excluded
    }
}

/// The strings that the Python `text` gives to `key`. `None` if it gives anything else.
fn python_list(text: &str, key: &str) -> Option<Vec<String>> {
    static LIST: Pattern =
        Pattern::new(|| compile(r#"^\s*(?:None|\[(?:[\s,]|#.*\n|r?"[^"\n]*"|r?'[^'\n]*')*\])[ \t]*(?:[,)#\n]|$)"#));
    static STRING: Pattern = Pattern::new(|| compile(r#"#.*|"([^"\n]*)"|'([^'\n]*)'"#));
    let is_code = |at: usize| !text[..at].rsplit('\n').next().unwrap_or_default().contains('#');
    let mut values = text
        .match_indices(key)
        .filter(|(at, _)| is_code(*at))
        .filter_map(|(at, _)| text[at + key.len()..].trim_start().strip_prefix('='));
    let Some(value) = values.next() else { return Some(Vec::new()) };
    let strings = STRING.captures_iter(LIST.find(value)?.as_str());
    Some(strings.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned())).collect())
}

/// A mask matches at any depth unless it starts with a slash, and a folder stands for what it holds.
fn pattern_of(mask: &str) -> String {
    let mask = mask.replace('\\', "/");
    let body = regex::escape(mask.trim_matches('/')).replace(r"\*\*", ".*").replace(r"\*", "[^/]*");
    format!(
        "^{}{body}{}$",
        if mask.starts_with('/') { "" } else { "(?:.*/)?" },
        if mask.ends_with('*') { "" } else { "(?:/.*)?" }
    )
}
