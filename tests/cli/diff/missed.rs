//! What a branch left untouched, and the faults that it brings in.

use insta::assert_snapshot;

use super::{on_branch, tightened, untouched};
use crate::support::{Workspace, column, need, project};

fn faults(workspace: &Workspace) -> Vec<String> {
    column(&workspace.json("diff")["faults"], "message")
}

#[test]
fn the_report_leads_with_what_is_left() {
    let workspace = tightened();
    workspace.edit("design.rst", "10ms", "5ms");
    assert_snapshot!(workspace.stdout("diff main"));
    let session: serde_json::Value = serde_json::from_str(&workspace.read(".pharaoh/session.json")).unwrap();
    assert_eq!(session["changes"].as_object().unwrap().keys().collect::<Vec<_>>(), ["REQ_001", "SPEC_001"]);
}

#[test]
fn an_edit_updates_an_item_unless_the_old_value_stays() {
    let workspace = tightened();
    let is_open = |id: &str| untouched(&workspace).iter().any(|line| line.starts_with(id));
    workspace.edit("tests.rst", "Press the pedal", "Press the pedal hard");
    assert!(untouched(&workspace).contains(&"TEST_001 old-value".into()));
    workspace.edit("design.rst", ":status: approved", ":status: draft");
    assert!(is_open("SPEC_001"), "a status edit updates nothing");
    workspace.edit("tests.rst", "100ms", "50 ms").edit("design.rst", "10ms", "5ms");
    assert!(!is_open("TEST_001") && !is_open("SPEC_001"));
}

#[test]
fn code_is_updated_when_its_own_scope_is() {
    let workspace = on_branch("door-lock");
    workspace.edit("docs/index.rst", "200 ms", "150 ms").edit("src/lock.c", "0x200, 1", "0x200, 3");
    let code = || untouched(&workspace).into_iter().filter(|line| line.starts_with("src/")).collect::<Vec<_>>();
    assert_eq!(code(), ["src/lock.c:start_lamp same-value-elsewhere", "src/lock.c:unlock code-old-value"]);
    workspace.edit("src/lock.c", "200000u", "150000u");
    assert_eq!(code(), ["src/lock.c:start_lamp same-value-elsewhere"]);
}

#[test]
fn a_removed_phrase_or_value_is_found_where_it_was_copied() {
    let workspace = project(&[
        need("req", "A", "", "Records are kept in the golden ledger. The export ends within 3 s."),
        need("req", "B", "", "Auditors read the golden ledger."),
        need("req", "C", "links: A", "The export takes 3 s at most."),
        need("req", "D", "", "The logo is golden."),
    ]);
    workspace.commit("Start").branch("work").edit(
        "index.rst",
        "golden ledger. The export ends within 3 s",
        "archive. The export ends soon",
    );
    assert_eq!(untouched(&workspace), ["B removed-phrase", "C dropped-value"]);
}

#[test]
fn only_new_faults_count() {
    let workspace = project(&[
        need("req", "A", "version: 1", "One."),
        need("req", "B", "version: 1; links: A[version==1], NEVER", "Two."),
        need("req", "C", "version: 3; links: B[version==0]", "Three."),
    ]);
    workspace.commit("Start").edit("index.rst", "One.", "Uno.");
    assert_eq!(faults(&workspace), ["A changed, but its version is still 1."]);
    workspace.edit("index.rst", ":version: 1", ":version: 2");
    assert_eq!(faults(&workspace), ["B pins A[version==1], which is at version 2; check it, then raise the pin."]);
    assert_eq!(workspace.run("diff --fail-on must-update").code, 1);
    workspace.edit("index.rst", "version==1", "version==2");
    assert_eq!(
        (faults(&workspace).len(), workspace.run("diff --fail-on review").code),
        (0, 0),
        "raising the pin is the update"
    );
    workspace.write("more.rst", need("req", "D", "links: GONE", "Four.") + &need("req", "C", "", "Again."));
    assert_eq!(
        faults(&workspace),
        [
            "D links to GONE (links), which does not exist.",
            "C is defined again at more.rst:7, and that one is dropped."
        ]
    );
}

#[test]
fn a_lowered_safety_level_always_escalates() {
    let escalates = |before: &str, after: &str| {
        let workspace = project(&[need("req", "A", before, "Text.")]);
        workspace
            .commit("Start")
            .write("index.rst", need("req", "A", after, "Text."))
            .run("diff --fail-on escalate")
            .code
            == 1
    };
    for (before, after) in [
        ("safety: ASIL_B", "safety: QM"),
        ("asil: D", "asil: B(D)"),
        ("asil: A", ""),
        ("safety: DAL A", "safety: DAL C"),
        ("tags: safety", ""),
    ] {
        assert!(escalates(before, after), "{before} to {after}");
        assert!(!escalates(after, before), "{after} to {before}");
    }
}

