//! Quoted lines, and the edits to them that a new value calls for.

use std::ops::Range;

use super::ValueChange;
use crate::source::Evidence;
use crate::syntax::holding::{Holding, PlaceKind};
use crate::syntax::value::{Quantity, Unwritable, rewrite};

/// A quoted line, and the part of it that matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub evidence: Evidence,
    /// The whole sentence, which reads better than a wrapped line of it.
    pub sentence: String,
    pub highlight: String,
    /// What would give the line the new value.
    pub edits: Vec<Result<Replacement, Unwritable>>,
}

/// New text for a part of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// The bytes from its start to the last visible character of the line. A need's text has lost its indentation,
    /// so only the end of a line is where the file has it.
    pub from_end: usize,
    pub old: String,
    pub new: String,
}

/// A value as some text has it.
pub struct Written {
    text: String,
    from_end: usize,
    quantity: Option<Quantity>,
    is_code: bool,
}

impl Written {
    /// The value at `span` of `text`, which was read as `quantity` unless it is a name.
    pub fn at(text: &str, span: &Range<usize>, quantity: Option<&Quantity>, is_code: bool) -> Self {
        let from_end = text[span.start..].lines().next().unwrap_or_default().trim_end().len();
        Self { text: text[span.clone()].to_owned(), from_end, quantity: quantity.cloned(), is_code }
    }

    /// The same where the file has `from_end` bytes from the value to the end of its line, if that is known.
    pub fn ending_in(self, from_end: Option<usize>) -> Self {
        Self { from_end: from_end.unwrap_or(self.from_end), ..self }
    }
}

impl Quote {
    /// For a line that stands on its own.
    pub fn line(evidence: Evidence, highlight: &str) -> Self {
        Self { sentence: evidence.text.clone(), evidence, highlight: highlight.to_owned(), edits: Vec::new() }
    }

    /// The line of `holding`, with the edit that `change` calls for.
    pub fn of_holding(Holding { span, quantity, kind, .. }: &Holding, change: &ValueChange) -> Self {
        let written = Written::at(span.file.text(), &span.bytes, quantity.as_ref(), *kind != PlaceKind::Prose);
        Self::line(span.quote(), span.text()).with_edit(&written, change)
    }

    /// Adds the edit that turns `written` into the new value of `change`, if that has one.
    pub fn with_edit(mut self, written: &Written, change: &ValueChange) -> Self {
        self.edits.extend(change.new.as_ref().map(|new| {
            let (part, new) = rewrite(&written.text, written.quantity.as_ref(), [&change.old, new], written.is_code)?;
            let from_end = written.from_end.checked_sub(part.start).ok_or(Unwritable::Notation)?;
            Ok(Replacement { from_end, old: written.text[part].to_owned(), new })
        }));
        self
    }

    /// One quote for each line, in the order in which the lines first come.
    pub fn merged(quotes: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        for quote in quotes {
            match merged.iter_mut().find(|known| known.evidence == quote.evidence) {
                Some(known) => known.edits.extend(quote.edits),
                None => merged.push(quote),
            }
        }
        merged
    }
}
