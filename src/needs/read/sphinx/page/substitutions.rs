//! Substitutions: `|name|` in RST and `{{ name }}` in MyST, defined on the page or in `conf.py`.

use std::ops::Range;

use regex::Captures;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Page, Walker};
use crate::needs::read::sphinx::create::Reader;
use crate::needs::read::sphinx::filter::text_of;
use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::{Directive, Markup};
use crate::needs::{Location, Need, Spliced};
use crate::source::search::{LineCounter, Pattern, compile, find_word};
use crate::source::{GapKind, data, text};

/// Substitutions may name each other, so both their depth and what they add up to have a limit.
const DEEPEST: usize = 10;
const LONGEST: usize = 1 << 20;

/// By name as it is written in a text, in lower case for RST: `|limit|`, `{{limit}}`.
pub type Substitutions = FxHashMap<String, Spliced>;

/// What the configuration adds to every page.
pub struct Frame {
    substitutions: Substitutions,
    page: Page,
}

impl Frame {
    fn of(reader: &Reader) -> Self {
        let settings = reader.text;
        let mut walker = Walker::new(reader, "".into(), settings.file.as_str().into());
        (walker.is_traced, walker.source.pinned) = (true, Some(0));
        walker.walk(Markup::Rst, &mut markup::lines(&settings.rst_frame, 1));
        let mut substitutions = walker.substitutions;
        add_table(&mut substitutions, reader, &settings.file, "", &settings.myst_substitutions);
        Self { substitutions, page: walker.page }
    }
}

/// `value` with its place in a file that has it somewhere after the word `name`.
fn located(reader: &Reader, file: &str, name: &str, value: &str) -> Spliced {
    let source = reader.snapshot.text(file).unwrap_or_default();
    let first_line = value.lines().next().unwrap_or_default();
    let spots =
        find_word(&source, name).filter_map(|at| Some((source[at + name.len()..].find(first_line)?, at + name.len())));
    let place = |offset| Location { file: file.into(), line: LineCounter::new(&source).line_at(offset) };
    match spots.min().map(|(distance, at)| at + distance) {
        Some(at) if first_line == value => Spliced::written(
            value,
            place(at),
            source[at + value.len()..].lines().next().unwrap_or_default().trim_end().len(),
        ),
        Some(at) => Spliced::written(value, place(at), 0),
        None => Spliced::pinned(value, place(find_word(&source, name).next().unwrap_or(0))),
    }
}

/// Adds the values of a table that `file` holds, as Jinja names them.
pub fn add_table(substitutions: &mut Substitutions, reader: &Reader, file: &str, prefix: &str, table: &Value) {
    for (name, value) in table.as_object().into_iter().flatten() {
        match value {
            Value::Object(_) => add_table(substitutions, reader, file, &format!("{prefix}{name}."), value),
            _ => drop(
                substitutions
                    .insert(format!("{{{{{prefix}{name}}}}}"), located(reader, file, name, text_of(value).trim())),
            ),
        }
    }
}

fn add_front_matter(
    substitutions: &mut Substitutions,
    reader: &Reader,
    file: &str,
    prefix: &str,
    table: &data::DataNode,
) {
    for (name, node) in table.entries() {
        add_front_matter(substitutions, reader, file, &format!("{prefix}{name}."), node);
        substitutions.extend(
            node.as_str().map(|value| (format!("{{{{{prefix}{name}}}}}"), located(reader, file, name, value.trim()))),
        );
    }
}

/// `text` with what `lookup` knows put in. `None` if it names nothing that is known.
pub fn substituted(
    text: &Spliced,
    lookup: &dyn Fn(&str) -> Option<Spliced>,
    depth: usize,
    room: &mut usize,
) -> Option<Spliced> {
    // An inline literal is matched so that it is passed over.
    static USE: Pattern = Pattern::new(|| {
        compile(
            r"(?s)``.+?``|\|(?<rst>[^\s|](?:[^|]{0,80}[^\s|])?)\|_{0,2}|\{sub-ref\}`(?<role>[^`]+)`|\{\{-?\s*(?<jinja>[\w.]+)[^{}]*\}\}",
        )
    });
    let edit = |found: Captures| -> Option<(Range<usize>, Spliced)> {
        let new = match (found.name("rst").or(found.name("role")), found.name("jinja")) {
            (Some(name), _) => lookup(&format!("|{}|", text::collapse(name.as_str()).to_lowercase()))?,
            (_, name) => lookup(&format!("{{{{{}}}}}", name?.as_str()))?,
        };
        *room = room.saturating_sub(new.text.len() + 1);
        let inner = (depth < DEEPEST && *room > 0).then(|| substituted(&new, lookup, depth + 1, room)).flatten();
        (*room > 0).then(|| (found.get_match().range(), inner.unwrap_or(new)))
    };
    let edits: Vec<_> = USE.captures_iter(&text.text).filter_map(edit).collect();
    (!edits.is_empty()).then(|| text.replaced(edits))
}

