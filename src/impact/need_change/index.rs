//! What is worked out once for all targets: the graph, the wording and the values of every need.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grading::Grading;
use super::passage::passages;
use super::rank::Layout;
use super::walk::{Narrowing, Ways};
use super::{Assessment, Target};
use crate::needs::{Citation, LinkGraph, Need, NeedIndex, NeedSet};
use crate::project::Config;
use crate::source::{Gap, Sighting};
use crate::syntax::value::{Dimension, Quantity, Value, ValueForm};
use crate::syntax::wording;
use crate::syntax::wording::Corpus;
use crate::workspace::once_in_parallel;

pub const PARENT_LINK: &str = "parent_needs";

pub struct Index<'a> {
    pub set: &'a NeedSet,
    /// Those of `set`, then any that a branch removed.
    pub needs: Vec<&'a Need>,
    pub graph: LinkGraph,
    pub ways: Ways,
    pub grading: Grading,
    pub narrowing: &'a Narrowing,
    pub corpus: Corpus,
    pub layout: Layout,
    /// By the ID that they name.
    pub citations: FxHashMap<&'a str, Vec<&'a Citation>>,
    quantities: OnceLock<Vec<(Dimension, f64, NeedIndex)>>,
    tangles: OnceLock<FxHashMap<NeedIndex, usize>>,
}

