//! The rules that follow from the values that a need states.

use super::NeedClassifier;
use crate::impact::need_change::context::Closeness;
use crate::impact::need_change::property::{Property, PropertyFit, ValueMention, mentions};
use crate::impact::need_change::{Assessment, Quote, Reason, Rule, ValueChange, Verdict};
use crate::needs::{Need, NeedIndex};
use crate::syntax::value::Value;

/// Where more needs than this state a value, a distant one is read only if it has a word of the target.
const COMMON_VALUE: usize = 200;

impl NeedClassifier<'_, '_> {
    pub(super) fn stated_values(&mut self, change: &ValueChange, property: &Property) {
        let mut candidates = self.index.may_state(&change.old);
        candidates.extend(change.old.aliases().iter().flat_map(|alias| self.index.may_state(alias)));
        let states_new = change.new.iter().flat_map(|new| self.index.may_state(new));
        candidates.extend(
            states_new.filter(|need| self.reach.relation(*need).is_some_and(|relation| relation <= Closeness::Near)),
        );
        candidates.sort_unstable();
        candidates.dedup();
        if candidates.len() > COMMON_VALUE {
            let is_far = |need: NeedIndex| self.reach.relation(need) == Some(Closeness::Far);
            candidates.retain(|need| !is_far(*need) || property.shares_a_word_with(*need, &self.index.corpus));
        }
        for need in candidates.into_iter().filter(|need| *need < self.index.set.needs.len()) {
            if let Some(verdict) =
                self.reach.relation(need).and_then(|relation| judge(self.index.needs[need], relation, change, property))
            {
                self.decide(need, verdict);
            }
        }
        self.stated_reciprocals(&change.old, property);
        self.stated_without_unit(&change.old, property);
    }

    /// A dependent may give the number in a unit that is unsaid, or unknown to us: `"expires_in": 900`.
    fn stated_without_unit(&mut self, old: &Value, property: &Property) {
        for number in old.bare_numbers() {
            for need in self.index.may_state(&number).into_iter().filter(|need| *need < self.index.set.needs.len()) {
                let Some(relation) = self.reach.relation(need).filter(|relation| *relation <= Closeness::Depends)
                else {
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

pub(super) fn judge(need: &Need, relation: Closeness, change: &ValueChange, property: &Property) -> Option<Verdict> {
    let fitted = |found: Vec<ValueMention>| {
        found
            .into_iter()
            .map(|mention| (property.fit(&mention.context, relation), mention.quote_for(change)))
            .collect::<Vec<_>>()
    };
    let olds = fitted(mentions(need, &change.old, change.new.as_ref()));
    let news = change.new.as_ref().map(|new| fitted(mentions(need, new, Some(&change.old)))).unwrap_or_default();
    let same: Vec<&(PropertyFit, Quote)> = olds.iter().filter(|(fit, _)| fit.is_same).collect();
    let best = same.iter().map(|(fit, _)| fit.shared).fold(0.0, f32::max);
    let old = change.old.text.clone();
    // Beside the old value, the new one counts only if it is as clearly about the property, or corrects that very line.
    let corrects = |fit: &PropertyFit, quote: &Quote| {
        fit.is_familiar && same.iter().all(|(_, old)| old.evidence == quote.evidence)
    };
    let is_half_done = same.len() > news.iter().filter(|(fit, _)| fit.is_same).count();
    let stated_new = news.iter().find(|(fit, quote)| {
        fit.clash.is_none()
            && (fit.is_same && fit.shared >= best && !is_half_done || !same.is_empty() && corrects(fit, quote))
    });
    if let (Some((_, quote)), Some(new)) = (stated_new, &change.new) {
        let reason = Reason::NewValue { new: new.text.clone(), old: same.first().map(|_| old) };
        let quotes = distinct([quote].into_iter().chain(same.iter().map(|(_, quote)| quote)));
        return (relation <= Closeness::Near || !same.is_empty()).then(|| Verdict::new(Rule::NewValue, reason, quotes));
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
            ..Verdict::new(rule, reason, distinct(same.iter().map(|(_, quote)| quote)))
        });
    }
    let (fit, quote) = olds.into_iter().rev().max_by(|a, b| a.0.shared.total_cmp(&b.0.shared))?;
    let is_telling = relation <= Closeness::Depends && change.old.as_quantity().is_some_and(|old| old.number >= 100.0);
    let rule = match relation {
        Closeness::Organisational | Closeness::Unlinked => return None,
        _ if change.old.is_bare_number() && !fit.is_doubtful() && !is_telling && !change.old.is_distinctive() => {
            return None;
        }
        _ if fit.is_apart && !change.old.is_distinctive() => Rule::UnrelatedValue,
        Closeness::Far if !fit.is_doubtful() && !change.old.is_distinctive() => Rule::UnrelatedValue,
        _ => Rule::SameValueElsewhere,
    };
    Some(Verdict::new(rule, Reason::OtherProperty { old, doubt: fit.doubt() }, vec![quote]))
}

/// A few quotes, no line twice.
fn distinct<'q>(quotes: impl Iterator<Item = &'q Quote>) -> Vec<Quote> {
    let mut quotes: Vec<Quote> = quotes.cloned().collect();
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
