//! What history adds: files that change together with no reference between them, and churn.

use std::collections::BTreeSet;

use super::{Class, Confidence, Finding, FindingKind, Relationship};
use crate::project::manifests;
use crate::source::history::{CoChange, History};
use crate::source::path;
use crate::syntax::FileRole;
use crate::workspace::references::Trace;

const DAY: i64 = 86_400;
const RECENT_DAYS: i64 = 90;

/// How one file has been changed.
#[derive(Clone, Debug)]
pub struct Activity {
    pub file: String,
    pub commits: usize,
    /// In the last 90 days.
    pub recent_commits: usize,
    /// `None` if no commit that was read changed it.
    pub days_since_change: Option<i64>,
    pub committers: Vec<(String, usize)>,
    /// The files that often change with it.
    pub companions: Vec<CoChange>,
}

impl Activity {
    pub(super) fn of(file: &str, history: &History, now: i64, exists: &dyn Fn(&str) -> bool) -> Self {
        let ages: Vec<i64> = history.change_times(file).iter().map(|time| (now - time).max(0) / DAY).collect();
        let is_routine = |file: &str| {
            FileRole::of(file).is_generated() || FileRole::of(file).is_chronicle() || manifests::is_manifest(file)
        };
        let mut companions = history.co_changes(file);
        companions.retain(|other| {
            other.shared >= 3 && other.shared * 2 >= other.of && !is_routine(&other.file) && exists(&other.file)
        });
        Self {
            file: file.to_owned(),
            commits: ages.len(),
            recent_commits: ages.iter().filter(|age| **age <= RECENT_DAYS).count(),
            days_since_change: ages.iter().min().copied(),
            committers: history.committers(file).into_iter().map(|(name, count)| (name.to_owned(), count)).collect(),
            companions,
        }
    }
}

/// `explained` says whether two files refer to each other, which makes their co-change no news.
pub(super) fn findings(trace: &Trace, activity: &[Activity], explained: &dyn Fn(&str, &str) -> bool) -> Vec<Finding> {
    let mut seen = BTreeSet::new();
    let mut findings = Vec::new();
    for Activity { file, companions, .. } in activity {
        let Some(subject) = trace.requested().iter().position(|subject| subject.file.as_ref() == Some(file)) else {
            continue;
        };
        let is_its_test = |other: &str| FileRole::of(other).is_test() && path::stem(other).contains(path::stem(file));
        for other in companions
            .iter()
            .filter(|other| !explained(file, &other.file) && !is_its_test(&other.file) && seen.insert(&other.file))
        {
            let is_strong = other.shared * 3 >= other.of * 2 && other.shared >= 4;
            let confidence = if is_strong { Confidence::Medium } else { Confidence::Low };
            findings.push(Finding {
                relationship: Relationship::CoChange { file: file.clone(), shared: other.shared, of: other.of },
                ..Finding::new(&other.file, 1, subject, FindingKind::History, Class::HiddenCoupling, confidence)
            });
        }
    }
    findings
}
