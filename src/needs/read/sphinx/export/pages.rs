//! Finds the pages that an export was built from, for the true place of each need.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::Markup;
use crate::needs::read::sphinx::page::nested::{each_need, nested};
use crate::needs::{Name, Need};
use crate::project::sphinx::Project;
use crate::source::{Snapshot, path};

const MYST: Markup = Markup::Myst { colon_fences: true };

/// Points `needs` into their pages, as far as those are there. Gives the folder that holds the pages.
pub fn locate(
    snapshot: &Snapshot,
    projects: &[Project],
    export: &str,
    needs: &mut [Need],
    types: &[Name],
) -> Option<String> {
    let known = super::source_paths::place(snapshot, projects, needs);
    let mut pages: FxHashMap<Arc<str>, Vec<&mut Need>> = FxHashMap::default();
    needs.iter_mut().for_each(|need| pages.entry(need.place.file.clone()).or_default().push(need));
    let folder =
        known.or_else(|| source_folder(snapshot, projects, export, |page| page != export && pages.contains_key(page)));
    let file_of = |page: &str| {
        let own = folder.as_ref().map(|folder| path::join(folder, page));
        let is_absent = !own.as_ref().is_some_and(|file| snapshot.contains(file));
        projects.iter().filter(|_| is_absent).find_map(|project| project.mounted_file(snapshot, page)).or(own)
    };
    let is_type = |name: &str| types.iter().any(|kind| kind == name);
    pages.par_iter_mut().for_each(|(page, needs)| {
        let markup = if path::extension(page) == "md" { MYST } else { Markup::Rst };
        let file: Option<Arc<str>> = file_of(page).filter(|_| **page != *export).map(Arc::from);
        for need in needs.iter_mut() {
            need.nested = nested(&need.content, markup, &is_type);
            need.place.file = file.as_ref().unwrap_or(page).clone();
        }
        if let Some(text) = file.filter(|file| snapshot.contains(file)).and_then(|file| snapshot.text(&file).ok()) {
            align(&markup.prepare(&text), markup, needs, &is_type);
        }
    });
    folder
}

/// The folder below which most of the export's pages are; a project's own, or one near the export, wins a tie.
fn source_folder(
    snapshot: &Snapshot,
    projects: &[Project],
    export: &str,
    is_page: impl Fn(&str) -> bool,
) -> Option<String> {
    let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
    for file in snapshot.files() {
        let splits = file.match_indices('/').map(|(at, _)| (&file[..at], &file[at + 1..])).chain([("", file.as_str())]);
        splits.filter(|(_, page)| is_page(page)).for_each(|(folder, _)| *votes.entry(folder).or_default() += 1);
    }
    let rank = |(folder, count): &(&str, usize)| {
        let shared = folder.bytes().zip(export.bytes()).take_while(|(a, b)| a == b).count();
        (
            *count,
            projects.iter().any(|project| project.source_folder == *folder),
            shared,
            std::cmp::Reverse(folder.len()),
        )
    };
    votes.into_iter().max_by_key(rank).map(|(folder, _)| folder.to_owned())
}

/// Takes the lines from the page, since those of the export may be shifted or stale.
fn align(text: &str, markup: Markup, needs: &mut [&mut Need], is_type: &dyn Fn(&str) -> bool) {
    let mut by_id: FxHashMap<Name, usize> =
        needs.iter().enumerate().map(|(index, need)| (need.id.clone(), index)).collect();
    let by_line: FxHashMap<u32, usize> =
        needs.iter().enumerate().map(|(index, need)| (need.place.line, index)).collect();
    let mut lines = markup::lines(text, 1);
    each_need(markup, markup.body(&mut lines), is_type, 0, &mut |directive| {
        let line = directive.line;
        let parts = directive.parts().ok()?;
        let unnamed = || by_line.get(&line).copied().filter(|index| needs[*index].title == parts.argument);
        if let Some(index) = parts.option("id").map_or_else(unnamed, |id| by_id.remove(id)) {
            let need = &mut needs[index];
            let is_current = need.content.lines().map(str::trim).eq(parts.content.iter().map(|line| line.text));
            need.place.line = line;
            need.content_line = parts.content.first().filter(|_| is_current).map(|first| first.number);
            for field in &mut need.fields {
                field.line =
                    parts.options.iter().find(|option| option.name == field.name.as_str()).map(|option| option.line);
            }
        }
        Some(parts.content)
    });
}
