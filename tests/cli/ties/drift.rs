//! `check`: where a need and a tied place disagree today.

use crate::support::{Workspace, need, project};

const CLOSE: &str = "The inlet valve shall close within 250 ms.";

/// One requirement, and one file beside it.
fn start(content: &str, file: &str, text: &str) -> Workspace {
    with_needs(&[need("req", "REQ_A", "", content)], &[(file, text)])
}

fn with_needs(needs: &[String], files: &[(&str, &str)]) -> Workspace {
    let workspace = project(needs);
    workspace.write_all(files).commit("Start");
    workspace
}

/// Each disagreement as `ID file:line rule`.
fn drift(workspace: &Workspace) -> Vec<String> {
    let result = workspace.json("check");
    let row = |found: &serde_json::Value| {
        format!("{} {}:{} {}", found["id"], found["file"], found["line"], found["rule"]).replace('"', "")
    };
    result["disagreements"].as_array().expect("an array").iter().map(row).collect()
}

fn reason(workspace: &Workspace) -> String {
    workspace.json("check")["disagreements"][0]["reason"].to_string()
}

fn tag(workspace: &Workspace) {
    let repository = workspace.repository();
    repository.tag_lightweight("v1", &repository.revparse_single("HEAD").unwrap(), false).unwrap();
}

/// A statement and its edit, a file and its edit, and the line of the value.
type Kind<'a> = (&'a str, [&'a str; 2], &'a str, &'a str, [&'a str; 2], u32);

const KINDS: [Kind; 17] = [
    (CLOSE, ["250 ms", "0.1 s"], "src/a.h", "#define VALVE_CLOSE_US 250000UL\n", ["250", "300"], 1),
    (
        CLOSE,
        ["250", "120"],
        "src/a.rs",
        "const VALVE_CLOSE: Duration = Duration::from_millis(250);\n",
        ["250", "400"],
        1,
    ),
    (CLOSE, ["250", "120"], "src/a.py", "VALVE_CLOSE_TIMEOUT_S = 0.25\n", ["0.25", "0.5"], 1),
    (CLOSE, ["250", "120"], "src/a.go", "package a\n\nconst valveClose = 250 * time.Millisecond\n", ["250", "300"], 3),
    (
        CLOSE,
        ["250", "120"],
        "config/a.yaml",
        "lamp:\n  close_ms: 250\nvalve:\n  close_ms: 250 # inlet\n",
        ["250 #", "300 #"],
        4,
    ),
    (CLOSE, ["250", "120"], "config/a.toml", "[valve]\nclose_ms = 250\n", ["250", "300"], 2),
    (CLOSE, ["250", "120"], "config/a.json", "{\n  \"valve\": {\n    \"closeMs\": 250\n  }\n}\n", ["250", "300"], 3),
    (
        CLOSE,
        ["250", "120"],
        "Kconfig",
        "config VALVE_CLOSE_MS\n    int \"Closing time\"\n    default 250\n",
        ["250", "300"],
        3,
    ),
    (
        "A session shall expire after 15 minutes.",
        ["15", "20"],
        "src/a.ts",
        "export const SESSION_TTL_MS = 15 * 60 * 1000;\n",
        ["15", "30"],
        1,
    ),
    (
        "A session shall expire after 15 minutes.",
        ["15", "20"],
        "src/a.py",
        "SESSION_EXPIRY = 900\n",
        ["900", "1800"],
        1,
    ),
    (
        "The account shall be locked after three failed login attempts.",
        ["three", "five"],
        "src/a.py",
        "MAX_LOGIN_ATTEMPTS = 3\n",
        ["3", "4"],
        1,
    ),
    (
        "A token shall expire after 1 hour.",
        ["1 hour", "2 hours"],
        "src/a.py",
        "TOKEN_LIFETIME = timedelta(hours=1)\n",
        ["1", "2"],
        1,
    ),
    ("A token shall expire after 1 hour.", ["1 hour", "2 hours"], "config/a.yaml", "token_ttl: 60m\n", ["60", "30"], 1),
    ("A session shall end after 15 minutes.", ["15", "20"], ".env", "SESSION_TIMEOUT_SECONDS=900\n", ["900", "600"], 1),
    (
        "An upload shall not exceed 8 MiB.",
        ["8", "4"],
        "src/a.py",
        "MAX_UPLOAD_BYTES = 8 * 1024 * 1024\n",
        ["8", "16"],
        1,
    ),
    (
        "The heater shall shut down above 85 °C.",
        ["85", "80"],
        "src/a.c",
        "static const float HEATER_SHUTDOWN_TEMP_C = 85.0f;\n",
        ["85", "90"],
        1,
    ),
    (
        "The metrics server shall listen on port 9102.",
        ["9102", "9200"],
        "config/a.yaml",
        "metrics:\n  port: 9102\n",
        ["9102", "9103"],
        2,
    ),
];

