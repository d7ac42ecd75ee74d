//! Each side of a diff has its own symbolic links.

use super::*;

fn link(workspace: &Workspace, link: &str, target: &str) {
    let _ = std::fs::remove_file(workspace.path(link));
    std::os::unix::fs::symlink(target, workspace.path(link)).unwrap();
}

fn changes(workspace: &Workspace, command: &str) -> Vec<String> {
    let needs = &workspace.json(command)["changed_needs"];
    column(needs, "id").iter().zip(column(needs, "change")).map(|(id, change)| format!("{id} {change}")).collect()
}

#[test]
fn a_retargeted_link_to_a_page_or_a_folder_changes_its_needs() {
    for (name, end) in [("docs/latch.rst", "/latch.rst"), ("docs/variant", "")] {
        let workspace = documents();
        workspace.write("a/latch.rst", latch("80 ms")).write("b/latch.rst", latch("95 ms"));
        link(&workspace, name, &format!("../a{end}"));
        assert_eq!(changes(workspace.commit("Base"), "diff"), [""; 0]);
        link(&workspace, name, &format!("../b{end}"));
        assert_eq!(changes(&workspace, "diff"), ["S_LATCH modified"], "{name}");
        assert_eq!(gaps(&workspace.json("diff"), "symbolic link"), [""; 0]);
        assert_eq!(changes(&workspace, "diff --staged"), [""; 0]);
        workspace.commit("Retarget").remove(name);
        assert_eq!(changes(&workspace, "diff HEAD~..HEAD"), ["S_LATCH modified"], "{name}");
        assert_eq!(changes(&workspace, "diff"), ["S_LATCH removed"], "{name}");
    }
}

#[test]
fn a_page_behind_a_link_can_be_added_and_removed() {
    let workspace = documents();
    workspace.write("shared/latch.rst", latch("80 ms")).write("shared/other.rst", "Other\n").commit("Base");
    link(&workspace, "docs/shared", "../shared");
    assert_eq!(changes(&workspace, "diff"), ["S_LATCH added"]);
    assert_eq!(changes(workspace.commit("Link").remove("shared/latch.rst"), "diff"), ["S_LATCH removed"]);
}

#[test]
fn a_patch_edits_the_file_behind_a_link_once() {
    let workspace = documents();
    link(workspace.write("shared/latch.rst", latch("80 ms")), "docs/shared", "../shared");
    assert_eq!(must_update(&workspace.json(CHANGE)), ["docs/shared/latch.rst"]);
    let patch = workspace.stdout(&format!("{CHANGE} --format patch"));
    assert!(patch.contains("+++ b/shared/latch.rst") && !patch.contains("docs/shared"), "{patch}");
}

#[test]
fn any_other_retargeted_link_is_named() {
    let workspace = documents();
    link(workspace.write("src/a.h", HEADER).write("src/b.h", ""), "src/board.h", "a.h");
    link(workspace.commit("Base"), "src/board.h", "b.h");
    let result = workspace.json("diff");
    assert_eq!(gaps(&result, "src/board.h: the symbolic link now leads to b.h, not a.h").len(), 1);
    assert_eq!(result["actionable"], true);
}
