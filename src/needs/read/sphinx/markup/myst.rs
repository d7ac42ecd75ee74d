//! MyST Markdown.

use std::borrow::Cow;

use super::{Directive, DirectiveOption, Markup, MarkupElement, MarkupLine, Parts, dedent, join, run_end, trim};
use crate::source::search::lists;

/// From this indent on, a line is code.
const CODE_INDENT: usize = 4;

pub fn scan<'a>(lines: &mut [MarkupLine<'a>], colon_fences: bool, visit: &mut dyn FnMut(MarkupElement<'_, 'a>)) {
    // The indent of the text in each open list item.
    let mut margins: Vec<usize> = Vec::new();
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        while !line.is_blank() && margins.pop_if(|margin| line.indent < *margin).is_some() {}
        let margin = margins.last().copied().unwrap_or(0);
        at = if line.is_blank() || line.indent >= margin + CODE_INDENT || line.text.starts_with('%') {
            at + 1
        } else if let Some(length) = fence_length(line.text, colon_fences) {
            fence(lines, at, length, margin, Markup::Myst { colon_fences }, visit)
        } else if let Some(width) = list_marker(line.text) {
            lines[at] = line.from(width);
            margins.push(lines[at].indent.clamp(line.indent + width + 1, line.indent + width + CODE_INDENT));
            at
        } else if line.text.starts_with('>') {
            let end = run_end(lines, at, |line| line.text.starts_with('>'));
            for line in &mut lines[at..end] {
                *line = MarkupLine::new(line.text[1..].strip_prefix(' ').unwrap_or(&line.text[1..]), line.number);
            }
            visit(MarkupElement::Nested(&mut lines[at..end]));
            end
        } else if line.text.starts_with("<!--") {
            run_end(lines, at, |line| !line.text.contains("-->")) + 1
        } else if is_html_tag(line.text) {
            run_end(lines, at, |line| !line.is_blank())
        } else if let Some(level) = heading_level(line.text) {
            visit(MarkupElement::Heading { title: line.from(level), style: (b'#', level) });
            at + 1
        } else if let Some(level) = lines.get(at + 1).filter(|next| next.indent >= margin).and_then(underline_level) {
            visit(MarkupElement::Heading { title: line, style: (b'#', level) });
            at + 2
        } else {
            let end = run_end(lines, at + 1, |line| !ends_paragraph(line, margin, colon_fences));
            visit(MarkupElement::Prose(&lines[at..end]));
            end
        };
    }
}

fn ends_paragraph(line: &MarkupLine, margin: usize, colon_fences: bool) -> bool {
    let text = line.text;
    let opens_block = || {
        text.starts_with(['>', '%'])
            || text.starts_with("<!--")
            || fence_length(text, colon_fences).or(list_marker(text)).or(heading_level(text)).is_some()
    };
    line.is_blank() || line.indent < margin + CODE_INDENT && opens_block()
}

fn fence_length(text: &str, colon_fences: bool) -> Option<usize> {
    let mark = text.bytes().next().filter(|mark| matches!(mark, b'`' | b'~') || colon_fences && *mark == b':')?;
    let length = text.bytes().take_while(|byte| *byte == mark).count();
    (length >= 3 && !(mark == b'`' && text[length..].contains('`'))).then_some(length)
}

/// The width of a bullet, a number or the colon of a definition.
fn list_marker(text: &str) -> Option<usize> {
    let digits = text.bytes().take(9).take_while(u8::is_ascii_digit).count();
    let rest =
        if digits == 0 { text.strip_prefix(['-', '*', '+', ':']) } else { text[digits..].strip_prefix(['.', ')']) }?;
    (rest.is_empty() || rest.starts_with(' ')).then_some(digits + 1)
}

fn heading_level(text: &str) -> Option<usize> {
    let level = text.bytes().take(7).take_while(|byte| *byte == b'#').count();
    ((1..=6).contains(&level) && text[level..].starts_with(' ')).then_some(level)
}

/// The level of the heading that a line of `=` or `-` makes of the line above.
fn underline_level(line: &MarkupLine) -> Option<usize> {
    let is_of = |mark| line.text.len() > 1 && line.text.bytes().all(|byte| byte == mark);
    [b'=', b'-'].into_iter().position(is_of).map(|position| position + 1)
}

/// A line that opens an HTML block, which runs to the next blank line: a block's tag, or any one tag alone.
fn is_html_tag(text: &str) -> bool {
    const BLOCKS: &str = "address article aside blockquote body caption center col colgroup dd details dialog div dl dt \
        fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe legend li link main menu nav \
        ol p section summary table tbody td tfoot th thead title tr ul";
    let Some(rest) = text.strip_prefix('<') else { return false };
    let rest = rest.trim_start_matches('/');
    let (name, after_name) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
    let is_alone = after_name.find('>').is_some_and(|end| end + 1 == after_name.len());
    !name.is_empty() && after_name.starts_with([' ', '>', '/']) && (is_alone || lists(BLOCKS, &name.to_lowercase()))
}

