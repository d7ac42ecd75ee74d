//! `pyproject.toml` (PEP 621, Poetry, uv workspaces), and `setup.cfg` and `setup.py` read as text.

use serde_json::Value;

use super::{Manifest, Source, entries, members, strings};
use crate::source::search::{Pattern, compile};

/// PyPI refuses a package with a classifier that starts like this.
const PRIVATE: &str = "Private ::";

pub(super) fn read(source: &Source) -> anyhow::Result<Manifest> {
    let file: Value = toml::from_str(source.text)?;
    let poetry = &file["tool"]["poetry"];
    let project = if file["project"]["name"].is_string() { &file["project"] } else { poetry };
    let groups = entries(&project["optional-dependencies"]).chain(entries(&file["dependency-groups"]));
    let requirements = groups.map(|(_, list)| list).chain([&project["dependencies"]]).flat_map(strings);
    let poetry_groups = entries(&poetry["group"]).map(|(_, group)| group).chain([poetry]);
    let poetry_names = poetry_groups.flat_map(|group| entries(&group["dependencies"])).map(|(name, _)| name.clone());
    let describes_itself = ["classifiers", "urls", "license"].iter().any(|key| !project[key].is_null());
    Ok(Manifest {
        name: project["name"].as_str().map(str::to_owned),
        dependencies: requirements.map(|requirement| leading_name(&requirement)).chain(poetry_names).collect(),
        members: members(&file["tool"]["uv"]["workspace"]),
        is_published: describes_itself && !source.text.contains(PRIVATE) && poetry["package-mode"] != false,
        is_deployable: !project["scripts"].is_null(),
    })
}

static NAME: Pattern = Pattern::new(|| compile(r#"(?m)(?:^|[ (,])name *= *["']?([A-Za-z0-9._-]+)(?:["']| *$)"#));
/// A list in brackets, or the indented lines that follow.
static REQUIRES: Pattern =
    Pattern::new(|| compile(r"install_requires *= *(\[(?:[^\[\]]|\[[^\]]*\])*\]|.*(?:\n[ \t]+.*)*)"));

pub(super) fn read_setup(source: &Source) -> anyhow::Result<Manifest> {
    let text = source.text;
    let declaration = ["setup(", "[metadata]"].iter().find_map(|start| Some(text.split_once(start)?.1));
    let requirements = REQUIRES.captures(text).and_then(|found| found.get(1)).map_or("", |list| list.as_str());
    Ok(Manifest {
        name: declaration.and_then(|rest| NAME.captures(rest)).map(|found| found[1].to_owned()),
        dependencies: requirements.split([',', '\n']).map(leading_name).collect(),
        is_published: text.contains("classifiers") && !text.contains(PRIVATE),
        is_deployable: text.contains("console_scripts"),
        members: Vec::new(),
    })
}

/// `core` of `core[extra]>=1`.
fn leading_name(requirement: &str) -> String {
    let start = requirement.trim_start_matches([' ', '\t', '[', '"', '\'']);
    start.chars().take_while(|c| c.is_ascii_alphanumeric() || "._-".contains(*c)).collect()
}
