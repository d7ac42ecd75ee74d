//! Sign-offs: what they survive, and when they lapse.

use insta::assert_snapshot;

use super::revisions::git;
use super::{on_branch, tightened, untouched};
use crate::support::{Workspace, need};

const FILE: &str = ".knockon/signoffs.jsonl";

fn is_open(workspace: &Workspace, item: &str) -> bool {
    untouched(workspace).iter().any(|line| line.starts_with(&format!("{item} ")))
}

// @verifies REQ_RECORDS
/// Stored sign-offs must stay valid in every later release: never regenerate this file.
#[test]
fn a_file_of_format_1_still_opens() {
    let workspace = on_branch("door-lock");
    workspace.edit("docs/index.rst", "200 ms", "150 ms").write(FILE, include_str!("signoffs-1.jsonl"));
    assert!(
        !is_open(&workspace, "SPEC_MOTOR")
            && !is_open(&workspace, "src/lock.c:start_lamp")
            && is_open(&workspace, "SPEC_LAMP")
    );
}

// @verifies REQ_RECORDS
/// The fixture has a sign-off for each language and encoding. Never regenerate its record either.
#[test]
fn format_1_holds_in_every_language_until_the_text_changes() {
    let workspace = Workspace::fixture("signoffs-1");
    let signed_off = || {
        let result = workspace.json("change REQ_COOL");
        let items = ["needs", "code"].map(|key| result["documents"][0][key].as_array().unwrap().clone()).concat();
        items.iter().map(|item| item["signed_off"] == true).collect::<Vec<_>>()
    };
    assert_eq!(signed_off(), [true; 15]);
    for file in ["vent.c", "vent.py", "vent.rs", "vent.go", "Vent.java", "flap.ts", "vent.lua"] {
        workspace.edit(&format!("src/{file}"), "95", "96");
    }
    assert_eq!(signed_off().iter().filter(|holds| !**holds).count(), 7);
}

#[test]
fn the_file_is_sorted_with_one_line_for_each_pair() {
    let workspace = tightened();
    for arguments in
        ["SPEC_001 --reason first", "REQ_002 --reason 'no \"timing\"' --by reviewer", "SPEC_001 --reason second"]
    {
        workspace.stdout(&format!("signoff {arguments} --for REQ_001"));
    }
    assert_snapshot!(workspace.read(FILE));
}

// @verifies SPEC_SIGNOFF
#[test]
fn it_survives_moves_and_status_and_lapses_with_either_text() {
    let workspace = tightened();
    workspace.stdout("signoff SPEC_001 --for REQ_001 --reason 'still fits' --by reviewer");
    workspace
        .edit("design.rst", ":status: approved", ":status: checked")
        .write("moved/design.rst", workspace.read("design.rst"))
        .remove("design.rst");
    assert!(!is_open(&workspace, "SPEC_001"));
    let change = || workspace.stdout("change REQ_001 --from 100ms --to 50ms");
    assert!(change().contains("Signed off by reviewer on 2026-01-15T12:00:00Z: \"still fits\".\n"));
    workspace.edit("requirements.rst", "50ms", "50ms, always,");
    assert!(is_open(&workspace, "SPEC_001"));
    workspace.edit("requirements.rst", "50ms, always,", "50ms").edit("moved/design.rst", "sensor signal", "signal");
    assert!(change().contains("Must update (sign-off lapsed)"));
}

#[test]
fn code_is_signed_off_by_symbol_or_line() {
    let workspace = on_branch("door-lock");
    workspace.edit("docs/index.rst", "200 ms", "150 ms");
    assert!(
        workspace.error("signoff src/lock.c --for REQ_UNLOCK --reason x").contains("src/lock.c:pull_bolt (line 13)")
    );
    assert!(is_open(&workspace, "src/lock.c:unlock") && is_open(&workspace, "src/lock.c:start_lamp"));
    workspace.stdout("signoff src/lock.c:unlock --for REQ_UNLOCK --reason 'a watchdog'");
    workspace.stdout("signoff src/lock.c:22 --for REQ_UNLOCK --reason 'the lamp only'");
    workspace.write("src/door.c", format!("\n\n{}", workspace.read("src/lock.c"))).remove("src/lock.c");
    assert!(!is_open(&workspace, "src/door.c:unlock") && !is_open(&workspace, "src/door.c:start_lamp"));
    workspace.edit("src/door.c", "LAMP_PERIOD_MS 200", "LAMP_PERIOD_MS 250");
    assert_eq!(workspace.stdout("change REQ_UNLOCK --from 150ms").matches("(signed off) |").count(), 1);
}

#[test]
fn a_removed_need_can_be_signed_off_against() {
    let workspace = on_branch("brake-system");
    workspace.write("more.rst", need("req", "REQ_003", "links: REQ_002", "Spare.")).commit("Add");
    let workspace = workspace.remove("more.rst");
    assert!(workspace.error("signoff REQ_002 --for REQ_003 --reason x").contains("no need has the ID `REQ_003`"));
    assert_eq!(workspace.run("diff --fail-on review").code, 1);
    workspace.stdout("signoff REQ_002 --for REQ_003 --removed --reason 'stands alone'");
    assert_eq!(workspace.run("diff --fail-on review").code, 0);
}

#[test]
fn a_damaged_line_is_a_gap_and_is_never_overwritten() {
    let workspace = tightened();
    workspace.write(FILE, "<<<<<<< HEAD\n");
    assert!(workspace.stdout("diff").contains("signoffs.jsonl:1: this line is no sign-off"));
    assert!(workspace.error("signoff SPEC_001 --for REQ_001 --reason x").contains("signoffs.jsonl:1"));
    assert_eq!(workspace.read(FILE), "<<<<<<< HEAD\n");
}

#[test]
fn two_branches_merge_without_a_conflict() {
    let workspace = tightened();
    workspace.commit("Tighten").branch("other").stdout("signoff SPEC_001 --for REQ_001 --reason one");
    workspace.commit("Sign");
    if !git(&workspace, "checkout -q work") {
        return;
    }
    workspace.stdout("signoff REQ_002 --for REQ_001 --reason two");
    assert!(git(workspace.commit("Sign"), "merge -q other -m Merge"));
    assert!(!is_open(&workspace, "SPEC_001") && !is_open(&workspace, "REQ_002"));
}
