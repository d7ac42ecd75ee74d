//! Where a Python module defines its members, and where it documents them.

use tree_sitter::Node;

use crate::project::sphinx::python::{children, text_of};

/// The statements of a module or class, with those under `if` and `try`.
fn statements(holder: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut pending) = (Vec::new(), children(holder.child_by_field_name("body").unwrap_or(holder)));
    pending.reverse();
    while let Some(node) = pending.pop() {
        if matches!(node.kind(), "if_statement" | "try_statement" | "block") || node.kind().ends_with("_clause") {
            pending.extend(children(node).into_iter().rev());
        } else {
            found.push(node);
        }
    }
    found
}

/// The functions, classes and attributes of a module or class. A property's setter has no entry of its own.
pub fn definitions<'t, 'a>(holder: Node<'t>, text: &'a str) -> Vec<(&'a str, Node<'t>)> {
    let definition = |statement: Node<'t>| {
        let node = statement.child_by_field_name("definition").unwrap_or(statement);
        let decorators = &text[statement.start_byte()..node.start_byte()];
        let name = match node.kind() {
            "expression_statement" => node.named_child(0)?.child_by_field_name("left")?,
            _ if decorators.contains(".setter") || decorators.contains(".deleter") => return None,
            kind => node.child_by_field_name("name").filter(|_| kind.ends_with("_definition"))?,
        };
        Some((text_of(name, text), node))
    };
    statements(holder).into_iter().filter_map(definition).collect()
}

/// The documentation of a module or of one of its [`definitions`], and the line on which it starts.
pub fn docstring(node: Node, text: &str) -> Option<(String, u32)> {
    let is_attribute = node.kind() == "expression_statement";
    let first = if is_attribute { node.next_named_sibling() } else { statements(node).into_iter().next() };
    let string = first.and_then(|statement| statement.named_child(0)).filter(|first| first.kind() == "string");
    match string.map(children).unwrap_or_default().into_iter().find(|part| part.kind() == "string_content") {
        Some(content) => Some((text_of(content, text).to_owned(), content.start_position().row as u32 + 1)),
        None if is_attribute => comments_above(node, text),
        None => None,
    }
}

/// The `#:` comments directly above an attribute.
fn comments_above(node: Node, text: &str) -> Option<(String, u32)> {
    let above = text[..node.start_byte()].trim_end_matches([' ', '\t']).lines().rev();
    let mut lines: Vec<&str> = above.map_while(|line| line.trim_start().strip_prefix("#:")).collect();
    lines.reverse();
    let first_line = (node.start_position().row + 1).saturating_sub(lines.len()) as u32;
    (!lines.is_empty()).then(|| (lines.join("\n"), first_line))
}

/// The names in a module's `__all__`.
pub fn exported(module: Node, text: &str) -> Option<Vec<String>> {
    let statement =
        statements(module).into_iter().map(|node| text_of(node, text)).find(|source| source.starts_with("__all__"))?;
    Some(statement.split(['"', '\'']).skip(1).step_by(2).map(str::to_owned).collect())
}
