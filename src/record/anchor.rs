//! Finds signed code again after lines have shifted or files have moved, and tells it from its lookalikes.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{fingerprint_v1, fingerprint_v2};
use crate::code::markers::{Covered, MarkedScope, Marker, Markers};
use crate::code::{SourceFiles, markers};
use crate::impact::need_change::code_place;
use crate::needs::NeedIndex;
use crate::source::text;
use crate::syntax::SourceFile;

/// A line that more files have is not followed to another file.
const MOST_LOOKALIKES: usize = 20;

/// One thing that can be signed off, in one state of the project.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Signable {
    Need(NeedIndex),
    /// Marked code, by its first line and its length.
    Scope(Arc<str>, u32, usize),
    Line(Arc<str>, u32),
}

impl Signable {
    pub fn scope(file: &Arc<str>, scope: &MarkedScope) -> Self {
        Self::Scope(file.clone(), scope.text.first().map_or(0, |line| line.number), scope.text.len())
    }
}

/// What a sign-off stores about marked code or a line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeAnchor {
    file: String,
    line: u32,
    /// A hash of what it is called, which an edit leaves as it is.
    key: String,
    /// Which of how many with that key in the file it is.
    position: [usize; 2],
    pub hash: String,
    /// The files in which something else read the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lookalikes: Vec<String>,
    /// The text of a line, by which it is found in another file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// Marked code or a line, as it is today.
pub struct CodeSpot {
    pub item: Signable,
    /// As reports print it.
    pub name: String,
    file: Arc<str>,
    line: u32,
    key: String,
    hash: String,
    hashes_v1: Vec<String>,
}

/// Either the marked code or the lines of one file.
#[derive(Default)]
struct FileSpots {
    by_item: FxHashMap<Signable, Rc<CodeSpot>>,
    by_key: SpotsBy,
    /// By the hashes of both formats.
    by_hash: SpotsBy,
}

type SpotsBy = FxHashMap<String, Vec<Rc<CodeSpot>>>;

fn listed<'s>(spots: &'s SpotsBy, name: &str) -> &'s [Rc<CodeSpot>] {
    spots.get(name).map_or(&[], Vec::as_slice)
}

/// A spot that a sign-off is about, and whether it still reads as it did.
pub type Relocated = (Rc<CodeSpot>, bool);

/// Reads each file once, and only when a sign-off leads to it.
pub struct Locator<'a> {
    files: &'a SourceFiles,
    markers: &'a Markers,
    /// The texts of all signed lines.
    texts: Vec<&'a str>,
    spots: RefCell<FxHashMap<(String, bool), Rc<FileSpots>>>,
    all_marked: OnceCell<SpotsBy>,
    files_with_text: OnceCell<FxHashMap<String, Vec<&'a str>>>,
}

impl<'a> Locator<'a> {
    pub fn new(files: &'a SourceFiles, markers: &'a Markers, texts: Vec<&'a str>) -> Self {
        Self {
            files,
            markers,
            texts,
            spots: RefCell::default(),
            all_marked: OnceCell::new(),
            files_with_text: OnceCell::new(),
        }
    }

    /// The markers of `file`, each with what it covers.
    pub fn marked(&self, file: &str) -> Vec<(&'a Marker, Covered)> {
        let markers = Vec::from_iter(self.markers.in_file(file));
        markers.iter().copied().zip(markers::scopes(self.files, &markers)).collect()
    }

    fn in_file(&self, file: &str, wants_lines: bool) -> Rc<FileSpots> {
        let read = || {
            let (source, mut spots) = (self.files.file_or_empty(file), FileSpots::default());
            for spot in if wants_lines { lines_of(&source) } else { scopes_of(&source, self.marked(file)) } {
                let spot = Rc::new(spot);
                if !spots.by_item.contains_key(&spot.item) {
                    spots.by_item.insert(spot.item.clone(), spot.clone());
                    spots.by_key.entry(spot.key.clone()).or_default().push(spot.clone());
                    for hash in text::sorted(spot.hashes_v1.iter().chain([&spot.hash])) {
                        spots.by_hash.entry(hash.clone()).or_default().push(spot.clone());
                    }
                }
            }
            Rc::new(spots)
        };
        self.spots.borrow_mut().entry((file.to_owned(), wants_lines)).or_insert_with(read).clone()
    }

    /// The marked code of the whole workspace that has `hash`.
    fn marked_with(&self, hash: &str) -> &[Rc<CodeSpot>] {
        let read = || {
            let (files, names) = (self.files, text::sorted(self.markers.list.iter().map(|marker| &*marker.file)));
            names.par_iter().for_each(|file| _ = files.file_or_empty(file).outline());
            let mut all = SpotsBy::default();
            for file in names {
                for (hash, spots) in &self.in_file(file, false).by_hash {
                    all.entry(hash.clone()).or_default().extend_from_slice(spots);
                }
            }
            all
        };
        listed(self.all_marked.get_or_init(read), hash)
    }

