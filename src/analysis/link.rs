//! `link`: makes a declared link of a suggestion.

use anyhow::{Context, Result, bail, ensure};

use super::project::ProjectState;
use super::record::{Answer, Deed};
use crate::impact::need_change::target;
use crate::project::settings::code::Acceptance;
use crate::record::link;
use crate::source::text;
use crate::syntax::outline::Symbol;

impl ProjectState<'_> {
    /// Links the need `id` to `place`, which is `FILE` or `FILE:SYMBOL`.
    pub fn link(&self, id: &str, place: &str, by: String, reason: &str) -> Result<Answer> {
        // A declared link, like a marker, names an ID and no project.
        let need = target::with_id(&self.needs, id).pop().map_or_else(|| target::by_id(&self.needs, id), Ok)?;
        let (typed_file, symbol) = place.split_once(':').unwrap_or((place, ""));
        let file = self.workspace_file(typed_file).with_context(|| {
            format!("{typed_file}: no such file in the workspace; give the path as the report prints it")
        })?;
        // A pattern with no slash would match that name in every folder.
        let mut place = format!("{}{}", if file.contains('/') { "" } else { "./" }, globset::escape(&file));
        if !symbol.is_empty() {
            place = format!("{place}::{}", self.symbol_named(&file, symbol.trim_start_matches(':'))?);
        }
        let (id, date) = (self.needs[need].id.to_string(), self.analyser.timestamp());
        let accepted = Acceptance { id, place, by, date, reason: reason.trim().to_owned(), suggested: true };
        link::add(self.analyser.disk.root(), &accepted)?;
        Ok(Answer { id: accepted.id, passed: true, deed: Deed::Linked { place: accepted.place, by: accepted.by } })
    }

    /// The qualified name of the one symbol of `file` that `typed` names. Overloads count as one.
    fn symbol_named(&self, file: &str, typed: &str) -> Result<String> {
        let source = self.workspace.file(file)?;
        ensure!(source.outline().is_some(), "{file}: its symbols are not read; link the whole file");
        let all = || source.symbols().iter().filter(|symbol| !symbol.is_local);
        let dotted = typed.replace("::", ".");
        let outer = |symbol: &Symbol| symbol.qualified_name.replace("::", ".").strip_suffix(&dotted).map(str::to_owned);
        let named = |fits: fn(&str) -> bool| {
            text::sorted(
                all()
                    .filter(|symbol| outer(symbol).is_some_and(|outer| fits(&outer)))
                    .map(|symbol| symbol.qualified_name.as_str()),
            )
        };
        match (&named(str::is_empty)[..], &named(|outer| outer.ends_with('.'))[..]) {
            ([name, ..], _) | ([], [name]) => Ok((*name).to_owned()),
            ([], []) => {
                let names = text::sorted(all().map(|symbol| symbol.qualified_name.as_str()));
                bail!("{file} has no symbol `{typed}`; link the whole file, or one of: {}", text::some_of(&names, 20))
            }
            ([], names) => {
                bail!("{file} has several symbols called `{typed}`; name one of: {}", text::some_of(names, 20))
            }
        }
    }
}
