//! The rules for dependents whose numbers follow from the old value, or do not add up with the new one.

use super::NeedClassifier;
use crate::impact::need_change::context::{Context, weight};
use crate::impact::need_change::passage::{Passage, passages, sentence_around};
use crate::impact::need_change::property::Property;
use crate::impact::need_change::{Arithmetic, Reason, Rule, ValueChange, Verdict, lexicon};
use crate::syntax::value::{Dimension, Quantity, Value};

/// Beyond the nearest dependents, a number that fits is chance.
const MOST_DEPENDENTS: usize = 50;
const MOST_QUANTITIES: usize = 50;
/// A test of a limit stays within about this part of it. So close to it, a number needs no word in common.
const CLOSE: f64 = 0.1;
const VERY_CLOSE: f64 = 0.025;
const MOST_TIMES: f64 = 5.0;

impl NeedClassifier<'_, '_> {
    pub(super) fn arithmetic(&mut self, change: &ValueChange, property: &Property) {
        let Some(old) = change.old.as_quantity().filter(|old| old.has_unit()) else { return };
        let new = change.new.as_ref().and_then(Value::as_quantity).filter(|new| new.dimension() == old.dimension());
        let dependents =
            self.reach.dependents().take(MOST_DEPENDENTS).filter(|need| *need < self.index.set.needs.len());
        for need in dependents.collect::<Vec<_>>() {
            let shares_a_word = property.has_key_word_in(need, &self.index.corpus);
            for passage in passages(self.index.needs[need]) {
                let mut quantities = passage.quantities();
                quantities.retain(|found| found.has_unit() && !found.is_tolerance);
                quantities.truncate(MOST_QUANTITIES);
                let reckoning =
                    Reckoning { change, old, new, property, passage: &passage, quantities: &quantities, shares_a_word };
                for found in &quantities {
                    let slow = reckoning.slow_period(found).map(|reason| (Rule::SlowPeriod, reason));
                    if let Some((rule, reason)) = slow.or_else(|| Some((Rule::DerivedValue, reckoning.derived(found)?)))
                    {
                        self.decide(need, Verdict::new(rule, reason, vec![passage.quote(found.span.clone())]));
                    }
                }
            }
        }
    }
}

/// One passage of a dependent, held against one change of a quantity.
struct Reckoning<'r> {
    change: &'r ValueChange,
    old: &'r Quantity,
    new: Option<&'r Quantity>,
    property: &'r Property,
    passage: &'r Passage<'r>,
    quantities: &'r [Quantity],
    shares_a_word: bool,
}

impl Reckoning<'_> {
    /// What watches for an event at a period longer than the new deadline cannot meet that deadline.
    fn slow_period(&self, found: &Quantity) -> Option<Reason> {
        let (old, new) = (self.old.magnitude(), self.new?.magnitude());
        let period = match found.dimension() {
            Dimension::TIME => found.magnitude(),
            Dimension::FREQUENCY => found.magnitude().recip(),
            _ => return None,
        };
        let is_deadline =
            self.old.dimension() == Dimension::TIME && !self.property.is_period() && !self.property.is_lower_limit();
        if !is_deadline || period <= new * (1.0 + 1e-9) || period > old * (1.0 + 1e-9) {
            return None;
        }
        let context = Context::around(&self.passage.text, &found.span, self.quantities);
        let sentence = &self.passage.text[sentence_around(&self.passage.text, &found.span)];

        let is_period = context.is_period() || found.dimension() == Dimension::FREQUENCY;
        (is_period && self.speaks_of_it(&context) && lexicon::speaks_of_watching(sentence)).then(|| {
            Reason::SlowPeriod {
                found: found.display(&self.passage.text),
                new: self.change.new.as_ref().map(|new| new.text.clone()).unwrap_or_default(),
            }
        })
    }

    fn speaks_of_it(&self, context: &Context) -> bool {
        context
            .weights
            .iter()
            .any(|(concept, weight)| *weight >= weight::SUBJECT && self.property.is_key_word(*concept))
    }

    fn derived(&self, found: &Quantity) -> Option<Reason> {
        let (text, old) = (&self.passage.text, self.change.old.text.clone());
        let (from, value) = (self.old.magnitude(), found.magnitude());
        let is = |magnitude: f64| (magnitude - from).abs() <= 1e-6 * from.abs();
        if found.states(self.old) || self.new.is_some_and(|new| found.states(new)) {
            return None;
        }
        let is_like = found.dimension() == self.old.dimension();
        let reciprocal = self.old.reciprocal().filter(|reciprocal| reciprocal.dimension() == found.dimension());
        if reciprocal.as_ref().is_some_and(|reciprocal| found.equals(reciprocal)) {
            return Some(Reason::Reciprocal { old });
        }
        // A value that the limit moves past, or that is close to it, may have been chosen to lie on one side of it.
        let to = self.new.map_or(from, Quantity::magnitude);
        let near = (from - CLOSE * from.abs()).min(to)..(from + CLOSE * from.abs()).max(to);
        if is_like
            && (self.shares_a_word && self.new.is_some() && near.contains(&value)
                || (value - from).abs() <= VERY_CLOSE * from.abs())
        {
            return Some(Reason::NearLimit { found: found.display(text), old });
        }
        let sentence = sentence_around(text, &found.span);
        let later = || {
            self.quantities
                .iter()
                .filter(|other| other.span.start > found.span.start && other.span.start < sentence.end)
        };
        let parts: Vec<&Quantity> = self
            .quantities
            .iter()
            .filter(|part| part.dimension() == found.dimension() && part.magnitude() < from)
            .collect();
        let is_factor = |other: &&Quantity| {
            other.dimension() != found.dimension()
                && [value * other.magnitude(), value / other.magnitude(), other.magnitude() / value].into_iter().any(is)
        };
        let times = value / reciprocal.as_ref().map_or(from, Quantity::magnitude);
        let (numbers, how) =
            if is_like && parts.len() > 1 && value < from && is(parts.iter().map(|part| part.magnitude()).sum()) {
                (parts, Arithmetic::Sum)
            } else if let Some(other) = later().find(is_factor) {
                (vec![found, other], Arithmetic::Product)
            } else if (is_like && self.old.dimension().is_budget() || reciprocal.is_some())
                && (2.0..=MOST_TIMES).contains(&times.round())
                && (times - times.round()).abs() < 1e-6
                && self.speaks_of_it(&Context::around(text, &found.span, self.quantities))
            {
                (vec![found], Arithmetic::Multiple(times.round() as u32))
            } else {
                return None;
            };
        Some(Reason::Derived {
            found: numbers.iter().map(|number| number.display(text)).collect::<Vec<_>>().join(" and "),
            old,
            how,
        })
    }
}
