//! The report as a whole, and the flags and settings that shape it.

use serde_json::json;

use crate::support::{Workspace, column};

const PAY: &str = "def charge(amount):\n    return amount\n\ndef fee():\n    return 1\n";
const ROUTES: &str = "@app.get('/invoices/{id}')\ndef invoice(id):\n    return id\n";

/// A branch that adds a parameter, changes a fee and drops a route.
fn shop() -> Workspace {
    let workspace = Workspace::new(&[
        ("billing/__init__.py", ""),
        ("billing/pay.py", PAY),
        ("billing/routes.py", ROUTES),
        ("orders/cart.py", "from billing.pay import charge\n\ndef buy():\n    charge(1)\n"),
        ("orders/web.py", "from orders.cart import buy\n"),
        ("tests/test_web.py", "import orders.web\n\ndef test_web(): pass\n"),
        ("CODEOWNERS", "/billing/ @acme/billing\n"),
    ]);
    workspace.commit("Base").edit("billing/pay.py", "(amount)", "(amount, currency)").edit("billing/pay.py", "1", "2");
    workspace.edit("billing/routes.py", "invoices", "bills");
    workspace
}

#[test]
fn a_file_has_its_place_consumers_and_tests() {
    let result = shop().json("diff");
    assert_eq!(
        result["files"][0],
        json!({
            "path": "billing/pay.py", "change": "modified", "old_path": null, "effect": "behaviour",
            "layer": "core", "domain": "billing", "kinds": [], "public_contract": true, "shared_by": ["billing", "orders"],
            "direct_consumers": ["orders/cart.py"], "indirect_consumers": ["orders/web.py"], "tests": ["tests/test_web.py"], "unlisted": 0,
        })
    );
    assert_eq!(column(&result["breaking"], "before"), ["charge(amount)", "GET /invoices/{id}"]);
    assert_eq!(column(&result["breaking"], "after"), ["charge(amount, currency)", ""]);
    assert_eq!(column(&result["user_facing"], "change"), ["changed", "removed", "added"]);
}

#[test]
fn risky_kinds_are_named() {
    let files = [
        (".github/workflows/ci.yml", "ci_workflow"),
        ("db/migrations/001_users.sql", "migration"),
        ("src/OrderDto.java", "dto"),
        ("src/OrderPlacedEvent.java", "event"),
        ("src/OrderRepository.java", "repository_interface"),
        ("src/SecurityConfig.java", "security_configuration"),
        ("src/controllers/orders.ts", "controller"),
        ("src/order.entity.ts", "entity"),
        ("src/utils.py", "shared_helper"),
    ];
    let workspace = Workspace::new(&[("src/a.py", "import utils\n"), ("src/b.py", "import utils\n")]);
    files.iter().fold(workspace.commit("Base"), |workspace, (file, _)| workspace.write(file, "a = 1\n"));
    assert_eq!(column(&workspace.json("diff")["files"], "kinds"), files.map(|(_, kind)| format!("[\"{kind}\"]")));
}

#[test]
fn the_pull_request_block_names_callers_owners_and_files() {
    let block = shop().stdout("diff --format pr");
    for line in [
        "- **Breaking changes**: **2**, with 1 caller not updated",
        "- `billing/pay.py`: public contract; shared by billing, orders",
        "- [ ] These tests pass: tests/test_web.py.",
        "- [ ] The callers left as they were are updated: orders/cart.py:4.",
        "- [ ] These domains were told: billing, orders (@&#8288;acme/billing).",
        "- [ ] The rollback plan is written down",
        "- Revert the change",
    ] {
        assert!(block.contains(line), "no {line} in {block}");
    }
}

#[test]
fn a_harmless_change_gets_a_few_lines() {
    let workspace = shop();
    workspace.commit("Change").write("README.md", "Words.\n".repeat(500)).edit("billing/pay.py", "2", "2  # cents");
    let report = workspace.stdout("diff");
    assert!(report.contains("Low") && report.lines().filter(|line| !line.is_empty()).count() <= 8, "{report}");
}

#[test]
fn many_new_lines_raise_nothing() {
    let workspace = shop();
    workspace.commit("Change").write("table.py", (0..401).map(|row| format!("ROW_{row} = 1\n")).collect::<String>());
    assert_eq!(workspace.json("diff")["risk"]["level"], "low");
}

