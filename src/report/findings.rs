//! What `diff` and `check` both report: disagreements, faults and the edits of a need.

use schemars::JsonSchema;
use serde::Serialize;

use super::change::json::VerdictJson;
use super::change::{json as change, words};
use super::document::{Style, Text};
use super::{Annotation, wording};
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_diff::{Fault, FieldEdit, WordRun, word_diff};
use crate::project::Config;
use crate::source::text::shorten;

/// The unchanged words that are shown beside an edit.
const CONTEXT_WORDS: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct SettingsJson<'a> {
    pub fail_on: &'a [String],
    /// With the keys of knockon.toml.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub config: &'a Config,
}

#[derive(Serialize, JsonSchema)]
pub struct DisagreementJson<'a> {
    /// The need.
    id: &'a str,
    /// The place.
    file: &'a str,
    line: u32,
    symbol: Option<&'a str>,
    stated: &'a str,
    actual: &'a str,
    ties: Vec<change::TieJson>,
    #[serde(flatten)]
    verdict: VerdictJson<'a>,
}

#[derive(Serialize, JsonSchema)]
pub struct FaultJson<'a> {
    rule: &'static str,
    id: &'a str,
    file: &'a str,
    line: u32,
    #[schemars(extend("enum" = change::ACTIONS))]
    action: &'static str,
    message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct EditJson<'a> {
    field: &'a str,
    before: &'a str,
    after: &'a str,
    /// As `git diff --word-diff` writes it.
    word_diff: String,
}

pub fn fault_json<'a>(fault @ Fault { kind, id, file, line, .. }: &'a Fault) -> FaultJson<'a> {
    FaultJson {
        rule: kind.id(),
        id,
        file,
        line: *line,
        action: change::action(kind.action()),
        message: wording::fault(fault),
    }
}

pub fn disagreement_json<'a>(found: &'a Disagreement) -> DisagreementJson<'a> {
    DisagreementJson {
        id: &found.need.id,
        file: &found.file,
        line: found.line,
        symbol: found.symbol.as_deref(),
        stated: &found.stated,
        actual: &found.actual,
        ties: change::TieJson::all(&found.ties),
        verdict: VerdictJson::of(&found.verdict),
    }
}

pub fn edit_json(edit: &FieldEdit) -> EditJson<'_> {
    let runs = word_diff(&edit.before, &edit.after).into_iter().map(|run| match run {
        WordRun::Kept(words) => words,
        WordRun::Removed(words) => format!("[-{words}-]"),
        WordRun::Added(words) => format!("{{+{words}+}}"),
    });
    EditJson {
        field: &edit.name,
        before: &edit.before,
        after: &edit.after,
        word_diff: runs.collect::<Vec<_>>().join(" "),
    }
}

pub fn disagreement(found: &Disagreement) -> Annotation {
    Annotation {
        tone: words::tone(found.verdict.action()),
        file: found.file.clone(),
        line: found.line,
        rule: found.verdict.rule.id(),
        title: format!("{} still states {}", found.need.id, found.stated),
        message: wording::reason(&found.verdict.reason).into(),
    }
}

pub fn fault(fault: &Fault) -> Annotation {
    Annotation {
        tone: words::tone(fault.kind.action()),
        file: fault.file.to_owned(),
        line: fault.line,
        rule: fault.kind.id(),
        title: format!("{}: {}", fault.id, fault.kind.id()),
        message: wording::fault(fault),
    }
}

/// The edit of one field as a word diff, with long unchanged stretches cut.
pub fn field_edit(field: &FieldEdit) -> Text {
    const MOST_RUNS: usize = 24;
    let runs = word_diff(&field.before, &field.after);
    let mut text = Text::from(format!("{}:", field.name));
    for (position, run) in runs.iter().enumerate().take(MOST_RUNS) {
        text = match run {
            WordRun::Removed(words) => text.plain(" ").with(Style::Deleted, shorten(words, 300)),
            WordRun::Added(words) => text.plain(" ").with(Style::Inserted, shorten(words, 300)),
            WordRun::Kept(words) => {
                let mut words: Vec<&str> = words.split(' ').collect();
                let (head, tail) = (
                    if position == 0 { 0 } else { CONTEXT_WORDS },
                    if position + 1 == runs.len() { 0 } else { CONTEXT_WORDS },
                );
                if words.len() > head + tail + 2 {
                    words.splice(head..words.len() - tail, ["…"]);
                }
                text.plain(format!(" {}", words.join(" ")))
            }
        };
    }
    if runs.len() > MOST_RUNS { text.plain(" … and further edits") } else { text }
}
