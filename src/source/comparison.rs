//! Two snapshots from one repository, and the files that differ between them.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::disk::LARGEST_TEXT;
use super::git::{ObjectId, Repository, TreeEntry};
use super::links::StoredLinks;
use super::listing::DiskListing;
use super::snapshot::Content;
use super::{Disk, Gap, Snapshot, path, submodules};

/// Rename detection compares every deleted file with every added one; beyond this it takes equal files only.
const MOST_RENAME_PAIRS: usize = 250_000;

/// What to compare.
#[derive(Clone, Debug)]
pub enum Range {
    /// The merge base of this revision and `HEAD`, against the working tree.
    WorkingTree(String),
    /// The same, against the index.
    Staged(String),
    /// Two revisions as they are: `A..B`.
    Between(String, String),
    /// The merge base of two revisions, against the second: `A...B`.
    SinceFork(String, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// The new path; for a deleted file, the old one.
    pub path: String,
    /// Differs from `path` after a rename.
    pub old_path: String,
    pub kind: FileChangeKind,
}

pub struct Comparison {
    pub repository: Repository,
    pub old: Arc<Snapshot>,
    pub new: Arc<Snapshot>,
    /// `None` before the first commit.
    pub old_commit: Option<ObjectId>,
    /// The commit that `new` is, or that its uncommitted changes lie on.
    pub new_commit: Option<ObjectId>,
    /// Sorted by path.
    pub files: Vec<FileChange>,
    pub gaps: Vec<Gap>,
}

impl Comparison {
    pub fn of(repository: Repository, disk: &Disk, range: &Range) -> Result<Self> {
        let (old_commit, new_commit) = commits(&repository, range)?;
        let tree = |commit: &Option<ObjectId>| commit.as_ref().map_or(Ok(Vec::new()), |commit| repository.tree(commit));
        let (listing, entries) =
            rayon::join(|| DiskListing::walk(disk), || anyhow::Ok((tree(&old_commit)?, repository.index()?)));
        let (old_entries, index) = entries?;
        let mut listing = listing.held_against(disk, Some(&index));
        let checkout = Checkout::new(&repository, disk, &mut listing, &index);
        let new_entries = match range {
            Range::WorkingTree(_) | Range::Staged(_) => index,
            Range::Between(..) | Range::SinceFork(..) => tree(&new_commit)?,
        };
        let mut old = checkout.snapshot_of(&old_entries);
        let is_on_disk = matches!(range, Range::WorkingTree(_));
        let (new, links_on_disk) = if is_on_disk {
            let links = std::mem::take(&mut listing.links);
            (Snapshot::of(disk.clone(), checkout.contents, listing), links)
        } else {
            (checkout.snapshot_of(&new_entries), Vec::new())
        };
        let files = changed_files(&old, &new);
        old.share_texts(&new, |file| files.binary_search_by(|change| change.path.as_str().cmp(file)).is_err());
        let mut gaps = submodules::changed(&old_entries, &new_entries, is_on_disk.then_some(disk));
        gaps.extend(changed_links(&old, &new, &links_on_disk));
        Ok(Self { repository, old: Arc::new(old), new: Arc::new(new), old_commit, new_commit, files, gaps })
    }
}

fn commits(repository: &Repository, range: &Range) -> Result<(Option<ObjectId>, Option<ObjectId>)> {
    let commit = |revision: &str| repository.resolve(revision).ok_or_else(|| unknown_revision(repository, revision));
    let (base, head) = match range {
        Range::Between(base, head) => return Ok((Some(commit(base)?), Some(commit(head)?))),
        Range::WorkingTree(base) | Range::Staged(base) if base == "HEAD" => {
            return Ok((repository.resolve(base), repository.resolve(base)));
        }
        Range::WorkingTree(base) | Range::Staged(base) => (base, "HEAD"),
        Range::SinceFork(base, head) => (base, head.as_str()),
    };
    let (base_commit, head_commit) = (commit(base)?, commit(head)?);
    match repository.merge_base(&base_commit, &head_commit) {
        Some(fork) => Ok((Some(fork), Some(head_commit))),
        None if repository.is_shallow() => Err(shallow_clone(base)),
        None => Err(anyhow!("`{base}` and `{head}` share no history; compare them directly with `{base}..{head}`")),
    }
}

pub(super) fn unknown_revision(repository: &Repository, revision: &str) -> anyhow::Error {
    if repository.resolve(&format!("origin/{revision}")).is_some() {
        anyhow!("no revision `{revision}` in this repository; did you mean `origin/{revision}`?")
    } else if repository.is_shallow() {
        shallow_clone(revision)
    } else {
        anyhow!("no revision `{revision}` in this repository; check the name, or run `git fetch origin`")
    }
}

fn shallow_clone(base: &str) -> anyhow::Error {
    anyhow!(
        "this clone is shallow and does not reach `{base}`; run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, \
         or set `fetch-depth: 0` on actions/checkout (GitHub) or `GIT_DEPTH: 0` (GitLab)"
    )
}

/// The working tree, with what the index knows about each file.
struct Checkout<'a> {
    repository: &'a Repository,
    disk: &'a Disk,
    contents: FxHashMap<String, Content>,
    /// Its files and links, sorted.
    files: Arc<Vec<String>>,
    absent_submodules: Vec<String>,
    /// Submodules are not in the commit, so every snapshot shows them as they are checked out.
    submodule_files: Vec<String>,
}