#[test]
fn the_gates_follow_the_findings() {
    let workspace = shop();
    let codes = || ["breaking", "high", "critical"].map(|what| workspace.run(&format!("diff --fail-on {what}")).code);
    assert_eq!(codes(), [1, 1, 0]);
    workspace.commit("Change").edit("billing/pay.py", "2", "3");
    assert_eq!(codes(), [0, 0, 0]);
    workspace.write("migrations/001_drop.sql", "DROP TABLE carts;\n");
    assert_eq!(codes(), [1, 1, 1]);
}

#[test]
fn other_checkouts_are_searched_and_put_in_order() {
    let workspace = shop();
    workspace.write_all(&[
        ("../web/client.js", "fetch(`${base}/invoices/${id}`);\nfetch('/invoices/1/lines');\n"),
        ("../jobs/run.py", "from billing.pay import fee\nfee()\n"),
        ("../other/pay.py", "def charge(): pass\n"),
        ("../other/run.py", "from pay import charge\ncharge()\n"),
    ]);
    let result = workspace.json("diff --with ../jobs --with ../web --with ../other --with ../missing");
    let rows = ["consumer", "contract", "breaks"].map(|key| column(&result["consumers"], key));
    assert_eq!(rows, [["jobs", "web"], ["fee", "GET /invoices/{id}"], ["false", "true"]]);
    assert_eq!(column(&result["consumers"][1]["evidence"], "line"), ["1"]);
    assert_eq!(result["deploy_order"], json!(["web", "project", "jobs"]));
    assert!(
        column(&result["gaps"], "message").iter().any(|gap| gap.starts_with("../missing: not searched")),
        "{result}"
    );
}

#[test]
fn settings_name_domains_layers_contracts_and_notes() {
    let settings = "[review]\ncontracts = ['orders']\ninternal = ['billing/*.py']\nincident_notes = 'NOTES.md'\n\
        domains.sales = ['orders/**']\nlayers.checkout = ['**/cart.py']\n";
    let workspace = shop();
    workspace.write_all(&[
        ("knockon.toml", settings),
        ("NOTES.md", "## Outage\nIn orders/cart.py.\n\nDate: 3 January 2026\n"),
    ]);
    workspace.commit("Change").edit("orders/cart.py", "1", "1, 'EUR'").edit("billing/pay.py", "fee", "cost");
    let result = workspace.json("diff");
    assert_eq!([&result["files"][1]["domain"], &result["files"][1]["layer"]], ["sales", "checkout"]);
    assert_eq!(result["breaking"], json!([]));
    let reasons = result["risk"]["reasons"].to_string();
    assert!(
        reasons.contains("declared contract changed (cart.py)") && reasons.contains("cart.py (2026-01-03)"),
        "{reasons}"
    );
}

#[test]
fn a_bumped_dependency_names_its_importers() {
    let workspace = Workspace::new(&[
        ("requirements.txt", "PyYAML==5\n"),
        ("a.py", "import os\nimport yaml\n"),
        ("b.py", "yaml = 1\n"),
    ]);
    let result = workspace.commit("Base").edit("requirements.txt", "5", "6").json("diff");
    assert_eq!(result["signals"][0]["evidence"], json!([{"file": "a.py", "line": 2, "text": "yaml"}]));
}

#[test]
fn code_under_a_safety_requirement_is_high() {
    let need = ".. req:: Stop in time\n   :id: REQ_STOP\n   :tags: safety\n";
    let code = "# @need-ids: REQ_STOP\ndef stop():\n    return 1\n";
    let workspace = Workspace::new(&[
        ("docs/conf.py", "extensions = ['sphinx_needs']"),
        ("docs/index.rst", need),
        ("brake.py", code),
    ]);
    let result =
        workspace.commit("Base").edit("brake.py", "1", "2").write("test_brake.py", "def test_it(): pass").json("diff");
    assert_eq!(result["risk"]["reasons"], json!(["a safety-relevant requirement is at stake (REQ_STOP)"]));
}

#[test]
fn front_matter_has_no_credentials() {
    let workspace = shop();
    let repository = workspace.repository();
    repository.remote("origin", "https://bot:hunter2@example.com/acme/shop.git?token=hunter2").unwrap();
    workspace.stdout("diff --front-matter --output ImpactAnalysis.md");
    let report = workspace.read("ImpactAnalysis.md");
    let head = report.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---")).expect(&report).0;
    let commit = repository.head().unwrap().target().unwrap().to_string();
    assert!(
        ["2026-01-15", &commit, "main", "https://example.com/acme/shop.git"].iter().all(|value| head.contains(value)),
        "{head}"
    );
    assert!(!report.contains("hunter2"));
}

