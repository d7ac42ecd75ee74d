//! What stands below each need: other needs, code and tests.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{State, TestRun, Verification};
use crate::code::markers::{Marker, TestLink};
use crate::impact::need_change::Index;
use crate::needs::Need;

/// One row of the traceability matrix.
pub struct Coverage<'a> {
    pub need: &'a Need,
    /// The needs that depend on it directly.
    pub children: Vec<&'a Need>,
    /// Each marker that stands on no test, with the symbol that it covers.
    pub code: Vec<(&'a Marker, Option<&'a str>)>,
    /// Its own, and those of the test needs that link to it.
    pub tests: Vec<TestRun>,
    /// `None` without test results.
    pub state: Option<State>,
}

/// A row for each need that is the workspace's own. `links` are those of the `markers` that stand on tests.
pub fn coverage<'a>(
    index: &Index<'a>,
    markers: impl Iterator<Item = (&'a Marker, Option<&'a str>)>,
    links: &[TestLink],
    verification: &Verification,
    has_results: bool,
) -> Vec<Coverage<'a>> {
    let on_tests: FxHashSet<&Marker> = links.iter().map(|link| &link.marker).collect();
    let mut code: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for (marker, symbol) in markers.filter(|(marker, _)| !on_tests.contains(marker)) {
        code.entry(&marker.id).or_default().push((marker, symbol));
    }
    let row = |(position, need): (usize, &&'a Need)| {
        let (tests, _, state) = verification.assess(&need.id, &[]);
        let children = index.dependents(position).iter().map(|edge| index.needs[edge.other]).collect();
        let code = code.get(need.id.as_str()).cloned().unwrap_or_default();
        Coverage { need, children, code, tests, state: has_results.then_some(state) }
    };
    index.needs.par_iter().enumerate().filter(|(_, need)| !need.is_external).map(row).collect()
}
