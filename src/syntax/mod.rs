//! What one file says: its language and role, its comments, symbols and imports, and the values and words in it.

pub mod language;
pub mod lexer;
pub mod outline;
pub mod spelling;
pub mod value;
pub mod wording;
