//! The sentences about needs: the reason for a verdict, the cause of a recommendation, a fault, a change.

use std::borrow::Cow;

use crate::impact::need_change::ties::Tie;
use crate::impact::need_change::{Action, AdviceCause, Arithmetic, ChangeOrigin, Doubt, NeedChange, Reason, TimeRole};
use crate::impact::need_diff::{Fault, Flaw};
use crate::impact::safety::{Lowering, SafetyMark};
use crate::source::text::{count, some_of};

/// Why an item has its verdict. Most items are unaffected, and their sentences need no allocation.
pub fn reason(reason: &Reason) -> Cow<'static, str> {
    use Reason::*;
    let fate =
        |renamed_to: &Option<String>| renamed_to.as_ref().map_or("removed".into(), |new| format!("renamed to {new}"));
    Cow::Owned(match reason {
        Organisational => return "Only an organisational link, such as a person, team or release, connects it.".into(),
        Unaffected { depends_on_target: true } => {
            return "It depends on the target, but neither it nor a need that it links to states what changes.".into();
        }
        Unaffected { .. } => return "It does not depend on the target, and does not speak of what changes.".into(),
        LinksToRemoved { id, link, renamed_to } => format!("It links to {id} ({link}), which is {}.", fate(renamed_to)),
        NamesRemoved { id, renamed_to } => format!("It names {id}, which is {}.", fate(renamed_to)),
        MarksRemoved { id, renamed_to } => format!("Its marker names {id}, which is {}.", fate(renamed_to)),
        OldValue { old } => format!("It states the old value {old}."),
        OldValueNoPath { old, is_linked } => {
            let link = if *is_linked { "only an organisational link" } else { "no link" };
            format!("It states the old value {old} about the same property, but {link} reaches it.")
        }
        DroppedValue { old } => format!("It states {old}, which the target no longer does."),
        NewValue { new, old: None } => format!("It already states the new value {new}."),
        NewValue { new, old: Some(old) } => format!("It already states the new value {new}, and still mentions {old}."),
        OtherProperty { old, doubt } => format!("It states {old}, {}.", self::doubt(*doubt)),
        CodeOldValue { old } => format!("It holds the old value {old}."),
        CodeDroppedValue { old } => format!("It holds {old}, which the target no longer states."),
        CodeOtherProperty { old, doubt } => format!("It holds {old}, {}.", self::doubt(*doubt)),
        Marked { id, need: None } => format!("It is marked with {id}, which changes."),
        Marked { id, need: Some(Action::MustUpdate) } => format!("It is marked with {id}, which must be updated."),
        Marked { id, .. } => format!("It is marked with {id}, which needs review."),
        ShareOfLimit { share, old, exceeded } => {
            let outcome = exceeded
                .as_ref()
                .map_or("which is being tightened".into(), |new| format!("and is more than the new {new}"));
            format!("Its {share} is probably a share of the {old} limit, {outcome} (medium confidence).")
        }
        Tied { old, tie, rival } => {
            let rival = rival.as_ref().map(|id| format!(" {id} fits it as well.")).unwrap_or_default();
            format!(
                "It holds {old}{}.{rival}",
                tie.as_ref().map(|tie| format!(": {}", self::tie(tie))).unwrap_or_default()
            )
        }
        Disagrees { stated, actual, symbol, tie } => {
            let tie = tie.as_ref().map(|tie| format!(" ({})", self::tie(tie))).unwrap_or_default();
            format!("It states {stated}, but {} is now {actual}{tie}.", symbol.as_deref().unwrap_or("the code"))
        }
        Drifted { stated, actual, symbol, tie, agreed_until } => {
            let tie = tie.as_ref().map(|tie| format!(" ({})", self::tie(tie))).unwrap_or_default();
            let past = match agreed_until {
                Some(Some(commit)) => format!(" They agreed until commit {commit:.7}."),
                Some(None) => " They agreed until the uncommitted change.".to_owned(),
                None => String::new(),
            };
            format!("It states {stated}, but {} is {actual}{tie}.{past}", symbol.as_deref().unwrap_or("the code"))
        }
        WrongNewValue { actual, new } => format!("It was changed to {actual}, but the new value is {new}."),
        SlowPeriod { found, new } => format!("At {found} it cannot notice anything within the new {new}."),
        Derived { found, old, how: Arithmetic::Multiple(times) } => {
            format!("Its {found} is {times} times what follows from {old}.")
        }
        Derived { found, old, how: Arithmetic::Sum } => format!("Its {found} add up to the old value {old}."),
        Derived { found, old, how: Arithmetic::Product } => {
            format!("Its {found} follow from each other by the old value {old}.")
        }
        NearLimit { found, old } => format!("Its {found} may have been chosen to fit the old value {old}."),
        BareNumber { found, old } => format!("Its {found} may be the old value {old}."),
        Reciprocal { old } => format!("It states the same rate as {old}."),
        LinksToTarget { id, link } => format!("It links to {id} ({link})."),
        LinkedFromTarget { id, link, is_removed: true } => format!("{id} links to it ({link}), and is removed."),
        LinkedFromTarget { id, link, .. } => format!("{id} links to it ({link})."),
        DependsOnMustUpdate { id, link } => format!("It depends on {id} ({link}), which must be updated."),
        Suspect { id, link: Some(link) } => format!("It depends on {id} ({link}), which was edited after it."),
        Suspect { id, .. } => format!("It is marked with {id}, which was edited after it."),
        StaleStamp { id } => format!("{id} was edited since the link to it was stamped."),
        DependsOnTarget { id } => format!("It depends on {id}, and no old value narrows the change down."),
        SpeaksOfProperty { words } => format!("It speaks of the changed property ({}).", some_of(words, 4)),
        RemovedPhrase { phrase } => format!("It still says \"{phrase}\", which the change removes."),
        CitesTarget { id } => format!("Its text cites {id}."),
        SharedWording { id, words } => format!("It shares distinctive wording with {id} ({}).", words.join(", ")),
    })
}

