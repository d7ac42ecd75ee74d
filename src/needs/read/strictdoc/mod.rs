//! StrictDoc: the nodes of `.sdoc` files that have a `UID`.

mod config;
mod parse;

use std::collections::{BTreeMap, BTreeSet};

use config::DocumentRoot;
use parse::SdocFile;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpt::SourceText;
use super::plain::{ParsedFile, PlainFormat};
use super::samples::{Provenance, SearchArea};
use super::{ProjectNeeds, Reading, samples};
use crate::needs::{CitationKind, Name};
use crate::source::search::{Pattern, compile};
use crate::source::{Gap, GapKind, Snapshot, path, text};

pub struct StrictDocReader;

impl PlainFormat for StrictDocReader {
    fn read_listed(&self, side: &Snapshot, today: &Snapshot, area: &SearchArea) -> Reading {
        let roots = DocumentRoot::all(today, area);
        let root_of = |file: &str| path::ancestors(path::parent(file)).find_map(|folder| roots.get(folder));
        let read = |file: &str| {
            let folder = root_of(file).map_or("", |root| &root.folder);
            let mut parsed =
                ParsedFile::read(side, file, area, |text| parse::document(&SourceText::new(file, text), folder));
            if let Some(root) = root_of(file).filter(|root| root.names(file)) {
                parsed.provenance = parsed.provenance.min(root.provenance);
            }
            parsed
        };
        let listed = area.files(side, "sdoc");
        let mut pending: BTreeSet<String> = listed
            .iter()
            .filter(|file| root_of(file).is_none_or(|root| root.takes(file)))
            .map(|file| file.to_string())
            .collect();
        let (mut seen, mut files) = (BTreeSet::new(), Vec::new());
        // A document may take in one that the configuration leaves out.
        while !pending.is_empty() {
            let found: Vec<SdocFile> = pending.par_iter().map(|file| read(file)).collect();
            seen.append(&mut pending);
            let included = found.iter().flat_map(|parsed| &parsed.extra.included);
            pending = included.filter(|file| !seen.contains(*file) && side.contains(file)).cloned().collect();
            files.extend(found);
        }
        let mut by_root: BTreeMap<Option<&str>, Vec<SdocFile>> = BTreeMap::new();
        for parsed in samples::own_files(files) {
            by_root.entry(root_of(&parsed.file).map(|root| root.folder.as_str())).or_default().push(parsed);
        }
        let own_roots = roots
            .values()
            .filter(|root| root.provenance == Provenance::Own || by_root.contains_key(&Some(&root.folder)));
        let mut gaps: Vec<Gap> = own_roots.flat_map(|root| root.gaps.clone()).collect();
        if !by_root.is_empty() || !roots.is_empty() {
            let is_taken = |file: &str| root_of(file).map_or(by_root.contains_key(&None), |root| root.takes(file));
            gaps.extend(markdown_gap(side, area, is_taken));
        }
        Reading { projects: by_root.into_values().map(|files| project(files, side)).collect(), gaps }
    }
}

/// Follows the relations between `files`.
fn project(mut files: Vec<SdocFile>, snapshot: &Snapshot) -> ProjectNeeds {
    let by_mid: FxHashMap<Name, Name> = files.iter_mut().flat_map(|parsed| parsed.extra.mids.drain(..)).collect();
    let anchors: FxHashSet<Name> = files.iter_mut().flat_map(|parsed| parsed.extra.anchors.drain(..)).collect();
    let id_of = |value: &Name| by_mid.get(value).unwrap_or(value).clone();
    let mut positions = FxHashMap::default();
    for (file, parsed) in files.iter_mut().enumerate() {
        for (position, need) in parsed.needs.iter_mut().enumerate() {
            need.links.iter_mut().for_each(|link| link.written = id_of(&link.written));
            positions.entry(need.id.clone()).or_insert((file, position));
        }
        parsed.citations.retain(|cited| !anchors.contains(&cited.target));
        for cited in &mut parsed.citations {
            match &mut cited.kind {
                CitationKind::Source { exists } => *exists = snapshot.exists(&cited.target),
                _ => cited.target = id_of(&cited.target),
            }
        }
    }
    for file in 0..files.len() {
        for (kind, mut child) in std::mem::take(&mut files[file].extra.children) {
            child.target = id_of(&child.target);
            match positions.get(&child.target).zip(child.holder.as_ref()) {
                Some((&(home, position), parent)) => files[home].needs[position].add_link(&kind, parent, None),
                // A link is kept on its dependent end. Without that need, only the line that names it is left.
                None => files[file].citations.push(child),
            }
        }
    }
    ProjectNeeds::of_files("StrictDoc", files)
}

/// Recent releases also read nodes from Markdown.
fn markdown_gap(snapshot: &Snapshot, area: &SearchArea, is_taken: impl Fn(&str) -> bool + Sync) -> Option<Gap> {
    static NODE: Pattern = Pattern::new(|| compile(r"(?m)^#+ .*\n\s*(?:\*\*\w+\*\*:.*\n)*\*\*UID\*\*:"));
    let has_node = |file: &&str| {
        is_taken(file)
            && area.provenance(file) == Provenance::Own
            && snapshot.text(file).is_ok_and(|text| text.contains("**UID**:") && NODE.is_match(&text))
    };
    let files: Vec<&str> = area.files(snapshot, "md markdown").into_par_iter().filter(has_node).collect();
    let message = format!(
        "{}: StrictDoc's Markdown is not read, so needs are missing; convert it with `strictdoc export --formats sdoc`",
        text::some_of(&files, 5)
    );
    (!files.is_empty()).then_some(Gap::Failure(GapKind::UnreadableFile, message))
}
