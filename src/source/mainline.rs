//! The commits that led to the working tree, each as the files that it changed.
//!
//! Only first parents are followed, so all that a merge brought in is one step.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::comparison::unknown_revision;
use super::git::log::{Commit, Follower};
use super::git::{ObjectId, Repository};
use super::listing::DiskListing;
use super::snapshot::Content;
use super::{Comparison, Disk, FileChangeKind, Range, Snapshot, path};

/// Where history is read from.
#[derive(Clone, Debug)]
pub struct Baseline {
    pub name: String,
    pub commit: ObjectId,
}

/// A commit, or the uncommitted change.
pub struct MainlineStep {
    pub commit: Option<ObjectId>,
    /// Seconds since 1970.
    pub time: i64,
    pub author: String,
    /// Sorted by path, each with its content before and after.
    files: Vec<(String, [Option<Content>; 2])>,
}

impl MainlineStep {
    fn of(commit: Commit, repository: &Repository) -> Self {
        let stored = |id: Option<ObjectId>| id.map(|id| Content::InGit(repository.clone(), id));
        let files = commit.edits.into_iter().filter_map(|edit| {
            Some((path::below(repository.prefix(), &edit.path)?.to_owned(), [edit.before, edit.after].map(stored)))
        });
        let mut files = Vec::from_iter(files);
        files.sort_by(|a, b| a.0.cmp(&b.0));
        Self { commit: Some(commit.id), time: commit.time, author: commit.author, files }
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(file, _)| file.as_str())
    }

    /// The files that those which `is_followed` may continue.
    fn former_names(&self, is_followed: impl Fn(&str) -> bool) -> Vec<String> {
        const MOST: usize = 3;
        let origins =
            self.files().filter(|file| is_followed(file)).flat_map(|file| self.origins(file).into_iter().take(MOST));
        origins.map(str::to_owned).collect()
    }

    /// The files that `file` may continue: itself, or if this step added it, those that it deleted.
    pub fn origins(&self, file: &str) -> Vec<&str> {
        let Ok(at) = self.files.binary_search_by(|(known, _)| known.as_str().cmp(file)) else { return Vec::new() };
        let (own, [before, _]) = &self.files[at];
        let deleted = self.files.iter().filter(|(_, [_, after])| after.is_none()).map(|(file, _)| file.as_str());
        let mut origins: Vec<&str> = if before.is_some() {
            vec![own]
        } else {
            deleted.filter(|other| path::extension(other) == path::extension(file)).collect()
        };
        origins.sort_by_key(|other| path::file_name(other) != path::file_name(file));
        origins
    }
}

pub struct Mainline {
    disk: Disk,
    repository: Repository,
    pub head: ObjectId,
    /// `None` for the start of the history.
    pub baseline: Option<Baseline>,
    /// Oldest first.
    pub steps: Vec<MainlineStep>,
    /// The clone is shallow, and ends before the baseline.
    pub is_cut_short: bool,
}

/// Which commits a [`Mainline`] has.
#[derive(Clone, Copy)]
pub enum Since<'a> {
    Revision(&'a str),
    /// All, if there is no tag.
    NewestTag,
}

