//! The import graph as read.

use std::io;
use std::io::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Block, Document, Table, Text};
use super::fold::Fold;
use super::{Report, json};
use crate::analysis::imports::ImportListing;
use crate::code::imports::ImportEdge;
use crate::source::Sighting;
use crate::syntax::language::EdgeKind;

const MOST_ROWS: usize = 200;

/// The result of `knockon imports`.
#[derive(Serialize, JsonSchema)]
pub struct ImportsJson<'a> {
    /// File to file, once for each pair.
    edges: Vec<EdgeJson<'a>>,
    /// Dependencies that follow from a convention and stand on no line.
    implied: Vec<ImpliedJson<'a>>,
    /// Imports of packages from outside the workspace.
    external: Vec<OutsideJson<'a>>,
    /// Imports that look local and lead to no single file.
    unresolved: Vec<OutsideJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct EdgeJson<'a> {
    from: &'a str,
    to: &'a str,
    line: u32,
    /// `import`, `module` or `package`.
    kind: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct ImpliedJson<'a> {
    from: &'a str,
    to: &'a str,
    /// `implementation`, `fixture` or `package`.
    kind: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct OutsideJson<'a> {
    file: &'a str,
    line: u32,
    name: &'a str,
}

pub fn kind_name(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Import => "import",
        EdgeKind::Module => "module",
        EdgeKind::Implementation => "implementation",
        EdgeKind::Resource => "resource",
        EdgeKind::Fixture => "fixture",
        EdgeKind::Package => "package",
    }
}

/// `file:line` of the edge's start, or the file alone if the edge is implied.
pub fn start_of(edge: &ImportEdge) -> Text {
    edge.line.map_or_else(|| Text::code(&*edge.from), |line| Text::place(&edge.from, line))
}

impl Report for ImportListing<'_> {
    fn document(&self, all: bool) -> Document {
        let mut document = Document::default();
        document.heading(2, "Import Graph");
        let written = self.edges.iter().filter(|edge| edge.line.is_some()).count();
        let facts = [
            ("Source files read", self.graph.file_count),
            ("Imports between files", written),
            ("Implied dependencies", self.edges.len() - written),
            ("Imports from outside", self.external.len()),
        ];
        document.push(Block::Facts(facts.map(|(label, number)| (label, number.to_string().into())).to_vec()));
        let rows =
            self.edges.iter().map(|edge| vec![start_of(edge), Text::code(&*edge.to), kind_name(edge.kind).into()]);
        let (rows, more) = Fold::new(MOST_ROWS, "import", all).split(rows);
        document.push(Block::table(&["File", "Depends on", "Kind"], rows));
        document.push(more);
        super::gaps_section(&mut document, &self.gaps);
        document
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        fn outside<'a>(imports: &[&'a Sighting]) -> Vec<OutsideJson<'a>> {
            imports
                .iter()
                .map(|import| OutsideJson { file: &import.file, line: import.line, name: &import.name })
                .collect()
        }
        let mut body = ImportsJson {
            edges: Vec::new(),
            implied: Vec::new(),
            external: outside(&self.external),
            unresolved: outside(&self.unresolved),
        };
        for edge in &self.edges {
            let (from, to, kind) = (&*edge.from, &*edge.to, kind_name(edge.kind));
            match edge.line {
                Some(line) => body.edges.push(EdgeJson { from, to, line, kind }),
                None => body.implied.push(ImpliedJson { from, to, kind }),
            }
        }
        json::write(out, "imports", body, &self.gaps)
    }

    fn rows(&self) -> Table {
        let line = |edge: &ImportEdge| edge.line.map(|line| line.to_string()).unwrap_or_default();
        let row =
            |edge: &&ImportEdge| [&edge.from, &edge.to, &*line(edge), kind_name(edge.kind)].map(Text::from).to_vec();
        Table { headers: vec!["from", "to", "line", "kind"], rows: self.edges.iter().map(row).collect() }
    }
}
