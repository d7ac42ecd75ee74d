//! The findings as steps of work. Each finding is in exactly one step, or deferred with a reason.

use std::collections::{BTreeMap, BTreeSet};

use super::intent::{change_label, is_breaking};
use super::{Class, Finding, Kind, Layer, Map, Stage};
use crate::source::text::{count, some_of};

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
pub struct Step {
    pub phase: Phase,
    pub title: String,
    pub files: Vec<String>,
    /// Positions in [`Map::findings`].
    pub findings: Vec<usize>,
    /// The numbers of the steps that it waits for, counted from 1.
    pub after: Vec<usize>,
    pub change: String,
    /// Test files to run.
    pub tests: Vec<String>,
    pub rollback: &'static str,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Positions in [`Map::findings`], by the reason why no step has them.
    pub deferred: BTreeMap<&'static str, Vec<usize>>,
}

impl Map {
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
        let has_bridge = phases.contains_key(&Phase::Compatibility);
        if has_bridge {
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
            plan.steps.push(self.step(phase, findings, after, has_bridge));
        }
        plan
    }

    fn phase(&self, finding: &Finding) -> Result<Phase, &'static str> {
        let breaks = is_breaking(self.trace.subjects[finding.subject].change);
        Ok(match (finding.class, finding.kind) {
            (Class::OutOfScope, Kind::Namesake) => return Err("it has the same name and means something else"),
            (Class::OutOfScope, _) => return Err("it records the past"),
            (_, Kind::MissingTest) => Phase::Tests,
            (Class::NeedsVerification, _) | (_, Kind::History) => Phase::Prerequisites,
            _ if finding.is_generated => Phase::CleanUp,
            (_, Kind::Indirect) => return Err("it needs no edit, since it only uses code that a step changes"),
            (_, Kind::Definition) => Phase::Definition,
            (_, Kind::Documentation) => Phase::CleanUp,
            (_, Kind::Fixture) => Phase::Tests,
            _ if finding.layer == Layer::Tests => Phase::Tests,
            (_, Kind::Sql) => Phase::Data,
            (_, Kind::Event | Kind::Serialised | Kind::Route) if breaks => Phase::Compatibility,
            _ => Phase::Change(finding.layer),
        })
    }

    fn step(&self, phase: Phase, indices: Vec<usize>, after: Vec<usize>, has_bridge: bool) -> Step {
        let findings: Vec<&Finding> = indices.iter().map(|index| &self.findings[*index]).collect();
        let mut files: BTreeSet<&str> = findings.iter().map(|finding| &finding.file[..]).collect();
        if files.is_empty() {
            files = self.homes();
        }
        let labels: Vec<&str> = self.trace.requested().iter().map(|subject| &subject.label[..]).collect();
        let subjects = some_of(&labels, 3);
        let change = self.trace.requested().first().map_or("change", |subject| change_label(subject.change));
        let (title, lead, rollback) = match phase {
            Phase::Prerequisites => (
                "Settle what is uncertain".into(),
                format!(
                    "Decide for each place whether it depends on {subjects}, and add those that do to the later steps."
                ),
                "Nothing is edited yet.",
            ),
            Phase::Compatibility => (
                "Keep consumers working".into(),
                format!("Accept both the old and the new form of {subjects}, and release that first."),
                "Revert it, as long as nothing sends the new form.",
            ),
            Phase::Definition => (
                "Change the definition".into(),
                format!("Apply the {change} to {subjects}."),
                "Revert it together with the steps that follow.",
            ),
            Phase::Change(layer) => (
                format!("Update the {} layer", layer.label()),
                String::new(),
                "Revert it together with the definition.",
            ),
            Phase::Data => (
                "Migrate data and queries".into(),
                String::new(),
                "Restore the backup taken before the migration, or run its reverse.",
            ),
            Phase::Tests => ("Update the tests".into(), String::new(), "Revert it with the code that it tests."),
            Phase::CleanUp if has_bridge => (
                "Clean up".into(),
                format!("Remove the old form of {subjects} once no consumer uses it."),
                "Revert it to bring the old form back.",
            ),
            Phase::CleanUp => ("Clean up".into(), String::new(), "Revert it."),
        };
        let actions = (phase > Phase::Prerequisites && phase != Phase::Definition).then(|| actions(&findings));
        let change =
            std::iter::once(lead).chain(actions.into_iter().flatten()).collect::<Vec<_>>().join(" ").trim().to_owned();
        let files: Vec<String> = files.into_iter().map(str::to_owned).collect();
        Step { phase, title, tests: self.tests_of(&files), files, findings: indices, after, change, rollback }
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

/// A sentence for each thing to do.
fn actions(findings: &[&Finding]) -> Vec<String> {
    let mut places: BTreeMap<&str, usize> = BTreeMap::new();
    findings.iter().for_each(|finding| *places.entry(finding.action()).or_default() += 1);
    places.into_iter().map(|(action, number)| format!("{action} ({}).", count(number, "place"))).collect()
}
