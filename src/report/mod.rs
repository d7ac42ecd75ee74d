//! An analysis as a document, JSON or annotations.
//!
//! All sentences are made here, from the typed results of the layers below. Nothing here decides a verdict.

pub mod affected_tests;
pub mod brief;
pub mod change;
pub mod check;
pub mod diff;
pub mod document;
mod findings;
mod fold;
pub mod imports;
pub mod json;
pub mod map;
pub mod needs;
mod owners;
pub mod record;
pub mod render;
pub mod review;
mod risk;
pub mod wording;

use std::io;
use std::io::Write;

use document::{Block, Document, Graph, Table, Text, Tone};

use crate::impact::need_change::ValuePatch;
use crate::source::Gap;

/// A finding that a code host shows beside a line.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub tone: Tone,
    pub file: String,
    pub line: u32,
    /// The stable ID of the rule that found it.
    pub rule: &'static str,
    /// What it is about, without a line number, so that it stays the same when lines shift.
    pub title: String,
    pub message: String,
}

impl Annotation {
    /// Whether it is about a file of this repository, as a code host needs it to be.
    pub fn is_local(&self, prefix: &str) -> bool {
        !crate::source::path::join(prefix, &self.file).starts_with("../")
    }
}

/// A command's result. The optional views serve the formats that the command accepts.
pub trait Report {
    /// With `all`, nothing is folded into a count.
    fn document(&self, all: bool) -> Document;

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()>;

    /// For a terminal without `--all`.
    fn at_a_glance(&self) -> Document {
        self.document(false)
    }

    /// For `--format html`.
    fn page(&self, all: bool) -> Document {
        self.document(all)
    }

    /// For `--format patch`.
    fn patch(&self) -> Option<&ValuePatch> {
        None
    }

    /// What `--format html` leads with, if the document does not.
    fn verdict(&self) -> Text {
        Text::default()
    }

    /// For `--format csv`: one row per item.
    fn rows(&self) -> Table {
        Table::default()
    }

    /// For `--format mermaid` and the picture in `--format html`.
    fn graph(&self) -> Graph {
        Graph::default()
    }

    /// For `--format github` and `--format gitlab`, worst first.
    fn annotations(&self) -> Vec<Annotation> {
        Vec::new()
    }

    /// For `--format pr`.
    fn pull_request(&self, _all: bool) -> Document {
        Document::default()
    }

    /// For `--format tests`.
    fn test_files(&self) -> Vec<String> {
        Vec::new()
    }

    /// Keys and values for the YAML block that may open the Markdown.
    fn front_matter(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// What the Markdown says without `--all`, if it is a comment that a script posts and finds again.
    fn comment(&self) -> Option<Document> {
        None
    }

    /// Whether the Markdown may be pasted into a comment, and so has to keep to its size.
    fn has_size_limit(&self) -> bool {
        false
    }
}

// @implements REQ_NO_SILENCE
/// Adds the section that closes every document, if there are gaps.
pub fn gaps_section(document: &mut Document, gaps: &[Gap]) {
    document.section("Gaps", [Block::list(gaps.iter().map(|gap| Text::message(&wording::gap(gap))))]);
}
