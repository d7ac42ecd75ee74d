//! Single files that are not what they seem, or that are no part of the project.

use super::*;

const OBJECT: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

fn pointer() -> String {
    format!("version https://git-lfs.github.com/spec/v1\noid sha256:{OBJECT}\nsize 2048\n")
}

fn export(time: &str) -> String {
    format!(
        r#"{{"versions": {{"1": {{"needs": {{"R_SYS": {{"id": "R_SYS", "type": "req", "title": "Wake", "content": "Wake within {time}."}}}}}}}}}}"#
    )
}

#[test]
fn a_pointer_is_named_once_unless_it_stands_for_a_picture() {
    let workspace = documents();
    workspace.write("docs/more.rst", ".. needimport:: system.json\n");
    for file in ["docs/system.json", "docs/page.rst", "src/door.h", "docs/door.png", "model.fbx"] {
        workspace.write(file, pointer());
    }
    let result = workspace.json(CHANGE);
    let named = ["system.json", "page.rst", "door.h", "door.png", "model.fbx"].map(|file| gaps(&result, file).len());
    assert_eq!(named, [1, 1, 1, 0, 0], "{}", result["gaps"]);
    assert_eq!(gaps(&result, "git lfs pull").len(), 3);
    assert!(workspace.error("needs --needs docs/system.json").contains("git lfs pull"));
}

#[test]
fn a_pointer_in_the_base_is_a_gap_until_its_content_is_fetched() {
    let workspace = documents();
    workspace
        .write("docs/more.rst", ".. needimport:: system.json\n")
        .write("docs/system.json", pointer())
        .commit("Base");
    let result = workspace.write("docs/system.json", export("60 ms")).json("diff");
    let named = gaps(&result, "system.json");
    assert!(named.len() == 1 && named[0].starts_with("in the base, "), "{named:?}");
    let result = workspace.write(&format!(".git/lfs/objects/01/23/{OBJECT}"), export("80 ms")).json("diff");
    assert_eq!(gaps(&result, "system.json"), [""; 0]);
    assert_eq!(column(&result["changed_needs"], "change"), ["modified"]);
}

#[test]
fn a_page_that_only_the_base_could_not_read_is_a_gap() {
    let workspace = documents();
    workspace.write("docs/v1.rst", b"\0\0\0").write("docs/v2.rst", b"\0\0\0").commit("Base");
    let result = workspace.write("docs/v1.rst", latch("80 ms")).json("diff");
    assert_eq!(gaps(&result, "in the base, docs/v1.rst").len(), 1, "{}", result["gaps"]);
    assert_eq!(gaps(&result, "docs/v2.rst").len(), 1);
}

#[test]
fn conflict_markers_are_named_and_underlines_are_not() {
    let conflict = "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> topic\n";
    let workspace = documents();
    workspace.write("docs/title.rst", "Locking\n<<<<<<<\n\nLatches\n=======\n\nSprings\n>>>>>>>\n").commit("Base");
    workspace.write("docs/latch.rst", latch("80 ms") + conflict).write("src/door.py", conflict);
    for command in [CHANGE, "diff"] {
        let result = workspace.json(command);
        let places: Vec<String> =
            gaps(&result, "conflict markers").iter().map(|gap| gap.split(": ").next().unwrap().into()).collect();
        assert_eq!(places, ["docs/latch.rst:7", "src/door.py:1"], "{command}");
    }
    workspace.remove("docs/latch.rst");
    assert_eq!(workspace.json("diff")["actionable"], true);
}

#[test]
fn a_stray_nul_hides_no_marker_and_a_source_file_with_no_text_is_named() {
    let workspace = documents();
    workspace.write("src/door.h", format!("{HEADER}#define END \"\0\"\n")).write("firmware.dat", b"\x01\0\0\0\x02");
    workspace.write("src/wide.c", HEADER.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let result = workspace.json(CHANGE);
    assert_eq!(must_update(&result), ["src/door.h"]);
    assert_eq!([gaps(&result, "src/wide.c").len(), gaps(&result, "firmware.dat").len()], [1, 0]);
}

#[test]
fn what_git_tracks_is_read_whatever_its_name_and_the_ignore_files_say() {
    let workspace = documents();
    workspace.write("gen/door.h", HEADER).write("src/kept.h.orig", HEADER).commit("Base").write(".gitignore", "gen/\n");
    for stray in
        ["gen/scratch.h", "src/a.h.orig", "src/a.h~", "src/a.h.rej", "src/.a.h.swp", "src/#a.h#", "src/a_BASE_4711.h"]
    {
        workspace.write(stray, HEADER);
    }
    workspace.write("docs/index_LOCAL_4711.rst", door("70 ms"));
    let result = workspace.json(CHANGE);
    assert_eq!(must_update(&result), ["gen/door.h", "src/kept.h.orig"]);
    assert_eq!(gaps(&result, "index_LOCAL"), [""; 0]);
    assert_eq!(column(&workspace.json("diff")["files"], "path"), [".gitignore"]);
}

#[test]
fn reports_of_this_run_and_of_earlier_ones_are_no_change() {
    let workspace = documents();
    workspace.commit("Base").edit("docs/index.rst", "80", "60").write("notes.md", "Notes\n");
    for run in [
        "diff -o old.html -o old.json -o old.md -o impact.csv",
        "diff --all -o all.md",
        "diff --format pr -o pr.md",
        "change R_DOOR -o change.md",
        "map R_DOOR -o map.md",
        "needs -o needs.md",
    ] {
        workspace.stdout(run);
    }
    workspace.write("redirected.json", "");
    let result = workspace.json("diff -o impact.csv --format csv");
    assert_eq!(column(&result["files"], "path"), ["docs/index.rst", "notes.md"]);
}
