//! How to find a value in a whole workspace without reading every line: by the digits that it can be written with.

use super::quantity::close;
use super::{Quantity, Value, ValueForm, unit};
use crate::source::text;

/// A number with more digits than this is the result of a conversion that nobody would write.
const MOST_DIGITS: usize = 10;

impl Quantity {
    /// Its number in each unit in which it comes out short, without the sign: 250 ms is also 0.25 and 250000.
    pub fn numbers(&self) -> Vec<f64> {
        let in_units = |reading: f64| unit::all_of(self.dimension()).map(move |unit| unit.of_base_unit(reading));
        let all = self.readings().flat_map(in_units).chain(self.numbers_without_unit()).chain([self.number]);
        let mut numbers: Vec<f64> = all.filter_map(|number| decimal(number.abs())?.parse().ok()).collect();
        numbers.retain(|number| *number == self.number.abs() || (1e-4..1e13).contains(number));
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        numbers
    }
}

/// `number` in plain digits, if few enough of them give it exactly.
pub(super) fn decimal(number: f64) -> Option<String> {
    let rounded: f64 = format!("{number:.*e}", MOST_DIGITS + 2).parse().ok()?;
    let digits = rounded.to_string();
    let significant = digits.replace(['.', '-'], "").trim_matches('0').len();
    (number.is_finite() && close(rounded, number) && significant <= MOST_DIGITS).then_some(digits)
}

impl Value {
    /// Regular expressions of which one matches on each line that holds this value in digits, or this name.
    pub fn patterns(&self) -> Vec<String> {
        match &self.form {
            ValueForm::Name(name) => {
                let words: Vec<String> = name.words().map(regex::escape).collect();
                vec![format!("(?i:{})", words.join(r"(?:[^\w\n]|[_v]){0,3}"))]
            }
            ValueForm::Quantity(quantity) => text::sorted(quantity.numbers().into_iter().flat_map(spellings)),
        }
    }
}

fn spellings(number: f64) -> Vec<String> {
    let digits = number.to_string();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let grouped = in_groups(whole, "[_,' ]?");
    if !fraction.is_empty() {
        return vec![format!(r"{}[.,]{fraction}0*(?:[^0-9\n]|$)", if whole == "0" { "" } else { &grouped })];
    }
    let whole = number as u64;
    let mut spellings =
        vec![format!(r"(?-u:\b){grouped}(?:[^0-9\n]|$)"), format!(r"0[xX]0*(?i:{whole:x})(?:[^0-9a-fA-F\n]|$)")];
    spellings.extend((whole > 64 && whole.is_power_of_two()).then(|| format!(r"<< ?{}", whole.ilog2())));
    spellings
}

/// `digits` with `separator` before each group of three.
pub(super) fn in_groups(digits: &str, separator: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_found() {
        for (value, lines) in [
            ("250 ms", "x = 0.25|x = .250f|250_000|250'000UL|0xfa|0x00FA,|T=250|0,25 s"),
            ("20 minutes", "1200|20 * 60|1,200,000|\"20m\""),
            ("64 KiB", "65536|64 * 1024|1 << 16|0x10000"),
            ("-40 °C", "LOW = -40|233.15"),
            ("AES-128", "kAes128Key|AES_128"),
        ] {
            let pattern = regex::Regex::new(&Value::parse_all(value)[0].patterns().join("|")).unwrap();
            assert_eq!(lines.split('|').find(|line| !pattern.is_match(line)), None, "{value}");
            assert!(!pattern.is_match("1250 + 2501 + 641"), "{value}");
        }
    }
}
