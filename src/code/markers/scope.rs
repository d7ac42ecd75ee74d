//! What a marker covers.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lines::{LineKind, guess_kind, is_preamble, line_kinds};
use super::{Marker, MarkerOrigin, StatedScope};
use crate::code::SourceFiles;
use crate::syntax::outline::{Lines, Outline, Symbol, SymbolKind};
use crate::syntax::{SourceFile, lexer};

const CONTEXT_LINES: u32 = 2;
/// The most lines that a marker covers where no symbol bounds them.
const MOST_NEARBY_LINES: u32 = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeLine {
    pub number: u32,
    pub text: String,
}

/// The definition of a constant.
#[derive(Debug)]
pub struct Constant {
    pub name: String,
    pub text: Vec<CodeLine>,
}

#[derive(Debug, Default)]
pub struct MarkedScope {
    /// The qualified name; `None` for a whole file and for nearby lines.
    pub symbol: Option<String>,
    /// With the comments directly above.
    pub text: Vec<CodeLine>,
    /// The constants elsewhere in the file that it uses, directly or through others.
    pub constants: Vec<Constant>,
}

impl MarkedScope {
    /// Whether it is one short symbol, so that its marker speaks for each of its lines.
    pub fn is_narrow(&self) -> bool {
        self.symbol.is_some() && self.text.len() <= MOST_NEARBY_LINES as usize
    }
}

#[derive(Debug, Default)]
pub struct Covered {
    /// Markers that cover the same lines share it.
    pub scope: Arc<MarkedScope>,
    /// The marker's line and two either side.
    pub context: Vec<CodeLine>,
    /// The line of its first marker, where other marked code in the file has the same name, as overloads do.
    pub namesake_line: Option<u32>,
}

/// What each of `markers` covers, in their order. This parses their files.
/// Code is told from its namesakes only among `markers`.
pub fn scopes(files: &SourceFiles, markers: &[&Marker]) -> Vec<Covered> {
    let mut order: Vec<usize> = (0..markers.len()).collect();
    order.sort_by_key(|index| &markers[*index].file);
    let of_file = |indices: &[usize]| {
        let path = &markers[indices[0]].file;
        let source = files.file_or_empty(path);
        let file = MarkedFile::new(&source);
        let mut known: FxHashMap<Lines, Arc<MarkedScope>> = FxHashMap::default();
        let extents: Vec<Extent> = indices.iter().map(|index| file.covered_by(markers[*index])).collect();
        let name = |index: usize, extent: &Extent| extent.name().unwrap_or_else(|| markers[index].id.to_string());
        let mut namesakes: FxHashMap<String, FxHashMap<Lines, u32>> = FxHashMap::default();
        for (index, extent) in indices.iter().zip(&extents) {
            let first = namesakes.entry(name(*index, extent)).or_default().entry(extent.lines).or_insert(u32::MAX);
            *first = markers[*index].line.min(*first);
        }
        let covered = |(index, extent): (&usize, &Extent)| {
            let (line, namesakes) = (markers[*index].line, &namesakes[&name(*index, extent)]);
            let namesake_line = (namesakes.len() > 1).then(|| namesakes[&extent.lines]);
            let scope = known.entry(extent.lines).or_insert_with(|| Arc::new(file.scope(extent))).clone();
            let context =
                file.quote(Lines { first: line.saturating_sub(CONTEXT_LINES).max(1), last: line + CONTEXT_LINES });
            (*index, Covered { scope, context, namesake_line })
        };
        indices.iter().zip(&extents).map(covered).collect::<Vec<_>>()
    };
    let mut covered: Vec<_> =
        order.par_chunk_by(|a, b| markers[*a].file == markers[*b].file).flat_map_iter(of_file).collect();
    covered.sort_by_key(|(index, _)| *index);
    covered.into_iter().map(|(_, covered)| covered).collect()
}

/// What `marker` covers if the comments of its file are guessed. Sign-offs of format 1 rest on this for diagrams.
pub fn guessed_scope(source: &SourceFile, marker: &Marker) -> MarkedScope {
    let file = MarkedFile::with_kinds(source, source.text().lines().map(guess_kind).collect());
    file.scope(&file.covered_by(marker))
}

