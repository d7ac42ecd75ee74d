//! A text as the words and values that two of its versions are compared by.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::impact::need_change::passage::{Passage, sentence_around};
use crate::syntax::value::{Quantity, Value, is_address, is_plural};
use crate::syntax::wording::{Term, is_stop_word, term, words};

/// A quantity, or a word with no punctuation around it.
pub struct ProseToken {
    /// Equal for two spellings of one quantity.
    pub key: String,
    pub value: Option<Value>,
    pub sentence: String,
    counted: Option<Term>,
    /// Only a space stands between it and the word before.
    follows_closely: bool,
}

pub fn tokens(passage: Passage) -> Vec<ProseToken> {
    let text = &passage.text;
    let labels = std::cell::LazyCell::new(|| labels(text));
    let token = |key, span: Range<usize>, value: Option<Value>| ProseToken {
        key,
        sentence: value.as_ref().map(|_| nearby(text, &span)).unwrap_or_default(),
        counted: value.as_ref().filter(|value| value.is_bare_number()).and_then(|_| counted(&text[span.end..])),
        follows_closely: text[..span.start].trim_end().ends_with(char::is_alphanumeric),
        value,
    };
    let plain = |range: Range<usize>| {
        let pieces = text[range.clone()]
            .split_inclusive(char::is_whitespace)
            .scan(range.start, |at, piece| Some((std::mem::replace(at, *at + piece.len()), piece)));
        pieces.filter_map(|(at, piece)| {
            let address = piece
                .trim_start_matches(['`', '*', '"', '('])
                .trim_end_matches(|c: char| !c.is_alphanumeric() && c != '}');
            let word = if is_address(address) { address } else { piece.trim_matches(|c: char| !c.is_alphanumeric()) };
            let is_value = is_address(word)
                || is_technical_name(word) && !(word.ends_with(|c: char| c.is_ascii_digit()) && labels.contains(word));
            (!word.is_empty())
                .then(|| token(word.to_owned(), at..at + piece.len(), is_value.then(|| Value::name(word)).flatten()))
        })
    };
    let (mut all, mut done) = (Vec::new(), 0);
    let mut quantities = passage.quantities();
    quantities.sort_by_key(|quantity| quantity.span.start);
    for quantity in quantities {
        all.extend(plain(done.min(quantity.span.start)..quantity.span.start));
        done = quantity.span.end;
        all.push(token(
            format!("{:?} {:.8e}", quantity.dimension(), quantity.magnitude()),
            quantity.span.clone(),
            Some(Value::quantity(text, quantity)),
        ));
    }
    all.extend(plain(done..text.len()));
    all.dedup_by(|next, token| token.absorb(next));
    all
}

impl ProseToken {
    /// Takes in the level or version that completes an acronym, if `next` is one: `ASIL B`, `TLS 1.2`.
    fn absorb(&mut self, next: &Self) -> bool {
        let is_acronym = self.value.is_some() && self.key.chars().all(|c| c.is_ascii_uppercase());
        let ending = match &next.value {
            Some(number) if number.is_bare_number() && number.text.contains('.') => &number.text,
            None if matches!(next.key.as_bytes(), [b'A'..=b'E']) => &next.key,
            _ => return false,
        };
        let is_whole = is_acronym && next.follows_closely;
        if is_whole {
            self.key = format!("{} {ending}", self.key);
            self.value = Value::name(&self.key);
        }
        is_whole
    }

    fn quantity(&self) -> Option<&Quantity> {
        self.value.as_ref()?.as_quantity()
    }

    pub fn has_unit(&self) -> bool {
        self.quantity().is_some_and(Quantity::has_unit)
    }

    /// Whether both are quantities of one dimension, or both are names.
    pub fn is_like(&self, other: &Self) -> bool {
        self.quantity().map(Quantity::dimension) == other.quantity().map(Quantity::dimension)
    }

    /// Whether a unit, or the thing counted, shows that `other` stands for this even in a long rewrite.
    pub fn measures_the_same(&self, other: &Self) -> bool {
        self.is_like(other) && (self.has_unit() || (self.counted.is_some() && self.counted == other.counted))
    }

    /// Beside a technical name, a word with a capital is a name too: `CAN` becomes `Ethernet`.
    pub fn as_name(&self) -> Option<Value> {
        let is_name = self.quantity().is_none()
            && !self.key.ends_with(|c: char| c.is_ascii_digit())
            && self.key.starts_with(char::is_uppercase)
            && !is_keyword(&self.key);
        self.value
            .clone()
            .filter(|_| self.quantity().is_none())
            .or_else(|| is_name.then(|| Value::name(&self.key)).flatten())
    }
}

/// The plural that a bare number counts, if `after` leads to one: the `attempts` of ` failed attempts`.
fn counted(after: &str) -> Option<Term> {
    let phrase = after.split(['.', ',', ';']).next()?;
    let mut nouns = words(phrase).map(|(_, word)| word).take(3).take_while(|word| !is_stop_word(word));
    nouns.find(|word| is_plural(word)).map(term)
}

/// The words that number an item of `text`, as the `AC-6` of `- AC-6: The pump shall stop` does.
fn labels(text: &str) -> FxHashSet<&str> {
    let starts =
        text.lines().filter_map(|line| line.trim_start_matches([' ', '-', '*', '[', '(']).split_once([':', ']', ')']));
    starts.map(|(label, _)| label.trim_end_matches('*')).collect()
}

/// Capitals that give emphasis or hold a place, and name nothing.
fn is_keyword(word: &str) -> bool {
    is_stop_word(word) || ["TBD", "TBC", "TODO", "NOTE", "REQUIRED", "RECOMMENDED", "OPTIONAL"].contains(&word)
}

/// The few words on either side of a value, which tell it from an equal value elsewhere in the need.
fn nearby(text: &str, span: &Range<usize>) -> String {
    let sentence = sentence_around(text, span);
    let before: Vec<&str> = text[sentence.start..span.start].split_whitespace().rev().take(6).collect();
    before
        .into_iter()
        .chain(text[span.end..sentence.end.max(span.end)].split_whitespace().take(3))
        .collect::<Vec<_>>()
        .join(" ")
}

/// `CAN`, `FlexRay`, `AES-128`, `v2.1`: not a word of the language, nor markup.
fn is_technical_name(word: &str) -> bool {
    let has_inner_capital = word.chars().skip(1).any(char::is_uppercase);
    (has_inner_capital || word.contains(char::is_numeric) && !word.chars().all(char::is_numeric))
        && word.len() <= 40
        && word.chars().all(|c| c.is_alphanumeric() || "-._".contains(c))
        && !word.contains("__")
        && !is_keyword(word)
}
