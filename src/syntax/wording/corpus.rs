//! TF-IDF over a set of texts. A term weighs (1 + ln tf) * ln((N + 1) / df).

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Term;
use super::tally::{Counted, Tally};

/// Texts are indexed in this many parts side by side, whatever the number of threads.
const STRETCHES: usize = 4;
/// Texts are counted this many at a time: one list for all would be copied each time that it grows.
const BATCH: usize = 256;

/// Looking one term up in one text takes as long as reading this many entries in a row.
const ENTRIES_PER_LOOK_UP: usize = 32;

/// 1 + ln tf. No text counts a term more than 255 times.
static DAMPED: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|count| 1.0 + (count as f32).ln()));

pub struct Corpus {
    stretches: Vec<Stretch>,
    /// By text.
    lengths: Vec<f32>,
}

/// The index of some texts that follow each other.
struct Stretch {
    texts: Range<usize>,
    numbers: FxHashMap<Term, u32>,
    /// By the number of a term, where its entries start in `holders` and `counts`.
    starts: Vec<usize>,
    holders: Vec<u32>,
    counts: Vec<u8>,
}

impl Stretch {
    fn new(texts: Range<usize>, read: impl Fn(usize, &mut Tally)) -> Self {
        let mut tally = Tally::new();
        let count = |start: usize| {
            let mut batch = Counted::default();
            for text in start..texts.end.min(start + BATCH) {
                read(text, &mut tally);
                tally.finish(&mut batch);
            }
            batch
        };
        let batches: Vec<Counted> = texts.clone().step_by(BATCH).map(count).collect();
        let mut starts = vec![0; tally.size() + 1];
        batches.iter().flat_map(|batch| &batch.numbers).for_each(|number| starts[*number as usize + 1] += 1);
        (1..starts.len()).for_each(|number| starts[number] += starts[number - 1]);
        let (mut free, size) = (starts.clone(), starts[tally.size()]);
        let mut stretch = Self { texts, numbers: tally.numbers, starts, holders: vec![0; size], counts: vec![0; size] };
        for (text, (numbers, counts)) in stretch.texts.clone().zip(batches.iter().flat_map(Counted::texts)) {
            for (number, count) in numbers.iter().zip(counts) {
                let at = &mut free[*number as usize];
                (stretch.holders[*at], stretch.counts[*at]) = (text as u32, *count);
                *at += 1;
            }
        }
        stretch
    }

    fn entries(&self, term: Term) -> Range<usize> {
        self.numbers.get(&term).map_or(0..0, |number| self.starts[*number as usize]..self.starts[*number as usize + 1])
    }

    /// The texts that hold `term`, in order, each with 1 + ln tf.
    fn postings(&self, term: Term) -> impl Iterator<Item = (usize, f32)> {
        let (entries, damped) = (self.entries(term), &*DAMPED);
        let counted = self.holders[entries.clone()].iter().zip(&self.counts[entries]);
        counted.map(|(text, count)| (*text as usize, damped[usize::from(*count)]))
    }
}

impl Corpus {
    /// Indexes `size` texts; `read` adds the parts of the one at a position.
    pub fn new(size: usize, read: impl Fn(usize, &mut Tally) + Sync) -> Self {
        let length = size.div_ceil(STRETCHES).max(1);
        let stretch = |start: usize| Stretch::new(start..size.min(start + length), &read);
        let stretches = (0..size).into_par_iter().step_by(length).map(stretch).collect();
        let corpus = Self { stretches, lengths: vec![0.0; size] };
        let lengths = corpus.stretches.par_iter().flat_map_iter(|stretch| {
            let mut squares = vec![0.0; stretch.texts.len()];
            for term in stretch.numbers.keys() {
                let rarity = corpus.rarity(*term);
                for (text, weight) in stretch.postings(*term) {
                    squares[text - stretch.texts.start] += (weight * rarity).powi(2);
                }
            }
            squares.into_iter().map(f32::sqrt)
        });
        Self { lengths: lengths.collect(), ..corpus }
    }

    pub fn size(&self) -> usize {
        self.lengths.len()
    }

    /// The positions of the texts that hold `term`, in order.
    pub fn holders(&self, term: Term) -> impl Iterator<Item = usize> {
        self.postings(term).map(|(text, _)| text)
    }

    pub fn holder_count(&self, term: Term) -> usize {
        self.stretches.iter().map(|stretch| stretch.entries(term).len()).sum()
    }

    pub fn holds(&self, text: usize, term: Term) -> bool {
        self.weight(text, term).is_some()
    }

    /// Whether at most one text in twenty holds `term`, or at most three.
    pub fn is_distinctive(&self, term: Term) -> bool {
        self.holder_count(term) <= (self.size() / 20).max(3)
    }

