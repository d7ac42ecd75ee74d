//! Counts the terms of texts, one text after another. All text of a project passes through here.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Term, TermCache, runs, term, words};

/// The number that all stop words share. It is counted like any other, which spares a branch, and never reported.
const STOP_WORD: u32 = 0;

/// Terms are numbered as they are met, so that a word costs one look-up.
pub struct Tally {
    pub(super) numbers: FxHashMap<Term, u32>,
    /// By the bytes of a short run that is one word.
    runs: FxHashMap<u128, u32>,
    cache: TermCache,
    /// By number, how often the text at hand has the term.
    counts: Vec<u32>,
    /// The numbers of the text at hand, with repeats.
    met: Vec<u32>,
}

impl Tally {
    pub(super) fn new() -> Self {
        let (numbers, runs, cache) = Default::default();
        Self { numbers, runs, cache, counts: vec![0], met: Vec::new() }
    }

    /// Adds a part of the text at hand.
    pub fn add(&mut self, text: &str) {
        for run in runs(text) {
            let key = short_key(text, &run);
            match key.and_then(|key| self.runs.get(&key)) {
                Some(number) => self.met.push(*number),
                None => self.add_new(&text[run], key),
            }
        }
    }

    fn add_new(&mut self, run: &str, key: Option<u128>) {
        for (_, word) in words(run) {
            // Digits seldom repeat, and would only crowd the caches.
            let is_numeral = word.starts_with(char::is_numeric);
            let term = if is_numeral { Some(term(word)) } else { self.cache.term(word) };
            let number = term.map_or(STOP_WORD, |term| {
                *self.numbers.entry(term).or_insert_with(|| {
                    self.counts.push(0);
                    self.counts.len() as u32 - 1
                })
            });
            self.met.push(number);
            self.runs.extend(key.filter(|_| word.len() == run.len() && !is_numeral).map(|key| (key, number)));
        }
    }

    /// One more than the highest number.
    pub(super) fn size(&self) -> usize {
        self.counts.len()
    }

    /// Ends the text at hand.
    pub(super) fn finish(&mut self, counted: &mut Counted) {
        self.counts[STOP_WORD as usize] = 1;
        let mut distinct = 0;
        for at in 0..self.met.len() {
            let number = self.met[at];
            self.met[distinct] = number;
            distinct += usize::from(self.counts[number as usize] == 0);
            self.counts[number as usize] += 1;
        }
        counted.ends.push(counted.numbers.len() + distinct);
        counted.numbers.extend_from_slice(&self.met[..distinct]);
        let count = |number: &u32| u8::try_from(std::mem::take(&mut self.counts[*number as usize])).unwrap_or(u8::MAX);
        counted.counts.extend(self.met[..distinct].iter().map(count));
        self.met.clear();
    }
}

/// For some texts, the number of each of their terms once, and how often it occurs.
#[derive(Default)]
pub(super) struct Counted {
    pub numbers: Vec<u32>,
    counts: Vec<u8>,
    /// By text, where its entries end.
    ends: Vec<usize>,
}

impl Counted {
    pub fn texts(&self) -> impl Iterator<Item = (&[u32], &[u8])> {
        let spans = std::iter::once(&0).chain(&self.ends).zip(&self.ends);
        spans.map(|(start, end)| (&self.numbers[*start..*end], &self.counts[*start..*end]))
    }
}

/// The bytes of a run of fewer than 16 as one number.
fn short_key(text: &str, run: &Range<usize>) -> Option<u128> {
    let rest = &text.as_bytes()[run.start..];
    let bytes = match (rest.first_chunk(), text.as_bytes().last_chunk()) {
        (Some(bytes), _) => u128::from_le_bytes(*bytes),
        (None, Some(last)) => u128::from_le_bytes(*last) >> (8 * (16 - rest.len())),
        (None, None) => rest.iter().rev().fold(0, |bytes, byte| bytes << 8 | u128::from(*byte)),
    };
    (run.len() < 16).then(|| bytes & ((1 << (8 * run.len())) - 1))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn agrees_with_a_plain_count(
            texts in prop::collection::vec("(the|pumps?|Pump|maxCount|100|Größe|electromagnetically|°|–| | |, ){0,12}", 1..4),
        ) {
            let (mut tally, mut counted) = (Tally::new(), Counted::default());
            for text in &texts {
                tally.add(text);
                tally.finish(&mut counted);
                let (mut plain, (numbers, counts)) = (BTreeMap::new(), counted.texts().last().unwrap());
                TermCache::default().terms(text).for_each(|term| *plain.entry(tally.numbers[&term]).or_insert(0) += 1);
                prop_assert_eq!(numbers.len(), plain.len());
                prop_assert_eq!(numbers.iter().copied().zip(counts.iter().copied()).collect::<BTreeMap<_, _>>(), plain);
            }
        }
    }
}
