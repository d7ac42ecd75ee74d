//! ReqIF, the format in which DOORS, Polarion and their like exchange requirements.

mod archive;
mod objects;
mod xml;

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::excerpt::SourceText;
use super::plain::{ParsedFile, PlainFormat};
use super::samples::SearchArea;
use super::{Reading, samples};
use crate::needs::{Name, Need};
use crate::project::settings::projects::ReqIfNames;
use crate::source::{Gap, GapKind, Snapshot, path, text};

pub struct ReqIfReader;

/// What joins the needs of one file to those of others.
#[derive(Default)]
struct Delivery {
    /// It sorts by time.
    created: String,
    /// One for each need.
    keys: Vec<ObjectKeys>,
    /// Each link type with the `IDENTIFIER`s of its source and its target.
    relations: Vec<(String, [Name; 2])>,
}

struct ObjectKeys {
    identifier: Name,
    module: Name,
}

impl PlainFormat for ReqIfReader {
    fn read_listed(&self, side: &Snapshot, _: &Snapshot, area: &SearchArea) -> Reading {
        let read = |file: &str| {
            let unreadable = |error| vec![ParsedFile { file: file.to_owned(), ..ParsedFile::unreadable(&error) }];
            let mut files =
                side.large_bytes(file).map_or_else(unreadable, |bytes| parse(file, bytes, &area.settings.reqif));
            files.iter_mut().for_each(|parsed| parsed.provenance = area.provenance(file));
            files
        };
        joined(samples::own_files(area.files(side, "reqif reqifz").into_par_iter().flat_map_iter(read).collect()))
    }
}

/// Whether a file is one of ours, and so no needs.json. A pipe has only its `bytes` to tell by.
pub fn is_delivery(name: &str, bytes: &[u8]) -> bool {
    path::extension(name).to_lowercase().starts_with("reqif")
        || archive::is_archive(bytes)
        || bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'<')
}

/// Reads files that the user named, each given as its name and its bytes. One that is malformed is an error.
pub fn read_named(files: Vec<(String, Vec<u8>)>, names: &ReqIfNames) -> Result<Reading> {
    let files: Vec<_> = files.into_par_iter().flat_map_iter(|(name, bytes)| parse(&name, bytes, names)).collect();
    if let Some(error) =
        files.iter().flat_map(|parsed| &parsed.gaps).filter(|gap| gap.hides_a_file()).find_map(Gap::failure)
    {
        bail!("{error}");
    }
    Ok(joined(files))
}

/// A file in an archive has the path that it would have if the archive were a folder.
fn parse(file: &str, bytes: Vec<u8>, names: &ReqIfNames) -> Vec<ParsedFile<Delivery>> {
    let texts = if archive::is_archive(&bytes) {
        archive::members(&bytes)
            .map(|members| members.into_iter().map(|(name, text)| (format!("{file}/{name}"), text)).collect())
    } else {
        text::decode(bytes)
            .map(|text| vec![(file.to_owned(), text)])
            .ok_or_else(|| anyhow::anyhow!("it is neither XML nor a zip"))
    };
    let one = |(file, text): (String, String)| {
        let (content, fault) = xml::parse(&SourceText::new(&file, &text));
        let mut parsed = objects::needs(&file, content, names);
        parsed.gaps.extend(fault);
        parsed
    };
    texts.map_or_else(
        |error| {
            let gap = Gap::Failure(
                GapKind::UnreadableFile,
                format!("{file}: cannot be read ({error:#}); export it again, or unpack it"),
            );
            vec![ParsedFile { file: file.to_owned(), gaps: vec![gap], ..ParsedFile::default() }]
        },
        |texts: Vec<_>| texts.into_par_iter().map(one).collect(),
    )
}

