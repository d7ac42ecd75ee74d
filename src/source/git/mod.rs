//! Read-only access to a git repository: through libgit2, or the `git` command where that cannot.

mod command;
mod library;
pub mod log;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
pub(super) use command::git_command;
use log::Follower;

use super::{disk, path, text};

/// The hexadecimal name of a commit or blob.
pub type ObjectId = Arc<str>;

/// A file or submodule in a commit or in the index.
pub(super) struct TreeEntry {
    pub path: String,
    pub id: ObjectId,
    pub mode: u32,
    /// A sparse checkout leaves it out of the working tree.
    pub skipped: bool,
    /// The size and time of the file on disk when it had this content, if they can be trusted.
    pub stat: Option<(u32, SystemTime)>,
}

impl TreeEntry {
    const KIND: u32 = 0o170_000;

    fn new(path: &[u8], id: &str, mode: u32) -> Self {
        Self { path: String::from_utf8_lossy(path).into_owned(), id: id.into(), mode, skipped: false, stat: None }
    }

    pub fn is_file(&self) -> bool {
        self.mode & Self::KIND == 0o100_000
    }

    pub fn is_link(&self) -> bool {
        self.mode & Self::KIND == 0o120_000
    }

    pub fn is_submodule(&self) -> bool {
        self.mode & Self::KIND == 0o160_000
    }
}

/// What both ways into a repository can do. Paths start at the top of the repository.
trait Store: Send + Sync {
    fn resolve(&self, revision: &str) -> Option<ObjectId>;
    /// What `HEAD` names, be that commit there or not.
    fn head(&self) -> Option<ObjectId>;
    /// The folder that all working trees of the repository share.
    fn common_folder(&self) -> Option<PathBuf>;
    fn merge_base(&self, one: &str, other: &str) -> Option<ObjectId>;
    fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>>;
    fn index(&self) -> Result<Vec<TreeEntry>>;
    /// `None` if it has more than `limit` bytes.
    fn blob(&self, id: &str, limit: u64) -> Result<Option<Vec<u8>>>;
    fn config(&self, key: &str) -> Option<String>;
    fn branch(&self) -> Option<String>;
    fn is_shallow(&self) -> bool;
    /// False where old content may have to be downloaded first.
    fn holds_old_content(&self) -> bool;
    fn log(&self, tip: &str, limit: usize, follower: &mut dyn Follower) -> Result<usize>;
    fn first_parents(&self, tip: &str, base: Option<&str>) -> Result<Vec<log::Commit>>;
    fn newest_tag(&self) -> Option<String>;
}

/// The top folder of the working tree that `folder` lies in.
pub fn top_above(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The repository that holds the workspace.
#[derive(Clone)]
pub struct Repository {
    store: Arc<dyn Store>,
    top: PathBuf,
    /// The workspace root as seen from `top`.
    prefix: String,
}

impl Repository {
    /// `None` if `root` lies in no repository.
    pub fn containing(root: &Path) -> Result<Option<Self>> {
        let Some(top) = top_above(root) else { return Ok(None) };
        Self::open(top, root, library::temporary_index(top)).map(Some)
    }

    /// The same with its usual index. One that a hook is told of is not that of a submodule or of another checkout.
    pub(super) fn with_usual_index(root: &Path) -> Option<Self> {
        Self::open(top_above(root)?, root, None).ok()
    }

    fn open(top: &Path, root: &Path, index_file: Option<PathBuf>) -> Result<Self> {
        let store: Arc<dyn Store> = match library::Library::open(top, index_file.clone()) {
            Ok(library) => Arc::new(library),
            Err(obstacle) => Arc::new(command::GitProgram::open(top, index_file, &obstacle)?),
        };
        Ok(Self { store, top: top.to_owned(), prefix: path::from_native(top, root).unwrap_or_default() })
    }

    /// What `origin` calls the repository. Only where there is no such remote, the name of its folder.
    pub fn name(&self) -> String {
        let url = self.config("remote.origin.url").unwrap_or_else(|| self.top.to_string_lossy().into_owned());
        let address = url.split(['?', '#']).next().unwrap_or_default().trim_end_matches(".git");
        address
            .rsplit(['/', '\\', ':'])
            .find(|name| !["", "."].contains(name))
            .unwrap_or_default()
            .trim_end_matches(".git")
            .to_owned()
    }

    pub(super) fn head(&self) -> Option<ObjectId> {
        self.store.head()
    }

    /// The workspace root as seen from the top folder of the working tree.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// The commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> Option<ObjectId> {
        self.store.resolve(revision)
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.store.config(key).filter(|value| !value.is_empty())
    }

    /// The branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        self.store.branch()
    }

    pub fn is_shallow(&self) -> bool {
        self.store.is_shallow()
    }

    pub(super) fn merge_base(&self, one: &str, other: &str) -> Option<ObjectId> {
        self.store.merge_base(one, other)
    }

    pub(super) fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        Ok(self.in_workspace(self.store.tree(commit)?))
    }

    pub(super) fn index(&self) -> Result<Vec<TreeEntry>> {
        Ok(self.in_workspace(self.store.index()?))
    }

    pub(super) fn blob(&self, id: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let bytes = self.store.blob(id, limit)?;
        Ok(bytes.as_deref().and_then(|pointer| self.lfs_content(pointer, limit)).or(bytes))
    }

    /// What a `pointer` of Git LFS stands for, if that was fetched.
    fn lfs_content(&self, pointer: &[u8], limit: u64) -> Option<Vec<u8>> {
        let id = text::lfs_object(pointer)
            .filter(|id| id.len() == 64 && id.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        let file = self.store.common_folder()?.join("lfs/objects").join(&id[..2]).join(&id[2..4]).join(id);
        disk::read_file(&file, id, limit).ok()
    }

    /// A blob from the history, unless that would take a download.
    pub(super) fn old_blob(&self, id: &str, limit: u64) -> Option<Vec<u8>> {
        self.store.holds_old_content().then(|| self.store.blob(id, limit).ok())??
    }

    /// Shows `follower` the commits behind `tip`, and returns how many it passed: `limit` at most.
    pub(super) fn log(&self, tip: &str, limit: usize, follower: &mut dyn Follower) -> Result<usize> {
        self.store.log(tip, limit, follower)
    }

    /// From `tip` back to what `base` has too, each commit with what it changed in its first parent.
    pub(super) fn first_parents(&self, tip: &str, base: Option<&str>) -> Result<Vec<log::Commit>> {
        self.store.first_parents(tip, base)
    }

    /// The tag that is nearest behind `HEAD`.
    pub(super) fn newest_tag(&self) -> Option<String> {
        self.store.newest_tag()
    }

    fn in_workspace(&self, mut entries: Vec<TreeEntry>) -> Vec<TreeEntry> {
        // Where git makes no links, it writes each as a file that holds the target.
        if entries.iter().any(TreeEntry::is_link) && self.config("core.symlinks").as_deref() == Some("false") {
            entries.iter_mut().filter(|entry| entry.is_link()).for_each(|entry| entry.mode = 0o100_644);
        }
        entries.retain_mut(|entry| match path::below(&self.prefix, &entry.path) {
            // Session state is no part of the project, even where somebody committed it.
            Some(inside) if !inside.starts_with(".pharaoh/") => {
                entry.path = inside.to_owned();
                true
            }
            _ => false,
        });
        entries
    }
}
