//! Resolves JavaScript and TypeScript specifiers with oxc_resolver, over a snapshot in place of the disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{
    FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery, TsconfigOptions,
    TsconfigReferences,
};
use regex::Captures;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Files;
use crate::source::path;
use crate::source::search::{Pattern, compile};

/// Where the resolver believes the workspace to be, so that it sees nothing of this machine.
const ROOT: &str = "/workspace";

#[derive(Default)]
struct Tree {
    files: FxHashSet<String>,
    folders: FxHashSet<String>,
    /// The only files that the resolver reads.
    configuration: FxHashMap<String, String>,
}

#[derive(Clone, Default)]
struct SnapshotFiles(Arc<Tree>);

type Resolver = ResolverGeneric<SnapshotFiles>;

fn native(file: &str) -> PathBuf {
    Path::new(ROOT).join(file)
}

fn in_workspace(path: &Path) -> io::Result<String> {
    path::from_native(Path::new(ROOT), path).map(|file| path::join("", &file)).ok_or(io::ErrorKind::NotFound.into())
}

impl FileSystem for SnapshotFiles {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.0.configuration.get(&in_workspace(path)?).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let path = in_workspace(path)?;
        match (self.0.files.contains(&path), self.0.folders.contains(&path)) {
            (false, false) => Err(io::ErrorKind::NotFound.into()),
            (is_file, is_folder) => Ok(FileMetadata::new(is_file, is_folder, false)),
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}

pub struct Modules<'a> {
    files: &'a Files<'a>,
    plain: Resolver,
    /// One for each tsconfig in a folder.
    configured: FxHashMap<&'a str, Vec<Resolver>>,
    /// The folders of the workspace's own packages, by name.
    packages: FxHashMap<String, &'a str>,
    /// How the keys of the tsconfigs' `paths` start.
    aliases: Vec<String>,
}

impl<'a> Modules<'a> {
    pub fn new(files: &'a Files<'a>) -> Self {
        let (mut tree, mut packages, mut aliases) = (Tree::default(), FxHashMap::default(), Vec::new());
        for file in files.snapshot.files() {
            tree.files.insert(file.clone());
            path::ancestors(path::parent(file)).find(|folder| !tree.folders.insert(folder.to_string()));
        }
        for file in files.named("package.json") {
            files.configuration(file, |text| {
                packages.extend(
                    serde_json::from_str::<serde_json::Value>(text)?["name"]
                        .as_str()
                        .map(|name| (name.to_owned(), path::parent(file))),
                );
                Ok(tree.configuration.insert(file.to_string(), text.to_owned()))
            });
        }
        let tsconfigs: Vec<&str> = files.own.iter().copied().filter(|file| is_tsconfig(file)).collect();
        for file in &tsconfigs {
            files.configuration(file, |text| {
                aliases.extend(path_aliases(text));
                Ok(tree.configuration.insert(file.to_string(), with_known_bases(files, file, text)))
            });
        }
        let plain = Resolver::new_with_file_system(SnapshotFiles(Arc::new(tree)), options(None));
        let mut configured: FxHashMap<&str, Vec<Resolver>> = FxHashMap::default();
        for file in tsconfigs {
            let resolver = plain.clone_with_options(options(Some(file)));
            match resolver.resolve_tsconfig(native(file)) {
                Ok(_) => configured.entry(path::parent(file)).or_default().push(resolver),
                Err(error) => files.invalid(file, &error.to_string().replace(&format!("{ROOT}/"), "")),
            }
        }
        Self { files, plain, configured, packages, aliases }
    }

