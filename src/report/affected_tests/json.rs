//! The keys that the tests and requirements add to the result of `diff`.

use schemars::JsonSchema;
use serde::Serialize;

use super::outcome_name;
use crate::impact::affected_tests::{AffectedTest, Requirement, Reverse, Suggestion, TestReach, TestRun};
use crate::report::imports::kind_name;
use crate::report::json::{EvidenceJson, evidence};
use crate::report::wording;

#[derive(Serialize, JsonSchema)]
pub struct ReverseJson<'a> {
    /// The test files that depend on a changed file, nearest first.
    tests: Vec<AffectedTestJson<'a>>,
    /// The needs that the code change puts at stake, worst first.
    requirements: Vec<RequirementJson<'a>>,
    /// The other needs whose tests import a changed file, and reach no changed symbol.
    requirements_by_import: Vec<BystanderJson<'a>>,
    /// Guesses for code that no test or marker covers. They are never coverage and trip no gate.
    possibly_affected: Vec<SuggestionJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct BystanderJson<'a> {
    id: &'a str,
    /// Their files.
    tests: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct AffectedTestJson<'a> {
    file: &'a str,
    /// `symbol`: it reaches a changed symbol. `file`: names cannot tell. `import`: it only imports the file.
    reach: &'static str,
    /// The changed symbols that it reaches.
    symbols: Vec<&'a str>,
    /// The nearest changed file that it depends on, or itself.
    changed: &'a str,
    /// The imports that lead from `file` to `changed`: the first 32.
    chain: Vec<ImportStepJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ImportStepJson<'a> {
    from: &'a str,
    to: &'a str,
    /// Null if the dependency is implied.
    line: Option<u32>,
    kind: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct RequirementJson<'a> {
    id: &'a str,
    /// Empty if no need has this ID.
    title: &'a str,
    /// The strongest cause: `removed_marker`, `marker`, `link`, `test`, `package`, `result` or `parent`.
    via: &'static str,
    /// What makes it safety-relevant.
    safety: Option<String>,
    causes: Vec<CauseJson<'a>>,
    /// The files of its tests; for a test that only a report knows, its name.
    tests: Vec<&'a str>,
    results: Vec<ResultJson<'a>>,
    /// Null without `--junit-base`.
    before: Option<&'static str>,
    /// `gap`, `unconfirmed`, `confirmed`, `partial`, `failing` or `regression`.
    after: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct CauseJson<'a> {
    via: &'static str,
    reason: String,
    evidence: Vec<EvidenceJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct ResultJson<'a> {
    test: &'a str,
    file: Option<&'a str>,
    /// `passed`, `failed`, `skipped` or `no_result`.
    outcome: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct SuggestionJson<'a> {
    id: &'a str,
    title: &'a str,
    confidence: f64,
    reason: String,
    /// `similarity` or `model`.
    source: &'static str,
    file: &'a str,
    line: u32,
    /// The comment that would make it a real link, above `line`.
    marker: &'a str,
    /// The command that would do so with no edit to the code.
    command: String,
}

pub fn json(analysis: &Reverse) -> ReverseJson<'_> {
    ReverseJson {
        tests: analysis.tests.iter().map(test).collect(),
        requirements: analysis.requirements.iter().map(requirement).collect(),
        requirements_by_import: analysis.by_import.iter().map(|(id, tests)| BystanderJson { id, tests }).collect(),
        possibly_affected: analysis.possibly_affected.iter().map(suggestion).collect(),
    }
}

fn test(test: &AffectedTest) -> AffectedTestJson<'_> {
    let steps = test.chain.iter().map(|edge| ImportStepJson {
        from: &edge.from,
        to: &edge.to,
        line: edge.line,
        kind: kind_name(edge.kind),
    });
    let symbols = match &test.reach {
        TestReach::Symbol(reached) => crate::source::text::sorted(reached.iter().map(|(_, symbol)| symbol.as_str())),
        _ => Vec::new(),
    };
    AffectedTestJson {
        reach: (&test.reach).into(),
        symbols,
        file: &test.file,
        changed: &test.changed,
        chain: steps.collect(),
    }
}

fn requirement(requirement: &Requirement) -> RequirementJson<'_> {
    let Requirement { id, title, safety, causes, runs, before, after } = requirement;
    let causes = causes.iter().map(|cause| CauseJson {
        via: <&str>::from(cause.via),
        reason: wording::cause(cause),
        evidence: evidence(&cause.evidence),
    });
    let tests: std::collections::BTreeSet<&str> =
        runs.iter().map(|run| run.file.as_deref().unwrap_or(&run.name)).collect();
    let results = runs.iter().map(ResultJson::of);
    RequirementJson {
        id,
        title,
        via: <&str>::from(requirement.via()),
        safety: safety.as_ref().map(wording::safety_mark),
        causes: causes.collect(),
        tests: tests.into_iter().collect(),
        results: results.collect(),
        before: before.map(Into::into),
        after: <&str>::from(*after),
    }
}

fn suggestion(suggestion: &Suggestion) -> SuggestionJson<'_> {
    let Suggestion { id, title, confidence, source, file, line, marker } = suggestion;
    let (source, reason) = wording::suggestion(source);
    SuggestionJson {
        id,
        title,
        confidence: *confidence,
        reason,
        source,
        file,
        line: *line,
        marker,
        command: super::link_command(suggestion),
    }
}

impl<'a> ResultJson<'a> {
    pub fn of(run: &'a TestRun) -> Self {
        Self { test: &run.name, file: run.file.as_deref(), outcome: outcome_name(run.outcome) }
    }
}
