//! Submodules, worktrees and clones inside the checkout.

use super::*;

/// Commits all that `folder` holds, in a repository of its own.
fn commit_in(workspace: &Workspace, folder: &str) {
    let repository = git2::Repository::init(workspace.path(folder)).unwrap();
    let mut index = repository.index().unwrap();
    index.add_all(["*"], git2::IndexAddOption::DEFAULT, None).and_then(|()| index.write()).unwrap();
    let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
    let who = git2::Signature::now("Test Author", "author@example.com").unwrap();
    let parent = repository.head().ok().map(|head| head.peel_to_commit().unwrap());
    repository.commit(Some("HEAD"), &who, &who, "Work", &tree, &Vec::from_iter(&parent)).unwrap();
}

fn stage(workspace: &Workspace, submodule: &str) {
    let repository = workspace.repository();
    let mut index = repository.index().unwrap();
    index.add_path(submodule.as_ref()).and_then(|()| index.write()).unwrap();
}

fn with_submodule(folder: &str) -> Workspace {
    let workspace = documents();
    commit_in(workspace.commit("Base").write(&format!("{folder}/latch.rst"), latch("80 ms")), folder);
    stage(&workspace, folder);
    workspace.commit("Add the submodule");
    workspace
}

#[test]
fn a_submodule_that_is_dirty_or_moved_is_named() {
    let workspace = with_submodule("docs/supplier");
    let named = |command: &str| gaps(&workspace.json(command), "docs/supplier").len();
    assert_eq!(must_update(&workspace.json(CHANGE)), ["docs/supplier/latch.rst"]);
    assert_eq!(named("diff"), 0);
    workspace.edit("docs/supplier/latch.rst", "80", "95");
    assert_eq!([named("diff"), named("diff --staged")], [1, 0]);
    assert_eq!(workspace.json("diff")["actionable"], true);
    commit_in(&workspace, "docs/supplier");
    assert_eq!([named("diff"), named("diff --staged")], [1, 0]);
    stage(&workspace, "docs/supplier");
    assert_eq!([named("diff"), named("diff --staged")], [1, 1]);
}

#[test]
fn an_absent_submodule_is_named_where_it_may_matter() {
    for (folder, expected) in [("docs/supplier", [1, 1, 1]), ("firmware", [1, 0, 1]), ("third_party/zlib", [0, 0, 0])] {
        let workspace = with_submodule(folder);
        std::fs::remove_dir_all(workspace.path(folder))
            .and_then(|()| std::fs::create_dir_all(workspace.path(folder).join("empty")))
            .unwrap();
        std::fs::create_dir(workspace.path(folder).join(".git")).unwrap();
        let named = |command: &str| gaps(&workspace.json(command), folder).len();
        let (proposed, of_code) = (named(CHANGE), {
            workspace.write("a.py", "a = 1\n");
            named("diff")
        });
        workspace.edit("docs/index.rst", "80", "60");
        assert_eq!([proposed, of_code, named("diff")], expected, "{folder}");
        workspace.write("knockon.toml", format!("projects.exclude = ['{folder}']"));
        assert_eq!(named(CHANGE), 0);
    }
}

#[test]
fn a_worktree_or_a_clone_inside_is_no_part_of_the_project() {
    let workspace = Workspace::new(&[("conf.py", CONF), ("index.rst", &door("80 ms")), ("door.h", HEADER)]);
    let repository = workspace.commit("Base").repository();
    repository.worktree("a-tree", &workspace.path("a-tree"), None).unwrap();
    workspace.write_all(&[
        ("a-clone/conf.py", CONF),
        ("a-clone/index.rst", &door("80 ms")),
        ("a-clone/door.h", HEADER),
    ]);
    commit_in(&workspace, "a-clone");
    assert_eq!(must_update(&workspace.json(CHANGE)), ["door.h"]);
    let result = workspace.edit("index.rst", "80", "60").json("diff");
    assert_eq!(column(&result["files"], "path"), ["index.rst"]);
    assert_eq!(column(&result["changed_needs"], "change"), ["modified"]);
    assert_eq!(gaps(&result, "a-"), [""; 0]);
}

#[test]
fn a_folder_of_clones_is_one_workspace() {
    let workspace = documents();
    commit_in(workspace.write("firmware/door.h", HEADER), "firmware");
    assert_eq!(must_update(&workspace.json(CHANGE)), ["firmware/door.h"]);
}
