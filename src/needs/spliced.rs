//! A text that was put together from several places, and that knows where each part of it is written.

use std::ops::{Range, RangeInclusive};

use super::Location;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spliced {
    pub text: String,
    /// In order, and none of them empty.
    stretches: Vec<SourceStretch>,
}

/// A part of the text that stands in one piece in one file.
#[derive(Clone, Debug, PartialEq)]
struct SourceStretch {
    bytes: Range<usize>,
    place: Location,
    /// Its lines are not those of the file, so `place` stands for all of them.
    is_pinned: bool,
    /// The bytes that follow it on its last line in the file, up to the last visible one.
    tail: usize,
}

fn line_ends(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

impl Spliced {
    /// `text` runs line by line from `place`, and `tail` more bytes follow it on its last line.
    pub fn written(text: &str, place: Location, tail: usize) -> Self {
        let stretch = SourceStretch { bytes: 0..text.len(), place, is_pinned: false, tail };
        Self { text: text.to_owned(), stretches: Vec::from_iter((!text.is_empty()).then_some(stretch)) }
    }

    /// `place` stands for all of `text`.
    pub fn pinned(text: &str, place: Location) -> Self {
        let mut spliced = Self::written(text, place, 0);
        spliced.stretches.iter_mut().for_each(|stretch| stretch.is_pinned = true);
        spliced
    }

    fn stretch_at(&self, offset: usize) -> usize {
        self.stretches.partition_point(|stretch| stretch.bytes.end <= offset)
    }

    /// Where the byte at `offset` is written, and the bytes from there to the last visible one of that line.
    pub fn source_of(&self, offset: usize) -> Option<(Location, usize)> {
        let stretch = self.stretches.get(self.stretch_at(offset)).or(self.stretches.last())?;
        let line =
            stretch.place.line + line_ends(&self.text[stretch.bytes.start..offset]) * u32::from(!stretch.is_pinned);
        Some((Location { file: stretch.place.file.clone(), line }, self.rest_of_line(stretch, offset)))
    }

    fn rest_of_line(&self, stretch: &SourceStretch, offset: usize) -> usize {
        let rest = &self.text[offset..stretch.bytes.end];
        match rest.split_once('\n') {
            None if stretch.tail > 0 => rest.len() + stretch.tail,
            ended => ended.map_or(rest, |(line, _)| line).trim_end().len(),
        }
    }

    /// The files and lines that it is made of.
    pub fn sources(&self) -> impl Iterator<Item = (&str, RangeInclusive<u32>)> {
        self.stretches.iter().map(|SourceStretch { bytes, place, is_pinned, .. }| {
            let more = line_ends(self.text[bytes.clone()].trim_end()) * u32::from(!is_pinned);
            (&*place.file, place.line..=place.line + more)
        })
    }

    /// The file of each stretch, to rename it.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut std::sync::Arc<str>> {
        self.stretches.iter_mut().map(|stretch| &mut stretch.place.file)
    }

    /// Adds `other` right after its text.
    pub fn append(&mut self, other: &Self) {
        self.push(other, 0..other.text.len(), &mut (0, 0));
    }

    /// Without the white space at its ends.
    pub fn trimmed(&self) -> Self {
        let (mut trimmed, end) = (Self::default(), self.text.trim_end().len());
        trimmed.push(self, end - self.text.trim().len()..end, &mut (0, 0));
        trimmed
    }

    /// The line on which it starts, if it runs line by line from there.
    pub fn first_line_if_unbroken(&self) -> Option<u32> {
        let (first, last) = (self.source_of(0)?.0.line, self.source_of(self.text.len())?.0.line);
        (first + line_ends(&self.text) == last).then_some(first)
    }

    /// Adds `other` as a paragraph of its own.
    pub fn add_paragraph(&mut self, other: &Self) {
        self.end_paragraph();
        self.append(other);
        self.end_paragraph();
    }

    fn end_paragraph(&mut self) {
        let Some(last) = self.stretches.last().filter(|_| !self.text.ends_with("\n\n")) else { return };
        let bytes = self.text.len()..self.text.len() + 2;
        self.stretches.push(SourceStretch { bytes, is_pinned: true, tail: 0, place: last.place.clone() });
        self.text.push_str("\n\n");
    }

    /// `counted` is an offset in `from` and the line ends before it in its stretch, so that none is counted twice.
    fn push(&mut self, from: &Self, range: Range<usize>, counted: &mut (usize, u32)) {
        let touched = from.stretches[from.stretch_at(range.start)..].iter();
        for stretch in touched.take_while(|stretch| stretch.bytes.start < range.end && !range.is_empty()) {
            let part = range.start.max(stretch.bytes.start)..range.end.min(stretch.bytes.end);
            let (at, lines) = if counted.0 > stretch.bytes.start { *counted } else { (stretch.bytes.start, 0) };
            *counted = (part.start, lines + line_ends(&from.text[at..part.start]));
            let line = stretch.place.line + counted.1 * u32::from(!stretch.is_pinned);
            self.stretches.push(SourceStretch {
                bytes: self.text.len()..self.text.len() + part.len(),
                place: Location { file: stretch.place.file.clone(), line },
                is_pinned: stretch.is_pinned,
                tail: from.rest_of_line(stretch, part.end),
            });
            self.text.push_str(&from.text[part]);
        }
    }

    /// The text with each range replaced. The ranges are in order; one that overlaps an earlier one loses that part.
    pub fn replaced(&self, edits: impl IntoIterator<Item = (Range<usize>, Self)>) -> Self {
        let (mut result, mut done, mut counted) = (Self::default(), 0, (0, 0));
        for (range, new) in edits {
            result.push(self, done..range.start.max(done), &mut counted);
            result.push(&new, 0..new.text.len(), &mut (0, 0));
            done = done.max(range.end);
        }
        result.push(self, done..self.text.len(), &mut counted);
        result
    }
}
