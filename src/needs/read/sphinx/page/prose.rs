//! Section titles, and what paragraphs hold: parts, `:need:` roles, and signs of needs that are not read.

use std::sync::Arc;

use super::Walker;
use crate::needs::Part;
use crate::needs::read::sphinx::create::sha1_hex;
use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::{Markup, MarkupLine};
use crate::source::search::{Pattern, compile};
use crate::source::{GapKind, path};

/// The sections around the line at hand.
#[derive(Default)]
pub struct Sections {
    styles: Vec<(u8, usize)>,
    /// Innermost first.
    titles: Arc<[String]>,
}

impl Sections {
    pub fn enter(&mut self, title: &str, style: (u8, usize)) {
        let level = self.styles.iter().position(|known| *known == style).unwrap_or(self.styles.len());
        self.styles.truncate(level);
        self.styles.push(style);
        let outer = &self.titles[self.titles.len() - level..];
        self.titles = [without_emphasis(title)].into_iter().chain(outer.iter().cloned()).collect();
    }

    pub fn titles(&self) -> Arc<[String]> {
        self.titles.clone()
    }
}

/// A title as it is shown: `The **main** pump` is `The main pump`.
fn without_emphasis(title: &str) -> String {
    static MARKED: Pattern = Pattern::new(|| compile(r"\*{1,2}([^* ][^*]*)\*{1,2}|`{1,2}([^` ][^`]*)`{1,2}"));
    if title.contains(['*', '`']) { MARKED.replace_all(title, "$1$2").into_owned() } else { title.to_owned() }
}

impl Walker<'_> {
    pub(super) fn prose(&mut self, markup: Markup, lines: &[MarkupLine]) {
        for line in lines {
            if line.text.starts_with("{%") {
                self.jinja(line);
            } else if markup == Markup::Rst && line.text.starts_with(".. ") && self.opens_need(line) {
                let message = "Sphinx reads this need as text of the paragraph above; put a blank line before it";
                self.report(line.number, GapKind::RefusedNeed, message);
            } else if markup == Markup::Rst && self.is_near_miss(line.text) {
                let message = "Sphinx reads this as text; write `.. type:: title` and its indent with plain spaces";
                self.report(line.number, GapKind::RefusedNeed, message);
            } else if line.text.starts_with(":::") && self.opens_need(line) {
                let message = "Sphinx reads this need as text; add `colon_fence` to `myst_enable_extensions`";
                self.report(line.number, GapKind::RefusedNeed, message);
            }
        }
        for role in markup::roles(lines, markup) {
            match role.name.as_str() {
                "np" | "need_part" => self.part(&role.text),
                _ => self.role(&role),
            }
        }
    }

    /// `..req::`, or a need or its `:id:` pasted with no-break spaces.
    fn is_near_miss(&self, text: &str) -> bool {
        let name =
            text.trim_start().strip_prefix("..").and_then(|rest| rest.split_once("::")).map(|(name, _)| name.trim());
        name.is_some_and(|name| self.reader.project.schema.types.contains_key(name))
            || text.starts_with('\u{a0}') && text.trim_start().starts_with(":id:")
    }

    /// A `conf.py` may render pages with Jinja. Only what can make or hide needs is worth a gap.
    fn jinja(&mut self, line: &MarkupLine) {
        let holds_needs = |name: &str| {
            let text = self.reader.snapshot.text(&path::join(&self.reader.project.source_folder, name));
            text.map_or(true, |text| text.contains(":id:"))
        };
        let matters = match line.text.trim_start_matches(['{', '%', '-', '+', ' ']).split(' ').next() {
            Some("for" | "if" | "macro" | "call" | "extends") => true,
            Some("include") => line.text.split(['"', '\'']).nth(1).is_none_or(holds_needs),
            _ => false,
        };
        if matters {
            self.report(
                line.number,
                GapKind::Template,
                "Jinja is not run, so needs that it makes or hides are missed; pass --needs",
            );
        }
    }

    fn part(&mut self, text: &str) {
        let Some(open) = self.open else { return };
        let is_id = |id: &str| {
            !id.is_empty() && id.chars().all(|character| character.is_alphanumeric() || "_-".contains(character))
        };
        let part = match text.strip_prefix('(').and_then(|text| text.split_once(')')).filter(|(id, _)| is_id(id)) {
            Some((id, content)) => Part { id: id.into(), content: content.to_owned() },
            None => Part { id: sha1_hex(text)[..3].into(), content: text.to_owned() },
        };
        self.page.drafts[open as usize].need.parts.push(part);
    }
}
