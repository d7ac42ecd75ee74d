//! `knockon diff`: the verdict first, then each part's sections.

use std::io::{self, Write};

use super::document::{Block, Document};
use super::{Report, brief, json, map, reverse};
use crate::impact::brief::Brief;
use crate::impact::map::Couplings;
use crate::impact::reverse::Reverse;
use crate::source::Gap;

pub struct DiffReport<'a> {
    pub reverse: &'a Reverse,
    pub couplings: &'a Couplings,
    pub brief: &'a Brief,
    pub gaps: &'a [Gap],
}

#[derive(serde::Serialize)]
struct Parts<A, B, C> {
    #[serde(flatten)]
    reverse: A,
    #[serde(flatten)]
    couplings: B,
    #[serde(flatten)]
    brief: C,
}

impl Report for DiffReport<'_> {
    fn document(&self, all: bool) -> Document {
        let mut document = Document::default();
        document.heading(2, "Impact Analysis");
        document.push(Block::Facts(
            [brief::headline(self.brief), reverse::headline(self.reverse), map::headline(self.couplings)].concat(),
        ));
        reverse::sections(self.reverse, &mut document, all);
        map::sections(self.couplings, &mut document, all);
        brief::sections(self.brief, &mut document, all);
        super::gaps_section(&mut document, self.gaps);
        document
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let parts = Parts {
            reverse: reverse::json(self.reverse),
            couplings: map::json(self.couplings),
            brief: brief::json(self.brief),
        };
        json::write(out, "diff", parts, self.gaps)
    }

    fn pull_request(&self) -> Document {
        brief::pull_request(self.brief)
    }

    fn test_files(&self) -> Vec<String> {
        reverse::test_files(self.reverse)
    }
}
