//! The sentences about changed code: breaking changes, signals, the checklist, and why a requirement is at stake.

use crate::code::contracts::sql::SqlEffect;
use crate::impact::affected_tests::{Cause, Connection, SuggestionBasis, Via};
use crate::impact::breaking::across::Turn;
use crate::impact::breaking::{ApiChange, Breach, Modifier, Noun, Verb};
use crate::impact::review::{Duty, Task};
use crate::impact::signals::{Area, Concern, Signal};
use crate::source::text::{shorten, some_of};

/// `function`, `configuration key`.
pub fn noun(noun: Noun) -> String {
    <&str>::from(noun).replace('_', " ")
}

/// Why `change` breaks its users, and what they have to do.
pub fn breach(change: &ApiChange) -> (String, String) {
    let (reasons, mut remedies): (Vec<String>, Vec<String>) =
        change.breaches.iter().map(|way| one_breach(change, way)).unzip();
    let mut seen = rustc_hash::FxHashSet::default();
    remedies.retain(|remedy| seen.insert(remedy.clone()));
    (reasons.join("; "), remedies.join(" "))
}

fn one_breach(change: &ApiChange, breach: &Breach) -> (String, String) {
    use Breach::*;
    let (symbol, removed) = (&change.symbol, format!("{} removed", noun(change.noun)));
    let fixed = |reason: &str, remedy: &str| (reason.to_owned(), remedy.to_owned());
    match breach {
        SymbolRemoved => (removed, format!("Stop using {symbol}, or keep it as deprecated.")),
        SymbolRenamed { old, new } => (format!("renamed to {new}"), format!("Use {new}, or keep {old} as an alias.")),
        SymbolMoved { file } => (format!("moved to {file}"), format!("Import {symbol} from {file}.")),
        SymbolHidden => ("no longer public".into(), format!("Stop using {symbol}.")),
        NamespaceRenamed { old, new } => {
            (format!("namespace {old} is now {new}"), format!("Write {new} for {old}, or keep an alias."))
        }
        OverloadRemoved => (format!("the overload {} is removed", change.before), "Call one of the others.".into()),
        VariantAdded => fixed("new variant of an exhaustive enum", "Handle it in every match."),
        RequiredMethodAdded(name) => {
            ("new method that implementers must define".into(), format!("Define {name}, or give it a default."))
        }
        TraitRemoved(name) => (format!("it no longer implements {name}"), format!("Stop relying on {name}.")),
        DefaultChanged { name, old, new } => (
            format!("the default of {name} goes from {old} to {new}"),
            format!("Pass {old} to keep the old behaviour."),
        ),
        ModifierChanged(Modifier::NowUnsafe) => fixed("it is now unsafe", "Call it in an unsafe block."),
        FlagRemoved => (removed, format!("Take {symbol} out of every script.")),
        FieldOptional => fixed("a response may now leave it out", "Make every client cope with its absence first."),
        OneofChanged => {
            fixed("it moved into or out of a oneof", "Check that no message sets it along with the others.")
        }
        ModuleMoved => (format!("moved to {}", change.file), format!("Import {}.", change.file)),
        MemberTypeChanged { name, new_type } => ("its type changed".into(), format!("Treat {name} as {new_type}.")),
        ModifierChanged(Modifier::NoLongerStatic) => fixed("it is no longer static", "Use it on an instance."),
        ModifierChanged(Modifier::NoLongerProperty) => fixed("it is no longer a property", "Call it."),
        ModifierChanged(Modifier::NowProperty) => fixed("it is now a property", "Do not call it."),
        ModifierChanged(Modifier::NowProtected) => fixed("it is now protected", "Use it in subclasses only."),
        ModifierChanged(Modifier::NoLongerDefault) => fixed("it is no longer the default export", "Import it by name."),
        ModifierChanged(Modifier::NowRequired) => fixed("it is now required", "Set it."),
        ModifierChanged(Modifier::NoLongerConst) => {
            fixed("it is no longer const", "Call it on a value that may change.")
        }
        ModifierChanged(Modifier::NowDeleted) => fixed("it is now deleted", "Stop using it."),
        ParameterAdded(name) => (format!("required parameter {name} added"), format!("Pass {name}.")),
        ParameterRemoved(name) => (format!("parameter {name} removed"), format!("Stop passing {name}.")),
        ParametersReordered { .. } => fixed("parameters reordered", "Pass the arguments in the new order."),
        ParameterRequired(name) => (format!("parameter {name} is now required"), format!("Pass {name}.")),
        ParameterRenamed { old, new } => {
            (format!("parameter {old} replaced by {new}"), format!("Stop passing {old} by keyword."))
        }
        ParameterKindChanged { name, is_positional } => {
            let way = if *is_positional { "position" } else { "keyword" };
            (format!("parameter {name} is now passed by {way} only"), format!("Pass {name} by {way}."))
        }
        ParameterTypeChanged { name, is_receiver: true } => {
            (format!("it now takes {name}"), "Call it on a value that allows this.".into())
        }
        ParameterTypeChanged { name, .. } => {
            (format!("the type of {name} changed"), format!("Pass {name} as the new type."))
        }
        ReturnTypeChanged => fixed("the return type changed", "Handle the new result."),
        AsyncChanged { is_async: true } => fixed("it became async", "Await it."),
        AsyncChanged { .. } => fixed("it is no longer async", "Do not await it."),
        RouteRemoved => (removed, "Move its clients off it first, or keep it as deprecated.".into()),
        ConfigKeyRemoved => (removed, format!("Stop reading {symbol}, and take it out of each deployment.")),
        FieldRemoved { has_number: true } => (removed, format!("Stop using {symbol}, and reserve its number.")),
        FieldRemoved { .. } => (removed, format!("Stop sending and reading {symbol}.")),
        FieldRequired => ("newly required".into(), format!("Send {symbol} from every client first.")),
        DestructiveSql { statement: Some(effect) } => {
            let remedy = match effect {
                SqlEffect::Requires => "Fill it for existing rows, and make every writer set it first.",
                _ => "Release code that does not rely on it first, and keep a copy of the data.",
            };
            (format!("the statement {} it", <&str>::from(effect)), remedy.into())
        }
        DestructiveSql { .. } if change.verb == Verb::Removed => {
            (removed, format!("Stop using {symbol}, and keep a copy of its data."))
        }
        DestructiveSql { .. } | ConfigKeyRetyped | FieldRetyped => {
            ("its type changed".into(), format!("Convert {symbol} wherever it is written or read."))
        }
    }
}

