//! The keys of the files that configure a program when it runs.

use super::{ContractElement, ElementKind};
use crate::source::data::{DataNode, DataValue};
use crate::source::search::{Pattern, compile};
use crate::source::{data, path};

pub fn read(file: &str, text: &str) -> Result<Vec<ContractElement>, String> {
    let is_template = matches!(path::extension(file), "example" | "sample" | "dist" | "template");
    let file = if is_template { path::stem(file) } else { file };
    Ok(match path::extension(file) {
        "yaml" | "yml" | "json" | "toml" => {
            let mut keys = Vec::new();
            collect("", &data::parse(file, text)?, &mut keys);
            keys
        }
        _ => assignments(text),
    })
}

/// Keys are flat, so that `a.b: 1` and `a: {b: 1}` are the same.
fn collect(prefix: &str, node: &DataNode, keys: &mut Vec<ContractElement>) {
    for (key, child) in node.entries().iter().filter(|(key, _)| key != "$schema") {
        let name = format!("{prefix}{key}");
        let shape = match &child.value {
            DataValue::Null => "",
            DataValue::Scalar(_, text) if is_placeholder(text) => "",
            DataValue::Scalar(kind, _) => kind,
            DataValue::List(_) => "list",
            DataValue::Map(_) => "table",
        };
        keys.push(ContractElement {
            shape: shape.to_owned(),
            ..ContractElement::new(ElementKind::Key, &name, child.line)
        });
        collect(&format!("{name}."), child, keys);
    }
}

fn is_placeholder(value: &str) -> bool {
    value.is_empty() || value.contains("${") || value.contains("{{") || value.starts_with(['<', '$', '%'])
}

/// The lines of an INI, properties or `.env` file.
fn assignments(text: &str) -> Vec<ContractElement> {
    static ASSIGNMENT: Pattern = Pattern::new(|| compile(r"^(?:export\s+)?([A-Za-z_][\w.\[\]-]*)\s*[=:]\s*(.*)"));
    let (mut keys, mut section) = (Vec::new(), String::new());
    for (text, line) in text.lines().zip(1..) {
        if let Some((name, _)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = format!("{name}.");
        } else if let Some(found) = ASSIGNMENT.captures(text) {
            let value = found[2].split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']);
            let shape = match value.to_lowercase().as_str() {
                // 0 and 1 serve as numbers and as truth values.
                value if is_placeholder(value) || matches!(value, "0" | "1") => "",
                "true" | "false" | "yes" | "no" | "on" | "off" => "boolean",
                value if value.parse::<f64>().is_ok() => "number",
                _ => "string",
            };
            keys.push(ContractElement {
                shape: shape.into(),
                ..ContractElement::new(ElementKind::Key, format!("{section}{}", &found[1]), line)
            });
        }
    }
    keys
}
