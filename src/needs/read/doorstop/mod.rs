//! Doorstop: each folder with a `.doorstop.yml` is a document, and each file in it one need.

mod item;
mod stamp;

use std::collections::BTreeMap;

use item::ItemFile;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::excerpt::SourceText;
use super::plain::{ParsedFile, PlainFormat};
use super::samples::{Provenance, SearchArea};
use super::{Reading, samples};
use crate::needs::{CitationKind, LinkStamp, Name};
use crate::source::search::{Pattern, compile, lists};
use crate::source::{Gap, GapKind, Snapshot, data, path};

const CONFIGURATION: &str = ".doorstop.yml";

pub struct DoorstopReader;

#[derive(Default)]
struct ItemFolder {
    prefix: String,
    parent: String,
    is_markdown: bool,
    is_skipped: bool,
    /// The further attributes that its stamps cover.
    reviewed: Vec<String>,
    provenance: Provenance,
    gap: Option<Gap>,
}

impl PlainFormat for DoorstopReader {
    fn read_listed(&self, side: &Snapshot, today: &Snapshot, area: &SearchArea) -> Reading {
        let folders = folders(side, today, area);
        if folders.is_empty() {
            return Reading::default();
        }
        let read = |file: &str| {
            let folder = path::ancestors(path::parent(file)).find_map(|folder| folders.get(folder))?;
            let suffixes = if folder.is_markdown { "md" } else { "yml yaml" };
            uid_key(path::stem(file))
                .filter(|_| !folder.is_skipped && lists(suffixes, &path::extension(file).to_lowercase()))?;
            let parsed = ParsedFile::read(side, file, area, |text| item::read(&SourceText::new(file, text), folder));
            Some(ItemFile { provenance: folder.provenance, ..parsed })
        };
        let mut files = samples::own_files(area.files(side, "yml yaml md").into_par_iter().filter_map(read).collect());
        follow_links(&mut files, side);
        let own = folders.into_values().filter(|folder| folder.provenance == Provenance::Own && !folder.is_skipped);
        Reading { gaps: own.filter_map(|folder| folder.gap).collect(), ..Reading::of_files("Doorstop", files) }
    }
}

/// The documents by their folders.
fn folders<'s>(side: &'s Snapshot, today: &'s Snapshot, area: &SearchArea) -> BTreeMap<&'s str, ItemFolder> {
    let mut homes = BTreeMap::new();
    for snapshot in [today, side] {
        let files = snapshot.files().iter().filter(|file| path::file_name(file) == CONFIGURATION && area.covers(file));
        homes.extend(files.map(|file| (file.as_str(), snapshot)));
    }
    let mut folders: BTreeMap<&str, ItemFolder> = homes
        .into_iter()
        .map(|(file, snapshot)| (path::parent(file), ItemFolder::read(snapshot, file, area)))
        .collect();
    // A document below one of the project's own belongs to its tree, wherever it lies.
    loop {
        let own = folders.values().filter(|folder| folder.provenance == Provenance::Own && !folder.is_skipped);
        let own: Vec<String> = own.map(|folder| folder.prefix.to_lowercase()).collect();
        let is_child = |folder: &&mut ItemFolder| {
            folder.provenance == Provenance::Supplement
                && own.contains(&folder.parent.to_lowercase())
                && !own.contains(&folder.prefix.to_lowercase())
        };
        let Some(child) = folders.values_mut().find(is_child) else { return folders };
        child.provenance = Provenance::Own;
    }
}

impl ItemFolder {
    fn read(snapshot: &Snapshot, file: &str, area: &SearchArea) -> Self {
        let has = |folder: &str, name: &str| snapshot.exists(&path::join(folder, name));
        let is_skipped = has(path::parent(file), ".doorstop.skip")
            || path::ancestors(path::parent(file)).any(|folder| has(folder, ".doorstop.skip-all"));
        let invalid = |cause| {
            Gap::Failure(GapKind::InvalidConfiguration, format!("{file}: not valid YAML ({cause}); correct it"))
        };
        let table = snapshot
            .text(file)
            .map_err(|error| Gap::unreadable(&error))
            .and_then(|text| data::parse(file, &text).map_err(invalid));
        let (gap, table) = (table.as_ref().err().cloned(), table.unwrap_or_default());
        let setting = |key| table.at(&["settings", key]).as_str();
        let mut reviewed: Vec<String> = table.at(&["attributes", "reviewed"]).texts().map(str::to_owned).collect();
        reviewed.sort();
        reviewed.dedup();
        Self {
            prefix: setting("prefix").unwrap_or("REQ").trim().to_owned(),
            parent: setting("parent").unwrap_or_default().trim().to_owned(),
            is_markdown: setting("itemformat") == Some("markdown"),
            is_skipped,
            reviewed,
            provenance: area.provenance(file),
            gap,
        }
    }
}

/// What two spellings of a UID have in common, as `SYS2` and `sys-002` do. `None` for a name that is no UID.
fn uid_key(uid: &str) -> Option<String> {
    static UID: Pattern = Pattern::new(|| compile(r"^(?:([\w.-]+)[-_.](\w+)|([\w.-]*\D)(\d+))"));
    let (_, [prefix, name]) = UID.captures(uid)?.extract();
    let name = name.parse::<u64>().map_or_else(|_| name.to_owned(), |number| number.to_string());
    Some(format!("{} {name}", prefix.trim_end_matches(['-', '_', '.']).to_lowercase()))
}

/// Spells each link as its target does, and holds its stamp against that target.
fn follow_links(files: &mut [ItemFile], snapshot: &Snapshot) {
    let target = |parsed: &ItemFile| {
        let id = &parsed.needs.first()?.id;
        Some((uid_key(id)?, (id.clone(), parsed.extra.stamp.clone())))
    };
    let targets: FxHashMap<String, (Name, Option<String>)> = files.iter().rev().filter_map(target).collect();
    for ParsedFile { needs, citations, extra, .. } in files {
        let Some(need) = needs.first_mut() else { continue };
        for (link, stamp) in need.links.iter_mut().zip(&extra.link_stamps) {
            let Some((id, current)) = uid_key(&link.written).and_then(|key| targets.get(&key)) else { continue };
            link.written = id.clone();
            need.stamps.extend(
                stamp
                    .as_ref()
                    .zip(current.as_ref())
                    .map(|(stamp, current)| LinkStamp { target: id.clone(), holds: stamp == current }),
            );
        }
        citations
            .iter_mut()
            .for_each(|cited| cited.kind = CitationKind::Source { exists: snapshot.exists(&cited.target) });
    }
}
