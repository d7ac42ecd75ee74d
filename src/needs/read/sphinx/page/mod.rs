//! Walks one document and collects what it defines, without knowing any other.
//!
//! Needs are found in other needs, lists, quotations, tables, admonitions, `only`, sphinx-design containers and
//! includes. They are not looked for in code, literal blocks, comments, unknown directives, MyST footnotes or
//! `myst_fence_as_directive`.

mod autodoc;
mod comments;
mod directives;
mod docstrings;
mod files;
mod import;
mod include;
mod list;
mod names;
pub mod nested;
mod prose;
mod substitutions;
mod templates;
mod trace;

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

pub use directives::is_container;
pub use import::{ImportedFiles, externals, without_credentials};
use rustc_hash::FxHashSet;
pub use substitutions::Frame;

use super::create::{Given, Raw, Reader, Refusal};
use super::draft::Draft;
use super::markup;
use super::markup::{Markup, MarkupElement, MarkupLine, Parts};
use super::problem::Problem;
use crate::needs::{Citation, Location, Need, Spliced};
use crate::project::sphinx::PageFile;
use crate::source::{Gap, GapKind, path};

/// How deeply directives, includes, quotations and tables may lie in each other.
pub const DEEPEST: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Page {
    pub drafts: Vec<Draft>,
    pub extends: Vec<Extend>,
    pub citations: Vec<Citation>,
    pub problems: Vec<Problem>,
    pub gaps: Vec<Gap>,
    /// All that the result depends on, besides the configuration.
    pub inputs: Vec<Input>,
}

#[derive(Clone, Debug)]
pub enum Input {
    File(Arc<str>),
    /// Which files there are below it.
    Folder(String),
}

#[derive(Clone, Debug)]
pub struct Extend {
    pub argument: String,
    /// Each option with its sign, and its text.
    pub changes: Vec<(String, String)>,
    pub priority: u64,
    pub docname: Arc<str>,
    pub place: Location,
    /// The position in the page of the need that holds it.
    pub parent: Option<u32>,
}

/// The text that is being walked.
#[derive(Default)]
struct WalkedText {
    file: Arc<str>,
    /// The line of the file that stands for all of the text, where the two do not run side by side.
    pinned: Option<u32>,
    /// The first and last line of each need found directly in the open need's content.
    children: Vec<(u32, u32)>,
    /// The lines of directives in that content, each range with the text that takes its place.
    insertions: Vec<(Range<u32>, Spliced)>,
    /// The position, last line and depth of the need that ended last.
    previous: Option<(u32, u32, usize)>,
}

struct Walker<'a> {
    reader: &'a Reader<'a>,
    page: Page,
    docname: Arc<str>,
    source: WalkedText,
    /// The need whose content is being walked.
    open: Option<u32>,
    depth: usize,
    outline: prose::Sections,
    includes: include::IncludeCount,
    /// The Python module that names in autodoc directives start from.
    module: String,
    /// The text at hand was reached through a `src-trace`.
    is_traced: bool,
    substitutions: substitutions::Substitutions,
    /// The folder at which relative paths start.
    folder: String,
    /// The first and last line of the directive at hand.
    span: (u32, u32),
}

pub fn read(reader: &Reader, file: &PageFile) -> Page {
    let mut walker = Walker::new(reader, file.docname.clone(), file.file.clone());
    walker.page.inputs.push(Input::File(file.file.clone()));
    walker.folder = path::parent(&file.file).to_owned();
    match reader.text(&file.file, None) {
        Ok(text) => {
            let markup = if file.is_markdown { walker.myst() } else { Markup::Rst };
            let text = markup.prepare(&text);
            walker.walk(markup, markup.body(&mut markup::lines(&text, 1)));
            walker.substitute(markup, &text);
        }
        Err(error) => walker.page.gaps.push(Gap::unreadable(&error)),
    }
    walker.page.drafts.shrink_to_fit();
    walker.page
}

impl<'a> Walker<'a> {
    fn new(reader: &'a Reader, docname: Arc<str>, file: Arc<str>) -> Self {
        let source = WalkedText { file, ..WalkedText::default() };
        let (page, outline, includes, module, substitutions, span) = Default::default();
        let folder = reader.project.source_folder.clone();
        Self {
            reader,
            page,
            docname,
            source,
            open: None,
            depth: 0,
            outline,
            includes,
            module,
            is_traced: false,
            substitutions,
            folder,
            span,
        }
    }

    fn myst(&self) -> Markup {
        Markup::Myst { colon_fences: self.reader.project.colon_fences }
    }

    fn place(&self, line: u32) -> Location {
        Location { file: self.source.file.clone(), line: self.source.pinned.unwrap_or(line) }
    }

    fn report(&mut self, line: u32, kind: GapKind, message: impl Into<String>) {
        self.page.problems.push(Problem::at(&self.place(line), kind, message));
    }

