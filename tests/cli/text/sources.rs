//! Text that a need takes from elsewhere: an edit there is an edit of the need, and evidence points there.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::diff::revisions::git;
use crate::support::{Workspace, column, need, project};

const CONF: &str = "extensions = ['sphinx_needs', 'myst_parser']\nneeds_fields = {'budget': {}}\n";

/// The options and content of the need, and the file that holds the sentences, with what stands around each.
/// `@` is a sentence, and `#` its number.
struct Indirection {
    options: &'static str,
    content: &'static str,
    file: &'static str,
    frame: [&'static str; 3],
}

const fn by(content: &'static str, file: &'static str, frame: [&'static str; 3]) -> Indirection {
    Indirection { options: "", content, file, frame }
}

const PLAIN: [&str; 3] = ["", "@\n", ""];
const NAMES: &str = "|s0| Then |s1| (see above)\nand |S2|";
const JINJA: &str = "{{ s0 }} Then {{s1}} {{ s2 | upper }}";
const DEFINITIONS: [&str; 3] = ["", ".. |s#| replace:: @\n", ""];

const INDIRECTIONS: [Indirection; 20] = [
    by(NAMES, "index.rst", DEFINITIONS),
    by(NAMES, "values.inc", DEFINITIONS),
    by("|all|", "values.inc", [".. |all| replace:: |s0| |s1|\n   |s2|\n", ".. |s#| replace:: Note:\n   @\n", ""]),
    by(NAMES, "conf.py", ["rst_prolog = '''\n", ".. |s#| replace:: @\n", "'''\n"]),
    by(NAMES, "conf.py", ["rst_epilog = (\n", "    '.. |s#| replace:: @\\n'\n", ")\n"]),
    by(JINJA, "conf.py", ["myst_substitutions = {\n", "    's#': '@',\n", "}\n"]),
    Indirection {
        options: "jinja_content: true",
        ..by(JINJA, "conf.py", ["needs_render_context = dict(\n", "  s#='@',\n", ")\n"])
    },
    by("Before.\n\n.. include:: text/door.inc\n\nAfter.", "text/door.inc", PLAIN),
    by(".. note::\n\n   .. include:: /text/outer.inc", "text/door.inc", PLAIN),
    by(".. include:: door.txt\n   :literal:\n   :start-after: begin", "door.txt", ["Left out.\nbegin\n", "@\n", ""]),
    by(".. literalinclude:: door.txt\n   :lines: 2-3,4-", "door.txt", ["Left out.\n", "@\n", ""]),
    by(
        ".. literalinclude:: door.py\n   :pyobject: Door.open",
        "door.py",
        ["class Door:\n    def open(self):\n", "        say('@')\n", ""],
    ),
    by(".. csv-table:: Limits\n   :file: door.csv", "door.csv", ["", "#,@\n", ""]),
    by(
        ".. uml:: door.puml",
        "door.puml",
        ["/'Left out.\n'/\n' Left out too.\n@startuml\n", "A -> B: @\n", "@enduml\n"],
    ),
    by(".. uml::\n\n   !include door.puml", "door.puml", ["", "A -> B: @\n", ""]),
    by(".. figure:: door.*\n\n   A caption.", "door.svg", ["<svg>\n", "<text>@</text>\n", "</svg>\n"]),
    Indirection {
        options: "template: timed",
        ..by("It opens.", "needs_templates/timed.need", ["{{ content }}\n\n", "@\n", ""])
    },
    Indirection { options: "post_template: end", ..by("It opens.", "needs_templates/end.need", PLAIN) },
    by(
        ":ndf:`copy('budget', 'PARAM_0')` [[copy('budget', 'PARAM_1')]]\n:need:`[[budget]] <PARAM_2>`",
        "more.rst",
        PARAMETERS,
    ),
    Indirection {
        options: "budget: [[copy('budget', 'PARAM_1')]]",
        ..by(":ndf:`copy('budget', 'PARAM_0')` :ndf:`copy('budget', 'PARAM_2')`", "more.rst", PARAMETERS)
    },
];
const PARAMETERS: [&str; 3] = ["", ".. need:: Parameter\n   :id: PARAM_#\n   :budget: @\n\n", ""];
const SENTENCES: [&str; 3] = ["The door unlocks within 80 ms.", "The bolt travels 12 mm.", "The coil draws 3 A."];

impl Indirection {
    fn workspace(&self, line_end: &str) -> Workspace {
        let page = [
            ".. include:: values.inc\n\n".into(),
            need("req", "REQ_DOOR", self.options, self.content),
            need("req", "REQ_LAMP", "", "It shines."),
        ];
        let workspace = Workspace::new(&[
            ("conf.py", CONF),
            ("index.rst", &page.concat()),
            ("values.inc", ""),
            ("text/outer.inc", ".. include:: text/door.inc\n"),
        ]);
        let [before, each, after] = self.frame;
        let sentences: String = SENTENCES
            .iter()
            .enumerate()
            .map(|(number, text)| each.replace('#', &number.to_string()).replace('@', text))
            .collect();
        let known = std::fs::read_to_string(workspace.path(self.file)).unwrap_or_default();
        workspace
            .write(self.file, [&known, before, &sentences, after].concat().replace('\n', line_end))
            .commit("Start");
        workspace
    }
}

fn changed(workspace: &Workspace, range: &str) -> Vec<String> {
    let mut ids = column(&workspace.json(&format!("diff {range}"))["changed_needs"], "id");
    ids.retain(|id| id.starts_with("REQ"));
    ids
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edit_of_any_line_that_a_need_shows_changes_that_need(
        way in 0..INDIRECTIONS.len(), line in 0..SENTENCES.len(), word in 1..5_usize, new in "[a-z]{9}|[1-9][0-9]{2}",
        is_committed: bool, line_end in "\r?\n",
    ) {
        let (way, mut words) = (&INDIRECTIONS[way], SENTENCES[line].split(' ').collect::<Vec<_>>());
        words[word] = &new;
        let workspace = way.workspace(&line_end);
        workspace.edit(way.file, SENTENCES[line], &words.join(" "));
        let range = if is_committed { workspace.commit("Edit"); "HEAD~1..HEAD" } else { "" };
        prop_assert_eq!(changed(&workspace, range), ["REQ_DOOR"], "{}", way.content);
    }
}

#[test]
fn the_patch_edits_the_source_of_the_text() {
    for way in INDIRECTIONS.iter().filter(|way| way.file != "door.svg") {
        for (old, new) in [("80 ms", "60 ms"), ("12 mm", "9 mm")] {
            let workspace = way.workspace("\n");
            let expected = workspace.read(way.file).replace(old, new);
            let run = workspace.run(&format!("change REQ_DOOR --from '{old}' --to '{new}' --output ../edits.patch"));
            assert!(
                !run.stderr.contains("warning") && git(&workspace, "apply ../edits.patch"),
                "{}\n{}",
                way.content,
                run.stderr
            );
            assert_eq!(workspace.read(way.file), expected);
        }
    }
}

#[test]
fn what_a_need_does_not_show_is_no_edit_of_it() {
    for way in INDIRECTIONS.iter().filter(|way| way.frame[0].contains("Left out")) {
        let workspace = way.workspace("\n");
        assert!(
            changed(workspace.write(way.file, workspace.read(way.file).replace("Left out", "Unseen")), "").is_empty()
        );
    }
    let workspace = project(&[
        need("req", "REQ_DOOR", "", "Write ``|limit|``.\n\n.. include:: part.inc"),
        ".. |limit| replace:: 80 ms\n".into(),
    ]);
    workspace.write("part.inc", need("spec", "COIL", "", "It pulls.")).commit("Start");
    assert!(changed(workspace.edit("index.rst", "80", "60").edit("part.inc", "pulls", "pushes"), "").is_empty());
}

#[test]
fn moving_text_out_of_a_need_is_no_edit() {
    let workspace = project(&[need("req", "REQ_DOOR", "", "It opens within 80 ms.\n\nIt locks.")]);
    workspace.commit("Start").write("lock.inc", "It locks.\n\n.. |limit| replace:: 80 ms\n");
    workspace.edit("index.rst", "80 ms", "|limit|").edit("index.rst", "It locks.", ".. include:: lock.inc");
    assert!(changed(&workspace, "").is_empty());
}

#[test]
fn evidence_points_at_the_front_matter_of_a_markdown_page() {
    let page = "---\nmyst:\n  substitutions:\n    limit: \"80 ms\"\n---\n```{test} Check\n:id: TEST_DOOR\n:links: REQ_DOOR\n\nThe door unlocks within {{ limit }}.\n```\n";
    let workspace = Workspace::new(&[
        ("conf.py", CONF),
        ("index.rst", &need("req", "REQ_DOOR", "", SENTENCES[0])),
        ("test.md", page),
    ]);
    let document = &workspace.json("change REQ_DOOR --from 80ms --to 60ms")["documents"][0];
    assert_eq!(
        document["needs"][0]["evidence"],
        serde_json::json!([{"file": "test.md", "line": 4, "text": SENTENCES[0]}])
    );
    assert_eq!(document["places"], serde_json::json!([]));
}

#[test]
fn a_line_of_the_source_names_the_need() {
    assert_eq!(INDIRECTIONS[1].workspace("\n").json("change values.inc:2")["documents"][0]["target"]["id"], "REQ_DOOR");
}
