//! The tree that every report is built as, so that escaping and size limits exist once per format.
//!
//! Text in it is never markup: a renderer escapes all of it.

mod worklist;

pub use worklist::{Joint, Twig, Urgency, WorkItem, Worklist};

use crate::source::text;

/// How urgent something is, which formats show as colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Danger,
    Warning,
    Good,
    Neutral,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Strong,
    /// A path, a symbol or quoted source.
    Code,
    Toned(Tone),
    /// The value that a quote is about.
    Highlight,
    Inserted,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextRun {
    pub style: Style,
    pub text: String,
}

/// One line of styled text. Build it as `Text::code(file).plain(" changed")`, or from a string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub Vec<TextRun>);

impl Text {
    pub fn styled(style: Style, text: impl Into<String>) -> Self {
        Self::default().with(style, text)
    }

    pub fn code(text: impl Into<String>) -> Self {
        Self::styled(Style::Code, text)
    }

    pub fn strong(text: impl Into<String>) -> Self {
        Self::styled(Style::Strong, text)
    }

    pub fn toned(tone: Tone, text: impl Into<String>) -> Self {
        Self::styled(Style::Toned(tone), text)
    }

    /// One of our own messages, in which backticks mark code.
    pub fn message(message: &str) -> Self {
        if message.matches('`').count() % 2 == 1 {
            return message.into();
        }
        let styles = [Style::Plain, Style::Code].into_iter().cycle();
        Self(message.split('`').zip(styles).map(|(text, style)| TextRun { style, text: text.to_owned() }).collect())
    }

    /// `file:line`.
    pub fn place(file: &str, line: u32) -> Self {
        Self::code(format!("{file}:{line}"))
    }

    pub fn with(mut self, style: Style, text: impl Into<String>) -> Self {
        self.0.push(TextRun { style, text: text.into() });
        self
    }

    pub fn plain(self, text: impl Into<String>) -> Self {
        self.with(Style::Plain, text)
    }

    pub fn then(mut self, more: impl Into<Text>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// The characters alone.
    pub fn unstyled(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }
}

impl<T: AsRef<str>> From<T> for Text {
    fn from(text: T) -> Self {
        Self::styled(Style::Plain, text.as_ref())
    }
}

/// A list entry, with lines that stand below it.
#[derive(Clone, Debug, Default)]
pub struct ListItem {
    pub text: Text,
    pub below: Vec<Text>,
}

impl ListItem {
    pub fn new(text: impl Into<Text>) -> Self {
        Self { text: text.into(), below: Vec::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub headers: Vec<&'static str>,
    pub rows: Vec<Vec<Text>>,
}

#[derive(Clone, Debug)]
pub struct GraphNode {
    pub label: String,
    pub tone: Tone,
    /// Nodes of one group are drawn in one box.
    pub group: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Arrow {
    /// Positions in [`Graph::nodes`].
    pub from: usize,
    pub to: usize,
    pub label: String,
    /// Drawn dashed.
    pub soft: bool,
}

/// A picture. Its builder keeps it small enough to read; the first node is what the report is about.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<GraphNode>,
    pub arrows: Vec<Arrow>,
    /// The whole of it, for a page on which it can be explored.
    pub worklist: Worklist,
}

#[derive(Clone, Debug)]
pub enum Block {
    /// Level 2 is a document's title, 3 a section.
    Heading(u8, Text),
    Paragraph(Text),
    /// Labelled values.
    Facts(Vec<(&'static str, Text)>),
    List(Vec<ListItem>),
    /// A line, and a list that stands directly below it.
    Rows(Text, Vec<ListItem>),
    Checklist(Vec<Text>),
    Table(Table),
    Graph(Box<Graph>),
    /// Detail that is folded away where the format can do that.
    Details(Text, Document),
}

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub blocks: Vec<Block>,
}

impl Document {
    pub fn heading(&mut self, level: u8, text: impl Into<Text>) {
        self.blocks.push(Block::Heading(level, text.into()));
    }

    pub fn paragraph(&mut self, text: impl Into<Text>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// Adds `block` unless it is empty.
    pub fn push(&mut self, block: Block) {
        if !block.is_empty() {
            self.blocks.push(block);
        }
    }

    /// Adds a level 3 heading and `blocks`, or nothing if they are all empty.
    pub fn section(&mut self, title: impl Into<Text>, blocks: impl IntoIterator<Item = Block>) {
        let mut blocks = blocks.into_iter().filter(|block| !block.is_empty()).peekable();
        if blocks.peek().is_some() {
            self.heading(3, title);
            self.blocks.extend(blocks);
        }
    }

    /// The same document with at most `most` rows per table or list, and folded blocks per level.
    /// It counts what it leaves out.
    pub fn limited(&self, most: usize) -> Self {
        let omitted = |number: usize, noun: &str| {
            format!("{} omitted to fit; the JSON output has everything.", text::count(number, noun))
        };
        let (mut short, mut folded) = (Self::default(), 0);
        for block in &self.blocks {
            let (block, length) = match block {
                Block::List(items) => (Block::List(first(items, most)), items.len()),
                Block::Checklist(items) => (Block::Checklist(first(items, most)), items.len()),
                Block::Table(Table { headers, rows }) => {
                    (Block::Table(Table { headers: headers.clone(), rows: first(rows, most) }), rows.len())
                }
                Block::Details(summary, inner) => {
                    folded += 1;
                    if folded > most {
                        continue;
                    }
                    (Block::Details(summary.clone(), inner.limited(most)), 0)
                }
                Block::Graph(graph) if most == 0 => (Block::Graph(Box::default()), graph.arrows.len()),
                other => (other.clone(), 0),
            };
            short.push(block);
            if length > most {
                short.paragraph(omitted(length - most, "more row"));
            }
        }
        if folded > most {
            short.paragraph(omitted(folded - most, "more section"));
        }
        short
    }
}

fn first<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    items.iter().take(most).cloned().collect()
}

impl Block {
    pub fn table(headers: &[&'static str], rows: impl IntoIterator<Item = Vec<Text>>) -> Self {
        Self::Table(Table { headers: headers.to_vec(), rows: rows.into_iter().collect() })
    }

    /// A list of single lines.
    pub fn list<T: Into<Text>>(lines: impl IntoIterator<Item = T>) -> Self {
        Self::List(lines.into_iter().map(ListItem::new).collect())
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Heading(..) => false,
            Self::Paragraph(text) => text.0.is_empty(),
            Self::Facts(facts) => facts.is_empty(),
            Self::List(items) | Self::Rows(_, items) => items.is_empty(),
            Self::Checklist(items) => items.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
            Self::Graph(graph) => graph.nodes.is_empty(),
            Self::Details(_, inner) => inner.blocks.is_empty(),
        }
    }
}
