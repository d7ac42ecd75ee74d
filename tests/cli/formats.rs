//! What all commands share: formats, schemas and help.

use insta::assert_snapshot;

use crate::support::{Workspace, need, project};

const TITLE: &str = "=a | `b` <script>alert(1)</script> @team *c* [d](e) \"f\" 100% \x1b[31m";

fn hostile(format: &str) -> String {
    let workspace = project(&[
        need("req", "A", "", "Within 5 ms."),
        need("req", "B\"]<i>", &format!("title: {TITLE}; links: A"), "Within 5 ms ``` </code><b>."),
    ]);
    workspace.stdout(&format!("change A --from 5ms --to 4ms --format {format}"))
}

// @verifies SPEC_ESCAPE
#[test]
fn users_text_stays_text() {
    let lines = |format: &str| {
        hostile(format)
            .lines()
            .filter(|line| line.contains("B\"") || line.contains("B#") || line.contains("B&") || line.contains("```"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_snapshot!(
        ["markdown", "html", "mermaid", "csv", "github"]
            .map(|format| format!("# {format}\n{}\n", lines(format)))
            .join("\n")
    );
    assert!(
        !hostile("terminal --color always").contains("\x1b[31m "),
        "an escape code in a title must not reach the terminal"
    );
}

#[test]
fn csv_and_mermaid_show_the_worked_example() {
    let workspace = Workspace::fixture("brake-system");
    assert_snapshot!(
        ["csv", "mermaid"]
            .map(|format| workspace.stdout(&format!("change REQ_001 --from 100ms --to 50ms --format {format}")))
            .join("\n")
    );
}

#[test]
fn every_output_fits_its_schema() {
    let workspace = Workspace::fixture("door-lock");
    workspace
        .write("app/api.py", "def open_door(door):\n    return 'open'\n")
        .write("app/main.py", "from api import open_door\nopen_door(1)\n")
        .commit("Start");
    workspace.edit("docs/index.rst", "200 ms", "150 ms").edit("src/lock.c", "0x200", "0x201").edit(
        "app/api.py",
        "(door)",
        "(door, key)",
    );
    let runs = [
        "signoff SPEC_MOTOR --for REQ_UNLOCK --reason fine",
        "change REQ_UNLOCK SPEC_LAMP --from 200ms",
        "diff",
        "check",
        "ack REQ_UNLOCK",
        "gate REQ_UNLOCK",
        "map open_door --plan",
        "imports",
        "needs",
    ];
    for run in runs {
        let schema =
            serde_json::from_str(&workspace.stdout(&format!("schema {}", run.split(' ').next().unwrap()))).unwrap();
        let validator = jsonschema::validator_for(&schema).unwrap();
        let mut result = workspace.json(run);
        assert_eq!(validator.validate(&result).err().map(|error| error.to_string()), None, "{run}");
        result.as_object_mut().unwrap().remove("gaps");
        assert!(!validator.is_valid(&result), "{run}");
    }
    let config = jsonschema::validator_for(&serde_json::from_str(&workspace.stdout("schema config")).unwrap()).unwrap();
    assert!(
        config.is_valid(&workspace.json("diff")["settings"]["config"])
            && !config.is_valid(&serde_json::json!({"safety": {"tag": []}}))
    );
}

#[test]
fn help_completions_and_the_man_page_cover_every_command() {
    let workspace = Workspace::new(&[]);
    let (completions, manual) = (workspace.stdout("completions bash"), workspace.stdout("man"));
    for command in
        ["change", "diff", "check", "map", "needs", "imports", "ack", "gate", "signoff", "completions", "schema", "man"]
    {
        assert!(workspace.stdout(&format!("{command} --help")).contains(&format!("knockon {command}")), "{command}");
        assert!(workspace.stdout(&format!("{command} --help")).contains("Examples:"), "{command}");
        assert!(
            completions.contains(&format!("knockon,{command})"))
                && manual.contains(&format!("KNOCKON {}", command.to_uppercase())),
            "{command}"
        );
    }
}
