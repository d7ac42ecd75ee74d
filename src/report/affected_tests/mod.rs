//! The tests and requirements that a code change reaches, as sections of the `diff` report.

mod json;

pub use json::{ReverseJson, json};

use super::Annotation;
use super::document::{Block, Document, Item, Style, Text, Tone};
use super::fold::Fold;
use crate::code::junit::Outcome;
use crate::impact::affected_tests::{AffectedTest, Requirement, Reverse, Source, State, Suggestion, Via};
use crate::source::text;

const MOST_REQUIREMENTS: usize = 20;
const MOST_TESTS: usize = 10;
const MOST_CAUSES: usize = 3;

fn state_name(state: State) -> &'static str {
    match state {
        State::Regression => "regression",
        State::Failing => "failing",
        State::Partial => "partial",
        State::Gap => "gap",
        State::Unconfirmed => "unconfirmed",
        State::Confirmed => "confirmed",
    }
}

fn tone(state: State) -> Tone {
    match state {
        State::Regression | State::Failing => Tone::Danger,
        State::Partial | State::Gap => Tone::Warning,
        State::Unconfirmed => Tone::Neutral,
        State::Confirmed => Tone::Good,
    }
}

fn via_name(via: Via) -> &'static str {
    match via {
        Via::RemovedMarker => "removed_marker",
        Via::Marker => "marker",
        Via::Link => "link",
        Via::Test => "test",
        Via::Package => "package",
        Via::Result => "result",
        Via::Parent => "parent",
    }
}

fn outcome_name(outcome: Option<Outcome>) -> &'static str {
    match outcome {
        Some(Outcome::Passed) => "passed",
        Some(Outcome::Failed) => "failed",
        Some(Outcome::Skipped) => "skipped",
        None => "no_result",
    }
}

fn source_name(source: Source) -> &'static str {
    match source {
        Source::Similarity => "similarity",
        Source::Model => "model",
    }
}

/// Lines for the verdict at the top of the `diff` report.
pub fn headline(analysis: &Reverse) -> Vec<(&'static str, Text)> {
    let mut at_stake = Text::from(analysis.requirements.len().to_string());
    for (state, words) in [
        (State::Regression, "regressed"),
        (State::Failing, "failing"),
        (State::Partial, "partly confirmed"),
        (State::Gap, "with no test"),
    ] {
        let count = analysis.requirements.iter().filter(|requirement| requirement.after == state).count();
        if count > 0 {
            at_stake = at_stake.plain(", ").with(Style::Toned(tone(state)), format!("{count} {words}"));
        }
    }
    let requirements = (!analysis.requirements.is_empty()).then_some(("Requirements at stake", at_stake));
    let files = match analysis.tests.len() - importing(analysis) {
        0 => text::count(analysis.tests.len(), "file"),
        coarse => format!("{}, {coarse} of them only through package.xml", text::count(analysis.tests.len(), "file")),
    };
    let tests = (!analysis.tests.is_empty()).then(|| ("Affected tests", files.into()));
    requirements.into_iter().chain(tests).collect()
}

/// How many tests reach the change by imports alone. They come first.
fn importing(analysis: &Reverse) -> usize {
    analysis.tests.partition_point(|test| !test.is_by_package())
}

pub fn sections(analysis: &Reverse, document: &mut Document, all: bool) {
    let (requirements, more) = Fold::new(MOST_REQUIREMENTS, "requirement", all).split(&analysis.requirements);
    let headers: &[&str] = if analysis.has_results {
        &["Req", "Title", "Before", "After", "Test"]
    } else {
        &["Req", "Title", "Via", "Test"]
    };
    let (mut headers, mut rows) = (
        headers.to_vec(),
        Vec::from_iter(requirements.iter().map(|requirement| row(requirement, analysis.has_results))),
    );
    if !analysis.has_results && requirements.iter().all(|requirement| requirement.title.is_empty()) {
        headers.remove(1);
        rows.iter_mut().for_each(|row| drop(row.remove(1)));
    }
    let table = Block::table(&headers, rows);
    // For the others, the chains of their tests say it.
    let explained =
        requirements.iter().filter(|requirement| all || !matches!(requirement.via(), Via::Test | Via::Package));
    document.section(
        "Affected Requirements",
        [table, more, Block::List(explained.map(|requirement| why(requirement, all)).collect())],
    );

    let (tests, more) = Fold::new(MOST_TESTS.min(importing(analysis).max(1)), "test", all).split(&analysis.tests);
    document.section("Affected Tests", [Block::list(tests.into_iter().map(chain)), more]);

    if !analysis.possibly_affected.is_empty() {
        let note =
            Block::Paragraph("Guesses for changed code that no test or marker covers. They are not coverage.".into());
        document
            .section("Possibly Affected", [note, Block::List(analysis.possibly_affected.iter().map(guess).collect())]);
    }
}

