//! The files in which a package names itself and what it depends on: manifests and lock files.
//!
//! Each format has one reader, and all of them give a [`Manifest`]. The package graph, the import
//! resolvers and the signals about dependencies all start from it.

pub mod cargo;
pub mod go;
mod gradle;
mod maven;
mod npm;
mod python;
pub mod ros;

pub use python::is_requirements;

use crate::source::data::DataNode;
use crate::source::{Snapshot, data, path};

/// A family of packages that share a registry and a manifest format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    Cargo,
    Npm,
    Go,
    Maven,
    Gradle,
    Python,
}

/// What one manifest or lock file says.
#[derive(Default)]
pub struct Manifest {
    /// `None` in a file that declares no package.
    pub name: Option<String>,
    /// The names of all packages that it builds on, which may be packages of the same workspace.
    pub uses: Vec<String>,
    /// The third-party packages that it asks for or pins.
    pub dependencies: Vec<Dependency>,
    /// Globs of folders, from the manifest's own; `!` excludes. Empty unless it opens a workspace.
    pub members: Vec<String>,
    /// It is a library for a registry.
    pub is_published: bool,
    /// It builds a program.
    pub is_deployable: bool,
}

/// A package that a manifest asks for or a lock file pins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub name: String,
    /// As written: a version, a range or nothing.
    pub version: String,
    pub line: u32,
    /// Only builds, linters or tests need it.
    pub is_development: bool,
    /// A tool chose it, and no person.
    pub is_locked: bool,
}

impl Dependency {
    fn new(name: &str, version: &str, line: u32, is_development: bool) -> Self {
        Self { name: name.to_owned(), version: version.trim().to_owned(), line, is_development, is_locked: false }
    }

    /// The name as registries compare it: `Foo_Bar` is `foo-bar`.
    pub fn key(&self) -> String {
        self.name.to_lowercase().replace('_', "-")
    }

    /// The name that code writes to import it.
    pub fn import_name(&self, ecosystem: Ecosystem) -> String {
        match ecosystem {
            Ecosystem::Cargo => self.name.replace('-', "_"),
            Ecosystem::Npm | Ecosystem::Go => self.name.clone(),
            Ecosystem::Maven | Ecosystem::Gradle => self.name.split(':').next().unwrap_or_default().to_owned(),
            Ecosystem::Python => python::module_name(&self.key()),
        }
    }
}

/// A manifest to be read, with the snapshot that holds the files beside it.
struct ManifestFile<'a> {
    snapshot: &'a Snapshot,
    path: &'a str,
    text: &'a str,
}

impl ManifestFile<'_> {
    fn tree(&self) -> Result<DataNode, String> {
        data::parse(self.path, self.text)
    }

    /// Whether a file or folder of that name lies beside it.
    fn has(&self, relative: &str) -> bool {
        let path = path::join(path::parent(self.path), relative);
        self.snapshot.contains(&path) || !self.snapshot.files_under(&path).is_empty()
    }
}

/// The name of a file, its ecosystem and its reader.
type ManifestFormat = (&'static str, Ecosystem, fn(&ManifestFile) -> Result<Manifest, String>);

const MANIFESTS: [ManifestFormat; 11] = [
    ("Cargo.toml", Ecosystem::Cargo, cargo::read),
    ("package.json", Ecosystem::Npm, npm::read),
    ("pnpm-workspace.yaml", Ecosystem::Npm, npm::read_pnpm_workspace),
    ("go.mod", Ecosystem::Go, go::read),
    ("go.work", Ecosystem::Go, go::read_workspace),
    ("pom.xml", Ecosystem::Maven, maven::read),
    ("build.gradle", Ecosystem::Gradle, gradle::read),
    ("build.gradle.kts", Ecosystem::Gradle, gradle::read),
    ("pyproject.toml", Ecosystem::Python, python::read),
    ("setup.cfg", Ecosystem::Python, python::read_setup),
    ("setup.py", Ecosystem::Python, python::read_setup),
];
const LOCK_FILES: [ManifestFormat; 6] = [
    ("Cargo.lock", Ecosystem::Cargo, read_toml_lock),
    ("uv.lock", Ecosystem::Python, read_toml_lock),
    ("poetry.lock", Ecosystem::Python, read_toml_lock),
    ("package-lock.json", Ecosystem::Npm, npm::read_lock),
    ("pnpm-lock.yaml", Ecosystem::Npm, npm::read_pnpm_lock),
    ("yarn.lock", Ecosystem::Npm, npm::read_yarn_lock),
];
const REQUIREMENTS: ManifestFormat = ("requirements.txt", Ecosystem::Python, python::read_requirements);

fn format_of(file: &str) -> Option<&'static ManifestFormat> {
    let named = MANIFESTS.iter().chain(&LOCK_FILES).find(|(name, ..)| *name == path::file_name(file));
    named.or(is_requirements(file).then_some(&REQUIREMENTS))
}

/// The ecosystem of a manifest, a lock file or a list of requirements.
pub fn ecosystem_of(file: &str) -> Option<Ecosystem> {
    format_of(file).map(|(_, ecosystem, _)| *ecosystem)
}

/// Whether `file` declares a package or a workspace.
pub fn is_manifest(file: &str) -> bool {
    MANIFESTS.iter().any(|(name, ..)| *name == path::file_name(file))
}

/// Whether a package manager wrote `file` to pin versions.
pub fn is_lock_file(file: &str) -> bool {
    LOCK_FILES.iter().any(|(name, ..)| *name == path::file_name(file))
}

impl Manifest {
    /// Empty for a file of no known format. The error says why one could not be read.
    pub fn read(snapshot: &Snapshot, path: &str, text: &str) -> Result<Self, String> {
        format_of(path).map_or(Ok(Self::default()), |(.., read)| read(&ManifestFile { snapshot, path, text }))
    }

    /// A lock file that pins each name to a version on a line.
    fn pinning<'a>(pins: impl Iterator<Item = (&'a str, &'a str, u32)>) -> Self {
        let pin = |(name, version, line)| Dependency { is_locked: true, ..Dependency::new(name, version, line, false) };
        Self { dependencies: pins.map(pin).collect(), ..Self::default() }
    }
}

fn read_toml_lock(file: &ManifestFile) -> Result<Manifest, String> {
    let lock = file.tree()?;
    let packages = lock.get("package").items().iter().map(|package| (package.get("name"), package.get("version")));
    Ok(Manifest::pinning(packages.map(|(name, version)| (name.text(), version.text(), name.line))))
}

/// The third-party packages in tables of `name = version` or `name = { version = ... }`.
fn third_parties(owner: &DataNode, tables: &[&str]) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    for table in tables {
        for (name, node) in owner.get(table).entries() {
            let version = [node, node.get("version"), node.get("tag"), node.get("rev")].map(DataNode::text).concat();
            let is_local = ["path", "workspace"].iter().any(|key| !node.get(key).is_null())
                || ["workspace:", "file:", "link:"].iter().any(|scheme| version.starts_with(scheme));
            if !is_local && name != "python" {
                dependencies.push(Dependency::new(name, &version, node.line, table.starts_with("dev")));
            }
        }
    }
    dependencies
}

/// The `members` of a workspace table, less those that it has under `exclude`.
fn members(workspace: &DataNode) -> Vec<String> {
    let excluded = workspace.get("exclude").texts().map(|folder| format!("!{folder}"));
    workspace.get("members").texts().map(str::to_owned).chain(excluded).collect()
}
