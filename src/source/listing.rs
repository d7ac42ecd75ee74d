//! Which files of the working tree belong to the project: those that git tracks, and those that it would add.

use std::sync::{Arc, Mutex, PoisonError};

use ignore::WalkBuilder;
use rayon::prelude::*;

use super::disk::{FOREIGN_FOLDERS, LARGEST_TEXT};
use super::git::{Repository, TreeEntry};
use super::search::{Pattern, compile};
use super::{Disk, Gap, GapKind, path};

/// What the working tree holds. Each list is sorted.
#[derive(Default)]
pub(super) struct DiskListing {
    pub files: Vec<String>,
    pub links: Vec<String>,
    /// Those that are not checked out.
    pub absent_submodules: Vec<String>,
    pub gaps: Vec<Gap>,
    /// The folders with a `.git` of their own.
    pub checkouts: Vec<String>,
}

impl DiskListing {
    pub fn of(disk: &Disk) -> Self {
        let index = || Repository::with_usual_index(disk.root())?.index().ok();
        let (walked, index) = rayon::join(|| Self::walk(disk), index);
        walked.held_against(disk, index.as_deref())
    }

    /// All that no ignore file excludes.
    pub fn walk(disk: &Disk) -> Self {
        let (root, checkouts) = (disk.root().to_owned(), Arc::new(Mutex::new(Vec::new())));
        let (mut walk, met) = (WalkBuilder::new(&root), checkouts.clone());
        // Ignore files of this machine would make the result differ from the next one's.
        walk.hidden(false).parents(false).git_global(false).require_git(false);
        walk.filter_entry(move |entry| {
            if entry.depth() > 1 && entry.file_name() == ".git" {
                let folder = entry.path().parent().and_then(|folder| path::from_native(&root, folder));
                met.lock().unwrap_or_else(PoisonError::into_inner).extend(folder);
            }
            entry.depth() == 0 || !FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name)
        });
        let top = format!("{}{}", disk.root().display(), std::path::MAIN_SEPARATOR);
        let gap = |message: String| Gap::Failure(GapKind::UnreadableFile, message.replace(&top, ""));
        let mut listing = Self::default();
        for entry in walk.build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    match path::from_native(disk.root(), entry.path()) {
                        Some(file) => listing.files.push(file),
                        None => listing
                            .gaps
                            .push(gap(format!("{}: the name is not UTF-8; rename it", entry.path().display()))),
                    }
                }
                Ok(entry) if entry.path_is_symlink() => {
                    listing.links.extend(path::from_native(disk.root(), entry.path()))
                }
                Err(error) if error.is_io() => listing.gaps.push(gap(format!("{error}; check its permissions"))),
                _ => {}
            }
        }
        listing.checkouts = std::mem::take(&mut checkouts.lock().unwrap_or_else(PoisonError::into_inner));
        listing.files.sort_unstable();
        listing.links.sort_unstable();
        listing.gaps.sort();
        listing
    }

    /// Adds what git tracks in spite of an ignore file, and takes out what only lies around. There is no `index`
    /// outside a repository, where the workspace may well be a folder of clones.
    pub fn held_against(mut self, disk: &Disk, index: Option<&[TreeEntry]>) -> Self {
        let entries = index.unwrap_or_default();
        let submodules: Vec<&str> =
            entries.iter().filter(|entry| entry.is_submodule()).map(|entry| &*entry.path).collect();
        let in_submodule = |file: &str| submodules.iter().any(|folder| path::is_within(folder, file));
        self.checkouts.retain(|folder| is_worktree(disk, folder) || index.is_some() && !in_submodule(folder));
        let is_tracked = |file: &str| entries.binary_search_by(|entry| entry.path.as_str().cmp(file)).is_ok();
        let is_stray = |file: &str| {
            self.checkouts.iter().any(|folder| path::is_within(folder, file))
                || is_leftover(file)
                || index.is_some() && !in_submodule(file) && is_report(disk, file)
        };
        let belongs = |file: &String| !disk.is_output(file) && (is_tracked(file) || !is_stray(file));
        let is_ignored = |entry: &&TreeEntry| {
            !entry.skipped && [&self.files, &self.links].iter().all(|walked| walked.binary_search(&entry.path).is_err())
        };
        // The walk follows no link, and a tracked file that it left out may lie behind one.
        let ignored = entries.par_iter().filter(is_ignored).filter_map(|entry| {
            let (found, folder) = (disk.root().join(&entry.path).symlink_metadata().ok()?, path::parent(&entry.path));
            (!found.is_dir() && disk.real_path(folder).ok()? == folder)
                .then(|| (entry.path.clone(), found.is_symlink()))
        });
        for (file, is_link) in ignored.collect::<Vec<_>>() {
            if is_link { &mut self.links } else { &mut self.files }.push(file);
        }
        for list in [&mut self.files, &mut self.links] {
            *list = std::mem::take(list).into_par_iter().filter(belongs).collect();
            list.sort();
            list.dedup();
        }
        let is_empty = |folder: &&str| {
            let start = format!("{folder}/");
            let first = self.files.get(self.files.partition_point(|file| *file < start));
            // An ignore file may hide all that it holds.
            first.is_none_or(|file| !file.starts_with(&start)) && disk.list_all(folder, &|_, _| false).is_empty()
        };
        self.absent_submodules = submodules.iter().copied().filter(is_empty).map(str::to_owned).collect();
        self
    }
}

/// Whether `folder` is a further working tree of some repository.
pub(super) fn is_worktree(disk: &Disk, folder: &str) -> bool {
    let pointer = disk.read(&path::join(folder, ".git"), path::LONGEST_GLOB as u64).unwrap_or_default();
    String::from_utf8_lossy(&pointer).trim().rsplit(['/', '\\']).nth(1) == Some("worktrees")
}

/// Whether `file` is named as the copies are that `patch`, merge tools and editors leave behind.
pub(super) fn is_leftover(file: &str) -> bool {
    static NAME: Pattern = Pattern::new(|| {
        compile(
            r"(?-u)(?:~|\.(?:orig|rej|bak|sw[nop]|kate-swp|DS_Store))$|^\.?#|[_.](?:BACKUP|BASE|LOCAL|REMOTE)[_.]\d{2,}(?:\.\w+)?$",
        )
    });
    NAME.is_match(path::file_name(file))
}

/// Whether an earlier run wrote `file`, or the shell has just emptied it for the output of this one.
fn is_report(disk: &Disk, file: &str) -> bool {
    static SIGN: Pattern = Pattern::new(|| {
        compile(
            r#"(?x-u) \A (?: \z | <!--\ knockon\ --> | \{\s+"schema":\ \d+,\s+"command":\ "\w+",\s+"version"
                | \#\#\ (?: Change\ Document\n\n\#\#\#\ Change\ Request | Needs\ as\ Read\n
                    | (?:Impact|Impact\ Analysis|Change\ map:\ [\x20-\x7e]+)\n\n-\ \*\*(?:Verdict|Risk)\*\*: ) )
            | <footer>knockon\ \d[\w.+-]*</footer>\n<script>"#,
        )
    });
    matches!(path::extension(file), "md" | "json" | "html" | "htm")
        && disk.read(file, LARGEST_TEXT).is_ok_and(|bytes| str::from_utf8(&bytes).is_ok_and(|text| SIGN.is_match(text)))
}
