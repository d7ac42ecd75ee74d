//! The rules that follow from a need's words. They are guesses, so none goes above Review.

use std::ops::Range;

use super::NeedClassifier;
use crate::impact::need_change::context::Closeness;
use crate::impact::need_change::passage::{Passage, opening, passages};
use crate::impact::need_change::property::Property;
use crate::impact::need_change::{Quote, Reason, Rule, Verdict};
use crate::needs::{Need, NeedIndex};
use crate::syntax::wording::{Term, TermCache, words};

/// A phrase that more needs hold is the project's jargon, not a copy of the target.
const MOST_PHRASE_HOLDERS: usize = 8;
/// The likeness in distinctive words from which a linked need is flagged for that alone.
const DISTINCTIVE_LINKED: f32 = 0.5;
/// Nothing else would show an unlinked need, so less will do: this likeness, half of it in distinctive words.
const ALIKE_UNLINKED: f32 = 0.3;
const DISTINCTIVE_UNLINKED: f32 = ALIKE_UNLINKED / 2.0;
const FEWEST_SHARED_WORDS: usize = 2;
const MOST_ALIKE: usize = 5;
const MOST_SPEAKING_DEPENDENTS: usize = 5;
const MOST_SPEAKING_OTHERS: usize = 2;

impl NeedClassifier<'_, '_> {
    /// Of the needs that speak of the property, only the clearest few are flagged: in a real project, dozens do.
    pub(super) fn same_property(&mut self, property: &Property) {
        let candidates = property.may_be_spoken_of(self.index, |need| self.reach.relation(need)).into_iter();
        let undecided = candidates.filter(|(need, _)| self.is_undecided(*need, Rule::SameProperty));
        let mut speaking: Vec<_> = undecided
            .filter_map(|(need, relation)| {
                Some((need, relation, property.spoken_of(self.index.needs[need], relation)?))
            })
            .collect();
        speaking.sort_by(|(_, _, a), (_, _, b)| b.0.total_cmp(&a.0));
        let (dependents, others): (Vec<_>, Vec<_>) =
            speaking.into_iter().partition(|(_, relation, _)| *relation <= Closeness::Depends);
        for (need, _, (_, quote, words)) in
            dependents.into_iter().take(MOST_SPEAKING_DEPENDENTS).chain(others.into_iter().take(MOST_SPEAKING_OTHERS))
        {
            self.decide(need, Verdict::new(Rule::SameProperty, Reason::SpeaksOfProperty { words }, vec![quote]));
        }
    }

    pub(super) fn removed_phrases(&mut self) {
        let mut cache = TermCache::default();
        for phrase in &self.subject.change.removed_phrases {
            let terms: Vec<Term> = cache.terms(phrase).collect();
            if !terms.iter().any(|term| self.index.corpus.is_distinctive(*term)) {
                continue;
            }
            let candidates = self.holders_of_all(&terms).take(MOST_PHRASE_HOLDERS * 25);
            let holders =
                candidates.filter_map(|need| Some((need, find_phrase(self.index.needs[need], &terms, &mut cache)?)));
            let holders: Vec<(NeedIndex, Quote)> = holders.collect();
            if holders.len() <= MOST_PHRASE_HOLDERS {
                for (need, quote) in holders {
                    let reason = Reason::RemovedPhrase { phrase: phrase.clone() };
                    self.decide(need, Verdict::new(Rule::RemovedPhrase, reason, vec![quote]));
                }
            }
        }
    }

    pub(super) fn cites_target(&mut self) {
        let id = self.subject.before.id.as_str();
        for need in self.holders_of_all(&TermCache::default().terms(id).collect::<Vec<_>>()).collect::<Vec<_>>() {
            let cited =
                passages(self.index.needs[need]).find_map(|passage| Some(passage.quote(citation(&passage.text, id)?)));
            if let Some(quote) = cited {
                self.decide(need, Verdict::new(Rule::CitesTarget, Reason::CitesTarget { id: id.into() }, vec![quote]));
            }
        }
    }

