//! What `ack`, `gate`, `signoff`, `dismiss` and `link` answer.

use std::io;
use std::io::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Document, Text};
use super::{Report, json, wording};
use crate::analysis::record::Answer;
use crate::analysis::signoff::SignedOff;
use crate::source::{Gap, text};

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
        write_answers(out, self.command, &self.answers, &self.gaps)
    }
}

fn write_answers(out: &mut dyn Write, command: &'static str, answers: &[Answer], gaps: &[Gap]) -> io::Result<()> {
    let results = answers.iter().map(|answer| AnswerJson {
        id: &answer.id,
        passed: answer.passed,
        message: wording::answer(answer),
    });
    json::write(out, command, AnswersJson { results: results.collect() }, gaps)
}

/// One sentence names all that was signed off, however much that is.
pub struct SignOffReport<'a> {
    pub target: &'a str,
    pub signed: SignedOff,
}

impl Report for SignOffReport<'_> {
    fn document(&self, _all: bool) -> Document {
        let (mut document, SignedOff { answers, left }) = (Document::default(), &self.signed);
        let names = Vec::from_iter(answers.iter().map(|answer| answer.id.as_str())).join(", ");
        document.paragraph(match answers.first() {
            Some(Answer { deed, .. }) => wording::answer(&Answer { id: names, passed: true, deed: deed.clone() }),
            None => format!("Nothing is open for review for {}, so nothing was signed off.", self.target),
        });
        if !left.is_empty() {
            document.paragraph(format!("Still to update: {}.", text::some_of(left, 20)));
        }
        document
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_answers(out, "signoff", &self.signed.answers, &[])
    }
}
