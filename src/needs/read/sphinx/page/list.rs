//! `list2need`.

use std::collections::BTreeMap;

use super::Walker;
use crate::needs::read::sphinx::create::{Given, Raw, sha1_hex};
use crate::needs::read::sphinx::markup::{Markup, MarkupLine, Parts};
use crate::needs::read::sphinx::{markup, setting};
use crate::source::GapKind;

struct ListedNeed {
    level: usize,
    /// Its first and last line.
    span: (u32, u32),
    title: String,
    content: String,
    options: BTreeMap<String, String>,
}

impl Walker<'_> {
    pub(super) fn list(&mut self, line: u32, markup: Markup, parts: Parts) {
        let names = |option| setting::split_at(parts.option(option).unwrap_or_default(), &[',']);
        let (types, links_down): (Vec<&str>, Vec<&str>) = (names("types").collect(), names("links-down").collect());
        let Some(mut items) = self.items(&parts, &types) else {
            let message = "Sphinx rejects this `list2need`: each level takes two spaces and a type in `:types:`; correct the list";
            return self.report(line, GapKind::InvalidDirective, message);
        };
        for index in 0..items.len() {
            let level = items[index].level;
            let below =
                items[index + 1..].iter().take_while(|item| item.level > level).filter(|item| item.level == level + 1);
            let children = below.map(|item| item.options["id"].as_str()).collect::<Vec<_>>().join(",");
            let links = links_down.get(level).filter(|_| !children.is_empty()).map(|name| (*name, children.as_str()));
            for (name, more) in links.into_iter().chain(parts.option("tags").map(|tags| ("tags", tags))) {
                items[index].options.entry(name.to_owned()).or_default().extend([",", more]);
            }
        }
        let is_nested = parts.option("presentation") != Some("standalone");
        let (outer, mut open) = (self.open, Vec::<(usize, u32)>::new());
        for item in &items {
            open.retain(|(level, _)| *level < item.level);
            self.open = open.last().map(|(_, position)| *position).or(outer);
            let added = self.add_item(item, types[item.level], markup);
            added.iter().for_each(|position| self.page.drafts[*position as usize].list_depth = open.len() as u32);
            let can_hold = |position: &u32| is_nested && !self.page.drafts[*position as usize].is_hidden();
            open.extend(added.filter(can_hold).map(|position| (item.level, position)));
        }
        self.open = outer;
    }

    fn add_item(&mut self, item: &ListedNeed, kind: &str, markup: Markup) -> Option<u32> {
        let mut lines = markup::lines(&item.content, item.span.0);
        let content = markup::trim(&mut lines);
        let draft = self.draft(kind, item.title.trim(), item.span.0, content);
        let options: Vec<Given> =
            item.options.iter().map(|(name, text)| Given { name, value: Raw::Text(text), line: None }).collect();
        self.source.children.push(item.span);
        self.add(draft, &options, markup, content)
    }

    fn items(&self, parts: &Parts, types: &[&str]) -> Option<Vec<ListedNeed>> {
        let delimiter = parts.option("delimiter").filter(|delimiter| !delimiter.is_empty()).unwrap_or(".");
        let is_start = |line: &MarkupLine| line.text.starts_with('*') && line.text.len() > 1;
        let item = |lines: &[MarkupLine]| {
            let first = Some(lines[0]).filter(|first| is_start(first) && first.indent % 2 == 0)?;
            let (level, text) = (first.indent / 2, first.text[1..].trim_start());
            let (title, content) = text.split_once(delimiter).unwrap_or((text, ""));
            let (title, id) = take_id(title);
            let id = id.unwrap_or(self.reader.generated_id(types.get(level)?, &sha1_hex(&title)).into());
            // Options keep an indent, so that a directive can stand in an item.
            let more =
                lines[1..].iter().flat_map(|line| [if line.text.starts_with(':') { "\n   " } else { "\n" }, line.text]);
            let content: String = [content.trim_start()].into_iter().chain(more).collect();
            let mut options = BTreeMap::from([("id".to_owned(), id)]);
            options.extend(option_area(&format!("{title}{content}")).map(pairs).unwrap_or_default());
            let span = (first.number, lines[lines.len() - 1].number);
            Some(ListedNeed {
                level,
                span,
                title: without_options(&title),
                content: without_options(&content),
                options,
            })
        };
        parts.content.chunk_by(|_, next| !is_start(next)).map(item).collect()
    }
}

/// The title without its `(ID)`, and that ID.
fn take_id(title: &str) -> (String, Option<String>) {
    let enclosed =
        |plain| str::get(plain, str::find(plain, '(')?..=str::rfind(plain, ')')?).filter(|found| found.len() >= 2);
    match title.split(['"', '\'', '=']).find_map(enclosed) {
        Some(found) => {
            (title.replace(found, ""), Some(found[1..found.len() - 1].to_owned()).filter(|id| !id.is_empty()))
        }
        None => (title.to_owned(), None),
    }
}

/// The first `((...))` that lies on one line.
fn option_area(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.get(line.find("((")?..line.rfind("))")? + 2).filter(|area| !area.is_empty()))
}

fn without_options(text: &str) -> String {
    option_area(text).map_or_else(|| text.to_owned(), |area| text.replace(area, ""))
}

/// Each `key="value"`.
fn pairs(mut area: &str) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    while let Some((before, rest)) = area.split_once('=') {
        area = rest;
        let Some(quote) = rest.chars().next().filter(|quote| matches!(quote, '"' | '\'')) else { continue };
        let Some((value, after)) = rest[1..].split_once(quote) else { break };
        pairs.push((before.rsplit([',', ' ', '(']).next().unwrap_or_default().to_owned(), value.to_owned()));
        area = after;
    }
    pairs
}
