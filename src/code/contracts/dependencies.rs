//! The third-party packages that a manifest asks for or a lock file pins.

use super::data::Node;
use super::{data, group, matches};
use crate::source::path;
use crate::source::search::{Pattern, compile};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub name: String,
    /// As written: a version, a range or nothing.
    pub version: String,
    pub line: u32,
    /// Only builds, linters or tests need it.
    pub is_development: bool,
    /// A tool chose it, and no person.
    pub is_locked: bool,
}

impl Dependency {
    fn new(name: &str, version: &str, line: u32, is_development: bool) -> Self {
        Self { name: name.to_owned(), version: version.trim().to_owned(), line, is_development, is_locked: false }
    }

    /// The name as registries compare it: `Foo_Bar` is `foo-bar`.
    pub fn key(&self) -> String {
        self.name.to_lowercase().replace('_', "-")
    }
}

pub fn is_lock_file(file: &str) -> bool {
    matches!(
        path::file_name(file),
        "Cargo.lock" | "uv.lock" | "poetry.lock" | "package-lock.json" | "yarn.lock" | "pnpm-lock.yaml"
    )
}

/// Nothing for a file that is neither a manifest nor a lock file. The error says why one could not be read.
pub fn read(file: &str, text: &str) -> Result<Vec<Dependency>, String> {
    static GO: Pattern = Pattern::new(|| {
        compile(r"(?m)^(?:require)?[ \t]+(?<name>[\w.~/-]+)[ \t]+(?<version>v\d\S*)[ \t]*(?<locked>// indirect)?$")
    });
    static GRADLE: Pattern = Pattern::new(|| {
        compile(
            r#"(?m)^\s*(?:(?<development>test\w+|checkstyle|classpath|errorprone|developmentOnly|annotationProcessor)|api|implementation|compile|\w+Only)[ (]+["'](?<name>[\w.-]+:[\w.-]+)(?::(?<version>[^"']+))?["']"#,
        )
    });
    static CARGO_LOCK: Pattern = Pattern::new(|| compile(r#"(?m)^name = "(?<name>.+)"\nversion = "(?<version>.+)""#));
    static NPM_LOCK: Pattern = Pattern::new(|| {
        compile(
            r#"(?m)(?:node_modules/|^"?)(?<name>(?:@[\w.-]+/)?[\w.-]+)(?:": \{|@.*:)\s+"?version"?:? "?(?<version>[^"\s]+)"#,
        )
    });
    static PNPM_LOCK: Pattern =
        Pattern::new(|| compile(r"(?m)^  '?/?(?<name>(?:@[\w.-]+/)?[\w.-]+)@(?<version>\d[\w.+-]*)"));
    let name = path::file_name(file);
    let mut dependencies = match name {
        "Cargo.toml" => cargo(&data::parse(file, text)?),
        "package.json" => tables(
            &data::parse(file, text)?,
            &["dependencies", "peerDependencies", "optionalDependencies", "devDependencies"],
        ),
        "pyproject.toml" => python_project(&data::parse(file, text)?),
        "go.mod" => by_pattern(&GO, text),
        "pom.xml" => maven(text),
        "build.gradle" | "build.gradle.kts" => by_pattern(&GRADLE, text),
        "Cargo.lock" | "uv.lock" | "poetry.lock" => by_pattern(&CARGO_LOCK, text),
        "package-lock.json" | "yarn.lock" => by_pattern(&NPM_LOCK, text),
        "pnpm-lock.yaml" => by_pattern(&PNPM_LOCK, text),
        _ if is_requirements(file) => {
            let is_development = is_tooling(file);
            text.lines().zip(1..).filter_map(|(text, line)| requirement(text, line, is_development)).collect()
        }
        _ => Vec::new(),
    };
    // pip-compile says of each pin what asked for it.
    if is_lock_file(file) || is_requirements(file) && is_tooling(file) && text.contains("# via") {
        dependencies.iter_mut().for_each(|dependency| dependency.is_locked = true);
    }
    Ok(dependencies)
}

fn is_tooling(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.any(|word| {
        matches!(
            word,
            "dev" | "development" | "test" | "tests" | "testing" | "doc" | "docs" | "lint" | "typing" | "build" | "ci"
        )
    })
}

pub fn is_requirements(file: &str) -> bool {
    matches!(path::extension(file), "txt" | "in")
        && (path::stem(file).contains("requirements") || path::file_name(path::parent(file)) == "requirements")
}

fn by_pattern(pattern: &Pattern, text: &str) -> Vec<Dependency> {
    let dependency = |(line, found): (u32, regex::Captures)| {
        let dependency =
            Dependency::new(&found["name"], group(&found, "version"), line, found.name("development").is_some());
        Dependency { is_locked: found.name("locked").is_some(), ..dependency }
    };
    matches(pattern, text).map(dependency).collect()
}

/// Tables of `name = version` or `name = { version = ... }`, without the packages of the same repository.
fn tables(owner: &Node, names: &[&str]) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    for table in names {
        for (name, node) in owner.get(table).entries() {
            let version = [node, node.get("version"), node.get("tag"), node.get("rev")].map(Node::text).concat();
            let is_local = ["path", "workspace"].iter().any(|key| !node.get(key).is_null())
                || ["workspace:", "file:", "link:"].iter().any(|scheme| version.starts_with(scheme));
            if !is_local && name != "python" {
                dependencies.push(Dependency::new(name, &version, node.line, table.starts_with("dev")));
            }
        }
    }
    dependencies
}

fn cargo(manifest: &Node) -> Vec<Dependency> {
    let targets = manifest.get("target").entries().iter().map(|(_, target)| target);
    let owners = [manifest, manifest.get("workspace")].into_iter().chain(targets);
    owners.flat_map(|owner| tables(owner, &["dependencies", "build-dependencies", "dev-dependencies"])).collect()
}

fn python_project(manifest: &Node) -> Vec<Dependency> {
    let (project, poetry) = (manifest.get("project"), manifest.get("tool").get("poetry"));

    let extras = project.get("optional-dependencies").entries().iter().map(|(name, list)| (list, is_tooling(name)));
    let groups = manifest.get("dependency-groups").entries().iter().map(|(_, list)| (list, true));
    let lists = [(project.get("dependencies"), false)].into_iter().chain(extras).chain(groups);
    let listed = lists.flat_map(|(list, is_development)| {
        list.items().iter().filter_map(move |item| requirement(item.text(), item.line, is_development))
    });
    let poetry_groups = poetry.get("group").entries().iter().flat_map(|(_, group)| tables(group, &["dependencies"]));
    listed
        .chain(tables(poetry, &["dependencies", "dev-dependencies"]))
        .chain(poetry_groups.map(|dependency| Dependency { is_development: true, ..dependency }))
        .collect()
}

/// One requirement in the notation of PEP 508.
fn requirement(text: &str, line: u32, is_development: bool) -> Option<Dependency> {
    static REQUIREMENT: Pattern =
        Pattern::new(|| compile(r"^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[=<>~!@(][^;#\\]*)?)(?:[;#\\]|$)"));
    let (_, [name, version]) = REQUIREMENT.captures(text)?.extract();
    Some(Dependency::new(name, version.trim_start_matches("=="), line, is_development))
}

fn maven(pom: &str) -> Vec<Dependency> {
    static DEPENDENCY: Pattern =
        Pattern::new(|| compile(r"(?s)<!--.*?-->|<(?:dependency|parent)>(.*?)</(?:dependency|parent)>"));
    fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
        Some(xml.split_once(&format!("<{name}>"))?.1.split('<').next()?.trim())
    }
    let build = pom.find("<build>").unwrap_or(0)..pom.find("</build>").unwrap_or(0);
    let is_in_plugin = |offset| build.contains(&offset);
    let dependency = |(line, found): (u32, regex::Captures)| {
        let xml = found.get(1)?.as_str();
        let name = format!("{}:{}", element(xml, "groupId")?, element(xml, "artifactId")?);
        let version = element(xml, "version").unwrap_or_default();
        let property = version.strip_prefix("${").and_then(|name| element(pom, name.trim_end_matches('}')));
        Some(Dependency::new(
            &name,
            property.unwrap_or(version),
            line,
            is_in_plugin(found.get_match().start()) || element(xml, "scope") == Some("test"),
        ))
    };
    matches(&DEPENDENCY, pom).filter_map(dependency).collect()
}
