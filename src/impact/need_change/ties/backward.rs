//! From a value in code or configuration to the needs that state it.

use super::claim::{Claim, Fit};
use super::forward::best_fit;
use super::{MarkerTies, Place, Strength, Tie, claim};
use crate::impact::need_change::passage::passages;
use crate::impact::need_change::{Assessment, Index, NeedChange, Quote, Reason, Rule, Target, Verdict};
use crate::needs::{Need, NeedIndex};
use crate::syntax::holding::{Holding, PlaceKind};
use crate::syntax::value::{Quantity, Value, is_address};
use crate::syntax::wording::term;
use crate::workspace::ValueEdit;

/// A need with this share of the best score fits a place as well as the best one.
pub(super) const AS_WELL: f32 = 0.85;
const MOST_WEAK: usize = 2;

/// A need that states the value of a place.
pub struct Served<'a> {
    pub position: NeedIndex,
    pub need: &'a Need,
    /// As the need has it.
    pub value: Value,
    /// As the place has it, unless it is a name.
    pub held: Option<Quantity>,
    /// No need that it has nothing to do with fits the place as well.
    pub is_certain: bool,
    quote: Quote,
    fit: Fit,
}

/// A place, and a need that states another value for it.
pub struct Disagreement<'a> {
    pub position: NeedIndex,
    pub need: &'a Need,
    pub file: String,
    pub line: u32,
    pub symbol: Option<String>,
    /// The value in the need, and the one that the place has now.
    pub stated: String,
    pub actual: String,
    /// What the need would have to state, if that can be written in its unit.
    pub restated: Option<String>,
    pub ties: Vec<Tie>,
    pub verdict: Verdict,
}

impl<'a> Disagreement<'a> {
    /// The change to the need that would make it agree with the place.
    pub fn remedy(&self) -> Option<Target<'a>> {
        let restated =
            self.restated.as_deref().filter(|_| self.verdict.is_open() && self.verdict.rule == Rule::Disagrees)?;
        let change = NeedChange::new(None, Some(&self.stated), Some(restated), None, self.need);
        Some(Target { position: self.position, need: self.need, before: self.need, change })
    }
}

