//! ROS 2 packages, which also depend on each other through messages, launch files and plugins.

use quick_xml::Reader;
use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use super::read::Dependency;
use super::{EdgeKind, Files};
use crate::code::paths;
use crate::source::path;
use crate::syntax::lexer::LineCounter;

/// What a package's own tests use with no import that leads there.
const INTERFACES: [&str; 4] = ["msg", "srv", "action", "idl"];

#[derive(Default)]
struct Manifest {
    name: String,
    /// Each with its line.
    dependencies: Vec<(String, u32)>,
}

/// A `package.xml` depends on those that it names and stands for the files of its package.
/// A test depends on the packages that its own package names.
pub(super) fn dependencies<'a>(files: &Files<'a>, is_test: impl Fn(&str) -> bool) -> Vec<Dependency<'a>> {
    let manifests =
        files.named("package.xml").iter().filter_map(|file| Some((*file, files.configuration(file, parse)?)));
    let manifests: Vec<(&str, Manifest)> = manifests.filter(|(_, manifest)| !manifest.name.is_empty()).collect();
    let by_name: FxHashMap<&str, &str> =
        manifests.iter().map(|(file, manifest)| (manifest.name.as_str(), *file)).collect();
    let mut edges = Vec::new();
    for (file, manifest) in &manifests {
        let used = manifest.dependencies.iter().filter_map(|(name, line)| Some((*by_name.get(name.as_str())?, *line)));
        edges.extend(used.clone().map(|(other, line)| (*file, other, Some(line), EdgeKind::Package)));
        let members = files.snapshot.files_under(path::parent(file)).iter().map(String::as_str);
        let interfaces: Vec<&str> =
            members.clone().filter(|member| INTERFACES.contains(&path::extension(member))).collect();
        for member in members {
            if is_test(member) {
                let needed = used.clone().map(|(other, _)| other).chain(interfaces.iter().copied());
                edges.extend(needed.map(|other| (member, other, None, EdgeKind::Package)));
            } else if !paths::is_test(member) && !paths::is_documentation(member) {
                edges.push((*file, member, None, EdgeKind::Package));
            }
        }
    }
    edges
}

fn parse(text: &str) -> anyhow::Result<Manifest> {
    let (mut reader, mut lines) = (Reader::from_str(text), LineCounter::new(text));
    let (mut manifest, mut open) = (Manifest::default(), Vec::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) => open.push(tag.local_name().as_ref().to_owned()),
            Event::End(_) => drop(open.pop()),
            Event::Text(content) => match &open[..] {
                [_, tag] if tag == "name" => manifest.name = content.trim().to_owned(),
                [_, tag] if tag.ends_with("depend") && tag != "doc_depend" => {
                    let line = lines.line_at((reader.buffer_position() as usize).min(text.len()));
                    manifest.dependencies.push((content.trim().to_owned(), line));
                }
                _ => {}
            },
            Event::Eof => break,
            _ => {}
        }
    }
    anyhow::ensure!(open.is_empty(), "it ends inside an element");
    Ok(manifest)
}
