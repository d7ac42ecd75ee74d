//! Signing off many items at once, and against a proposal.

use super::signoff_identity::door;
use super::untouched;
use crate::support::{Workspace, column, need};

/// `S_OLD` must be updated, and `S_ANY` and the code reviewed.
fn reviewed() -> Workspace {
    let specs = need("spec", "S_OLD", "links: R", "The latch lets the door unlock within 80 ms.")
        + &need("spec", "S_ANY", "links: R", "The door shall unlock in time, with a lamp.");
    door(&[("specs.rst", &specs), ("door.c", "// codelink: R\nint unlock() { return 0; }\n")])
}

fn sign_all(workspace: &Workspace, more: &str) -> Vec<String> {
    column(&workspace.json(&format!("signoff --all-review --for R --reason read {more}"))["results"], "id")
}

fn is_closed(workspace: &Workspace, command: &str) -> bool {
    let result = workspace.json(&format!("{command} --no-session"));
    result["documents"][0]["needs"]
        .as_array()
        .unwrap()
        .iter()
        .any(|item| item["id"] == "S_OLD" && item["signed_off"] == true)
}

#[test]
fn several_items_are_signed_off_together_or_not_at_all() {
    let workspace = reviewed();
    assert!(workspace.error("signoff S_OLD S_NONE --for R --reason x").contains("S_NONE"));
    assert!(!workspace.path(".knockon").exists());
    workspace.stdout("signoff S_OLD S_ANY door.c S_OLD --for R --reason x --ref CR-7");
    assert!(untouched(&workspace).is_empty());
    assert_eq!(workspace.read(".knockon/signoffs.jsonl").matches("\"ref\":\"CR-7\"").count(), 3);
}

#[test]
fn all_review_takes_the_analysis_in_hand_and_no_must_update() {
    let steps: [fn(&Workspace) -> &str; 4] = [
        |_| "",
        |workspace| (workspace.commit("Tighten"), "--base main").1,
        |workspace| (workspace.commit("Tighten").stdout("diff main"), "").1,
        |workspace| (workspace.commit("Tighten"), "").1,
    ];
    for step in steps {
        let workspace = reviewed();
        assert_eq!(sign_all(&workspace, step(&workspace)), ["S_ANY", "door.c:unlock"]);
        assert_eq!(untouched(&workspace).len(), 1);
        assert_eq!(column(&workspace.json("check")["suspects"], "id"), ["S_OLD"]);
        let again = workspace.stdout("signoff --all-review --for R --reason read");
        assert!(again.contains("nothing was signed off") && again.contains("Still to update: S_OLD"), "{again}");
    }
}

#[test]
fn all_review_after_change_keeps_the_acknowledgement() {
    let workspace = reviewed();
    workspace.edit("index.rst", "60 ms", "80 ms").stdout("change R --from 80ms --to 60ms");
    workspace.stdout("ack R");
    assert_eq!(sign_all(&workspace, ""), ["S_ANY", "door.c:unlock"]);
    assert!(workspace.stdout("gate R").contains("analysed and acknowledged"));
    assert_eq!(untouched(workspace.edit("index.rst", "80 ms", "60 ms")).len(), 1);
}

#[test]
fn a_sign_off_closes_only_the_proposal_that_it_saw() {
    for flags in ["", "--from 80ms --to 60ms"] {
        let workspace = reviewed();
        workspace.edit("index.rst", "60 ms", "80 ms");
        if flags.is_empty() {
            workspace.stdout("change R --from 80ms --to 60ms");
        }
        workspace.stdout(&format!("signoff S_OLD --for R --reason x {flags}"));
        assert!(is_closed(&workspace, "change R --from 80ms --to 0.06s"));
        assert!(
            !is_closed(&workspace, "change R --from 80ms --to 10ms")
                && !is_closed(&workspace, "change R --kind removal")
        );
        assert!(is_closed(workspace.edit("index.rst", "80 ms", "60 ms"), "diff"));
        assert!(!is_closed(workspace.edit("index.rst", "60 ms", "10 ms"), "diff"));
    }
}

#[test]
fn a_sign_off_for_an_edit_closes_no_further_proposal() {
    for is_committed in [false, true] {
        let workspace = reviewed();
        if is_committed {
            workspace.commit("Tighten");
        }
        workspace.stdout("signoff S_OLD --for R --reason x");
        assert!(is_closed(&workspace, "change R --from 80ms --to 60ms"));
        assert!(!is_closed(&workspace, "change R --from 60ms --to 10ms"));
    }
}

#[test]
fn the_comment_does_not_call_a_sign_off_for_another_change_lapsed() {
    let workspace = reviewed();
    workspace.edit("index.rst", "60 ms", "70 ms").commit("Tighten").edit("index.rst", "70 ms", "60 ms");
    assert!(sign_all(&workspace, "--base HEAD").contains(&"S_OLD".into()));
    let comment = workspace.stdout("diff main");
    assert!(comment.contains("Its sign-off was for another change.") && !comment.contains("lapsed"), "{comment}");
}
