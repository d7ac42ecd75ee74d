use super::{add_needs, committed, gaps, requirements, section};
use crate::support::{Workspace, column};

const DOOR: &str = "BASE = 40\nDELAY = BASE * 2\n\n\nclass Door:\n    # codelink: REQ_UNLOCK\n    def unlock(self):\n        wait(DELAY, 'ms')\n\n    \
    # codelink: REQ_LOCK\n    def lock(self):\n        bolt(1)\n";
const TESTS: &str = "import door\n\n\n@confirms('REQ_OPEN')\ndef test_open():\n    assert 1, door.Door().lock()\n\n\n@confirms('REQ_SHUT')\ndef test_shut():\n    assert 2, door.Door().lock()\n";

fn after_edit(file: &str, text: &str, old: &str, new: &str) -> Vec<String> {
    requirements(&committed(&[(file, text)]).edit(file, old, new).json("diff"), "via")
}

#[test]
fn an_edit_touches_its_own_marker_and_not_the_neighbour() {
    assert_eq!(after_edit("door.py", DOOR, "bolt(1)", "bolt(2)"), ["REQ_LOCK:marker"]);
    assert_eq!(after_edit("door.py", DOOR, "BASE = 40", "BASE = 50"), ["REQ_UNLOCK:marker"]);
    assert_eq!(after_edit("door.py", DOOR, "def lock", "def secure"), ["REQ_LOCK:marker"]);
    assert_eq!(after_edit("door.py", DOOR, "bolt(1)\n", "bolt(1)\n\n    def stop(self):\n        bolt(1)\n"), [""; 0]);
    let c = "// codelink: REQ_A\nint a() {\n  return 1;\n}\n\n// codelink: REQ_B\nint b() {\n  x();\n  return 1;\n}\n";
    assert_eq!(after_edit("a.c", c, "  x();\n", ""), ["REQ_B:marker"]);
    assert_eq!(after_edit("a.c", c, "}\n", "}\n\nint c() {\n  return 1;\n}\n"), [""; 0]);
    assert_eq!(
        after_edit("a.c", &format!("// codelink: REQ_FILE\n\n{c}"), "x()", "y()"),
        ["REQ_B:marker", "REQ_FILE:marker"]
    );
    let yaml = "name: a\n# codelink: REQ_A\nlimit: 1\n\n# codelink: REQ_B\nrate: 2\n";
    assert_eq!(after_edit("a.yaml", yaml, "2", "3"), ["REQ_B:marker"]);
    assert_eq!(after_edit("a.yaml", yaml, "1", "1  # why"), [""; 0]);
}

#[test]
fn comments_and_layout_affect_nothing() {
    let workspace = committed(&[("door.py", DOOR), ("tests/test_door.py", TESTS)]);
    workspace.edit(
        "door.py",
        "wait(DELAY, 'ms')",
        "\"\"\"Opens.\"\"\"\n        wait(  # codelink: REQ_NEW\n            DELAY,\n            \"ms\",\n        )",
    );
    let result = workspace.json("diff");
    assert!(requirements(&result, "via").is_empty() && column(&result["tests"], "file").is_empty(), "{result:#}");
}

#[test]
fn a_removed_marker_is_reported_and_a_moved_one_is_not() {
    assert_eq!(after_edit("door.py", DOOR, "    # codelink: REQ_LOCK\n", ""), ["REQ_LOCK:removed_marker"]);
    assert_eq!(
        after_edit(
            "door.py",
            DOOR,
            "# codelink: REQ_LOCK\n    def lock(self):\n",
            "def lock(self):\n        # codelink: REQ_LOCK\n"
        ),
        [""; 0]
    );
    let workspace = committed(&[("door.py", DOOR)]);
    assert_eq!(
        requirements(&workspace.remove("door.py").json("diff"), "via"),
        ["REQ_LOCK:removed_marker", "REQ_UNLOCK:removed_marker"]
    );
    assert_eq!(requirements(&workspace.write("gate.py", DOOR).json("diff"), "via"), [""; 0]);
}

#[test]
fn an_affected_test_brings_in_what_it_confirms() {
    let workspace = committed(&[("door.py", DOOR), ("tests/test_door.py", TESTS)]);
    assert_eq!(
        requirements(&workspace.edit("tests/test_door.py", "assert 2", "assert 3").json("diff"), "via"),
        ["REQ_SHUT:test"]
    );
    let result = workspace.edit("door.py", "bolt(1)", "bolt(2)").json("diff");
    assert_eq!(requirements(&result, "via"), ["REQ_LOCK:marker", "REQ_OPEN:test", "REQ_SHUT:test"]);
    assert_eq!(requirements(&result, "after"), ["REQ_LOCK:gap", "REQ_OPEN:unconfirmed", "REQ_SHUT:unconfirmed"]);
    assert_eq!(gaps(&result, "unknown_marker"), "");
    let report = workspace.stdout("diff --all");
    insta::assert_snapshot!(section(&report, "Affected Requirements") + &section(&report, "Affected Tests"));
}

