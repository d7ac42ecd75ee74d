//! A sign-off is about exactly one thing, and finds it again.

use super::untouched;
use crate::support::{Workspace, column, need, project};

const FILE: &str = ".knockon/signoffs.jsonl";
const OVERLOADS: &str = "// codelink: R\nint unlock(int door) { return drive(door); }\n\n// codelink: R\nint unlock(char *name) { return find(name); }\n";
const UNLOCK: &str =
    "# codelink: R\ndef unlock(door):\n    if door.moves:\n        door.stop(1, 2)\n        door.wait()\n";

/// A branch that has changed the need `R` from 80 to 60 ms.
pub fn door(files: &[(&str, &str)]) -> Workspace {
    let workspace = project(&[need("req", "R", "title: Door unlock time", "The door shall unlock within 80 ms.")]);
    workspace.write_all(files).commit("Start").branch("work").edit("index.rst", "80 ms", "60 ms");
    workspace
}

fn sign(workspace: &Workspace, items: &str) {
    workspace.stdout(&format!("signoff {items} --for R --reason fine"));
}

fn open(workspace: &Workspace) -> Vec<String> {
    untouched(workspace).iter().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

/// The code that a sign-off closes, whether or not the branch has edited it.
fn signed(workspace: &Workspace) -> Vec<String> {
    let result = workspace.json("change R --no-session");
    let code = result["documents"][0]["code"].as_array().unwrap().iter().filter(|item| item["signed_off"] == true);
    code.map(|item| item["item"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_overload_has_its_own_name_and_line() {
    let workspace = door(&[("door.cpp", OVERLOADS)]);
    assert_eq!(open(&workspace), ["door.cpp:unlock:1", "door.cpp:unlock:4"]);
    assert!(workspace.error("signoff door.cpp:unlock --for R --reason x").contains("door.cpp:unlock:4"));
    sign(&workspace, "door.cpp:unlock:4");
    assert_eq!(open(&workspace), ["door.cpp:unlock:1"]);
    sign(&workspace, "door.cpp:2");
    sign(workspace.write("door.cpp", format!("\n\n\n{OVERLOADS}")), "door.cpp:unlock:7");
    assert_eq!((open(&workspace).len(), workspace.read(FILE).lines().count()), (0, 2));
    let result = workspace.edit("door.cpp", "find", "seek").json("check");
    assert_eq!(
        [column(&result["lapsed"], "item"), column(&result["lapsed"], "cause")],
        [["door.cpp:unlock:7"], ["item"]]
    );
}

#[test]
fn places_that_read_the_same_are_told_apart() {
    let part = |name: &str| format!("{name}:\n  # codelink: R\n  mode: fast\n");
    let workspace = door(&[("door.yaml", &(part("front") + &part("rear")))]);
    sign(&workspace, "door.yaml:R:5");
    assert_eq!(signed(workspace.write("door.yaml", part("rear") + &part("side") + &part("front"))), ["door.yaml:R:2"]);
    let workspace = door(&[("door.cfg", &"# codelink: R\nmode = fast\n\n".repeat(2))]);
    sign(&workspace, "door.cfg:R:1");
    assert_eq!(signed(&workspace), ["door.cfg:R:1"]);
    assert!(signed(workspace.edit("door.cfg", "fast", "slow")).is_empty());
}

#[test]
fn layout_is_no_edit_but_indentation_and_strings_are() {
    let wrapped = UNLOCK.replace("(1, 2)", "(\n            1,\n            2,\n        )").replace("    ", "  ");
    let dedented = UNLOCK.replace("        door.wait", "    door.wait");
    let method = "class Door:\n    a = 1\n    # codelink: R\n    def f(self):\n        pass\n";
    for (file, before, after, holds) in [
        ("door.py", UNLOCK, wrapped.as_str(), true),
        ("door.py", UNLOCK, &dedented, false),
        ("door.py", method, "class Door:\n    a = 1\n# codelink: R\ndef f(self):\n    pass\n", false),
        (
            "door.c",
            "// codelink: R\n// Opens it.\nint f() { return g(1); }",
            "// codelink: R\n// Opens\n// it.\nint f()\n{\n  return g( 1 );\n}",
            true,
        ),
        (
            "door.c",
            "// codelink: R\nint f() { return g(\"a b\"); }",
            "// codelink: R\nint f() { return g(\"ab\"); }",
            false,
        ),
    ] {
        let workspace = door(&[(file, before)]);
        sign(&workspace, file);
        let code = &workspace.write(file, after).json("diff")["documents"][0]["code"][0];
        assert_eq!((code["signed_off"] == true, code["updated"] == true), (holds, !holds), "{after}");
    }
}

#[test]
fn a_move_keeps_it_and_a_lookalike_never_gets_it() {
    let workspace = door(&[("front/door.py", UNLOCK), ("rear/door.py", UNLOCK)]);
    sign(&workspace, "front/door.py");
    assert_eq!(signed(workspace.write("copy.py", UNLOCK)), ["front/door.py:unlock"]);
    assert!(signed(workspace.edit("front/door.py", "wait", "pause")).is_empty());
    assert!(signed(workspace.remove("copy.py").remove("front/door.py")).is_empty());
    assert!(signed(workspace.remove("rear/door.py").write("lib/rear/door.py", UNLOCK)).is_empty());
    assert_eq!(signed(workspace.write("lib/front/door.py", UNLOCK)), ["lib/front/door.py:unlock"]);
}

#[test]
fn a_place_is_signed_off_alone_and_followed() {
    let line = "door_unlock_time_ms: 80\n";
    let workspace = door(&[("a.yaml", line), ("b.yaml", line)]);
    sign(&workspace, "a.yaml:1");
    assert_eq!(open(workspace.write("a.yaml", format!("name: a\n{line}"))), ["b.yaml:1"]);
    assert_eq!(open(workspace.remove("a.yaml").write("c.yaml", line)), ["b.yaml:1"]);
}

#[test]
fn a_disagreement_in_marked_code_is_signed_off_by_its_line() {
    let workspace = door(&[(
        "door.py",
        "# codelink: R\ndef unlock(door):\n    unlock_time_ms = 80\n    door.open(unlock_time_ms)\n",
    )]);
    workspace.edit("index.rst", "60 ms", "80 ms").edit("door.py", "80", "90");
    let state = || column(&workspace.json("diff")["disagreements"], "signed_off");
    assert_eq!(state(), ["false"]);
    sign(&workspace, "door.py:3");
    assert_eq!(state(), ["true"]);
    workspace.edit("door.py", "90", "95");
    assert_eq!(state(), ["false"]);
}

#[test]
fn the_same_id_in_two_projects_is_two_items() {
    let page =
        need("req", "R_DOOR", "", "Unlock within 80 ms.") + &need("spec", "S_LATCH", "links: R_DOOR", "Open in 80 ms.");
    let workspace = Workspace::new(&[]);
    for name in ["front", "rear"] {
        workspace.write(&format!("{name}/ubproject.toml"), format!("[project]\nname = \"{name}\"\n[needs]\n"));
        workspace.write(&format!("{name}/index.rst"), &page);
    }
    workspace.commit("Start").branch("work").edit("front/index.rst", "80", "60").edit("rear/index.rst", "80", "60");
    assert_eq!(open(&workspace), ["front:S_LATCH", "rear:S_LATCH"]);
    let suspects = workspace.stdout("check");
    assert!(suspects.contains("`front:S_LATCH`") && suspects.contains("`rear:S_LATCH`"), "{suspects}");
    assert!(workspace.error("signoff S_LATCH --for R_DOOR --reason x").contains("rear:R_DOOR"));
    workspace.stdout("signoff rear:S_LATCH --for R_DOOR --reason x");
    assert_eq!(open(&workspace), ["front:S_LATCH"]);
    workspace.stdout("signoff S_LATCH --for front:R_DOOR --reason x");
    assert!(open(&workspace).is_empty());
}

#[test]
fn it_lapses_with_text_that_the_need_takes_from_elsewhere() {
    let workspace = door(&[("door.py", UNLOCK)]);
    workspace.edit("index.rst", "60 ms", "|limit|");
    sign(workspace.write("index.rst", workspace.read("index.rst") + ".. |limit| replace:: 60 ms\n"), "door.py");
    assert_eq!(signed(&workspace).len(), 1);
    assert!(signed(workspace.edit("index.rst", "60 ms", "40 ms")).is_empty());
}

/// How many sign-offs hold, and how many have lapsed.
fn standing(workspace: &Workspace) -> [usize; 2] {
    let result = workspace.json("check");
    ["sign_offs", "lapsed"].map(|key| result[key].as_array().unwrap().len())
}

// @verifies REQ_RECORDS
/// Stored sign-offs must stay valid in every later release: never regenerate the records of these fixtures.
#[test]
fn stored_lines_of_both_formats_hold() {
    for (fixture, count) in [("signoffs-1", 15), ("signoffs-1-misread", 3), ("signoffs-2", 20)] {
        let workspace = Workspace::fixture(fixture);
        assert_eq!(standing(&workspace), [count, 0], "{fixture}");
        let document = &workspace.json("change REQ_COOL")["documents"][0];
        assert!(
            ["needs", "code"].iter().flat_map(|key| column(&document[key], "signed_off")).all(|holds| holds == "true")
        );
    }
    assert_eq!(standing(Workspace::fixture("signoffs-2").edit("src/wrapped.py", "95", "96")), [19, 1]);
}

#[test]
fn a_new_line_replaces_only_that_of_its_own_item() {
    let workspace = Workspace::fixture("signoffs-1");
    let before = workspace.read(FILE);
    workspace.stdout("signoff SPEC_FLAP --for REQ_COOL --reason again");
    assert_eq!(before.lines().filter(|line| workspace.read(FILE).contains(line)).count(), 14);
    assert_eq!(standing(&workspace), [15, 0]);
}

#[test]
fn check_says_why_a_sign_off_has_lapsed() {
    let workspace = door(&[("door.py", UNLOCK)]);
    sign(&workspace, "door.py");
    let causes = |workspace: &Workspace| column(&workspace.json("check")["lapsed"], "cause");
    assert_eq!(causes(workspace.edit("index.rst", "60 ms", "50 ms")), ["target"]);
    sign(&workspace, "door.py:3");
    assert!(causes(&workspace).is_empty());
    assert_eq!(causes(workspace.remove("door.py")), ["gone", "gone"]);
}
