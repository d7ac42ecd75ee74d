//! One need with its links and its marked code, for a reader who has only the ID.

use std::io;
use std::io::Write;

use serde_json::{Map, Value, json};

use crate::analysis::change::ChangeImpact;
use crate::code::markers::MarkerRole;
use crate::impact::need_change::need_name;
use crate::needs::{LinkEdge, LinkGraph, NeedIndex};
use crate::report::change::json::direction;
use crate::report::document::Document;
use crate::report::{Report, json};
use crate::source::text::collapse;

pub struct NeedReport<'a> {
    /// Of a change to the need that says no more than that.
    pub impact: &'a ChangeImpact<'a>,
    pub position: NeedIndex,
}

impl Report for NeedReport<'_> {
    fn document(&self, _: bool) -> Document {
        let (need, mut document) = (&self.impact.documents.set[self.position], Document::default());
        let (title, place) = (collapse(&need.title), &need.place);
        document.paragraph(format!("{} ({}) {title}, {}:{}", need.id, need.kind, place.file, place.line));
        document
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let documents = &self.impact.documents;
        let (set, graph) = (documents.set, LinkGraph::of(documents.set));
        let need = &set[self.position];
        let mut edges: Vec<LinkEdge> = graph.edges(self.position).collect();
        // A need has few links of its own, and they must not be crowded out by those that lead to it.
        edges.sort_by_key(|edge| (std::cmp::Reverse(edge.direction), edge.other, edge.link_type));
        let link = |edge: &LinkEdge| {
            let other = &set[edge.other];
            json!({
                "id": need_name(set, other),
                "link": graph.link_types[edge.link_type],
                "direction": direction(edge.direction),
                "title": other.title,
                "file": other.place.file,
                "line": other.place.line,
            })
        };
        let dead = graph.dead_links.iter().chain(&graph.links_abroad).filter(|dead| dead.from == self.position);
        let dead = dead.map(|dead| json!({"link": dead.link.kind, "target": dead.link.written}));
        let marked = documents.assessments.iter().flat_map(|assessment| &assessment.code);
        let code = marked.filter(|item| item.marker.id == need.id).map(|item| {
            let role = if item.marker.role == MarkerRole::Verifies { "verifies" } else { "implements" };
            json!({"file": item.marker.file, "line": item.marker.line, "symbol": item.covered.scope.symbol, "role": role})
        });
        let mut body = serde_json::to_value(documents.need_json(need))?;
        body["status"] = json!(need.status);
        body["tags"] = json!(need.tags);
        body["fields"] =
            Map::from_iter(need.fields.iter().map(|field| (field.name.to_string(), field.value.clone()))).into();
        body["content"] = need.shown_content().collect::<String>().into();
        body["links"] = edges.iter().map(link).collect();
        body["dead_links"] = dead.collect();
        body["code"] = code.collect::<Value>();
        json::write(out, "need", body, self.impact.gaps)
    }
}
