//! reStructuredText. Lists and quotations need no recursion: their markers are turned into indent.

use std::borrow::Cow;

use super::{
    Directive, DirectiveOption, Markup, MarkupElement, MarkupLine, Parts, dedent, join, run_end, tables, trim,
};

pub fn scan<'a>(lines: &mut [MarkupLine<'a>], visit: &mut dyn FnMut(MarkupElement<'_, 'a>)) {
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at = if line.is_blank() {
            at + 1
        } else if line.text == ".." || line.text.starts_with(".. ") {
            explicit(lines, at, visit)
        } else if let Some(width) = list_marker(lines, at) {
            lines[at] = line.from(width);
            at
        } else if let Some((_, rest)) = field(line.text) {
            hang(lines, at, rest)
        } else if let Some((cells, end)) = tables::at(lines, at) {
            cells.into_iter().for_each(|mut cell| visit(MarkupElement::Nested(&mut cell)));
            end
        } else if line.text.starts_with(">>> ") {
            run_end(lines, at, |line| !line.is_blank())
        } else {
            heading(lines, at, visit).unwrap_or_else(|| paragraph(lines, at, visit))
        };
    }
}

/// The end of the lines from `start` on that are indented by more than `indent`.
fn block_end(lines: &[MarkupLine], start: usize, indent: usize) -> usize {
    run_end(lines, start, |line| line.is_blank() || line.indent > indent)
}

/// A directive, footnote or comment.
fn explicit<'a>(lines: &mut [MarkupLine<'a>], at: usize, visit: &mut dyn FnMut(MarkupElement<'_, 'a>)) -> usize {
    let line = lines[at];
    let rest = line.text[2..].trim_start();
    if rest.is_empty() && lines.get(at + 1).is_none_or(MarkupLine::is_blank) {
        return at + 1;
    }
    let footnote = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    if let Some((_, text)) =
        footnote.filter(|(label, text)| !label.contains(' ') && (text.is_empty() || text.starts_with(' ')))
    {
        return hang(lines, at, text.trim_start());
    }
    let end = block_end(lines, at + 1, line.indent);
    let substitution = rest.strip_prefix('|').and_then(|rest| rest.split_once("| "));
    if let Some((name, text)) =
        substitution.map_or_else(|| directive_start(line.text), |(_, rest)| name_and_rest(rest.trim_start()))
    {
        let last = lines[..end].iter().rposition(|line| !line.is_blank()).unwrap_or(at);
        let last_line = lines[last].number;
        lines[at] = MarkupLine { text, indent: 0, ..line };
        dedent(&mut lines[at + 1..end]);
        let lines = &mut lines[at..=last];
        let directive = Directive { name, markup: Markup::Rst, line: line.number, last_line, lines };
        visit(match substitution {
            Some((name, _)) => MarkupElement::Substitution(name, directive),
            None => MarkupElement::Directive(directive),
        });
    }
    end
}

/// The name and the rest of `.. name:: rest`.
pub fn directive_start(text: &str) -> Option<(&str, &str)> {
    name_and_rest(text.strip_prefix(".. ")?.trim_start())
}

fn name_and_rest(text: &str) -> Option<(&str, &str)> {
    let end = text.bytes().position(|byte| byte == b' ').unwrap_or(text.len());
    let (name, rest) = match text[..end].strip_suffix("::") {
        Some(name) => (name, &text[end..]),
        None => {
            (&text[..end], text[end..].strip_prefix(" ::").filter(|rest| rest.is_empty() || rest.starts_with(' '))?)
        }
    };
    let mut words = name.split(['-', '.', '_', '+', ':']);
    words.all(|word| !word.is_empty() && word.chars().all(char::is_alphanumeric)).then(|| (name, rest.trim_start()))
}

/// Aligns the text after a field name or footnote label with the lines below it.
fn hang<'a>(lines: &mut [MarkupLine<'a>], at: usize, text: &'a str) -> usize {
    let line = lines[at];
    let below = lines[at + 1..].iter().find(|next| !next.is_blank()).map_or(0, |next| next.indent);
    lines[at] = MarkupLine { text, indent: below.max(line.indent + 1), ..line };
    at
}

/// The width of a bullet or enumerator.
fn list_marker(lines: &[MarkupLine], at: usize) -> Option<usize> {
    let first_word =
        |line: &MarkupLine| line.text.bytes().take(8).position(|byte| byte == b' ').unwrap_or(line.text.len());
    let is_enumerator = |word: &str| {
        let label = word.strip_suffix(['.', ')']).map_or("", |label| label.trim_start_matches('('));
        let all = |test: fn(&u8) -> bool| !label.is_empty() && label.as_bytes().iter().all(test);
        label == "#"
            || all(u8::is_ascii_digit)
            || all(|byte| b"ivxIVX".contains(byte))
            || label.len() == 1 && all(u8::is_ascii_alphabetic)
    };
    let (line, width) = (&lines[at], first_word(&lines[at]));
    let goes_on = |next: &MarkupLine| {
        next.is_blank() || next.indent != line.indent || is_enumerator(&next.text[..first_word(next)])
    };
    match &line.text[..width] {
        "-" | "*" | "+" | "•" | "‣" | "⁃" => Some(width),
        word => (width < 8 && is_enumerator(word) && lines.get(at + 1).is_none_or(goes_on)).then_some(width),
    }
}

