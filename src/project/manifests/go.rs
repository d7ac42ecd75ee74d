//! `go.mod` and `go.work`, which are lists of directives.

use super::{Dependency, Manifest, ManifestFile};

pub(super) fn read(file: &ManifestFile) -> Result<Manifest, String> {
    let name = module_path(file.text);
    let is_deployable = file.has("main.go") || file.has("cmd");
    let is_hosted = name.as_deref().and_then(|name| name.split_once('/')).is_some_and(|(host, _)| host.contains('.'));
    let dependencies = entries(file.text, "require");
    Ok(Manifest {
        name,
        uses: dependencies.iter().map(|required| required.name.clone()).collect(),
        dependencies,
        // Go has no act of publishing: a hosted library with a licence is there for anyone to import.
        is_published: is_hosted && !is_deployable && (file.has("LICENSE") || file.snapshot.contains("LICENSE")),
        is_deployable,
        members: Vec::new(),
    })
}

pub(super) fn read_workspace(file: &ManifestFile) -> Result<Manifest, String> {
    Ok(Manifest {
        members: entries(file.text, "use").into_iter().map(|used| used.name).collect(),
        ..Manifest::default()
    })
}

/// The path under which other code imports the module of a `go.mod`.
pub fn module_path(text: &str) -> Option<String> {
    entries(text, "module").into_iter().next().map(|module| module.name)
}

/// The name and any version after each `directive`, and on each line of a `directive ( ... )` block.
fn entries(text: &str, directive: &str) -> Vec<Dependency> {
    let (mut found, mut in_block) = (Vec::new(), false);
    for (written, line) in text.lines().zip(1..) {
        let (code, comment) = written.split_once("//").unwrap_or((written, ""));
        let mut add = |name: &str, rest: &[&str]| {
            let entry = Dependency::new(name.trim_matches('"'), rest.first().unwrap_or(&""), line, false);
            found.push(Dependency { is_locked: comment.trim() == "indirect", ..entry });
        };
        match code.replace('(', " ( ").split_whitespace().collect::<Vec<_>>()[..] {
            [")", ..] => in_block = false,
            [word, "(", ..] => in_block = word == directive,
            [word, name, ref rest @ ..] if word == directive => add(name, rest),
            [name, ref rest @ ..] if in_block => add(name, rest),
            _ => {}
        }
    }
    found
}