/// The lines that a marker covers.
#[derive(Clone, Copy, Debug)]
pub struct Extent<'a> {
    pub symbol: Option<&'a Symbol>,
    pub lines: Lines,
}

impl Extent<'_> {
    /// The qualified name of its symbol.
    pub fn name(&self) -> Option<String> {
        self.symbol.map(|symbol| symbol.qualified_name.clone())
    }
}

/// A file, prepared for questions about its markers.
pub struct MarkedFile<'a> {
    pub source: &'a SourceFile,
    pub outline: Option<&'a Outline>,
    kinds: Vec<LineKind>,
    /// The numbers of the lines with code.
    code: Vec<u32>,
    /// The numbers of the lines that are no comments.
    uncommented: Vec<u32>,
    /// The last line above all code that is blank or says `@file`; 0 if there is none.
    header_end: u32,
    /// The first line that is no comment and no part of the preamble.
    body_start: u32,
    /// Positions in the outline's symbols, by name.
    constants: FxHashMap<String, Vec<usize>>,
}

impl<'a> MarkedFile<'a> {
    /// This parses the file.
    pub fn new(source: &'a SourceFile) -> Self {
        Self::with_kinds(source, line_kinds(source))
    }

    fn with_kinds(source: &'a SourceFile, kinds: Vec<LineKind>) -> Self {
        let outline = source.outline();
        let mut constants: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, symbol) in source.symbols().iter().enumerate() {
            if symbol.value.is_some() && !symbol.is_local && symbol.kind != SymbolKind::Type {
                constants.entry(symbol.name.clone()).or_default().push(index);
            }
        }
        let code: Vec<u32> =
            (1..).zip(&kinds).filter(|(_, kind)| **kind == LineKind::Code).map(|(line, _)| line).collect();
        let body_start = code.iter().copied().find(|line| !is_preamble(source.line(*line))).unwrap_or(u32::MAX);
        let uncommented =
            (1..).zip(&kinds).filter(|(_, kind)| **kind != LineKind::Comment).map(|(line, _)| line).collect();
        let ends_header = |line: &u32| {
            kinds[*line as usize - 1] != LineKind::Comment
                || ["@file", "\\file"].iter().any(|tag| source.line(*line).contains(tag))
        };
        let header_end = code.first().map_or(u32::MAX, |first| (1..*first).rfind(ends_header).unwrap_or(0));
        Self { source, outline, kinds, code, uncommented, header_end, body_start, constants }
    }

    /// Whether `line` holds anything but comments.
    pub fn is_code(&self, line: u32) -> bool {
        self.kind(line) == Some(LineKind::Code)
    }

    fn kind(&self, line: u32) -> Option<LineKind> {
        self.kinds.get((line as usize).checked_sub(1)?).copied()
    }

    /// All lines of the file.
    pub fn whole(&self) -> Extent<'_> {
        Extent { symbol: None, lines: Lines { first: 1, last: self.source.line_count() } }
    }

    /// What `marker` covers.
    pub fn covered_by(&self, marker: &Marker) -> Extent<'_> {
        let up_to = |last: u32| Extent {
            symbol: None,
            lines: Lines { first: marker.line, last: last.min(self.source.line_count()) },
        };
        match marker.scope {
            _ if marker.origin == MarkerOrigin::DeclaredFile => self.whole(),
            StatedScope::File => self.whole(),
            StatedScope::Line => up_to(self.next_code(marker.line).unwrap_or(marker.line)),
            StatedScope::UpTo(last) => up_to(last),
            _ => self.extent(marker.line),
        }
    }

    /// The first line of code from `line` on.
    fn next_code(&self, line: u32) -> Option<u32> {
        self.code.get(self.code.partition_point(|code| *code < line)).copied()
    }

    /// What a marker on `line` covers.
    pub fn extent(&self, line: u32) -> Extent<'_> {
        let around = self.outline.and_then(|outline| outline.enclosing(line));
        let next_code = self.next_code(line);
        let below = self.outline.zip(next_code).and_then(|(outline, code)| outline.starting_on(code));
        let is_first = self.code.first().is_none_or(|code| line < *code);
        let symbol = match self.kind(line) {
            Some(LineKind::Code) => below.filter(|below| below.lines.last > line).or(around),
            Some(LineKind::InnerComment) if around.is_none() => return self.whole(),
            Some(LineKind::InnerComment) => around,
            _ if is_first && self.comment_start(line) <= self.header_end => return self.whole(),
            _ => below.or(around.filter(|around| around.kind != SymbolKind::Module || around.is_test)),
        };
        let heads_file = self.outline.is_some() && !self.is_code(line) && line < self.body_start;
        match symbol {
            Some(symbol) => self.extent_of(symbol),
            None if heads_file => self.whole(),
            None => Extent {
                symbol: None,
                lines: Lines {
                    first: self.comment_start(line),
                    last: next_code.map_or(line, |code| self.paragraph_end(line, code)),
                },
            },
        }
    }

    /// A symbol with the comments directly above it.
    pub fn extent_of<'s>(&self, symbol: &'s Symbol) -> Extent<'s> {
        Extent {
            symbol: Some(symbol),
            lines: Lines { first: self.comment_start(symbol.lines.first), last: symbol.lines.last },
        }
    }

    /// The first line of the comments that stand directly above `line`.
    fn comment_start(&self, line: u32) -> u32 {
        let above = &self.uncommented[..self.uncommented.partition_point(|other| *other < line)];
        above.last().map_or(1, |other| other + 1)
    }

    /// Where the code that starts on `first` ends, going by blank lines, comments and indentation.
    fn paragraph_end(&self, marker: u32, first: u32) -> u32 {
        let indent = |line: u32| self.source.line(line).len() - self.source.line(line).trim_start().len();
        let mut last = first;
        for line in (first + 1..first + MOST_NEARBY_LINES).filter(|line| self.is_code(*line)) {
            let is_apart = line > last + 1 || marker == first;
            if indent(line) < indent(first)
                || is_apart
                    && indent(line) == indent(first)
                    && !self.source.line(line).trim_start().starts_with(['{', '}', ')'])
            {
                break;
            }
            last = line;
        }
        last
    }

    /// The constants outside `lines` that these use, directly or through others, in the order of the file.
    pub fn constants_used(&self, lines: Lines) -> Vec<&Symbol> {
        let Some(outline) = self.outline.filter(|_| !self.constants.is_empty()) else { return Vec::new() };
        let (mut used, mut pending) = (BTreeSet::new(), vec![lines]);
        while let Some(user) = pending.pop() {
            // A string with braces may interpolate names.
            let words = lexer::words(self.source.text_on(user), &outline.grammar.lexicon)
                .filter(|word| !word.ends_with(['"', '\'']) || word.contains('{'));
            let names: rustc_hash::FxHashSet<&str> = words
                .flat_map(|word| word.split(|letter: char| letter.is_ascii() && !lexer::is_word(letter as u8)))
                .collect();
            for same_name in names.iter().filter_map(|name| self.constants.get(*name)) {
                let is_at_hand = |index: &&usize| {
                    outline
                        .parent(&outline.symbols[**index])
                        .is_none_or(|parent| parent.lines.contains(user.last) || names.contains(parent.name.as_str()))
                };
                let any_at_hand = same_name.iter().any(|index| is_at_hand(&index));
                for index in same_name.iter().filter(|index| !any_at_hand || is_at_hand(index)) {
                    let constant = &outline.symbols[*index];
                    if !lines.contains(constant.line) && used.insert(*index) {
                        pending.push(constant.lines);
                    }
                }
            }
        }
        used.into_iter().map(|index| &outline.symbols[index]).collect()
    }

    fn quote(&self, lines: Lines) -> Vec<CodeLine> {
        let numbers = lines.first..=lines.last.min(self.source.line_count());
        numbers.map(|number| CodeLine { number, text: self.source.line(number).to_owned() }).collect()
    }

    fn scope(&self, extent: &Extent) -> MarkedScope {
        let constant = |symbol: &Symbol| Constant { name: symbol.name.clone(), text: self.quote(symbol.lines) };
        MarkedScope {
            symbol: extent.name(),
            text: self.quote(extent.lines),
            constants: self.constants_used(extent.lines).into_iter().map(constant).collect(),
        }
    }
}
