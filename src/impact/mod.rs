//! Pure functions from the models to verdicts. No I/O, and no knowledge of output formats.

pub mod brief;
pub mod map;
pub mod reverse;
pub mod safety;
pub mod wording;
