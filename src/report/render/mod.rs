//! One file per output format.

pub mod annotations;
pub mod csv;
pub mod html;
pub mod markdown;
pub mod mermaid;
pub mod patch;

pub mod terminal;

use std::borrow::Cow;

// @implements SPEC_ESCAPE
/// `text` on one line, with nothing in it that a terminal would obey or that reorders what is shown.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let replace = |c: char| match c {
        _ if !is_unsafe(c) => c,
        _ if c.is_whitespace() => ' ',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(replace).collect()
}

fn escape_html(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
