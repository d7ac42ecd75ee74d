//! `--brief`, and the server that returns it.

mod server;

use serde_json::{Value, json};

use crate::support::{Workspace, column, need, project};

/// A requirement with a specification that repeats its value, one that only links to it, and marked code.
fn door() -> Workspace {
    let workspace = project(&[
        need("req", "REQ_DOOR", "title: Closing time; asil: B", "The door closes within 80 ms."),
        need("spec", "SPEC_MOTOR", "links: REQ_DOOR", "The motor closes the door within 80 ms."),
        need("spec", "SPEC_SEAL", "links: REQ_DOOR", "The seal is made of rubber."),
        need("req", "REQ_LAMP", "", "The lamp is green."),
    ]);
    workspace.write_all(&[
        ("door.py", "# @implements REQ_DOOR\ndef close_door(speed):\n    return speed\n"),
        ("cabin.py", "from door import close_door\n\n\ndef leave():\n    close_door(2)\n"),
    ]);
    workspace.commit("Start");
    workspace
}

/// Whether `full` has every value of `brief` under the same keys.
fn is_part_of(brief: &Value, full: &Value) -> bool {
    match (brief, full) {
        (Value::Object(keys), _) => keys.iter().all(|(key, value)| {
            let is_added = ["headline", "actionable", "summary", "more", "omitted"].contains(&key.as_str());
            full.get(key).map_or(is_added, |full| is_part_of(value, full))
        }),
        (Value::Array(some), Value::Array(all)) => {
            some.iter().all(|one| all.iter().any(|other| is_part_of(one, other)))
        }
        _ => brief == full,
    }
}

#[test]
fn a_brief_change_has_the_open_items_and_counts_the_rest() {
    let (workspace, change) = (door(), "change REQ_DOOR --from 80ms --to 60ms");
    let brief: Value = serde_json::from_str(&workspace.stdout(&format!("{change} --brief"))).unwrap();
    assert!(is_part_of(&brief, &workspace.json(change)), "{brief}");
    assert_eq!((&brief["summary"], &brief["actionable"]), (&json!({"must_update": 1, "review": 2}), &json!(true)));
    let document = &brief["documents"][0];
    assert_eq!(column(&document["needs"], "id"), ["SPEC_MOTOR", "SPEC_SEAL"]);
    assert_eq!(column(&document["needs"][0]["evidence"], "text"), ["The motor closes the door within 80 ms."]);
    assert_eq!(document["code"][0]["symbol"], "close_door");
    assert_eq!((document["needs"][0].get("path"), document["code"][0].get("context")), (None, None));

    workspace.stdout("signoff SPEC_SEAL --for REQ_DOOR --reason fine");
    let document = &workspace.json(&format!("{change} --brief"))["documents"][0];
    assert_eq!((column(&document["needs"], "id").len(), &document["omitted"]), (1, &json!({"needs": 1})));
}

#[test]
fn the_totals_of_a_brief_change_count_the_code_too() {
    let brief = Workspace::fixture("inlet-valve").json("change REQ_CLOSE --from 250ms --to 200ms --brief");
    assert_eq!(brief["summary"], json!({"must_update": 2, "review": 0}));
    assert!(brief["headline"].as_str().unwrap().starts_with("REQ_CLOSE: 2 must update, 0 to review; proceed"));
}

#[test]
fn a_long_list_is_cut_and_counted_but_keeps_what_is_wrong() {
    let mut needs = vec![need("req", "REQ_DOOR", "", "The door closes within 80 ms.")];
    for n in 0..200 {
        let text = if n % 5 == 0 { "The door closes within 80 ms." } else { "It is painted." };
        needs.push(need("spec", &format!("SPEC_{n}"), "links: REQ_DOOR", text));
        needs.push(need("person", &format!("P_{n}"), &format!("owner: SPEC_{n}"), ""));
    }
    let (workspace, change) = (project(&needs), "change REQ_DOOR --from 80ms --to 60ms");
    let document = |flags: &str| workspace.json(&format!("{change} {flags}"))["documents"][0].take();
    let (brief, full) = (document("--brief"), document(""));
    let actions = column(&brief["needs"], "action");
    assert_eq!(actions.iter().filter(|action| *action == "must_update").count(), 40);
    assert!(actions.len() < 70, "{}", actions.len());
    let counted = ["more", "omitted"].map(|key| brief[key]["needs"].as_u64().unwrap() as usize);
    assert_eq!(actions.len() + counted[0] + counted[1], column(&full["needs"], "id").len());
    assert_eq!(column(&document("--brief --all")["needs"], "id").len(), actions.len() + counted[0]);
}

#[test]
fn diff_check_and_map_are_cut_from_their_full_results() {
    let workspace = door();
    workspace.edit("index.rst", "80 ms", "60 ms").edit("door.py", "(speed)", "(speed, force)");
    for (command, headline, list, key, first) in [
        ("diff", "knockon: 1 thing to update", "untouched", "item", "SPEC_MOTOR"),
        ("diff", "1 caller left behind", "breaking", "symbol", "close_door"),
        ("check", "Open: 1 must update", "suspects", "id", "SPEC_MOTOR"),
        ("map close_door", "must change", "findings", "class", "must_change"),
    ] {
        let brief = workspace.json(&format!("{command} --brief"));
        assert!(is_part_of(&brief, &workspace.json(command)), "{brief}");
        assert!(brief["headline"].as_str().unwrap().contains(headline), "{brief}");
        assert_eq!(brief[list][0][key], first, "{brief}");
    }
    assert_eq!(workspace.json("diff --brief")["breaking"][0]["callers"][0]["file"], "cabin.py");
    assert_eq!(workspace.json("check --brief")["omitted"]["coverage"], 4);
}

#[test]
fn brief_shortens_json_and_nothing_else() {
    let workspace = door();
    assert!(workspace.error("needs --brief").contains("`knockon needs` has no `--brief`"));
    assert!(workspace.error("check --brief --format csv").contains("no output is JSON"));
    let run = workspace.run("change REQ_DOOR --brief -o ../short.json -o ../long.md --fail-on review");
    assert_eq!(run.code, 1);
    assert!(workspace.read("../short.json").contains("\"headline\""));
    assert_eq!(workspace.read("../long.md"), workspace.stdout("change REQ_DOOR"));
}
