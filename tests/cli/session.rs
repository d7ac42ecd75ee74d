//! The session file, `ack` and `gate`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Workspace};

const FILE: &str = ".pharaoh/session.json";

fn session(workspace: &Workspace) -> Value {
    serde_json::from_str(&workspace.read(FILE)).unwrap()
}

#[test]
fn change_writes_the_session_unless_told_not_to() {
    let workspace = Workspace::fixture("brake-system");
    workspace.stdout("change REQ_001 --no-session");
    assert!(!workspace.path(".pharaoh").exists());
    workspace.stdout("change REQ_001");
    assert_snapshot!(workspace.read(FILE));
}

#[test]
fn a_run_resets_the_acknowledgement_and_keeps_all_else() {
    let workspace = Workspace::fixture("brake-system");
    let mut stored = json!({
        "version": 1, "created": "2025-03-01T08:00:00Z", "updated": "2025-03-01T08:00:00Z", "other_tool": {"a": [1]},
        "changes": {
            "REQ_001": {"change_analysis": "2025-03-01T08:00:00Z", "acknowledged": true, "authored": true, "verified": true, "note": "x"},
            "REQ_002": {"change_analysis": null, "acknowledged": true},
        },
        "global": {"mece_checked": true, "mece_timestamp": "2025-03-01T09:00:00Z", "last_release": "1.0", "more": 2},
    });
    workspace.write(FILE, format!("\u{feff}{stored}")).stdout("change REQ_001");
    stored["updated"] = "2026-01-15T12:00:00Z".into();
    stored["changes"]["REQ_001"]["change_analysis"] = "2026-01-15T12:00:00Z".into();
    stored["changes"]["REQ_001"]["acknowledged"] = false.into();
    let mut written = session(&workspace);
    assert!(written["changes"]["REQ_001"].as_object_mut().unwrap().remove("knockon").is_some());
    assert_eq!(written, stored);
}

#[test]
fn a_malformed_session_is_set_aside() {
    let workspace = Workspace::fixture("brake-system");
    for (content, kept_as) in [("{\"version\": 1, \"chan", "malformed"), ("{\"changes\": []}", "malformed-2")] {
        let run = workspace.write(FILE, content).run("change REQ_001");
        assert!(
            run.code == 0 && run.stderr.contains(&format!("kept it as {FILE}.{kept_as} and started anew")),
            "{}",
            run.stderr
        );
        assert_eq!(workspace.read(&format!("{FILE}.{kept_as}")), content);
        assert_eq!(session(&workspace)["changes"]["REQ_001"]["acknowledged"], false);
    }
}

#[test]
fn a_session_that_cannot_be_written_costs_only_a_warning() {
    let run = Workspace::fixture("brake-system").write(".pharaoh", "a file in the way").run("change REQ_001");
    assert!(run.code == 0 && run.stdout.contains("### Summary"));
    assert!(
        run.stderr.contains("warning: the analysis was not recorded: .pharaoh/session.json: cannot be written"),
        "{}",
        run.stderr
    );
}

#[test]
fn the_gate_opens_after_analysis_and_acknowledgement() {
    let workspace = Workspace::fixture("door-lock");
    let steps = [
        "gate REQ_LAMP",
        "ack REQ_LAMP",
        "change REQ_LAMP -q -o ../out.md",
        "gate REQ_LAMP",
        "ack REQ_LAMP",
        "gate REQ_LAMP",
        "gate REQ_LAMP REQ_UNLOCK",
    ];
    let transcript = steps.map(|step| {
        let run = workspace.run(step);
        format!("$ knockon {step}\n{}{}exit {}\n", run.stdout, run.stderr, run.code)
    });
    assert_snapshot!(transcript.join("\n"));
}

/// A need that was analysed by `command` and acknowledged, in enforcing mode.
fn acknowledged(command: &str) -> Workspace {
    let workspace =
        crate::support::project(&[crate::support::need("req", "R", "status: open", "Unlock within 80 ms.")]);
    workspace.write("pharaoh.toml", "[pharaoh]\nstrictness = \"enforcing\"").stdout(command);
    workspace.stdout("ack R");
    workspace
}

