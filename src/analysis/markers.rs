//! The markers of one state of the project.

use anyhow::Result;

use super::project::ProjectState;
use crate::code::markers::{DefinedNeed, DefinedNeeds, Markers, Scanner};
use crate::needs::NeedSet;
use crate::syntax::FileRole;
use crate::workspace::once_in_parallel;

impl ProjectState<'_> {
    /// It is built when it is first asked for, because that compiles its patterns.
    pub(super) fn scanner(&self) -> Result<&Scanner> {
        if let Some(scanner) = self.scanner.get() {
            return Ok(scanner);
        }
        let scanner = Scanner::new(&self.analyser.config.code, &self.reference_markers)?.knowing(
            defined_in_code(&self.needs),
            self.needs.needs.iter().map(|need| need.id.as_str()),
            &self.workspace,
        );
        Ok(self.scanner.get_or_init(|| {
            if self.analyser.pharaoh.codelinks == Some(false) { scanner.declared_only() } else { scanner }
        }))
    }

    /// All markers as they are written, not yet held against the needs.
    pub(super) fn markers(&self) -> Result<Markers> {
        let scanner = self.scanner()?;
        Ok(once_in_parallel(&self.markers, || scanner.scan(&self.workspace)).clone())
    }
}

/// The needs that are written in source files, and the code that any need refers to.
pub(super) fn defined_in_code(needs: &NeedSet) -> DefinedNeeds {
    let mut defined = DefinedNeeds::default();
    for need in &needs.needs {
        need.code.iter().for_each(|tie| defined.ties.add(&need.id, tie));
    }
    let in_files = needs.needs.chunk_by(|a, b| a.place.file == b.place.file);
    for need in in_files.filter(|needs| FileRole::of(&needs[0].place.file).is_source_code()).flatten() {
        defined.by_file.entry(need.place.file.clone()).or_default().push(DefinedNeed {
            line: need.place.line,
            id: need.id.clone(),
            title: need.title.clone(),
            links: need.links.iter().map(|link| link.address().into()).collect(),
            is_test: need.is_test(),
        });
    }
    defined
}
