//! Where a need and a place that is tied to it disagree, with no change in hand.
//!
//! An equal value is half of the evidence for a tie, and here it is missing. So a pair counts only if something else
//! stands in for it: the two once agreed, the need names the place, or every word of the place's name fits.
//!
//! A pair that never agreed is left out if the value meets the need's limit, range or tolerance, if the need is a test
//! case, or if only words tie two values that are more than 12 times apart.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::backward::AS_WELL;
use super::claim::{Claim, Fit};
use super::leads::Leads;
use super::statement::Statement;
use super::{Disagreement, MarkerTies, Strength};
use crate::impact::need_change::{Index, Quote, Reason, Rule, Verdict};
use crate::needs::{Need, NeedIndex};
use crate::source::search::lists;
use crate::syntax::holding::Holding;
use crate::syntax::spelling;
use crate::syntax::value::Quantity;
use crate::syntax::wording::words;

/// A need and the value of a place as they were together before some commit.
pub struct FormerPair<'p> {
    pub need: &'p Need,
    pub held: Quantity,
    /// `None` for the uncommitted change.
    pub until: Option<&'p str>,
}

/// A place, and the statement of one need that fits it best.
struct Pairing<'c> {
    place: usize,
    holding: &'c Holding,
    need: NeedIndex,
    /// Its position in the need.
    number: usize,
    statement: &'c Statement,
    fit: Fit,
    agrees: bool,
}

/// All that is tied today, whether it agrees or not.
pub struct Pairings<'c, 'a> {
    index: &'c Index<'a>,
    markers: &'c MarkerTies<'c>,
    /// Sorted by place.
    all: Vec<Pairing<'c>>,
    /// Positions in `all`, by need and statement.
    by_statement: FxHashMap<(NeedIndex, usize), Vec<usize>>,
}

/// The last time at which a pair agreed.
struct Agreement {
    until: Option<String>,
    /// The value of the need and that of the place.
    values: [Quantity; 2],
    is_strong: bool,
}

impl<'c, 'a> Pairings<'c, 'a> {
    pub fn new(index: &'c Index<'a>, leads: &'c Leads, places: &'c [Holding], markers: &'c MarkerTies) -> Self {
        let claims: Vec<Vec<OnceLock<Claim>>> =
            leads.statements.iter().map(|all| all.iter().map(|_| OnceLock::new()).collect()).collect();
        let pairing = |place: usize, need: NeedIndex| {
            let (holding, all) = (&places[place], &leads.statements[need]);
            let claim =
                |number: usize| claims[need][number].get_or_init(|| all[number].claim(index, index.needs[need]));
            let (number, fit, agrees) = best_statement(all, claim, holding, markers)?;
            if holding.enclosing().is_some_and(|symbol| symbol.is_test) {
                return None;
            }
            Some(Pairing { place, holding, need, number, statement: &all[number], fit, agrees })
        };
        let of_place =
            |place: usize| leads.needs_for(&places[place]).into_iter().filter_map(move |need| pairing(place, need));
        let all: Vec<Pairing> = (0..places.len()).into_par_iter().flat_map_iter(of_place).collect();
        let mut by_statement: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        all.iter()
            .enumerate()
            .for_each(|(at, pair)| by_statement.entry((pair.need, pair.number)).or_default().push(at));
        Self { index, markers, all, by_statement }
    }

    /// The pairs whose past may decide, each as its need and the position of its place.
    pub fn in_doubt(&self) -> impl Iterator<Item = (NeedIndex, usize)> {
        self.all.iter().filter(|pair| self.stands(pair, true)).map(|pair| (pair.need, pair.place))
    }

