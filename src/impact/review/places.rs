//! The layer and the domain of a path.

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::imports::{EdgeKind, ImportGraph};
use crate::code::packages::Packages;
use crate::code::{contracts, paths};
use crate::impact::dependents::Layer;
use crate::project::settings::brief::Review;
use crate::source::path;
use crate::source::search::{Pattern, compile, lists};
use crate::syntax::language::Language;

/// Folders that hold domains or serve them all, and are none themselves.
const NO_DOMAINS: &str = "src lib libs main java kotlin include app apps packages modules crates internal \
    pkg cmd features domains service services util utils helper helpers middleware";

/// The suffixes of source code that we do not parse.
const OTHER_CODE: &str =
    "sh rb php cs fs kt swift scala m mm dart lua pl ex exs erl hs clj r jl zig ada adb ads s S asm v sv vhd st pyx";

#[derive(Clone, Debug)]
pub struct Place {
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

pub struct Places<'a> {
    packages: &'a Packages,
    domains: Vec<(&'a str, GlobSet)>,
    layers: Vec<(&'a str, GlobSet)>,
    contracts: GlobSet,
    internal: GlobSet,
    /// For each folder, its subfolders with product code.
    subfolders: FxHashMap<&'a str, FxHashSet<&'a str>>,
}

impl<'a> Places<'a> {
    pub fn new(settings: &'a Review, packages: &'a Packages, files: impl Iterator<Item = &'a String>) -> Result<Self> {
        let named = |table: &'a std::collections::BTreeMap<String, Vec<String>>| -> Result<Vec<_>> {
            table.iter().map(|(name, patterns)| Ok((name.as_str(), globs(patterns)?))).collect()
        };
        let (mut subfolders, mut seen) = (FxHashMap::<_, FxHashSet<_>>::default(), FxHashSet::default());
        for file in files.filter(|file| Language::of(file).is_some()) {
            if !seen.contains(path::parent(file)) && is_product(file, layer(file)) && seen.insert(path::parent(file)) {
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

    pub fn of(&self, file: &str) -> Place {
        let layer = layer(file);
        let package = self.packages.containing(file).map(|index| &self.packages[index]);
        let is_program = package
            .is_some_and(|package| package.is_deployable && !package.is_published && package.dependents.is_empty());
        let is_contract = self.contracts.is_match(file);
        Place {
            layer: configured(&self.layers, file).unwrap_or(layer.label()).to_owned(),
            domain: self.domain(file).to_owned(),
            is_product: is_contract || is_product(file, layer),
            is_test: layer == Layer::Tests,
            is_contract,
            is_internal: !is_contract && (is_program || self.internal.is_match(file) || paths::is_generated(file)),
        }
    }

    /// The same, but a file that product code imports is product code, whatever its folder is called.
    pub fn by_use(&self, file: &str, imports: &ImportGraph) -> Place {
        let place = self.of(file);
        let is_ours = !paths::is_vendored(file) && !paths::is_build_output(file) && Language::of(file).is_some();
        let mut importers = imports.importers_of(file).filter(|edge| edge.kind == EdgeKind::Import);
        // A Rust file holds its tests, and so imports their helpers.
        let is_user = |file: &str| !file.ends_with(".rs") && !imports.is_test(file) && self.of(file).is_product;
        if place.is_product || !is_ours || imports.is_test(file) || !importers.any(|edge| is_user(&edge.from)) {
            return place;
        }
        Place { layer: Layer::Core.label().to_owned(), is_product: true, is_test: false, ..place }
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
            if lists(NO_DOMAINS, name) || Layer::of(&format!("{name}/x")) != Layer::Core {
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

fn layer(file: &str) -> Layer {
    static TOOLING: Pattern = Pattern::new(|| {
        compile(
            r"(?:^|/)(?:\.[^e/]|\.e[^n]|(?:build\.rs|noxfile\.py|[gm](?:radle|vn)w(?:\.\w+)?|CODEOWNERS|[\w-]+\.conf(?:ig)?\.[cm]?[jt]s)$|gradle/)|^(?:scripts?|tools|hack|ci)/",
        )
    });
    static RUNTIME: Pattern = Pattern::new(|| {
        compile(
            r"(?i)(?:^|/)(?:src|k8s|kubernetes|helm|charts|deploy\w*|infra\w*|terraform|migrations?)/|\.tf$|openapi|swagger|schema",
        )
    });
    match Layer::of(file) {
        _ if paths::is_test(file) => Layer::Tests,
        _ if contracts::dependencies::is_requirements(file) || contracts::dependencies::is_lock_file(file) => {
            Layer::Build
        }
        _ if is_prose(file) => Layer::Documentation,
        Layer::Documentation if is_contract_data(file) => Layer::Api,
        _ if TOOLING.is_match(file) && !file.contains("/app.config.") => Layer::Build,
        Layer::Configuration
            if Language::of(file).is_none() && !contracts::is_configuration(file) && !RUNTIME.is_match(file) =>
        {
            Layer::Build
        }
        Layer::Core if Language::of(file).is_none() && !lists(OTHER_CODE, path::extension(file)) => Layer::Build,
        layer => layer,
    }
}

/// Documentation, which no rule needs to read.
pub fn is_prose(file: &str) -> bool {
    paths::is_documentation(file) && !is_contract_data(file) && !contracts::dependencies::is_requirements(file)
}

/// A description of an API is often kept with the documentation.
fn is_contract_data(file: &str) -> bool {
    static NAME: Pattern =
        Pattern::new(|| compile(r"(?i)(?:openapi|swagger|(?:^|/)api|schema)[^/]*\.(?:json|ya?ml)$|\.proto$"));
    NAME.is_match(file)
}

fn is_product(file: &str, layer: Layer) -> bool {
    layer.is_product() && !is_aside(file)
}

/// Examples, pictures, and what others wrote or a build left.
pub fn is_aside(file: &str) -> bool {
    static ASIDE: Pattern = Pattern::new(|| {
        compile(
            r"^(?:[^/]+/){0,2}(?:examples?|samples?|bench(?:es|marks?)?|fixtures|fuzz)/|\.(?:png|jpe?g|gif|svg|ico|webp|woff2?|ttf|pdf)$",
        )
    });
    ASIDE.is_match(file) || paths::is_vendored(file) || paths::is_build_output(file)
}
