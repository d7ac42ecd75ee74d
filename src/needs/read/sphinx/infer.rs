//! Tells link types from fields where no configuration or schema does.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::setting;
use crate::needs::{Name, Need, id_head};

/// The names of those `fields` whose values are mostly IDs: of these needs, or shaped like theirs.
pub fn link_types<'a>(needs: impl Iterator<Item = &'a Need> + Clone, is_open: impl Fn(&str) -> bool) -> Vec<Name> {
    let ids: FxHashSet<&str> = needs.clone().map(|need| need.id.as_str()).collect();
    let heads: FxHashSet<&str> = ids.iter().filter_map(|id| id_head(id)).collect();
    let is_id = |item: &str| {
        let address = item.split(['[', '.']).next().unwrap_or_default();
        let is_shaped =
            address.contains("__") || item.ends_with(']') || id_head(address).is_some_and(|head| heads.contains(head));
        ids.contains(item)
            || ids.contains(address)
            || is_shaped && !address.is_empty() && !address.contains([' ', '/', ':'])
    };
    // For each option: how many items are IDs, and how many are not.
    let mut votes: BTreeMap<&Name, (usize, usize)> = BTreeMap::new();
    for field in needs.flat_map(|need| &need.fields).filter(|field| is_open(&field.name)) {
        let (yes, no) = votes.entry(&field.name).or_default();
        match &field.value {
            Value::String(text) if text.starts_with("[[") => {}
            Value::String(text) => {
                setting::split(text).for_each(|item| *(if is_id(item) { &mut *yes } else { &mut *no }) += 1)
            }
            // Before fields had types, only links were lists; so there any code-like word counts.
            Value::Array(items) => items.iter().for_each(|item| {
                let is_link = item.as_str().is_some_and(|item| is_id(item) || is_code_like(item));
                *(if is_link { &mut *yes } else { &mut *no }) += 1;
            }),
            _ => *no += 1,
        }
    }
    votes.into_iter().filter(|(_, (yes, no))| *yes > 0 && yes >= no).map(|(name, _)| name.clone()).collect()
}

fn is_code_like(item: &str) -> bool {
    let is_plain = |character: char| {
        character.is_ascii_uppercase() || character.is_ascii_digit() || matches!(character, '_' | '-')
    };
    item.len() >= 5 && item.chars().all(is_plain) && item.contains(|character: char| character.is_ascii_digit())
}
