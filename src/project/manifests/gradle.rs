//! `build.gradle` and `build.gradle.kts`, read as text. A package goes by the name of its folder.

use super::{Dependency, Manifest, ManifestFile};
use crate::source::path;
use crate::source::search::{Pattern, compile, group, matches};

/// `project(":libs:core")`, `project(path: ':core')` or the accessor `projects.libs.core`.
static PROJECT: Pattern = Pattern::new(|| {
    compile(r#"project *\( *(?:path *[:=] *)?["'](?:[^"']*:)?([^"':]+)["']|projects(?:\.([A-Za-z0-9_]+))+"#)
});

/// `implementation "group:artifact:version"` and its like.
static EXTERNAL: Pattern = Pattern::new(|| {
    compile(
        r#"(?m)^\s*(?:(?<development>test\w+|checkstyle|classpath|errorprone|developmentOnly|annotationProcessor)|api|implementation|compile|\w+Only)[ (]+["'](?<name>[\w.-]+:[\w.-]+)(?::(?<version>[^"']+))?["']"#,
    )
});

pub(super) fn read(file: &ManifestFile) -> Result<Manifest, String> {
    let folder = path::parent(file.path);
    let external = matches(&EXTERNAL, file.text).map(|(line, found)| {
        Dependency::new(&found["name"], group(&found, "version"), line, found.name("development").is_some())
    });
    let code: Vec<&str> = file.text.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect();
    let mentions = |words: &[&str]| code.iter().any(|line| words.iter().any(|word| line.contains(word)));
    let projects = code.iter().flat_map(|line| PROJECT.captures_iter(line));
    let uses = projects.flat_map(|found| match found.get(1) {
        Some(name) => vec![name.as_str().to_owned()],
        None => vec![found[2].to_owned(), kebab_case(&found[2])],
    });
    Ok(Manifest {
        name: Some(if folder.is_empty() { ":" } else { path::file_name(folder) }.to_owned()),
        uses: uses.collect(),
        dependencies: external.collect(),
        is_published: mentions(&["maven-publish", "maven.publish"]),
        is_deployable: mentions(&["application", "org.springframework.boot\"", "org.springframework.boot'"]),
        members: Vec::new(),
    })
}

/// An accessor spells the folder `order-core` as `orderCore`.
fn kebab_case(accessor: &str) -> String {
    accessor.chars().map(|c| if c.is_uppercase() { format!("-{}", c.to_lowercase()) } else { c.to_string() }).collect()
}
