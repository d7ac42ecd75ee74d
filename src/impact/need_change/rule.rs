//! The rules that give verdicts. Their IDs are part of the JSON contract, and the reference is generated from their comments.

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    MustUpdate,
    Review,
    NoChange,
}

/// Where several rules apply to an item, the first decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[cfg_attr(test, derive(strum::VariantArray, strum::EnumMessage))]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    /// It links to a target that is removed or renamed. Example: `:links: REQ_VALVE`.
    LinksToRemoved,
    /// A role or directive names a target, or a part, that is removed or renamed. Example: `.. needextract::
    /// REQ_VALVE`.
    NamesRemoved,
    /// It states the old value about the same property. Example: "Expect the valve closed in 0.1 s".
    OldValue,
    /// As `share-of-limit`, and the share alone is more than the new limit. Example: "The coil takes 60 ms".
    AboveLimit,
    /// It refines the target directly and holds a share of a limit that is tightened. Example: "The coil takes 20 ms".
    ShareOfLimit,
    /// It depends on the target, and has a period that is longer than the new deadline. Example: "Poll the valve every
    /// 80 ms".
    SlowPeriod,
    /// A branch edited it, but to a value that does not fit the new one. Example: "Closed in 500 ms".
    WrongNewValue,
    /// A branch changed a tied place, and the need still states the old value; in `check`, the two have drifted apart.
    /// Example: `CLOSE_MS` becomes 80.
    Disagrees,
    /// A tied place holds the old value. Example: `valve_close_timeout_s: 0.1`.
    TiedOldValue,
    /// Its marker names a target that is removed or renamed. Example: `// codelink: REQ_VALVE`.
    CodeMarksRemoved,
    /// The marked code, or a constant that it uses, holds the old value. Example: `#define CLOSE_US 100000`.
    CodeOldValue,
    /// As `old-value`, but no link, or only an organisational one, reaches it. Example: An unlinked "The valve closes
    /// within 100 ms".
    OldValueNoPath,
    /// It states a value that a branch took out of the target without a replacement. Example: The target now says
    /// "promptly".
    DroppedValue,
    /// It already states the new value. Example: "Closes within 50 ms".
    NewValue,
    /// As `disagrees`, but the tie is weak, another need fits as well, the place is a test, or the two never agreed.
    /// Example: `CLOSE_MS`, with two valves.
    MayDisagree,
    /// As `tied-old-value`, but the tie is weak, another need fits as well, or it is prose or a test's set-up. Example:
    /// "Closing takes 100 ms" in a README.
    TiedPlace,
    /// It is close by and states the old value, and its words do not show the same property. Example: "The lamp blinks
    /// every 100 ms".
    SameValueElsewhere,
    /// It is one of at most 8 needs that hold a rare phrase that a branch removes. Example: "inlet valve" becomes
    /// "gate".
    RemovedPhrase,
    /// A dependent has a number that follows from the old value: a boundary beside it, its reciprocal, a small
    /// multiple, or parts that add up to it. Example: "101 ms is a fault".
    DerivedValue,
    /// In `check`: it depends directly on a need that was edited after it. Example: The test of a reworded requirement.
    Suspect,
    /// It links to the target, or the target to it. Example: The parent requirement.
    DirectLink,
    /// It directly depends on a need that must be updated. Example: The coil's driver.
    DependsOnMustUpdate,
    /// It is one of the 5 dependents or 2 other needs with a sentence that speaks most of the changed property.
    /// Example: "Log each closing of the inlet valve".
    SameProperty,
    /// Its text cites the target, or a filter names a removed one. Example: ``as :need:`REQ_VALVE` demands``.
    CitesTarget,
    /// It depends on the target, and the change has no old value. In a branch: the edit changes what the content said,
    /// and no need between the two was updated. Example: `knockon change REQ_VALVE`.
    DependsOnTarget,
    /// It is one of the 5 linked or 5 unlinked needs that share most distinctive words with the target. Example: A copy
    /// for the outlet valve.
    SharedWording,
    /// It is marked with the target or a need that must be updated, and does not hold the value. Example:
    /// `close_valve()`.
    MarkedCode,
    /// It is far away and states the old value about something else. Example: "The radio mutes within 100 ms".
    UnrelatedValue,
    /// Only a person, team, release or organisational link connects it. Example: The owner's other needs.
    Organisational,
    /// Nothing above applies. Example: "The housing is grey".
    Unaffected,
}

impl Rule {
    /// Its ID in JSON.
    pub fn id(self) -> &'static str {
        self.into()
    }

    // @implements SPEC_GUESS
    pub fn action(self) -> Action {
        match self {
            _ if self <= Self::CodeOldValue => Action::MustUpdate,
            _ if self <= Self::MarkedCode => Action::Review,
            _ => Action::NoChange,
        }
    }

    pub fn confidence(self) -> &'static str {
        match self {
            Self::SharedWording | Self::SameValueElsewhere => "low",
            Self::AboveLimit
            | Self::ShareOfLimit
            | Self::SlowPeriod
            | Self::DerivedValue
            | Self::MayDisagree
            | Self::TiedPlace
            | Self::OldValueNoPath
            | Self::SameProperty
            | Self::RemovedPhrase
            | Self::UnrelatedValue
            | Self::Unaffected => "medium",
            _ => "high",
        }
    }

    /// The item shows what is wrong with it, so an edit that leaves this in place has not updated it.
    pub fn outlasts_an_edit(self) -> bool {
        self.action() == Action::MustUpdate && self != Self::ShareOfLimit || self == Self::OldValueNoPath
    }
}
