//! The `package.xml` of a ROS 2 package.

use super::{Dependency, Manifest};
use crate::source::data;

/// The name of the package and all that it depends on, but for the tools that build its documentation.
pub fn read(text: &str) -> Result<Manifest, String> {
    let package = data::parse("package.xml", text)?;
    let named = package.entries().iter().filter(|(tag, _)| tag.ends_with("depend") && tag != "doc_depend");
    Ok(Manifest {
        name: package.get("name").as_str().map(str::to_owned),
        dependencies: named.map(|(_, name)| Dependency::new(name.text(), "", name.line, false)).collect(),
        ..Manifest::default()
    })
}
