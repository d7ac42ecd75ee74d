//! The items of the Change Documents as flat rows: for CSV, and as annotations.

use super::{json, words};
use crate::analysis::Assessed;
use crate::impact::need_change::{Action, Assessment, Verdict};
use crate::report::document::{Table, Text, Tone};
use crate::report::{Annotation, wording};

const HEADERS: [&str; 16] = [
    "target",
    "kind",
    "id",
    "type",
    "title",
    "distance",
    "path",
    "action",
    "rule",
    "score",
    "reason",
    "file",
    "line",
    "text",
    "updated",
    "signed_off",
];

/// The quoted line if there is one, else where the item starts.
fn place<'a>(verdict: &'a Verdict, file: &'a str, line: u32) -> (&'a str, u32, &'a str) {
    verdict
        .quotes
        .first()
        .map_or((file, line, ""), |quote| (&quote.evidence.file, quote.evidence.line, &quote.evidence.text))
}

fn row(
    target: &str,
    what: [&str; 6],
    score: String,
    verdict: &Verdict,
    (file, line, text): (&str, u32, &str),
) -> Vec<Text> {
    let (line, updated, signed_off) =
        (line.to_string(), verdict.updated.to_string(), verdict.is_signed_off().to_string());
    let how = [
        json::action(verdict.action()),
        verdict.rule.id(),
        &score,
        &wording::reason(&verdict.reason),
        file,
        &line,
        text,
        &updated,
        &signed_off,
    ];
    [target].into_iter().chain(what).chain(how).map(Text::from).collect()
}

impl Assessed<'_> {
    pub fn rows(&self) -> Table {
        let mut rows = Vec::new();
        for assessment in self.assessments {
            let target = &assessment.subject.need.id;
            for item in assessment.needs.iter().chain(&assessment.unlinked) {
                let (need, is_linked) = (item.need, item.distance > 0);
                let (distance, path) =
                    if is_linked { (item.distance.to_string(), words::path(target, item)) } else { Default::default() };
                let what =
                    [if is_linked { "need" } else { "unlinked" }, &need.id, &need.kind, &need.title, &distance, &path];
                rows.push(row(
                    target,
                    what,
                    format!("{:.4}", item.score),
                    &item.verdict,
                    place(&item.verdict, &need.place.file, need.place.line),
                ));
            }
            for found in &assessment.places {
                let what =
                    ["place", &found.name(), found.kind.into(), found.symbol.as_deref().unwrap_or_default(), "", ""];
                rows.push(row(
                    target,
                    what,
                    String::new(),
                    &found.verdict,
                    place(&found.verdict, &found.file, found.line),
                ));
            }
            for item in &assessment.code {
                let place = place(&item.verdict, &item.marker.file, item.marker.line);
                rows.push(row(
                    target,
                    ["code", &item.name(), "", "", "", &item.marker.id],
                    String::new(),
                    &item.verdict,
                    place,
                ));
            }
        }
        Table { headers: HEADERS.to_vec(), rows }
    }

    /// One for each open item of each target, worst first.
    pub fn annotations(&self) -> Vec<Annotation> {
        let of = |assessment: &Assessment| {
            let needs = assessment
                .flagged()
                .map(|item| (item.need.id.to_string(), &item.verdict, &*item.need.place.file, item.need.place.line));
            let code =
                assessment.code.iter().map(|item| (item.name(), &item.verdict, &*item.marker.file, item.marker.line));
            let places = assessment.places.iter().map(|place| {
                (place.symbol.clone().unwrap_or_else(|| place.file.clone()), &place.verdict, &*place.file, place.line)
            });
            let open = needs.chain(code).chain(places).filter(|(_, verdict, ..)| verdict.is_open());
            open.map(|(name, verdict, file, line)| {
                annotation(&name, &[&assessment.subject.need.id], verdict, file, line)
            })
            .collect::<Vec<_>>()
        };
        let mut annotations: Vec<Annotation> = self.assessments.iter().flat_map(of).collect();
        annotations.sort_by_key(|annotation| annotation.tone);
        annotations
    }
}

/// A finding that belongs to no Change Document, in the columns of one that does.
pub fn finding_row(finding: &Annotation) -> Vec<Text> {
    let action = json::action(if finding.tone == Tone::Danger { Action::MustUpdate } else { Action::Review });
    let line = finding.line.to_string();
    let cells = [
        "",
        "finding",
        "",
        "",
        &finding.title,
        "",
        "",
        action,
        finding.rule,
        "",
        &finding.message,
        &finding.file,
        &line,
        "",
        "false",
        "false",
    ];
    cells.into_iter().map(Text::from).collect()
}

pub fn annotation(name: &str, targets: &[&str], verdict: &Verdict, file: &str, line: u32) -> Annotation {
    let (file, line, _) = place(verdict, file, line);
    Annotation {
        tone: words::tone(verdict.action()),
        file: file.to_owned(),
        line,
        rule: verdict.rule.id(),
        title: format!(
            "{name}: {}, because {} changed",
            words::action(verdict).unstyled(),
            crate::source::text::some_of(targets, 3)
        ),
        message: wording::reason(&verdict.reason).into(),
    }
}