#[test]
fn bad_input_is_an_error_or_a_gap() {
    let workspace = Workspace::new(&[("config/app.yaml", "a: 1\n"), ("report.json", "{\"findings\": []}")]);
    workspace.commit("Base").write("config/app.yaml", "a: [1\n");
    let result = workspace.json("diff");
    assert!(
        column(&result["gaps"], "kind").contains(&"unparsed_contract".into()) && result["breaking"] == json!([]),
        "{result}"
    );
    assert!(workspace.error("diff --osv report.json").contains("report.json: not an OSV report"));
    assert!(workspace.error("diff --osv missing.json").contains("missing.json"));
    assert!(workspace.write("knockon.toml", "review.contracts = ['a[']").error("diff").contains("correct the pattern"));
}

#[test]
fn a_safety_requirement_behind_a_test_is_at_stake_only_if_code_was_altered() {
    let workspace = Workspace::new(&[
        ("docs/conf.py", "extensions = ['sphinx_needs']"),
        ("docs/index.rst", ".. req:: Stop in time\n   :id: REQ_STOP\n   :tags: safety\n"),
        ("brake.py", "def stop():\n    return 1\n"),
        ("test_brake.py", "import brake\n\n# @verifies REQ_STOP\ndef test_it(): brake.stop()\n"),
    ]);
    workspace.commit("Base").edit("brake.py", "1\n", "1\n\ndef go():\n    return 2\n");
    assert_eq!(workspace.json("diff")["risk"]["level"], "low");
    assert!(workspace.edit("brake.py", "1", "3").json("diff")["risk"]["reasons"].to_string().contains("REQ_STOP"));
}

#[test]
fn a_caller_is_told_once_and_factors_only_on_request() {
    let workspace = Workspace::new(&[("pay.py", PAY), ("test_pay.py", "import pay\n\npay.charge(1)\n")]);
    workspace.commit("Base").edit("pay.py", "charge", "bill");
    let report = workspace.stdout("diff");
    assert!(report.matches("`test_pay.py:3`").count() == 1, "{report}");
    assert!(!report.contains("Risk Factors"), "{report}");
    assert!(workspace.stdout("diff --all").contains("Risk Factors"));
    assert_eq!(column(&workspace.json("diff")["findings"], "class"), ["must_change"]);
}

#[test]
fn a_class_of_java_that_loses_public_leaves_only_other_packages_behind() {
    let workspace = Workspace::new(&[
        ("src/main/java/a/View.java", "package a;\npublic class View {}\n"),
        ("src/test/java/a/Near.java", "package a;\nclass Near { View view; }\n"),
        ("src/main/java/b/Far.java", "package b;\nimport a.View;\nclass Far { View view; }\n"),
    ]);
    workspace.commit("start").edit("src/main/java/a/View.java", "public ", "");
    let comment = workspace.stdout("diff --no-session --format markdown");
    assert!(comment.contains("Far.java") && !comment.contains("Near.java"), "{comment}");
}

#[test]
fn the_comment_says_once_what_puts_several_requirements_at_stake() {
    let code = "# codelink: R_FEE, R_TAX\ndef fee():\n    return 1\n\n# codelink: R_VAT\ndef vat():\n    return 3\n";
    let workspace = Workspace::new(&[("pay.py", code)]);
    let comment = workspace.commit("Base").edit("pay.py", "1", "2").stdout("diff");
    assert!(comment.contains("At stake: R_FEE (no test), R_TAX (no test), each through `fee`."), "{comment}");
    let comment = workspace.edit("pay.py", "3", "4").stdout("diff");
    assert!(comment.contains("R_TAX (no test), each through `fee`; R_VAT (no test) through `vat`."), "{comment}");
}

#[test]
fn a_bundle_is_compared_by_its_lines() {
    let bundle = "function open() { return 1; } // One.\n".repeat(15_000);
    let workspace = Workspace::new(&[("dist/index.js", &bundle), ("dist/small.js", "open(); // One.\n")]);
    workspace.commit("Base").write("dist/index.js", bundle.replacen("One", "Two", 1)).edit(
        "dist/small.js",
        "One",
        "Two",
    );
    let result = workspace.json("diff");
    assert_eq!(column(&result["files"], "effect"), ["behaviour", "cosmetic"]);
    assert_eq!(result["gaps"], json!([]));
}
