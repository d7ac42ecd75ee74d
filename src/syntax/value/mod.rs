//! Values as prose and code state them: quantities, bare numbers and names.

mod literal;
mod name;
mod notation;
mod number;
mod prose;
mod quantity;
mod rewrite;
mod search;
mod starts;
mod table;
mod unit;

use std::hash::BuildHasher;
use std::ops::Range;

pub use literal::literals;
pub use name::{NamePattern, is_address};
pub use prose::quantities;
pub use quantity::Quantity;
pub use rewrite::{Unwritable, rewrite};
use rustc_hash::FxBuildHasher;
pub use unit::{Dimension, is_unit_symbol, is_unit_word};

/// Something that a change replaces.
#[derive(Clone, Debug)]
pub struct Value {
    /// As it was written.
    pub text: String,
    pub form: ValueForm,
}

#[derive(Clone, Debug)]
pub enum ValueForm {
    Quantity(Quantity),
    Name(NamePattern),
}

/// Stands for a value in a map. Two spellings of one value have the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ValueKey(u64);

impl Value {
    /// The values in what a user typed: two for `85-95 °C`, one for `3 attempts` or `AES-128`.
    pub fn parse_all(typed: &str) -> Vec<Self> {
        let typed = typed.trim();
        let mut found = if is_address(typed) { Vec::new() } else { quantities(typed) };
        if found.iter().any(Quantity::has_unit) {
            found.retain(Quantity::has_unit);
        } else if found.first().is_none_or(|number| !only_qualifies(&typed[..number.span.start])) {
            return Vec::from_iter(Self::name(typed));
        }
        found.into_iter().map(|quantity| Self::quantity(typed, quantity)).collect()
    }

    pub fn quantity(text: &str, quantity: Quantity) -> Self {
        Self { text: quantity.display(text), form: ValueForm::Quantity(quantity) }
    }

    pub fn name(text: &str) -> Option<Self> {
        NamePattern::new(text).map(|pattern| Self { text: text.to_owned(), form: ValueForm::Name(pattern) })
    }

    pub fn as_quantity(&self) -> Option<&Quantity> {
        match &self.form {
            ValueForm::Quantity(quantity) => Some(quantity),
            ValueForm::Name(_) => None,
        }
    }

    pub fn is_bare_number(&self) -> bool {
        self.as_quantity().is_some_and(|quantity| !quantity.has_unit())
    }

    /// Whether a text is unlikely to hold it by chance.
    pub fn is_distinctive(&self) -> bool {
        match &self.form {
            ValueForm::Quantity(quantity) => quantity.is_distinctive(),
            ValueForm::Name(pattern) => pattern.words().count() > 1 || pattern.is_address(),
        }
    }

    /// The spellings that an index files elsewhere: `95 degrees` for `95 °C`, `TLSv` for `TLS 1.2`.
    pub fn aliases(&self) -> Vec<Self> {
        match &self.form {
            ValueForm::Quantity(quantity) => {
                let others = quantity.in_other_dimension().into_iter().chain(quantity.without_unit());
                others.map(|other| Self { text: self.text.clone(), form: ValueForm::Quantity(other) }).collect()
            }
            ValueForm::Name(pattern) => {
                let first = pattern.words().next().unwrap_or_default();
                Vec::from_iter(Self::name(&first.strip_suffix('v').map_or_else(|| format!("{first}v"), str::to_owned)))
            }
        }
    }

    /// The numbers that a quantity may be written as with no unit, but for small ones, which any text holds.
    pub fn bare_numbers(&self) -> Vec<Self> {
        let numbers = self
            .as_quantity()
            .filter(|quantity| quantity.has_unit())
            .into_iter()
            .flat_map(Quantity::numbers_without_unit);
        let bare = |number| ValueForm::Quantity(Quantity::new(0..0, number, unit::Unit::NONE));
        numbers
            .filter(|number| *number > 10.0)
            .map(|number| Self { text: self.text.clone(), form: bare(number) })
            .collect()
    }

    /// `100 ms` for `10 Hz`, and the other way round. It keeps the text of this value.
    pub fn reciprocal(&self) -> Option<Self> {
        Some(Self { text: self.text.clone(), form: ValueForm::Quantity(self.as_quantity()?.reciprocal()?) })
    }

    pub fn key(&self) -> ValueKey {
        ValueKey(match &self.form {
            // The last bits depend on the unit that a quantity was converted from.
            ValueForm::Quantity(quantity) => {
                FxBuildHasher.hash_one((quantity.dimension(), (quantity.magnitude().to_bits() + (1 << 11)) >> 12))
            }
            ValueForm::Name(pattern) => FxBuildHasher.hash_one(pattern),
        })
    }

    pub fn same_as(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (ValueForm::Quantity(one), ValueForm::Quantity(other)) => one.equals(other),
            (ValueForm::Name(one), ValueForm::Name(other)) => one == other,
            _ => false,
        }
    }

    /// Where a line of code holds this name.
    pub fn spans_in_code(&self, line: &str) -> Vec<Range<usize>> {
        match &self.form {
            ValueForm::Quantity(_) => Vec::new(),
            ValueForm::Name(pattern) => pattern.find_in_code(line),
        }
    }

    /// Where `text` states this value, given the quantities that it holds.
    pub fn spans_in(&self, text: &str, quantities: &[Quantity]) -> Vec<Range<usize>> {
        match &self.form {
            ValueForm::Quantity(wanted) => {
                let bare = wanted.without_unit();
                let counts_things = |found: &Quantity| {
                    found.number.fract() == 0.0 && text[found.span.end..].trim_start().starts_with(char::is_lowercase)
                };
                let omits_unit =
                    |found: &Quantity| bare.as_ref().is_some_and(|bare| found.equals(bare) && !counts_things(found));
                let stating = quantities
                    .iter()
                    .filter(|found| found.states(wanted) || omits_unit(found) || found.adds_unit_to(wanted));
                stating.map(|found| found.span.clone()).collect()
            }
            ValueForm::Name(pattern) => pattern.find_in_prose(text),
        }
    }
}

/// Whether a word could be what a number counts: `users`, but not `simultaneous`.
pub fn is_plural(word: &str) -> bool {
    word.ends_with('s') && !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending))
}

/// Whether the words before a number leave it a number (`at most 3`), or make it a name (`TLS 1.2`).
fn only_qualifies(before: &str) -> bool {
    const QUALIFIERS: [&str; 9] = ["most", "least", "max", "maximum", "min", "minimum", "every", "more", "less"];
    super::wording::words(before).all(|(_, word)| super::wording::is_stop_word(word) || QUALIFIERS.contains(&word))
}
