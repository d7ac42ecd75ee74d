//! From a change of one need to a verdict on every need and marked piece of code around it.

mod classify;
mod context;
mod cycles;
mod grading;
mod index;
mod lexicon;
mod marked;
pub mod passage;
mod patch;
mod property;
mod quote;
mod rank;
mod reach;
mod reason;
mod recommend;
mod request;
mod rule;
pub mod target;
pub mod ties;
mod walk;

use std::sync::Arc;

pub use classify::{Listing, Target};
pub use index::{Index, PARENT_LINK};
pub use lexicon::TimeRole;
pub use patch::ValuePatch;
pub use quote::Quote;
pub use reason::{Arithmetic, Doubt, Reason};
pub use recommend::{Advice, AdviceCause, Overlap, Recommendation, Summary, overlap};
pub use request::{ChangeOrigin, NeedChange, NeedChangeKind, ValueChange};
pub use rule::{Action, Rule};
pub use walk::Narrowing;

use crate::code::markers::{Covered, Marker};
use crate::needs::{Direction, Need, NeedSet};
use crate::source::Evidence;

/// A recorded "checked, still valid".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignOff {
    pub by: String,
    pub date: String,
    pub reason: String,
    /// The change request.
    pub reference: Option<String>,
    /// It does not close the item.
    pub lapsed: bool,
    /// Both texts are as they were, but it was given for another change than this one.
    pub saw_other_change: bool,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub rule: Rule,
    pub reason: Reason,
    pub quotes: Vec<Quote>,
    /// It rests on less than its rule usually has.
    pub is_unsure: bool,
    /// The branch edited the item, and it no longer holds what is wrong.
    pub updated: bool,
    pub sign_off: Option<Box<SignOff>>,
}

impl Verdict {
    pub fn new(rule: Rule, reason: Reason, quotes: Vec<Quote>) -> Self {
        Self { rule, reason, quotes, is_unsure: false, updated: false, sign_off: None }
    }

    pub fn action(&self) -> Action {
        self.rule.action()
    }

    /// `high`, `medium` or `low`.
    pub fn confidence(&self) -> &'static str {
        match (self.rule.confidence(), self.is_unsure) {
            ("high", true) => "medium",
            (_, true) => "low",
            (usual, false) => usual,
        }
    }

    pub fn is_flagged(&self) -> bool {
        self.action() != Action::NoChange
    }

    pub fn is_signed_off(&self) -> bool {
        self.sign_off.as_ref().is_some_and(|sign_off| !sign_off.lapsed)
    }

    /// Flagged, and nobody has dealt with it.
    pub fn is_open(&self) -> bool {
        self.is_flagged() && !self.updated && !self.is_signed_off()
    }
}

/// One link of a path, and the need that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathStep<'a> {
    pub id: &'a str,
    pub link: &'a str,
    pub direction: Direction,
}

/// A need, and what the change means for it.
#[derive(Clone, Debug)]
pub struct NeedItem<'a> {
    pub need: &'a Need,
    /// 0 for a need that no link reaches.
    pub distance: u32,
    /// Shorter than `distance` where the middle of a long path is left out.
    pub path: Vec<PathStep<'a>>,
    /// Every link between it and the target.
    pub direct_links: Vec<PathStep<'a>>,
    /// Impact travels to it along its links.
    pub depends_on_target: bool,
    pub score: f32,
    pub verdict: Verdict,
}

/// A marker for the target or a flagged need, and what the change means for the code that it covers.
pub struct CodeItem<'a> {
    pub marker: &'a Marker,
    pub covered: Arc<Covered>,
    pub verdict: Verdict,
}

impl CodeItem<'_> {
    pub fn name(&self) -> String {
        code_place(self.marker, &self.covered)
    }
}

/// `file:symbol`, which stays the same when lines shift. Where no symbol is known, the marker's ID stands in.
/// Where that would name several places, `:line` follows.
pub fn code_place(marker: &Marker, covered: &Covered) -> String {
    let line = covered.namesake_line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}:{}{line}", marker.file, covered.scope.symbol.as_deref().unwrap_or(&marker.id))
}

/// A need's ID, or `PROJECT:ID` where another project has that ID too.
pub fn need_name(set: &NeedSet, need: &Need) -> String {
    let is_shared = set.with_id(&need.id).any(|other| set[other].project != need.project);
    set.project_label(need)
        .filter(|_| is_shared)
        .map_or_else(|| need.id.to_string(), |project| format!("{project}:{}", need.id))
}

/// Everything that one change touches.
pub struct Assessment<'a> {
    pub subject: Target<'a>,
    /// Highest score first.
    pub needs: Vec<NeedItem<'a>>,
    /// Reached needs that need no change and are counted only (see [`Listing`]).
    pub unlisted: usize,
    /// The needs and lines that hold one of its values, and that it leaves to other targets with that value.
    pub left_to_others: usize,
    /// Where there are too many targets to walk from each to the end, the distance of the furthest listed need.
    pub max_depth: u32,
    /// Linked needs that the user left out of the walk.
    pub left_out: usize,
    pub unlinked: Vec<NeedItem<'a>>,
    /// Prose that cites the target.
    pub citations: Vec<&'a Evidence>,
    pub code: Vec<CodeItem<'a>>,
    /// Those that must be updated first.
    pub places: Vec<ties::Place>,
    pub cycles: Vec<Vec<&'a str>>,
    properties: Vec<property::Property>,
}

impl<'a> Assessment<'a> {
    /// The linked and unlinked needs that call for action.
    pub fn flagged(&self) -> impl Iterator<Item = &NeedItem<'a>> {
        self.needs.iter().chain(&self.unlinked).filter(|item| item.verdict.is_flagged())
    }

    /// The verdicts on needs, on marked code and on places.
    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.flagged()
            .map(|item| &item.verdict)
            .chain(self.code.iter().map(|item| &item.verdict))
            .chain(self.places.iter().map(|place| &place.verdict))
    }

    pub fn is_isolated(&self) -> bool {
        self.needs.is_empty() && self.unlisted == 0 && self.left_out == 0
    }
}
