//! New nested loops, recursion, and input or output in loops.

use rustc_hash::FxHashSet;

use super::{Concern, Hit};
use crate::code::costs;
use crate::code::costs::{Cost, CostKind};
use crate::code::diff::DiffSide;
use crate::impact::changed::ReviewedFile;

pub fn costs(edit: &ReviewedFile, version: &DiffSide) -> Vec<Hit> {
    let old_names: FxHashSet<&str> = edit.old.symbols().iter().map(|symbol| symbol.name.as_str()).collect();
    let hit = |cost: &Cost| {
        let function = version.function_at(cost.offset);
        let (name, callee) = (function.map_or("", |function| &function.name), cost.callee.clone());
        let concern = match cost.kind {
            // In new code, a walk over items and their parts is just how nested data is read.
            CostKind::LoopOverParts if !old_names.contains(name) => return None,
            CostKind::NestedLoop | CostKind::LoopOverParts => Concern::NestedLoop,
            CostKind::Recursion => Concern::Recursion,
            CostKind::QueryInLoop => Concern::QueryInLoop { callee },
            CostKind::RequestInLoop => Concern::RequestInLoop { callee },
            CostKind::FileInLoop => Concern::FileInLoop { callee },
        };
        // A function under a new name is the same function if the branch left the line alone.
        let is_kept = std::ptr::eq(version, &edit.new) && !edit.wrote(cost.line) && !old_names.contains(name);
        (!is_kept).then(|| Hit { concern, subject: name.to_owned(), line: cost.line })
    };
    let mut hits: Vec<Hit> = costs::read(version, version.code_without_strings()).iter().filter_map(hit).collect();
    hits.dedup_by(|a, b| a.concern == Concern::Recursion && (&a.concern, &a.subject) == (&b.concern, &b.subject));
    hits
}
