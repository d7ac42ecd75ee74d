//! Finds the numbers in prose, each with its unit if it has one.

use super::literal::unit_of;
use super::number::Number;
use super::quantity::Quantity;
use super::starts::starts;
use super::unit::{Dimension, Unit};
use super::{notation, number, table, unit};

/// A number after one of these counts things off or names a standard; it measures nothing.
const LABELS: &str =
    "section chapter step figure fig table clause page part annex item no iso iec ieee rfc din sae astm";
/// What joins a number to the next, whose unit it then shares: `85-95 °C`, `100 ± 5 ms`.
const JOINTS: [&str; 15] = ["-", "–", "—", "--", "..", "...", "…", "to", "and", "or", "/", "±", "+/-", "+-", "->"];
/// What may stand between a number and its unit, besides spaces.
const MARKUP: [&str; 10] = ["*", "`", "~", "$", "\\,", "\\text{", "\\mathrm{", "\\", "|nbsp|", "&nbsp;"];

/// Every number in `text`, in order, but for those in names, dates and numbered lists.
pub fn quantities(text: &str) -> Vec<Quantity> {
    let bytes = text.as_bytes();
    let mut found: Vec<ValueCandidate> = Vec::new();
    let mut at = 0;
    for start in starts(text) {
        if start < at {
            continue;
        }
        if let Some(quantity) = notation::at(text, start) {
            at = quantity.span.end;
            found.push(ValueCandidate { quantity, number_end: at });
            continue;
        }
        let number = if bytes[start].is_ascii_alphabetic() {
            number::spelled(text, start).ok_or(1)
        } else {
            number::in_digits(&text[start..])
        };
        at = match number {
            Ok(number) => {
                let candidate = ValueCandidate::new(text, start, &number);
                let end = candidate.quantity.span.end;
                found.push(candidate);
                end
            }
            Err(length) => start + length.max(1),
        };
    }
    found.dedup_by(|next, candidate| candidate.absorb(text, next));
    for next in (1..found.len()).rev() {
        let (before, after) = found.split_at_mut(next);
        before[next - 1].share_unit(text, &after[0]);
    }
    let mut quantities: Vec<Quantity> =
        found.into_iter().filter(|candidate| candidate.is_value(text)).map(|candidate| candidate.quantity).collect();
    table::add_units(text, &mut quantities);
    quantities
}

struct ValueCandidate {
    quantity: Quantity,
    number_end: usize,
}

impl ValueCandidate {
    fn new(text: &str, at: usize, number: &Number) -> Self {
        let number_end = at + number.length;
        // Contracts write `ninety (90) days`.
        let repeats_words =
            text[number_end..].starts_with(") ") && text[..at].strip_suffix(" (").is_some_and(number::ends_in_word);
        let unit_start = number_end + usize::from(repeats_words);
        let (unit, end) = match unit_after(&text[unit_start..]) {
            Some((unit, length)) => (unit, unit_start + length),
            None => (unit_before(&text[..at]).unwrap_or(Unit::NONE), number_end),
        };
        let before = text[..at].trim_end_matches([' ', '\u{a0}']);
        let is_tolerance = ["±", "+/-", "+-", "plus or minus", "plus/minus"].iter().any(|sign| before.ends_with(sign));
        let minus = text[..at].strip_suffix(['-', '−', '–']).or(text[..at].strip_suffix("minus "));
        let minus = minus.filter(|rest| !is_tolerance && allows_sign(rest));
        let sign = if minus.is_some() { -1.0 } else { 1.0 };
        let quantity = Quantity {
            is_tolerance,
            other_number: number.other_reading.map(|other| other * sign),
            ..Quantity::new(minus.map_or(at, str::len)..end, number.value * sign, unit)
        };
        Self { quantity, number_end }
    }

    /// Takes in the next part of a time such as `1 min 30 s`, if `next` is that.
    fn absorb(&mut self, text: &str, next: &Self) -> bool {
        let (whole, part) = (&mut self.quantity, &next.quantity);
        let is_part = whole.dimension() == Dimension::TIME
            && part.dimension() == Dimension::TIME
            && text.get(whole.span.end..part.span.start) == Some(" ")
            && whole.unit.in_base_unit(1.0) >= 60.0
            && part.magnitude() < whole.unit.in_base_unit(1.0);
        if is_part {
            whole.number += part.magnitude() / whole.unit.in_base_unit(1.0);
            whole.span.end = part.span.end;
        }
        is_part
    }

    fn share_unit(&mut self, text: &str, next: &Self) {
        let Some(between) = text.get(self.quantity.span.end..next.quantity.span.start) else { return };
        let joint = between.trim_matches(|c: char| c.is_whitespace() || c == '*' || c == '`');
        let is_joined = JOINTS.contains(&joint) || JOINTS.contains(&joint.trim_end_matches(['+', ' ']));
        let starts_list_item = between.contains('\n') && joint == "-";
        if is_joined && !starts_list_item && !self.quantity.has_unit() && next.quantity.has_unit() {
            self.quantity.unit = next.quantity.unit;
            self.quantity.shared_unit =
                next.quantity.shared_unit.clone().or(Some(next.number_end..next.quantity.span.end));
        }
    }

