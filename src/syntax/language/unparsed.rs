//! The comments of the files that we have no grammar for: other languages, scripts and configuration.
//!
//! Where it is unclear whether text is a comment, it counts as code, since an edit to a comment is taken for harmless.

use super::Language;
use crate::source::path;
use crate::source::search::lists;
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};

/// `//` and `/* */`.
pub static SLASHES: Lexicon =
    Lexicon { openers: b"/\"'", region_at: |text, at| comment_or_string(text, at, &["//", "/*"]) };
/// `--` and `/* */`, as in SQL.
pub static DASHES: Lexicon =
    Lexicon { openers: b"-/\"'", region_at: |text, at| comment_or_string(text, at, &["--", "/*"]) };
static LUA: Lexicon = Lexicon { openers: b"-\"'", region_at: |text, at| comment_or_string(text, at, &["--[[", "--"]) };
static HASHES: Lexicon = Lexicon { openers: b"#\"'", region_at: |text, at| comment_or_string(text, at, &["#"]) };
static INI: Lexicon = Lexicon { openers: b";#\"'", region_at: |text, at| comment_or_string(text, at, &[";", "# "]) };

/// `'` at the start of a line, and `/' '/`.
static PLANTUML: Lexicon = Lexicon {
    openers: b"'",
    region_at: |text, at| match text[..at] {
        [.., b'/'] => Region::comment(at - 1..lexer::after(text, at + 1, b"'/")),
        _ if text[..at].iter().rev().find(|byte| !b" \t".contains(byte)).is_none_or(|byte| *byte == b'\n') => {
            Region::comment(at..lexer::line_end(text, at))
        }
        _ => None,
    },
};

/// A comment sign and its lexicon, with the suffixes of its programming languages and those of its other formats.
static FAMILIES: [(&str, &Lexicon, &str, &str); 5] = [
    ("//", &SLASHES, "cs kt kts swift scala dart php groovy zig vue svelte", "proto gradle idl jsonc scss v sv S"),
    (
        "#",
        &HASHES,
        "rb pl r jl ex exs",
        "sh bash ps1 yaml yml toml cfg conf cmake bzl bazel mk tf robot feature msg srv action",
    ),
    ("--", &LUA, "lua", ""),
    ("--", &DASHES, "adb ads hs", "sql vhd vhdl"),
    (";", &INI, "", "ini asm"),
];

fn family(file: &str) -> Option<&'static (&'static str, &'static Lexicon, &'static str, &'static str)> {
    if ["CMakeLists.txt", "Makefile", "Dockerfile", "BUILD"].contains(&path::file_name(file)) {
        return Some(&FAMILIES[1]);
    }
    let extension = path::extension(file);
    FAMILIES.iter().find(|(.., programs, others)| lists(programs, extension) || lists(others, extension))
}

/// What opens a comment to the end of the line, in any file in which a person could write a marker.
pub fn comment_sign(file: &str) -> Option<&'static str> {
    Language::of(file).map(|language| language.comment_sign).or_else(|| Some(family(file)?.0))
}

/// Whether `file` is source code whose imports and symbols we do not read.
pub fn is_program(file: &str) -> bool {
    let extension = path::extension(file);
    FAMILIES.iter().any(|(.., programs, _)| lists(programs, extension))
}

/// Whether `file` is PlantUML.
pub fn is_diagram(file: &str) -> bool {
    lists("puml plantuml pu iuml wsd", path::extension(file))
}

/// How the comments of `file` are written, if we know.
pub fn lexicon(file: &str) -> Option<&'static Lexicon> {
    let name = path::file_name(file);
    family(file).map(|(_, lexicon, ..)| *lexicon).or(match path::extension(file) {
        "json" | "css" => Some(&SLASHES),
        _ if is_diagram(file) => Some(&PLANTUML),
        "" | "env" | "properties" | "txt" | "repos" => Some(&HASHES),
        _ if name.starts_with(".env") || name.starts_with("Dockerfile") => Some(&HASHES),
        _ => None,
    })
}

/// Whether moving a line of `file` sideways can change what it means.
pub fn has_meaningful_indentation(file: &str) -> bool {
    let extension = path::extension(file);
    extension.is_empty() || lists("yaml yml mk bzl bazel robot hs sass pug nim coffee pyx", extension)
}

/// The comment that one of `signs` opens at `at`, or the string that opens there and hides such signs.
fn comment_or_string(text: &[u8], at: usize, signs: &[&str]) -> Option<Region> {
    let before = at.checked_sub(1).map(|last| text[last]);
    let closed_by = |closer: &[u8]| Region::comment(at..at + 2 + memchr::memmem::find(&text[at + 2..], closer)? + 2);
    match signs.iter().copied().find(|sign| text[at..].starts_with(sign.as_bytes())) {
        Some("/*") => closed_by(b"*/"),
        Some("--[[") => closed_by(b"]]"),
        Some("//") if before == Some(b':') => None,
        Some("#" | "# " | ";")
            if before.is_some_and(|last| !last.is_ascii_whitespace()) || text[at..].starts_with(b"#!") =>
        {
            None
        }
        Some(_) => Region::comment(at..lexer::line_end(text, at)),
        None if matches!(text[at], b'"' | b'\'') && !before.is_some_and(lexer::is_word) => lexer::quoted(text, at),
        None => None,
    }
}
