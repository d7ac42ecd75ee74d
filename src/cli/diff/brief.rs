//! The part of `diff` that finds breaking changes and signals, and sets the risk.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::code::CodeAnalysis;
use super::{Branch, NeedsAtStake};
use crate::cli::options::FailOn;
use crate::code::contracts::conventions::Conventions;
use crate::code::contracts::uses::Uses;
use crate::code::contracts::{Version, dependencies};
use crate::code::imports::ImportGraph;
use crate::code::incidents::Mention;
use crate::code::osv::Advisory;
use crate::code::packages::Packages;
use crate::code::{incidents, osv};
use crate::impact::affected_tests::{State, Via};
use crate::impact::breaking::across::{Consumer, Provider};
use crate::impact::breaking::{Change, across};
use crate::impact::dependents::Couplings;
use crate::impact::review::{Brief, Edit, Inputs, Place, Places};
use crate::impact::risk::Level;
use crate::impact::{breaking, review, signals};
use crate::source::search::{Pattern, compile};
use crate::source::{Comparison, Disk, FileChange, FileChangeKind, Gap, Snapshot, path, read_named_file};

#[derive(clap::Args)]
#[command(next_help_heading = "Review brief")]
pub struct BriefArguments {
    /// Search this other checkout for users of what changed; repeat it for several
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// A JSON report of known vulnerabilities, as `osv-scanner --format json` writes it
    #[arg(long, value_name = "FILE")]
    osv: Vec<PathBuf>,
    /// Start the Markdown with the date, commit, branch and repository, as YAML
    #[arg(long)]
    front_matter: bool,
}

