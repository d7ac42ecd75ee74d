//! One level for the whole change, by its consequence. The six factors are reported beside it, and set nothing.
//!
//! The version is the nearest one that a manifest, `CMakeLists.txt` or `VERSION` states. With none, code counts as
//! released unless the repository has a `main.c` or `main.cpp`. Size, untouched tests and the six factors raise
//! nothing.

use chrono::Months;

use super::{Brief, ChangedFile};
use crate::code::diff::Effect;
use crate::impact::breaking::{ApiChange, BreachRule};
use crate::impact::changed::{Inputs, NeedStakes};
use crate::impact::risk::{Floor, Level, Raiser, Risk, RiskReason};
use crate::impact::signals::{Signal, SignalRule};
use crate::source::path;
use crate::source::text::sorted;
use crate::syntax::FileRole;

const INCIDENT_MEMORY: Months = Months::new(3);

pub fn assess(brief: &Brief, inputs: &Inputs) -> Risk {
    let reasons = Vec::from_iter(why_harmless(brief, inputs));
    let mut risk = Risk { level: Level::Low, factors: inputs.couplings.risk.factors.clone(), reasons };
    apply(&mut risk, floors(brief, inputs));
    apply_needs(&mut risk, inputs.needs);
    let raisers = raisers(brief, inputs);
    if !raisers.is_empty() && risk.level < Level::Critical {
        risk.reasons.push(RiskReason::Raised { from: risk.level, by: raisers });
        risk.level = risk.level.raised();
    }
    risk
}

pub fn apply_needs(risk: &mut Risk, needs: &NeedStakes) {
    apply(
        risk,
        [
            (Level::Medium, Floor::Need, needs.changed.clone()),
            (Level::High, Floor::Safety, needs.safety_relevant.clone()),
            (Level::Critical, Floor::SafetyLowered, needs.lowered.clone()),
        ],
    );
}

/// Each floor comes with the names of what reaches it, and applies if there are any.
fn apply(risk: &mut Risk, floors: impl IntoIterator<Item = (Level, Floor, Vec<String>)>) {
    for (level, floor, names) in floors.into_iter().filter(|(.., names)| !names.is_empty()) {
        risk.at_least(level, RiskReason::Floor(floor, names));
    }
}

/// A change that alters nothing is Low, however central its files are.
fn why_harmless(brief: &Brief, inputs: &Inputs) -> Option<RiskReason> {
    let edits = || brief.files.iter().zip(inputs.edits).filter(|(file, _)| file.effect != Effect::Cosmetic);

    Some(match edits().filter(|(_, edit)| !edit.place.is_test).map(|(file, _)| (file.is_product, file.effect)).max() {
        Some((true, Effect::Behaviour)) => return None,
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
    })
}

fn floors(brief: &Brief, inputs: &Inputs) -> Vec<(Level, Floor, Vec<String>)> {
    let broken = |is_chosen: &dyn Fn(&ApiChange) -> bool| {
        sorted(brief.breaking().filter(|change| is_chosen(change)).map(|change| change.symbol.clone()))
    };
    let altered = || brief.files.iter().zip(inputs.edits).filter(|(file, _)| file.changes_behaviour());
    let name = |(file, _): (&ChangedFile, _)| path::file_name(file.path()).to_owned();
    let migrations =
        brief.files.iter().filter(|file| file.is(super::RiskyKind::Migration)).map(|file| file.path().to_owned());
    let opens_door =
        |signal: &&Signal| matches!(signal.concern.rule(), SignalRule::AuthCheckRemoved | SignalRule::TlsCheckDisabled);
    let has_many_domains =
        inputs.high_from_domains.is_some_and(|many| brief.domains.len() >= many) && altered().next().is_some();
    vec![
        (Level::Medium, Floor::Behaviour, sorted(altered().map(name))),
        (Level::Medium, Floor::Migration, migrations.collect()),
        (
            Level::High,
            Floor::Released,
            broken(&|change| change.is_released && !change.is_by(&[BreachRule::DefaultChanged])),
        ),
        (Level::High, Floor::LeftBehind, broken(&|change| !change.callers.is_empty())),
        (
            Level::High,
            Floor::BrokenConsumer,
            sorted(brief.consumers.iter().filter(|used| used.breaks).map(|used| used.consumer.clone())),
        ),
        (Level::High, Floor::Contract, altered().filter(|(_, edit)| edit.place.is_contract).map(name).collect()),
        (Level::High, Floor::ManyDomains, if has_many_domains { brief.domains.clone() } else { Vec::new() }),
        (Level::Critical, Floor::StoredData, broken(&|change| change.is_by(&[BreachRule::DestructiveSql]))),
        (
            Level::Critical,
            Floor::Security,
            sorted(brief.signals.iter().filter(opens_door).map(|signal| signal.file.clone())),
        ),
    ]
}

fn raisers(brief: &Brief, inputs: &Inputs) -> Vec<Raiser> {
    let vulnerable = brief.signals.iter().filter(|signal| signal.concern.rule() == SignalRule::DependencyVulnerable);
    let vulnerable = sorted(vulnerable.map(|signal| signal.subject.clone()));
    let troubled = troubled(brief, inputs);
    let raisers =
        [(!troubled.is_empty(), Raiser::Incidents(troubled)), (!vulnerable.is_empty(), Raiser::Vulnerable(vulnerable))];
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
