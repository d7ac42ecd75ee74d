//! The findings about code that somebody found false, or accepts.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::lines;
use super::lines::RecordLine;
use crate::source::{Gap, Snapshot};

/// One line of the file.
#[derive(Serialize, Deserialize)]
pub struct Dismissal {
    version: u32,
    pub fingerprint: String,
    pub by: String,
    pub date: String,
    pub reason: String,
}

impl Dismissal {
    pub fn new(fingerprint: String, by: String, date: String, reason: String) -> Self {
        Self { version: Self::VERSION, fingerprint, by, date, reason }
    }
}

impl RecordLine for Dismissal {
    const FILE: &str = ".knockon/dismissed.jsonl";
    const VERSION: u32 = 1;
    const NOUN: &str = "dismissal";
}

/// Those of a snapshot, by fingerprint.
pub struct Dismissals(FxHashMap<String, Dismissal>);

impl Dismissals {
    pub fn read(snapshot: &Snapshot, gaps: &mut Vec<Gap>) -> Self {
        Self(
            lines::read(snapshot, gaps)
                .into_iter()
                .map(|entry: Dismissal| (entry.fingerprint.clone(), entry))
                .collect(),
        )
    }

    pub fn get(&self, fingerprint: &str) -> Option<&Dismissal> {
        self.0.get(fingerprint)
    }
}
