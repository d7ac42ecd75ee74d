//! `knockon check` as JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::TypeTotals;
use super::{CheckReport, Suspect, date};
use crate::analysis::check::{AcceptedLink, RecordedSignOff};
use crate::impact::affected_tests::Coverage;
use crate::impact::need_change::Action;
use crate::report::affected_tests::ResultJson;
use crate::report::change::json::{NeedJson, VerdictJson};
use crate::report::findings;
use crate::report::findings::{DisagreementJson, EditJson, FaultJson, SettingsJson};

#[derive(Serialize, JsonSchema)]
pub struct CheckJson<'a> {
    date: &'a str,
    /// That of `HEAD`; null where there is no history.
    commit: Option<&'a str>,
    /// Null if the history was read from its start.
    baseline: Option<BaselineJson<'a>>,
    settings: SettingsJson<'a>,
    summary: CheckSummaryJson,
    /// Whether a person has anything to do.
    actionable: bool,
    /// The open ones, by target.
    suspects: Vec<SuspectJson<'a>>,
    disagreements: Vec<DisagreementJson<'a>>,
    faults: Vec<FaultJson<'a>>,
    /// The sign-offs that no longer hold.
    lapsed: Vec<RecordedSignOffJson<'a>>,
    /// Those that do.
    sign_offs: Vec<RecordedSignOffJson<'a>>,
    accepted_links: Vec<AcceptedLinkJson<'a>>,
    coverage: Vec<CoverageJson<'a>>,
    totals: Vec<TypeTotals<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct BaselineJson<'a> {
    name: &'a str,
    commit: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct CheckSummaryJson {
    /// Open items only.
    must_update: usize,
    review: usize,
    /// The needs with a test that fails.
    failing: usize,
}

#[derive(Serialize, JsonSchema)]
struct SuspectJson<'a> {
    /// A need's ID or a code place, as `knockon signoff` takes it.
    id: String,
    #[schemars(extend("enum" = ["need", "code"]))]
    kind: &'static str,
    file: &'a str,
    line: u32,
    /// The need that was edited after it.
    target: &'a str,
    /// That of the last such edit; null if it is not committed.
    commit: Option<&'a str>,
    /// Null if only a stamp on the link tells of the edit.
    date: Option<String>,
    /// What all such edits add up to.
    edits: Vec<EditJson<'a>>,
    #[serde(flatten)]
    verdict: VerdictJson<'a>,
}

#[derive(Serialize, JsonSchema)]
struct RecordedSignOffJson<'a> {
    item: &'a str,
    target: &'a str,
    by: &'a str,
    date: &'a str,
    reason: &'a str,
    #[serde(rename = "ref")]
    reference: Option<&'a str>,
    /// What has changed since: `target`, `item`, or `gone` if one of the two is. Null while it holds.
    cause: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct AcceptedLinkJson<'a> {
    id: &'a str,
    place: &'a str,
    by: &'a str,
    date: &'a str,
    reason: &'a str,
    suggested: bool,
}

#[derive(Serialize, JsonSchema)]
struct CoverageJson<'a> {
    #[serde(flatten)]
    need: NeedJson<'a>,
    children: Vec<&'a str>,
    code: Vec<MarkedPlaceJson<'a>>,
    tests: Vec<ResultJson<'a>>,
    /// Null without test results.
    state: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct MarkedPlaceJson<'a> {
    file: &'a str,
    line: u32,
    symbol: Option<&'a str>,
}

impl<'a> CheckJson<'a> {
    pub fn of(report: &'a CheckReport<'a>) -> Self {
        let audit = report.audit;
        let suspect = |suspect: Suspect<'a>| SuspectJson {
            kind: if suspect.is_code { "code" } else { "need" },
            file: suspect.file,
            line: suspect.line,
            target: &suspect.target.id,
            commit: suspect.step().and_then(|step| step.commit.as_deref()),
            date: suspect.step().map(date),
            edits: suspect.edits.fields.iter().map(findings::edit_json).collect(),
            verdict: VerdictJson::of(suspect.verdict),
            id: suspect.name,
        };
        let sign_off = |RecordedSignOff { item, target, by, date, reason, reference, lapse }: &'a RecordedSignOff| {
            RecordedSignOffJson {
                item,
                target,
                by,
                date,
                reason,
                reference: reference.as_deref(),
                cause: lapse.map(Into::into),
            }
        };
        let (sign_offs, lapsed) = audit.sign_offs.iter().map(sign_off).partition(|entry| entry.cause.is_none());
        let link = |AcceptedLink { id, place, by, date, reason, was_suggested }: &'a AcceptedLink| AcceptedLinkJson {
            id,
            place,
            by,
            date,
            reason,
            suggested: *was_suggested,
        };
        let row = |row: &'a Coverage| CoverageJson {
            need: audit.suspects.need_json(row.need),
            children: row.children.iter().map(|child| child.id.as_str()).collect(),
            code: row
                .code
                .iter()
                .map(|(marker, symbol)| MarkedPlaceJson { file: &marker.file, line: marker.line, symbol: *symbol })
                .collect(),
            tests: row.tests.iter().map(ResultJson::of).collect(),
            state: row.state.map(Into::into),
        };
        let [must_update, review] =
            [Action::MustUpdate, Action::Review].map(|action| audit.open().filter(|open| *open == action).count());
        let failing = audit.failing().count();
        Self {
            date: &audit.suspects.date,
            commit: audit.history.map(|history| &*history.head),
            baseline: audit
                .history
                .and_then(|history| history.baseline.as_ref())
                .map(|baseline| BaselineJson { name: &baseline.name, commit: &baseline.commit }),
            settings: SettingsJson { fail_on: &report.fail_on, config: audit.suspects.config },
            summary: CheckSummaryJson { must_update, review, failing },
            actionable: must_update + review + failing > 0 || audit.gaps.iter().any(crate::source::Gap::hides_a_file),
            suspects: report.suspects().into_iter().flatten().map(suspect).collect(),
            disagreements: audit.disagreements.iter().map(findings::disagreement_json).collect(),
            faults: audit.faults.iter().map(findings::fault_json).collect(),
            lapsed,
            sign_offs,
            accepted_links: audit.links.iter().map(link).collect(),
            coverage: audit.coverage.iter().map(row).collect(),
            totals: TypeTotals::of(audit.coverage),
        }
    }
}
