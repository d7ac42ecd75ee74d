//! `package.json` and `pnpm-workspace.yaml`.

use serde_json::Value;

use super::{Manifest, Source, entries, strings};

const DEPENDENCIES: [&str; 4] = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

pub(super) fn read(source: &Source) -> anyhow::Result<Manifest> {
    let file: Value = serde_json::from_str(source.text)?;
    let workspaces = &file["workspaces"];
    let has_start_script = !file["scripts"]["start"].is_null();
    let has_entry = ["main", "exports", "module", "types", "publishConfig"].iter().any(|key| !file[key].is_null());
    Ok(Manifest {
        name: file["name"].as_str().map(str::to_owned),
        dependencies: DEPENDENCIES.iter().flat_map(|key| entries(&file[key])).map(|(name, _)| name.clone()).collect(),
        members: strings(workspaces.get("packages").unwrap_or(workspaces)),
        is_published: file["private"] != true && file["version"].is_string() && (has_entry || !has_start_script),
        is_deployable: has_start_script || !file["bin"].is_null(),
    })
}

pub(super) fn read_pnpm_workspace(source: &Source) -> anyhow::Result<Manifest> {
    let file: Value = serde_saphyr::from_str(source.text)?;
    Ok(Manifest { members: strings(&file["packages"]), ..Manifest::default() })
}