    fn is_value(&self, text: &str) -> bool {
        let (before, after) = (&text[..self.quantity.span.start], &text[self.quantity.span.end..]);
        if before.ends_with(char::is_alphanumeric) {
            return false;
        }
        if self.quantity.has_unit() {
            return true;
        }
        let is_glued = |rest: Option<&str>| rest.is_some_and(|rest| rest.ends_with(char::is_alphabetic));
        let in_name = is_glued(before.strip_suffix(['-', '.'])) || before.ends_with('#');
        let is_ordinal = ["st", "nd", "rd", "th"].iter().any(|suffix| after.starts_with(suffix));
        let runs_on = after.starts_with(|c: char| c.is_alphanumeric() || c == '_') && !is_ordinal;
        let line_so_far = before.trim_end_matches([' ', '(']);
        let numbers_a_list = (line_so_far.is_empty() || line_so_far.ends_with('\n'))
            && (after.starts_with(". ") || after.starts_with(") "));
        let label =
            before.trim_end_matches([' ', '.', '\n']).rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        !(in_name || runs_on || numbers_a_list || LABELS.split(' ').any(|known| known.eq_ignore_ascii_case(label)))
    }
}

/// The unit that follows a number, and where it ends: ` ms`, `-ms`, ` [ms]`.
fn unit_after(text: &str) -> Option<(Unit, usize)> {
    let rest = text.strip_prefix(['-', '_', '‑']).unwrap_or_else(|| &text[gap_length(text)..]);
    let gap = text.len() - rest.len();
    match rest.strip_prefix('[') {
        Some(inside) => {
            let (unit, length) = unit::parse(inside)?;
            inside[length..].starts_with(']').then_some((unit, gap + length + 2))
        }
        // `20 G` is an acceleration, and `4G` a name.
        None if gap > 0 && rest.strip_prefix('G').is_some_and(|rest| !rest.starts_with(char::is_alphanumeric)) => {
            Some((Unit::GRAM, gap + 1))
        }
        None => unit::parse(rest).map(|(unit, length)| (unit, gap + length)),
    }
}

/// The unit in the label that `text` ends with: `Timeout [ms]: `, `timeout_ms = `.
fn unit_before(text: &str) -> Option<Unit> {
    let is_padding = [' ', '`', '*'];
    let label = text.trim_end_matches(is_padding).strip_suffix([':', '=', '|'])?.trim_end_matches(is_padding);
    let word = label.rsplit(|c: char| c.is_whitespace() || ":=|".contains(c)).next()?;
    match word.strip_prefix(['[', '(']).and_then(|rest| rest.strip_suffix([']', ')'])) {
        Some(inside) => unit::exactly(inside),
        None => word.contains('_').then(|| unit_of(word)).flatten(),
    }
}

/// A dash after a number or a word joins; anywhere else it is a minus sign.
fn allows_sign(before: &str) -> bool {
    !before.ends_with(|c: char| c.is_alphanumeric() || "-%°)".contains(c))
        && !before.trim_end_matches(' ').ends_with(|c: char| c.is_ascii_digit())
}

