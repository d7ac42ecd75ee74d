//! Which needs are safety-relevant, and how their levels compare.

use crate::needs::{Name, Need};
use crate::project::settings::impact::Safety;

/// What makes a need safety-relevant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SafetyMark {
    Field { name: Name, value: String },
    Tag(Name),
}

/// One way in which a need claims less safety than it did.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lowering {
    Level { field: Name, before: String, after: String },
    Dropped(SafetyMark),
}

/// What makes `need` safety-relevant, if anything does.
pub fn relevance(need: &Need, settings: &Safety) -> Option<SafetyMark> {
    let field = need.fields.iter().filter(|field| names(&settings.fields, &field.name)).find_map(|field| {
        let value = field.text();
        (rank(&value, settings) != Some(0)).then(|| SafetyMark::Field { name: field.name.clone(), value })
    });
    field.or_else(|| need.tags.iter().find(|tag| names(&settings.tags, tag)).cloned().map(SafetyMark::Tag))
}

/// Each way in which `new` claims less safety than `old`.
pub fn lowerings(old: &Need, new: &Need, settings: &Safety) -> Vec<Lowering> {
    let mut lowered = Vec::new();
    for field in old.fields.iter().filter(|field| names(&settings.fields, &field.name)) {
        let (before, after) = (field.text(), new.field(&field.name).map(|field| field.text()).unwrap_or_default());
        // Design assurance levels run from A, the highest, to E.
        let downward = field.name.to_lowercase().contains("dal") || before.to_lowercase().starts_with("dal");
        let is_lower = match (rank(&before, settings), rank(&after, settings)) {
            (Some(0), _) => false,
            (_, Some(0)) => true,
            (Some(before), Some(after)) if downward => after > before,
            (Some(before), Some(after)) => after < before,
            _ => false,
        };
        if is_lower {
            lowered.push(Lowering::Level { field: field.name.clone(), before, after });
        }
    }
    if lowered.is_empty() && relevance(new, settings).is_none() {
        lowered.extend(relevance(old, settings).map(Lowering::Dropped));
    }
    lowered
}

/// 0 for a harmless value, 1 for `A` or `1`, and so on; `None` for a value with no order, such as `YES`.
fn rank(value: &str, settings: &Safety) -> Option<u32> {
    // `B(D)` is level B, decomposed from D.
    let level = value.split('(').next().unwrap_or_default().trim().to_uppercase();
    let scale = ["ASIL", "SIL", "DAL", "CAL", "CLASS"].into_iter().find_map(|scale| level.strip_prefix(scale));
    let level = scale.map_or(level.as_str(), |rest| rest.trim_start_matches(['_', '-', ' ']));
    match level.as_bytes() {
        _ if level.is_empty() || names(&settings.harmless_values, level) => Some(0),
        [letter @ b'A'..=b'E'] => Some(u32::from(letter - b'A') + 1),
        _ => level.parse().ok(),
    }
}

fn names(words: &[String], word: &str) -> bool {
    words.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