    /// Worst first. `past` gives the earlier states of a pair that is [in doubt](Self::in_doubt), newest first.
    pub fn disagreements<'p>(
        &self,
        past: impl Fn(NeedIndex, usize) -> Vec<FormerPair<'p>> + Sync,
    ) -> Vec<Disagreement<'a>> {
        let judge = |pair: &Pairing<'c>| {
            let agreement = past(pair.need, pair.place).iter().find_map(|former| self.agreement(pair, former));
            (agreement.is_some() || self.stands(pair, false)).then_some(agreement)
        };
        let judged: Vec<_> = self
            .all
            .par_iter()
            .filter(|pair| self.stands(pair, true))
            .filter_map(|pair| Some((pair, judge(pair)?)))
            .collect();
        let mut found = Vec::new();
        for of_place in judged.chunk_by(|a, b| a.0.place == b.0.place) {
            for (pair, agreement) in of_place {
                let mut rivals =
                    of_place.iter().filter(|(other, _)| other.need != pair.need && !self.are_linked(pair, other));
                if agreement.is_none()
                    && !pair.fit.is_named()
                    && rivals.clone().any(|(other, agreed)| agreed.is_some() || !fits_as_well(pair, other))
                {
                    continue;
                }
                let is_contested = pair.fit.strength < Strength::Fact
                    && rivals.any(|(other, agreed)| agreed.is_some() && fits_as_well(other, pair));
                let is_certain =
                    pair.fit.is_named() || agreement.as_ref().is_some_and(|agreed| agreed.is_strong && !is_contested);
                found.push(self.disagreement(pair, agreement.as_ref(), is_certain));
            }
        }
        found.sort_by_key(|found| (found.verdict.action(), found.position));
        found
    }

    /// Whether `pair` is a disagreement, given whether the two once agreed.
    fn stands(&self, pair: &Pairing, once_agreed: bool) -> bool {
        let is_tied = if once_agreed { may_be_tied(pair) } else { self.speaks_for_itself(pair) };
        !pair.agrees
            && is_tied
            && !pair.statement.is_trial_of(&pair.holding.around.name)
            && !self.has_other_need(pair, once_agreed)
            && !self.has_other_place(pair, once_agreed)
    }

    /// Whether the tie is enough with no history behind it.
    fn speaks_for_itself(&self, Pairing { holding, statement, fit, need, .. }: &Pairing) -> bool {
        // A test case probes values of its own.
        let is_test = words(&self.index.needs[*need].kind)
            .any(|(_, word)| lists("test tests testcase tc uat verification", word));
        if is_test || statement.is_no_claim() || statement.admits(holding, fit) {
            return false;
        }
        let Some(held) = holding.quantity.as_ref().filter(|_| !fit.is_named()) else { return true };
        let has_units = held.has_unit() && statement.quantity.has_unit();
        let is_tied = match fit.strength {
            Strength::Fact if holding.is_setting() => fit.is_spelled_out || has_units && fit.foreign == 0,
            Strength::Fact => fit.is_spelled_out && statement.is_measured_by(holding),
            Strength::Strong | Strength::Weak => {
                let is_enough = fit.echoes > 1 && fit.strength == Strength::Strong
                    || fit.echoes > 0 && statement.needs_one_word(holding);
                fit.is_spelled_out && is_enough && holding.is_setting()
            }
            Strength::None => false,
        };
        is_tied && !statement.is_aside() && statement.shares_unit(holding) && statement.is_near(held)
    }

    /// Whether the place agrees with a need that it may as well belong to.
    fn has_other_need(&self, pair: &Pairing, once_agreed: bool) -> bool {
        let of_place = &self.all[self.all.partition_point(|other| other.place < pair.place)..];
        let agreeing = || of_place.iter().take_while(|other| other.place == pair.place).filter(|other| other.agrees);
        // Where a need that is linked to this one agrees about the same thing, the two needs are at odds as well.
        let is_same_matter = |other: &Pairing| {
            self.are_linked(pair, other)
                && (once_agreed || other.fit.strength > Strength::Weak && pair.fit.score >= AS_WELL * other.fit.score)
        };
        !pair.fit.is_named() && !agreeing().any(is_same_matter) && agreeing().any(|other| fits_as_well(other, pair))
    }

    /// Whether the statement is about another place: one that fits better, or one that agrees and fits as well.
    fn has_other_place(&self, pair: &Pairing, once_agreed: bool) -> bool {
        /// A statement that fits more places than this tells none of them apart.
        const MOST_PLACES: usize = 100;
        let others = &self.by_statement[&(pair.need, pair.number)];
        let name = |pair: &Pairing| spelling::words(pair.holding.around.name.trim_start_matches("CONFIG_"));
        let takes_it = |other: &Pairing| {
            // An override under the same name has to follow its default.
            let is_override =
                name(other) == name(pair) && (other.holding.kind != pair.holding.kind || !says_more(other, pair));
            if once_agreed {
                let is_weak = !pair.fit.is_spelled_out && pair.fit.strength == Strength::Weak;
                !is_override
                    && (is_weak && other.agrees
                        || !fits_as_well(pair, other)
                            && (other.agrees || may_be_tied(other) && (is_weak || says_more(other, pair))))
            } else {
                let is_better = other.fit.rank() > pair.fit.rank() && !is_override && !pair.fit.is_named();
                other.holding.is_setting() && (is_better || !fits_as_well(pair, other))
                    || other.agrees && fits_as_well(other, pair)
            }
        };
        others.len() > MOST_PLACES && pair.fit.strength < Strength::Fact
            || others.iter().take(MOST_PLACES).any(|at| takes_it(&self.all[*at]))
    }

    fn are_linked(&self, one: &Pairing, other: &Pairing) -> bool {
        self.index.graph.edges(one.need).any(|edge| edge.other == other.need)
    }

    fn agreement(&self, pair: &Pairing, former: &FormerPair) -> Option<Agreement> {
        let all = Statement::all(former.need);
        let stated = all.iter().filter(|statement| statement.is_held_by(&former.held) && !statement.is_no_claim());
        let holding = Holding { quantity: Some(former.held.clone()), ..pair.holding.clone() };
        // A value that the need still has elsewhere is not the one that has become this statement.
        let today = Statement::all(self.index.needs[pair.need]);
        let is_forerunner = |old: &&Statement| {
            let count =
                |statements: &[Statement]| statements.iter().filter(|other| other.value.same_as(&old.value)).count();
            old.value.same_as(&pair.statement.value)
                || count(&today) < count(&all) && old.quantity.dimension() == pair.statement.quantity.dimension()
        };
        stated.filter(is_forerunner).find_map(|old| {
            let claim = old.claim(self.index, former.need);
            let fit = old
                .fit(&claim, &all, &holding, self.markers)
                .filter(|fit| fit.strength >= pair.fit.strength || fit.is_spelled_out)?;
            if old.is_aside() && !fit.is_named() {
                return None;
            }
            let is_strong = fit.is_spelled_out
                || claim.fit(&holding, self.markers).is_some_and(|fit| fit.strength > Strength::Weak);
            Some(Agreement {
                until: former.until.map(str::to_owned),
                values: [old.quantity.clone(), former.held.clone()],
                is_strong,
            })
        })
    }

    fn disagreement(&self, pair: &Pairing, agreement: Option<&Agreement>, is_certain: bool) -> Disagreement<'a> {
        let Pairing { holding, statement, fit, .. } = pair;
        let read = |held: &Quantity| match agreement {
            Some(Agreement { values: [stated, then], .. }) => held.scaled_as(then, stated),
            None => statement.read(held),
        };
        let restated =
            holding.quantity.as_ref().and_then(|held| statement.value.restated(&statement.quantity, &read(held)));
        let (span, symbol) = (&holding.span, Some(holding.around.name.clone()).filter(|name| !name.is_empty()));
        let (stated, actual) = (statement.value.text.clone(), holding.display());
        let reason = Reason::Drifted {
            stated: stated.clone(),
            actual: restated.clone().unwrap_or_else(|| actual.clone()),
            symbol: symbol.clone(),
            tie: fit.ties.first().cloned(),
            agreed_until: agreement.map(|agreed| agreed.until.clone()),
        };
        let rule = if is_certain { Rule::Disagrees } else { Rule::MayDisagree };
        let quotes = vec![Quote::line(span.quote(), span.text()), statement.quote.clone()];
        Disagreement {
            position: pair.need,
            need: self.index.needs[pair.need],
            file: span.path().to_owned(),
            line: span.line(),
            symbol,
            stated,
            actual,
            restated,
            ties: fit.ties.clone(),
            verdict: Verdict {
                is_unsure: is_certain && fit.strength < Strength::Fact,
                ..Verdict::new(rule, reason, quotes)
            },
        }
    }
}

