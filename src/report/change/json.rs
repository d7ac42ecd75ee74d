//! The Change Document as JSON.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::ChangeImpact;
use super::need_change::ties::Place;
use crate::analysis::{Assessed, CodeSearch};
use crate::impact::need_change;
use crate::impact::need_change::ties::Tie;
use crate::impact::need_change::{Action, Assessment, CodeItem, NeedItem, PathStep, Recommendation, Rule, Verdict};
use crate::needs::{Direction, Need};
use crate::report::json::{EvidenceJson, evidence};
use crate::report::owners::ReviewerJson;
use crate::report::{owners, wording};

#[derive(Serialize, JsonSchema)]
pub struct ChangeJson<'a> {
    documents: Vec<DocumentJson<'a>>,
    /// The needs that more than one target flags.
    overlap: Vec<OverlapJson<'a>>,
    reviewers: Vec<ReviewerJson>,
}

#[derive(Serialize, JsonSchema)]
struct OverlapJson<'a> {
    id: &'a str,
    targets: Vec<&'a str>,
    #[schemars(extend("enum" = ACTIONS))]
    action: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct DocumentJson<'a> {
    target: NeedJson<'a>,
    change: RequestJson<'a>,
    narrowed_by: NarrowingJson<'a>,
    /// The needs that links reach, highest score first.
    needs: Vec<LinkedJson<'a>>,
    /// Flagged needs that no link reaches.
    unlinked: Vec<UnlinkedJson<'a>>,
    /// Prose that cites the target.
    citations: Vec<EvidenceJson<'a>>,
    code: Vec<CodeJson<'a>>,
    /// The lines outside the needs and the marked code that hold an old value.
    places: Vec<PlaceJson<'a>>,
    #[schemars(extend("enum" = ["on", "off", "not_configured"]))]
    codelinks: &'static str,
    cycles: &'a [Vec<&'a str>],
    summary: SummaryJson,
}

#[derive(Serialize, JsonSchema)]
pub struct NeedJson<'a> {
    id: &'a str,
    #[serde(rename = "type")]
    kind: &'a str,
    title: &'a str,
    project: &'a str,
    file: &'a str,
    line: u32,
}

#[derive(Serialize, JsonSchema)]
struct RequestJson<'a> {
    kind: Option<&'static str>,
    description: String,
    values: Vec<ValueJson<'a>>,
    requested_by: &'a str,
    date: String,
}

#[derive(Serialize, JsonSchema)]
struct ValueJson<'a> {
    from: &'a str,
    to: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct NarrowingJson<'a> {
    depth: Option<u32>,
    direction: &'static str,
    skip_links: Vec<&'a str>,
    skip_types: Vec<&'a str>,
    /// The linked needs that this leaves out.
    left_out: usize,
}

#[derive(Serialize, JsonSchema)]
struct LinkedJson<'a> {
    #[serde(flatten)]
    need: NeedJson<'a>,
    distance: u32,
    /// From the target's neighbour to this need. Beyond 12 links, the first and the last six.
    path: Vec<PathStepJson<'a>>,
    /// Every link between this need and the target.
    links: Vec<PathStepJson<'a>>,
    score: f64,
    #[serde(flatten)]
    verdict: VerdictJson<'a>,
}

#[derive(Serialize, JsonSchema)]
struct PathStepJson<'a> {
    id: &'a str,
    link: &'a str,
    #[schemars(extend("enum" = ["in", "out"]))]
    direction: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct UnlinkedJson<'a> {
    #[serde(flatten)]
    need: NeedJson<'a>,
    #[serde(rename = "match")]
    #[schemars(extend("enum" = ["value", "wording"]))]
    matched: &'static str,
    score: f64,
    #[serde(flatten)]
    verdict: VerdictJson<'a>,
}

#[derive(Serialize, JsonSchema)]
struct CodeJson<'a> {
    /// As `knockon signoff` takes it.
    item: String,
    file: &'a str,
    /// The marker's line.
    line: u32,
    symbol: Option<&'a str>,
    need: &'a str,
    /// The marker's line and two either side.
    context: Vec<LineJson>,
    #[serde(flatten)]
    verdict: VerdictJson<'a>,
}

