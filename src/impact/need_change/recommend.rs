//! Counts the verdicts, and says whether to proceed, discuss or escalate.
//!
//! A walk that reaches more than 50 needs only warns. In real projects a few hubs join nearly everything: escalating on
//! reach alone would fire for 77% of the needs in the sphinx-needs demo and for 91% in Eclipse S-CORE's process
//! description, and so would say nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Assessment, NeedItem, Rule, Verdict};
use crate::impact::safety;
use crate::impact::safety::{Lowering, SafetyMark};
use crate::needs::Name;
use crate::project::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recommendation {
    Proceed,
    Discuss,
    Escalate,
}

/// What led to a recommendation.
#[derive(Clone, Debug)]
pub enum AdviceCause {
    SafetyLowered { id: Name, ways: Vec<Lowering> },
    SafetyRelevant(Vec<(Name, SafetyMark)>),
    ManyUpdates { count: usize, limit: usize },
    LargeScope { flagged: usize },
    LargeReach { reached: usize },
    OtherProject(Name),
    NoDependent(Name),
    Unlinked(Name),
    ManyFlagged { flagged: usize },
    Faults { count: usize },
    Isolated,
    Local { to_update: usize },
    NoSignificantEdit,
    NothingOpen,
    Unfinished { to_update: usize },
}

/// What to do about a change, and why.
#[derive(Clone, Debug)]
pub struct Advice {
    pub recommendation: Recommendation,
    pub cause: AdviceCause,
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
        use Recommendation::{Discuss, Escalate, Proceed};
        let limits = &config.recommendation;
        let is_wrong = |verdict: &Verdict| verdict.is_open() && verdict.action() == Action::MustUpdate;
        let wrong: Vec<&NeedItem> = self.needs.iter().filter(|item| is_wrong(&item.verdict)).collect();
        let to_update = self.verdicts().filter(|verdict| is_wrong(verdict)).count();
        let flagged = self.flagged().filter(|item| item.verdict.is_open()).count();
        let relevant =
            |item: &&NeedItem| safety::relevance(item.need, &config.safety).map(|cause| (item.need.id.clone(), cause));
        let safety_relevant: Vec<_> = wrong.iter().filter_map(relevant).collect();
        let lowered = safety::lowerings(self.subject.before, self.subject.need, &config.safety);
        let abroad = wrong.iter().find(|item| item.need.project != self.subject.need.project);
        let aside = wrong.iter().find(|item| !item.depends_on_target && item.verdict.rule == Rule::OldValue);
        let unlinked = self.flagged().find(|item| item.verdict.is_open() && item.verdict.rule == Rule::OldValueNoPath);
        let id = |item: &NeedItem| item.need.id.clone();
        let (recommendation, cause) = if !lowered.is_empty() {
            (Escalate, AdviceCause::SafetyLowered { id: self.subject.need.id.clone(), ways: lowered })
        } else if !safety_relevant.is_empty() {
            (Escalate, AdviceCause::SafetyRelevant(safety_relevant))
        } else if to_update > limits.escalate_above {
            (Escalate, AdviceCause::ManyUpdates { count: to_update, limit: limits.escalate_above })
        } else if flagged > limits.large_scope {
            (Escalate, AdviceCause::LargeScope { flagged })
        } else if limits.escalate_on_reach && reached > limits.large_scope {
            (Escalate, AdviceCause::LargeReach { reached })
        } else if to_update > limits.proceed_up_to {
            (Discuss, AdviceCause::ManyUpdates { count: to_update, limit: limits.proceed_up_to })
        } else if let Some(item) = abroad {
            (Discuss, AdviceCause::OtherProject(id(item)))
        } else if let Some(item) = aside {
            (Discuss, AdviceCause::NoDependent(id(item)))
        } else if let Some(item) = unlinked.filter(|_| !self.is_isolated()) {
            (Discuss, AdviceCause::Unlinked(id(item)))
        } else if flagged * 2 > limits.large_scope {
            (Discuss, AdviceCause::ManyFlagged { flagged })
        } else if to_update == 0 && self.is_isolated() {
            (Proceed, AdviceCause::Isolated)
        } else {
            (Proceed, AdviceCause::Local { to_update })
        };
        Advice { recommendation, cause }
    }
}

/// A need that more than one target flags.
pub struct Overlap<'s, 'a> {
    /// With the worst verdict that it got.
    pub item: &'s NeedItem<'a>,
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
