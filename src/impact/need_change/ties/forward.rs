//! From a value that changes in a need to the places that hold it.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::claim::{Claim, Fit};
use super::{MarkerTies, Place, Strength, Tie};
use crate::impact::need_change::property::Property;
use crate::impact::need_change::{Assessment, Index, Quote, Reason, Rule, ValueChange, Verdict};
use crate::needs::{Name, Need};
use crate::source::search::has_word;
use crate::syntax::holding::{Handling, Holding, PlaceKind};
use crate::syntax::spelling;

/// A place that fits by wording alone must be updated only if it has this share of the best score.
const SHARE_OF_BEST: f32 = 0.7;
/// A need that fits a place this many times better takes it away from the target.
const OUTBID: f32 = 1.3;
/// For one value, this many places with a strong tie are listed for review, in code and in prose each, and this many weak ones.
const MOST_STRONG: usize = 8;
const MOST_WEAK: usize = 4;

struct TiedHolding<'h> {
    holding: &'h Holding,
    fit: Fit,
    /// Another need that fits as well.
    rival: Option<Name>,
    is_certain: bool,
}

impl<'a> Index<'a> {
    /// Adds the places to `assessment`. `holdings` has, for each of its values, what may be the old one, sorted by
    /// file, and those among them that it weighs.
    pub fn add_places(
        &self,
        assessment: &mut Assessment<'a>,
        holdings: &[(&[Holding], Vec<&Holding>)],
        markers: &MarkerTies,
    ) {
        let (mut places, mut taken) = (Vec::new(), FxHashSet::default());
        let wrong_code = assessment.code.iter().filter(|item| item.verdict.rule <= Rule::DroppedValue);
        taken.extend(
            wrong_code
                .flat_map(|item| &item.verdict.quotes)
                .map(|quote| (quote.evidence.file.clone(), quote.evidence.line)),
        );
        for ((change, property), (all, holdings)) in
            assessment.subject.change.values.iter().zip(&assessment.properties).zip(holdings)
        {
            assessment.left_to_others += all.len() - holdings.len();
            if holdings.is_empty() {
                continue;
            }
            let mut tied = self.tied(assessment, change, property, (holdings, holdings.len() == all.len()), markers);
            settle(&mut tied);
            tied.sort_by_key(|tied| {
                (!tied.is_certain, tied.holding.kind == PlaceKind::Prose, tied.is_certain.then_some(tied.holding.kind))
            });
            let (mut in_code, mut in_prose, mut weak) = (0, 0, 0);
            for tied in tied.iter().filter(|tied| !change.is_dropped || tied.fit.strength > Strength::Weak) {
                let (listed, most) = match (tied.fit.strength, tied.holding.kind) {
                    (Strength::Weak, _) => (&mut weak, MOST_WEAK),
                    (_, PlaceKind::Prose) => (&mut in_prose, MOST_STRONG),
                    _ => (&mut in_code, MOST_STRONG),
                };
                let span = &tied.holding.span;
                if (tied.is_certain || *listed < most) && !taken.contains(&(span.path().to_owned(), span.line())) {
                    *listed += usize::from(!tied.is_certain);
                    let place = place(tied, change, all);
                    taken.extend(place.verdict.quotes.iter().map(|quote| (place.file.clone(), quote.evidence.line)));
                    places.push(place);
                }
            }
        }
        places.sort_by_key(|place| place.verdict.action());
        // A line that a place has judged by its own name needs no second row as marked code.
        let placed: FxHashSet<_> = places.iter().map(|place| (&place.file, place.line)).collect();
        let is_placed = |quote: &Quote| placed.contains(&(&quote.evidence.file, quote.evidence.line));
        assessment
            .code
            .retain(|item| item.verdict.rule != Rule::SameValueElsewhere || !item.verdict.quotes.iter().all(is_placed));
        assessment.places.extend(places);
    }

