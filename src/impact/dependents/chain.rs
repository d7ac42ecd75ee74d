//! Dependency paths: who uses a subject through what, and what it uses.

use std::collections::BTreeSet;

use super::{Class, FindingKind, Map};
use crate::workspace::references::{Callee, Reference, ReferenceLink, Relation, Subject};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop {
    pub symbol: String,
    pub file: String,
    pub line: u32,
    /// What it does with the next stop; `None` at the last one.
    pub relation: Option<Relation>,
}

/// Each stop uses the next. A chain of users ends at the subject, and one of what it uses starts there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Chain {
    pub is_outgoing: bool,
    pub stops: Vec<Stop>,
}

impl Map {
    /// Only the longest: a chain that is the end of another says nothing more.
    pub(super) fn find_chains(&self, callees: &[Callee]) -> Vec<Chain> {
        let is_use = |finding: &&super::Finding| {
            matches!(finding.kind, FindingKind::Reference | FindingKind::Indirect)
                && finding.class <= Class::LikelyAffected
                && finding.layer.is_product()
        };
        let uses: BTreeSet<_> =
            self.findings.iter().filter(is_use).map(|finding| (&finding.file, finding.line, finding.subject)).collect();
        let followed: BTreeSet<_> = uses
            .iter()
            .filter_map(|(.., subject)| self.trace.subjects[*subject].via)
            .map(|via| user(&self.trace.references[via]))
            .collect();
        let mut seen = BTreeSet::new();
        let mut chains = Vec::new();
        for (index, reference) in self.trace.references.iter().enumerate() {
            let is_end = reference.holder.is_some() && !followed.contains(&user(reference));
            if is_end
                && uses.contains(&(&reference.quote.file, reference.quote.line, reference.subject))
                && seen.insert(user(reference))
            {
                let references = self.trace.chain(index);
                let stops = references.iter().rev().map(|reference| stop(reference));
                let home = home(&self.trace.subjects[references[0].subject]);
                chains.push(Chain { is_outgoing: false, stops: stops.chain([home]).collect() });
            }
        }
        chains.sort_by_key(|chain| std::cmp::Reverse(chain.stops.len()));
        let is_continued = |callee: &Callee| {
            let last = callee.steps.len() - 1;
            callees
                .iter()
                .any(|other| other.steps.len() > last + 1 && other.steps[last].1.quote == callee.steps[last].1.quote)
        };
        chains.extend(callees.iter().filter(|callee| !is_continued(callee)).map(|callee| {
            let mut stops = vec![home(&self.trace.subjects[callee.subject])];
            for (position, (relation, definition)) in callee.steps.iter().enumerate() {
                stops[position].relation = Some(*relation);
                let (symbol, file) = (definition.symbol.qualified_name.clone(), definition.file().to_owned());
                stops.push(Stop { symbol, file, line: definition.symbol.line, relation: None });
            }
            Chain { is_outgoing: true, stops }
        }));
        chains
    }
}

fn user(reference: &Reference) -> (&str, Option<&str>) {
    (&reference.quote.file, reference.holder.as_deref())
}

fn stop(reference: &Reference) -> Stop {
    let relation = if let ReferenceLink::Code { relation, .. } = reference.link { relation } else { Relation::Uses };
    let (file, line) = (reference.quote.file.clone(), reference.quote.line);
    Stop { symbol: reference.holder.clone().unwrap_or_default(), file, line, relation: Some(relation) }
}

fn home(subject: &Subject) -> Stop {
    let line = subject.definitions.first().map_or(1, |definition| definition.symbol.line);
    Stop { symbol: subject.label.clone(), file: subject.file.clone().unwrap_or_default(), line, relation: None }
}