#[test]
fn whichever_moved_away_the_need_must_be_updated() {
    for (content, [stated, restated], file, text, [held, now], line) in KINDS {
        let (workspace, expected) = (start(content, file, text), [format!("REQ_A {file}:{line} disagrees")]);
        assert_eq!(drift(&workspace), [""; 0], "{text}");
        assert_eq!(drift(workspace.edit(file, held, now).commit("Tune")), expected, "{text}");
        let workspace = start(content, file, text);
        assert_eq!(drift(workspace.edit("index.rst", stated, restated).commit("Tighten")), expected, "{text}");
    }
}

#[test]
fn the_reason_says_when_they_parted_and_a_tag_or_a_move_does_not_hide_it() {
    let workspace = start(CLOSE, "src/a.h", "#define VALVE_CLOSE_US 250000\n");
    assert!(reason(workspace.edit("src/a.h", "250", "300")).contains("agreed until the uncommitted change"));
    let commit = workspace.commit("Tune").repository().head().unwrap().target().unwrap().to_string();
    workspace.edit("index.rst", "250", "200").commit("Tighten");
    workspace.write("src/b.h", workspace.read("src/a.h")).remove("src/a.h").commit("Move");
    for _ in 0..2 {
        assert_eq!(drift(&workspace), ["REQ_A src/b.h:1 disagrees"]);
        let reason = reason(&workspace);
        assert!(
            reason.contains("states 200 ms, but VALVE_CLOSE_US is 300 ms") && reason.contains(&commit[..7]),
            "{reason}"
        );
        workspace.repository().tag_delete("v1").ok();
        tag(&workspace);
    }
    assert_eq!(drift(workspace.edit("index.rst", "200 ms", "0.3 s")), [""; 0]);
}

#[test]
fn values_that_were_equal_at_different_times_never_agreed() {
    let workspace = start(CLOSE, "src/a.h", "#define VALVE_CLOSE_MS 400\n");
    workspace.edit("index.rst", "250", "100").commit("Tighten").edit("src/a.h", "400", "250").commit("Tune");
    assert_eq!(drift(&workspace), ["REQ_A src/a.h:1 may-disagree"]);
}

#[test]
fn a_named_symbol_or_key_needs_no_history() {
    let constants = "#define T_GUARD_MS 300\n#define T_SETTLE_MS 20\n";
    for content in [
        "It shall take 250 ms (``T_GUARD_MS``).",
        "``T_SETTLE_MS`` is 20 ms, ``T_GUARD_MS`` is 250 ms.",
        "The valve shall close within 250 ms. The constant is T_GUARD_MS.",
    ] {
        assert_eq!(drift(&start(content, "src/a.h", constants)), ["REQ_A src/a.h:1 disagrees"], "{content}");
    }
    let settings = "[client]\nport = 81\n[server]\nport = 82\n";
    assert_eq!(drift(&start("``server.port`` shall be 8080.", "a.toml", settings)), ["REQ_A a.toml:4 disagrees"]);
    for content in [
        "``T_GUARD_MS`` shall be at most 500 ms.",
        "Set ``T_GUARD_MS`` to 10 ms for faster feedback.",
        "If ``T_GUARD_MS`` is 0, the guard shall be off.",
        "It counts from 0 to (T_GUARD_MS-1).",
        ".. code-block:: c\n\n   run(T_GUARD_MS, 50);",
        "It uses T_GUARD_MS. The lamp is lit for 5 s, and dark for 2 s.",
    ] {
        assert_eq!(drift(&start(content, "src/a.h", constants)), [""; 0], "{content}");
    }
}

#[test]
fn marked_code_ties_the_constant_that_it_uses() {
    let code =
        "#include \"a.h\"\n\n// @implements REQ_A\nvoid run(void) {\n    wait(LIMIT_MS);\n    wait(BLINK_MS);\n}\n";
    let with = |limit: &str| {
        let header = format!("#define LIMIT_MS {limit}\n#define BLINK_MS 700\n");
        with_needs(&[need("req", "REQ_A", "", CLOSE)], &[("src/a.c", code), ("src/a.h", &header)])
    };
    assert_eq!(drift(&with("300")), ["REQ_A src/a.h:1 may-disagree"]);
    let workspace = with("250");
    assert_eq!(drift(workspace.edit("src/a.h", "700", "800").commit("Blink")), [""; 0]);
    assert_eq!(drift(workspace.edit("src/a.h", "250", "300").commit("Tune")), ["REQ_A src/a.h:1 disagrees"]);

    let workspace = start(CLOSE, "src/a.py", "# @implements REQ_A\ndef run():\n    time.sleep(0.25)\n");
    assert_eq!(drift(workspace.edit("src/a.py", "0.25", "0.3")), ["REQ_A src/a.py:3 disagrees"]);
}

#[test]
fn wording_alone_asks_for_a_review() {
    for (content, text) in [
        (CLOSE, "#define VALVE_CLOSE_MS 300\n"),
        ("The UART baud rate shall be configurable (default 921600).", "#define UART_BAUD_RATE 115200\n"),
        ("The account shall be locked after 3 failed login attempts.", "#define MAX_LOGIN_ATTEMPTS 5\n"),
        ("The burner shall purge the chamber for 30 s.", "#define PURGE_MS 45000\n"),
        ("The sensor shall be polled every 2 s.", "#define SENSOR_POLL_INTERVAL 5000\n"),
    ] {
        assert_eq!(drift(&start(content, "src/a.h", text)), ["REQ_A src/a.h:1 may-disagree"], "{text}");
    }
}

