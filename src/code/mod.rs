//! What source files say: markers, outlines, imports, packages, test results. Knows nothing of verdicts.

pub mod comments;
pub mod contracts;
pub mod costs;
pub mod diff;
pub mod imports;
pub mod incidents;
pub mod junit;
pub mod osv;

pub mod markers;

pub mod owners;
pub mod packages;
pub mod paths;
