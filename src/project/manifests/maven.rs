//! `pom.xml`. A package goes by its artifact ID, and a dependency by its group and artifact.

use super::{Dependency, Manifest, ManifestFile};
use crate::source::data::DataNode;

pub(super) fn read(file: &ManifestFile) -> Result<Manifest, String> {
    let project = file.tree()?;
    let each = |keys: &[&str], key: &'static str| {
        project.at(keys).entries().iter().map(move |(_, child)| child.get(key).text())
    };
    let profiles = project.get("profiles").entries().iter().map(|(_, profile)| profile);
    let modules = [&project].into_iter().chain(profiles).flat_map(|owner| owner.get("modules").entries());
    let mut products = each(&["build", "plugins"], "artifactId").chain([project.get("packaging").text()]);
    let mut dependencies = Vec::new();
    collect(&project, project.get("properties"), false, &mut dependencies);
    Ok(Manifest {
        name: project.get("artifactId").as_str().map(str::to_owned),
        uses: each(&["dependencies"], "artifactId").map(str::to_owned).collect(),
        dependencies,
        members: modules.map(|(_, module)| module.text().to_owned()).collect(),
        is_published: ["distributionManagement", "licenses"].iter().any(|key| !project.get(key).is_null())
            && project.at(&["properties", "maven.deploy.skip"]).text() != "true",
        is_deployable: products.any(|name| ["war", "ear", "spring-boot-maven-plugin"].contains(&name)),
    })
}

/// Adds the parent and each dependency below `node`, managed ones and those of plugins too.
fn collect(node: &DataNode, properties: &DataNode, is_in_build: bool, dependencies: &mut Vec<Dependency>) {
    for (tag, child) in node.entries() {
        match (tag.as_str(), child.get("groupId").as_str(), child.get("artifactId").as_str()) {
            ("dependency" | "parent", Some(group), Some(artifact)) => {
                let version = child.get("version").text();
                let property =
                    version.strip_prefix("${").and_then(|name| properties.get(name.trim_end_matches('}')).as_str());
                let is_development = is_in_build || child.get("scope").text() == "test";
                let name = format!("{group}:{artifact}");
                dependencies.push(Dependency::new(&name, property.unwrap_or(version), child.line, is_development));
            }
            _ => collect(child, properties, is_in_build || tag == "build", dependencies),
        }
    }
}
