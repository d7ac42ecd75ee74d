//! Writes a new value in the unit and the notation in which a place has the old one.

use std::ops::Range;

use super::quantity::close;
use super::search::{decimal, in_groups};
use super::{Quantity, Value};
use crate::source::search::{Pattern, compile};

/// Why a place cannot be given the new value exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwritable {
    /// It is worked out from the old value, as a share or a rounded conversion is.
    Derived,
    /// It is an expression, a number in words or a part of an identifier.
    Notation,
    /// The new value is no whole number there, or has no end in that unit.
    Fraction,
    /// The file does not show the text where it was read, or git cannot patch its encoding.
    Elsewhere,
}

static NUMBER: Pattern = Pattern::new(|| {
    compile(
        r"(?:minus |[-−])?(?:0[xX][0-9A-Fa-f_']*[0-9A-Fa-f]|[0-9]+(?:[_'’, \u{a0}\u{202f}][0-9]{3})*(?:[.,][0-9]+)?|\.[0-9]+)",
    )
});

/// The part of `written` to replace, and its new text. `found` is what `written` was read as, unless it is a name.
/// With `is_typed`, as in code, a whole number has to stay one.
pub fn rewrite(
    written: &str,
    found: Option<&Quantity>,
    [old, new]: [&Value; 2],
    is_typed: bool,
) -> Result<(Range<usize>, String), Unwritable> {
    let (Some(found), Some(from), Some(to)) = (found, old.as_quantity(), new.as_quantity()) else {
        let cases: [fn(&str) -> String; 3] = [str::to_owned, str::to_lowercase, str::to_uppercase];
        let case = cases.into_iter().find(|case| case(&old.text) == written).ok_or(Unwritable::Notation)?;
        return Ok((0..written.len(), case(&new.text)));
    };
    let number = in_unit_of(found, from, to).ok_or(Unwritable::Derived)?;
    let is_power = |token: &regex::Match| {
        written[..token.start()].ends_with(|c: char| c.is_alphabetic() || c == '^') && !written.contains(['*', '<'])
    };
    let is_suffix = |token: &regex::Match| {
        written[..token.start()].ends_with(['u', 'i', 'f']) || is_power(token) && token.end() == written.len()
    };
    let tokens: Vec<_> = NUMBER.find_iter(written).filter(|token| !is_suffix(token)).collect();
    let (token, number) = match tokens[..] {
        [only] if is_read_as(only.as_str(), found.number) => (only, number),
        // Of `8 * 1024 * 1024`, the factor that the need states is the value, and the others are its unit.
        [_, _, ..] if written.contains('*') && !written.contains(['/', '<']) && found.number != 0.0 => {
            let factor =
                tokens.iter().find(|token| is_read_as(token.as_str(), from.number)).ok_or(Unwritable::Notation)?;
            (*factor, from.number * number / found.number)
        }
        _ => return Err(Unwritable::Notation),
    };
    Ok((token.range(), in_notation_of(token.as_str(), found.number, number, is_typed).ok_or(Unwritable::Fraction)?))
}

impl Value {
    /// How this would read if the place that holds it as `held` had `now` instead.
    pub fn restated(&self, held: &Quantity, now: &Quantity) -> Option<String> {
        let from = self.as_quantity()?;
        let to = Self::quantity("", now.scaled_as(held, from).without_place());
        let (part, number) = rewrite(&self.text, Some(from), [self, &to], false).ok()?;
        Some([&self.text[..part.start], &number, &self.text[part.end..]].concat())
    }
}

fn is_read_as(token: &str, number: f64) -> bool {
    let read = super::quantities(&token.replace("0X", "0x").replace(['_', '\''], ""));
    read.first().is_some_and(|read| read.readings().any(|reading| close(reading, number)))
}

/// The number that `found` has to become when `from` becomes `to`.
fn in_unit_of(found: &Quantity, from: &Quantity, to: &Quantity) -> Option<f64> {
    if from.dimension() != to.dimension() || found.has_unit() && from.has_unit() && !found.equals(from) {
        None
    } else if found.dimension() == from.dimension() && close(found.magnitude(), from.magnitude()) {
        Some(found.unit.of_base_unit(to.magnitude()))
    } else {
        // The unit is unsaid or has two readings, so the old value tells the scale.
        let to = from.unit.of_base_unit(to.magnitude());
        Some(if close(found.number, from.number) { to } else { found.number * to / from.number })
    }
}

