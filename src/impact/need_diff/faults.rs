//! Faults that a branch brings in: dead links, stale pins, half-made edits, lowered safety levels.

use rustc_hash::FxHashSet;

use super::{Edit, EditKind, Edits};
use crate::impact::need_change::passage::{Passage, passages};
use crate::impact::need_change::{Action, Change, Subject};
use crate::impact::safety;
use crate::needs::{Field, Link, LinkGraph, Name, Need, NeedSet};
use crate::project::Config;
use crate::syntax::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    SafetyLowered,
    DeadLink,
    StalePin,
    DuplicateId,
    OldValueLeft,
    NoVersionBump,
}

impl FaultKind {
    pub fn id(self) -> &'static str {
        match self {
            Self::SafetyLowered => "safety-lowered",
            Self::DeadLink => "dead-link",
            Self::StalePin => "stale-pin",
            Self::DuplicateId => "duplicate-id",
            Self::OldValueLeft => "old-value-left",
            Self::NoVersionBump => "no-version-bump",
        }
    }

    pub fn action(self) -> Action {
        match self {
            Self::DeadLink | Self::StalePin | Self::DuplicateId => Action::MustUpdate,
            Self::SafetyLowered | Self::OldValueLeft | Self::NoVersionBump => Action::Review,
        }
    }
}

pub struct Fault<'a> {
    pub kind: FaultKind,
    pub need: &'a Need,
    /// What a dead link names.
    pub dead_target: Option<Name>,
    pub message: String,
}

/// Worst first. What the old side had already does not count. `subjects` are those of `edits`.
pub fn faults<'a>(
    edits: &Edits<'a>,
    subjects: &[Subject],
    old_graph: &LinkGraph,
    new_graph: &LinkGraph,
    config: &Config,
) -> Vec<Fault<'a>> {
    let (old, new, version_field) = (edits.old, edits.new, config.diff.version_field.as_str());
    let fault = |kind, need: &'a Need, message: String| Fault {
        kind,
        need,
        dead_target: None,
        message: format!("{} {message}", need.id),
    };
    let mut faults = Vec::new();

    let was_dead: FxHashSet<_> =
        old_graph.dead_links.iter().map(|dead| (edits.positions[dead.from], dead.link.address())).collect();
    for dead in new_graph.dead_links.iter().filter(|dead| !was_dead.contains(&(dead.from, dead.link.address()))) {
        let message = format!("links to {} ({}), which does not exist.", dead.link.address(), dead.link.kind);
        faults.push(Fault {
            dead_target: Some(dead.link.address().into()),
            ..fault(FaultKind::DeadLink, &new[dead.from], message)
        });
    }

    let mut add = |kind, need, message| faults.push(fault(kind, need, message));
    let was_stale: FxHashSet<_> =
        stale_pins(old, version_field).map(|(from, link, _)| (edits.positions[from], &link.written)).collect();
    for (from, link, version) in
        stale_pins(new, version_field).filter(|(from, link, _)| !was_stale.contains(&(*from, &link.written)))
    {
        add(
            FaultKind::StalePin,
            &new[from],
            format!("pins {}, which is at version {version}; check it, then raise the pin.", link.written),
        );
    }

    let was_duplicate: FxHashSet<_> = old.duplicates.iter().map(|duplicate| &duplicate.id).collect();
    for duplicate in new.duplicates.iter().filter(|duplicate| !was_duplicate.contains(&duplicate.id)) {
        if let Some(need) = new.with_id(&duplicate.id).next() {
            add(
                FaultKind::DuplicateId,
                &new[need],
                format!(
                    "is defined again at {}:{}, which Sphinx drops.",
                    duplicate.dropped.file, duplicate.dropped.line
                ),
            );
        }
    }

    for (edit, subject) in edits.list.iter().filter(|edit| edit.is_significant).zip(subjects) {
        if let Some(message) = old_value_left(edit, &subject.change) {
            add(FaultKind::OldValueLeft, edit.after, message);
        }
    }
    for edit in edits.list.iter().filter(|edit| !edit.fields.is_empty()) {
        for lowering in safety::lowerings(edit.before, edit.after, &config.safety) {
            add(FaultKind::SafetyLowered, edit.after, format!("lowers its safety level: {lowering}."));
        }
        let [before, after] = [edit.before, edit.after].map(|need| need.field(version_field).map(Field::text));
        // A default of 0 is a field that the project declares and does not use.
        if let Some(version) = after.as_ref().filter(|version| {
            edit.kind == EditKind::Modified && edit.is_significant && before == after && *version != "0"
        }) {
            add(FaultKind::NoVersionBump, edit.after, format!("changed, but its {version_field} is still {version}."));
        }
    }
    faults.sort_by(|a, b| (a.kind, &a.message).cmp(&(b.kind, &b.message)));
    faults
}

/// A value that the edit replaced in one part of the need, and left in another, such as the title.
fn old_value_left(edit: &Edit, change: &Change) -> Option<String> {
    let is_unedited = |passage: &Passage| edit.fields.iter().all(|field| field.name != passage.name());
    let values = change.values.iter().filter(|value| value.new.is_some() && !value.old.is_bare_number());
    passages(edit.after).filter(is_unedited).find_map(|passage| {
        let quantities = passage.quantities();
        let left = values.clone().find(|value| {
            let states = |value: &Value| !value.spans_in(&passage.text, &quantities).is_empty();
            states(&value.old) && !value.new.as_ref().is_some_and(states)
        })?;
        Some(format!("changed its {}, but still states it in its {}.", left.old.text, passage.name()))
    })
}

/// Each link of the form `ID[version==N]` whose target has another version, with that version.
fn stale_pins<'a>(set: &'a NeedSet, version_field: &'a str) -> impl Iterator<Item = (usize, &'a Link, String)> {
    let links =
        set.needs.iter().enumerate().flat_map(|(from, need)| need.links.iter().map(move |link| (from, need, link)));
    links.filter_map(move |(from, need, link)| {
        let (_, pinned) = link
            .condition()?
            .split(" and ")
            .filter_map(|part| part.split_once("=="))
            .find(|(name, _)| name.trim() == version_field)?;
        let pinned = pinned.trim().trim_matches(['"', '\'']);
        let version = set[set.target_of(link, need.project)?].field(version_field)?.text();
        (version != pinned && !pinned.contains(' ')).then_some((from, link, version))
    })
}