    pub fn resolve(&self, file: &str, specifier: &str) -> Option<&'a str> {
        let folder = path::parent(file);
        let mut configured = path::ancestors(folder).filter_map(|folder| self.configured.get(folder)).flatten();
        self.with(&self.plain, folder, specifier)
            .or_else(|| configured.find_map(|resolver| self.with(resolver, folder, specifier)))
            .or_else(|| self.in_own_package(specifier))
    }

    /// Whether `specifier` must be a file of the workspace.
    pub fn looks_local(&self, specifier: &str) -> bool {
        [".", "#", "@/", "~/"].iter().any(|start| specifier.starts_with(start))
            || self.aliases.iter().any(|alias| specifier.starts_with(alias))
            || self.packages.contains_key(package_name(specifier))
    }

    fn with(&self, resolver: &Resolver, folder: &str, specifier: &str) -> Option<&'a str> {
        self.files.get(&in_workspace(resolver.resolve(native(folder), specifier).ok()?.path()).ok()?)
    }

    /// A package of the workspace, whose manifest may point at build output that is not there.
    fn in_own_package(&self, specifier: &str) -> Option<&'a str> {
        let name = package_name(specifier);
        let (folder, inside) = (self.packages.get(name)?, &specifier[name.len()..]);
        let guesses = [specifier.to_owned(), format!("./src{inside}"), format!(".{inside}")];
        guesses
            .iter()
            .filter_map(|guess| self.with(&self.plain, folder, guess))
            .min_by_key(|file| crate::code::paths::is_build_output(file))
    }
}

/// `@scope/name` or `name`, without the path inside the package.
pub fn package_name(specifier: &str) -> &str {
    specifier
        .match_indices('/')
        .nth(usize::from(specifier.starts_with('@')))
        .map_or(specifier, |(at, _)| &specifier[..at])
}

fn is_tsconfig(file: &str) -> bool {
    let name = path::file_name(file);
    name.ends_with(".json") && (name.starts_with("tsconfig") || name.starts_with("jsconfig"))
}

fn options(tsconfig: Option<&str>) -> ResolveOptions {
    let list = |words: &str| words.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let compiled_from =
        [(".js", ".js .ts .tsx .d.ts"), (".jsx", ".jsx .tsx"), (".mjs", ".mjs .mts"), (".cjs", ".cjs .cts")];
    let manual = |file| TsconfigOptions { config_file: native(file), references: TsconfigReferences::Disabled };
    ResolveOptions {
        cwd: Some(ROOT.into()),
        tsconfig: tsconfig.map(manual).map(TsconfigDiscovery::Manual),
        extensions: list(".ts .tsx .js .jsx .mts .cts .mjs .cjs .d.ts .json .vue"),
        extension_alias: compiled_from.iter().map(|(written, sources)| (written.to_string(), list(sources))).collect(),
        condition_names: list("source import require node types"),
        main_fields: list("source module main types"),
        symlinks: false,
        node_path: false,
        ..ResolveOptions::default()
    }
}

static STRING: Pattern = Pattern::new(|| compile(r#""([^"]*)"(\s*:)?"#));

/// A tsconfig less the bases that the workspace does not have. With one of those, the resolver would give up.
fn with_known_bases(files: &Files, file: &str, text: &str) -> String {
    static EXTENDS: Pattern = Pattern::new(|| compile(r#""extends"\s*:\s*("[^"]*"|\[[^\]]*\])"#));
    let is_known = |base: &Captures| {
        let exists = |suffix| files.at(path::parent(file), &format!("{}{suffix}", &base[1])).is_some_and(is_tsconfig);
        base[1].starts_with('.') && (exists("") || exists(".json"))
    };
    let known = |extends: &Captures| {
        let bases: Vec<String> =
            STRING.captures_iter(&extends[1]).filter(is_known).map(|base| base[0].to_owned()).collect();
        format!("\"extends\": [{}]", bases.join(", "))
    };
    EXTENDS.replace_all(text, known).into_owned()
}

fn path_aliases(tsconfig: &str) -> Vec<String> {
    let paths = tsconfig.split_once("\"paths\"").and_then(|(_, rest)| rest.split('}').next()).unwrap_or_default();
    let keys = STRING.captures_iter(paths).filter(|string| string.get(2).is_some());
    keys.filter_map(|key| Some(key[1].strip_suffix('*').filter(|start| !start.is_empty())?.to_owned())).collect()
}