/// What a signal is about, and what to check.
pub fn concern(signal: &Signal) -> String {
    use Concern::*;
    let name = if signal.subject.is_empty() { "the file" } else { &signal.subject };
    let gone = |check: &str, function: &str| {
        let from = if function.is_empty() { "" } else { " from " };
        format!("{check} ({name}) is gone{from}{function}: check that something else does its job")
    };
    let in_loop = |what: &str, callee: &str| {
        format!("{what} ({callee}) in a loop in {name}: check whether one for all items would do")
    };
    let or_any = |version: &str| if version.is_empty() { "any version" } else { version }.to_owned();
    let sentence = match &signal.concern {
        WeakCryptography => "Weak cryptography: check that nothing secret or trusted depends on it".into(),
        TlsCheckDisabled => "TLS certificates are not verified: check that this cannot reach production".into(),
        CorsWidened { allows_any: true } => {
            "CORS allows any origin: check that the responses are meant to be public".into()
        }
        CorsWidened { .. } => format!("CORS now allows {name}: check that this origin is trusted"),
        SqlFromStrings => "SQL is built from strings: check that no input reaches it unbound".into(),
        SecretLogged => format!("{name} is logged: check that it is no secret"),
        AuthCheckRemoved { function } => gone("An authentication or permission check", function),
        ValidationRemoved { function } => gone("A validation check", function),
        QueryInLoop { callee } => in_loop("A query", callee),
        RequestInLoop { callee } => in_loop("A request", callee),
        FeatureFlagAdded => format!("New feature flag {name}: check its default in each environment"),
        EnvironmentVariableAdded => format!("New environment variable {name}: check that each environment sets it"),
        MigrationAdded => "New migration: check that the running code survives it, and that it can be undone".into(),
        MigrationEdited => "An existing migration changed: check the databases that have already run it".into(),
        DependencyVulnerable { version, advisories } => {
            format!("The OSV report lists {name} ({}): check whether {version} is affected", some_of(advisories, 3))
        }
        DependencyBumped { from, to } => {
            format!("{name} goes from {} to {}: check its release notes", or_any(from), or_any(to))
        }
        DependencyAdded { version } => {
            format!("New dependency {}: check its licence and upkeep", format!("{name} {version}").trim_end())
        }
        ImportCycle { files } => {
            format!("New import cycle ({}): check that it can be avoided", shorten(&files.join(" → "), 200))
        }
        DomainDependency { from, to } => format!("{from} now depends on {to}: check that this direction is wanted"),
    };
    let importers = some_of(&Vec::from_iter(signal.evidence.iter().map(|import| &import.file)), 3);
    if signal.area == Area::Dependency && !importers.is_empty() {
        format!("{sentence}; imported by {importers}")
    } else {
        sentence
    }
}

