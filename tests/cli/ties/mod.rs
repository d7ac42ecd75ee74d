//! A value from a need to the places that hold it, and back.

mod cases;
mod drift;
mod patch;

use crate::support::{Workspace, column};

const CONSTANT: &str = "src/timing.h";

/// A requirement of 250 ms with its constant and its test, and the same number about a lamp.
fn valve() -> Workspace {
    let workspace = Workspace::fixture("inlet-valve");
    workspace.commit("Start").branch("work");
    workspace
}

fn is_complete(workspace: &Workspace) -> bool {
    workspace.run("diff main --fail-on must-update").code == 0
}

#[test]
fn places_come_with_their_kind_and_their_tie() {
    let result = valve().json("change REQ_CLOSE --from 250ms --to 200ms");
    let places = &result["documents"][0]["places"];
    assert_eq!(column(places, "file"), [CONSTANT, "tests/test_valve.py"]);
    assert_eq!(column(places, "line"), ["3", "6"]);
    assert_eq!(column(places, "kind"), ["constant", "test"]);
    assert_eq!(column(&places[0]["ties"], "kind"), ["wording"]);
}

#[test]
fn a_changed_constant_disagrees_with_its_requirement_until_that_follows() {
    let workspace = valve();
    workspace.edit(CONSTANT, "250000UL", "200000UL").edit("tests/test_valve.py", "0.25", "0.2");
    let found = &workspace.json("diff main")["disagreements"];
    assert_eq!(column(found, "id"), ["REQ_CLOSE"]);
    assert_eq!([&found[0]["stated"], &found[0]["actual"]], ["250 ms", "200000 us"]);
    assert!(workspace.stdout("diff main").contains("It states 250 ms, but VALVE_CLOSE_TIMEOUT_US is now 200 ms"));
    assert!(!is_complete(&workspace));
    assert!(is_complete(workspace.edit("docs/index.rst", "within 250 ms", "within 0.2 s")));
}

#[test]
fn a_place_that_got_another_value_than_the_requirement_stays_open() {
    let workspace = valve();
    workspace.edit("docs/index.rst", "within 250 ms", "within 200 ms").edit("tests/test_valve.py", "0.25", "0.2");
    workspace.edit(CONSTANT, "250000UL", "2000000UL");
    assert_eq!(column(&workspace.json("diff main")["untouched"], "rule"), ["wrong-new-value"]);
    assert!(is_complete(workspace.edit(CONSTANT, "2000000UL", "200000UL")));
}

#[test]
fn a_line_of_code_leads_to_its_requirement_and_gives_a_bare_number_its_unit() {
    let workspace = valve();
    for change in ["--to 200000", "--to '200 ms'", "--from 250000 --to 200000"] {
        let result = workspace.json(&format!("change {CONSTANT}:3 {change}"));
        assert_eq!(result["documents"][0]["target"]["id"], "REQ_CLOSE");
        assert_eq!(result["documents"][0]["change"]["values"], serde_json::json!([{"from": "250 ms", "to": "200 ms"}]));
    }
    assert!(workspace.error(&format!("change {CONSTANT}:1")).contains("no need states a value on it"));
}

#[test]
fn the_sign_off_of_a_place_lapses_with_its_line() {
    let workspace = valve();
    workspace.edit("docs/index.rst", "within 250 ms", "within 200 ms").edit("tests/test_valve.py", "0.25", "0.2");
    workspace.stdout(&format!("signoff {CONSTANT}:3 --for REQ_CLOSE --reason 'a watchdog, not the limit'"));
    assert!(is_complete(workspace.edit(CONSTANT, "#pragma once", "#pragma once\n\n#include <stdint.h>")));
    assert!(!is_complete(workspace.edit(CONSTANT, "250000UL", "250000u")));
}
