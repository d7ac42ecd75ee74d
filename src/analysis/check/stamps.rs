//! Links that carry a stamp of their target, which says for itself whether they are suspect.

use rustc_hash::FxHashSet;

use super::{Inspection, SuspectEdits};
use crate::impact::need_change::{Action, Assessment, NeedChange, Reason, Target};
use crate::needs::LinkEdge;
use crate::source::text;

impl<'a> Inspection<'a> {
    /// Corrects the `suspects` that history gave. A stamp that holds clears its link, but mends no old value. One that
    /// does not makes it suspect, also where the edit lies before the baseline.
    pub(super) fn apply_stamps(&self, suspects: &mut Vec<(Assessment<'a>, SuspectEdits<'a>)>) {
        let (set, mut known) = (&self.project.needs, FxHashSet::default());
        for (Assessment { subject, needs, .. }, _) in suspects.iter_mut() {
            needs.retain(|item| {
                item.verdict.action() == Action::MustUpdate || item.need.stamp_holds(&subject.need.id) != Some(true)
            });
            known.extend(needs.iter().map(|item| (subject.position, &item.need.id)));
        }
        let stale = set.needs.iter().flat_map(|need| {
            need.stamps.iter().filter(|stamp| !stamp.holds).filter_map(|stamp| set.resolve(&stamp.target, need.project))
        });
        for position in text::sorted(stale) {
            let need = &set[position];
            let is_missed = |edge: &LinkEdge| {
                set[edge.other].stamp_holds(&need.id) == Some(false)
                    && !known.contains(&(position, &set[edge.other].id))
            };
            let dependents: Vec<LinkEdge> = self.index.dependents(position).into_iter().filter(is_missed).collect();
            let subject = Target { position, need, before: need, change: NeedChange::default() };
            let mut assessment = self.index.assess_suspects(subject, &dependents, Vec::new());
            assessment
                .needs
                .iter_mut()
                .for_each(|item| item.verdict.reason = Reason::StaleStamp { id: need.id.clone() });
            suspects.push((assessment, SuspectEdits { steps: Vec::new(), fields: Vec::new() }));
        }
        suspects.sort_by_key(|(assessment, _)| assessment.subject.position);
    }
}