/// Puts what `lookup` knows into the text of `need`. False if that would make it too long.
pub fn substitute_in(need: &mut Need, lookup: &dyn Fn(&str) -> Option<Spliced>) -> bool {
    let has_use = |text: &str| text.contains(['|', '{']);
    let fields =
        need.fields.iter().filter(|field| field.value.as_str().is_some_and(has_use)).map(|field| field.name.clone());
    let own = [("content", need.shown_content().any(has_use)), ("title", has_use(&need.title))];
    let mut room = LONGEST;
    for name in
        own.into_iter().filter(|(_, is_used)| *is_used).map(|(name, _)| name.into()).chain(fields).collect::<Vec<_>>()
    {
        if let Some(shown) = substituted(&need.spliced(&name), lookup, 0, &mut room) {
            need.show(&name, shown);
        }
    }
    room > 0
}

impl Walker<'_> {
    pub(super) fn define(&mut self, name: &str, directive: Directive) {
        // A definition is no part of the need in whose content it stands.
        self.source.insertions.extend(self.open.map(|_| (directive.line..directive.last_line + 1, Spliced::default())));
        let body = markup::trim(directive.lines);
        let Some(first) = body.first().copied() else { return };
        let written = markup::join(body);
        let shown = match (directive.name, self.source.pinned) {
            ("image", _) => self.picture(first.text),
            ("unicode", _) => Spliced::pinned(&characters(first.text), self.place(first.number)),
            ("raw" | "date", _) => Spliced::pinned(&written, self.place(first.number)),
            (_, Some(_)) => located(self.reader, &self.source.file, name, &written),
            (_, None) => Spliced::written(&written, self.place(first.number), 0),
        };
        self.prose(Markup::Rst, body);
        self.substitutions.insert(format!("|{}|", text::collapse(name).to_lowercase()), shown);
    }

    /// A page may use a name above its definition, so this comes after the walk.
    pub(super) fn substitute(&mut self, markup: Markup, page: &str) {
        if self.page.drafts.is_empty() {
            return;
        }
        let (reader, file) = (self.reader, self.source.file.clone());
        let frame = reader.frame.get_or_init(|| Frame::of(reader));
        self.page.inputs.extend_from_slice(&frame.page.inputs);
        self.page.problems.extend_from_slice(&frame.page.problems);
        let matter =
            page.strip_prefix("---\n").filter(|_| markup != Markup::Rst).and_then(|rest| rest.split_once("\n---"));
        if let Some(Ok(matter)) =
            matter.filter(|(matter, _)| matter.contains("substitutions")).map(|(matter, _)| data::parse("", matter))
        {
            for table in [matter.get("substitutions"), matter.at(&["myst", "substitutions"])] {
                add_front_matter(&mut self.substitutions, reader, &file, "", table);
            }
        }
        if self.substitutions.is_empty() && frame.substitutions.is_empty() {
            return;
        }
        let lookup = |name: &str| self.substitutions.get(name).or(frame.substitutions.get(name)).cloned();
        let mut fits = true;
        for draft in &mut self.page.drafts {
            fits &= substitute_in(&mut draft.need, &lookup);
        }
        if !fits {
            self.report(
                0,
                GapKind::Limit,
                "substitutions make a need longer than 1 MiB, and the rest is read as written; shorten them",
            );
        }
    }
}

/// The text of a `unicode` directive, whose codes may be followed by a comment.
fn characters(codes: &str) -> String {
    let character = |code: &str| {
        let hex = ["0x", "x", "\\x", "U+", "\\u", "u", "&#x"].iter().find_map(|lead| code.strip_prefix(lead));
        char::from_u32(hex.map_or_else(|| code.parse(), |hex| u32::from_str_radix(hex.trim_end_matches(';'), 16)).ok()?)
    };
    codes
        .split(' ')
        .take_while(|code| *code != "..")
        .map(|code| character(code).map_or(code.to_owned(), String::from))
        .collect()
}