impl BriefArguments {
    /// The options that were typed.
    pub(super) fn given(&self) -> [(&'static str, bool); 3] {
        [("--with", !self.with.is_empty()), ("--osv", !self.osv.is_empty()), ("--front-matter", self.front_matter)]
    }
}

pub(super) fn analyse(
    branch: &Branch,
    arguments: &BriefArguments,
    code: &CodeAnalysis,
    couplings: &Couplings,
    needs: &NeedsAtStake,
) -> Result<Brief> {
    let (Comparison { old, new, files, .. }, settings) = (branch.comparison, &branch.settings.config);
    let advisories = advisories(&arguments.osv)?;
    let is_prose = files.iter().all(|file| review::is_prose(&file.path));
    let packages = if is_prose { Packages::default() } else { Packages::read(new) };
    let all_files = old.files().iter().chain(new.files()).filter(|_| !is_prose);
    let places = Places::new(&settings.review, &packages, all_files)?;
    let (edits, gaps): (Vec<Edit>, Vec<Vec<Gap>>) = files
        .par_iter()
        .map(|file| edit(branch.comparison, file, places.by_use(&file.path, &code.imports), !advisories.is_empty()))
        .unzip();
    let mut gaps = gaps.concat();

    let mut changes = breaking::find(&edits);
    changes
        .par_iter_mut()
        .for_each(|change| change.is_internal = change.is_internal || is_internal(change, branch.comparison));
    let provider = provider(branch.comparison, &packages);
    let consumers =
        arguments.with.iter().flat_map(|other| consumers(other, &provider, &mut changes, &mut gaps)).collect();
    let uses = Uses::find(new, review::words(&edits, &changes));
    let is_graph_missing = code.imports.file_count == 0 && signals::dependencies::need_importers(&edits);
    let own_imports = is_graph_missing.then(|| ImportGraph::read(new, &settings.code)).transpose()?;
    let incidents = if is_prose { Vec::new() } else { incidents(new, &settings.review.incident_notes, &mut gaps) };
    // A test that imports a file is no threat to its requirement if the file only gained code.
    let alters_code = edits.iter().any(|edit| edit.effect == review::Effect::Behaviour);
    let through_code = code.reverse.requirements.iter().filter(|requirement| {
        requirement.safety.is_some()
            && (alters_code || requirement.via() < Via::Test || State::has_failure(&requirement.runs))
    });
    let safety_relevant =
        review::sorted(through_code.map(|requirement| requirement.id.to_string()).chain(needs.safety_relevant.clone()));
    let inputs = Inputs {
        edits: &edits,
        places: &places,
        old_files: old.files(),
        old_imports: &|| code.old_imports(branch),
        new_imports: own_imports.as_ref().unwrap_or(&code.imports),
        uses: &uses,
        couplings,
        safety_relevant: &safety_relevant,
        incidents: &incidents,
        advisories: &advisories,
        today: branch.settings.now.date_naive(),
    };
    let front_matter = if arguments.front_matter { front_matter(branch, &provider) } else { Vec::new() };
    gaps.extend_from_slice(&uses.gaps);
    Ok(Brief { front_matter, gaps, ..Brief::of(&inputs, changes, consumers) })
}

pub(super) fn trips(brief: &Brief, what: FailOn) -> bool {
    match what {
        FailOn::Breaking => brief.breaking().next().is_some(),
        FailOn::High => brief.risk.level >= Level::High,
        FailOn::Critical => brief.risk.level >= Level::Critical,
        _ => false,
    }
}

fn edit(comparison: &Comparison, file: &FileChange, place: Place, reads_locks: bool) -> (Edit, Vec<Gap>) {
    let is_skipped =
        review::is_prose(&file.path) && !place.is_contract || dependencies::is_lock_file(&file.path) && !reads_locks;
    let version = |snapshot: &Snapshot, path: &str, is_absent: bool| match snapshot.text(path) {
        _ if is_absent => Version::default(),
        Ok(text) if is_skipped || place.is_test => Version::unread(text),
        Ok(text) => Version::of(path, text),
        Err(error) => Version::opaque((!error.is_binary() && place.is_product).then(|| Gap::unreadable(&error))),
    };
    let (old, new) = if is_skipped && review::is_prose(&file.path) {
        Default::default()
    } else {
        rayon::join(
            || version(&comparison.old, &file.old_path, file.kind == FileChangeKind::Added),
            || version(&comparison.new, &file.path, file.kind == FileChangeKind::Deleted),
        )
    };
    // A template or a new file that does not parse hides no breaking change.
    let can_hide = file.kind != FileChangeKind::Added
        && !new.text.contains("{{")
        && (place.is_product || !old.dependencies.is_empty());
    let gaps = new.gap.iter().chain(&old.gap).take(usize::from(can_hide)).cloned().collect();
    (Edit::new(file.clone(), place, old, new), gaps)
}

fn is_internal(change: &Change, comparison: &Comparison) -> bool {
    let (snapshot, file) = if change.verb == breaking::Verb::Added {
        (&comparison.new, &change.file)
    } else {
        (&comparison.old, &change.old_file)
    };
    let name = (!change.is_by(&["module_moved"])).then(|| change.top());
    change.is_code() && Conventions::of(file).is_some_and(|conventions| (conventions.is_internal)(snapshot, file, name))
}

fn advisories(files: &[PathBuf]) -> Result<Vec<Advisory>> {
    let read = |file: &PathBuf| {
        osv::read(&read_named_file(file)?).map_err(|cause| {
            anyhow!("{}: not an OSV report ({cause}); pass the output of `osv-scanner --format json`", file.display())
        })
    };
    Ok(files.iter().map(read).collect::<Result<Vec<_>>>()?.concat())
}

fn incidents(snapshot: &Snapshot, file: &str, gaps: &mut Vec<Gap>) -> Vec<Mention> {
    match snapshot.text(file) {
        Ok(notes) => return incidents::read(&notes),
        Err(error) if error.is_missing() && file == crate::project::settings::brief::INCIDENT_NOTES => {}
        Err(error) => gaps.push(Gap::unreadable(&error)),
    }
    Vec::new()
}

fn folder_name(root: &Path) -> String {
    root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned()
}

fn provider(comparison: &Comparison, packages: &Packages) -> Provider {
    let name = folder_name(comparison.repository.top());
    let package_names = packages.list.iter().map(|package| package.name.as_str()).chain([name.as_str()]);
    // A Python or Java package need not be named as its distribution is.
    let roots = comparison.files.iter().filter_map(|file| match path::extension(&file.old_path) {
        "py" => {
            let is_package =
                |folder: &&str| !folder.is_empty() && comparison.old.contains(&path::join(folder, "__init__.py"));
            Some(path::file_name(path::ancestors(path::parent(&file.old_path)).filter(is_package).last()?).to_owned())
        }
        "java" => Some(path::parent(&file.old_path).rsplit("java/").next()?.replace('/', ".")),
        _ => None,
    });
    let import_names = package_names.flat_map(|name| [name.to_owned(), name.replace('-', "_")]).chain(roots);
    Provider { import_names: review::sorted(import_names.filter(|name| !name.is_empty())), name }
}

fn consumers(checkout: &Path, provider: &Provider, changes: &mut [Change], gaps: &mut Vec<Gap>) -> Vec<Consumer> {
    let mut gap = |cause: &dyn std::fmt::Display| {
        let message = format!(
            "{}: not searched in full for consumers ({cause}); pass a readable checkout to --with",
            checkout.display()
        );
        gaps.push(Gap::new("unreadable_repository", message));
    };
    let Ok(disk) = Disk::open(checkout, false).inspect_err(|error| gap(error)) else { return Vec::new() };
    let snapshot = Snapshot::working_tree(disk);
    let uses = Uses::find(&snapshot, changes.iter().map(|change| change.word.as_str()));
    match snapshot.gaps().iter().chain(&uses.gaps).next() {
        Some(first) => gap(&first.message),
        None if snapshot.files().is_empty() => gap(&"it has no files"),
        None => {}
    }
    across::consumers(provider, changes, &folder_name(snapshot.root()), &uses)
}

fn front_matter(branch: &Branch, provider: &Provider) -> Vec<(&'static str, String)> {
    static CREDENTIALS: Pattern = Pattern::new(|| compile(r"^(?<scheme>[\w+.-]+://)?[^/]*@|[?#].*"));
    let Comparison { repository, new_commit, .. } = branch.comparison;
    let remote =
        repository.config("remote.origin.url").map(|url| CREDENTIALS.replace_all(&url, "$scheme").into_owned());
    // A pull request is checked out with no branch.
    let in_ci = ["GITHUB_HEAD_REF", "CI_COMMIT_REF_NAME"]
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|name| !name.is_empty());
    let is_checked_out = *new_commit == repository.resolve("HEAD");
    vec![
        ("date", branch.settings.now.date_naive().to_string()),
        ("commit", new_commit.as_deref().unwrap_or_default().to_owned()),
        ("branch", repository.branch().or(in_ci).filter(|_| is_checked_out).unwrap_or_default()),
        ("repository", remote.unwrap_or_else(|| provider.name.clone())),
    ]
}
