//! Holds the sign-offs against one state of the project: what each is about today, and whether it still holds.

use std::cell::{OnceCell, RefCell};

use encoding_rs::{Encoding, WINDOWS_1252};
use rustc_hash::{FxHashMap, FxHashSet};

use super::anchor::{Locator, Relocated, Signable};
use super::fingerprint_v2::{Expectation, REMOVED};
use super::signoff::SignOffEntry;
use super::{fingerprint_v1, fingerprint_v2};
use crate::code::SourceFiles;
use crate::code::markers::Markers;
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_change::{Action, Assessment, SignOff, Verdict, need_name, target};
use crate::needs::{Need, NeedIndex, NeedSet};
use crate::project::Config;
use crate::project::sphinx::Finder;

/// The item of a sign-off, as it is today.
pub struct SignedItem {
    pub item: Signable,
    pub name: String,
    /// It reads as it did.
    pub is_same: bool,
}

impl From<Relocated> for SignedItem {
    fn from((spot, is_same): Relocated) -> Self {
        Self { item: spot.item.clone(), name: spot.name.clone(), is_same }
    }
}

pub struct Ledger<'a> {
    set: &'a NeedSet,
    files: &'a SourceFiles,
    config: &'a Config,
    entries: &'a [SignOffEntry],
    pub locator: Locator<'a>,
    /// Those that projects set as `source_encoding`.
    encodings: OnceCell<Vec<&'static Encoding>>,
    /// For each need, and whether they are of format 1.
    hashes: RefCell<FxHashMap<(NeedIndex, bool), Vec<String>>>,
}

/// A sign-off, and whether both texts are as they were.
type Judged<'a> = (&'a SignOffEntry, bool);

/// The sign-offs of one target.
#[derive(Default)]
struct TargetSignOffs<'a> {
    by_item: FxHashMap<Signable, Vec<Judged<'a>>>,
    /// In format 1 the text is all that names code, in any file.
    code_v1: FxHashMap<&'a str, Vec<Judged<'a>>>,
}

impl<'a> Ledger<'a> {
    /// `new_lines` are the texts of lines that are about to be signed.
    pub fn new(
        entries: &'a [SignOffEntry],
        set: &'a NeedSet,
        (files, markers): (&'a SourceFiles, &'a Markers),
        config: &'a Config,
        new_lines: &'a [String],
    ) -> Self {
        let signed = entries.iter().filter_map(|entry| entry.line.as_ref()?.text.as_ref());
        let locator = Locator::new(files, markers, signed.chain(new_lines).map(String::as_str).collect());
        Self { set, files, config, entries, locator, encodings: OnceCell::new(), hashes: RefCell::default() }
    }

    fn has_hash(&self, position: NeedIndex, entry: &SignOffEntry, hash: &str) -> bool {
        let (need, config) = (&self.set[position], self.config);
        let hashes = || {
            if !entry.is_v1() {
                return vec![fingerprint_v2::need(need, config)];
            }
            let projects = || Finder::new(self.files, &config.projects).configured();
            let encodings =
                self.encodings.get_or_init(|| projects().iter().filter_map(|project| project.text.encoding).collect());

            let misread = encodings
                .iter()
                .chain([&WINDOWS_1252])
                .map(|encoding| fingerprint_v1::misread_need(need, encoding, config));
            misread.chain([fingerprint_v1::need(need, config)]).collect()
        };
        self.hashes
            .borrow_mut()
            .entry((position, entry.is_v1()))
            .or_insert_with(hashes)
            .iter()
            .any(|known| known == hash)
    }

    /// The needs that a stored name means. Only in format 1 can they be several.
    fn needs(&self, name: &str, project: &Option<String>) -> Vec<NeedIndex> {
        let mut needs = target::with_id(self.set, name);
        if let Some(project) = project.as_ref().filter(|_| needs.len() > 1) {
            needs.retain(|need| self.set.project_label(&self.set[*need]) == Some(project));
        }
        needs
    }

    /// The needs that `entry` was given for, each with whether it is as it was then, or as was proposed.
    pub fn targets(&self, entry: &SignOffEntry) -> Vec<(NeedIndex, bool)> {
        let judge = |need: NeedIndex| {
            let is_as_proposed = |proposal: &Expectation| proposal.is_met_by(Some(&self.set[need]), self.config);
            (
                need,
                self.has_hash(need, entry, &entry.target_hash) || entry.proposal.as_ref().is_some_and(is_as_proposed),
            )
        };
        self.needs(&entry.target, &entry.target_project).into_iter().map(judge).collect()
    }

    /// Whether `entry` was given for a target that is removed.
    pub fn expects_removal(entry: &SignOffEntry) -> bool {
        entry.target_hash == REMOVED || matches!(entry.proposal, Some(Expectation::Removal))
    }

    /// What `entry` is about; only in format 1 can that be several things. A line in marked code stands for that
    /// code, unless it `is_flagged` on its own.
    pub fn items(&self, entry: &SignOffEntry, is_flagged: impl Fn(&Signable) -> bool) -> Vec<SignedItem> {
        let line = entry.line.as_ref().and_then(|anchor| self.locator.find(anchor, true));
        match (&entry.scope, line) {
            (scope, Some(line)) if scope.is_none() || is_flagged(&line.0.item) => return vec![line.into()],
            (Some(scope), _) => return Vec::from_iter(self.locator.find(scope, false).map(Into::into)),
            _ => {}
        }
        let need = |need: NeedIndex| SignedItem {
            item: Signable::Need(need),
            name: need_name(self.set, &self.set[need]),
            is_same: self.has_hash(need, entry, &entry.item_hash),
        };
        match self.needs(&entry.item, &entry.item_project) {
            needs if needs.is_empty() && self.is_code_v1(entry) => {
                self.locator.find_v1(&entry.item, &entry.item_hash).into_iter().map(Into::into).collect()
            }
            needs => needs.into_iter().map(need).collect(),
        }
    }

