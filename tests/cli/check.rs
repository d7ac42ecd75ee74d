//! `knockon check`: suspect links, faults, coverage and the evidence pack.

use serde_json::{Value, json};

use crate::diff::revisions::git;
use crate::support::{NOW, Workspace, column, need, project};

const CODE: &str =
    "// codelink: DOOR\nint unlock(void) { return 1; }\n\n// codelink: LAMP\nint glow(void) { return 2; }\n";

fn door() -> Workspace {
    let workspace = project(&[
        need("req", "DOOR", "", "The door shall unlock within 80 ms."),
        need("req", "LAMP", "", "It shines."),
    ]);
    let below = [
        need("spec", "COIL", "links: DOOR", "A spring holds the bolt."),
        need("test", "TIMER", "tests: DOOR", "Check that the door unlocks within 80 ms."),
    ];
    workspace.write("below.rst", below.concat()).write("door.c", CODE).commit("Start");
    workspace
}

fn tightened() -> Workspace {
    let workspace = door();
    workspace.edit("index.rst", "80 ms", "60 ms").commit("Tighten");
    workspace
}

fn suspects_of(result: &Value) -> Vec<String> {
    let mut ids = column(&result["suspects"], "id");
    ids.sort();
    ids
}

fn suspects(workspace: &Workspace) -> Vec<String> {
    suspects_of(&workspace.json("check"))
}

const ALL: [&str; 3] = ["COIL", "TIMER", "door.c:unlock"];

#[test]
fn what_depends_on_an_edited_need_is_suspect_until_it_is_edited_too() {
    assert!(suspects(&door()).is_empty());
    let workspace = tightened();
    let result = workspace.json("check");
    let first = &result["suspects"][0];
    assert_eq!(
        [&first["id"], &first["target"], &first["rule"], &first["commit"]],
        [&json!("TIMER"), &json!("DOOR"), &json!("old-value"), &result["commit"]]
    );
    assert_eq!(first["edits"][0]["word_diff"], "The door shall unlock within [-80-] {+60+} ms.");
    assert_eq!(
        (suspects_of(&result), workspace.run("check --fail-on must-update").code),
        (ALL.map(String::from).into(), 1)
    );
    workspace.edit("below.rst", "80 ms", "60 ms").edit("door.c", "return 2", "return 3").commit("Follow");
    assert_eq!(suspects(&workspace), ["COIL", "door.c:unlock"]);
    assert_eq!(["must-update", "review"].map(|what| workspace.run(&format!("check --fail-on {what}")).code), [0, 1]);
    assert_eq!(suspects(workspace.edit("door.c", "return 1", "return 4")), ["COIL"], "an uncommitted edit counts");
    workspace.stdout("signoff COIL --for DOOR --reason fine");
    assert!(suspects(&workspace).is_empty());
    assert_eq!(suspects(workspace.commit("Done").edit("index.rst", "60 ms", "40 ms")), ALL);
}

#[test]
fn moves_renames_wrapping_and_ignored_fields_are_no_edits() {
    let rearrange = |workspace: &Workspace| {
        workspace
            .edit("index.rst", "shall unlock", "shall\n   unlock")
            .edit("below.rst", ":id: COIL", ":id: COIL\n   :status: done")
            .commit("Wrap");
        workspace.write("src/latch.c", CODE.replace("{ return 1; }", "{\n    return 1;\n}")).remove("door.c");
        workspace
            .write("parts/all.rst", workspace.read("index.rst") + &workspace.read("below.rst"))
            .remove("index.rst")
            .remove("below.rst")
            .commit("Move");
        for file in ["parts/all.rst", "src/latch.c"] {
            workspace.write(file, workspace.read(file).replace("DOOR", "GATE").replace("COIL", "BOLT"));
        }
        suspects(workspace.commit("Rename"))
    };
    assert!(rearrange(&door()).is_empty());
    assert_eq!(rearrange(&tightened()), ["BOLT", "TIMER", "src/latch.c:unlock"]);
}

#[test]
fn an_edit_that_is_undone_or_only_adds_a_link_makes_no_suspect() {
    assert!(suspects(tightened().edit("index.rst", "60 ms", "80 ms").commit("Undo")).is_empty());
    assert!(suspects(door().edit("index.rst", ":id: DOOR", ":id: DOOR\n   :links: LAMP").commit("Link")).is_empty());
}

#[test]
fn edits_of_one_merge_were_made_together() {
    let workspace = door();
    workspace
        .branch("topic")
        .edit("below.rst", "spring", "magnet")
        .commit("First")
        .edit("index.rst", "unlock", "open")
        .commit("Second");
    assert_eq!(suspects(&workspace), ALL);
    assert!(
        git(&workspace, "checkout -q main")
            && git(&workspace, "-c user.name=A -c user.email=a@example.com merge -q --no-ff -m Merge topic")
    );
    assert_eq!(suspects(&workspace), ["TIMER", "door.c:unlock"]);
    assert!(git(&workspace, "update-index --split-index"));
    assert_eq!(suspects(&workspace), ["TIMER", "door.c:unlock"], "through the git command");
}

#[test]
fn history_starts_at_the_flag_the_setting_or_the_newest_tag() {
    let workspace = tightened();
    assert!(git(&workspace, "tag v1 HEAD~1") && git(&workspace, "tag v2"));
    let result = workspace.json("check");
    assert_eq!((&result["baseline"]["name"], &result["suspects"]), (&json!("v2"), &json!([])));
    assert_eq!(suspects(workspace.write("knockon.toml", "[check]\nbaseline = 'v1'\n")), ALL);
    assert!(suspects_of(&workspace.json("check --since v2")).is_empty());
    assert!(workspace.error("check --since v3").contains("no revision `v3`"));
}

