//! The part of the `diff` report: what still uses a name or value that the branch took away.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::findings::{table, tone};
use super::json::FindingJson;
use crate::impact::dependents::{Class, Couplings, Finding};
use crate::impact::review::Brief;
use crate::report::document::{Document, Text, Tone};
use crate::report::{Annotation, wording};
use crate::source::text::count;

const MOST_ROWS: usize = 12;

/// A pull request shows only what somebody has to edit, and no breaking change names; the JSON has the rest.
pub fn left_behind<'a>(analysis: &'a Couplings, brief: &Brief, all: bool) -> Vec<&'a Finding> {
    let told: BTreeSet<_> = brief.callers().map(|caller| (caller.file.as_str(), caller.line)).collect();
    let is_news = |finding: &Finding| finding.needs_edit() && !told.contains(&(&finding.file, finding.line));
    analysis.findings.iter().filter(|finding| all || is_news(finding)).collect()
}

/// Lines for the verdict at the top of the `diff` report.
pub fn headline(analysis: &Couplings, brief: &Brief) -> Vec<(&'static str, Text)> {
    let findings = left_behind(analysis, brief, false);
    let must = findings.iter().filter(|finding| finding.class == Class::MustChange).count();
    let parts = [(must, "broken reference"), (findings.len() - must, "hidden coupling")];
    let parts: Vec<String> =
        parts.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(*number, noun)).collect();
    let tone = if must > 0 { Tone::Danger } else { Tone::Warning };
    Vec::from_iter((!parts.is_empty()).then(|| ("Left behind", Text::toned(tone, parts.join(", ")))))
}

pub fn sections(analysis: &Couplings, brief: &Brief, document: &mut Document, all: bool) {
    let title = if all { "Places That This Change Reaches" } else { "Places That This Change Left Behind" };
    document.section(title, table(&left_behind(analysis, brief, all), MOST_ROWS, all));
}

pub fn annotations(analysis: &Couplings, brief: &Brief) -> Vec<Annotation> {
    let annotation = |finding: &Finding| Annotation {
        tone: tone(finding.class),
        file: finding.file.clone(),
        line: finding.line,
        rule: if finding.class == Class::MustChange { "stale-reference" } else { "hidden-coupling" },
        title: format!("Depends on {}, which changed", analysis.subjects[finding.subject]),
        message: format!("{} ({}).", wording::finding_action(finding), wording::relationship(finding)),
    };
    left_behind(analysis, brief, false).into_iter().map(annotation).collect()
}

/// The keys that this part adds to the result of `diff`.
#[derive(Serialize, JsonSchema)]
pub struct CouplingsJson<'a> {
    /// What depends on the symbols and literals that changed, and was not edited.
    findings: Vec<FindingJson<'a>>,
}

pub fn json(analysis: &Couplings) -> CouplingsJson<'_> {
    let (subjects, owners) = (&analysis.subjects, &analysis.finding_owners);
    let findings = analysis.findings.iter().map(|finding| FindingJson::of(finding, &subjects[finding.subject], owners));
    CouplingsJson { findings: findings.collect() }
}
