//! When each of today's needs was edited, and how.

use rustc_hash::FxHashMap;

use super::{EditKind, FieldEdit, NeedEdit, NeedEdits, fields};
use crate::impact::need_change::Target;
use crate::needs::{Name, Need, NeedIndex, NeedSet};
use crate::project::Config;

/// What one step of the history did to one need.
pub struct PastEdit {
    /// The position of the step, oldest first.
    pub step: usize,
    kind: EditKind,
    pub before: Need,
    pub after: Need,
    /// It may affect other needs.
    is_significant: bool,
    /// Somebody worked on the need, and so had its links before their eyes.
    is_update: bool,
}

impl PastEdit {
    /// Those that lie between two versions of some needs.
    pub fn between(step: usize, old: &NeedSet, new: &NeedSet, config: &Config) -> Vec<Self> {
        let edits = NeedEdits::between(old, new, config);
        let past = |edit: NeedEdit| {
            let is_significant = edit.fields.iter().any(|field| field.is_significant);
            let raises_pin = |field: &FieldEdit| {
                !field.follows_rename
                    && edit.after.links.iter().any(|link| link.kind == field.name && link.condition().is_some())
            };
            let is_update = is_significant || edit.kind == EditKind::Added || edit.fields.iter().any(raises_pin);
            Self {
                step,
                kind: edit.kind,
                before: edit.before.clone(),
                after: edit.after.clone(),
                is_significant,
                is_update,
            }
        };
        edits.list.into_iter().filter(|edit| edit.kind != EditKind::Moved).map(past).collect()
    }
}

/// The edits of each need, under the ID that it has today.
#[derive(Default)]
pub struct Timeline {
    /// Oldest first.
    edits: FxHashMap<NeedIndex, Vec<PastEdit>>,
    /// Each former ID, and what it is today.
    renames: Vec<(Name, Name)>,
}

impl Timeline {
    /// `edits` are in the order of their steps.
    pub fn new(today: &NeedSet, edits: Vec<PastEdit>, config: &Config) -> Self {
        let (mut timeline, mut former) = (Self::default(), FxHashMap::<Name, NeedIndex>::default());
        for edit in edits.into_iter().rev() {
            let shared = |need: &NeedIndex| {
                today[*need].place.file.bytes().zip(edit.after.place.file.bytes()).take_while(|(a, b)| a == b).count()
            };
            let Some(need) =
                former.get(&edit.after.id).copied().or_else(|| today.with_id(&edit.after.id).max_by_key(shared))
            else {
                continue;
            };
            if edit.before.id != edit.after.id {
                former.insert(edit.before.id.clone(), need);
            }
            let later = timeline.edits.entry(need).or_default();
            match later.last_mut().filter(|next| next.kind == EditKind::Added && edit.kind == EditKind::Removed) {
                // A need that leaves one page and later comes to another has only moved.
                Some(next) => {
                    let fields = fields::differences(&edit.before, &next.after, &FxHashMap::default(), &config.diff);
                    next.is_significant = fields.iter().any(|field| field.is_significant);
                    (next.kind, next.before, next.is_update) = (EditKind::Modified, edit.before, next.is_significant);
                }
                None => later.push(edit),
            }
        }
        timeline.edits.values_mut().for_each(|edits| edits.reverse());
        timeline.renames = former.into_iter().map(|(id, need)| (id, today[need].id.clone())).collect();
        timeline
    }

    /// The edits of `need` that may affect others, oldest first.
    pub fn significant(&self, need: NeedIndex) -> Vec<&PastEdit> {
        self.edits.get(&need).into_iter().flatten().filter(|edit| edit.is_significant).collect()
    }

    /// Each step that edited `need`, oldest first, with what the need was before it.
    pub fn versions(&self, need: NeedIndex) -> impl Iterator<Item = (usize, Option<&Need>)> {
        let edits = self.edits.get(&need).into_iter().flatten();
        edits.map(|edit| (edit.step, (edit.kind != EditKind::Added).then_some(&edit.before)))
    }

    /// The last step in which somebody worked on `need`.
    pub fn last_update(&self, need: NeedIndex) -> Option<usize> {
        Some(self.edits.get(&need)?.iter().rfind(|edit| edit.is_update)?.step)
    }

    /// The IDs that `need` had before it was renamed.
    pub fn former_ids(&self, need: NeedIndex) -> impl Iterator<Item = &Name> {
        self.edits
            .get(&need)
            .into_iter()
            .flatten()
            .filter(|edit| edit.before.id != edit.after.id)
            .map(|edit| &edit.before.id)
    }

    /// What `edits` of the need at `position` add up to. `None` if they undo each other.
    pub fn sum<'a>(
        &self,
        today: &'a NeedSet,
        position: NeedIndex,
        edits: &[&'a PastEdit],
        config: &Config,
    ) -> Option<(Target<'a>, Vec<FieldEdit>)> {
        let (before, after) = (&edits.first()?.before, &edits.last()?.after);
        let is_linked = |id: &Name| before.links.iter().chain(&after.links).any(|link| link.address() == id);
        let renames = self
            .renames
            .iter()
            .filter(|(old, _)| is_linked(old))
            .map(|(old, new)| (old.as_str(), new.as_str()))
            .collect();
        let mut fields = fields::differences(before, after, &renames, &config.diff);
        fields.retain(|field| field.is_significant);
        let edit =
            NeedEdit { kind: EditKind::Modified, before, after, position, is_significant: !fields.is_empty(), fields };
        edit.is_significant
            .then(|| (Target { position, need: &today[position], before, change: edit.change(config) }, edit.fields))
    }
}