#[derive(Serialize, JsonSchema)]
struct PlaceJson<'a> {
    file: &'a str,
    line: u32,
    /// The constant or key.
    symbol: Option<&'a str>,
    #[schemars(extend("enum" = ["constant", "config", "test", "prose"]))]
    kind: &'static str,
    #[schemars(extend("enum" = ["fact", "strong", "weak"]))]
    strength: &'static str,
    ties: Vec<TieJson>,
    #[serde(flatten)]
    verdict: VerdictJson<'a>,
}

/// One piece of evidence that a place holds the value of a need.
#[derive(Serialize, JsonSchema)]
pub struct TieJson {
    kind: &'static str,
    reason: String,
}

impl TieJson {
    pub fn all(ties: &[Tie]) -> Vec<Self> {
        ties.iter().map(|tie| Self { kind: tie.into(), reason: wording::tie(tie) }).collect()
    }
}

#[derive(Serialize, JsonSchema)]
struct LineJson {
    line: u32,
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct VerdictJson<'a> {
    #[schemars(extend("enum" = ACTIONS))]
    action: &'static str,
    rule: &'static str,
    confidence: &'static str,
    reason: std::borrow::Cow<'static, str>,
    evidence: Vec<EvidenceJson<'a>>,
    updated: bool,
    signed_off: bool,
    sign_off: Option<SignOffJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct SignOffJson<'a> {
    by: &'a str,
    date: &'a str,
    reason: &'a str,
    /// The change request.
    #[serde(rename = "ref")]
    reference: Option<&'a str>,
    /// One of the two texts has changed since, or it was given for another change.
    lapsed: bool,
}

#[derive(Serialize, JsonSchema)]
struct SummaryJson {
    must_update: usize,
    review: usize,
    no_change: usize,
    /// The part of `no_change` that `needs` leaves out, where there are several targets in a large project.
    unlisted: usize,
    /// Where many targets change one value: the needs and lines that hold it, and that other documents judge instead.
    left_to_others: usize,
    code_files: usize,
    total: usize,
    max_depth: u32,
    isolated: bool,
    large_scope: bool,
    #[schemars(extend("enum" = RECOMMENDATIONS))]
    recommendation: &'static str,
    cause: String,
}

pub const ACTIONS: [&str; 3] = ["must_update", "review", "no_change"];
pub const RECOMMENDATIONS: [&str; 3] = ["proceed", "discuss", "escalate"];

pub fn action(action: Action) -> &'static str {
    ACTIONS[action as usize]
}

pub fn recommendation(recommendation: Recommendation) -> &'static str {
    RECOMMENDATIONS[recommendation as usize]
}

pub fn direction(direction: Direction) -> &'static str {
    if direction == Direction::In { "in" } else { "out" }
}

pub fn match_of(item: &NeedItem) -> &'static str {
    if item.verdict.rule == Rule::OldValueNoPath { "value" } else { "wording" }
}

impl<'a> ChangeJson<'a> {
    pub fn of(report: &'a ChangeImpact) -> Self {
        let shared = |shared: need_change::Overlap<'a, 'a>| OverlapJson {
            id: &shared.item.need.id,
            targets: shared.targets,
            action: action(shared.item.verdict.action()),
        };
        Self {
            documents: report.documents.json(),
            overlap: need_change::overlap(report.documents.assessments).into_iter().map(shared).collect(),
            reviewers: owners::json(report.owners),
        }
    }
}

impl<'a> VerdictJson<'a> {
    pub fn of(verdict: &'a Verdict) -> Self {
        Self {
            action: action(verdict.action()),
            rule: verdict.rule.id(),
            confidence: verdict.confidence(),
            reason: wording::reason(&verdict.reason),
            evidence: evidence(verdict.quotes.iter().map(|quote| &quote.evidence)),
            updated: verdict.updated,
            signed_off: verdict.is_signed_off(),
            sign_off: verdict.sign_off.as_deref().map(|found| SignOffJson {
                by: &found.by,
                date: &found.date,
                reason: &found.reason,
                reference: found.reference.as_deref(),
                lapsed: found.lapsed,
            }),
        }
    }
}

