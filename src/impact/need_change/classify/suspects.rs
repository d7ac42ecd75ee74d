//! The verdicts on what depends directly on a need that was edited after it. No walk is made.

use std::sync::Arc;

use super::Target;
use super::values::ValueMentions;
use crate::code::markers::{Covered, Marker};
use crate::impact::need_change::context::Closeness;
use crate::impact::need_change::passage::opening;
use crate::impact::need_change::reach::links_only_to;
use crate::impact::need_change::walk::Grade;
use crate::impact::need_change::{Action, Assessment, Index, NeedItem, PathStep, Reason, Rule, Verdict};
use crate::needs::{LinkEdge, NeedIndex};

impl Index<'_> {
    /// A link to each need that depends directly on `need`, in the order of those needs.
    pub fn dependents(&self, need: NeedIndex) -> Vec<LinkEdge> {
        let carries = |edge: &LinkEdge| edge.other != need && self.grading.of(*edge) == Grade::CarriesImpact;
        let mut edges: Vec<LinkEdge> = self.graph.edges(need).filter(carries).collect();
        edges.sort_unstable();
        edges.dedup_by_key(|edge| edge.other);
        edges
    }

    /// Flags `dependents` and the `marked` code. One that still states an old value must be updated.
    pub fn assess_suspects<'a>(
        &'a self,
        subject: Target<'a>,
        dependents: &[LinkEdge],
        marked: Vec<(&'a Marker, Arc<Covered>)>,
    ) -> Assessment<'a> {
        let (properties, id) = (self.properties(&subject), &subject.need.id);
        let item = |edge: &LinkEdge| {
            let (need, link) = (self.needs[edge.other], &self.graph.link_types[edge.link_type]);
            let mut by_value = subject.change.values.iter().zip(&properties).filter_map(|(change, property)| {
                ValueMentions::of(need, change).judge(Closeness::Refines, change, property)
            });
            let suspect = || {
                Verdict::new(Rule::Suspect, Reason::Suspect { id: id.clone(), link: Some(link.clone()) }, opening(need))
            };
            let verdict = by_value.find(|verdict| verdict.rule == Rule::OldValue).unwrap_or_else(suspect);
            let path = vec![PathStep { id: &need.id, link, direction: edge.direction }];
            NeedItem {
                need,
                distance: 1,
                direct_links: path.clone(),
                path,
                depends_on_target: true,
                score: 0.0,
                verdict,
            }
        };
        let concerned =
            dependents.iter().filter(|edge| !links_only_to(self.needs[edge.other], id, &subject.change.same_parts));
        let needs = concerned.map(item).collect();
        let (unlinked, citations, code, places, cycles) = Default::default();
        let mut assessment = Assessment {
            subject,
            needs,
            unlisted: 0,
            left_to_others: 0,
            max_depth: 1,
            left_out: 0,
            unlinked,
            citations,
            code,
            places,
            cycles,
            properties,
        };
        assessment.add_code(marked);
        for item in assessment.code.iter_mut().filter(|item| item.verdict.action() != Action::MustUpdate) {
            (item.verdict.rule, item.verdict.reason) = (Rule::Suspect, Reason::Suspect { id: id.clone(), link: None });
        }
        assessment
    }
}
