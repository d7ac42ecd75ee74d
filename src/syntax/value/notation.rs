//! Quantities that are not written as a number and then a unit: `daily`, `1m30s`, `PT30M`, `3V3`.

use super::quantity::Quantity;
use super::unit;

/// Times that are written with no number, or with a fraction in words.
const IDIOMS: [(&str, f64, &str); 10] = [
    ("once per second", 1.0, "s"),
    ("once per minute", 1.0, "min"),
    ("once per hour", 1.0, "h"),
    ("once per day", 1.0, "day"),
    ("hourly", 1.0, "h"),
    ("daily", 1.0, "day"),
    ("weekly", 1.0, "week"),
    ("a quarter of a second", 0.25, "s"),
    ("a quarter of an hour", 0.25, "h"),
    ("a tenth of a second", 0.1, "s"),
];

/// The marks of the parts of a duration, largest first, each with its seconds.
type Marks = [(&'static str, f64)];
const COMPACT: &Marks = &[("d", 86_400.0), ("h", 3600.0), ("min", 60.0), ("m", 60.0), ("s", 1.0), ("ms", 1e-3)];
const ISO_DATE: &Marks = &[("W", 604_800.0), ("D", 86_400.0)];
const ISO_TIME: &Marks = &[("H", 3600.0), ("M", 60.0), ("S", 1.0)];

/// How those start that do not start with a digit.
pub fn openings() -> impl Iterator<Item = String> {
    let prefixed = ('0'..='9').flat_map(|digit| ["P", "PT", "AC", "DC"].map(|start| format!("{start}{digit}")));
    IDIOMS.iter().map(|(idiom, ..)| idiom.to_string()).chain(prefixed)
}

/// The one that starts at `start`, where an ASCII character stands.
pub fn at(text: &str, start: usize) -> Option<Quantity> {
    let written = &text[start..];
    let (number, symbol, rest) = match written.as_bytes()[0] {
        b'0'..=b'9' => volts(written).or_else(|| compact_duration(written)),
        b'P' => iso_duration(written),
        b'A' | b'D' if written[1..].starts_with('C') => supply(written),
        first => IDIOMS
            .iter()
            .filter(|(idiom, ..)| idiom.as_bytes()[0] == first.to_ascii_lowercase())
            .find_map(|(idiom, number, symbol)| Some((*number, *symbol, written[1..].strip_prefix(&idiom[1..])?))),
    }?;
    let (unit, _) = unit::parse(symbol)?;
    let is_whole = !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    is_whole.then(|| Quantity::new(start..text.len() - rest.len(), number, unit))
}

/// A number, the symbol of its unit, and the text after it.
type WrittenNumber<'t> = (f64, &'static str, &'t str);

fn split_number(text: &str) -> (&str, &str) {
    let length = text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    text.split_at(text[..length].trim_end_matches('.').len())
}

/// `3V3`, as schematics have it.
fn volts(text: &str) -> Option<WrittenNumber<'_>> {
    let (whole, rest) = split_number(text);
    let (fraction, rest) = split_number(rest.strip_prefix('V')?);
    (1..=2).contains(&fraction.len()).then(|| Some((format!("{whole}.{fraction}").parse().ok()?, "V", rest)))?
}

/// `DC12V`, as rating plates have it.
fn supply(text: &str) -> Option<WrittenNumber<'_>> {
    let (number, rest) = split_number(&text[2..]);
    Some((number.parse().ok()?, "V", rest.strip_prefix('V')?))
}

/// `1m30s`, `2h 30min`, `2h30`. One part alone is a number with a unit, and there `m` is the metre.
fn compact_duration(text: &str) -> Option<WrittenNumber<'_>> {
    let (seconds, count, rest) = parts(text, COMPACT, " ");
    let (minutes, after) = split_number(rest);
    if count == 1 && minutes.len() == 2 && text[..text.len() - rest.len()].ends_with('h') {
        return Some((seconds + 60.0 * minutes.parse::<f64>().ok()?, "s", after));
    }
    // In `1h 2m/s`, the second part is a speed.
    (count > 1 && !rest.starts_with('/')).then_some((seconds, "s", rest))
}

/// ISO 8601: `P30D`, `PT1H30M`. Months and years have no fixed length, and are left out.
fn iso_duration(text: &str) -> Option<WrittenNumber<'_>> {
    let (days, date_parts, rest) = parts(&text[1..], ISO_DATE, "");
    let (time, time_parts, rest) = rest.strip_prefix('T').map_or((0.0, 0, rest), |rest| parts(rest, ISO_TIME, ""));
    (date_parts + time_parts > 0).then_some((days + time, "s", rest))
}

/// The seconds of the ever smaller parts that `text` starts with, how many parts there are, and the text after them.
fn parts<'t>(mut text: &'t str, marks: &Marks, gap: &str) -> (f64, usize, &'t str) {
    let (mut seconds, mut count, mut previous) = (0.0, 0, f64::INFINITY);
    loop {
        let (number, rest) = split_number(text.strip_prefix(gap).unwrap_or(text));
        let (mark, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
        // The `T` of `P1DT2H` opens the time.
        let (mark, after) = match mark.strip_suffix('T') {
            Some(bare) => (bare, &text[text.len() - rest.len() - 1..]),
            None => (mark, rest),
        };
        let size = marks.iter().find(|(known, size)| *known == mark && *size < previous);
        let Some(((_, size), number)) = size.and_then(|size| Some((size, number.parse::<f64>().ok()?))) else {
            return (seconds, count, text);
        };
        (seconds, count, previous, text) = (seconds + number * size, count + 1, *size, after);
    }
}