/// `number` with the base, the separators and the decimals of `token`, which was read as `old`.
fn in_notation_of(token: &str, old: f64, number: f64, is_typed: bool) -> Option<String> {
    let digits = decimal(number.abs())?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let (minus, token) = token.split_at(token.find(|c: char| c.is_ascii_digit() || c == '.')?);
    let sign = match (number < 0.0, minus) {
        (false, _) => "",
        (true, "") => "-",
        (true, minus) => minus,
    };
    if let Some((prefix, hex)) = token.split_at_checked(2).filter(|(prefix, _)| prefix.eq_ignore_ascii_case("0x")) {
        let new = format!("{:01$X}", digits.parse::<u64>().ok()?, hex.chars().filter(char::is_ascii_hexdigit).count());
        return Some(format!(
            "{sign}{prefix}{}",
            if hex.contains(char::is_lowercase) { new.to_lowercase() } else { new }
        ));
    }
    // In `1,500` the comma parts thousands or decimals, and the number that was read tells which.
    let is_whole = token.replace(|c: char| !c.is_ascii_digit(), "").parse() == Ok(old.abs()) && !token.contains('.');
    let mark = token
        .rfind(['.', ','])
        .filter(|at| token[*at..].starts_with('.') || !is_whole && !token[..*at].contains(',') && old.abs() < 1000.0);
    let separator = token[..mark.unwrap_or(token.len())].chars().find(|c| !c.is_ascii_digit());
    let whole = separator.map_or(whole.to_owned(), |separator| in_groups(whole, &separator.to_string()));
    match (mark, fraction) {
        (None, "") => Some(format!("{sign}{whole}")),
        (None, _) => (!is_typed).then(|| format!("{sign}{whole}.{fraction}")),
        (Some(_), "") if !is_typed && !token.ends_with('0') => Some(format!("{sign}{whole}")),
        (Some(at), _) => Some(format!("{sign}{whole}{}{fraction:0<1}", &token[at..=at])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::value::{literals, quantities};

    fn rewritten(line: &str, from: &str, to: &str) -> Result<String, Unwritable> {
        let is_code = line.contains('=');
        let found = if is_code { literals(line, "") } else { quantities(line) }.remove(0);
        let [old, new] = [from, to].map(|text| Value::parse_all(text).remove(0));
        let (part, text) = rewrite(&line[found.span.clone()], Some(&found), [&old, &new], is_code)?;
        let mut line = line.to_owned();
        line.replace_range(found.span.start + part.start..found.span.start + part.end, &text);
        Ok(line)
    }

    #[test]
    fn a_place_keeps_its_unit_and_notation() {
        for (line, from, to, expected) in [
            ("within 0.25 s", "250 ms", "120 ms", "within 0.12 s"),
            ("within 0,25 s", "250 ms", "2 s", "within 2 s"),
            ("within 250ms", "0.25 s", "1.5 s", "within 1500ms"),
            ("T_US = 250_000", "250 ms", "1200 ms", "T_US = 1_200_000"),
            ("T_US = 250000UL", "250 ms", "120 ms", "T_US = 120000UL"),
            ("T_MS = 250u32", "250 ms", "120 ms", "T_MS = 120u32"),
            ("T_MS = 0xFA", "250 ms", "10 ms", "T_MS = 0x0A"),
            ("id = 0xffff", "0xFFFF", "0xFFFD", "id = 0xfffd"),
            ("T_S = 0.25f", "250 ms", "2 s", "T_S = 2.0f"),
            ("T = 250", "0.25 s", "2 s", "T = 2000"),
            ("BYTES = 8 * 1024 * 1024", "8 MiB", "16 MiB", "BYTES = 16 * 1024 * 1024"),
            ("65,536 bytes", "64 KiB", "32 KiB", "32,768 bytes"),
            ("1,500 bytes", "1500 bytes", "1600 bytes", "1,600 bytes"),
            ("64 kB", "65536 bytes", "32768 bytes", "32 kB"),
            ("down to -40 °C", "-40 °C", "5 °C", "down to 5 °C"),
            ("203 °F", "95 °C", "100 °C", "212 °F"),
            ("8 m/s2", "8 m/s²", "9.5 m/s²", "9.5 m/s2"),
        ] {
            assert_eq!(rewritten(line, from, to).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn what_would_not_be_exact_is_refused() {
        for (line, from, to, why) in [
            ("T_S = 2", "2 s", "1500 ms", Unwritable::Fraction),
            ("1 min", "60 s", "20 s", Unwritable::Fraction),
            ("BYTES = 1 << 16", "64 KiB", "48 KiB", Unwritable::Notation),
            ("half a second", "500 ms", "400 ms", Unwritable::Notation),
            ("1m30s", "90 s", "60 s", Unwritable::Notation),
            ("12k rpm", "12000 rpm", "9000 rpm", Unwritable::Notation),
            ("87 psi", "6 bar", "5 bar", Unwritable::Derived),
        ] {
            assert_eq!(rewritten(line, from, to), Err(why), "{line}");
        }
    }
}
