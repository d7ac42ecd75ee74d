//! The two forms in which sphinx-codelinks finds a need in a comment: one line, or a block.

use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::MarkupLine;
use crate::project::sphinx::codelinks::{CodeProject, OneLineField, OneLineStyle};
use crate::project::sphinx::strings;
use crate::source::path;
use crate::source::search::{LineCounter, lists};
use crate::syntax::language::Language;
use crate::syntax::lexer;
use crate::syntax::lexer::{Lexicon, Region};

/// The commonest tags of JSDoc and of docstrings, which sphinx-codelinks knows to be no needs.
const DOCUMENTATION_TAGS: &str = "arg argument author brief callback default deprecated description example exception \
    extends file import keyword link note param property raise raises remarks return returns rtype see since summary \
    template throws todo type typedef typeParam var version warning yield yields";
const HASH_COMMENTS: Lexicon = Lexicon { openers: b"#\"'", region_at: hash_region };

#[derive(Debug, Default, PartialEq)]
pub struct CommentMarker {
    pub line: u32,
    /// With `type`, `title` and `content`.
    pub options: Vec<(String, String)>,
    pub content_line: Option<u32>,
    pub is_markdown: bool,
    /// Why it makes no need, and the remedy.
    pub fault: Option<&'static str>,
}

/// A line of a comment: as written, and without the comment's marks.
type Row<'a> = (&'a str, MarkupLine<'a>);

pub fn markers(file: &str, text: &str, code: &CodeProject) -> Vec<CommentMarker> {
    let (style, mut markers) = (&code.one_line, Vec::new());
    if !text.contains(&style.start) && code.block.is_none() {
        return markers;
    }
    for comment in comments(file, text) {
        let (mut rest, first) = (&comment[..], comment[0].0);
        let has_tags = first.starts_with(['"', '\'']) || code.comment_type == "ts" && first.starts_with("/**");
        while let Some((raw, line)) = rest.first() {
            let (marker, length) = match code.block.as_ref().and_then(|(open, close)| block(rest, open, close)) {
                Some((marker, length)) => (Some(marker), length),
                None if is_reference(raw, code) || has_tags && is_tag(line.text) => (None, 1),
                None => (one_line(raw, style), 1),
            };
            markers.extend(marker.map(|marker| CommentMarker { line: line.number, ..marker }));
            rest = &rest[length..];
        }
    }
    markers
}

fn is_reference(text: &str, code: &CodeProject) -> bool {
    let markers = &code.reference_markers;
    markers.iter().any(|marker| text.contains(marker)) || markers.is_empty() && text.contains("@need-ids:")
}

fn is_tag(text: &str) -> bool {
    let word = text.strip_prefix('@').and_then(|rest| rest.split([' ', ':', '{']).next());
    word.is_some_and(|word| lists(DOCUMENTATION_TAGS, word))
}

/// In YAML and shell scripts, a comment or a string starts only where a word does.
fn hash_region(text: &[u8], at: usize) -> Option<Region> {
    match text[at] {
        _ if at > 0 && !text[at - 1].is_ascii_whitespace() && text[at - 1] != b'=' => None,
        b'#' => Region::comment(at..lexer::line_end(text, at)),
        _ => lexer::quoted(text, at),
    }
}

/// Line comments that follow each other directly are one comment.
fn comments<'a>(file: &str, text: &'a str) -> Vec<Vec<Row<'a>>> {
    let lexicon = match Language::of(file) {
        Some(language) => &language.grammar.lexicon,
        None if lists("yml yaml sh bash zsh ksh", path::extension(file)) => &HASH_COMMENTS,
        None => Language::of("any.c").map_or(&HASH_COMMENTS, |language| &language.grammar.lexicon),
    };
    let (mut comments, mut counter, mut last_line_comment) = (Vec::<Vec<Row>>::new(), LineCounter::new(text), None);
    for region in lexer::regions(text, lexicon).filter(|region| region.is_comment) {
        let number = counter.line_at(region.bytes.start);
        let raw = text.get(region.bytes).unwrap_or_default();
        let Some(body) = ["///", "//!", "//", "#"].iter().find_map(|mark| raw.strip_prefix(mark)) else {
            comments.push(
                raw.split('\n')
                    .zip(number..)
                    .map(|(raw, number)| (raw, MarkupLine::new(unframe(raw), number)))
                    .collect(),
            );
            continue;
        };
        let row = (raw, MarkupLine::new(body, number));
        match comments.last_mut().filter(|_| last_line_comment == Some(number - 1)) {
            Some(comment) => comment.push(row),
            None => comments.push(vec![row]),
        }
        last_line_comment = Some(number);
    }
    comments.retain(|comment| !comment.is_empty());
    comments
}