impl<'a> Index<'a> {
    /// `graph` has a node for each need of `set`, and then for each of `removed`.
    pub fn new(
        set: &'a NeedSet,
        removed: &[&'a Need],
        graph: LinkGraph,
        config: &Config,
        narrowing: &'a Narrowing,
    ) -> Self {
        let needs: Vec<&Need> = set.needs.iter().chain(removed.iter().copied()).collect();
        let (corpus, (layout, grading, ways)) = rayon::join(
            || Corpus::new(needs.len(), |need, tally| wording_of(needs[need], |text| tally.add(text))),
            || {
                let grading = Grading::new(&needs, &graph, &config.links, narrowing);
                let ways = Ways::of(&graph, |edge| grading.of(edge));
                (Layout::of(&needs), grading, ways)
            },
        );
        let mut citations: FxHashMap<&str, Vec<&Citation>> = FxHashMap::default();
        set.citations.iter().for_each(|citation| citations.entry(&citation.target).or_default().push(citation));
        Self {
            citations,
            set,
            needs,
            graph,
            ways,
            grading,
            narrowing,
            corpus,
            layout,
            quantities: OnceLock::new(),
            tangles: OnceLock::new(),
        }
    }

    /// A parent that links to the child nested in it is no mistake, so nesting closes no cycle.
    pub fn may_form_cycle(&self, link_type: usize) -> bool {
        self.grading.follows_type(link_type) && self.graph.link_types[link_type] != PARENT_LINK
    }

    /// The needs that lie on a cycle, each with a number that it shares with those it can reach and return from.
    pub fn tangles(&self) -> &FxHashMap<NeedIndex, usize> {
        self.tangles.get_or_init(|| {
            let tangles = self.graph.tangles(|link_type| self.may_form_cycle(link_type));
            tangles
                .into_iter()
                .enumerate()
                .flat_map(|(number, needs)| needs.into_iter().map(move |need| (need, number)))
                .collect()
        })
    }

    /// The needs that may state `value`, in order: a quick filter that lets through too many.
    pub fn may_state(&self, value: &Value) -> Vec<NeedIndex> {
        let mut needs: Vec<NeedIndex> = match &value.form {
            ValueForm::Quantity(wanted) => wanted
                .readings()
                .flat_map(|reading| self.stating(wanted.dimension(), reading, wanted.leeway()))
                .chain(
                    wanted
                        .adds_unit_to(wanted)
                        .then(|| self.corpus.holders(wording::term(&wanted.number.to_string())))
                        .into_iter()
                        .flatten(),
                )
                .collect(),
            // Written in one word or in several, a name starts with one of these.
            ValueForm::Name(pattern) => match pattern.words().next().filter(|first| !wording::is_stop_word(first)) {
                Some(first) => [first, &pattern.words().collect::<String>()]
                    .into_iter()
                    .flat_map(|word| self.corpus.holders(wording::term(word)))
                    .collect(),
                None => (0..self.needs.len()).collect(),
            },
        };
        needs.sort_unstable();
        needs.dedup();
        needs
    }

    /// The same with the spellings that are filed elsewhere.
    pub(super) fn may_state_in_any_form(&self, value: &Value) -> Vec<NeedIndex> {
        crate::source::text::sorted(value.aliases().iter().chain([value]).flat_map(|form| self.may_state(form)))
    }

    fn stating(&self, dimension: Dimension, magnitude: f64, margin: f64) -> impl Iterator<Item = NeedIndex> {
        let all = self.quantities();
        let first = all.partition_point(|entry| (entry.0, entry.1) < (dimension, magnitude - margin));
        all[first..]
            .iter()
            .take_while(move |entry| (entry.0, entry.1) <= (dimension, magnitude + margin))
            .map(|entry| entry.2)
    }

    /// The needs with a quantity that a number may stand for where its unit is unsaid.
    pub(super) fn stating_in_any_unit(&self, bare: &Quantity) -> Vec<NeedIndex> {
        let all = self.quantities();
        let dimensions =
            std::iter::successors(all.first(), |last| all.get(all.partition_point(|entry| entry.0 <= last.0)))
                .map(|entry| entry.0);
        let stating = |dimension| {
            let scaled = if dimension == Dimension::DATA { bare.number * 8.0 } else { bare.number / 1e3 };
            [bare.number, scaled]
                .into_iter()
                .flat_map(move |magnitude| self.stating(dimension, magnitude, magnitude.abs() * 1e-9))
        };
        dimensions.flat_map(stating).collect()
    }

    /// Works out ahead what `subjects` will ask for: a thread that waits for it later cannot help with it.
    pub fn prepare_for(&self, subjects: &[Target]) {
        let values = || {
            subjects
                .iter()
                .flat_map(|subject| &subject.change.values)
                .flat_map(|change| [Some(&change.old), change.new.as_ref()])
        };
        rayon::join(
            || self.tangles(),
            || values().flatten().any(|value| value.as_quantity().is_some()).then(|| self.quantities()),
        );
    }

    /// The dead links of the targets and of the needs that they flag: what lies behind those is unknown.
    pub fn dead_link_gap(&self, assessments: &[Assessment]) -> Option<Gap> {
        let at_stake = assessments
            .iter()
            .flat_map(|assessment| assessment.flagged().map(|item| item.need).chain([assessment.subject.need]));
        let at_stake: FxHashSet<&str> = at_stake.map(|need| need.id.as_str()).collect();
        let dead = self
            .graph
            .dead_links
            .iter()
            .map(|dead| (self.needs[dead.from], dead.link.address()))
            .filter(|(need, _)| at_stake.contains(need.id.as_str()));
        let link = |(need, to): (&Need, &str)| {
            (
                need.id.to_string(),
                Sighting { file: need.place.file.clone(), line: need.place.line, name: to.to_owned() },
            )
        };
        let dead: Vec<_> = dead.map(link).collect();
        (!dead.is_empty()).then_some(Gap::DeadLinks(dead))
    }

    pub(super) fn quantities(&self) -> &Vec<(Dimension, f64, NeedIndex)> {
        once_in_parallel(&self.quantities, || {
            let add_need = |mut entries: Vec<_>, (position, need): (NeedIndex, &&Need)| {
                for quantity in passages(need).flat_map(|passage| passage.quantities()) {
                    entries.extend(quantity.readings().map(|reading| (quantity.dimension(), reading, position)));
                }
                entries
            };
            let mut all: Vec<_> = self.needs.par_iter().enumerate().fold(Vec::new, add_need).flatten_iter().collect();
            all.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
            all
        })
    }
}

/// The parts of a need's own text. Its ID counts too: people name related needs alike.
pub fn wording_of(need: &Need, mut add: impl FnMut(&str)) {
    add(&need.id);
    passages(need).for_each(|passage| add(passage.body()));
}
