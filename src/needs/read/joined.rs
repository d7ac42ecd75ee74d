//! Adds the needs of other checkouts and of exports to those of the workspace.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ProjectNeeds, Reading, siblings};
use crate::needs::{CitationKind, Location, Name, Need, NeedSet};
use crate::source::search::{Pattern, compile, matches};
use crate::source::{Gap, path};

/// One set for each side, from its own needs and those that join them.
pub fn joined<const N: usize>(sides: [(NeedSet, Vec<Reading>); N]) -> [NeedSet; N] {
    // A copy gives way to its original, which is the same on both sides. That must not hide an edit of the copy.
    let is_in = |set: &NeedSet, need: &Need| set.with_id(&need.id).any(|twin| is_same(&set[twin], need));
    let copies = sides.iter().flat_map(|(set, _)| &set.needs).filter(|need| siblings::is_taken_in(need));
    let edited: FxHashSet<Name> =
        copies.filter(|need| !sides.iter().all(|(set, _)| is_in(set, need))).map(|need| need.id.clone()).collect();
    sides.map(|(set, mut readings)| {
        for summary in readings.iter_mut().flat_map(|reading| &mut reading.projects).map(|project| &mut project.summary)
        {
            if set.projects.iter().any(|own| own.name == summary.name) {
                summary.name = summary.source_folder.clone().unwrap_or(summary.data_source.clone());
            }
        }
        readings.insert(0, Reading::of(set));
        siblings::unite_without(readings, |need| siblings::is_taken_in(need) && !edited.contains(&need.id))
    })
}

fn is_same(one: &Need, other: &Need) -> bool {
    let said = |need: &Need| Need { project: 0, place: Location::default(), ..need.clone() };
    said(one) == said(other)
}

impl Reading {
    /// The projects of `set`, apart again.
    pub fn of(set: NeedSet) -> Self {
        let mut projects: Vec<ProjectNeeds> =
            set.projects.into_iter().map(|summary| ProjectNeeds { summary, ..ProjectNeeds::default() }).collect();
        set.needs.into_iter().for_each(|need| projects[need.project].needs.push(need));
        set.citations.into_iter().for_each(|citation| projects[citation.project].citations.push(citation));
        if let Some(first) = projects.first_mut() {
            first.duplicates = set.duplicates;
        }
        Self { projects, gaps: set.gaps }
    }

    /// One that found nothing but `gap`.
    pub fn failed(gap: Gap) -> Self {
        Self { projects: Vec::new(), gaps: vec![gap] }
    }

    /// That of a checkout, as seen from a workspace for which it lies at `folder`.
    pub fn moved_to(mut self, folder: &str) -> Self {
        let moved = |file: &mut Arc<str>| *file = path::join(folder, file).into();
        for ProjectNeeds { summary, needs, citations, duplicates, .. } in &mut self.projects {
            summary.source_folder = summary.source_folder.as_ref().map(|pages| path::join(folder, pages));
            for Need { place, shown, code, .. } in needs {
                code.iter_mut().filter_map(|tie| tie.file.as_mut()).for_each(moved);
                shown.iter_mut().flat_map(|(_, text)| text.files_mut()).chain([&mut place.file]).for_each(moved);
            }
            citations.retain(|citation| !matches!(citation.kind, CitationKind::Source { .. }));
            citations
                .iter_mut()
                .for_each(|citation| citation.evidence.file = path::join(folder, &citation.evidence.file));
            duplicates
                .iter_mut()
                .flat_map(|twice| [&mut twice.kept, &mut twice.dropped])
                .for_each(|place| moved(&mut place.file));
        }
        self.gaps = self.gaps.into_iter().map(|gap| Gap::InCheckout(folder.to_owned(), gap.into())).collect();
        self
    }

    /// That of another repository's export. Its needs are placed in `text`, as a page here with the same name is not theirs.
    pub(super) fn kept_in(mut self, name: &str, text: &str) -> Self {
        static ID: Pattern = Pattern::new(|| compile(r#""id"\s*:\s*"([^"]+)""#));
        let lines: FxHashMap<&str, u32> =
            matches(&ID, text).map(|(line, found)| (found.extract::<1>().1[0], line)).collect();
        let file = Arc::<str>::from(name);
        for project in &mut self.projects {
            (project.summary.source_folder, project.summary.has_codelinks) = (None, false);
            for need in &mut project.needs {
                need.place = Location { file: file.clone(), line: lines.get(need.id.as_str()).copied().unwrap_or(1) };
                need.content_line = None;
                need.fields.iter_mut().for_each(|field| field.line = None);
            }
        }
        self
    }
}
