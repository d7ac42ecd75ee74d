//! Finds the numbers in a line of code, each with the unit that the names around it give it.

use std::ops::Range;

use super::prose::quantities;
use super::quantity::Quantity;
use super::unit;
use super::unit::Unit;
use crate::source::search::{Pattern, compile};
use crate::syntax::wording::words;

/// Functions that do not name the unit of their argument.
const CALLS: [(&str, &str); 12] = [
    ("math.radians", "deg"),
    ("Math.toRadians", "deg"),
    ("usleep", "us"),
    ("msleep", "ms"),
    ("setTimeout", "ms"),
    ("setInterval", "ms"),
    ("Thread.sleep", "ms"),
    ("time.sleep", "seconds"),
    ("asyncio.sleep", "seconds"),
    ("HAL_Delay", "ms"),
    ("mdelay", "ms"),
    ("udelay", "us"),
];

/// An identifier with its dotted path, or a number with its digit separators and type suffix.
static TOKEN: Pattern = Pattern::new(|| {
    compile(
        r"(?-u)[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*|(?:0[xX][0-9A-Fa-f_']+|(?:\d(?:[_']?\d)*(?:\.\d(?:[_']?\d)*)?|\.\d+)(?:[eE][-+]?\d+)?)\w*",
    )
});

/// The numbers in `line`. One with no unit nearby takes that of `outer_name`: the line before, or the function.
pub fn literals(line: &str, outer_name: &str) -> Vec<Quantity> {
    // Comments, strings and C++ literals spell the unit out as prose does.
    let spelled: Vec<Quantity> =
        quantities(line).into_iter().filter(|quantity| is_spelled_out(line, quantity)).collect();
    let tokens: Vec<Range<usize>> = TOKEN.find_iter(line).map(|token| token.range()).collect();
    let mut found = Vec::new();
    let mut next = 0;
    while next < tokens.len() {
        let first = next;
        next += 1;
        let Some(mut number) = literal(&line[tokens[first].clone()]) else { continue };
        // `5 * 60 * 1000` is one value.
        while let Some(token) = tokens.get(next)
            && let Some(operand) = literal(&line[token.clone()])
            && let Some(result) = apply(number, line[tokens[next - 1].end..token.start].trim(), operand)
        {
            (number, next) = (result, next + 1);
        }
        let span = tokens[first].start..tokens[next - 1].end;
        let (before, after) = (line[..span.start].trim_end(), &line[span.end..]);
        let is_index = before.strip_suffix('[').is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
            && after.starts_with(']');
        if is_index || spelled.iter().any(|quantity| quantity.span.contains(&span.start)) {
            continue;
        }
        let unit = unit_near(line, &tokens[..first], &span, tokens.get(next))
            .or_else(|| unit_in_comment(after))
            .or_else(|| identifiers(outer_name).rev().find_map(unit_of));
        if is_negated(&line[..span.start]) {
            number = -number;
        } else if before.strip_suffix('/').is_some_and(|rest| rest.trim_end().ends_with("time.Second")) && number > 0.0
        {
            number = 1.0 / number;
        }
        found.push(Quantity::new(span, number, unit.unwrap_or(Unit::NONE)));
    }
    // In settings, `30m` is half an hour as often as it is a length.
    let in_minutes =
        spelled.iter().filter(|quantity| line[quantity.span.clone()].strip_suffix('m').and_then(literal).is_some());
    found.extend(in_minutes.filter_map(|quantity| Some(Quantity { unit: unit::parse("min")?.0, ..quantity.clone() })));
    found.extend(spelled);
    found
}

fn apply(left: f64, operator: &str, right: f64) -> Option<f64> {
    match operator {
        "*" => Some(left * right),
        "/" if right != 0.0 => Some(left / right),
        "<<" => Some(left * right.exp2()),
        _ => None,
    }
}

/// Whether `before` ends in a minus sign, as opposed to a subtraction.
fn is_negated(before: &str) -> bool {
    let Some(rest) = before.trim_end().strip_suffix('-').map(str::trim_end) else { return false };
    // `return -40` and `#define LOW -40` have a space before the sign and none after.
    !rest.ends_with([')', ']']) && (!rest.ends_with(char::is_alphanumeric) || before.ends_with(" -"))
}

