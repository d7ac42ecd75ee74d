//! Walks the commits behind a revision, newest first, with what each one changed. Merges are passed over.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::Bound;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use git2::{ObjectType, Oid};
use rustc_hash::FxHashSet;

use super::{ObjectId, git_command};

/// Paths start at the top of the repository.
pub struct Commit {
    pub id: ObjectId,
    pub author: String,
    /// Seconds since 1970.
    pub time: i64,
    pub edits: Vec<Edit>,
}

pub struct Edit {
    pub path: String,
    pub before: Option<ObjectId>,
    pub after: Option<ObjectId>,
}

pub(in crate::source) trait Follower {
    /// A commit that touches none of these may be left out.
    fn paths(&self) -> &BTreeSet<String>;
    /// Whether to go on.
    fn visit(&mut self, commit: Commit) -> bool;
}

/// Returns how many commits it passed.
pub(super) fn with_library(top: &Path, tip: &str, limit: usize, follower: &mut dyn Follower) -> Result<usize> {
    // A handle of its own, so that other readers do not wait for the walk.
    let repository = git2::Repository::open(top)?;
    // libgit2's sorted walk would load the whole history first.
    let mut pending = BinaryHeap::from([(0, 0, tip.parse::<Oid>()?)]);
    let mut seen = FxHashSet::default();
    let mut passed = 0;
    while let Some((_, _, id)) = pending.pop().filter(|_| passed < limit) {
        passed += 1;
        let commit = repository.find_commit(id)?;
        let parents: Vec<git2::Commit> = commit.parents().collect();
        let unseen = parents.iter().filter(|parent| seen.insert(parent.id()));
        pending.extend(unseen.map(|parent| (parent.time().seconds(), usize::MAX - passed, parent.id())));
        let trees = [parents.first().map(git2::Commit::tree_id), Some(commit.tree_id())];
        if parents.len() > 1 || !touches(&repository, trees, follower.paths())? {
            continue;
        }
        if !follower.visit(read(&repository, &commit)?) {
            break;
        }
    }
    Ok(passed)
}

pub(super) fn first_parents_with_library(top: &Path, tip: &str, base: Option<&str>) -> Result<Vec<Commit>> {
    let repository = git2::Repository::open(top)?;
    let mut walk = repository.revwalk()?;
    walk.simplify_first_parent()?;
    walk.set_sorting(git2::Sort::TOPOLOGICAL)?;
    walk.push(tip.parse()?)?;
    base.map(|base| anyhow::Ok(walk.hide(base.parse()?)?)).transpose()?;
    walk.map(|id| read(&repository, &repository.find_commit(id?)?)).collect()
}

fn read(repository: &git2::Repository, commit: &git2::Commit) -> Result<Commit> {
    let trees = [commit.parents().next().map(|parent| parent.tree_id()), Some(commit.tree_id())];
    let author = String::from_utf8_lossy(commit.author().name_bytes()).into_owned();
    Ok(Commit {
        id: commit.id().to_string().into(),
        author,
        time: commit.time().seconds(),
        edits: edits(repository, trees)?,
    })
}

/// Before and after.
type Pair = [Option<Oid>; 2];

/// Opens only the folders that differ and hold one of `paths`.
fn touches(repository: &git2::Repository, trees: Pair, paths: &BTreeSet<String>) -> Result<bool> {
    let mut pending = vec![(String::new(), trees)];
    while let Some((folder, ids)) = pending.pop() {
        let trees = ids.map(|id| repository.find_tree(id?).ok());
        let mut from = folder.clone();
        while let Some(path) = paths.range::<str, _>((Bound::Excluded(from.as_str()), Bound::Unbounded)).next() {
            let Some(rest) = path.strip_prefix(&folder) else { break };
            let name = rest.split('/').next().unwrap_or(rest);
            let ids = trees.each_ref().map(|tree| Some(tree.as_ref()?.get_name(name)?.id()));
            match (name == rest, ids[0] != ids[1]) {
                (true, true) => return Ok(true),
                (false, true) => pending.push((format!("{folder}{name}/"), ids)),
                _ => {}
            }
            from = if name == rest { path.clone() } else { format!("{folder}{name}/{}", char::MAX) };
        }
    }
    Ok(false)
}

