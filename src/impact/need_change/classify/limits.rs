//! The rules for the needs that break a limit down into shares.
//!
//! `share-of-limit` needs a target that states one quantity of that kind, a new value below the old, and a smaller
//! quantity in the item, of at least 0.5% of the limit. It does not apply to lower limits (*at least*), to tests, to an
//! item that repeats the target with a value within the new limit, or to what does not add up: temperature, pressure,
//! speed, acceleration, frequency, and an accuracy or resolution. It cannot tell whether the quantity is really a
//! share, so its confidence is medium.

use super::NeedClassifier;
use crate::impact::need_change::context::{Closeness, Context};
use crate::impact::need_change::passage::passages;
use crate::impact::need_change::property::Property;
use crate::impact::need_change::walk::Grade;
use crate::impact::need_change::{Quote, Reason, Rule, ValueChange, Verdict};
use crate::needs::{Need, NeedIndex};
use crate::syntax::value::Quantity;

/// Less than this part of a limit is not worth budgeting, and most likely about something else.
const SMALLEST_SHARE: f64 = 0.005;
/// So much in common with the target, and no word of its own, and a sentence says what the target says.
const RESTATES: f32 = 1.5;
impl NeedClassifier<'_, '_> {
    pub(super) fn shares_of_limit(&mut self, change: &ValueChange, property: &Property) {
        let (Some(old), Some(new)) = (change.old.as_quantity(), &change.new) else { return };
        let Some(limit) = new.as_quantity() else { return };
        let is_tightened = is_like(limit, old) && limit.magnitude() < old.magnitude() && !property.is_lower_limit();
        let mut in_target = passages(self.subject.before).flat_map(|passage| passage.quantities());
        if !is_tightened
            || !old.dimension().is_budget()
            || in_target.any(|stated| is_like(&stated, old) && !stated.states(old) && !stated.states(limit))
        {
            return;
        }
        for need in self.refinements() {
            if self.verdicts.get(&need).is_some_and(|verdict| verdict.rule == Rule::NewValue) {
                continue;
            }
            let shares = shares_in(self.index.needs[need], old, limit, property);
            let Some(share) = shares.into_iter().min_by_key(|share| !share.is_above) else {
                continue;
            };
            let rule = if share.is_above { Rule::AboveLimit } else { Rule::ShareOfLimit };
            let exceeded = share.is_above.then(|| new.text.clone());
            let reason = Reason::ShareOfLimit { share: share.text, old: change.old.text.clone(), exceeded };
            self.decide(need, Verdict::new(rule, reason, vec![share.quote]));
        }
    }

    /// The needs that break the target down. A test's other times are its set-up, not a share of the limit.
    fn refinements(&self) -> Vec<NeedIndex> {
        let verifies = |name: &str| ["test", "verif", "valid"].iter().any(|word| name.to_lowercase().contains(word));
        let edges =
            self.target_edges(Grade::CarriesImpact).into_iter().filter(|edge| edge.other < self.index.set.needs.len());
        let edges = edges.filter(|edge| {
            !verifies(&self.index.graph.link_types[edge.link_type]) && !verifies(&self.index.needs[edge.other].kind)
        });
        edges.map(|edge| edge.other).collect()
    }
}

struct Share {
    text: String,
    quote: Quote,
    /// It alone is more than the new limit.
    is_above: bool,
}

fn is_like(quantity: &Quantity, old: &Quantity) -> bool {
    quantity.dimension() == old.dimension() && !quantity.is_tolerance
}

fn shares_in(need: &Need, old: &Quantity, limit: &Quantity, property: &Property) -> Vec<Share> {
    const MOST: usize = 50;
    let sizes = SMALLEST_SHARE * old.magnitude()..old.magnitude();
    let mut shares = Vec::new();
    for passage in passages(need) {
        let quantities = passage.quantities();
        let is_smaller =
            |found: &&Quantity| is_like(found, old) && sizes.contains(&found.magnitude()) && !found.states(old);
        for found in quantities.iter().filter(is_smaller).take(MOST) {
            let context = Context::around(&passage.text, &found.span, &quantities);
            let is_above = found.magnitude() > limit.magnitude() && !found.states(limit);
            // A sensor's resolution is no part of the limit that it measures.
            let adds_up = property.is_precision() || !context.is_precision;
            // It may also set the whole property a stricter limit of its own.
            let fit = property.fit(&context, Closeness::Far);
            if adds_up && (is_above || !(fit.is_familiar && fit.clash.is_none() && fit.shared >= RESTATES)) {
                shares.push(Share {
                    text: found.display(&passage.text),
                    quote: passage.quote(found.span.clone()),
                    is_above,
                });
            }
        }
    }
    shares
}
