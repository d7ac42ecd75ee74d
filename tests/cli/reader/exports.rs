//! needs.json as input and as output.

use serde_json::{Value, json};

use super::{CONFIG, Read, req};
use crate::support::Workspace;

fn export(needs: Value) -> String {
    json!({"current_version": "1", "project": "Built", "versions": {"0": {"needs": {}}, "1": {"needs": needs}}})
        .to_string()
}

#[test]
fn an_old_export_has_its_links_told_from_its_fields() {
    let needs = json!({
        "REQ_1": {"type": "req", "title": "One", "description": "Body", "tests_back": ["TEST_1"], "sections": ["REQ_1"]},
        "TEST_1": {"type": "test", "title": "Two", "tests": ["REQ_1", "REQ_GONE"], "teams": ["web", "app"], "docname": "a/b"},
    });
    let read = Read::of(&Workspace::new(&[("old.json", &export(needs))]), "--needs old.json");
    assert_eq!(read.0["projects"][0]["link_types"], json!(["links", "parent_needs", "tests"]));
    assert_eq!(
        (&read.needs()["REQ_1"]["content"], &read.needs()["TEST_1"]["teams"]),
        (&json!("Body"), &json!(["web", "app"]))
    );
    assert_eq!(read.0["dead_links"][0]["target"], "REQ_GONE");
    assert_eq!((read.place("REQ_1"), read.place("TEST_1")), ("old.json:1".into(), "a/b.rst:1".into()));
}

#[test]
fn our_own_export_reads_back_the_same() {
    let workspace = Workspace::fixture("reader/conditional-links");
    workspace.stdout("needs -o out.json");
    let (sources, exported) = (Read::of(&workspace, ""), Read::of(&workspace, "--needs out.json"));
    assert_eq!((exported.needs(), &exported.0["places"]), (sources.needs(), &sources.0["places"]));
}

#[test]
fn a_built_export_is_read_only_when_it_is_all_there_is() {
    let built = export(json!({"REQ_BUILT": {"type": "req", "title": "Built"}}));
    let workspace = Workspace::new(&[(".gitignore", "_build"), ("docs/_build/html/needs.json", &built)]);
    assert_eq!(Read::of(&workspace, "").0["projects"][0]["data_source"], "needs.json (docs/_build/html/needs.json)");
    assert_eq!(Read::of(workspace.write("docs/index.rst", req("REQ_SOURCE")), "").ids(), ["REQ_SOURCE"]);
}

#[test]
fn a_broken_export_is_named_with_the_cause() {
    let whole = export(json!({"A": {"title": "x"}}));
    for (text, cause) in [
        (&whole[..whole.len() / 2], "ends too early"),
        ("{}", "has no `versions`"),
        (&"[".repeat(100_000), "not a needs.json"),
        (r#"{"format_version": 2, "versions": {}}"#, "format version 2"),
        (r#"{"current_version": "3", "versions": {"1": {}, "2": {}}}"#, "no version `3`; use one of: 1, 2"),
    ] {
        let error = Workspace::new(&[("bad.json", text)]).error("needs --needs bad.json");
        assert!(error.starts_with("error: bad.json: ") && error.contains(cause), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn ubc_is_asked_and_its_failure_falls_back_on_the_sources() {
    use std::os::unix::fs::PermissionsExt;

    let workspace = Workspace::new(&[CONFIG, ("index.rst", &req("REQ_SOURCE"))]);
    let run_with = |script: &str| {
        workspace.write("../bin/ubc", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(workspace.path("../bin/ubc"), std::fs::Permissions::from_mode(0o755)).unwrap();
        crate::support::Run::of(workspace.command("needs --source ubc").env("PATH", workspace.path("../bin")))
    };
    let exported = export(json!({"REQ_UBC": {"type": "req", "title": "Exported"}}));
    let run = run_with(&format!("[ \"$1 $2 $3\" = 'build needs --outpath' ] && echo '{exported}' > \"$4\""));
    assert!(
        run.stdout.contains("REQ_UBC") && run.stderr.contains("Data source: needs.json (ubc build needs)"),
        "{}",
        run.stderr
    );
    let run = run_with("echo 'no licence' >&2; exit 3");
    assert!(
        run.stdout.contains("REQ_SOURCE") && run.stderr.contains("no licence; reading the sources instead"),
        "{}",
        run.stderr
    );
}
