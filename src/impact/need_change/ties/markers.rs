//! The ties that markers give: a place lies in marked code, or marked code uses it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Tie;
use crate::code::markers;
use crate::code::markers::{Covered, Marker, Markers};
use crate::needs::Name;
use crate::source::path;
use crate::source::search::has_word;
use crate::syntax::holding::{Handling, Holding, PlaceKind};
use crate::syntax::language::conventions::shares_folder;
use crate::workspace::Workspace;

/// The markers of a workspace, by the need that they name.
pub struct MarkerTies<'a> {
    workspace: &'a Workspace,
    /// Each with its position in the list.
    by_id: FxHashMap<&'a str, Vec<(usize, &'a Marker)>>,
    /// One for each marker, or none.
    scopes: &'a [Arc<Covered>],
}

impl<'a> MarkerTies<'a> {
    /// `markers` are those of `workspace`.
    pub fn new(workspace: &'a Workspace, markers: &'a Markers) -> Self {
        let mut by_id: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        markers.list.iter().enumerate().for_each(|entry| by_id.entry(&entry.1.id).or_default().push(entry));
        Self { workspace, by_id, scopes: &[] }
    }

    /// For a caller that has worked out what each marker covers.
    pub fn with_scopes(self, scopes: &'a [Arc<Covered>]) -> Self {
        Self { scopes, ..self }
    }

    /// The tie of `holding` to the need `id`, and whether its marker covers one function and not a type or a file.
    pub(super) fn tie(&self, id: &Name, holding: &Holding) -> Option<(Tie, bool)> {
        let (all, file, line) = (self.by_id.get(id.as_str())?, holding.span.path(), holding.span.line());
        let names = names_of(holding);
        let is_user = |marker: &Marker| {
            names.iter().any(|name| has_word(self.workspace.file_or_empty(&marker.file).text(), name))
                && self.sees(&marker.file, file)
        };
        let (positions, near): (Vec<usize>, Vec<&Marker>) =
            all.iter().copied().filter(|(_, marker)| *marker.file == *file || is_user(marker)).unzip();
        let scopes: Vec<_> = match self.scopes {
            [] => markers::scopes(self.workspace, &near).into_iter().map(|covered| covered.scope).collect(),
            known => positions.into_iter().map(|at| known[at].scope.clone()).collect(),
        };
        let ties = near.iter().zip(scopes).filter_map(|(marker, scope)| {
            let (id, symbol) = (id.clone(), scope.symbol.clone().unwrap_or_else(|| marker.file.to_string()));
            let mut lines = scope.text.iter().chain(scope.constants.iter().flat_map(|constant| &constant.text));
            let tie = if *marker.file == *file && scope.text.iter().any(|covered| covered.number == line) {
                Tie::Marker { id, symbol }
            } else if lines.any(|used| names.iter().any(|name| has_word(&used.text, name))) {
                Tie::UsedByMarkedCode { id, symbol }
            } else {
                return None;
            };
            Some((tie, scope.is_narrow()))
        });
        ties.min_by_key(|(_, is_narrow)| !is_narrow)
    }

    fn sees(&self, user: &str, home: &str) -> bool {
        user == home
            || shares_folder(user) && path::parent(user) == path::parent(home)
            || self.workspace.imports().dependencies([user]).contains_key(home)
    }
}

/// The name that `holding` defines, and the aliases that its file gives that name. A local variable has none.
fn names_of(holding: &Holding) -> Vec<&str> {
    let (file, name) = (&holding.span.file, holding.around.name.as_str());
    if holding.around.handling != Handling::Defines || holding.kind != PlaceKind::Constant || name.len() < 3 {
        return Vec::new();
    }
    let is_definition =
        |symbol: &crate::syntax::outline::Symbol| symbol.name == name && symbol.lines.contains(holding.span.line());
    let aliases = file
        .symbols()
        .iter()
        .filter(|symbol| symbol.value.as_deref().map(|value| value.trim_matches(['(', ')'])) == Some(name));
    let names = aliases.map(|alias| alias.name.as_str()).chain([name]);
    if file.symbols().iter().any(is_definition) { names.collect() } else { Vec::new() }
}
