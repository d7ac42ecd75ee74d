//! Takes text out of a file so that each piece of it knows its true line.

use std::ops::Range;
use std::sync::Arc;

use crate::needs::{Citation, CitationKind, Location, Name, Need, Spliced};
use crate::source::{Evidence, Gap, GapKind, path};

/// How far the next piece of a decoded value may lie from the last one, beyond indentation and escapes.
const LONGEST_SKIP: usize = 256;

/// The text of a file with needs. Offsets count its bytes.
pub struct SourceText<'t> {
    pub file: Arc<str>,
    pub text: &'t str,
    line_ends: Vec<usize>,
}

impl<'t> SourceText<'t> {
    pub fn new(file: &str, text: &'t str) -> Self {
        Self { file: file.into(), text, line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    /// Each line without the white space at its end, and the offset at which it starts.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &'t str)> + use<'t> {
        let mut start = 0;
        self.text.split_inclusive('\n').map(move |line| {
            start += line.len();
            (start - line.len(), line.trim_end())
        })
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.line_ends.partition_point(|end| *end < offset) as u32 + 1
    }

    /// The bytes of a line, which counts from 1.
    pub fn line_bytes(&self, line: u32) -> Range<usize> {
        let end = |line: u32| self.line_ends.get(line as usize - 1).copied().unwrap_or(self.text.len());
        if line > 1 { (end(line - 1) + 1).min(self.text.len())..end(line) } else { 0..end(1) }
    }

    pub fn place(&self, offset: usize) -> Location {
        Location { file: self.file.clone(), line: self.line(offset) }
    }

    /// The text at `bytes`, as it is written.
    pub fn copy(&self, bytes: Range<usize>) -> Spliced {
        let tail = self.text[bytes.end..self.line_bytes(self.line(bytes.end)).end].trim_end().len();
        Spliced::written(&self.text[bytes.clone()], self.place(bytes.start), tail)
    }

    /// Text that the file spells in another way at `offset`.
    pub fn stand_in(&self, text: &str, offset: usize) -> Spliced {
        Spliced::pinned(text, self.place(offset))
    }

    /// `value`, which a parser has decoded from `bytes`. It is found there line by line, or else word by word.
    pub fn found(&self, value: &str, mut bytes: Range<usize>) -> Spliced {
        let mut found = Spliced::default();
        for line in value.split_inclusive('\n') {
            if !self.add_if_next(line, &mut bytes, &mut found) {
                for word in line.split_inclusive(' ') {
                    if !self.add_if_next(word, &mut bytes, &mut found) {
                        found.append(&self.stand_in(word, bytes.start));
                    }
                }
            }
        }
        found
    }

    fn add_if_next(&self, piece: &str, rest: &mut Range<usize>, found: &mut Spliced) -> bool {
        let (visible, lead) = (piece.trim(), piece.len() - piece.trim_start().len());
        let end = self.text.floor_char_boundary(rest.end.min(rest.start + piece.len() + LONGEST_SKIP));
        let at = self.text.get(rest.start..end).and_then(|near| near.find(visible));
        let Some(start) = at.map(|at| rest.start + at) else { return false };
        rest.start = start + visible.len();
        found.append(&self.stand_in(&piece[..lead], start));
        found.append(&self.copy(start..rest.start));
        found.append(&self.stand_in(&piece[lead + visible.len()..], rest.start));
        true
    }

    /// A need that opens at `offset`, and has no text yet.
    pub fn need(&self, id: &str, kind: &str, offset: usize) -> Need {
        let docname = path::join(path::parent(&self.file), path::stem(&self.file));
        let place = self.place(offset);
        Need {
            id: id.into(),
            kind: kind.into(),
            last_line: Some(place.line),
            place,
            docname: Some(docname.into()),
            ..Need::default()
        }
    }

    /// Says that the line at `offset` names `target`.
    pub fn citation(&self, kind: CitationKind, target: &str, holder: Option<Name>, offset: usize) -> Citation {
        let line = self.line(offset);
        let evidence = Evidence::new(&self.file, line, &self.text[self.line_bytes(line)]);
        Citation { kind, target: target.into(), part: None, holder, project: 0, evidence }
    }

    /// The gap for a file that its own tool would refuse at `offset`.
    pub fn malformed(&self, offset: usize, cause: &str) -> Gap {
        let (file, line) = (&self.file, self.line(offset));
        Gap::Failure(GapKind::UnreadableFile, format!("{file}:{line}: {cause}, so needs may be missing; correct it"))
    }
}
