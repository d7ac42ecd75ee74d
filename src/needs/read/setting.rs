//! The value of one option, as sphinx-needs converts it from text or JSON. Errors say what is wrong with it.

use serde_json::Value;

use crate::project::sphinx::schema::{Rule, Scalar};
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
    pub fn from_text(rule: &Rule, text: &str) -> Result<Self, String> {
        if next_computed(rule, text).is_none() {
            return literal(rule, text).map(Self::Literal);
        }
        let (mut pieces, mut rest) = (Vec::new(), text.trim());
        loop {
            let found = next_computed(rule, rest);
            let plain = &rest[..found.as_ref().map_or(rest.len(), |(start, ..)| *start)];
            match rule.scalar {
                _ if plain.is_empty() => {}
                _ if rule.is_list => pieces.push(Piece::Value(literal(rule, plain)?)),
                Scalar::Text => pieces.push(Piece::Value(plain.into())),
                _ => return Err("has text beside a function".to_owned()),
            }
            let Some((start, close, make)) = found else { return Ok(Self::Computed(pieces)) };
            let (inner, after) = rest[start + 2..].split_once(close).unwrap_or((&rest[start + 2..], ""));
            pieces.push(make(inner.trim().to_owned()));
            rest = after;
        }
    }

    pub fn from_json(rule: &Rule, value: &Value) -> Result<Self, String> {
        match value {
            Value::String(text) => Self::from_text(rule, text),
            Value::Array(items) if rule.is_list => {
                let is_computed = |item: &&str| next_computed(rule, item).is_some();
                if !items.iter().filter_map(Value::as_str).any(|item| is_computed(&item)) {
                    return Ok(Self::Literal(value.clone()));
                }
                Self::from_text(rule, &items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(","))
            }
            _ if rule.is_list => Err("is not a list".to_owned()),
            _ => Ok(Self::Literal(value.clone())),
        }
    }

    pub fn into_pieces(self) -> Vec<Piece> {
        match self {
            Self::Literal(value) => vec![Piece::Value(value)],
            Self::Computed(pieces) => pieces,
        }
    }
}

/// Where it starts, what closes it and what it is.
type Opening = (usize, &'static str, fn(String) -> Piece);

fn next_computed(rule: &Rule, text: &str) -> Option<Opening> {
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
    text.split(SEPARATORS).map(str::trim).filter(|item| !item.is_empty())
}

fn literal(rule: &Rule, text: &str) -> Result<Value, String> {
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
