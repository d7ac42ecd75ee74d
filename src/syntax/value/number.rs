//! Numbers as people write them: `1,000.5`, `0,1`, `1 000`, `2e-3`, `twenty-five`.

pub struct Number {
    pub value: f64,
    /// `1,500` is fifteen hundred or one and a half, depending on who wrote it.
    pub other_reading: Option<f64>,
    pub length: usize,
}

/// The number that `text` starts with. `Err` has the length of what only looks like one, such as `1.2.3`.
pub fn in_digits(text: &str) -> Result<Number, usize> {
    if let Some(number) = hexadecimal(text) {
        return Ok(number);
    }
    let mut groups = vec![("", digits(text))];
    let mut length = groups[0].1.len();
    while let Some(separator) = text[length..].chars().next().map(|c| &text[length..length + c.len_utf8()]) {
        let group = digits(&text[length + separator.len()..]);
        let fits = match separator {
            "." | "," => !group.is_empty(),
            "'" | "’" | "_" | " " | "\u{a0}" | "\u{202f}" | "\u{2009}" => {
                group.len() == 3 && groups[0].1.len() <= 3 && groups[1..].iter().all(|earlier| earlier.0 == separator)
            }
            _ => false,
        };
        // Longer than any number: a list of them, which is read one by one.
        if !fits || groups.len() > 8 {
            break;
        }
        groups.push((separator, group));
        length += separator.len() + group.len();
    }
    let Some((value, other_reading)) = readings(&groups) else {
        return match groups.get(1) {
            Some((",", _)) => in_digits(groups[0].1),
            _ => Err(length),
        };
    };
    let (scale, exponent_length) =
        exponent(&text[length..]).or_else(|| multiplier(&text[length..])).unwrap_or((1.0, 0));
    Ok(Number {
        value: value * scale,
        other_reading: other_reading.filter(|_| exponent_length == 0),
        length: length + exponent_length,
    })
}

fn hexadecimal(text: &str) -> Option<Number> {
    let rest = text.strip_prefix("0x")?;
    let length = rest.bytes().take_while(u8::is_ascii_hexdigit).count();
    // More digits than these would not compare exactly.
    let value = u32::from_str_radix(&rest[..length], 16).ok().filter(|value| *value < 1 << 29)?;
    Some(Number { value: value.into(), other_reading: None, length: length + 2 })
}

/// The `k` of `12k` or the word of `2 million`, and its length.
fn multiplier(text: &str) -> Option<(f64, usize)> {
    [("k", 1e3), (" thousand", 1e3), (" million", 1e6)].into_iter().find_map(|(mark, scale)| {
        let rest = text.strip_prefix(mark)?;
        (!rest.starts_with(char::is_alphanumeric)).then_some((scale, mark.len()))
    })
}

fn digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

/// Each group comes with the separator before it.
fn readings(groups: &[(&str, &str)]) -> Option<(f64, Option<f64>)> {
    let whole = |groups: &[(&str, &str)]| {
        let grouped = (1..=3).contains(&groups[0].1.len()) && !groups[0].1.starts_with('0');
        let regular = groups[1..].iter().all(|group| grouped && group.1.len() == 3 && group.0 == groups[1].0);
        regular.then(|| groups.iter().map(|group| group.1).collect::<String>())
    };
    let integer = whole(groups).and_then(|digits| digits.parse().ok());
    let ((mark, fraction), before) = groups.split_last()?;
    let is_decimal = matches!(*mark, "." | ",") && before.iter().all(|group| group.0 != *mark);
    let decimal = is_decimal.then(|| format!("0{}.{fraction}", whole(before)?).parse().ok()).flatten();
    let (likely, other) = if *mark == "." { (decimal, integer) } else { (integer, decimal) };
    likely.map(|likely| (likely, other)).or(other.map(|only| (only, None)))
}

