//! Applies the rules to the needs around one target.

mod links;
mod values;
mod wording;

use rustc_hash::FxHashMap;

use super::context::Relation;
use super::index::{Index, wording_of};
use super::property::Property;
use super::rank::Ranker;
use super::reach::Reach;
use super::request::Change;
use super::walk::Grade;
use super::{Assessment, Item, Rule, Step, Verdict, cycles};
use crate::impact::wording::{Likeness, TermCache};
use crate::needs::{Edge, Need, NeedIndex};

/// A target and its change.
pub struct Subject<'a> {
    pub position: NeedIndex,
    pub need: &'a Need,
    /// The need as it was before the change: its words are what others have copied.
    pub before: &'a Need,
    pub change: Change,
}

/// The verdicts so far; a need with none is unaffected.
struct Classifier<'s, 'a> {
    index: &'a Index<'a>,
    subject: &'s Subject<'a>,
    reach: Reach,
    likeness: Vec<Likeness>,
    verdicts: FxHashMap<NeedIndex, Verdict>,
    phrase_rarity: FxHashMap<NeedIndex, f32>,
}

impl Index<'_> {
    // @implements REQ_IMPACT
    /// Of the needs beyond one link that need no change, the `most_unaffected` with the highest score are listed and the rest counted.
    pub fn assess<'a>(&'a self, subject: Subject<'a>, most_unaffected: usize) -> Assessment<'a> {
        let Change { values, property, edited_words, .. } = &subject.change;
        let property_of = |change| Property::of(subject.before, change, property, &self.corpus);
        let properties: Vec<Property> = if values.is_empty() {
            vec![property_of(None)]
        } else {
            values.iter().map(Some).map(property_of).collect()
        };
        let (mut cache, mut query) = (TermCache::default(), Vec::new());
        wording_of(subject.before, &mut cache, &mut query);
        query.extend(cache.terms(edited_words));
        let mut classifier = Classifier {
            index: self,
            subject: &subject,
            reach: Reach::new(self, subject.position),
            likeness: self.corpus.compare(query),
            verdicts: FxHashMap::default(),
            phrase_rarity: FxHashMap::default(),
        };
        classifier.apply_rules(&properties);
        let (needs, unlinked) = classifier.items(most_unaffected);
        let reach = classifier.reach;
        let cycles = cycles::in_scope(self, subject.position, &reach.all);
        let cited = self.set.citations.iter().filter(|citation| citation.target == subject.before.id);
        let cited = cited.filter(|citation| {
            self.set.resolve(&citation.target, citation.project).is_none_or(|need| need == subject.position)
        });
        Assessment {
            unlisted: reach.all.reached.len() - needs.len(),
            max_depth: reach.all.reached.last().and_then(|need| reach.all.distance(*need)).unwrap_or(0),
            left_out: reach.left_out(),
            citations: cited.map(|citation| &citation.evidence).collect(),
            cycles: cycles
                .iter()
                .map(|cycle| cycle.iter().map(|need| self.needs[*need].id.as_str()).collect())
                .collect(),
            code: Vec::new(),
            needs,
            unlinked,
            properties,
            subject,
        }
    }
}

