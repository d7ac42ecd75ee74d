//! `knockon diff`: the verdict and what was left untouched first, then each part's sections.

mod comment;
pub mod json;
mod requirements;
mod worklist;

use std::io;
use std::io::Write;

use super::change::annotation;
use super::document::{Block, Document, Graph, Table, Text};
use super::{Annotation, Report, affected_tests, map, review};
use crate::analysis::diff::{BranchImpact, SideName};
use crate::impact::need_change::ValuePatch;

pub struct DiffReport<'a> {
    pub impact: &'a BranchImpact<'a>,
    /// The values of `--fail-on`.
    pub fail_on: Vec<String>,
}

impl<'a> std::ops::Deref for DiffReport<'a> {
    type Target = BranchImpact<'a>;

    fn deref(&self) -> &Self::Target {
        self.impact
    }
}

impl DiffReport<'_> {
    /// What belongs to no Change Document.
    fn findings(&self) -> Vec<Annotation> {
        [
            self.disagreement_annotations(),
            self.fault_annotations(),
            review::annotations(self.brief),
            affected_tests::annotations(self.reverse),
            map::annotations(self.couplings, self.brief),
        ]
        .concat()
    }

    fn compared(&self) -> Text {
        self.side_names().join(" with ").into()
    }

    fn side_names(&self) -> [String; 2] {
        let side = |side: &SideName| match &side.commit {
            Some(commit)
                if !["working tree", "index"].contains(&side.name.as_str()) && !commit.starts_with(&side.name) =>
            {
                format!("{} ({commit:.8})", side.name)
            }
            Some(commit) if commit.starts_with(&side.name) => format!("{commit:.8}"),
            _ => side.name.clone(),
        };
        self.sides.each_ref().map(side)
    }
}

impl Report for DiffReport<'_> {
    fn document(&self, all: bool) -> Document {
        let mut document = Document::default();
        document.heading(2, "Impact Analysis");
        let mut facts = self.headline();
        facts.extend(
            [
                review::headline(self.brief),
                affected_tests::headline(self.reverse),
                map::headline(self.couplings, self.brief),
            ]
            .concat(),
        );
        if self.changed_files == 0 && self.edits.list.is_empty() {
            facts.insert(0, ("Verdict", "Nothing changed.".into()));
        }
        facts.push(("Compared", self.compared()));
        document.push(Block::Facts(facts));
        self.requirement_sections(&mut document, all);
        review::sections(self.brief, &mut document, all);
        map::sections(self.couplings, self.brief, &mut document, all);
        affected_tests::sections(self.reverse, &mut document, all);
        review::closing_sections(self.brief, &mut document, all);
        super::gaps_section(&mut document, self.gaps);
        self.change_documents(&mut document, all);
        document
    }

    fn at_a_glance(&self) -> Document {
        self.what_to_do()
    }

    fn patch(&self) -> Option<&ValuePatch> {
        Some(&self.documents.patch)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        super::json::write(out, "diff", json::DiffJson::of(self), self.gaps)
    }

    fn rows(&self) -> Table {
        let mut table = self.documents.rows();
        table.rows.extend(self.findings().iter().map(super::change::finding_row));
        table
    }

    fn graph(&self) -> Graph {
        Graph { worklist: self.worklist(), ..self.documents.sketch() }
    }

    fn annotations(&self) -> Vec<Annotation> {
        let open = self.missed.open.iter();
        let open = open.map(|item| annotation(&item.name, &item.targets, item.verdict, item.file, item.line));
        let mut all: Vec<Annotation> = open.chain(self.findings()).collect();
        all.sort_by_key(|annotation| annotation.tone);
        all
    }

    fn pull_request(&self, all: bool) -> Document {
        let mut document = review::pull_request(self.brief, all);
        document.push(Block::Facts(self.headline()));
        document
    }

    fn test_files(&self) -> Vec<String> {
        affected_tests::test_files(self.reverse)
    }

    fn front_matter(&self) -> Vec<(&'static str, String)> {
        self.brief.front_matter.clone()
    }

    fn comment(&self) -> Option<Document> {
        Some(self.what_to_do())
    }
}
