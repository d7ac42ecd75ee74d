//! The block structure of RST and MyST, as far as it decides where directives and roles count.
//! Knows nothing of needs.

mod myst;
mod roles;
mod rst;
mod tables;

use std::borrow::Cow;

pub use roles::{InlineRole, roles};
pub use tables::csv_cells;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Rst,
    Myst { colon_fences: bool },
}

/// One line. Scanning rewrites lines in place as it strips markers, so that nothing is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MarkupLine<'a> {
    /// Without white space at either end.
    pub text: &'a str,
    pub indent: usize,
    pub number: u32,
}

pub enum MarkupElement<'l, 'a> {
    Directive(Directive<'l, 'a>),
    /// The name between the bars, and the directive that gives its text.
    Substitution(&'a str, Directive<'l, 'a>),
    Prose(&'l [MarkupLine<'a>]),
    /// A section title. Titles of one level have the same `style`.
    Heading {
        title: MarkupLine<'a>,
        style: (u8, usize),
    },
    /// A table cell or quotation, to be scanned in its turn.
    Nested(&'l mut [MarkupLine<'a>]),
}

pub struct Directive<'l, 'a> {
    pub name: &'a str,
    pub markup: Markup,
    pub line: u32,
    pub last_line: u32,
    /// The rest of the opening line, then the dedented block.
    pub lines: &'l mut [MarkupLine<'a>],
}

/// A directive taken apart.
pub struct Parts<'l, 'a> {
    pub argument: Cow<'a, str>,
    pub options: Vec<DirectiveOption<'a>>,
    pub content: &'l mut [MarkupLine<'a>],
}

pub struct DirectiveOption<'a> {
    pub name: Cow<'a, str>,
    pub value: Cow<'a, str>,
    pub line: u32,
}

impl Markup {
    /// Calls `visit` for each element at the top level of `lines`.
    pub fn scan<'a>(self, lines: &mut [MarkupLine<'a>], visit: &mut dyn FnMut(MarkupElement<'_, 'a>)) {
        match self {
            Self::Rst => rst::scan(lines, visit),
            Self::Myst { colon_fences } => myst::scan(lines, colon_fences, visit),
        }
    }

    /// `text` with its tabs expanded, ready for [`lines`].
    pub fn prepare(self, text: &str) -> Cow<'_, str> {
        if memchr::memchr(b'\t', text.as_bytes()).is_none() {
            return text.into();
        }
        let width = if self == Self::Rst { 8 } else { 4 };
        let (mut expanded, mut column) = (String::with_capacity(text.len() * 2), 0);
        for character in text.chars() {
            let count = if character == '\t' { width - column % width } else { 1 };
            expanded.extend(std::iter::repeat_n(if character == '\t' { ' ' } else { character }, count));
            column = if character == '\n' { 0 } else { column + count };
        }
        expanded.into()
    }

    /// The lines of a whole file that are markup: all but MyST's front matter.
    pub fn body<'l, 'a>(self, lines: &'l mut [MarkupLine<'a>]) -> &'l mut [MarkupLine<'a>] {
        let has_matter = self != Self::Rst && lines.first().is_some_and(|line| line.text == "---");
        let end = has_matter.then(|| lines.iter().skip(1).position(|line| line.text == "---")).flatten();
        &mut lines[end.map_or(0, |end| end + 2)..]
    }
}

impl<'a> MarkupLine<'a> {
    pub fn new(text: &'a str, number: u32) -> Self {
        let indent = text.bytes().take_while(|byte| *byte == b' ').count();
        let text = text[indent..].trim_end();
        Self { text, indent: if text.is_empty() { 0 } else { indent }, number }
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// The line from a byte offset on, as if what stands before were spaces.
    fn from(&self, offset: usize) -> Self {
        let rest = Self::new(&self.text[offset..], self.number);
        Self { indent: if rest.is_blank() { 0 } else { self.indent + offset + rest.indent }, ..rest }
    }
}

impl<'l, 'a> Directive<'l, 'a> {
    /// The error says why docutils or MyST would reject it.
    pub fn parts(self) -> Result<Parts<'l, 'a>, String> {
        if self.markup == Markup::Rst { rst::parts(self.lines) } else { myst::parts(self.lines) }
    }

    /// What a directive that only wraps other elements shows: its opening line counts as prose.
    pub fn body(self) -> &'l mut [MarkupLine<'a>] {
        if self.markup == Markup::Rst { self.lines } else { myst::body(self.lines) }
    }

    /// Whether it has an `:id:`, told without taking it apart.
    pub fn has_id(&self) -> bool {
        match self.markup {
            Markup::Rst => self.lines[1..]
                .iter()
                .take_while(|line| !line.is_blank())
                .any(|line| line.indent == 0 && line.text.starts_with(":id:")),
            Markup::Myst { .. } => self.lines[myst::option_block(self.lines).0]
                .iter()
                .any(|line| line.text.trim_start_matches(':').starts_with("id:")),
        }
    }
}

impl Parts<'_, '_> {
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|option| option.name == name).map(|option| option.value.as_ref())
    }
}

/// The name of the directive that `text` would open, in either markup.
pub fn directive_name(text: &str) -> Option<&str> {
    rst::directive_start(text)
        .or_else(|| myst::directive_start(text.trim_start_matches(['`', '~', ':'])))
        .map(|(name, _)| name)
}

pub fn lines(text: &str, first_number: u32) -> Vec<MarkupLine<'_>> {
    let mut lines = Vec::with_capacity(text.len() / 24 + 1);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        lines.push(MarkupLine::new(&text[start..end], first_number + lines.len() as u32));
        start = end + 1;
    }
    lines
}

pub fn join(lines: &[MarkupLine]) -> String {
    let mut text = String::with_capacity(lines.iter().map(|line| line.indent + line.text.len() + 1).sum());
    for line in lines {
        text.extend(std::iter::repeat_n(' ', line.indent));
        text.push_str(line.text);
        text.push('\n');
    }
    text.pop();
    text
}

/// Removes the indent that all lines share.
pub fn dedent(lines: &mut [MarkupLine]) {
    let shared = lines.iter().filter(|line| !line.is_blank()).map(|line| line.indent).min().unwrap_or(0);
    lines.iter_mut().for_each(|line| line.indent = line.indent.saturating_sub(shared));
}

/// Without blank lines at either end.
pub fn trim<'l, 'a>(lines: &'l mut [MarkupLine<'a>]) -> &'l mut [MarkupLine<'a>] {
    let end = lines.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1);
    let start = lines[..end].iter().position(|line| !line.is_blank()).unwrap_or(0);
    &mut lines[start..end]
}

/// The first position from `start` on where `goes_on` fails.
fn run_end(lines: &[MarkupLine], start: usize, goes_on: impl Fn(&MarkupLine) -> bool) -> usize {
    start + lines[start..].iter().take_while(|line| goes_on(line)).count()
}