    fn walk(&mut self, markup: Markup, lines: &mut [MarkupLine]) {
        let Some(first) = lines.first() else { return };
        if self.depth == DEEPEST {
            return self.report(
                first.number,
                GapKind::Limit,
                format!("what lies more than {DEEPEST} levels deep is not read; flatten it"),
            );
        }
        self.depth += 1;
        markup.scan(lines, &mut |element| match element {
            MarkupElement::Directive(directive) => self.directive(directive),
            MarkupElement::Substitution(name, directive) => self.define(name, directive),
            MarkupElement::Prose(lines) => self.prose(markup, lines),
            MarkupElement::Heading { title, style } => {
                self.outline.enter(title.text, style);
                self.prose(markup, &[title]);
            }
            MarkupElement::Nested(lines) => self.walk(markup, lines),
        });
        self.depth -= 1;
    }

    /// Runs `work` on text that comes from another file.
    fn within<T>(&mut self, file: Arc<str>, pinned: Option<u32>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.source, WalkedText { file, pinned, ..WalkedText::default() });
        let result = work(self);
        self.source = outer;
        result
    }

    fn draft(&self, kind: &str, title: &str, line: u32, content: &[MarkupLine]) -> Draft {
        let need = Need {
            kind: kind.into(),
            title: title.to_owned(),
            content: markup::join(content),
            content_line: content.first().map(|line| line.number).filter(|_| self.source.pinned.is_none()),
            place: self.place(line),
            docname: Some(self.docname.clone()),
            ..Need::default()
        };
        Draft { need, parent: self.open, sections: self.outline.titles(), ..Draft::default() }
    }

    fn need(&mut self, kind: &str, span: (u32, u32), markup: Markup, parts: Parts) {
        let draft = self.draft(kind, &parts.argument, span.0, parts.content);
        let line = |line: u32| self.source.pinned.is_none().then_some(line);
        let options: Vec<Given> = (parts.options.iter())
            .map(|option| Given { name: &option.name, value: Raw::Text(&option.value), line: line(option.line) })
            .collect();
        let previous = self.source.previous.take();
        let Some(position) = self.add(draft, &options, markup, parts.content) else { return };
        // Anything between two needs takes a line, with a blank one on either side.
        let sibling = previous.filter(|(_, end, depth)| *depth == self.depth && span.0 <= end + 3);
        self.note_sibling(position, sibling.map(|(sibling, ..)| sibling));
        self.source.previous = Some((position, span.1, self.depth));
        self.source.children.push(span);
    }

    fn note_sibling(&mut self, position: u32, sibling: Option<u32>) {
        let draft = &mut self.page.drafts[position as usize];
        draft.hidden_after = sibling.filter(|_| draft.is_hidden() && !draft.need.is_external);
    }

    /// Completes the draft and walks its content. Gives its position, unless Sphinx would refuse it.
    fn add(&mut self, mut draft: Draft, options: &[Given], markup: Markup, content: &mut [MarkupLine]) -> Option<u32> {
        match self.reader.complete(&mut draft, options, &mut self.page.problems) {
            Ok(()) => {}
            Err(Refusal::Deleted) => return None,
            Err(Refusal::Invalid(cause)) => {
                self.page.problems.push(Problem::of(
                    &draft.need,
                    GapKind::RefusedNeed,
                    format!("Sphinx refuses this need: {cause}"),
                ));
                return None;
            }
        }
        if !draft.need.is_external {
            draft.need.links.retain(|link| link.kind != "parent_needs");
        }
        let (position, is_hidden) = (self.page.drafts.len(), draft.is_hidden());
        let has_markup = memchr::memchr3(b'`', b':', b'{', draft.need.content.as_bytes()).is_some();
        self.page.drafts.push(draft);
        if let Some(first) = content.first().map(|line| line.number).filter(|_| has_markup && !is_hidden) {
            let outer = (
                self.open.replace(position as u32),
                take(&mut self.source.children),
                take(&mut self.source.insertions),
            );
            self.walk(markup, content);
            let need = &mut self.page.drafts[position].need;
            let mut ids = FxHashSet::default();
            need.parts.retain(|part| ids.insert(part.id.clone()));
            if !self.source.insertions.is_empty() {
                let content = self.source.assemble(need.spliced("content"), first);
                need.show("content", content);
            }
            need.nested = byte_ranges(&need.content, first, &mut self.source.children);
            (self.open, self.source.children, self.source.insertions) = outer;
        }
        self.apply_templates(position, markup, options);
        Some(position as u32)
    }
}

/// The bytes that spans of lines take up in `content`, whose first line has the number `first`.
pub fn byte_ranges(content: &str, first: u32, spans: &mut [(u32, u32)]) -> Vec<Range<usize>> {
    if spans.is_empty() {
        return Vec::new();
    }
    let starts: Vec<usize> = [0].into_iter().chain(content.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let offset = |line: u32| starts.get(line.saturating_sub(first) as usize).copied().unwrap_or(content.len());
    spans.sort_unstable();
    let mut ranges: Vec<_> = spans.iter().map(|(first, last)| offset(*first)..offset(last + 1)).collect();
    // Needs in the cells of one table row share their lines.
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    ranges
}
