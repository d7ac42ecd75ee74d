//! What the repository cannot answer, and a person has to.

use std::collections::BTreeSet;

use super::intent::is_breaking;
use super::{Kind, Map};
use crate::source::text::{count, some_of};

const OUTSIDE: [(Kind, &str); 6] = [
    (Kind::Sql, "Do stored rows, views or reports outside this repository hold the old form?"),
    (Kind::Event, "Who else consumes these events, and are messages with the old form still queued?"),
    (Kind::Permission, "Are grants with the old name stored in a database or an identity provider?"),
    (Kind::Configuration, "Which deployed environments set these keys?"),
    (Kind::Serialised, "Which clients, caches or stored documents have the old form?"),
    (Kind::Route, "Which clients outside this repository call this route?"),
];

impl Map {
    pub fn open_questions(&self) -> Vec<String> {
        let mut questions = Vec::new();
        let breaking = || self.trace.requested().iter().filter(|subject| is_breaking(subject.change));
        let published: BTreeSet<&str> = breaking().filter_map(|subject| self.publisher(subject)).collect();
        questions.extend(
            published
                .iter()
                .map(|name| format!("Who uses the published package {name}, and do they need a deprecation period?")),
        );
        for (kind, question) in OUTSIDE.into_iter().filter(|_| breaking().next().is_some()) {
            let found = self
                .findings
                .iter()
                .filter(|finding| finding.kind == kind && finding.needs_edit() && finding.layer.is_product());
            let ids: Vec<String> = found.map(super::Finding::id).collect();
            questions.extend((!ids.is_empty()).then(|| format!("{question} ({})", some_of(&ids, 3))));
        }
        if let ([subject], super::Stage::Proposed) = (self.trace.requested(), self.stage) {
            let others: BTreeSet<String> = subject
                .namesakes
                .iter()
                .map(|other| format!("{}:{}", other.file(), other.symbol.qualified_name))
                .collect();
            if !others.is_empty() && subject.owner().is_none() {
                let others = Vec::from_iter(others);
                questions.push(format!(
                    "Is this the {} that you mean? The name has {}: {}.",
                    subject.name,
                    count(others.len(), "other definition"),
                    some_of(&others, 3)
                ));
            }
        }
        questions
    }
}
