//! What the commit history says about some files: who edits them, how often, and together with what.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::comparison::line_hashes;
use super::git::Repository;
use super::git::log::{Commit, Edit, Follower};
use super::path;

/// A commit with more files is a reformatting, a move or an import, and says nothing about any of them.
const SWEEPING: usize = 30;
/// A history this short, whose files came in one sweeping commit, was copied in from elsewhere.
const YOUNG: usize = 20;
/// A rename with edits is looked for among this many deleted files, each up to this size.
const MOST_RENAME_CANDIDATES: usize = 20;
const LARGEST_RENAMED: u64 = 1 << 20;

/// Where a walk ends, whichever comes first.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub commits: usize,
    /// Commits that touch one of the files.
    pub touching: usize,
}

impl Bounds {
    /// Enough to tell who works on a file now.
    pub const RECENT: Self = Self { commits: 300, touching: 50 };
    /// Enough to tell what changes together.
    pub const THOROUGH: Self = Self { commits: 2000, touching: 200 };
}

/// Why history gives no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unusable {
    NoRepository,
    NoCommit,
    Shallow,
    SingleCommit,
    BulkImport,
    Unreadable(String),
}

/// A commit that touched one of the files, under the names that they have now.
struct FileCommit {
    author: String,
    time: i64,
    files: BTreeSet<String>,
}

/// The ordinary commits that touched the files asked for, newest first. Renames are followed.
#[derive(Default)]
pub struct History {
    visits: Vec<FileCommit>,
    /// How many commits were looked at.
    pub commits_read: usize,
}

/// A file that `shared` of another file's `of` commits also changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoChange {
    pub file: String,
    pub shared: usize,
    pub of: usize,
}

impl History {
    /// The history of `files` behind `revision`, in the repository that holds the workspace `root`.
    pub fn of<'a>(
        root: &Path,
        revision: &str,
        files: impl IntoIterator<Item = &'a str>,
        bounds: Bounds,
    ) -> Result<Self, Unusable> {
        let unreadable = |error| Unusable::Unreadable(format!("{error:#}"));
        let repository = Repository::containing(root).map_err(unreadable)?.ok_or(Unusable::NoRepository)?;
        let tip = repository.resolve(revision).ok_or(Unusable::NoCommit)?;
        if repository.is_shallow() {
            return Err(Unusable::Shallow);
        }
        repository.resolve(&format!("{tip}^")).ok_or(Unusable::SingleCommit)?;
        let mut walk = HistoryWalk {
            repository: &repository,
            followed: files.into_iter().map(|file| path::join(repository.prefix(), file)).collect(),
            names_now: BTreeMap::new(),
            visits: Vec::new(),
            met_sweeping: false,
            bounds,
        };
        let commits_read = repository.log(&tip, bounds.commits, &mut walk).map_err(unreadable)?;
        if walk.met_sweeping && walk.visits.is_empty() && commits_read <= YOUNG {
            return Err(Unusable::BulkImport);
        }
        Ok(Self { visits: walk.visits, commits_read })
    }

    fn visits_to(&self, file: &str) -> impl Iterator<Item = &FileCommit> {
        self.visits.iter().filter(move |visit| visit.files.contains(file))
    }

    /// When `file` was changed, in seconds since 1970, newest first.
    pub fn change_times(&self, file: &str) -> Vec<i64> {
        self.visits_to(file).map(|visit| visit.time).collect()
    }

    /// The people who changed `file`, with their number of commits, most first. Bots are left out.
    pub fn committers(&self, file: &str) -> Vec<(&str, usize)> {
        let is_person = |name: &&str| !["[bot]", " bot", "-bot"].iter().any(|end| name.to_lowercase().ends_with(end));
        tally(self.visits_to(file).map(|visit| visit.author.as_str()).filter(is_person))
    }

    /// Every file that changed together with `file`, most often first.
    pub fn co_changes(&self, file: &str) -> Vec<CoChange> {
        let of = self.visits_to(file).count();
        let others = self.visits_to(file).flat_map(|visit| &visit.files).map(String::as_str);
        let counts = tally(others.filter(|other| *other != file));
        counts.into_iter().map(|(file, shared)| CoChange { file: file.to_owned(), shared, of }).collect()
    }
}

fn tally<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(&'a str, usize)> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}

/// Its paths start at the top of the repository.
struct HistoryWalk<'a> {
    repository: &'a Repository,
    followed: BTreeSet<String>,
    names_now: BTreeMap<String, String>,
    visits: Vec<FileCommit>,
    met_sweeping: bool,
    bounds: Bounds,
}

impl Follower for HistoryWalk<'_> {
    fn paths(&self) -> &BTreeSet<String> {
        &self.followed
    }

    fn visit(&mut self, Commit { author, time, edits, .. }: Commit) -> bool {
        if !edits.iter().any(|edit| self.followed.contains(&edit.path)) {
            return true;
        }
        if edits.len() > SWEEPING {
            self.met_sweeping = true;
        } else {
            let names = edits.iter().filter(|edit| edit.after.is_some()).map(|edit| self.name_now(&edit.path));
            let files = names.filter_map(|name| path::below(self.repository.prefix(), name)).map(str::to_owned);
            self.visits.push(FileCommit { author, time, files: files.collect() });
        }
        let deleted: Vec<&Edit> = edits.iter().filter(|edit| edit.after.is_none()).collect();
        for added in edits.iter().filter(|edit| edit.before.is_none()) {
            let was_followed = self.followed.remove(&added.path);
            if (was_followed || edits.len() <= SWEEPING)
                && let Some(origin) = self.origin(added, &deleted)
            {
                self.names_now.insert(origin.path.clone(), self.name_now(&added.path).to_owned());
                self.followed.extend(was_followed.then(|| origin.path.clone()));
            }
        }
        !self.followed.is_empty() && self.visits.len() < self.bounds.touching
    }
}

impl HistoryWalk<'_> {
    fn name_now<'a>(&'a self, path: &'a str) -> &'a str {
        self.names_now.get(path).map_or(path, String::as_str)
    }

    /// The deleted file that `added` continues: the same content, else half of the lines.
    fn origin<'a>(&self, added: &Edit, deleted: &[&'a Edit]) -> Option<&'a Edit> {
        let mut candidates = deleted.to_vec();
        candidates.sort_by_key(|edit| path::file_name(&edit.path) != path::file_name(&added.path));
        if let Some(equal) = candidates.iter().find(|edit| edit.before == added.after) {
            return Some(equal);
        }
        let lines = |id: Option<&str>| Some(line_hashes(&self.repository.old_blob(id?, LARGEST_RENAMED)?));
        let after = lines(candidates.first().and(added.after.as_deref()))?;
        candidates.into_iter().take(MOST_RENAME_CANDIDATES).find(|edit| {
            let before = lines(edit.before.as_deref()).unwrap_or_default();
            let shared = before.iter().filter(|line| after.binary_search(line).is_ok()).count();
            shared > 0 && shared * 2 >= before.len().max(after.len())
        })
    }
}
