//! One cause is one entry: a renamed namespace, a folder that moved, a file that went.

use rustc_hash::FxHashMap;

use super::{ApiChange, Breach, Verb};

/// Fewer names than this are told one by one, unless a namespace is the cause.
const FEWEST: usize = 4;

#[derive(PartialEq, Eq, Hash)]
enum SharedCause<'a> {
    Namespace(&'a str, &'a str),
    /// From one path to another, each without the end that they share.
    Move(String, String),
    Deletion(&'a str),
}

fn cause<'a>(change: &'a ApiChange, is_deleted: &impl Fn(&str) -> bool) -> Option<SharedCause<'a>> {
    let moved = |from: &str, to: &str| {
        let shared = from.rsplit('/').zip(to.rsplit('/')).take_while(|(a, b)| a == b).count();
        let start = |path: &str| path.rsplitn(shared + 1, '/').nth(shared).unwrap_or_default().to_owned();
        SharedCause::Move(start(from), start(to))
    };
    match change.breaches.first()? {
        Breach::NamespaceRenamed { old, new } => Some(SharedCause::Namespace(old, new)),
        Breach::ModuleMoved => Some(moved(&change.old_file, &change.file)),
        Breach::SymbolMoved { file } => Some(moved(&change.old_file, file)),
        _ if change.verb == Verb::Removed && change.is_code() && is_deleted(&change.file) => {
            Some(SharedCause::Deletion(&change.file))
        }
        _ => None,
    }
}

/// Folds the changes of one cause into the first of them.
pub(super) fn merge(changes: &mut Vec<ApiChange>, is_deleted: impl Fn(&str) -> bool) {
    let mut groups: FxHashMap<SharedCause, Vec<usize>> = FxHashMap::default();
    for (position, change) in changes.iter().enumerate() {
        cause(change, &is_deleted).into_iter().for_each(|cause| groups.entry(cause).or_default().push(position));
    }
    groups.retain(|cause, group| group.len() >= FEWEST || matches!(cause, SharedCause::Namespace(..)));
    let mut is_kept = vec![true; changes.len()];
    for group in groups.into_values().collect::<Vec<_>>() {
        for other in &group[1..] {
            is_kept[*other] = false;
            let ApiChange { symbol, callers, is_released, .. } = changes[*other].clone();
            let first = &mut changes[group[0]];
            first.alike.push(symbol);
            first.callers.extend(callers);
            first.is_released |= is_released;
        }
        let callers = &mut changes[group[0]].callers;
        *callers = crate::source::text::sorted(std::mem::take(callers));
    }
    let mut is_kept = is_kept.into_iter();
    changes.retain(|_| is_kept.next().unwrap_or(true));
}
