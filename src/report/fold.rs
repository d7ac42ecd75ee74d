//! Long lists show their first items, and count the others.

use super::document::{Block, Text};
use crate::source::text;

/// How many items a list shows, and what it calls the others.
#[derive(Clone, Copy)]
pub struct Fold {
    most: usize,
    noun: &'static str,
}

impl Fold {
    /// With `all`, nothing is folded.
    pub fn new(most: usize, noun: &'static str, all: bool) -> Self {
        Self { most: if all { usize::MAX } else { most }, noun }
    }

    /// The items to show, and a line that counts the others, which is empty if there are none.
    pub fn split<T>(self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> (Vec<T>, Block) {
        let items = items.into_iter();
        let line = match items.len().saturating_sub(self.most) {
            0 => Text::default(),
            rest => Text::message(&format!(
                "And {}; `--all` lists them.",
                text::count(rest, &format!("more {}", self.noun))
            )),
        };
        (items.take(self.most).collect(), Block::Paragraph(line))
    }

    /// The same, with the items made into a `block`.
    pub fn blocks<T>(
        self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        block: impl FnOnce(Vec<T>) -> Block,
    ) -> [Block; 2] {
        let (shown, line) = self.split(items);
        [block(shown), line]
    }
}
