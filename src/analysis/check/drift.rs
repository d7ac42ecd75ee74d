//! Where a need and a place that is tied to it disagree today, and what the two were before.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Inspection;
use crate::code::SourceFiles;
use crate::impact::need_change::ties::{Disagreement, FormerPair, Leads, MarkerTies, Pairings};
use crate::impact::need_diff::Timeline;
use crate::needs::{Need, NeedIndex};
use crate::source::mainline::{Mainline, MainlineStep};
use crate::source::{Memo, text};
use crate::syntax::SourceFile;
use crate::syntax::holding::Holding;
use crate::syntax::value::Quantity;
use crate::workspace::same_place_in;

/// Of the other files of a commit, this many are tried as the former home of a place.
const MOST_HOMES: usize = 20;

impl<'a> Inspection<'a> {
    pub(super) fn drift(&self) -> Vec<Disagreement<'a>> {
        let (workspace, leads) = (&self.project.workspace, Leads::new(self.index, self.marked()));
        if leads.is_empty() {
            return Vec::new();
        }
        let pages = text::sorted(self.index.needs.iter().map(|need| &*need.place.file));
        let mut places =
            workspace.numbers(|file, line| leads.is_marked(file, line), |file, line| leads.may_start_at(file, line));
        // The needs of a YAML or JSON file are no settings.
        places.retain(|place| {
            place.span.file.role().is_source_code() || pages.binary_search(&place.span.path()).is_err()
        });
        let markers = MarkerTies::new(workspace, self.markers).with_scopes(self.scopes);
        let pairings = Pairings::new(self.index, &leads, &places, &markers);
        let in_doubt = Vec::from_iter(pairings.in_doubt());
        let Some(history) = self.history.filter(|_| !in_doubt.is_empty()) else {
            return pairings.disagreements(|_, _| Vec::new());
        };

        let files = in_doubt
            .iter()
            .flat_map(|(need, place)| [&*self.index.needs[*need].place.file, places[*place].span.path()]);
        let earlier = history.before_baseline(files.map(str::to_owned).collect::<BTreeSet<_>>());
        let earlier_timeline = self.project.timeline(&earlier);
        let past = WholeHistory::new([(&earlier, &earlier_timeline), (history, self.timeline)]);
        let doubted = text::sorted(in_doubt.iter().map(|(_, place)| *place));
        let values: FxHashMap<usize, _> =
            doubted.into_par_iter().map(|place| (place, past.values(&places[place]))).collect();
        pairings.disagreements(|need, place| past.pairs(need, self.index.needs[need], &places[place], &values[&place]))
    }
}

/// What something was before the step at a position. `None` if that step brought it.
type Before<T> = (usize, Option<T>);

/// The history before the baseline and since, as one row of steps.
struct WholeHistory<'h> {
    parts: [(&'h Mainline, &'h Timeline); 2],
    /// Oldest first.
    steps: Vec<(&'h Mainline, &'h MainlineStep)>,
    /// For each file, the positions of the steps that changed it.
    by_file: FxHashMap<&'h str, Vec<usize>>,
    /// The places of one file share its versions.
    versions: Memo<(usize, &'h str), Arc<SourceFile>>,
}

impl<'h> WholeHistory<'h> {
    fn new(parts: [(&'h Mainline, &'h Timeline); 2]) -> Self {
        let steps = Vec::from_iter(parts.iter().flat_map(|(part, _)| part.steps.iter().map(move |step| (*part, step))));
        let mut by_file: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (position, (_, step)) in steps.iter().enumerate() {
            step.files().for_each(|file| by_file.entry(file).or_default().push(position));
        }
        Self { parts, steps, by_file, versions: Memo::default() }
    }

    fn version_before(&self, position: usize, file: &'h str) -> Arc<SourceFile> {
        self.versions.get((position, file), || {
            let (part, step) = self.steps[position];
            let [before, _] = part.around(step, |other| other == file);
            SourceFiles::new(before).file_or_empty(file)
        })
    }

    /// Each change to the value of `place`, newest first.
    fn values(&self, place: &Holding) -> Vec<Before<Quantity>> {
        let (mut values, mut place, mut end) = (Vec::new(), place.clone(), usize::MAX);
        while let Some((&file, steps)) = self.by_file.get_key_value(place.span.path())
            && let Some(&position) = steps[..steps.partition_point(|step| *step < end)].last()
        {
            let step = self.steps[position].1;
            let others = step.files().filter(|other| *other != file && place.span.file.role().is_source_code());
            let homes = step.origins(file).into_iter().chain(others).take(MOST_HOMES);
            let Some(old) =
                homes.into_iter().find_map(|home| same_place_in(&self.version_before(position, home), &place))
            else {
                values.push((position, None));
                break;
            };
            if !old.quantity.as_ref().zip(place.quantity.as_ref()).is_some_and(|(old, new)| old.equals(new)) {
                values.push((position, old.quantity.clone()));
            }
            (place, end) = (old, position);
        }
        values
    }

    /// The states that a need and a place have had together, newest first.
    fn pairs(
        &self,
        position: NeedIndex,
        today: &'h Need,
        place: &Holding,
        values: &[Before<Quantity>],
    ) -> Vec<FormerPair<'h>> {
        let [(earlier, before), (_, since)] = self.parts;
        let since = since.versions(position).map(|(step, need)| (step + earlier.steps.len(), need));
        let versions: Vec<Before<&Need>> = before.versions(position).chain(since).collect();
        let changes = text::sorted(versions.iter().map(|version| version.0).chain(values.iter().map(|value| value.0)));
        let (mut need, mut held) = (Some(today), place.quantity.clone());
        let before_step = |step: usize| {
            versions.iter().filter(|version| version.0 == step).for_each(|version| need = version.1);
            values.iter().filter(|value| value.0 == step).for_each(|value| held.clone_from(&value.1));
            Some(FormerPair { need: need?, held: held.clone()?, until: self.steps[step].1.commit.as_deref() })
        };
        changes.into_iter().rev().map_while(before_step).collect()
    }
}
