//! The two things that `diff` compares: snapshots from git, or two exports.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use crate::analysis::joined::Joined;
use crate::analysis::project::ProjectState;
use crate::analysis::{Analyser, NeedOrigin, Notice, Work, flaws};
use crate::code::markers::Marker;
use crate::code::owners::Owners;
use crate::impact::need_diff;
use crate::impact::need_diff::NeedEdits;
use crate::needs::{NeedSet, read};
use crate::source::git::Repository;
use crate::source::search::{Pattern, compile};
use crate::source::{Comparison, Gap, GapKind, Range, path, text};
use crate::syntax::FileRole;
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
    pub(super) joined: Joined,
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
            text::sorted([&sides.old_needs, &*sides.new.needs].into_iter().flat_map(NeedSet::reference_markers));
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
        let joined = self.join(&workspace, None);
        let [old_needs, new_needs] = joined.needs(self, [(old_needs?, &workspace), (new_needs?, &workspace)]);
        let new = ProjectState::new(self, joined.workspace(self, workspace)?, new_needs);
        Ok(Sides { names, old_needs, new, branch: None, joined })
    }

    fn compare_revisions(&self, repository: Repository, range: Range) -> Result<Sides<'_>> {
        if self.needs == NeedOrigin::Ubc {
            self.tell(Notice::UbcCannotReadCommits);
        }
        let comparison = Comparison::of(repository, &self.disk, &range)?;
        let Comparison { old, new, .. } = &comparison;
        let (mut old_needs, mut new_needs) = read::both([old, new], &self.config.projects)?;
        flaws::add_to_needs(&mut old_needs, old, &self.config)?;
        flaws::add_to_needs(&mut new_needs, new, &self.config)?;
        let joined = self.join(new, Some(old));
        let [old_needs, new_needs] = joined.needs(self, [(old_needs, old), (new_needs, new)]);
        let (base, head) = match range {
            Range::WorkingTree(base) => (base, "working tree".to_owned()),
            Range::Staged(base) => (base, "index".to_owned()),
            Range::Between(base, head) | Range::SinceFork(base, head) => (base, head),
        };
        let names = [(base, &comparison.old_commit), (head, &comparison.new_commit)]
            .map(|(name, commit)| SideName { name, commit: commit.as_deref().map(str::to_owned) });
        let branch = Branch::new(comparison, &self.config.code.excluded()?);
        let new = ProjectState::new(self, joined.workspace(self, branch.new.clone())?, new_needs);
        Ok(Sides { names, old_needs, new, branch: Some(branch), joined })
    }
}

impl Sides<'_> {
    /// The owners of `files` as the base has them: a branch does not choose its own reviewers.
    pub(super) fn owners(&self, mut files: BTreeSet<&str>) -> Owners {
        files.retain(|file| !self.new.is_elsewhere(file));
        match &self.branch {
            Some(branch) => Owners::find(&branch.old, branch.base(), files),
            None => Owners::find(&self.new.workspace, "HEAD", files),
        }
    }

    /// The markers that pin another version than their need has, unless the base had them so already.
    pub(super) fn newly_stale_markers(&self) -> Result<Vec<Marker>> {
        let needs = &self.new.needs;
        if needs.needs.iter().all(|need| need.field("version").is_none()) {
            return Ok(Vec::new());
        }
        let mut markers = self.new.markers()?;
        markers.reconcile(|id| needs.has_id(id));
        let is_old = |marker: &Marker| {
            let Some(diff) = self.branch.as_ref().and_then(|branch| branch.diff(&marker.file)) else { return true };
            diff.old.text().contains(diff.new.line(marker.line).trim())
        };
        let is_stale = |set: &NeedSet, marker: &Marker| need_diff::stale_marker(set, marker).is_some();
        markers.list.retain(|marker| is_stale(needs, marker) && !(is_stale(&self.old_needs, marker) && is_old(marker)));
        Ok(markers.list)
    }

    /// What could not be read. A change that stays clear of the documents is told only of gaps that it brings in.
    pub(super) fn gaps(&self, edits: &NeedEdits) -> Vec<Gap> {
        let comparison = self.branch.as_ref().map(|branch| &branch.comparison);
        let changed = comparison.map_or(&[][..], |comparison| &comparison.files);
        let mut folders = self.new.needs.projects.iter().filter_map(|project| project.source_folder.as_deref());
        let touches_documents = !edits.list.is_empty()
            || folders.any(|folder| changed.iter().any(|file| path::below(folder, &file.path).is_some()));
        let known: FxHashSet<String> = self.old_needs.gaps.iter().filter_map(without_lines).collect();
        let is_told = |gap: &&Gap| {
            touches_documents
                || match gap {
                    Gap::InCheckout(..) | Gap::AbsentRepositories { .. } => false,
                    Gap::UnclaimedPages { files } => changed.iter().any(|change| files.contains(&change.path)),
                    Gap::AbsentSubmodules { folders } => {
                        folders.iter().any(|folder| FileRole::of(&format!("{folder}/")).is_documentation())
                    }
                    _ => without_lines(gap).is_none_or(|error| !known.contains(&error)),
                }
        };
        // Where needs were read through a link, each side had its own, and the change is accounted for.
        let is_unaccounted = |gap: &&Gap| match gap {
            Gap::ChangedLink { link, .. } => !self
                .old_needs
                .needs
                .iter()
                .chain(&self.new.needs.needs)
                .any(|need| path::is_within(link, &need.place.file)),
            _ => true,
        };
        let of_changes = comparison.iter().flat_map(|comparison| &comparison.gaps).filter(is_unaccounted);
        let mut gaps: Vec<Gap> = self
            .new
            .needs
            .gaps
            .iter()
            .filter(is_told)
            .chain(self.new.workspace.gaps())
            .chain(of_changes)
            .cloned()
            .collect();
        gaps.extend(self.gaps_of_base());
        let flaws: Vec<Gap> = self.branch.iter().flat_map(flaws::in_changes).collect();
        let said: Vec<String> = gaps.iter().filter_map(error_in).map(str::to_owned).collect();
        gaps.extend(
            flaws
                .into_iter()
                .filter(|flaw| error_in(flaw).is_none_or(|error| !said.iter().any(|said| said.contains(error)))),
        );
        gaps
    }

    /// What only the base failed to read. Needs in it look added, and their old values are not followed.
    fn gaps_of_base(&self) -> impl Iterator<Item = Gap> {
        let now = &self.new.needs.gaps;
        let known: FxHashSet<String> = now.iter().filter_map(without_lines).collect();
        // One sentence lists all places with the same lesser fault, so it differs as soon as one of them is mended.
        let is_told = move |gap: &&Gap| {
            without_lines(gap).is_some_and(|error| !known.contains(&error))
                && (gap.hides_a_file()
                    || gap.kind() != GapKind::InferredConfiguration
                        && now.iter().all(|other| other.kind() != gap.kind()))
        };
        self.old_needs.gaps.iter().filter(is_told).map(|gap| Gap::InBase(gap.clone().into()))
    }
}

/// The error of `gap` without its line numbers, which an edit above them shifts.
fn without_lines(gap: &Gap) -> Option<String> {
    static LINE: Pattern = Pattern::new(|| compile(r":\d+|line \d+ column \d+"));
    gap.failure().map(|error| LINE.replace_all(error, "").into_owned())
}

fn error_in(gap: &Gap) -> Option<&str> {
    if let Gap::InBase(inner) = gap { inner.failure() } else { gap.failure() }
}
