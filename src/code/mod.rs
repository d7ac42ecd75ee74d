//! What source files say: markers, outlines, imports, packages, test results. Knows nothing of verdicts.

pub mod api;
pub mod comments;
pub mod edit;
pub mod imports;
pub mod junit;
pub mod language;
pub mod lexer;
pub mod markers;
pub mod outline;
pub mod owners;
pub mod packages;
pub mod paths;
pub mod references;
