//! The two things that `diff` compares: snapshots from git, or two exports.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashSet;

use super::Arguments;
use crate::cli::options::Source;
use crate::cli::{Settings, load};
use crate::code::owners::Owners;
use crate::impact::need_diff::Edits;
use crate::needs::{NeedSet, read};
use crate::report::diff::Side;
use crate::source;
use crate::source::git::Repository;
use crate::source::{Comparison, Gap, Range, Snapshot, path};

enum Files {
    Git(Box<Comparison>),
    /// Exports have no files of their own; markers and sign-offs come from the working tree.
    WorkingTree(Snapshot),
}

pub struct Sides {
    files: Files,
    pub names: [Side; 2],
    pub old_needs: NeedSet,
    pub new_needs: NeedSet,
}

impl Sides {
    pub fn read(arguments: &Arguments, settings: &Settings) -> Result<Self> {
        settings.console.progress("reading both sides");
        let sides = match &settings.needs_files[..] {
            [] => Self::from_git(arguments, settings)?,
            [old, new] if arguments.range.is_none() && !arguments.staged => Self::from_exports([old, new], settings)?,
            [_, _] => bail!("two exports and a revision cannot both be compared; leave out one or the other"),
            _ => bail!("`knockon diff` compares two exports; pass --needs OLD --needs NEW, or none to read git"),
        };
        if !sides.new_needs.projects.is_empty() {
            load::summarise(settings, &sides.new_needs);
        }
        Ok(sides)
    }

    fn from_exports(files: [&Path; 2], settings: &Settings) -> Result<Self> {
        let snapshot = Snapshot::working_tree(settings.disk.clone());
        let export = |file: &Path| load::exports(settings, &snapshot, &[file.to_owned()]);
        let (old_needs, new_needs) = rayon::join(|| export(files[0]), || export(files[1]));
        let names = files.map(|file| Side { name: settings.disk.label(file), commit: None });
        Ok(Self { names, old_needs: old_needs?, new_needs: new_needs?, files: Files::WorkingTree(snapshot) })
    }

    fn from_git(arguments: &Arguments, settings: &Settings) -> Result<Self> {
        if settings.source == Source::Ubc {
            settings.console.warn("ubc cannot read a commit, so both sides are read from their sources");
        }
        let root = settings.disk.root();
        let repository = Repository::containing(root)?.with_context(|| {
            format!(
                "{}: not in a git repository; run this in one, or compare exports with --needs OLD --needs NEW",
                root.display()
            )
        })?;
        let range = range(arguments, &repository, settings)?;
        let comparison = Comparison::of(repository, &settings.disk, &range)?;
        let (old_needs, new_needs) = read::both(&comparison.old, &comparison.new, &settings.config.projects)?;
        let (base, head) = match range {
            Range::WorkingTree(base) => (base, "working tree".to_owned()),
            Range::Staged(base) => (base, "index".to_owned()),
            Range::Between(base, head) | Range::SinceFork(base, head) => (base, head),
        };
        let names = [(base, &comparison.old_commit), (head, &comparison.new_commit)]
            .map(|(name, commit)| Side { name, commit: commit.as_deref().map(str::to_owned) });
        Ok(Self { files: Files::Git(Box::new(comparison)), names, old_needs, new_needs })
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        match &self.files {
            Files::Git(comparison) => Some(comparison),
            Files::WorkingTree(_) => None,
        }
    }

    /// The files of the new side.
    pub fn head(&self) -> &Snapshot {
        match &self.files {
            Files::Git(comparison) => &comparison.new,
            Files::WorkingTree(snapshot) => snapshot,
        }
    }

    /// As the base has them: a branch does not choose its own reviewers.
    pub fn owners(&self, files: BTreeSet<&str>) -> Owners {
        match &self.files {
            Files::Git(comparison) => {
                Owners::find(&comparison.old, comparison.old_commit.as_deref().unwrap_or("HEAD"), files)
            }
            Files::WorkingTree(snapshot) => Owners::find(snapshot, "HEAD", files),
        }
    }

    /// What could not be read. A change that stays clear of the documents is told only of gaps that it brings in.
    pub fn gaps(&self, edits: &Edits) -> Vec<Gap> {
        let changed = self.comparison().map_or(&[][..], |comparison| &comparison.files);
        let mut folders = self.new_needs.projects.iter().filter_map(|project| project.source_folder.as_deref());
        let touches_documents = !edits.list.is_empty()
            || folders.any(|folder| changed.iter().any(|file| path::below(folder, &file.path).is_some()));
        let without_lines = |gap: &Gap| gap.message.replace(|c: char| c.is_ascii_digit(), "");
        let known: FxHashSet<String> = self.old_needs.gaps.iter().map(without_lines).collect();
        let reading =
            self.new_needs.gaps.iter().filter(|gap| touches_documents || !known.contains(&without_lines(gap)));
        reading
            .chain(self.head().gaps())
            .chain(self.comparison().iter().flat_map(|comparison| &comparison.gaps))
            .cloned()
            .collect()
    }
}

fn range(arguments: &Arguments, repository: &Repository, settings: &Settings) -> Result<Range> {
    let or_head = |revision: &str| if revision.is_empty() { "HEAD" } else { revision }.to_owned();
    let typed = arguments.range.as_deref().unwrap_or_default();
    Ok(match (typed.split_once("..."), typed.split_once("..")) {
        (_, Some(_)) if arguments.staged => {
            bail!("--staged compares with the index, so `{typed}` has one revision too many; give only the base")
        }
        (Some((base, head)), _) => Range::SinceFork(or_head(base), or_head(head)),
        (None, Some((base, head))) => Range::Between(or_head(base), or_head(head)),
        _ if arguments.staged => Range::Staged(or_head(typed)),
        _ if typed.is_empty() => Range::WorkingTree(or_head(
            &base_in_ci(repository)
                .inspect(|base| settings.console.note(&format!("Base: {base}, from the CI environment")))
                .unwrap_or_default(),
        )),
        _ => Range::WorkingTree(typed.to_owned()),
    })
}

/// The base of the pull request or push that GitHub or GitLab runs this for.
fn base_in_ci(repository: &Repository) -> Option<String> {
    let variable = |name: &str| std::env::var(name).ok();
    let event = variable("GITHUB_EVENT_PATH").and_then(|file| source::read_named_file(file.as_ref()).ok());
    let event: serde_json::Value = event.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let in_event = |pointer: &str| event.pointer(pointer)?.as_str().map(str::to_owned);
    // A branch's first push has no commit before it, which both hosts write as zeros.
    let real = |revision: Option<String>| revision.filter(|revision| !revision.trim_matches('0').is_empty());
    let branch = |name: Option<String>| real(name).map(|name| vec![format!("origin/{name}"), name]).unwrap_or_default();
    let request = [
        branch(variable("GITHUB_BASE_REF")),
        [
            variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
            in_event("/pull_request/base/sha"),
            in_event("/merge_group/base_sha"),
        ]
        .into_iter()
        .filter_map(real)
        .collect(),
    ]
    .concat();
    let push = match in_event("/before").or_else(|| variable("CI_COMMIT_BEFORE_SHA")) {
        Some(before) if real(Some(before.clone())).is_some() => vec![before],
        Some(_) => branch(in_event("/repository/default_branch").or_else(|| variable("CI_DEFAULT_BRANCH"))),
        None => Vec::new(),
    };
    let candidates = if request.is_empty() { push } else { request };
    // One that is missing is still the base: the error then says how to fetch it.
    candidates.iter().find(|candidate| repository.resolve(candidate).is_some()).or(candidates.first()).cloned()
}
