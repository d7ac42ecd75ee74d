//! Applies the rules to the needs around one target.

mod arithmetic;
mod citations;
mod crowd;
mod items;
mod limits;
mod links;
mod suspects;
mod values;
mod wording;

use crowd::{Crowd, Told};
pub use items::Listing;
use rustc_hash::FxHashMap;

use super::index::{Index, wording_of};
use super::property::Property;
use super::reach::NeedReach;
use super::request::NeedChange;
use super::walk::Grade;
use super::{Assessment, Quote, Rule, Verdict, cycles};
use crate::needs::{LinkEdge, Need, NeedIndex};
use crate::syntax::wording::{Query, TermCache};

/// A target and its change.
pub struct Target<'a> {
    pub position: NeedIndex,
    pub need: &'a Need,
    /// The need as it was before the change: its words are what others have copied.
    pub before: &'a Need,
    pub change: NeedChange,
}

/// The verdicts so far; a need with none is unaffected.
struct NeedClassifier<'s, 'a> {
    index: &'a Index<'a>,
    subject: &'s Target<'a>,
    reach: NeedReach<'a>,
    query: Query<'a>,
    verdicts: FxHashMap<NeedIndex, Verdict>,
    crowd: &'s Crowd,
    /// The verdicts on values that other targets change too.
    told: Vec<Told>,
    left_to_others: usize,
}

impl Index<'_> {
    /// One for each value that changes, or one for the whole target.
    fn properties(&self, subject: &Target) -> Vec<Property> {
        let NeedChange { values, property, .. } = &subject.change;
        let property_of = |change| Property::of(subject.before, change, property, &self.corpus);
        if values.is_empty() { vec![property_of(None)] } else { values.iter().map(Some).map(property_of).collect() }
    }

    // @implements REQ_IMPACT
    fn assess<'a>(&'a self, subject: Target<'a>, listing: Listing, crowd: &Crowd) -> (Assessment<'a>, Vec<Told>) {
        let (properties, edited_words) = (self.properties(&subject), &subject.change.edited_words);
        let (mut cache, mut query) = (TermCache::default(), Vec::new());
        wording_of(subject.before, |text| query.extend(cache.terms(text)));
        query.extend(cache.terms(edited_words));
        let mut classifier = NeedClassifier {
            index: self,
            subject: &subject,
            reach: NeedReach::new(self, subject.position, &subject.change.same_parts),
            query: self.corpus.query(query),
            verdicts: FxHashMap::default(),
            crowd,
            told: Vec::new(),
            left_to_others: 0,
        };
        let size = classifier.reach.all.size();
        let depth = (size <= crowd.longest_walk).then(|| classifier.reach.all.finish());
        let (citations, places) = classifier.citations();
        classifier.apply_rules(&properties);
        let (needs, unlinked) = classifier.items(depth.map_or(Listing::Best(0), |_| listing));
        let NeedClassifier { reach, told, left_to_others, .. } = classifier;
        let cycles = cycles::in_scope(self, subject.position, &reach.all, depth.is_some());
        let assessment = Assessment {
            unlisted: size - needs.len(),
            left_to_others,
            max_depth: depth.or(needs.iter().map(|item| item.distance).max()).unwrap_or(0),
            left_out: reach.left_out(),
            citations,
            cycles: cycles
                .iter()
                .map(|cycle| cycle.iter().map(|need| self.needs[*need].id.as_str()).collect())
                .collect(),
            code: Vec::new(),
            places,
            needs,
            unlinked,
            properties,
            subject,
        };
        (assessment, told)
    }
}

impl NeedClassifier<'_, '_> {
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
            self.arithmetic(change, property);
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
        match self.verdicts.get_mut(&need) {
            // A need may state several of the values that change.
            Some(known) if known.rule == Rule::OldValue && verdict.rule == Rule::OldValue => {
                known.quotes = Quote::merged(known.quotes.drain(..).chain(verdict.quotes));
            }
            Some(known) if known.rule <= verdict.rule => {}
            _ => drop(self.verdicts.insert(need, verdict)),
        }
    }

    /// The links between the target and the needs in the walk, of at least this `grade`.
    fn target_edges(&self, grade: Grade) -> Vec<LinkEdge> {
        let is_walked = |edge: &LinkEdge| {
            self.index.grading.of(*edge) >= grade
                && self.reach.all.distance_within(edge.other, 1) == Some(1)
                && self.reach.aside.binary_search(&edge.other).is_err()
        };
        let mut edges: Vec<LinkEdge> = self.index.graph.edges(self.subject.position).filter(is_walked).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }
}
