//! One place that a change reaches.

use super::Layer;
use crate::source::Evidence;

/// In the order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    MustChange,
    HiddenCoupling,
    LikelyAffected,
    NeedsVerification,
    OutOfScope,
}

impl Class {
    pub fn label(self) -> &'static str {
        match self {
            Self::MustChange => "must change",
            Self::HiddenCoupling => "hidden coupling",
            Self::LikelyAffected => "likely affected",
            Self::NeedsVerification => "needs verification",
            Self::OutOfScope => "out of scope",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    High,
    Medium,
    Low,
}

impl Confidence {
    pub fn label(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }
}

/// How a place depends on what changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Definition,
    Reference,
    /// It uses something that has a reference.
    Indirect,
    Namesake,
    MissingTest,
    // From here on, no compiler sees the dependency.
    Sql,
    Event,
    Permission,
    Configuration,
    Serialised,
    Route,
    Comparison,
    RawString,
    History,
    Fixture,
    Documentation,
}

impl Kind {
    pub fn is_soft(self) -> bool {
        self >= Self::Sql
    }

    /// Whether the old spelling may live on in stored data or in programs that are deployed apart.
    pub fn is_contract(self) -> bool {
        (Self::Sql..=Self::Route).contains(&self)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Definition => "definition",
            Self::Reference => "reference",
            Self::Indirect => "indirect use",
            Self::Namesake => "same name, unrelated scope",
            Self::MissingTest => "missing test",
            Self::Sql => "SQL",
            Self::Event => "event or job",
            Self::Permission => "permission",
            Self::Configuration => "configuration or environment key",
            Self::Serialised => "serialised field or schema",
            Self::Route => "route",
            Self::Comparison => "raw string comparison",
            Self::RawString => "raw string",
            Self::History => "co-change in history",
            Self::Fixture => "fixture or snapshot",
            Self::Documentation => "documentation",
        }
    }

    fn action(self) -> &'static str {
        match self {
            Self::Definition => "Make the change here",
            Self::Reference => "Update the reference",
            Self::Indirect => "Check that it still behaves as intended",
            Self::Namesake => "None",
            Self::MissingTest => "Add a test that covers it",
            Self::Sql => "Update the query, and migrate the stored rows or the schema",
            Self::Event => "Update producers and consumers together; queued messages keep the old name",
            Self::Permission => "Update the rule and the stored grants, and test a denied case",
            Self::Configuration => "Update the key here and in every deployed environment",
            Self::Serialised => "Update the field, and accept both spellings while clients move",
            Self::Route => "Update the caller, and keep the old route while clients move",
            Self::Comparison => "Compare with the definition, not with a copy of its value",
            Self::RawString => "Update the string, or replace it with the definition",
            Self::History => "Check whether it must change this time too",
            Self::Fixture => "Update or regenerate it",
            Self::Documentation => "Update the text",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// The 1 of `F1`.
    pub number: usize,
    pub file: String,
    pub line: u32,
    /// The symbol that the line is part of.
    pub symbol: Option<String>,
    pub class: Class,
    pub confidence: Confidence,
    pub kind: Kind,
    pub relationship: String,
    /// Each quote with the part of it that matched.
    pub evidence: Vec<(Evidence, String)>,
    pub layer: Layer,
    pub is_generated: bool,
    /// A position in the subjects of the trace.
    pub subject: usize,
    /// The IDs in the markers that cover the line.
    pub requirements: Vec<String>,
}

impl Finding {
    /// With no evidence yet. A guess is held back to `needs verification`.
    pub(super) fn new(file: &str, line: u32, subject: usize, kind: Kind, class: Class, confidence: Confidence) -> Self {
        Self {
            number: 0,
            file: file.to_owned(),
            line,
            symbol: None,
            class: if confidence == Confidence::Low { class.max(Class::NeedsVerification) } else { class },
            confidence,
            kind,
            relationship: kind.label().to_owned(),
            evidence: Vec::new(),
            layer: Layer::of(file),
            is_generated: false,
            subject,
            requirements: Vec::new(),
        }
    }

    pub fn id(&self) -> String {
        format!("F{}", self.number)
    }

    /// Whether somebody has to edit the place.
    pub fn needs_edit(&self) -> bool {
        self.class <= Class::HiddenCoupling
    }

    pub fn is_migration(&self) -> bool {
        self.layer == Layer::Data && self.file.contains("migrat")
    }

    pub fn action(&self) -> &'static str {
        match self.class {
            Class::OutOfScope => "None",
            _ if self.is_generated => "Regenerate it; do not edit it by hand",
            _ if self.kind == Kind::MissingTest || self.kind == Kind::History => self.kind.action(),
            Class::NeedsVerification => "Check whether it means the same thing",
            Class::LikelyAffected => Kind::Indirect.action(),
            _ if self.kind.is_soft() && self.is_migration() => "Add a new migration; leave this one as it is",
            _ => self.kind.action(),
        }
    }
}
