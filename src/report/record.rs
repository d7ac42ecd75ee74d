//! What `ack`, `gate` and `signoff` answer: one line for each need.

use std::io;
use std::io::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Document, Text};
use super::{Report, json, wording};
use crate::analysis::record::Answer;
use crate::source::Gap;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Answer")]
struct AnswerJson<'a> {
    id: &'a str,
    /// False only where `gate` blocks.
    passed: bool,
    message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct AnswersJson<'a> {
    results: Vec<AnswerJson<'a>>,
}

pub struct RecordReport {
    pub command: &'static str,
    pub answers: Vec<Answer>,
    pub gaps: Vec<Gap>,
}

impl Report for RecordReport {
    fn document(&self, _all: bool) -> Document {
        let mut document = Document::default();
        self.answers.iter().for_each(|answer| document.paragraph(Text::message(&wording::answer(answer))));
        super::gaps_section(&mut document, &self.gaps);
        document
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let results = self.answers.iter().map(|answer| AnswerJson {
            id: &answer.id,
            passed: answer.passed,
            message: wording::answer(answer),
        });
        json::write(out, self.command, AnswersJson { results: results.collect() }, &self.gaps)
    }
}
