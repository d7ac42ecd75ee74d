//! New queries and requests in loops.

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
            CostKind::QueryInLoop => Concern::QueryInLoop { callee },
            CostKind::RequestInLoop => Concern::RequestInLoop { callee },
        };
        // A function under a new name is the same function if the branch left the line alone.
        let is_kept = std::ptr::eq(version, &edit.new) && !edit.wrote(cost.line) && !old_names.contains(name);
        (!is_kept).then(|| Hit { concern, subject: name.to_owned(), line: cost.line })
    };
    costs::read(version, version.code_without_strings()).iter().filter_map(hit).collect()
}