/// A line of a block comment or docstring without its delimiters and its leading star.
fn unframe(raw: &str) -> &str {
    let raw = ["*/", "\"\"\"", "'''"].iter().find_map(|close| raw.trim_end().strip_suffix(close)).unwrap_or(raw);
    let opened = ["/**", "/*!", "/*", "\"\"\"", "'''"].iter().find_map(|open| raw.strip_prefix(open));
    let starred = || raw.trim_start().strip_prefix('*').filter(|rest| rest.is_empty() || rest.starts_with(' '));
    opened.or_else(starred).unwrap_or(raw)
}

/// `@need[md] type: title`, options, content, `@endneed`. Also gives the number of rows.
fn block(rows: &[Row], open: &str, close: &str) -> Option<(CommentMarker, usize)> {
    let header = rows[0].1.text.strip_prefix(open).filter(|rest| rest.is_empty() || rest.starts_with(['[', ' ']))?;
    let refused = |fault, length| Some((CommentMarker { fault: Some(fault), ..CommentMarker::default() }, length));
    let Some(end) = rows.iter().skip(1).position(|(_, line)| line.text == close) else {
        return refused("the block is not closed in its comment; close it", rows.len());
    };
    let (tag, header) = header.strip_prefix('[').and_then(|rest| rest.split_once(']')).unwrap_or(("", header));
    let Some((kind, title)) = header.trim().split_once(':').filter(|(kind, _)| !kind.contains(' ')) else {
        return refused("its first line is not `type: title`; correct it", end + 2);
    };
    let mut options = vec![("type".to_owned(), kind.to_owned()), ("title".to_owned(), title.trim().to_owned())];
    let mut lines: Vec<MarkupLine> = rows[1..=end].iter().map(|(_, line)| *line).collect();
    let mut at = 0;
    while let Some((name, value)) = lines
        .get(at)
        .and_then(|line| line.text.strip_prefix(':')?.split_once(':'))
        .filter(|(_, value)| !value.starts_with('`'))
    {
        let more: Vec<&str> =
            lines[at + 1..].iter().take_while(|line| line.indent > lines[at].indent).map(|line| line.text).collect();
        if options.iter().all(|(given, _)| given != name) {
            options.push((name.to_owned(), format!("{value} {}", more.join(" ")).trim().to_owned()));
        }
        at += 1 + more.len();
    }
    let content = markup::trim(&mut lines[at..]);
    markup::dedent(content);
    options.push(("content".to_owned(), markup::join(content).replace(&format!("\\{close}"), close)));
    let content_line = content.first().map(|line| line.number);
    Some((CommentMarker { options, content_line, is_markdown: tag == "md", ..CommentMarker::default() }, end + 2))
}

fn one_line(raw: &str, style: &OneLineStyle) -> Option<CommentMarker> {
    let (before, rest) = raw.split_once(&style.start)?;
    let text = match &style.end {
        Some(end) => rest.rsplit_once(end.as_str())?.0.trim(),
        None => Some(rest.trim()).filter(|_| !before.contains(char::is_alphanumeric))?,
    };
    let required = style.fields.iter().filter(|field| field.default.is_null()).count();
    if text.is_empty() || style.start.chars().count() == 1 && required > 1 && !text.contains(style.separator) {
        return None;
    }
    let values = split_fields(text, style);
    let option = |(index, field): (usize, &OneLineField)| {
        let value = match values.get(index).map(|value| value.trim()) {
            Some(list) if field.is_list => list.strip_prefix('[')?.strip_suffix(']')?.to_owned(),
            Some(value) => value.to_owned(),
            None => Some(strings(&field.default).join(",")).filter(|_| !field.default.is_null())?,
        };
        Some((field.name.clone(), value))
    };
    let options = style.fields.iter().enumerate().map(option).collect::<Option<Vec<_>>>();
    Some(match options.filter(|_| values.len() <= style.fields.len()) {
        Some(options) => CommentMarker { options, ..CommentMarker::default() },
        None => CommentMarker {
            fault: Some("it has too few or too many fields, or a list without brackets; correct it"),
            ..CommentMarker::default()
        },
    })
}

fn split_fields(text: &str, style: &OneLineStyle) -> Vec<String> {
    let (mut values, mut value, mut in_brackets) = (Vec::new(), String::new(), false);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let is_list = style.fields.get(values.len()).is_some_and(|field| field.is_list);
        in_brackets = is_list && (character == '[' || in_brackets && character != ']');
        match character {
            '\\' if !is_list => value
                .push(characters.next_if(|next| *next == style.separator || "[]\\".contains(*next)).unwrap_or('\\')),
            _ if character == style.separator && !in_brackets => values.push(std::mem::take(&mut value)),
            _ => value.push(character),
        }
    }
    values.push(value);
    values
}
