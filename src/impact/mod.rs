//! Pure functions from the models to verdicts. No I/O, and no knowledge of output formats.

pub mod affected_tests;
pub mod breaking;
pub mod dependents;
pub mod need_change;
pub mod need_diff;
pub mod review;
pub mod risk;
pub mod safety;
pub mod signals;
