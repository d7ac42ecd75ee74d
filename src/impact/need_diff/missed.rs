//! Merges the Change Documents of a branch: what it updated, what it left, and the verdict on the whole.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fault, Flaw, NeedEdits};
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_change::{
    Action, Advice, AdviceCause, Assessment, CodeItem, NeedChangeKind, NeedItem, Reason, Recommendation, Rule,
    ValueChange, Verdict, need_name,
};
use crate::impact::safety;
use crate::needs::{Need, NeedSet};
use crate::project::Config;

impl NeedEdits<'_> {
    /// Marks the flagged needs that the branch edited too, unless they still show what is wrong.
    pub fn mark_updated(&self, assessments: &mut [Assessment], config: &Config) {
        let key = |need: &Need| (need.id.clone(), need.project);
        let edited = self.list.iter().filter(|edit| edit.updates_it(config));
        let edited: FxHashMap<_, _> = edited.map(|edit| (key(edit.after), edit.only_follows_renames())).collect();
        let replaced: FxHashMap<_, Vec<ValueChange>> =
            assessments.iter().map(|edited| (key(edited.subject.need), edited.subject.change.values.clone())).collect();
        for assessment in assessments {
            assessment.keep_wrong_values_open(|need| replaced.get(&key(need)).map_or(&[], Vec::as_slice));
            // Following a new ID answers the loss of the old one, and no other change.
            let is_removal = assessment.subject.change.kind == Some(NeedChangeKind::Removal);
            let (target, is_rewritten) =
                (assessment.subject.need, assessment.subject.need.content != assessment.subject.before.content);
            for item in assessment.needs.iter_mut().chain(&mut assessment.unlinked) {
                let answers = edited.get(&key(item.need)).is_some_and(|only_follows| is_removal || !only_follows);
                // A stamp covers the text, so one that holds after an edit of that was renewed by somebody who read it.
                let is_cleared = is_rewritten
                    && item.need.stamp_holds(&target.id) == Some(true)
                    && item.verdict.action() == Action::Review;
                item.verdict.updated = is_cleared || answers && !item.verdict.rule.outlasts_an_edit();
            }
            // What lies below a need that was updated follows from that edit, and no longer from the target's.
            let updated: FxHashSet<&str> =
                assessment.needs.iter().filter(|item| item.verdict.updated).map(|item| item.need.id.as_str()).collect();
            for item in assessment
                .needs
                .iter_mut()
                .filter(|item| item.verdict.rule == Rule::DependsOnTarget && !item.verdict.updated)
            {
                if item.path.iter().any(|step| updated.contains(step.id)) {
                    item.verdict =
                        Verdict::new(Rule::Unaffected, Reason::Unaffected { depends_on_target: true }, Vec::new());
                }
            }
        }
    }
}

/// A need or a piece of code that one or more targets flag.
pub struct Outstanding<'s> {
    /// A need's ID, or a code place as `signoff` takes it.
    pub name: String,
    /// `None` for code.
    pub need: Option<&'s Need>,
    pub file: &'s str,
    pub line: u32,
    /// The worst that it got.
    pub verdict: &'s Verdict,
    pub targets: Vec<&'s str>,
}

pub struct Missed<'s> {
    /// Worst first.
    pub open: Vec<Outstanding<'s>>,
    /// Updated or signed off for every target that flags them.
    pub settled: Vec<Outstanding<'s>>,
    /// The places that changed while their needs did not, worst first.
    pub disagreements: &'s [Disagreement<'s>],
    pub advice: Advice,
    /// The open links to removed needs, each as its holder and its target.
    broken_links: FxHashSet<(&'s str, &'s str)>,
}

