//! The blast radius of a code change: findings, risk and plan.

mod chain;
mod classify;
mod coupling;
mod factors;
mod finding;
mod intent;
mod past;
mod plan;
mod questions;

mod scope;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use chain::Chain;
pub use classify::Stage;
pub use finding::{Class, Confidence, Finding, FindingKind, Relationship};
pub use intent::{change_label, intent};
pub use past::Activity;
pub use plan::{Deferral, Phase, Plan, PlanStep};
pub use questions::Question;
pub use scope::{is_followed, nearest_tests, packages_to_follow};

use super::risk::Risk;
use crate::code::contracts::sql::Destructive;
use crate::code::owners::Owners;
use crate::code::packages::{PackageIndex, Packages};
use crate::source::history::{History, Unusable};
use crate::source::{Gap, TraceLimit};
use crate::syntax::language::conventions::is_compiled;
use crate::syntax::outline::Lines;
use crate::syntax::{FileRole, Layer};
use crate::workspace::references::{Callee, SubjectForm, Trace};

/// What the search gave.
pub struct MapInputs<'a> {
    pub stage: Stage,
    pub trace: Trace,
    pub packages: Arc<Packages>,
    /// The packages whose code was followed; `None` if the subjects lie in no package.
    pub followed: Option<BTreeSet<PackageIndex>>,
    pub history: Result<History, Unusable>,
    /// Seconds since 1970.
    pub now: i64,
    pub exists: &'a dyn Fn(&str) -> bool,
    pub imports: &'a dyn Fn(&str, &str) -> bool,
    /// Whether the change itself wrote a line; line 0 stands for any of the file.
    pub has_edited: &'a dyn Fn(&str, u32) -> bool,
}

/// What is looked up about [`Map::files`], once the findings have shown which those are.
#[derive(Default)]
pub struct Facts {
    pub owners: Owners,
    /// For each source file, the tests that import it, nearest first.
    pub tests: BTreeMap<String, Vec<String>>,
    /// For each file, the lines that a marker covers, with its ID.
    pub marked: BTreeMap<String, Vec<(Lines, String)>>,
    pub safety_relevant: BTreeSet<String>,
    pub callees: Vec<Callee>,
    /// In a diff, the files that changed, and the steps of new migrations that lose data.
    pub changed: Vec<String>,
    pub losses: Vec<(String, Destructive)>,
}

pub struct Map {
    pub stage: Stage,
    pub trace: Trace,
    pub packages: Arc<Packages>,
    pub followed: Option<BTreeSet<PackageIndex>>,
    pub commits_read: Result<usize, Unusable>,
    /// Of the files that define the subjects.
    pub activity: Vec<Activity>,
    /// In the order of their numbers.
    pub findings: Vec<Finding>,
    pub facts: Facts,
    pub chains: Vec<Chain>,
    pub risk: Risk,
    pub gaps: Vec<Gap>,
}

/// What `diff` takes from a map of the symbols and literals that a branch touched.
#[derive(Default)]
pub struct Couplings {
    pub findings: Vec<Finding>,
    /// The labels that [`Finding::subject`] points into.
    pub subjects: Vec<String>,
    /// The six factors, before any floor.
    pub risk: Risk,
    /// Of the changed files, as the base has them.
    pub owners: Owners,
    /// Of the files that have findings.
    pub finding_owners: Owners,
    /// The fingerprints of the findings that were left out, because somebody dismissed them.
    pub dismissed: Vec<String>,
    pub gaps: Vec<Gap>,
}

impl Map {
    /// `look_up` is given the files of the subjects and of the findings.
    pub fn new(
        search: MapInputs,
        look_up: impl FnOnce(&Self, Option<&History>) -> anyhow::Result<Facts>,
    ) -> anyhow::Result<Self> {
        let MapInputs { stage, trace, packages, followed, history, now, .. } = search;
        let mut map = Self {
            gaps: [&trace.gaps[..], &packages.gaps].concat(),
            commits_read: history.as_ref().map(|history| history.commits_read).map_err(Clone::clone),
            stage,
            trace,
            packages,
            followed,
            activity: Vec::new(),
            findings: Vec::new(),
            facts: Facts::default(),
            chains: Vec::new(),
            risk: Risk::default(),
        };
        let in_scope = |file: &str| is_followed(&map.packages, map.followed.as_ref(), file);
        let whole_files = map.trace.requested().iter().filter(|subject| subject.form == SubjectForm::File);
        let whole_files = whole_files.map(|subject| subject.label.as_str()).collect();
        let classifier = classify::ReferenceClassifier { trace: &map.trace, stage, whole_files, in_scope: &in_scope };
        let left =
            map.trace.references.iter().filter(|found| !(search.has_edited)(&found.quote.file, found.quote.line));
        map.findings = classifier.findings(&left.collect::<Vec<_>>(), &mut map.gaps);
        // Whoever edited a file of a compiled language has most likely built it.
        let was_built = |finding: &&mut Finding| {
            stage == Stage::Made
                && finding.class == Class::MustChange
                && is_compiled(&finding.file)
                && (search.has_edited)(&finding.file, 0)
        };
        map.findings.iter_mut().filter(was_built).for_each(|finding| finding.class = Class::NeedsVerification);
        if let Ok(history) = &history {
            map.activity =
                map.homes().into_iter().map(|file| Activity::of(file, history, now, search.exists)).collect();
            let known = map.files();
            let explained = |file: &str, other: &str| {
                known.contains(other)
                    || (search.has_edited)(other, 0)
                    || (search.imports)(file, other)
                    || (search.imports)(other, file)
            };
            let together = past::findings(&map.trace, &map.activity, &explained);
            map.findings.extend(together);
        }
        map.facts = look_up(&map, history.as_ref().ok())?;
        map.complete_findings();
        map.chains = map.find_chains(&map.facts.callees);
        map.risk = map.measure_risk();
        Ok(map)
    }

