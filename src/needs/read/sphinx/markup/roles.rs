//! The roles in a paragraph, outside inline literals.

use super::{Markup, MarkupLine};

pub struct InlineRole<'a> {
    pub name: String,
    pub text: String,
    /// The line on which it starts.
    pub line: MarkupLine<'a>,
}

pub fn roles<'a>(paragraph: &[MarkupLine<'a>], markup: Markup) -> Vec<InlineRole<'a>> {
    let before_text = if markup == Markup::Rst { ":`" } else { "}`" };
    if !paragraph
        .iter()
        .any(|line| memchr::memchr(b'`', line.text.as_bytes()).is_some() && line.text.contains(before_text))
    {
        return Vec::new();
    }
    let text = paragraph.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
    let (mut found, mut at, mut row, mut counted) = (Vec::new(), 0, 0, 0);
    let mut unclosed = Vec::new();
    while let Some(open) = text[at..].find('`').map(|offset| at + offset) {
        let run = text[open..].bytes().take_while(|byte| *byte == b'`').count();
        let ticks = if markup == Markup::Rst { run.min(2) } else { run };
        let start = open + ticks;
        let end = if unclosed.contains(&ticks) { None } else { text[start..].find(&text[open..start]) };
        let Some(end) = end.map(|length| start + length) else {
            unclosed.push(ticks);
            at = open + run;
            continue;
        };
        if let Some(name) = name_before(&text[at..open], markup).filter(|_| markup != Markup::Rst || ticks == 1) {
            row += text[counted..open].matches('\n').count();
            counted = open;
            found.push(InlineRole {
                name: name.to_lowercase(),
                text: text[start..end].to_owned(),
                line: paragraph[row],
            });
        }
        at = end + text[end..].bytes().take_while(|byte| *byte == b'`').count();
    }
    found
}

/// The name in a closing `:name:` or `{name}`.
fn name_before(text: &str, markup: Markup) -> Option<&str> {
    let (open, close) = if markup == Markup::Rst { (':', ':') } else { ('{', '}') };
    let (before, name) = text.strip_suffix(close)?.rsplit_once(open)?;
    let is_glued = markup == Markup::Rst && before.ends_with(char::is_alphanumeric);
    (!is_glued && !before.ends_with('\\')).then_some(name)
}
