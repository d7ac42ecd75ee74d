//! Which lines of a file are code, and which are comments.

use crate::syntax::lexer;
use crate::syntax::outline::Outline;

/// How the lines start that may stand before a marker which heads its file.
const PREAMBLE: [&str; 7] = ["#", "import ", "from ", "use ", "using ", "package ", "\""];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Blank,
    Comment,
    /// A comment about what holds it, not about what follows: a docstring, `//!`.
    InnerComment,
    Code,
}

pub fn line_kinds(outline: &Outline) -> Vec<LineKind> {
    let (text, lexicon) = (outline.text, &outline.language.lexicon);
    let code = lexer::mask(&outline.language.prepared(text), lexicon);
    let kind = |(line, code): (&str, &[u8])| match (line.trim(), code.trim_ascii()) {
        ("", _) => LineKind::Blank,
        (_, b"") => LineKind::Comment,
        _ => LineKind::Code,
    };
    let mut kinds: Vec<LineKind> = text.lines().zip(code.split(|byte| *byte == b'\n')).map(kind).collect();
    let mut counter = lexer::LineCounter::new(text);
    for region in lexer::regions(text, lexicon).filter(|region| region.is_comment) {
        let written = &text[region.bytes.clone()];
        let is_inner =
            written.starts_with(['"', '\'']) || outline.language.name == "Rust" && written[2..].starts_with('!');
        for line in counter.line_at(region.bytes.start)..=counter.line_at(region.bytes.end - 1) {
            match &mut kinds[line as usize - 1] {
                kind if is_inner => *kind = LineKind::InnerComment,
                kind @ LineKind::Blank => *kind = LineKind::Comment,
                _ => {}
            }
        }
    }
    kinds
}

/// For a language that we do not parse.
pub fn guess_kind(line: &str) -> LineKind {
    match line.trim_start() {
        "" => LineKind::Blank,
        line if ["#", "//", "/*", "* ", "*/", "(*", "-- ", ";", "%", "<!--"]
            .iter()
            .any(|sign| line.starts_with(sign)) =>
        {
            LineKind::Comment
        }
        _ => LineKind::Code,
    }
}

pub fn is_preamble(code: &str) -> bool {
    let is_definition = code.starts_with("#define") && code.split_whitespace().count() > 2;
    !is_definition && PREAMBLE.iter().any(|start| code.starts_with(start))
}
