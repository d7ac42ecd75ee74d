//! The layer and the domain of a path.

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::imports::ImportGraph;
use crate::code::packages::Packages;
use crate::project::settings::brief::Review;
use crate::source::path;
use crate::source::search::lists;
use crate::syntax::language::{EdgeKind, Language};
use crate::syntax::{FileRole, Layer};

/// Folders that hold domains or serve them all, and are none themselves.
const NO_DOMAINS: &str = "src lib libs main java kotlin include app apps packages modules crates internal \
    pkg cmd features domains service services util utils helper helpers middleware";

#[derive(Clone, Debug)]
pub struct Placement {
    pub layer: String,
    pub domain: String,
    /// It runs in production: no test, documentation, example or tool.
    pub is_product: bool,
    pub is_test: bool,
    /// The settings say that it is a public contract.
    pub is_contract: bool,
    /// No other repository can use its code.
    pub is_internal: bool,
}

pub struct Placements<'a> {
    packages: &'a Packages,
    domains: Vec<(&'a str, GlobSet)>,
    layers: Vec<(&'a str, GlobSet)>,
    contracts: GlobSet,
    internal: GlobSet,
    /// For each folder, its subfolders with product code.
    subfolders: FxHashMap<&'a str, FxHashSet<&'a str>>,
}

impl<'a> Placements<'a> {
    pub fn new(settings: &'a Review, packages: &'a Packages, files: impl Iterator<Item = &'a String>) -> Result<Self> {
        let named = |table: &'a std::collections::BTreeMap<String, Vec<String>>| -> Result<Vec<_>> {
            table.iter().map(|(name, patterns)| Ok((name.as_str(), globs(patterns)?))).collect()
        };
        let (mut subfolders, mut seen) = (FxHashMap::<_, FxHashSet<_>>::default(), FxHashSet::default());
        for file in files.filter(|file| Language::of(file).is_some()) {
            if !seen.contains(path::parent(file)) && is_product(file) && seen.insert(path::parent(file)) {
                for folder in path::ancestors(path::parent(file)).filter(|folder| !folder.is_empty()) {
                    subfolders.entry(path::parent(folder)).or_default().insert(folder);
                }
            }
        }
        let (contracts, internal) = (globs(&settings.contracts)?, globs(&settings.internal)?);
        Ok(Self {
            packages,
            domains: named(&settings.domains)?,
            layers: named(&settings.layers)?,
            contracts,
            internal,
            subfolders,
        })
    }

    pub fn of(&self, file: &str) -> Placement {
        let role = FileRole::of(file);
        // A file of no known kind most likely serves some tool.
        let layer = if role.layer().is_product() && !role.is_known_to_run() { Layer::Build } else { role.layer() };
        let package = self.packages.containing(file).map(|index| &self.packages[index]);
        let is_program = package
            .is_some_and(|package| package.is_deployable && !package.is_published && package.dependents.is_empty());
        let is_contract = self.contracts.is_match(file);
        Placement {
            layer: configured(&self.layers, file).unwrap_or(layer.label()).to_owned(),
            domain: self.domain(file).to_owned(),
            is_product: is_contract || is_product(file),
            is_test: layer == Layer::Tests,
            is_contract,
            is_internal: !is_contract
                && (is_program || self.internal.is_match(file) || FileRole::of(file).is_generated()),
        }
    }

    /// The part of [`Self::of`] that is asked about many files.
    pub fn is_product(&self, file: &str) -> bool {
        self.contracts.is_match(file) || is_product(file)
    }

    /// Like [`Self::of`], but a file that product code imports is product code, whatever its folder is called.
    pub fn by_use(&self, file: &str, imports: &ImportGraph) -> Placement {
        let place = self.of(file);
        let is_ours =
            !FileRole::of(file).is_vendored() && !FileRole::of(file).is_build_output() && Language::of(file).is_some();
        let mut importers = imports.importers_of(file).filter(|edge| edge.kind == EdgeKind::Import);
        // A Rust file holds its tests, and so imports their helpers.
        let is_user = |file: &str| !file.ends_with(".rs") && !imports.is_test(file) && self.is_product(file);
        if place.is_product || !is_ours || imports.is_test(file) || !importers.any(|edge| is_user(&edge.from)) {
            return place;
        }
        Placement { layer: Layer::Core.label().to_owned(), is_product: true, is_test: false, ..place }
    }

    /// The package, where there are several; else the first folder that tells one part of the code from the others.
    pub fn domain<'f>(&'f self, file: &'f str) -> &'f str {
        let package = self.packages.containing(file).map(|index| &self.packages[index]);
        let one_of_several = package.filter(|package| !package.folder.is_empty() && self.packages.list.len() > 1);
        if let Some(name) = configured(&self.domains, file).or(one_of_several.map(|package| package.name.as_str())) {
            return name;
        }
        let mut domain = package.map_or("root", |package| path::file_name(&package.name));
        for folder in path::ancestors(path::parent(file)).collect::<Vec<_>>().into_iter().rev().skip(1) {
            let (name, siblings) = (path::file_name(folder), self.subfolders.get(path::parent(folder)));
            if lists(NO_DOMAINS, name) || !Layer::is_unclaimed(name) {
                continue;
            }
            match siblings.filter(|siblings| siblings.contains(folder)).map(FxHashSet::len) {
                Some(1) if package.is_none() => domain = name,
                Some(1) => {}
                Some(_) => return name,
                None => break,
            }
        }
        domain
    }
}

fn configured<'a>(table: &[(&'a str, GlobSet)], file: &str) -> Option<&'a str> {
    table.iter().find(|(_, patterns)| patterns.is_match(file)).map(|(name, _)| *name)
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let with_contents = patterns
        .iter()
        .map(|pattern| pattern.trim_matches('/'))
        .flat_map(|pattern| [pattern.to_owned(), format!("{pattern}/**")]);
    let globs: Result<Vec<_>, _> =
        with_contents.map(|pattern| GlobBuilder::new(&pattern).literal_separator(true).build()).collect();
    globs.and_then(GlobSet::new).map_err(|error| anyhow!("knockon.toml: [review]: {error}; correct the pattern"))
}

fn is_product(file: &str) -> bool {
    let role = FileRole::of(file);
    role.is_known_to_run() && !role.is_aside()
}
