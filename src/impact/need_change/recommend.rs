//! Counts the verdicts, and says whether to proceed, discuss or escalate.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Assessment, Item, Rule, Verdict};
use crate::impact::safety;
use crate::project::Config;
use crate::source::text::{count, some_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recommendation {
    Proceed,
    Discuss,
    Escalate,
}

#[derive(Clone, Debug)]
pub struct Advice {
    pub recommendation: Recommendation,
    pub cause: String,
}

/// The counts of needs are those that links reach.
pub struct Summary {
    pub must_update: usize,
    pub review: usize,
    pub no_change: usize,
    pub code_files: usize,
    pub total: usize,
    /// The walk reached more needs than anybody can read.
    pub is_large: bool,
    pub advice: Advice,
}

impl Assessment<'_> {
    pub fn summary(&self, config: &Config) -> Summary {
        let with = |action| self.needs.iter().filter(|item| item.verdict.action() == action).count();
        let reached = self.needs.len() + self.unlisted;
        let code_files = self.code.iter().map(|item| &item.marker.file).collect::<BTreeSet<_>>().len();
        Summary {
            must_update: with(Action::MustUpdate),
            review: with(Action::Review),
            no_change: with(Action::NoChange) + self.unlisted,
            code_files,
            total: reached + code_files,
            is_large: reached > config.recommendation.large_scope,
            advice: self.advice(config, reached),
        }
    }

    /// Only open items count: one that is updated or signed off has been dealt with.
    fn advice(&self, config: &Config, reached: usize) -> Advice {
        let limits = &config.recommendation;
        let is_wrong = |verdict: &Verdict| verdict.is_open() && verdict.action() == Action::MustUpdate;
        let wrong: Vec<&Item> = self.needs.iter().filter(|item| is_wrong(&item.verdict)).collect();
        let to_update = self.verdicts().filter(|verdict| is_wrong(verdict)).count();
        let flagged = self.flagged().filter(|item| item.verdict.is_open()).count();
        let relevant = |item: &&Item| {
            safety::relevance(item.need, &config.safety).map(|cause| format!("{} ({cause})", item.need.id))
        };
        let safety_relevant: Vec<String> = wrong.iter().filter_map(relevant).collect();
        let lowered = safety::lowerings(self.subject.before, self.subject.need, &config.safety);
        let abroad = wrong.iter().find(|item| item.need.project != self.subject.need.project);
        let aside = wrong.iter().find(|item| !item.depends_on_target && item.verdict.rule == Rule::OldValue);
        let unlinked = self.flagged().find(|item| item.verdict.is_open() && item.verdict.rule == Rule::OldValueNoPath);
        let items = format!("{} must be updated", count(to_update, "item"));
        let escalate = [
            (!lowered.is_empty())
                .then(|| format!("{} lowers its safety level: {}", self.subject.need.id, lowered.join(", "))),
            (!safety_relevant.is_empty())
                .then(|| format!("a need that must be updated is safety-relevant: {}", some_of(&safety_relevant, 3))),
            (to_update > limits.escalate_above).then(|| format!("{items}, more than {}", limits.escalate_above)),
            (flagged > limits.large_scope).then(|| format!("the scope is large: {flagged} needs are flagged")),
            (limits.escalate_on_reach && reached > limits.large_scope)
                .then(|| format!("the scope is large: the walk reaches {reached} needs")),
        ];
        let discuss = [
            (to_update > limits.proceed_up_to).then(|| format!("{items}, more than {}", limits.proceed_up_to)),
            abroad.map(|item| format!("the change is not local: {} in another project must be updated", item.need.id)),
            aside.map(|item| {
                format!("the change is not local: {} must be updated, and does not depend on the target", item.need.id)
            }),
            unlinked
                .map(|item| {
                    format!(
                        "the change is not local: {} states the old value, and has no link that would show it",
                        item.need.id
                    )
                })
                .filter(|_| !self.is_isolated()),
            (flagged * 2 > limits.large_scope).then(|| format!("the change is not local: {flagged} needs are flagged")),
        ];
        let first = |causes: [Option<String>; 5], recommendation| {
            causes.into_iter().flatten().next().map(|cause| Advice { recommendation, cause })
        };
        first(escalate, Recommendation::Escalate).or_else(|| first(discuss, Recommendation::Discuss)).unwrap_or_else(
            || Advice {
                recommendation: Recommendation::Proceed,
                cause: match to_update {
                    0 if self.is_isolated() => "the need is isolated".to_owned(),
                    0 => "nothing is known to be wrong, and the change is local".to_owned(),
                    _ => format!("{items}, and the change is local"),
                },
            },
        )
    }
}

/// A need that more than one target flags.
pub struct Overlap<'s, 'a> {
    /// With the worst verdict that it got.
    pub item: &'s Item<'a>,
    pub targets: Vec<&'a str>,
}

/// Worst first.
pub fn overlap<'s, 'a>(assessments: &'s [Assessment<'a>]) -> Vec<Overlap<'s, 'a>> {
    let mut by_need: BTreeMap<(&str, usize), Overlap> = BTreeMap::new();
    for assessment in assessments {
        for item in assessment.flagged() {
            let shared =
                by_need.entry((&item.need.id, item.need.project)).or_insert(Overlap { item, targets: Vec::new() });
            shared.targets.push(&assessment.subject.need.id);
            if item.verdict.rule < shared.item.verdict.rule {
                shared.item = item;
            }
        }
    }
    let mut shared: Vec<Overlap> = by_need.into_values().filter(|shared| shared.targets.len() > 1).collect();
    shared.sort_by_key(|shared| shared.item.verdict.action());
    shared
}
