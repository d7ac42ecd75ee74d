//! Suggestions for the changed files that no test or marker covers.

use rayon::prelude::*;

use super::{Branch, model, read};
use crate::code::diff::{Edit, Patch};
use crate::impact::affected_tests;
use crate::impact::affected_tests::{Candidate, Requirement, Suggestion, inference};
use crate::source::Gap;

/// From the model behind `command`; by similarity if there is none, or if it gives no answer.
pub fn suggestions(
    branch: &Branch,
    uncovered: &[&Edit],
    known: &[Requirement],
    command: Option<&str>,
    gaps: &mut Vec<Gap>,
) -> Vec<Suggestion> {
    let (needs, config) = (branch.new_needs, &branch.settings.config);
    if needs.needs.is_empty() || config.infer.max_suggestions == 0 {
        return Vec::new();
    }
    let patch =
        |edit: &&Edit| read::texts(branch, &edit.change).ok().map(|(old, new)| Patch::new(&edit.change, &old, &new));
    let patches: Vec<Patch> =
        uncovered.par_iter().filter_map(patch).filter(|patch| !patch.passages.is_empty()).collect();
    let candidates = affected_tests::candidates(
        &patches,
        needs,
        &known.iter().map(|requirement| requirement.id.as_str()).collect(),
        config,
    );
    if let Some(command) = command.filter(|command| !command.trim().is_empty() && !candidates.is_empty()) {
        let output = model::ask(command, inference::prompt(&patches, &candidates), config.infer.timeout_seconds);
        match output.map(|output| inference::read(&output, &patches, &candidates, needs)) {
            Ok(Some((suggestions, faults))) => {
                gaps.extend(faults);
                return affected_tests::chosen(suggestions, &config.infer);
            }
            Ok(None) => gaps.push(inference::gap("printed no JSON list of suggestions")),
            Err(error) => gaps.push(inference::gap(&format!("{error:#}"))),
        }
    }
    affected_tests::chosen(candidates.iter().filter_map(Candidate::by_similarity), &config.infer)
}
