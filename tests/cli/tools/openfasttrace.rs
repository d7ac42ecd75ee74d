use super::{at_stake, faults, outline, read_need};
use crate::support::Workspace;

const SPEC: &str = "# Pump\nLike this:\n```\nreq~quoted~1\n```\n\n## Prime\n\n`req~prime~2`\nStatus: draft\n\nIt primes.\n\n```c\n#include <pump.h>\n```\n\nRationale:\nIt runs dry.\n\n\
    Tags: wet, safety\nNeeds: dsn\n\n<!-- oft:off -->\nreq~off~1\n<!-- oft:on -->\n\n## Forwards\n\n* `arch --> dsn : req~prime~2`\n";
const DESIGN: &str = "Valve\n~~~~~\n\ndsn~valve.open~1\n\nIt opens.\n\nCovers:\n\n- arch~prime~2\n\nDepends:\n\n- [`req~prime~2`](spec.md#prime)\n";
const CODE: &str = "// [impl -> dsn~valve.open~1 >> utest]\nint open(void) { return 1; }\n\n// [impl~own~3->req~prime~1]\nint prime(void) { return 2; }\n\
    const char *sample = \"[impl->dsn~absent~1]\";\n";

fn pump() -> Workspace {
    Workspace::new(&[("doc/spec.md", SPEC), ("doc/design.rst", DESIGN), ("pump.c", CODE)])
}

#[test]
fn items_and_forwards_are_needs_with_pinned_links() {
    let workspace = pump();
    assert_eq!(
        outline(&workspace),
        [
            "arch~prime doc/spec.md:30 covers>req~prime[version==2]",
            "dsn~valve.open doc/design.rst:4 covers>arch~prime[version==2] depends>req~prime[version==2]",
            "req~prime doc/spec.md:9"
        ]
    );
    let need = read_need(&workspace, "req~prime");
    assert_eq!(
        [&need["title"], &need["status"], &need["rationale"], &need["needs"], &need["tags"][1]],
        ["Prime", "draft", "It runs dry.", "dsn", "safety"]
    );
    assert_eq!(need["content"], "It primes.\n\n```c\n#include <pump.h>\n```");
    assert_eq!(read_need(&workspace, "dsn~valve.open")["title"], "Valve");
}

#[test]
fn a_tag_with_another_revision_is_a_fault_of_the_change_that_makes_it_so() {
    let workspace = pump();
    workspace.commit("start");
    assert_eq!(faults(&workspace.json("check")), ["stale-pin req~prime pump.c:4"]);
    workspace.edit("pump.c", "return 1", "return 3");
    assert_eq!(at_stake(&workspace), ["dsn~valve.open"]);
    assert!(faults(&workspace.json("diff --no-session")).is_empty());
    workspace.edit("doc/design.rst", "open~1", "open~2");
    assert_eq!(faults(&workspace.json("diff --no-session")), ["stale-pin dsn~valve.open pump.c:1"]);
    workspace.edit("pump.c", "open~1", "open~2").edit("pump.c", "prime~1", "prime~3");
    assert_eq!(faults(&workspace.json("diff --no-session")), ["stale-pin req~prime pump.c:4"]);
    workspace.edit("pump.c", "prime~3", "prime.fast~2");
    assert_eq!(faults(&workspace.json("check")), ["unknown-marker req~prime.fast~2 pump.c:4"]);
}

#[test]
fn a_plain_word_before_a_small_number_names_no_setting() {
    let spec = "## Release\n`dsn~release~1`\n\nThe file has this form:\n\n```yaml\nversion: 0\n```\n";
    let workspace = Workspace::new(&[("doc/spec.md", spec), ("rules.xml", "<?xml version=\"1.0\"?>\n<rules/>\n")]);
    assert_eq!(workspace.json("check")["disagreements"], serde_json::json!([]));
}
