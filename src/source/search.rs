//! Finding words and patterns in text.

use std::sync::LazyLock;

use regex::Regex;

/// One of our own patterns, compiled when first used.
pub type Pattern = LazyLock<Regex>;

pub fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a built-in pattern is valid")
}

/// Whether `c` can be part of an identifier.
pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// The offsets at which `word` stands in `text` as a whole word.
pub fn find_word<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_whole = move |at: &usize| !text[..*at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word);
    memchr::memmem::find_iter(text.as_bytes(), word).take_while(move |_| !word.is_empty()).filter(is_whole)
}

pub fn has_word(text: &str, word: &str) -> bool {
    find_word(text, word).next().is_some()
}

/// Whether `word` is one of `list`, which spaces separate.
pub fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
