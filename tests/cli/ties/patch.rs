//! `--format patch`, applied by git.

use std::fs;

use super::{CONSTANT, is_complete, valve};
use crate::diff::revisions::git;
use crate::support::Workspace;

const TIGHTEN: &str = "change REQ_CLOSE --from 250ms --to 200ms";

/// Applies the patch of `command`, and returns what that said on standard error.
fn apply(workspace: &Workspace, command: &str) -> String {
    let run = workspace.run(&format!("{command} --output ../edits.patch"));
    assert!(run.code == 0 && git(workspace, "apply ../edits.patch"), "{}", run.stderr);
    run.stderr
}

fn assert_tightened(workspace: &Workspace) {
    assert!(workspace.read("docs/index.rst").contains("close within 200 ms"));
    assert!(workspace.read("docs/index.rst").contains("blink every 250 ms"));
    assert!(workspace.read(CONSTANT).ends_with("TIMEOUT_US 200000UL\n#define LAMP_BLINK_PERIOD_MS 250\n"));
    assert!(workspace.read("tests/test_valve.py").ends_with("<= 0.2\n"));
    assert!(is_complete(workspace));
}

#[test]
fn the_patch_makes_the_whole_change() {
    let workspace = valve();
    apply(&workspace, TIGHTEN);
    assert_tightened(&workspace);
}

#[test]
fn the_patch_finishes_a_branch_that_began_at_either_end() {
    for (file, old, new) in [("docs/index.rst", "within 250", "within 200"), (CONSTANT, "250000", "200000")] {
        let workspace = valve();
        assert!(!is_complete(workspace.edit(file, old, new)));
        apply(&workspace, "diff main");
        assert_tightened(&workspace);
    }
}

#[test]
fn line_ends_and_the_encoding_stay() {
    let workspace = valve();
    let header = |number: &str| {
        [b"/* \xb5s */\r\n\r\n#define VALVE_CLOSE_TIMEOUT_US ", number.as_bytes(), b" /* \xa7 */"].concat()
    };
    workspace.write(CONSTANT, header("250'000")).write("../.gitconfig", "[core]\nautocrlf = false\n");
    apply(&workspace, TIGHTEN);
    assert_eq!(fs::read(workspace.path(CONSTANT)).unwrap(), header("200'000"));
}

#[test]
fn what_would_not_be_exact_is_named_and_left() {
    let workspace = valve();
    workspace.write(CONSTANT, "#define VALVE_CLOSE_TIMEOUT_MS 250\n");
    let said = apply(&workspace, "change REQ_CLOSE --from 250ms --to 12.5ms");
    assert!(said.contains("src/timing.h:1: not in the patch, because the new value is not exact"), "{said}");
    assert!(workspace.read(CONSTANT).ends_with(" 250\n") && workspace.read("tests/test_valve.py").contains("0.0125"));
}
