//! The script of the GitHub Action, against a stand-in for `gh`.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use super::tightened;
use crate::support::{Run, Workspace};

/// Logs each write, lists the comments in `$COMMENTS` as the script's query would, and can refuse writes.
const GH: &str = r#"#!/bin/sh
case "$*" in
  *--method*) [ -z "$READ_ONLY" ] && echo "$*" | sed "s|$RUNNER_TEMP|TEMP|" >> "$RUNNER_TEMP/calls" ;;
  *) printf "$COMMENTS" ;;
esac
"#;

/// The run, and the writes that reached `gh`.
fn report(workspace: &Workspace, variables: &[(&str, &str)]) -> (Run, String) {
    workspace.write("../bin/gh", GH).write("../calls", "");
    std::fs::set_permissions(workspace.path("../bin/gh"), PermissionsExt::from_mode(0o755)).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_knockon")).parent().unwrap();
    let path =
        format!("{}:{}:{}", workspace.path("../bin").display(), binaries.display(), std::env::var("PATH").unwrap());
    let mut script = Command::new("bash");
    script
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/.github/actions/knockon/report.sh"))
        .current_dir(workspace.path(""))
        .env_clear();
    script
        .env("PATH", path)
        .env("RUNNER_TEMP", workspace.path(".."))
        .env("GITHUB_STEP_SUMMARY", workspace.path("../summary.md"));
    script.envs([
        ("GITHUB_REPOSITORY", "org/repo"),
        ("GITHUB_BASE_REF", "main"),
        ("PULL_REQUEST", "7"),
        ("COMMENT", "true"),
        ("COMMENT_AUTHOR", "bot"),
    ]);
    (Run::of(script.envs(variables.iter().copied())), workspace.read("../calls"))
}

#[test]
fn it_posts_once_and_then_edits_its_own_comment() {
    let workspace = tightened();
    let (run, calls) = report(&workspace, &[("COMMENTS", "11 stranger\\n")]);
    assert_eq!(
        (run.code, calls.as_str()),
        (0, "api --silent --method POST repos/org/repo/issues/7/comments --field body=@TEMP/knockon.md\n")
    );
    assert!(
        workspace.read("../knockon.md").starts_with("<!-- knockon -->")
            && run.stdout.starts_with("::error file=tests.rst")
    );
    let (run, calls) =
        report(&workspace, &[("COMMENTS", "11 stranger\\n12 bot\\n13 bot\\n"), ("FAIL_ON", "must-update")]);
    assert_eq!(
        (run.code, calls.as_str()),
        (1, "api --silent --method PATCH repos/org/repo/issues/comments/12 --field body=@TEMP/knockon.md\n")
    );
}

#[test]
fn a_fork_gets_the_step_summary() {
    let workspace = tightened();
    let (run, calls) = report(&workspace, &[("READ_ONLY", "yes")]);
    assert_eq!((run.code, calls.as_str()), (0, ""));
    assert!(
        run.stdout.contains("The report is in the step summary")
            && workspace.read("../summary.md").contains("TEST_001")
    );
}

#[test]
fn a_run_that_failed_posts_nothing() {
    let (run, calls) = report(&tightened(), &[("ARGUMENTS", "no-such-base")]);
    assert_eq!((run.code, calls.as_str()), (2, ""));
}

#[test]
fn with_nothing_to_do_it_posts_nothing_and_shrinks_its_comment() {
    let workspace = super::on_branch("brake-system");
    workspace.write("README.md", "Words.\n");
    assert_eq!(report(&workspace, &[]).1, "");
    assert!(report(&workspace, &[("ALWAYS_COMMENT", "true")]).1.contains("POST"));
    assert!(report(&workspace, &[("COMMENTS", "12 bot\\n")]).1.contains("PATCH"));
    assert_eq!(workspace.read("../knockon.md").lines().count(), 2);
}

#[test]
fn line_breaks_in_an_input_lose_nothing() {
    let workspace = tightened();
    for (arguments, fail_on) in [
        ("--quiet\n", "must-update"),
        ("--quiet\r\n--fail-on\r\n  must-update\r\n", ""),
        ("\n", "breaking, must-update\n"),
        ("", "breaking\nmust-update\n"),
    ] {
        let (run, _) = report(&workspace, &[("ARGUMENTS", arguments), ("FAIL_ON", fail_on)]);
        assert_eq!(run.code, 1, "{arguments:?} {fail_on:?}: {}", run.stderr);
    }
}

#[test]
fn the_full_report_is_a_comment_that_can_be_found_again() {
    let (busy, quiet) = (tightened(), super::on_branch("brake-system"));
    for arguments in ["--all", "--front-matter"] {
        report(&busy, &[("ARGUMENTS", arguments)]);
        let comment = busy.read("../knockon.md");
        assert!(comment.starts_with("<!-- knockon -->\n") && comment.contains("## Impact Analysis"), "{comment}");
        report(&quiet, &[("ARGUMENTS", arguments), ("COMMENTS", "12 bot\\n")]);
        assert_eq!(quiet.read("../knockon.md"), "<!-- knockon -->\n**knockon: nothing left behind.**\n");
    }
}
