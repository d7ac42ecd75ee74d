use serde_json::json;

use super::{committed, gaps};
use crate::support::{Workspace, column};

fn project() -> Workspace {
    committed(&[
        ("app/__init__.py", ""),
        ("app/base.py", "RATE = 1\n"),
        ("app/middle.py", "import os\nfrom . import base\n"),
        ("app/other.py", "x = 1\n"),
        ("tests/helper.py", "import app.middle\n"),
        ("tests/test_base.py", "from app.base import RATE\ndef test_rate(): assert RATE\n"),
        ("tests/test_all.py", "import helper\n"),
        ("tests/test_other.py", "import app.other\n"),
    ])
}

#[test]
fn tests_are_found_through_imports_with_their_chains() {
    let workspace = project();
    workspace.edit("app/base.py", "1", "2");
    let step = |from, line, to| json!({"from": from, "to": to, "line": line, "kind": "import"});
    let long = [
        step("tests/test_all.py", 1, "tests/helper.py"),
        step("tests/helper.py", 1, "app/middle.py"),
        step("app/middle.py", 2, "app/base.py"),
    ];
    assert_eq!(
        workspace.json("diff")["tests"],
        json!([
            {"file": "tests/test_base.py", "reach": "symbol", "symbols": ["RATE"], "changed": "app/base.py", "chain": [step("tests/test_base.py", 1, "app/base.py")]},
            {"file": "tests/test_all.py", "reach": "import", "symbols": [], "changed": "app/base.py", "chain": long},
        ])
    );
    assert_eq!(workspace.stdout("diff --format tests"), "tests/test_all.py\ntests/test_base.py\n");
}

#[test]
fn a_deleted_or_moved_file_affects_the_tests_that_imported_it() {
    let workspace = project();
    workspace.remove("app/other.py");
    assert_eq!(workspace.stdout("diff --format tests"), "tests/test_other.py\n");
    assert!(gaps(&workspace.json("diff"), "unresolved_import").contains("app.other (tests/test_other.py:1)"));
    assert_eq!(workspace.write("app/moved.py", "x = 1\n").stdout("diff --format tests"), "tests/test_other.py\n");
}

#[test]
fn package_and_fixture_files_affect_the_tests_that_run_them() {
    let all = "tests/test_all.py\ntests/test_base.py\ntests/test_other.py\n";
    assert_eq!(project().write("app/__init__.py", "setup()\n").stdout("diff --format tests"), all);
    assert_eq!(project().write("tests/conftest.py", "setup()\n").stdout("diff --format tests"), all);
}

#[test]
fn a_source_file_affects_the_tests_of_its_header() {
    let workspace = Workspace::fixture("test-results/googletest");
    workspace.commit("Start").edit("src/brake.cpp", "* 2", "* 3");
    assert_eq!(workspace.stdout("diff --format tests"), "tests/brake_test.cpp\n");
}

#[test]
fn a_ros_package_affects_the_tests_of_its_dependents() {
    let manifest = |name, used| format!("<package><name>{name}</name><depend>{used}</depend></package>");
    let workspace = committed(&[
        ("msgs/package.xml", &manifest("msgs", "std_msgs")),
        ("msgs/msg/Pose.msg", "float32 x\n"),
        ("nav/package.xml", &manifest("nav", "msgs")),
        ("ui/package.xml", &manifest("ui", "nav")),
        ("ui/test/test_ui.py", ""),
        ("log/package.xml", &manifest("log", "rclpy")),
        ("log/test/test_log.py", ""),
    ]);
    assert_eq!(workspace.edit("msgs/msg/Pose.msg", "32", "64").stdout("diff --format tests"), "ui/test/test_ui.py\n");
    assert!(workspace.stdout("diff --all").contains("1 file, 1 of them only through package.xml"));
}

#[test]
fn a_language_whose_imports_are_not_read_is_a_gap() {
    let workspace = committed(&[("Door.cs", "int a;\n")]);
    assert!(gaps(&workspace.edit("Door.cs", "a", "b").json("diff"), "unsupported_language").contains("Door.cs"));
}

#[test]
fn a_test_reaches_a_symbol_through_its_callers_and_a_file_through_code_on_load() {
    let workspace = committed(&[
        (
            "tariff.py",
            "def _hours(m):\n    return m // 60\n\ndef cents(m):\n    return _hours(m)\n\ndef label():\n    return 'Bay'\n",
        ),
        ("till.py", "from tariff import cents as price\n\ndef fee(m):\n    return price(m)\n"),
        ("tests/test_fee.py", "from till import fee\n\n# @verifies R_FEE\ndef test_fee():\n    assert fee(1)\n"),
        (
            "tests/test_label.py",
            "from tariff import label\n\n# @verifies R_LABEL\ndef test_label():\n    assert label()\n",
        ),
    ]);
    let result = workspace.edit("tariff.py", "m // 60", "m // 30").json("diff");
    assert_eq!(column(&result["tests"], "reach"), ["import", "symbol"]);
    assert_eq!(
        [column(&result["requirements"], "id"), column(&result["requirements_by_import"], "id")],
        [["R_FEE"], ["R_LABEL"]]
    );
    let result = workspace.edit("tariff.py", "def label", "connect()\n\ndef label").json("diff");
    assert_eq!(column(&result["tests"], "reach"), ["file", "file"]);
    assert_eq!(column(&result["requirements"], "id"), ["R_FEE", "R_LABEL"]);
}

#[test]
fn bazel_says_which_of_two_headers_an_include_means() {
    let rule = "cc_library(\n    name = \"gauge\",\n    include_prefix = \"dash/gauge\",\n    strip_include_prefix = \"src\",\n)\n";
    let workspace = committed(&[
        ("gauge/BUILD", rule),
        ("gauge/src/dial.h", "int angle();\n"),
        ("legacy/dial.h", "int steps();\n"),
        ("app/main.cpp", "#include \"dash/gauge/dial.h\"\n"),
    ]);
    assert_eq!(column(&workspace.json("imports")["edges"], "to"), ["gauge/src/dial.h"]);
}
