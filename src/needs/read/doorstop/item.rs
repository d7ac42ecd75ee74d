//! One item: YAML, or Markdown with front matter.

use std::ops::Range;

use super::{ItemFolder, stamp};
use crate::code::markers::{CodeTie, TiedPart};
use crate::needs::read::excerpt::SourceText;
use crate::needs::read::plain::ParsedFile;
use crate::needs::{CitationKind, Need};
use crate::source::data::{DataNode, DataValue};
use crate::source::search::{Pattern, compile, lists};
use crate::source::{data, path, text};

pub type ItemFile = ParsedFile<ItemStamps>;

#[derive(Default)]
pub struct ItemStamps {
    /// What a link to this item carries once it is cleared.
    pub stamp: Option<String>,
    /// One for each of its own links.
    pub link_stamps: Vec<Option<String>>,
}

pub(super) fn read(source: &SourceText, folder: &ItemFolder) -> ItemFile {
    let mut parsed = ItemFile::default();
    let (yaml, body) = if folder.is_markdown { front_matter(source) } else { (source.text, 0..0) };
    // An item that does not parse is kept without its text, so that the links to it do not look dead.
    let table = data::parse(".yml", yaml).unwrap_or_else(|error| {
        static LINE: Pattern = Pattern::new(|| compile(r"line (\d+)"));
        let line = LINE.captures(&error).and_then(|found| found[1].parse().ok()).unwrap_or(1);
        let cause = format!("not valid YAML ({})", text::shorten(&text::collapse(&error), 120));
        parsed.refuse(source.malformed(source.line_bytes(line).start, &cause));
        DataNode::default()
    });
    if is_false(table.get("active")) {
        return parsed;
    }
    let mut need = source.need(path::stem(&source.file), &folder.prefix, 0);
    need.last_line = Some(source.line(source.text.trim_end().len()));
    for (key, node) in table.entries() {
        let line = source.line_bytes(node.line);
        let start = source.text[line.clone()].find(':').map_or(line.start, |colon| line.start + colon + 1);
        let written = || source.found(&flattened(node), start..yaml.len());
        match key.as_str() {
            // Doorstop rewrites the level and the stamp on its own, and the flags when they have their defaults.
            "active" | "level" | "reviewed" => {}
            "normative" if !is_false(node) => {}
            "derived" if node.is_null() || is_false(node) => {}
            "header" => need.set_title(&written()),
            "text" => need.set_content(&written()),
            "links" => node.items().iter().for_each(|link| add_link(link, &mut need, &mut parsed.extra)),
            "ref" => need.code.extend(keyword(node).map(|part| CodeTie { file: None, part })),
            "references" => {
                for reference in node.items() {
                    let (written, at) = (reference.get("path"), source.line_bytes(reference.get("path").line).start);
                    let file = path::join("", written.text().trim());
                    parsed.citations.push(source.citation(CitationKind::Source { exists: true }, &file, None, at));
                    need.code.push(CodeTie {
                        file: Some(file.into()),
                        part: keyword(reference.get("keyword")).unwrap_or(TiedPart::File),
                    });
                }
            }
            _ => need.add_field(key, &written()),
        }
    }
    let mut text = table.get("text").text();
    if folder.is_markdown {
        let body = set_heading(source, body, &mut need);
        need.set_content(&source.copy(body.clone()));
        text = source.text[body].trim();
    }
    parsed.extra.stamp = stamp::of(&need.id, text, &table, &folder.reviewed).filter(|_| parsed.gaps.is_empty());
    parsed.needs.push(need);
    parsed
}

/// The YAML from the first line on, so that its lines are those of the file, and the bytes after it.
fn front_matter<'t>(source: &SourceText<'t>) -> (&'t str, Range<usize>) {
    let mut lines = source.lines().skip_while(|(_, line)| line.is_empty());
    let closing = lines.next().filter(|(_, line)| *line == "---").and_then(|_| lines.find(|(_, line)| *line == "---"));
    closing.map_or(("", 0..source.text.len()), |(start, line)| {
        (&source.text[..start], start + line.len()..source.text.len())
    })
}

/// Makes the heading that `body` starts with the title, and gives the rest.
fn set_heading(source: &SourceText, body: Range<usize>, need: &mut Need) -> Range<usize> {
    let Some(rest) = source.text[body.clone()].trim_start().strip_prefix("# ") else { return body };
    let start = body.end - rest.len();
    let end = start + rest.find('\n').unwrap_or(rest.len());
    need.set_title(&source.copy(start..end));
    end..body.end
}

fn is_false(node: &DataNode) -> bool {
    node.as_str().is_some_and(|word| !lists("true yes on enabled 1", &word.trim().to_lowercase()))
}

fn keyword(node: &DataNode) -> Option<TiedPart> {
    Some(node.text().trim()).filter(|words| !words.is_empty()).map(|words| TiedPart::Keyword(words.to_owned()))
}

/// A link is `UID`, `UID: null` or `UID: stamp`.
fn add_link(link: &DataNode, need: &mut Need, stamps: &mut ItemStamps) {
    let (uid, stamp) = match link.entries().first() {
        Some((uid, stamp)) => (uid.as_str(), stamp.text()),
        None => link.text().split_once(':').unwrap_or((link.text(), "")),
    };
    if !uid.trim().is_empty() {
        need.add_link("links", uid.trim(), None);
        stamps.link_stamps.push(stamp::is_current_kind(stamp.trim()).then(|| stamp.trim().to_owned()));
    }
}

fn flattened(node: &DataNode) -> String {
    match &node.value {
        DataValue::Null | DataValue::Scalar(..) => node.text().to_owned(),
        DataValue::List(items) => Vec::from_iter(items.iter().map(flattened)).join(", "),
        DataValue::Map(entries) => {
            Vec::from_iter(entries.iter().map(|(key, node)| format!("{key}: {}", flattened(node)))).join("\n")
        }
    }
}