    /// The files that have a line with `text`, which is one of `self.texts`.
    fn files_with(&self, text: &str) -> &[&'a str] {
        let read = || {
            let (files, wanted) = (self.files, FxHashSet::from_iter(self.texts.iter().copied()));
            let in_file = |file: &'a String| {
                let text = files.text(file).unwrap_or_default();
                let found = text::sorted(text.lines().filter_map(|line| wanted.get(line.trim()).copied()));
                found.into_iter().map(move |text| (text, file.as_str()))
            };
            let mut all: FxHashMap<String, Vec<&str>> = FxHashMap::default();
            for (text, file) in files.files().par_iter().flat_map_iter(in_file).collect::<Vec<_>>() {
                all.entry(text.to_owned()).or_default().push(file);
            }
            all
        };
        self.files_with_text.get_or_init(read).get(text).map_or(&[], Vec::as_slice)
    }

    /// The name of `item`, and what to store about it. `None` for a need, and for code that is not there.
    pub fn anchor(&self, item: &Signable) -> Option<(String, CodeAnchor)> {
        let (Signable::Scope(file, ..) | Signable::Line(file, _)) = item else { return None };
        let is_line = matches!(item, Signable::Line(..));
        let spots = self.in_file(file, is_line);
        let (spot, mut text) = (spots.by_item.get(item)?, None);
        let mut lookalikes = Vec::from_iter((listed(&spots.by_hash, &spot.hash).len() > 1).then_some(&**file));
        if is_line {
            let quote = self.files.file_or_empty(file).quote(spot.line).text;
            if let others @ [_, ..] = self.files_with(&quote)
                && others.len() <= MOST_LOOKALIKES
            {
                lookalikes.extend(others.iter().filter(|other| **other != &**file));
                text = Some(quote);
            }
        } else {
            lookalikes.extend(
                self.marked_with(&spot.hash).iter().map(|other| &*other.file).filter(|other| *other != &**file),
            );
        }
        let namesakes = listed(&spots.by_key, &spot.key);
        let anchor = CodeAnchor {
            file: file.to_string(),
            line: spot.line,
            key: spot.key.clone(),
            position: [namesakes.partition_point(|other| other.line < spot.line), namesakes.len()],
            hash: spot.hash.clone(),
            lookalikes: text::sorted(lookalikes).into_iter().map(str::to_owned).collect(),
            text,
        };
        Some((spot.name.clone(), anchor))
    }

    /// What `anchor` is about today.
    pub fn find(&self, anchor: &CodeAnchor, is_line: bool) -> Option<Relocated> {
        let spots = self.in_file(&anchor.file, is_line);
        let (namesakes, [position, count]) = (listed(&spots.by_key, &anchor.key), anchor.position);
        let in_position = namesakes.get(position).filter(|_| namesakes.len() == count);
        let is_same = |spot: &&Rc<CodeSpot>| spot.hash == anchor.hash && spot.key == anchor.key;
        let same = || listed(&spots.by_hash, &anchor.hash).iter().filter(is_same);
        // Of several that read the same, only the place tells which was signed.
        let has_twin = count > 1 && anchor.lookalikes.contains(&anchor.file) || same().nth(1).is_some();
        let found = match (has_twin, in_position) {
            (false, _) => same().next(),
            (true, Some(spot)) => Some(spot).filter(is_same),
            (true, None) => same().find(|spot| spot.line == anchor.line),
        };
        let moved = || (namesakes.len() < count).then(|| self.moved(anchor, is_line)).flatten();
        found.cloned().or_else(moved).map(|spot| (spot, true)).or_else(|| Some((in_position?.clone(), false)))
    }

    /// The one spot in another file that can be what has left the file of `anchor`.
    fn moved(&self, anchor: &CodeAnchor, is_line: bool) -> Option<Rc<CodeSpot>> {
        let in_file = |file: &str| listed(&self.in_file(file, is_line).by_hash, &anchor.hash).to_vec();
        let mut same = match is_line {
            true => self.files_with(anchor.text.as_ref()?).iter().flat_map(|file| in_file(file)).collect(),
            false => self.marked_with(&anchor.hash).to_vec(),
        };
        same.retain(|spot| *spot.file != anchor.file && !anchor.lookalikes.iter().any(|file| **file == *spot.file));
        // A lookalike that has gone too may be what turned up, unless the path speaks against it.
        let gone: Vec<_> =
            anchor.lookalikes.iter().filter(|file| **file != anchor.file && in_file(file).is_empty()).collect();
        let likeness = |a: &str, b: &str| a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count();
        let own = |spot: &CodeSpot| likeness(&spot.file, &anchor.file);
        same.retain(|spot| gone.iter().all(|other| likeness(&spot.file, other) < own(spot)));
        let best = same.iter().map(|spot| own(spot)).max()?;
        same.retain(|spot| own(spot) == best && (spot.key == anchor.key || !is_line));
        let ([position, count], file) = (anchor.position, &same.first()?.file);
        let spots = self.in_file(file, is_line);
        let namesakes = listed(&spots.by_key, &anchor.key);
        match &same[..] {
            _ if same.iter().any(|spot| spot.file != *file) => None,
            [only] if !anchor.lookalikes.contains(&anchor.file) => Some(only.clone()),
            _ => namesakes.get(position).filter(|spot| namesakes.len() == count && spot.hash == anchor.hash).cloned(),
        }
    }

    /// What a line of format 1 is about today: all that has its hash, or else what has its name.
    pub fn find_v1(&self, name: &str, hash: &str) -> Vec<Relocated> {
        let (file, selector) = name.split_once(':').unwrap_or((name, ""));
        let is_line = selector.parse::<u32>().is_ok();
        let spots = self.in_file(file, is_line);
        let same = match listed(&spots.by_hash, hash) {
            [] if !is_line => self.marked_with(hash),
            same => same,
        };
        match same {
            [] => {
                Vec::from_iter(spots.by_item.values().find(|spot| spot.name == name).map(|spot| (spot.clone(), false)))
            }
            same => same.iter().map(|spot| (spot.clone(), true)).collect(),
        }
    }
}

