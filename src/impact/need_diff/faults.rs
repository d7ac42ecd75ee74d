//! Faults that a branch brings in: dead links, stale pins, half-made edits, lowered safety levels.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{EditKind, NeedEdit, NeedEdits};
use crate::code::markers::{Marker, Markers};
use crate::impact::need_change::passage::{Passage, passages};
use crate::impact::need_change::{Action, NeedChange, Target};
use crate::impact::safety;
use crate::impact::safety::Lowering;
use crate::needs::{Citation, CitationKind, DeadLink, Duplicate, Field, Link, LinkGraph, Name, Need, NeedSet, id_head};
use crate::project::Config;
use crate::source::{Gap, GapKind, text};
use crate::syntax::value::Value;

/// The field that the readers give the revision of a need, whatever the settings say of sphinx-needs.
const VERSION: &str = "version";

/// What is wrong with a need, worst first. The name of the variant is the ID of its rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(FaultKind),
    derive(PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray, strum::EnumMessage),
    strum(serialize_all = "kebab-case")
)]
pub enum Flaw {
    /// `ASIL_B` to `QM`, `D` to `B(D)`, `DAL A` to `DAL C`, or the last safety tag or field dropped. It always
    /// escalates.
    SafetyLowered(Lowering),
    /// A link to a need or part that does not exist. One that may lead into an unread external project is a gap.
    DeadLink { target: Name, link: Name },
    /// A new role or directive names an ID that does not exist.
    DeadReference,
    /// A directive or a need refers to a path that the branch renamed or deleted.
    StalePath,
    /// A link or marker is pinned to a version, as in `ID[version==2]`, and the need has another.
    StalePin { pin: Name, version: String, is_marker: bool },
    /// An ID that is defined twice.
    DuplicateId { file: String, line: u32 },
    /// In `check`, a marker names no need. Three or more IDs with a prefix that no need has are a gap instead.
    UnknownMarker,
    /// A need changes a value in one part, and keeps it in another, such as its title.
    OldValueLeft { old: String, field: String },
    /// A significant edit of a need that has a version other than 0 and keeps it.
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
            Self::DeadLink
            | Self::DeadReference
            | Self::StalePath
            | Self::StalePin
            | Self::DuplicateId
            | Self::UnknownMarker => Action::MustUpdate,
            Self::SafetyLowered | Self::OldValueLeft | Self::NoVersionBump => Action::Review,
        }
    }
}

/// Something that is wrong in one need, or on one line of a page.
pub struct Fault<'a> {
    pub kind: FaultKind,
    /// The need, or what the line names.
    pub id: &'a str,
    pub file: &'a str,
    pub line: u32,
    pub flaw: Flaw,
}

impl<'a> Fault<'a> {
    fn of(need: &'a Need, flaw: Flaw) -> Self {
        Self { kind: (&flaw).into(), id: &need.id, file: &need.place.file, line: need.place.line, flaw }
    }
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
    // A link into a repository that is absent is a gap, unless its target was here before.
    let lost = new_graph.links_abroad.iter().filter(|dead| old.target_of(&dead.link, new[dead.from].project).is_some());
    let was_dead: FxHashSet<_> =
        old_graph.dead_links.iter().map(|dead| (edits.positions[dead.from], dead.link.address())).collect();
    let dead =
        new_graph.dead_links.iter().chain(lost).filter(|dead| !was_dead.contains(&(dead.from, dead.link.address())));
    let was_stale: FxHashSet<_> =
        stale_pins(old, version_field).map(|(from, link, _)| (edits.positions[from], &link.written)).collect();
    let stale = stale_pins(new, version_field).filter(|(from, link, _)| !was_stale.contains(&(*from, &link.written)));
    let was_duplicate: FxHashSet<_> = old.duplicates.iter().map(|duplicate| &duplicate.id).collect();
    let mut faults =
        in_links(new, dead, stale, new.duplicates.iter().filter(|duplicate| !was_duplicate.contains(&duplicate.id)));
    let mut add = |need: &'a Need, flaw: Flaw| faults.push(Fault::of(need, flaw));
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
    // What names a need that the branch removed is an item of that removal.
    let was_broken: FxHashSet<&str> = broken_citations(old).map(|fault| fault.id).collect();
    // A file that was never there may be one that a build makes, which is a gap.
    let was_there: FxHashSet<&str> = old
        .citations
        .iter()
        .filter(|cited| cited.kind == CitationKind::Source { exists: true })
        .map(|cited| cited.target.as_str())
        .collect();
    faults.extend(broken_citations(new).filter(|fault| match fault.kind {
        FaultKind::StalePath => was_there.contains(fault.id),
        _ => !was_broken.contains(fault.id) && !old.has_id(fault.id),
    }));
    faults.sort_by(|a, b| (a.kind, a.id, &a.flaw).cmp(&(b.kind, b.id, &b.flaw)));
    faults
}

