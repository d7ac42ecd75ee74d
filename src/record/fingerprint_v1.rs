//! The hashes that sign-offs of format 1 store. Users keep them in their repositories, so they must never change.
//!
//! They also rest on how text is decoded, on the outlines, and on the lines that a marker covers.
//! `fixtures/signoffs-1` holds stored sign-offs for every language, and a test that they still apply.
//! To cover anything else, add a `fingerprint_v2` and a new format version, and keep reading this one.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::code::markers::MarkedScope;
use crate::impact::need_change::PARENT_LINK;
use crate::impact::need_diff::{counts, written_fields};
use crate::needs::Need;
use crate::project::Config;
use crate::project::settings::impact::Significance;
use crate::source::{Evidence, text};

/// A need or a piece of code, by its name and the hash of what it says.
pub struct Signed {
    pub name: String,
    pub hash: String,
}

// @implements SPEC_SIGNOFF
impl Signed {
    /// The hash covers each field that matters to others, and no place.
    pub fn need(need: &Need, config: &Config) -> Self {
        let fields = significant_fields(need, &config.diff);
        Self { name: need.id.to_string(), hash: hash(fields.iter().flat_map(|(name, value)| [*name, value])) }
    }

    /// For a place that no marker covers, the hash covers the words of its line.
    pub fn line(line: &Evidence) -> Self {
        Self { name: format!("{}:{}", line.file, line.line), hash: hash(line.text.split_whitespace()) }
    }

    /// The hash covers the words of the marked lines and of the constants that they use.
    pub fn code(name: String, scope: &MarkedScope) -> Self {
        let lines = scope.text.iter().chain(scope.constants.iter().flat_map(|constant| &constant.text));
        Self { name, hash: hash(lines.flat_map(|line| line.text.split_whitespace())) }
    }
}

/// The first 128 bits of SHA-256 over the parts, each ended by a zero byte.
fn hash<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let digest = parts.fold(Sha256::new(), |digest, part| digest.chain_update(part).chain_update([0])).finalize();
    text::short_hex(&digest)
}

/// What a sign-off vouches for. Stored hashes are made from this, so its form must not change.
fn significant_fields<'a>(need: &'a Need, settings: &Significance) -> BTreeMap<&'a str, String> {
    let mut fields = written_fields(need, |link| link.address().to_owned());
    // Nesting is where a need stands, and a sign-off survives a move.
    fields.retain(|name, _| counts(name, settings) && *name != PARENT_LINK);
    fields
}