impl<'s> Missed<'s> {
    pub fn new(
        assessments: &'s [Assessment],
        disagreements: &'s [Disagreement<'s>],
        faults: &[Fault],
        set: &NeedSet,
        config: &Config,
    ) -> Self {
        let mut merged: BTreeMap<(String, &str, bool), (f32, Outstanding)> = BTreeMap::new();
        let followers = followers(assessments);
        for assessment in assessments {
            // What only shares words with a follower has been weighed against the need that it follows.
            let follows = followers.contains(assessment.subject.need.id.as_str());
            let is_echo = |item: &&NeedItem| {
                follows
                    && matches!(item.verdict.rule, Rule::SameProperty | Rule::SharedWording)
                    && !item.depends_on_target
            };
            let needs = assessment.flagged().filter(|item| !is_echo(item)).map(|item| {
                (
                    need_name(set, item.need),
                    Some(item.need),
                    &*item.need.place.file,
                    item.need.place.line,
                    &item.verdict,
                    item.score,
                )
            });
            let code = assessment
                .code
                .iter()
                .map(|item| (CodeItem::name(item), None, &*item.marker.file, item.marker.line, &item.verdict, 0.0));
            let places = assessment
                .places
                .iter()
                .map(|place| (place.name(), None, &*place.file, place.line, &place.verdict, 0.0));
            for (name, need, file, line, verdict, score) in needs.chain(code).chain(places) {
                let fresh = Outstanding { name: name.clone(), need, file, line, verdict, targets: Vec::new() };
                let (best_score, known) = merged.entry((name, file, verdict.is_open())).or_insert((score, fresh));
                *best_score = best_score.max(score);
                let target = assessment.subject.need.id.as_str();
                known.targets.extend(Some(target).filter(|target| known.targets.last() != Some(target)));
                if verdict.rule < known.verdict.rule {
                    known.verdict = verdict;
                }
            }
        }
        let open_keys: FxHashSet<(String, &str)> =
            merged.keys().filter(|key| key.2).map(|key| (key.0.clone(), key.1)).collect();
        merged.retain(|key, _| key.2 || !open_keys.contains(&(key.0.clone(), key.1)));
        let mut all: Vec<(f32, Outstanding)> = merged.into_values().collect();
        all.sort_by(|a, b| a.1.verdict.action().cmp(&b.1.verdict.action()).then(b.0.total_cmp(&a.0)));
        let (open, settled): (Vec<_>, Vec<_>) =
            all.into_iter().map(|(_, item)| item).partition(|item| item.verdict.is_open());
        let broken = open
            .iter()
            .filter(|item| item.verdict.rule == Rule::LinksToRemoved)
            .filter_map(|item| Some((item.need?, item.verdict)));
        let mut missed = Self {
            broken_links: broken
                .flat_map(|(need, verdict)| {
                    verdict.quotes.iter().map(|quote| (need.id.as_str(), quote.highlight.as_str()))
                })
                .collect(),
            open,
            settled,
            disagreements,
            advice: Advice { recommendation: Recommendation::Proceed, cause: AdviceCause::NothingOpen },
        };
        missed.advice = advice(assessments, &followers, &missed, faults, config);
        missed
    }

    /// Those that nobody has signed off.
    pub fn open_disagreements(&self) -> impl Iterator<Item = &Disagreement<'s>> {
        self.disagreements.iter().filter(|found| found.verdict.is_open())
    }

    /// How many items are open with `action`. A need counts once, however many places disagree with it.
    pub fn count(&self, action: Action) -> usize {
        let needs =
            self.open_disagreements().filter(|found| found.verdict.action() == action).map(|found| &found.need.id);
        self.open_with(action).count() + needs.collect::<FxHashSet<_>>().len()
    }

    pub fn open_with(&self, action: Action) -> impl Iterator<Item = &Outstanding<'s>> {
        self.open.iter().filter(move |item| item.verdict.action() == action)
    }

    /// Whether `fault` is a dead link that an open item already stands for.
    pub fn covers(&self, fault: &Fault) -> bool {
        matches!(&fault.flaw, Flaw::DeadLink { target, .. } if self.broken_links.contains(&(fault.id, target)))
    }

    /// The safety-relevant needs that changed or must still be updated.
    pub fn safety_relevant(&self, edits: &NeedEdits, config: &Config) -> Vec<String> {
        let changed = edits.list.iter().filter(|edit| edit.is_significant).flat_map(|edit| [edit.before, edit.after]);
        let disagreeing = self
            .open_disagreements()
            .filter(|found| found.verdict.action() == Action::MustUpdate)
            .map(|found| found.need);
        let needs = changed.chain(disagreeing).chain(self.open_with(Action::MustUpdate).filter_map(|item| item.need));
        let mut ids: Vec<String> = needs
            .filter(|need| safety::relevance(need, &config.safety).is_some())
            .map(|need| need.id.to_string())
            .collect();
        ids.sort();
        ids.dedup();
        ids
    }
}

