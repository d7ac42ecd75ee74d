//! The destructive steps that a branch added to a migration or an SQL script.

use rustc_hash::FxHashSet;

use super::{Breach, Change, Usage, Verb};
use crate::code::contracts::{Version, sql};
use crate::impact::review::Edit;
use crate::source::{path, text};

pub fn destructive(edit: &Edit) -> Vec<Change> {
    let file = edit.path();
    let is_way_back = ["down.sql", "rollback.sql", "undo.sql"].iter().any(|end| file.ends_with(end));
    if is_way_back || !edit.is_migration() && path::extension(file) != "sql" {
        return Vec::new();
    }
    // In SQL, a comment starts the way back down.
    let steps = |side: &Version| sql::destructive(if path::extension(file) == "sql" { &side.text } else { &side.code });
    let known: FxHashSet<_> = steps(&edit.old).into_iter().map(|step| (step.target, step.effect)).collect();
    let change = |step: sql::Destructive| {
        let (owner, word) = step.target.rsplit_once('.').unwrap_or(("", &step.target));
        let migration = match step.effect {
            "requires" => "Fill it for existing rows, and make every writer set it first.",
            _ => "Release code that does not rely on it first, and keep a copy of the data.",
        };
        Change {
            before: step.target.clone(),
            after: text::shorten(&step.statement, 400),
            breach: Some(Breach::new("destructive_sql", format!("the statement {} it", step.effect), migration)),
            word: word.to_owned(),
            usage: Usage::Field { owner: owner.to_owned() },
            ..Change::new(
                edit,
                if owner.is_empty() { "table" } else { "column" },
                &step.target,
                if step.effect == "drops" { Verb::Removed } else { Verb::Changed },
                step.line,
            )
        }
    };
    steps(&edit.new)
        .into_iter()
        .filter(|step| !known.contains(&(step.target.clone(), step.effect)))
        .map(change)
        .collect()
}
