//! Where many targets change one value, a line that holds it is weighed against the few that have most of its words.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::claim::MOST_CLAIMANTS;
use crate::impact::need_change::index::wording_of;
use crate::impact::need_change::lexicon::concept;
use crate::impact::need_change::{Assessment, Rule};
use crate::source::text;
use crate::syntax::holding::Holding;
use crate::syntax::wording::{Term, term, words};

/// With fewer targets or fewer lines than this, each target weighs each line.
const MANY: usize = 17;

/// For each of `assessments`, those of `holdings` that it weighs, in order. A line that `is_signed` may be settled for
/// some targets and open for others, so each weighs it.
pub fn shares<'h>(
    assessments: &[&Assessment],
    holdings: &'h [Holding],
    is_signed: impl Fn(&Holding) -> bool + Sync,
) -> Vec<Vec<&'h Holding>> {
    if assessments.len().min(holdings.len()) < MANY {
        return vec![Vec::from_iter(holdings); assessments.len()];
    }
    let mut holders: FxHashMap<Term, Vec<usize>> = FxHashMap::default();
    for (position, terms) in
        assessments.par_iter().map(|assessment| vocabulary(assessment)).collect::<Vec<_>>().into_iter().enumerate()
    {
        terms.into_iter().for_each(|term| holders.entry(term).or_default().push(position));
    }
    let claimants = |holding: &Holding| {
        let (around, span) = (&holding.around, &holding.span);
        let texts = [span.line_text(), &around.label, &around.comment, &around.parent, &around.outer, span.path()];
        let mut ranked = Vec::from_iter((0..assessments.len()).map(|position| (0.0, position)));
        // A word that all targets have tells none from another.
        for holders in text::sorted(texts.into_iter().flat_map(terms))
            .iter()
            .filter_map(|term| holders.get(term))
            .filter(|holders| holders.len() < assessments.len())
        {
            let rarity = (holders.len() as f32).sqrt().recip();
            holders.iter().for_each(|position| ranked[*position].0 += rarity);
        }
        if !is_signed(holding) {
            ranked
                .select_nth_unstable_by(MOST_CLAIMANTS, |a: &(f32, usize), b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            ranked.truncate(MOST_CLAIMANTS);
        }
        Vec::from_iter(ranked.iter().map(|(_, position)| *position))
    };
    let mut shares = vec![Vec::new(); assessments.len()];
    for (holding, claimants) in holdings.iter().zip(holdings.par_iter().map(claimants).collect::<Vec<_>>()) {
        claimants.into_iter().for_each(|position| shares[position].push(holding));
    }
    shares
}

/// The words of all that can tie a line to the target: its own, those of the needs that follow it, and its marked code.
fn vocabulary(assessment: &Assessment) -> Vec<Term> {
    let following =
        assessment.needs.iter().filter(|item| item.depends_on_target && item.verdict.rule == Rule::OldValue);
    let mut all = Vec::new();
    following
        .map(|item| item.need)
        .chain([assessment.subject.before])
        .for_each(|need| wording_of(need, |text| all.extend(terms(text))));
    for item in &assessment.code {
        let scope = &item.covered.scope;
        let lines = scope.text.iter().chain(scope.constants.iter().flat_map(|constant| &constant.text));
        all.extend(lines.map(|line| line.text.as_str()).chain([&*item.marker.file]).flat_map(terms));
    }
    text::sorted(all)
}

/// Numbers count too, because they tell IDs and files apart.
fn terms(text: &str) -> impl Iterator<Item = Term> {
    words(text)
        .filter_map(|(_, word)| if word.starts_with(char::is_numeric) { Some(term(word)) } else { concept(word) })
}
