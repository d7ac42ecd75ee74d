//! Measures the six risk factors.
//!
//! - Breadth: one file; several files; three layers or two packages; several deployables.
//! - Coupling opacity: hard edges only; one soft edge, tested; other soft edges; a soft edge into safety-relevant
//!   code, or seen only in history.
//! - Test coverage: a test imports every place to change; the main path has tests; hidden couplings have none; no test
//!   would notice.
//! - Reversibility: plain revert; an addition; a contract with consumers; stored data is dropped.
//! - Consumer reach: one local consumer; several; other owners or packages; public in a published package.
//! - Volatility: no commit in 90 days, and a code owner; ordinary; 10 commits in 90 days; those are also a third of
//!   all commits; or none in two years, and no code owner.
//!
//! Each line gives the scores 0 to 3. A factor that cannot be measured makes the sum a minimum.

use std::collections::BTreeSet;

use super::intent::is_breaking;
use super::{Class, Finding, FindingKind, Map};
use crate::impact::risk::{Aspect, Factor, Observation, Risk};
use crate::syntax::{FileRole, Layer};
use crate::workspace::references::{CodeChangeKind, Subject, SubjectForm};

/// Commits in 90 days that make churn heavy.
const HEAVY_CHURN: usize = 10;
const DORMANT_DAYS: i64 = 730;

type Measure = (Option<u8>, Observation);

fn scored(score: u8, observation: Observation) -> Measure {
    (Some(score), observation)
}

impl Map {
    pub(super) fn measure_risk(&self) -> Risk {
        let measures = [
            (Aspect::Breadth, self.breadth()),
            (Aspect::CouplingOpacity, self.opacity()),
            (Aspect::TestCoverage, self.coverage()),
            (Aspect::Reversibility, self.reversibility()),
            (Aspect::ConsumerReach, self.reach()),
            (Aspect::Volatility, self.volatility()),
        ];
        let factors = measures.map(|(aspect, (score, observation))| Factor { aspect, score, observation });
        // In a diff, a changed signature may well be compatible; the search for breaking changes tells.
        let is_certain =
            |subject: &&Subject| self.stage == super::Stage::Proposed || subject.change == CodeChangeKind::Removal;
        let is_exposed = |subject: &Subject| is_breaking(subject.change) && self.publisher(subject).is_some();
        Risk::of(factors.into(), self.trace.requested().iter().filter(is_certain).any(is_exposed))
    }

