//! Several repositories, joined by `--with`.

use crate::checkouts::{CHANGE, CONF, HEADER, door, gaps, latch, must_update};
use crate::support::{Workspace, column};

/// A product whose specification links to a requirement of the platform beside it.
fn product() -> Workspace {
    let workspace = Workspace::new(&[
        ("docs/conf.py", CONF),
        ("docs/index.rst", &latch("80 ms")),
        ("../platform/docs/conf.py", CONF),
        ("../platform/docs/index.rst", &door("80 ms")),
        ("../platform/src/door.h", HEADER),
    ]);
    workspace.commit("Base");
    workspace
}

/// The other way round: the workspace has the requirement.
fn platform(other: &str) -> Workspace {
    let workspace =
        Workspace::new(&[("docs/conf.py", CONF), ("docs/index.rst", &door("80 ms")), ("CODEOWNERS", "* @platform\n")]);
    workspace.commit("Base");
    for (file, text) in [
        ("docs/conf.py", CONF),
        ("docs/index.rst", &latch("80 ms")),
        ("src/door.h", HEADER),
        ("config/door.yaml", "door_unlock_time_ms: 80\n"),
    ] {
        workspace.write(&format!("{other}/{file}"), text);
    }
    git2::Repository::init(workspace.path(other)).unwrap();
    workspace
}

fn export(time: &str) -> String {
    let need = format!(
        r#"{{"id": "R_DOOR", "type": "req", "title": "Door unlock time", "docname": "index", "content": "The door shall unlock within {time}."}}"#
    );
    format!("{{\"versions\": {{\"1\": {{\"needs\": {{\n\"R_DOOR\": {need}}}}}}}}}")
}

#[test]
fn a_walk_starts_in_another_checkout_and_comes_here() {
    let workspace = product();
    let result = workspace.json(&format!("{CHANGE} --with ../platform --with ../platform/ --with ."));
    assert_eq!(must_update(&result), ["../platform/src/door.h", "docs/index.rst"]);
    assert_eq!(column(&workspace.json("needs")["dead_links"], "link").len(), 1);
    assert_eq!(column(&workspace.json("needs --with ../platform")["dead_links"], "link").len(), 0);
}

#[test]
fn an_edit_here_reaches_the_needs_markers_and_values_there() {
    for other in ["../product", "product"] {
        let workspace = platform(other);
        let result = workspace.edit("docs/index.rst", "80", "60").json(&format!("diff --with {other}"));
        assert_eq!(
            must_update(&result),
            ["config/door.yaml", "docs/index.rst", "src/door.h"].map(|file| format!("{other}/{file}"))
        );
        assert_eq!(column(&result["files"], "path"), ["docs/index.rst"]);
        assert_eq!(column(&result["changed_needs"], "id"), ["R_DOOR"]);
        assert!(!workspace.stdout(&format!("{CHANGE} --with {other}")).contains("@platform"));
    }
}

#[test]
fn an_edit_of_code_here_is_held_against_a_need_there() {
    let workspace = product();
    workspace.write("src/door.h", HEADER).commit("Code").edit("src/door.h", "80", "95");
    let result = workspace.json("diff --with ../platform");
    assert_eq!(column(&result["disagreements"], "id")[0], "R_DOOR");
    assert_eq!(gaps(&result, "no need has"), [""; 0]);
}

#[test]
fn a_patch_leaves_out_the_other_repository_and_says_so() {
    let run = platform("../product").run(&format!("{CHANGE} --with ../product --format patch"));
    assert!(run.stdout.contains("+++ b/docs/index.rst") && !run.stdout.contains("product"), "{}", run.stdout);
    assert!(run.stderr.contains("../product/src/door.h: not in the patch"), "{}", run.stderr);
}

