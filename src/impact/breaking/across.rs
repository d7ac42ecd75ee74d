//! The users of a change in other repositories, and the order to deploy in.

use super::ApiChange;
use crate::source::Evidence;
use crate::source::text::sorted;
use crate::workspace::Workspace;

/// The use of one change in one other repository.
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
pub fn consumers(provider: &Provider, changes: &mut [ApiChange], consumer: &str, other: &Workspace) -> Vec<Consumer> {
    let uses = super::callers::external_uses(other, changes, &provider.import_names);
    let used = changes.iter_mut().zip(uses).filter_map(|(change, uses)| {
        uses.first()?;
        change.is_internal = false;
        let (contract, breaks) = (change.symbol.clone(), change.rule().is_some());
        Some(Consumer { provider: provider.name.clone(), consumer: consumer.to_owned(), contract, breaks, uses })
    });
    used.collect()
}

/// When a repository is deployed, compared with the one that changed.
#[derive(Clone, Copy)]
pub enum Turn {
    Before,
    With,
    After,
}

/// Those that break come first, since they must work with both contracts.
pub fn deploy_order(consumers: &[Consumer]) -> Vec<(String, Turn)> {
    let Some(first) = consumers.first() else { return Vec::new() };
    let names =
        |breaks: bool| sorted(consumers.iter().filter(|used| used.breaks == breaks).map(|used| used.consumer.clone()));
    let (broken, mut others) = (names(true), names(false));
    others.retain(|name| !broken.contains(name));
    let before = broken.into_iter().map(|name| (name, Turn::Before));
    let after = others.into_iter().map(|name| (name, Turn::After));
    before.chain([(first.provider.clone(), Turn::With)]).chain(after).collect()
}