impl<'a> Index<'a> {
    /// The needs that state the value of `holding` about the same thing, the best first.
    pub fn served_by(&self, holding: &Holding, markers: &MarkerTies) -> Vec<Served<'a>> {
        let mut served: Vec<Served> = Vec::new();
        for position in self.claimants(holding, &self.may_state_that_of(holding)) {
            let need = self.needs[position];
            let claims = values_of(need, holding).into_iter().flat_map(|value| Claim::all(self, need, &value));
            let fitted = claims.filter_map(|(claim, quote)| {
                let fit = claim.fit(holding, markers).filter(|fit| fit.strength > Strength::None)?;
                Some(Served {
                    position,
                    need,
                    value: claim.value,
                    held: holding.quantity.clone(),
                    is_certain: false,
                    quote,
                    fit,
                })
            });
            served.extend(fitted.min_by(|a, b| b.fit.rank().total_cmp(&a.fit.rank())));
        }
        served.sort_by(|a, b| b.fit.strength.cmp(&a.fit.strength).then(b.fit.score.total_cmp(&a.fit.score)));
        let Some((best, rank)) = served.first().map(|best| (best.position, best.fit.rank())) else { return served };
        let near: Vec<NeedIndex> = self.graph.edges(best).map(|edge| edge.other).chain([best]).collect();
        let is_contested = served.iter().any(|other| {
            !near.contains(&other.position) && other.fit.rank() >= rank * AS_WELL && other.fit.strength > Strength::Weak
        });
        for need in &mut served {
            need.is_certain = need.fit.strength == Strength::Fact
                || need.fit.strength == Strength::Strong && near.contains(&need.position) && !is_contested;
        }
        let has_owner = served[0].fit.strength > Strength::Weak;
        served.retain(|need| need.fit.strength > Strength::Weak || !has_owner || near.contains(&need.position));
        served.truncate(served.partition_point(|need| need.fit.strength > Strength::Weak) + MOST_WEAK);
        served
    }

    /// The needs that still state what `edit` replaced.
    pub fn disagreements(&self, edit: &ValueEdit, markers: &MarkerTies) -> Vec<Disagreement<'a>> {
        let (span, name) = (&edit.new.span, &edit.new.around.name);
        // The place is judged as it is now, with the value that it had.
        let holding = Holding { quantity: edit.old.quantity.clone(), text: edit.old.text.clone(), ..edit.new.clone() };
        let disagreement = |served: Served<'a>| {
            let restated = match edit.old.quantity.as_ref().zip(edit.new.quantity.as_ref()) {
                Some((held, now)) => served.value.restated(held, now),
                None => Some(edit.new.text.clone()),
            };
            let (stated, actual) = (served.value.text, edit.new.display());
            // A test may probe any value, and what it expects is the code's affair first.
            let is_certain = served.is_certain && edit.new.kind != PlaceKind::Test;
            let rule = if is_certain { Rule::Disagrees } else { Rule::MayDisagree };
            let symbol = Some(name.clone()).filter(|name| !name.is_empty());
            let reason = Reason::Disagrees {
                stated: stated.clone(),
                actual: restated.clone().unwrap_or_else(|| actual.clone()),
                symbol: symbol.clone(),
                tie: served.fit.ties.first().cloned(),
            };
            let is_unsure = served.fit.strength < if is_certain { Strength::Fact } else { Strength::Strong };
            let quotes = vec![Quote::line(span.quote(), span.text()), served.quote];
            let verdict = Verdict { is_unsure, ..Verdict::new(rule, reason, quotes) };
            Disagreement {
                position: served.position,
                restated,
                need: served.need,
                file: span.path().to_owned(),
                line: span.line(),
                symbol,
                stated,
                actual,
                ties: served.fit.ties,
                verdict,
            }
        };
        let least = if edit.new.kind == PlaceKind::Test { Strength::Fact } else { Strength::Weak };
        self.served_by(&holding, markers)
            .into_iter()
            .filter(|served| served.fit.strength >= least)
            .map(disagreement)
            .collect()
    }

    /// Adds the tied places that a branch changed along with the target, but to another value.
    pub fn add_wrong_places(&self, assessment: &mut Assessment<'a>, edits: &[ValueEdit], markers: &MarkerTies) {
        let mut wrong = Vec::new();
        for (change, property) in assessment.subject.change.values.iter().zip(&assessment.properties) {
            let Some(new) = change.new.as_ref().filter(|_| !edits.is_empty()) else { continue };
            let claims = std::cell::LazyCell::new(|| self.claims(assessment, change, property));
            for ValueEdit { old, new: now } in edits.iter().filter(|edit| edit.new.kind != PlaceKind::Test) {
                let actual = now
                    .quantity
                    .as_ref()
                    .zip(old.quantity.as_ref())
                    .zip(change.old.as_quantity())
                    .map(|((now, held), stated)| now.scaled_as(held, stated));
                if claim::equals(&change.old, old).is_none()
                    || actual.map_or_else(|| now.text == new.text, |actual| property.admits(&actual, new))
                {
                    continue;
                }
                let holding = Holding { quantity: old.quantity.clone(), text: old.text.clone(), ..now.clone() };
                let Some(fit) = best_fit(&claims, &holding, markers).filter(|fit| fit.strength >= Strength::Strong)
                else {
                    continue;
                };
                let owners = self.served_by(&holding, markers);
                if owners.iter().any(|other| {
                    other.fit.rank() > fit.rank() && claims.iter().all(|claim| claim.need.id != other.need.id)
                }) {
                    continue;
                }
                let reason = Reason::WrongNewValue { actual: now.display(), new: new.text.clone() };
                let verdict =
                    Verdict::new(Rule::WrongNewValue, reason, vec![Quote::line(now.span.quote(), now.span.text())]);
                let symbol = Some(now.around.name.clone()).filter(|name| !name.is_empty());
                let (file, line) = (now.span.path().to_owned(), now.span.line());
                wrong.push(Place {
                    file,
                    line,
                    symbol,
                    kind: now.kind,
                    strength: fit.strength,
                    ties: fit.ties,
                    verdict,
                });
            }
        }
        assessment.places.splice(0..0, wrong.into_iter().rev());
    }

    /// The needs that may state the value of `holding`, in order.
    fn may_state_that_of(&self, holding: &Holding) -> Vec<NeedIndex> {
        let Some(found) = &holding.quantity else {
            return Value::name(&holding.text).map(|name| self.may_state(&name)).unwrap_or_default();
        };
        let mut needs = self.may_state(&Value::quantity("", found.without_place()));
        if !found.has_unit() {
            needs.extend(self.stating_in_any_unit(found));
            needs.extend(self.corpus.holders(term(&found.number.abs().to_string())));
        }
        crate::source::text::sorted(needs)
    }
}

/// The distinct values of `need` that `holding` could be.
fn values_of(need: &Need, holding: &Holding) -> Vec<Value> {
    let Some(found) = &holding.quantity else {
        return Vec::from_iter(
            Value::name(&holding.text).filter(|name| is_address(&name.text) || name.is_distinctive()),
        );
    };
    let mut values: Vec<Value> = Vec::new();
    for passage in passages(need) {
        for stated in
            passage.quantities().into_iter().filter(|stated| found.states(stated) || stated.could_be_written_as(found))
        {
            let value = Value::quantity(&passage.text, stated);
            if !values.iter().any(|known| known.same_as(&value)) {
                values.push(value);
            }
        }
    }
    values
}
