//! The files that a need shows in its content: code, tables, diagrams and pictures.
//!
//! A picture, a template or a PlantUML include that is not there is passed over, since a build may make it. Any other
//! missing file is a gap.

use std::ops::Range;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::{Input, WalkedText, Walker, docstrings};
use crate::needs::read::sphinx::markup::{Directive, Parts};
use crate::needs::{Location, Spliced};
use crate::project::sphinx::python;
use crate::source::path;
use crate::source::search::{Pattern, compile, lists};

/// The directives that may show a file.
pub const SHOWING: &str = "literalinclude csv-table raw uml plantuml graphviz mermaid kroki d2 wavedrom image figure figure-md drawio-image drawio-figure needuml needarch";
const PICTURES: &str = "png jpg jpeg gif webp bmp svg pdf drawio";
/// PlantUML files that include each other are followed this deep.
const DEEPEST_DIAGRAM: usize = 5;

impl WalkedText {
    /// `text`, which starts on the line `first`, with the insertions and without the needs inside it.
    pub(super) fn assemble(&mut self, text: Spliced, first: u32) -> Spliced {
        let starts: Vec<usize> = [0].into_iter().chain(text.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let offset = |line: u32| starts.get(line.saturating_sub(first) as usize).copied().unwrap_or(text.text.len());
        let children = self.children.iter().map(|(first, last)| (*first..last + 1, Spliced::default()));
        let edits = children.chain(self.insertions.drain(..));
        let mut edits: Vec<_> = edits.map(|(lines, new)| (offset(lines.start)..offset(lines.end), new)).collect();
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        text.replaced(edits)
    }
}

impl Walker<'_> {
    /// Puts `text` in place of some lines of the open need's content.
    pub(super) fn insert(&mut self, lines: Range<u32>, text: &Spliced) {
        let mut paragraph = Spliced::pinned("\n", self.place(lines.start.saturating_sub(1).max(1)));
        paragraph.add_paragraph(text);
        self.source.insertions.push((lines, paragraph));
    }

    /// Adds what `directive` shows to the open need, below the directive.
    pub(super) fn show_file(&mut self, name: &str, directive: &Directive) {
        let (line, below) = (directive.line, directive.last_line + 1);
        let mut lines = directive.lines.to_vec();
        let Ok(parts) = (Directive { lines: &mut lines, ..*directive }).parts() else { return };
        let written = parts.option("file").unwrap_or(if lists("csv-table raw needuml needarch", name) {
            ""
        } else {
            &parts.argument
        });
        // Some of these directives take a caption where the others take a file.
        let is_file = !written.is_empty()
            && (parts.content.is_empty() || name.contains("figure") || parts.option("file").is_some());
        let mut shown = if !is_file || written.contains("://") {
            Spliced::default()
        } else if name.contains("image") || name.contains("figure") || lists(PICTURES, path::extension(written)) {
            self.picture(written)
        } else if let Some((file, text)) = self.load_named(line, written, &parts) {
            let chosen = if name == "literalinclude" { chosen_lines(&text, &parts) } else { drawn_lines(name, &text) };
            let mut shown = lines_of(&file, &text, chosen);
            self.add_diagrams(&mut shown, &text, path::parent(&file), 0);
            shown
        } else {
            return;
        };
        for own in parts.content.iter().filter(|own| own.text.starts_with('!')) {
            self.add_diagrams(&mut shown, own.text, &self.folder.clone(), 0);
        }
        if !shown.text.is_empty() {
            self.insert(below..below, &shown);
        }
    }

    /// Adds the files that a PlantUML diagram in `folder` includes.
    fn add_diagrams(&mut self, shown: &mut Spliced, diagram: &str, folder: &str, depth: usize) {
        static INCLUDE: Pattern = Pattern::new(|| compile(r"(?m)^ *!include(?:_once|_many|sub)? +([^\s!<]+)"));
        for found in INCLUDE.captures_iter(diagram).filter(|_| depth < DEEPEST_DIAGRAM) {
            let file: Arc<str> = path::join(folder, &found[1]).into();
            // PlantUML also looks along a path that only the build knows, so one that is not here is no fault.
            if self.reader.snapshot.exists(&file)
                && shown.sources().all(|(known, _)| *known != *file)
                && let Some(text) = self.load(self.span.0, &file)
            {
                shown.add_paragraph(&lines_of(&file, &text, drawn_lines("uml", &text)));
                self.add_diagrams(shown, &text, path::parent(&file), depth + 1);
            }
        }
    }

