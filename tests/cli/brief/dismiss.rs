//! `knockon dismiss`.

use serde_json::json;

use crate::support::{Workspace, column};

#[test]
fn a_dismissal_survives_a_shift_and_lapses_with_an_edit() {
    let workspace = Workspace::new(&[
        ("pay.py", "def charge(cents):\n    return cents\n"),
        (".knockon/.gitattributes", "signoffs.jsonl merge=union"),
    ]);
    workspace.commit("Base").edit("pay.py", "(cents)", "(cents, currency)");
    let fingerprint = column(&workspace.json("diff")["breaking"], "fingerprint").concat();
    assert!(workspace.stdout("diff").contains(&fingerprint));
    workspace.stdout(&format!("dismiss {fingerprint} --reason 'nobody calls it' --by reviewer"));
    assert_eq!(workspace.read(".knockon/.gitattributes"), "signoffs.jsonl merge=union\ndismissed.jsonl merge=union\n");
    let result = workspace.edit("pay.py", "def", "# Payments.\n\ndef").json("diff --fail-on breaking");
    assert_eq!([&result["breaking"], &result["actionable"]], [&json!([]), &json!(false)]);
    assert_eq!(column(&result["dismissed"], "reason"), ["nobody calls it"]);
    assert_eq!(workspace.edit("pay.py", "currency", "currency, fee").run("diff --fail-on breaking").code, 1);
}

/// Stored dismissals must stay valid in every later release: never change this line.
#[test]
fn a_line_of_format_1_still_holds() {
    let workspace = Workspace::new(&[("pay.py", "def charge(amount):\n    return amount\n")]);
    workspace.commit("Base").edit("pay.py", "(amount)", "(amount, fee)");
    assert_eq!(workspace.json("diff")["actionable"], true);
    workspace.write(".knockon/dismissed.jsonl", r#"{"version":1,"fingerprint":"61a6299b40ee","by":"reviewer","date":"2026-01-15T12:00:00Z","reason":"accepted"}"#);
    assert_eq!(workspace.json("diff")["actionable"], false);
}

#[test]
fn what_is_no_fingerprint_is_refused() {
    let workspace = Workspace::new(&[]);
    assert!(workspace.error("dismiss F1 --reason x").contains("`F1` is no fingerprint"));
    assert!(!workspace.path(".knockon").exists());
}
