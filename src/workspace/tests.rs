use std::path::Path;
use std::sync::Arc;

use super::references::{Certainty, CodeChangeKind};
use super::*;
use crate::source::git::Repository;
use crate::source::{Disk, Range, Snapshot};

fn workspace(files: &[(&str, &str)]) -> Workspace {
    Workspace::new(SourceFiles::new(Snapshot::in_memory(files)), GlobSet::empty())
}

#[test]
fn the_longer_word_is_found_with_its_line() {
    let found = workspace(&[("a.txt", "é ab\nx abc ab"), ("b.txt", "ab")]).search(["ab", "abc"], &["a.txt"]);
    let found: Vec<_> = found.iter().map(|span| (span.line(), span.text())).collect();
    assert_eq!(found, [(1, "ab"), (2, "abc"), (2, "ab")]);
}

#[test]
fn a_reference_is_resolved_or_has_only_the_name() {
    let workspace = workspace(&[
        ("door.py", "def unlock_door(): pass"),
        ("app.py", "from door import unlock_door\nunlock_door()"),
        ("far.py", "thing.unlock_door()"),
        ("own.py", "def unlock_door(): pass\nunlock_door()"),
    ]);
    let subjects =
        workspace.reference_search().subjects("door.py:unlock_door", CodeChangeKind::Rename, &mut Vec::new()).unwrap();
    let trace = workspace.references(subjects);
    let calls = trace.references.iter().filter(|found| found.span.line_text().ends_with("()"));
    let calls: Vec<_> = calls.map(|found| (found.span.path(), found.certainty())).collect();
    assert_eq!(calls, [("app.py", Some(Certainty::Resolved)), ("far.py", Some(Certainty::SameName)), ("own.py", None)]);
}

fn commit_all(root: &Path) {
    let repository = git2::Repository::init(root).unwrap();
    let mut index = repository.index().unwrap();
    index.add_all(["*"], git2::IndexAddOption::DEFAULT, None).and_then(|()| index.write()).unwrap();
    let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
    let author = git2::Signature::now("Test", "test@example.org").unwrap();
    repository.commit(Some("HEAD"), &author, &author, "base", &tree, &[]).unwrap();
}

#[test]
fn each_version_of_a_file_is_opened_and_parsed_once() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, text: &str| std::fs::write(folder.path().join(file), text).unwrap();
    write("kept.py", "import edited");
    write("edited.py", "A = 1");
    commit_all(folder.path());
    write("edited.py", "A = 2");
    let disk = Disk::open(folder.path(), false).unwrap();
    let repository = Repository::containing(disk.root()).unwrap().unwrap();
    let comparison = Comparison::of(repository, &disk, &Range::WorkingTree("HEAD".into())).unwrap();
    let branch = Branch::new(comparison, &GlobSet::empty());
    assert_eq!(branch.new.imports().edges.len(), 1);
    // Were a file opened again, these would find it gone.
    ["kept.py", "edited.py"].iter().for_each(|file| std::fs::remove_file(folder.path().join(file)).unwrap());
    assert_eq!(branch.old.imports().edges.len(), 1);
    let [kept, edited] =
        ["kept.py", "edited.py"].map(|file| branch.new.search(["edited", "A"], &[file]).remove(0).file);
    // One value stands for each version, and it keeps its outline.
    assert!(Arc::ptr_eq(&kept, &branch.old.file("kept.py").unwrap()));
    assert!(std::ptr::eq(edited.outline().unwrap(), branch.diffs[0].new.outline().unwrap()));
    assert_eq!(branch.diffs[0].old.text(), "A = 1");
}