    /// The places to edit in what runs in production.
    fn edits(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.needs_edit() && finding.layer.is_product())
    }

    fn soft_edges(&self) -> Vec<&Finding> {
        self.edits().filter(|finding| finding.kind.is_soft() && finding.kind != FindingKind::Documentation).collect()
    }

    fn breadth(&self) -> Measure {
        let homes = self.homes().into_iter().chain(self.facts.changed.iter().map(String::as_str));
        let files: BTreeSet<&str> = homes
            .filter(|file| FileRole::of(file).layer().is_product())
            .chain(self.edits().map(|edit| &edit.file[..]))
            .collect();
        let layers: BTreeSet<Layer> = files.iter().map(|file| FileRole::of(file).layer()).collect();
        let packages: BTreeSet<_> = files.iter().filter_map(|file| self.packages.containing(file)).collect();
        let deployables: Vec<String> = packages
            .iter()
            .map(|index| &self.packages[*index])
            .filter(|package| package.is_deployable)
            .map(|package| package.name.clone())
            .collect();
        let score = match deployables.len() {
            2.. => 3,
            _ if packages.len() > 1 || layers.len() > 2 => 2,
            _ => u8::from(files.len() > 1),
        };
        scored(
            score,
            Observation::Extent { files: files.len(), layers: layers.len(), packages: packages.len(), deployables },
        )
    }

    fn opacity(&self) -> Measure {
        let soft = self.soft_edges();
        let safety = |finding: &&Finding| {
            Some((
                finding.id(),
                finding.requirements.iter().find(|id| self.facts.safety_relevant.contains(*id))?.clone(),
            ))
        };
        let kinds = Vec::from_iter(
            soft.iter().map(|finding| finding.kind).collect::<BTreeSet<_>>().into_iter().map(FindingKind::label),
        );
        if let Some((finding, requirement)) = soft.iter().find_map(safety) {
            return scored(3, Observation::SoftEdgeIntoSafety { finding, requirement });
        }
        match (soft.iter().find(|finding| finding.kind == FindingKind::History), &soft[..]) {
            (Some(finding), _) => scored(3, Observation::CoupledInHistory { file: finding.file.clone() }),
            (_, []) => scored(0, Observation::HardEdgesOnly),
            (_, [only]) if self.is_tested(&only.file) => {
                scored(1, Observation::SoftEdges { count: 1, kinds, is_tested: true })
            }
            _ => scored(2, Observation::SoftEdges { count: soft.len(), kinds, is_tested: false }),
        }
    }

    fn coverage(&self) -> Measure {
        let untested = |findings: &mut dyn Iterator<Item = &Finding>| -> Vec<String> {
            let files = findings.map(|finding| finding.file.clone()).filter(|file| !self.is_tested(file));
            files.collect::<BTreeSet<_>>().into_iter().collect()
        };
        let soft = untested(&mut self.soft_edges().into_iter());
        let hard = untested(&mut self.edits().filter(|finding| finding.class == Class::MustChange));
        let tests = self.tests().len();
        if self.trace.requested().is_empty() {
            scored(0, Observation::NothingAltered)
        } else if tests == 0 && !self.homes().iter().any(|file| self.facts.tests.contains_key(*file)) && soft.is_empty()
        {
            (None, Observation::NoSourceFile)
        } else if tests == 0 {
            scored(3, Observation::NoTest)
        } else if !soft.is_empty() {
            scored(2, Observation::UntestedCouplings { files: soft })
        } else if !hard.is_empty() {
            scored(1, Observation::UntestedFiles { files: hard })
        } else {
            scored(0, Observation::AllTested { tests })
        }
    }

    fn reversibility(&self) -> Measure {
        let change = |finding: &Finding| self.trace.subjects[finding.subject].change;
        let mut contracts = self.edits().filter(|finding| finding.kind.is_contract());
        let is_lossy = |finding: &&Finding| {
            finding.kind == FindingKind::Sql
                && change(finding) == CodeChangeKind::Removal
                && self.stage == super::Stage::Proposed
        };
        let is_additive = self.trace.requested().iter().any(|subject| subject.change == CodeChangeKind::Addition);
        if let Some((file, step)) = self.facts.losses.first().cloned() {
            scored(3, Observation::LossyMigration { file, step })
        } else if let Some(finding) = self.edits().find(is_lossy) {
            scored(3, Observation::StoredDataRemoved { finding: finding.id() })
        } else if let Some(finding) = contracts.find(|finding| is_breaking(change(finding))) {
            scored(2, Observation::Contract { kind: finding.kind.label(), file: finding.file.clone() })
        } else if let Some(file) =
            self.facts.changed.iter().find(|file| FileRole::of(file).layer() == Layer::Data && file.contains("migrat"))
        {
            scored(1, Observation::HarmlessMigration { file: file.clone() })
        } else if is_additive {
            scored(1, Observation::Addition)
        } else {
            scored(0, Observation::PlainRevert)
        }
    }

    fn reach(&self) -> Measure {
        if let Some((subject, package)) =
            self.trace.requested().iter().find_map(|subject| Some((subject, self.publisher(subject)?)))
        {
            return scored(3, Observation::Published { subject: subject.label.clone(), package: package.to_owned() });
        }
        let is_consumer = |finding: &&Finding| {
            finding.class <= Class::LikelyAffected
                && finding.layer.is_product()
                && ![FindingKind::Definition, FindingKind::Indirect, FindingKind::Documentation].contains(&finding.kind)
        };
        let consumers: Vec<&Finding> = self.findings.iter().filter(is_consumer).collect();
        let homes = self.homes();
        let home_packages: Vec<_> = homes.iter().map(|file| self.packages.containing(file)).collect();
        let home_owners: Vec<&String> = homes.iter().flat_map(|file| self.facts.owners.declared(file)).collect();
        let mut others: BTreeSet<&str> = BTreeSet::new();
        for consumer in consumers.iter().filter(|_| !homes.is_empty()) {
            let package =
                self.packages.containing(&consumer.file).filter(|package| !home_packages.contains(&Some(*package)));
            others.extend(package.map(|package| &self.packages[package].name[..]));
            others.extend(
                self.facts
                    .owners
                    .declared(&consumer.file)
                    .iter()
                    .filter(|owner| !home_owners.contains(owner))
                    .map(String::as_str),
            );
        }
        let places: BTreeSet<_> = consumers
            .iter()
            .filter(|finding| finding.symbol.is_some())
            .map(|finding| (&finding.file, &finding.symbol))
            .collect();
        let files: BTreeSet<_> = consumers.iter().map(|finding| &finding.file).collect();
        match places.len().max(files.len()) {
            _ if !others.is_empty() => {
                scored(2, Observation::OtherConsumers(others.into_iter().map(str::to_owned).collect()))
            }
            callers => scored(u8::from(callers > 1), Observation::LocalConsumers(callers)),
        }
    }

    /// The published package that offers `subject` to others.
    pub fn publisher(&self, subject: &Subject) -> Option<&str> {
        let file = subject.file.as_deref().filter(|file| FileRole::of(file).layer().is_product())?;
        let is_internal = file.split('/').any(|part| part.starts_with('_') && !part.starts_with("__"))
            || file.ends_with(".go") && file.contains("internal/");
        let is_public = subject.form == SubjectForm::File
            || subject.definitions.iter().any(|definition| definition.symbol.is_public);
        let package = &self.packages[self.packages.containing(file)?];
        (package.is_published && is_public && !is_internal).then_some(&package.name)
    }

    fn volatility(&self) -> Measure {
        let commits_read = match &self.commits_read {
            _ if self.homes().is_empty() => return (None, Observation::NoHome),
            Ok(commits) => *commits,
            Err(why) => return (None, Observation::NoHistory(why.clone())),
        };
        let measure = |activity: &super::Activity| {
            let (file, commits) = (activity.file.clone(), activity.recent_commits);
            let is_owned = !self.facts.owners.declared(&file).is_empty();
            match activity.days_since_change {
                _ if commits >= HEAVY_CHURN && activity.commits * 3 >= commits_read => {
                    scored(3, Observation::ChurnCentre { file, commits: activity.commits, of: commits_read })
                }
                _ if commits > 0 => {
                    scored(1 + u8::from(commits >= HEAVY_CHURN), Observation::RecentCommits { file, commits })
                }
                _ if is_owned => scored(0, Observation::Stable { file }),
                Some(days) if days < DORMANT_DAYS => scored(1, Observation::LastChanged { file, days }),
                Some(days) => scored(3, Observation::Dormant { file, days }),
                None => (None, Observation::NeverChanged { file, commits_read }),
            }
        };
        self.activity.iter().map(measure).min_by_key(|(score, _)| std::cmp::Reverse(*score)).unwrap_or_default()
    }
}
