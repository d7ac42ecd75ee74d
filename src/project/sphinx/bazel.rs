//! The `docs()` and `docs_bundle()` macros of S-CORE's docs-as-code, read from BUILD files.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::conf_py::ConfPy;
use super::mounts::Mount;
use super::setup::External;
use super::{Globs, items, strings};
use crate::source::search::lists;
use crate::source::{Gap, GapKind, Snapshot, path};

/// Bazel reads the first of these that a package has.
pub(super) const BUILD_FILES: [&str; 2] = ["BUILD.bazel", "BUILD"];
const MODULE_FILES: [&str; 4] = ["MODULE.bazel", "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"];
/// The targets through which a repository hands out its needs.
const NEEDS_TARGETS: &str = "needs_json needs_json_file docs_sources docs_bundle";

/// What one call of `docs()` builds.
pub(super) struct BazelDocs {
    pub source_folder: String,
    pub name: String,
    pub mounts: Vec<Mount>,
    pub externals: Vec<External>,
    pub gaps: Vec<Gap>,
}

/// The calls in one BUILD file.
#[derive(Default)]
struct BuildPackage {
    file: String,
    calls: Vec<(String, Value)>,
}

impl BuildPackage {
    fn read(snapshot: &Snapshot, folder: &str) -> Option<Self> {
        let file = BUILD_FILES.iter().map(|name| path::join(folder, name)).find(|file| snapshot.contains(file))?;
        Some(Self { calls: ConfPy::calls(snapshot, &snapshot.text(&file).ok()?), file })
    }

    /// The arguments of the call that makes the target `name`.
    fn bundle(&self, name: &str) -> Option<Value> {
        self.calls.iter().find_map(|(rule, arguments)| match rule.as_str() {
            "docs" if name == "docs_bundle" => Some(with_source_dir(arguments)),
            "docs_bundle" | "alias" if arguments["name"] == name => Some(arguments.clone()),
            _ => None,
        })
    }
}

fn with_source_dir(arguments: &Value) -> Value {
    let mut arguments = arguments.clone();
    arguments["source_dir"] = arguments["source_dir"].as_str().unwrap_or("docs").into();
    arguments
}

/// The documentation that the BUILD file `file` declares, if any.
pub(super) fn docs(snapshot: &Snapshot, file: &str) -> Option<BazelDocs> {
    let text = snapshot.text(file).ok()?;
    let is_call = |line: &str| line.strip_prefix("docs").is_some_and(|rest| rest.trim_start().starts_with('('));
    let package = text.lines().any(is_call).then(|| BuildPackage::read(snapshot, path::parent(file)))??;
    let (_, arguments) = package.calls.iter().find(|(rule, _)| rule == "docs" && package.file == file)?;
    // Other rule sets have a macro of this name too.
    if !text.contains("docs.bzl") && arguments.get("bundles").is_none() && !text.contains(":needs_json") {
        return None;
    }
    let arguments = with_source_dir(arguments);
    let is_module = |folder: &&str| MODULE_FILES.iter().any(|name| snapshot.contains(&path::join(folder, name)));
    let module = path::ancestors(path::parent(file)).find(is_module).unwrap_or_default();
    let (packages, seen, repositories, mounts, gaps) = Default::default();
    let mut walk = BundleWalk { snapshot, module, packages, seen, repositories, mounts, gaps };
    walk.follow(file, &arguments);

    let labels = ["external_needs", "data"].into_iter().flat_map(|key| strings(&arguments[key]));
    let brings_needs = |label: &String| lists(NEEDS_TARGETS, label.rsplit([':', '/']).next().unwrap_or_default());
    walk.repositories.extend(labels.filter(brings_needs).filter_map(|label| repository(&label)));
    let external = |location| External { location, is_remote: true, id_prefix: String::new(), version: None };
    Some(BazelDocs {
        source_folder: path::join(path::parent(file), arguments["source_dir"].as_str()?),
        name: arguments["project"].as_str().unwrap_or_default().to_owned(),
        mounts: walk.mounts,
        externals: walk.repositories.into_iter().map(external).collect(),
        gaps: walk.gaps,
    })
}

