//! Hidden couplings, on a shop with one of each kind and some decoys.

use super::{factor, of_class, places};
use crate::support::{NOW, Workspace, column};

#[test]
fn every_planted_coupling_is_found_and_no_decoy_must_change() {
    let shop = Workspace::fixture("shop");
    for round in 0..5 {
        let status = shop.read("shop/orders/status.py") + "\n";
        shop.write("shop/orders/status.py", status)
            .write("deploy/dashboard.json", format!("{{ \"panels\": {round} }}"));
        shop.commit_as("Test Author", NOW + round, "Edit the statuses");
    }
    let result = shop.json("map OrderStatus.ON_HOLD");
    assert_eq!(
        of_class(&result, "must_change"),
        [
            "shop/orders/status.py:6 definition high",
            "shop/orders/service.py:7 reference high",
            "shop/orders/service.py:12 reference high",
            "tests/test_service.py:7 reference high",
        ]
    );
    assert_eq!(
        of_class(&result, "hidden_coupling"),
        [
            "shop/reports.py:2 sql high",
            "db/overdue.sql:1 sql high",
            "shop/notify.py:5 event high",
            "shop/access.py:2 permission medium",
            "config/app.yaml:2 configuration high",
            "shop/notify.py:9 configuration medium",
            "api/openapi.yaml:7 serialised high",
            "shop/reports.py:6 comparison high",
            "web/badge.ts:3 comparison high",
            "shop/reports.py:12 raw_string high",
            "deploy/dashboard.json:1 history medium",
            "tests/fixtures/orders.json:1 fixture high",
            "docs/orders.md:3 documentation high",
        ]
    );
    assert_eq!(
        places(&result, "likely_affected"),
        ["shop/api/views.py:5", "shop/generated/client.py:2", "tests/test_service.py:6"]
    );
    assert_eq!(places(&result, "out_of_scope"), ["CHANGELOG.md:3", "shop/tickets.py:5"]);
    let findings = result["findings"].as_array().unwrap();
    assert!(findings.iter().all(|found| found["generated"] == (found["file"] == "shop/generated/client.py")));
    assert!(!column(&result["findings"], "file").iter().any(|file| file.starts_with("vendor/")));
    assert_eq!(findings[1]["requirements"][0], "REQ_HOLD");
    assert_eq!(findings[5]["owners"][0], "@shop/data");
    assert_eq!(factor(&result, "coupling_opacity").0, Some(3));
}

#[test]
fn a_common_value_needs_its_own_words_around_it() {
    let shop = Workspace::fixture("shop");
    shop.write("shop/parcels.py", "def done(parcel):\n    return parcel.stage == 'shipped'  # shipped at last\n");
    shop.write("db/sent.sql", "SELECT id FROM orders WHERE status = 'shipped';\n");
    let result = shop.json("map OrderStatus.SHIPPED");
    assert!(of_class(&result, "hidden_coupling").contains(&"db/sent.sql:1 sql high".to_owned()));
    assert!(of_class(&result, "needs_verification").contains(&"shop/parcels.py:2 comparison low".to_owned()));
    assert!(!column(&result["findings"], "file").contains(&"docs/orders.md".to_owned()));
}

#[test]
fn a_common_word_does_not_flood_the_report() {
    let workspace = Workspace::new(&[(
        "users.py",
        "class Account:\n    name = None\n\ndef greet(a: Account):\n    return a.name\n",
    )]);
    for number in 0..40 {
        workspace.write(&format!("other{number}.py"), "def show(thing, row):\n    print(thing.name, row['name'])\n");
    }
    let result = workspace.json("map Account.name");
    assert_eq!(places(&result, "must_change"), ["users.py:2", "users.py:5"]);
    assert!(column(&result["findings"], "file").iter().all(|file| file == "users.py"));
    assert_eq!(column(&result["gaps"], "kind"), ["common_word"]);
    assert!(result["gaps"][0]["message"].as_str().unwrap().contains("in 40 files"));
}

#[test]
fn a_field_is_found_in_every_case_and_under_its_column() {
    let workspace = Workspace::new(&[
        ("app/models.py", "class Order:\n    shipped_at = Column('dispatch_time')\n"),
        ("web/order.ts", "export const late = (order: any) => order.shippedAt > 0;\n"),
        ("web/order.html", "<td class=\"shipped-at\"></td>\n"),
        ("q.sql", "SELECT dispatch_time FROM orders;\n"),
        ("unrelated.py", "unshipped_atlas = 1\n"),
    ]);
    let result = workspace.json("map Order.shipped_at");
    assert_eq!(places(&result, "hidden_coupling"), ["q.sql:1", "web/order.html:1", "web/order.ts:1"]);
    assert!(!column(&result["findings"], "file").contains(&"unrelated.py".to_owned()));
}

#[test]
fn a_handler_leads_to_the_clients_of_its_route() {
    let workspace = Workspace::new(&[
        ("api.py", "@app.post('/orders/{id}/refund')\ndef refund_order(id):\n    pass\n"),
        ("client.js", "fetch(`/orders/${id}/refund`);\nfetch(`/orders/${id}/cancel`);\n"),
    ]);
    assert_eq!(of_class(&workspace.json("map refund_order"), "hidden_coupling"), ["client.js:1 route high"]);
}

#[test]
fn text_with_no_definition_is_mapped_too() {
    let workspace = Workspace::new(&[
        (".env.example", "RETRY_LIMIT=3\n"),
        ("worker.go", "package main\nvar limit = os.Getenv(\"RETRY_LIMIT\")\n"),
        ("schema.sql", "CREATE TABLE orders (\n  paid_at timestamp\n);\n"),
    ]);
    assert_eq!(places(&workspace.json("map RETRY_LIMIT"), "must_change"), [".env.example:1", "worker.go:2"]);
    let dropped = workspace.json("map orders.paid_at -m 'drop the column'");
    assert_eq!(places(&dropped, "must_change"), ["schema.sql:2"]);
    assert_eq!((factor(&dropped, "reversibility").0, &dropped["risk"]["level"]), (Some(3), &"high".into()));
}

#[test]
fn a_soft_edge_into_safety_relevant_code_is_opaque() {
    let workspace = Workspace::new(&[
        ("docs/conf.py", "extensions = ['sphinx_needs']\n"),
        ("docs/index.rst", ".. req:: Stop\n   :id: REQ_STOP\n   :tags: safety\n"),
        ("modes.py", "LIMP_HOME = 'limp_home'\n"),
        ("brake.py", "# @implements REQ_STOP\ndef stop(mode):\n    return mode == 'limp_home'\n"),
    ]);
    let (score, observation) = factor(&workspace.json("map LIMP_HOME"), "coupling_opacity");
    assert!(score == Some(3) && observation.contains("REQ_STOP"), "{observation}");
}

#[test]
fn a_program_in_another_language_is_judged_by_its_lines() {
    let shop = Workspace::fixture("shop");
    let found = of_class(
        &shop.write("tools/late.rb", "warn(order) if order.status == 'on_hold'\n").json("map OrderStatus.ON_HOLD"),
        "hidden_coupling",
    );
    assert!(found.contains(&"tools/late.rb:1 comparison high".to_owned()), "{found:?}");
}
