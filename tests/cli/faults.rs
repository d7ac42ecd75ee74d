//! Hostile sizes and broken surroundings. The readers' own limits are tested with the readers.

use std::process::Stdio;

use crate::support::{Run, Workspace, need, project};

#[test]
fn a_closed_pipe_ends_quietly() {
    let workspace = Workspace::fixture("brake-system");
    for arguments in [
        "change REQ_001",
        "change REQ_001 --format json",
        "change REQ_001 --format csv",
        "needs --format terminal",
        "completions zsh",
        "man",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(workspace.command(&format!("{arguments} --quiet")).stdout(writer));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let workspace = Workspace::fixture("brake-system");
    let run = Run::of(
        workspace.command("change REQ_001 -q").stdout(Stdio::from(std::fs::File::create("/dev/full").unwrap())),
    );
    assert!(run.code == 2 && run.stderr.contains("standard output cannot be written"), "{}", run.stderr);
    assert!(workspace.error("change REQ_001 --output nowhere/out.md").contains("nowhere/out.md: cannot be written"));
}

#[test]
fn output_stays_linear_in_a_long_cycle() {
    const LENGTH: usize = 5000;
    let needs: Vec<String> = (0..LENGTH)
        .map(|number| need("req", &format!("N{number}"), &format!("links: N{}", (number + 1) % LENGTH), "Text."))
        .collect();
    let markdown = project(&needs).stdout("change N0");
    assert!(markdown.len() < LENGTH * 700, "{}", markdown.len());
    assert!(
        markdown.contains("Circular link chain detected: N0 -> N1 -> N2 -> N3 -> N4 -> N5 -> (4988 more) -> N4994")
    );
}

#[test]
fn a_need_of_one_huge_line_is_quoted_briefly() {
    let content = "the valve closes within 100 ms, ".repeat(5000);
    let workspace = project(&[
        need("req", "A", "", "The valve shall close within 100 ms."),
        need("req", "B", "links: A", &content),
    ]);
    let markdown = workspace.stdout("change A --from 100ms --to 50ms");
    assert!(markdown.contains("Must update") && markdown.len() < 5000, "{}", markdown.len());
}

// @verifies SPEC_INSIDE, REQ_NO_SILENCE
#[cfg(unix)]
#[test]
fn a_link_out_of_the_workspace_is_followed_only_on_request() {
    let workspace = project(&[need("req", "A", "", "Text.")]);
    workspace.write("../secret.rst", need("req", "SECRET", "links: A", "Private."));
    std::os::unix::fs::symlink("../secret.rst", workspace.path("linked.rst")).unwrap();
    std::os::unix::fs::symlink(".", workspace.path("loop")).unwrap();
    let markdown = workspace.stdout("change A");
    assert!(!markdown.contains("SECRET") && markdown.contains("linked.rst: lies outside the workspace"), "{markdown}");
    assert!(workspace.error("change A --output linked.rst").contains("linked.rst: is a symbolic link"));
    std::os::unix::fs::symlink("..", workspace.path("reports")).unwrap();
    assert!(workspace.error("change A --output reports/impact.md").contains("reports: is a symbolic link"));
    assert!(!workspace.path("../impact.md").exists());
    assert!(workspace.stdout("change A --allow-outside").contains("| SECRET |"));
}
