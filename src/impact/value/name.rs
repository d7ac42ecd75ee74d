//! Names such as `AES-128` and `CAN`, matched as whole tokens however they are joined.

use std::ops::Range;

use crate::impact::wording::words;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePattern {
    words: Vec<String>,
}

impl NamePattern {
    pub fn new(name: &str) -> Option<Self> {
        let words: Vec<String> = words(name).map(|(_, word)| word.to_owned()).collect();
        (!words.is_empty()).then_some(Self { words })
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    pub fn find_in_prose(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = self.find_in_code(text);
        spans.retain(|span| {
            let is_whole = !text[..span.start].ends_with(char::is_alphanumeric)
                && !text[span.end..].starts_with(char::is_alphanumeric);
            // Only its capitals tell `CAN` from `can`.
            let is_short_acronym =
                matches!(&self.words[..], [word] if word.len() <= 4 && !word.contains(char::is_lowercase));
            is_whole && (!is_short_acronym || text[span.clone()] == self.words[0])
        });
        spans
    }

    /// In code a name may be part of an identifier, in any case: `can_send`, `kAes128Key`.
    pub fn find_in_code(&self, text: &str) -> Vec<Range<usize>> {
        let wanted = self.words.concat().to_lowercase();
        let found: Vec<(usize, &str)> = words(text).collect();
        let ends =
            (0..found.len()).filter_map(|first| Some(found[first].0..end_of_match(text, &found[first..], &wanted)?));
        // `1.2` is not in `1.2.3`.
        ends.filter(|span| {
            !text[span.end..].strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        })
        .collect()
    }
}

/// Where the leading words of `found` end, if together they spell `wanted`.
fn end_of_match(text: &str, found: &[(usize, &str)], wanted: &str) -> Option<usize> {
    let (mut rest, mut end) = (wanted, found[0].0);
    for (start, word) in found {
        let joint = text[end..*start].trim();
        if joint.len() > 3
            || joint.contains([',', ';', '(', ')'])
            || rest.get(..word.len())?.to_lowercase() != word.to_lowercase()
        {
            return None;
        }
        (rest, end) = (&rest[word.len()..], start + word.len());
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
        ] {
            assert!(finds(name, text), "{name} in {text}");
        }
        for (name, text) in [
            ("AES-128", "AES-1280"),
            ("CAN", "it can SCAN"),
            ("CAN", "CANopen"),
            ("TLS 1.2", "TLS 1.2.1"),
            ("red", "bored"),
        ] {
            assert!(!finds(name, text), "{name} not in {text}");
        }
    }
}
