//! The sign-offs: that an item was checked against a need, and is still valid.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fingerprint_v1::Signed;
use super::lines;
use super::lines::RecordLine;
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_change::{Assessment, SignOff, Verdict};
use crate::project::Config;
use crate::source::{Gap, Snapshot};

pub const FILE: &str = ".knockon/signoffs.jsonl";

/// Stands for the hash of a need that no longer exists.
pub const REMOVED: &str = "removed";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignOffEntry {
    version: u32,
    #[serde(rename = "for")]
    pub target: String,
    pub item: String,
    pub by: String,
    pub date: String,
    pub reason: String,
    #[serde(rename = "for_hash")]
    target_hash: String,
    item_hash: String,
}

impl SignOffEntry {
    pub fn new(item: Signed, target: Signed, by: String, date: String, reason: String) -> Self {
        Self {
            version: Self::VERSION,
            target: target.name,
            item: item.name,
            by,
            date,
            reason,
            target_hash: target.hash,
            item_hash: item.hash,
        }
    }
}

impl RecordLine for SignOffEntry {
    const FILE: &str = FILE;
    const VERSION: u32 = 1;
    const NOUN: &str = "sign-off";

    fn replaces(&self, other: &Self) -> bool {
        self.target == other.target && self.item == other.item
    }
}

/// The sign-offs of a snapshot, by target.
#[derive(Default)]
pub struct SignOffs(FxHashMap<String, Vec<SignOffEntry>>);

impl SignOffs {
    pub fn read(snapshot: &Snapshot, gaps: &mut Vec<Gap>) -> Self {
        let mut sign_offs = Self::default();
        for entry in lines::read::<SignOffEntry>(snapshot, gaps) {
            sign_offs.0.entry(entry.target.clone()).or_default().push(entry);
        }
        sign_offs
    }

    /// Notes on each flagged item the sign-off that it has for this target, valid or lapsed.
    pub fn apply(&self, assessment: &mut Assessment, is_removed: bool, config: &Config) {
        let Some(entries) = self.0.get(assessment.subject.need.id.as_str()) else { return };
        let target_hash =
            if is_removed { REMOVED.to_owned() } else { Signed::need(assessment.subject.need, config).hash };
        let note =
            |verdict: &mut Verdict, item: Signed, is_code: bool| note(entries, &target_hash, verdict, &item, is_code);
        for item in assessment.needs.iter_mut().chain(&mut assessment.unlinked).filter(|item| item.verdict.is_flagged())
        {
            note(&mut item.verdict, Signed::need(item.need, config), false);
        }
        for item in &mut assessment.code {
            let signed = Signed::code(item.name(), &item.covered.scope);
            note(&mut item.verdict, signed, true);
        }
        for place in &mut assessment.places {
            let signed = Signed::line(&place.verdict.quotes[0].evidence);
            note(&mut place.verdict, signed, true);
        }
    }

    /// The same for the place of a disagreement, which is signed off for its need.
    pub fn apply_to_disagreement(&self, found: &mut Disagreement, config: &Config) {
        if let Some(entries) = self.0.get(found.need.id.as_str()) {
            let signed = Signed::line(&found.verdict.quotes[0].evidence);
            note(entries, &Signed::need(found.need, config).hash, &mut found.verdict, &signed, true);
        }
    }
}

/// Gives `verdict` the valid one of `entries`, or else the latest that has lapsed.
fn note(entries: &[SignOffEntry], target_hash: &str, verdict: &mut Verdict, item: &Signed, is_code: bool) {
    // Code keeps its sign-off when it moves to another file: there its text is all that names it.
    let is_valid = |entry: &&SignOffEntry| {
        (is_code || entry.item == item.name) && entry.item_hash == item.hash && entry.target_hash == target_hash
    };
    let latest = || entries.iter().filter(|entry| entry.item == item.name).max_by_key(|entry| &entry.date);
    verdict.sign_off = entries.iter().find(is_valid).or_else(latest).map(|entry| {
        Box::new(SignOff {
            by: entry.by.clone(),
            date: entry.date.clone(),
            reason: entry.reason.clone(),
            lapsed: !is_valid(&entry),
        })
    });
}
