//! The result of `knockon map` as JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::{MapReport, overview};
use crate::code::owners::Owners;
use crate::impact::dependents::{Activity, Chain, Finding, Map, Phase, Plan, PlanStep, change_label};
use crate::report::json::EvidenceJson;
use crate::report::owners::ReviewerJson;
use crate::report::risk::RiskJson;
use crate::report::{json, owners, risk, wording};
use crate::workspace::references::Subject;

#[derive(Serialize, JsonSchema)]
pub struct MapJson<'a> {
    message: Option<&'a str>,
    /// How the request was read.
    targets: Vec<TargetJson<'a>>,
    scope: ScopeJson<'a>,
    findings: Vec<FindingJson<'a>>,
    paths: Vec<PathJson<'a>>,
    history: HistoryJson<'a>,
    reviewers: Vec<ReviewerJson>,
    /// The test files that would notice, nearest first.
    tests: Vec<TestJson<'a>>,
    risk: RiskJson,
    plan: PlanJson<'a>,
    questions: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct TargetJson<'a> {
    name: &'a str,
    /// `file`, `text`, or the kind of symbol.
    kind: String,
    /// `rename`, `removal`, `move`, `signature`, `value`, `behaviour` or `addition`.
    change: &'static str,
    file: Option<&'a str>,
    line: Option<u32>,
    values: &'a [String],
    /// What was searched for.
    spellings: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct ScopeJson<'a> {
    files_searched: usize,
    files_skipped: usize,
    packages_traced: Vec<&'a str>,
    /// Only searched for the spellings.
    packages_not_inspected: Vec<&'a str>,
}

/// A place that the change reaches.
#[derive(Serialize, JsonSchema)]
pub struct FindingJson<'a> {
    id: String,
    /// For `knockon dismiss`.
    fingerprint: String,
    file: &'a str,
    line: u32,
    /// The symbol that the line is part of.
    symbol: Option<&'a str>,
    /// What it depends on.
    target: &'a str,
    /// `must_change`, `likely_affected`, `needs_verification`, `hidden_coupling` or `out_of_scope`.
    class: String,
    /// `high`, `medium` or `low`.
    confidence: &'static str,
    /// `definition`, `reference`, `indirect`, `namesake`, `missing_test`, or the kind of hidden coupling.
    kind: &'static str,
    relationship: String,
    evidence: Vec<EvidenceJson<'a>>,
    next_action: &'static str,
    generated: bool,
    requirements: &'a [String],
    owners: &'a [String],
}

/// Each step uses the next.
#[derive(Serialize, JsonSchema)]
struct PathJson<'a> {
    /// `in` ends at a target, `out` starts there.
    direction: &'static str,
    steps: Vec<StopJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct StopJson<'a> {
    symbol: &'a str,
    file: &'a str,
    line: u32,
    /// To the next step; null at the last.
    relationship: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct HistoryJson<'a> {
    /// Why history gives no answer, if it does not.
    unusable: Option<String>,
    commits_read: usize,
    files: Vec<ActivityJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ActivityJson<'a> {
    file: &'a str,
    commits: usize,
    commits_in_90_days: usize,
    days_since_change: Option<i64>,
    committers: Vec<CountJson<'a>>,
    changes_with: Vec<CountJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct CountJson<'a> {
    name: &'a str,
    commits: usize,
}

#[derive(Serialize, JsonSchema)]
struct TestJson<'a> {
    file: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct PlanJson<'a> {
    steps: Vec<PlanStepJson<'a>>,
    deferred: Vec<DeferredJson>,
}

#[derive(Serialize, JsonSchema)]
struct PlanStepJson<'a> {
    step: usize,
    /// `prerequisites`, `compatibility`, `change`, `data`, `tests` or `clean_up`.
    phase: &'static str,
    title: String,
    files: &'a [String],
    /// The IDs of the findings that it resolves.
    findings: Vec<String>,
    depends_on: &'a [usize],
    change: String,
    evidence: Vec<EvidenceJson<'a>>,
    /// Test files to run.
    verify: &'a [String],
    rollback: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct DeferredJson {
    finding: String,
    reason: &'static str,
}

