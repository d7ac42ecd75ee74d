//! OpenFastTrace: items in Markdown and RST that open with a line `type~name~revision`.

use std::ops::Range;

use rayon::prelude::*;
use regex::Match;

use super::excerpt::SourceText;
use super::plain::{ParsedFile, PlainFormat};
use super::samples::{Provenance, SearchArea};
use super::{Reading, samples};
use crate::needs::{Need, Spliced};
use crate::source::search::{Pattern, compile};
use crate::source::{Snapshot, path};

const ID: &str = r"(?<id>(?<type>[a-zA-Z]+)~(?<name>\p{Alphabetic}[\w-]*(?:\.[\w-]+)*))~(?<revision>\d+)";
static OPENING: Pattern = Pattern::new(|| compile(&format!("^`?{ID}")));
static MENTION: Pattern = Pattern::new(|| compile(&format!(r"\b{ID}")));
static FORWARD: Pattern =
    Pattern::new(|| compile(&format!(r"(?<skipped>[a-zA-Z]+)\s*-->\s*[a-zA-Z]+(?:,\s*[a-zA-Z]+)*\s*:\s*{ID}")));

pub struct OpenFastTraceReader;

impl PlainFormat for OpenFastTraceReader {
    fn read_listed(&self, side: &Snapshot, _: &Snapshot, area: &SearchArea) -> Reading {
        let read = |file: &str| {
            // Nothing says that a page which cannot be read has any item.
            side.text(file).ok().filter(|text| may_have_id(text))?;
            Some(ParsedFile::read(side, file, area, |text| page(&SourceText::new(file, text))))
                .filter(|parsed| !parsed.needs.is_empty())
        };
        let files: Vec<_> = area.files(side, "md markdown rst").into_par_iter().filter_map(read).collect();
        if !files.iter().any(|parsed| parsed.extra) {
            return Reading::default();
        }
        Reading::of_files("OpenFastTrace", samples::own_files(files))
    }
}

/// A quick test, since every page of every project goes through it.
fn may_have_id(text: &str) -> bool {
    let is_name = |word: &str| word.starts_with(char::is_alphabetic) && !word.contains(char::is_whitespace);
    let mut parts = text.split('~').skip(1).peekable();
    std::iter::from_fn(|| parts.next().zip(parts.peek().copied()))
        .any(|(name, rest)| rest.starts_with(|digit: char| digit.is_ascii_digit()) && is_name(name))
}

/// The item that is being read.
struct OpenItem {
    need: Need,
    /// The keyword that the current line stands under.
    keyword: &'static str,
    /// The description, the rationale and the comment.
    texts: [Spliced; 3],
    needed_types: Vec<Range<usize>>,
}

/// The extra of the result says whether the page has more than forwards.
fn page(source: &SourceText) -> ParsedFile<bool> {
    let mut parsed = ParsedFile { provenance: Provenance::Sample, ..ParsedFile::default() };
    let is_rst = path::extension(&source.file) == "rst";
    let (mut item, mut title, mut is_off) = (None::<OpenItem>, None::<Range<usize>>, false);
    // Within a code fence, whether OpenFastTrace passes over it. It does so only where it opens in plain prose.
    let mut fence: Option<bool> = None;
    let mut lines = source.lines().peekable();
    while let Some((start, line)) = lines.next() {
        let has_switch = line.contains("oft:off") || line.contains("oft:on");
        is_off = if has_switch { line.contains("oft:off") } else { is_off };
        if is_off || has_switch {
            continue;
        }
        if !is_rst && is_fence(line) {
            fence = if fence.is_some() { None } else { Some(item.is_none() && title.is_none()) };
        }
        if fence == Some(true) {
            continue;
        }
        let is_underlined = || !line.is_empty() && lines.peek().is_some_and(|(_, next)| is_underline(next, is_rst));
        let (bytes, has_tilde) = (start..start + line.len(), line.contains('~'));
        let at = |found: Match| start + found.start()..start + found.end();
        if let Some(found) = has_tilde.then(|| OPENING.captures(line)).flatten() {
            parsed.needs.extend(item.take().map(|item| item.close(source)));
            let mut need = source.need(&found["id"], &found["type"], start);
            found
                .name("revision")
                .into_iter()
                .for_each(|revision| need.add_field("version", &source.copy(at(revision))));
            if let Some(title) = title.take() {
                need.set_title(&source.copy(title));
            }
            // A sentence that starts with an ID explains the notation.
            if !need.title.is_empty()
                && fence.is_none()
                && line[found.get_match().end()..].split_whitespace().nth(1).is_none()
            {
                parsed.provenance = Provenance::Own;
            }
            parsed.extra = true;
            item = Some(OpenItem { need, keyword: "Description", texts: Default::default(), needed_types: Vec::new() });
        } else if fence.is_none() && (!is_rst && line.starts_with('#') || { is_underlined }()) {
            parsed.needs.extend(item.take().map(|item| item.close(source)));
            title = Some(bytes.end - line.trim_start_matches('#').len()..bytes.end);
            lines.next_if(|(_, next)| is_underline(next, is_rst));
        } else if let Some(found) = (has_tilde && fence.is_none()).then(|| FORWARD.captures(line)).flatten() {
            parsed.needs.extend(item.take().map(|item| item.close(source)));
            let mut need = source.need(&format!("{}~{}", &found["skipped"], &found["name"]), &found["skipped"], start);
            need.add_field("version", &source.stand_in(&found["revision"], start));
            need.add_link("covers", &found["id"], Some(&found["revision"]));
            parsed.needs.push(need);
            // A forward says nothing of its own, so it counts by the item that it covers.
            (title, parsed.provenance) = (None, parsed.provenance.min(Provenance::Supplement));
        } else if let Some(item) = &mut item {
            // A line of prose may start with an ID. A heading or a keyword shows that the page defines items.
            if item.add_line(source, bytes) && fence.is_none() {
                parsed.provenance = Provenance::Own;
            }
        } else if !line.is_empty() {
            title = None;
        }
    }
    parsed.needs.extend(item.map(|item| item.close(source)));
    parsed
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    (line.starts_with("```") || line.starts_with("~~~")) && !line.trim_start_matches(['`', '~']).contains('`')
}

