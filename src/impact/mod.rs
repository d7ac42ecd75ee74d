//! Pure functions from the models to verdicts. No I/O, and no knowledge of output formats.

pub mod brief;
pub mod change;
pub mod edits;
pub mod map;
pub mod reverse;
pub mod safety;
mod value;
pub mod wording;
