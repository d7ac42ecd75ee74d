//! Dependencies that were added or bumped, who imports them, and what an OSV report says of them.

use rustc_hash::FxHashSet;

use super::{Area, Signal};
use crate::code::contracts::dependencies::{Dependency, is_lock_file};
use crate::impact::review::{Edit, Inputs, sorted};
use crate::source::{Evidence, path, text};
use crate::syntax::language::Language;

/// The dependencies of a file that are new or have a new version, each with the version before.
fn changed(edit: &Edit) -> impl Iterator<Item = (&Dependency, Option<&str>)> {
    let known: FxHashSet<_> = edit.old.dependencies.iter().map(|old| (old.key(), &old.version)).collect();
    let is_checked = !edit.place.is_test && edit.old.gap.is_none();
    let fresh =
        edit.new.dependencies.iter().filter(move |new| is_checked && !known.contains(&(new.key(), &new.version)));
    fresh.map(|new| {
        (
            new,
            edit.old
                .dependencies
                .iter()
                .find(|old| old.name.len() == new.name.len() && old.key() == new.key())
                .map(|old| old.version.as_str()),
        )
    })
}

/// The language whose files import a manifest's dependency, and the name that they write.
fn import_name(manifest: &str, dependency: &Dependency) -> (&'static str, String) {
    const PYTHON_NAMES: [(&str, &str); 6] = [
        ("pyyaml", "yaml"),
        ("pillow", "PIL"),
        ("beautifulsoup4", "bs4"),
        ("scikit-learn", "sklearn"),
        ("pyjwt", "jwt"),
        ("opencv-python", "cv2"),
    ];
    let (name, key) = (&dependency.name, dependency.key());
    match path::file_name(manifest) {
        "Cargo.toml" => ("Rust", name.replace('-', "_")),
        "package.json" => ("JavaScript", name.clone()),
        "go.mod" => ("Go", name.clone()),
        _ if name.contains(':') => ("Java", name.split(':').next().unwrap_or_default().to_owned()),
        _ => match PYTHON_NAMES.iter().find(|(package, _)| *package == key) {
            Some((_, module)) => ("Python", module.to_string()),
            None => ("Python", key.trim_start_matches("python-").trim_end_matches("-binary").replace('-', "_")),
        },
    }
}

/// Whether the signals will name the importers of a dependency.
pub fn need_importers(edits: &[Edit]) -> bool {
    edits.iter().any(|edit| changed(edit).any(|(dependency, _)| !dependency.is_locked))
}

pub(super) fn find(inputs: &Inputs) -> Vec<Signal> {
    let (mut signals, mut flagged) = (Vec::new(), FxHashSet::default());
    let (locks, manifests): (Vec<&Edit>, Vec<&Edit>) = inputs.edits.iter().partition(|edit| is_lock_file(edit.path()));
    for edit in manifests.into_iter().chain(locks.into_iter().filter(|_| !inputs.advisories.is_empty())) {
        for (dependency, before) in changed(edit) {
            let (name, version) = (&dependency.name, &dependency.version);
            let listing = inputs
                .advisories
                .iter()
                .filter(|advisory| advisory.package.to_lowercase().replace('_', "-") == dependency.key());
            let advisories = sorted(listing.map(|advisory| &advisory.id));
            let evidence = if dependency.is_locked { Vec::new() } else { importers(edit, dependency, inputs) };
            let files: Vec<&str> = evidence.iter().map(|import| import.file.as_str()).collect();
            let users =
                if files.is_empty() { String::new() } else { format!("; imported by {}", text::some_of(&files, 3)) };
            let (rule, reason) = match before {
                _ if !advisories.is_empty() && flagged.insert(dependency.key()) => (
                    "dependency_vulnerable",
                    format!(
                        "The OSV report lists {name} ({}): check whether {version} is affected",
                        text::some_of(&advisories, 3)
                    ),
                ),
                _ if dependency.is_locked => continue,
                Some(_) if dependency.is_development && !files.iter().any(|file| inputs.places.of(file).is_product) => {
                    continue;
                }
                Some(before) => (
                    "dependency_bumped",
                    format!("{name} goes from {} to {}: check its release notes", or_any(before), or_any(version)),
                ),
                None => (
                    "dependency_added",
                    format!("New dependency {}: check its licence and upkeep", format!("{name} {version}").trim_end()),
                ),
            };
            let (file, line) = (edit.path().to_owned(), dependency.line);
            signals.push(Signal {
                area: Area::Dependency,
                rule,
                file,
                line,
                subject: name.clone(),
                reason: reason + &users,
                evidence,
            });
        }
    }
    signals
}

fn or_any(version: &str) -> &str {
    if version.is_empty() { "any version" } else { version }
}

/// The first import in each file below the manifest.
fn importers(edit: &Edit, dependency: &Dependency, inputs: &Inputs) -> Vec<Evidence> {
    let manifest = edit.path();
    let (language, name) = import_name(manifest, dependency);
    let folder = path::parent(manifest).trim_end_matches("requirements").trim_end_matches('/');
    // The artifacts of one Maven group are told apart by the end of their names.
    let is_one_of_group =
        edit.new.dependencies.iter().filter(|other| other.name.starts_with(&format!("{name}:"))).count() > 1;
    let part = dependency.name.rsplit([':', '-']).next().filter(|_| is_one_of_group).unwrap_or_default();
    let imports = inputs.new_imports.external.iter().filter(|import| {
        import.name.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
            && import.name.contains(part)
            && Language::of(&import.file).is_some_and(|found| found.name == language)
            && path::below(folder, &import.file).is_some()
    });
    let mut imports: Vec<Evidence> =
        imports.map(|import| Evidence::new(&import.file, import.line, &import.name)).collect();
    imports.dedup_by(|a, b| a.file == b.file);
    imports
}
