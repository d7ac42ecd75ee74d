//! `pyproject.toml` (PEP 621, Poetry, uv workspaces) and lists of requirements.
//!
//! `setup.py` is a program and is never run, so it is read as text, and `setup.cfg` with it.

use super::{Dependency, Manifest, ManifestFile, members, third_parties};
use crate::source::path;
use crate::source::search::{Pattern, compile, lists};

/// PyPI refuses a package with a classifier that starts like this.
const PRIVATE: &str = "Private ::";

pub(super) fn read(file: &ManifestFile) -> Result<Manifest, String> {
    let root = file.tree()?;
    let (project, poetry) = (root.get("project"), root.at(&["tool", "poetry"]));
    let extras = project.get("optional-dependencies").entries().iter().map(|(name, list)| (list, is_tooling(name)));
    let groups = root.get("dependency-groups").entries().iter().map(|(_, list)| (list, true));
    let mut dependencies = Vec::new();
    for (list, is_development) in [(project.get("dependencies"), false)].into_iter().chain(extras).chain(groups) {
        dependencies.extend(list.items().iter().filter_map(|item| requirement(item.text(), item.line, is_development)));
    }
    dependencies.extend(third_parties(poetry, &["dependencies", "dev-dependencies"]));
    let mut uses: Vec<String> = dependencies.iter().map(|dependency| dependency.name.clone()).collect();
    uses.extend(poetry.get("dependencies").entries().iter().map(|(name, _)| name.clone()));
    for (_, group) in poetry.get("group").entries() {
        let tools = third_parties(group, &["dependencies"]).into_iter();
        dependencies.extend(tools.map(|tool| Dependency { is_development: true, ..tool }));
        uses.extend(group.get("dependencies").entries().iter().map(|(name, _)| name.clone()));
    }
    let package = if project.get("name").is_null() { poetry } else { project };
    let describes_itself = ["classifiers", "urls", "license"].iter().any(|key| !package.get(key).is_null());
    Ok(Manifest {
        name: package.get("name").as_str().map(str::to_owned),
        uses,
        dependencies,
        members: members(root.at(&["tool", "uv", "workspace"])),
        is_published: describes_itself && !file.text.contains(PRIVATE) && poetry.get("package-mode").text() != "false",
        is_deployable: !package.get("scripts").is_null(),
    })
}

pub(super) fn read_setup(file: &ManifestFile) -> Result<Manifest, String> {
    static NAME: Pattern = Pattern::new(|| compile(r#"(?m)(?:^|[ (,])name *= *["']?([A-Za-z0-9._-]+)(?:["']| *$)"#));
    /// A list in brackets, or the indented lines that follow.
    static REQUIRES: Pattern =
        Pattern::new(|| compile(r"install_requires *= *(\[(?:[^\[\]]|\[[^\]]*\])*\]|.*(?:\n[ \t]+.*)*)"));
    let text = file.text;
    let declaration = ["setup(", "[metadata]"].iter().find_map(|start| Some(text.split_once(start)?.1));
    let list = REQUIRES.captures(text).and_then(|found| found.get(1)).map_or("", |list| list.as_str());
    let items = list.split([',', '\n', '"', '\'']).filter_map(|item| requirement(item, 0, false));
    Ok(Manifest {
        name: declaration.and_then(|rest| NAME.captures(rest)).map(|found| found[1].to_owned()),
        uses: items.map(|item| item.name).collect(),
        is_published: text.contains("classifiers") && !text.contains(PRIVATE),
        is_deployable: text.contains("console_scripts"),
        ..Manifest::default()
    })
}

/// Whether `file` is a list of requirements for pip.
pub fn is_requirements(file: &str) -> bool {
    matches!(path::extension(file), "txt" | "in")
        && (path::stem(file).contains("requirements") || path::file_name(path::parent(file)) == "requirements")
}

pub(super) fn read_requirements(file: &ManifestFile) -> Result<Manifest, String> {
    let is_development = is_tooling(file.path);
    // pip-compile says of each pin what asked for it.
    let is_locked = file.text.contains("# via");
    let listed = file.text.lines().zip(1..).filter_map(|(text, line)| requirement(text, line, is_development));
    Ok(Manifest { dependencies: listed.map(|item| Dependency { is_locked, ..item }).collect(), ..Manifest::default() })
}

/// One requirement in the notation of PEP 508.
fn requirement(text: &str, line: u32, is_development: bool) -> Option<Dependency> {
    static REQUIREMENT: Pattern =
        Pattern::new(|| compile(r"^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[=<>~!@(][^;#\\]*)?)(?:[;#\\]|$)"));
    let (_, [name, version]) = REQUIREMENT.captures(text)?.extract();
    Some(Dependency::new(name, version.trim_start_matches("=="), line, is_development))
}

/// Whether the name of a file or group says that only developers need what it lists.
fn is_tooling(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.any(|word| lists("dev development test tests testing doc docs lint typing build ci", word))
}

/// The module that a distribution installs, given its [key](Dependency::key).
pub(super) fn module_name(key: &str) -> String {
    match key {
        "pyyaml" => "yaml",
        "pillow" => "PIL",
        "beautifulsoup4" => "bs4",
        "scikit-learn" => "sklearn",
        "pyjwt" => "jwt",
        "opencv-python" => "cv2",
        _ => key.trim_start_matches("python-").trim_end_matches("-binary"),
    }
    .replace('-', "_")
}
