//! Names such as `AES-128` and `CAN`, matched as whole tokens however they are joined.

use std::ops::Range;

use crate::syntax::wording::words;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamePattern {
    words: Vec<String>,
    /// The words joined, less any mark of a version: `TLS12` for `TLSv1.2`.
    unversioned: String,
    /// The whole of a route or a flag, which its words alone do not spell: `/ticket` is not the word "ticket".
    address: Option<String>,
}

impl NamePattern {
    pub fn new(name: &str) -> Option<Self> {
        let words: Vec<String> = words(name).map(|(_, word)| word.to_owned()).collect();
        let unversioned = parts(name).into_iter().map(|(_, word)| word).collect();
        (!words.is_empty()).then_some(Self { words, unversioned, address: is_address(name).then(|| name.to_owned()) })
    }

    /// Whether it is a route or a flag.
    pub fn is_address(&self) -> bool {
        self.address.is_some()
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    pub fn find_in_prose(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = self.find_in_code(text);
        spans.retain(|span| {
            let is_whole = self.is_address()
                || !text[..span.start].ends_with(char::is_alphanumeric)
                    && !text[span.end..].starts_with(char::is_alphanumeric);
            // Only its capitals tell `CAN` from `can`. With no vowel, `XML` is no word.
            let is_short_acronym = matches!(&self.words[..], [word]
                if looks_like_a_word(word));
            is_whole && (!is_short_acronym || text[span.clone()] == self.words[0])
        });
        spans
    }

    /// In code a name may be part of an identifier, in any case: `can_send`, `kAes128Key`.
    pub fn find_in_code(&self, text: &str) -> Vec<Range<usize>> {
        if let Some(address) = &self.address {
            let continues = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
            // A route may end a longer path, as under a prefix, while `-v` is no part of `--verbose` or `a-v`.
            let is_whole = |span: &Range<usize>| {
                !text[span.end..].starts_with(continues)
                    && (address.starts_with('/') && !text[..span.start].ends_with(['<', '.', '/'])
                        || !text[..span.start].ends_with(continues) && address.starts_with('-'))
            };
            return text.match_indices(address).map(|(at, _)| at..at + address.len()).filter(is_whole).collect();
        }
        let as_written: Vec<_> = words(text).map(|(at, word)| (at..at + word.len(), word)).collect();
        let mut spans = find(text, &as_written, &self.words.concat());
        if self.unversioned.contains(|c: char| c.is_ascii_digit()) {
            spans.extend(find(text, &parts(text), &self.unversioned));
            spans.sort_by_key(|span| span.start);
            spans.dedup();
        }
        // `1.2` is not in `1.2.3`, but `PostgreSQL 14.9` is a `PostgreSQL 14`.
        let names_major =
            matches!(&self.words[..], [.., name, _] if !name.starts_with(char::is_numeric) && name.len() > 1);
        spans.retain(|span| {
            names_major
                || !text[span.end..]
                    .strip_prefix('.')
                    .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        });
        spans
    }
}

/// Whether `text` is a route such as `/orders/{id}`, or a flag such as `--dry-run`.
pub fn is_address(text: &str) -> bool {
    let name = text.strip_prefix('/').or_else(|| text.strip_prefix("--"));
    name.is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace))
}

/// The runs of `found` that spell `name`.
fn find(text: &str, found: &[(Range<usize>, &str)], name: &str) -> Vec<Range<usize>> {
    let wanted = name.to_lowercase();
    (0..found.len())
        .filter_map(|first| Some(found[first].0.start..end_of_match(text, &found[first..], &wanted)?))
        .collect()
}

/// The words of `text` and where they stand. The `v` or `version` before a number belongs to the word before it.
fn parts(text: &str) -> Vec<(Range<usize>, &str)> {
    let mut parts: Vec<(Range<usize>, &str)> = Vec::new();
    for (start, word) in words(text) {
        let end = start + word.len();
        let following = text[end..].trim_start_matches([' ', ':']);
        let precedes_number = following.trim_start_matches("is ").starts_with(|c: char| c.is_ascii_digit());
        let is_version = ["v", "version", "is"].iter().any(|mark| mark.eq_ignore_ascii_case(word));
        let acronym = word.strip_suffix('v').filter(|rest| rest.len() > 1 && !rest.contains(char::is_lowercase));
        match parts.last_mut() {
            Some((span, name)) if precedes_number && is_version && is_acronym(name) => span.end = end,
            _ => parts.push((start..end, acronym.filter(|_| precedes_number).unwrap_or(word))),
        }
    }
    parts
}

fn looks_like_a_word(acronym: &str) -> bool {
    let is_spoken = acronym.len() <= 2 || acronym.contains(['A', 'E', 'I', 'O', 'U', 'Y']);
    acronym.len() <= 4 && !acronym.contains(char::is_lowercase) && is_spoken
}

fn is_acronym(word: &str) -> bool {
    word.len() > 1 && word.chars().all(char::is_uppercase)
}

/// Where the leading words of `found` end, if together they spell `wanted`.
fn end_of_match(text: &str, found: &[(Range<usize>, &str)], wanted: &str) -> Option<usize> {
    let (mut rest, mut end) = (wanted, found[0].0.start);
    for (span, word) in found {
        let joint = text[end..span.start].trim();
        if joint.len() > 3
            || joint.contains([',', ';', '(', ')'])
            || rest.get(..word.len())?.to_lowercase() != word.to_lowercase()
        {
            return None;
        }
        (rest, end) = (&rest[word.len()..], span.end);
        if rest.is_empty() {
            return Some(end);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whole_tokens_only() {
        let finds = |name, text| !NamePattern::new(name).unwrap().find_in_prose(text).is_empty();
        for (name, text) in [
            ("AES-128", "aes128"),
            ("AES-128", "use AES 128."),
            ("CAN", "a CAN-bus"),
            ("FlexRay", "FLEXRAY"),
            ("TLS 1.2", "TLS1.2"),
            ("TLS 1.2", "TLSv1.2"),
            ("TLSv1.2", "TLS version 1.2"),
            ("v2.1", "API v2.1"),
            ("IPv4", "ipv4"),
            ("TLS 1.2", "the TLS version is 1.2"),
            ("PostgreSQL 14", "PostgreSQL 14.9"),
            ("/ticket", "POST /v1/ticket."),
            ("--dry-run", "pass `--dry-run`"),
        ] {
            assert!(finds(name, text), "{name} in {text}");
        }
        for (name, text) in [
            ("AES-128", "AES-1280"),
            ("CAN", "it can SCAN"),
            ("CAN", "CANopen"),
            ("TLS 1.2", "TLS 1.2.1"),
            ("red", "bored"),
            ("/ticket", "a ticket, /ticket-types or </ticket>"),
            ("--dry-run", "a dry run"),
        ] {
            assert!(!finds(name, text), "{name} not in {text}");
        }
    }
}
