//! Links that knockon.toml declares, which act as markers.

use anyhow::Result;
use globset::GlobSet;

use super::{Marker, MarkerOrigin, MarkerRole};
use crate::project::settings::code::{CodeSettings, globs};
use crate::source::Gap;
use crate::syntax::SourceFile;
use crate::syntax::outline::Symbol;

pub(super) struct DeclaredLink {
    id: String,
    written: String,
    pub files: GlobSet,
    /// Empty for whole files.
    symbol: String,
}

impl DeclaredLink {
    pub fn all(settings: &CodeSettings) -> Result<Vec<Self>> {
        let places = settings.links.iter().flat_map(|(id, places)| places.iter().map(move |place| (id, place)));
        let declaration = |(id, place): (&String, &String)| {
            let (glob, symbol) = place.split_once("::").unwrap_or((place, ""));
            Ok(Self {
                id: id.clone(),
                written: place.clone(),
                files: globs("code.links", [glob])?,
                symbol: symbol.to_owned(),
            })
        };
        places.map(declaration).collect()
    }

    /// The markers that it stands for in a file that it matches.
    pub fn markers(&self, file: &SourceFile, role: MarkerRole) -> Vec<Marker> {
        let marker = |line, origin| Marker { origin, ..Marker::new(file.path().into(), line, &self.id, role) };
        if self.symbol.is_empty() {
            return vec![marker(1, MarkerOrigin::DeclaredFile)];
        }
        symbol_lines(file, &self.symbol).into_iter().map(|line| marker(line, MarkerOrigin::DeclaredSymbol)).collect()
    }

    /// The gap, if `markers` has none from this declaration.
    pub fn unmatched(&self, declared: &[&Marker]) -> Option<Gap> {
        let is_own = |marker: &&Marker| {
            marker.id == self.id
                && (marker.origin == MarkerOrigin::DeclaredFile) == self.symbol.is_empty()
                && self.files.is_match(&*marker.file)
        };
        (!declared.iter().any(is_own))
            .then(|| Gap::UnmatchedLink { id: self.id.clone(), written: self.written.clone() })
    }
}

/// The lines of the symbols that `name` means. It may be qualified, and have a list of parameters.
pub(super) fn symbol_lines(file: &SourceFile, name: &str) -> Vec<u32> {
    let is_named = |symbol: &&Symbol, name: &str| {
        symbol
            .qualified_name
            .replace("::", ".")
            .strip_suffix(name)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    let lines = |name: &str| {
        Vec::from_iter(
            file.symbols().iter().filter(|symbol| is_named(symbol, &name.replace("::", "."))).map(|symbol| symbol.line),
        )
    };
    Some(lines(name))
        .filter(|lines| !lines.is_empty())
        .or_else(|| Some(lines(name.split_once('(')?.0)))
        .unwrap_or_default()
}