/// The targets whose values were edited along with those of a target that they depend on, if any other leads.
fn followers<'s>(assessments: &'s [Assessment]) -> FxHashSet<&'s str> {
    let with_values =
        || assessments.iter().filter(|assessment| assessment.subject.change.kind == Some(NeedChangeKind::Value));
    let updated =
        with_values().flat_map(Assessment::flagged).filter(|item| item.verdict.updated && item.depends_on_target);
    let updated: FxHashSet<&str> = updated.map(|item| item.need.id.as_str()).collect();
    let targets = with_values().map(|assessment| assessment.subject.need.id.as_str());
    let (followers, leaders): (FxHashSet<_>, FxHashSet<_>) = targets.partition(|id| updated.contains(id));
    if leaders.is_empty() { FxHashSet::default() } else { followers }
}

/// The gravest advice of any target, or what the targets only add up to.
fn advice(
    assessments: &[Assessment],
    followers: &FxHashSet<&str>,
    missed: &Missed,
    faults: &[Fault],
    config: &Config,
) -> Advice {
    let (to_update, to_review) = (missed.count(Action::MustUpdate), missed.count(Action::Review));
    let broken = faults.iter().filter(|fault| fault.kind.action() == Action::MustUpdate).count();
    let limits = &config.recommendation;
    let because = |recommendation, cause| Advice { recommendation, cause };
    let lowered = faults.iter().find_map(|fault| match &fault.flaw {
        Flaw::SafetyLowered(way) => Some(AdviceCause::SafetyLowered { id: fault.id.into(), ways: vec![way.clone()] }),
        _ => None,
    });
    let many = |limit: usize, recommendation| {
        (to_update > limit).then(|| because(recommendation, AdviceCause::ManyUpdates { count: to_update, limit }))
    };
    let overall = [
        lowered.map(|cause| because(Recommendation::Escalate, cause)),
        many(limits.escalate_above, Recommendation::Escalate),
        many(limits.proceed_up_to, Recommendation::Discuss),
        (broken > 0).then(|| because(Recommendation::Discuss, AdviceCause::Faults { count: broken })),
    ];
    let each = assessments.iter().filter_map(|assessment| {
        let advice = assessment.summary(config).advice;
        // A follower does not start a change of its own that could be "not local".
        let leads = !followers.contains(assessment.subject.need.id.as_str());
        (leads || advice.recommendation == Recommendation::Escalate).then_some(advice)
    });
    let graver =
        overall.into_iter().flatten().chain(each).filter(|advice| advice.recommendation > Recommendation::Proceed);
    graver.min_by_key(|advice| std::cmp::Reverse(advice.recommendation)).unwrap_or_else(|| {
        let cause = match (assessments.len(), to_update, to_review) {
            (0, 0, 0) => AdviceCause::NoSignificantEdit,
            (_, 0, 0) => AdviceCause::NothingOpen,
            (_, 0, _) => AdviceCause::Local { to_update },
            _ => AdviceCause::Unfinished { to_update },
        };
        because(Recommendation::Proceed, cause)
    })
}
