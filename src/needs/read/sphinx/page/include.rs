//! `include`.

use std::sync::Arc;

use super::{Input, Walker};
use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::{Markup, Parts};
use crate::source::{GapKind, path};

const MOST_INCLUDES: usize = 10_000;
const MOST_MEBIBYTES: usize = 64;

/// What one page has included so far.
#[derive(Default)]
pub struct IncludeCount {
    /// The files being read, each with the line on which its slice starts.
    open: Vec<(Arc<str>, u32)>,
    count: usize,
    bytes: usize,
}

impl Walker<'_> {
    /// A path in a directive starts at the document, or with a slash at the source folder.
    pub(super) fn path_of(&self, written: &str) -> String {
        let folder = &self.reader.project.source_folder;
        match written.strip_prefix('/') {
            Some(rooted) => path::join(folder, rooted),
            None => path::join(&path::join(folder, path::parent(&self.docname)), written),
        }
    }

    /// Reads a file that the page pulls in, within the page's limits. What goes wrong is reported at `line`.
    pub(super) fn load(&mut self, line: u32, file: &Arc<str>, is_data: bool) -> Option<Arc<String>> {
        self.includes.count += 1;
        if self.includes.count > MOST_INCLUDES || self.includes.bytes > MOST_MEBIBYTES << 20 {
            let message = format!(
                "a page pulls in more than {MOST_INCLUDES} files or {MOST_MEBIBYTES} MiB, and the rest is not read; split the page"
            );
            self.report(line, GapKind::Limit, message);
            return None;
        }
        self.page.inputs.push(Input::File(file.clone()));
        let text = if is_data { self.reader.snapshot.large_text(file) } else { self.reader.snapshot.text(file) };
        let text = text.map_err(|error| self.report(line, GapKind::UnreadableFile, error.to_string())).ok()?;
        // A needs.json may be that much larger than a page.
        self.includes.bytes += if is_data { text.len() / 32 } else { text.len() };
        Some(text)
    }

    pub(super) fn include(&mut self, line: u32, markup: Markup, parts: Parts) {
        // `<name>` is one of docutils' own files of symbols.
        if parts.option("literal").or(parts.option("code")).is_some() || parts.argument.starts_with('<') {
            return;
        }
        let file: Arc<str> = self.path_of(&parts.argument.lines().map(str::trim).collect::<String>()).into();
        let Some(text) = self.load(line, &file, false) else { return };
        let Some((slice, first_line)) = slice(&text, &parts) else {
            return self.report(
                line,
                GapKind::InvalidDirective,
                format!("the text that this include cuts at is not in {file}; correct the option"),
            );
        };
        let entry = (file.clone(), first_line);
        if self.includes.open.contains(&entry) {
            return self.report(line, GapKind::InvalidDirective, format!("{file} includes itself; break the circle"));
        }
        let markup = match parts.option("parser").map(str::to_lowercase) {
            Some(parser) if parser.contains("myst") || parser.contains("mark") => self.myst(),
            Some(_) => Markup::Rst,
            None => markup,
        };
        let text = markup.prepare(slice);
        self.includes.open.push(entry);
        self.within(file, None, |walker| walker.walk(markup, markup.body(&mut markup::lines(&text, first_line))));
        self.includes.open.pop();
    }
}

/// The part of `text` that the options choose, and the number of its first line.
fn slice<'a>(text: &'a str, parts: &Parts) -> Option<(&'a str, u32)> {
    let offset = |name: &str| {
        let line: i64 = parts.option(name)?.parse().ok()?;
        let line = if line < 0 { line + text.lines().count() as i64 } else { line };
        Some(text.split_inclusive('\n').take(line.max(0) as usize).map(str::len).sum::<usize>())
    };
    let mut start = offset("start-line").unwrap_or(0);
    let mut end = offset("end-line").unwrap_or(text.len()).max(start);
    if let Some(mark) = parts.option("start-after") {
        start += text[start..end].find(mark)? + mark.len();
    }
    if let Some(mark) = parts.option("end-before") {
        end = start + text[start..end].find(mark)?;
    }
    Some((&text[start..end], 1 + text[..start].matches('\n').count() as u32))
}