    /// A picture has no words, so one that is made from its content stands for it. `name.*` is every format of it.
    pub(super) fn picture(&mut self, written: &str) -> Spliced {
        let (snapshot, named, mut shown) = (self.reader.snapshot, self.path_of(written), Spliced::default());
        let files: Vec<String> = match named.strip_suffix('*') {
            Some(stem) => PICTURES.split(' ').map(|suffix| format!("{stem}{suffix}")).collect(),
            None => vec![named],
        };
        for file in files.into_iter().map(Arc::<str>::from) {
            self.page.inputs.push(Input::File(file.clone()));
            // A build may make the picture, so one that is not here is no fault.
            let Ok(mut bytes) = snapshot.raw(&file) else { continue };
            bytes.retain(|byte| *byte != b'\r');
            let letters: String =
                Sha256::digest(bytes).iter().take(10).map(|byte| char::from(b'a' + byte % 26)).collect();
            shown.add_paragraph(&Spliced::pinned(&format!("[picture-{letters}]"), Location { file, line: 1 }));
        }
        shown
    }
}

/// The `chosen` lines of a file, counted from 0, or all of them.
fn lines_of(file: &Arc<str>, text: &str, chosen: Option<Vec<usize>>) -> Spliced {
    let from =
        |text: &str, line: usize| Spliced::written(text, Location { file: file.clone(), line: line as u32 + 1 }, 0);
    let Some(chosen) = chosen else { return from(text, 0) };
    let (lines, mut shown): (Vec<&str>, _) = (text.lines().collect(), Spliced::default());
    for run in chosen.chunk_by(|a, b| a + 1 == *b) {
        shown.add_paragraph(&from(&lines[run[0]..run[0] + run.len()].join("\n"), run[0]));
    }
    shown
}

/// The lines of a diagram that are no comments, which its picture does not show. `None` for any other file.
fn drawn_lines(directive: &str, text: &str) -> Option<Vec<usize>> {
    let (sign, [open, close]) = match directive {
        "uml" | "plantuml" => ("'", ["/'", "'/"]),
        "graphviz" => ("//", ["/*", "*/"]),
        "mermaid" => ("%%", ["%%{", "}%%"]),
        _ => return None,
    };
    let mut is_in_block = false;
    let is_drawn = |(_, line): &(usize, &str)| {
        let is_comment = is_in_block || line.starts_with(open);
        is_in_block = is_comment && !line.contains(close);
        !is_comment && !line.starts_with(sign)
    };
    Some(text.lines().map(str::trim).enumerate().filter(is_drawn).map(|(number, _)| number).collect())
}

/// What the options of a `literalinclude` leave, in the order in which Sphinx applies them. `None` if one finds nothing.
fn chosen_lines(text: &str, parts: &Parts) -> Option<Vec<usize>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut range = 0..lines.len();
    if let Some(name) = parts.option("pyobject") {
        let tree = python::parse(text)?;
        let member =
            |holder, name| Some(docstrings::definitions(holder, text).into_iter().find(|(known, _)| *known == name)?.1);
        let node = name.split('.').try_fold(tree.root_node(), member)?;
        range = node.start_position().row..lines.len().min(node.end_position().row + 1);
    }
    let find = |mark: &str, mut within: Range<usize>| within.find(|line| lines[*line].contains(mark));
    for (name, skipped) in [("start-at", 0), ("start-after", 1)] {
        range.start =
            parts.option(name).map_or(Some(range.start), |mark| Some(find(mark, range.clone())? + skipped))?;
    }
    for (name, kept) in [("end-at", 1), ("end-before", 0)] {
        range.end = parts
            .option(name)
            .map_or(Some(range.end), |mark| Some(find(mark, range.start + 1 - kept..range.end)? + kept))?;
    }
    let Some(list) = parts.option("lines") else { return Some(range.collect()) };
    let listed = list.split(',').map(|item| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let [first, last] =
            [(first, 1), (last, usize::MAX)].map(|(number, open)| number.trim().parse().unwrap_or(open));
        range.clone().take(last).skip(first.saturating_sub(1))
    });
    Some(listed.flatten().collect())
}
