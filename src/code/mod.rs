//! What source files say: markers, outlines, imports, packages, test results. Knows nothing of verdicts.

pub mod api;
pub mod owners;
pub mod packages;
pub mod references;
