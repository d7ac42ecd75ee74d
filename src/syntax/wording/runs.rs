//! Finds the stretches of a text that can hold words, without a branch for each byte.
//!
//! All text of a project passes through here, and a branch at the end of every word is one that the processor
//! cannot predict. So 64 bytes at a time become a bit mask, and the edges are read from that.

use std::ops::Range;

const BLOCK: usize = u64::BITS as usize;

/// Each run of ASCII letters, digits and characters beyond ASCII.
pub fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let (mut next_block, mut edges, mut is_inside) = (0, 0_u64, 0_u64);
    let mut next_edge = move || {
        while edges == 0 {
            // The block after the last byte, even an empty one, ends a run that is still open.
            let rest = bytes.get(next_block..)?;
            let mask = mask(&rest[..rest.len().min(BLOCK)]);
            (edges, is_inside) = (mask ^ (mask << 1 | is_inside), mask >> (BLOCK - 1));
            next_block += BLOCK;
        }
        let edge = next_block - BLOCK + edges.trailing_zeros() as usize;
        edges &= edges - 1;
        Some(edge)
    };
    std::iter::from_fn(move || Some(next_edge()?..next_edge()?))
}

fn mask(block: &[u8]) -> u64 {
    let mut flags = [0_u8; BLOCK];
    for (flag, byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (*byte >= 0x80));
    }
    // The multiplication gathers the lowest bit of eight bytes into one.
    let gathered = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gathered(eight))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn agrees_with_a_plain_split(text in "[a-cXZ09 _@`{/:°é]{0,200}|[a-z]{63,65}|[a-z]{128}") {
            let plain = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
            prop_assert!(runs(&text).map(|run| &text[run]).eq(plain));
        }
    }
}
