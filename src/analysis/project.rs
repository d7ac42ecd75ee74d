//! One state of the project: its files, its needs and its markers, each read once for all parts of an analysis.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

use super::{Analyser, NeedOrigin, Notice, Work, external};
use crate::code::SourceFiles;
use crate::code::markers::{Markers, Scanner};
use crate::needs::read::ExportReader;
use crate::needs::{NeedSet, read};
use crate::source;
use crate::source::{Gap, Snapshot, path};
use crate::workspace::Workspace;

/// The working tree, or the new side of a comparison.
pub struct ProjectState<'a> {
    pub(super) analyser: &'a Analyser,
    pub(super) workspace: Arc<Workspace>,
    pub(super) needs: NeedSet,
    /// What stands in place of `@need-ids:`.
    pub(super) reference_markers: Vec<String>,
    pub(super) scanner: OnceLock<Scanner>,
    pub(super) markers: OnceLock<Markers>,
}

impl Analyser {
    /// Reads the working tree, which has to hold needs.
    pub fn open(&self) -> Result<ProjectState<'_>> {
        let workspace = self.working_tree()?;
        let needs = self.required_needs(&workspace)?;
        Ok(ProjectState::new(self, workspace, needs))
    }

    /// The needs of the working tree, and nothing of its code.
    pub fn list_needs(&self) -> Result<NeedSet> {
        self.required_needs(&Snapshot::working_tree(self.disk.clone()))
    }

    pub(super) fn working_tree(&self) -> Result<Arc<Workspace>> {
        let files = SourceFiles::new(Snapshot::working_tree(self.disk.clone()));
        Ok(Arc::new(Workspace::new(files, self.config.code.excluded()?)))
    }

    /// The set is empty if the workspace has no project.
    pub(super) fn read_needs(&self, snapshot: &Snapshot) -> Result<NeedSet> {
        self.tell(Notice::Started(Work::ReadingNeeds));
        let settings = &self.config.projects;
        match &self.needs {
            NeedOrigin::Exports(files) => return self.read_exports(snapshot, files),
            NeedOrigin::Ubc => match external::ubc_exports(snapshot, settings)
                .and_then(|ubc| read::with(&[&ubc], snapshot, settings))
            {
                Ok(set) => return Ok(set),
                Err(error) => self.tell(Notice::UbcFailed(&error)),
            },
            NeedOrigin::Sources => {}
        }
        read::with(read::READERS, snapshot, settings)
    }

    fn required_needs(&self, snapshot: &Snapshot) -> Result<NeedSet> {
        let set = self.read_needs(snapshot)?;
        if set.projects.is_empty() {
            let causes: String = set.gaps.iter().filter_map(Gap::failure).map(|error| format!("\n{error}")).collect();
            bail!(
                "{}: found no sphinx-needs project (no ubproject.toml, no conf.py that uses sphinx-needs, no needs.json); pass --root or --needs{causes}",
                snapshot.root().display()
            );
        }
        self.tell(Notice::NeedsRead(&set, &self.pharaoh));
        Ok(set)
    }

    pub(super) fn read_exports(&self, snapshot: &Snapshot, files: &[PathBuf]) -> Result<NeedSet> {
        let label =
            |file: &PathBuf| if file.as_os_str() == "-" { "standard input".into() } else { self.disk.label(file) };
        let texts = files.iter().map(|file| Ok((label(file), source::read_named_file(file)?)));
        read::with(&[&ExportReader(texts.collect::<Result<_>>()?)], snapshot, &self.config.projects)
    }
}

impl<'a> ProjectState<'a> {
    pub(super) fn new(analyser: &'a Analyser, workspace: Arc<Workspace>, needs: NeedSet) -> Self {
        let reference_markers = needs.reference_markers();
        Self { analyser, workspace, needs, reference_markers, scanner: OnceLock::new(), markers: OnceLock::new() }
    }

    /// The file that `typed` names, as reports print it or as seen from the current folder.
    pub(super) fn workspace_file(&self, typed: &str) -> Option<String> {
        [path::join("", typed), self.analyser.disk.label(typed.as_ref())]
            .into_iter()
            .find(|file| self.workspace.contains(file))
    }
}
