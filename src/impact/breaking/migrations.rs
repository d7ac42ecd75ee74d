//! The destructive steps that a branch added to a migration or an SQL script.

use rustc_hash::FxHashSet;

use self::sql::SqlEffect;
use super::{ApiChange, Breach, Noun, Usage, Verb};
use crate::code::contracts::sql;
use crate::code::diff::DiffSide;
use crate::impact::changed::ReviewedFile;
use crate::source::{path, text};

pub fn destructive(edit: &ReviewedFile) -> Vec<ApiChange> {
    let file = edit.path();
    let is_way_back = ["down.sql", "rollback.sql", "undo.sql"].iter().any(|end| file.ends_with(end));
    if is_way_back || !edit.new.is_migration() && path::extension(file) != "sql" {
        return Vec::new();
    }
    // In SQL, a comment starts the way back down.
    let steps =
        |side: &DiffSide| sql::destructive(if path::extension(file) == "sql" { side.text() } else { side.code() });
    let known: FxHashSet<_> = steps(&edit.old).into_iter().map(|step| (step.target, step.effect)).collect();
    let change = |step: sql::Destructive| {
        let (owner, word) = step.target.rsplit_once('.').unwrap_or(("", &step.target));
        ApiChange {
            before: step.target.clone(),
            after: text::shorten(&step.statement, 400),
            breaches: vec![Breach::DestructiveSql { statement: Some(step.effect) }],
            word: word.to_owned(),
            usage: Usage::Field { owner: owner.to_owned() },
            ..ApiChange::new(
                edit,
                if owner.is_empty() { Noun::Table } else { Noun::Column },
                &step.target,
                if step.effect == SqlEffect::Drops { Verb::Removed } else { Verb::Changed },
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
