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
    /// The bytes between its first and its last one, which for a string are the quotes.
    pub fn inside(&self) -> Range<usize> {
        self.bytes.start + 1..(self.bytes.end - 1).max(self.bytes.start + 1)
    }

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
pub fn mask(text: &str, regions: impl IntoIterator<Item = Region>) -> String {
    blanked(text, regions.into_iter().map(|region| if region.is_comment { region.bytes } else { region.inside() }))
}

/// `text` with its comments turned to spaces. Every offset and line stays.
pub fn without_comments(text: &str, lexicon: &Lexicon) -> String {
    blanked(text, regions(text, lexicon).filter(|region| region.is_comment).map(|comment| comment.bytes))
}

/// `text` with all but the line ends in `ranges` turned to spaces.
pub fn blanked(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        for byte in &mut bytes[text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)] {
            *byte = if *byte == b'\n' { b'\n' } else { b' ' };
        }
    }
    String::from_utf8(bytes).unwrap_or_default()
}

/// The one of `regions` that holds `offset`.
pub fn region_at(regions: &[Region], offset: usize) -> Option<&Region> {
    let next = regions.get(regions.partition_point(|region| region.bytes.end <= offset));
    next.filter(|region| region.bytes.start <= offset)
}

/// The offsets at which `sign` stands in `text` outside its comments and strings.
pub fn find_in_code<'a>(text: &'a str, regions: &'a [Region], sign: &'a str) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(text.as_bytes(), sign).filter(|at| region_at(regions, at + sign.len() - 1).is_none())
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

/// For a bracket that opens at `open` in code without strings: the offset after its end, and how many items it holds.
pub fn closing(bare: &[u8], open: usize) -> (usize, usize) {
    const LONGEST_CALL: usize = 4000;
    let (mut depth, mut items, mut has_item) = (0, 0, false);
    for (at, byte) in bare.iter().enumerate().skip(open).take(LONGEST_CALL) {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        match byte {
            _ if depth <= 0 => return (at + 1, items + usize::from(has_item)),
            b',' if depth == 1 => (items, has_item) = (items + 1, false),
            _ => has_item |= at > open && !byte.is_ascii_whitespace(),
        }
    }
    (open, items)
}
