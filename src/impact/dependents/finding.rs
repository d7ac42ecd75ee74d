//! One place that a change reaches.

use crate::source::Evidence;
use crate::syntax::{FileRole, Layer};
use crate::workspace::references::Relation;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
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

impl FindingKind {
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
}

/// What a place does with the subject, where the kind of the finding does not say it all.
#[derive(Clone, Debug)]
pub enum Relationship {
    /// The kind says it.
    OfKind,
    /// Code that has the name of the subject. With no relation, it is only a guess.
    Code {
        relation: Option<Relation>,
        subject: String,
    },
    Alias {
        subject: String,
        alias: String,
    },
    /// A changelog or its like.
    Past,
    /// The file changed in `shared` of the `of` commits to `file`.
    CoChange {
        file: String,
        shared: usize,
        of: usize,
    },
}

/// One place that depends on a subject.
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
    pub kind: FindingKind,
    pub relationship: Relationship,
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
    pub(super) fn new(
        file: &str,
        line: u32,
        subject: usize,
        kind: FindingKind,
        class: Class,
        confidence: Confidence,
    ) -> Self {
        Self {
            number: 0,
            file: file.to_owned(),
            line,
            symbol: None,
            class: if confidence == Confidence::Low { class.max(Class::NeedsVerification) } else { class },
            confidence,
            kind,
            relationship: Relationship::OfKind,
            evidence: Vec::new(),
            layer: FileRole::of(file).layer(),
            is_generated: false,
            subject,
            requirements: Vec::new(),
        }
    }

    /// Its name in reports, such as `F1`.
    pub fn id(&self) -> String {
        format!("F{}", self.number)
    }

    /// Whether somebody has to edit the place.
    pub fn needs_edit(&self) -> bool {
        self.class <= Class::HiddenCoupling
    }

    /// Whether it lies in a migration, which has run already and must stay as it is.
    pub fn is_migration(&self) -> bool {
        self.layer == Layer::Data && self.file.contains("migrat")
    }
}
