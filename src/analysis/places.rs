//! Follows values through the workspace: from the needs that change to the places, and from code back to the needs.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Notice;
use super::project::ProjectState;
use crate::impact::need_change::ties::MarkerTies;
use crate::impact::need_change::{Assessment, Index, Target, ValuePatch, ties};
use crate::needs::Need;
use crate::syntax::holding::Holding;
use crate::syntax::value::{Value, ValueKey};

/// What may hold each of the old values of some targets.
#[derive(Default)]
pub(super) struct Holders(FxHashMap<ValueKey, Vec<Holding>>);

impl ProjectState<'_> {
    /// Searches the workspace once for the old values of all `targets`. The lines of needs are left out.
    pub(super) fn holders(&self, targets: &[Target]) -> Holders {
        let (olds, mut seen) =
            (targets.iter().flat_map(|target| &target.change.values).map(|change| &change.old), FxHashSet::default());
        let values: Vec<&Value> = olds.filter(|old| seen.insert(old.key())).collect();
        if values.is_empty() {
            return Holders::default();
        }
        let mut pages: FxHashMap<String, Vec<&[Need]>> = FxHashMap::default();
        for needs in self.needs.needs.chunk_by(|a, b| a.place.file == b.place.file) {
            pages.entry(self.workspace.real_path(&needs[0].place.file)).or_default().push(needs);
        }
        let mut elsewhere: FxHashMap<&str, Vec<RangeInclusive<u32>>> = FxHashMap::default();
        for (file, lines) in self.needs.needs.iter().flat_map(Need::other_sources) {
            elsewhere.entry(file).or_default().push(lines);
        }
        let lines_of_needs = |file: &str| -> Vec<RangeInclusive<u32>> {
            let own = pages.get(file).into_iter().flatten().copied().flatten().map(Need::lines);
            own.chain(elsewhere.get(file).into_iter().flatten().cloned()).collect()
        };
        let found = self.workspace.holdings(&values, lines_of_needs);
        Holders(values.into_iter().map(Value::key).zip(found).collect())
    }

    /// The edits that follow from `assessments`, if the caller wants them. What they leave out is told.
    pub(super) fn patch<'a>(&self, assessments: impl Iterator<Item = &'a Assessment<'a>>) -> ValuePatch {
        if !self.analyser.makes_patch {
            return ValuePatch::default();
        }
        let mut patch = ValuePatch::of(assessments, &self.workspace);
        // `git apply` edits no file through a link, and none of another repository.
        for (file, versions) in std::mem::take(&mut patch.files) {
            let real = self.workspace.real_path(&file);
            if self.is_elsewhere(&real) {
                self.analyser.tell(Notice::PatchedElsewhere(&file));
            } else {
                patch.files.insert(real, versions);
            }
        }
        patch.left.iter().for_each(|(line, why)| self.analyser.tell(Notice::NotPatched(line, *why)));
        if patch.files.is_empty() {
            self.analyser.tell(Notice::EmptyPatch);
        }
        patch
    }
}

impl Holders {
    /// Gives each of `assessments` its places. Lines that are not `is_signed` may be left to some of them.
    pub fn add_to<'a>(
        &self,
        assessments: &mut [Assessment<'a>],
        index: &Index<'a>,
        markers: &MarkerTies,
        is_signed: impl Fn(&Holding) -> bool + Sync,
    ) {
        let mut by_value: FxHashMap<ValueKey, Vec<&Assessment>> = FxHashMap::default();
        for assessment in &*assessments {
            assessment
                .subject
                .change
                .values
                .iter()
                .for_each(|change| by_value.entry(change.old.key()).or_default().push(assessment));
        }
        let shares = by_value
            .into_par_iter()
            .map(|(key, changing)| (key, ties::shares(&changing, &self.0[&key], &is_signed).into_iter()));
        let mut shares: FxHashMap<ValueKey, _> = shares.collect();
        let mut share =
            |key: ValueKey| (&self.0[&key][..], shares.get_mut(&key).and_then(Iterator::next).unwrap_or_default());
        let holdings: Vec<Vec<_>> = assessments
            .iter()
            .map(|assessment| assessment.subject.change.values.iter().map(|change| share(change.old.key())).collect())
            .collect();
        assessments
            .par_iter_mut()
            .zip(holdings)
            .for_each(|(assessment, holdings)| index.add_places(assessment, &holdings, markers));
    }
}