impl<'a> Checkout<'a> {
    fn new(repository: &'a Repository, disk: &'a Disk, listing: &mut DiskListing, index: &[TreeEntry]) -> Self {
        let listed = std::mem::take(&mut listing.files);
        let submodules: Vec<&TreeEntry> = index.iter().filter(|entry| entry.is_submodule()).collect();
        let in_submodule = |file: &&String| submodules.iter().any(|module| path::below(&module.path, file).is_some());
        let submodule_files = listed.iter().filter(in_submodule).cloned().collect();
        let tracked: Vec<(String, Content)> = index
            .par_iter()
            .filter(|entry| entry.is_file())
            .filter_map(|entry| {
                let content = match disk.root().join(&entry.path).symlink_metadata() {
                    Ok(_)
                        if listed.binary_search(&entry.path).is_err()
                            && (!entry.skipped
                                || disk.is_output(&entry.path)
                                || disk.real_path(&entry.path).ok()? != entry.path) =>
                    {
                        return None;
                    }
                    Ok(file) if file.is_file() => {
                        let untouched = entry.stat.is_some()
                            && entry.stat == file.modified().ok().map(|time| (file.len() as u32, time));
                        Content::OnDisk(untouched.then(|| entry.id.clone()))
                    }
                    Err(_) if entry.skipped => Content::InGit(repository.clone(), entry.id.clone()),
                    _ => return None,
                };
                Some((entry.path.clone(), content))
            })
            .collect();
        let contents: FxHashMap<_, _> =
            listed.into_iter().map(|file| (file, Content::OnDisk(None))).chain(tracked).collect();
        let mut files: Vec<String> = contents.keys().chain(&listing.links).cloned().collect();
        files.sort_unstable();
        Self {
            repository,
            disk,
            contents,
            files: Arc::new(files),
            absent_submodules: listing.absent_submodules.clone(),
            submodule_files,
        }
    }

    fn snapshot_of(&self, entries: &[TreeEntry]) -> Snapshot {
        let stored = entries.iter().filter(|entry| entry.is_file() && !self.disk.is_output(&entry.path)).map(|entry| {
            let content = match self.contents.get(&entry.path) {
                // Quicker to read, and present even in a partial clone.
                Some(Content::OnDisk(Some(id))) if *id == entry.id => Content::OnDisk(Some(id.clone())),
                _ => Content::InGit(self.repository.clone(), entry.id.clone()),
            };
            (entry.path.clone(), content)
        });
        let contents = self.submodule_files.iter().map(|file| (file.clone(), Content::OnDisk(None))).chain(stored);
        let listing = DiskListing { absent_submodules: self.absent_submodules.clone(), ..DiskListing::default() };
        Snapshot::of(self.disk.clone(), contents.collect(), listing)
            .stored(self.files.clone(), StoredLinks::among(entries, self.repository))
    }
}