/// One line of the checklist, or of the notes for a rollback.
pub fn task((duty, names): &Task) -> String {
    const MOST_NAMED: usize = 4;
    let some = some_of(names, MOST_NAMED);
    let lead = match duty {
        Duty::Explain => "The description says why the change is made",
        Duty::RunTests => "These tests pass:",
        Duty::AddTest => "A test covers the change to",
        Duty::CheckConsumers => "The change is compatible with its consumers:",
        Duty::UpdateCallers => "The callers left as they were are updated:",
        Duty::OfferMigration => "Users have a migration path for",
        Duty::TryMigration => "The migration was tried on a copy of real data:",
        Duty::Document => "The documentation and the changelog cover",
        Duty::CheckDocumentation => "The documentation is still true for",
        Duty::AssessSafety => "A safety engineer has assessed",
        Duty::TellDomains(people) if people.is_empty() => "These domains were told:",
        Duty::TellDomains(people) => {
            return format!("These domains were told: {some} ({}).", some_of(people, MOST_NAMED));
        }
        Duty::PlanRollback => "The rollback plan is written down",
        Duty::ReviewSecurity => "A security reviewer has read",
        Duty::MeetOwners if names.is_empty() => "A synchronous review was held with the owners",
        Duty::MeetOwners => "A synchronous review was held with",
        Duty::StageRollout if names.is_empty() => "The rollout is staged, with a signal to stop on",
        Duty::StageRollout => return format!("The rollout is staged, in the order {}.", names.join(", ")),
        Duty::UpdateRunbook if names.is_empty() => "The runbook covers a failure of this change",
        Duty::UpdateRunbook => "The runbook covers a failure of",
        Duty::Announce => "The change is announced to the users of",
        Duty::ReverseMigration => "A revert does not undo the migration; run the way back of",
        Duty::RestoreBackup => "Only a backup brings back the data of",
        Duty::RestoreSettings => "Restore the old settings for",
        Duty::CheckOldContract => "Check that the old contract still serves",
    };
    if names.is_empty() { format!("{lead}.") } else { format!("{lead} {some}.") }
}

/// Why a repository has its place in the order of deployment.
pub fn turn(turn: Turn) -> &'static str {
    match turn {
        Turn::Before => "must first work with both the old and the new contract",
        Turn::With => "this change",
        Turn::After => "nothing that it uses breaks",
    }
}

/// Why a requirement is at stake.
pub fn cause(cause: &Cause) -> String {
    use Connection::*;
    match &cause.reason {
        Test { name, has_chain: false, changed, .. } => format!("Its test {name} is in {changed}, which changed."),
        Test { name, changed, .. } if cause.via == Via::Package => {
            format!("Its test {name} is in a package that depends on {changed}, which changed.")
        }
        Test { name, through: Some(symbol), .. } if name == symbol => format!("Its test {name} changed."),
        Test { name, through: Some(symbol), .. } => format!("Its test {name} reaches {symbol}, which changed."),
        Test { name, changed, .. } => {
            format!("Its test {name} depends on {changed}, which changed; names do not tell which part it reaches.")
        }
        Code { symbol, constant: Some(constant), .. } => format!("{symbol} uses {constant}, which changed."),
        Code { symbol, header: Some(header), .. } => format!("{symbol} changed, and is marked in {header}."),
        Code { symbol, .. } => format!("{symbol} changed."),
        RemovedMarker { symbol } => format!("Its marker on {symbol} was removed."),
        UnlocatedTest { name } => format!("Its test {name} was not found in the workspace, so it may be affected."),
        TestsRan => "Its tests import a changed file, and they ran.".into(),
        Results { has_failure: true } => "One of its tests fails.".into(),
        Results { .. } => "The results of its tests changed.".into(),
        Child { id, link } => format!("{id} links to it ({link})."),
    }
}

/// The name of the source of a suggestion, and its reason.
pub fn suggestion(source: &SuggestionBasis) -> (&'static str, String) {
    match source {
        SuggestionBasis::Similarity(words) => {
            ("similarity", format!("The need and the changed code share the words {}.", some_of(words, 6)))
        }
        SuggestionBasis::Model(reason) => ("model", reason.clone()),
    }
}
