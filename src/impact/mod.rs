//! The rules: from needs, code and a change to verdicts.
//!
//! Every result is a typed value. Nothing here prints, makes a sentence, or opens a file other than through a workspace.

pub mod affected_tests;
pub mod breaking;
pub mod changed;
pub mod dependents;
pub mod fingerprint;
pub mod need_change;
pub mod need_diff;
pub mod review;
pub mod risk;
pub mod safety;
pub mod signals;
