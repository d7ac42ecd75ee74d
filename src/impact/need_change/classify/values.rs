//! The rules that follow from the values that a need states.

use super::crowd::Audience;
use super::{NeedClassifier, crowd};
use crate::impact::need_change::context::Closeness;
use crate::impact::need_change::property::{Property, PropertyFit, ValueMention, mentions};
use crate::impact::need_change::{Assessment, Quote, Reason, Rule, ValueChange, Verdict};
use crate::needs::Need;
use crate::source::text;
use crate::syntax::value::Value;

/// Where more needs than this state a value, a distant one is read only if it has a word of the target.
const COMMON_VALUE: usize = 200;
/// So many of its nearest dependents are never left to other targets.
const MOST_CLOSE: usize = 50;

impl NeedClassifier<'_, '_> {
    pub(super) fn stated_values(&mut self, change: &ValueChange, property: &Property) {
        let keys = Vec::from_iter(crowd::sides(change).map(|(key, _)| key));
        let [old, new] = [0, 1].map(|side| self.crowd.audience(keys.get(side)?));
        let is_shared = old.or(new).is_some();
        // These are judged against this target whatever others have said of them.
        let close =
            is_shared.then(|| self.reach.all.neighbours().into_iter().chain(self.reach.dependents().take(MOST_CLOSE)));
        let close = text::sorted(close.into_iter().flatten());
        let open = |audience: &Audience| {
            let settled = close
                .iter()
                .filter(|need| audience.all.binary_search(need).is_ok() && audience.open.binary_search(need).is_err());
            Vec::from_iter(audience.open.iter().chain(settled).copied())
        };
        let mut candidates = old.map_or_else(|| self.index.may_state_in_any_form(&change.old), open);
        let states_new =
            new.map_or_else(|| change.new.iter().flat_map(|new| self.index.may_state(new)).collect(), open);
        self.left_to_others += old.map_or(0, |old| old.all.len() - candidates.len())
            + new.map_or(0, |new| new.all.len() - states_new.len());
        candidates.extend(states_new.into_iter().filter(|need| self.reach.is_near(*need)));
        let candidates = text::sorted(candidates);
        let is_common = candidates.len() > COMMON_VALUE || old.is_some_and(|old| old.is_heard);
        for need in candidates.into_iter().filter(|need| *need < self.index.set.needs.len()) {
            let Some(relation) = self.reach.relation(need) else { continue };
            if is_common && relation == Closeness::Far && !property.shares_a_word_with(need, &self.index.corpus) {
                continue;
            }
            let is_repeat =
                |rule| old.is_some_and(|old| old.has_heard(need, rule)) && close.binary_search(&need).is_err();
            if relation >= Closeness::Organisational && is_repeat(Rule::OldValueNoPath) {
                self.left_to_others += 1;
                continue;
            }
            let stated = match old {
                Some(old) => old.mentions(need, self.index.needs[need], change),
                None => ValueMentions::of(self.index.needs[need], change).into(),
            };
            match stated.judge(relation, change, property) {
                Some(verdict) if verdict.is_flagged() && is_repeat(verdict.rule) => self.left_to_others += 1,
                Some(verdict) => {
                    self.told.extend(keys.iter().filter(|_| is_shared).map(|key| (*key, need, verdict.rule)));
                    self.decide(need, verdict);
                }
                None => {}
            }
        }
        self.stated_reciprocals(&change.old, property);
        self.stated_without_unit(&change.old, property);
    }

    /// A dependent may give the number in a unit that is unsaid, or unknown to us: `"expires_in": 900`.
    fn stated_without_unit(&mut self, old: &Value, property: &Property) {
        for number in old.bare_numbers() {
            for need in self.index.may_state(&number).into_iter().filter(|need| *need < self.index.set.needs.len()) {
                let Some(relation) = self.reach.depends(need).then(|| self.reach.relation(need)).flatten() else {
                    continue;
                };
                let may_be_it = |mention: &ValueMention| {
                    relation == Closeness::Refines
                        || number.is_distinctive()
                        || !property.fit(&mention.context, relation).is_other_family
                };
                if self.is_undecided(need, Rule::SameProperty)
                    && let Some(mention) = mentions(self.index.needs[need], &number, None)
                        .into_iter()
                        .find(|mention| !mention.context.counts_several && may_be_it(mention))
                {
                    let reason = Reason::BareNumber { found: mention.quote.highlight.clone(), old: old.text.clone() };
                    self.decide(need, Verdict::new(Rule::SameProperty, reason, vec![mention.quote]));
                }
            }
        }
    }

    /// A rate that is stated as a period, or the other way round, may be derived from the old value.
    fn stated_reciprocals(&mut self, old: &Value, property: &Property) {
        let Some(reciprocal) = old.reciprocal() else { return };
        for need in self.index.may_state(&reciprocal).into_iter().filter(|need| *need < self.index.set.needs.len()) {
            let Some(relation) = self.reach.relation(need).filter(|relation| *relation <= Closeness::Near) else {
                continue;
            };
            let stated = mentions(self.index.needs[need], &reciprocal, None).into_iter().find(|mention| {
                (property.is_period() || mention.context.is_period())
                    && property.fit(&mention.context, relation).is_same
            });
            if let Some(mention) = stated {
                let reason = Reason::Reciprocal { old: old.text.clone() };
                self.decide(need, Verdict::new(Rule::SameProperty, reason, vec![mention.quote]));
            }
        }
    }
}