/// The unit that a comment gives the last number of its line: `/* ms */`, `# in seconds`, `// [ms]`.
fn unit_in_comment(after: &str) -> Option<Unit> {
    let comment = after.trim_start_matches([' ', '\t', ')', ';', ',']).strip_prefix(['/', '#'])?;
    let comment = comment.trim_matches([' ', '/', '*', '!', '<', '[', ']', '(', ')', '.']);
    let comment = comment.rsplit_once("in ").map_or(comment, |(_, unit)| unit);
    let is_comment = after.contains('#') || after.contains("//") || after.contains("/*");
    unit::exactly(comment).filter(|_| is_comment)
}

/// `100L` is a long, not a hundred litres, and `100 * m` is a product.
fn is_spelled_out(line: &str, quantity: &Quantity) -> bool {
    let text = &line[quantity.span.clone()];
    let is_remainder = text.ends_with(" %") && !line[quantity.span.end..].trim().is_empty();
    let is_number = literal(text).is_some() || text.strip_prefix('-').and_then(literal).is_some();
    quantity.has_unit() && !is_number && !text.contains('*') && !is_remainder
}

fn literal(token: &str) -> Option<f64> {
    if token.starts_with(char::is_alphabetic) {
        return None;
    }
    let token = token.replace(['_', '\''], "").to_ascii_lowercase();
    if let Some(hexadecimal) = token.strip_prefix("0x") {
        return u64::from_str_radix(hexadecimal.trim_end_matches(['u', 'l']), 16).ok().map(|number| number as f64);
    }
    let sized = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];
    let digits = sized
        .iter()
        .find_map(|suffix| token.strip_suffix(suffix))
        .unwrap_or(token.trim_end_matches(['u', 'l', 'f', 'd']));
    digits.starts_with(|c: char| c.is_ascii_digit() || c == '.').then(|| digits.parse().ok()).flatten()
}

fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}

fn unit_near(
    line: &str,
    earlier: &[Range<usize>],
    span: &Range<usize>,
    following: Option<&Range<usize>>,
) -> Option<Unit> {
    let name = |token: &Range<usize>| &line[token.clone()];
    // `100 * time.Millisecond`, `100, TimeUnit.MILLISECONDS`, `100.millis`, `100 >= elapsed_ms`.
    let after = following.and_then(|token| match line[span.end..token.start].trim() {
        "/" if name(token) == "portTICK_PERIOD_MS" => unit_of(name(token)),
        "*" | "." | "<" | ">" | "<=" | ">=" | "==" => unit_of(name(token)),
        "," if name(token).contains("Unit.")
            || earlier.last().is_some_and(|call| name(call).to_lowercase().contains("assert")) =>
        {
            unit_of(name(token))
        }
        _ => None,
    });
    // A unit does not reach across another number: `wait(timeout_ms=50, retries=100)`.
    let mut before = earlier.iter().rev().map(name).take_while(|token| literal(token).is_none());
    after.or_else(|| before.find_map(unit_of))
}

