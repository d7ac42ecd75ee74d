//! One level for the whole change: the six-factor band, the floors, and at most one step up.

use chrono::Months;

use super::{Brief, ChangedFile, RiskyKind};
use crate::code::diff::Effect;
use crate::impact::breaking::{Noun, Verb};
use crate::impact::changed::{Inputs, ReviewedFile};
use crate::impact::risk::{Floor, Level, Raiser, Risk, RiskReason};
use crate::impact::signals::SignalRule;
use crate::source::text::sorted;
use crate::source::{FileChangeKind, path};
use crate::syntax::FileRole;

const MANY_DOMAINS: usize = 3;
const MANY_LINES: i64 = 400;
const INCIDENT_MEMORY: Months = Months::new(3);

pub fn assess(brief: &Brief, inputs: &Inputs) -> Risk {
    let is_deleted = |edit: &ReviewedFile| edit.change.kind == FileChangeKind::Deleted;
    // Deleting a test counts only where its code goes too.
    let deletes_code = inputs.edits.iter().any(|edit| edit.place.is_product && is_deleted(edit));
    let is_test_work = |edit: &ReviewedFile| edit.place.is_test && (deletes_code || !is_deleted(edit));
    let tests_touched = inputs.edits.iter().any(|edit| is_test_work(edit) || edit.edits_inline_tests());
    let mut risk = band(brief, inputs);
    for (level, reason) in floors(brief, inputs, tests_touched) {
        risk.at_least(level, reason);
    }
    apply_safety(&mut risk, inputs.safety_relevant);
    let raisers = raisers(brief, inputs, tests_touched);
    if !raisers.is_empty() && risk.level < Level::Critical {
        risk.reasons.push(RiskReason::Raised { from: risk.level, by: raisers });
        risk.level = risk.level.raised();
    }
    risk
}

pub fn apply_safety(risk: &mut Risk, safety_relevant: &[String]) {
    if !safety_relevant.is_empty() {
        risk.at_least(Level::High, RiskReason::Floor(Floor::Safety, safety_relevant.to_vec()));
    }
}

/// The six factors weigh what was altered. A change that alters nothing is Low, however central its files are.
fn band(brief: &Brief, inputs: &Inputs) -> Risk {
    let factors = inputs.couplings.risk.factors.clone();
    let edits = || brief.files.iter().zip(inputs.edits).filter(|(file, _)| file.effect != Effect::Cosmetic);
    let reason =
        match edits().filter(|(_, edit)| !edit.place.is_test).map(|(file, _)| (file.is_product, file.effect)).max() {
            Some((true, Effect::Behaviour)) if factors.is_empty() => return Risk::default(),
            Some((true, Effect::Behaviour)) => return Risk::of(factors, brief.breaking().next().is_some()),
            Some((true, _)) => RiskReason::OnlyAdditions,
            Some((false, _)) => RiskReason::NoProductCode,
            None if edits().next().is_some() || inputs.edits.iter().any(|edit| edit.edits_inline_tests()) => {
                RiskReason::OnlyTests
            }
            None if brief.files.is_empty() => RiskReason::NoFile,
            None if brief.files.iter().all(|file| FileRole::of(file.path()).is_documentation()) => {
                RiskReason::OnlyDocumentation
            }
            None => RiskReason::OnlyCosmetic,
        };
    Risk { level: Level::Low, factors, reasons: vec![reason] }
}