#[test]
fn a_marker_in_a_header_covers_the_definition() {
    let workspace = Workspace::fixture("test-results/googletest");
    workspace.remove("tests/brake_test.cpp").commit("Start").edit("src/brake.cpp", "> 0", "> 1");
    assert_eq!(requirements(&workspace.json("diff"), "via"), ["REQ_LIGHT:marker"]);
}

#[test]
fn a_marker_on_a_type_covers_methods_that_are_defined_apart() {
    let text = "use a;\n// codelink: REQ_A\nstruct Door;\nimpl Door { fn open() { 1; } }\nfn door() { 2; }\n";
    assert_eq!(after_edit("a.rs", text, "1", "3"), ["REQ_A:marker"]);
    assert_eq!(after_edit("a.rs", text, "2", "3"), [""; 0]);
}

#[test]
fn markers_can_be_switched_off() {
    let workspace = committed(&[("door.py", DOOR), ("pharaoh.toml", "[pharaoh.codelinks]\nenabled = false")]);
    let result = workspace.edit("door.py", "bolt(1)", "bolt(2)").json("diff");
    assert!(requirements(&result, "via").is_empty() && gaps(&result, "codelinks_off").contains("pharaoh.toml"));
}

#[test]
fn links_can_be_declared() {
    let links = "[code.links]\nREQ_BOLT = ['door.py::Door.lock', 'tests/*.py::test_shut']\nREQ_DATA = ['data/']\nREQ_GONE = ['door.py::gone']\n";
    let workspace = committed(&[
        ("knockon.toml", links),
        ("door.py", DOOR),
        ("tests/test_it.py", "def test_shut(): pass"),
        ("data/a.json", "1"),
    ]);
    assert_eq!(requirements(&workspace.edit("door.py", "'ms'", "'s'").json("diff"), "via"), ["REQ_UNLOCK:marker"]);
    let result = workspace.commit("Next").edit("door.py", "bolt(1)", "bolt(2)").write("data/a.json", "2").json("diff");
    assert_eq!(requirements(&result, "via"), ["REQ_BOLT:link", "REQ_DATA:link", "REQ_LOCK:marker"]);
    assert_eq!(requirements(&result, "tests")[0], "REQ_BOLT:[\"tests/test_it.py\"]");
    assert_eq!(
        gaps(&result, "unmatched_link"),
        "knockon.toml: `door.py::gone` in `code.links.REQ_GONE` matches nothing; correct or remove it"
    );
}

#[test]
fn a_bad_pattern_is_refused() {
    for (pattern, message) in [("(", "is no regular expression"), ("REQ", "has no group")] {
        let workspace = committed(&[("knockon.toml", &format!("[code]\nmarkers = ['{pattern}']"))]);
        assert!(workspace.error("diff").contains(message));
    }
}

#[test]
fn parents_are_rolled_up_on_request() {
    let workspace =
        committed(&[("door.py", DOOR), ("tests/test_it.py", "# codelink: TEST_LOCK\ndef test_it(): pass\n")]);
    add_needs(
        &workspace,
        &[
            ("req", "REQ_TOP", "Security", ":tags: safety"),
            ("req", "REQ_DOOR", "Door", ":links: REQ_TOP"),
            ("req", "REQ_LOCK", "Lock", ":links: REQ_DOOR"),
            ("req", "REQ_SIBLING", "Hinge", ":links: REQ_DOOR"),
            ("test", "TEST_LOCK", "Lock test", ":links: REQ_LOCK"),
        ],
    );
    let result = workspace.edit("door.py", "bolt(1)", "bolt(2)").json("diff");
    assert_eq!(requirements(&result, "title"), ["REQ_LOCK:Lock"]);
    assert_eq!(requirements(&result, "after"), ["REQ_LOCK:unconfirmed"]);
    assert!(gaps(&result, "unknown_marker").contains("REQ_UNLOCK (door.py:6)"));
    let result = workspace.json("diff --include-parents");
    assert_eq!(requirements(&result, "via"), ["REQ_DOOR:parent", "REQ_LOCK:marker", "REQ_TOP:parent"]);
    assert_eq!(requirements(&result, "safety")[2], "REQ_TOP:tag safety");
    assert_eq!(requirements(&result, "tests")[2], "REQ_TOP:[\"tests/test_it.py\"]");
}

