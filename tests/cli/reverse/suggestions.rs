use super::{add_needs, committed, gaps, requirements, section};
use crate::support::{Run, Workspace, column};

fn edited() -> Workspace {
    let code = "def log(line):\n    pass\n\n\ndef wiper_speed(rain_intensity):\n    return rain_intensity * 2\n";
    let workspace = committed(&[("control.py", code)]);
    add_needs(
        &workspace,
        &[
            ("req", "REQ_WIPER", "Wiper speed", ":tags: comfort\n\nThe wiper speed shall follow the rain intensity."),
            (
                "req",
                "REQ_RAIN",
                "Rain intensity sensing",
                ":tags: safety\n\nThe wiper shall measure the rain intensity.",
            ),
            ("req", "REQ_CRUISE", "Cruise control", "\nThe car shall hold its lane."),
            ("req", "REQ_HORN", "Horn", "\nThe horn shall sound."),
        ],
    );
    workspace.edit("control.py", "* 2", "* 3");
    workspace
}

fn suggested(workspace: &Workspace) -> Vec<String> {
    column(&workspace.json("diff")["possibly_affected"], "id")
}

#[test]
fn similar_needs_are_suggested_apart_and_trip_no_gate() {
    let workspace = edited();
    assert_eq!(suggested(&workspace), ["REQ_WIPER", "REQ_RAIN"]);
    assert!(requirements(&workspace.json("diff --fail-on review,regression,must-update"), "via").is_empty());
    insta::assert_snapshot!(section(&workspace.stdout("diff --all"), "Possibly Affected"));
}

#[test]
fn a_marker_or_a_test_ends_the_guessing() {
    assert!(suggested(edited().edit("control.py", "def wiper", "# codelink: REQ_WIPER\ndef wiper")).is_empty());
    assert!(suggested(edited().write("test_control.py", "import control")).is_empty());
}

#[test]
fn settings_narrow_the_suggestions() {
    let workspace = edited();
    for (setting, expected) in [
        ("scope = 'safety-only'", "REQ_RAIN"),
        ("scope = 'tagged:comfort'", "REQ_WIPER"),
        ("max_suggestions = 1", "REQ_WIPER"),
        ("min_confidence = 1.0", ""),
    ] {
        assert_eq!(
            suggested(workspace.write("knockon.toml", format!("[infer]\n{setting}"))).join(" "),
            expected,
            "{setting}"
        );
    }
    for (setting, message) in [
        ("scope = 'some'", "`safety-only`"),
        ("min_confidence = 50", "not from 0 to 1"),
        ("command = 'x'", "unknown key `command`"),
    ] {
        assert!(
            workspace.write("knockon.toml", format!("[infer]\n{setting}")).error("diff").contains(message),
            "{setting}"
        );
    }
}

#[cfg(unix)]
fn ask(workspace: &Workspace, command: &str) -> serde_json::Value {
    serde_json::from_str(&Run::of(workspace.command("diff --format json").env("KNOCKON_INFER_COMMAND", command)).stdout)
        .unwrap()
}

#[test]
#[cfg(unix)]
fn a_command_gets_a_bounded_prompt_and_its_answer_is_checked() {
    let workspace = edited();
    workspace.write("table.py", (0..9000).map(|row| format!("row_{row} = {row}\n")).collect::<String>());
    let answer = r#"Sure [1]: ```json
        {"suggestions": [{"id": "REQ_HORN", "confidence": 0.8, "reason": "It is loud."}, {"id": "REQ_RAIN", "confidence": 0.2},
        {"id": "REQ_MADE_UP", "confidence": 0.9}, {"id": "REQ_WIPER", "confidence": 90}]} ```"#;
    let result = workspace.write("../answer", answer).json("diff --infer-command 'cat > ../prompt; cat ../answer'");
    let fields = ["id", "confidence", "reason", "source", "marker"]
        .map(|key| column(&result["possibly_affected"], key).join(" "));
    assert_eq!(fields, ["REQ_HORN", "0.8", "It is loud.", "model", "# codelink: REQ_HORN"]);
    assert!(["REQ_MADE_UP", "1 suggestion with no"].iter().all(|part| gaps(&result, "inference").contains(part)));
    let prompt = workspace.read("../prompt");
    assert!(
        prompt.len() < 30_000
            && prompt.contains("+    return rain_intensity * 3")
            && prompt.contains("- REQ_WIPER: Wiper speed.")
    );
}

#[test]
#[cfg(unix)]
fn a_command_that_gives_no_answer_is_a_gap_and_similarity_stands_in() {
    let workspace = edited();
    for (command, message) in [
        ("echo '{\"error\": []}'", "printed no JSON"),
        ("echo no key >&2; exit 3", "no key"),
        ("yes", "more than 1 MiB"),
    ] {
        let result = ask(&workspace, command);
        assert!(gaps(&result, "inference").contains(message), "{result:#}");
        assert_eq!(column(&result["possibly_affected"], "source"), ["similarity", "similarity"]);
    }
    workspace.write("knockon.toml", "[infer]\ntimeout_seconds = 1");
    assert!(gaps(&ask(&workspace, "exec sleep 600"), "inference").contains("timed out after 1 s"));
}