fn floors(brief: &Brief, inputs: &Inputs, tests_touched: bool) -> Vec<(Level, RiskReason)> {
    let paths = |is_chosen: &dyn Fn(&ChangedFile) -> bool| -> Vec<&str> {
        brief.files.iter().filter(|file| is_chosen(file)).map(ChangedFile::path).collect()
    };
    let is_untested = |file: &ChangedFile| !tests_touched && file.tests.is_empty();
    let altered = sorted(brief.files.iter().filter(|file| file.changes_behaviour()).map(|file| file.domain.as_str()));
    let declared = brief
        .files
        .iter()
        .zip(inputs.edits)
        .filter(|(file, edit)| file.changes_behaviour() && (edit.place.is_contract || edit.is_schema()));
    let reshaped = brief
        .changes
        .iter()
        .filter(|change| change.rule().is_some() || change.verb == Verb::Removed && change.noun == Noun::Flag);
    let contracts = sorted(reshaped.map(|change| change.file.as_str()).chain(declared.map(|(file, _)| file.path())));
    let is_shared = |file: &ChangedFile| {
        !file.shared_by.is_empty() || file.path().split('/').any(|folder| matches!(folder, "shared" | "common"))
    };
    let domains = brief
        .domains
        .iter()
        .map(String::as_str)
        .filter(|_| brief.domains.len() >= MANY_DOMAINS && !altered.is_empty())
        .collect();
    let floors = [
        (Level::Medium, Floor::Behaviour, altered),
        (Level::High, Floor::Contract, contracts),
        (Level::High, Floor::Event, paths(&|file| file.is(RiskyKind::Event) && file.changes_behaviour())),
        (Level::High, Floor::ManyDomains, domains),
        (
            Level::Critical,
            Floor::UntestedEntity,
            paths(&|file| {
                file.is(RiskyKind::Entity) && file.changes_behaviour() && is_shared(file) && is_untested(file)
            }),
        ),
        (Level::Critical, Floor::UntestedSecurity, paths(&|file| file.is(RiskyKind::Security) && is_untested(file))),
        (Level::Critical, Floor::UntestedMigration, paths(&|file| file.is(RiskyKind::Migration) && is_untested(file))),
    ];
    let reached = floors.into_iter().filter(|(.., names)| !names.is_empty());
    reached
        .map(|(level, floor, names)| (level, RiskReason::Floor(floor, names.into_iter().map(str::to_owned).collect())))
        .collect()
}

fn raisers(brief: &Brief, inputs: &Inputs, tests_touched: bool) -> Vec<Raiser> {
    let written = inputs
        .edits
        .iter()
        .filter(|edit| !edit.is_prose() && !edit.new.role().is_generated() && !edit.new.role().is_vendored());
    let net_lines: i64 = written.map(|edit| i64::from(edit.new.line_count()) - i64::from(edit.old.line_count())).sum();
    let vulnerable = brief.signals.iter().filter(|signal| signal.concern.rule() == SignalRule::DependencyVulnerable);
    let vulnerable = sorted(vulnerable.map(|signal| signal.subject.clone()));
    let troubled = troubled(brief, inputs);
    let raisers = [
        (!tests_touched && brief.files.iter().any(ChangedFile::changes_behaviour), Raiser::NoTestTouched),
        (
            net_lines > MANY_LINES && brief.files.iter().any(|file| file.effect != Effect::Cosmetic),
            Raiser::NetLines(net_lines),
        ),
        (!troubled.is_empty(), Raiser::Incidents(troubled)),
        (!vulnerable.is_empty(), Raiser::Vulnerable(vulnerable)),
    ];
    raisers.into_iter().filter(|(applies, _)| *applies).map(|(_, reason)| reason).collect()
}

/// The changed files that the incident notes name in a recent entry, each with that entry's date.
fn troubled(brief: &Brief, inputs: &Inputs) -> Vec<(String, chrono::NaiveDate)> {
    let since = inputs.today.checked_sub_months(INCIDENT_MEMORY);
    let recent: Vec<_> =
        inputs.incidents.iter().filter(|mention| mention.date.is_some() && mention.date >= since).collect();
    let named = |file: &ChangedFile| {
        let names = |written: &str, file: &str| {
            file.strip_suffix(written).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let mentions = recent.iter().filter(|mention| {
            [file.path(), &file.file.old_path].iter().any(|file| names(mention.file.trim_start_matches('/'), file))
        });
        Some((path::file_name(file.path()).to_owned(), mentions.filter_map(|mention| mention.date).max()?))
    };
    brief.files.iter().filter(|file| file.effect != Effect::Cosmetic).filter_map(named).collect()
}
