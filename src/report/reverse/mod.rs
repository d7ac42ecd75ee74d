//! The tests and requirements that a code change reaches, as sections of the `diff` report.

use schemars::JsonSchema;
use serde::Serialize;

use super::Annotation;
use super::document::{Document, Text};
use crate::impact::reverse::Reverse;

/// Lines for the verdict at the top of the `diff` report.
pub fn headline(_analysis: &Reverse) -> Vec<(&'static str, Text)> {
    Vec::new()
}

pub fn sections(_analysis: &Reverse, _document: &mut Document, _all: bool) {}

pub fn annotations(_analysis: &Reverse) -> Vec<Annotation> {
    Vec::new()
}

/// The keys that this part adds to the result of `diff`.
#[derive(Serialize, JsonSchema)]
pub struct ReverseJson {}

pub fn json(_analysis: &Reverse) -> ReverseJson {
    ReverseJson {}
}

pub fn test_files(_analysis: &Reverse) -> Vec<String> {
    Vec::new()
}