    /// What the target and the needs that must follow it say about the old value.
    pub(super) fn claims(
        &self,
        assessment: &Assessment<'a>,
        change: &ValueChange,
        property: &Property,
    ) -> Vec<Claim<'a>> {
        const MOST_NEEDS: usize = 8;
        let mut claims = vec![Claim::new(self, assessment.subject.before, &change.old, property.context().clone())];
        let following =
            assessment.needs.iter().filter(|item| item.verdict.rule == Rule::OldValue && !item.verdict.is_unsure);
        for item in following.take(MOST_NEEDS) {
            let is_quoted = |quote: &Quote| item.verdict.quotes.iter().any(|quoted| quoted.evidence == quote.evidence);
            claims.extend(
                Claim::all(self, item.need, &change.old)
                    .into_iter()
                    .filter(|(_, quote)| is_quoted(quote))
                    .map(|(claim, _)| claim),
            );
        }
        claims
    }

    /// The holdings that fit the change and no other need clearly better, the best first.
    fn tied<'h>(
        &self,
        assessment: &Assessment<'a>,
        change: &ValueChange,
        property: &Property,
        (holdings, is_all): (&[&'h Holding], bool),
        markers: &MarkerTies,
    ) -> Vec<TiedHolding<'h>> {
        const MOST_CONTESTED: usize = 200;
        let claims = self.claims(assessment, change, property);
        let fitted = |holding| {
            Some(TiedHolding { holding, fit: best_fit(&claims, holding, markers)?, rival: None, is_certain: false })
        };
        let mut tied: Vec<TiedHolding> = holdings.par_iter().copied().filter_map(fitted).collect();
        // A neighbour of the target that has the value may mean the same, and so may a place that names this neighbour.
        let neighbours =
            assessment.needs.iter().filter(|item| item.distance == 1 && item.verdict.rule == Rule::SameValueElsewhere);
        let neighbours: Vec<&Name> = neighbours.map(|item| &item.need.id).collect();
        for tied in tied.iter_mut().filter(|tied| tied.fit.strength < Strength::Strong) {
            if let Some(id) = neighbours.iter().find(|id| has_word(&tied.holding.around.outer, id)) {
                (tied.fit.strength, tied.fit.ties, tied.rival) =
                    (Strength::Weak, vec![Tie::NamesNeed { id: (*id).clone() }], Some((*id).clone()));
            }
        }
        let is_found = assessment.code.iter().any(|item| item.verdict.rule == Rule::CodeOldValue);
        tie_by_rarity(&mut tied, is_found || !is_all);
        tied.retain(|tied| {
            tied.fit.strength > Strength::None
                || tied.fit.foreign == 0 && spelling::is_distinctive(&tied.holding.around.name)
        });
        tied.sort_by(|a, b| b.fit.rank().total_cmp(&a.fit.rank()));
        let agreeing = assessment.flagged().filter(|item| {
            matches!(item.verdict.rule, Rule::OldValue | Rule::OldValueNoPath | Rule::NewValue | Rule::DroppedValue)
        });
        let agreeing: FxHashSet<&Name> =
            agreeing.map(|item| &item.need.id).chain([&assessment.subject.need.id]).collect();
        let mut others = if tied.is_empty() { Vec::new() } else { self.may_state(&change.old) };
        others.retain(|need| !agreeing.contains(&self.needs[*need].id));
        tied.par_iter_mut().take(MOST_CONTESTED).filter(|tied| tied.rival.is_none()).for_each(|tied| {
            let rivals = self.claimants(tied.holding, &others).into_iter().map(|need| self.needs[need]);
            let fit_of = |need: &'a Need| {
                let claims: Vec<Claim> =
                    Claim::all(self, need, &change.old).into_iter().map(|(claim, _)| claim).collect();
                Some((need, best_fit(&claims, tied.holding, markers)?)).filter(|(_, fit)| fit.strength > Strength::Weak)
            };
            let Some((need, best)) = rivals.filter_map(fit_of).max_by(|a, b| a.1.rank().total_cmp(&b.1.rank())) else {
                return;
            };
            if best.rank() > tied.fit.rank() * OUTBID {
                (tied.fit.strength, tied.rival) = (Strength::None, Some(need.id.clone()));
            } else if best.rank() >= tied.fit.rank() && tied.fit.strength < Strength::Fact {
                tied.rival = Some(need.id.clone());
            }
        });
        tied
    }
}

pub(super) fn best_fit(claims: &[Claim], holding: &Holding, markers: &MarkerTies) -> Option<Fit> {
    if let [only] = claims {
        return only.fit(holding, markers);
    }
    let fits: Vec<Fit> = claims.iter().rev().filter_map(|claim| claim.fit(holding, markers)).collect();
    let telling = fits.iter().flat_map(|fit| &fit.telling).copied().collect();
    Some(Fit {
        telling,
        ..fits.into_iter().max_by(|a, b| a.strength.cmp(&b.strength).then(a.score.total_cmp(&b.score)))?
    })
}

/// Where nothing else shows which definition holds a value, and only a few do, each of them may be the one.
fn tie_by_rarity(tied: &mut [TiedHolding], is_found: bool) {
    const FEW: usize = 3;
    let mut in_code: Vec<&mut TiedHolding> =
        tied.iter_mut().filter(|tied| tied.holding.kind <= PlaceKind::Config).collect();
    if !is_found && in_code.len() <= FEW && in_code.iter().all(|tied| tied.fit.strength == Strength::None) {
        in_code.retain(|tied| tied.holding.around.handling == Handling::Defines);
        for tied in in_code {
            (tied.fit.strength, tied.fit.ties) = (Strength::Weak, vec![Tie::RareValue]);
        }
    }
}

