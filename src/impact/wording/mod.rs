//! Words, and how much two texts have in common.

mod corpus;
mod runs;
mod terms;

pub use corpus::{Corpus, Likeness};
pub use runs::runs;
pub use terms::{Term, TermCache, is_stop_word, term, words};
