//! The rules that follow from links alone.

use super::Classifier;
use crate::impact::need_change::context::Relation;
use crate::impact::need_change::passage::opening;
use crate::impact::need_change::walk::Grade;
use crate::impact::need_change::{Action, Kind, Quote, Rule, Verdict};
use crate::needs::{Direction, NeedIndex};
use crate::source::Evidence;

impl Classifier<'_, '_> {
    pub(super) fn links_to_removed(&mut self) {
        if self.subject.change.kind != Some(Kind::Removal) {
            return;
        }
        let id = &self.subject.before.id;
        let fate =
            self.subject.change.renamed_to.as_ref().map_or("removed".to_owned(), |new| format!("renamed to {new}"));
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
                let reason = format!("It links to {id} ({}), which is {fate}.", link.kind);
                self.decide(edge.other, Verdict::new(Rule::LinksToRemoved, reason, vec![Quote::line(evidence, id)]));
            }
        }
    }

    pub(super) fn direct_links(&mut self) {
        let is_removed = self.subject.change.kind == Some(Kind::Removal);
        for edge in self.target_edges(Grade::Technical) {
            let (id, link) = (&self.subject.need.id, &self.index.graph.link_types[edge.link_type]);
            let reason = match edge.direction {
                Direction::In => format!("It links to {id} ({link})."),
                Direction::Out if is_removed => format!("{id} links to it ({link}), and is removed."),
                Direction::Out => format!("{id} links to it ({link})."),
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
                if self.reach.all.distance(edge.other).is_some_and(|distance| distance > 0) {
                    let (id, link) = (&index.needs[source].id, &index.graph.link_types[edge.link_type]);
                    self.flag(
                        edge.other,
                        Rule::DependsOnMustUpdate,
                        format!("It depends on {id} ({link}), which must be updated."),
                    );
                }
            }
        }
    }

    pub(super) fn dependents_of_target(&mut self) {
        if self.subject.change.is_specific() {
            return;
        }
        let reason = format!("It depends on {}, and no old value narrows the change down.", self.subject.need.id);
        for need in self.reach.all.reached().collect::<Vec<_>>() {
            if self.reach.relation(need) == Some(Relation::Depends) {
                self.flag(need, Rule::DependsOnTarget, reason.clone());
            }
        }
    }

    fn flag(&mut self, need: NeedIndex, rule: Rule, reason: String) {
        if self.is_undecided(need, rule) {
            self.decide(need, Verdict::new(rule, reason, opening(self.index.needs[need])));
        }
    }
}
