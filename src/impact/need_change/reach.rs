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
        Self {
            all: walk(Grade::Followed),
            technical: index.ways.has(Grade::Followed).then(|| walk(Grade::Technical)),
            dependents: walk(Grade::CarriesImpact),
            unnarrowed: (!index.narrowing.is_none()).then(|| Walk::new(&index.ways, target, None, Grade::Linked, &[])),
            aside,
        }
    }

    /// `None` for the target, and for a linked need that the user left out.
    pub fn relation(&self, need: NeedIndex) -> Option<Closeness> {
        if !self.all.reaches(need) {
            return self.unnarrowed.as_ref().is_none_or(|walk| !walk.reaches(need)).then_some(Closeness::Unlinked);
        }
        let technical = self.technical.as_ref().unwrap_or(&self.all);
        Some(match self.dependents.distance(need) {
            Some(0) => return None,
            Some(1) => Closeness::Refines,
            Some(_) => Closeness::Depends,
            None if !technical.reaches(need) => Closeness::Organisational,
            None if technical.distance_within(need, NEAR).is_some() => Closeness::Near,
            None => Closeness::Far,
        })
    }

    /// Whether impact travels from the target to `need`.
    pub fn depends(&self, need: NeedIndex) -> bool {
        self.dependents.distance(need).is_some_and(|distance| distance > 0)
    }

    /// Whether `need` depends on the target, or is near it.
    pub fn is_near(&self, need: NeedIndex) -> bool {
        let technical = self.technical.as_ref().unwrap_or(&self.all);
        technical.distance_within(need, NEAR).is_some_and(|distance| distance > 0) || self.depends(need)
    }

    /// Nearest first.
    pub fn dependents(&self) -> impl Iterator<Item = NeedIndex> {
        self.dependents.reached()
    }

    pub fn technical_distance(&self, need: NeedIndex) -> Option<u32> {
        Some(self.technical.as_ref().unwrap_or(&self.all)).filter(|walk| walk.reaches(need))?.distance(need)
    }

    /// Of the paths of this `distance`, which is the shortest, the one that best explains an impact.
    pub fn path(&self, need: NeedIndex, distance: u32) -> Vec<LinkEdge> {
        let mut walks = [&self.dependents].into_iter().chain(&self.technical);
        walks.find(|walk| walk.distance_within(need, distance).is_some()).unwrap_or(&self.all).path(need)
    }

    /// How many linked needs the user left out.
    pub fn left_out(&self) -> usize {
        self.unnarrowed.as_ref().map_or(0, |walk| walk.size() - self.all.size())
    }
}

/// Whether `need` links to the need `id`, and to nothing of it but some of its `parts`, which are sorted.
pub fn links_only_to(need: &Need, id: &str, parts: &[Name]) -> bool {
    let addresses = need.links.iter().map(|link| link.address().split_once('.').unwrap_or((link.address(), "")));
    let mut linked = addresses.filter(|(whole, _)| *whole == id).peekable();
    linked.peek().is_some() && linked.all(|(_, part)| parts.binary_search_by(|same| same.as_str().cmp(part)).is_ok())
}
