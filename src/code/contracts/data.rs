//! YAML, JSON and TOML as one tree that knows its lines.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;
use toml::de::{DeTable, DeValue};

use super::{SLASH_COMMENTS, without_comments};
use crate::source::path;

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// For the value of a key, the line of the key.
    pub line: u32,
    pub value: Value,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    /// The name of its type, and its text.
    Scalar(&'static str, String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

static NOTHING: Node = Node { line: 0, value: Value::Null };

impl Node {
    /// The value of `key`; an empty node if there is none.
    pub fn get(&self, key: &str) -> &Self {
        self.entries().iter().find(|(name, _)| name == key).map_or(&NOTHING, |(_, node)| node)
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn text(&self) -> &str {
        if let Value::Scalar(_, text) = &self.value { text } else { "" }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }
}

/// The documents of a YAML stream count as one.
pub fn parse(file: &str, text: &str) -> Result<Node, String> {
    let documents = match path::extension(file) {
        "toml" | "lock" => return parse_toml(text),
        // JSON is YAML, but for the comments that some tools allow.
        "json" => parse_yaml(&without_comments(&SLASH_COMMENTS, text))?,
        _ => parse_yaml(text)?,
    };
    let entries = documents.into_iter().flat_map(|value| if let Value::Map(map) = value { map } else { Vec::new() });
    Ok(Node { line: 1, value: Value::Map(entries.collect()) })
}

fn parse_yaml(text: &str) -> Result<Vec<Value>, String> {
    let options = serde_saphyr::options! {
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::FirstWins,
        strict_booleans: true,
        budget: serde_saphyr::budget! { max_nodes: 2_000_000, max_events: 4_000_000 },
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| error.without_snippet().to_string())
}

fn parse_toml(text: &str) -> Result<Node, String> {
    let ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line = |offset: usize| ends.partition_point(|end| *end < offset) as u32 + 1;
    let table = DeTable::parse(text)
        .map_err(|error| format!("{} at line {}", error.message().trim(), line(error.span().unwrap_or(0..0).start)))?;
    Ok(Node { line: 1, value: from_toml(&DeValue::Table(table.into_inner()), &line) })
}

fn from_toml(value: &DeValue, line: &dyn Fn(usize) -> u32) -> Value {
    let node = |start: usize, value: &DeValue| Node { line: line(start), value: from_toml(value, line) };
    match value {
        DeValue::String(text) => Value::Scalar("string", text.to_string()),
        DeValue::Datetime(time) => Value::Scalar("string", time.to_string()),
        DeValue::Integer(number) => Value::Scalar("number", number.as_str().to_owned()),
        DeValue::Float(number) => Value::Scalar("number", number.as_str().to_owned()),
        DeValue::Boolean(truth) => Value::Scalar("boolean", truth.to_string()),
        DeValue::Array(items) => {
            Value::List(items.iter().map(|item| node(item.span().start, item.get_ref())).collect())
        }
        DeValue::Table(table) => Value::Map(
            table
                .iter()
                .map(|(key, item)| (key.get_ref().to_string(), node(key.span().start, item.get_ref())))
                .collect(),
        ),
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Scalar("boolean", truth.to_string()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Scalar("number", number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Scalar("number", number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Scalar("number", number.to_string()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Scalar("string", text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element::<Spanned<Value>>()? {
            items.push(Node { line: (item.defined.line() as u32).max(1), value: item.value });
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Value>()? {
            entries.push((key.value, Node { line: (key.defined.line() as u32).max(1), value }));
        }
        Ok(Value::Map(entries))
    }
}
