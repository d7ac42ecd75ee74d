//! How each need stands to the target: what reaches it, and whether impact travels that way.

use super::context::Closeness;
use super::index::Index;
use super::walk::{Grade, Walk};
use crate::needs::{Direction, LinkEdge, Name, Need, NeedIndex};

/// Up to this many links away, a need is likely to be about the same part of the product.
const NEAR: u32 = 3;

pub struct NeedReach<'a> {
    /// Every link that the user did not leave out.
    pub all: Walk<'a>,
    /// The same without people, teams and releases; `None` where the project has none.
    technical: Option<Walk<'a>>,
    /// Only links that carry impact away from the target.
    dependents: Walk<'a>,
    /// With nothing left out; `None` if nothing was.
    unnarrowed: Option<Walk<'a>>,
    /// The needs that link only to parts of the target that stay as they are, sorted.
    pub aside: Vec<NeedIndex>,
}

impl<'a> NeedReach<'a> {
    pub fn new(index: &'a Index, target: NeedIndex, same_parts: &[Name]) -> Self {
        let id = index.needs[target].id.as_str();
        let is_aside = |need: &NeedIndex| links_only_to(index.needs[*need], id, same_parts);
        let linkers =
            index.graph.edges(target).take_while(|edge| !same_parts.is_empty() && edge.direction == Direction::In);
        let aside = crate::source::text::sorted(linkers.map(|edge| edge.other).filter(is_aside));
        let walk = |grade| {
            Walk::new(
                &index.ways,
                target,
                index.narrowing.depth,
                grade,
                if grade == Grade::CarriesImpact { &aside } else { &[] },
            )
        };
        let (all, technical) =
            rayon::join(|| walk(Grade::Followed), || index.ways.has(Grade::Followed).then(|| walk(Grade::Technical)));
        Self {
            all,
            technical,
            dependents: walk(Grade::CarriesImpact),
            unnarrowed: (!index.narrowing.is_none()).then(|| Walk::new(&index.ways, target, None, Grade::Linked, &[])),
            aside,
        }
    }

    /// `None` for the target, and for a linked need that the user left out.
    pub fn relation(&self, need: NeedIndex) -> Option<Closeness> {
        if self.all.distance(need).is_none() {
            return self
                .unnarrowed
                .as_ref()
                .is_none_or(|walk| walk.distance(need).is_none())
                .then_some(Closeness::Unlinked);
        }
        Some(match (self.dependents.distance(need), self.technical_distance(need)) {
            (Some(0), _) => return None,
            (Some(1), _) => Closeness::Refines,
            (Some(_), _) => Closeness::Depends,
            (None, Some(..=NEAR)) => Closeness::Near,
            (None, Some(_)) => Closeness::Far,
            (None, None) => Closeness::Organisational,
        })
    }

    /// Nearest first.
    pub fn dependents(&self) -> impl Iterator<Item = NeedIndex> {
        self.dependents.reached()
    }

    pub fn technical_distance(&self, need: NeedIndex) -> Option<u32> {
        self.technical.as_ref().unwrap_or(&self.all).distance(need)
    }

    /// Of the shortest paths, the one that best explains an impact.
    pub fn path(&self, need: NeedIndex) -> Vec<LinkEdge> {
        let mut walks = [&self.dependents].into_iter().chain(&self.technical);
        walks.find(|walk| walk.distance(need) == self.all.distance(need)).unwrap_or(&self.all).path(need)
    }

    /// How many linked needs the user left out.
    pub fn left_out(&self) -> usize {
        self.unnarrowed.as_ref().map_or(0, |walk| walk.reached().len() - self.all.reached().len())
    }
}

/// Whether `need` links to the need `id`, and to nothing of it but some of its `parts`.
pub fn links_only_to(need: &Need, id: &str, parts: &[Name]) -> bool {
    let addresses = need.links.iter().map(|link| link.address().split_once('.').unwrap_or((link.address(), "")));
    let mut linked = addresses.filter(|(whole, _)| *whole == id).peekable();
    linked.peek().is_some() && linked.all(|(_, part)| parts.iter().any(|same| same == part))
}
