//! What a reviewer should see done. The list grows with the level, and names what the change really touches.

use super::{Brief, ChangedFile, Effect, Kind, sorted};
use crate::code::owners::Owners;
use crate::impact::risk::Level;
use crate::impact::signals::Area;
use crate::source::text;

const MOST_NAMED: usize = 4;

fn some<T: AsRef<str> + Ord>(names: impl IntoIterator<Item = T>) -> String {
    text::some_of(&sorted(names), MOST_NAMED)
}

/// `lead` and `names` as a sentence; nothing if there are no names.
fn naming(lead: &str, names: String) -> Option<String> {
    (!names.is_empty()).then(|| format!("{lead} {names}."))
}

pub fn write(brief: &Brief, owners: &Owners, safety_relevant: &[String]) -> Vec<String> {
    let files: Vec<&ChangedFile> = brief.files.iter().filter(|file| file.effect != Effect::Cosmetic).collect();
    let mut items = Vec::new();
    if !brief.files.is_empty() {
        items.push(Some("The description says why the change is made.".to_owned()));
    }
    let untested = files.iter().filter(|file| file.is_product && file.tests.is_empty()).map(|file| file.path());
    items.push(naming("These tests pass:", some(files.iter().flat_map(|file| &file.tests))));
    items.push(naming("A test covers the change to", some(untested)));
    if brief.risk.level >= Level::Medium {
        items.extend(compatibility(brief, &files));
    }
    if brief.risk.level >= Level::High {
        items.push(naming("A safety engineer has assessed", some(safety_relevant)));
        items.extend(coordination(brief, &files, owners).into_iter().filter(|_| !files.is_empty()));
    }
    if brief.risk.level == Level::Critical {
        items.extend(release(brief, &files, owners));
    }
    items.into_iter().flatten().collect()
}

fn compatibility(brief: &Brief, files: &[&ChangedFile]) -> [Option<String>; 5] {
    let consumers = files.iter().filter(|file| file.changes_behaviour()).flat_map(|file| &file.direct_consumers);
    let callers = brief.callers().map(|caller| format!("{}:{}", caller.file, caller.line));
    let migrations = files.iter().filter(|file| file.is(Kind::Migration)).map(|file| file.path());
    [
        naming("The change is compatible with its consumers:", some(consumers)),
        naming("The callers left as they were are updated:", some(callers)),
        naming("Users have a migration path for", some(brief.breaking().map(|(change, _)| &change.symbol))),
        naming("The migration was tried on a copy of real data:", some(migrations)),
        naming("The documentation and the changelog cover", some(brief.user_facing().map(|change| &change.symbol)))
            .or_else(|| {
                naming(
                    "The documentation is still true for",
                    some(files.iter().filter(|file| file.changes_behaviour()).map(|file| file.path())),
                )
            }),
    ]
}

fn coordination(brief: &Brief, files: &[&ChangedFile], owners: &Owners) -> [Option<String>; 3] {
    let sharing = files.iter().filter(|file| file.changes_behaviour()).flat_map(|file| &file.shared_by);
    let domains = some(brief.domains.iter().chain(sharing).chain(brief.consumers.iter().map(|used| &used.consumer)));
    let people = some(files.iter().flat_map(|file| owners.of(file.path())));
    let sensitive = files.iter().filter(|file| file.is(Kind::Security)).map(|file| file.path());
    let signalled =
        brief.signals.iter().filter(|signal| signal.area == Area::Security).map(|signal| signal.file.as_str());
    let exposed = files.iter().filter(|file| file.is_contract || file.is_risky()).map(|file| file.path());
    [
        naming(
            "These domains were told:",
            if people.is_empty() || domains.is_empty() { domains } else { format!("{domains} ({people})") },
        ),
        Some("The rollback plan is written down.".to_owned()),
        naming(
            "A security reviewer has read",
            Some(some(sensitive.chain(signalled))).filter(|names| !names.is_empty()).unwrap_or_else(|| some(exposed)),
        ),
    ]
}

fn release(brief: &Brief, files: &[&ChangedFile], owners: &Owners) -> [Option<String>; 4] {
    let people = some(files.iter().flat_map(|file| owners.of(file.path())));
    let order: Vec<&str> = brief.deploy_order.iter().map(|(name, _)| name.as_str()).collect();
    let risky = some(files.iter().filter(|file| file.is_risky()).map(|file| file.path()));
    [
        naming("A synchronous review was held with", if people.is_empty() { "the owners".to_owned() } else { people }),
        naming("The rollout is staged, in the order", order.join(", "))
            .or(Some("The rollout is staged, with a signal to stop on.".to_owned())),
        naming("The runbook covers a failure of", if risky.is_empty() { "this change".to_owned() } else { risky }),
        naming("The change is announced to the users of", some(&brief.domains)),
    ]
}

/// What a revert alone does not undo.
pub fn rollback(brief: &Brief) -> Vec<String> {
    let lost =
        brief.breaking().filter(|(_, breach)| breach.rule == "destructive_sql").map(|(change, _)| &change.symbol);
    let migrations = brief.files.iter().filter(|file| file.is(Kind::Migration)).map(ChangedFile::path);
    let keys =
        brief.breaking().filter(|(_, breach)| breach.rule.starts_with("config_key")).map(|(change, _)| &change.symbol);
    let followers = brief.consumers.iter().filter(|used| used.breaks).map(|used| &used.consumer);
    let notes = [
        naming("A revert does not undo the migration; run the way back of", some(migrations)),
        naming("Only a backup brings back the data of", some(lost)),
        naming("Restore the old settings for", some(keys)),
        naming("Check that the old contract still serves", some(followers)),
    ];
    notes.into_iter().flatten().collect()
}