/// The name and the rest of `:name: rest`.
fn field(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix(':').filter(|inner| !inner.starts_with([':', ' ']))?;
    let bytes = inner.as_bytes();
    let end =
        (0..bytes.len()).find(|&at| bytes[at] == b':' && matches!(bytes.get(at + 1), None | Some(b' ' | b'`')))?;
    let (name, rest) = (&inner[..end], &inner[end + 1..]);
    (!rest.starts_with('`') && !name.ends_with(' ')).then(|| (name, rest.trim_start()))
}

fn heading<'a>(lines: &[MarkupLine<'a>], at: usize, visit: &mut dyn FnMut(MarkupElement<'_, 'a>)) -> Option<usize> {
    let adornment = |position: usize| {
        let line = lines.get(position).filter(|line| line.indent == lines[at].indent)?;
        let mark = *line.text.as_bytes().first().filter(|mark| mark.is_ascii_punctuation())?;
        line.text.bytes().all(|byte| byte == mark).then_some((mark, line.text.len()))
    };
    let overlined =
        usize::from(adornment(at).is_some() && adornment(at) == adornment(at + 2) && !lines[at + 1].is_blank());
    let (title, (mark, length)) = (lines[at + overlined], adornment(at + overlined + 1)?);
    if length < title.text.chars().count().min(4) {
        return None;
    }
    visit(MarkupElement::Heading { title, style: (mark, overlined) });
    Some(at + overlined + 2)
}

/// A paragraph, and the literal block that it may announce.
fn paragraph<'a>(lines: &[MarkupLine<'a>], at: usize, visit: &mut dyn FnMut(MarkupElement<'_, 'a>)) -> usize {
    let indent = lines[at].indent;
    let end = run_end(lines, at, |line| !line.is_blank() && line.indent == indent);
    visit(MarkupElement::Prose(&lines[at..end]));
    let is_term = end == at + 1 && lines.get(end).is_some_and(|next| next.indent > indent);
    let last = lines[end - 1].text;
    if is_term || !last.ends_with("::") || last.ends_with("\\::") {
        return end;
    }
    let start = run_end(lines, end, |line| line.is_blank());
    match lines.get(start).filter(|first| first.indent == indent).and_then(|first| first.text.chars().next()) {
        // A literal block without indent is the lines that begin with the same mark.
        Some(mark) if mark.is_ascii_punctuation() => {
            run_end(lines, start, |line| line.indent == indent && line.text.starts_with(mark))
        }
        _ => block_end(lines, end, indent),
    }
}

pub fn parts<'l, 'a>(lines: &'l mut [MarkupLine<'a>]) -> Result<Parts<'l, 'a>, String> {
    let start = usize::from(lines[0].is_blank());
    let (head, content) = lines.split_at_mut(run_end(lines, start, |line| !line.is_blank()));
    let head = &mut head[start..];
    let mut at = run_end(head, 0, |line| line.indent > 0 || field(line.text).is_none());
    let argument = text_of(&head[..at]);
    let mut options: Vec<DirectiveOption> = Vec::with_capacity(head.len() - at);
    while let Some(&line) = head.get(at) {
        let (name, text) = field(line.text)
            .filter(|(name, _)| !name.contains(' '))
            .ok_or("text follows its options directly; put a blank line between them")?;
        let name = if name.chars().any(char::is_uppercase) { Cow::Owned(name.to_lowercase()) } else { name.into() };
        let end = block_end(head, at + 1, 0);
        head[at].text = text;
        dedent(&mut head[at + 1..end]);
        options.push(DirectiveOption { name, value: text_of(&head[at..end]), line: line.number });
        at = end;
    }
    match repeated(&options) {
        Some(name) => Err(format!("it has `:{name}:` twice; join the two")),
        None => Ok(Parts { argument, options, content: trim(content) }),
    }
}

fn repeated<'o>(options: &'o [DirectiveOption]) -> Option<&'o str> {
    let mut names: Vec<&str> = options.iter().map(|option| option.name.as_ref()).collect();
    names.sort_unstable();
    names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}

fn text_of<'a>(lines: &[MarkupLine<'a>]) -> Cow<'a, str> {
    match lines {
        [only] => only.text.into(),
        _ => join(lines).trim_start().to_owned().into(),
    }
}