/// A link is no file of a snapshot, so a change to one has to be named.
fn changed_links(old: &Snapshot, new: &Snapshot, on_disk: &[String]) -> Vec<Gap> {
    let links: BTreeSet<&str> =
        old.links.paths().chain(new.links.paths()).chain(on_disk.iter().map(String::as_str)).collect();
    let change = |link: &str| {
        let written = || Some(std::fs::read_link(new.root().join(link)).ok()?.to_string_lossy().replace('\\', "/"));
        let is_on_disk = on_disk.binary_search_by(|other| other.as_str().cmp(link)).is_ok();
        let (before, after) = (old.links.target(link), if is_on_disk { written() } else { new.links.target(link) });
        (before != after).then(|| Gap::ChangedLink { link: link.to_owned(), before, after })
    };
    links.into_iter().filter_map(change).collect()
}

fn changed_files(old: &Snapshot, new: &Snapshot) -> Vec<FileChange> {
    let change =
        |path: &str, old_path: &str, kind| FileChange { path: path.to_owned(), old_path: old_path.to_owned(), kind };
    let (kept, mut added): (Vec<&String>, Vec<&String>) = new.files().iter().partition(|file| old.contains(file));
    let mut deleted: Vec<&String> = old.files().iter().filter(|file| !new.contains(file)).collect();
    let mut changes: Vec<FileChange> = kept
        .par_iter()
        .filter(|file| differs(old, new, file))
        .map(|file| change(file, file, FileChangeKind::Modified))
        .collect();
    let renames = renames(old, &deleted, new, &added);
    let renamed: FxHashSet<&String> = renames.iter().flat_map(|(from, to)| [*from, *to]).collect();
    added.retain(|file| !renamed.contains(file));
    deleted.retain(|file| !renamed.contains(file));
    changes.extend(renames.iter().map(|(from, to)| change(to, from, FileChangeKind::Renamed)));
    changes.extend(added.iter().map(|file| change(file, file, FileChangeKind::Added)));
    changes.extend(deleted.iter().map(|file| change(file, file, FileChangeKind::Deleted)));
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

fn differs(old: &Snapshot, new: &Snapshot, file: &str) -> bool {
    if let (Some(before), Some(after)) = (old.identity(file), new.identity(file)) {
        return before != after;
    }
    // Texts are compared, because git may have converted the line ends on checkout.
    match (old.text(file), new.text(file)) {
        (Ok(before), Ok(after)) => before != after,
        _ => !matches!((old.bytes(file, LARGEST_TEXT), new.bytes(file, LARGEST_TEXT)), (Ok(a), Ok(b)) if a == b),
    }
}

/// Pairs of a deleted and an added file that share at least half of their lines, as git counts a rename.
fn renames<'a>(
    old: &Snapshot,
    deleted: &[&'a String],
    new: &Snapshot,
    added: &[&'a String],
) -> Vec<(&'a String, &'a String)> {
    if deleted.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let line_sets = |snapshot: &Snapshot, files: &[&String]| -> Vec<Vec<u64>> {
        let hashes = |file: &&String| match snapshot.text(file) {
            Ok(text) => line_hashes(text.as_bytes()),
            Err(_) => line_hashes(&snapshot.bytes(file, LARGEST_TEXT).unwrap_or_default()),
        };
        files.par_iter().map(hashes).collect()
    };
    let (before, after) = (line_sets(old, deleted), line_sets(new, added));
    let equal: FxHashMap<&Vec<u64>, usize> = after.iter().zip(0..).collect();
    let mut pairs = Vec::new();
    for (from, lines) in before.iter().enumerate().filter(|(_, lines)| !lines.is_empty()) {
        let candidates = match equal.get(lines) {
            _ if deleted.len() * added.len() <= MOST_RENAME_PAIRS => 0..added.len(),
            Some(&to) => to..to + 1,
            None => continue,
        };
        for to in candidates {
            let shared = lines.iter().filter(|line| after[to].binary_search(line).is_ok()).count();
            let percent = shared * 100 / lines.len().max(after[to].len());
            if percent >= 50 {
                pairs.push((100 - percent, path::file_name(deleted[from]) != path::file_name(added[to]), from, to));
            }
        }
    }
    pairs.sort_unstable();
    let mut taken = FxHashSet::default();
    let pairs = pairs.into_iter().map(|(_, _, from, to)| (deleted[from], added[to]));
    pairs
        .filter(|(from, to)| !taken.contains(from) && !taken.contains(to) && taken.insert(*from) && taken.insert(*to))
        .collect()
}

pub(super) fn line_hashes(bytes: &[u8]) -> Vec<u64> {
    let lines = bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let mut hashes: Vec<u64> = lines.map(|line| FxBuildHasher.hash_one(line)).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}
