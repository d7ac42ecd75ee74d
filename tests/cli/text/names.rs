//! The lines that break when a need, a part or a file goes.

use serde_json::Value;

use crate::support::{Workspace, column, need, project};

fn open_lines(result: &Value) -> Vec<String> {
    let line =
        |item: &Value| format!("{}:{} {}", item["evidence"][0]["file"], item["evidence"][0]["line"], item["action"]);
    result["untouched"].as_array().unwrap().iter().map(|item| line(item).replace('"', "")).collect()
}

#[test]
fn whatever_names_a_removed_need_is_flagged_at_its_line() {
    let door = need("req", "DOOR", "", "It opens.");
    for (page, expected) in [
        ("See :need:`the door <DOOR>`.", "1 must_update"),
        ("See :need_incoming:`DOOR`.", "1 must_update"),
        (".. |door| replace:: :need:`DOOR`", "1 must_update"),
        (".. needextract:: DOOR", "1 must_update"),
        (".. needextend:: DOOR\n   :status: done", "1 must_update"),
        (".. needflow::\n   :root_id: DOOR", "2 must_update"),
        (".. needsequence::\n   :start: LAMP, DOOR", "2 must_update"),
        (".. needuml::\n\n   {{ uml('DOOR') }}", "3 must_update"),
        (".. spec:: Coil\n   :id: COIL\n\n   As :need:`DOOR` says.", "4 must_update"),
        (".. needtable::\n   :filter: 'DOOR' in links", "2 review"),
    ] {
        let workspace = project(&[door.clone(), need("req", "LAMP", "", "It shines.")]);
        workspace.write("page.rst", format!("{page}\n\n.. needextract:: LAMP\n")).commit("Start");
        let result = workspace.edit("index.rst", &door, "").json("diff");
        assert_eq!(open_lines(&result), [format!("page.rst:{expected}")], "{page}");
        assert_eq!(result["faults"], serde_json::json!([]), "{page}");
    }
}

#[test]
fn a_role_breaks_with_the_part_that_it_names() {
    let workspace = super::door_with_parts();
    workspace.write("page.rst", ":need:`DOOR.time`\n\n:need:`DOOR.colour`\n").commit("Cite");
    let lines = open_lines(&workspace.edit("index.rst", "(colour)", "(paint)").json("diff"));
    assert_eq!(Vec::from_iter(lines.iter().filter(|line| line.starts_with("page"))), ["page.rst:3 must_update"]);
}

#[test]
fn an_import_breaks_with_an_id_that_it_lists() {
    let export = r#"{"needs": {"PUMP": {"type": "req", "title": "Pump"}, "FAN": {"type": "req", "title": "Fan"}}}"#;
    let workspace = project(&[".. needimport:: more.json\n   :ids: PUMP, FAN\n".into()]);
    workspace.write("more.json", export).commit("Start");
    let result = workspace.edit("more.json", r#""PUMP": {"type": "req", "title": "Pump"}, "#, "").json("diff");
    assert_eq!(open_lines(&result), ["index.rst:2 must_update"]);
    assert!(column(&result["gaps"], "message")[0].contains("more.json has no need PUMP"));
}

#[test]
fn a_path_or_name_that_the_branch_breaks_is_a_fault() {
    let faults = |change: &dyn Fn(&Workspace)| {
        let workspace = project(&[need("req", "DOOR", "", "It opens.")]);
        workspace
            .write("page.rst", ".. include:: note.inc\n\n:need:`OLD_SLIP`\n")
            .write("note.inc", "Note.")
            .commit("Start");
        change(&workspace);
        let faults = &workspace.json("diff")["faults"];
        [column(faults, "rule"), column(faults, "id"), column(faults, "line")].concat().join(" ")
    };
    assert_eq!(faults(&|workspace| _ = workspace.remove("note.inc")), "stale-path note.inc 1");
    assert_eq!(faults(&|workspace| _ = workspace.write("new.rst", "See\n:need:`DORO`.")), "dead-reference DORO 2");
    assert_eq!(faults(&|workspace| _ = workspace.write("new.rst", ".. include:: generated.inc")), "");
}

#[test]
fn a_page_that_is_also_included_is_a_gap() {
    let workspace = project(&[".. include:: horn.rst\n".into()]);
    let read = workspace.write("horn.rst", need("req", "HORN", "", "It sounds.")).json("needs");
    assert_eq!(column(&read["gaps"], "kind"), ["duplicate_id"]);
    assert!(column(&read["gaps"], "message")[0].starts_with("horn.rst:1 (HORN): Sphinx reads this need twice"));
}
