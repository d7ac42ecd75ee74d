//! One level for the whole change: the six-factor band, the floors, and at most one step up.

use chrono::Months;

use super::{Brief, ChangedFile, Edit, Effect, Inputs, Kind, files, sorted};
use crate::code::paths;
use crate::impact::breaking::Verb;
use crate::impact::risk::{Level, Risk};
use crate::source::{FileChangeKind, path, text};

const MANY_DOMAINS: usize = 3;
const MANY_LINES: i64 = 400;
const INCIDENT_MEMORY: Months = Months::new(3);
const MOST_NAMED: usize = 3;

pub fn assess(brief: &Brief, inputs: &Inputs) -> Risk {
    let is_deleted = |edit: &Edit| edit.file.kind == FileChangeKind::Deleted;
    // Deleting a test counts only where its code goes too.
    let deletes_code = inputs.edits.iter().any(|edit| edit.place.is_product && is_deleted(edit));
    let is_test_work = |edit: &Edit| edit.place.is_test && (deletes_code || !is_deleted(edit));
    let tests_touched =
        inputs.edits.iter().any(|edit| is_test_work(edit) || edit.old.test_tokens != edit.new.test_tokens);
    let mut risk = band(brief, inputs);
    for (level, reason) in floors(brief, inputs, tests_touched) {
        risk.at_least(level, reason);
    }
    apply_safety(&mut risk, inputs.safety_relevant);
    let raisers = raisers(brief, inputs, tests_touched);
    if !raisers.is_empty() && risk.level < Level::Critical {
        risk.reasons.push(format!("up from {} as {}", risk.level.label(), raisers.join(" and ")));
        risk.level = risk.level.raised();
    }
    risk
}

pub fn apply_safety(risk: &mut Risk, safety_relevant: &[String]) {
    if !safety_relevant.is_empty() {
        risk.at_least(
            Level::High,
            format!("a safety-relevant requirement is at stake ({})", text::some_of(safety_relevant, MOST_NAMED)),
        );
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
            Some((true, _)) => "the change only adds to the code",
            Some((false, _)) => "no product code changed",
            None if edits().next().is_some()
                || inputs.edits.iter().any(|edit| edit.old.test_tokens != edit.new.test_tokens) =>
            {
                "only tests changed"
            }
            None if brief.files.is_empty() => "no file changed",
            None if brief.files.iter().all(|file| paths::is_documentation(file.path())) => "only documentation changed",
            None => "only documentation, comments or layout changed",
        };
    Risk { level: Level::Low, factors, reasons: vec![reason.to_owned()] }
}

fn floors(brief: &Brief, inputs: &Inputs, tests_touched: bool) -> Vec<(Level, String)> {
    let paths = |is_chosen: &dyn Fn(&ChangedFile) -> bool| -> Vec<&str> {
        brief.files.iter().filter(|file| is_chosen(file)).map(ChangedFile::path).collect()
    };
    let is_untested = |file: &ChangedFile| !tests_touched && file.tests.is_empty();
    let altered = sorted(brief.files.iter().filter(|file| file.changes_behaviour()).map(|file| file.domain.as_str()));
    let declared = brief
        .files
        .iter()
        .zip(inputs.edits)
        .filter(|(file, edit)| file.changes_behaviour() && (edit.place.is_contract || files::is_schema(edit)));
    let reshaped = brief
        .changes
        .iter()
        .filter(|change| change.breach.is_some() || change.verb == Verb::Removed && change.noun == "flag");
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
        (Level::Medium, "behaviour changed", altered),
        (Level::High, "a public contract changed", contracts),
        (Level::High, "an event changed", paths(&|file| file.is(Kind::Event) && file.changes_behaviour())),
        (Level::High, "three or more domains changed", domains),
        (
            Level::Critical,
            "a shared entity changed with no test",
            paths(&|file| file.is(Kind::Entity) && file.changes_behaviour() && is_shared(file) && is_untested(file)),
        ),
        (
            Level::Critical,
            "security configuration changed with no test",
            paths(&|file| file.is(Kind::Security) && is_untested(file)),
        ),
        (
            Level::Critical,
            "a migration changed with no test",
            paths(&|file| file.is(Kind::Migration) && is_untested(file)),
        ),
    ];
    let reached = floors.into_iter().filter(|(.., names)| !names.is_empty());
    reached.map(|(level, reason, names)| (level, format!("{reason} ({})", text::some_of(&names, MOST_NAMED)))).collect()
}

fn raisers(brief: &Brief, inputs: &Inputs, tests_touched: bool) -> Vec<String> {
    let written =
        inputs.edits.iter().filter(|edit| !paths::is_generated(edit.path()) && !paths::is_vendored(edit.path()));
    let net_lines: i64 = written.map(Edit::net_lines).sum();
    let vulnerable: Vec<&str> = brief
        .signals
        .iter()
        .filter(|signal| signal.rule == "dependency_vulnerable")
        .map(|signal| signal.subject.as_str())
        .collect();
    let troubled = troubled(brief, inputs);
    let raisers = [
        (!tests_touched && brief.files.iter().any(ChangedFile::changes_behaviour), "no test was touched".to_owned()),
        (
            net_lines > MANY_LINES && brief.files.iter().any(|file| file.effect != Effect::Cosmetic),
            format!("it adds {net_lines} lines net"),
        ),
        (!troubled.is_empty(), format!("recent incident notes name {}", text::some_of(&troubled, MOST_NAMED))),
        (
            !vulnerable.is_empty(),
            format!("the OSV report lists {}", text::some_of(&sorted(vulnerable.iter()), MOST_NAMED)),
        ),
    ];
    raisers.into_iter().filter(|(applies, _)| *applies).map(|(_, reason)| reason).collect()
}

/// The changed files that the incident notes name in a recent entry, each with that entry's date.
fn troubled(brief: &Brief, inputs: &Inputs) -> Vec<String> {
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
        Some(format!("{} ({})", path::file_name(file.path()), mentions.filter_map(|mention| mention.date).max()?))
    };
    brief.files.iter().filter(|file| file.effect != Effect::Cosmetic).filter_map(named).collect()
}
