//! The document, the plan and the other formats.

use serde_json::Value;

use crate::support::{Run, Workspace, column};

#[test]
fn the_document() {
    insta::assert_snapshot!(Workspace::fixture("shop").stdout("map OrderStatus.ON_HOLD -m 'rename to PAUSED' --plan"));
}

#[test]
fn the_plan_places_every_finding_once() {
    let result = Workspace::fixture("shop").json("map OrderStatus.ON_HOLD --plan");
    let steps = result["plan"]["steps"].as_array().unwrap();
    let ids = |step: &Value| -> Vec<String> { serde_json::from_value(step["findings"].clone()).unwrap() };
    let mut placed: Vec<String> =
        steps.iter().flat_map(ids).chain(column(&result["plan"]["deferred"], "finding")).collect();
    placed.sort_by_key(|id| id[1..].parse::<u32>().unwrap());
    assert_eq!(placed, column(&result["findings"], "id"));
    let mut phases = column(&result["plan"]["steps"], "phase");
    phases.dedup();
    assert_eq!(phases, ["compatibility", "change", "data", "tests", "clean_up"]);
    assert!(steps.iter().all(|step| step["verify"][0] == "tests/test_service.py"));
}

#[test]
fn chains_run_both_ways_and_a_single_one_gets_no_graph() {
    let workspace = Workspace::new(&[
        ("a.py", "def low():\n    pass\n\ndef middle():\n    low()\n"),
        ("b.py", "from a import middle\n\ndef high():\n    middle()\n\ndef top():\n    high()\n"),
    ]);
    let document = workspace.stdout("map middle");
    assert!(document.contains("`top` → calls `high` → calls `middle`") && document.contains("`middle` → calls `low`"));
    assert!(!document.contains("mermaid") && !document.contains("### Database impact"));
    assert!(!workspace.stdout("map middle --depth 1").contains("`top`"));
}

#[test]
fn a_large_graph_is_collapsed() {
    let workspace = Workspace::new(&[("core.py", "def shared_step():\n    pass\n")]);
    for number in 0..60 {
        workspace.write(&format!("api/v{number}.py"), "from core import shared_step\ndef go():\n    shared_step()\n");
    }
    let graph = workspace.stdout("map shared_step --format mermaid");
    assert!(graph.contains("60 files") && graph.lines().count() < 15, "{graph}");
    assert!(workspace.stdout("map shared_step").lines().count() < 130);
}

#[test]
fn csv_has_a_row_for_each_finding() {
    let shop = Workspace::fixture("shop");
    let csv = shop.stdout("map hold_order --format csv");
    assert_eq!(csv.lines().count(), shop.json("map hold_order")["findings"].as_array().unwrap().len() + 1);
    assert!(csv.contains(
        "F1,must change,high,shop/orders/service.py,6,hold_order,defines hold_order,def hold_order(order):,"
    ));
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let shop = Workspace::fixture("shop");
    let with =
        |threads| Run::of(shop.command("map shop --deep --format json").env("RAYON_NUM_THREADS", threads)).stdout;
    assert!(with("1") == with("7") && with("1").contains("\"F20\""));
}

#[test]
fn an_unknown_target_gets_a_suggestion() {
    let shop = Workspace::fixture("shop");
    assert!(shop.error("map hold_ordre").contains("did you mean `hold_order`?"));
    assert!(shop.error("map shop/audt.py").contains("did you mean `shop/audit.py`?"));
    assert!(shop.error("map shop/audit.py:recrod").contains("did you mean `record`?"));
    assert!(shop.error("map ''").contains("no path, symbol or text"));
}

#[test]
fn odd_files_do_no_harm() {
    let workspace =
        Workspace::new(&[("a.py", "def größe_prüfen():\n    return 'é'\n"), ("b.md", "ééé`größe_prüfen`ééé\n")]);
    workspace.write("data.bin", b"gr\0\0\0").write("long.js", "xgröße_prüfen();".repeat(6000));
    let result = workspace.json("map größe_prüfen");
    assert!(column(&result["findings"], "file").contains(&"b.md".to_owned()));
    assert_eq!(column(&result["gaps"], "kind"), ["trace_limit"]);
}
