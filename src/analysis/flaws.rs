//! Files that were opened, but are not what they should be: half merged, a stand-in, or damaged.

use std::sync::Arc;

use anyhow::Result;

use crate::needs::NeedSet;
use crate::project::settings::{Config, code};
use crate::source::{Gap, GapKind, ReadError, Snapshot, path, search, text};
use crate::syntax::FileRole;
use crate::workspace::{Branch, Workspace};

/// The suffixes of what people write beside code and documents: settings, and data that may as well be bulky.
const SETTINGS: &str = "yaml yml toml ini cfg proto";
const WRITTEN_DATA: &str = "json xml arxml csv sql";

/// Adds to `set`, which was just read from `snapshot`, the gaps for flawed pages and absent submodules.
pub(super) fn add_to_needs(set: &mut NeedSet, snapshot: &Snapshot, config: &Config) -> Result<()> {
    let is_named = |file: &str| {
        set.gaps.iter().filter_map(Gap::failure).any(|error| error.contains(&format!("{file}: is a Git LFS")))
    };
    let matters = |file: &str| is_among_pages(set, file) && !is_named(file);
    let flaws = snapshot.in_files_read(|file, text| in_text(file, text.as_ref().ok()?).filter(|_| matters(file)));
    set.gaps.extend(flaws);
    if !snapshot.absent_submodules().is_empty() {
        let patterns = config.projects.exclude.iter().chain(&config.code.exclude);
        let excluded = code::globs("projects.exclude", patterns.map(String::as_str))?;
        let matters = |folder: &&String| {
            !excluded.is_match(folder) && !FileRole::of(&format!("{folder}/")).is_vendored()
                || set.gaps.iter().filter_map(Gap::failure).any(|error| error.contains(&format!("{folder}/")))
        };
        let folders: Vec<String> = snapshot.absent_submodules().iter().filter(matters).cloned().collect();
        if !folders.is_empty() {
            set.gaps.push(Gap::AbsentSubmodules { folders });
            set.expect_foreign_ids();
        }
    }
    Gap::sort(&mut set.gaps);
    Ok(())
}

/// Whether `file` is a document of a project, or holds a need.
fn is_among_pages(set: &NeedSet, file: &str) -> bool {
    let mut folders = set.projects.iter().filter_map(|project| project.source_folder.as_deref());
    let may_be_included =
        path::extension(file) == "rst" && !FileRole::of(file).is_sample_data() && !set.projects.is_empty();
    FileRole::of(file).is_documentation() && folders.any(|folder| path::below(folder, file).is_some())
        || may_be_included
        || set.needs.iter().any(|need| *need.place.file == *file)
}

/// The flaws of the source files and settings that were read so far.
pub(super) fn in_code(workspace: &Workspace) -> Vec<Gap> {
    let is_code = |file: &str| {
        FileRole::of(file).is_source_code()
            || FileRole::of(file).is_configuration()
            || search::lists(SETTINGS, path::extension(file))
    };
    workspace.in_files_read(|file, text| of(file, text).filter(|_| is_code(file) && is_own(workspace, file)))
}

/// The flaws of the files that `branch` changed, on either side.
pub(super) fn in_changes(branch: &Branch) -> Vec<Gap> {
    let changed = branch.diffs.iter().filter(|diff| is_own(&branch.new, diff.path()));
    let flaw = |workspace: &Workspace, file: &str| workspace.contains(file).then(|| of(file, &workspace.text(file)))?;
    // A branch that takes conflict markers out hides nothing.
    let in_base = |file: &str| {
        flaw(&branch.old, file).filter(|gap| gap.kind() != GapKind::MergeConflict).map(|gap| Gap::InBase(gap.into()))
    };
    changed.filter_map(|diff| flaw(&branch.new, diff.path()).or_else(|| in_base(&diff.change.old_path))).collect()
}

fn is_own(workspace: &Workspace, file: &str) -> bool {
    let role = FileRole::of(file);
    // The readers of knockon's own records name a damaged line themselves.
    !file.starts_with(".knockon/")
        && !workspace.excludes(file)
        && !role.is_vendored()
        && !role.is_sample_data()
        && !role.is_build_output()
}

/// Whether people write files with such a name. It is no flaw that a picture or an archive is not text.
fn is_written(file: &str) -> bool {
    let role = FileRole::of(file);
    role.is_source_code()
        || role.is_configuration()
        || [SETTINGS, WRITTEN_DATA].iter().any(|suffixes| search::lists(suffixes, path::extension(file)))
        || FileRole::of(path::file_name(file)).is_documentation()
}

fn of(file: &str, text: &Result<Arc<String>, ReadError>) -> Option<Gap> {
    match text {
        Ok(text) => in_text(file, text),
        // `.ts` is also a video format.
        Err(error) => (error.is_binary() && FileRole::of(file).is_source_code() && path::extension(file) != "ts")
            .then(|| Gap::unreadable(error)),
    }
}

fn in_text(file: &str, text: &str) -> Option<Gap> {
    if let Some(error) = ReadError::of_pointer(file, text) {
        return is_written(file).then(|| Gap::unreadable(&error));
    }
    let line = text::conflict_line(text)?;
    Some(Gap::Failure(
        GapKind::MergeConflict,
        format!("{file}:{line}: has conflict markers, so what stands there may be misread; finish the merge"),
    ))
}
