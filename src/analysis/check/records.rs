//! The sign-offs and the accepted links, held against the project as it stands.

use super::Inspection;
use crate::source::Gap;

/// A sign-off, as an auditor wants to see it.
pub struct RecordedSignOff {
    pub item: String,
    pub target: String,
    pub by: String,
    pub date: String,
    pub reason: String,
    /// The change request.
    pub reference: Option<String>,
    /// `None` while it holds.
    pub lapse: Option<Lapse>,
}

/// Why a sign-off no longer holds. The name of the variant is its `cause` in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Lapse {
    /// The target has changed, and the item has not.
    Target,
    Item,
    /// One of the two no longer exists.
    Gone,
}

/// A link in knockon.toml, with what `knockon link` recorded about it.
pub struct AcceptedLink {
    pub id: String,
    pub place: String,
    /// Empty for a link that was written by hand, like the date and the reason.
    pub by: String,
    pub date: String,
    pub reason: String,
    pub was_suggested: bool,
}

impl Inspection<'_> {
    pub(super) fn records(&self, _gaps: &mut Vec<Gap>) -> (Vec<RecordedSignOff>, Vec<AcceptedLink>) {
        Default::default()
    }
}
