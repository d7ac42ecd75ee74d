//! An export of ubc names no documents. With `--source-maps` it has each need's path on the exporting machine.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::needs::{Location, Need};
use crate::project::sphinx::Project;
use crate::source::{Snapshot, path};

pub const KEY: &str = "__source__";
/// So many needs of a page are looked for in a file, to tell that it is that page.
const SAMPLE: usize = 5;

/// Gives each need whose path ends in a page of the workspace that page, as a path from the folder that is returned.
pub fn place(snapshot: &Snapshot, projects: &[Project], needs: &mut [Need]) -> Option<String> {
    let mut pages: BTreeMap<String, Vec<&mut Need>> = BTreeMap::new();
    for need in needs {
        let Some(source) = need.fields.extract_if(.., |field| field.name == KEY).next() else { continue };
        if let Some(file) = source.value["path"].as_str().filter(|_| need.docname.is_none() && !need.is_external) {
            pages.entry(path::join("", file)).or_default().push(need);
        }
    }
    // One folder of that machine is one folder here. Another checkout may have pages of the same names.
    let tops: BTreeSet<&str> =
        projects.iter().flat_map(|project| path::ancestors(&project.source_folder)).chain([""]).collect();
    let mut votes: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for (page, needs) in &pages {
        let starts = page.match_indices('/').map(|(at, _)| at + 1).chain([0]);
        for (start, top) in starts.flat_map(|start| tops.iter().map(move |top| (start, *top))) {
            let file = path::join(top, &page[start..]);
            let Some(text) = snapshot.contains(&file).then(|| snapshot.text(&file).ok()).flatten() else { continue };
            let stands_there = |need: &&mut Need| {
                text.contains(need.id.as_str()) || !need.title.is_empty() && text.contains(&need.title)
            };
            if needs.iter().take(SAMPLE).any(stands_there) {
                *votes.entry((&page[..start], top)).or_default() += needs.len();
            }
        }
    }
    let ((there, here), _) = votes.into_iter().max_by_key(|((there, _), count)| (*count, Reverse(there.len())))?;
    let there = there.to_owned();
    let file_of =
        |page: &str| Some(path::join(here, page.strip_prefix(&there)?)).filter(|file| snapshot.contains(file));
    let found: Vec<_> = pages.into_iter().filter_map(|(page, needs)| Some((file_of(&page)?, needs))).collect();
    let folders = projects.iter().map(|project| project.source_folder.as_str());
    let holding = folders.filter(|folder| found.iter().all(|(file, _)| path::below(folder, file).is_some()));
    let folder = holding.max_by_key(|folder| folder.len()).unwrap_or_default();
    for (file, needs) in found {
        let page = path::below(folder, &file).unwrap_or(&file);
        for need in needs {
            need.docname = Some(path::join(path::parent(page), path::stem(page)).into());
            need.place = Location { file: page.into(), line: 1 };
        }
    }
    Some(folder.to_owned())
}
