//! YAML, JSON, TOML and XML as one kind of tree that knows its lines.
//!
//! Manifests, schemas and configuration files are all read through it.

use std::fmt;

use quick_xml::events::Event;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;
use toml::de::{DeTable, DeValue};

use super::path;
use super::search::LineCounter;

#[derive(Clone, Debug, Default)]
pub struct DataNode {
    /// For the value of a key, the line of the key.
    pub line: u32,
    pub value: DataValue,
}

#[derive(Clone, Debug, Default)]
pub enum DataValue {
    #[default]
    Null,
    /// The name of its type, and its text.
    Scalar(&'static str, String),
    List(Vec<DataNode>),
    Map(Vec<(String, DataNode)>),
}

static NOTHING: DataNode = DataNode { line: 0, value: DataValue::Null };

impl DataNode {
    /// The value of `key`; an empty node if there is none.
    pub fn get(&self, key: &str) -> &Self {
        self.entries().iter().find(|(name, _)| name == key).map_or(&NOTHING, |(_, node)| node)
    }

    /// The value at the end of `keys`, each inside the one before.
    pub fn at(&self, keys: &[&str]) -> &Self {
        keys.iter().fold(self, |node, key| node.get(key))
    }

    /// The keys and values of a table; nothing for any other node.
    pub fn entries(&self) -> &[(String, Self)] {
        if let DataValue::Map(entries) = &self.value { entries } else { &[] }
    }

    /// The items of a list; nothing for any other node.
    pub fn items(&self) -> &[Self] {
        if let DataValue::List(items) = &self.value { items } else { &[] }
    }

    /// The texts of the items of a list.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Self::as_str)
    }

    /// The text of a scalar; `None` for any other node.
    pub fn as_str(&self) -> Option<&str> {
        if let DataValue::Scalar(_, text) = &self.value { Some(text) } else { None }
    }

    /// The text of a scalar; empty for any other node.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// Whether it is a list, even an empty one.
    pub fn is_list(&self) -> bool {
        matches!(self.value, DataValue::List(_))
    }

    /// Whether there is no value.
    pub fn is_null(&self) -> bool {
        matches!(self.value, DataValue::Null)
    }
}

/// Reads `text` in the format that the suffix of `file` names, else as YAML, whose documents count as one.
pub fn parse(file: &str, text: &str) -> Result<DataNode, String> {
    let documents = match path::extension(file) {
        "toml" | "lock" => return parse_toml(text),
        // JSON is YAML, but for the comments that some tools allow.
        "json" => {
            let mut plain = text.to_owned();
            json_strip_comments::strip(&mut plain).map_err(|error| error.to_string())?;
            parse_yaml(&plain)?
        }
        "xml" => return parse_xml(text).map_err(|error| error.to_string()),
        _ => parse_yaml(text)?,
    };
    let entries =
        documents.into_iter().flat_map(|value| if let DataValue::Map(map) = value { map } else { Vec::new() });
    Ok(DataNode { line: 1, value: DataValue::Map(entries.collect()) })
}

fn parse_yaml(text: &str) -> Result<Vec<DataValue>, String> {
    let options = serde_saphyr::options! {
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::FirstWins,
        strict_booleans: true,
        budget: serde_saphyr::budget! { max_nodes: 2_000_000, max_events: 4_000_000 },
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| error.without_snippet().to_string())
}

/// The root element. Each element is a key of its parent, so a key may repeat; attributes are left out.
fn parse_xml(text: &str) -> anyhow::Result<DataNode> {
    const DEEPEST: usize = 128;
    let (mut reader, mut lines) = (quick_xml::Reader::from_str(text), LineCounter::new(text));
    let mut open: Vec<(String, DataNode)> = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(tag) => {
                anyhow::ensure!(open.len() < DEEPEST, "it is nested too deeply");
                let line = lines.line_at((reader.buffer_position() as usize).min(text.len()));
                open.push((tag.local_name().as_ref().to_owned(), DataNode { line, value: DataValue::Null }));
            }
            Event::Text(content) if !content.trim().is_empty() => {
                if let Some((_, DataNode { value: value @ DataValue::Null, .. })) = open.last_mut() {
                    *value = DataValue::Scalar("string", content.trim().to_owned());
                }
            }
            Event::End(_) => match (open.pop(), open.last_mut()) {
                (Some(child), Some((_, DataNode { value: DataValue::Map(children), .. }))) => children.push(child),
                (Some(child), Some((_, parent))) => parent.value = DataValue::Map(vec![child]),
                (root, _) => return Ok(root.unwrap_or_default().1),
            },
            Event::Eof if open.is_empty() => return Ok(DataNode::default()),
            Event::Eof => anyhow::bail!("it ends inside an element"),
            _ => {}
        }
    }
}

fn parse_toml(text: &str) -> Result<DataNode, String> {
    let ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line = |offset: usize| ends.partition_point(|end| *end < offset) as u32 + 1;
    let table = DeTable::parse(text)
        .map_err(|error| format!("{} at line {}", error.message().trim(), line(error.span().unwrap_or(0..0).start)))?;
    Ok(DataNode { line: 1, value: from_toml(&DeValue::Table(table.into_inner()), &line) })
}

fn from_toml(value: &DeValue, line: &dyn Fn(usize) -> u32) -> DataValue {
    let node = |start: usize, value: &DeValue| DataNode { line: line(start), value: from_toml(value, line) };
    match value {
        DeValue::String(text) => DataValue::Scalar("string", text.to_string()),
        DeValue::Datetime(time) => DataValue::Scalar("string", time.to_string()),
        DeValue::Integer(number) => DataValue::Scalar("number", number.as_str().to_owned()),
        DeValue::Float(number) => DataValue::Scalar("number", number.as_str().to_owned()),
        DeValue::Boolean(truth) => DataValue::Scalar("boolean", truth.to_string()),
        DeValue::Array(items) => {
            DataValue::List(items.iter().map(|item| node(item.span().start, item.get_ref())).collect())
        }
        DeValue::Table(table) => DataValue::Map(
            table
                .iter()
                .map(|(key, item)| (key.get_ref().to_string(), node(key.span().start, item.get_ref())))
                .collect(),
        ),
    }
}

impl<'de> Deserialize<'de> for DataValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = DataValue;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<DataValue, E> {
        Ok(DataValue::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<DataValue, E> {
        Ok(DataValue::Scalar("boolean", truth.to_string()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<DataValue, E> {
        Ok(DataValue::Scalar("number", number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<DataValue, E> {
        Ok(DataValue::Scalar("number", number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<DataValue, E> {
        Ok(DataValue::Scalar("number", number.to_string()))
    }

    fn visit_str<E>(self, text: &str) -> Result<DataValue, E> {
        Ok(DataValue::Scalar("string", text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<DataValue, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element::<Spanned<DataValue>>()? {
            items.push(DataNode { line: (item.defined.line() as u32).max(1), value: item.value });
        }
        Ok(DataValue::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<DataValue, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<String>, DataValue>()? {
            entries.push((key.value, DataNode { line: (key.defined.line() as u32).max(1), value }));
        }
        Ok(DataValue::Map(entries))
    }
}
