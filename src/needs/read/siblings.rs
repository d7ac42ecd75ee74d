//! Puts the projects of a workspace into one set.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ProjectNeeds, Reading};
use crate::needs::{Need, NeedSet};
use crate::source::Gap;

/// One set for the projects of all `readings`, in their order.
pub fn unite(readings: Vec<Reading>) -> NeedSet {
    unite_without(readings, |need| need.is_external)
}

/// Whether `need` is external or imported, so that another repository may have its original.
pub fn is_taken_in(need: &Need) -> bool {
    need.is_external || need.place.file.ends_with(".json")
}

/// The same, without each need that `may_be_copy` and whose original is there.
pub fn unite_without(readings: Vec<Reading>, may_be_copy: impl Fn(&Need) -> bool) -> NeedSet {
    let (mut projects, mut gaps) = (Vec::new(), Vec::new());
    for reading in readings {
        projects.extend(reading.projects);
        gaps.extend(reading.gaps);
    }
    if projects.len() > 1 {
        drop_copies(&mut projects, may_be_copy);
        tell_apart(&mut projects);
    }
    let (mut summaries, mut needs, mut citations, mut duplicates) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, mut project) in projects.into_iter().enumerate() {
        if index == 0 {
            needs = project.needs;
        } else {
            needs.extend(project.needs.into_iter().map(|need| Need { project: index, ..need }));
        }
        project.citations.iter_mut().for_each(|citation| citation.project = index);
        summaries.push(project.summary);
        citations.extend(project.citations);
        duplicates.extend(project.duplicates);
        gaps.extend(project.gaps);
    }
    Gap::sort(&mut gaps);
    let mut set = NeedSet::new(summaries, needs);
    (set.citations, set.duplicates, set.gaps) = (citations, duplicates, gaps);
    set
}

/// Removes each copy of a need that a sibling defines, so that links lead to the need which can be edited.
/// The copy may be stale, so a title or a document in common is enough.
fn drop_copies(projects: &mut [ProjectNeeds], may_be_copy: impl Fn(&Need) -> bool) {
    let mut originals: FxHashMap<&str, Vec<(usize, &Need)>> = FxHashMap::default();
    for (index, project) in projects.iter().enumerate() {
        for need in project.needs.iter().filter(|need| !need.is_external) {
            originals.entry(&need.id).or_default().push((index, need));
        }
    }
    let copies_in = |(index, project): (usize, &ProjectNeeds)| {
        let is_copy = |copy: &Need| {
            let mut found = project.summary.original_ids(&copy.id).filter_map(|id| originals.get(id)).flatten();
            // Of two that were both taken in from exports, the first stays.
            let ranks_higher = |owner: usize, need: &Need| copy.is_external || !is_taken_in(need) || owner < index;
            found.any(|(owner, need)| {
                *owner != index
                    && ranks_higher(*owner, need)
                    && (need.title == copy.title || need.docname == copy.docname)
            })
        };
        project.needs.iter().map(|need| may_be_copy(need) && is_copy(need)).collect::<Vec<bool>>()
    };
    let copies: Vec<_> = projects.iter().enumerate().map(copies_in).collect();
    for (project, copies) in projects.iter_mut().zip(copies) {
        let mut copies = copies.into_iter();
        project.needs.retain(|_| copies.next() == Some(false));
    }
}

/// Projects with one name are called by their folders instead.
fn tell_apart(projects: &mut [ProjectNeeds]) {
    let names: Vec<String> = projects.iter().map(|project| project.summary.name.clone()).collect();
    let mut taken = FxHashSet::default();
    for (index, summary) in projects.iter_mut().map(|project| &mut project.summary).enumerate() {
        if names.iter().filter(|name| **name == summary.name).count() > 1 {
            summary.name =
                summary.source_folder.clone().filter(|folder| !folder.is_empty()).unwrap_or(summary.name.clone());
        }
        if !taken.insert(summary.name.clone()) {
            summary.name = format!("{} {}", summary.name, index + 1);
        }
    }
}
