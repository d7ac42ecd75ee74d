//! Which needs count as changed.

use serde_json::json;

use super::{changed, on_branch, untouched};
use crate::support::{column, fixture_path, need, project};

#[test]
fn no_fixture_differs_from_itself() {
    let features = std::fs::read_dir(fixture_path("reader"))
        .unwrap()
        .map(|case| format!("reader/{}", case.unwrap().file_name().display()));
    for fixture in
        features.filter(|name| fixture_path(name).is_dir()).chain(["brake-system".into(), "door-lock".into()])
    {
        let result = on_branch(&fixture).json("diff main --fail-on review,breaking,high,gaps");
        for key in [
            "changed_needs",
            "documents",
            "faults",
            "files",
            "tests",
            "requirements",
            "breaking",
            "signals",
            "findings",
        ] {
            assert_eq!(result[key], json!([]), "{fixture}: {key}");
        }
    }
}

#[test]
fn layout_and_link_order_are_no_change() {
    let workspace = project(&[
        need("req", "A", "", "One."),
        need("req", "B", "", "Two."),
        need("req", "C", "links: A, B; tags: x, y", "Some words to wrap."),
    ]);
    workspace.commit("Start").edit("index.rst", "A, B", "B,\n      A").edit("index.rst", "x, y", "y; x").edit(
        "index.rst",
        "words to",
        "words\n   to",
    );
    workspace.write("index.rst", format!("Title\n=====\n\n{}", workspace.read("index.rst")).replace('\n', "\r\n"));
    assert_eq!(changed(&workspace, ""), [""; 0]);
}

#[test]
fn each_kind_of_change_is_named() {
    let [kept, edited, gone, moved, renamed] = ["KEPT", "EDITED", "GONE", "MOVED", "OLD_ID"]
        .map(|id| need("req", id, "", &format!("Text number {}.", id.len() * 7 + usize::from(id.as_bytes()[0]))));
    let workspace = project(&[kept.clone(), edited, gone, moved.clone(), renamed.clone()]);
    workspace.commit("Start").write("other.rst", moved);
    workspace.write(
        "index.rst",
        [
            kept,
            need("req", "EDITED", "tags: new", "Other text here."),
            renamed.replace("OLD_ID", "NEW_ID"),
            need("req", "FRESH", "", "New."),
        ]
        .concat(),
    );
    assert_eq!(
        changed(&workspace, ""),
        ["EDITED modified", "GONE removed", "NEW_ID renamed", "FRESH added", "MOVED moved"]
    );
    let result = workspace.json("diff");
    assert_eq!(result["changed_needs"][0]["fields"], json!(["content", "tags"]));
    assert_eq!(result["changed_needs"][0]["edits"][1]["word_diff"], "{+new+}");
    assert_eq!(result["changed_needs"][2]["old_id"], "OLD_ID");
    assert_eq!(result["documents"].as_array().unwrap().len(), 4, "a move has no impact");
}

#[test]
fn status_is_not_significant_unless_configured() {
    let workspace = on_branch("brake-system");
    workspace.edit("requirements.rst", ":status: approved", ":status: draft");
    assert_eq!((changed(&workspace, "").concat().as_str(), untouched(&workspace).len()), ("REQ_001 modified", 0));
    workspace.write("knockon.toml", "[diff]\nignore_fields = []\n");
    assert_eq!(untouched(&workspace), ["REQ_002 direct-link", "SPEC_001 direct-link"]);
}

#[test]
fn a_needextend_or_an_import_changes_a_need() {
    let export = |content: &str| {
        json!({"current_version": "1", "versions": {"1": {"needs": {"EXT": {"id": "EXT", "type": "req", "title": "Bus", "content": content}}}}}).to_string()
    };
    let workspace = project(&[
        need("req", "A", "links: EXT", "The bus runs at 500 kbit/s."),
        ".. needimport:: supplier.json\n".into(),
    ]);
    workspace.write("supplier.json", export("The bus shall run at 500 kbps.")).commit("Start").branch("work");
    workspace.write("supplier.json", export("The bus shall run at 1 Mbps."));
    assert_eq!(
        (changed(&workspace, ""), untouched(&workspace)),
        (vec!["EXT modified".into()], vec!["A old-value".into()])
    );
    workspace.commit("Import").write("more.rst", ".. needextend:: A\n   :+tags: late\n");
    assert_eq!(changed(&workspace, ""), ["A modified"]);
}

#[test]
fn a_removed_link_is_followed() {
    let workspace = on_branch("brake-system");
    workspace.edit("design.rst", "   :links: REQ_002\n", "");
    assert_eq!(untouched(&workspace), ["IMPL_002 direct-link", "REQ_002 direct-link"]);
}

#[test]
fn a_rename_breaks_only_what_keeps_the_old_id() {
    let workspace = on_branch("door-lock");
    workspace.edit("docs/index.rst", ":id: SPEC_MOTOR", ":id: SPEC_BOLT");
    assert_eq!(untouched(&workspace), ["SPEC_LAMP links-to-removed", "src/lock.c:pull_bolt code-marks-removed"]);
    assert_eq!(column(&workspace.json("diff")["faults"], "rule"), ["dead-link"]);
    assert!(!workspace.stdout("diff").contains("dead-link"), "the report says it once");
    workspace.edit("docs/index.rst", "SPEC_MOTOR", "SPEC_BOLT").edit("src/lock.c", "SPEC_MOTOR", "SPEC_BOLT");
    assert_eq!(untouched(&workspace), [""; 0]);
}

#[test]
fn two_exports_need_no_repository() {
    let workspace = crate::support::Workspace::fixture("brake-system");
    workspace.write("../old.json", workspace.stdout("needs --format json")).edit("requirements.rst", "100ms", "50ms");
    workspace.write("../new.json", workspace.stdout("needs --format json"));
    let result = workspace.json("diff --needs ../old.json --needs ../new.json");
    assert_eq!(result["documents"][0]["change"]["values"], json!([{"from": "100ms", "to": "50ms"}]));
    assert_eq!(column(&result["untouched"], "action"), ["must_update", "must_update", "review", "review"]);
    assert!(workspace.error("diff --needs ../old.json").contains("pass --needs OLD --needs NEW"));
    assert!(workspace.error("diff").contains("not in a git repository"));
}
