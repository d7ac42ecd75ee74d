//! `package.json`, `pnpm-workspace.yaml`, and the lock files of npm, pnpm and Yarn.

use super::{Manifest, ManifestFile, third_parties};
use crate::source::search::{Pattern, compile, group, matches};

const TABLES: [&str; 4] = ["dependencies", "peerDependencies", "optionalDependencies", "devDependencies"];

pub(super) fn read(file: &ManifestFile) -> Result<Manifest, String> {
    let root = file.tree()?;
    let workspaces = root.get("workspaces");
    let has_start_script = !root.at(&["scripts", "start"]).is_null();
    let has_entry = ["main", "exports", "module", "types", "publishConfig"].iter().any(|key| !root.get(key).is_null());
    Ok(Manifest {
        name: root.get("name").as_str().map(str::to_owned),
        uses: TABLES.iter().flat_map(|table| root.get(table).entries()).map(|(name, _)| name.clone()).collect(),
        dependencies: third_parties(&root, &TABLES),
        members: workspaces.texts().chain(workspaces.get("packages").texts()).map(str::to_owned).collect(),
        is_published: root.get("private").text() != "true"
            && !root.get("version").is_null()
            && (has_entry || !has_start_script),
        is_deployable: has_start_script || !root.get("bin").is_null(),
    })
}

pub(super) fn read_pnpm_workspace(file: &ManifestFile) -> Result<Manifest, String> {
    Ok(Manifest { members: file.tree()?.get("packages").texts().map(str::to_owned).collect(), ..Manifest::default() })
}

/// The keys are the folders that the packages are installed in; the first format has the names as keys.
pub(super) fn read_lock(file: &ManifestFile) -> Result<Manifest, String> {
    let lock = file.tree()?;
    let installed = lock.get("packages").entries().iter();
    let installed = installed.filter_map(|(folder, entry)| Some((folder.rsplit_once("node_modules/")?.1, entry)));
    let named = lock.get("dependencies").entries().iter().map(|(name, entry)| (name.as_str(), entry));
    Ok(Manifest::pinning(installed.chain(named).map(|(name, entry)| (name, entry.get("version").text(), entry.line))))
}

/// The keys read `name@version`, with any peers in brackets behind.
pub(super) fn read_pnpm_lock(file: &ManifestFile) -> Result<Manifest, String> {
    let lock = file.tree()?;
    Ok(Manifest::pinning(lock.get("packages").entries().iter().filter_map(|(key, entry)| {
        let (name, version) = key.trim_start_matches('/').split('(').next()?.rsplit_once('@')?;
        Some((name, version, entry.line))
    })))
}

/// The first format of Yarn is no YAML, so both are read as text.
pub(super) fn read_yarn_lock(file: &ManifestFile) -> Result<Manifest, String> {
    static PIN: Pattern =
        Pattern::new(|| compile(r#"(?m)^"?(?<name>(?:@[\w.-]+/)?[\w.-]+)@.*:\s+version:? "?(?<version>[^"\s]+)"#));
    let pins = matches(&PIN, file.text).map(|(line, pin)| (group(&pin, "name"), group(&pin, "version"), line));
    Ok(Manifest::pinning(pins))
}