    /// The files that define the subjects.
    pub fn homes(&self) -> BTreeSet<&str> {
        self.trace.requested().iter().filter_map(|subject| subject.file.as_deref()).collect()
    }

    /// The same, and those that the change reaches.
    pub fn files(&self) -> BTreeSet<&str> {
        let reached = self.findings.iter().filter(|finding| finding.class != Class::OutOfScope);
        reached.map(|finding| finding.file.as_str()).chain(self.homes()).collect()
    }

    /// The same, as far as somebody has to edit them.
    pub fn files_to_edit(&self) -> BTreeSet<&str> {
        let edits = self.findings.iter().filter(|finding| finding.needs_edit());
        edits.map(|finding| finding.file.as_str()).chain(self.homes()).collect()
    }

    /// The test files that would notice: first those that name a subject, then those that import its file.
    pub fn tests(&self) -> Vec<&str> {
        let naming = self
            .findings
            .iter()
            .filter(|finding| finding.layer == Layer::Tests && finding.class <= Class::LikelyAffected);
        let naming = naming
            .filter(|finding| finding.kind != FindingKind::Fixture && finding.kind != FindingKind::History)
            .map(|finding| &finding.file);
        let importing = self.homes().into_iter().flat_map(|file| self.facts.tests.get(file)).flatten();
        let mut seen = BTreeSet::new();
        let mut tests: Vec<&str> =
            naming.chain(importing).map(String::as_str).filter(|test| seen.insert(*test)).collect();
        tests.sort_by_key(|test| !FileRole::of(test).is_named_as_test());
        tests
    }

    fn is_tested(&self, file: &str) -> bool {
        self.facts.tests.get(file).is_some_and(|tests| !tests.is_empty())
    }

    /// Adds the missing tests and the requirements, and gives out the numbers.
    fn complete_findings(&mut self) {
        let mut seen = BTreeSet::new();
        let is_untested = |finding: &&Finding| self.facts.tests.get(&finding.file).is_some_and(Vec::is_empty);
        let edits = self.findings.iter().filter(|finding| {
            finding.needs_edit() && finding.layer.is_product() && finding.kind < FindingKind::History
        });
        let missing = edits
            .filter(|finding| !finding.is_migration())
            .filter(is_untested)
            .filter(|finding| seen.insert(&finding.file))
            .map(|finding| Finding {
                symbol: finding.symbol.clone(),
                evidence: finding.evidence.clone(),
                ..Finding::new(
                    &finding.file,
                    finding.line,
                    finding.subject,
                    FindingKind::MissingTest,
                    Class::NeedsVerification,
                    Confidence::Medium,
                )
            });
        self.findings.extend(missing.filter(|_| self.stage == Stage::Proposed).collect::<Vec<_>>());
        self.findings.sort_by_cached_key(|finding| {
            let is_later = (
                finding.kind != FindingKind::Definition,
                !finding.layer.is_product(),
                finding.kind == FindingKind::Indirect,
            );
            let soft_kind = finding.kind.is_soft().then_some(finding.kind);
            (finding.class, is_later, soft_kind, finding.confidence, finding.layer, finding.file.clone(), finding.line)
        });
        for (index, finding) in self.findings.iter_mut().enumerate() {
            let marked = self
                .facts
                .marked
                .get(&finding.file)
                .into_iter()
                .flatten()
                .filter(|_| finding.kind != FindingKind::History);
            let ids: BTreeSet<_> =
                marked.filter(|(lines, _)| lines.contains(finding.line)).map(|(_, id)| id.clone()).collect();
            (finding.number, finding.requirements) = (index + 1, Vec::from_iter(ids));
        }
        if self.trace.unfollowed > 0 && self.stage == Stage::Proposed {
            self.gaps.push(Gap::TraceLimit(TraceLimit::Users { left_out: self.trace.unfollowed }));
        }
    }
}

impl Couplings {
    /// Takes out the findings whose fingerprint `is_dismissed`.
    pub fn dismiss(&mut self, is_dismissed: impl Fn(&str) -> bool) {
        let fingerprint = |finding: &Finding| finding.fingerprint(&self.subjects[finding.subject]);
        let dismissed = self.findings.extract_if(.., |finding| is_dismissed(&fingerprint(finding)));
        self.dismissed = dismissed.map(|finding| fingerprint(&finding)).collect();
    }
}

impl From<Map> for Couplings {
    fn from(Map { trace, findings, risk, facts, gaps, .. }: Map) -> Self {
        let subjects = trace.subjects.into_iter().map(|subject| subject.label).collect();
        Self {
            findings,
            subjects,
            risk,
            owners: Owners::default(),
            finding_owners: facts.owners,
            dismissed: Vec::new(),
            gaps,
        }
    }
}
