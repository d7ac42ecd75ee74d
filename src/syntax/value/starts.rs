//! Where in a text a number may start. All text of a project passes through here, and few words may.

use std::sync::LazyLock;

use super::{notation, number};
use crate::syntax::wording;

/// By the [`key`] of three bytes, whether a number or a notation may start with them.
static OPENINGS: LazyLock<Vec<bool>> = LazyLock::new(|| {
    let mut openings = vec![false; 1 << 15];
    for word in number::first_words().map(str::to_owned).chain(notation::openings()) {
        let open_bits = 5 * 3_usize.saturating_sub(word.len());
        openings[key(word.as_bytes())..][..1 << open_bits].fill(true);
    }
    openings
});

/// The lowest five bits of the first three bytes, which are the same in upper and lower case.
fn key(bytes: &[u8]) -> usize {
    (0..3).fold(0, |key, at| key << 5 | usize::from(bytes.get(at).map_or(0, |byte| byte & 31)))
}

/// In order; more offsets than there are numbers.
pub fn starts(text: &str) -> Vec<usize> {
    let (bytes, is_ascii, openings) = (text.as_bytes(), text.is_ascii(), OPENINGS.as_slice());
    let may_open = |at: usize| bytes[at].is_ascii_digit() | openings[key(&bytes[at..])];
    let follows_word = |at: usize| bytes[..at].last().is_some_and(|last| last.is_ascii_alphanumeric() || *last == b'_');
    let mut starts = Vec::new();
    let mut add = |at: usize| match &bytes[..at] {
        [b'.'] | [.., b' ' | b'\n' | b'(' | b'<' | b'=' | b'>', b'.'] if bytes[at].is_ascii_digit() => {
            starts.push(at - 1)
        }
        _ if bytes[at].is_ascii_alphanumeric() && !follows_word(at) => starts.push(at),
        _ => {}
    };
    for run in wording::runs(text) {
        // A sign such as `≤` is part of a run, and a number may follow it.
        let end = if is_ascii { run.start + 1 } else { run.end };
        (run.start..end).filter(|at| may_open(*at)).for_each(&mut add);
    }
    starts
}
