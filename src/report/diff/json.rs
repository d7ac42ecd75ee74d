//! `knockon diff` as JSON, which doubles as an audit record.

use schemars::JsonSchema;
use serde::Serialize;

use super::DiffReport;
use crate::analysis::diff::SideName;
use crate::impact::need_change::Action;
use crate::impact::need_diff::{NeedEdit, Outstanding};
use crate::record::dismissal::Dismissal;
use crate::report::change::json as change;
use crate::report::change::json::{DocumentJson, NeedJson, VerdictJson};
use crate::report::findings::{DisagreementJson, EditJson, FaultJson, SettingsJson};
use crate::report::{affected_tests, findings, map, owners, review, wording};

#[derive(Serialize, JsonSchema)]
pub struct DiffJson<'a> {
    date: &'a str,
    base: SideJson<'a>,
    head: SideJson<'a>,
    /// The settings that were in force, defaults included.
    settings: SettingsJson<'a>,
    summary: DiffSummaryJson,
    /// Whether a person has anything to do.
    actionable: bool,
    /// The dismissals that took a breaking change, signal or finding out of this result.
    dismissed: Vec<DismissalJson<'a>>,
    /// The places that changed while a need still states what they held, worst first.
    disagreements: Vec<DisagreementJson<'a>>,
    changed_needs: Vec<ChangedNeedJson<'a>>,
    /// The open items of all documents, merged, worst first.
    untouched: Vec<UntouchedJson<'a>>,
    /// Who owns the files of those.
    untouched_owners: Vec<owners::ReviewerJson>,
    faults: Vec<FaultJson<'a>>,
    documents: Vec<DocumentJson<'a>>,
    #[serde(flatten)]
    reverse: affected_tests::ReverseJson<'a>,
    #[serde(flatten)]
    couplings: map::CouplingsJson<'a>,
    #[serde(flatten)]
    brief: review::BriefJson<'a>,
}

#[derive(Serialize, JsonSchema)]
struct DismissalJson<'a> {
    fingerprint: &'a str,
    by: &'a str,
    date: &'a str,
    reason: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct SideJson<'a> {
    name: &'a str,
    commit: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct DiffSummaryJson {
    /// Open items only.
    must_update: usize,
    review: usize,
    #[schemars(extend("enum" = change::RECOMMENDATIONS))]
    recommendation: &'static str,
    cause: String,
}

#[derive(Serialize, JsonSchema)]
struct ChangedNeedJson<'a> {
    #[serde(flatten)]
    need: NeedJson<'a>,
    #[schemars(extend("enum" = ["added", "removed", "modified", "moved", "renamed"]))]
    change: &'static str,
    significant: bool,
    old_id: &'a str,
    old_file: &'a str,
    /// The names of the fields that differ.
    fields: Vec<&'a str>,
    edits: Vec<EditJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct UntouchedJson<'a> {
    /// A need's ID or a code place, as `knockon signoff` takes it.
    item: &'a str,
    file: &'a str,
    line: u32,
    targets: &'a [&'a str],
    #[serde(flatten)]
    verdict: VerdictJson<'a>,
}

impl<'a> DiffJson<'a> {
    pub fn of(report: &'a DiffReport<'a>) -> Self {
        let side = |side: &'a SideName| SideJson { name: &side.name, commit: side.commit.as_deref() };
        let changed = |edit: &'a NeedEdit| ChangedNeedJson {
            need: report.documents.need_json(edit.after),
            change: edit.kind.name(),
            significant: edit.is_significant,
            old_id: &edit.before.id,
            old_file: &edit.before.place.file,
            fields: edit.fields.iter().map(|field| field.name.as_str()).collect(),
            edits: edit.fields.iter().map(findings::edit_json).collect(),
        };
        let untouched = |item: &'a Outstanding| UntouchedJson {
            item: &item.name,
            file: item.file,
            line: item.line,
            targets: &item.targets,
            verdict: VerdictJson::of(item.verdict),
        };
        Self {
            date: &report.documents.date,
            base: side(&report.sides[0]),
            head: side(&report.sides[1]),
            settings: SettingsJson { fail_on: &report.fail_on, config: report.documents.config },
            summary: DiffSummaryJson {
                must_update: report.missed.count(Action::MustUpdate),
                review: report.missed.count(Action::Review),
                recommendation: change::recommendation(report.missed.advice.recommendation),
                cause: wording::advice_cause(&report.missed.advice.cause),
            },
            actionable: report.is_actionable(),
            dismissed: report
                .dismissed
                .iter()
                .map(|Dismissal { fingerprint, by, date, reason, .. }| DismissalJson { fingerprint, by, date, reason })
                .collect(),
            disagreements: report.missed.disagreements.iter().map(findings::disagreement_json).collect(),
            changed_needs: report.edits.list.iter().map(changed).collect(),
            untouched: report.missed.open.iter().map(untouched).collect(),
            untouched_owners: owners::json(report.owners),
            faults: report.faults.iter().map(findings::fault_json).collect(),
            documents: report.documents.json(),
            reverse: affected_tests::json(report.reverse),
            couplings: map::json(report.couplings),
            brief: review::json(report.brief),
        }
    }
}
