//! Finds comments and strings without parsing, some fifty times faster than tree-sitter.

use std::ops::Range;

/// How a language writes comments and strings.
pub struct Lexicon {
    /// The bytes that can open one.
    pub openers: &'static [u8],
    /// The region that opens at an offset, if one does.
    pub region_at: fn(&[u8], usize) -> Option<Region>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// With the delimiters.
    pub bytes: Range<usize>,
    /// A docstring is a comment.
    pub is_comment: bool,
}

impl Region {
    pub fn comment(bytes: Range<usize>) -> Option<Self> {
        Some(Self { bytes, is_comment: true })
    }

    pub fn string(bytes: Range<usize>) -> Option<Self> {
        Some(Self { bytes, is_comment: false })
    }
}

/// The comments and strings of `text`, in order.
pub fn regions<'a>(text: &'a str, lexicon: &'a Lexicon) -> impl Iterator<Item = Region> + 'a {
    let bytes = text.as_bytes();
    let mut opens = [false; 256];
    lexicon.openers.iter().for_each(|opener| opens[usize::from(*opener)] = true);
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = bytes.get(at..)?;
            at += match *lexicon.openers {
                [a, b, c] => memchr::memchr3(a, b, c, rest),
                _ => rest.iter().position(|byte| opens[usize::from(*byte)]),
            }?;
            let region = (lexicon.region_at)(bytes, at);
            at = region.as_ref().map_or(at + 1, |region| region.bytes.end);
            if region.is_some() {
                return region;
            }
        }
    })
}

/// `text` with comments and the inside of strings turned to spaces. Every offset and line stays.
pub fn mask(text: &str, lexicon: &Lexicon) -> Vec<u8> {
    let mut code = text.as_bytes().to_vec();
    for Region { bytes, is_comment } in regions(text, lexicon) {
        let inside = if is_comment { bytes } else { bytes.start + 1..(bytes.end - 1).max(bytes.start + 1) };
        blank(&mut code[inside]);
    }
    code
}

/// Turns all but the line ends to spaces.
pub fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { b' ' });
}

/// The strings, words and single signs of `text`, without comments, spaces and line continuations.
pub fn words<'a>(text: &'a str, lexicon: &'a Lexicon) -> impl Iterator<Item = &'a str> {
    let mut regions = regions(text, lexicon).peekable();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            if let Some(region) = regions.next_if(|region| region.bytes.start <= start) {
                at = region.bytes.end;
                if region.is_comment {
                    continue;
                }
                return text.get(region.bytes);
            }
            let first = text.get(start..)?.chars().next()?;
            at += text.as_bytes()[start..].iter().take_while(|byte| is_word(**byte)).count().max(first.len_utf8());
            if !first.is_whitespace() && first != '\\' {
                return text.get(start..at);
            }
        }
    })
}

/// Whether `byte` can be part of an identifier.
pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Where `part`, which must be a slice of `text`, starts.
pub fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

pub fn line_start(text: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)
}

pub fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length)
}

/// The identifier or number that ends at `at`; only its end, if it is very long.
pub fn word_before(text: &[u8], at: usize) -> &[u8] {
    &text[at - text[..at].iter().rev().take(64).take_while(|byte| is_word(**byte)).count()..at]
}

/// The offset after the next `closer`, or the end of the text.
pub fn after(text: &[u8], from: usize, closer: &[u8]) -> usize {
    let found = text.get(from..).and_then(|rest| memchr::memmem::find(rest, closer));
    found.map_or(text.len(), |length| from + length + closer.len())
}

/// A `//` or `/* */` comment.
pub fn slash_comment(text: &[u8], at: usize) -> Option<Region> {
    match text[at..] {
        [b'/', b'/', ..] => Region::comment(at..line_end(text, at)),
        [b'/', b'*', ..] => Region::comment(at..after(text, at + 2, b"*/")),
        _ => None,
    }
}

/// The end of a string with backslash escapes that `quote` opens at `at`. One that may not
/// span lines ends with its line at the latest, so a stray quote hides little.
pub fn string_end(text: &[u8], at: usize, quote: &[u8], spans_lines: bool) -> usize {
    let stop = if spans_lines { quote[0] } else { b'\n' };
    let mut next = at + quote.len();
    while let Some(length) = text.get(next..).and_then(|rest| memchr::memchr3(quote[0], b'\\', stop, rest)) {
        next += length;
        match text[next] {
            b'\\' => next += 2,
            b'\n' => return next,
            _ if text[next..].starts_with(quote) => return next + quote.len(),
            _ => next += 1,
        }
    }
    text.len()
}

/// A one-line string or character, in the quote that stands at `at`.
pub fn quoted(text: &[u8], at: usize) -> Option<Region> {
    Region::string(at..string_end(text, at, &text[at..=at], false))
}

/// Turns offsets into line numbers; quickest when they come in order.
pub struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> u32 {
        let between =
            memchr::memchr_iter(b'\n', &self.text[self.offset.min(offset)..self.offset.max(offset)]).count() as u32;
        self.line = if offset < self.offset { self.line - between } else { self.line + between };
        self.offset = offset;
        self.line
    }
}
