//! Results that are not named after the test in the source.

use serde_json::Value;

use super::{add_needs, committed, gaps, requirements};
use crate::support::Workspace;

/// The result for cases that are written `class|name`. One with a `!` fails.
fn compared(workspace: &Workspace, before: &str, after: &str) -> Value {
    for (file, cases) in [("before.xml", before), ("after.xml", after)] {
        let case = |written: &str| {
            let (class, name) = written.trim_start_matches('!').split_once('|').unwrap();
            format!(
                "<testcase classname='{class}' name='{name}'>{}</testcase>",
                if written.starts_with('!') { "<error/>" } else { "" }
            )
        };
        workspace.write(file, format!("<testsuite>{}</testsuite>", cases.split(';').map(case).collect::<String>()));
    }
    workspace.json("diff --junit-base before.xml --junit after.xml")
}

const GTESTS: &str = "#include <a>\n// @verifies REQ_A\nTEST(S, A) {}\n// @verifies REQ_B\nTEST(S, B) {}\n";

#[test]
fn a_program_of_cmake_stands_for_the_tests_that_it_runs() {
    let cmake = "set(SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/s.cc)\nadd_executable(all ${SOURCES})\nadd_test(whole all)\nadd_test(NAME one COMMAND $<TARGET_FILE:all> --gtest_filter=*.B)";
    let workspace = committed(&[("t/s.cc", GTESTS), ("t/CMakeLists.txt", cmake)]);
    assert_eq!(
        requirements(&compared(&workspace, "whole|whole", "!whole|whole"), "after"),
        ["REQ_A:regression", "REQ_B:regression"]
    );
    assert_eq!(requirements(&compared(&workspace, "one|one", "!one|one"), "after"), ["REQ_B:regression"]);
}

#[test]
fn a_crashed_shard_fails_the_tests_that_have_no_result() {
    let workspace = committed(&[("t/s.cc", GTESTS), ("t/BUILD.bazel", "cc_test(srcs = glob(['*.cc']), name = 'all')")]);
    let result = compared(&workspace, "S|A;S|B", "S|A;!|t/all_shard_2/2");
    assert_eq!(requirements(&result, "after"), ["REQ_B:regression"]);
    assert_eq!(gaps(&result, "unmatched_result"), "");
}

#[test]
fn an_inherited_test_has_the_results_of_each_class_that_does_not_override_it() {
    let workspace = committed(&[
        ("tests/base.py", "class Base:\n    # @verifies REQ_A\n    def test_a(self): pass\n"),
        (
            "tests/test_x.py",
            "from base import Base as B\nclass Mid(B): pass\nclass TestX(Mid): pass\nclass TestOwn(B):\n    def test_a(self): pass\n",
        ),
    ]);
    let before = "tests.test_x.TestX|test_a;tests.test_x.TestOwn|test_a";
    assert_eq!(requirements(&compared(&workspace, before, &format!("!{before}")), "after"), ["REQ_A:regression"]);
    assert!(requirements(&compared(&workspace, before, &before.replace(';', ";!")), "after").is_empty());
}

#[test]
fn only_a_failure_that_belongs_to_no_test_is_a_gap() {
    let workspace = committed(&[("t/s_test.cc", &format!("{GTESTS}TEST(S, Unmarked) {{}}"))]);
    let gap = gaps(&compared(&workspace, "S|A", "!S|A;!S|Unmarked;!smoke|smoke;lint|lint"), "unmatched_result");
    assert!(gap.contains("1 failed case") && gap.contains(": smoke;"), "{gap}");
}

#[test]
fn a_test_need_that_regresses_lists_what_it_verifies() {
    let workspace = committed(&[("tests/test_a.py", "def test_a():\n    \"\"\"@test_case TC_01\"\"\"\n")]);
    add_needs(
        &workspace,
        &[("req", "REQ_A", "A", ""), ("req", "REQ_B", "B", ""), ("test", "TC_01", "T", ":links: REQ_A")],
    );
    let result = compared(&workspace, "tests.test_a|test_a", "!tests.test_a|test_a");
    assert_eq!(requirements(&result, "after"), ["REQ_A:regression", "TC_01:regression"]);
}