/// `@repo` of `@repo//package:target`; `None` for a label of this repository.
fn repository(label: &str) -> Option<String> {
    let name = label.strip_prefix('@')?.trim_start_matches('@').split("//").next()?;
    (!name.is_empty()).then(|| format!("@{name}"))
}

struct BundleWalk<'a> {
    snapshot: &'a Snapshot,
    /// The folder that `//` stands for.
    module: &'a str,
    packages: BTreeMap<String, BuildPackage>,
    seen: BTreeSet<(String, String)>,
    repositories: BTreeSet<String>,
    mounts: Vec<Mount>,
    gaps: Vec<Gap>,
}

impl BundleWalk<'_> {
    /// Mounts the bundles of a call in `file`, and the bundles inside those.
    fn follow(&mut self, file: &str, arguments: &Value) {
        let mut pending = placements(file, "", arguments);
        while let Some((file, label, at)) = pending.pop() {
            if let Some(repository) = repository(&label) {
                self.repositories.insert(repository);
                continue;
            }
            let (folder, name) = self.target(&file, &label);
            if !self.seen.insert((folder.clone(), name.clone())) {
                continue;
            }
            let read = |folder: &String| BuildPackage::read(self.snapshot, folder).unwrap_or_default();
            let package = self.packages.entry(folder.clone()).or_insert_with_key(read);
            let (origin, Some(bundle)) = (package.file.clone(), package.bundle(&name)) else {
                let what = if label.is_empty() { "a computed label".into() } else { format!("`{label}`") };
                let message = format!(
                    "{file}: found no `docs_bundle` for {what}, so its pages are not read; correct it, or pass --needs"
                );
                self.gaps.push(Gap::Failure(GapKind::DynamicConfiguration, message));
                continue;
            };
            let mount =
                |source, is_file| Mount { origin: origin.clone(), at: at.clone(), source, is_file, ..Mount::default() };
            self.mounts.extend(bundle["source_dir"].as_str().map(|source| mount(path::join(&folder, source), false)));
            for source in strings(&bundle["srcs"]) {
                let files = self.files(&origin, &source);
                self.mounts.extend(files.into_iter().map(|file| mount(file, true)));
            }
            pending.extend(bundle["actual"].as_str().map(|actual| (origin.clone(), actual.to_owned(), at.clone())));
            pending.extend(placements(&origin, &at, &bundle));
        }
    }

    /// The package and the name of a label that stands in `file`.
    fn target(&self, file: &str, label: &str) -> (String, String) {
        let Some(rooted) = label.trim_start_matches('@').strip_prefix("//") else {
            return (path::parent(file).to_owned(), label.trim_start_matches(':').to_owned());
        };
        let (package, name) = rooted.split_once(':').unwrap_or((rooted, path::file_name(rooted)));
        (path::join(self.module, package), name.to_owned())
    }

    /// The files that an element of `srcs` names: a label, or a pattern of `glob()`.
    fn files(&mut self, file: &str, source: &str) -> Vec<String> {
        let (folder, name) = self.target(file, source);
        let pattern = Globs::anchored(std::slice::from_ref(&name), file, &mut self.gaps);
        let matches = |found: &&String| path::below(&folder, found).is_some_and(|rest| pattern.matches(rest));
        let files: Vec<String> = self.snapshot.files_under(&folder).iter().filter(matches).cloned().collect();
        if files.is_empty() && !name.contains('*') {
            let message = format!("{file}: only a build makes the pages of `{source}`; pass --needs");
            self.gaps.push(Gap::Failure(GapKind::GeneratedNeeds, message));
        }
        files
    }
}

/// The BUILD file, the label and the place of each of the `bundles` of a call that is mounted `at`.
fn placements(file: &str, at: &str, arguments: &Value) -> Vec<(String, String, String)> {
    let placement = |table: &Value| {
        let text = |key: &str| table[key].as_str().unwrap_or_default();
        (file.to_owned(), text("bundle").to_owned(), path::join(at, text("mount_at").trim_matches('/')))
    };
    items(&arguments["bundles"]).iter().rev().map(placement).collect()
}
