//! `Cargo.toml`: a package, and the names under which its code knows the other crates.

use rustc_hash::FxHashMap;

use super::{Manifest, ManifestFile, members, third_parties};
use crate::source::data::DataNode;
use crate::source::path;

const TABLES: [&str; 3] = ["dependencies", "build-dependencies", "dev-dependencies"];

pub(super) fn read(file: &ManifestFile) -> Result<Manifest, String> {
    let root = file.tree()?;
    let publish = root.at(&["package", "publish"]);
    let may_publish = match publish.as_str() {
        Some(flag) => flag == "true",
        None if publish.is_list() => !publish.items().is_empty(),
        // crates.io takes no crate without a description.
        None => !root.at(&["package", "description"]).is_null(),
    };
    let owners = scopes(&root).chain([root.get("workspace")]);
    Ok(Manifest {
        name: root.at(&["package", "name"]).as_str().map(str::to_owned),
        uses: entries(&root).map(|(key, entry)| entry.get("package").as_str().unwrap_or(key).to_owned()).collect(),
        dependencies: owners.flat_map(|owner| third_parties(owner, &TABLES)).collect(),
        members: members(root.get("workspace")),
        is_published: may_publish && (file.has("src/lib.rs") || !root.get("lib").is_null()),
        is_deployable: file.has("src/main.rs") || file.has("src/bin") || !root.get("bin").is_null(),
    })
}

/// The tables that may hold dependencies: the manifest itself, and one for each target platform.
fn scopes(root: &DataNode) -> impl Iterator<Item = &DataNode> {
    [root].into_iter().chain(root.get("target").entries().iter().map(|(_, target)| target))
}

fn entries(root: &DataNode) -> impl Iterator<Item = &(String, DataNode)> {
    scopes(root).flat_map(|scope| TABLES.iter().flat_map(|table| scope.get(table).entries()))
}

/// The root files of one package.
pub struct Crate<'a> {
    /// For its own library and each dependency, by the name in code: the root file, if it is in the workspace.
    pub libraries: FxHashMap<String, Option<&'a str>>,
    pub main: Option<&'a str>,
    /// The root files that the manifest names.
    pub roots: Vec<&'a str>,
}

/// The crate of each of `manifests`, by folder. `file_at` finds a file from a folder, if it exists.
pub fn crates<'a>(
    manifests: &FxHashMap<&'a str, DataNode>,
    file_at: impl Fn(&str, &str) -> Option<&'a str>,
) -> FxHashMap<&'a str, Crate<'a>> {
    let setting = |folder: &str, keys: &[&str]| manifests.get(folder)?.at(keys).as_str();
    let library = |folder: &str| file_at(folder, setting(folder, &["lib", "path"]).unwrap_or("src/lib.rs"));
    let mut crates = FxHashMap::default();
    for (folder, root) in manifests {
        let Some(name) = setting(folder, &["lib", "name"]).or(setting(folder, &["package", "name"])) else { continue };
        let mut libraries = FxHashMap::from_iter([(name.replace('-', "_"), library(folder))]);
        for (key, entry) in entries(root) {
            let inherited = |top| Some(path::join(top, setting(top, &["workspace", "dependencies", key, "path"])?));
            let local = match entry.get("path").as_str() {
                None if !entry.get("workspace").is_null() => path::ancestors(folder).find_map(inherited),
                relative => relative.map(|relative| path::join(folder, relative)),
            };
            let own_name = local.as_deref().and_then(|local| setting(local, &["lib", "name"]));
            let name = own_name.filter(|_| entry.get("package").is_null()).unwrap_or(key);
            libraries.insert(name.replace('-', "_"), local.as_deref().and_then(library));
        }
        let targets = ["bin", "test", "bench", "example"].iter().flat_map(|kind| root.get(kind).items());
        let roots = targets.filter_map(|target| file_at(folder, target.get("path").as_str()?)).chain(library(folder));
        let main = root.get("bin").items().first().and_then(|first| first.get("path").as_str());
        let main = file_at(folder, main.unwrap_or("src/main.rs"));
        crates.insert(*folder, Crate { libraries, main, roots: roots.collect() });
    }
    crates
}