    pub(super) fn shared_wording(&mut self) {
        let is_alike = |(need, distinctive): &(NeedIndex, f32)| {
            *distinctive >= DISTINCTIVE_UNLINKED
                && *need < self.index.set.needs.len()
                && self.is_undecided(*need, Rule::SharedWording)
                && match self.reach.relation(*need) {
                    None | Some(Closeness::Organisational) => false,
                    Some(Closeness::Unlinked) => self.query.likeness(*need) >= ALIKE_UNLINKED,
                    Some(_) => *distinctive >= DISTINCTIVE_LINKED,
                }
        };
        let alike = self.query.distinctive_parts().into_iter().filter(is_alike);
        let mut alike: Vec<(NeedIndex, f32)> = alike.map(|(need, _)| (need, self.query.likeness(need))).collect();
        alike.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (unlinked, linked): (Vec<_>, Vec<_>) =
            alike.into_iter().map(|(need, _)| need).partition(|need| !self.reach.all.reaches(*need));
        let mut cache = TermCache::default();
        for need in unlinked.into_iter().take(MOST_ALIKE).chain(linked.into_iter().take(MOST_ALIKE)) {
            let shared = self.distinctive_words_in(need, &mut cache);
            if shared.len() >= FEWEST_SHARED_WORDS {
                let words = shared.iter().take(4).map(|(_, word)| word.clone()).collect();
                let reason = Reason::SharedWording { id: self.subject.need.id.clone(), words };
                let quote = find_phrase(self.index.needs[need], &[shared[0].0], &mut cache);
                let quotes = quote.map_or_else(|| opening(self.index.needs[need]), |quote| vec![quote]);
                self.decide(need, Verdict::new(Rule::SharedWording, reason, quotes));
            }
        }
    }

    /// The target's distinctive words that `need` has too, rarest first.
    fn distinctive_words_in(&self, need: NeedIndex, cache: &mut TermCache) -> Vec<(Term, String)> {
        let corpus = &self.index.corpus;
        let mut shared = Vec::new();
        // A field such as `security: YES` is a choice from a list, not wording.
        let is_prose =
            |passage: &Passage| matches!(passage.name(), "title" | "content") || passage.body().contains(' ');
        for passage in passages(self.subject.before).filter(is_prose) {
            let long_words =
                words(passage.body()).filter(|(_, word)| word.len() > 2 && !word.starts_with(char::is_numeric));
            let terms = long_words.filter_map(|(_, word)| Some((cache.term(word)?, word.to_lowercase())));
            shared.extend(terms.filter(|(term, _)| corpus.is_distinctive(*term) && corpus.holds(need, *term)));
        }
        shared.sort_by_key(|(term, _)| (corpus.holder_count(*term), *term));
        shared.dedup_by_key(|(term, _)| *term);
        shared
    }

    /// The needs in scope, but for the target, that hold each of `terms` somewhere.
    fn holders_of_all(&self, terms: &[Term]) -> impl Iterator<Item = NeedIndex> {
        let corpus = &self.index.corpus;
        let rarest = terms.iter().min_by_key(|term| corpus.holder_count(**term));
        let holders = rarest
            .into_iter()
            .flat_map(|term| corpus.holders(*term))
            .filter(|need| terms.iter().all(|term| corpus.holds(*need, *term)));
        holders.filter(|need| *need < self.index.set.needs.len() && self.reach.relation(*need).is_some())
    }
}

fn find_phrase(need: &Need, phrase: &[Term], cache: &mut TermCache) -> Option<Quote> {
    passages(need).find_map(|passage| {
        let terms: Vec<(Term, Range<usize>)> =
            words(&passage.text).filter_map(|(at, word)| Some((cache.term(word)?, at..at + word.len()))).collect();
        let run = terms.windows(phrase.len()).find(|run| run.iter().map(|word| &word.0).eq(phrase))?;
        Some(passage.quote(run[0].1.start..run[run.len() - 1].1.end))
    })
}

/// Where `text` names `id` in a role or a literal: `` :need:`ID` ``, `` {need}`text <ID.part>` ``.
fn citation(text: &str, id: &str) -> Option<Range<usize>> {
    let spans = text.match_indices(id).map(|(at, _)| at..at + id.len());
    spans
        .into_iter()
        .find(|span| text[..span.start].ends_with(['`', '<']) && text[span.end..].starts_with(['`', '>', '.']))
}