impl<'a> Assessed<'a> {
    pub fn json(&self) -> Vec<DocumentJson<'a>> {
        self.assessments.iter().map(|assessment| self.document_json(assessment)).collect()
    }

    pub fn need_json(&self, need: &'a Need) -> NeedJson<'a> {
        let project = self.set.projects.get(need.project).map_or("", |project| &project.name);
        NeedJson {
            id: &need.id,
            kind: &need.kind,
            title: &need.title,
            project,
            file: &need.place.file,
            line: need.place.line,
        }
    }

    fn document_json(&self, assessment: &'a Assessment) -> DocumentJson<'a> {
        let steps = |steps: &'a [PathStep]| {
            steps
                .iter()
                .map(|step| PathStepJson { id: step.id, link: step.link, direction: direction(step.direction) })
                .collect()
        };
        let score = |item: &NeedItem| (f64::from(item.score) * 1e4).round() / 1e4;
        let linked = |item: &'a NeedItem| LinkedJson {
            need: self.need_json(item.need),
            distance: item.distance,
            path: steps(&item.path),
            links: steps(&item.direct_links),
            score: score(item),
            verdict: VerdictJson::of(&item.verdict),
        };
        let unlinked = |item: &'a NeedItem| UnlinkedJson {
            need: self.need_json(item.need),
            matched: match_of(item),
            score: score(item),
            verdict: VerdictJson::of(&item.verdict),
        };
        let change = &assessment.subject.change;
        let values = change
            .values
            .iter()
            .map(|value| ValueJson { from: &value.old.text, to: value.new.as_ref().map(|new| new.text.as_str()) });
        DocumentJson {
            target: self.need_json(assessment.subject.need),
            change: RequestJson {
                kind: change.kind.map(need_change::NeedChangeKind::name),
                description: wording::description(change),
                values: values.collect(),
                requested_by: self.requested_by,
                date: self.date.clone(),
            },
            narrowed_by: NarrowingJson {
                depth: self.narrowing.depth,
                direction: self.narrowing.direction.map_or("both", direction),
                skip_links: self.narrowing.skip_links.iter().map(|name| name.as_str()).collect(),
                skip_types: self.narrowing.skip_types.iter().map(|name| name.as_str()).collect(),
                left_out: assessment.left_out,
            },
            needs: assessment.needs.par_iter().map(linked).collect(),
            unlinked: assessment.unlinked.iter().map(unlinked).collect(),
            citations: evidence(assessment.citations.iter().copied()),
            code: assessment.code.iter().map(code_json).collect(),
            places: assessment.places.iter().map(place_json).collect(),
            codelinks: match self.code_search {
                CodeSearch::SwitchedOff => "off",
                CodeSearch::NotConfigured => "not_configured",
                CodeSearch::Done => "on",
            },
            cycles: &assessment.cycles,
            summary: self.summary_json(assessment),
        }
    }

    fn summary_json(&self, assessment: &Assessment) -> SummaryJson {
        let summary = assessment.summary(self.config);
        SummaryJson {
            must_update: summary.must_update,
            review: summary.review,
            no_change: summary.no_change,
            unlisted: assessment.unlisted,
            left_to_others: assessment.left_to_others,
            code_files: summary.code_files,
            total: summary.total,
            max_depth: assessment.max_depth,
            isolated: assessment.is_isolated(),
            large_scope: summary.is_large,
            recommendation: recommendation(summary.advice.recommendation),
            cause: wording::advice_cause(&summary.advice.cause),
        }
    }
}

fn place_json(place: &Place) -> PlaceJson<'_> {
    PlaceJson {
        file: &place.file,
        line: place.line,
        symbol: place.symbol.as_deref(),
        kind: place.kind.into(),
        strength: place.strength.into(),
        ties: TieJson::all(&place.ties),
        verdict: VerdictJson::of(&place.verdict),
    }
}

fn code_json<'a>(item: &'a CodeItem) -> CodeJson<'a> {
    let line = |line: &crate::code::markers::CodeLine| LineJson {
        line: line.number,
        text: crate::source::text::shorten(&line.text, 400),
    };
    CodeJson {
        item: item.name(),
        file: &item.marker.file,
        line: item.marker.line,
        symbol: item.covered.scope.symbol.as_deref(),
        need: &item.marker.id,
        context: item.covered.context.iter().map(line).collect(),
        verdict: VerdictJson::of(&item.verdict),
    }
}
