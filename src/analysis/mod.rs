//! The pipelines behind the commands: they read what the rules need, call them in order, and hand back typed results.
//!
//! Nothing here prints, exits or reads the environment, so a long-running server can call it again and again.
//! An analysis has two steps. The first reads the workspace and gives a value that the caller owns. The second
//! lends its result to a closure, because results point into that value and copy no need.

mod assess;
pub mod change;
pub mod check;
pub mod diff;
mod external;
mod flaws;
pub mod imports;
mod joined;
mod link;
pub mod map;
mod markers;
mod notice;
mod places;
mod project;
pub mod record;
mod results;
mod reviews;
pub mod signoff;
mod survey;

use std::path::PathBuf;

pub use assess::{Assessed, CodeSearch, Detail};
use chrono::{DateTime, Utc};
pub use notice::{Notice, Work};

use crate::impact::need_change::Narrowing;
use crate::project::{Config, Pharaoh};
use crate::source::Disk;

/// Where the needs come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NeedOrigin {
    /// The files of the workspace.
    Sources,
    /// `ubc build needs`, or the sources if that fails.
    Ubc,
    /// These needs.json files.
    Exports(Vec<PathBuf>),
}

/// One workspace with its configuration, and all else that an analysis would take from its surroundings.
pub struct Analyser {
    pub disk: Disk,
    pub config: Config,
    pub pharaoh: Pharaoh,
    pub needs: NeedOrigin,
    /// Other checkouts and exports, whose needs and code join those of the workspace.
    pub joined: Vec<PathBuf>,
    pub narrowing: Narrowing,
    pub detail: Detail,
    /// Whether an analysis of a need is recorded in the session file.
    pub writes_session: bool,
    /// Whether results come with the edits that follow from them.
    pub makes_patch: bool,
    pub now: DateTime<Utc>,
    /// Is told what an analysis has to say beside its result.
    pub observer: Box<dyn Fn(Notice) + Send + Sync>,
}

impl Analyser {
    fn tell(&self, notice: Notice) {
        (self.observer)(notice);
    }

    fn timestamp(&self) -> String {
        crate::record::timestamp(self.now)
    }
}