#[test]
fn the_gate_counts_open_items_only() {
    let workspace = tightened();
    let codes =
        || ["must-update", "review", "escalate"].map(|what| workspace.run(&format!("diff --fail-on {what}")).code);
    assert_eq!(codes(), [1, 1, 0]);
    workspace.edit("tests.rst", "100ms", "50ms").stdout("signoff SPEC_001 --for REQ_001 --reason fits");
    assert_eq!(codes(), [0, 1, 0]);
    for (item, target) in [("REQ_002", "REQ_001"), ("IMPL_001", "REQ_001"), ("IMPL_001", "TEST_001")] {
        workspace.stdout(&format!("signoff {item} --for {target} --reason fine"));
    }
    assert_eq!(codes(), [0, 0, 0], "{:?}", untouched(&workspace));
}

#[test]
fn a_new_id_alone_is_no_update() {
    let workspace = tightened();
    workspace.edit("requirements.rst", ":id: REQ_002", ":id: REQ_020");
    assert!(untouched(&workspace).contains(&"REQ_020 direct-link".to_owned()));
}

fn valve() -> Workspace {
    let workspace = project(&[
        need("req", "REQ_V", "title: Valve; asil: B", "The pump shall close the inlet valve within 100 ms."),
        need("spec", "SPEC_C", "links: REQ_V", "The coil takes 60 ms."),
        need("test", "TEST_V", "tests: REQ_V", "Expect the valve closed in 0.1 s."),
    ]);
    workspace.write("v.c", "// codelink: REQ_V\n#define CLOSE_MS 100\n").commit("Start").branch("work");
    workspace.edit("index.rst", "within 100 ms", "within 50 ms");
    workspace
}

#[test]
fn a_new_id_hides_neither_a_new_value_nor_a_lowered_level() {
    let workspace = valve();
    for file in ["index.rst", "v.c"] {
        workspace.write(file, workspace.read(file).replace("REQ_V", "REQ_VALVE").replace("asil: B", "asil: QM"));
    }
    assert_eq!(untouched(&workspace), ["SPEC_C above-limit", "TEST_V old-value", "v.c:CLOSE_MS code-old-value"]);
    assert_eq!(column(&workspace.json("diff")["faults"], "rule"), ["safety-lowered"]);
    assert!(workspace.stdout("diff").contains("added in place of REQ_V"));
    assert_eq!(workspace.json("diff")["documents"].as_array().unwrap().len(), 2, "a link that follows is no change");
    workspace.edit("index.rst", "within 50 ms", "within 150 ms");
    assert!(untouched(&workspace).contains(&"SPEC_C direct-link".into()), "nor does it answer the new value");
}

#[test]
fn a_share_above_the_new_limit_outlasts_an_edit() {
    let workspace = valve();
    assert!(untouched(workspace.edit("index.rst", "The coil", "The solenoid")).contains(&"SPEC_C above-limit".into()));
    assert!(untouched(workspace.edit("index.rst", "60 ms", "30 ms")).iter().all(|item| !item.starts_with("SPEC_C")));
}

#[test]
fn an_old_value_that_stays_in_the_title_is_a_fault() {
    let workspace = project(&[need("req", "A", "title: Closes in 100 ms", "The valve closes within 100 ms.")]);
    workspace.commit("Start").edit("index.rst", "within 100", "within 50");
    assert_eq!(faults(&workspace), ["A changed its 100 ms, but still states it in its title."]);
    assert_eq!(faults(workspace.edit("index.rst", "in 100", "in 50")), [""; 0]);
}

#[test]
fn following_a_change_does_not_make_it_less_local() {
    let workspace = project(&[
        need("req", "A", "", "The pump stops when the outlet pressure exceeds 6 bar."),
        need("spec", "B", "links: A", "The outlet pressure switch trips at 6 bar."),
        need("test", "C", "tests: A", "Raise the outlet pressure to 6 bar."),
    ]);
    workspace.commit("Start").edit("index.rst", "exceeds 6", "exceeds 5").edit("index.rst", "to 6", "to 5");
    assert!(workspace.stdout("diff --all").contains("Incomplete"));
}

#[test]
fn a_link_into_an_unread_project_is_no_fault() {
    let conf = "extensions = ['sphinx_needs']\nneeds_external_needs = [{'json_url': 'https://example.org/needs.json', 'id_prefix': 'EXT_'}]\n";
    let workspace = crate::support::Workspace::new(&[("conf.py", conf), ("index.rst", "Fans\n====\n\n")]);
    let page = need("req", "R_FAN", "links: EXT_COOLING", "Blows.") + &need("req", "R_LED", "links: R_GLOWW", "Glows.");
    let result = workspace.commit("Start").write("index.rst", page).json("diff");
    assert_eq!(crate::support::column(&result["faults"], "id"), ["R_LED"]);
}