fn edits(repository: &git2::Repository, trees: Pair) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    let mut pending = vec![(String::new(), trees)];
    while let Some((folder, ids)) = pending.pop() {
        let [old, new] = ids.map(|id| id.map(|id| repository.find_tree(id)).transpose());
        let mut entries: BTreeMap<(Vec<u8>, bool), Pair> = BTreeMap::new();
        for (side, tree) in [old?, new?].iter().enumerate() {
            for entry in tree.iter().flatten() {
                let key = (entry.name_bytes().to_vec(), entry.kind() == Some(ObjectType::Tree));
                entries.entry(key).or_default()[side] = Some(entry.id());
            }
        }
        for ((name, is_folder), ids) in entries.into_iter().filter(|(_, ids)| ids[0] != ids[1]) {
            let path = format!("{folder}{}", String::from_utf8_lossy(&name));
            if is_folder {
                pending.push((path + "/", ids));
            } else {
                let [before, after] = ids.map(|id| id.map(|id| id.to_string().into()));
                edits.push(Edit { path, before, after });
            }
        }
    }
    Ok(edits)
}

/// The same through `git rev-list | git diff-tree`.
pub(super) fn with_command(top: &Path, tip: &str, limit: usize, follower: &mut dyn Follower) -> Result<usize> {
    let commits = listed(top, &[&format!("--max-count={limit}"), tip], "off")?;
    let total = commits.len();
    Ok(commits.into_iter().position(|commit| !follower.visit(commit)).map_or(total, |last| last + 1))
}

/// The commits that `rev-list` gives for `selection`. `merges` says what a merge is compared with.
pub(super) fn listed(top: &Path, selection: &[&str], merges: &str) -> Result<Vec<Commit>> {
    let mut list = git_command(top).arg("rev-list").args(selection).stdout(Stdio::piped()).spawn()?;
    let shown = git_command(top)
        .args(["diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--no-renames", "--format=%x01%H %ct %an"])
        .arg(format!("--diff-merges={merges}"))
        // A clone without trees would otherwise download them one by one.
        .env("GIT_NO_LAZY_FETCH", "1")
        .stdin(list.stdout.take().context("git has no output")?)
        .output()?;
    ensure!(list.wait()?.success() && shown.status.success(), "{}", String::from_utf8_lossy(&shown.stderr).trim());
    Ok(parse_raw(&String::from_utf8_lossy(&shown.stdout)))
}

/// Fields end with a NUL: `<SOH>id time author`, then for each file `:mode mode id id status` and the path.
pub fn parse_raw(output: &str) -> Vec<Commit> {
    let mut commits: Vec<Commit> = Vec::new();
    let mut fields = output.split('\0');
    while let Some(field) = fields.next().map(str::trim_start) {
        let header = field.strip_prefix('\u{1}').map(|header| Vec::from_iter(header.splitn(3, ' ')));
        if let Some(&[id, time, author]) = header.as_deref() {
            commits.push(Commit {
                id: id.into(),
                author: author.to_owned(),
                time: time.parse().unwrap_or(0),
                edits: Vec::new(),
            });
        } else if let (Some(commit), Some(path)) = (commits.last_mut(), fields.next()) {
            let id = |at| field.split(' ').nth(at).filter(|id| id.bytes().any(|digit| digit != b'0')).map(Into::into);
            commit.edits.push(Edit { path: path.to_owned(), before: id(2), after: id(3) });
        }
    }
    commits
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::option;
    use proptest::prelude::*;

    use super::parse_raw;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_git_writes_is_read_back(
            commits in vec(
                (any::<i64>(), "[a-zé ]{0,6}", vec(("[\x01 \n:aé/]{1,8}", option::of("0?[1-9a-f]{4}"), option::of("[1-9a-f]{4}")), 0..4)),
                0..5,
            ),
        ) {
            let mut output = String::new();
            for (time, author, edits) in &commits {
                output += &format!("\x01c0ffee {time} {author}\0");
                for (index, (path, before, after)) in edits.iter().enumerate() {
                    let [before, after] = [before, after].map(|id| id.as_deref().unwrap_or("0000"));
                    let start = if index == 0 { "\n" } else { "" };
                    output += &format!("{start}:100644 100644 {before} {after} M\0{path}\0");
                }
            }
            let id = |id: Option<super::ObjectId>| id.map(|id| id.to_string());
            let read = parse_raw(&output).into_iter().map(|commit| {
                let edits = commit.edits.into_iter().map(|edit| (edit.path, id(edit.before), id(edit.after)));
                (commit.time, commit.author, edits.collect::<Vec<_>>())
            });
            prop_assert_eq!(read.collect::<Vec<_>>(), commits);
        }
    }
}
