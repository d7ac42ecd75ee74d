//! Bytes to text, whatever editor saved them, and small helpers for text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much of a file is looked at to tell its kind.
const SAMPLE: usize = 8192;

/// UTF-8 text with `\n` line ends and no byte-order mark; `None` for a binary file.
pub fn decode(mut bytes: Vec<u8>) -> Option<String> {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or_else(|| (guess_encoding(&bytes), 0));
    bytes.drain(..mark);
    let text = if encoding == UTF_8 {
        String::from_utf8(bytes).unwrap_or_else(|error| decode_mixed(error.as_bytes()))
    } else {
        encoding.decode_without_bom_handling(&bytes).0.into_owned()
    };
    if memchr::memchr(0, sample(text.as_bytes())).is_some() {
        return None;
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return Some(text);
    }
    Some(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn sample(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SAMPLE)]
}

/// UTF-16 without a mark shows as a zero in every other byte.
fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let sample = sample(bytes);
    if memchr::memchr(0, sample).is_none() {
        return UTF_8;
    }
    let mostly_zero =
        |from: usize| sample.iter().skip(from).step_by(2).filter(|byte| **byte == 0).count() * 3 > sample.len();
    match (mostly_zero(0), mostly_zero(1)) {
        (false, true) => UTF_16LE,
        (true, false) => UTF_16BE,
        _ => UTF_8,
    }
}

/// Keeps what is valid UTF-8 and reads the rest as Windows-1252, so one pasted byte spoils nothing.
fn decode_mixed(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

/// `text` cut to `limit` characters, with an ellipsis if anything is missing.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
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
            little,
            big,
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