/// A clause about a place.
pub fn tie(tie: &Tie) -> String {
    match tie {
        Tie::Marker { id, symbol } => format!("it lies in {symbol}, which is marked with {id}"),
        Tie::UsedByMarkedCode { id, symbol } => format!("it is used by {symbol}, which is marked with {id}"),
        Tie::NamesNeed { id } => format!("the text beside it names {id}"),
        Tie::NamedByNeed { id, name } => format!("{id} names {name}"),
        Tie::SameName { name, file } => format!("it repeats {name} of {file}"),
        Tie::Wording { id, words } => format!("it shares \"{}\" with {id}", words.join(", ")),
        Tie::RareValue => "few other places have this value".into(),
    }
}

fn doubt(doubt: Doubt) -> String {
    let noun = |role: TimeRole| format!("a {role:?}").to_lowercase();
    match doubt {
        Doubt::OtherRole(here, there) => {
            format!("but as {}, where the target has {}", noun(here), noun(there))
        }
        Doubt::FewSharedWords => {
            "but shares too few words with the target to tell whether it is the same property".into()
        }
        Doubt::NoSharedWords => "but none of the words around it is the target's".into(),
    }
}

/// A clause that follows the recommendation.
pub fn advice_cause(cause: &AdviceCause) -> String {
    use AdviceCause::*;
    let items = |number: &usize| count(*number, "item");
    match cause {
        SafetyLowered { id, ways } => {
            format!("{id} lowers its safety level: {}", Vec::from_iter(ways.iter().map(lowering)).join(", "))
        }
        SafetyRelevant(needs) => {
            let needs: Vec<String> = needs.iter().map(|(id, mark)| format!("{id} ({})", safety_mark(mark))).collect();
            format!("a need that must be updated is safety-relevant: {}", some_of(&needs, 3))
        }
        ManyUpdates { count, limit } => format!("{} must be updated, more than {limit}", items(count)),
        LargeScope { flagged } => format!("the scope is large: {flagged} needs are flagged"),
        LargeReach { reached } => format!("the scope is large: the walk reaches {reached} needs"),
        OtherProject(id) => format!("the change is not local: {id} in another project must be updated"),
        NoDependent(id) => format!("the change is not local: {id} must be updated, and does not depend on the target"),
        Unlinked(id) => {
            format!("the change is not local: {id} states the old value, and has no link that would show it")
        }
        ManyFlagged { flagged } => format!("the change is not local: {flagged} needs are flagged"),
        Faults { count: faults } => format!("the branch brings in {} in links or IDs", count(*faults, "fault")),
        Isolated => "the need is isolated".into(),
        Local { to_update: 0 } => "nothing is known to be wrong, and the change is local".into(),
        Local { to_update } => format!("{} must be updated, and the change is local", items(to_update)),
        NoSignificantEdit => "no need changed in a way that affects others".into(),
        NothingOpen => "nothing is left open".into(),
        Unfinished { to_update } => format!("the change is local, but {} must still be updated", items(to_update)),
    }
}

