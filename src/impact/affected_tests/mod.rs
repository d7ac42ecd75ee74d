//! From changed code back to tests and requirements.

mod causes;
mod coverage;
mod importers;
pub mod inference;
mod reach;
mod state;
mod suggestions;

use std::collections::BTreeMap;

pub use causes::{Cause, Causes, Connection, Via, names_used};
pub use coverage::{Coverage, coverage};
pub use importers::{AffectedTest, affected_tests, uncovered};
pub use reach::{TestReach, narrow};
pub use state::{State, TestRun, Verification};
pub use suggestions::{Candidate, Suggestion, SuggestionBasis, candidates, chosen};

use super::safety;
use crate::needs::{Name, Need, NeedSet};
use crate::project::Config;
use crate::source::Gap;

#[derive(Default)]
pub struct Reverse {
    /// Nearest to the change first.
    pub tests: Vec<AffectedTest>,
    /// Worst first.
    pub requirements: Vec<Requirement>,
    /// The other requirements whose tests import a changed file, each with the files of those tests.
    pub by_import: Vec<(Name, Vec<String>)>,
    /// Guesses, for the files that no test or marker covers. Most confident first.
    pub possibly_affected: Vec<Suggestion>,
    /// Test results were given.
    pub has_results: bool,
    pub gaps: Vec<Gap>,
}

/// A need that the code change puts at stake.
pub struct Requirement {
    pub id: Name,
    /// Empty if the workspace has no needs.
    pub title: String,
    /// What makes it safety-relevant.
    pub safety: Option<safety::SafetyMark>,
    /// The strongest first; never empty.
    pub causes: Vec<Cause>,
    pub runs: Vec<TestRun>,
    /// `None` without results of the base.
    pub before: Option<State>,
    pub after: State,
}

impl Requirement {
    pub fn via(&self) -> Via {
        self.causes[0].via
    }

    /// Whether one of its tests reaches a changed symbol other than itself.
    pub fn is_reached_by_symbol(&self) -> bool {
        self.causes.iter().any(
            |cause| matches!(&cause.reason, Connection::Test { name, through: Some(symbol), .. } if name != symbol),
        )
    }

    /// Whether its own code or marker changed, or one of its tests fails.
    pub fn calls_for_action(&self) -> bool {
        self.via() < Via::Test || State::has_failure(&self.runs)
    }
}

/// With no needs at all, the IDs in the markers serve as the requirements.
pub fn is_requirement(needs: &NeedSet, id: &str) -> bool {
    needs.needs.is_empty() || needs.has_id(id)
}

fn need<'a>(needs: &'a NeedSet, id: &str) -> Option<&'a Need> {
    needs.with_id(id).next().map(|index| &needs[index])
}

/// The requirements that have a cause, each with the state of its tests.
pub fn requirements(
    mut causes: Causes,
    verification: &Verification,
    needs: &NeedSet,
    config: &Config,
    include_parents: bool,
) -> Vec<Requirement> {
    let children = if include_parents { causes.add_parents(needs, &config.links) } else { BTreeMap::new() };
    let requirement = |(id, causes): (Name, Vec<Cause>)| {
        let (runs, before, after) = verification.assess(&id, children.get(&id).map_or(&[], Vec::as_slice));
        let need = need(needs, &id);
        let title = need.map(|need| need.title.clone()).unwrap_or_default();
        Requirement {
            safety: need.and_then(|need| safety::relevance(need, &config.safety)),
            id,
            title,
            causes,
            runs,
            before,
            after,
        }
    };
    let mut requirements: Vec<Requirement> = causes.into_sorted().map(requirement).collect();
    requirements.sort_by_key(|requirement| (requirement.after.min(State::Gap), requirement.via(), requirement.after));
    requirements
}