#[test]
fn an_imported_constant_touches_the_marked_code_that_uses_it() {
    let user = "from car import LIMIT\n\n# codelink: REQ_A\ndef a():\n    return LIMIT\n\n\
        # codelink: REQ_B\ndef b():\n    return 'LIMIT'  # LIMIT\n";
    let workspace = committed(&[
        ("car/__init__.py", "from .limits import LIMIT\n"),
        ("car/limits.py", "LIMIT = 3\n"),
        ("brake.py", user),
        ("other.py", "from elsewhere import LIMIT\n\n# codelink: REQ_C\ndef c():\n    return LIMIT\n"),
        ("limits.h", "#define MAX_RPM 3\n#define MIN_RPM 1\n"),
        (
            "m.c",
            "#include \"limits.h\"\n// codelink: REQ_D\nint d() { return MAX_RPM; }\n// codelink: REQ_E\nint e() { return MIN_RPM; }\n",
        ),
    ]);
    let result = workspace.edit("car/limits.py", "3", "4").edit("limits.h", "3", "4").json("diff");
    assert_eq!(requirements(&result, "via"), ["REQ_A:marker", "REQ_D:marker"]);
    assert_eq!(result["requirements"][0]["causes"][0]["evidence"][0]["text"], "LIMIT = 4");
}

#[test]
fn every_marker_of_a_long_comment_covers_the_function_below() {
    let markers: String = (0..1000).map(|number| format!("# codelink: REQ_{number}\n")).collect();
    let code = format!("{markers}def a():\n    return 'x'\n\ndef b():\n    return 'y'\n");
    assert_eq!(after_edit("a.py", &code, "'x'", "'z'").len(), 1000);
    assert_eq!(after_edit("a.py", &code, "'y'", "'z'"), [""; 0]);
}

#[test]
fn options_about_code_are_refused_with_two_exports() {
    for option in ["--junit a.xml", "--osv osv.json", "--fail-on breaking", "--fail-on regression"] {
        let error = Workspace::new(&[]).error(&format!("diff --needs old.json --needs new.json {option}"));
        assert!(error.contains(&option[..5]) && error.contains("needs a change in git"), "{error}");
    }
}

#[test]
fn a_constant_is_followed_through_an_alias_a_package_and_a_changed_import() {
    let user = "from k import MAX as LIMIT\n\n# codelink: REQ_A\ndef a():\n    return LIMIT\n\n# codelink: REQ_B\ndef b(): pass\n";
    let files = [
        ("k.py", "MAX = 5\n"),
        ("user.py", user),
        ("p/k.go", "package p\nconst most = 5\n"),
        ("p/a.go", "package p\n\n// codelink: REQ_GO\nfunc A() int { return most }\n"),
    ];
    let after = |file, old, new| requirements(&committed(&files).edit(file, old, new).json("diff"), "via");
    assert_eq!(after("k.py", "5", "6"), ["REQ_A:marker"]);
    assert_eq!(after("user.py", "from k", "from other"), ["REQ_A:marker"]);
    assert_eq!(after("p/k.go", "5", "6"), ["REQ_GO:marker"]);
}

#[test]
fn a_namesake_in_another_module_confirms_nothing() {
    let workspace = committed(&[("door.py", DOOR), ("tests/test_door.py", TESTS)]);
    let case = |module, name| format!("<testcase classname='tests.{module}' name='{name}'/>");
    let report = format!("<testsuite>{}{}</testsuite>", case("test_gone", "test_open"), case("test_door", "test_shut"));
    workspace.write("r.xml", report).edit("door.py", "bolt(1)", "bolt(2)");
    let states = requirements(&workspace.json("diff --junit r.xml"), "after");
    assert_eq!(states, ["REQ_LOCK:gap", "REQ_OPEN:unconfirmed", "REQ_SHUT:confirmed"]);
}

#[test]
fn a_condition_or_layout_with_a_meaning_is_an_edit() {
    let c = "#ifndef A_H\n#define A_H\n#if FAST // why\n// codelink: REQ_A\nint a() { return 1; }\n#else\n\
        // codelink: REQ_B\nint b() { return 1; }\n#endif\n// codelink: REQ_C\n#define C(x) (x)\n#endif\n";
    assert_eq!(after_edit("a.h", c, "FAST", "0"), ["REQ_A:marker", "REQ_B:marker"]);
    assert_eq!(after_edit("a.h", c, "A_H\n#define A_H\n#if FAST // why", "B_H\n#define B_H\n#if  FAST"), [""; 0]);
    assert_eq!(after_edit("a.h", c, "C(x)", "C (x)"), ["REQ_C:marker"]);
    let script = "// codelink: REQ_A\nfunction a() {\n  return 1\n}\n";
    assert_eq!(after_edit("a.ts", script, "return 1", "return\n  1"), ["REQ_A:marker"]);
}
