//! What changed between two sets of needs, and what the change missed.

mod faults;
mod fields;
mod missed;
mod rewording;
mod successors;
mod timeline;
mod token;

pub use faults::{Fault, FaultKind, Flaw, faults, foreign_markers, stale_marker, standing_faults};
pub use fields::{FieldEdit, counts, fields_of, written_fields};
pub use missed::{Missed, Outstanding};
use rayon::prelude::*;
pub use rewording::{WordRun, word_diff};
use rustc_hash::{FxHashMap, FxHashSet};
pub use timeline::{PastEdit, Timeline};

use super::need_change::{ChangeOrigin, NeedChange, NeedChangeKind, Target};
use crate::needs::{Direction, LinkGraph, Name, Need, NeedIndex, NeedSet, Part};
use crate::project::Config;
use crate::source::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EditKind {
    Modified,
    Removed,
    Renamed,
    Added,
    Moved,
}

impl EditKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Modified => "modified",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Added => "added",
            Self::Moved => "moved",
        }
    }
}

/// What happened to one need. A removed need is the same on both sides, and so is an added one that replaces none.
pub struct NeedEdit<'a> {
    pub kind: EditKind,
    pub before: &'a Need,
    pub after: &'a Need,
    /// In the new set; removed needs come after its end.
    pub position: NeedIndex,
    pub fields: Vec<FieldEdit>,
    /// It may affect other needs.
    pub is_significant: bool,
}

pub struct NeedEdits<'a> {
    pub old: &'a NeedSet,
    pub new: &'a NeedSet,
    /// Significant ones first, then by kind and ID.
    pub list: Vec<NeedEdit<'a>>,
    pub removed: Vec<&'a Need>,
    /// For each need of the old set, its position now.
    positions: Vec<NeedIndex>,
}

impl<'a> NeedEdits<'a> {
    pub fn between(old: &'a NeedSet, new: &'a NeedSet, config: &Config) -> Self {
        let mut matches: Vec<Option<NeedIndex>> =
            old.needs.par_iter().map(|need| counterpart(old, need, new)).collect();
        let mut is_added = vec![true; new.needs.len()];
        matches.iter().flatten().for_each(|position| is_added[*position] = false);
        let mut renames = successors::match_renamed(old, new, &mut matches, &mut is_added);
        let gone = old.needs.iter().zip(&matches).filter(|(_, position)| position.is_none()).map(|(need, _)| need);
        let departed = successors::Departed::new(gone);
        let added = new.needs.iter().enumerate().filter(|(position, _)| is_added[*position]);
        let added: Vec<_> =
            added.map(|(position, after)| (position, departed.replaced_by(after).unwrap_or(after), after)).collect();
        renames.extend(added.iter().map(|(_, before, after)| (before.id.as_str(), after.id.as_str())));
        let kept = old
            .needs
            .par_iter()
            .zip(&matches)
            .filter_map(|(before, position)| edit_of(before, &new[(*position)?], (*position)?, &renames, config));
        let mut edits = Self { old, new, list: kept.collect(), removed: Vec::new(), positions: Vec::new() };
        let whole = |kind, need, position| NeedEdit {
            kind,
            before: need,
            after: need,
            position,
            fields: Vec::new(),
            is_significant: true,
        };
        for (need, position) in old.needs.iter().zip(matches) {
            edits.positions.push(position.unwrap_or(new.needs.len() + edits.removed.len()));
            if position.is_none() {
                edits.list.push(whole(EditKind::Removed, need, new.needs.len() + edits.removed.len()));
                edits.removed.push(need);
            }
        }
        for (position, before, after) in added {
            let fields = fields::differences(before, after, &renames, &config.diff);
            edits.list.push(NeedEdit { before, fields, ..whole(EditKind::Added, after, position) });
        }
        edits.list.sort_by_key(|edit| (!edit.is_significant, edit.kind, &edit.after.id, edit.position));
        edits
    }

    /// Adds the removed needs to the graph of the new set, and every link that only the old set has.
    pub fn add_old_links(&self, graph: &mut LinkGraph, old_graph: &LinkGraph) {
        self.removed.iter().for_each(|_| graph.add_need());
        let edited: FxHashMap<NeedIndex, EditKind> = self.list.iter().map(|edit| (edit.position, edit.kind)).collect();
        for (old_position, here) in self.positions.iter().enumerate() {
            let Some(kind) = edited.get(here) else { continue };
            // A link to a need that kept its ID changes only with the need that holds it.
            let lost_its_id = matches!(kind, EditKind::Removed | EditKind::Renamed);
            for edge in old_graph.edges(old_position).filter(|edge| lost_its_id || edge.direction == Direction::Out) {
                let there = self.positions[edge.other];
                let (from, to) = if edge.direction == Direction::Out { (*here, there) } else { (there, *here) };
                graph.add(from, to, &old_graph.link_types[edge.link_type]);
            }
        }
    }

