//! Which lines of a file are code, and which are comments.

use crate::syntax::language::unparsed;
use crate::syntax::{SourceFile, lexer};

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

/// One kind for each line. Stored sign-offs cover the lines that these kinds select, so they must not change.
pub fn line_kinds(file: &SourceFile) -> Vec<LineKind> {
    let text = file.text();
    if unparsed::is_diagram(file.path()) {
        return text.lines().zip(file.without_comments().split('\n')).map(kind_of).collect();
    }
    let Some(language) = file.outline().and(file.language()) else { return text.lines().map(guess_kind).collect() };
    let prepared = language.grammar.prepared(text);
    let code = lexer::mask(&prepared, lexer::regions(&prepared, &language.grammar.lexicon));

    let mut kinds: Vec<LineKind> = text.lines().zip(code.split('\n')).map(kind_of).collect();
    for region in file.regions().iter().filter(|region| region.is_comment) {
        let written = &text[region.bytes.clone()];
        let is_inner = written.starts_with(['"', '\''])
            || language.conventions.has_inner_comments && written[2..].starts_with('!');
        for line in file.line_at(region.bytes.start)..=file.line_at(region.bytes.end - 1) {
            match &mut kinds[line as usize - 1] {
                kind if is_inner => *kind = LineKind::InnerComment,
                kind @ LineKind::Blank => *kind = LineKind::Comment,
                _ => {}
            }
        }
    }
    kinds
}

/// Takes a line as it is written, and without its comments.
fn kind_of((line, code): (&str, &str)) -> LineKind {
    match (line.trim(), code.trim_ascii()) {
        ("", _) => LineKind::Blank,
        (_, "") => LineKind::Comment,
        _ => LineKind::Code,
    }
}

/// For a language that we do not parse.
pub(super) fn guess_kind(line: &str) -> LineKind {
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
