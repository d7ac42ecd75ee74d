//! Bytes to text, whatever editor saved them, and small helpers for text.

use encoding_rs::WINDOWS_1252;

use super::search::{LineCounter, Pattern, compile};

/// How much of a file is looked at to tell text from binary data.
const SAMPLE: usize = 8192;

/// UTF-8 text with `\n` line ends and no byte-order mark; `None` for a binary file.
///
/// Bytes that are not UTF-8 are UTF-16 if a byte-order mark says so, and else Windows-1252.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let text = String::from_utf8(bytes).unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned());
    if is_binary(&text.as_bytes()[..text.len().min(SAMPLE)]) {
        return None;
    }
    if !text.starts_with('\u{feff}') && memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return Some(text);
    }
    Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Lines of text may hold a stray NUL, as in a string, but few of them and hardly any other control character.
fn is_binary(sample: &[u8]) -> bool {
    let nuls = memchr::memchr_iter(0, sample).count();
    let controls = || sample.iter().filter(|byte| matches!(byte, 1..=8 | 14..=26 | 28..=31)).count();
    nuls > 0 && (nuls * 10 > sample.len() || controls() * 50 > sample.len() || !sample.contains(&b'\n'))
}

/// The SHA-256 of the content that `bytes` stand in for, if they are a pointer of Git LFS.
pub(super) fn lfs_object(bytes: &[u8]) -> Option<&str> {
    let rest = bytes.strip_prefix(b"version https://git-lfs.github.com/spec/").filter(|rest| rest.len() < 1024)?;
    str::from_utf8(rest).ok()?.lines().find_map(|line| line.strip_prefix("oid sha256:"))
}

/// The line of the first marker that an unfinished merge left in `text`.
pub fn conflict_line(text: &str) -> Option<u32> {
    // A label follows a marker, and none follows the underline of a heading.
    static MARKER: Pattern = Pattern::new(|| compile(r"(?m)^(?:<{7,}|>{7,}) \S"));
    MARKER.find(text).map(|found| LineCounter::new(text).line_at(found.start()))
}

/// The encoding that [`decode`] reads `bytes` in, unless they are UTF-16.
pub fn encoding_of(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { WINDOWS_1252 }
}

/// `text` cut to `limit` characters, with an ellipsis if anything is missing.
pub fn shorten(text: &str, limit: usize) -> String {
    match (text.len() > limit).then(|| text.char_indices().nth(limit)).flatten() {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// `text` on one line, with single spaces.
pub fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first 128 bits of a digest, in hexadecimal. Stored sign-offs have this form.
pub fn short_hex(digest: &[u8]) -> String {
    digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

/// `1 need`, `2 needs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few `items`, and how many more there are: `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(items: &[T], limit: usize) -> String {
    let shown: Vec<&str> = items.iter().take(limit).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The candidates that `typed` may be a slip for, nearest first.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    const SIMILAR: f64 = 0.6;
    let typed = typed.to_lowercase();
    let mut near: Vec<(f64, &str)> = candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity >= SIMILAR)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    near.into_iter().take(3).map(|(_, candidate)| candidate).collect()
}

/// Each item once, in order.
pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items.dedup();
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "95 °C\r\nnext\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [
            text.as_bytes().to_vec(),
            [b"\xef\xbb\xbf", text.as_bytes()].concat(),
            [b"\xff\xfe", &little[..]].concat(),
            [b"\xfe\xff", &big[..]].concat(),
            b"95 \xb0C\rnext\r".to_vec(),
        ] {
            assert_eq!(decode(bytes).as_deref(), Some("95 °C\nnext\n"));
        }
    }

    #[test]
    fn binary_data_is_no_text() {
        assert_eq!(decode(b"\x7fELF\x02\x01\x01\0\0\0\0\0".to_vec()), None);
    }
}
