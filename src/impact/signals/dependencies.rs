//! Dependencies that were added or bumped, who imports them, and what an OSV report says of them.

use rustc_hash::FxHashSet;

use super::{Area, Concern, Signal};
use crate::impact::changed::{Inputs, ReviewedFile};
use crate::project::manifests;
use crate::project::manifests::{Dependency, is_lock_file};
use crate::source::text::sorted;
use crate::source::{Evidence, path};
use crate::syntax::language::Language;

/// The version without the zeros at its end: `3.6.0` is `3.6`.
fn release(dependency: &Dependency) -> &str {
    dependency.version.trim_end_matches(".0")
}

/// The dependencies of a file that are new or have a new version, each with the version before.
fn changed(edit: &ReviewedFile) -> impl Iterator<Item = (&Dependency, Option<&str>)> {
    let known: FxHashSet<_> = edit.old.dependencies().iter().map(|old| (old.key(), release(old))).collect();
    let is_checked = edit.old.parse_error().is_none() && edit.old.error().is_none();
    let fresh =
        edit.new.dependencies().iter().filter(move |new| is_checked && !known.contains(&(new.key(), release(new))));
    fresh.map(|new| {
        (
            new,
            edit.old
                .dependencies()
                .iter()
                .find(|old| old.name.len() == new.name.len() && old.key() == new.key())
                .map(|old| old.version.as_str()),
        )
    })
}

pub(super) fn find(inputs: &Inputs) -> Vec<Signal> {
    let (mut signals, mut flagged) = (Vec::new(), FxHashSet::default());
    let were_known: FxHashSet<String> =
        inputs.edits.iter().flat_map(|edit| edit.old.dependencies()).map(Dependency::key).collect();
    let (locks, others): (Vec<&ReviewedFile>, Vec<&ReviewedFile>) = inputs
        .edits
        .iter()
        .filter(|edit| !edit.place.is_test && manifests::ecosystem_of(edit.path()).is_some())
        .partition(|edit| is_lock_file(edit.path()));
    for edit in others.into_iter().chain(locks.into_iter().filter(|_| !inputs.advisories.is_empty())) {
        let ecosystem = manifests::ecosystem_of(edit.path());
        for (dependency, before) in changed(edit) {
            let (name, version) = (&dependency.name, &dependency.version);
            let listing = inputs
                .advisories
                .iter()
                .filter(|advisory| ecosystem.is_some_and(|ecosystem| advisory.is_about(ecosystem, name)));
            let advisories = sorted(listing.map(|advisory| advisory.id.clone()));
            let evidence = if dependency.is_locked { Vec::new() } else { importers(edit, dependency, inputs) };
            let files: Vec<&str> = evidence.iter().map(|import| import.file.as_str()).collect();
            let concern = match before {
                _ if !advisories.is_empty() && flagged.insert((dependency.key(), advisories.clone())) => {
                    Concern::DependencyVulnerable { version: version.clone(), advisories }
                }
                _ if dependency.is_locked => continue,
                Some(_) if dependency.is_development && !files.iter().any(|file| inputs.places.of(file).is_product) => {
                    continue;
                }
                Some(before) => Concern::DependencyBumped { from: before.to_owned(), to: version.clone() },
                // It came here from another manifest.
                None if were_known.contains(&dependency.key()) => continue,
                None => Concern::DependencyAdded { version: version.clone() },
            };
            let (file, line) = (edit.path().to_owned(), dependency.line);
            signals.push(Signal { area: Area::Dependency, concern, file, line, subject: name.clone(), evidence });
        }
    }
    signals
}

/// The first import in each file below the manifest.
fn importers(edit: &ReviewedFile, dependency: &Dependency, inputs: &Inputs) -> Vec<Evidence> {
    let manifest = edit.path();
    let Some(ecosystem) = manifests::ecosystem_of(manifest) else { return Vec::new() };
    let name = dependency.import_name(ecosystem);
    let folder = path::parent(manifest).trim_end_matches("requirements").trim_end_matches('/');
    // The artifacts of one Maven group are told apart by the end of their names.
    let is_one_of_group =
        edit.new.dependencies().iter().filter(|other| other.name.starts_with(&format!("{name}:"))).count() > 1;
    let part = dependency.name.rsplit([':', '-']).next().filter(|_| is_one_of_group).unwrap_or_default();
    let imports = inputs.branch.new.imports().external.iter().filter(|import| {
        import.name.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
            && import.name.contains(part)
            && Language::of(&import.file).is_some_and(|found| found.ecosystems.contains(&ecosystem))
            && path::below(folder, &import.file).is_some()
    });
    let mut imports: Vec<Evidence> =
        imports.map(|import| Evidence::new(&import.file, import.line, &import.name)).collect();
    imports.dedup_by(|a, b| a.file == b.file);
    imports
}
