//! The usual way into a repository: libgit2, with no other program needed.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use git2::{IndexEntryExtendedFlag, ObjectType, Oid};

use super::log::Follower;
use super::{ObjectId, Store, TreeEntry, log};

pub(super) struct Library {
    repository: Mutex<git2::Repository>,
    top: PathBuf,
    index_file: PathBuf,
}

/// During `git commit -a`, a hook is told of a temporary index.
pub(super) fn temporary_index(top: &Path) -> Option<PathBuf> {
    std::env::var_os("GIT_INDEX_FILE").map(|file| top.join(file))
}

impl Library {
    /// Fails for the kinds of repository that libgit2 cannot read, or would read wrongly.
    pub fn open(top: &Path, index_file: Option<PathBuf>) -> Result<Self> {
        git2::opts::strict_hash_verification(false);
        let repository = git2::Repository::open(top)?;
        if repository.config()?.entries(Some(r"^(remote\..*\.promisor|extensions\.partialclone)$"))?.next().is_some() {
            bail!("it is a partial clone");
        }
        let index_file = index_file.unwrap_or_else(|| repository.path().join("index"));
        git2::Index::open(&index_file)?;
        Ok(Self { repository: Mutex::new(repository), top: top.to_owned(), index_file })
    }

    fn repository(&self) -> MutexGuard<'_, git2::Repository> {
        self.repository.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for Library {
    fn resolve(&self, revision: &str) -> Option<ObjectId> {
        Some(self.repository().revparse_single(revision).ok()?.peel_to_commit().ok()?.id().to_string().into())
    }

    fn head(&self) -> Option<ObjectId> {
        Some(self.repository().refname_to_id("HEAD").ok()?.to_string().into())
    }

    fn common_folder(&self) -> Option<PathBuf> {
        Some(self.repository().commondir().to_owned())
    }

    fn merge_base(&self, one: &str, other: &str) -> Option<ObjectId> {
        Some(self.repository().merge_base(one.parse().ok()?, other.parse().ok()?).ok()?.to_string().into())
    }

    fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        let repository = self.repository();
        let mut entries = Vec::new();
        let mut pending = vec![(Vec::new(), repository.find_commit(commit.parse()?)?.tree_id())];
        while let Some((folder, tree)) = pending.pop() {
            for item in &repository.find_tree(tree).context("the repository is damaged; run `git fsck`")? {
                let mut path = [&folder, item.name_bytes()].concat();
                if item.kind() == Some(ObjectType::Tree) {
                    path.push(b'/');
                    pending.push((path, item.id()));
                } else {
                    entries.push(TreeEntry::new(&path, &item.id().to_string(), item.filemode() as u32));
                }
            }
        }
        Ok(entries)
    }

    fn index(&self) -> Result<Vec<TreeEntry>> {
        let written = self.index_file.metadata().and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
        let index = git2::Index::open(&self.index_file)?;
        let entries = index.iter().map(|item| {
            let modified = SystemTime::UNIX_EPOCH
                + Duration::new(u64::from(item.mtime.seconds() as u32), item.mtime.nanoseconds());
            TreeEntry {
                skipped: IndexEntryExtendedFlag::from_bits_truncate(item.flags_extended).is_skip_worktree(),
                // A file edited in the instant that the index was written keeps its time.
                stat: (modified < written).then_some((item.file_size, modified)),
                ..TreeEntry::new(&item.path, &item.id.to_string(), item.mode)
            }
        });
        Ok(entries.collect())
    }

    fn blob(&self, id: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let repository = self.repository();
        let (objects, id) = (repository.odb()?, id.parse::<Oid>()?);
        if objects.read_header(id)?.0 as u64 > limit {
            return Ok(None);
        }
        Ok(Some(objects.read(id)?.data().to_vec()))
    }

    fn config(&self, key: &str) -> Option<String> {
        self.repository().config().ok()?.get_string(key).ok()
    }

    fn branch(&self) -> Option<String> {
        let repository = self.repository();
        let head = repository.head().ok().filter(git2::Reference::is_branch)?;
        Some(String::from_utf8_lossy(head.shorthand_bytes()).into_owned())
    }

    fn is_shallow(&self) -> bool {
        self.repository().is_shallow()
    }

    fn holds_old_content(&self) -> bool {
        true
    }

    fn first_parents(&self, tip: &str, base: Option<&str>) -> Result<Vec<log::Commit>> {
        log::first_parents_with_library(&self.top, tip, base)
    }

    fn newest_tag(&self) -> Option<String> {
        let repository = self.repository();
        let described = repository.describe(git2::DescribeOptions::new().describe_tags()).ok()?;
        described.format(Some(git2::DescribeFormatOptions::new().abbreviated_size(0))).ok()
    }

    fn log(&self, tip: &str, limit: usize, follower: &mut dyn Follower) -> Result<usize> {
        log::with_library(&self.top, tip, limit, follower)
    }
}