#[test]
fn text_from_elsewhere_has_a_history_too() {
    for (file, text) in [
        ("values.inc", ".. |limit| replace:: 80 ms"),
        ("conf.py", "rst_prolog = '.. |limit| replace:: 80 ms'"),
        ("more.rst", ".. needextend:: DOOR\n   :criterion: 80 ms"),
    ] {
        let workspace = door();
        workspace
            .write("values.inc", "")
            .write(file, text)
            .edit("index.rst", "80 ms.", "|limit|.\n\n.. include:: values.inc")
            .commit("Name it");
        workspace.edit(file, "80", "60").commit("Tighten");
        assert_eq!(suspects_of(&workspace.json("check --since HEAD~1")), ALL, "{file}");
    }
}

#[test]
fn a_shallow_clone_and_no_repository_are_gaps() {
    let workspace = tightened();
    assert!(git(&workspace, &format!("clone -q --depth 1 file://{} ../shallow", workspace.path("").display())));
    let gaps = &workspace.json("check --root ../shallow")["gaps"];
    assert!(gaps[0]["kind"] == "no_history" && column(gaps, "message")[0].contains("--unshallow"));
    assert_eq!(project(&[need("req", "DOOR", "", "")]).run("check --fail-on gaps").code, 1);
}

#[test]
fn faults_count_however_old_they_are() {
    let workspace = project(&[
        need("req", "A", "version: 2", "See :need:`NONE`."),
        need("req", "B", "links: A[version==1], LOST", ""),
        need("req", "B", "", ""),
    ]);
    let result = workspace.write("a.c", "// codelink: REQ_GONE\n").commit("Start").json("check");
    assert_eq!(
        column(&result["faults"], "rule"),
        ["dead-link", "dead-reference", "stale-pin", "duplicate-id", "unknown-marker"]
    );
    assert_eq!(result["summary"]["must_update"], 5);
}

#[test]
fn links_into_a_submodule_that_is_absent_are_not_dead() {
    let workspace = project(&[need("req", "REQ_A", "links: sys_door, REQ_LOST", "")]);
    assert!(git(
        workspace.commit("Start"),
        &format!("update-index --add --cacheinfo 160000,{},system", "1".repeat(40))
    ));
    assert_eq!(column(&workspace.json("needs")["dead_links"], "target"), ["REQ_LOST"]);
}

fn with_results() -> Workspace {
    let workspace = tightened();
    let report = "<testsuite><testcase classname='test_door' name='test_time'/><testcase classname='test_door' name='test_glow'><failure/></testcase></testsuite>";
    workspace.write(
        "test_door.py",
        "import os\n\n# @verifies TIMER\ndef test_time(): pass\n\n# @verifies LAMP\ndef test_glow(): pass\n",
    );
    workspace.write("../results.xml", report).commit_as("Tester", NOW + 60, "Test");
    workspace
}

#[test]
fn coverage_has_the_children_the_code_the_tests_and_the_state() {
    let workspace = with_results();
    let rows = &workspace.json("check --junit ../results.xml")["coverage"];
    assert_eq!(
        [column(rows, "id"), column(rows, "state")],
        [["COIL", "TIMER", "DOOR", "LAMP"], ["gap", "confirmed", "confirmed", "failing"]]
    );
    assert_eq!(
        [&rows[2]["children"], &rows[2]["code"]],
        [&json!(["COIL", "TIMER"]), &json!([{"file": "door.c", "line": 1, "symbol": "unlock"}])]
    );
    assert_eq!(workspace.json("check")["coverage"][2]["state"], Value::Null);
    assert_eq!(workspace.run("check --junit ../results.xml --fail-on regression").code, 1);
    insta::assert_snapshot!(workspace.stdout("check --junit ../results.xml --format csv"));
}

#[test]
fn the_verdict_leads_and_the_page_is_an_evidence_pack() {
    let workspace = with_results();
    insta::assert_snapshot!(workspace.stdout("check --junit ../results.xml --format terminal"));
    workspace.stdout("signoff COIL --for DOOR --reason '<b>no timing</b>' --by Reviewer");
    let (page, commit) =
        (workspace.stdout("check --format html"), workspace.json("check")["commit"].as_str().unwrap().to_owned());
    for part in [
        &commit,
        "Traceability Matrix",
        "<td>Reviewer</td>",
        "&lt;b&gt;no timing",
        "diff.ignore_fields",
        "<del>80</del>",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(workspace.stdout("check --format github").starts_with("::error file=below.rst,line=11,"));
    assert!(workspace.stdout("check --format patch").contains("+   Check that the door unlocks within 60 ms."));
}

#[test]
fn a_thousand_open_items_fit_one_screen() {
    let pair = |number| {
        need("req", &format!("R_{number}"), "links: LOST", "It opens.")
            + &need("spec", &format!("S_{number}"), &format!("links: R_{number}"), "")
    };
    let workspace = project(&Vec::from_iter((0..500).map(pair)));
    workspace.commit("Start").write("index.rst", workspace.read("index.rst").replace("opens", "closes"));
    let screen = workspace.stdout("check --format terminal");
    assert!(screen.starts_with("Open: 500 must update, 500 to review.") && screen.lines().count() <= 30, "{screen}");
}
