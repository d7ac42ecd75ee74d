//! Aligns two versions of a sequence, such as the lines of a file or the words of a need.

use std::hash::Hash;
use std::ops::Range;

use similar::{Algorithm, DiffTag};

/// The positions of a stretch of the old version, and of what replaces it in the new one.
pub type Hunk = (Range<usize>, Range<usize>);

/// The stretches that differ. Aligning is quadratic at worst, so where both versions have more than
/// `most_aligned` items between their first and last difference, all of these count as one stretch.
pub fn hunks<T: Ord + Hash>(old: &[T], new: &[T], most_aligned: usize) -> Vec<Hunk> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let middle = (head..old.len() - tail, head..new.len() - tail);
    if middle.0.len().min(middle.1.len()) > most_aligned {
        return vec![middle];
    }
    let operations = similar::capture_diff_slices(Algorithm::Myers, old, new);
    operations
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal)
        .map(|operation| (operation.old_range(), operation.new_range()))
        .collect()
}
