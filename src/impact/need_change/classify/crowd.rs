//! Many targets at once. Each would reach most of the project and flag every need that has its value, so that work and
//! output would grow with the square of a change. Instead, a target leaves to others what they have said already.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::ValueMentions;
use super::{Listing, Target};
use crate::impact::need_change::{Assessment, Index, Rule, ValueChange};
use crate::needs::{Need, NeedIndex};
use crate::source::Memo;
use crate::syntax::value::{Value, ValueKey};

/// This many targets are assessed side by side, and know only what those before them found.
const WAVE: usize = 16;
/// Once so many documents give a need a verdict for a value, the others do not repeat it.
const MOST_REPEATS: usize = 3;
/// The walks of more than one wave share this many visits.
const MOST_VISITS: usize = 1_000_000;

/// What the targets of one run share.
pub(super) struct Crowd {
    /// A walk that reaches more needs than this is not made to the end.
    pub longest_walk: usize,
    changes: FxHashMap<NeedIndex, Vec<ValueChange>>,
    /// For each old value, the new ones that targets give it.
    successors: FxHashMap<ValueKey, FxHashSet<ValueKey>>,
    /// By the values that several targets have, and whether that is their new one.
    audiences: FxHashMap<(ValueKey, bool), Audience>,
}

/// The needs that may state a value of several targets.
#[derive(Default)]
pub(super) struct Audience {
    /// Sorted.
    pub all: Vec<NeedIndex>,
    /// Those for which a further target may still have a worse verdict.
    pub open: Vec<NeedIndex>,
    /// A wave of targets with this value has been held against all.
    pub is_heard: bool,
    /// More than a wave of targets have the value. Fewer only share the reading.
    is_crowded: bool,
    targets: usize,
    /// The worst rule that each need got, and how often.
    told: FxHashMap<NeedIndex, (Rule, usize)>,
    /// By need and new value.
    mentions: Memo<(NeedIndex, Option<ValueKey>), Arc<ValueMentions>>,
}

/// A verdict that a need got for the value of an [`Audience`].
pub(super) type Told = ((ValueKey, bool), NeedIndex, Rule);

/// The old value of `change` and the new one, each as [`Crowd::audiences`] has it.
pub(super) fn sides(change: &ValueChange) -> impl Iterator<Item = ((ValueKey, bool), &Value)> {
    [(&change.old, false)]
        .into_iter()
        .chain(change.new.iter().map(|new| (new, true)))
        .map(|(value, is_new)| ((value.key(), is_new), value))
}

impl<'a> Index<'a> {
    /// One assessment for each of `subjects`. A need that `is_signed` may be settled for some targets and open for
    /// others, so each target judges it.
    pub fn assess_all(
        &'a self,
        subjects: Vec<Target<'a>>,
        listing: Listing,
        is_signed: impl Fn(&Need) -> bool,
    ) -> Vec<Assessment<'a>> {
        let mut crowd = Crowd::of(self, &subjects, listing);
        let width = if crowd.audiences.values().any(|audience| audience.is_crowded) { WAVE } else { usize::MAX };
        let (mut assessments, mut subjects) = (Vec::with_capacity(subjects.len()), subjects.into_iter());
        while subjects.len() > 0 {
            let wave = Vec::from_iter(subjects.by_ref().take(width));
            let (done, told): (Vec<_>, Vec<_>) =
                wave.into_par_iter().map(|subject| self.assess(subject, listing, &crowd)).unzip();
            crowd.note(&done, told.into_iter().flatten().filter(|(_, need, _)| !is_signed(self.needs[*need])));
            assessments.extend(done);
        }
        assessments
    }
}

impl Crowd {
    fn of(index: &Index, subjects: &[Target], listing: Listing) -> Self {
        let is_cut = subjects.len() > WAVE && !matches!(listing, Listing::All);
        let (mut successors, mut shared) = (FxHashMap::<_, FxHashSet<_>>::default(), FxHashMap::default());
        for change in subjects.iter().flat_map(|subject| &subject.change.values) {
            successors.entry(change.old.key()).or_default().extend(change.new.as_ref().map(Value::key));
            sides(change).for_each(|(key, value)| shared.entry(key).or_insert((value, 0)).1 += 1);
        }
        let audience = |(key @ (_, is_new), (value, targets)): ((ValueKey, bool), (&Value, usize))| {
            let all = if is_new { index.may_state(value) } else { index.may_state_in_any_form(value) };
            (key, Audience { open: all.clone(), all, is_crowded: is_cut && targets > WAVE, ..Audience::default() })
        };
        Self {
            longest_walk: if is_cut { (MOST_VISITS / subjects.len()).max(50) } else { usize::MAX },
            changes: subjects.iter().map(|subject| (subject.position, subject.change.values.clone())).collect(),
            audiences: shared.into_iter().filter(|(_, (_, targets))| *targets > 1).map(audience).collect(),
            successors,
        }
    }

    pub fn audience(&self, key: &(ValueKey, bool)) -> Option<&Audience> {
        self.audiences.get(key)
    }

    /// The values that change in `need`, if it is a target.
    pub fn changes_of(&self, need: NeedIndex) -> &[ValueChange] {
        self.changes.get(&need).map_or(&[], Vec::as_slice)
    }

    /// Whether some target gives the old value of `change` another new one.
    pub fn is_disputed(&self, change: &ValueChange) -> bool {
        self.successors.get(&change.old.key()).is_some_and(|new| new.len() > 1)
    }

    fn note(&mut self, wave: &[Assessment], told: impl Iterator<Item = Told>) {
        for (key, need, rule) in told {
            let Some(audience) = self.audiences.get_mut(&key).filter(|audience| audience.is_crowded) else { continue };
            let known = audience.told.entry(need).or_insert((rule, 0));
            *known = if rule < known.0 { (rule, 1) } else { (known.0, known.1 + usize::from(rule == known.0)) };
        }
        for (key @ (_, is_new), _) in
            wave.iter().flat_map(|assessment| &assessment.subject.change.values).flat_map(sides)
        {
            let Some(audience) = self.audiences.get_mut(&key).filter(|audience| audience.is_crowded) else { continue };
            let (mut open, worst) =
                (std::mem::take(&mut audience.open), if is_new { Rule::NewValue } else { Rule::OldValue });
            open.retain(|need| !audience.has_heard(*need, worst));
            audience.targets += 1;
            (audience.open, audience.is_heard) = (open, audience.targets >= WAVE);
        }
    }
}

impl Audience {
    /// Whether enough documents have given `need` a verdict by `rule` or a worse one.
    pub fn has_heard(&self, need: NeedIndex, rule: Rule) -> bool {
        self.told.get(&need).is_some_and(|(worst, times)| *worst <= rule && *times >= MOST_REPEATS)
    }

    /// Reads where a need states the values of `change`, once for all targets.
    pub fn mentions(&self, position: NeedIndex, need: &Need, change: &ValueChange) -> Arc<ValueMentions> {
        self.mentions.get((position, change.new.as_ref().map(Value::key)), || ValueMentions::of(need, change).into())
    }
}