/// For each line that is not blank: its number, its key, and its depth where indentation has a meaning.
/// The key is made of what holds the line, and of the line up to its value.
fn keyed_lines(source: &SourceFile) -> impl Iterator<Item = (u32, String, usize)> {
    let (mut section, mut outer) = ("", Vec::<(usize, &str)>::new());
    let counts_indent = markers::counts_indent(source.path());
    let lines = (1..).zip(source.text().lines().zip(source.without_comments().lines()));
    lines.filter(|(_, (line, _))| !line.trim().is_empty()).map(move |(number, (line, code))| {
        let indent = line.len() - line.trim_start().len();
        let depth = outer.partition_point(|(other, _)| *other < indent);
        let holders: Vec<&str> = match source.outline() {
            Some(outline) => Vec::from_iter(outline.enclosing(number).map(|symbol| symbol.qualified_name.as_str())),
            None => outer[..depth].iter().map(|(_, text)| *text).chain([section]).collect(),
        };
        let start = line.split(['=', ':', '(', '{']).next().unwrap_or_default();
        let start: String = start.chars().filter(|sign| !sign.is_whitespace() && !sign.is_ascii_digit()).collect();
        let key = fingerprint_v1::hash(holders.into_iter().flat_map(str::split_whitespace).chain([start.as_str()]));
        if !code.trim().is_empty() {
            outer.truncate(depth);
            outer.push((indent, code));
            section = if code.starts_with('[') { code } else { section };
        }
        (number, key, if counts_indent { depth } else { 0 })
    })
}

fn lines_of(source: &SourceFile) -> Vec<CodeSpot> {
    let file = Arc::<str>::from(source.path());
    let spot = |(line, key, depth)| CodeSpot {
        item: Signable::Line(file.clone(), line),
        name: format!("{file}:{line}"),
        file: file.clone(),
        line,
        key,
        hash: fingerprint_v2::line(source.line(line), depth),
        hashes_v1: vec![fingerprint_v1::line(&source.quote(line))],
    };
    keyed_lines(source).map(spot).collect()
}

/// In the order of the file. Marked code that is no symbol has the key of its first line of code.
fn scopes_of(source: &SourceFile, mut marked: Vec<(&Marker, Covered)>) -> Vec<CodeSpot> {
    let first_line = |covered: &Covered| covered.scope.text.first().map_or(0, |line| line.number);
    marked.sort_by_key(|(_, covered)| first_line(covered));
    marked.dedup_by(|a, b| Arc::ptr_eq(&a.1.scope, &b.1.scope));
    let is_code =
        |(line, ..): &(u32, String, usize)| !source.without_comments()[source.line_bytes(*line)].trim().is_empty();
    let code = std::cell::LazyCell::new(|| Vec::from_iter(keyed_lines(source).filter(is_code)));
    let spot = |(marker, covered): &(&Marker, Covered)| {
        let line = first_line(covered);
        let key = match &covered.scope.symbol {
            Some(symbol) => fingerprint_v1::hash([symbol.as_str()].into_iter()),
            None => code.get(code.partition_point(|code| code.0 < line)).map(|code| code.1.clone()).unwrap_or_default(),
        };
        CodeSpot {
            item: Signable::scope(&marker.file, &covered.scope),
            name: code_place(marker, covered),
            file: marker.file.clone(),
            line,
            key,
            hash: fingerprint_v2::code(&marker.file, &covered.scope),
            hashes_v1: fingerprint_v1::code(source, marker, &covered.scope),
        }
    };
    marked.iter().map(spot).collect()
}
