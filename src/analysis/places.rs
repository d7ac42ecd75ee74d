//! Follows values through the workspace: from the needs that change to the places, and from code back to the needs.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Notice;
use super::project::ProjectState;
use crate::impact::need_change::ties::MarkerTies;
use crate::impact::need_change::{Assessment, Index, Target, ValuePatch};
use crate::needs::Need;
use crate::syntax::holding::Holding;
use crate::syntax::value::Value;

/// What may hold each of the old values of some targets.
#[derive(Default)]
pub(super) struct Holders(Vec<(Value, Vec<Holding>)>);

impl ProjectState<'_> {
    /// Searches the workspace once for the old values of all `targets`. The lines of needs are left out.
    pub(super) fn holders(&self, targets: &[Target]) -> Holders {
        let mut values: Vec<&Value> = Vec::new();
        for change in targets.iter().flat_map(|target| &target.change.values) {
            if !values.iter().any(|known| known.same_as(&change.old)) {
                values.push(&change.old);
            }
        }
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
        Holders(values.into_iter().cloned().zip(found).collect())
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
    /// Gives each of `assessments` its places.
    pub fn add_to<'a>(&self, assessments: &mut [Assessment<'a>], index: &Index<'a>, markers: &MarkerTies) {
        let of = |old: &Value| self.0.iter().find(|(value, _)| value.same_as(old)).map_or(&[][..], |(_, found)| found);
        assessments.par_iter_mut().for_each(|assessment| {
            let holdings: Vec<&[Holding]> =
                assessment.subject.change.values.iter().map(|change| of(&change.old)).collect();
            index.add_places(assessment, &holdings, markers);
        });
    }
}
