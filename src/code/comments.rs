//! Comments in the files that we do not parse.

use crate::source::path;
use crate::source::search::lists;
use crate::syntax::language::Language;

/// A comment sign with the extensions of its programming languages, then those of its other formats.
const SIGNS: [(&str, &str, &str); 4] = [
    ("//", "cs kt kts swift scala dart php groovy zig vue svelte", "proto gradle idl jsonc scss v sv"),
    ("#", "rb pl r jl ex exs", "sh bash ps1 yaml yml toml cfg conf cmake bzl bazel mk tf robot feature msg srv action"),
    ("--", "lua adb ads hs", "sql vhd vhdl"),
    (";", "", "ini asm"),
];

/// What opens a comment to the end of the line, in any file for which we know.
pub fn sign(file: &str) -> Option<&'static str> {
    if let Some(language) = Language::of(file) {
        return Some(language.comment_sign);
    }
    let by_name = ["CMakeLists.txt", "Makefile", "Dockerfile", "BUILD"].contains(&path::file_name(file)).then_some("#");
    SIGNS
        .iter()
        .find(|(_, programs, others)| lists(programs, path::extension(file)) || lists(others, path::extension(file)))
        .map(|(sign, ..)| *sign)
        .or(by_name)
}

/// Source code whose imports we do not read.
pub fn is_unparsed_program(file: &str) -> bool {
    SIGNS.iter().any(|(_, programs, _)| lists(programs, path::extension(file)))
}

/// `line` without its comment, and without its indentation where that has no meaning.
pub fn code_of<'a>(line: &'a str, sign: Option<&str>) -> &'a str {
    let Some(sign) = sign else { return line.trim_end() };
    let line = if sign == "#" { line } else { line.trim_start() };
    let is_block_comment = ["/*", "* "].iter().any(|start| line.starts_with(start))
        && line.split_once("*/").is_none_or(|(_, after)| after.trim().is_empty());
    if sign == "//" && (is_block_comment || matches!(line.trim_end(), "*" | "*/")) {
        return "";
    }
    let (mut quote, mut after_space) = (None, true);
    for (at, letter) in line.char_indices() {
        match letter {
            _ if quote.is_none() && after_space && line[at..].starts_with(sign) && !line.starts_with("#!") => {
                return line[..at].trim_end();
            }
            '"' | '\'' if quote.is_none() => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            _ => {}
        }
        after_space = letter.is_whitespace();
    }
    line.trim_end()
}