/// The markers for the IDs of another system: several that start alike, and like no need. While a submodule is absent,
/// any unknown ID may be one of its needs.
pub fn foreign_markers<'a>(set: &NeedSet, markers: &'a Markers) -> Vec<&'a Marker> {
    const FEWEST_IDS: usize = 3;
    let unknown = markers.list.iter().filter(|marker| !set.has_id(&marker.id));
    if set.gaps.iter().any(|gap| gap.kind() == GapKind::Submodule) {
        return unknown.collect();
    }
    fn head(id: &str) -> Option<&str> {
        id_head(id.split_inclusive('.').next()?).or(id.split_once('.').map(|(package, _)| package))
    }
    let own: FxHashSet<&str> = set.needs.iter().filter_map(|need| head(&need.id)).collect();
    let mut by_head: BTreeMap<&str, Vec<&Marker>> = BTreeMap::new();
    for marker in unknown {
        head(&marker.id)
            .filter(|head| !own.contains(head))
            .into_iter()
            .for_each(|head| by_head.entry(head).or_default().push(marker));
    }
    by_head
        .into_values()
        .filter(|markers| text::sorted(markers.iter().map(|marker| &marker.id)).len() >= FEWEST_IDS)
        .flatten()
        .collect()
}

/// All that is wrong in `set` and in the `markers` for it, whenever it came about. Worst first.
pub fn standing_faults<'a>(
    set: &'a NeedSet,
    graph: &LinkGraph,
    markers: &'a Markers,
    config: &Config,
) -> Vec<Fault<'a>> {
    let mut faults =
        in_links(set, graph.dead_links.iter(), stale_pins(set, &config.diff.version_field), set.duplicates.iter());
    faults.extend(broken_citations(set).filter(|fault| fault.kind == FaultKind::DeadReference));
    faults.extend(markers.list.iter().filter_map(|marker| stale_marker(set, marker)));
    let may_be_unread = |id: &str| set.projects.iter().any(|project| project.may_have_unread(id));
    let foreign: FxHashSet<&Name> = foreign_markers(set, markers).into_iter().map(|marker| &marker.id).collect();
    let strays = markers
        .list
        .iter()
        .filter(|marker| !set.has_id(&marker.id) && !foreign.contains(&marker.id) && !may_be_unread(&marker.id));
    faults.extend(strays.map(|marker| Fault {
        kind: FaultKind::UnknownMarker,
        id: &marker.id,
        file: &marker.file,
        line: marker.line,
        flaw: Flaw::UnknownMarker,
    }));
    faults.sort_by(|a, b| (a.kind, a.id, &a.flaw).cmp(&(b.kind, b.id, &b.flaw)));
    faults
}

/// The fault of a marker that is pinned to another version than its need has.
pub fn stale_marker<'a>(set: &NeedSet, marker: &'a Marker) -> Option<Fault<'a>> {
    let pinned = marker.revision?;
    let version = set[set.with_id(&marker.id).next()?].field(VERSION)?.text();
    let flaw = (version.parse() != Ok(pinned)).then(|| Flaw::StalePin {
        pin: pinned.to_string().into(),
        version,
        is_marker: true,
    })?;
    Some(Fault { kind: FaultKind::StalePin, id: &marker.id, file: &marker.file, line: marker.line, flaw })
}

fn in_links<'a, 'b>(
    set: &'a NeedSet,
    dead: impl Iterator<Item = &'b DeadLink>,
    stale: impl Iterator<Item = (usize, &'b Link, String)>,
    duplicates: impl Iterator<Item = &'b Duplicate>,
) -> Vec<Fault<'a>> {
    let dead = dead.map(|DeadLink { from, link }| {
        (*from, Flaw::DeadLink { target: link.address().into(), link: link.kind.clone() })
    });
    let stale = stale
        .map(|(from, link, version)| (from, Flaw::StalePin { pin: link.written.clone(), version, is_marker: false }));
    let duplicates = duplicates.filter_map(|Duplicate { id, dropped, .. }| {
        Some((set.with_id(id).next()?, Flaw::DuplicateId { file: dropped.file.to_string(), line: dropped.line }))
    });
    dead.chain(stale).chain(duplicates).map(|(need, flaw)| Fault::of(&set[need], flaw)).collect()
}

/// The lines that name a need, a file or a folder that is not there.
fn broken_citations(set: &NeedSet) -> impl Iterator<Item = Fault<'_>> {
    set.citations.iter().filter_map(|Citation { kind, target, part, project, evidence, .. }| {
        let whole = || set.resolve(&format!("{target}.{}", part.as_ref()?), *project);
        // Where some needs are unknown, so is whether this one is among them.
        let may_be_unread = || set.projects[*project].may_have_unread(target) || set.gaps.iter().any(may_hide_needs);
        let flaw = match kind {
            CitationKind::Source { exists: false } => Flaw::StalePath,
            CitationKind::Reference if set.resolve(target, *project).or_else(whole).is_none() && !may_be_unread() => {
                Flaw::DeadReference
            }
            _ => return None,
        };
        Some(Fault { kind: (&flaw).into(), id: target, file: &evidence.file, line: evidence.line, flaw })
    })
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
        let (field, pinned) = link
            .condition()?
            .split(" and ")
            .filter_map(|part| part.split_once("=="))
            .find(|(name, _)| [version_field, VERSION].contains(&name.trim()))?;
        let pinned = pinned.trim().trim_matches(['"', '\'']);
        let version = set[set.target_of(link, need.project)?].field(field.trim())?.text();
        (version != pinned && !pinned.contains(' ')).then_some((from, link, version))
    })
}

fn may_hide_needs(gap: &Gap) -> bool {
    use GapKind::*;
    matches!(
        gap.kind(),
        GeneratedNeeds
            | RemoteNeeds
            | Template
            | UnclaimedPage
            | UnknownDirective
            | UnknownType
            | MissingModule
            | Submodule
    )
}
