//! The plan: as a short order of work, or step by step.

use super::findings::{ids, quote};
use crate::impact::dependents::{Class, Map, Plan, PlanStep};
use crate::report::document::{Block, Document, Text};
use crate::report::wording;
use crate::source::text::some_of;

fn numbered(indices: &[usize], most: usize) -> String {
    ids(indices.iter().map(|index| index + 1), most)
}

pub(super) fn order_of_work(map: &Map, plan: &Plan, document: &mut Document) {
    let line = |(step, number): (&PlanStep, usize)| match numbered(&step.findings, 4) {
        ids if ids.is_empty() => format!("Step {number}: {}", wording::step(map, plan, step).0),
        ids => format!("Step {number}: {} ({ids})", wording::step(map, plan, step).0),
    };
    document.section("Order of work", [Block::list(plan.steps.iter().zip(1..).map(line))]);
}

pub(super) fn steps(map: &Map, plan: &Plan, document: &mut Document, all: bool) {
    let most = if all { usize::MAX } else { 6 };
    for (step, number) in plan.steps.iter().zip(1..) {
        let after: Vec<String> = step.after.iter().map(|step| format!("step {step}")).collect();
        let (title, change, rollback) = wording::step(map, plan, step);
        let quotes =
            step.findings.first().map(|index| wording::finding_quotes(&map.findings[*index])).unwrap_or_default();
        let evidence =
            quotes.first().map(|first| Text::place(&first.0.file, first.0.line).plain(": ").then(quote(first)));
        let verify = match some_of(&step.tests, most) {
            tests if tests.is_empty() => "No test reaches these files; add one, or check by hand.".to_owned(),
            tests => format!("Run {tests}"),
        };
        let mut facts = vec![
            ("Files", some_of(&step.files, most).into()),
            ("Resolves", numbered(&step.findings, most).into()),
            ("Depends on", after.join(", ").into()),
            ("Change", change.into()),
            ("Evidence", evidence.unwrap_or_default()),
            ("Verify", verify.into()),
            ("Roll back", rollback.into()),
        ];
        facts.retain(|(_, text)| !text.unstyled().is_empty());
        document.section(format!("Step {number}: {title}"), [Block::Facts(facts)]);
    }
    let row = |place: String, findings: &[usize]| {
        let (must, other): (Vec<usize>, Vec<usize>) =
            findings.iter().partition(|index| map.findings[**index].class == Class::MustChange);
        vec![place.into(), numbered(&must, usize::MAX).into(), numbered(&other, usize::MAX).into()]
    };
    let steps = plan.steps.iter().zip(1..).map(|(step, number)| row(format!("Step {number}"), &step.findings));
    let deferred = plan
        .deferred
        .iter()
        .map(|(reason, findings)| row(format!("Deferred: {}", wording::deferral(*reason)), findings));
    document.section(
        "Where each finding is resolved",
        [Block::table(&["Where", "Must change", "Other findings"], steps.chain(deferred))],
    );
}
