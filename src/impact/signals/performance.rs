//! New nested loops, recursion, and input or output in loops.

use rustc_hash::FxHashSet;

use super::Hit;
use crate::code::contracts::{Cost, CostKind, Version};
use crate::impact::review::Edit;

pub fn costs(edit: &Edit, version: &Version) -> Vec<Hit> {
    let old_names: FxHashSet<&str> = edit.old.symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    let hit = |cost: &Cost| {
        let function = version.function_at(cost.offset);
        let name = function.map_or("the file", |function| &function.name);
        let in_loop = |rule, what: &str| {
            (rule, format!("{what} ({}) in a loop in {name}: check whether one for all items would do", cost.callee))
        };
        let (rule, reason) = match cost.kind {
            // In new code, a walk over items and their parts is just how nested data is read.
            CostKind::LoopOverParts if !old_names.contains(name) => return None,
            CostKind::NestedLoop | CostKind::LoopOverParts => {
                ("nested_loop", format!("New nested loop in {name}: check how large both collections get"))
            }
            CostKind::Recursion => ("recursion", format!("{name} now calls itself: check what bounds the depth")),
            CostKind::QueryInLoop => in_loop("query_in_loop", "A query"),
            CostKind::RequestInLoop => in_loop("request_in_loop", "A request"),
            CostKind::FileInLoop => in_loop("file_in_loop", "File access"),
        };
        // A function under a new name is the same function if the branch left the line alone.
        let is_kept = std::ptr::eq(version, &edit.new) && !edit.wrote(cost.line) && !old_names.contains(name);
        (!is_kept).then(|| Hit { rule, subject: name.to_owned(), line: cost.line, reason })
    };
    let mut hits: Vec<Hit> = version.costs.iter().filter_map(hit).collect();
    hits.dedup_by(|a, b| a.rule == "recursion" && a.reason == b.reason);
    hits
}