#[test]
fn what_meets_the_need_or_is_about_something_else_is_not_listed() {
    for (content, file, text) in [
        (CLOSE, "src/a.h", "#define VALVE_CLOSE_MS 200\n"),
        (
            CLOSE,
            "src/a.h",
            "#define VALVE_OPEN_MS 300\n#define VALVE_CLOSE_RETRIES 300\n#define VALVE_CLOSE_TICKS 300\n",
        ),
        (CLOSE, "src/a.h", "#define VALVE_CLOSE_POLL_MS 300\n#define OUTLET_VALVE_CLOSE_MS 300\n"),
        (CLOSE, "src/a.h", "#define INLET_VALVE_CLOSE_MS 250\n#define VALVE_CLOSE_MS 300\n"),
        (CLOSE, ".vscode/settings.json", "{\n  \"valveCloseMs\": 300\n}\n"),
        (CLOSE, "src/a.c", "void f(void) {\n    int valve_close_ms = 300;\n}\n"),
        (CLOSE, "src/a.h", "#define VALVE_CLOSE_MS 60000\n"),
        ("The page shall be usable at a width of 320 px.", "www/page.css", "a {\n  width: 440px;\n}\n"),
        ("The event horizon shall be 12 months.", "src/a.py", "EVENT_HORIZON_WEEKS = 52\n"),
        (
            "The socket shall lie in a 750 socket directory.",
            "a.yaml",
            "# The directory has its own.\nsocket_mode: 666\n",
        ),
        ("The DNS server shall listen on port 53.", "tools/flasher.py", "PORT = 80\n"),
        (CLOSE, "CHANGELOG.md", "VALVE_CLOSE_MS = 300\n"),
        (CLOSE, "tests/test_a.py", "VALVE_CLOSE_MS = 300\n"),
        ("The valve shall close in 250 ms, or in 300 ms when cold.", "src/a.h", "#define VALVE_CLOSE_MS 300\n"),
        ("The valve shall close in 100 to 400 ms.", "src/a.h", "#define VALVE_CLOSE_MS 300\n"),
        ("The valve shall close in 250 ms ± 10 %.", "src/a.h", "#define VALVE_CLOSE_MS 260\n"),
        ("The valve shall close in 250 ms.", "src/a.h", "#define VALVE_CLOSE_MS 2 * HALF_MS\n"),
        ("The audit log shall be retained for at least 30 days.", "src/a.py", "AUDIT_RETENTION_DAYS = 90\n"),
    ] {
        assert_eq!(drift(&start(content, file, text)), [""; 0], "{content} {text}");
    }
}

#[test]
fn a_place_that_had_the_same_number_stays_with_its_own_need() {
    let needs =
        [need("req", "REQ_IN", "", CLOSE), need("req", "REQ_OUT", "", "The outlet valve shall close within 0.25 s.")];
    let files = [("src/inlet.h", "#define VALVE_CLOSE_MS 250\n"), ("src/outlet.h", "#define VALVE_CLOSE_MS 250\n")];
    let workspace = with_needs(&needs, &files);
    assert_eq!(
        drift(workspace.edit("index.rst", "250 ms", "120 ms").commit("Tighten")),
        ["REQ_IN src/inlet.h:1 disagrees"]
    );
    assert_eq!(drift(workspace.edit("src/inlet.h", "250", "120").commit("Follow")), [""; 0]);
    assert_eq!(drift(workspace.edit("src/outlet.h", "250", "300")), ["REQ_OUT src/outlet.h:1 disagrees"]);
}

#[test]
fn a_child_that_was_left_behind_too_does_not_excuse_the_place() {
    let needs =
        [need("req", "REQ_A", "", CLOSE), need("spec", "SPEC_A", "implements: REQ_A", "The valve closes in 0.25 s.")];
    let workspace = with_needs(&needs, &[("src/a.h", "#define VALVE_CLOSE_MS 250\n")]);
    assert_eq!(drift(workspace.edit("index.rst", "250 ms", "120 ms")), ["REQ_A src/a.h:1 disagrees"]);
}

#[test]
fn an_override_has_to_follow_its_default() {
    let files = [("src/a.h", "#define VALVE_CLOSE_MS 250\n"), ("config/a.yaml", "valve_close_ms: 250\n")];
    let workspace = with_needs(&[need("req", "REQ_A", "", CLOSE)], &files);
    workspace.edit("index.rst", "250", "120").edit("src/a.h", "250", "120").commit("Tighten");
    assert_eq!(drift(&workspace), ["REQ_A config/a.yaml:1 disagrees"]);
}

#[test]
fn an_annotation_does_not_say_that_the_two_once_agreed() {
    let workspace = start(CLOSE, "src/a.h", "#define INLET_VALVE_CLOSE_MS 300\n");
    let annotations = workspace.stdout("check --format github");
    assert!(annotations.contains("title=REQ_A states 250 ms%2C but the code has 300 ms::"), "{annotations}");
}
