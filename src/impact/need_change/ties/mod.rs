//! Ties between a value that a need states and the places that hold it, marked or not.
//!
//! [`claim`] weighs one statement of a need against one place. [`forward`] starts from a need and finds the places,
//! and [`backward`] starts from a place and finds the needs, so both directions rest on the same evidence.
//! [`drift`] weighs the same for a need and a place whose values differ.

mod backward;
mod claim;
mod drift;
mod forward;
mod leads;
mod markers;
mod shares;
mod statement;

pub use backward::{Disagreement, Served};
pub use drift::{FormerPair, Pairings};
pub use leads::Leads;
pub use markers::MarkerTies;
pub use shares::shares;

use super::Verdict;
use crate::needs::Name;
use crate::syntax::holding::PlaceKind;

/// One piece of evidence that a place holds the value of a need. The name of the variant is its `kind` in JSON.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Tie {
    /// It lies in the code that a marker for the need covers.
    Marker { id: Name, symbol: String },
    /// Such code uses its name.
    UsedByMarkedCode { id: Name, symbol: String },
    /// A comment on it, its paragraph or its heading names the need.
    NamesNeed { id: Name },
    /// The need names its symbol or key.
    NamedByNeed { id: Name, name: String },
    /// It sets or quotes the name of a tied place.
    SameName { name: String, file: String },
    /// The words that it shares with the need, the most telling first.
    Wording { id: Name, words: Vec<String> },
    /// Few other places hold the value.
    RareValue,
}

/// How sure it is that a place holds the value of a need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Strength {
    None,
    Weak,
    Strong,
    Fact,
}

/// A line outside the needs and the marked code that holds a value which changes.
pub struct Place {
    pub file: String,
    pub line: u32,
    /// The constant or key.
    pub symbol: Option<String>,
    pub kind: PlaceKind,
    pub strength: Strength,
    /// The strongest first.
    pub ties: Vec<Tie>,
    pub verdict: Verdict,
}

impl Place {
    /// `file:line`, as `signoff` takes it.
    pub fn name(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}
