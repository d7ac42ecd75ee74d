//! Tells the IDs after a marker from the prose after them.

use super::StatedScope;

/// An ID as a form found it.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub id: &'a str,
    pub is_tentative: bool,
    /// It is `Package.Name`, so its dot sets off no part.
    pub has_package: bool,
    pub scope: StatedScope,
}

impl<'a> Found<'a> {
    pub fn certain(id: &'a str) -> Self {
        Self { id, is_tentative: false, has_package: false, scope: StatedScope::Unstated }
    }

    pub fn tentative(id: &'a str) -> Self {
        Self { is_tentative: true, ..Self::certain(id) }
    }
}

/// Whether `word` is shaped like an ID and unlike a word of prose or a type name.
pub fn is_id_like(word: &str) -> bool {
    let has_digit = word.contains(|letter: char| letter.is_ascii_digit());
    let is_upper_case = |part: &str| !part.contains(char::is_lowercase);
    let is_shaped = match word.split_once(['_', '-']) {
        _ if word.contains('~') => true,
        Some((prefix, _)) if prefix.eq_ignore_ascii_case("req") || prefix.len() > 1 && is_upper_case(prefix) => true,
        Some(_) => has_digit || word.contains("__") || is_upper_case(word),
        None => has_digit && is_upper_case(word),
    };
    is_shaped && word.starts_with(char::is_alphabetic) && word.chars().all(is_id_letter)
}

/// Whether a test property of this name lists the IDs that the test verifies.
pub fn is_verifying_property(name: &str) -> bool {
    let name = name.to_lowercase().replace('_', "");
    matches!(name.as_str(), "fullyverifies" | "partiallyverifies" | "verifies" | "roboticks.confirms" | "confirms")
}

/// The test property that lists requirements as `Package.Name`.
pub const TRACING_PROPERTY: &str = "lobster-tracing";

/// The need that `id` stands for, if no need has all of it: without its part or revision, or without its package.
pub fn shortened(id: &str, has_package: bool, is_known: impl Fn(&str) -> bool) -> Option<&str> {
    // A dot before a revision belongs to the name.
    if let Some((need, _)) = id.rsplit_once('~').filter(|(_, revision)| revision.parse::<u32>().is_ok()) {
        return is_known(need).then_some(need);
    }
    let mut ends = id.rmatch_indices(['.', '~']).map(|(at, _)| if has_package { &id[at + 1..] } else { &id[..at] });
    ends.find(|need| is_known(need))
}

pub fn is_id_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.' | '~')
}

/// The ID that `text` starts with, and what follows it and its `[condition]`.
pub fn split_id(text: &str) -> Option<(&str, &str)> {
    let id = text[..text.find(|letter| !is_id_letter(letter)).unwrap_or(text.len())].trim_end_matches(['.', '-', '~']);
    let rest = &text[id.len()..];
    let after_condition = rest.strip_prefix('[').and_then(|rest| Some(&rest[rest.find([']', '\n'])?..]));
    let rest = after_condition.map_or(rest, |rest| rest.trim_start_matches(']'));
    id.starts_with(|first: char| first.is_alphanumeric() || first == '_').then_some((id, rest))
}

/// `line` without the indentation and the signs that continue a comment.
pub fn without_leader(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '/', '*', '#', '!', '-', ';', '%'])
}

/// The IDs at the start of `text`, up to the first word of prose. A comma at the end of a line continues
/// the list. `is_explicit` says that the marker is never followed by anything but an ID.
pub fn leading(mut text: &str, is_explicit: bool) -> Vec<Found<'_>> {
    const PADDING: [char; 8] = [' ', '\t', '"', '\'', '`', '[', ']', '\u{a0}'];
    let mut found: Vec<Found> = Vec::new();
    let mut is_listed = true;
    text = text.trim_start_matches([' ', '\t', ':', '(']);
    while let Some((id, rest)) = split_id(text.trim_start_matches(PADDING)) {
        let is_like_first = found
            .first()
            .is_some_and(|first| first.id.starts_with(char::is_uppercase) == id.starts_with(char::is_uppercase));
        let is_certain = match is_listed {
            true => is_id_like(id) || is_explicit && id.contains('_'),
            false => is_id_like(id) && is_like_first,
        };
        found.push(Found { is_tentative: !is_certain, ..Found::certain(id) });
        let rest = rest.trim_start_matches(PADDING);
        let after_separator = [",", ";", "|", "&", "and "].iter().find_map(|separator| rest.strip_prefix(separator));
        is_listed = after_separator.is_some();
        if !is_listed && !is_id_like(id) && !is_explicit {
            break;
        }
        text = after_separator.unwrap_or(rest).trim_start_matches(PADDING);
        text = text.strip_prefix("and ").unwrap_or(text);
        if let Some(next_line) = text.strip_prefix('\n').filter(|_| rest.starts_with(',')) {
            (text, is_listed) = (without_leader(next_line), false);
        }
    }
    // Once prose has begun, what looks like an ID may be a part of it.
    let prose = found.iter().position(|item| item.is_tentative).unwrap_or(found.len());
    found[prose..].iter_mut().for_each(|item| item.is_tentative = true);
    found
}

/// Every ID of a text that holds nothing else.
pub fn all(text: &str) -> impl Iterator<Item = &str> {
    let items = text.split([',', ';', '|', ' ', '\t', '\n']);
    items.filter_map(|item| Some(split_id(item.trim_start_matches(['"', '\'', '[', '(']))?.0))
}
