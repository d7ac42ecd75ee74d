//! TF-IDF over a set of texts. A term weighs (1 + ln tf) * ln((N + 1) / df).

use std::collections::hash_map::Entry;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Term, TermCache};

/// Texts are indexed in this many parts, whatever the number of threads, so that sums keep their order.
const STRETCHES: usize = 4;

/// The texts that hold one term, in order, each with 1 + ln tf.
type Postings = Vec<(u32, f32)>;

pub struct Corpus {
    postings: FxHashMap<Term, Postings>,
    lengths: Vec<f32>,
}

/// How much one text has in common with a query.
#[derive(Clone, Copy, Debug, Default)]
pub struct Likeness {
    /// From 0 to 1.
    pub cosine: f32,
    /// The part of `cosine` that comes from terms that few texts hold.
    pub distinctive: f32,
}

impl Corpus {
    /// Indexes `size` texts; `terms_of` appends the terms of the one at a position.
    pub fn new(size: usize, terms_of: impl Fn(usize, &mut TermCache, &mut Vec<Term>) + Sync) -> Self {
        let stretch = size.div_ceil(STRETCHES).max(1);
        let index = |start: usize| {
            let (mut postings, mut cache, mut terms) =
                (FxHashMap::<Term, Postings>::default(), TermCache::default(), Vec::new());
            for text in start..size.min(start + stretch) {
                terms_of(text, &mut cache, &mut terms);
                for term in terms.drain(..) {
                    match postings.entry(term).or_default() {
                        known if known.last().is_none_or(|last| last.0 != text as u32) => {
                            known.push((text as u32, 1.0))
                        }
                        known => known.last_mut().into_iter().for_each(|last| last.1 += 1.0),
                    }
                }
            }
            postings.values_mut().flatten().for_each(|(_, count)| *count = damped(*count));
            postings
        };
        let stretches: Vec<_> = (0..size).into_par_iter().step_by(stretch).map(index).collect();
        let mut corpus = Self { postings: FxHashMap::default(), lengths: vec![0.0; size] };
        for (term, postings) in stretches.into_iter().flatten() {
            match corpus.postings.entry(term) {
                Entry::Occupied(known) => known.into_mut().extend(postings),
                Entry::Vacant(free) => drop(free.insert(postings)),
            }
        }
        for postings in corpus.postings.values() {
            let rarity = inverse_frequency(size, postings.len());
            for (text, weight) in postings {
                corpus.lengths[*text as usize] += (weight * rarity).powi(2);
            }
        }
        corpus.lengths.iter_mut().for_each(|length| *length = length.sqrt());
        corpus
    }

    pub fn size(&self) -> usize {
        self.lengths.len()
    }

    /// The positions of the texts that hold `term`, in order.
    pub fn holders(&self, term: Term) -> impl ExactSizeIterator<Item = usize> {
        self.postings_of(term).iter().map(|(text, _)| *text as usize)
    }

    pub fn holds(&self, text: usize, term: Term) -> bool {
        self.postings_of(term).binary_search_by_key(&(text as u32), |(holder, _)| *holder).is_ok()
    }

    /// Whether at most one text in twenty holds `term`, or at most three.
    pub fn is_distinctive(&self, term: Term) -> bool {
        self.postings_of(term).len() <= (self.size() / 20).max(3)
    }

    /// The likeness of every text to `query`, by position.
    pub fn compare(&self, mut query: Vec<Term>) -> Vec<Likeness> {
        let mut likeness = vec![Likeness::default(); self.size()];
        let mut query_length = 0.0;
        for (term, frequency) in frequencies(&mut query) {
            let postings = self.postings_of(term);
            let rarity = inverse_frequency(self.size(), postings.len());
            let distinctive = f32::from(self.is_distinctive(term));
            query_length += (frequency * rarity).powi(2);
            for (text, weight) in postings {
                let product = frequency * weight * rarity * rarity;
                likeness[*text as usize].cosine += product;
                likeness[*text as usize].distinctive += product * distinctive;
            }
        }
        for (like, length) in likeness.iter_mut().zip(&self.lengths).filter(|(like, _)| like.cosine > 0.0) {
            let scale = length * query_length.sqrt();
            *like = Likeness { cosine: like.cosine / scale, distinctive: like.distinctive / scale };
        }
        likeness
    }

    fn postings_of(&self, term: Term) -> &[(u32, f32)] {
        self.postings.get(&term).map_or(&[], Vec::as_slice)
    }
}

fn inverse_frequency(size: usize, holders: usize) -> f32 {
    ((size + 1) as f32 / holders.max(1) as f32).ln()
}

fn damped(count: f32) -> f32 {
    if count == 1.0 { 1.0 } else { 1.0 + count.ln() }
}

/// Each term once, with 1 + ln tf.
fn frequencies(terms: &mut [Term]) -> impl Iterator<Item = (Term, f32)> {
    terms.sort_unstable();
    terms.chunk_by(|a, b| a == b).map(|run| (run[0], damped(run.len() as f32)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_rare_words_make_texts_alike() {
        let texts = ["The pump primes the boiler", "The pump is grey", "The lamp is red"];
        let corpus = Corpus::new(texts.len(), |text, cache, terms| terms.extend(cache.terms(texts[text])));
        let likeness = corpus.compare(TermCache::default().terms("priming boilers with pumps").collect());
        assert!((likeness[0].cosine - 1.0).abs() < 1e-5);
        assert!(likeness[1].cosine > 0.0 && likeness[1].cosine < 0.3);
        assert_eq!(likeness[2].cosine, 0.0);
    }
}
