//! Which files of a project are its documents.

use std::sync::Arc;

use serde_json::Value;

use super::conf_py::ConfPy;
use super::{Globs, Project, entries, strings};
use crate::source::{Gap, Snapshot, path};

/// Ignored folders with these names, or a leading dot, hold tools and their output.
const TOOL_FOLDERS: [&str; 9] =
    ["_build", "build", "dist", "target", "venv", "env", "site-packages", "__pycache__", "_sources"];

pub(super) fn is_tool_folder(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("bazel-") || TOOL_FOLDERS.contains(&name)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageFile {
    pub docname: Arc<str>,
    pub is_markdown: bool,
    pub file: Arc<str>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Selection {
    /// Each suffix, and whether it is Markdown.
    suffixes: Vec<(String, bool)>,
    sphinx_include: Vec<String>,
    sphinx_exclude: Vec<String>,
    /// The globs of `ubproject.toml`, which may start at its folder.
    include: Vec<String>,
    exclude: Vec<String>,
    toml_folder: String,
    reads_ignored: bool,
}

impl Selection {
    /// The document that `file` is, if it has a suffix of the project. `shown` is its path from the source folder.
    pub(super) fn page(&self, file: &str, shown: &str) -> Option<PageFile> {
        self.suffixes.iter().find_map(|(suffix, is_markdown)| {
            Some(PageFile {
                docname: shown.strip_suffix(suffix.as_str())?.into(),
                is_markdown: *is_markdown,
                file: file.into(),
            })
        })
    }

    pub(super) fn of(conf: Option<&ConfPy>, toml: &Value, toml_folder: &str, myst: bool) -> Self {
        let setting = |name| conf.map_or(&Value::Null, |conf| conf.get(name));
        let source = |keys: [&str; 2]| keys.iter().flat_map(|key| strings(&toml["source"][key])).collect::<Vec<_>>();
        let mut include: Vec<_> =
            entries(&toml["parse"]["parsers"]).flat_map(|(_, parser)| strings(&parser["include"])).collect();
        if include.is_empty() && !toml["source"]["include"].is_null() {
            include = source(["include", "extend_include"]);
        }
        let is_markdown = |name: &str| name.contains("md") || name.contains("markdown") || name.contains("myst");
        let mapped = entries(setting("source_suffix"))
            .map(|(suffix, parser)| (suffix.to_owned(), parser.as_str().is_some_and(is_markdown)));
        let mut suffixes: Vec<_> = strings(setting("source_suffix"))
            .into_iter()
            .map(|suffix| (suffix.clone(), is_markdown(&suffix)))
            .collect();
        suffixes.extend(mapped);
        if suffixes.is_empty() {
            suffixes.push((".rst".into(), false));
        }
        suffixes.extend(myst.then(|| (".md".into(), true)));
        // What Sphinx builds is what its own file says; the globs of the other tool count where it is alone.
        if conf.is_some() {
            include.clear();
        } else {
            let named = include.iter().cloned().chain(strings(&toml["source"]["extend_include"]));
            let named = named.map(|glob| format!(".{}", path::extension(&glob)));
            let plain = named.filter(|suffix| suffix.len() > 1 && suffix[1..].chars().all(char::is_alphanumeric));
            suffixes.extend(
                plain
                    .filter(|suffix| [".txt", ".rest", ".markdown", ".myst"].contains(&suffix.as_str()))
                    .map(|suffix| (suffix.clone(), is_markdown(&suffix))),
            );
        }
        let sphinx_decides = conf.is_some_and(|conf| {
            conf.values.contains_key("exclude_patterns") && !conf.unsure.contains("exclude_patterns")
        });
        Self {
            suffixes,
            sphinx_include: strings(setting("include_patterns")),
            sphinx_exclude: [strings(setting("exclude_patterns")), strings(setting("templates_path"))].concat(),
            include,
            exclude: if sphinx_decides { Vec::new() } else { source(["exclude", "extend_exclude"]) },
            toml_folder: toml_folder.to_owned(),
            reads_ignored: conf.is_some() || toml["source"]["respect_gitignore"] == false,
        }
    }
}

pub(super) fn is_markup(file: &str) -> bool {
    matches!(path::extension(file), "rst" | "rest" | "md" | "markdown" | "myst")
}

impl Project {
    /// Whether `file` lies where the project looks for pages.
    pub(super) fn covers(&self, file: &str) -> bool {
        path::below(&self.source_folder, file).is_some() || self.mounts.iter().any(|mount| mount.covers(file))
    }

    /// The documents in the order in which Sphinx reads them, less the paths that are `foreign`.
    /// Markup that only lacks a suffix of the project goes to `unread`.
    pub(super) fn pages(
        &self,
        snapshot: &Snapshot,
        foreign: &dyn Fn(&str) -> bool,
        unread: &mut Vec<String>,
        gaps: &mut Vec<Gap>,
    ) -> Vec<PageFile> {
        let (selection, origin) = (&self.selection, self.origin.as_str());
        let sphinx_include = Globs::sphinx(&selection.sphinx_include, origin, gaps);
        let sphinx_exclude = Globs::sphinx(&selection.sphinx_exclude, origin, gaps);
        let include = Globs::floating(&selection.include, origin, gaps);
        let exclude = Globs::floating(&selection.exclude, origin, gaps);
        let relative = |file| path::below(&self.source_folder, file);
        let covers = |globs: &Globs, file: &str| {
            [&self.source_folder, &selection.toml_folder]
                .iter()
                .any(|top| path::below(top, file).is_some_and(|rest| globs.covers(rest)))
        };
        let is_left_out = |file: &str| {
            foreign(file)
                || covers(&exclude, file)
                || path::below(&self.source_folder, file).is_some_and(|rest| sphinx_exclude.covers(rest))
        };
        let skips = |entry: &str, is_linked: bool| {
            if snapshot.contains(entry) || !snapshot.files_under(entry).is_empty() {
                return false;
            }
            is_tool_folder(path::file_name(entry)) || !(is_linked || selection.reads_ignored) || is_left_out(entry)
        };
        let files = snapshot.all_files_under(&self.source_folder, &skips);
        let mut pages = Vec::new();
        for (file, rest) in files.iter().filter_map(|file| Some((file, relative(file)?))) {
            match selection.page(file, rest) {
                // A link to a folder that may not be entered is listed as a file.
                None if path::extension(file).is_empty() && !snapshot.exists(file) => {
                    gaps.extend(
                        snapshot
                            .text(file)
                            .err()
                            .filter(|error| !error.is_missing())
                            .map(|error| Gap::unreadable(&error)),
                    );
                }
                None if !is_markup(file) => {}
                _ if is_left_out(file) || path::file_name(file).starts_with(".#") => {}
                _ if !sphinx_include.is_empty() && !sphinx_include.matches(rest) => {}
                _ if !include.is_empty() && !covers(&include, file) => {}
                Some(page) => pages.push(page),
                None => unread.push(file.clone()),
            }
        }
        pages.sort_unstable();
        pages
    }
}