impl<'a> MapJson<'a> {
    pub(super) fn of(MapReport { request, map, plan }: &MapReport<'a>) -> Self {
        let (survey, (packages_traced, packages_not_inspected)) = (map.trace.survey, map.package_names());
        let finding = |finding: &'a Finding| {
            FindingJson::of(finding, &map.trace.subjects[finding.subject].label, &map.facts.owners)
        };
        Self {
            message: request.message.as_deref(),
            targets: map.trace.requested().iter().map(target).collect(),
            scope: ScopeJson {
                files_searched: survey.searched,
                files_skipped: survey.vendored + survey.other,
                packages_traced,
                packages_not_inspected,
            },
            findings: map.findings.iter().map(finding).collect(),
            paths: map.chains.iter().map(path).collect(),
            history: HistoryJson {
                unusable: map.commits_read.as_ref().err().map(wording::unusable),
                commits_read: *map.commits_read.as_ref().unwrap_or(&0),
                files: map.activity.iter().map(activity).collect(),
            },
            reviewers: owners::json(&map.facts.owners.among(&map.files_to_edit())),
            tests: map.tests().into_iter().map(|file| TestJson { file }).collect(),
            risk: risk::json(&map.risk),
            plan: plan_json(map, plan),
            questions: map.open_questions().iter().map(wording::question).collect(),
        }
    }
}

impl<'a> FindingJson<'a> {
    pub(super) fn of(finding: &'a Finding, target: &'a str, owners: &'a Owners) -> Self {
        Self {
            id: finding.id(),
            fingerprint: finding.fingerprint(target),
            file: &finding.file,
            line: finding.line,
            symbol: finding.symbol.as_deref(),
            target,
            class: finding.class.label().replace(' ', "_"),
            confidence: finding.confidence.label(),
            kind: finding.kind.into(),
            relationship: wording::relationship(finding),
            evidence: json::owned_evidence(wording::finding_quotes(finding).into_iter().map(|(quote, _)| quote)),
            next_action: wording::finding_action(finding),
            generated: finding.is_generated,
            requirements: &finding.requirements,
            owners: owners.of(&finding.file),
        }
    }
}

fn target(subject: &Subject) -> TargetJson<'_> {
    TargetJson {
        name: &subject.label,
        kind: overview::kind_label(subject),
        change: change_label(subject.change).trim_end_matches(" change"),
        file: subject.file.as_deref(),
        line: subject.definitions.first().map(|definition| definition.symbol.line),
        values: &subject.values,
        spellings: subject.terms.iter().map(|term| &term.text[..]).collect(),
    }
}

fn path(chain: &Chain) -> PathJson<'_> {
    let steps = chain.stops.iter().map(|stop| StopJson {
        symbol: &stop.symbol,
        file: &stop.file,
        line: stop.line,
        relationship: stop.relation.map(|relation| relation.label()),
    });
    PathJson { direction: if chain.is_outgoing { "out" } else { "in" }, steps: steps.collect() }
}

fn activity(activity: &Activity) -> ActivityJson<'_> {
    ActivityJson {
        file: &activity.file,
        commits: activity.commits,
        commits_in_90_days: activity.recent_commits,
        days_since_change: activity.days_since_change,
        committers: activity.committers.iter().map(|(name, commits)| CountJson { name, commits: *commits }).collect(),
        changes_with: activity
            .companions
            .iter()
            .map(|other| CountJson { name: &other.file, commits: other.shared })
            .collect(),
    }
}

fn plan_json<'a>(map: &'a Map, plan: &'a Plan) -> PlanJson<'a> {
    let step = |(step, number): (&'a PlanStep, usize)| {
        let findings = || step.findings.iter().map(|index| &map.findings[*index]);
        let (title, change, rollback) = wording::step(map, plan, step);
        PlanStepJson {
            step: number,
            phase: match step.phase {
                Phase::Prerequisites => "prerequisites",
                Phase::Compatibility => "compatibility",
                Phase::Definition | Phase::Change(_) => "change",
                Phase::Data => "data",
                Phase::Tests => "tests",
                Phase::CleanUp => "clean_up",
            },
            title,
            files: &step.files,
            findings: findings().map(Finding::id).collect(),
            depends_on: &step.after,
            change,
            evidence: json::owned_evidence(
                findings().filter_map(|finding| Some(wording::finding_quotes(finding).into_iter().next()?.0)),
            ),
            verify: &step.tests,
            rollback,
        }
    };
    let deferred = plan.deferred.iter().flat_map(|(reason, indices)| {
        indices
            .iter()
            .map(|index| DeferredJson { finding: map.findings[*index].id(), reason: wording::deferral(*reason) })
    });
    PlanJson { steps: plan.steps.iter().zip(1..).map(step).collect(), deferred: deferred.collect() }
}
