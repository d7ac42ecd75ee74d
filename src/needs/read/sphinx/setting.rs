//! The value of one option, as sphinx-needs converts it from text or JSON. Errors say what is wrong with it.

use serde_json::Value;

use crate::project::sphinx::schema::{OptionRule, Scalar};
use crate::source::text;

pub const SEPARATORS: [char; 3] = [',', ';', '|'];

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Literal(Value),
    /// To be worked out once all needs are known.
    Computed(Vec<Piece>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Value(Value),
    /// `[[function(...)]]`
    Call(String),
    /// `<<condition:value, fallback>>`
    Variant(String),
    /// `<{ var.name }>`
    Data(String),
    /// The option's `derive` rule.
    Derived,
}

impl Setting {
    pub fn from_text(rule: &OptionRule, text: &str) -> Result<Self, String> {
        if next_computed(rule, text).is_none() {
            return literal(rule, text).map(Self::Literal);
        }
        let (mut pieces, mut rest) = (Vec::new(), text.trim());
        loop {
            let found = next_computed(rule, rest);
            let plain = &rest[..found.as_ref().map_or(rest.len(), |(start, ..)| *start)];
            let is_set_apart = (pieces.is_empty() || plain.trim_start().starts_with(SEPARATORS))
                && (found.is_none() || plain.trim_end().ends_with(SEPARATORS));
            match rule.scalar {
                _ if plain.is_empty() => {}
                _ if rule.is_list && is_set_apart => pieces.push(Piece::Value(literal(rule, plain)?)),
                Scalar::Text if !rule.is_list => pieces.push(Piece::Value(plain.into())),
                _ => return Err("has text beside a function".to_owned()),
            }
            let Some((start, close, make)) = found else { return Ok(Self::Computed(pieces)) };
            let (inner, after) = rest[start + 2..].split_once(close).unwrap_or((&rest[start + 2..], ""));
            pieces.push(make(inner.trim().to_owned()));
            rest = after;
        }
    }

    pub fn from_json(rule: &OptionRule, value: &Value) -> Result<Self, String> {
        let texts = || value.as_array().into_iter().flatten().filter_map(Value::as_str);
        match value {
            Value::String(text) => Self::from_text(rule, text),
            _ if rule.is_list && texts().any(|item| next_computed(rule, item).is_some()) => {
                Self::from_text(rule, &texts().collect::<Vec<_>>().join(","))
            }
            _ if rule.is_list == value.is_array() && fits(rule, value) => Ok(Self::Literal(value.clone())),
            _ => Err("is of the wrong type".to_owned()),
        }
    }

    pub fn into_pieces(self) -> Vec<Piece> {
        match self {
            Self::Literal(value) => vec![Piece::Value(value)],
            Self::Computed(pieces) => pieces,
        }
    }
}

/// Whether `value`, or each element of it in a list, is of the option's type.
pub fn fits(rule: &OptionRule, value: &Value) -> bool {
    let is_scalar = |value: &Value| match rule.scalar {
        _ if value.is_null() => true,
        Scalar::Text => value.is_string(),
        Scalar::Integer => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        Scalar::Number => value.is_number(),
        Scalar::Boolean => value.is_boolean(),
    };
    value.as_array().filter(|_| rule.is_list).map_or_else(|| is_scalar(value), |items| items.iter().all(is_scalar))
}

/// Where it starts, what closes it and what it is.
type Opening = (usize, &'static str, fn(String) -> Piece);

fn next_computed(rule: &OptionRule, text: &str) -> Option<Opening> {
    memchr::memchr2_iter(b'[', b'<', text.as_bytes()).find_map(|at| {
        // After an ID, `[[` opens a condition.
        let starts_item =
            || !rule.is_link || text[..at].trim_end().chars().next_back().is_none_or(|last| SEPARATORS.contains(&last));
        let opening: Opening = match text.as_bytes().get(at..at + 2)? {
            b"[[" if rule.functions => (at, "]]", Piece::Call),
            b"<<" if rule.variants => (at, ">>", Piece::Variant),
            b"<{" if rule.variants => (at, "}>", Piece::Data),
            _ => return None,
        };
        starts_item().then_some(opening)
    })
}

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    split_at(text, &SEPARATORS)
}

/// The items between `separators`, trimmed, without empty ones.
pub fn split_at<'a>(text: &'a str, separators: &'static [char]) -> impl Iterator<Item = &'a str> {
    text.split(separators).map(str::trim).filter(|item| !item.is_empty())
}

fn literal(rule: &OptionRule, text: &str) -> Result<Value, String> {
    if !rule.is_list {
        return scalar(rule.scalar, text.trim());
    }
    split(text).map(|item| if rule.conditions { link(item) } else { scalar(rule.scalar, item) }).collect()
}

pub fn scalar(kind: Scalar, text: &str) -> Result<Value, String> {
    let (value, expected) = match kind {
        Scalar::Text => return Ok(text.into()),
        Scalar::Boolean => (boolean(text).map(Value::from), "true or false"),
        Scalar::Integer => (or_zero(text).parse::<i64>().ok().map(Value::from), "a whole number"),
        Scalar::Number => (or_zero(text).parse::<f64>().ok().map(Value::from), "a number"),
    };
    value.ok_or_else(|| format!("must be {expected}"))
}

fn or_zero(text: &str) -> String {
    if text.is_empty() { "0".to_owned() } else { text.replace('_', "") }
}

pub fn boolean(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "" | "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// A link as needs.json has it: its condition stands in one bracket more than any run of `]` inside.
fn link(item: &str) -> Result<Value, String> {
    let Some(start) = item.find('[').filter(|start| *start > 0) else { return Ok(item.into()) };
    let (address, rest) = item.split_at(start);
    let inner = rest.trim_start_matches('[');
    let Some((condition, "")) = inner.split_once(&"]".repeat(rest.len() - inner.len())) else {
        return Err(format!(
            "has unbalanced brackets in `{}` (a comma splits even inside them)",
            text::shorten(item, 60)
        ));
    };
    let depth = 1 + condition.split(|character| character != ']').map(str::len).max().unwrap_or(0);
    Ok(if condition.is_empty() {
        address.into()
    } else {
        [address, &"[".repeat(depth), condition, &"]".repeat(depth)].concat().into()
    })
}