fn row(requirement: &Requirement, has_results: bool) -> Vec<Text> {
    let state = |state| Text::toned(tone(state), state_name(state));
    let test = match &requirement.runs[..] {
        [] => Text::toned(Tone::Warning, "none"),
        [only] => Text::code(&only.name),
        [worst, others @ ..] => Text::code(&worst.name).plain(format!(" and {} more", others.len())),
    };
    let middle = match has_results {
        true => vec![requirement.before.map_or_else(|| "-".into(), state), state(requirement.after)],
        false => vec![via_name(requirement.via()).replace('_', " ").into()],
    };
    [vec![Text::from(&requirement.id), Text::from(&requirement.title)], middle, vec![test]].concat()
}

/// A requirement's strongest kind of cause; with `all`, every cause.
fn why(requirement: &Requirement, all: bool) -> Item {
    let strongest = requirement.causes.iter().filter(|cause| all || cause.via == requirement.via());
    let most = if all {
        usize::MAX
    } else if requirement.via() < Via::Test {
        MOST_CAUSES
    } else {
        1
    };
    let mut lines = strongest.take(most).map(|cause| match &cause.evidence {
        Some(quote) if cause.via >= Via::Test => {
            Text::from(&cause.reason).plain(" ").then(Text::place(&quote.file, quote.line))
        }
        Some(quote) => Text::from(&cause.reason)
            .plain(" ")
            .then(Text::place(&quote.file, quote.line))
            .plain(" ")
            .with(Style::Code, &quote.text),
        None => Text::from(&cause.reason),
    });
    let safety = requirement.safety.as_ref().map(|safety| format!(" ({safety})")).unwrap_or_default();
    let text =
        Text::strong(requirement.id.as_str()).plain(format!("{safety}: ")).then(lines.next().unwrap_or_default());
    Item { text, below: lines.collect() }
}

fn chain(test: &AffectedTest) -> Text {
    let Some(last) = test.chain.last() else { return Text::code(&test.file).plain(" changed") };
    let steps =
        test.chain.iter().fold(Text::default(), |text, edge| text.then(super::imports::start_of(edge)).plain(" -> "));
    steps.plain(if *last.to == test.changed { "" } else { "… -> " }).with(Style::Code, &test.changed)
}

fn guess(suggestion: &Suggestion) -> Item {
    let Suggestion { id, title, confidence, reason, source, file, line, marker } = suggestion;
    Item {
        text: Text::strong(id.as_str())
            .plain(format!(" {title} ({confidence:.2}, {}): {reason}", source_name(*source))),
        below: vec![
            Text::from("To link it, add ").with(Style::Code, marker).plain(" above ").then(Text::place(file, *line)),
        ],
    }
}

/// Requirements that a test no longer confirms, and markers that were removed.
pub fn annotations(analysis: &Reverse) -> Vec<Annotation> {
    let annotation = |requirement: &Requirement| {
        let (id, cause) = (&requirement.id, &requirement.causes[0]);
        let (tone, rule, message) = match requirement.after {
            State::Regression => {
                (Tone::Danger, "regression", format!("{id} was confirmed, and {} now fails.", requirement.runs[0].name))
            }
            State::Failing => (
                Tone::Danger,
                "failing-requirement",
                format!("{id} is not confirmed: {} fails.", requirement.runs[0].name),
            ),
            _ if cause.via == Via::RemovedMarker => {
                (Tone::Warning, "removed-marker", format!("{id}: {}", cause.reason))
            }
            State::Gap if cause.via < Via::Test => {
                (Tone::Warning, "untested-requirement", format!("{id} has no test. {}", cause.reason))
            }
            _ => return None,
        };
        let quoted = cause.evidence.as_ref().map(|quote| (quote.file.clone(), quote.line));
        let (file, line) = quoted.or_else(|| Some((requirement.runs.first()?.file.clone()?, 1)))?;
        Some(Annotation { tone, file, line, rule, title: id.to_string(), message })
    };
    analysis.requirements.iter().filter_map(annotation).collect()
}

pub fn test_files(analysis: &Reverse) -> Vec<String> {
    let mut files: Vec<String> = analysis.tests.iter().map(|test| test.file.clone()).collect();
    files.sort_unstable();
    files
}
