//! A change that is already made: `diff`, and `map` with no argument.

use serde_json::json;

use super::{factor, of_class, places};
use crate::support::{Workspace, column};

fn shop() -> Workspace {
    let shop = Workspace::fixture("shop");
    shop.commit("Start");
    shop
}

#[test]
fn a_changed_value_leaves_its_copies_behind() {
    let shop = shop();
    shop.edit("shop/orders/status.py", "\"on_hold\"", "\"paused\"").edit("db/overdue.sql", "on_hold", "paused");
    for command in ["diff", "map"] {
        let result = shop.json(command);
        let hidden = places(&result, "hidden_coupling");
        assert!(hidden.contains(&"web/badge.ts:3".to_owned()) && !hidden.contains(&"db/overdue.sql:1".to_owned()));
        assert!(places(&result, "must_change").is_empty());
        assert_eq!(factor(&result, "reversibility").0, Some(2));
    }
    assert!(shop.stdout("diff --front-matter").contains("### Places That This Change Left Behind"));
}

#[test]
fn a_rename_must_change_only_what_it_has_not_edited() {
    let shop = shop();
    shop.edit("shop/orders/service.py", "def hold_order", "def pause_order");
    shop.write("tests/test_service.py", shop.read("tests/test_service.py").replace("hold_order", "pause_order"));
    assert_eq!(places(&shop.json("diff"), "must_change"), ["shop/api/views.py:1", "shop/api/views.py:5"]);
    shop.write("shop/api/views.py", shop.read("shop/api/views.py").replace("hold_order", "pause_order"));
    assert_eq!(shop.json("diff")["findings"], json!([]));
}

#[test]
fn a_moved_or_deleted_file_breaks_its_importers() {
    let shop = shop();
    shop.write("shop/trail.py", shop.read("shop/audit.py")).remove("shop/audit.py");
    assert_eq!(places(&shop.json("diff"), "must_change"), ["shop/orders/service.py:1"]);
    shop.write("shop/audit.py", "from shop.trail import record\n");
    assert_eq!(shop.json("diff")["findings"], json!([]));
    shop.remove("shop/audit.py").remove("shop/trail.py");
    assert_eq!(places(&shop.json("diff"), "must_change"), ["shop/orders/service.py:1", "shop/orders/service.py:8"]);
}

#[test]
fn a_renamed_key_event_or_column_is_followed() {
    let workspace = Workspace::new(&[
        ("config.yaml", "retry_limit: 3\n"),
        (
            "send.py",
            "def send(bus, config, db):\n    bus.emit('invoice.created')\n    db.run('SELECT paid_at FROM bills')\n    return config['retry_limit']\n",
        ),
        ("listen.js", "bus.on('invoice.created', mail);\n"),
    ]);
    workspace.commit("Start").edit("config.yaml", "retry_limit", "attempts").edit(
        "send.py",
        "invoice.created",
        "invoice.issued",
    );
    workspace.write("migrations/2.sql", "ALTER TABLE bills DROP COLUMN paid_at;\n");
    let result = workspace.json("diff");
    assert_eq!(
        of_class(&result, "hidden_coupling"),
        ["send.py:3 sql high", "listen.js:1 event high", "send.py:4 configuration high"]
    );
    assert_eq!(factor(&result, "reversibility").0, Some(3));
}

#[test]
fn a_harmless_change_adds_nothing() {
    let shop = shop();
    shop.edit("docs/orders.md", "payment", "money").edit("shop/audit.py", "    print", "    # Shown.\n    print");
    assert_eq!(shop.json("diff")["findings"], json!([]));
    shop.edit("shop/audit.py", "print(entity)", "print(repr(entity))");
    assert_eq!(column(&shop.json("diff")["findings"], "class"), ["likely_affected"]);
    assert!(shop.stdout("diff").contains("knockon: nothing left behind."));
}

#[test]
fn with_nothing_to_map_it_says_what_to_pass() {
    assert!(shop().error("map").contains("the working tree is clean, so there is no change to map; name a symbol"));
    assert!(Workspace::fixture("shop").error("map").contains("no git repository"));
}

#[test]
fn a_value_that_was_only_borrowed_is_not_followed() {
    let workspace = Workspace::new(&[
        ("paging.py", "PAGE_SIZE = 20\n\ndef size(query):\n    return query['page_size']\n"),
        ("legacy.py", "class Old:\n    parameter = 'page_size'\n"),
        ("tests/test_paging.py", "PARAMETER = 'page_size'\n"),
        ("static/bundle.js", "function TokenLogin() {}\nvar shown = 'page_size';\n"),
        ("login.py", "def token(request):\n    return request['HTTP_AUTHORIZATION']\n"),
        ("docs/login.md", "`TokenLogin` reads `HTTP_AUTHORIZATION`.\n"),
    ]);
    workspace.commit("Start").remove("legacy.py").remove("static/bundle.js").write("tests/test_paging.py", "");
    workspace.edit("login.py", "HTTP_AUTHORIZATION", "authorization");
    assert_eq!(workspace.json("diff")["findings"], json!([]));
}

#[test]
fn code_that_is_added_after_a_function_does_not_change_it() {
    let workspace = Workspace::new(&[
        ("paths.py", "def split(name):\n    return name.split('.')\n"),
        ("app.py", "from paths import split\nsplit('a.b')\n"),
    ]);
    workspace.commit("Start");
    workspace.write("paths.py", workspace.read("paths.py") + "\n\nclass Errors:\n    pass\n");
    assert_eq!(workspace.json("diff")["findings"], json!([]));
}

#[test]
fn tools_add_nothing_to_the_breadth_of_a_change() {
    let workspace = Workspace::new(&[
        ("tools/review/helpers.py", "def post(text): pass\n"),
        ("tools/review/check.py", "from helpers import post\npost('a')\n"),
    ]);
    workspace.commit("Start");
    workspace.edit("tools/review/helpers.py", "pass", "print(text)");
    assert_eq!(factor(&workspace.json("diff"), "breadth").0, Some(0));
}