#[test]
fn the_gate_vouches_only_for_what_was_analysed() {
    let proposal = "change R --from 80ms --to 60ms";
    for (command, old, new, passes) in [
        (proposal, "80 ms", "60 ms", true),
        (proposal, "within 80 ms", "within\n   0.06 s", true),
        (proposal, "open", "done", true),
        (proposal, "80 ms", "10 ms", false),
        (proposal, "80 ms", "60 ms, or never", false),
        (proposal, "id: R", "id: Q", false),
        ("change R -m 'from 80 ms to 60 ms'", "80", "60", true),
        ("change R --kind removal", "id: R", "id: Q", true),
        ("change R", "80 ms", "60 ms", false),
    ] {
        let workspace = acknowledged(command);
        let run = workspace.edit("index.rst", old, new).run("gate R");
        assert_eq!((run.code == 0, run.stdout.contains("edited since")), (passes, !passes), "{command}: {new}");
        assert_eq!(workspace.remove("pharaoh.toml").stdout("gate R").starts_with("Tip: R has been edited"), !passes);
    }
}

#[test]
fn a_stamp_of_another_tool_says_nothing_about_the_text() {
    let workspace = acknowledged("change R --from 80ms --to 60ms");
    let mut stored = session(workspace.edit("index.rst", "80", "10"));
    stored["changes"]["R"]["change_analysis"] = "2026-02-01T08:00:00Z".into();
    assert_eq!(workspace.write(FILE, stored.to_string()).run("gate R").code, 0);
}

#[test]
fn only_enforcing_mode_blocks() {
    let workspace = Workspace::fixture("brake-system");
    for settings in [
        "",
        "[pharaoh]\nstrictness = \"strict\"",
        "[pharaoh]\nstrictness = \"enforcing\"\nworkflow.require_change_analysis = false",
    ] {
        assert!(workspace.write("pharaoh.toml", settings).stdout("gate REQ_001").starts_with("Tip: "), "{settings}");
    }
    assert!(!workspace.path(".pharaoh").exists());
}

// @verifies SPEC_ATOMIC
#[test]
fn twenty_four_runs_at_once_lose_no_record() {
    let needs: Vec<String> =
        (0..24).map(|number| crate::support::need("req", &format!("N{number}"), "", "Text.")).collect();
    let workspace = crate::support::project(&needs);
    std::thread::scope(|scope| {
        for number in 0..24 {
            let workspace = &workspace;
            scope.spawn(move || {
                workspace.stdout(&format!("change N{number}"))
                    + &workspace.stdout(&format!("signoff N0 --for N{number} --reason fine"))
            });
        }
    });
    assert_eq!(session(&workspace)["changes"].as_object().unwrap().len(), 24);
    assert_eq!(workspace.read(".knockon/signoffs.jsonl").lines().count(), 24);
}

#[cfg(unix)]
#[test]
fn no_record_is_written_through_a_link() {
    for (link, target) in [
        (".pharaoh", "../outside"),
        (FILE, "../../outside/file"),
        (".pharaoh/session.json.tmp", "../../outside/file"),
        (".knockon", "../outside"),
    ] {
        let workspace = Workspace::fixture("brake-system");
        workspace.write("../outside/file", "{}");
        std::fs::create_dir_all(workspace.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, workspace.path(link)).unwrap();
        workspace.stdout("change REQ_001");
        assert_eq!(
            workspace.run("signoff SPEC_001 --for REQ_001 --reason fine").code,
            if link == ".knockon" { 2 } else { 0 }
        );
        assert_eq!(
            (
                workspace.read("../outside/file").as_str(),
                std::fs::read_dir(workspace.path("../outside")).unwrap().count()
            ),
            ("{}", 1),
            "{link}"
        );
    }
}

// @verifies SPEC_ATOMIC
/// A file size limit of zero fails the write as a full disk does; unless the signal is ignored, it kills the writer.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_record_whole() {
    let workspace = Workspace::fixture("brake-system");
    workspace.stdout("change REQ_001");
    let before = workspace.read(FILE);
    let limited = |trap: &str| {
        let script = format!("{trap} ulimit -c 0; ulimit -f 0; \"$0\" change REQ_002; exit $?");
        Run::of(
            std::process::Command::new("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_knockon")])
                .current_dir(workspace.path("")),
        )
    };
    let full = limited("trap '' XFSZ;");
    assert!(
        full.code == 0 && full.stderr.contains("cannot be written") && full.stdout.contains("### Summary"),
        "{}",
        full.stderr
    );
    assert!(limited("").code > 128);
    assert_eq!(workspace.read(FILE), before);
    workspace.stdout("change REQ_002");
    assert_eq!(session(&workspace)["changes"].as_object().unwrap().len(), 2);
}
