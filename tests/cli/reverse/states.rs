//! The reports under `fixtures/test-results` are what each runner wrote before and after the edit that is made here.

use super::{committed, gaps, requirements};
use crate::support::Workspace;

const BOTH: &str = "diff --junit-base before.xml --junit after.xml";

fn edited(runner: &str, file: &str, old: &str, new: &str) -> Workspace {
    let workspace = Workspace::fixture(&format!("test-results/{runner}"));
    workspace.commit("Start").edit(file, old, new);
    workspace
}

#[test]
fn pytest() {
    let workspace = edited("pytest", "door/lock.py", "= 80", "= 120");
    let result = workspace.json(BOTH);
    assert!(requirements(&result, "before").contains(&"REQ_UNLOCK:confirmed".into()));
    let states = ["REQ_CRASH:unconfirmed", "REQ_LAMP:confirmed", "REQ_RELOCK:confirmed", "REQ_UNLOCK:regression"];
    assert_eq!(requirements(&result, "after"), states);
    assert_eq!(
        crate::support::column(&workspace.json("diff")["requirements_by_import"], "id"),
        ["REQ_CRASH", "REQ_LAMP", "REQ_RELOCK"]
    );
    insta::assert_snapshot!(workspace.stdout(BOTH));
    let result = workspace.write("door/lock.py", workspace.read("door/lock.py") + "\nprint()\n").json(BOTH);
    assert_eq!(requirements(&result, "after"), states);
}

#[test]
fn googletest() {
    let result = edited("googletest", "src/brake.cpp", "* 2", "* 3").json(BOTH);
    assert_eq!(requirements(&result, "after"), ["REQ_FORCE:regression", "REQ_LIGHT:partial", "REQ_PEDAL:regression"]);
}

#[test]
fn nextest() {
    let result = edited("nextest", "src/flow.rs", "min(40)", "min(45)").json(BOTH);
    assert_eq!(requirements(&result, "after"), ["REQ_LIMIT:regression", "REQ_SLOW:confirmed"]);
}

#[test]
fn only_a_regression_trips_the_gate() {
    let workspace = edited("pytest", "door/lock.py", "= 80", "= 120");
    let code = |reports: &str| workspace.run(&format!("diff --fail-on regression {reports}")).code;
    assert_eq!(code("--junit-base before.xml --junit after.xml"), 1);
    assert_eq!(code("--junit-base after.xml --junit after.xml"), 0);
    assert_eq!(code("--junit-base after.xml --junit before.xml"), 0);
    assert_eq!(code("--junit after.xml"), 0);
    let result = workspace.json("diff --fail-on regression --junit after.xml");
    assert!(requirements(&result, "after").contains(&"REQ_UNLOCK:failing".into()));
    assert!(gaps(&result, "no_base_results").contains("--junit-base"));
}

#[test]
fn a_regression_is_reported_even_if_no_import_explains_it() {
    let workspace = Workspace::fixture("test-results/pytest");
    assert_eq!(requirements(&workspace.commit("Start").json(BOTH), "via"), ["REQ_UNLOCK:result"]);
    assert_eq!(requirements(&workspace.json("diff --junit-base after.xml --junit after.xml"), "via"), [""; 0]);
}

#[test]
fn reports_can_carry_the_links_and_come_in_several_files() {
    let suite = |cases: &str| format!("<testsuite>{cases}</testsuite>");
    let linked =
        "<testcase name='d'><properties><property name='PartiallyVerifies' value='REQ_3'/></properties></testcase>";
    let workspace = committed(&[
        ("a.py", "x = 1"),
        ("base.xml", &suite(&format!("<testcase name='a [REQ_1]'/><testcase name='e [REQ_4]'/>{linked}"))),
        (
            "one.xml",
            &suite("<testcase name='a [REQ_1]'/><testcase name='b[REQ_1, REQ_2][utf-8]'><failure/></testcase>"),
        ),
        ("two.xml", &suite("<testcase name='c [REQ_2]'/><testcase name='d'><error/></testcase>")),
    ]);
    let result = workspace.write("a.py", "x = 2").json("diff --junit one.xml two.xml --junit-base base.xml");
    assert_eq!(
        requirements(&result, "after"),
        ["REQ_1:regression", "REQ_2:partial", "REQ_3:regression", "REQ_4:unconfirmed"]
    );
}

#[test]
fn a_bad_report_stops_the_run_and_an_empty_one_is_a_gap() {
    let workspace = committed(&[
        ("cut.xml", "<testsuite>\n<testcase name='a'>"),
        ("other.xml", "<html/>"),
        ("empty.xml", "<testsuites/>"),
    ]);
    assert!(
        workspace.error("diff --junit cut.xml").contains("cut.xml:2: not a JUnit report (it ends inside an element)")
    );
    assert!(workspace.error("diff --junit other.xml").contains("it has no <testsuite>"));
    assert!(workspace.error("diff --junit none.xml").contains("none.xml: no such file"));
    assert!(gaps(&workspace.json("diff --junit empty.xml"), "empty_report").starts_with("empty.xml"));
}
