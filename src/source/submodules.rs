//! Both sides of a comparison show a submodule as it is checked out, so a change to one has to be named.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::git::{Repository, TreeEntry};
use super::{Comparison, Disk, Gap, Range};

/// A gap for each submodule that differs. With a `working_tree`, what is checked out there is the new side.
pub(super) fn changed(old: &[TreeEntry], new: &[TreeEntry], working_tree: Option<&Disk>) -> Vec<Gap> {
    let mut commits: BTreeMap<&str, [Option<&str>; 2]> = BTreeMap::new();
    for (side, entries) in [old, new].into_iter().enumerate() {
        for entry in entries.iter().filter(|entry| entry.is_submodule()) {
            commits.entry(&entry.path).or_default()[side] = Some(&entry.id);
        }
    }
    let differs = |(folder, [old, new]): &(&str, [Option<&str>; 2])| {
        old != new || working_tree.zip(*old).is_some_and(|(disk, commit)| has_left(disk, folder, commit) == Some(true))
    };
    commits
        .into_par_iter()
        .filter(differs)
        .map(|(folder, _)| Gap::MovedSubmodule { folder: folder.to_owned() })
        .collect()
}

/// Whether the checkout in `folder` is at another commit, or has edits. `None` if there is no checkout.
fn has_left(disk: &Disk, folder: &str, commit: &str) -> Option<bool> {
    let inner = Disk::open(&disk.root().join(disk.real_path(folder).ok()?), false).ok()?;
    // Git would pass over a `.git` that is no repository, and answer for the one above.
    let pointer = inner.root().join(".git");
    (pointer.is_file() || pointer.join("HEAD").exists()).then_some(())?;
    let repository = Repository::with_usual_index(inner.root())?;
    if *repository.head()? != *commit {
        return Some(true);
    }
    repository.resolve("HEAD")?;
    let edits = Comparison::of(repository, &inner, &Range::WorkingTree("HEAD".into()));
    Some(edits.map_or(true, |edits| !edits.files.is_empty() || !edits.gaps.is_empty()))
}
