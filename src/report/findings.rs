//! What several commands report: disagreements, faults, dependents and the edits of a need.

use schemars::JsonSchema;
use serde::Serialize;

use super::change::json::VerdictJson;
use super::change::{json as change, words};
use super::document::{Joint, Style, Text, Urgency, WorkItem, Worklist};
use super::{Annotation, wording};
use crate::analysis::Assessed;
use crate::code::junit::TestOutcome;
use crate::impact::affected_tests::TestRun;
use crate::impact::dependents::{Class, Finding, Relationship};
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_change::{Reason, Verdict};
use crate::impact::need_diff::{Fault, FieldEdit, WordRun, word_diff};
use crate::project::Config;
use crate::source::text::{count, shorten};
use crate::source::{Evidence, path};

/// The unchanged words that are shown beside an edit.
const CONTEXT_WORDS: usize = 5;
const MOST_QUOTES: usize = 3;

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
        title: match &found.verdict.reason {
            // Either of the two may have moved, and they may never have agreed.
            Reason::Drifted { stated, actual, .. } => {
                format!("{} states {stated}, but the code has {actual}", found.need.id)
            }
            _ => format!("{} still states {}", found.need.id, found.stated),
        },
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

/// A line of code or configuration, named by its symbol where it has one.
pub fn code_item(symbol: Option<&str>, file: &str, line: u32) -> WorkItem {
    let name = symbol.filter(|symbol| !symbol.is_empty()).unwrap_or(path::file_name(file)).to_owned();
    WorkItem { name, place: format!("{file}:{line}"), ..WorkItem::default() }
}

/// `item` with what `verdict` says of it.
pub fn judged(item: WorkItem, verdict: &Verdict) -> WorkItem {
    WorkItem {
        urgency: Urgency::of(words::verdict_tone(verdict)),
        status: words::action(verdict).unstyled(),
        reason: wording::reason(&verdict.reason).into(),
        evidence: words::evidence(Text::default(), verdict).below,
        ..item
    }
}

pub fn failed_tests(runs: &[TestRun]) -> impl Iterator<Item = Text> {
    runs.iter().filter(|run| run.outcome == Some(TestOutcome::Failed)).map(|run| Text::code(&run.name).plain(" fails."))
}

pub fn add_disagreement(list: &mut Worklist, documents: &Assessed, found: &Disagreement) {
    let place = code_item(found.symbol.as_deref(), &found.file, found.line);
    let root = list.origin(WorkItem { reason: format!("It is {}.", found.actual).into(), ..place });
    let item = list.add_new(judged(documents.need_item(found.need), &found.verdict));
    list.hang(item, Some(Joint::soft(root, "disagrees")));
}

pub fn add_fault(list: &mut Worklist, fault: &Fault) {
    list.add_new(WorkItem {
        urgency: Urgency::of(words::tone(fault.kind.action())),
        status: fault.kind.id().replace('-', " "),
        reason: wording::fault(fault).into(),
        ..code_item(Some(fault.id), fault.file, fault.line)
    });
}

/// Hangs a place that depends on a symbol below the twig of that symbol, and gives its own twig.
/// `must` is the urgency of a place that must change.
pub fn add_dependent(list: &mut Worklist, finding: &Finding, parent: usize, must: Urgency) -> usize {
    let urgency = match finding.class {
        Class::MustChange => must,
        Class::HiddenCoupling | Class::NeedsVerification => Urgency::Review,
        Class::LikelyAffected => Urgency::Reached,
        Class::OutOfScope => Urgency::Unaffected,
    };
    let quote = |(line, matched): &(Evidence, String)| {
        words::highlighted(Text::place(&line.file, line.line).plain(": "), &line.text, matched)
    };
    let quotes = wording::finding_quotes(finding);
    let more =
        quotes.len().checked_sub(MOST_QUOTES + 1).map(|more| format!("And {}.", count(more + 1, "more line")).into());
    let item = list.add_new(WorkItem {
        listed_as: finding.id(),
        urgency,
        status: finding.class.label().into(),
        reason: format!("{} · {}. {}.", finding.id(), wording::relationship(finding), wording::finding_action(finding))
            .into(),
        evidence: quotes.iter().take(MOST_QUOTES).map(quote).chain(more).collect(),
        ..code_item(finding.symbol.as_deref(), &finding.file, finding.line)
    });
    let label = match finding.relationship {
        Relationship::Code { relation: Some(relation), .. } => relation.label(),
        _ => finding.kind.label(),
    };
    list.hang(item, Some(Joint { is_soft: finding.kind.is_soft(), ..Joint::firm(parent, label) }))
}