/// The unit in `TIMEOUT_MS`, `from_millis`, `pdMS_TO_TICKS` or `MAX_DECEL_M_S2`.
pub(super) fn unit_of(path: &str) -> Option<Unit> {
    if let Some((_, unit)) = CALLS.iter().find(|(call, _)| path.ends_with(call)) {
        return unit::in_identifier(unit, true);
    }
    // The argument of `MINUTES.toMillis` is in minutes.
    let mut segments = path.rsplit('.');
    let name = segments.next()?;
    if let Some(source) = segments.next().filter(|owner| name.starts_with("to") && !owner.contains(char::is_lowercase))
        && let Some(unit) = unit::in_identifier(source, false)
    {
        return Some(unit);
    }
    let mut parts: Vec<&str> = words(name).map(|(_, word)| word).collect();
    let is_squared = parts.pop_if(|last| *last == "2").is_some();
    let has_per = parts.iter().any(|part| part.eq_ignore_ascii_case("per"));
    parts.retain(|part| !part.eq_ignore_ascii_case("per"));
    let (last, rest) = parts.split_last()?;
    let stands_alone = rest.is_empty() && !path.contains('.');
    let Some(unit) = unit::in_identifier(last, !rest.is_empty()).filter(|_| !(stands_alone && is_plain_word(last)))
    else {
        return rest.iter().rev().filter(|word| !is_plain_word(word)).find_map(|word| unit::in_identifier(word, false));
    };
    let second = unit::in_identifier("s", true)?;
    let numerator = rest.last().filter(|word| !is_plain_word(word)).and_then(|word| unit::in_identifier(word, true));
    Some(match numerator {
        // `DEG_C` is one unit.
        Some(_) if unit.is_temperature() && !has_per => unit,
        Some(numerator) if has_per || last.len() == 1 => unit::ratio(numerator, unit, 1 + i8::from(is_squared)),
        None if has_per => unit::ratio(Unit::NONE, unit, 1),
        _ if is_squared && last.eq_ignore_ascii_case("ms") => unit::ratio(unit::in_identifier("m", true)?, second, 2),
        _ if is_squared => unit::ratio(unit, second, 1),
        _ => unit,
    })
}

/// `min` is a minimum far more often than a minute, and `second` an ordinal.
fn is_plain_word(word: &str) -> bool {
    ["min", "second", "bar", "rev", "grad"].iter().any(|plain| plain.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn states(line: &str, value: &str) -> bool {
        let wanted = &quantities(value)[0];
        literals(line, "").iter().any(|found| found.equals(wanted))
    }

    #[test]
    fn code_states_values_through_names_and_constructors() {
        for line in [
            "#define UNLOCK_TIMEOUT_MS 100U",
            "static const unsigned kDeadlineUs = 100'000u;",
            "const LIMIT_NS: u64 = 100_000_000_u64;",
            "assert door.elapsed_s < 0.1",
            "limit_seconds = .1",
            "let limit = Duration::from_millis(100);",
            "let limit = Duration::from_secs_f32(0.1);",
            "constexpr auto limit = 100ms;",
            "auto limit = std::chrono::milliseconds{100};",
            "limit = timedelta(milliseconds=100)",
            "limit := 100 * time.Millisecond",
            "latch.await(100L, TimeUnit.MILLISECONDS);",
            "vTaskDelay(pdMS_TO_TICKS(100));",
            "usleep(100 * 1000);",
            "setTimeout(check, 100);",
            "const timeoutMs = 0x64;",
            "set_limit(100); /* ms */",
            "LIMIT_S = 100 / 1000",
            "limit := time.Second / 10",
            "// answer within 0.1 s",
        ] {
            assert!(states(line, "100 ms"), "{line}");
        }
        for (line, value) in [
            ("#define MAX_DECEL_MPS2 8.0f", "8 m/s²"),
            ("MAX_DECEL_M_S2 = 8", "8 m/s²"),
            ("limit_km_per_h = 50", "50 km/h"),
            ("MIN_TEMP_C = -40", "-40 °C"),
            ("maxTempDegC = 95", "95 °C"),
            ("#define BUS_BITRATE_BPS 500000UL", "500 kbps"),
            ("BUFFER_BYTES = 64 * 1024", "64 KiB"),
            ("maxBytes = 10 << 20", "10 MiB"),
            ("TimeUnit.MINUTES.toMillis(30)", "30 min"),
            ("ttl: 30m", "30 min"),
            ("cutoff_mv = 3300", "3.3 V"),
        ] {
            assert!(states(line, value), "{line}");
        }
    }

    #[test]
    fn other_numbers_are_not_the_value() {
        for line in [
            "write(0x100);",
            "RATE_HZ = 100",
            "LIMIT_US = 100",
            "x = 100 * part",
            "wait(timeout_ms=50, retries=100)",
            "t_ms = log[100]",
        ] {
            assert!(!states(line, "100 ms"), "{line}");
        }
    }
}
