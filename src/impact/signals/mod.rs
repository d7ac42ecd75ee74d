//! Things in a change that a reviewer should check. None of them is a verdict.

mod checks;
pub mod dependencies;
mod design;
mod performance;
mod security;

use rustc_hash::FxHashMap;

use super::review::{Edit, Effect, Inputs};
use crate::code::contracts;
use crate::code::contracts::Version;
use crate::source::search::has_word;
use crate::source::{Evidence, FileChangeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Security,
    Performance,
    Deployment,
    Dependency,
    Design,
}

impl Area {
    pub fn label(self) -> &'static str {
        match self {
            Self::Security => "Security",
            Self::Performance => "Performance",
            Self::Deployment => "Deployment",
            Self::Dependency => "Dependency",
            Self::Design => "Design",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Signal {
    pub area: Area,
    pub rule: &'static str,
    pub file: String,
    pub line: u32,
    /// The function, variable or package that it is about; it does not change when lines shift.
    pub subject: String,
    pub reason: String,
    /// The line itself; for a dependency, its importers.
    pub evidence: Vec<Evidence>,
}

/// What a rule sees on one side of a file.
struct Hit {
    rule: &'static str,
    /// Equal on both sides if it is the same thing.
    subject: String,
    line: u32,
    reason: String,
}

pub fn find(inputs: &Inputs) -> Vec<Signal> {
    let edits: Vec<&Edit> =
        inputs.edits.iter().filter(|edit| edit.place.is_product && edit.effect != Effect::Cosmetic).collect();
    let mut signals = new_hits(&edits, Area::Security, |_, version| security::weaknesses(version));
    signals.extend(checks::removed(&edits));
    signals.extend(new_hits(&edits, Area::Performance, performance::costs));
    signals.extend(new_hits(&edits, Area::Deployment, |_, version| settings(version)));
    signals.extend(edits.iter().filter_map(|edit| migration(edit)));
    signals.extend(dependencies::find(inputs));
    signals.extend(design::find(&edits, inputs));
    // Once is enough to say that a variable is new, and not at all if the code read it before.
    let mut seen = rustc_hash::FxHashSet::default();
    signals.retain(|signal| {
        !signal.rule.ends_with("_added") || signal.area != Area::Deployment || seen.insert(signal.subject.clone())
    });
    signals.retain(|signal| {
        !matches!(signal.rule, "environment_variable_added" | "feature_flag_added")
            || !inputs.was_known(&signal.subject)
    });
    signals.sort_by(|a, b| (a.area, &a.file, a.line).cmp(&(b.area, &b.file, b.line)));
    signals.dedup_by(|a, b| {
        (a.rule, &a.file, &a.reason) == (b.rule, &b.file, &b.reason) && (a.area != Area::Security || a.line == b.line)
    });
    signals
}

/// The hits on lines that the branch wrote, less as many as it took away: moved or reworded code is nothing new.
fn new_hits(edits: &[&Edit], area: Area, rule: impl Fn(&Edit, &Version) -> Vec<Hit>) -> Vec<Signal> {
    let mut balance: FxHashMap<(&str, String), i32> = FxHashMap::default();
    let mut candidates = Vec::new();
    for edit in edits {
        rule(edit, &edit.old).into_iter().for_each(|hit| *balance.entry((hit.rule, hit.subject)).or_default() -= 1);
        for hit in rule(edit, &edit.new) {
            *balance.entry((hit.rule, hit.subject.clone())).or_default() += 1;
            candidates.push((edit, hit));
        }
    }
    candidates.sort_by_key(|(edit, hit)| !edit.wrote(hit.line));
    let is_surplus = |(_, hit): &(&&Edit, Hit)| {
        let surplus = balance.entry((hit.rule, hit.subject.clone())).or_default();
        *surplus -= 1;
        *surplus >= 0
    };
    candidates.into_iter().filter(is_surplus).map(|(edit, hit)| hit.signal(area, edit.path(), &edit.new)).collect()
}

impl Hit {
    fn signal(self, area: Area, file: &str, version: &Version) -> Signal {
        let Self { rule, subject, line, reason } = self;
        Signal {
            area,
            rule,
            file: file.to_owned(),
            line,
            subject,
            reason,
            evidence: vec![Evidence::new(file, line, version.line(line))],
        }
    }
}

fn settings(version: &Version) -> Vec<Hit> {
    version.contract.iter().flat_map(|contract| &contract.elements).filter_map(setting).collect()
}

/// An environment variable or feature flag that a file reads or, as a `.env` file, lists.
fn setting(element: &contracts::Element) -> Option<Hit> {
    let name = &element.name;
    let (rule, reason) = match element.kind {
        contracts::Kind::FeatureFlag => {
            ("feature_flag_added", format!("New feature flag {name}: check its default in each environment"))
        }
        contracts::Kind::Variable | contracts::Kind::Key
            if name.contains(char::is_uppercase) && !name.contains(char::is_lowercase) =>
        {
            (
                "environment_variable_added",
                format!("New environment variable {name}: check that each environment sets it"),
            )
        }
        _ => return None,
    };
    Some(Hit { rule, subject: name.clone(), line: element.line, reason })
}

/// The names that [`Inputs::uses`] must hold for the signals.
pub fn words(edits: &[Edit]) -> impl Iterator<Item = &str> {
    edits.iter().filter(|edit| edit.place.is_product).flat_map(|edit| {
        let elements = edit.new.contract.iter().flat_map(|contract| &contract.elements);
        let new = elements.filter(|element| setting(element).is_some() && !edit.old.code.contains(&element.name));
        new.map(|element| element.name.as_str())
    })
}

impl Inputs<'_> {
    /// Whether the repository had `word` before the change.
    fn was_known(&self, word: &str) -> bool {
        self.edits.iter().any(|edit| has_word(&edit.old.code, word))
            || self.uses.of(word).any(|used| self.edit(&used.file.path).is_none())
    }
}

fn migration(edit: &Edit) -> Option<Signal> {
    let (rule, reason) = match edit.file.kind {
        _ if !edit.is_migration() => return None,
        FileChangeKind::Added => {
            ("migration_added", "New migration: check that the running code survives it, and that it can be undone")
        }
        _ => ("migration_edited", "An existing migration changed: check the databases that have already run it"),
    };
    let line = (1..).zip(edit.new.code.lines()).find(|(line, _)| edit.wrote(*line)).map_or(1, |(line, _)| line);
    Some(Hit { rule, subject: edit.path().to_owned(), line, reason: reason.to_owned() }.signal(
        Area::Deployment,
        edit.path(),
        &edit.new,
    ))
}
