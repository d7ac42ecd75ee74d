//! `go.mod` and `go.work`.

use super::{Manifest, Source};

pub(super) fn read(source: &Source) -> anyhow::Result<Manifest> {
    let name = arguments(source.text, "module").into_iter().next();
    let is_deployable = source.has("main.go") || source.has("cmd");
    let is_hosted = name.as_deref().and_then(|name| name.split_once('/')).is_some_and(|(host, _)| host.contains('.'));
    Ok(Manifest {
        name,
        dependencies: arguments(source.text, "require"),
        // Go has no act of publishing: a hosted library with a licence is there for anyone to import.
        is_published: is_hosted && !is_deployable && (source.has("LICENSE") || source.snapshot.contains("LICENSE")),
        is_deployable,
        members: Vec::new(),
    })
}

pub(super) fn read_workspace(source: &Source) -> anyhow::Result<Manifest> {
    Ok(Manifest { members: arguments(source.text, "use"), ..Manifest::default() })
}

/// The first word after each `directive`, and of each line in a `directive ( ... )` block.
fn arguments(text: &str, directive: &str) -> Vec<String> {
    let (mut found, mut in_block) = (Vec::new(), false);
    for line in text.lines() {
        let line = line.split("//").next().unwrap_or_default().replace('(', " ( ");
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [")", ..] => in_block = false,
            [word, "(", ..] => in_block = word == directive,
            [word, argument, ..] if word == directive => found.push(argument.trim_matches('"').to_owned()),
            [argument, ..] if in_block => found.push(argument.trim_matches('"').to_owned()),
            _ => {}
        }
    }
    found
}
