//! Finding the target, and refusing what cannot be run.

use insta::assert_snapshot;

use crate::support::{Workspace, need, project};

#[test]
fn titles_and_content_resolve_and_say_so() {
    let workspace = Workspace::fixture("brake-system");
    let resolved = ["req_001", "'brake RESPONSE time'", "'sensor driver'", "'rear axle'"].map(|query| {
        let stderr = workspace.run(&format!("change {query}")).stderr;
        stderr.lines().last().unwrap().to_owned()
    });
    assert_snapshot!(resolved.join("\n"));
}

#[test]
fn several_or_no_matches_end_the_run_and_write_nothing() {
    let workspace = Workspace::fixture("brake-system");
    assert_snapshot!(
        ["distribution", "REQ_01", "zeppelin"]
            .map(|query| workspace.error(&format!("change REQ_002 {query}")))
            .concat()
    );
    assert!(!workspace.path(".pharaoh").exists());
}

#[test]
fn a_shared_id_needs_its_project() {
    let page = need("req", "REQ_A", "", "Text.");
    let workspace = Workspace::new(&[
        ("one/ubproject.toml", "[needs]"),
        ("one/a.rst", &page),
        ("two/ubproject.toml", "[needs]"),
        ("two/a.rst", &page),
    ]);
    assert!(workspace.error("change REQ_A").contains("two:REQ_A"));
    assert_eq!(super::document(&workspace, "two:REQ_A")["target"]["file"], "two/a.rst");
}

#[test]
fn an_old_value_that_the_target_lacks_is_a_warning() {
    let run = Workspace::fixture("brake-system").run("change REQ_001 --from 80ms --to 50ms");
    assert!(run.stderr.contains("warning: REQ_001 does not contain the old value 80ms"));
    assert!(run.code == 0 && run.stdout.contains("The target does not contain the old value 80ms."));
}

#[test]
fn bad_settings_name_the_line_and_the_remedy() {
    let workspace = project(&[need("req", "A", "", "Text.")]);
    let error = |file: &str, text: &str| {
        let message = workspace.write(file, text).error("change A");
        workspace.remove(file);
        message
    };
    assert_snapshot!(
        [
            error("knockon.toml", "[safety]\n\ntag = [\"x\"]\n"),
            error("knockon.toml", "[links.impact]\nowner = \"bothh\"\n"),
            error("knockon.toml", "[recommendation]\nlarge_scope = \"many\"\n"),
            error("pharaoh.toml", "[pharaoh\n"),
            workspace.error("change A --format pr"),
            workspace.error("change A --fail-on breaking"),
            workspace.error("change A --format json --format csv"),
        ]
        .concat()
    );
}
