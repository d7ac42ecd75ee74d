//! The rules that give verdicts. Their IDs are part of the JSON contract, and `docs/rules.md` explains each.

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    MustUpdate,
    Review,
    NoChange,
}

/// Where several rules apply to an item, the first decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    LinksToRemoved,
    NamesRemoved,
    OldValue,
    AboveLimit,
    ShareOfLimit,
    SlowPeriod,
    WrongNewValue,
    Disagrees,
    TiedOldValue,
    CodeMarksRemoved,
    CodeOldValue,
    OldValueNoPath,
    DroppedValue,
    NewValue,
    MayDisagree,
    TiedPlace,
    SameValueElsewhere,
    RemovedPhrase,
    DerivedValue,
    Suspect,
    DirectLink,
    DependsOnMustUpdate,
    SameProperty,
    CitesTarget,
    DependsOnTarget,
    SharedWording,
    MarkedCode,
    UnrelatedValue,
    Organisational,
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
