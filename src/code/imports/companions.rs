//! The files that a test runner finds for a test by their names: snapshots, approved results and folders of data.

use super::read::RawEdge;
use crate::source::path;
use crate::syntax::FileRole;
use crate::syntax::language::EdgeKind;
use crate::syntax::language::resolver::FileIndex;

/// From each of `tests` to its companions.
pub(super) fn dependencies<'a>(files: &FileIndex<'a>, tests: &[&'a str]) -> Vec<RawEdge<'a>> {
    let mut edges = Vec::new();
    let mut add = |test: &'a str, file| {
        let is_inline = !FileRole::of(test).is_test();
        edges.push((test, file, None, if is_inline { EdgeKind::Fixture } else { EdgeKind::Resource }));
    };
    for test in tests {
        let (folder, name, stem) = (path::parent(test), path::file_name(test), path::stem(test));
        // In turn: Jest and Vitest, syrupy twice, Playwright, go-snaps, ApprovalTests, pytest-datadir and pytest-regressions.
        let starts = [
            format!("__snapshots__/{name}."),
            format!("__snapshots__/{stem}.ambr"),
            format!("__snapshots__/{stem}/"),
            format!("{name}-snapshots/"),
            format!("__snapshots__/{stem}.snap"),
            format!("{stem}."),
            format!("{stem}/"),
        ];
        for start in starts.map(|start| if folder.is_empty() { start } else { format!("{folder}/{start}") }) {
            let rest = &files.own[files.own.partition_point(|file| **file < *start)..];
            let found = rest.iter().take_while(|file| file.starts_with(&start));
            found
                .filter(|file| FileRole::of(test).is_test() && !FileRole::of(file).is_source_code())
                .for_each(|file| add(test, *file));
        }
    }
    for snapshot in files
        .own
        .iter()
        .filter(|file| path::extension(file) == "snap" && path::file_name(path::parent(file)) != "__snapshots__")
    {
        insta_source(files, snapshot).into_iter().for_each(|test| add(test, snapshot));
    }
    edges
}

/// The file that an insta snapshot names in its header, from the root of its Cargo workspace.
fn insta_source<'a>(files: &FileIndex<'a>, snapshot: &str) -> Option<&'a str> {
    let text = files.snapshot.text(snapshot).ok()?;
    let source = text.lines().take(5).find_map(|line| line.strip_prefix("source: "))?;
    path::ancestors(path::parent(snapshot)).find_map(|folder| files.at(folder, source.trim_matches('"')))
}
