//! Who should review, as text and as JSON, for every command.

use schemars::JsonSchema;
use serde::Serialize;

use super::document::Text;
use crate::code::owners::{Basis, Owners, Reviewer};

const MOST_NAMED: usize = 5;

/// One line for a report's facts, or `None` if nobody is known. Names are code, so that they notify nobody.
pub fn fact(owners: &Owners) -> Option<(&'static str, Text)> {
    let reviewers = owners.reviewers();
    let mut line = Text::default();
    for group in reviewers.chunk_by(|a, b| a.basis == b.basis) {
        for (position, reviewer) in group.iter().take(MOST_NAMED).enumerate() {
            let separator = if position > 0 { ", " } else { "; " };
            line = if line.0.is_empty() { line } else { line.plain(separator) }.then(Text::code(&reviewer.name));
        }
        if group.len() > MOST_NAMED {
            line = line.plain(format!(" and {} more", group.len() - MOST_NAMED));
        }
        line = line.plain(format!(" ({})", group[0].basis.label()));
    }
    (!reviewers.is_empty()).then_some(("Who should review", line))
}

/// Somebody who should review the change.
#[derive(Serialize, JsonSchema)]
pub struct ReviewerJson {
    name: String,
    source: SourceJson,
    files: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SourceJson {
    Codeowners,
    History,
}

/// For the key `reviewers`.
pub fn json(owners: &Owners) -> Vec<ReviewerJson> {
    let reviewer = |Reviewer { name, basis, files }| {
        let source = if basis == Basis::CodeOwners { SourceJson::Codeowners } else { SourceJson::History };
        ReviewerJson { name, source, files }
    };
    owners.reviewers().into_iter().map(reviewer).collect()
}
