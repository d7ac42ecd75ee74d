//! One view of the workspace's files, whether they come from disk, the index or a commit.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::disk::{LARGEST_DATA, LARGEST_TEXT, ReadFailure};
use super::git::{ObjectId, Repository};
use super::links::StoredLinks;
use super::listing::DiskListing;
use super::{Disk, Gap, ReadError, listing, path, text};

/// Beyond this many bytes of text, a file is read again when it is asked for again.
const MOST_KEPT: usize = 256 << 20;

/// The text of one version of a file, once it was read. Snapshots that have the same version share it.
type TextSlot = Arc<Mutex<Option<Result<Arc<String>, ReadError>>>>;

struct FileList {
    files: Vec<String>,
    /// One for each file.
    texts: Vec<TextSlot>,
    /// Into `files`. Paths have long starts in common, which a binary search would compare again and again.
    positions: HashTable<u32>,
    gaps: Vec<Gap>,
    absent_submodules: Vec<String>,
}

impl FileList {
    fn new(DiskListing { files, gaps, absent_submodules, .. }: DiskListing) -> Self {
        let (mut positions, hash) =
            (HashTable::with_capacity(files.len()), |at: &u32| FxBuildHasher.hash_one(&files[*at as usize]));
        (0..files.len() as u32).for_each(|at| _ = positions.insert_unique(hash(&at), at, hash));
        Self { positions, texts: files.iter().map(|_| TextSlot::default()).collect(), files, gaps, absent_submodules }
    }
}

/// Where one file's content is.
#[derive(Clone)]
pub(super) enum Content {
    /// With the ID of the blob that it is known to equal.
    OnDisk(Option<ObjectId>),
    InGit(Repository, ObjectId),
    #[cfg(any(test, fuzzing))]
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
    /// The files and links of the working tree. In a commit or the index, they are absent unless that has them too.
    versioned: Arc<Vec<String>>,
    pub(super) links: StoredLinks,
    /// Where this joins several checkouts: each with the folder that it appears at. The workspace is the last.
    members: Vec<(String, Arc<Snapshot>)>,
    bytes_kept: AtomicUsize,
}

impl Snapshot {
    /// The files on disk. They are listed when the list is first asked for.
    pub fn working_tree(disk: Disk) -> Self {
        Self { listing: OnceLock::new(), ..Self::of(disk, FxHashMap::default(), DiskListing::default()) }
    }

    pub(super) fn of(disk: Disk, contents: FxHashMap<String, Content>, mut listing: DiskListing) -> Self {
        listing.files.extend(contents.keys().cloned());
        listing.files.sort_unstable();
        Self {
            disk,
            listing: FileList::new(listing).into(),
            contents,
            versioned: Arc::default(),
            links: StoredLinks::default(),
            members: Vec::new(),
            bytes_kept: AtomicUsize::new(0),
        }
    }

    /// Makes it that of a commit or the index.
    pub(super) fn stored(self, versioned: Arc<Vec<String>>, links: StoredLinks) -> Self {
        Self { versioned, links, ..self }
    }

    /// `own`, with each of `others` at a folder such as `../platform`. Each keeps its reads inside itself.
    /// Of their files, those are listed that `is_wanted`.
    pub fn joined(
        own: Arc<Self>,
        mut others: Vec<(String, Arc<Self>)>,
        is_wanted: impl Fn(usize, &str) -> bool,
    ) -> Self {
        let mut listing =
            DiskListing { files: own.files().to_vec(), gaps: own.gaps().to_vec(), ..DiskListing::default() };
        for (position, (folder, other)) in others.iter().enumerate() {
            listing.files.extend(
                other.files().iter().filter(|file| is_wanted(position, file)).map(|file| path::join(folder, file)),
            );
        }
        let mut joined = Self::of(own.disk.clone(), FxHashMap::default(), listing);
        joined.share_texts(&own, |_| true);
        others.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        others.push((String::new(), own));
        Self { members: others, ..joined }
    }