/// Which of the statements of one need `holding` is about, how well it fits, and whether the need states its value.
fn best_statement<'c, 'a: 'c>(
    all: &[Statement],
    claim: impl Fn(usize) -> &'c Claim<'a>,
    holding: &Holding,
    markers: &MarkerTies,
) -> Option<(usize, Fit, bool)> {
    let held = holding.quantity.as_ref()?;
    let fits = all
        .iter()
        .enumerate()
        .filter_map(|(number, statement)| Some((number, statement.fit(claim(number), all, holding, markers)?)));
    let key = |(number, fit): &(usize, Fit)| {
        let statement = &all[*number];
        let is_apt = !statement.is_aside() && statement.shares_unit(holding);
        (statement.is_held_by(held) && (is_apt || fit.is_named()), fit.is_named(), is_apt, fit.strength)
    };
    let (number, fit) = fits.min_by(|a, b| key(b).cmp(&key(a)).then(b.1.score.total_cmp(&a.1.score)))?;
    let states_it = |other: &Statement| other.is_held_by(held) && other.shares_unit(holding) && !other.is_aside();
    let agrees = all[number].is_held_by(held);
    (agrees || fit.is_named() || !all.iter().any(states_it)).then_some((number, fit, agrees))
}

/// Whether the tie is enough if the two once agreed.
fn may_be_tied(Pairing { holding, statement, fit, .. }: &Pairing) -> bool {
    let is_measured = statement.is_measured_by(holding);
    let is_tied = match fit.strength {
        Strength::Fact => fit.is_spelled_out || holding.is_setting() || is_measured,
        Strength::Strong | Strength::Weak if !fit.is_spelled_out => {
            (fit.echoes > 1 && fit.strength == Strength::Strong || fit.echoes > 0 && fit.foreign == 1 && is_measured)
                && holding.is_setting()
        }
        // Any function has had a small number at some time.
        _ => {
            fit.is_spelled_out
                && (holding.is_setting() || is_measured || fit.echoes > 1 && statement.quantity.number.abs() >= 10.0)
        }
    };
    fit.is_named() || is_tied && !statement.is_aside()
}

/// Whether `one` shares all the telling words that `other` does, and more.
fn says_more(one: &Pairing, other: &Pairing) -> bool {
    let (more, fewer) = (&one.fit.telling, &other.fit.telling);
    more.len() > fewer.len() && fewer.iter().all(|word| more.contains(word)) && one.fit.score > other.fit.score
}

/// A name goes before any other fact, and a fact before any wording.
fn fits_as_well(one: &Pairing, other: &Pairing) -> bool {
    let class = |pair: &Pairing| (pair.fit.is_named(), pair.fit.strength == Strength::Fact);
    let is_near = one.fit.score >= other.fit.score - (1.0 - AS_WELL) * other.fit.score.abs();
    class(one) > class(other) || class(one) == class(other) && is_near && !says_more(other, one)
}
