//! `knockon map` as a document and as JSON.

pub mod owners;
pub mod risk;

use schemars::JsonSchema;
use serde::Serialize;

use super::Annotation;
use super::document::{Document, Text};
use crate::impact::map::Couplings;

/// Lines for the verdict at the top of the `diff` report.
pub fn headline(_analysis: &Couplings) -> Vec<(&'static str, Text)> {
    Vec::new()
}

pub fn sections(_analysis: &Couplings, _document: &mut Document, _all: bool) {}

pub fn annotations(_analysis: &Couplings) -> Vec<Annotation> {
    Vec::new()
}

/// The keys that this part adds to the result of `diff`.
#[derive(Serialize, JsonSchema)]
pub struct CouplingsJson {}

pub fn json(_analysis: &Couplings) -> CouplingsJson {
    CouplingsJson {}
}
