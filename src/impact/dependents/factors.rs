//! Measures the six risk factors.

use std::collections::BTreeSet;

use super::intent::is_breaking;
use super::{Class, Finding, Kind, Layer, Map};
use crate::impact::risk::{Aspect, Factor, Risk};
use crate::source::text::{count, some_of};
use crate::workspace::references::{Change, Form, Subject};

/// Commits in 90 days that make churn heavy.
const HEAVY_CHURN: usize = 10;
const DORMANT_DAYS: i64 = 730;

type Measure = (Option<u8>, String);

fn scored(score: u8, observation: impl Into<String>) -> Measure {
    (Some(score), observation.into())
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
        let is_certain = |subject: &&Subject| self.stage == super::Stage::Proposed || subject.change == Change::Removal;
        let is_exposed = |subject: &Subject| is_breaking(subject.change) && self.publisher(subject).is_some();
        Risk::of(factors.into(), self.trace.requested().iter().filter(is_certain).any(is_exposed))
    }

    /// The places to edit in what runs in production.
    fn edits(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.needs_edit() && finding.layer.is_product())
    }

    fn soft_edges(&self) -> Vec<&Finding> {
        self.edits().filter(|finding| finding.kind.is_soft() && finding.kind != Kind::Documentation).collect()
    }

    fn breadth(&self) -> Measure {
        let homes = self.homes().into_iter().chain(self.facts.changed.iter().map(String::as_str));
        let files: BTreeSet<&str> =
            homes.filter(|file| Layer::of(file).is_product()).chain(self.edits().map(|edit| &edit.file[..])).collect();
        let layers: BTreeSet<Layer> = files.iter().map(|file| Layer::of(file)).collect();
        let packages: BTreeSet<_> = files.iter().filter_map(|file| self.packages.containing(file)).collect();
        let deployables: Vec<&str> = packages
            .iter()
            .map(|index| &self.packages[*index])
            .filter(|package| package.is_deployable)
            .map(|package| &package.name[..])
            .collect();
        let extent = format!("{} in {}", count(files.len(), "file"), count(layers.len(), "layer"));
        if deployables.len() > 1 {
            scored(3, format!("{extent}, in {}: {}", count(deployables.len(), "deployable"), some_of(&deployables, 3)))
        } else if packages.len() > 1 {
            scored(2, format!("{extent} and {}", count(packages.len(), "package")))
        } else if layers.len() > 2 {
            scored(2, extent)
        } else {
            scored(u8::from(files.len() > 1), extent)
        }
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
            soft.iter().map(|finding| finding.kind).collect::<BTreeSet<_>>().into_iter().map(Kind::label),
        );
        if let Some((finding, requirement)) = soft.iter().find_map(safety) {
            return scored(3, format!("the soft edge {finding} leads into code for the safety-relevant {requirement}"));
        }
        match (soft.iter().find(|finding| finding.kind == Kind::History), &soft[..]) {
            (Some(finding), _) => scored(3, format!("the coupling to {} shows only in history", finding.file)),
            (_, []) => scored(0, "hard edges only"),
            (_, [only]) if self.is_tested(&only.file) => {
                scored(1, format!("one soft edge ({}), which is tested", kinds[0]))
            }
            _ => scored(2, format!("{}: {}", count(soft.len(), "soft edge"), some_of(&kinds, 4))),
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
            scored(0, "no existing symbol or value changed")
        } else if tests == 0 && !self.homes().iter().any(|file| self.facts.tests.contains_key(*file)) && soft.is_empty()
        {
            (None, "it lies in no source file, so imports cannot show its tests".to_owned())
        } else if tests == 0 {
            scored(3, "no test names it or imports its file")
        } else if !soft.is_empty() {
            scored(2, format!("no test reaches the hidden couplings in {}", some_of(&soft, 2)))
        } else if !hard.is_empty() {
            scored(1, format!("the main path has tests; {} has none", some_of(&hard, 2)))
        } else {
            scored(0, format!("every place to change is reached by a test ({})", count(tests, "test file")))
        }
    }

    fn reversibility(&self) -> Measure {
        let change = |finding: &Finding| self.trace.subjects[finding.subject].change;
        let mut contracts = self.edits().filter(|finding| finding.kind.is_contract());
        let is_lossy = |finding: &&Finding| {
            finding.kind == Kind::Sql && change(finding) == Change::Removal && self.stage == super::Stage::Proposed
        };
        let is_additive = self.trace.requested().iter().any(|subject| subject.change == Change::Addition);
        if let Some(loss) = self.facts.losses.first() {
            scored(3, loss)
        } else if let Some(finding) = self.edits().find(is_lossy) {
            scored(3, format!("it removes something that the database stores ({})", finding.id()))
        } else if let Some(finding) = contracts.find(|finding| is_breaking(change(finding))) {
            scored(2, format!("a contract with consumers: {} in {}", finding.kind.label(), finding.file))
        } else if let Some(file) =
            self.facts.changed.iter().find(|file| Layer::of(file) == Layer::Data && file.contains("migrat"))
        {
            scored(1, format!("{file} changes the schema and loses no data"))
        } else if is_additive {
            scored(1, "an addition, which data or callers may come to rely on")
        } else {
            scored(0, "a plain revert undoes it")
        }
    }

    fn reach(&self) -> Measure {
        if let Some((subject, package)) =
            self.trace.requested().iter().find_map(|subject| Some((subject, self.publisher(subject)?)))
        {
            return scored(
                3,
                format!(
                    "{} is public in the published package {package}, whose consumers cannot be listed",
                    subject.label
                ),
            );
        }
        let is_consumer = |finding: &&Finding| {
            finding.class <= Class::LikelyAffected
                && finding.layer.is_product()
                && ![Kind::Definition, Kind::Indirect, Kind::Documentation].contains(&finding.kind)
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
                scored(2, format!("used by other owners or packages: {}", some_of(&Vec::from_iter(others), 3)))
            }
            callers => scored(u8::from(callers > 1), count(callers, "local consumer")),
        }
    }

    /// The published package that offers `subject` to others.
    pub fn publisher(&self, subject: &Subject) -> Option<&str> {
        let file = subject.file.as_deref().filter(|file| Layer::of(file).is_product())?;
        let is_internal = file.split('/').any(|part| part.starts_with('_') && !part.starts_with("__"))
            || file.ends_with(".go") && file.contains("internal/");
        let is_public =
            subject.form == Form::File || subject.definitions.iter().any(|definition| definition.symbol.is_public);
        let package = &self.packages[self.packages.containing(file)?];
        (package.is_published && is_public && !is_internal).then_some(&package.name)
    }

    fn volatility(&self) -> Measure {
        let commits_read = match &self.commits_read {
            _ if self.homes().is_empty() => return (None, "no existing file defines it".to_owned()),
            Ok(commits) => *commits,
            Err(why) => return (None, format!("history is unusable: {why}")),
        };
        let measure = |activity: &super::Activity| {
            let file = &activity.file;
            let is_owned = !self.facts.owners.declared(file).is_empty();
            let recent = format!("{} to {file} in 90 days", count(activity.recent_commits, "commit"));
            match activity.days_since_change {
                _ if activity.recent_commits >= HEAVY_CHURN && activity.commits * 3 >= commits_read => scored(
                    3,
                    format!(
                        "churn is centred here: {} of the last {commits_read} commits change {file}",
                        activity.commits
                    ),
                ),
                _ if activity.recent_commits >= HEAVY_CHURN => scored(2, recent),
                _ if activity.recent_commits > 0 => scored(1, recent),
                _ if is_owned => scored(0, format!("{file} is stable and has a code owner")),
                Some(days) if days < DORMANT_DAYS => {
                    scored(1, format!("{file} last changed {} ago", count(days as usize, "day")))
                }
                Some(days) => scored(3, format!("{file} is dormant ({days} days) and has no code owner")),
                None => {
                    (None, format!("none of the last {commits_read} commits changes {file}, apart from sweeping ones"))
                }
            }
        };
        self.activity.iter().map(measure).min_by_key(|(score, _)| std::cmp::Reverse(*score)).unwrap_or_default()
    }
}
