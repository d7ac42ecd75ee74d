//! Pages that lie outside a project's source folder, and that the build shows inside it.

use serde_json::Value;

use super::conf_py::ConfPy;
use super::pages::is_tool_folder;
use super::{Globs, PageFile, Project, items, strings, ubproject};
use crate::source::{Gap, GapKind, Snapshot, path};

#[derive(Debug, Default, PartialEq)]
pub(super) struct Mount {
    /// The file that declares it.
    pub origin: String,
    /// What the names of its documents start with.
    pub at: String,
    /// A folder, or with `is_file` one page.
    pub source: String,
    pub is_file: bool,
    /// As in `.gitignore`, from the folder.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub reads_ignored: bool,
}

/// The mounts of sphinx-mounts: those of its TOML file, else those of `conf.py`.
pub(super) fn declared(
    snapshot: &Snapshot,
    (conf_file, conf): (&str, &ConfPy),
    (toml_file, toml): (&str, &Value),
    gaps: &mut Vec<Gap>,
) -> Vec<Mount> {
    let setting = ["sources_from_toml", "mounts_from_toml"].iter().find_map(|name| conf.values.get(*name));
    let name = setting.map_or(Some("ubproject.toml"), Value::as_str);
    let named = name.map(|name| path::join(path::parent(conf_file), name));
    let other = named.filter(|file| !conf_file.is_empty() && file != toml_file && snapshot.exists(file));
    let other = other.map(|file| (ubproject::read(snapshot, &file, gaps), file));
    let (toml, toml_file) = other.as_ref().map_or((toml, toml_file), |(toml, file)| (toml, file));
    let in_toml =
        [&toml["source"]["mounts"], &toml["mounts"]].into_iter().find(|list| name.is_some() && list.is_array());
    let (origin, list) = in_toml.map_or((conf_file, conf.get("mounts")), |list| (toml_file, list));

    let (mut mounts, mut is_partial) = (Vec::new(), in_toml.is_none() && conf.unsure.contains("mounts"));
    for table in items(list).iter().filter(|table| table.is_object()) {
        let (folders, files) = (strings(&table["dir"]), strings(&table["files"]));
        is_partial |= folders.is_empty() && files.is_empty();
        mounts.extend(folders.iter().chain(&files).map(|source| Mount {
            origin: origin.to_owned(),
            at: table["mount_at"].as_str().unwrap_or_default().trim_matches('/').to_owned(),
            source: path::join(path::parent(origin), source),
            is_file: folders.is_empty(),
            include: strings(&table["include"]),
            exclude: strings(&table["exclude"]),
            reads_ignored: table["gitignore"] == false,
        }));
    }
    if is_partial {
        let message = format!(
            "{origin}: not every mount says where its pages are; give each a literal `dir` or `files`, or pass --needs"
        );
        gaps.push(Gap::Failure(GapKind::DynamicConfiguration, message));
    }
    mounts
}

impl Mount {
    /// Whether it takes `file` in, or leaves it out on purpose.
    pub fn covers(&self, file: &str) -> bool {
        self.source == file || path::below(&self.source, file).is_some()
    }

    /// Each file with its path in the project.
    fn files(&self, snapshot: &Snapshot, gaps: &mut Vec<Gap>) -> Vec<(String, String)> {
        let Self { origin, source, .. } = self;
        if self.is_file {
            return vec![(source.clone(), path::join(&self.at, path::file_name(source)))];
        }
        // A folder that is ignored as a whole is the output of a build, and is mounted for that reason.
        let reads_ignored = self.reads_ignored || snapshot.files_under(source).is_empty();
        let skips = |entry: &str, is_linked: bool| {
            let is_listed = snapshot.contains(entry) || !snapshot.files_under(entry).is_empty();
            !is_listed && (is_tool_folder(path::file_name(entry)) || !(is_linked || reads_ignored))
        };
        let files = snapshot.all_files_under(source, &skips);
        if files.is_empty() {
            let message = format!(
                "{origin}: found no file in the mounted folder {source}; correct the path, fetch or build the folder, \
                 or pass --allow-outside if it lies outside the workspace"
            );
            gaps.push(Gap::Failure(GapKind::UnreadableFile, message));
        }
        let [include, exclude] = [&self.include, &self.exclude].map(|globs| Globs::floating(globs, origin, gaps));
        let place = |file: String| {
            let rest = path::below(source, &file).filter(|rest| !rest.split('/').any(|name| name.starts_with('.')))?;
            let is_chosen = (include.is_empty() || include.covers(rest)) && !exclude.covers(rest);
            is_chosen.then(|| path::join(&self.at, rest)).map(|shown| (file, shown))
        };
        files.into_iter().filter_map(place).collect()
    }
}

impl Project {
    pub(super) fn mounted_pages(&self, snapshot: &Snapshot, gaps: &mut Vec<Gap>) -> Vec<PageFile> {
        let files = self.mounts.iter().flat_map(|mount| mount.files(snapshot, gaps));
        files.filter_map(|(file, shown)| self.selection.page(&file, &shown)).collect()
    }

    /// The file that the build shows as `page`, a path from the source folder, if a mount brings it.
    pub fn mounted_file(&self, snapshot: &Snapshot, page: &str) -> Option<String> {
        let file_of = |mount: &Mount| match path::below(&mount.at, page)? {
            rest if mount.is_file => (rest == path::file_name(&mount.source)).then(|| mount.source.clone()),
            rest => Some(path::join(&mount.source, rest)),
        };
        self.mounts.iter().filter_map(file_of).find(|file| snapshot.exists(file))
    }
}
