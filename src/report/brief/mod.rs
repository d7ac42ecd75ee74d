//! The reviewer's brief, as sections of the `diff` report.

use schemars::JsonSchema;
use serde::Serialize;

use super::Annotation;
use super::document::{Document, Text};
use crate::impact::brief::Brief;

/// Lines for the verdict at the top of the `diff` report.
pub fn headline(_analysis: &Brief) -> Vec<(&'static str, Text)> {
    Vec::new()
}

pub fn sections(_analysis: &Brief, _document: &mut Document, _all: bool) {}

pub fn annotations(_analysis: &Brief) -> Vec<Annotation> {
    Vec::new()
}

/// The keys that this part adds to the result of `diff`.
#[derive(Serialize, JsonSchema)]
pub struct BriefJson {}

pub fn json(_analysis: &Brief) -> BriefJson {
    BriefJson {}
}

pub fn pull_request(_analysis: &Brief) -> Document {
    Document::default()
}
