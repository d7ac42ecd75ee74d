//! The records of one `.trlc` file. After a fault, reading goes on at the next record.

use TrlcKind::{Name, Sign};

use super::token;
use super::token::{TrlcKind, TrlcToken};
use crate::needs::read::excerpt::SourceText;
use crate::needs::read::plain::ParsedFile;
use crate::needs::{CitationKind, Need, Spliced};
use crate::source::search::{Pattern, compile, lists};

/// The fields that are the content by habit. A record with none of them has its first string there.
const CONTENT_FIELDS: [&str; 3] = ["description", "text", "statement"];

struct TrlcParser<'s, 't> {
    source: &'s SourceText<'t>,
    imports: Vec<&'t str>,
    /// Its extra is the package.
    parsed: ParsedFile<String>,
}

/// The extra of the result is the file's package.
pub fn records(source: &SourceText) -> ParsedFile<String> {
    let tokens = token::tokens(source.text);
    let mut parser = TrlcParser { source, imports: Vec::new(), parsed: ParsedFile::default() };
    let (mut rest, mut sections) = (&tokens[..], Vec::new());
    while let Some(first) = rest.first() {
        let length = match (first.text, rest.get(1)) {
            ("package", Some(name)) if name.kind == Name => {
                parser.parsed.extra = name.text.to_owned();
                2
            }
            ("import", Some(name)) if name.kind == Name => {
                parser.imports.push(name.text);
                2 + usize::from(name.text.ends_with('.'))
            }
            ("section", _) if starts_with(&rest[1..], &[TrlcKind::String, Sign('{')]) => {
                sections.push(first);
                3
            }
            ("}", _) if sections.pop().is_some() => 1,
            _ if opens_record(rest) => parser.record(rest),
            _ => {
                parser.refuse(first, "a record such as `Type Name { … }` should start here");
                1
            }
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    if let Some(section) = sections.pop() {
        parser.refuse(section, "no `}` closes this section");
    }
    parser.parsed
}

fn starts_with(tokens: &[TrlcToken], kinds: &[TrlcKind]) -> bool {
    tokens.iter().map(|token| token.kind).take(kinds.len()).eq(kinds.iter().copied())
}

fn opens_record(tokens: &[TrlcToken]) -> bool {
    starts_with(tokens, &[Name, Name, Sign('{')])
}

impl TrlcParser<'_, '_> {
    fn refuse(&mut self, token: &TrlcToken, cause: &str) {
        let cause = if token.kind == TrlcKind::Unclosed { "this string or comment does not end" } else { cause };
        self.parsed.refuse(self.source.malformed(token.start, cause));
    }

    /// Reads the record that `tokens` start with, and gives the number of its tokens.
    fn record(&mut self, tokens: &[TrlcToken]) -> usize {
        let (kind, name) = (&tokens[0], &tokens[1]);
        let end = (3..tokens.len())
            .find(|at| tokens[*at].kind == Sign('}') || opens_record(&tokens[*at..]))
            .unwrap_or(tokens.len());
        let (body, closing) = (&tokens[3..end], tokens.get(end).filter(|token| token.kind == Sign('}')));
        let starts: Vec<usize> = (0..body.len()).filter(|at| starts_with(&body[*at..], &[Name, Sign('=')])).collect();
        let stray = body.first().filter(|_| starts.first() != Some(&0));
        if let Some(token) = body.iter().find(|token| token.kind == TrlcKind::Unclosed).or(stray) {
            self.refuse(token, "a field such as `name = value` should start here");
        } else if closing.is_none() {
            self.refuse(name, "no `}` closes this record");
        } else if self.parsed.extra.is_empty() {
            self.refuse(name, "no `package` stands before this record");
        }
        let type_name = kind.text.rsplit('.').next().unwrap_or_default();
        let mut need = self.source.need(&self.qualified(name.text), type_name, kind.start);
        need.last_line = Some(self.source.line(closing.unwrap_or(&tokens[end - 1]).start));
        need.title = name.text.to_owned();
        let ends = starts.iter().skip(1).copied().chain([body.len()]);
        let fields: Vec<(&str, &[TrlcToken])> =
            starts.iter().zip(ends).map(|(start, end)| (body[*start].text, &body[start + 2..end])).collect();
        let is_text = |(_, value): &&(&str, &[TrlcToken])| value.len() == 1 && value[0].kind == TrlcKind::String;
        let by_habit = CONTENT_FIELDS.iter().find_map(|habit| fields.iter().find(|(name, _)| name == habit));
        let content = by_habit.or_else(|| fields.iter().find(is_text)).map(|(name, _)| *name);
        for (field, value) in fields {
            let text = self.value(field, value, &mut need);
            if Some(field) == content { need.set_content(&text) } else { need.add_field(field, &text) }
        }
        self.parsed.needs.push(need);
        end + usize::from(closing.is_some())
    }

    fn qualified(&self, name: &str) -> String {
        if name.contains('.') || self.parsed.extra.is_empty() {
            name.to_owned()
        } else {
            format!("{}.{name}", self.parsed.extra)
        }
    }

    /// Whether `name` is that of a record. `Enum.value` looks the same, but starts with no package that is in sight.
    fn names_record(&self, name: &str) -> bool {
        let is_in_sight = |package: &str| {
            let is_below = |import: &&str| import.ends_with('.') && format!("{package}.").starts_with(import);
            package == self.parsed.extra || self.imports.contains(&package) || self.imports.iter().any(is_below)
        };
        name.rsplit_once('.').map_or(!lists("true false null", name), |(package, _)| is_in_sight(package))
    }

    /// Adds the links of a field to `need`, and gives its text if it has none.
    fn value(&mut self, field: &str, tokens: &[TrlcToken], need: &mut Need) -> Spliced {
        let (source, mut text, links) = (self.source, Spliced::default(), need.links.len());
        for (position, token) in tokens.iter().enumerate() {
            let end = token.start + token.text.len();
            match token.kind {
                Name if self.names_record(token.text) => {
                    let is_pinned = starts_with(&tokens[position + 1..], &[Sign('@'), TrlcKind::Number]);
                    need.add_link(field, &self.qualified(token.text), is_pinned.then(|| tokens[position + 2].text));
                }
                Name if token.text == "null" => {}
                Name => text.append(&source.copy(end - token.text.rsplit('.').next().unwrap_or_default().len()..end)),
                TrlcKind::String => {
                    let (value, bytes) = token.string();
                    text.append(&source.found(&value, bytes));
                    self.add_citations(token, need);
                }
                Sign(',') if tokens.get(position + 1).is_some_and(|next| next.kind != Sign(']')) => {
                    text.append(&source.stand_in(", ", end))
                }
                Sign('[' | ']' | ',') => {}
                _ => text.append(&source.copy(token.start..end)),
            }
        }
        if need.links.len() == links { text } else { Spliced::default() }
    }

    /// Adds each `[[Name]]` of a string. Without the model, only its capital tells it from an attribute of C++.
    fn add_citations(&mut self, string: &TrlcToken, need: &Need) {
        static CITED: Pattern = Pattern::new(|| compile(r"\[\[([\w., ]+)\]\]"));
        for found in CITED.captures_iter(string.text) {
            let at = string.start + found.get_match().start();
            for name in found[1]
                .split(',')
                .map(str::trim)
                .filter(|name| name.contains(char::is_uppercase) && !name.contains(' '))
            {
                if self.names_record(name) {
                    self.parsed.citations.push(self.source.citation(
                        CitationKind::Reference,
                        &self.qualified(name),
                        Some(need.id.clone()),
                        at,
                    ));
                }
            }
        }
    }
}
