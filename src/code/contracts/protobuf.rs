//! The messages, enumerations and services of a `.proto` file.

use super::{ContractElement, DEEPEST, ElementKind};
use crate::source::search::{Pattern, compile, group, matches};
use crate::source::text;
use crate::syntax::language::unparsed;
use crate::syntax::lexer;

static STATEMENT: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) "(?:[^"\\\n]|\\.)*" | \[[^\]]*\] | \boption\b[^;{]*
        | \b(?:message|enum|service)\s+(?<type>\w+)\s*\{
        | \brpc\s+(?<rpc>\w+)\s*\((?<takes>[^)]*)\)\s*returns\s*\((?<gives>[^)]*)\)
        | \b(?:(?<label>required|optional|repeated)\s+)?(?:(?<of>map\s*<[^>]*>|[\w.]+)\s+)?(?<name>\w+)\s*=\s*(?<number>-?\w+)
        | [{}]"#,
    )
});

pub fn read(text: &str) -> Vec<ContractElement> {
    let text = lexer::without_comments(text, &unparsed::SLASHES);
    // Each open type, with how many other braces (a `oneof`, an option) are open in it.
    let mut open = vec![(ContractElement::new(ElementKind::Part, "", 1), 0)];
    for (line, found) in matches(&STATEMENT, &text) {
        let depth = open.len();
        let Some((owner, braces)) = open.last_mut() else { break };
        let field = |name| group(&found, name);
        match &found[0] {
            "}" if *braces > 0 => *braces -= 1,
            "}" => close(&mut open),
            _ if !field("type").is_empty() && depth < DEEPEST => {
                open.push((ContractElement::new(ElementKind::Type, field("type"), line), 0));
            }
            opening if opening.ends_with('{') => *braces += 1,
            _ if !field("rpc").is_empty() => owner.children.push(ContractElement {
                shape: text::collapse(&format!("({}) returns ({})", field("takes").trim(), field("gives").trim())),
                ..ContractElement::new(ElementKind::Route, field("rpc"), line)
            }),
            _ if !field("name").is_empty() && depth > 1 => {
                let repeated = if field("label") == "repeated" { "repeated" } else { "" };
                let of: String = field("of").split_whitespace().collect();
                owner.children.push(ContractElement {
                    shape: text::collapse(&format!("{repeated} {of} = {}", field("number"))),
                    required: field("label") == "required",
                    is_in_oneof: *braces > 0,
                    ..ContractElement::new(
                        if of.is_empty() { ElementKind::Value } else { ElementKind::Field },
                        field("name"),
                        line,
                    )
                });
            }
            _ => {}
        }
    }
    while open.len() > 1 {
        close(&mut open);
    }
    open.into_iter().flat_map(|(file, _)| file.children).collect()
}

fn close(open: &mut Vec<(ContractElement, usize)>) {
    if let [.., (owner, _), (closed, _)] = &mut open[..] {
        owner.children.push(std::mem::replace(closed, ContractElement::new(ElementKind::Part, "", 1)));
        open.pop();
    }
}
