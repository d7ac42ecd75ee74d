//! The rules that follow from links alone.

use super::NeedClassifier;
use crate::impact::need_change::context::Closeness;
use crate::impact::need_change::passage::opening;
use crate::impact::need_change::walk::Grade;
use crate::impact::need_change::{Action, NeedChangeKind, Quote, Reason, Rule, Verdict};
use crate::needs::{Direction, NeedIndex};
use crate::source::Evidence;

impl NeedClassifier<'_, '_> {
    pub(super) fn links_to_removed(&mut self) {
        if self.subject.change.kind != Some(NeedChangeKind::Removal) {
            return;
        }
        let id = &self.subject.before.id;

        for edge in self
            .target_edges(Grade::Followed)
            .into_iter()
            .filter(|edge| edge.direction == Direction::In && edge.other < self.index.set.needs.len())
        {
            let need = self.index.needs[edge.other];
            // The graph of a branch also has the links that the branch took out.
            let names_target =
                |address: &str| address == id || address.split_once('.').is_some_and(|(whole, _)| whole == id);
            if let Some(link) = need.links.iter().find(|link| names_target(link.address())) {
                let evidence = Evidence::new(&need.place.file, need.place.line, &need.title);
                let reason = Reason::LinksToRemoved {
                    id: id.clone(),
                    link: link.kind.clone(),
                    renamed_to: self.subject.change.renamed_to.clone(),
                };
                self.decide(edge.other, Verdict::new(Rule::LinksToRemoved, reason, vec![Quote::line(evidence, id)]));
            }
        }
    }

    pub(super) fn direct_links(&mut self) {
        let is_removed = self.subject.change.kind == Some(NeedChangeKind::Removal);
        for edge in self.target_edges(Grade::Technical) {
            let (id, link) = (self.subject.need.id.clone(), self.index.graph.link_types[edge.link_type].clone());
            let reason = match edge.direction {
                Direction::In => Reason::LinksToTarget { id, link },
                Direction::Out => Reason::LinkedFromTarget { id, link, is_removed },
            };
            self.flag(edge.other, Rule::DirectLink, reason);
        }
    }

    pub(super) fn dependents_of_must_updates(&mut self) {
        let mut sources: Vec<NeedIndex> = self
            .verdicts
            .iter()
            .filter(|(_, verdict)| verdict.action() == Action::MustUpdate)
            .map(|(need, _)| *need)
            .collect();
        sources.sort_unstable();
        let index = self.index;
        for source in sources {
            for edge in index.graph.edges(source).filter(|edge| index.grading.of(*edge) == Grade::CarriesImpact) {
                if edge.other != self.subject.position && self.reach.all.reaches(edge.other) {
                    let (id, link) = (index.needs[source].id.clone(), index.graph.link_types[edge.link_type].clone());
                    self.flag(edge.other, Rule::DependsOnMustUpdate, Reason::DependsOnMustUpdate { id, link });
                }
            }
        }
    }

    pub(super) fn dependents_of_target(&mut self) {
        if self.subject.change.is_specific() {
            return;
        }
        let reason = Reason::DependsOnTarget { id: self.subject.need.id.clone() };
        for need in self.reach.dependents().collect::<Vec<_>>() {
            if self.reach.relation(need) == Some(Closeness::Depends) {
                self.flag(need, Rule::DependsOnTarget, reason.clone());
            }
        }
    }

    fn flag(&mut self, need: NeedIndex, rule: Rule, reason: Reason) {
        if self.is_undecided(need, rule) {
            self.decide(need, Verdict::new(rule, reason, opening(self.index.needs[need])));
        }
    }
}
