//! What a reviewer should see done. The list grows with the level, and names what the change really touches.

use super::{Brief, ChangedFile, RiskyKind};
use crate::code::diff::Effect;
use crate::code::owners::Owners;
use crate::impact::breaking::BreachRule;
use crate::impact::risk::Level;
use crate::impact::signals::Area;
use crate::source::text::sorted;

/// One kind of thing to do before a merge, or in a rollback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Duty {
    Explain,
    RunTests,
    AddTest,
    CheckConsumers,
    UpdateCallers,
    OfferMigration,
    TryMigration,
    Document,
    CheckDocumentation,
    AssessSafety,
    /// With the people who own those domains.
    TellDomains(Vec<String>),
    PlanRollback,
    ReviewSecurity,
    MeetOwners,
    StageRollout,
    UpdateRunbook,
    Announce,
    ReverseMigration,
    RestoreBackup,
    RestoreSettings,
    CheckOldContract,
}

/// A duty, and the files, symbols or people that it is about.
pub type Task = (Duty, Vec<String>);

/// The task, if there is anything for it to be about.
fn about<T: ToString>(duty: Duty, names: impl IntoIterator<Item = T>) -> Option<Task> {
    let names = sorted(names.into_iter().map(|name| name.to_string()));
    (!names.is_empty()).then_some((duty, names))
}

/// The checklist for the level of `brief`.
pub fn write(brief: &Brief, owners: &Owners, safety_relevant: &[String]) -> Vec<Task> {
    let files = || brief.files.iter().filter(|file| file.effect != Effect::Cosmetic);
    let paths =
        |is_chosen: fn(&ChangedFile) -> bool| files().filter(move |file| is_chosen(file)).map(ChangedFile::path);
    let altered = || files().filter(|file| file.changes_behaviour());
    let people = sorted(files().flat_map(|file| owners.of(file.path())).cloned());
    let mut tasks = vec![
        brief.files.first().map(|_| (Duty::Explain, Vec::new())),
        about(Duty::RunTests, files().flat_map(|file| &file.tests)),
        about(Duty::AddTest, paths(|file| file.is_product && file.tests.is_empty())),
    ];
    if brief.risk.level >= Level::Medium {
        tasks.extend([
            about(Duty::CheckConsumers, altered().flat_map(|file| &file.direct_consumers)),
            about(Duty::UpdateCallers, brief.callers().map(|caller| format!("{}:{}", caller.file, caller.line))),
            about(Duty::OfferMigration, brief.breaking().map(|change| &change.symbol)),
            about(Duty::TryMigration, paths(|file| file.is(RiskyKind::Migration))),
            about(Duty::Document, brief.user_facing().map(|change| &change.symbol))
                .or_else(|| about(Duty::CheckDocumentation, paths(ChangedFile::changes_behaviour))),
        ]);
    }
    if brief.risk.level >= Level::High {
        tasks.push(about(Duty::AssessSafety, safety_relevant));
    }
    if brief.risk.level >= Level::High && files().next().is_some() {
        let domains = brief.domains.iter().chain(altered().flat_map(|file| &file.shared_by));
        let signalled =
            brief.signals.iter().filter(|signal| signal.area == Area::Security).map(|signal| signal.file.as_str());
        tasks.extend([
            about(Duty::TellDomains(people.clone()), domains.chain(brief.consumers.iter().map(|used| &used.consumer))),
            Some((Duty::PlanRollback, Vec::new())),
            about(Duty::ReviewSecurity, paths(|file| file.is(RiskyKind::Security)).chain(signalled))
                .or_else(|| about(Duty::ReviewSecurity, paths(|file| file.is_contract || file.is_risky()))),
        ]);
    }
    if brief.risk.level == Level::Critical {
        tasks.extend([
            Some((Duty::MeetOwners, people)),
            Some((Duty::StageRollout, brief.deploy_order.iter().map(|(name, _)| name.clone()).collect())),
            Some((Duty::UpdateRunbook, paths(ChangedFile::is_risky).map(str::to_owned).collect())),
            about(Duty::Announce, &brief.domains),
        ]);
    }
    tasks.into_iter().flatten().collect()
}

/// What a revert alone does not undo.
pub fn rollback(brief: &Brief) -> Vec<Task> {
    let broken_by = |rules: &'static [BreachRule]| {
        brief.breaking().filter(move |change| change.is_by(rules)).map(|change| &change.symbol)
    };
    let tasks = [
        about(
            Duty::ReverseMigration,
            brief.files.iter().filter(|file| file.is(RiskyKind::Migration)).map(ChangedFile::path),
        ),
        about(Duty::RestoreBackup, broken_by(&[BreachRule::DestructiveSql])),
        about(Duty::RestoreSettings, broken_by(&[BreachRule::ConfigKeyRemoved, BreachRule::ConfigKeyRetyped])),
        about(Duty::CheckOldContract, brief.consumers.iter().filter(|used| used.breaks).map(|used| &used.consumer)),
    ];
    tasks.into_iter().flatten().collect()
}