impl<'a> Classifier<'_, 'a> {
    fn apply_rules(&mut self, properties: &[Property]) {
        self.links_to_removed();
        self.cites_target();
        // A new ID alone changes nothing for a need that uses it already.
        if self.subject.change.renamed_to.is_some() {
            return;
        }
        for (change, property) in self.subject.change.values.iter().zip(properties) {
            self.stated_values(change, property);
            self.shares_of_limit(change, property);
        }
        self.removed_phrases();
        self.direct_links();
        self.dependents_of_must_updates();
        properties.iter().for_each(|property| self.same_property(property));
        self.dependents_of_target();
        self.shared_wording();
    }

    /// Whether a verdict by `rule` would replace the one that `need` has.
    fn is_undecided(&self, need: NeedIndex, rule: Rule) -> bool {
        self.verdicts.get(&need).is_none_or(|verdict| rule < verdict.rule)
    }

    fn decide(&mut self, need: NeedIndex, verdict: Verdict) {
        if self.is_undecided(need, verdict.rule) {
            self.verdicts.insert(need, verdict);
        }
    }

    /// The links between the target and the needs in the walk, of at least this `grade`.
    fn target_edges(&self, grade: Grade) -> Vec<Edge> {
        let is_walked =
            |edge: &Edge| self.index.grading.of(*edge) >= grade && self.reach.all.distance(edge.other) == Some(1);
        let mut edges: Vec<Edge> = self.index.graph.edges(self.subject.position).filter(is_walked).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    fn unaffected(&self, need: NeedIndex) -> Verdict {
        let (rule, reason) = match self.reach.relation(need) {
            Some(Relation::Organisational) => {
                (Rule::Organisational, "Only an organisational link, such as a person, team or release, connects it.")
            }
            Some(Relation::Refines | Relation::Depends) => (
                Rule::Unaffected,
                "It depends on the target, but neither it nor a need that it links to states what changes.",
            ),
            _ => (Rule::Unaffected, "It does not depend on the target, and does not speak of what changes."),
        };
        Verdict::new(rule, reason, Vec::new())
    }

    /// The needs that links reach, and the flagged ones that none does; each by score.
    fn items(&mut self, most_unaffected: usize) -> (Vec<Item<'a>>, Vec<Item<'a>>) {
        let ranker = Ranker::new(&self.index.layout, self.subject.position);
        let mut verdicts = std::mem::take(&mut self.verdicts);
        let scored = |need: NeedIndex, rule: Rule| {
            let phrase = self.phrase_rarity.get(&need).copied().unwrap_or(0.0);
            (ranker.score(need, rule, self.reach.technical_distance(need), self.likeness[need].cosine, phrase), need)
        };
        let by_score = |a: &(f32, NeedIndex), b: &(f32, NeedIndex)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let is_flagged = |need: &NeedIndex| verdicts.get(need).is_some_and(Verdict::is_flagged);
        let unaffected = |needs: &[NeedIndex]| {
            needs
                .iter()
                .filter(|need| !is_flagged(need))
                .map(|need| scored(*need, Rule::Unaffected))
                .collect::<Vec<_>>()
        };
        let reached = &self.reach.all.reached;
        let (direct, further) =
            reached.split_at(reached.partition_point(|need| self.reach.all.distance(*need) == Some(1)));
        let mut listed = unaffected(further);
        if listed.len() > most_unaffected {
            listed.select_nth_unstable_by(most_unaffected, by_score);
            listed.truncate(most_unaffected);
        }
        listed.extend(unaffected(direct));
        listed.extend(
            verdicts
                .iter()
                .filter(|(_, verdict)| verdict.is_flagged())
                .map(|(need, verdict)| scored(*need, verdict.rule)),
        );
        listed.sort_unstable_by(by_score);
        let edges = self.target_edges(Grade::Followed);
        let step = |edge: &Edge| Step {
            id: &self.index.needs[edge.other].id,
            link: &self.index.graph.link_types[edge.link_type],
            direction: edge.direction,
        };
        let items = listed.into_iter().map(|(score, need)| {
            let distance = self.reach.all.distance(need).unwrap_or(0);
            let direct =
                edges[edges.partition_point(|edge| edge.other < need)..].iter().take_while(|edge| edge.other == need);
            Item {
                need: self.index.needs[need],
                distance,
                path: if distance == 0 { Vec::new() } else { self.reach.path(need).iter().map(step).collect() },
                direct_links: direct.map(step).collect(),
                depends_on_target: self.reach.relation(need).is_some_and(|relation| relation <= Relation::Depends),
                score,
                verdict: verdicts.remove(&need).unwrap_or_else(|| self.unaffected(need)),
            }
        });
        items.partition(|item| item.distance > 0)
    }
}
