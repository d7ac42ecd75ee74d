//! The symbolic links of a commit or the index, which may lead elsewhere than those on disk.

use std::collections::BTreeMap;

use super::git::{ObjectId, Repository, TreeEntry};
use super::{Disk, path};

/// No system follows more links on one path.
const MOST_HOPS: usize = 40;

#[derive(Default)]
pub(super) struct StoredLinks(BTreeMap<String, (Repository, ObjectId)>);

impl StoredLinks {
    pub fn among(entries: &[TreeEntry], repository: &Repository) -> Self {
        let links = entries.iter().filter(|entry| entry.is_link());
        Self(links.map(|entry| (entry.path.clone(), (repository.clone(), entry.id.clone()))).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The target of `link`, as it is written.
    pub fn target(&self, link: &str) -> Option<String> {
        let (repository, id) = self.0.get(link)?;
        String::from_utf8(repository.blob(id, path::LONGEST_GLOB as u64).ok()??).ok()
    }

    /// Where `file` leads; `None` if the links form a loop.
    pub fn follow(&self, disk: &Disk, file: &str) -> Option<String> {
        let mut real = file.to_owned();
        for _ in 0..MOST_HOPS {
            let Some(link) = path::ancestors(&real).find(|link| self.0.contains_key(*link)) else { return Some(real) };
            let target = path::join(path::parent(link), &self.target(link)?);
            let target = path::from_native(disk.root(), target.as_ref()).unwrap_or(target);
            real = path::join(&target, path::below(link, &real).unwrap_or_default());
        }
        None
    }
}
