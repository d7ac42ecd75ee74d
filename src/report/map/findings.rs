//! Findings as table rows.

use std::collections::BTreeMap;

use crate::impact::dependents::{Class, Finding, FindingKind, Map};
use crate::report::document::{Block, Document, Style, Table, Text, Tone};
use crate::report::fold::Fold;
use crate::report::wording;
use crate::source::Evidence;
use crate::source::text::{count, some_of};

pub(super) const CLASSES: [Class; 5] =
    [Class::MustChange, Class::HiddenCoupling, Class::LikelyAffected, Class::NeedsVerification, Class::OutOfScope];
/// The characters of a quote to either side of its match.
const QUOTE_REACH: usize = 45;

pub(super) fn tone(class: Class) -> Tone {
    match class {
        Class::MustChange => Tone::Danger,
        Class::HiddenCoupling | Class::NeedsVerification => Tone::Warning,
        Class::LikelyAffected | Class::OutOfScope => Tone::Neutral,
    }
}

pub(super) fn sections(map: &Map, document: &mut Document, all: bool) {
    for (class, most) in CLASSES.into_iter().zip([20, 20, 10, 10, 3]) {
        let findings: Vec<&Finding> = map.findings.iter().filter(|finding| finding.class == class).collect();
        let label = class.label();
        document.section(format!("{}{}", label[..1].to_uppercase(), &label[1..]), table(&findings, most, all));
    }
}

/// A row for each finding; where those are too many, one for each file and kind. Then what to do about them.
pub(super) fn table(findings: &[&Finding], most: usize, all: bool) -> [Block; 3] {
    let is_crowded = findings.len() > most && !all;
    let groups: Vec<&[&Finding]> =
        findings.chunk_by(|a, b| is_crowded && (&a.file, a.kind) == (&b.file, b.kind)).collect();
    // Each kind keeps its first rows, so that a hundred of one do not hide the only one of another.
    let mut seen: BTreeMap<FindingKind, usize> = BTreeMap::new();
    let mut turn = |group: &[&Finding]| *seen.entry(group[0].kind).and_modify(|turn| *turn += 1).or_default();
    let mut ranked: Vec<_> = groups.into_iter().map(|group| (turn(group), group)).collect();
    ranked.sort_by_key(|(turn, _)| (*turn).min(2));
    let (mut shown, more) = Fold::new(most, "file", all).split(ranked);
    shown.sort_by_key(|(_, group)| group[0].number);
    let rows = shown.iter().map(|(_, group)| row(group));
    let mut actions: Vec<(&str, Vec<usize>)> = Vec::new();
    for finding in shown.iter().flat_map(|(_, group)| *group).filter(|finding| finding.class != Class::OutOfScope) {
        match actions.iter_mut().find(|(action, _)| *action == wording::finding_action(finding)) {
            Some((_, numbers)) => numbers.push(finding.number),
            None => actions.push((wording::finding_action(finding), vec![finding.number])),
        }
    }
    let actions = actions.iter().map(|(action, numbers)| format!("{}: {action}.", ids(numbers.iter().copied(), 6)));
    [Block::table(&["ID", "Place", "Relationship", "Evidence", "Confidence"], rows), more, Block::list(actions)]
}

fn row(group: &[&Finding]) -> Vec<Text> {
    let first = group.iter().find(|finding| finding.symbol.is_some()).unwrap_or(&group[0]);
    let mut place = Text::place(&first.file, first.line);
    if let Some(symbol) = first.symbol.as_ref().filter(|_| first.kind != FindingKind::Definition) {
        place = place.plain(format!(" in {symbol}"));
    }
    let more = group.iter().map(|finding| finding.evidence.len()).sum::<usize>().saturating_sub(1);
    if more > 0 {
        place = place.plain(format!(" (+{})", count(more, "line")));
    }
    let mut requirements: Vec<&String> = group.iter().flat_map(|finding| &finding.requirements).collect();
    requirements.sort();
    requirements.dedup();
    let mut relationship = Text::from(wording::relationship(first));
    if !requirements.is_empty() {
        relationship = relationship.plain("; for ").then(Text::strong(some_of(&requirements, 3)));
    }
    let ids = ids(group.iter().map(|finding| finding.number), 3);
    vec![
        ids.into(),
        place,
        relationship,
        wording::finding_quotes(first).first().map(quote).unwrap_or_default(),
        first.confidence.label().into(),
    ]
}

/// `F1–F3, F7`, of sorted numbers.
pub(super) fn ids(numbers: impl Iterator<Item = usize>, most: usize) -> String {
    let numbers: Vec<usize> = numbers.collect();
    let runs: Vec<&[usize]> = numbers.chunk_by(|a, b| a + 1 == *b).collect();
    let label = |run: &&[usize]| match run {
        [first, .., last] => format!("F{first}–F{last}"),
        _ => format!("F{}", run[0]),
    };
    let shown = runs.iter().take(most).map(label).collect::<Vec<_>>().join(", ");
    match runs.iter().skip(most).map(|run| run.len()).sum::<usize>() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub(super) fn quote((evidence, matched): &(Evidence, String)) -> Text {
    let text = &evidence.text;
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = text.match_indices(matched.as_str()).map(|(at, _)| at).filter(|_| !matched.is_empty());
    let whole =
        places.clone().find(|at| !text[..*at].ends_with(is_word) && !text[at + matched.len()..].starts_with(is_word));
    let Some(at) = whole.or(places.next()) else { return text.into() };
    let (start, end) = (
        text.floor_char_boundary(at.saturating_sub(QUOTE_REACH)),
        text.floor_char_boundary(at + matched.len() + QUOTE_REACH),
    );
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    Text::code(format!("{}{}", ellipsis(start > 0), &text[start..at]))
        .with(Style::Highlight, matched)
        .with(Style::Code, format!("{}{}", &text[at + matched.len()..end], ellipsis(end < text.len())))
}

pub(super) fn rows(map: &Map) -> Table {
    let row = |finding: &Finding| {
        vec![
            finding.id().into(),
            Text::toned(tone(finding.class), finding.class.label()),
            finding.confidence.label().into(),
            Text::code(&finding.file),
            finding.line.to_string().into(),
            finding.symbol.as_deref().unwrap_or_default().into(),
            (wording::relationship(finding)).into(),
            wording::finding_quotes(finding).first().map(quote).unwrap_or_default(),
            wording::finding_action(finding).into(),
            finding.requirements.join(" ").into(),
            map.facts.owners.of(&finding.file).join(", ").into(),
        ]
    };
    let headers = [
        "id",
        "class",
        "confidence",
        "file",
        "line",
        "symbol",
        "relationship",
        "evidence",
        "action",
        "requirements",
        "owners",
    ];
    Table { headers: headers.into(), rows: map.findings.iter().map(row).collect() }
}
