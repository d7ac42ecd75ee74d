//! The Change Document as a reader sees it.

use insta::assert_snapshot;

use super::document;
use crate::support::{Run, Workspace, column, need, project};

fn chain(length: usize) -> Workspace {
    let link = |number: usize| if number == 0 { String::new() } else { format!("links: N{}", number - 1) };
    project(
        &(0..length)
            .map(|number| need("req", &format!("N{number}"), &link(number), "Within 5 ms."))
            .collect::<Vec<_>>(),
    )
}

// @verifies REQ_IMPACT
#[test]
fn the_worked_example() {
    let run = Workspace::fixture("brake-system").run("change REQ_001 -m 'response time from 100ms to 50ms'");
    assert_eq!(run.code, 0);
    assert_snapshot!(format!("{}\n{}", run.stderr, run.stdout));
}

#[test]
fn marked_code_unlinked_needs_and_citations() {
    assert_snapshot!(Workspace::fixture("door-lock").stdout("change REQ_UNLOCK --from 200ms --to 150ms --by reviewer"));
}

#[test]
fn json_has_everything() {
    assert_snapshot!(
        Workspace::fixture("door-lock").stdout("change REQ_UNLOCK --from 200ms --to 150ms --depth 1 --format json")
    );
}

#[test]
fn a_terminal_gets_what_to_do_and_tables_that_fit_on_request() {
    let workspace = Workspace::fixture("brake-system");
    let mut command = workspace.command("change REQ_001 --from 100ms --to 50ms --format terminal");
    assert_snapshot!(Run::of(&mut command).stdout);
    let whole = Run::of(command.arg("--all").env("COLUMNS", "90")).stdout;
    let rows: Vec<&str> = whole.lines().filter(|line| line.starts_with('│')).collect();
    assert!(rows.len() > 7 && rows.iter().all(|line| line.chars().count() <= 90));
    assert!(Run::of(command.args(["--color", "always"])).stdout.contains("\x1b[31m"));
}

#[test]
fn an_undescribed_change_puts_all_dependents_in_doubt() {
    assert_snapshot!(Workspace::fixture("brake-system").stdout("change REQ_002"));
}

#[test]
fn a_removal_breaks_links_and_markers() {
    assert_snapshot!(Workspace::fixture("door-lock").stdout("change SPEC_MOTOR -m 'remove this spec'"));
}

// @verifies SPEC_WALK
#[test]
fn narrowing_is_stated() {
    let workspace = Workspace::fixture("brake-system");
    assert_snapshot!(
        workspace
            .stdout("change SPEC_001 --from 10ms --to 5ms --depth 1 --direction in --skip-link tests --skip-type test")
    );
    let reached = |options: &str| {
        let mut ids = column(&document(&workspace, &format!("SPEC_001 {options}"))["needs"], "id");
        ids.sort();
        ids
    };
    assert_eq!(reached("--depth 1"), ["IMPL_001", "REQ_001"]);
    assert_eq!(reached("--direction out"), ["REQ_001"]);
    assert_eq!(reached("--skip-link links"), ["IMPL_001", "TEST_001"]);
    assert_eq!(reached("--skip-type req,test"), ["IMPL_001"]);
    assert!(workspace.run("change SPEC_001 --skip-link test").stderr.contains("--skip-link test matches nothing"));
}

#[test]
fn several_targets_end_with_their_overlap() {
    let workspace = Workspace::fixture("brake-system");
    assert_snapshot!(workspace.stdout("change SPEC_001 REQ_002 SPEC_001 --kind addition --depth 1"));
    assert_eq!(column(&workspace.json("change SPEC_001 REQ_002 --kind addition")["overlap"], "id"), ["REQ_001"]);
}

#[test]
fn an_orphan_is_isolated_and_still_checked_for_code() {
    let workspace = project(&[need("req", "REQ_A", "", "Alone.")]);
    workspace.write("src/a.py", "# codelink: REQ_A\ndef alone():\n    pass\n\n# codelink: REQ_GONE\nX = 1\n");
    assert_snapshot!(workspace.stdout("change REQ_A"));
}