/// Where a need states the old value of a change, and where the new one.
pub(super) struct ValueMentions([Vec<ValueMention>; 2]);

impl ValueMentions {
    pub fn of(need: &Need, change: &ValueChange) -> Self {
        let news = change.new.as_ref().map(|new| mentions(need, new, Some(&change.old))).unwrap_or_default();
        Self([mentions(need, &change.old, change.new.as_ref()), news])
    }

    pub fn judge(&self, relation: Closeness, change: &ValueChange, property: &Property) -> Option<Verdict> {
        let [olds, news] = self.0.each_ref().map(|found| {
            Vec::from_iter(found.iter().map(|mention| (property.fit(&mention.context, relation), mention)))
        });
        let same: Vec<&(PropertyFit, &ValueMention)> = olds.iter().filter(|(fit, _)| fit.is_same).collect();
        let best = same.iter().map(|(fit, _)| fit.shared).fold(0.0, f32::max);
        let old = change.old.text.clone();
        // Beside the old value, the new one counts only if it is as clearly about the property, or corrects that very line.
        let corrects = |fit: &PropertyFit, new: &ValueMention| {
            fit.is_familiar && same.iter().all(|(_, old)| old.quote.evidence == new.quote.evidence)
        };
        let is_half_done = same.len() > news.iter().filter(|(fit, _)| fit.is_same).count();
        let stated_new = news.iter().find(|(fit, new)| {
            fit.clash.is_none()
                && (fit.is_same && fit.shared >= best && !is_half_done || !same.is_empty() && corrects(fit, new))
        });
        if let (Some((_, stated)), Some(new)) = (stated_new, &change.new) {
            let reason = Reason::NewValue { new: new.text.clone(), old: same.first().map(|_| old) };
            let quotes = distinct([*stated].into_iter().chain(same.iter().map(|(_, old)| *old)), change);
            return (relation <= Closeness::Near || !same.is_empty())
                .then(|| Verdict::new(Rule::NewValue, reason, quotes));
        }
        if !same.is_empty() {
            let (rule, reason) = match relation {
                Closeness::Unlinked | Closeness::Organisational => {
                    (Rule::OldValueNoPath, Reason::OldValueNoPath { old, is_linked: relation != Closeness::Unlinked })
                }
                _ if change.is_dropped => (Rule::DroppedValue, Reason::DroppedValue { old }),
                _ => (Rule::OldValue, Reason::OldValue { old }),
            };
            let is_unsure = rule == Rule::OldValue && !same.iter().any(|(fit, _)| fit.is_clear);
            return Some(Verdict {
                is_unsure,
                ..Verdict::new(rule, reason, distinct(same.iter().map(|(_, old)| *old), change))
            });
        }
        let (fit, mention) = olds.into_iter().rev().max_by(|a, b| a.0.shared.total_cmp(&b.0.shared))?;
        let is_telling =
            relation <= Closeness::Depends && change.old.as_quantity().is_some_and(|old| old.number >= 100.0);
        let rule = match relation {
            Closeness::Organisational | Closeness::Unlinked => return None,
            _ if change.old.is_bare_number() && !fit.is_doubtful() && !is_telling && !change.old.is_distinctive() => {
                return None;
            }
            _ if fit.is_apart && !change.old.is_distinctive() => Rule::UnrelatedValue,
            Closeness::Far if !fit.is_doubtful() && !change.old.is_distinctive() => Rule::UnrelatedValue,
            _ => Rule::SameValueElsewhere,
        };
        Some(Verdict::new(rule, Reason::OtherProperty { old, doubt: fit.doubt() }, vec![mention.quote_for(change)]))
    }
}

/// A few quotes, no line twice.
fn distinct<'m>(mentions: impl Iterator<Item = &'m ValueMention>, change: &ValueChange) -> Vec<Quote> {
    let mut quotes: Vec<Quote> = mentions.map(|mention| mention.quote_for(change)).collect();
    quotes.sort_by(|a, b| a.evidence.cmp(&b.evidence));
    Quote::merged(quotes)
}

impl Assessment<'_> {
    /// Flags the dependents in which a branch replaced the old value by another than the new one.
    /// `replaced` gives the values that the branch changed in a need.
    pub fn keep_wrong_values_open<'v>(&mut self, replaced: impl Fn(&Need) -> &'v [ValueChange]) {
        for (change, property) in self.subject.change.values.iter().zip(&self.properties) {
            let Some(new) = &change.new else { continue };
            for item in
                self.needs.iter_mut().filter(|item| item.depends_on_target && item.verdict.rule > Rule::NewValue)
            {
                let actuals = replaced(item.need)
                    .iter()
                    .filter(|own| own.old.same_as(&change.old))
                    .filter_map(|own| own.new.as_ref());
                let relation = if item.distance == 1 { Closeness::Refines } else { Closeness::Depends };
                for actual in actuals.filter(|actual| {
                    !actual.as_quantity().map_or(actual.same_as(new), |actual| property.admits(actual, new))
                }) {
                    if let Some(found) = mentions(item.need, actual, None)
                        .into_iter()
                        .find(|found| property.fit(&found.context, relation).is_same)
                    {
                        let reason = Reason::WrongNewValue { actual: actual.text.clone(), new: new.text.clone() };
                        item.verdict = Verdict::new(Rule::WrongNewValue, reason, vec![found.quote]);
                    }
                }
            }
        }
    }
}
