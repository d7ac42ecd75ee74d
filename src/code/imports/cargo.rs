//! The crates of a workspace, and the names under which each knows the others.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Files;
use crate::source::path;

#[derive(Default)]
pub struct Crate<'a> {
    /// For its own library and each dependency, by the name in code: the root file, if it is in the workspace.
    pub libraries: FxHashMap<String, Option<&'a str>>,
    pub main: Option<&'a str>,
    /// Root files that the manifest names.
    pub roots: Vec<&'a str>,
}

/// By folder.
pub fn crates<'a>(files: &Files<'a>) -> FxHashMap<&'a str, Crate<'a>> {
    let read =
        |file: &&'a str| Some((path::parent(file), files.configuration(file, |text| Ok(toml::from_str(text)?))?));
    let manifests: FxHashMap<&str, Value> = files.named("Cargo.toml").iter().filter_map(read).collect();
    let library =
        |folder: &str| files.at(folder, manifests.get(folder)?["lib"]["path"].as_str().unwrap_or("src/lib.rs"));
    let describe = |folder: &'a str, manifest: &Value| {
        let name = manifest["lib"]["name"].as_str().or(manifest["package"]["name"].as_str())?;
        let mut libraries = FxHashMap::from_iter([(name.replace('-', "_"), library(folder))]);
        for (key, entry) in dependencies(manifest) {
            let inherited = || {
                path::ancestors(folder).find_map(|root| {
                    Some(path::join(root, manifests.get(root)?["workspace"]["dependencies"][key]["path"].as_str()?))
                })
            };
            let local = entry["path"].as_str().map(|relative| path::join(folder, relative));
            let local = local.or_else(|| entry["workspace"].as_bool().and_then(|_| inherited()));
            let own_name = local.as_deref().and_then(|local| manifests.get(local)?["lib"]["name"].as_str());
            let name = own_name.filter(|_| entry["package"].is_null()).unwrap_or(key);
            libraries.insert(name.replace('-', "_"), local.as_deref().and_then(library));
        }
        let targets = ["bin", "test", "bench", "example"].iter().filter_map(|kind| manifest[kind].as_array()).flatten();
        let roots: Vec<&str> =
            targets.filter_map(|target| files.at(folder, target["path"].as_str()?)).chain(library(folder)).collect();
        let main = files.at(folder, manifest["bin"][0]["path"].as_str().unwrap_or("src/main.rs"));
        Some((folder, Crate { libraries, main, roots }))
    };
    manifests.iter().filter_map(|(folder, manifest)| describe(folder, manifest)).collect()
}

/// The entries of all dependency tables of a `Cargo.toml`.
pub fn dependencies(manifest: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let scopes = manifest["target"].as_object().into_iter().flat_map(|targets| targets.values()).chain([manifest]);
    let tables =
        scopes.flat_map(|scope| ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| &scope[key]));
    tables.filter_map(Value::as_object).flatten()
}
