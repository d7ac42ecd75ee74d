//! What source files say, alone and together: markers, imports, contracts, packages, owners, test results and diffs.
//!
//! This layer states facts about code. It knows nothing of needs or verdicts.

pub mod contracts;
pub mod costs;
pub mod diff;
mod files;
pub mod imports;
pub mod incidents;
pub mod junit;
pub mod markers;
pub mod osv;
pub mod owners;
pub mod packages;

pub use files::SourceFiles;