    /// The folder and the snapshot of the checkout that holds `file`, and its path there.
    fn member<'f>(&self, file: &'f str) -> Option<(&str, &Self, &'f str)> {
        self.members.iter().find_map(|(folder, member)| Some((folder.as_str(), &**member, path::below(folder, file)?)))
    }

    /// Whether `file` lies in a checkout that was joined to the workspace.
    pub fn is_joined(&self, file: &str) -> bool {
        self.member(file).is_some_and(|(folder, ..)| !folder.is_empty())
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

    #[cfg(any(test, fuzzing))]
    pub fn in_memory(files: &[(&str, &str)]) -> Self {
        static EMPTY: OnceLock<tempfile::TempDir> = OnceLock::new();
        let empty = EMPTY.get_or_init(|| tempfile::tempdir().unwrap());
        let contents = files.iter().map(|(path, text)| (path.to_string(), Content::InMemory(text.to_string())));
        Self::of(Disk::open(empty.path(), false).unwrap(), contents.collect(), DiskListing::default())
    }

    pub fn root(&self) -> &Path {
        self.disk.root()
    }

    /// The regular files that git tracks or would add, sorted.
    pub fn files(&self) -> &[String] {
        &self.listing().files
    }

    /// Folders that could not be listed.
    pub fn gaps(&self) -> &[Gap] {
        &self.listing().gaps
    }

    /// The submodules that are not checked out.
    pub fn absent_submodules(&self) -> &[String] {
        &self.listing().absent_submodules
    }

    /// What `look` finds in the files that were read so far, in order. It opens none.
    pub fn in_files_read<T: Send>(
        &self,
        look: impl Fn(&str, &Result<Arc<String>, ReadError>) -> Option<T> + Sync,
    ) -> Vec<T> {
        let FileList { files, texts, .. } = self.listing();
        files
            .par_iter()
            .zip(texts)
            .filter_map(|(file, slot)| look(file, slot.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?))
            .collect()
    }

    fn listing(&self) -> &FileList {
        self.listing.get_or_init(|| FileList::new(DiskListing::of(&self.disk)))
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
        if let Some((_, own)) = self.members.last() {
            return own.all_files_under(folder, skip);
        }
        let mut files = self.disk.list_all(folder, skip);
        files.retain(|file| {
            !self.contains(file)
                && !listing::is_leftover(file)
                && !self.disk.is_output(file)
                && !self.locate(file).is_err_and(|error| error.is_missing())
        });
        self.add_linked(folder, skip, &mut files);
        files.extend_from_slice(self.files_under(folder));
        files.sort_unstable();
        files.dedup();
        files
    }

    /// Adds to `files`, which the disk has below `folder`, those that the stored links lead to.
    fn add_linked(&self, folder: &str, skip: &dyn Fn(&str, bool) -> bool, files: &mut Vec<String>) {
        let Some(real) = self.links.follow(&self.disk, folder) else { return };
        let is_skipped =
            |file: &str| path::ancestors(file).take_while(|entry| *entry != folder).any(|entry| skip(entry, true));
        let mut followed = vec![real.clone()];
        let mut pending = vec![(folder.to_owned(), real)];
        while let Some((shown, real)) = pending.pop() {
            let name =
                |file: &str| Some(path::join(&shown, path::below(&real, file)?)).filter(|file| !is_skipped(file));
            if shown != real {
                files.extend(self.files_under(&real).iter().filter_map(|file| name(file)));
            }
            let mut links: Vec<(&str, String)> =
                self.links.paths().filter_map(|link| Some((link, name(link)?))).collect();
            // Of two links to one folder only one is followed, and it has to be the same as on disk.
            links.sort_by_cached_key(|(_, shown)| !files.iter().any(|file| path::below(shown, file).is_some()));
            for (link, shown) in links {
                match self.links.follow(&self.disk, link) {
                    Some(target) if self.contains(&target) => files.push(shown),
                    Some(target) if !followed.contains(&target) && path::below(&target, link).is_none() => {
                        followed.push(target.clone());
                        pending.push((shown, target));
                    }
                    _ => {}
                }
            }
        }
    }

    /// The path of the file that `path` leads to, once links are followed.
    pub fn real_path(&self, path: &str) -> String {
        self.locate(path).unwrap_or_else(|_| path.to_owned())
    }

    /// Whether [`Self::files`] has `path`.
    pub fn contains(&self, path: &str) -> bool {
        self.position(path).is_some()
    }

    /// Where [`Self::files`] has `path`.
    pub fn position(&self, path: &str) -> Option<usize> {
        let FileList { files, positions, .. } = self.listing();
        positions.find(FxBuildHasher.hash_one(path), |at| files[*at as usize] == path).map(|at| *at as usize)
    }

    /// Whether `path` is a file, even an ignored one.
    pub fn exists(&self, path: &str) -> bool {
        self.locate(path).is_ok_and(|real| self.contains(&real) || self.root().join(real).is_file())
    }

    /// An ID that two snapshots share only if the file is the same in both.
    pub fn identity(&self, path: &str) -> Option<&ObjectId> {
        if let Some((_, member, rest)) = self.member(path) {
            return member.identity(rest);
        }
        match self.contents.get(path)? {
            Content::OnDisk(id) => id.as_ref(),
            Content::InGit(_, id) => Some(id),
            #[cfg(any(test, fuzzing))]
            Content::InMemory(_) => None,
        }
    }

    /// A page, source file or configuration, decoded (see [`text::decode`]). A listed file is opened only once.
    pub fn text(&self, path: &str) -> Result<Arc<String>, ReadError> {
        let read = || self.decoded(path, LARGEST_TEXT).map(Arc::new);
        let Some(position) = self.position(path) else {
            let real = self.locate(path)?;
            return if self.contains(&real) { self.text(&real) } else { read() };
        };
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
            Ok(text) => ReadError::of_pointer(path, &text).map_or(Ok(text), Err),
            error => error,
        }
    }

    /// The bytes of an export, which may be an archive.
    pub fn large_bytes(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        let bytes = self.bytes(path, LARGEST_DATA)?;
        str::from_utf8(&bytes).ok().and_then(|text| ReadError::of_pointer(path, text)).map_or(Ok(bytes), Err)
    }

    /// A file as it is stored, with its own line ends and encoding.
    pub fn raw(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        self.bytes(path, LARGEST_TEXT)
    }

    fn decoded(&self, path: &str, limit: u64) -> Result<String, ReadError> {
        text::decode(self.bytes(path, limit)?).ok_or_else(|| ReadError::new(path, ReadFailure::Binary))
    }

    pub(super) fn bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        if let Some((_, member, rest)) = self.member(path) {
            return member.bytes(rest, limit).map_err(|error| error.named(path));
        }
        let real = self.locate(path)?;
        match self.contents.get(&real) {
            None | Some(Content::OnDisk(_)) => self.disk.read(&real, limit),
            Some(Content::InGit(repository, id)) => match repository.blob(id, limit) {
                Ok(Some(bytes)) => Ok(bytes),
                Ok(None) => Err(ReadError::new(path, ReadFailure::TooLarge(limit))),
                Err(error) => Err(ReadError::new(path, ReadFailure::Failed(format!("{error:#}")))),
            },
            #[cfg(any(test, fuzzing))]
            Some(Content::InMemory(text)) => Ok(text.clone().into_bytes()),
        }
    }

    /// The path under which the content is kept, once links are followed.
    fn locate(&self, path: &str) -> Result<String, ReadError> {
        if self.contains(path) {
            return Ok(path.to_owned());
        }
        if let Some((folder, member, rest)) = self.member(path) {
            return member.locate(rest).map(|real| path::join(folder, &real)).map_err(|error| error.named(path));
        }
        let missing = || ReadError::new(path, ReadFailure::Missing);
        let Some(stored) = self.links.follow(&self.disk, path) else {
            return Err(self.disk.real_path(path).err().unwrap_or_else(missing));
        };
        if self.contains(&stored) {
            return Ok(stored);
        }
        // What is left may be an ignored file. The working tree's own files and links are not this side's.
        let is_versioned = |file: &str| self.versioned.binary_search_by(|known| known.as_str().cmp(file)).is_ok();
        if path::ancestors(&stored).any(is_versioned) {
            return Err(missing());
        }
        let real = self.disk.real_path(&stored).map_err(|error| error.named(path))?;
        if is_versioned(&real) && !self.contains(&real) {
            return Err(missing());
        }
        Ok(real)
    }
}