fn fence<'a>(
    lines: &mut [MarkupLine<'a>],
    at: usize,
    length: usize,
    margin: usize,
    markup: Markup,
    visit: &mut dyn FnMut(MarkupElement<'_, 'a>),
) -> usize {
    let open = lines[at];
    let (marks, info) = open.text.split_at(length);
    let closes = |line: &MarkupLine| {
        (margin..margin + CODE_INDENT).contains(&line.indent)
            && line.text.starts_with(marks)
            && line.text.bytes().all(|byte| byte == marks.as_bytes()[0])
    };
    let end = run_end(lines, at + 1, |line| line.is_blank() || line.indent >= margin && !closes(line));
    let after = end + usize::from(lines.get(end).is_some_and(closes));
    let last_line = lines[after - 1].number;
    lines[at + 1..end].iter_mut().for_each(|line| line.indent = line.indent.saturating_sub(open.indent));
    if let Some((name, text)) = directive_start(info) {
        lines[at] = MarkupLine { text, indent: 0, ..open };
        visit(MarkupElement::Directive(Directive {
            name,
            markup,
            line: open.number,
            last_line,
            lines: &mut lines[at..end],
        }));
    } else if marks.starts_with(':') {
        visit(MarkupElement::Nested(&mut lines[at + 1..end]));
    }
    after
}

/// The name and the rest of `{name} rest`.
pub fn directive_start(info: &str) -> Option<(&str, &str)> {
    let (first, rest) = info.trim_start().split_once(' ').unwrap_or((info.trim_start(), ""));
    Some((first.strip_prefix('{')?.strip_suffix('}')?, rest.trim_start()))
}

/// Where the options are, and where the content starts.
pub fn option_block(lines: &[MarkupLine]) -> (std::ops::Range<usize>, usize) {
    let is_rule = |line: &MarkupLine| line.indent == 0 && line.text.starts_with("---");
    if lines.get(1).is_some_and(is_rule) {
        let end = run_end(lines, 2, |line| !is_rule(line));
        return (2..end, lines.len().min(end + 1));
    }
    let end = run_end(lines, 1, |line| line.text.starts_with(':') && !line.text.starts_with(":::"));
    (1..end, end)
}

pub fn body<'l, 'a>(lines: &'l mut [MarkupLine<'a>]) -> &'l mut [MarkupLine<'a>] {
    let start = option_block(lines).1;
    lines[start - 1] = if lines[0].text.contains('`') { lines[0] } else { MarkupLine::new("", 0) };
    &mut lines[start - 1..]
}

pub fn parts<'l, 'a>(lines: &'l mut [MarkupLine<'a>]) -> Result<Parts<'l, 'a>, String> {
    let (block, start) = option_block(lines);
    let (head, content) = lines.split_at_mut(start);
    let (argument, has_colons) = (head[0].text.into(), block.start == 1);
    let block = &mut head[block];
    if has_colons {
        block.iter_mut().for_each(|line| *line = MarkupLine::new(&line.text[1..], line.number));
    }
    dedent(block);
    let (mut options, mut at) = (Vec::new(), 0);
    while let Some(&line) = block.get(at) {
        let end = run_end(block, at + 1, |line| line.is_blank() || line.indent > 0);
        if !line.is_blank() && !line.text.starts_with('#') {
            let pair = line.text.split_once(": ").or_else(|| Some((line.text.strip_suffix(':')?, "")));
            let (name, first) = pair.ok_or("a line among its options is not `name: value`; correct it")?;
            let value = scalar(first.trim_start(), trim(&mut block[at + 1..end]));
            options.push(DirectiveOption {
                name: name.trim_matches([' ', '"', '\'']).into(),
                value,
                line: line.number,
            });
        }
        at = end;
    }
    // The last of a repeated option wins.
    options.reverse();
    options.sort_by(|a, b| a.name.cmp(&b.name));
    options.dedup_by(|later, first| later.name == first.name);
    options.sort_by_key(|option| option.line);
    Ok(Parts { argument, options, content: trim(content) })
}

/// A value in YAML's plain, quoted or block style. All are strings.
fn scalar<'a>(first: &'a str, more: &mut [MarkupLine<'a>]) -> Cow<'a, str> {
    if first.starts_with('|') && first.len() <= 3 {
        dedent(more);
        return join(more).into();
    }
    let first = if first.starts_with('>') && first.len() <= 3 { "" } else { first };
    let words = std::iter::once(first).chain(more.iter().map(|line| line.text));
    let text = words.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ");
    let quoted = |mark: char| Some(text.strip_prefix(mark)?.rsplit_once(mark)?.0).filter(|_| !first.is_empty());
    match (quoted('"'), quoted('\'')) {
        (Some(inner), _) => crate::project::sphinx::python::unescape(inner).into(),
        (_, Some(inner)) => inner.replace("''", "'").into(),
        _ if first.is_empty() => text.into(),
        _ => format!(" {text}").split(" #").next().unwrap_or_default().trim().to_owned().into(),
    }
}
