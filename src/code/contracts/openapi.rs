//! OpenAPI 2 and 3 descriptions, and the JSON Schemas in them or in files of their own.

use super::{ContractElement, ElementKind};
use crate::source::data::DataNode;
use crate::source::path;
use crate::source::search::{Pattern, compile};

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

fn is_data(file: &str) -> bool {
    matches!(path::extension(file), "json" | "yaml" | "yml")
}

pub fn is_description(file: &str, text: &str) -> bool {
    static VERSION: Pattern =
        Pattern::new(|| compile(r#"(?m)(?:^(?:openapi|swagger)|"(?:openapi|swagger)")\s*:\s*["']?[23]\.\d"#));
    is_data(file) && VERSION.is_match(text) && (text.contains("paths") || text.contains("components"))
}

/// `$schema` alone does not tell: files that merely follow a schema have that key too.
pub fn is_schema(file: &str, text: &str) -> bool {
    static DIALECT: Pattern = Pattern::new(|| compile(r#"\$schema["']?\s*:\s*["']?https?://json-schema\.org/"#));
    static NAME: Pattern = Pattern::new(|| compile(r"(?i)(?:^|[/._-])schemas?[./]"));
    is_data(file) && (DIALECT.is_match(text) || (NAME.is_match(file) && text.contains("properties")))
}

pub fn read(root: &DataNode) -> Vec<ContractElement> {
    let mut elements = definitions(root);
    for (path, item) in root.get("paths").entries() {
        let operations = item.entries().iter().filter(|(method, _)| METHODS.contains(&method.as_str()));
        elements.extend(operations.map(|(method, node)| ContractElement {
            children: operation(root, item, node),
            ..ContractElement::new(ElementKind::Route, format!("{} {path}", method.to_uppercase()), node.line)
        }));
    }
    elements
}

pub fn read_schema(file: &str, root: &DataNode) -> Vec<ContractElement> {
    let name = path::file_name(file).split('.').next().unwrap_or_default();
    [vec![schema(ElementKind::Type, name, root)], definitions(root)].concat()
}

fn definitions(root: &DataNode) -> Vec<ContractElement> {
    let tables = [root.get("components").get("schemas"), root.get("definitions"), root.get("$defs")];
    tables.into_iter().flat_map(DataNode::entries).map(|(name, node)| schema(ElementKind::Type, name, node)).collect()
}

fn operation(root: &DataNode, path_item: &DataNode, operation: &DataNode) -> Vec<ContractElement> {
    let mut parts = Vec::new();
    for parameter in [operation, path_item].into_iter().flat_map(|owner| owner.get("parameters").items()) {
        let parameter = follow(root, parameter);
        let typed = if parameter.get("schema").is_null() { parameter } else { parameter.get("schema") };
        match parameter.get("in").text() {
            // The name of a path parameter is not sent.
            "path" => {}
            "body" => parts.push(schema(ElementKind::Part, "request", typed)),
            _ => parts.push(ContractElement {
                line: parameter.line.max(1),
                required: parameter.get("required").text() == "true",
                ..schema(ElementKind::Field, parameter.get("name").text(), typed)
            }),
        }
    }
    let successes = operation.get("responses").entries().iter().filter(|(status, _)| status.starts_with('2'));
    let bodies =
        successes.take(1).map(|(_, node)| ("response", node)).chain([("request", operation.get("requestBody"))]);
    for (name, body) in bodies.filter(|(_, body)| !body.is_null()) {
        let body = follow(root, body);
        let media = body.get("content").entries().iter().min_by_key(|(media, _)| !media.contains("json"));
        let part = schema(ElementKind::Part, name, media.map_or(body, |(_, node)| node).get("schema"));

        parts.push(ContractElement { line: body.line.max(1), ..part });
    }
    parts
}

/// What a `$ref` within the file points to; any other node as it is.
fn follow<'a>(root: &'a DataNode, node: &'a DataNode) -> &'a DataNode {
    node.get("$ref").text().strip_prefix("#/").map_or(node, |pointer| pointer.split('/').fold(root, DataNode::get))
}

fn schema(kind: ElementKind, name: &str, node: &DataNode) -> ContractElement {
    let mut element = ContractElement { shape: shape(node), ..ContractElement::new(kind, name, node.line) };
    let mut required = Vec::new();
    gather(node, true, &mut element, &mut required);
    for field in &mut element.children {
        field.required = field.kind == ElementKind::Field && required.contains(&field.name.as_str());
    }
    element
}

/// Adds the fields of `node`, of its items and of the schemas that it combines.
fn gather<'a>(node: &'a DataNode, is_binding: bool, element: &mut ContractElement, required: &mut Vec<&'a str>) {
    let fields = node.get("properties").entries().iter().map(|(name, field)| schema(ElementKind::Field, name, field));
    let values = node.get("enum").items().iter().chain([node.get("const")]).filter(|value| !value.text().is_empty());
    element
        .children
        .extend(fields.chain(values.map(|value| ContractElement::new(ElementKind::Value, value.text(), value.line))));
    let reference = node.get("$ref").text();
    element.includes.extend(reference.rsplit('/').next().filter(|name| !name.is_empty()).map(str::to_owned));
    if is_binding {
        required.extend(node.get("required").items().iter().map(DataNode::text));
    }
    let always = node.get("allOf").items().iter().chain([node.get("items")]).map(|part| (part, is_binding));
    for (part, is_binding) in always.chain(alternatives(node).map(|part| (part, false))) {
        if !part.is_null() {
            gather(part, is_binding, element, required);
        }
    }
}

fn alternatives(node: &DataNode) -> impl Iterator<Item = &DataNode> {
    node.get("anyOf").items().iter().chain(node.get("oneOf").items())
}

/// The types that a value may have, joined by ` | `; empty if one of them is stated elsewhere.
fn shape(node: &DataNode) -> String {
    let stated = node.get("type");
    let mut types: Vec<String> = match stated.text() {
        "" => stated.items().iter().map(|item| item.text().to_owned()).chain(alternatives(node).map(shape)).collect(),
        "array" => vec![format!("array of {}", shape(node.get("items"))).trim_end_matches(" of ").to_owned()],
        one => vec![one.to_owned()],
    };
    types.retain(|name| name != "null");
    types.sort();
    types.dedup();
    if types.iter().any(String::is_empty) { String::new() } else { types.join(" | ") }
}
