//! The hashes that sign-offs of format 2 and the session store. They must never change.
//!
//! They also rest on the text that a reader sees of a need, on the lines that a marker covers, and on
//! `MarkedScope::meaning`. `fixtures/signoffs-2` holds stored sign-offs, and a test that they still apply.
//! To cover anything else, add a new format version, and keep reading this one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::fingerprint_v1::hash;
use crate::code::markers::MarkedScope;
use crate::impact::need_change::passage::passages;
use crate::impact::need_change::{ChangeOrigin, NeedChange, NeedChangeKind, PARENT_LINK};
use crate::impact::need_diff::{counts, fields_of};
use crate::needs::Need;
use crate::project::Config;
use crate::source::text;
use crate::syntax::value::Value;

/// Stands for the hash of a need that no longer exists.
pub const REMOVED: &str = "removed";

// @implements SPEC_SIGNOFF
/// The hash covers each field that matters to others, as a reader sees it, and no place.
pub fn need(need: &Need, config: &Config) -> String {
    of_fields(fields_of(need, |link| link.address().to_owned()), config)
}

fn of_fields(mut fields: BTreeMap<&str, String>, config: &Config) -> String {
    // Nesting is where a need stands, and a sign-off survives a move.
    fields.retain(|name, value| counts(name, &config.diff) && *name != PARENT_LINK && !value.is_empty());
    hash(fields.iter().flat_map(|(name, value)| [*name, value]))
}

pub fn code(file: &str, scope: &MarkedScope) -> String {
    hash([scope.meaning(file, &[]).as_str()].into_iter())
}

/// `depth` is how many lines hold it by their indentation, where that has a meaning.
pub fn line(text: &str, depth: usize) -> String {
    hash([depth.to_string(), text.split_whitespace().collect()].iter().map(String::as_str))
}

/// A proposal of `change`, in a form that tells later whether an edit carried it out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expectation {
    Removal,
    Values {
        /// Each old value and its new one.
        changes: Vec<[String; 2]>,
        /// Of the need with those values blanked out.
        rest_hash: String,
    },
}

impl Expectation {
    /// `None` unless somebody typed `change`, and it says how `need` will be.
    pub fn of(change: &NeedChange, need: &Need, config: &Config) -> Option<Self> {
        let ChangeOrigin::Typed { .. } = change.origin else { return None };
        if change.kind == Some(NeedChangeKind::Removal) {
            return Some(Self::Removal);
        }
        let changes = change
            .values
            .iter()
            .filter_map(|value| Some([&value.old, value.new.as_ref()?].map(|value| value.text.clone())));
        // What the need already has is no proposal.
        let changes: Vec<_> = changes.filter(|[old, new]| states(need, old) || !states(need, new)).collect();
        (!changes.is_empty()).then(|| Self::Values { rest_hash: without(need, &changes, config), changes })
    }

    /// Whether a need that was edited is now as proposed, however it spells the values. `None` is a removed one.
    pub fn is_met_by(&self, need: Option<&Need>, config: &Config) -> bool {
        match (self, need) {
            (Self::Removal, None) => true,
            (Self::Values { changes, rest_hash }, Some(need)) => {
                changes.iter().all(|[_, new]| states(need, new)) && without(need, changes, config) == *rest_hash
            }
            _ => false,
        }
    }

    /// Whether `other` proposes nothing beyond this.
    pub fn includes(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&String, &String)| {
            a == b || Value::parse_all(a).iter().any(|a| Value::parse_all(b).iter().any(|b| a.same_as(b)))
        };
        match (self, other) {
            (Self::Removal, Self::Removal) => true,
            (Self::Values { changes: seen, .. }, Self::Values { changes, .. }) => {
                changes.iter().all(|change| seen.iter().any(|seen| seen.iter().zip(change).all(is_same)))
            }
            _ => false,
        }
    }
}

fn states(need: &Need, value: &str) -> bool {
    let values = Value::parse_all(value);
    passages(need)
        .any(|passage| values.iter().any(|value| !value.spans_in(&passage.text, &passage.quantities()).is_empty()))
}

/// The hash of `need` with a blank for each of the values, old or new.
fn without(need: &Need, changes: &[[String; 2]], config: &Config) -> String {
    let mut blanked: BTreeMap<String, String> = BTreeMap::new();
    for passage in passages(need) {
        let (quantities, mut spans) = (passage.quantities(), Vec::new());
        for (number, change) in changes.iter().enumerate() {
            let values = change.iter().flat_map(|value| Value::parse_all(value));
            spans.extend(
                values
                    .flat_map(|value| value.spans_in(&passage.text, &quantities))
                    .map(|span| (span.start, span.end, number)),
            );
        }
        let (rest, mut done) = (blanked.entry(passage.name().to_owned()).or_default(), 0);
        for (start, end, number) in text::sorted(spans) {
            rest.extend((start >= done).then(|| format!("{}\u{1}{number}", &passage.text[done..start])));
            done = done.max(end);
        }
        rest.extend([&passage.text[done..], " "]);
    }
    let mut fields = fields_of(need, |link| link.address().to_owned());
    fields.extend(blanked.iter().map(|(name, rest)| (name.as_str(), text::collapse(rest))));
    of_fields(fields, config)
}