    pub fn query(&self, mut terms: Vec<Term>) -> Query<'_> {
        terms.sort_unstable();
        let counted = terms.chunk_by(|a, b| a == b).map(|run| (run[0], DAMPED[run.len().min(u8::MAX.into())]));
        let weights: Vec<(Term, f32)> = counted.map(|(term, weight)| (term, weight * self.rarity(term))).collect();
        let length = weights.iter().map(|(_, weight)| weight.powi(2)).sum::<f32>().sqrt();
        let factors = weights.into_iter().map(|(term, weight)| (term, weight * self.rarity(term) / length));
        let factors = Vec::from_iter(factors);
        let entries: usize = factors.iter().map(|(term, _)| self.holder_count(*term)).sum();
        Query {
            corpus: self,
            factors,
            look_ups_left: Cell::new((entries + self.size()) / ENTRIES_PER_LOOK_UP),
            all: OnceCell::new(),
        }
    }

    fn postings(&self, term: Term) -> impl Iterator<Item = (usize, f32)> {
        self.stretches.iter().flat_map(move |stretch| stretch.postings(term))
    }

    /// 1 + ln tf, if the text holds `term`.
    fn weight(&self, text: usize, term: Term) -> Option<f32> {
        let stretch = self.stretches.iter().find(|stretch| text < stretch.texts.end)?;
        let entries = stretch.entries(term);
        let at = stretch.holders[entries.clone()].binary_search(&(text as u32)).ok()?;
        Some(DAMPED[usize::from(stretch.counts[entries.start + at])])
    }

    fn rarity(&self, term: Term) -> f32 {
        ((self.size() + 1) as f32 / self.holder_count(term).max(1) as f32).ln()
    }
}

/// Terms that texts are compared with. A likeness is a cosine, from 0 to 1.
pub struct Query<'c> {
    corpus: &'c Corpus,
    /// What a text's weight for each term is multiplied by.
    factors: Vec<(Term, f32)>,
    /// Once these are spent, one pass over all texts is the quicker way.
    look_ups_left: Cell<usize>,
    /// By text, the sum of its products.
    all: OnceCell<Vec<f32>>,
}

impl Query<'_> {
    pub fn likeness(&self, text: usize) -> f32 {
        let Some(left) = self.look_ups_left.get().checked_sub(self.factors.len()) else {
            return self.scaled(text, self.all.get_or_init(|| self.sums())[text]);
        };
        self.look_ups_left.set(left);
        let products = self.factors.iter().filter_map(|(term, factor)| Some(self.corpus.weight(text, *term)? * factor));
        self.scaled(text, products.fold(0.0, |sum, product| sum + product))
    }

    fn sums(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.corpus.size()];
        for (term, factor) in &self.factors {
            self.corpus.postings(*term).for_each(|(text, weight)| sums[text] += weight * factor);
        }
        sums
    }

    /// The texts that share a distinctive term, in order, each with the part of its likeness that comes from those.
    pub fn distinctive_parts(&self) -> Vec<(usize, f32)> {
        let mut sums: FxHashMap<usize, f32> = FxHashMap::default();
        for (term, factor) in self.factors.iter().filter(|(term, _)| self.corpus.is_distinctive(*term)) {
            self.corpus.postings(*term).for_each(|(text, weight)| *sums.entry(text).or_default() += weight * factor);
        }
        let mut parts: Vec<_> = sums.into_iter().map(|(text, sum)| (text, self.scaled(text, sum))).collect();
        parts.sort_unstable_by_key(|(text, _)| *text);
        parts
    }

    fn scaled(&self, text: usize, sum: f32) -> f32 {
        if sum > 0.0 { sum / self.corpus.lengths[text] } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::super::TermCache;
    use super::*;

    #[test]
    fn shared_rare_words_make_texts_alike() {
        let texts = ["The pump primes the boiler", "The pump is grey", "The lamp is red", "", "pump", "pump pump"];
        let corpus = Corpus::new(texts.len(), |text, tally| tally.add(texts[text]));
        let query = corpus.query(TermCache::default().terms("priming boilers with pumps").collect());
        let likenesses = Vec::from_iter((0..texts.len()).map(|text| query.likeness(text)));
        assert!((likenesses[0] - 1.0).abs() < 1e-5);
        assert!(likenesses[1] > 0.0 && likenesses[1] < 0.3);
        assert_eq!(likenesses[2..4], [0.0, 0.0]);
        query.look_ups_left.set(usize::MAX);
        assert!((0..texts.len()).map(|text| query.likeness(text)).eq(likenesses));
        assert!(matches!(query.distinctive_parts()[..], [(0, part)] if part > 0.9 && part < 1.0));
    }
}
