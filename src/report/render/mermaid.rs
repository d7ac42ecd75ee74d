//! A graph as a Mermaid flowchart.

use std::collections::BTreeMap;

use super::printable;
use crate::report::document::{Graph, Tone};

const CLASSES: [(Tone, &str, &str); 3] = [
    (Tone::Danger, "danger", "fill:#ffd8d3,stroke:#b42318,color:#1f2328"),
    (Tone::Warning, "warning", "fill:#fff1c2,stroke:#9a6700,color:#1f2328"),
    (Tone::Good, "good", "fill:#d8f5dd,stroke:#1a7f37,color:#1f2328"),
];

pub fn render(graph: &Graph) -> String {
    let mut lines = vec!["flowchart LR".to_owned()];
    let mut groups: BTreeMap<Option<&str>, Vec<String>> = BTreeMap::new();
    for (number, node) in graph.nodes.iter().enumerate() {
        let class = CLASSES.iter().find(|class| class.0 == node.tone).map(|class| format!(":::{}", class.1));
        let line = format!("n{number}[\"{}\"]{}", label(&node.label), class.unwrap_or_default());
        groups.entry(node.group.as_deref()).or_default().push(line);
    }
    for (number, (group, nodes)) in groups.iter().enumerate() {
        lines.extend(group.map(|name| format!("  subgraph g{number}[\"{}\"]", label(name))));
        let indent = if group.is_some() { "    " } else { "  " };
        lines.extend(nodes.iter().map(|node| format!("{indent}{node}")));
        lines.extend(group.map(|_| "  end".to_owned()));
    }
    for arrow in &graph.arrows {
        let shaft = if arrow.soft { "-.->" } else { "-->" };
        lines.push(format!("  n{} {shaft}|\"{}\"| n{}", arrow.from, label(&arrow.label), arrow.to));
    }
    let used = CLASSES.iter().filter(|class| graph.nodes.iter().any(|node| node.tone == class.0));
    lines.extend(used.map(|(_, name, style)| format!("  classDef {name} {style}")));
    lines.join("\n") + "\n"
}

/// Mermaid reads Markdown, HTML and its own syntax in labels, so all but harmless characters become entities.
fn label(text: &str) -> String {
    let text = printable(text);
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let harmless = match c {
            '_' => super::markdown::is_inside_word(&text, at),
            '.' | '-' | '+' => at > 0,
            _ => c.is_alphanumeric() || " /,()'=".contains(c),
        };
        if harmless { escaped.push(c) } else { escaped.push_str(&format!("#{};", c as u32)) }
    }
    if escaped.trim().is_empty() { "#32;".to_owned() } else { escaped }
}
