//! What an analysis has to say while it runs. None of it is part of the result.

use crate::impact::need_change::target::MatchedBy;
use crate::needs::{Need, NeedSet};
use crate::project::Pharaoh;
use crate::source::Evidence;
use crate::syntax::value::Unwritable;

/// The step that an analysis is at.
#[derive(Clone, Copy)]
pub enum Work {
    ReadingNeeds,
    ReadingSides,
    ComparingNeeds,
    FollowingLinks,
    ReadingCode,
    FollowingCode,
    Tracing,
}

/// A step, a note or a warning.
pub enum Notice<'a> {
    Started(Work),
    NeedsRead(&'a NeedSet, &'a Pharaoh),
    Resolved {
        query: &'a str,
        need: &'a Need,
        matched: MatchedBy,
    },
    BaseFromCi(&'a str),
    OldValueAbsent {
        need: &'a Need,
        value: &'a str,
    },
    /// A name after `--skip-type` or `--skip-link` that no need uses.
    UnknownName {
        flag: &'static str,
        name: &'a str,
        known: &'a [&'a str],
    },
    LargeScope {
        need: &'a Need,
        reached: usize,
    },
    /// A line that must be updated, and that the patch leaves as it is.
    NotPatched(&'a Evidence, Unwritable),
    /// A file of `--with` that must be updated.
    PatchedElsewhere(&'a str),
    EmptyPatch,
    UbcFailed(&'a anyhow::Error),
    UbcCannotReadCommits,
    /// The error in a malformed session file, which says where the file was kept.
    SessionSetAside(&'a str),
    NotRecorded(&'a anyhow::Error),
}
