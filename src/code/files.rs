//! The files of one snapshot as [`SourceFile`]s, so that no version of a file is lexed or parsed twice.

use std::sync::{Arc, OnceLock};

use crate::source::{Comparison, ReadError, Snapshot};
use crate::syntax::SourceFile;

/// One version of a file, once it was asked for. Snapshots that have the same version share it.
type FileSlot = Arc<OnceLock<Result<Arc<SourceFile>, ReadError>>>;

/// A snapshot that hands out each of its files as one shared [`SourceFile`].
pub struct SourceFiles {
    snapshot: Arc<Snapshot>,
    /// One for each file that the snapshot lists.
    slots: OnceLock<Vec<FileSlot>>,
}

impl SourceFiles {
    /// Nothing is read until it is asked for.
    pub fn new(snapshot: impl Into<Arc<Snapshot>>) -> Self {
        Self { snapshot: snapshot.into(), slots: OnceLock::new() }
    }

    /// The old and the new side of `comparison`, which share the files that did not change.
    pub fn of_sides(comparison: &Comparison) -> [Self; 2] {
        let new = Self::new(comparison.new.clone());
        let slot = |file: &String| match new.position(file) {
            Some(position) if comparison.old.shares_text(file, &comparison.new) => new.slots()[position].clone(),
            _ => FileSlot::default(),
        };
        let slots: Vec<FileSlot> = comparison.old.files().iter().map(slot).collect();
        [Self { snapshot: comparison.old.clone(), slots: slots.into() }, new]
    }

    /// The snapshot, for those who keep it.
    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    fn slots(&self) -> &[FileSlot] {
        self.slots.get_or_init(|| self.files().iter().map(|_| FileSlot::default()).collect())
    }

    /// The file at `path`, or why it has no text.
    pub fn file(&self, path: &str) -> Result<Arc<SourceFile>, ReadError> {
        let read = || Ok(Arc::new(SourceFile::new(path, self.text(path)?)));
        self.position(path).map_or_else(read, |position| self.slots()[position].get_or_init(read).clone())
    }

    /// The same where the reader has reported an unreadable file before, so that it can count as empty.
    pub fn file_or_empty(&self, path: &str) -> Arc<SourceFile> {
        self.file(path).unwrap_or_else(|_| Arc::new(SourceFile::new(path, Arc::default())))
    }
}

impl std::ops::Deref for SourceFiles {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}
