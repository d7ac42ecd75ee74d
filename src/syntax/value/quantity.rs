//! A number with its unit, and when two are the same.

use std::ops::Range;

use super::unit::{Dimension, Unit};
use crate::source::text;

/// A rounded conversion is off by this share at most.
const ROUNDING: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct Quantity {
    pub span: Range<usize>,
    /// The number as written.
    pub number: f64,
    /// Written after `±`.
    pub is_tolerance: bool,
    pub(super) other_number: Option<f64>,
    pub(super) unit: Unit,
    /// Where the unit is written, if it belongs to a later number or to a table.
    pub(super) shared_unit: Option<Range<usize>>,
}

impl Quantity {
    pub(super) fn new(span: Range<usize>, number: f64, unit: Unit) -> Self {
        Self { span, number, is_tolerance: false, other_number: None, unit, shared_unit: None }
    }

    pub fn dimension(&self) -> Dimension {
        self.unit.dimension
    }

    pub fn has_unit(&self) -> bool {
        self.dimension() != Dimension::NONE
    }

    /// In the base unit of its dimension.
    pub fn magnitude(&self) -> f64 {
        self.unit.in_base_unit(self.number)
    }

    /// The magnitude, and any other that the text could mean.
    pub fn readings(&self) -> impl Iterator<Item = f64> {
        let others =
            [self.other_number.map(|number| self.unit.in_base_unit(number)), self.unit.in_other_reading(self.number)];
        others.into_iter().flatten().chain([self.magnitude()])
    }

    // @implements SPEC_QUANTITIES
    pub fn equals(&self, other: &Self) -> bool {
        if self.dimension() != other.dimension() {
            let is_temperature =
                |vague: &Self, exact: &Self| vague.unit.may_be_temperature && exact.unit.is_temperature();
            return close(self.number, other.number) && (is_temperature(self, other) || is_temperature(other, self));
        }
        self.readings().any(|reading| close(reading, other.magnitude()))
            || other.readings().any(|reading| close(reading, self.magnitude()))
    }

    /// Whether it equals `other`, or one of the two is the other converted and rounded: `87 psi` for `6 bar`.
    pub fn states(&self, other: &Self) -> bool {
        let as_gravity = |quantity: &Self, beside: &Self| match (quantity.unit, beside.dimension()) {
            (Unit::GRAM, Dimension::ACCELERATION) => Unit::GRAVITY,
            (unit, _) => unit,
        };
        let (one, two) = ((self.number, as_gravity(self, other)), (other.number, as_gravity(other, self)));
        self.equals(other) || one.1.converts_unevenly(two.1) && (is_rounded(one, two) || is_rounded(two, one))
    }

    /// How far from a reading the magnitude of a quantity that [states](Self::states) this one can lie.
    pub fn leeway(&self) -> f64 {
        match self.dimension() {
            Dimension::NONE | Dimension::TIME => self.magnitude().abs() * 1e-6,
            _ if self.unit.is_temperature() => 1.0,
            _ => self.magnitude().abs() * 2.0 * ROUNDING,
        }
    }

    /// The quantity of another dimension that may state this one: `95 degrees` for `95 °C`, `1 g` for `9.81 m/s²`,
    /// and the other way round.
    pub(super) fn in_other_dimension(&self) -> Option<Self> {
        let (number, unit) = match self.unit {
            Unit::GRAM => (self.number, Unit::GRAVITY),
            unit if unit.dimension == Dimension::ACCELERATION => {
                (Unit::GRAVITY.of_base_unit(self.magnitude()), Unit::GRAM)
            }
            unit if unit.is_temperature() => (self.number, super::unit::parse("degrees")?.0),
            unit if unit.may_be_temperature => (self.number, super::unit::parse("°C")?.0),
            _ => return None,
        };
        Some(Self { number, unit, ..self.clone() })
    }

    /// The period of a frequency, or the frequency of a period.
    pub fn reciprocal(&self) -> Option<Self> {
        let symbol = match self.dimension() {
            Dimension::TIME => "Hz",
            Dimension::FREQUENCY => "s",
            _ => return None,
        };
        let (unit, _) = super::unit::parse(symbol)?;
        self.magnitude().is_normal().then(|| Self::new(self.span.clone(), self.magnitude().recip(), unit))
    }

    /// The number alone, if it is odd enough to be known without its unit: `115200` for `115200 baud`, `0.999` for `99.9%`.
    pub(super) fn without_unit(&self) -> Option<Self> {
        let is_share = self.dimension() == Dimension::SHARE;
        let number = if is_share { self.magnitude() } else { self.number };
        (self.has_unit() && (is_share || self.number >= 1e3) && self.is_distinctive())
            .then(|| Self::new(self.span.clone(), number, Unit::NONE))
    }

