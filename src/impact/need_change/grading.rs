//! What each link is good for, by the settings and by what the user left out.

use super::walk::{Grade, Narrowing};
use crate::needs::{Direction, LinkEdge, LinkGraph, Need};
use crate::project::settings::impact::{Flow, Links};

pub struct Grading {
    /// By link type; `None` for one that is left out.
    flows: Vec<Option<Flow>>,
    /// By need: the best that a link into it can be.
    ceilings: Vec<Grade>,
    direction: Option<Direction>,
}

impl Grading {
    pub fn new(needs: &[&Need], graph: &LinkGraph, settings: &Links, narrowing: &Narrowing) -> Self {
        let flow = |name: &str| settings.impact.get(name).copied().unwrap_or(Flow::Dependents);
        let ceiling = |need: &&Need| match &need.kind {
            kind if narrowing.skip_types.contains(kind) => Grade::Linked,
            kind if settings.organisational_types.iter().any(|listed| listed == kind) => Grade::Followed,
            _ => Grade::CarriesImpact,
        };
        Self {
            flows: graph
                .link_types
                .iter()
                .map(|name| (!narrowing.skip_links.contains(name)).then(|| flow(name)))
                .collect(),
            ceilings: needs.iter().map(ceiling).collect(),
            direction: narrowing.direction,
        }
    }

    /// The grade of a link as seen from the need at hand.
    pub fn of(&self, edge: LinkEdge) -> Grade {
        let grade = match (self.flows[edge.link_type], edge.direction) {
            (_, direction) if self.direction.is_some_and(|only| only != direction) => Grade::Linked,
            (None, _) => Grade::Linked,
            (Some(Flow::Organisational), _) => Grade::Followed,
            (Some(Flow::Dependents), Direction::Out) | (Some(Flow::Targets), Direction::In) => Grade::Technical,
            (Some(_), _) => Grade::CarriesImpact,
        };
        grade.min(self.ceilings[edge.other])
    }

    pub fn follows_type(&self, link_type: usize) -> bool {
        self.flows[link_type].is_some()
    }
}