/// Decides which places must be updated, and ties to them those that have the same name. Drops what has no tie.
fn settle(tied: &mut Vec<TiedHolding>) {
    let is_code = |tied: &&TiedHolding| tied.holding.kind <= PlaceKind::Config && tied.fit.strength >= Strength::Strong;
    let best = tied.iter().filter(is_code).map(|tied| tied.fit.score).fold(0.0, f32::max);
    for tied in tied.iter_mut() {
        let is_clear =
            tied.rival.is_none() && tied.holding.kind != PlaceKind::Prose && tied.fit.score >= best * SHARE_OF_BEST;
        tied.is_certain = tied.fit.strength == Strength::Fact || tied.fit.strength == Strength::Strong && is_clear;
    }
    let defines = |tied: &&TiedHolding| {
        tied.is_certain
            && tied.holding.around.handling == Handling::Defines
            && spelling::is_distinctive(&tied.holding.around.name)
    };
    let sources: Vec<(&Holding, Fit)> =
        tied.iter().filter(is_code).filter(defines).map(|tied| (tied.holding, tied.fit.clone())).collect();
    for tied in tied
        .iter_mut()
        .filter(|tied| !tied.is_certain && tied.rival.is_none() && tied.holding.around.handling != Handling::Calculates)
    {
        let Some((source, fit)) = sources.iter().find(|(source, _)| has_name(tied.holding, &source.around.name)) else {
            continue;
        };
        let is_part = |concept: &&_| {
            !crate::syntax::wording::words(&source.around.name)
                .any(|(_, word)| crate::impact::need_change::lexicon::concept(word) == Some(**concept))
        };
        // Two components may each have a `STACK_SIZE`, and then only the words around the name tell them apart.
        let mut parts = fit.telling.iter().filter(is_part).peekable();
        tied.is_certain = parts.peek().is_none()
            || parts.any(|part| tied.fit.telling.contains(part))
            || fit.strength == Strength::Fact && tied.holding.kind != PlaceKind::Constant;
        tied.fit.strength = if tied.is_certain { Strength::Fact } else { tied.fit.strength.max(Strength::Weak) };
        tied.fit
            .ties
            .insert(0, Tie::SameName { name: source.around.name.clone(), file: source.span.path().to_owned() });
    }
    // A test that only sets the value up goes on passing, and may have chosen it freely.
    for tied in tied
        .iter_mut()
        .filter(|tied| tied.holding.kind == PlaceKind::Test && tied.holding.around.handling != Handling::Checks)
    {
        tied.is_certain &= matches!(tied.fit.ties.first(), Some(Tie::NamesNeed { .. } | Tie::Marker { .. }));
    }
    tied.retain(|tied| tied.fit.strength > Strength::None);
}

/// Whether `holding` sets or quotes `name`, in any case and under any prefix: `CONFIG_PURGE_MS` for `purge_ms`.
fn has_name(holding: &Holding, name: &str) -> bool {
    let own = spelling::words(holding.around.name.strip_prefix("CONFIG_").unwrap_or(&holding.around.name));
    own == spelling::words(name) || holding.around.in_label.is_some() && has_word(holding.span.line_text(), name)
}

fn place(tied: &TiedHolding, change: &ValueChange, all: &[Holding]) -> Place {
    let Holding { span, kind, around, .. } = tied.holding;
    // The comment on the line, and the one above it, have to follow if they repeat the value.
    let repeats = |other: &&Holding| {
        let is_same =
            other.quantity.as_ref().zip(change.old.as_quantity()).is_none_or(|(found, old)| found.states(old));
        let is_near = other.span.line() == span.line() || around.comment_lines.contains(&other.span.line());
        is_near
            && other.span.bytes != span.bytes
            && other.kind == PlaceKind::Prose
            && *kind != PlaceKind::Prose
            && is_same
    };
    let first = around.comment_lines.clone().next().unwrap_or(u32::MAX).min(span.line());
    let near = all[all.partition_point(|other| (other.span.path(), other.span.line()) < (span.path(), first))..].iter();
    let near = near.take_while(|other| {
        other.span.path() == span.path() && other.span.line() <= span.line().max(around.comment_lines.end)
    });
    let quotes =
        [tied.holding].into_iter().chain(near.filter(repeats)).map(|holding| Quote::of_holding(holding, change));
    let rule = if tied.is_certain && !change.is_dropped { Rule::TiedOldValue } else { Rule::TiedPlace };
    let reason =
        Reason::Tied { old: change.old.text.clone(), tie: tied.fit.ties.first().cloned(), rival: tied.rival.clone() };
    let is_unsure = tied.fit.strength < if tied.is_certain { Strength::Fact } else { Strength::Strong };
    Place {
        file: span.path().to_owned(),
        line: span.line(),
        symbol: Some(around.name.clone()).filter(|name| !name.is_empty()),
        kind: *kind,
        strength: tied.fit.strength,
        ties: tied.fit.ties.clone(),
        verdict: Verdict { is_unsure, ..Verdict::new(rule, reason, Quote::merged(quotes)) },
    }
}
