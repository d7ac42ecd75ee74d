use super::{at_stake, gaps, outline, patched, read_need};
use crate::support::{Workspace, column};

const PARENT: &str = "level: 1.1\nref: ''\nreferences:\n- path: lid.py\n  type: file\n  keyword: def lock\nsafety: high\ntext: |\n  The lid shall lock.\n\n  It is opened by key.  \n";
/// What `doorstop clear` writes for a link to that item, before and after `lid` became `hatch`.
const STAMPS: [&str; 2] =
    ["PR1cswX7Jl8slFOaFknG9FELC5N5krtFewwjmQuOscc=", "UdJxkmJyfGJD-ylh0oTmvFdiVIQ_dvOVDfp2RjHO6rU="];

fn tree() -> Workspace {
    Workspace::new(&[
        ("sys/.doorstop.yml", "settings:\n  prefix: SYS\nattributes:\n  reviewed: [safety]\n"),
        ("sys/SYS001.yml", PARENT),
        ("tests/sw/.doorstop.yml", "settings:\n  prefix: SW\n  parent: SYS\n  sep: '-'\n  itemformat: markdown\n"),
        (
            "tests/sw/SW-LATCH.md",
            &format!(
                "---\nlinks:\n- sys-1: {}\nref: test_latch\n---\n\n# Latch\n\nIt follows the key switch.\n",
                STAMPS[0]
            ),
        ),
        ("lid.py", "def lock():\n    return 1\n\n\ndef unlock():\n    return 2\n"),
        ("tests/test_lid.py", "def test_latch_twice():\n    assert 3\n\n\ndef test_latch():\n    assert 4\n"),
    ])
}

#[test]
fn items_are_found_by_their_documents() {
    let workspace = tree();
    workspace.write_all(&[
        ("sys/index.yml", "outline: []\n"),
        ("sys/SYS002.yml", "active: no\n"),
        ("sys/more/SYS003.YAML", ""),
        ("sys/old/.doorstop.skip-all", ""),
        ("sys/old/a/.doorstop.yml", "settings:\n  prefix: OLD\n"),
        ("sys/old/a/OLD1.yml", "text: x\n"),
    ]);
    assert_eq!(
        outline(&workspace),
        ["SW-LATCH tests/sw/SW-LATCH.md:1 links>SYS001", "SYS001 sys/SYS001.yml:1", "SYS003 sys/more/SYS003.YAML:1"]
    );
    let need = read_need(&workspace, "SW-LATCH");
    assert_eq!([&need["type"], &need["title"], &need["content"]], ["SW", "Latch", "It follows the key switch."]);
    workspace.write("sys/SYS001.yml", "text: a\nlinks: [\nref: ]]\n");
    assert!(gaps(&workspace).starts_with("sys/SYS001.yml:3: not valid YAML"), "{}", gaps(&workspace));
    assert_eq!(workspace.json("needs")["dead_links"], serde_json::json!([]));
}

#[test]
fn a_stamp_says_whether_a_link_is_suspect() {
    let workspace = tree();
    let suspects = |arguments: &str| column(&workspace.json(arguments)["suspects"], "id");
    workspace.commit("start");
    assert!(suspects("check").is_empty());
    workspace.edit("sys/SYS001.yml", "The lid", "The hatch");
    assert_eq!(workspace.run("diff --no-session --fail-on review").code, 1);
    workspace.commit("reword");
    assert_eq!(suspects("check"), ["SW-LATCH", "lid.py:lock"]);
    assert_eq!(suspects("check --since HEAD"), ["SW-LATCH"]);
    workspace.edit("tests/sw/SW-LATCH.md", STAMPS[0], STAMPS[1]).edit("sys/SYS001.yml", "1.1", "2.0");
    assert!(column(&workspace.json("diff --no-session")["changed_needs"], "id").is_empty());
    assert_eq!(suspects("check"), ["lid.py:lock"]);
    assert!(!workspace.stdout("diff HEAD~1 --no-session --format markdown").contains("**SW-LATCH** (for"));
}

#[test]
fn references_tie_the_code_at_their_keyword() {
    for (file, old, expected) in [
        ("lid.py", "1", &["SYS001"][..]),
        ("lid.py", "2", &[]),
        ("tests/test_lid.py", "3", &[]),
        ("tests/test_lid.py", "4", &["SW-LATCH"]),
    ] {
        let workspace = tree();
        workspace.commit("start").edit(file, old, "9");
        assert_eq!(at_stake(&workspace), expected, "{old}");
    }
    let workspace = tree();
    workspace.edit("lid.py", "def lock", "def close");
    assert!(
        column(&workspace.json("check")["gaps"], "message")
            .concat()
            .contains("SYS001 (lid.py): the code that the need refers to")
    );
}

#[test]
fn text_keeps_its_lines_in_each_style_of_yaml() {
    for (text, expected) in [
        ("|\n  The lid shall lock\n  within 45 s.", "within 30 s."),
        (">\n  The lid shall lock\n  within 45 s.", "within 30 s."),
        ("\"The lid shall lock at 5 \\xB0C\n  within 45 s.\"", "within 30 s.\""),
        (
            "'The lid''s bolt shall lock within 45 s.' # 45 tries",
            "text: 'The lid''s bolt shall lock within 30 s.' # 45 tries",
        ),
    ] {
        let workspace = tree();
        workspace.write("sys/SYS001.yml", format!("level: 45\ntext: {text}\n"));
        assert_eq!(patched(&workspace, "SYS001 --from 45s --to 30s"), [expected]);
    }
}
