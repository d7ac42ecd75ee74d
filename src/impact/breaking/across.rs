//! The users of a change in other repositories, and the order to deploy in.

use super::Change;
use crate::code::contracts::uses::Uses;
use crate::impact::breaking;
use crate::impact::review::sorted;
use crate::source::Evidence;

pub struct Consumer {
    pub provider: String,
    pub consumer: String,
    /// The changed symbol, route or field.
    pub contract: String,
    pub breaks: bool,
    /// The paths start at the consumer's root.
    pub uses: Vec<Evidence>,
}

/// The repository that changed.
pub struct Provider {
    pub name: String,
    /// What others write to import its packages.
    pub import_names: Vec<String>,
}

/// A change with a user elsewhere is not internal, whatever its manifest says.
pub fn consumers(provider: &Provider, changes: &mut [Change], consumer: &str, uses: &Uses) -> Vec<Consumer> {
    let used = changes.iter_mut().filter_map(|change| {
        let uses = breaking::external_uses(change, uses, &provider.import_names);
        uses.first()?;
        change.is_internal = false;
        let (contract, breaks) = (change.symbol.clone(), change.breach.is_some());
        Some(Consumer { provider: provider.name.clone(), consumer: consumer.to_owned(), contract, breaks, uses })
    });
    used.collect()
}

pub fn deploy_order(consumers: &[Consumer]) -> Vec<(String, &'static str)> {
    let Some(first) = consumers.first() else { return Vec::new() };
    let names =
        |breaks: bool| sorted(consumers.iter().filter(|used| used.breaks == breaks).map(|used| used.consumer.clone()));
    let (broken, mut others) = (names(true), names(false));
    others.retain(|name| !broken.contains(name));
    let before = broken.into_iter().map(|name| (name, "must first work with both the old and the new contract"));
    let after = others.into_iter().map(|name| (name, "nothing that it uses breaks"));
    before.chain([(first.provider.clone(), "this change")]).chain(after).collect()
}
