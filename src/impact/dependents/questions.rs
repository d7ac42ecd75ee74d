//! What the repository cannot answer, and a person has to.

use super::intent::is_breaking;
use super::{FindingKind, Map};
use crate::source::text::sorted;

/// Something that the repository cannot answer.
pub enum Question<'a> {
    /// Who uses this published package?
    Published(&'a str),
    /// What outside the repository relies on the old form, as these findings do?
    Outside(FindingKind, Vec<String>),
    /// Is this the symbol that was meant, and none of the others?
    Namesakes { name: &'a str, others: Vec<String> },
}

impl Map {
    /// What a person has to find out before the change is made.
    pub fn open_questions(&self) -> Vec<Question<'_>> {
        let breaking = || self.trace.requested().iter().filter(|subject| is_breaking(subject.change));
        let published = sorted(breaking().filter_map(|subject| self.publisher(subject)));
        let mut questions: Vec<Question> = published.into_iter().map(Question::Published).collect();
        let edits = || self.findings.iter().filter(|finding| finding.needs_edit() && finding.layer.is_product());
        let contracts =
            edits().map(|finding| finding.kind).filter(|kind| kind.is_contract() && breaking().next().is_some());
        for kind in sorted(contracts) {
            questions.push(Question::Outside(
                kind,
                edits().filter(|finding| finding.kind == kind).map(super::Finding::id).collect(),
            ));
        }
        if let ([subject], super::Stage::Proposed) = (self.trace.requested(), self.stage) {
            let others = sorted(
                subject.namesakes.iter().map(|other| format!("{}:{}", other.file(), other.symbol.qualified_name)),
            );
            if !others.is_empty() && subject.owner().is_none() {
                questions.push(Question::Namesakes { name: &subject.name, others });
            }
        }
        questions
    }
}
