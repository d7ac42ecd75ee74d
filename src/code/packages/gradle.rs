//! `build.gradle` and `build.gradle.kts`, read as text. A package goes by the name of its folder.

use super::{Manifest, Source};
use crate::source::path;
use crate::source::search::{Pattern, compile};

/// `project(":libs:core")`, `project(path: ':core')` or the accessor `projects.libs.core`.
static PROJECT: Pattern = Pattern::new(|| {
    compile(r#"project *\( *(?:path *[:=] *)?["'](?:[^"']*:)?([^"':]+)["']|projects(?:\.([A-Za-z0-9_]+))+"#)
});

pub(super) fn read(source: &Source) -> anyhow::Result<Manifest> {
    let code: Vec<&str> = source.text.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect();
    let mentions = |words: &[&str]| code.iter().any(|line| words.iter().any(|word| line.contains(word)));
    let projects = code.iter().flat_map(|line| PROJECT.captures_iter(line));
    let dependencies = projects.flat_map(|found| match found.get(1) {
        Some(name) => vec![name.as_str().to_owned()],
        None => vec![found[2].to_owned(), kebab_case(&found[2])],
    });
    Ok(Manifest {
        name: Some(if source.folder.is_empty() { ":" } else { path::file_name(source.folder) }.to_owned()),
        dependencies: dependencies.collect(),
        is_published: mentions(&["maven-publish", "maven.publish"]),
        is_deployable: mentions(&["application", "org.springframework.boot\"", "org.springframework.boot'"]),
        members: Vec::new(),
    })
}

/// An accessor spells the folder `order-core` as `orderCore`.
fn kebab_case(accessor: &str) -> String {
    accessor.chars().flat_map(|c| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase())).collect()
}
