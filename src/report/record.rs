//! What `ack`, `gate` and `signoff` answer: one line for each need.

use std::io;
use std::io::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Document, Text};
use super::{Report, json};
use crate::source::Gap;

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    pub id: String,
    /// False only where `gate` blocks.
    pub passed: bool,
    pub message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct AnswersJson<'a> {
    results: &'a [Answer],
}

pub struct RecordReport {
    pub command: &'static str,
    pub answers: Vec<Answer>,
    pub gaps: Vec<Gap>,
}

impl Report for RecordReport {
    fn document(&self, _all: bool) -> Document {
        let mut document = Document::default();
        self.answers.iter().for_each(|answer| document.paragraph(Text::message(&answer.message)));
        super::gaps_section(&mut document, &self.gaps);
        document
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        json::write(out, self.command, AnswersJson { results: &self.answers }, &self.gaps)
    }
}