fn exponent(text: &str) -> Option<(f64, usize)> {
    const MARKS: [&str; 6] = ["e", "E", "×10^", " × 10^", "x10^", " x 10^"];
    let signed = MARKS.iter().find_map(|mark| text.strip_prefix(mark))?;
    let sign = usize::from(signed.starts_with(['-', '+']));
    let length = sign + digits(&signed[sign..]).len();
    Some((10_f64.powi(signed[..length].parse::<i8>().ok()?.into()), text.len() - signed.len() + length))
}

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen",
    "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const OTHERS: [(&str, f64); 6] =
    [("hundred", 1e2), ("thousand", 1e3), ("million", 1e6), ("half", 0.5), ("twice", 2.0), ("thrice", 3.0)];

/// From three on; `first` and `second` seldom count.
const ORDINALS: [&str; 8] = ["third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

/// Every word that a number in words can start with.
pub fn first_words() -> impl Iterator<Item = &'static str> {
    SMALL.into_iter().chain(TENS).chain(OTHERS.map(|other| other.0)).chain(ORDINALS).chain(["a ", "an ", "every"])
}

pub fn ends_in_word(text: &str) -> bool {
    text.rsplit(|c: char| !c.is_ascii_alphabetic()).next().and_then(word_value).is_some()
}

fn word_value(word: &str) -> Option<f64> {
    let is = |name: &&str| name.eq_ignore_ascii_case(word);
    let small = || SMALL.iter().position(is).map(|at| at as f64);
    let tens = || TENS.iter().position(is).map(|at| (at + 2) as f64 * 10.0);
    small().or_else(tens).or_else(|| OTHERS.iter().find(|other| is(&other.0)).map(|other| other.1))
}

/// The number in words at `at`, where `a` and `every` count before a time.
pub fn spelled(text: &str, at: usize) -> Option<Number> {
    let length = text[at..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let word = &text[at..at + length];
    if matches!(word, "a" | "an" | "every") {
        let is_time = ["second", "minute", "hour", "day", "week"]
            .iter()
            .any(|unit| text[at + length..].trim_start_matches(' ').starts_with(unit));
        // `a second sensor` is no time, but `within a second` is.
        let measures =
            word == "every" || ["within ", "than ", "once ", "under "].iter().any(|cue| text[..at].ends_with(cue));
        return (is_time && measures).then_some(Number { value: 1.0, other_reading: None, length });
    }
    if let Some(position) = ORDINALS.iter().position(|ordinal| *ordinal == word) {
        return (text[..at].ends_with("the ")
            && !text[at + length..].trim_start_matches([' ', '-']).starts_with("part"))
        .then_some(Number { value: (position + 3) as f64, other_reading: None, length });
    }
    word_value(word).and_then(|_| in_words(&text[at..]))
}

/// The number in English words that `text` starts with.
fn in_words(text: &str) -> Option<Number> {
    let mut number = whole_in_words(text)?;
    if let Some(rest) = text[number.length..].strip_prefix(" and a half") {
        (number.value, number.length) = (number.value + 0.5, text.len() - rest.len());
    }
    Some(number)
}

fn whole_in_words(text: &str) -> Option<Number> {
    let (mut thousands, mut rest, mut length, mut at) = (0.0, 0.0_f64, 0, 0);
    for word in text.split_inclusive(|c: char| !c.is_ascii_alphabetic()) {
        let letters = word.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        match word_value(letters) {
            Some(100.0) if rest < 100.0 => rest = rest.max(1.0) * 100.0,
            Some(scale) if scale >= 1e3 => (thousands, rest) = (thousands + rest.max(1.0) * scale, 0.0),
            // `twenty-five` adds up; `two three` is two numbers.
            Some(small) if length == 0 || has_room(thousands + rest, small) => rest += small,
            None if letters == "and" && rest >= 100.0 && rest % 100.0 == 0.0 => {}
            None if matches!(letters, "a" | "an") && rest == 0.5 => {}
            _ => break,
        }
        if letters != "and" {
            length = at + letters.len();
        }
        at += word.len();
        if !word.ends_with([' ', '-', '\n']) {
            break;
        }
    }
    (length > 0).then_some(Number { value: thousands + rest, other_reading: None, length })
}

/// Whether `so_far` ends in enough zeros for `next` to be added.
fn has_room(so_far: f64, next: f64) -> bool {
    let place = if next < 10.0 { 10.0 } else { 100.0 };
    so_far >= 20.0 && so_far % place == 0.0
}
