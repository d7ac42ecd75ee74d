//! What an audit asks for: the traceability matrix, the sign-offs, the accepted links and the settings.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::CheckReport;
use crate::analysis::check::{AcceptedLink, Lapse, RecordedSignOff};
use crate::impact::affected_tests::{Coverage, State};
use crate::report::document::{Block, Document, Table, Text, Tone};

const MATRIX: [&str; 9] = ["id", "type", "title", "file", "line", "children", "code", "tests", "state"];

/// How many needs of one type there are, and how many of them have each kind of coverage.
#[derive(Default, Serialize, JsonSchema)]
pub struct TypeTotals<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    needs: usize,
    with_children: usize,
    with_code: usize,
    with_tests: usize,
    /// With none of the three.
    uncovered: usize,
    /// Null without test results.
    confirmed: Option<usize>,
}

impl<'a> TypeTotals<'a> {
    fn add(&mut self, row: &Coverage) {
        let has = [!row.children.is_empty(), !row.code.is_empty(), !row.tests.is_empty()].map(usize::from);
        self.needs += 1;
        (self.with_children, self.with_code, self.with_tests) =
            (self.with_children + has[0], self.with_code + has[1], self.with_tests + has[2]);
        self.uncovered += usize::from(has == [0; 3]);
        self.confirmed = row.state.map(|state| self.confirmed.unwrap_or(0) + usize::from(state == State::Confirmed));
    }

    pub fn of(rows: &[Coverage<'a>]) -> Vec<Self> {
        let mut totals: BTreeMap<&str, Self> = BTreeMap::new();
        rows.iter().for_each(|row| {
            totals.entry(&row.need.kind).or_insert(Self { kind: &row.need.kind, ..Self::default() }).add(row)
        });
        totals.into_values().collect()
    }
}

/// The children, the code and the tests of a row.
fn below(row: &Coverage) -> [String; 3] {
    let children = row.children.iter().map(|child| child.id.to_string()).collect();
    let code = row
        .code
        .iter()
        .map(|(marker, symbol)| format!("{}:{}", marker.file, symbol.map_or(marker.line.to_string(), str::to_owned)))
        .collect();
    let tests = row
        .tests
        .iter()
        .map(|test| {
            test.file
                .as_ref()
                .filter(|file| **file != test.name)
                .map_or(test.name.clone(), |file| format!("{file}:{}", test.name))
        })
        .collect();
    [children, code, tests].map(|names: Vec<String>| names.join("; "))
}

fn state(row: &Coverage) -> Text {
    let tone = |state| match state {
        State::Confirmed => Tone::Good,
        State::Gap => Tone::Neutral,
        _ if State::has_failure(&row.tests) => Tone::Danger,
        _ => Tone::Warning,
    };
    row.state.map(|state| Text::toned(tone(state), <&str>::from(state))).unwrap_or_default()
}

impl CheckReport<'_> {
    pub(super) fn coverage_line(&self) -> Text {
        let mut all = TypeTotals::default();
        self.coverage.iter().for_each(|row| all.add(row));
        let confirmed = all.confirmed.map(|number| format!(", {number} confirmed")).unwrap_or_default();
        format!(
            "Coverage: {} with children, {} with code, {} with tests{confirmed}.",
            all.with_children, all.with_code, all.with_tests
        )
        .into()
    }

    /// For CSV. A row of totals has no ID, and the number of needs that have something in each column.
    pub(super) fn matrix_with_totals(&self) -> Table {
        let row = |row: &Coverage| {
            let (need, [children, code, tests]) = (row.need, below(row));
            [
                &*need.id,
                &need.kind,
                &need.title,
                &need.place.file,
                &need.place.line.to_string(),
                &children,
                &code,
                &tests,
                &state(row).unstyled(),
            ]
            .map(Text::from)
            .into()
        };
        let total = |totals: TypeTotals| {
            let [children, code, tests] =
                [totals.with_children, totals.with_code, totals.with_tests].map(|number| number.to_string());
            let confirmed = totals.confirmed.map(|number| format!("{number} confirmed")).unwrap_or_default();
            ["", totals.kind, &format!("Total: {}", totals.needs), "", "", &children, &code, &tests, &confirmed]
                .map(Text::from)
                .into()
        };
        Table {
            headers: MATRIX.to_vec(),
            rows: self.coverage.iter().map(row).chain(TypeTotals::of(self.coverage).into_iter().map(total)).collect(),
        }
    }

