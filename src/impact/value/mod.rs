//! Values as prose and code state them: quantities, bare numbers and names.

mod literal;
mod name;
mod number;
mod quantity;
mod unit;

use std::ops::Range;

pub use literal::literals;
pub use name::NamePattern;
pub use quantity::{Quantity, quantities};
pub use unit::{Dimension, is_unit_word};

/// Something that a change replaces.
#[derive(Clone, Debug)]
pub struct Value {
    /// As it was written.
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Quantity(Quantity),
    Name(NamePattern),
}

impl Value {
    /// The values in what a user typed: two for `85-95 °C`, one for `3 attempts` or `AES-128`.
    pub fn parse_all(typed: &str) -> Vec<Self> {
        let typed = typed.trim();
        let mut found = quantities(typed);
        if found.iter().any(Quantity::has_unit) {
            found.retain(Quantity::has_unit);
        } else if found.first().is_none_or(|number| !only_qualifies(&typed[..number.span.start])) {
            return Vec::from_iter(Self::name(typed));
        }
        found.into_iter().map(|quantity| Self::quantity(typed, quantity)).collect()
    }

    pub fn quantity(text: &str, quantity: Quantity) -> Self {
        Self { text: quantity.display(text), form: Form::Quantity(quantity) }
    }

    pub fn name(text: &str) -> Option<Self> {
        NamePattern::new(text).map(|pattern| Self { text: text.to_owned(), form: Form::Name(pattern) })
    }

    pub fn as_quantity(&self) -> Option<&Quantity> {
        match &self.form {
            Form::Quantity(quantity) => Some(quantity),
            Form::Name(_) => None,
        }
    }

    pub fn is_bare_number(&self) -> bool {
        self.as_quantity().is_some_and(|quantity| !quantity.has_unit())
    }

    pub fn same_as(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Quantity(one), Form::Quantity(other)) => one.equals(other),
            (Form::Name(one), Form::Name(other)) => one == other,
            _ => false,
        }
    }

    /// Where a line of code holds this name.
    pub fn spans_in_code(&self, line: &str) -> Vec<Range<usize>> {
        match &self.form {
            Form::Quantity(_) => Vec::new(),
            Form::Name(pattern) => pattern.find_in_code(line),
        }
    }

    /// Where `text` states this value, given the quantities that it holds.
    pub fn spans_in(&self, text: &str, quantities: &[Quantity]) -> Vec<Range<usize>> {
        match &self.form {
            Form::Quantity(wanted) => {
                quantities.iter().filter(|found| found.equals(wanted)).map(|found| found.span.clone()).collect()
            }
            Form::Name(pattern) => pattern.find_in_prose(text),
        }
    }
}

/// Whether the words before a number leave it a number (`at most 3`), or make it a name (`TLS 1.2`).
fn only_qualifies(before: &str) -> bool {
    const QUALIFIERS: [&str; 9] = ["most", "least", "max", "maximum", "min", "minimum", "every", "more", "less"];
    super::wording::words(before).all(|(_, word)| super::wording::is_stop_word(word) || QUALIFIERS.contains(&word))
}
