//! `change` on a terminal: the verdict, then what to do, on one screen.

use super::words;
use crate::analysis::change::ChangeImpact;
use crate::impact::need_change::{Action, Assessment, Verdict};
use crate::report::document::{Block, Document, ListItem, Text};
use crate::report::{Tone, wording};
use crate::source::text::{count, shorten};
use crate::source::{Gap, GapKind};

/// The rows of one change. A row that must be updated takes two lines, and goes before any to review.
const MOST_LINES: usize = 24;
const FEWEST_REVIEWS: usize = 3;
const MOST_GAPS: usize = 2;
const LONGEST_QUOTE: usize = 110;

pub fn document(impact: &ChangeImpact) -> Document {
    let mut document = Document::default();
    let assessments = impact.documents.assessments;
    assessments.iter().for_each(|assessment| sections(impact, assessment, &mut document));
    let told: Vec<&Gap> = impact.gaps.iter().filter(|gap| bears_on(gap, assessments)).take(MOST_GAPS).collect();
    document.section("Gaps", [Block::list(told.iter().map(|gap| Text::message(&wording::gap(gap))))]);
    let others = match impact.gaps.len() - told.len() {
        0 => "Every need and path".to_owned(),
        gaps => format!("{}, and every need and path", count(gaps, if told.is_empty() { "gap" } else { "more gap" })),
    };
    let mut quotes = assessments
        .iter()
        .flat_map(Assessment::verdicts)
        .filter(|verdict| verdict.action() == Action::MustUpdate)
        .flat_map(|verdict| &verdict.quotes);
    let apply = if quotes.any(|quote| quote.edits.iter().any(Result::is_ok)) {
        "  Apply these edits: `--format patch | git apply`"
    } else {
        ""
    };
    document.paragraph(Text::message(&format!("{others}: `--all`.{apply}")));
    document
}

/// A gap bears on a change if a file went unread, a link led nowhere, or it names the page of a target.
fn bears_on(gap: &Gap, assessments: &[Assessment]) -> bool {
    let names_page =
        |error: &str| assessments.iter().any(|assessment| error.contains(&*assessment.subject.need.place.file));
    matches!(gap.kind(), GapKind::UnreadableFile | GapKind::DeadLink | GapKind::SignOff)
        || gap.failure().is_some_and(names_page)
}

fn sections(impact: &ChangeImpact, assessment: &Assessment, document: &mut Document) {
    let (need, summary) = (assessment.subject.need, assessment.summary(impact.documents.config));
    let needs = assessment.flagged().map(|item| (impact.documents.name(item.need).unstyled(), &item.verdict));
    let code =
        assessment.code.iter().map(|item| (item.covered.scope.symbol.clone().unwrap_or_default(), &item.verdict));
    let places = assessment.places.iter().map(|place| (place.symbol.clone().unwrap_or_default(), &place.verdict));
    let (mut open, settled): (Vec<_>, Vec<_>) =
        needs.chain(code).chain(places).partition(|(_, verdict)| verdict.is_open());
    open.sort_by_key(|(_, verdict)| (verdict.action(), (verdict.action() == Action::Review).then_some(verdict.rule)));
    let (wrong, to_review) = open.split_at(open.partition_point(|(_, verdict)| verdict.action() == Action::MustUpdate));

    let (verdict, cause) = words::advice_parts(&summary.advice);
    let title = Text::strong(impact.documents.name(need).unstyled()).plain(format!(
        "  {}  {}",
        need.title,
        wording::description(&assessment.subject.change)
    ));
    let signed_off = if settled.is_empty() { String::new() } else { format!(", {} signed off", settled.len()) };
    let counts = format!(
        "{} must update, {} to review{signed_off}, {} unaffected; {cause}.",
        wrong.len(),
        to_review.len(),
        summary.no_change
    );
    document.push(Block::Rows(verdict.plain("  ").then(title), vec![ListItem::new(counts)]));

    let shown = wrong.len().min((MOST_LINES - to_review.len().min(FEWEST_REVIEWS)) / 2);
    for (title, items, shown) in [
        (Text::toned(Tone::Danger, "Must update"), wrong, shown),
        (Text::toned(Tone::Warning, "Review"), to_review, MOST_LINES - 2 * shown),
    ] {
        let more = items.len().checked_sub(shown + 1).map(|more| ListItem::new(format!("and {} more", more + 1)));
        let rows = items.iter().take(shown).map(|(name, verdict)| row(name, verdict)).chain(more);
        document.push(Block::Rows(title, rows.collect()));
    }
}

fn row(name: &str, verdict: &Verdict) -> ListItem {
    let quote = verdict.quotes.first();
    let place = quote.map(|quote| Text::place(&quote.evidence.file, quote.evidence.line)).unwrap_or_default();
    let name = if name.is_empty() { Text::default() } else { Text::strong(name).plain("  ") };
    let lapsed = match &verdict.sign_off {
        Some(sign_off) if sign_off.saw_other_change => " Its sign-off was for another change.",
        Some(_) => " Its sign-off has lapsed.",
        None => "",
    };
    let line = quote.filter(|_| verdict.action() == Action::MustUpdate).map(|quote| {
        words::highlighted(
            Text::default(),
            &shorten(&crate::source::text::collapse(&quote.evidence.text), LONGEST_QUOTE),
            &quote.highlight,
        )
    });
    ListItem {
        text: name.then(place).plain(format!("  {}{lapsed}", wording::reason(&verdict.reason))),
        below: Vec::from_iter(line),
    }
}
