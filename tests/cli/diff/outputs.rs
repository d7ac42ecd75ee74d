//! What CI gets from `diff`: a comment, annotations and an audit record.

use insta::assert_snapshot;
use serde_json::json;

use super::tightened;
use crate::support::{Run, column, need, project};

#[test]
fn github_gets_annotations_and_a_step_summary() {
    let workspace = tightened();
    let run =
        Run::of(workspace.command("diff --format github").env("GITHUB_STEP_SUMMARY", workspace.path("../summary.md")));
    assert_snapshot!(run.stdout);
    assert!(workspace.read("../summary.md").contains("### Left Untouched"));
}

#[test]
fn gitlab_gets_fingerprints_that_outlast_a_line_shift() {
    let workspace = tightened();
    let report = || serde_json::from_str::<serde_json::Value>(&workspace.stdout("diff --format gitlab")).unwrap();
    let before = report();
    assert_eq!(column(&before, "severity"), ["major", "major", "minor", "minor"]);
    assert_eq!(before[0]["location"], json!({"path": "tests.rst", "lines": {"begin": 9}}));
    workspace.edit("tests.rst", "Tests\n", "\n\nTests\n");
    assert_eq!(column(&report(), "fingerprint"), column(&before, "fingerprint"));
}

#[test]
fn annotations_start_at_the_top_of_the_repository() {
    let workspace = crate::support::Workspace::fixture("door-lock");
    workspace.commit("Start").edit("docs/index.rst", "200 ms", "150 ms");
    assert!(workspace.stdout("diff --root docs --format github").starts_with("::error file=docs/index.rst,line=36,"));
}

#[test]
fn one_run_writes_several_formats() {
    let workspace = tightened();
    let printed = workspace
        .stdout("diff --format gitlab --output ../quality.json --format markdown --output ../comment.md --format csv");
    assert!(printed.starts_with("target,kind,") && workspace.read("../quality.json").contains("check_name"));
    assert!(workspace.read("../comment.md").starts_with("<!-- knockon -->\n**knockon: "));
    assert_eq!(workspace.stdout("diff -o ../a.html -o ../a.json"), "");
    assert!(workspace.read("../a.html").starts_with("<!DOCTYPE html>") && workspace.read("../a.json").starts_with('{'));
}

#[test]
fn json_is_an_audit_record() {
    let workspace = tightened();
    let result = workspace.commit("Tighten").json("diff main..work --fail-on escalate");
    let commit = |name: &str| workspace.repository().revparse_single(name).unwrap().id().to_string();
    assert_eq!(
        [&result["base"]["commit"], &result["head"]["commit"], &result["version"]],
        [&commit("main"), &commit("work"), env!("CARGO_PKG_VERSION")]
    );
    assert_eq!(
        [&result["settings"]["fail_on"], &result["settings"]["config"]["diff"]["ignore_fields"]],
        [&json!(["escalate"]), &json!(["status"])]
    );
}

// @verifies SPEC_COMMENT
#[test]
fn a_huge_change_fits_a_comment_and_counts_what_it_omits() {
    let page = |value: &str| {
        let pair = |number: usize| {
            let filler = "with many words ".repeat(12);
            need("req", &format!("R{number}"), "links: R0", &format!("Stop {filler} within {value}."))
                + &need(
                    "test",
                    &format!("T{number}"),
                    &format!("tests: R{number}"),
                    &format!("Stop {filler} within 9 ms."),
                )
        };
        (0..60).map(pair).collect::<String>()
    };
    let workspace = project(&[page("9 ms")]);
    let comment = workspace.commit("Start").write("index.rst", page("8 ms")).stdout("diff");
    assert!(
        comment.len() < 5_000
            && comment.contains("more; `--all` lists them")
            && comment.contains("60 things to update"),
        "{}",
        comment.len()
    );
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
}
