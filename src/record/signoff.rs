//! The sign-off file: one JSON object per line, sorted, each with its own format version.
//!
//! Lines stand alone so that git's union merge can join two branches' sign-offs without a conflict.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::file::Locked;
use super::fingerprint_v1::Signed;
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_change::{Assessment, SignOff, Verdict};
use crate::project::Config;
use crate::source::{Gap, GapKind, Snapshot, text};

pub const FILE: &str = ".knockon/signoffs.jsonl";
const VERSION: u32 = 1;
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
            version: VERSION,
            target: target.name,
            item: item.name,
            by,
            date,
            reason,
            target_hash: target.hash,
            item_hash: item.hash,
        }
    }

    fn parse(line: &str, number: usize) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        if value["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            bail!("{FILE}:{number}: a newer knockon wrote this sign-off; upgrade to read it");
        }
        serde_json::from_value(value)
            .map_err(|_| anyhow!("{FILE}:{number}: this line is no sign-off; repair or delete it"))
    }
}

fn numbered_lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty())
}

/// Adds `entry` in place of any earlier one for the same item and target. Other lines stay as they are.
pub fn add(root: &Path, entry: &SignOffEntry) -> Result<()> {
    let file = Locked::open(root, FILE)?;
    let old =
        text::decode(file.read()?.unwrap_or_default()).ok_or(anyhow!("{FILE}: is not text; restore it from git"))?;
    let mut lines = vec![serde_json::to_string(entry)?];
    for (line, number) in numbered_lines(&old) {
        let other = SignOffEntry::parse(line, number)?;
        lines.extend((other.target != entry.target || other.item != entry.item).then(|| line.to_owned()));
    }
    lines.sort();
    lines.dedup();
    file.add_companion(".gitattributes", "signoffs.jsonl merge=union\n")?;
    file.replace((lines.join("\n") + "\n").as_bytes())
}

/// The sign-offs of a snapshot, by target.
#[derive(Default)]
pub struct SignOffs(FxHashMap<String, Vec<SignOffEntry>>);

impl SignOffs {
    pub fn read(snapshot: &Snapshot, gaps: &mut Vec<Gap>) -> Self {
        let mut sign_offs = Self::default();
        let text =
            snapshot.text(FILE).inspect_err(|error| gaps.extend((!error.is_missing()).then(|| Gap::unreadable(error))));
        for (line, number) in numbered_lines(&text.unwrap_or_default()) {
            match SignOffEntry::parse(line, number) {
                Ok(entry) => sign_offs.0.entry(entry.target.clone()).or_default().push(entry),
                Err(error) => gaps.push(Gap::Failure(GapKind::SignOff, error.to_string())),
            }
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
