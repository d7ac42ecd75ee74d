//! The two things that `diff` compares: snapshots from git, or two exports.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use crate::analysis::project::ProjectState;
use crate::analysis::{Analyser, NeedOrigin, Notice, Work};
use crate::code::owners::Owners;
use crate::impact::need_diff::NeedEdits;
use crate::needs::{NeedSet, read};
use crate::source::git::Repository;
use crate::source::{Comparison, Gap, Range, path, text};
use crate::workspace::Branch;

/// What a caller wants compared.
pub enum Compared<'a> {
    Revisions(Range),
    /// The working tree against the first of these revisions that exists, or against `HEAD` if there are none.
    WorkingTree {
        bases_in_ci: Vec<String>,
    },
    /// An old and a new needs.json. Markers and sign-offs come from the working tree.
    Exports([&'a Path; 2]),
}

/// One of the two things compared.
pub struct SideName {
    /// A revision as it was typed, `working tree`, `index`, or the name of an export.
    pub name: String,
    /// The commit that it is, or that its uncommitted changes lie on.
    pub commit: Option<String>,
}

/// The needs and the files of both sides.
pub struct Sides<'a> {
    pub(super) names: [SideName; 2],
    pub(super) old_needs: NeedSet,
    pub(super) new: ProjectState<'a>,
    /// `None` for two exports.
    pub(super) branch: Option<Branch>,
}

impl Analyser {
    /// Reads both sides.
    pub fn compare(&self, compared: Compared) -> Result<Sides<'_>> {
        self.tell(Notice::Started(Work::ReadingSides));
        let mut sides = match compared {
            Compared::Exports(files) => self.compare_exports(files)?,
            Compared::Revisions(range) => self.compare_revisions(self.repository()?, range)?,
            Compared::WorkingTree { bases_in_ci } => {
                let repository = self.repository()?;
                // One that is missing is still the base: the error then says how to fetch it.
                let base = bases_in_ci.iter().find(|base| repository.resolve(base).is_some()).or(bases_in_ci.first());
                let base = base.inspect(|base| self.tell(Notice::BaseFromCi(base))).map_or("HEAD", String::as_str);
                self.compare_revisions(repository, Range::WorkingTree(base.to_owned()))?
            }
        };
        // One scanner reads both sides.
        sides.new.reference_markers =
            text::sorted([&sides.old_needs, &sides.new.needs].into_iter().flat_map(NeedSet::reference_markers));
        if !sides.new.needs.projects.is_empty() {
            self.tell(Notice::NeedsRead(&sides.new.needs, &self.pharaoh));
        }
        Ok(sides)
    }

    fn repository(&self) -> Result<Repository> {
        let root = self.disk.root();
        Repository::containing(root)?.with_context(|| {
            format!(
                "{}: not in a git repository; run this in one, or compare exports with --needs OLD --needs NEW",
                root.display()
            )
        })
    }

    fn compare_exports(&self, files: [&Path; 2]) -> Result<Sides<'_>> {
        let workspace = self.working_tree()?;
        let export = |file: &Path| self.read_exports(&workspace, &[file.to_owned()]);
        let (old_needs, new_needs) = rayon::join(|| export(files[0]), || export(files[1]));
        let names = files.map(|file| SideName { name: self.disk.label(file), commit: None });
        Ok(Sides { names, old_needs: old_needs?, new: ProjectState::new(self, workspace, new_needs?), branch: None })
    }

    fn compare_revisions(&self, repository: Repository, range: Range) -> Result<Sides<'_>> {
        if self.needs == NeedOrigin::Ubc {
            self.tell(Notice::UbcCannotReadCommits);
        }
        let comparison = Comparison::of(repository, &self.disk, &range)?;
        let (old_needs, new_needs) = read::both([&comparison.old, &comparison.new], &self.config.projects)?;
        let (base, head) = match range {
            Range::WorkingTree(base) => (base, "working tree".to_owned()),
            Range::Staged(base) => (base, "index".to_owned()),
            Range::Between(base, head) | Range::SinceFork(base, head) => (base, head),
        };
        let names = [(base, &comparison.old_commit), (head, &comparison.new_commit)]
            .map(|(name, commit)| SideName { name, commit: commit.as_deref().map(str::to_owned) });
        let branch = Branch::new(comparison, &self.config.code.excluded()?);
        Ok(Sides {
            names,
            old_needs,
            new: ProjectState::new(self, branch.new.clone(), new_needs),
            branch: Some(branch),
        })
    }
}

impl Sides<'_> {
    /// The owners of `files` as the base has them: a branch does not choose its own reviewers.
    pub(super) fn owners(&self, files: BTreeSet<&str>) -> Owners {
        match &self.branch {
            Some(branch) => Owners::find(&branch.old, branch.base(), files),
            None => Owners::find(&self.new.workspace, "HEAD", files),
        }
    }

    /// What could not be read. A change that stays clear of the documents is told only of gaps that it brings in.
    pub(super) fn gaps(&self, edits: &NeedEdits) -> Vec<Gap> {
        let comparison = self.branch.as_ref().map(|branch| &branch.comparison);
        let changed = comparison.map_or(&[][..], |comparison| &comparison.files);
        let mut folders = self.new.needs.projects.iter().filter_map(|project| project.source_folder.as_deref());
        let touches_documents = !edits.list.is_empty()
            || folders.any(|folder| changed.iter().any(|file| path::below(folder, &file.path).is_some()));
        let without_lines = |gap: &Gap| gap.failure().map(|error| error.replace(|c: char| c.is_ascii_digit(), ""));
        let known: FxHashSet<String> = self.old_needs.gaps.iter().filter_map(without_lines).collect();
        let is_told = |gap: &&Gap| touches_documents || without_lines(gap).is_none_or(|error| !known.contains(&error));
        let in_files =
            self.new.workspace.gaps().iter().chain(comparison.iter().flat_map(|comparison| &comparison.gaps));
        self.new.needs.gaps.iter().filter(is_told).chain(in_files).cloned().collect()
    }
}
