//! The phrases about risk: what set each factor, and what set the level.

use super::unusable;
use crate::impact::risk::{Floor, Observation, Raiser, Risk, RiskReason};
use crate::source::text::{count, some_of};

const MOST_NAMED: usize = 3;

/// `9 of 18`; `9+ of 18` if a factor could not be measured.
pub fn risk_total(risk: &Risk) -> String {
    format!("{}{} of 18", risk.sum(), if risk.is_minimum() { "+" } else { "" })
}

/// What set the level, as phrases that follow "because".
pub fn risk_reasons(risk: &Risk) -> Vec<String> {
    let phrase = |reason: &RiskReason| match reason {
        RiskReason::Score => format!("the six factors score {}", risk_total(risk)),
        RiskReason::Irreversible => "the change cannot be undone without loss".into(),
        RiskReason::UnlistedConsumers => "it breaks consumers that cannot be listed".into(),
        RiskReason::UntestedCouplings => "no test would notice its hidden couplings break".into(),
        RiskReason::OnlyAdditions => "the change only adds to the code".into(),
        RiskReason::NoProductCode => "no product code changed".into(),
        RiskReason::OnlyTests => "only tests changed".into(),
        RiskReason::NoFile => "no file changed".into(),
        RiskReason::OnlyDocumentation => "only documentation changed".into(),
        RiskReason::OnlyCosmetic => "only documentation, comments or layout changed".into(),
        RiskReason::Floor(kind, names) => format!("{} ({})", floor(*kind), some_of(names, MOST_NAMED)),
        RiskReason::Raised { from, by } => {
            format!("up from {} as {}", from.label(), Vec::from_iter(by.iter().map(raiser)).join(" and "))
        }
    };
    risk.reasons.iter().map(phrase).collect()
}

fn floor(floor: Floor) -> &'static str {
    match floor {
        Floor::Behaviour => "behaviour changed",
        Floor::Need => "a need changed",
        Floor::Migration => "the database is migrated",
        Floor::Released => "a released interface breaks",
        Floor::LeftBehind => "a caller is left behind",
        Floor::BrokenConsumer => "another repository breaks",
        Floor::Contract => "a declared contract changed",
        Floor::ManyDomains => "many domains changed",
        Floor::Safety => "a safety-relevant requirement is at stake",
        Floor::SafetyLowered => "a safety level is lowered",
        Floor::StoredData => "stored data is in danger",
        Floor::Security => "a security check is gone",
    }
}

fn raiser(raiser: &Raiser) -> String {
    match raiser {
        Raiser::Incidents(files) => {
            let files: Vec<String> = files.iter().map(|(file, date)| format!("{file} ({date})")).collect();
            format!("recent incident notes name {}", some_of(&files, MOST_NAMED))
        }
        Raiser::Vulnerable(packages) => format!("the OSV report lists {}", some_of(packages, MOST_NAMED)),
    }
}

/// What set the score of one factor.
pub fn observation(observation: &Observation) -> String {
    use Observation::*;
    match observation {
        Extent { files, layers, packages, deployables } => {
            let extent = format!("{} in {}", count(*files, "file"), count(*layers, "layer"));
            match deployables.len() {
                many @ 2.. => format!("{extent}, in {many} deployables: {}", some_of(deployables, MOST_NAMED)),
                _ if *packages > 1 => format!("{extent} and {packages} packages"),
                _ => extent,
            }
        }
        HardEdgesOnly => "hard edges only".into(),
        SoftEdges { kinds, is_tested: true, .. } => format!("one soft edge ({}), which is tested", kinds.concat()),
        SoftEdges { count: edges, kinds, .. } => format!("{}: {}", count(*edges, "soft edge"), some_of(kinds, 4)),
        SoftEdgeIntoSafety { finding, requirement } => {
            format!("the soft edge {finding} leads into code for the safety-relevant {requirement}")
        }
        CoupledInHistory { file } => format!("the coupling to {file} shows only in history"),
        NothingAltered => "no existing symbol or value changed".into(),
        NoSourceFile => "it lies in no source file, so imports cannot show its tests".into(),
        NoTest => "no test names it or imports its file".into(),
        UntestedCouplings { files } => format!("no test reaches the hidden couplings in {}", some_of(files, 2)),
        UntestedFiles { files } => format!("the main path has tests; {} has none", some_of(files, 2)),
        AllTested { tests } => format!("every place to change is reached by a test ({})", count(*tests, "test file")),
        LossyMigration { file, step } => format!("{file}:{} {} {}", step.line, <&str>::from(step.effect), step.target),
        StoredDataRemoved { finding } => format!("it removes something that the database stores ({finding})"),
        Contract { kind, file } => format!("a contract with consumers: {kind} in {file}"),
        HarmlessMigration { file } => format!("{file} changes the schema and loses no data"),
        Addition => "an addition, which data or callers may come to rely on".into(),
        PlainRevert => "a plain revert undoes it".into(),
        Published { subject, package } => {
            format!("{subject} is public in the published package {package}, whose consumers cannot be listed")
        }
        OtherConsumers(names) => format!("used by other owners or packages: {}", some_of(names, MOST_NAMED)),
        LocalConsumers(callers) => count(*callers, "local consumer"),
        NoHome => "no existing file defines it".into(),
        NoHistory(why) => format!("history is unusable: {}", unusable(why)),
        ChurnCentre { file, commits, of } => {
            format!("churn is centred here: {commits} of the last {of} commits change {file}")
        }
        RecentCommits { file, commits } => format!("{} to {file} in 90 days", count(*commits, "commit")),
        Stable { file } => format!("{file} is stable and has a code owner"),
        LastChanged { file, days } => format!("{file} last changed {} ago", count(*days as usize, "day")),
        Dormant { file, days } => format!("{file} is dormant ({days} days) and has no code owner"),
        NeverChanged { file, commits_read } => {
            format!("none of the last {commits_read} commits changes {file}, apart from sweeping ones")
        }
    }
}
