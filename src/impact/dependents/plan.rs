//! The findings as steps of work. Each finding is in exactly one step, or deferred with a reason.

use std::collections::{BTreeMap, BTreeSet};

use super::intent::is_breaking;
use super::{Class, Finding, FindingKind, Map, Stage};
use crate::syntax::Layer;

/// In the order of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Prerequisites,
    Compatibility,
    Definition,
    /// From the inside out.
    Change(Layer),
    Data,
    Tests,
    CleanUp,
}

#[derive(Clone, Debug)]
pub struct PlanStep {
    pub phase: Phase,

    pub files: Vec<String>,
    /// Positions in [`Map::findings`].
    pub findings: Vec<usize>,
    /// The numbers of the steps that it waits for, counted from 1.
    pub after: Vec<usize>,

    /// Test files to run.
    pub tests: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub steps: Vec<PlanStep>,
    /// Positions in [`Map::findings`], by the reason why no step has them.
    pub deferred: BTreeMap<Deferral, Vec<usize>>,
}

/// Why no step has a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deferral {
    Namesake,
    Indirect,
    Past,
}

impl Map {
    /// The findings as steps of work.
    pub fn plan(&self) -> Plan {
        let mut plan = Plan::default();
        let mut phases: BTreeMap<Phase, Vec<usize>> = BTreeMap::new();
        for (index, finding) in self.findings.iter().enumerate() {
            match self.phase(finding) {
                Ok(phase) => phases.entry(phase).or_default().push(index),
                Err(reason) => plan.deferred.entry(reason).or_default().push(index),
            }
        }
        if self.trace.requested().iter().any(|subject| is_breaking(subject.change) && self.publisher(subject).is_some())
        {
            phases.entry(Phase::Compatibility).or_default();
        }
        if self.stage == Stage::Proposed && !self.homes().is_empty() {
            phases.entry(Phase::Definition).or_default();
        }
        if phases.contains_key(&Phase::Compatibility) {
            phases.entry(Phase::CleanUp).or_default();
        }
        for (phase, findings) in phases {
            // The layers wait for the definition, not for each other; what follows waits for them all.
            let is_layer = |phase: Phase| matches!(phase, Phase::Change(_));
            let layers = plan.steps.iter().rev().take_while(|step| is_layer(step.phase)).count();
            let after = match plan.steps.len() {
                before if is_layer(phase) || layers == 0 => {
                    Vec::from_iter(Some(before - layers).filter(|step| *step > 0))
                }
                before => (before - layers + 1..=before).collect(),
            };
            plan.steps.push(self.step(phase, findings, after));
        }
        plan
    }

    fn phase(&self, finding: &Finding) -> Result<Phase, Deferral> {
        let breaks = is_breaking(self.trace.subjects[finding.subject].change);
        Ok(match (finding.class, finding.kind) {
            (Class::OutOfScope, FindingKind::Namesake) => return Err(Deferral::Namesake),
            (Class::OutOfScope, _) => return Err(Deferral::Past),
            (_, FindingKind::MissingTest) => Phase::Tests,
            (Class::NeedsVerification, _) | (_, FindingKind::History) => Phase::Prerequisites,
            _ if finding.is_generated => Phase::CleanUp,
            (_, FindingKind::Indirect) => return Err(Deferral::Indirect),
            (_, FindingKind::Definition) => Phase::Definition,
            (_, FindingKind::Documentation) => Phase::CleanUp,
            (_, FindingKind::Fixture) => Phase::Tests,
            _ if finding.layer == Layer::Tests => Phase::Tests,
            (_, FindingKind::Sql) => Phase::Data,
            (_, FindingKind::Event | FindingKind::Serialised | FindingKind::Route) if breaks => Phase::Compatibility,
            _ => Phase::Change(finding.layer),
        })
    }

    fn step(&self, phase: Phase, indices: Vec<usize>, after: Vec<usize>) -> PlanStep {
        let findings: Vec<&Finding> = indices.iter().map(|index| &self.findings[*index]).collect();
        let mut files: BTreeSet<&str> = findings.iter().map(|finding| &finding.file[..]).collect();
        if files.is_empty() {
            files = self.homes();
        }
        let files: Vec<String> = files.into_iter().map(str::to_owned).collect();
        PlanStep { phase, tests: self.tests_of(&files), files, findings: indices, after }
    }

    /// The tests nearest to `files`; else those of the change as a whole.
    fn tests_of(&self, files: &[String]) -> Vec<String> {
        const MOST: usize = 5;
        let all = self.tests();
        let imports = |test: &&str| {
            files.iter().any(|file| {
                file == test || self.facts.tests.get(file).is_some_and(|tests| tests.iter().any(|near| near == test))
            })
        };
        let own = files.iter().flat_map(|file| self.facts.tests.get(file)).flatten().map(String::as_str);
        let mut seen = BTreeSet::new();
        let mut tests: Vec<&str> =
            all.iter().copied().filter(imports).chain(own).filter(|test| seen.insert(*test)).take(MOST).collect();
        if tests.is_empty() {
            tests.extend(all.iter().take(MOST));
        }
        tests.into_iter().map(str::to_owned).collect()
    }
}
