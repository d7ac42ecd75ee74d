//! What the static readers of Python files share.

use tree_sitter::{Node, Parser, Tree};

pub fn parse(text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into()).ok()?;
    parser.parse(text, None)
}

/// The named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

pub fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// The names of a `from MODULE import ...` statement, each with the name that it is bound to.
pub fn imported_names<'a>(statement: Node, text: &'a str) -> Vec<(&'a str, &'a str)> {
    let names = children(statement).into_iter().skip(1).map(|name| {
        let part = |field| text_of(name.child_by_field_name(field).unwrap_or(name), text);
        (part("name"), part("alias"))
    });
    names.collect()
}

/// The value of the text between a string's quotes.
pub fn unescape(literal: &str) -> String {
    let (mut value, mut characters) = (String::new(), literal.chars());
    while let Some(character) = characters.next() {
        match (character, (character == '\\').then(|| characters.next()).flatten()) {
            (plain, None) => value.push(plain),
            (_, Some('\n')) => {}
            (_, Some('n')) => value.push('\n'),
            (_, Some('t')) => value.push('\t'),
            (_, Some(quoted @ ('\\' | '"' | '\''))) => value.push(quoted),
            (_, Some(other)) => value.extend(['\\', other]),
        }
    }
    value
}
