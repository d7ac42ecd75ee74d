//! Faults that a branch brings in: dead links, stale pins, half-made edits, lowered safety levels.

use rustc_hash::FxHashSet;

use super::{EditKind, NeedEdit, NeedEdits};
use crate::impact::need_change::passage::{Passage, passages};
use crate::impact::need_change::{Action, NeedChange, Target};
use crate::impact::safety;
use crate::impact::safety::Lowering;
use crate::needs::{Field, Link, LinkGraph, Name, Need, NeedSet};
use crate::project::Config;
use crate::syntax::value::Value;

/// What is wrong with a need, worst first. The name of the variant is the ID of its rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(FaultKind),
    derive(PartialOrd, Ord, strum::IntoStaticStr, strum::VariantNames),
    strum(serialize_all = "kebab-case")
)]
pub enum Flaw {
    SafetyLowered(Lowering),
    DeadLink { target: Name, link: Name },
    StalePin { pin: Name, version: String },
    DuplicateId { file: String, line: u32 },
    OldValueLeft { old: String, field: String },
    NoVersionBump { field: String, version: String },
}

impl FaultKind {
    /// Its ID in JSON.
    pub fn id(self) -> &'static str {
        self.into()
    }

    /// What a fault of this kind calls for.
    pub fn action(self) -> Action {
        match self {
            Self::DeadLink | Self::StalePin | Self::DuplicateId => Action::MustUpdate,
            Self::SafetyLowered | Self::OldValueLeft | Self::NoVersionBump => Action::Review,
        }
    }
}

/// Something that a branch made wrong in one need.
pub struct Fault<'a> {
    pub kind: FaultKind,
    pub need: &'a Need,
    pub flaw: Flaw,
}

/// Worst first. What the old side had already does not count. `subjects` are those of `edits`.
pub fn faults<'a>(
    edits: &NeedEdits<'a>,
    subjects: &[Target],
    old_graph: &LinkGraph,
    new_graph: &LinkGraph,
    config: &Config,
) -> Vec<Fault<'a>> {
    let (old, new, version_field) = (edits.old, edits.new, config.diff.version_field.as_str());
    let mut faults = Vec::new();
    let mut add = |need: &'a Need, flaw: Flaw| faults.push(Fault { kind: (&flaw).into(), need, flaw });

    let was_dead: FxHashSet<_> =
        old_graph.dead_links.iter().map(|dead| (edits.positions[dead.from], dead.link.address())).collect();
    // A link into an export that we cannot read is a gap, unless its target was here before.
    let is_unchecked = |from: usize, id: &str| new.projects[new[from].project].may_have_unread(id) && !old.has_id(id);
    for dead in new_graph.dead_links.iter().filter(|dead| {
        !was_dead.contains(&(dead.from, dead.link.address())) && !is_unchecked(dead.from, dead.link.address())
    }) {
        add(&new[dead.from], Flaw::DeadLink { target: dead.link.address().into(), link: dead.link.kind.clone() });
    }

    let was_stale: FxHashSet<_> =
        stale_pins(old, version_field).map(|(from, link, _)| (edits.positions[from], &link.written)).collect();
    for (from, link, version) in
        stale_pins(new, version_field).filter(|(from, link, _)| !was_stale.contains(&(*from, &link.written)))
    {
        add(&new[from], Flaw::StalePin { pin: link.written.clone(), version });
    }

    let was_duplicate: FxHashSet<_> = old.duplicates.iter().map(|duplicate| &duplicate.id).collect();
    for duplicate in new.duplicates.iter().filter(|duplicate| !was_duplicate.contains(&duplicate.id)) {
        if let Some(need) = new.with_id(&duplicate.id).next() {
            add(
                &new[need],
                Flaw::DuplicateId { file: duplicate.dropped.file.to_string(), line: duplicate.dropped.line },
            );
        }
    }

    for (edit, subject) in edits.list.iter().filter(|edit| edit.is_significant).zip(subjects) {
        if let Some(flaw) = old_value_left(edit, &subject.change) {
            add(edit.after, flaw);
        }
    }
    for edit in edits.list.iter().filter(|edit| !edit.fields.is_empty()) {
        for lowering in safety::lowerings(edit.before, edit.after, &config.safety) {
            add(edit.after, Flaw::SafetyLowered(lowering));
        }
        let [before, after] = [edit.before, edit.after].map(|need| need.field(version_field).map(Field::text));
        // A default of 0 is a field that the project declares and does not use.
        if let Some(version) = after.as_ref().filter(|version| {
            edit.kind == EditKind::Modified && edit.is_significant && before == after && *version != "0"
        }) {
            add(edit.after, Flaw::NoVersionBump { field: version_field.to_owned(), version: version.clone() });
        }
    }
    faults.sort_by(|a, b| (a.kind, &a.need.id, &a.flaw).cmp(&(b.kind, &b.need.id, &b.flaw)));
    faults
}

/// A value that the edit replaced in one part of the need, and left in another, such as the title.
fn old_value_left(edit: &NeedEdit, change: &NeedChange) -> Option<Flaw> {
    let is_unedited = |passage: &Passage| edit.fields.iter().all(|field| field.name != passage.name());
    let values = change.values.iter().filter(|value| value.new.is_some() && !value.old.is_bare_number());
    passages(edit.after).filter(is_unedited).find_map(|passage| {
        let quantities = passage.quantities();
        let left = values.clone().find(|value| {
            let states = |value: &Value| !value.spans_in(&passage.text, &quantities).is_empty();
            states(&value.old) && !value.new.as_ref().is_some_and(states)
        })?;
        Some(Flaw::OldValueLeft { old: left.old.text.clone(), field: passage.name().to_owned() })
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