    /// Whether this is `bare` with a unit, and the number is odd enough to show that: `115200 baud` for `115200`.
    pub fn adds_unit_to(&self, bare: &Self) -> bool {
        !bare.has_unit() && bare.number >= 1e3 && bare.is_distinctive() && self.number == bare.number
    }

    /// Whether `literal` may be this, in code that leaves the unit unsaid.
    pub fn could_be_written_as(&self, literal: &Self) -> bool {
        if !self.has_unit() {
            // `5000 messages per second` is a bare number in prose, and a rate in `MESSAGES_PER_SECOND`.
            return [Dimension::NONE, Dimension::FREQUENCY].contains(&literal.dimension())
                && close(literal.number, self.number);
        }
        !literal.has_unit() && self.numbers_without_unit().any(|number| close(number, literal.number))
    }

    /// Where the unit is unsaid, it is the one written here, the base unit or its thousandths, or for data the byte.
    pub fn numbers_without_unit(&self) -> impl Iterator<Item = f64> {
        let scale = if self.dimension() == Dimension::DATA { 1.0 / 8.0 } else { 1e3 };
        self.readings().flat_map(move |reading| [reading, reading * scale]).chain([self.number])
    }

    /// Whether the number is too odd to turn up twice by chance: `999` and `8080`, but not `250` or `1024`.
    pub fn is_distinctive(&self) -> bool {
        let digits = self.number.abs().to_string().replace('.', "");
        let is_binary = [self.number, self.number + 1.0].iter().any(|number| number.log2().fract() == 0.0);
        digits.trim_matches('0').len() >= 3 && !is_binary
    }

    /// Gives a bare number the unit that `text` names: in words, beside the same number, or as the end of an identifier.
    pub fn adopt_unit_from(&mut self, text: &str) {
        if self.has_unit() || text.is_empty() {
            return;
        }
        let repeated =
            || super::quantities(text).into_iter().find(|other| other.has_unit() && other.number == self.number);
        let described = super::unit::described_by(text).map(|(unit, _)| unit).or_else(|| Some(repeated()?.unit));
        let named = || super::literal::unit_of(text).filter(|_| !text.contains(' '));
        self.unit = described.or_else(named).unwrap_or(Unit::NONE);
    }

    /// The shortest symbol of its unit, if that has one.
    pub fn unit_symbol(&self) -> Option<&'static str> {
        super::unit::symbol_of(self.unit)
    }

    /// The same, but tied to no text.
    pub fn without_place(&self) -> Self {
        Self { span: 0..0, shared_unit: None, ..self.clone() }
    }

    /// What this means in a place where `held` meant `stated`. It matters where the unit is unsaid.
    pub fn scaled_as(&self, held: &Self, stated: &Self) -> Self {
        if self.has_unit() && stated.has_unit() {
            return self.clone();
        }
        let scale = if held.number == 0.0 { 1.0 } else { stated.number / held.number };
        Self { number: self.number * scale, ..stated.without_place() }
    }

    /// Another number in the same unit.
    pub fn with_number(&self, number: f64) -> Self {
        Self { number, other_number: None, ..self.without_place() }
    }

    /// The same in the dimension of `other`, if it can be read so: `95 degrees` beside a temperature.
    pub fn in_unit_like(&self, other: &Self) -> Self {
        let is_vague = self.unit.may_be_temperature || other.unit.may_be_temperature;
        self.in_other_dimension()
            .filter(|read| is_vague && read.dimension() == other.dimension())
            .unwrap_or_else(|| self.clone())
    }

    /// The same number in the unit of `other`.
    pub fn in_unit_of(&self, other: &Self) -> Self {
        Self { unit: other.unit, ..self.clone() }
    }

    /// How it reads in the `source` that it was found in.
    pub fn display(&self, source: &str) -> String {
        let unit = self.shared_unit.clone().map_or("", |span| &source[span]);
        // The unit of a table's column has no number before it to say how the two are spaced.
        let is_apart =
            self.shared_unit.as_ref().is_some_and(|span| !source[..span.start].ends_with(char::is_alphanumeric));
        let space = if is_apart { " " } else { "" };
        text::collapse(&format!("{}{space}{unit}", &source[self.span.clone()]).replace(['*', '`'], ""))
    }
}

/// Whether the first number is the second in its unit, cut to the two or more digits that it has.
fn is_rounded((written, unit): (f64, Unit), (number, other_unit): (f64, Unit)) -> bool {
    let error = (unit.of_base_unit(other_unit.in_base_unit(number)) - written).abs();
    let last_digit = || 0.1_f64.powi(written.to_string().split_once('.').map_or(0, |(_, digits)| digits.len()) as i32);
    error <= ROUNDING * written.abs() && error <= 0.5 * last_digit() && written.abs() >= 10.0 * last_digit()
}

/// Equal but for the errors of floating point.
pub(super) fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs())
}