    /// One target for each significant edit.
    pub fn subjects(&self, config: &Config) -> Vec<Target<'a>> {
        let subject = |edit: &NeedEdit<'a>| Target {
            position: edit.position,
            need: edit.after,
            before: edit.before,
            change: edit.change(config),
        };
        self.list.par_iter().filter(|edit| edit.is_significant).map(subject).collect()
    }
}

impl NeedEdit<'_> {
    fn change(&self, config: &Config) -> NeedChange {
        let of_kind = |kind, origin| NeedChange { kind: Some(kind), origin, ..NeedChange::default() };
        match self.kind {
            EditKind::Added if self.fields.is_empty() => of_kind(NeedChangeKind::Addition, ChangeOrigin::Added),
            EditKind::Removed => of_kind(NeedChangeKind::Removal, ChangeOrigin::Removed),
            EditKind::Renamed => {
                let renamed_to = Some(self.after.id.to_string());
                NeedChange {
                    renamed_to,
                    ..of_kind(NeedChangeKind::Removal, ChangeOrigin::Renamed { from: self.before.id.clone() })
                }
            }
            EditKind::Modified | EditKind::Moved | EditKind::Added => {
                let significant: Vec<&FieldEdit> = self.fields.iter().filter(|field| field.is_significant).collect();
                let fields = significant.iter().map(|field| field.name.clone()).collect();
                let mut change = of_kind(NeedChangeKind::Restructuring, ChangeOrigin::Edited { fields });
                rewording::describe(self.before, self.after, &significant, config, &mut change);
                change.is_reworded =
                    significant.iter().any(|field| field.name == "content" && rewording::alters_meaning(field));
                change.same_parts = same_parts(self.before, self.after, &significant);
                if change.values.iter().any(|value| value.new.is_some()) {
                    change.kind = Some(NeedChangeKind::Value);
                }
                change
            }
        }
    }

    /// Whether all that changed is links that follow their target to a new ID.
    fn only_follows_renames(&self) -> bool {
        !self.fields.is_empty() && self.fields.iter().all(|field| field.follows_rename)
    }

    /// Whether somebody worked on the need's substance, as opposed to moving it, renaming it or setting its status.
    pub fn updates_it(&self, config: &Config) -> bool {
        matches!(self.kind, EditKind::Added | EditKind::Removed)
            || self.fields.iter().any(|field| !config.diff.ignore_fields.iter().any(|ignored| *ignored == field.name))
    }
}

/// The need of `new` that is `need` of `old`.
fn counterpart(old: &NeedSet, need: &Need, new: &NeedSet) -> Option<NeedIndex> {
    let mut candidates = new.with_id(&need.id);
    let first = candidates.next()?;
    if candidates.next().is_none() && old.with_id(&need.id).nth(1).is_none() {
        return Some(first);
    }
    new.with_id(&need.id)
        .find(|candidate| new.projects[new[*candidate].project].name == old.projects[need.project].name)
}

fn edit_of<'a>(
    before: &'a Need,
    after: &'a Need,
    position: NeedIndex,
    renames: &FxHashMap<&str, &str>,
    config: &Config,
) -> Option<NeedEdit<'a>> {
    let fields = fields::differences(before, after, renames, &config.diff);
    let is_significant = fields.iter().any(|field| field.is_significant);
    // A need with no page stands in the export itself, and two exports always differ in name.
    let has_page = before.docname.is_some() && !before.place.file.ends_with(".json");
    let kind = if before.id != after.id {
        EditKind::Renamed
    } else if !fields.is_empty() {
        EditKind::Modified
    } else if has_page && before.place.file != after.place.file {
        EditKind::Moved
    } else {
        return None;
    };
    Some(NeedEdit {
        kind,
        before,
        after,
        position,
        fields,
        is_significant: is_significant || kind == EditKind::Renamed,
    })
}

/// The parts that an edit leaves as they were, if it keeps within other parts.
fn same_parts(before: &Need, after: &Need, edits: &[&FieldEdit]) -> Vec<Name> {
    // The parts stand in the text in their order.
    let frame = |need: &Need, mut rest: &str| {
        let mut frame = String::new();
        for part in &need.parts {
            let (outside, after) = rest.split_once(&text::collapse(&part.content)).unwrap_or(("", rest));
            frame.push_str(outside);
            rest = after;
        }
        frame + rest
    };
    let kept: FxHashSet<_> = after.parts.iter().map(|part| (&part.id, text::collapse(&part.content))).collect();
    let is_kept = |part: &&Part| kept.contains(&(&part.id, text::collapse(&part.content)));
    match edits {
        [edit] if edit.name == "content" && frame(before, &edit.before) == frame(after, &edit.after) => {
            text::sorted(before.parts.iter().filter(is_kept).map(|part| part.id.clone()))
        }
        _ => Vec::new(),
    }
}