fn joined(mut files: Vec<ParsedFile<Delivery>>) -> Reading {
    drop_superseded(&mut files);
    tell_ids_apart(&mut files);
    let mut objects: FxHashMap<Name, (usize, usize)> = FxHashMap::default();
    for (file, parsed) in files.iter().enumerate().rev() {
        objects.extend(
            parsed.extra.keys.iter().enumerate().map(|(position, keys)| (keys.identifier.clone(), (file, position))),
        );
    }
    for file in 0..files.len() {
        let mut loose = Vec::new();
        for (kind, [source, target]) in std::mem::take(&mut files[file].extra.relations) {
            let target =
                objects.get(&target).map_or(target, |&(file, position)| files[file].needs[position].id.clone());
            match objects.get(&source) {
                Some(&(home, position)) if !target.is_empty() => {
                    files[home].needs[position].add_link(&kind, &target, None)
                }
                _ => loose.push(format!("{source} to {target}")),
            }
        }
        if !loose.is_empty() {
            let (name, some) = (&files[file].file, text::some_of(&loose, 3));
            let message = format!(
                "{name}: relations start at objects that were not exported ({some}); ask for an export that has them"
            );
            files[file].gaps.push(Gap::Failure(GapKind::DeadLink, message));
        }
    }
    Reading::of_files("ReqIF", files)
}

/// Deliveries are often kept side by side. One gives way to a later one that has most of its objects.
fn drop_superseded(files: &mut [ParsedFile<Delivery>]) {
    // Some tools give new `IDENTIFIER`s with each export.
    let names = |(need, keys): (&Need, &ObjectKeys)| {
        [Some(keys.identifier.to_string()), (!keys.module.is_empty()).then(|| format!("{}/{}", keys.module, need.id))]
    };
    let mut order: Vec<usize> = (0..files.len()).collect();
    order.sort_by_key(|file| std::cmp::Reverse((&files[*file].extra.created, &files[*file].file)));
    let mut later: FxHashMap<String, String> = FxHashMap::default();
    for file in order {
        let parsed = &mut files[file];
        let objects: Vec<_> = parsed.needs.iter().zip(&parsed.extra.keys).map(names).collect();
        let repeated: Vec<&String> =
            objects.iter().filter_map(|names| names.iter().flatten().find_map(|name| later.get(name))).collect();
        if repeated.len() * 2 > objects.len() {
            let message = format!(
                "{}: not read, since {} is a later export of it; remove it, or list it in `exclude` under [projects] in knockon.toml",
                parsed.file, repeated[0]
            );
            (parsed.needs, parsed.extra, parsed.gaps) =
                (Vec::new(), Delivery::default(), vec![Gap::Failure(GapKind::DuplicateId, message)]);
        } else {
            later.extend(objects.into_iter().flatten().flatten().map(|name| (name, parsed.file.clone())));
        }
    }
}

/// DOORS numbers the objects of each module from 1. Those that share an ID are called `module/ID`, or else `file/ID`,
/// or else by their `IDENTIFIER`.
fn tell_ids_apart(files: &mut [ParsedFile<Delivery>]) {
    let spellings = |file: &str, need: &Need, keys: &ObjectKeys| {
        let below = |name: &str| {
            if name.is_empty() {
                need.id.clone()
            } else {
                format!("{}/{}", Vec::from_iter(name.split_whitespace()).join("_"), need.id).into()
            }
        };
        [need.id.clone(), below(&keys.module), below(path::stem(file))]
    };
    // For each spelling the one object that has it, or `None` if several do.
    let mut holders: [FxHashMap<Name, Option<Name>>; 3] = Default::default();
    for parsed in files.iter() {
        for (need, keys) in parsed.needs.iter().zip(&parsed.extra.keys) {
            for (holders, spelling) in holders.iter_mut().zip(spellings(&parsed.file, need, keys)) {
                holders
                    .entry(spelling)
                    .or_insert_with(|| Some(keys.identifier.clone()))
                    .take_if(|holder| *holder != keys.identifier);
            }
        }
    }
    for parsed in files {
        for (need, keys) in parsed.needs.iter_mut().zip(&parsed.extra.keys) {
            let mut spellings = spellings(&parsed.file, need, keys).into_iter().zip(&holders);
            need.id = spellings
                .find(|(spelling, holders)| holders[spelling].is_some())
                .map_or(keys.identifier.clone(), |(id, _)| id);
        }
    }
}