    fn is_code_v1(&self, entry: &SignOffEntry) -> bool {
        entry.is_v1() && entry.item.contains(':')
    }

    /// Notes on each flagged item the sign-off that it has for its target, valid or lapsed.
    pub fn apply(&self, assessments: &mut [Assessment], disagreements: &mut [Disagreement]) {
        let places = assessments.iter().flat_map(|assessment| {
            assessment.places.iter().map(|place| (assessment.subject.position, &place.file, place.line))
        });
        let lines = places.chain(disagreements.iter().map(|found| (found.position, &found.file, found.line)));
        let lines: FxHashSet<_> =
            lines.map(|(target, file, line)| (target, Signable::Line(file.as_str().into(), line))).collect();
        let targets = assessments.iter().map(|assessment| (assessment.subject.position, assessment.subject.need));
        let signed = self.of_targets(
            targets.chain(disagreements.iter().map(|found| (found.position, found.need))).collect(),
            &lines,
        );
        let note_line =
            |of: &TargetSignOffs, verdict: &mut Verdict, file: &str, line, proposal: Option<&Expectation>| {
                let hashes_v1 =
                    Vec::from_iter(verdict.quotes.first().map(|quote| fingerprint_v1::line(&quote.evidence)));
                of.note(verdict, &Signable::Line(file.into(), line), &hashes_v1, proposal);
            };
        for found in disagreements {
            signed.get(&found.position).inspect(|of| note_line(of, &mut found.verdict, &found.file, found.line, None));
        }
        for Assessment { subject, needs, unlinked, code, places, .. } in assessments {
            let Some(of) = signed.get(&subject.position) else { continue };
            let proposal = Expectation::of(&subject.change, subject.need, self.config);
            for item in needs.iter_mut().chain(unlinked).filter(|item| item.verdict.is_flagged()) {
                let position =
                    self.set.with_id(&item.need.id).find(|need| self.set[*need].project == item.need.project);
                position.inspect(|need| of.note(&mut item.verdict, &Signable::Need(*need), &[], proposal.as_ref()));
            }
            for item in code {
                let (file, scope) = (&item.marker.file, &item.covered.scope);
                let hashes_v1 = (!of.code_v1.is_empty())
                    .then(|| fingerprint_v1::code(&self.files.file_or_empty(file), item.marker, scope));
                of.note(
                    &mut item.verdict,
                    &Signable::scope(file, scope),
                    &hashes_v1.unwrap_or_default(),
                    proposal.as_ref(),
                );
            }
            for place in places {
                note_line(of, &mut place.verdict, &place.file, place.line, proposal.as_ref());
            }
        }
    }

    /// Sorts the sign-offs by those of `targets` that they are for. Removed targets come after the end of the set.
    fn of_targets(
        &self,
        targets: FxHashMap<NeedIndex, &Need>,
        flagged_lines: &FxHashSet<(NeedIndex, Signable)>,
    ) -> FxHashMap<NeedIndex, TargetSignOffs<'a>> {
        let mut removed: FxHashMap<String, Vec<NeedIndex>> = FxHashMap::default();
        for (position, need) in targets.iter().filter(|(position, _)| **position >= self.set.needs.len()) {
            let qualified = self.set.project_label(need).map(|project| format!("{project}:{}", need.id));
            qualified
                .into_iter()
                .chain([need.id.to_string()])
                .for_each(|name| removed.entry(name).or_default().push(*position));
        }
        let mut signed: FxHashMap<NeedIndex, TargetSignOffs> = FxHashMap::default();
        for entry in self.entries {
            let is_wanted =
                self.needs(&entry.target, &entry.target_project).iter().any(|need| targets.contains_key(need));
            let present = if is_wanted { self.targets(entry) } else { Vec::new() };
            let gone =
                removed.get(&entry.target).into_iter().flatten().map(|need| (*need, Self::expects_removal(entry)));
            for (target, is_same) in present.into_iter().chain(gone) {
                let of = signed.entry(target).or_default();
                if self.is_code_v1(entry) {
                    of.code_v1.entry(&entry.item_hash).or_default().push((entry, is_same));
                }
                for item in self.items(entry, |line| flagged_lines.contains(&(target, line.clone()))) {
                    of.by_item.entry(item.item).or_default().push((entry, is_same && item.is_same));
                }
            }
        }
        signed
    }
}

impl TargetSignOffs<'_> {
    /// Gives `verdict` the latest sign-off that closes `item`, or else the latest that does not.
    fn note(&self, verdict: &mut Verdict, item: &Signable, hashes_v1: &[String], proposal: Option<&Expectation>) {
        let saw_change = |entry: &SignOffEntry| {
            let saw = |proposal| entry.proposal.as_ref().is_some_and(|seen| seen.includes(proposal));
            (entry.is_v1() || entry.any_proposal || proposal.is_none_or(saw))
                && !(entry.review_only && verdict.action() == Action::MustUpdate)
        };
        let entries = self
            .by_item
            .get(item)
            .into_iter()
            .chain(hashes_v1.iter().filter_map(|hash| self.code_v1.get(hash.as_str())));
        let best = entries.flatten().max_by_key(|(entry, is_same)| (*is_same && saw_change(entry), &entry.date));
        verdict.sign_off = best.map(|(entry, is_same)| {
            Box::new(SignOff {
                by: entry.by.clone(),
                date: entry.date.clone(),
                reason: entry.reason.clone(),
                reference: entry.reference.clone(),
                lapsed: !(*is_same && saw_change(entry)),
                saw_other_change: *is_same && !saw_change(entry),
            })
        });
    }
}
