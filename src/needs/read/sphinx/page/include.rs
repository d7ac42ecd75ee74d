//! `include`.

use std::sync::Arc;

use super::{Input, Walker};
use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::{Markup, Parts};
use crate::needs::{Location, Spliced};
use crate::source::{GapKind, ReadError, path};
use crate::syntax::lexer;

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
        match written.strip_prefix('/') {
            Some(rooted) => path::join(&self.reader.project.source_folder, rooted),
            None => path::join(&self.folder, written),
        }
    }

    /// Reads a file that the page pulls in, within the page's limits. What goes wrong is reported at `line`.
    pub(super) fn load(&mut self, line: u32, file: &Arc<str>) -> Option<Arc<String>> {
        let snapshot = self.reader.snapshot;
        self.load_by(line, file, false, || snapshot.text(file))
    }

    /// The file that a directive names, in the encoding that it or the project asks for.
    pub(super) fn load_named(&mut self, line: u32, written: &str, parts: &Parts) -> Option<(Arc<str>, Arc<String>)> {
        let (reader, file): (_, Arc<str>) =
            (self.reader, self.path_of(&written.lines().map(str::trim).collect::<String>()).into());
        let text = self.load_by(line, &file, false, || reader.text(&file, parts.option("encoding")))?;
        Some((file, text))
    }

    pub(super) fn load_by(
        &mut self,
        line: u32,
        file: &Arc<str>,
        is_data: bool,
        read: impl FnOnce() -> Result<Arc<String>, ReadError>,
    ) -> Option<Arc<String>> {
        self.includes.count += 1;
        if self.includes.count > MOST_INCLUDES || self.includes.bytes > MOST_MEBIBYTES << 20 {
            let message = format!(
                "a page pulls in more than {MOST_INCLUDES} files or {MOST_MEBIBYTES} MiB, and the rest is not read; split the page"
            );
            self.report(line, GapKind::Limit, message);
            return None;
        }
        self.page.inputs.push(Input::File(file.clone()));
        let text = read();
        self.cite_source(line, file, !text.as_ref().is_err_and(ReadError::is_missing));
        let text = text.map_err(|error| self.report(line, GapKind::UnreadableFile, error.to_string())).ok()?;
        // A needs.json may be that much larger than a page.
        self.includes.bytes += if is_data { text.len() / 32 } else { text.len() };
        Some(text)
    }

    pub(super) fn include(&mut self, line: u32, markup: Markup, parts: Parts) {
        // `<name>` is one of docutils' own files of symbols.
        let is_literal = parts.option("literal").or(parts.option("code")).is_some();
        if is_literal && self.open.is_none() || parts.argument.starts_with('<') {
            return;
        }
        let span = self.span;
        let Some((file, text)) = self.load_named(line, &parts.argument, &parts) else { return };
        let Some((slice, first_line)) = slice(&text, &parts) else {
            return self.report(
                line,
                GapKind::InvalidDirective,
                format!("the text that this include cuts at is not in {file}; correct the option"),
            );
        };
        let tail =
            text[lexer::offset_in(&text, slice) + slice.len()..].lines().next().unwrap_or_default().trim_end().len();
        let written = |text: &str| Spliced::written(text, Location { file: file.clone(), line: first_line }, tail);
        if is_literal {
            return self.insert(span.0..span.1 + 1, &written(slice));
        }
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
        let shown = self.within(file.clone(), None, |walker| {
            walker.walk(markup, markup.body(&mut markup::lines(&text, first_line)));
            walker.open.map(|_| walker.source.assemble(written(&text), first_line))
        });
        self.includes.open.pop();
        shown.iter().for_each(|shown| self.insert(span.0..span.1 + 1, shown));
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
