//! Splits prose and identifiers into words, and reduces each word to a term.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Stands for all forms of one word: `Locks`, `locked` and `locking` have the same term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u64);

/// The runs of letters or of digits in `text`, each with its offset. `maxRetryCount` has three.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let mut end = 0;
    // ASCII is skipped by the byte, and only the rest is decoded.
    std::iter::from_fn(move || {
        let (start, mut last) = loop {
            end += bytes[end..].iter().take_while(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).count();
            let (at, c) = (end, text[end..].chars().next()?);
            end += c.len_utf8();
            if c.is_alphanumeric() {
                break (at, c);
            }
        };
        loop {
            if last.is_ascii_alphabetic() {
                end += bytes[end..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
                last = char::from(bytes[end - 1]);
            }
            let next = text[end..].chars().next().filter(|c| !c.is_ascii() || c.is_ascii_alphanumeric());
            match next.filter(|c| continues_word(last, *c, &text[end + c.len_utf8()..])) {
                Some(c) => (end, last) = (end + c.len_utf8(), c),
                None => return Some((start, &text[start..end])),
            }
        }
    })
}

fn continues_word(last: char, c: char, after: &str) -> bool {
    if c.is_lowercase() {
        return !last.is_numeric();
    }
    if !c.is_uppercase() {
        return c.is_alphanumeric() && c.is_numeric() == last.is_numeric();
    }
    // The `S` of `HTTPServer` starts a word; the `D` of `IDs` does not.
    last.is_uppercase() && !after.chars().take(2).map(char::is_lowercase).eq([true, true])
}

pub fn term(word: &str) -> Term {
    if word.starts_with(char::is_numeric) {
        return Term(FxBuildHasher.hash_one(word.as_bytes()));
    }
    // Each of many targets has a cache of its own, and they all have the same words.
    thread_local!(static STEMMED: RefCell<FxHashMap<u64, Term>> = RefCell::default());
    let stem =
        || Term(FxBuildHasher.hash_one(Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).as_bytes()));
    STEMMED.with_borrow_mut(|known| *known.entry(FxBuildHasher.hash_one(word.as_bytes())).or_insert_with(stem))
}

/// Stemming is slow and words repeat, so whoever reads much text keeps one of these.
/// Like a [`Term`], a word is known by its hash alone.
#[derive(Default)]
pub struct TermCache {
    words: FxHashMap<u64, Option<Term>>,
}

impl TermCache {
    /// `None` for a stop word.
    pub fn term(&mut self, word: &str) -> Option<Term> {
        *self
            .words
            .entry(FxBuildHasher.hash_one(word.as_bytes()))
            .or_insert_with(|| (!is_stop_word(word)).then(|| term(word)))
    }

    /// The terms of `text` in order, without stop words.
    pub fn terms(&mut self, text: &str) -> impl Iterator<Item = Term> {
        words(text).filter_map(|(_, word)| self.term(word))
    }
}

const STOP_WORDS: &str = "a about after all also an and any are as at be because been before being between both but by can \
    could did do does during each either else for from had has have how if in into is it its may might must no nor not of on \
    once only onto or other our per shall should so some such than that the their them then there these they this those \
    through to too until upon up via was we were what when whenever where whether which while who will with within without \
    would you your";

/// A word that says nothing about a text's subject. An acronym such as `CAN` is never one.
pub fn is_stop_word(word: &str) -> bool {
    static WORDS: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| STOP_WORDS.split(' ').collect());
    word != "CAN" && word.starts_with(char::is_alphabetic) && WORDS.contains(word.to_ascii_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_and_prose_split_alike() {
        let split = |text| words(text).map(|(_, word)| word).collect::<Vec<_>>();
        assert_eq!(
            split("kUnlockDeadlineUs HTTPServer IDs"),
            ["k", "Unlock", "Deadline", "Us", "HTTP", "Server", "IDs"]
        );
        assert_eq!(split("MAX_Größe: aes128, 100ms"), ["MAX", "Größe", "aes", "128", "100", "ms"]);
    }

    #[test]
    fn forms_of_a_word_share_a_term() {
        assert_eq!(term("Locks"), term("locking"));
        assert_ne!(term("lock"), term("unlock"));
    }
}
