//! The keys that the brief adds to the result of `diff`.

use schemars::JsonSchema;
use serde::Serialize;

use super::change_label;
use crate::code::diff::Effect;
use crate::impact::breaking::ApiChange;
use crate::impact::breaking::across::Consumer;
use crate::impact::review::{Brief, ChangedFile};
use crate::impact::signals::Signal;
use crate::report::json::{EvidenceJson, evidence};
use crate::report::risk::RiskJson;
use crate::report::{risk, wording};
use crate::source::FileChangeKind;

#[derive(Serialize, JsonSchema)]
pub struct BriefJson<'a> {
    files: Vec<FileJson<'a>>,
    /// The domains whose code changed.
    domains: &'a [String],
    breaking: Vec<BreakingJson<'a>>,
    /// Each change to a route, flag, schema or public name, breaking or not.
    user_facing: Vec<UserFacingJson<'a>>,
    signals: Vec<SignalJson<'a>>,
    /// The users in the checkouts that `--with` names.
    consumers: Vec<ConsumerJson<'a>>,
    /// The names of the repositories; empty if no other one is concerned.
    deploy_order: Vec<&'a str>,
    risk: RiskJson,
    checklist: Vec<String>,
    /// What a revert alone does not undo.
    rollback: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct FileJson<'a> {
    path: &'a str,
    /// `added`, `modified`, `deleted` or `renamed`.
    change: &'static str,
    /// Null unless it was renamed.
    old_path: Option<&'a str>,
    /// `cosmetic`, `additive` or `behaviour`.
    effect: &'static str,
    layer: &'a str,
    domain: &'a str,
    /// The risky kinds that it is of, such as `entity` or `migration`.
    kinds: Vec<String>,
    public_contract: bool,
    /// The domains that share it; empty if only its own uses it.
    shared_by: &'a [String],
    direct_consumers: &'a [String],
    indirect_consumers: &'a [String],
    tests: &'a [String],
    /// How many those two lists leave out, where many files changed. `--all` lists them.
    unlisted: usize,
}

#[derive(Serialize, JsonSchema)]
struct BreakingJson<'a> {
    /// For `knockon dismiss`.
    fingerprint: String,
    file: &'a str,
    /// For something removed, the line that it had.
    line: u32,
    symbol: &'a str,
    /// Further symbols that break for the same cause.
    alike: &'a [String],
    /// The ID of the rule.
    kind: &'static str,
    reason: String,
    /// Empty if there was nothing.
    before: &'a str,
    /// Empty if there is nothing.
    after: &'a str,
    migration: String,
    /// The uses that the branch left as they were.
    callers: Vec<EvidenceJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct UserFacingJson<'a> {
    file: &'a str,
    line: u32,
    symbol: &'a str,
    /// `route`, `flag`, `function`, `field` and so on.
    kind: String,
    /// `added`, `changed`, `deprecated` or `removed`.
    change: &'static str,
    breaking: bool,
}

#[derive(Serialize, JsonSchema)]
struct SignalJson<'a> {
    /// For `knockon dismiss`.
    fingerprint: String,
    /// `security`, `performance`, `deployment`, `dependency` or `design`.
    area: String,
    rule: &'static str,
    file: &'a str,
    line: u32,
    reason: String,
    /// For a dependency, its importers.
    evidence: Vec<EvidenceJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ConsumerJson<'a> {
    provider: &'a str,
    consumer: &'a str,
    contract: &'a str,
    breaks: bool,
    /// The paths start at the consumer's root.
    evidence: Vec<EvidenceJson<'a>>,
}

pub fn json(brief: &Brief) -> BriefJson<'_> {
    BriefJson {
        files: brief.files.iter().map(|changed| file(changed, brief.most_listed)).collect(),
        domains: &brief.domains,
        breaking: brief.breaking().map(breaking).collect(),
        user_facing: brief.user_facing().map(user_facing).collect(),
        signals: brief.signals.iter().map(signal).collect(),
        consumers: brief.consumers.iter().map(consumer).collect(),
        deploy_order: brief.deploy_order.iter().map(|(name, _)| name.as_str()).collect(),
        risk: risk::json(&brief.risk),
        checklist: brief.checklist.iter().map(wording::task).collect(),
        rollback: brief.rollback.iter().map(wording::task).collect(),
    }
}

fn snake_case(label: &str) -> String {
    label.to_lowercase().replace(' ', "_")
}

fn file(file: &ChangedFile, most: usize) -> FileJson<'_> {
    let [indirect_consumers, tests] = [&file.indirect_consumers, &file.tests].map(|list| &list[..list.len().min(most)]);
    FileJson {
        path: file.path(),
        change: change_label(file.file.kind),
        old_path: (file.file.kind == FileChangeKind::Renamed).then_some(&file.file.old_path),
        effect: match file.effect {
            Effect::Cosmetic | Effect::TestsOnly | Effect::TestSupport => "cosmetic",
            Effect::Additive => "additive",
            Effect::Behaviour => "behaviour",
        },
        layer: &file.layer,
        domain: &file.domain,
        kinds: file.kinds.iter().map(|kind| snake_case(kind.label())).collect(),
        public_contract: file.is_contract,
        shared_by: &file.shared_by,
        direct_consumers: &file.direct_consumers,
        unlisted: file.indirect_consumers.len() + file.tests.len() - indirect_consumers.len() - tests.len(),
        indirect_consumers,
        tests,
    }
}

fn breaking(change: &ApiChange) -> BreakingJson<'_> {
    let (ApiChange { file, line, symbol, before, after, callers, .. }, (reason, migration)) =
        (change, wording::breach(change));
    let kind = change.rule().map_or("", Into::into);
    BreakingJson {
        fingerprint: change.fingerprint(),
        alike: &change.alike,
        file,
        line: *line,
        symbol,
        kind,
        reason,
        before,
        after,
        migration,
        callers: evidence(callers),
    }
}

fn user_facing(change: &ApiChange) -> UserFacingJson<'_> {
    let ApiChange { file, line, symbol, noun, verb, breaches, .. } = change;
    UserFacingJson {
        file,
        line: *line,
        symbol,
        kind: <&str>::from(noun).into(),
        change: verb.label(),
        breaking: !breaches.is_empty(),
    }
}

fn signal(signal: &Signal) -> SignalJson<'_> {
    let Signal { area, concern, file, line, .. } = signal;
    let (rule, reason) = (concern.rule().into(), wording::concern(signal));
    SignalJson {
        fingerprint: signal.fingerprint(),
        area: snake_case(area.label()),
        rule,
        file,
        line: *line,
        reason,
        evidence: evidence(&signal.evidence),
    }
}

fn consumer(used: &Consumer) -> ConsumerJson<'_> {
    let Consumer { provider, consumer, contract, breaks, uses } = used;
    ConsumerJson { provider, consumer, contract, breaks: *breaks, evidence: evidence(uses) }
}
