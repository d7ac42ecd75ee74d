//! One view of the workspace's files, whether they come from disk, the index or a commit.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::disk::{LARGEST_DATA, LARGEST_TEXT, ReadFailure};
use super::git::{ObjectId, Repository};
use super::{Disk, Gap, ReadError, text};

/// Beyond this many bytes of text, a file is read again when it is asked for again.
const MOST_KEPT: usize = 256 << 20;

/// The text of one version of a file, once it was read. Snapshots that have the same version share it.
type TextSlot = Arc<Mutex<Option<Result<Arc<String>, ReadError>>>>;

struct FileList {
    files: Vec<String>,
    /// One for each file.
    texts: Vec<TextSlot>,
    gaps: Vec<Gap>,
}

impl FileList {
    fn new((files, gaps): (Vec<String>, Vec<Gap>)) -> Self {
        Self { texts: files.iter().map(|_| TextSlot::default()).collect(), files, gaps }
    }
}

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
    listing: OnceLock<FileList>,
    contents: FxHashMap<String, Content>,
    /// What the working tree lists. Such a file is absent here unless `contents` has it.
    versioned: Arc<Vec<String>>,
    bytes_kept: AtomicUsize,
}

impl Snapshot {
    /// The files on disk. They are listed when the list is first asked for.
    pub fn working_tree(disk: Disk) -> Self {
        Self { listing: OnceLock::new(), ..Self::of(disk, FxHashMap::default(), Arc::default(), Vec::new()) }
    }

    pub(super) fn of(
        disk: Disk,
        contents: FxHashMap<String, Content>,
        versioned: Arc<Vec<String>>,
        gaps: Vec<Gap>,
    ) -> Self {
        let mut files: Vec<String> = contents.keys().cloned().collect();
        files.sort_unstable();
        Self {
            disk,
            listing: FileList::new((files, gaps)).into(),
            contents,
            versioned,
            bytes_kept: AtomicUsize::new(0),
        }
    }

    /// Takes from `other` the text of each file that both have and that `is_same`.
    pub(super) fn share_texts(&mut self, other: &Self, is_same: impl Fn(&str) -> bool) {
        let Some(listing) = self.listing.get_mut() else { return };
        for (file, slot) in listing.files.iter().zip(&mut listing.texts) {
            if let Some(position) = other.position(file).filter(|_| is_same(file)) {
                *slot = other.listing().texts[position].clone();
            }
        }
    }

    /// Whether `other` is the other side of a comparison, and has the same version of `path`.
    pub fn shares_text(&self, path: &str, other: &Self) -> bool {
        let positions = self.position(path).zip(other.position(path));
        positions.is_some_and(|(here, there)| Arc::ptr_eq(&self.listing().texts[here], &other.listing().texts[there]))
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
        &self.listing().files
    }

    /// Folders that could not be listed.
    pub fn gaps(&self) -> &[Gap] {
        &self.listing().gaps
    }

    fn listing(&self) -> &FileList {
        self.listing.get_or_init(|| FileList::new(self.disk.list()))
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
        self.position(path).is_some()
    }

    /// Where [`Self::files`] has `path`.
    pub fn position(&self, path: &str) -> Option<usize> {
        position(self.files(), path)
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

    /// A page, source file or configuration, decoded (see [`text::decode`]). A listed file is opened only once.
    pub fn text(&self, path: &str) -> Result<Arc<String>, ReadError> {
        let read = || self.decoded(path, LARGEST_TEXT).map(Arc::new);
        let Some(position) = self.position(path) else { return read() };
        let mut slot = self.listing().texts[position].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = &*slot {
            return known.clone();
        }
        let text = read();
        if self.bytes_kept.fetch_add(text.as_ref().map_or(0, |text| text.len()), Ordering::Relaxed) < MOST_KEPT {
            *slot = Some(text.clone());
        }
        text
    }

    /// Like [`Self::text`], for files such as a needs.json that may be far larger.
    pub fn large_text(&self, path: &str) -> Result<Arc<String>, ReadError> {
        match self.text(path) {
            Err(error) if error.is_too_large() => self.decoded(path, LARGEST_DATA).map(Arc::new),
            text => text,
        }
    }

    /// A file as it is stored, with its own line ends and encoding.
    pub fn raw(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        self.bytes(path, LARGEST_TEXT)
    }

    fn decoded(&self, path: &str, limit: u64) -> Result<String, ReadError> {
        text::decode(self.bytes(path, limit)?).ok_or_else(|| ReadError::new(path, ReadFailure::Binary))
    }

    pub(super) fn bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        let real = self.locate(path)?;

        match self.contents.get(&real) {
            None | Some(Content::OnDisk(_)) => self.disk.read(&real, limit),
            Some(Content::InGit(repository, id)) => match repository.blob(id, limit) {
                Ok(Some(bytes)) => Ok(bytes),
                Ok(None) => Err(ReadError::new(path, ReadFailure::TooLarge(limit))),
                Err(error) => Err(ReadError::new(path, ReadFailure::Failed(format!("{error:#}")))),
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
        if position(&self.versioned, &real).is_some() && !self.contains(&real) {
            return Err(ReadError::new(path, ReadFailure::Missing));
        }
        Ok(real)
    }
}

fn position(sorted: &[String], path: &str) -> Option<usize> {
    sorted.binary_search_by(|file| file.as_str().cmp(path)).ok()
}
