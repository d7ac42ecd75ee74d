//! `knockon map` as a document and as JSON, and its part of the `diff` report.

mod couplings;
mod findings;
mod graph;
mod impact;
mod json;
mod overview;
mod plan;

use std::io;
use std::io::Write;

pub use couplings::{CouplingsJson, annotations, headline, json, left_behind, sections};
pub use json::MapJson;

use super::document::{Block, Document, Graph, Table};
use super::{Report, risk, wording};
use crate::analysis::map::MapRequest;
use crate::impact::dependents::{Map, Plan};

pub struct MapReport<'a> {
    pub request: &'a MapRequest,
    pub map: &'a Map,
    pub plan: &'a Plan,
}

impl Report for MapReport<'_> {
    fn document(&self, all: bool) -> Document {
        let map = self.map;
        let mut document = Document::default();
        overview::sections(self.request, map, &mut document, all);
        findings::sections(map, &mut document, all);
        graph::sections(map, &mut document, all);
        impact::history(map, &mut document, all);
        impact::areas(map, &mut document);
        if !map.trace.requested().is_empty() || map.risk.sum() > 0 {
            risk::section(&map.risk, &mut document);
        }
        if self.request.wants_plan {
            plan::steps(map, self.plan, &mut document, all);
        } else {
            plan::order_of_work(map, self.plan, &mut document);
        }
        document.section("Open questions", [Block::list(map.open_questions().iter().map(wording::question))]);
        super::gaps_section(&mut document, &map.gaps);
        document
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        super::json::write(out, "map", MapJson::of(self), &self.map.gaps)
    }

    fn rows(&self) -> Table {
        findings::rows(self.map)
    }

    fn graph(&self) -> Graph {
        graph::of(self.map)
    }
}
