//! The sentences of a map: what a finding is, what to do about it, the steps of the plan, and the open questions.

use std::collections::BTreeMap;

use crate::impact::dependents::{
    Class, Deferral, Finding, FindingKind, Map, Phase, Plan, PlanStep, Question, Relationship, change_label,
};
use crate::source::Evidence;
use crate::source::history::Unusable;
use crate::source::text::{count, some_of};

/// What the place of a finding does with its subject.
pub fn relationship(finding: &Finding) -> String {
    let words = match &finding.relationship {
        Relationship::Code { relation, subject } => {
            format!("{} {subject}", relation.map_or("may use", |relation| relation.label()))
        }
        Relationship::Alias { subject, alias } => format!("uses {subject} as {alias}"),
        Relationship::Past => "record of an earlier release".into(),
        _ if finding.kind == FindingKind::MissingTest => "missing test: no test imports this file".into(),
        Relationship::OfKind | Relationship::CoChange { .. } => finding.kind.label().into(),
    };
    if finding.is_generated { format!("{words} (generated)") } else { words }
}

/// The lines that show a finding, each with the part that matched. History has no line, so its counts stand in.
pub fn finding_quotes(finding: &Finding) -> Vec<(Evidence, String)> {
    let Relationship::CoChange { file, shared, of } = &finding.relationship else { return finding.evidence.clone() };
    vec![(
        Evidence::new(&finding.file, 1, &format!("changed in {shared} of the {of} commits to {file}")),
        String::new(),
    )]
}

/// What to do about a finding.
pub fn finding_action(finding: &Finding) -> &'static str {
    match finding.class {
        Class::OutOfScope => "None",
        _ if finding.is_generated => "Regenerate it; do not edit it by hand",
        _ if finding.kind == FindingKind::MissingTest || finding.kind == FindingKind::History => {
            kind_action(finding.kind)
        }
        Class::NeedsVerification => "Check whether it means the same thing",
        Class::LikelyAffected => kind_action(FindingKind::Indirect),
        _ if finding.kind.is_soft() && finding.is_migration() => "Add a new migration; leave this one as it is",
        _ => kind_action(finding.kind),
    }
}

fn kind_action(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Definition => "Make the change here",
        FindingKind::Reference => "Update the reference",
        FindingKind::Indirect => "Check that it still behaves as intended",
        FindingKind::Namesake => "None",
        FindingKind::MissingTest => "Add a test that covers it",
        FindingKind::Sql => "Update the query, and migrate the stored rows or the schema",
        FindingKind::Event => "Update producers and consumers together; queued messages keep the old name",
        FindingKind::Permission => "Update the rule and the stored grants, and test a denied case",
        FindingKind::Configuration => "Update the key here and in every deployed environment",
        FindingKind::Serialised => "Update the field, and accept both spellings while clients move",
        FindingKind::Route => "Update the caller, and keep the old route while clients move",
        FindingKind::Comparison => "Compare with the definition, not with a copy of its value",
        FindingKind::RawString => "Update the string, or replace it with the definition",
        FindingKind::History => "Check whether it must change this time too",
        FindingKind::Fixture => "Update or regenerate it",
        FindingKind::Documentation => "Update the text",
    }
}

/// The title of a step, what to change in it, and how to roll it back.
pub fn step(map: &Map, plan: &Plan, step: &PlanStep) -> (String, String, &'static str) {
    let (phase, has_bridge) = (step.phase, plan.steps.iter().any(|other| other.phase == Phase::Compatibility));
    let findings: Vec<&Finding> = step.findings.iter().map(|index| &map.findings[*index]).collect();
    let labels: Vec<&str> = map.trace.requested().iter().map(|subject| &subject.label[..]).collect();
    let subjects = some_of(&labels, 3);
    let change = map.trace.requested().first().map_or("change", |subject| change_label(subject.change));
    let (title, lead, rollback) = match phase {
        Phase::Prerequisites => (
            "Settle what is uncertain".into(),
            format!(
                "Decide for each place whether it depends on {subjects}, and add those that do to the later steps."
            ),
            "Nothing is edited yet.",
        ),
        Phase::Compatibility => (
            "Keep consumers working".into(),
            format!("Accept both the old and the new form of {subjects}, and release that first."),
            "Revert it, as long as nothing sends the new form.",
        ),
        Phase::Definition => (
            "Change the definition".into(),
            format!("Apply the {change} to {subjects}."),
            "Revert it together with the steps that follow.",
        ),
        Phase::Change(layer) => {
            (format!("Update the {} layer", layer.label()), String::new(), "Revert it together with the definition.")
        }
        Phase::Data => (
            "Migrate data and queries".into(),
            String::new(),
            "Restore the backup taken before the migration, or run its reverse.",
        ),
        Phase::Tests => ("Update the tests".into(), String::new(), "Revert it with the code that it tests."),
        Phase::CleanUp if has_bridge => (
            "Clean up".into(),
            format!("Remove the old form of {subjects} once no consumer uses it."),
            "Revert it to bring the old form back.",
        ),
        Phase::CleanUp => ("Clean up".into(), String::new(), "Revert it."),
    };
    let actions = (phase > Phase::Prerequisites && phase != Phase::Definition).then(|| actions(&findings));
    let change =
        std::iter::once(lead).chain(actions.into_iter().flatten()).collect::<Vec<_>>().join(" ").trim().to_owned();
    (title, change, rollback)
}

/// A sentence for each thing to do.
fn actions(findings: &[&Finding]) -> Vec<String> {
    let mut places: BTreeMap<&str, usize> = BTreeMap::new();
    findings.iter().for_each(|finding| *places.entry(finding_action(finding)).or_default() += 1);
    places.into_iter().map(|(action, number)| format!("{action} ({}).", count(number, "place"))).collect()
}

/// Why no step has a finding.
pub fn deferral(deferral: Deferral) -> &'static str {
    match deferral {
        Deferral::Namesake => "it has the same name and means something else",
        Deferral::Indirect => "it needs no edit, since it only uses code that a step changes",
        Deferral::Past => "it records the past",
    }
}

/// What a person has to find out.
pub fn question(question: &Question) -> String {
    match question {
        Question::Published(name) => {
            format!("Who uses the published package {name}, and do they need a deprecation period?")
        }
        Question::Outside(kind, findings) => {
            let question = match kind {
                FindingKind::Sql => "Do stored rows, views or reports outside this repository hold the old form?",
                FindingKind::Event => {
                    "Who else consumes these events, and are messages with the old form still queued?"
                }
                FindingKind::Permission => "Are grants with the old name stored in a database or an identity provider?",
                FindingKind::Configuration => "Which deployed environments set these keys?",
                FindingKind::Serialised => "Which clients, caches or stored documents have the old form?",
                _ => "Which clients outside this repository call this route?",
            };
            format!("{question} ({})", some_of(findings, 3))
        }
        Question::Namesakes { name, others } => {
            let (number, some) = (count(others.len(), "other definition"), some_of(others, 3));
            format!("Is this the {name} that you mean? The name has {number}: {some}.")
        }
    }
}

/// Why history gives no answer.
pub fn unusable(why: &Unusable) -> String {
    match why {
        Unusable::NoRepository => "this is not a git repository".into(),
        Unusable::NoCommit => "the repository has no commit yet".into(),
        Unusable::Shallow => "the clone is shallow; run `git fetch --unshallow`".into(),
        Unusable::SingleCommit => "the repository has a single commit".into(),
        Unusable::BulkImport => "the files arrived in a bulk import and have not changed since".into(),
        Unusable::Unreadable(cause) => format!("git cannot read it ({cause}); use a full clone"),
    }
}
