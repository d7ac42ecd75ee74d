//! One state of the project: its files, its needs and its markers, each read once for all parts of an analysis.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

use super::joined::Joined;
use super::{Analyser, NeedOrigin, Notice, Work, external, flaws};
use crate::code::SourceFiles;
use crate::code::markers::{Markers, Scanner};
use crate::needs::{NeedSet, read};
use crate::source;
use crate::source::{Gap, Snapshot, path};
use crate::workspace::Workspace;

/// The working tree, or the new side of a comparison.
pub struct ProjectState<'a> {
    pub(super) analyser: &'a Analyser,
    pub(super) workspace: Arc<Workspace>,
    pub(super) needs: Arc<NeedSet>,
    /// What stands in place of `@need-ids:`.
    pub(super) reference_markers: Vec<String>,
    pub(super) scanner: OnceLock<Scanner>,
    pub(super) markers: OnceLock<Markers>,
}

impl Analyser {
    /// Reads the working tree, which has to hold needs.
    pub fn open(&self) -> Result<ProjectState<'_>> {
        let own = self.working_tree()?;
        let joined = self.join(&own, None);
        let needs = self.required_needs(&own, &joined)?;
        let workspace = joined.workspace(self, own)?;
        Ok(ProjectState::new(self, workspace, needs))
    }

    /// The needs of the working tree, and nothing of its code.
    pub fn list_needs(&self) -> Result<NeedSet> {
        let snapshot = Snapshot::working_tree(self.disk.clone());
        self.required_needs(&snapshot, &self.join(&snapshot, None))
    }

    pub(super) fn working_tree(&self) -> Result<Arc<Workspace>> {
        let files = SourceFiles::new(Snapshot::working_tree(self.disk.clone()));
        Ok(Arc::new(Workspace::new(files, self.config.code.excluded()?)))
    }

    /// The set is empty if neither the workspace nor what is `joined` to it has a project.
    pub(super) fn read_needs(&self, snapshot: &Snapshot, joined: &Joined) -> Result<NeedSet> {
        self.tell(Notice::Started(Work::ReadingNeeds));
        let mut own = self.own_needs(snapshot)?;
        flaws::add_to_needs(&mut own, snapshot, &self.config)?;
        let [set] = joined.needs(self, [(own, snapshot)]);
        Ok(set)
    }

    fn own_needs(&self, snapshot: &Snapshot) -> Result<NeedSet> {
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

    fn required_needs(&self, snapshot: &Snapshot, joined: &Joined) -> Result<NeedSet> {
        let set = self.read_needs(snapshot, joined)?;
        if set.projects.is_empty() {
            let causes: String = set.gaps.iter().filter_map(cause).map(|error| format!("\n{error}")).collect();
            bail!(
                "{}: found no sphinx-needs project (ubproject.toml, a conf.py that uses it, needs.json) and no needs of StrictDoc, Doorstop, OpenFastTrace, TRLC or ReqIF; pass --root or --needs{causes}",
                snapshot.root().display()
            );
        }
        self.tell(Notice::NeedsRead(&set, &self.pharaoh));
        Ok(set)
    }

    pub(super) fn read_exports(&self, snapshot: &Snapshot, files: &[PathBuf]) -> Result<NeedSet> {
        let label =
            |file: &PathBuf| if file.as_os_str() == "-" { "standard input".into() } else { self.disk.label(file) };
        let exports = files.iter().map(|file| Ok((label(file), source::read_named_bytes(file)?)));
        read::exported(exports.collect::<Result<_>>()?, snapshot, &self.config.projects)
    }
}

/// What `gap` says about why no project was found.
fn cause(gap: &Gap) -> Option<String> {
    match gap {
        Gap::AbsentSubmodules { folders } => {
            Some(format!("{}: not checked out; run `git submodule update --init`", folders.join(", ")))
        }
        Gap::UnjoinedRepository { entry, .. } => {
            Some(format!("{entry}: named in knockon.toml, but not read; pass a checkout of it to --with"))
        }
        Gap::UnreadableRepository { cause, .. } => cause.failure().map(str::to_owned),
        _ => gap.failure().map(str::to_owned),
    }
}

impl<'a> ProjectState<'a> {
    pub(super) fn new(analyser: &'a Analyser, workspace: Arc<Workspace>, needs: NeedSet) -> Self {
        let reference_markers = needs.reference_markers();
        Self {
            analyser,
            workspace,
            needs: needs.into(),
            reference_markers,
            scanner: OnceLock::new(),
            markers: OnceLock::new(),
        }
    }

    /// The same needs with only the files of `own`, if those of other checkouts were joined to them.
    pub(super) fn narrowed_to(&self, own: &Arc<Workspace>) -> Option<Self> {
        (!Arc::ptr_eq(own, &self.workspace)).then(|| Self {
            needs: self.needs.clone(),
            reference_markers: self.reference_markers.clone(),
            ..Self::new(self.analyser, own.clone(), NeedSet::default())
        })
    }

    /// Whether `file` belongs to another repository, whose owners and patches are not this one's.
    pub(super) fn is_elsewhere(&self, file: &str) -> bool {
        self.workspace.is_joined(file) || file.starts_with("../") || file.starts_with('/')
    }

    /// The file that `typed` names, as reports print it or as seen from the current folder.
    pub(super) fn workspace_file(&self, typed: &str) -> Option<String> {
        [path::join("", typed), self.analyser.disk.label(typed.as_ref())]
            .into_iter()
            .find(|file| self.workspace.contains(file))
    }
}