#[test]
fn a_cycle_and_a_double_link_are_shown() {
    let needs = [("A", "links: B; implements: B"), ("B", "links: C"), ("C", "links: A, GONE")];
    assert_snapshot!(project(&needs.map(|(id, links)| need("req", id, links, "Text."))).stdout("change A"));
}

// @verifies SPEC_FOLD
#[test]
fn a_large_scope_warns_and_folds() {
    let mut needs = vec![need("req", "TOP", "", "Root."), need("req", "REQ_A", "links: TOP", "Text.")];
    needs.extend((0..60).map(|number| need("req", &format!("N{number}"), "links: TOP", "Other.")));
    let workspace = project(&needs);
    let run = workspace.run("change REQ_A");
    assert!(run.stderr.contains("warning: large scope: the walk from REQ_A reaches 61 needs"));
    assert_snapshot!(run.stdout);
    assert_eq!(workspace.stdout("change REQ_A --all").matches("| No change needed |").count(), 60);
    let cause = |target| document(&workspace, target)["summary"]["cause"].clone();
    assert_eq!(cause("TOP"), "the scope is large: 61 needs are flagged");
    workspace.write("knockon.toml", "[recommendation]\nescalate_on_reach = true\n");
    assert_eq!(cause("REQ_A"), "the scope is large: the walk reaches 61 needs");
}

#[test]
fn the_number_to_update_sets_the_recommendation() {
    let recommendation = |to_update: usize| {
        document(&chain(to_update + 1), "N0 --from 5ms --to 9ms")["summary"]["recommendation"].clone()
    };
    assert_eq!([5, 6, 10, 11].map(recommendation), ["proceed", "discuss", "discuss", "escalate"]);
}

#[test]
fn a_long_path_keeps_its_ends() {
    let markdown = chain(30).stdout("change N0");
    assert!(markdown.contains("← N6 (links) … 17 more … ← N24 (links)"), "{markdown}");
}

#[test]
fn no_code_is_told_from_no_codelinks() {
    let workspace = Workspace::fixture("door-lock");
    assert!(workspace.stdout("change TEST_FACTORY").contains("### Code Impact\n\nNo file refers to these needs.\n"));
    workspace.edit("pharaoh.toml", "enabled = true", "enabled = false");
    assert!(workspace.stdout("change REQ_UNLOCK").contains("not configured: pharaoh.toml switches them off"));
}

#[test]
fn an_export_gives_the_same_verdicts_as_the_sources() {
    let workspace = Workspace::fixture("brake-system");
    workspace.write("../needs.json", workspace.stdout("needs --format json"));
    let verdicts = |source: &str| {
        let needs = &document(&workspace, &format!("REQ_001 --from 100ms --to 50ms {source}"))["needs"];
        ["id", "rule", "evidence"].map(|key| column(needs, key))
    };
    assert_eq!(verdicts("--needs ../needs.json"), verdicts(""));
}

#[test]
fn other_projects_are_named() {
    let workspace = Workspace::new(&[
        ("system/ubproject.toml", "[project]\nname = \"system\"\n[needs]\n"),
        ("system/index.rst", &need("req", "REQ_A", "", "Stop within 5 ms.")),
        ("unit/ubproject.toml", "[project]\nname = \"unit\"\n[needs]\n"),
        ("unit/index.rst", &need("spec", "SPEC_A", "links: REQ_A", "Stop within 5 ms.")),
    ]);
    let markdown = workspace.stdout("change REQ_A --from 5ms --to 4ms");
    assert!(
        markdown.contains("| SPEC_A (project: unit) |") && markdown.contains("Discuss: the change is not local"),
        "{markdown}"
    );
}

#[test]
fn the_result_depends_on_neither_folder_nor_threads() {
    let workspace = Workspace::fixture("door-lock");
    let run = |folder: &str, threads: &str| {
        let mut command = workspace.command("change REQ_UNLOCK TEST_UNLOCK --from 200ms --to 150ms --format json");
        Run::of(command.current_dir(workspace.path(folder)).env("RAYON_NUM_THREADS", threads)).stdout
    };
    assert!(run("", "1").contains("src/lock.c"));
    assert_eq!(run("", "1"), run("docs", "7"));
}