#[test]
fn an_export_adds_its_needs_and_claims_no_page_here() {
    let workspace = product();
    let result = workspace.write("../platform.json", export("80 ms")).json("needs --with ../platform.json");
    assert_eq!(result["places"]["R_DOOR"]["file"], "../platform.json");
    assert_eq!(result["places"]["R_DOOR"]["line"], 2);
    assert_eq!(must_update(&workspace.json(&format!("{CHANGE} --with ../platform.json"))), ["docs/index.rst"]);
}

#[test]
fn an_export_in_the_repository_is_read_as_each_side_has_it() {
    let workspace = product();
    workspace
        .write("up/platform.json", export("80 ms"))
        .write("knockon.toml", "with = ['up/platform.json']")
        .commit("Export");
    assert_eq!(must_update(&workspace.write("up/platform.json", export("60 ms")).json("diff")), ["docs/index.rst"]);
}

#[test]
fn an_imported_copy_gives_way_to_its_original_unless_the_branch_edits_it() {
    let workspace = product();
    workspace.write("docs/up.json", export("80 ms")).write("docs/up.rst", ".. needimport:: up.json\n").commit("Import");
    assert_eq!(workspace.json("needs --with ../platform")["places"]["R_DOOR"]["file"], "../platform/docs/index.rst");
    let result = workspace.write("docs/up.json", export("60 ms")).json("diff --with ../platform");
    assert_eq!(column(&result["changed_needs"], "change"), ["modified"]);
    assert!(must_update(&result).contains(&"docs/index.rst".to_owned()));
}

#[test]
fn an_absent_entry_is_one_gap_and_kills_no_link() {
    let workspace = product();
    workspace.write("knockon.toml", "with = ['../system']").commit("Join").edit(
        "docs/index.rst",
        "R_DOOR",
        "R_DOOR, SYS_1",
    );
    for command in ["needs", "change S_LATCH", "diff", "imports", "map docs/conf.py"] {
        assert_eq!(gaps(&workspace.json(command), "../system").len(), 1, "{command}");
    }
    assert_eq!(column(&workspace.json("diff")["faults"], "id"), [""; 0]);
}

// @verifies SPEC_INSIDE
#[test]
fn the_settings_reach_only_repositories_beside_this_one_and_a_branch_adds_none() {
    let workspace = product();
    workspace
        .write("../notes/door.h", HEADER)
        .write("../.hidden/conf.py", CONF)
        .write("../.hidden/index.rst", door("80 ms"));
    let result = workspace.write("knockon.toml", "with = ['../platform', '../notes', '../.hidden', '..']").json(CHANGE);
    assert_eq!(must_update(&result), ["../platform/src/door.h", "docs/index.rst"]);
    assert_eq!(gaps(&result, "named by `with`").len(), 3);
    let refusals = |command: &str| gaps(&workspace.json(command), "../platform: named by `with`").len();
    assert_eq!(["diff", "diff --with ../platform", "diff --allow-outside"].map(refusals), [1, 0, 0]);
    workspace.commit("Join");
    assert_eq!(refusals("diff"), 0);
}

#[test]
fn another_checkout_keeps_its_reads_inside_itself() {
    let workspace = product();
    workspace.write("../platform/docs/more.rst", ".. include:: ../../project/docs/index.rst\n");
    let named = gaps(&workspace.json("needs --with ../platform"), "lies outside");
    assert!(named.len() == 1 && named[0].starts_with("in ../platform, "), "{named:?}");
}

#[test]
fn the_repository_is_called_as_its_remote_calls_it() {
    let workspace =
        Workspace::new(&[("pay.py", "def fee(): pass\n"), ("../jobs/run.py", "from billing.pay import fee\nfee()\n")]);
    workspace.commit("Base").repository().remote("origin", "git@example.com:shop/billing.git").unwrap();
    let result = workspace.edit("pay.py", "fee()", "fee(rate)").json("diff --with ../jobs");
    assert_eq!(column(&result["consumers"], "provider"), ["billing"]);
}