/// The length of the spaces and markup that `text` starts with. A blank line ends them.
fn gap_length(text: &str) -> usize {
    let (mut rest, mut line_breaks) = (text, 0);
    loop {
        line_breaks += usize::from(rest.starts_with('\n'));
        let next =
            rest.strip_prefix(char::is_whitespace).or_else(|| MARKUP.iter().find_map(|mark| rest.strip_prefix(mark)));
        match next {
            Some(next) if line_breaks < 2 => rest = next,
            _ => return text.len() - rest.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn states(text: &str, value: &str) -> bool {
        let wanted = &quantities(value)[0];
        quantities(text).iter().any(|found| found.states(wanted))
    }

    #[test]
    fn spellings_of_one_value_are_equal() {
        let groups: &[&[&str]] = &[
            &["90 s", "1m30s", "1min30s", "1m 30s", "PT1M30S", "PT90S", "PT1.5M"],
            &["150 min", "2h30", "2h30m", "2h 30min", "PT2H30M"],
            &["30 days", "P30D", "PT720H", "one month"],
            &["3.3 V", "3V3", "the 3V3 rail"],
            &["6 bar", "87 psi", "87.02 psi"],
            &["90 days", "ninety (90) days", "90 calendar days"],
            &["250 kt", "250 kts", "250 KIAS"],
            &["90 %", "90%SpO2"],
            &["12 V", "DC12V", "DC 12V"],
            &["5", "the fifth attempt"],
            &["100 km/h", "62 mph", "27.8 m/s"],
            &["95 °C", "368 K"],
            &["0.8 g", "0.8 G", "7.85 m/s²"],
            &["7.85 m/s²", "0.8 g"],
            &[
                "100ms",
                "0.1 s",
                "0,1 s",
                ".1 s",
                "100 milliseconds",
                "100\u{a0}ms",
                "``100`` ms",
                "**100**\nms",
                "a 100-ms limit",
                "sub-100ms",
            ],
            &[
                "100 ms",
                "100 000 µs",
                "100,000us",
                "1e-1 s",
                "one hundred milliseconds",
                "100 ± 5 ms",
                "80 to 100 msec",
                "100 MS",
            ],
            &["1.5 s", "1,500 ms", "1,500 s", "1.500 ms", "1500ms"],
            &["500 ms", "half a second", "5 × 10^-1 s", "500 [ms]", "Delay (ms): 500", "``delay_ms`` = 500"],
            &["90 s", "1 min 30 s", "one and a half minutes"],
            &["24 h", "Daily", "once a day", "1d"],
            &["12000 rpm", "12k rpm", "12 000 1/min", "12000 min⁻¹"],
            &["416", "0x1A0", "0x01a0"],
            &["400 Hz", "400 times per second"],
            &["1 s", "within a second", "every second", "one second"],
            &["2 min", "120 s", "two minutes", "one hundred and twenty seconds"],
            &["8m/s2", "8 m/s²", "8.0 m/s^2", "8 metres per second squared", "8 m/s/s", "8 m s⁻²"],
            &["36 km/h", "10 m/s", "36 kph", "36 kilometers per hour"],
            &[
                "95°C",
                "85-95 °C",
                "85–95 ° C",
                "between 85 and 95 degC",
                "95 degrees Celsius",
                "203 °F",
                "368.15 K",
                "85°C-95°C",
            ],
            &["-40 °C", "−40°C", "from -40 to +85 °C", "-40..85°C", "minus 40 degrees"],
            &["500kbps", "500 kbit/s", "0.5 Mbit/s", "500 kBit/s", "500 Kbps", "62.5 kB/s", "500 kbaud"],
            &["64 KiB", "65536 bytes", "64 kB", "64KB"],
            &["2.5 bar", "250 kPa", "2500 mbar"],
            &["12 V", "12VDC", "12000 mV", "twelve volts"],
            &["5%", "5 percent", "5 per cent"],
            &["1.2 kN", "1200 N", "1,200 newtons"],
            &["250 Nm", "250 N·m", "250 N m", "250 newton-metres"],
            &["4.7 kΩ", "4700 ohms", "4.7 kOhm"],
            &["30°", "30 deg", "thirty degrees"],
            &["3", "three times", "the 3rd failure", "after 3 attempts."],
            &["1000000", "1,000,000", "1.000.000", "1'000'000", "one million"],
        ];
        for group in groups {
            for spelling in *group {
                assert!(states(spelling, group[0]), "{spelling:?} should state {}", group[0]);
            }
        }
    }

    #[test]
    fn lookalikes_differ() {
        let groups: &[&[&str]] = &[
            &["6 bar", "86 psi", "88 psi", "87.3 psi", "6.02 bar", "602 kPa"],
            &["100 km/h", "60 mph", "63 mph", "100.4 km/h"],
            &["2 h", "119 min", "PT2HX", "PT2M", "2h30"],
            &["90 s", "1m30", "1s30m", "1m30sx", "OPT90S"],
            &["4 g", "4G", "4 GB", "4 m/s²"],
            &[
                "100ms",
                "1100ms",
                "1 100 ms",
                "1,100 ms",
                "0.100 ms",
                "100 Hz",
                "0x100",
                "100 m",
                "100 m/s",
                "100 msg",
                "REQ_100 ms",
                "100\n\nms",
            ],
            &["95°C", "-95°C", "95%", "95°", "195 °C", "95 °C/s"],
            &["8 m/s²", "8 m/s", "9.8 m/s²"],
            &[
                "3",
                "section 3",
                "1. a\n3. b",
                "1.2.3",
                "REQ-3",
                "REQ_3",
                "3 s",
                "3D",
                "3.5",
                "threefold",
                "twenty-three",
            ],
            &["1 s", "a second sensor"],
        ];
        for group in groups {
            for other in &group[1..] {
                assert!(!states(other, group[0]), "{other:?} should not state {}", group[0]);
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spans_are_ordered_and_lie_on_characters(text in "([0-9.,' \n±°µ²/e+-]|ms|m|C|one |half |to |`|é){0,40}") {
            let mut end = 0;
            for quantity in quantities(&text) {
                prop_assert!(quantity.span.start >= end && !quantity.display(&text).is_empty());
                end = quantity.span.end;
            }
        }

        #[test]
        fn milliseconds_equal_their_seconds(millis in 1..10_000_000u32) {
            let (seconds, millis) = (format!("within {} s.", f64::from(millis) / 1e3), format!("{millis}ms"));
            prop_assert!(states(&seconds, &millis));
        }
    }
}
