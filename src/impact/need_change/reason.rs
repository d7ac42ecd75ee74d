//! The facts behind a verdict. `report::wording` makes the sentence, and the [`Rule`](super::Rule) decides the action.

use super::Action;
use super::lexicon::TimeRole;
use super::ties::Tie;
use crate::needs::Name;

/// Why an item has its verdict. Values are given as the target or the user wrote them.
#[derive(Clone, Debug)]
pub enum Reason {
    LinksToRemoved {
        id: Name,
        link: Name,
        renamed_to: Option<String>,
    },
    NamesRemoved {
        id: Name,
        renamed_to: Option<String>,
    },
    MarksRemoved {
        id: Name,
        renamed_to: Option<String>,
    },
    OldValue {
        old: String,
    },
    /// Nothing joins the need to the target, or only an organisational link.
    OldValueNoPath {
        old: String,
        is_linked: bool,
    },
    DroppedValue {
        old: String,
    },
    /// `old` is there if the need states that too.
    NewValue {
        new: String,
        old: Option<String>,
    },
    OtherProperty {
        old: String,
        doubt: Doubt,
    },
    CodeOldValue {
        old: String,
    },
    CodeDroppedValue {
        old: String,
    },
    CodeOtherProperty {
        old: String,
        doubt: Doubt,
    },
    /// With the action for the marked need, unless that is the target.
    Marked {
        id: Name,
        need: Option<Action>,
    },
    /// `exceeded` is the new limit, if the share alone is more.
    ShareOfLimit {
        share: String,
        old: String,
        exceeded: Option<String>,
    },
    /// With the strongest tie, and another need that fits the place as well.
    Tied {
        old: String,
        tie: Option<Tie>,
        rival: Option<Name>,
    },
    Disagrees {
        stated: String,
        actual: String,
        symbol: Option<String>,
        tie: Option<Tie>,
    },
    /// `agreed_until` is there if the two once agreed, with the commit that parted them unless that is yet to be made.
    Drifted {
        stated: String,
        actual: String,
        symbol: Option<String>,
        tie: Option<Tie>,
        agreed_until: Option<Option<String>>,
    },
    WrongNewValue {
        actual: String,
        new: String,
    },
    SlowPeriod {
        found: String,
        new: String,
    },
    /// It follows from the old value by arithmetic.
    Derived {
        found: String,
        old: String,
        how: Arithmetic,
    },
    NearLimit {
        found: String,
        old: String,
    },
    BareNumber {
        found: String,
        old: String,
    },
    Reciprocal {
        old: String,
    },
    LinksToTarget {
        id: Name,
        link: Name,
    },
    LinkedFromTarget {
        id: Name,
        link: Name,
        is_removed: bool,
    },
    DependsOnMustUpdate {
        id: Name,
        link: Name,
    },
    /// The link type, or none for marked code.
    Suspect {
        id: Name,
        link: Option<Name>,
    },
    StaleStamp {
        id: Name,
    },
    DependsOnTarget {
        id: Name,
    },
    SpeaksOfProperty {
        words: Vec<String>,
    },
    RemovedPhrase {
        phrase: String,
    },
    CitesTarget {
        id: Name,
    },
    SharedWording {
        id: Name,
        words: Vec<String>,
    },
    Organisational,
    Unaffected {
        depends_on_target: bool,
    },
}

/// How a value follows from another.
#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Multiple(u32),
    Sum,
    Product,
}

/// Why an equal value is not taken for the property that changes.
#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    /// A time has one role here and another in the target.
    OtherRole(TimeRole, TimeRole),
    FewSharedWords,
    NoSharedWords,
}
