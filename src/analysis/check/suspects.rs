//! The links whose target was edited after the need or the code that depends on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Inspection;
use crate::code::markers::{Covered, Marker, Scanner};
use crate::code::{SourceFiles, markers};
use crate::impact::need_change::{Assessment, Target};
use crate::impact::need_diff::{FieldEdit, PastEdit};
use crate::needs::{LinkEdge, Name, NeedIndex};
use crate::source::mainline::{Mainline, MainlineStep};

/// Of the files that a commit deleted, this many are tried as the former home of moved code.
const MOST_ORIGINS: usize = 20;

/// The edits of a need that some of its dependents have not seen.
pub struct SuspectEdits<'a> {
    /// Oldest first. There is none if only a stamp tells of the edit.
    pub steps: Vec<&'a MainlineStep>,
    /// What they add up to.
    pub fields: Vec<FieldEdit>,
}

/// The needs and the marked code that have seen the same edits of their target.
type Dependents<'a> = (Vec<LinkEdge>, Vec<(&'a Marker, Arc<Covered>)>);

impl<'a> Inspection<'a> {
    pub(super) fn suspects(&self) -> Result<Vec<(Assessment<'a>, SuspectEdits<'a>)>> {
        let Some(history) = self.history else { return Ok(Default::default()) };
        let (set, config, workspace) = (&self.project.needs, &self.project.analyser.config, &self.project.workspace);
        let is_technical =
            |need: &NeedIndex| !config.links.organisational_types.iter().any(|kind| *kind == set[*need].kind);
        let edited = (0..set.needs.len()).filter(is_technical).map(|need| (need, self.timeline.significant(need)));
        let edited: BTreeMap<NeedIndex, Vec<&PastEdit>> = edited.filter(|(_, edits)| !edits.is_empty()).collect();
        let mut groups: BTreeMap<(NeedIndex, usize), Dependents> = BTreeMap::new();
        let seen = |target: NeedIndex, update: Option<usize>| {
            edited[&target].partition_point(|edit| Some(edit.step) <= update)
        };
        for target in edited.keys().copied() {
            // What lies in another repository has its history there.
            for edge in self
                .index
                .dependents(target)
                .into_iter()
                .filter(|edge| !set[edge.other].is_external && !workspace.is_joined(&set[edge.other].place.file))
            {
                groups.entry((target, seen(target, self.timeline.last_update(edge.other)))).or_default().0.push(edge);
            }
        }
        let marked =
            self.marked().filter(|(marker, _)| !workspace.is_joined(&marker.file)).filter_map(|(marker, covered)| {
                let target = set
                    .with_id(&marker.id)
                    .find(|need| edited.contains_key(need) && set[*need].place.file != marker.file)?;
                Some(TracedCode {
                    marker,
                    covered,
                    target,
                    since: edited[&target][0].step,
                    ids: self.timeline.former_ids(target).chain([&marker.id]).collect(),
                })
            });
        let (marked, past) = (Vec::from_iter(marked), CodeHistory::new(history, self.project.scanner()?));
        let updates: Vec<_> = marked
            .par_chunk_by(|a, b| a.marker.file == b.marker.file)
            .flat_map_iter(|in_file| past.last_updates(in_file))
            .collect();
        for (code, update) in marked.iter().zip(updates) {
            groups
                .entry((code.target, seen(code.target, update)))
                .or_default()
                .1
                .push((code.marker, code.covered.clone()));
        }
        let assess = |((target, seen), (dependents, marked)): ((NeedIndex, usize), Dependents<'a>)| {
            let unseen = &edited[&target][seen..];
            let (subject, fields) = self.timeline.sum(set, target, unseen, config)?;
            if only_adds_links(&subject, &fields) {
                return None;
            }
            let steps = unseen.iter().map(|edit| &history.steps[edit.step]).collect();
            Some((self.index.assess_suspects(subject, &dependents, marked), SuspectEdits { steps, fields }))
        };
        Ok(groups.into_par_iter().filter_map(assess).collect())
    }
}

/// A link that a need gains, or gives another type, asks nothing new of what depends on it.
fn only_adds_links(Target { before, need, .. }: &Target, fields: &[FieldEdit]) -> bool {
    let is_link = |field: &FieldEdit| before.links.iter().chain(&need.links).any(|link| link.kind == field.name);
    fields.iter().all(is_link)
        && before.links.iter().all(|old| need.links.iter().any(|new| new.address() == old.address()))
}

/// Marked code whose target was edited.
struct TracedCode<'a> {
    marker: &'a Marker,
    covered: &'a Arc<Covered>,
    target: NeedIndex,
    /// The step of the target's first edit. What happened to the code before that does not matter.
    since: usize,
    /// All that the target has had.
    ids: Vec<&'a Name>,
}

struct CodeHistory<'a> {
    history: &'a Mainline,
    scanner: &'a Scanner,
    /// For each file, the steps that changed it, oldest first.
    steps: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> CodeHistory<'a> {
    fn new(history: &'a Mainline, scanner: &'a Scanner) -> Self {
        let mut steps: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (position, step) in history.steps.iter().enumerate() {
            step.files().for_each(|file| steps.entry(file).or_default().push(position));
        }
        Self { history, scanner, steps }
    }

    /// For each of `marked`, which lie in one file, the step that made it what it is today.
    /// It goes back through the versions of the file for as long as one of them is still the same there.
    fn last_updates(&self, marked: &[TracedCode]) -> Vec<Option<usize>> {
        let mut updates = vec![None; marked.len()];
        let mut open: Vec<(usize, String)> =
            marked.iter().map(|code| code.covered.scope.meaning(&code.marker.file, &code.ids)).enumerate().collect();
        let (mut file, mut end) = (&*marked[0].marker.file, usize::MAX);
        while let Some(&position) =
            self.steps.get(file).and_then(|steps| steps[..steps.partition_point(|step| *step < end)].last())
        {
            open.retain(|(index, _)| marked[*index].since <= position);
            if open.is_empty() {
                break;
            }
            let step = &self.history.steps[position];
            let kept = |origin: &'a str| {
                let [before, _] = self.history.around(step, |file| file == origin);
                let files = SourceFiles::new(before);
                let found = self.scanner.scan_file(&files, origin).unwrap_or_default();
                let scopes = markers::scopes(&files, &Vec::from_iter(&found));
                let is_kept = |(index, meaning): &&(usize, String)| {
                    let ids = &marked[*index].ids;
                    let is_own = |marker: &Marker| {
                        ids.iter().any(|id| {
                            marker
                                .id
                                .strip_prefix(id.as_str())
                                .is_some_and(|part| part.is_empty() || part.starts_with(['.', '~']))
                        })
                    };
                    found
                        .iter()
                        .zip(&scopes)
                        .any(|(marker, covered)| is_own(marker) && covered.scope.meaning(origin, ids) == *meaning)
                };
                let kept: FxHashSet<usize> = open.iter().filter(is_kept).map(|(index, _)| *index).collect();
                (!kept.is_empty()).then_some((origin, kept))
            };
            let (origin, kept) = step.origins(file).into_iter().take(MOST_ORIGINS).find_map(kept).unwrap_or_default();
            open.extract_if(.., |(index, _)| !kept.contains(index))
                .for_each(|(index, _)| updates[index] = Some(position));
            (file, end) = (origin, position);
        }
        updates
    }
}
