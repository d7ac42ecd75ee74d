//! Whether a broken interface was promised to anybody.

use rustc_hash::FxHashMap;

use super::{ApiChange, Noun};
use crate::source::search::{Pattern, compile};
use crate::source::{Snapshot, path};
use crate::syntax::FileRole;

/// The files in which a project states its version.
const STATING: [&str; 8] = [
    "Cargo.toml",
    "pyproject.toml",
    "setup.cfg",
    "package.json",
    "CMakeLists.txt",
    "MODULE.bazel",
    "meson.build",
    "VERSION",
];
const ENTRY_POINTS: [&str; 3] = ["main.c", "main.cc", "main.cpp"];

/// A route or a schema always counts as released. Code, flags and settings do from version 1.0 on, and with no
/// version unless they are part of a C or C++ program. `old` is the base.
pub fn mark_released(changes: &mut [ApiChange], old: &Snapshot) {
    let is_entry_point = |file: &String| {
        ENTRY_POINTS.contains(&path::file_name(file))
            && !FileRole::of(file).is_test()
            && !FileRole::of(file).is_aside()
            && !FileRole::of(file).is_tooling()
    };
    let is_program = std::cell::LazyCell::new(|| old.files().iter().any(is_entry_point));
    let mut known: FxHashMap<String, bool> = FxHashMap::default();
    for change in changes.iter_mut().filter(|change| change.rule().is_some() && !change.is_internal) {
        let folder = path::parent(&change.old_file);
        let is_stable = || {
            path::ancestors(folder)
                .find_map(|folder| major_version(old, folder))
                .map_or_else(|| !*is_program, |major| major > 0)
        };
        let is_versioned = change.is_code() || matches!(change.noun, Noun::Flag | Noun::ConfigurationKey);
        change.is_released = !is_versioned || *known.entry(folder.to_owned()).or_insert_with(is_stable);
    }
}

fn major_version(snapshot: &Snapshot, folder: &str) -> Option<u64> {
    static VERSION: Pattern = Pattern::new(|| {
        compile(
            r#"(?m)\A\s*v?(\d+)\.\d|^\s*"?version"?\s*[=:]\s*["']?(\d+)\.\d|(?i:\bproject)\s*\([^)]*?\b(?i:version)[\s:'"]+(\d+)\.\d"#,
        )
    });
    STATING.iter().map(|name| path::join(folder, name)).filter(|file| snapshot.contains(file)).find_map(|file| {
        let text = snapshot.text(&file).ok()?;
        let (_, [major]) = VERSION.captures(&text)?.extract();
        major.parse().ok()
    })
}
