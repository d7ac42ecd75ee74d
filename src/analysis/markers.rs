//! The markers of one state of the project.

use anyhow::Result;

use super::project::ProjectState;
use crate::code::markers::{Markers, Scanner};
use crate::workspace::once_in_parallel;

impl ProjectState<'_> {
    /// It is built when it is first asked for, because that compiles its patterns.
    pub(super) fn scanner(&self) -> Result<&Scanner> {
        if let Some(scanner) = self.scanner.get() {
            return Ok(scanner);
        }
        let scanner = Scanner::new(&self.analyser.config.code, &self.reference_markers)?;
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