/// `asil: D` or `tag safety`.
pub fn safety_mark(mark: &SafetyMark) -> String {
    match mark {
        SafetyMark::Field { name, value } => format!("{name}: {value}"),
        SafetyMark::Tag(tag) => format!("tag {tag}"),
    }
}

fn lowering(lowering: &Lowering) -> String {
    match lowering {
        Lowering::Level { field, before, after } if after.is_empty() => format!("{field} from {before} to nothing"),
        Lowering::Level { field, before, after } => format!("{field} from {before} to {after}"),
        Lowering::Dropped(mark) => format!("by dropping the {}", safety_mark(mark)),
    }
}

/// What is wrong, in a sentence.
pub fn fault(fault: &Fault) -> String {
    let id = fault.id;
    match &fault.flaw {
        Flaw::SafetyLowered(way) => format!("{id} lowers its safety level: {}.", lowering(way)),
        Flaw::DeadLink { target, link } => format!("{id} links to {target} ({link}), which does not exist."),
        Flaw::UnknownMarker => format!("This marker names {id}, which does not exist."),
        Flaw::StalePath => format!("This line refers to {id}, where there is nothing; correct the path."),
        Flaw::DeadReference => format!("This line names {id}, which does not exist."),
        Flaw::StalePin { pin, version, is_marker: true } => format!(
            "This marker pins version {pin} of {id}, which is at {version}; check the code, then raise the pin."
        ),
        Flaw::StalePin { pin, version, .. } => {
            format!("{id} pins {pin}, which is at version {version}; check it, then raise the pin.")
        }
        Flaw::DuplicateId { file, line } => format!("{id} is defined again at {file}:{line}, and that one is dropped."),
        Flaw::OldValueLeft { old, field } => format!("{id} changed its {old}, but still states it in its {field}."),
        Flaw::NoVersionBump { field, version } => format!("{id} changed, but its {field} is still {version}."),
    }
}

/// The change in a few words; empty if the user said nothing about it.
pub fn description(change: &NeedChange) -> String {
    match &change.origin {
        ChangeOrigin::Typed { message, from, to } => {
            let given = match (from, to) {
                (Some(from), Some(to)) => format!("{from} to {to}"),
                (Some(from), None) => format!("from {from}"),
                (None, Some(to)) => format!("to {to}"),
                (None, None) => return message.clone().unwrap_or_default(),
            };
            message.as_ref().map_or(given.clone(), |message| format!("{message} ({given})"))
        }
        ChangeOrigin::Added => "added".into(),
        ChangeOrigin::Removed => "removed".into(),
        ChangeOrigin::Renamed { from } => format!("renamed from {from}"),
        ChangeOrigin::Edited { fields } => {
            let pairs = change
                .values
                .iter()
                .filter_map(|value| Some(format!("{} to {}", value.old.text, value.new.as_ref()?.text)));
            let (pairs, edited) = (some_of(&Vec::from_iter(pairs), 5), format!("edited {}", fields.join(", ")));
            if pairs.is_empty() { edited } else { format!("{pairs} ({edited})") }
        }
    }
}