fn is_underline(line: &str, is_rst: bool) -> bool {
    let signs = if is_rst { "=-`:.'\"~^_*+#<>" } else { "=-" };
    line.len() >= 3 && line.chars().all(|sign| signs.contains(sign))
}

impl OpenItem {
    /// Returns whether the line is a keyword.
    fn add_line(&mut self, source: &SourceText, bytes: Range<usize>) -> bool {
        const KEYWORDS: [&str; 8] =
            ["Description", "Rationale", "Comment", "Status", "Tags", "Needs", "Covers", "Depends"];
        let line = &source.text[bytes.clone()];
        let end_of_line = |rest: &str| bytes.end - rest.trim_start().len()..bytes.end;
        if !line.is_empty() {
            self.need.last_line = Some(source.line(bytes.start));
        }
        let keyword =
            KEYWORDS.into_iter().find_map(|keyword| Some((keyword, line.strip_prefix(keyword)?.strip_prefix(':')?)));
        let bullet = line.trim_start().strip_prefix(['*', '-', '+']);
        let is_list_of_words = |rest: &str| rest.split(',').all(|word| !word.trim().contains(' '));
        match (keyword, self.keyword, bullet) {
            (Some((keyword, "")), ..) => self.keyword = keyword,
            (Some((keyword @ ("Status" | "Tags" | "Needs"), rest)), ..) if is_list_of_words(rest) => {
                self.add_entry(source, keyword, end_of_line(rest));
                self.keyword = "Description";
            }
            (_, keyword @ ("Tags" | "Needs"), Some(rest)) => self.add_entry(source, keyword, end_of_line(rest)),
            (_, keyword @ ("Covers" | "Depends"), Some(rest))
                if let Some(found) = MENTION.captures_iter(rest).last() =>
            {
                self.need.add_link(keyword, &found["id"], Some(&found["revision"]));
            }
            _ => {
                if self.keyword == "Needs" && line.is_empty() && !self.needed_types.is_empty() {
                    self.keyword = "Description";
                }
                let text = &mut self.texts[KEYWORDS[..3].iter().position(|known| *known == self.keyword).unwrap_or(0)];
                if !line.is_empty() || !text.text.ends_with("\n\n") {
                    text.append(&source.copy(bytes.clone()));
                    text.append(&source.stand_in("\n", bytes.start));
                }
                return false;
            }
        }
        keyword.is_some()
    }

    fn add_entry(&mut self, source: &SourceText, keyword: &str, bytes: Range<usize>) {
        if keyword == "Needs" {
            self.needed_types.push(bytes)
        } else {
            self.need.add_field(keyword, &source.copy(bytes))
        }
    }

    fn close(mut self, source: &SourceText) -> Need {
        let [description, rationale, comment] = &self.texts;
        self.need.set_content(description);
        self.need.add_field("rationale", rationale);
        self.need.add_field("comment", comment);
        let types = self
            .needed_types
            .iter()
            .flat_map(|bytes| source.text[bytes.clone()].split(','))
            .map(|kind| kind.trim_matches([' ', '`']));
        let (types, at) =
            (crate::source::text::sorted(types).join(", "), self.needed_types.first().map_or(0, |bytes| bytes.start));
        self.need.add_field("needs", &source.stand_in(&types, at));
        self.need
    }
}
