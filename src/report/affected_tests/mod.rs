//! The tests and requirements that a code change reaches, as sections of the `diff` report.

mod json;

pub use json::{ResultJson, ReverseJson, json};

use super::document::{Block, Document, ListItem, Style, Text, Tone};
use super::fold::Fold;
use super::{Annotation, wording};
use crate::code::junit::TestOutcome;
use crate::impact::affected_tests::{AffectedTest, Requirement, Reverse, State, Suggestion, Via};
use crate::source::text;

/// The rule of the annotation for marked code that changed and has no test.
pub const UNTESTED: &str = "untested-requirement";
const MOST_REQUIREMENTS: usize = 20;
const MOST_TESTS: usize = 10;
const MOST_CAUSES: usize = 3;

fn tone(state: State) -> Tone {
    match state {
        State::Regression | State::Failing => Tone::Danger,
        State::Partial | State::Gap => Tone::Warning,
        State::Unconfirmed => Tone::Neutral,
        State::Confirmed => Tone::Good,
    }
}

fn outcome_name(outcome: Option<TestOutcome>) -> &'static str {
    match outcome {
        Some(TestOutcome::Passed) => "passed",
        Some(TestOutcome::Failed) => "failed",
        Some(TestOutcome::Skipped) => "skipped",
        None => "no_result",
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

    let by_import: Vec<&str> = analysis.by_import.iter().map(|(id, _)| id.as_str()).collect();
    let by_import = (!by_import.is_empty())
        .then(|| Block::Paragraph(text::some_of(&by_import, if all { usize::MAX } else { MOST_REQUIREMENTS }).into()));
    document.section("Requirements Whose Tests Only Import the Change", by_import);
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
    let state = |state| Text::toned(tone(state), <&str>::from(state));
    let test = match &requirement.runs[..] {
        [] => Text::toned(Tone::Warning, "none"),
        [only] => Text::code(&only.name),
        [worst, others @ ..] => Text::code(&worst.name).plain(format!(" and {} more", others.len())),
    };
    let middle = match has_results {
        true => vec![requirement.before.map_or_else(|| "-".into(), state), state(requirement.after)],
        false => vec![<&str>::from(requirement.via()).replace('_', " ").into()],
    };
    [vec![Text::from(&requirement.id), Text::from(&requirement.title)], middle, vec![test]].concat()
}

/// A requirement's strongest kind of cause; with `all`, every cause.
fn why(requirement: &Requirement, all: bool) -> ListItem {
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
            Text::from(wording::cause(cause)).plain(" ").then(Text::place(&quote.file, quote.line))
        }
        Some(quote) => Text::from(wording::cause(cause))
            .plain(" ")
            .then(Text::place(&quote.file, quote.line))
            .plain(" ")
            .with(Style::Code, &quote.text),
        None => Text::from(wording::cause(cause)),
    });
    let safety =
        requirement.safety.as_ref().map(|safety| format!(" ({})", wording::safety_mark(safety))).unwrap_or_default();
    let text =
        Text::strong(requirement.id.as_str()).plain(format!("{safety}: ")).then(lines.next().unwrap_or_default());
    ListItem { text, below: lines.collect() }
}

fn chain(test: &AffectedTest) -> Text {
    let Some(last) = test.chain.last() else { return Text::code(&test.file).plain(" changed") };
    let steps =
        test.chain.iter().fold(Text::default(), |text, edge| text.then(super::imports::start_of(edge)).plain(" -> "));
    steps.plain(if *last.to == test.changed { "" } else { "… -> " }).with(Style::Code, &test.changed)
}

/// The command that accepts `suggestion`.
fn link_command(Suggestion { id, file, .. }: &Suggestion) -> String {
    let words = shlex::try_join([id.as_str(), file]).unwrap_or_default();
    format!("knockon link {words} --reason TEXT")
}

fn guess(suggestion: &Suggestion) -> ListItem {
    let Suggestion { id, title, confidence, source, file, line, marker } = suggestion;
    let (source, reason) = wording::suggestion(source);
    ListItem {
        text: Text::strong(id.as_str()).plain(format!(" {title} ({confidence:.2}, {source}): {reason}")),
        below: vec![
            Text::from("To link it, run ")
                .with(Style::Code, link_command(suggestion))
                .plain(" or add ")
                .with(Style::Code, marker)
                .plain(" above ")
                .then(Text::place(file, *line)),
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
                (Tone::Warning, "removed-marker", format!("{id}: {}", wording::cause(cause)))
            }
            State::Gap if cause.via < Via::Test => {
                (Tone::Warning, UNTESTED, format!("{id} has no test. {}", wording::cause(cause)))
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
