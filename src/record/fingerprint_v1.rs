//! The hashes that sign-offs of format 1 store. Users keep them in their repositories, so they must never change.
//!
//! They also rest on how text is decoded, on the outlines, and on the lines that a marker covers.
//! `fixtures/signoffs-1` holds stored sign-offs for every language, and a test that they still apply.

use std::collections::BTreeMap;

use encoding_rs::{Encoding, WINDOWS_1252};
use sha2::{Digest, Sha256};

use crate::code::markers::{MarkedScope, Marker, guessed_scope};
use crate::impact::need_change::PARENT_LINK;
use crate::impact::need_diff::{counts, written_fields};
use crate::needs::Need;
use crate::project::Config;
use crate::project::settings::impact::Significance;
use crate::source::{Evidence, text};
use crate::syntax::SourceFile;
use crate::syntax::language::unparsed;

/// The hash covers each field that matters to others, and no place.
pub fn need(need: &Need, config: &Config) -> String {
    hash(significant_fields(need, &config.diff).iter().flat_map(|(name, value)| [*name, value]))
}

/// Format 1 knows no `source_encoding`: of the bytes of `text` in `encoding`, it keeps those that are valid UTF-8,
/// and reads the rest as Windows-1252.
fn misread(text: &str, encoding: &'static Encoding) -> String {
    let (bytes, mut read) = (encoding.encode(text).0, String::new());
    for chunk in bytes.utf8_chunks() {
        read.extend([chunk.valid(), &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0]);
    }
    read
}

/// The hash of a need whose page is read in `encoding` today.
pub fn misread_need(original: &Need, encoding: &'static Encoding, config: &Config) -> String {
    let misread = |text: &str| misread(text, encoding);
    let mut copy = original.clone();
    copy.content = misread(&Vec::from_iter(original.own_content().map(|(_, text)| text)).join("\n"));
    copy.nested.clear();
    copy.title = misread(&copy.title);
    let names = copy.status.iter_mut().chain(&mut copy.tags).chain(copy.links.iter_mut().map(|link| &mut link.written));
    names.for_each(|name| *name = misread(name).into());
    copy.fields.iter_mut().for_each(|field| field.value = misread(&field.text()).into());
    need(&copy, config)
}

/// For a place that no marker covers, the hash covers the words of its line.
pub fn line(line: &Evidence) -> String {
    hash(line.text.split_whitespace())
}

/// The hash covers the words of the marked lines and of the constants that they use. In a diagram, a marker may
/// cover either what it does today, or its own line.
pub fn code(source: &SourceFile, marker: &Marker, scope: &MarkedScope) -> Vec<String> {
    let guessed = unparsed::is_diagram(source.path()).then(|| guessed_scope(source, marker));
    let of = |scope: &MarkedScope| {
        let lines = scope.text.iter().chain(scope.constants.iter().flat_map(|constant| &constant.text));
        let text = Vec::from_iter(lines.map(|line| line.text.as_str())).join("\n");
        let misread = (!text.is_ascii()).then(|| misread(&text, WINDOWS_1252));
        [text].into_iter().chain(misread).map(|text| hash(text.split_whitespace()))
    };
    [scope].into_iter().chain(&guessed).flat_map(of).collect()
}

/// The first 128 bits of SHA-256 over the parts, each ended by a zero byte.
pub(super) fn hash<'a>(parts: impl Iterator<Item = &'a str>) -> String {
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