impl Mainline {
    /// `None` outside a repository, and before its first commit. The uncommitted change gets the time `now`.
    pub fn of(disk: &Disk, since: Since, now: i64) -> Result<Option<Self>> {
        let repository = Repository::containing(disk.root())?;
        let Some((head, repository)) =
            repository.and_then(|repository| Some((repository.resolve("HEAD")?, repository)))
        else {
            return Ok(None);
        };
        let name = match since {
            Since::Revision(revision) => Some(revision.to_owned()),
            Since::NewestTag => repository.newest_tag(),
        };
        let resolve = |name: String| {
            Ok::<_, anyhow::Error>(Baseline {
                commit: repository.resolve(&name).ok_or_else(|| unknown_revision(&repository, &name))?,
                name,
            })
        };
        let baseline = name.map(resolve).transpose()?;
        let base = baseline.as_ref().map(|baseline| &*baseline.commit);
        let (commits, uncommitted) = rayon::join(
            || repository.first_parents(&head, base).context("the history cannot be read; run `git fsck`"),
            || Comparison::of(repository.clone(), disk, &Range::WorkingTree("HEAD".into())),
        );
        let stored = |id: Option<ObjectId>| id.map(|id| Content::InGit(repository.clone(), id));
        let mut steps = Vec::from_iter(commits?.into_iter().rev().map(|commit| MainlineStep::of(commit, &repository)));
        let (uncommitted, mut files) = (uncommitted?, Vec::new());
        for change in uncommitted.files {
            let before = stored(uncommitted.old.identity(&change.old_path).cloned());
            let after = (change.kind != FileChangeKind::Deleted).then_some(Content::OnDisk(None));
            match change.kind {
                FileChangeKind::Renamed => {
                    files.extend([(change.old_path, [before, None]), (change.path, [None, after])])
                }
                _ => files.push((change.path, [before, after])),
            }
        }
        files.sort_by(|a, b| a.0.cmp(&b.0));
        steps.extend((!files.is_empty()).then(|| MainlineStep {
            commit: None,
            time: now,
            author: String::new(),
            files,
        }));

        let is_cut_short =
            repository.is_shallow() && base.is_none_or(|base| repository.merge_base(base, &head).is_none());
        Ok(Some(Self { disk: disk.clone(), repository, head, baseline, steps, is_cut_short }))
    }

    /// What happened to `files` up to the baseline, under their former names too. It ends where history cannot be read.
    pub fn before_baseline(&self, mut files: BTreeSet<String>) -> Self {
        const MOST_COMMITS: usize = 5000;
        let repository = &self.repository;
        for step in self.steps.iter().rev() {
            files.extend(step.former_names(|file| files.contains(file)));
        }
        let paths = files.iter().map(|file| path::join(repository.prefix(), file)).collect();
        let mut trail = FileTrail { repository, paths, steps: Vec::new() };
        if let Some(tip) =
            self.baseline.as_ref().and_then(|baseline| repository.merge_base(&baseline.commit, &self.head))
        {
            repository.log(&tip, MOST_COMMITS, &mut trail).ok();
        }
        trail.steps.reverse();
        Self {
            disk: self.disk.clone(),
            repository: repository.clone(),
            head: self.head.clone(),
            baseline: None,
            steps: trail.steps,
            is_cut_short: repository.is_shallow(),
        }
    }

    /// Before and after `step`: snapshots that list only those of its files that `is_wanted`.
    /// Any other file is read as it is today.
    pub fn around(&self, step: &MainlineStep, is_wanted: impl Fn(&str) -> bool) -> [Snapshot; 2] {
        let files: Vec<_> = step.files.iter().filter(|(file, _)| is_wanted(file)).collect();
        let names = std::sync::Arc::new(Vec::from_iter(files.iter().map(|(file, _)| file.clone())));
        [0, 1].map(|side| {
            let contents = files.iter().filter_map(|(file, contents)| Some((file.clone(), contents[side].clone()?)));
            Snapshot::of(self.disk.clone(), contents.collect(), DiskListing::default())
                .stored(names.clone(), Default::default())
        })
    }
}

/// Collects the commits that changed some files, newest first, each with those files alone.
struct FileTrail<'a> {
    repository: &'a Repository,
    paths: BTreeSet<String>,
    steps: Vec<MainlineStep>,
}

impl Follower for FileTrail<'_> {
    fn paths(&self) -> &BTreeSet<String> {
        &self.paths
    }

    fn visit(&mut self, commit: Commit) -> bool {
        let (mut step, from_top) =
            (MainlineStep::of(commit, self.repository), |file: &str| path::join(self.repository.prefix(), file));
        let former = step.former_names(|file| self.paths.contains(&from_top(file)));
        self.paths.extend(former.iter().map(|file| from_top(file)));
        step.files.retain(|(file, _)| self.paths.contains(&from_top(file)));
        self.steps.extend((!step.files.is_empty()).then_some(step));
        true
    }
}
