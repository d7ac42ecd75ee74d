//! Tests that a class inherits, which runners report under its name and not under the one that defines them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::TestLink;
use crate::code::SourceFiles;
use crate::code::imports::ImportGraph;
use crate::source::search::has_word;
use crate::source::text;
use crate::syntax::SourceFile;
use crate::syntax::outline::Symbol;

/// The file of a class, and its qualified name.
type TestClass = (String, String);

/// Fills in [`TestLink::inherited`].
pub fn add_heirs(links: &mut [TestLink], files: &SourceFiles, graph: &ImportGraph) {
    let mut subclasses: FxHashMap<TestClass, Vec<TestClass>> = FxHashMap::default();
    for link in links.iter_mut().filter(|link| link.marker.file.ends_with(".py") || link.marker.file.ends_with(".java"))
    {
        for (class, method) in link.names.iter().filter_map(|name| name.rsplit_once('.')) {
            let (mut pending, mut seen) =
                (vec![(link.marker.file.to_string(), class.to_owned())], FxHashSet::default());
            while let Some(base) = pending.pop() {
                for heir in subclasses.entry(base).or_insert_with_key(|base| subclasses_of(base, files, graph)).iter() {
                    let name = format!("{}.{method}", heir.1);
                    let overrides =
                        files.file_or_empty(&heir.0).symbols().iter().any(|symbol| symbol.qualified_name == name);
                    if !overrides && seen.insert(heir.clone()) {
                        link.inherited.push((heir.0.clone(), name));
                        pending.push(heir.clone());
                    }
                }
            }
        }
    }
}

fn subclasses_of((file, class): &TestClass, files: &SourceFiles, graph: &ImportGraph) -> Vec<TestClass> {
    let name = class.rsplit('.').next().unwrap_or(class);
    let mut found = Vec::new();
    for user in text::sorted(graph.dependents([file.as_str()]).into_keys()) {
        let source = files.file_or_empty(user);
        if has_word(source.text(), name) {
            let local = source.imports().iter().find_map(|import| import.alias(name)).unwrap_or(name);
            let heirs = source
                .symbols()
                .iter()
                .filter(|symbol| symbol.kind.is_type() && has_word(bases(&source, symbol), local));
            found.extend(heirs.map(|heir| (user.to_owned(), heir.qualified_name.clone())));
        }
    }
    found
}

/// What stands between the name of a class and its body.
fn bases<'f>(file: &'f SourceFile, class: &Symbol) -> &'f str {
    let code =
        file.without_comments_or_strings().get(file.line_bytes(class.line).start..class.bytes.end).unwrap_or_default();
    code.split_once(&class.name).and_then(|(_, rest)| rest.split([':', '{']).next()).unwrap_or_default()
}
