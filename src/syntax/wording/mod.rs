//! Words, and how much two texts have in common.

mod corpus;
mod runs;
mod tally;
mod terms;

pub use corpus::{Corpus, Query};
pub use runs::runs;
pub use terms::{Term, TermCache, is_stop_word, term, words};
