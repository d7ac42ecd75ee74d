//! One view of the workspace's files, whether they come from disk, the index or a commit.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::disk::{Cause, LARGEST_DATA, LARGEST_TEXT};
use super::git::{ObjectId, Repository};
use super::{Disk, Gap, ReadError, text};

/// Where one file's content is.
#[derive(Clone)]
pub(super) enum Content {
    /// With the ID of the blob that it is known to equal.
    OnDisk(Option<ObjectId>),
    InGit(Repository, ObjectId),
    #[cfg(test)]
    InMemory(String),
}

/// The workspace's files at one moment. All paths are workspace paths (see [`super::path`]).
///
/// Files that git ignores, such as a generated `ubproject.toml`, are not listed but can be read.
/// They come from the disk in every snapshot, so that they never look like a change.
pub struct Snapshot {
    disk: Disk,
    listing: OnceLock<(Vec<String>, Vec<Gap>)>,
    contents: FxHashMap<String, Content>,
    /// What the working tree lists. Such a file is absent here unless `contents` has it.
    versioned: Arc<Vec<String>>,
}

impl Snapshot {
    pub fn working_tree(disk: Disk) -> Self {
        Self { disk, listing: OnceLock::new(), contents: FxHashMap::default(), versioned: Arc::default() }
    }

    pub(super) fn of(
        disk: Disk,
        contents: FxHashMap<String, Content>,
        versioned: Arc<Vec<String>>,
        gaps: Vec<Gap>,
    ) -> Self {
        let mut files: Vec<String> = contents.keys().cloned().collect();
        files.sort_unstable();
        Self { disk, listing: OnceLock::from((files, gaps)), contents, versioned }
    }

    #[cfg(test)]
    pub fn in_memory(files: &[(&str, &str)]) -> Self {
        static EMPTY: OnceLock<tempfile::TempDir> = OnceLock::new();
        let empty = EMPTY.get_or_init(|| tempfile::tempdir().unwrap());
        let contents = files.iter().map(|(path, text)| (path.to_string(), Content::InMemory(text.to_string())));
        Self::of(Disk::open(empty.path(), false).unwrap(), contents.collect(), Arc::default(), Vec::new())
    }

    pub fn root(&self) -> &Path {
        self.disk.root()
    }

    /// The regular files that no ignore file excludes, sorted.
    pub fn files(&self) -> &[String] {
        &self.listing().0
    }

    /// Folders that could not be listed.
    pub fn gaps(&self) -> &[Gap] {
        &self.listing().1
    }

    fn listing(&self) -> &(Vec<String>, Vec<Gap>) {
        self.listing.get_or_init(|| self.disk.list())
    }

    /// The part of [`Self::files`] below `folder`.
    pub fn files_under(&self, folder: &str) -> &[String] {
        let files = self.files();
        if folder.is_empty() {
            return files;
        }
        let prefix = format!("{folder}/");
        let rest = &files[files.partition_point(|file| *file < prefix)..];
        &rest[..rest.partition_point(|file| file.starts_with(&prefix))]
    }

    /// The files below `folder` as Sphinx sees them: ignored and linked ones too. Sorted.
    /// `skip` is asked about each entry on disk, and told whether a link leads to it.
    pub fn all_files_under(&self, folder: &str, skip: &dyn Fn(&str, bool) -> bool) -> Vec<String> {
        let mut files = self.disk.list_all(folder, skip);
        files.retain(|file| !self.contains(file) && !self.locate(file).is_err_and(|error| error.is_missing()));
        files.extend_from_slice(self.files_under(folder));
        files.sort_unstable();
        files
    }

    /// Whether [`Self::files`] has `path`.
    pub fn contains(&self, path: &str) -> bool {
        lists(self.files(), path)
    }

    /// Whether `path` is a file, even an ignored one.
    pub fn exists(&self, path: &str) -> bool {
        self.locate(path).is_ok_and(|real| self.contains(&real) || self.root().join(real).is_file())
    }

    /// An ID that two snapshots share only if the file is the same in both.
    pub fn identity(&self, path: &str) -> Option<&ObjectId> {
        match self.contents.get(path)? {
            Content::OnDisk(id) => id.as_ref(),
            Content::InGit(_, id) => Some(id),
            #[cfg(test)]
            Content::InMemory(_) => None,
        }
    }

    /// A page, source file or configuration, decoded (see [`text::decode`]).
    pub fn text(&self, path: &str) -> Result<String, ReadError> {
        self.decoded(path, LARGEST_TEXT)
    }

    /// Like [`Self::text`], for files such as a needs.json that may be far larger.
    pub fn data(&self, path: &str) -> Result<String, ReadError> {
        self.decoded(path, LARGEST_DATA)
    }

    fn decoded(&self, path: &str, limit: u64) -> Result<String, ReadError> {
        text::decode(self.bytes(path, limit)?).ok_or_else(|| ReadError::new(path, Cause::Binary))
    }

    pub(super) fn bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        let real = self.locate(path)?;
        match self.contents.get(&real) {
            None | Some(Content::OnDisk(_)) => self.disk.read(&real, limit),
            Some(Content::InGit(repository, id)) => match repository.blob(id, limit) {
                Ok(Some(bytes)) => Ok(bytes),
                Ok(None) => Err(ReadError::new(path, Cause::TooLarge(limit))),
                Err(error) => Err(ReadError::new(path, Cause::Failed(format!("{error:#}")))),
            },
            #[cfg(test)]
            Some(Content::InMemory(text)) => Ok(text.clone().into_bytes()),
        }
    }

    /// The path under which the content is kept, once links are followed.
    fn locate(&self, path: &str) -> Result<String, ReadError> {
        if self.contains(path) {
            return Ok(path.to_owned());
        }
        let real = self.disk.real_path(path)?;
        if lists(&self.versioned, &real) && !self.contains(&real) {
            return Err(ReadError::new(path, Cause::Missing));
        }
        Ok(real)
    }
}

fn lists(sorted: &[String], path: &str) -> bool {
    sorted.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
}
