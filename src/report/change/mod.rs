//! The Change Document, for `change` and for each need that `diff` finds changed.

mod document;
mod glance;
mod graph;
pub mod json;
mod rows;
pub mod words;

use std::io;
use std::io::Write;

pub use document::MOST_ROWS;
pub use rows::{annotation, finding_row};

use super::document::{Block, Document, Graph, Table, Text};
use super::{Annotation, Report, owners};
use crate::analysis::change::ChangeImpact;
use crate::impact::need_change;

impl Report for ChangeImpact<'_> {
    fn has_size_limit(&self) -> bool {
        true
    }

    fn document(&self, all: bool) -> Document {
        let mut document = Document::default();
        let assessments = self.documents.assessments;
        for assessment in assessments {
            document.heading(2, "Change Document");
            self.documents.sections(assessment, &mut document, all);
        }
        if let (Some(fact), Some(Block::Facts(summary))) = (owners::fact(self.owners), document.blocks.last_mut()) {
            summary.push(fact);
        }
        super::gaps_section(&mut document, self.gaps);
        if assessments.len() > 1 {
            let row = |shared: need_change::Overlap| {
                let need = shared.item.need;
                vec![
                    self.documents.name(need),
                    (&need.title).into(),
                    shared.targets.join(", ").into(),
                    words::action(&shared.item.verdict),
                ]
            };
            let rows: Vec<_> = need_change::overlap(assessments).into_iter().map(row).collect();
            let none = if rows.is_empty() {
                "No need is flagged by more than one of these changes.".into()
            } else {
                Text::default()
            };
            document.section(
                "Overlap",
                [Block::table(&["Need ID", "Title", "Flagged By", "Action"], rows), Block::Paragraph(none)],
            );
        }
        document
    }

    fn at_a_glance(&self) -> Document {
        glance::document(self)
    }

    fn patch(&self) -> Option<&need_change::ValuePatch> {
        Some(&self.documents.patch)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        super::json::write(out, "change", json::ChangeJson::of(self), self.gaps)
    }

    fn verdict(&self) -> Text {
        let advice =
            self.documents.assessments.iter().map(|assessment| assessment.summary(self.documents.config).advice);
        advice
            .min_by_key(|advice| std::cmp::Reverse(advice.recommendation))
            .map(|advice| words::advice(&advice))
            .unwrap_or_default()
    }

    fn rows(&self) -> Table {
        self.documents.rows()
    }

    fn graph(&self) -> Graph {
        self.documents.graph()
    }

    fn annotations(&self) -> Vec<Annotation> {
        self.documents.annotations()
    }
}
