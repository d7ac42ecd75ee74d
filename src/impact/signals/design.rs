//! New imports that close a cycle or tie two domains together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Area, Concern, Hit, Signal};
use crate::code::imports;
use crate::code::imports::{ImportEdge, ImportGraph};
use crate::impact::changed::{Inputs, ReviewedFile};
use crate::syntax::language::{EdgeKind, Language};

pub fn find(edits: &[&ReviewedFile], inputs: &Inputs) -> Vec<Signal> {
    let written = edits.iter().flat_map(|edit| {
        let is_written =
            |edge: &&ImportEdge| edge.kind == EdgeKind::Import && edge.line.is_some_and(|line| edit.wrote(line));
        inputs.new_imports.imports_of(edit.path()).iter().filter(is_written)
    });
    let written: Vec<&ImportEdge> = written.collect();
    if written.is_empty() {
        return Vec::new();
    }
    let old = inputs.branch.old.imports();
    let signal = |(edge, concern, subject): (&ImportEdge, _, _)| {
        let hit = Hit { concern, subject, line: edge.line? };
        Some(hit.signal(Area::Design, &edge.from, &inputs.edit(&edge.from)?.new))
    };
    let old_path = |file| inputs.edit(file).map_or(file, |edit| edit.change.old_path.as_str());
    let cycles = imports::new_cycles(old, inputs.new_imports, old_path).into_iter().filter_map(|cycle| {
        let first = *cycle.first().filter(|first| written.contains(first) && runs_on_load(first, inputs))?;
        // Rust compiles a crate as a whole, and its modules lean on their parents freely.
        let is_in_one_domain =
            cycle.iter().all(|edge| inputs.places.domain(&edge.to) == inputs.places.domain(&first.from));
        if is_in_one_domain && cycle.iter().any(|edge| edge.from.ends_with("/mod.rs")) {
            return None;
        }
        let files = cycle.iter().chain([&first]).map(|edge| edge.from.to_string()).collect();
        Some((first, Concern::ImportCycle { files }, first.to.to_string()))
    });
    let (domains, mut ties) = ties(old, inputs);
    let new_ties = written.iter().filter(|edge| inputs.places.is_product(&edge.to)).filter_map(|edge| {
        let (from, to) = (inputs.places.domain(&edge.from), inputs.places.domain(&edge.to));

        // A new domain has to be tied in somewhere.
        let is_news = from != to && domains.contains(from) && domains.contains(to) && ties.insert((from, to));
        is_news.then(|| (*edge, Concern::DomainDependency { from: from.into(), to: to.into() }, format!("{from} {to}")))
    });
    cycles.chain(new_ties).filter_map(signal).collect()
}

/// An import inside a function, or of types alone, is how a cycle is made harmless.
fn runs_on_load(import: &ImportEdge, inputs: &Inputs) -> bool {
    let line = inputs.edit(&import.from).zip(import.line).map(|(edit, line)| edit.new.line(line));
    line.is_some_and(|line| {
        !(line.starts_with([' ', '\t']) && line.contains("import ") || line.contains("import type"))
    })
}

/// The domains before the change, and the pairs of which the first imported the second.
fn ties<'a>(old: &'a ImportGraph, inputs: &'a Inputs) -> (FxHashSet<&'a str>, FxHashSet<(&'a str, &'a str)>) {
    let products =
        inputs.branch.old.files().iter().filter(|file| Language::of(file).is_some() && inputs.places.is_product(file));
    let domains: FxHashMap<&str, &str> = products.map(|file| (file.as_str(), inputs.places.domain(file))).collect();
    let ties = old.edges.iter().filter_map(|edge| Some((*domains.get(&*edge.from)?, *domains.get(&*edge.to)?)));
    (domains.values().copied().collect(), ties.collect())
}
