//! ROS 2 packages, which also depend on each other through messages, launch files and plugins.

use rustc_hash::FxHashMap;

use super::read::RawEdge;
use crate::project::manifests::{Manifest, ros};
use crate::source::path;
use crate::syntax::FileRole;
use crate::syntax::language::EdgeKind;
use crate::syntax::language::resolver::FileIndex;

/// What a package's own tests use with no import that leads there.
const INTERFACES: [&str; 4] = ["msg", "srv", "action", "idl"];

/// A `package.xml` depends on those that it names and stands for the files of its package.
/// A test depends on the packages that its own package names.
pub(super) fn dependencies<'a>(files: &FileIndex<'a>, is_test: impl Fn(&str) -> bool) -> Vec<RawEdge<'a>> {
    let manifests =
        files.named("package.xml").iter().filter_map(|file| Some((*file, files.configuration(file, ros::read)?)));
    let manifests: Vec<(&str, Manifest)> = manifests.filter(|(_, manifest)| manifest.name.is_some()).collect();
    let by_name: FxHashMap<&str, &str> =
        manifests.iter().filter_map(|(file, manifest)| Some((manifest.name.as_deref()?, *file))).collect();
    let mut edges = Vec::new();
    for (file, manifest) in &manifests {
        let used = manifest.dependencies.iter().filter_map(|used| Some((*by_name.get(used.name.as_str())?, used.line)));
        edges.extend(used.clone().map(|(other, line)| (*file, other, Some((line, usize::MAX)), EdgeKind::Package)));
        let members = files.snapshot.files_under(path::parent(file)).iter().map(String::as_str);
        let interfaces: Vec<&str> =
            members.clone().filter(|member| INTERFACES.contains(&path::extension(member))).collect();
        for member in members {
            if is_test(member) {
                let needed = used.clone().map(|(other, _)| other).chain(interfaces.iter().copied());
                edges.extend(needed.map(|other| (member, other, None, EdgeKind::Package)));
            } else if !FileRole::of(member).is_test() && !FileRole::of(member).is_documentation() {
                edges.push((*file, member, None, EdgeKind::Package));
            }
        }
    }
    edges
}
