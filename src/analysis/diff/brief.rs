//! The part of `diff` that finds breaking changes and signals, and sets the risk.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::CodeChange;
use crate::analysis::joined::JoinedCheckout;
use crate::code::diff::Effect;
use crate::code::imports::ImportGraph;
use crate::code::incidents::IncidentMention;
use crate::code::osv::Advisory;
use crate::code::packages::Packages;
use crate::code::{SourceFiles, incidents, osv};
use crate::impact::affected_tests::Reverse;
use crate::impact::breaking;
use crate::impact::breaking::across::{Consumer, Provider};
use crate::impact::breaking::{ApiChange, across};
use crate::impact::changed::{Inputs, NeedStakes, Placements, ReviewedFile};
use crate::impact::dependents::Couplings;
use crate::impact::review::Brief;
use crate::source::search::{Pattern, compile};
use crate::source::text::sorted;
use crate::source::{Comparison, Gap, Snapshot, path, read_named_file};
use crate::syntax::language::conventions::Conventions;
use crate::workspace::{Branch, Workspace};

impl CodeChange<'_> {
    /// `needs` has what the edits of needs put at stake.
    pub(super) fn brief(&self, reverse: &Reverse, couplings: &Couplings, mut needs: NeedStakes) -> Result<Brief> {
        let (branch @ Branch { old, new, diffs, comparison }, settings) = (self.branch, &self.config.review);
        let advisories = advisories(&self.request.osv)?;
        // A change to documentation alone is reviewed without reading any code.
        let is_prose = diffs.iter().all(|diff| diff.new.role().is_prose());
        let nothing = (Packages::default(), ImportGraph::default());
        let (packages, imports) = if is_prose { (&nothing.0, &nothing.1) } else { (&**new.packages(), new.imports()) };
        let places = Placements::new(settings, packages, old.files().iter().chain(new.files()).filter(|_| !is_prose))?;
        let edits: Vec<ReviewedFile> =
            diffs.par_iter().map(|diff| ReviewedFile::new(diff.clone(), places.by_use(diff.path(), imports))).collect();
        let mut gaps: Vec<Gap> = edits.par_iter().filter_map(ReviewedFile::gap).collect();

        let mut changes = breaking::find(&edits, new);
        changes
            .par_iter_mut()
            .for_each(|change| change.is_internal = change.is_internal || is_internal(change, comparison));
        breaking::mark_released(&mut changes, old);
        let provider = provider(comparison, packages);
        let consumers =
            self.checkouts.iter().flat_map(|other| consumers(other, &provider, &mut changes, &mut gaps)).collect();
        let incidents = if is_prose { Vec::new() } else { incidents(new, &settings.incident_notes, &mut gaps) };
        // A test says that changed code is that of its requirement only if it reaches it by name.
        let alters_code = edits.iter().any(|edit| edit.effect == Effect::Behaviour);
        let through_code = reverse.requirements.iter().filter(|requirement| {
            requirement.safety.is_some()
                && (requirement.calls_for_action() || alters_code && requirement.is_reached_by_symbol())
        });
        needs.safety_relevant =
            sorted(through_code.map(|requirement| requirement.id.to_string()).chain(needs.safety_relevant));
        let inputs = Inputs {
            branch,
            edits: &edits,
            places: &places,
            new_imports: imports,
            couplings,
            needs: &needs,
            high_from_domains: Some(settings.high_from_domains).filter(|many| *many > 0),
            is_dismissed: &|fingerprint| self.dismissals.get(fingerprint).is_some(),
            incidents: &incidents,
            advisories: &advisories,
            today: self.project.analyser.now.date_naive(),
        };
        let front_matter = if self.request.wants_front_matter { self.front_matter(&provider) } else { Vec::new() };
        Ok(Brief {
            most_listed: self.project.analyser.detail.share_of(edits.len()),
            front_matter,
            gaps,
            ..Brief::of(&inputs, changes, consumers)
        })
    }

    fn front_matter(&self, provider: &Provider) -> Vec<(&'static str, String)> {
        static CREDENTIALS: Pattern = Pattern::new(|| compile(r"^(?<scheme>[\w+.-]+://)?[^/]*@|[?#].*"));
        let Comparison { repository, new_commit, .. } = &self.branch.comparison;
        let remote =
            repository.config("remote.origin.url").map(|url| CREDENTIALS.replace_all(&url, "$scheme").into_owned());
        let is_checked_out = *new_commit == repository.resolve("HEAD");
        vec![
            ("date", self.project.analyser.now.date_naive().to_string()),
            ("commit", new_commit.as_deref().unwrap_or_default().to_owned()),
            (
                "branch",
                repository
                    .branch()
                    .or(self.request.branch_in_ci.clone())
                    .filter(|_| is_checked_out)
                    .unwrap_or_default(),
            ),
            ("repository", remote.unwrap_or_else(|| provider.name.clone())),
        ]
    }
}

fn is_internal(change: &ApiChange, comparison: &Comparison) -> bool {
    let (snapshot, file) = if change.verb == breaking::Verb::Added {
        (&comparison.new, &change.file)
    } else {
        (&comparison.old, &change.old_file)
    };
    let name = (!change.is_by(&[breaking::BreachRule::ModuleMoved])).then(|| change.top());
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

fn incidents(snapshot: &Snapshot, file: &str, gaps: &mut Vec<Gap>) -> Vec<IncidentMention> {
    match snapshot.text(file) {
        Ok(notes) => return incidents::read(&notes),
        Err(error) if error.is_missing() && file == crate::project::settings::brief::INCIDENT_NOTES => {}
        Err(error) => gaps.push(Gap::unreadable(&error)),
    }
    Vec::new()
}

fn provider(comparison: &Comparison, packages: &Packages) -> Provider {
    let name = comparison.repository.name();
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
    Provider { import_names: sorted(import_names.filter(|name| !name.is_empty())), name }
}

fn consumers(
    checkout: &JoinedCheckout,
    provider: &Provider,
    changes: &mut [ApiChange],
    gaps: &mut Vec<Gap>,
) -> Vec<Consumer> {
    if changes.is_empty() {
        return Vec::new();
    }
    let other = Workspace::new(SourceFiles::new(checkout.snapshot.clone()), checkout.excluded.clone());
    let unreadable =
        |file| other.text(file).err().filter(|error| !error.is_binary()).map(|error| Gap::unreadable(&error));
    let first = other.gaps().first().cloned().or_else(|| other.own_files().into_par_iter().find_map_first(unreadable));
    gaps.extend(
        first.map(|cause| Gap::UnreadableRepository { checkout: checkout.folder.clone(), cause: cause.into() }),
    );
    across::consumers(provider, changes, path::file_name(&checkout.folder), &other)
}
