//! `knockon link`.

use super::signoff_identity::door;
use crate::support::column;

const CODE: &str = "class Door:\n    def unlock(self):\n        pass\n";

#[test]
fn a_link_keeps_the_file_as_written_and_counts_as_coverage() {
    for settings in [
        "",
        "# Ours.\n[code]\nexclude = [\"old/\"] # Not built.\n# The end.\n",
        "\u{feff}# Ours.\r\n[code.links]\r\nR = [\r\n  \"a.py\", # By hand.\r\n]\r\n\r\n# Quiet.\r\n[infer]\r\nmax_suggestions = 0\r\n",
        "code = { links = { R = [\"a.py\"] } }\n",
        "code.links.R = [\"a.py\"] # Dotted.\n",
    ] {
        let workspace = door(&[("knockon.toml", settings), ("a.py", CODE), ("[id].py", CODE), ("sub/[id].py", CODE)]);
        for reason in ["first", "'it \"opens\"'"] {
            workspace.stdout(&format!("link R [id].py:unlock --by reviewer --reason {reason}"));
        }
        let written = workspace.read("knockon.toml");
        assert!(
            settings
                .split_inclusive('\n')
                .filter_map(|line| line.find('#').map(|at| &line[at..]))
                .all(|comment| written.contains(comment)),
            "{written}"
        );
        let result = workspace.json("check");
        let links = result["accepted_links"].as_array().unwrap();
        assert_eq!(links.len(), 1 + settings.matches("a.py").count(), "{written}");
        let link = links.last().unwrap();
        assert!(
            link["by"] == "reviewer"
                && link["reason"] == "it \"opens\""
                && link["suggested"] == true
                && link["date"] == "2026-01-15T12:00:00Z"
        );
        let covered = result["coverage"][0]["code"].to_string();
        assert!(covered.contains("[id].py") && !covered.contains("sub/"), "{covered}");
    }
}

#[test]
fn what_does_not_exist_is_not_linked() {
    let workspace = door(&[("a.py", CODE), ("a.yaml", "a: 1\n")]);
    for (arguments, error) in [
        ("Q a.py", "no need has the ID"),
        ("R b.py", "no such file"),
        ("R a.py:open", "Door.unlock"),
        ("R a.yaml:a", "whole file"),
    ] {
        assert!(workspace.error(&format!("link {arguments} --reason x")).contains(error), "{arguments}");
    }
    assert!(!workspace.path("knockon.toml").exists());
}

#[test]
fn a_suggestion_names_the_command_that_accepts_it() {
    let workspace = door(&[]);
    workspace
        .commit("Tighten")
        .write("src/door.py", "def unlock_door(unlock_time):\n    return door.unlock(unlock_time)\n");
    let commands = || column(&workspace.json("diff")["possibly_affected"], "command");
    assert_eq!(commands(), ["knockon link R src/door.py --reason TEXT"]);
    workspace.stdout(&commands()[0]["knockon ".len()..]);
    assert!(commands().is_empty());
}
