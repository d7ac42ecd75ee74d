//! Turns the verdicts into scored items, each with its path.

use rustc_hash::FxHashSet;

use super::NeedClassifier;
use crate::impact::need_change::context::Closeness;
use crate::impact::need_change::rank::Ranker;
use crate::impact::need_change::walk::Grade;
use crate::impact::need_change::{NeedItem, PathStep, Reason, Rule, ValueChange, Verdict};
use crate::needs::{LinkEdge, NeedIndex};

/// Which of the needs beyond one link that need no change are listed. The others are only counted.
#[derive(Clone, Copy)]
pub enum Listing {
    /// This many, those with the highest score.
    Best(usize),
    /// All, if there are no more than this; else none, which spares scoring them.
    AllOrNone(usize),
    /// All, however many targets there are. No target leaves anything to another either.
    All,
}

type Scored = (f32, NeedIndex);

fn by_score(a: &Scored, b: &Scored) -> std::cmp::Ordering {
    b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
}

impl<'a> NeedClassifier<'_, 'a> {
    /// The needs that links reach, and the flagged ones that none does; each by score.
    pub(super) fn items(&mut self, listing: Listing) -> (Vec<NeedItem<'a>>, Vec<NeedItem<'a>>) {
        let listed = self.listed(listing);
        let mut verdicts = std::mem::take(&mut self.verdicts);
        let edges = self.target_edges(Grade::Followed);
        let step = |edge: &LinkEdge| PathStep {
            id: &self.index.needs[edge.other].id,
            link: &self.index.graph.link_types[edge.link_type],
            direction: edge.direction,
        };
        let items = listed.into_iter().map(|(score, need)| {
            let distance = self.reach.all.reaches(need).then(|| self.reach.all.distance(need)).flatten().unwrap_or(0);
            let direct =
                edges[edges.partition_point(|edge| edge.other < need)..].iter().take_while(|edge| edge.other == need);
            NeedItem {
                need: self.index.needs[need],
                distance,
                path: if distance == 0 {
                    Vec::new()
                } else {
                    self.reach.path(need, distance).iter().map(step).collect()
                },
                direct_links: direct.map(step).collect(),
                depends_on_target: self.reach.depends(need),
                score,
                verdict: verdicts.remove(&need).unwrap_or_else(|| self.unaffected(need)),
            }
        });
        items.partition(|item| item.distance > 0)
    }

    fn listed(&self, listing: Listing) -> Vec<Scored> {
        let ranker = Ranker::new(&self.index.layout, self.subject.position);
        let one = |need: NeedIndex, rule: Rule| {
            (ranker.score(need, rule, self.reach.technical_distance(need), self.query.likeness(need)), need)
        };
        let is_unaffected = |need: &NeedIndex| !self.verdicts.get(need).is_some_and(Verdict::is_flagged);
        let neighbours = self.reach.all.neighbours();
        let mut close = self.differing_dependents();
        close.extend(&neighbours);
        let further =
            self.reach.all.reached().skip(neighbours.len()).filter(|need| is_unaffected(need) && !close.contains(need));
        let mut listed: Vec<Scored> = match listing {
            Listing::Best(0) => Vec::new(),
            Listing::AllOrNone(most) if further.clone().nth(most).is_some() => Vec::new(),
            _ => further.map(|need| one(need, Rule::Unaffected)).collect(),
        };
        if let Listing::Best(most) = listing
            && listed.len() > most
        {
            listed.select_nth_unstable_by(most, by_score);
            listed.truncate(most);
        }
        listed.extend(close.iter().copied().filter(is_unaffected).map(|need| one(need, Rule::Unaffected)));
        let flagged = self.verdicts.iter().filter(|(_, verdict)| verdict.is_flagged());
        listed.extend(flagged.map(|(need, verdict)| one(*need, verdict.rule)));
        listed.sort_unstable_by(by_score);
        listed
    }

    /// The dependents that are targets too and give one of the old values another new one, which may be a mistake.
    fn differing_dependents(&self) -> FxHashSet<NeedIndex> {
        let own = &self.subject.change.values;
        let differs = |theirs: &ValueChange| {
            own.iter().any(|own| {
                own.old.same_as(&theirs.old)
                    && own.new.as_ref().zip(theirs.new.as_ref()).is_some_and(|(a, b)| !a.same_as(b))
            })
        };
        let dependents = self.reach.dependents().take(if own.iter().any(|own| self.crowd.is_disputed(own)) {
            usize::MAX
        } else {
            0
        });
        dependents.filter(|need| self.crowd.changes_of(*need).iter().any(differs)).collect()
    }

    fn unaffected(&self, need: NeedIndex) -> Verdict {
        let (rule, reason) = match self.reach.relation(need) {
            Some(Closeness::Organisational) => (Rule::Organisational, Reason::Organisational),
            relation => (
                Rule::Unaffected,
                Reason::Unaffected {
                    depends_on_target: relation.is_some_and(|relation| relation <= Closeness::Depends),
                },
            ),
        };
        Verdict::new(rule, reason, Vec::new())
    }
}