    pub(super) fn coverage_sections(&self, document: &mut Document, all: bool) {
        let has_results = self.coverage.iter().any(|row| row.state.is_some());
        let total = |totals: TypeTotals| {
            let numbers = [totals.needs, totals.with_children, totals.with_code, totals.with_tests, totals.uncovered]
                .into_iter()
                .chain(totals.confirmed);
            [totals.kind.into()].into_iter().chain(numbers.map(|number| number.to_string().into())).collect()
        };
        let headers = ["Type", "Needs", "With children", "With code", "With tests", "With none", "Confirmed"];
        document.section(
            "Coverage",
            [Block::table(
                &headers[..6 + usize::from(has_results)],
                TypeTotals::of(self.coverage).into_iter().map(total),
            )],
        );
        let row = |row: &Coverage| {
            let own = [self.audit.suspects.name(row.need), (&row.need.kind).into(), (&row.need.title).into()];
            own.into_iter().chain(below(row).map(Text::from)).chain(has_results.then(|| state(row))).collect()
        };
        let headers = ["Need ID", "Type", "Title", "Children", "Code", "Tests", "State"];
        document.section(
            "Traceability Matrix",
            all.then(|| Block::table(&headers[..6 + usize::from(has_results)], self.coverage.iter().map(row))),
        );
    }

    pub(super) fn record_sections(&self, document: &mut Document) {
        let sign_off = |RecordedSignOff { item, target, by, date, reason, reference, lapse }: &RecordedSignOff| {
            let standing = match lapse {
                None => Text::toned(Tone::Good, "Holds"),
                Some(Lapse::Target) => Text::toned(Tone::Warning, "Lapsed: the target changed"),
                Some(Lapse::Item) => Text::toned(Tone::Neutral, "Lapsed: the item changed"),
                Some(Lapse::Gone) => Text::toned(Tone::Neutral, "Lapsed: one of the two is gone"),
            };
            vec![
                Text::code(item),
                target.into(),
                by.into(),
                date.into(),
                reason.into(),
                reference.as_deref().unwrap_or_default().into(),
                standing,
            ]
        };
        document.section(
            "Sign-offs",
            [Block::table(
                &["Item", "For", "By", "Date", "Reason", "Reference", "Standing"],
                self.sign_offs.iter().map(sign_off),
            )],
        );
        let link = |AcceptedLink { id, place, by, date, reason, was_suggested }: &AcceptedLink| {
            vec![
                id.into(),
                Text::code(place),
                by.into(),
                date.into(),
                reason.into(),
                if *was_suggested { "Suggested" } else { "Declared" }.into(),
            ]
        };
        document.section(
            "Accepted Links",
            [Block::table(&["Need ID", "Code", "By", "Date", "Reason", "Origin"], self.links.iter().map(link))],
        );
        let mut settings = vec![vec!["--fail-on".into(), Text::code(self.fail_on.join(","))]];
        for (table, value) in
            serde_json::to_value(self.audit.suspects.config).unwrap_or_default().as_object().into_iter().flatten()
        {
            let entries = value
                .as_object()
                .map(|entries| entries.iter().map(|(key, value)| (format!("{table}.{key}"), value)).collect());
            settings.extend(
                entries
                    .unwrap_or_else(|| vec![(table.clone(), value)])
                    .into_iter()
                    .map(|(key, value)| vec![key.into(), Text::code(value.to_string())]),
            );
        }
        document.section("Settings", [Block::table(&["Key", "Value"], settings)]);
    }
}
