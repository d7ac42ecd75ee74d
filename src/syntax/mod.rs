//! What one file says: its language and role, its comments, symbols and imports, and the values and words in it.
//!
//! [`SourceFile`] is the way in. It works out each part when it is first asked for, and keeps it.

mod file;
pub mod holding;
pub mod language;
pub mod lexer;
pub mod outline;
mod span;
pub mod spelling;
pub mod value;
pub mod wording;

pub use file::SourceFile;
pub use language::{FileRole, Import, Layer};
pub use span::Span;
