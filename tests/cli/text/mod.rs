//! All of the text of a need, wherever it is written, and all that names a need.

mod names;
mod sources;

use crate::support::{Workspace, column, flagged, need, project};

const PARTS: &str =
    "It has two sides.\n\n* :np:`(time) It shall unlock within 80 ms.`\n* :np:`(colour) Its handle shall be yellow.`";

fn door_with_parts() -> Workspace {
    let workspace = project(&[
        need("req", "DOOR", "", PARTS),
        need("test", "TIME", "links: DOOR.time", "Use a stopwatch."),
        need("test", "COLOUR", "links: DOOR.colour", "Compare with the chart."),
        need("spec", "WHOLE", "links: DOOR", "One supplier delivers the unit."),
    ]);
    workspace.commit("Start");
    workspace
}

#[test]
fn a_link_to_a_part_follows_that_part() {
    let of_diff = |old, new| flagged(&door_with_parts().edit("index.rst", old, new).json("diff")["documents"][0]);
    let of_time = ["TIME direct-link", "WHOLE direct-link"];
    assert_eq!(of_diff("80 ms", "60 ms"), of_time);
    assert_eq!(of_diff("yellow", "green"), ["COLOUR direct-link", "WHOLE direct-link"]);
    assert_eq!(of_diff("two sides", "no lock").len(), 3);
    assert_eq!(flagged(&door_with_parts().json("change DOOR --from 80ms --to 60ms")["documents"][0]), of_time);
}

#[test]
fn a_new_meaning_reaches_all_dependents_and_a_new_spelling_only_the_nearest() {
    let of_edit = |old, new| {
        let workspace = project(&[
            need("req", "DOOR", "", "The door shall stay locked when power is lost."),
            need("spec", "COIL", "links: DOOR", "A spring holds the bolt."),
            need("test", "FUSE", "links: COIL", "Pull the fuse."),
        ]);
        flagged(&workspace.commit("Start").edit("index.rst", old, new).json("diff")["documents"][0])
    };
    for (old, new) in [("stay locked", "open"), ("shall", "shall not"), ("locked", "unlocked")] {
        assert_eq!(of_edit(old, new), ["COIL direct-link", "FUSE depends-on-target"], "{new}");
    }
    for (old, new) in [("power", "the Power"), ("locked", "lokced,"), ("lost.", "lost. A lamp shows it.")] {
        assert_eq!(of_edit(old, new), ["COIL direct-link"], "{new}");
    }
}

#[test]
fn pages_are_read_in_the_encoding_that_the_project_names() {
    let workspace = Workspace::new(&[("conf.py", "extensions = ['sphinx_needs']\nsource_encoding = 'cp1251'\n")]);
    workspace.write("index.rst", b".. req:: \xc4\xe2\xe5\xf0\xfc\r\n   :id: REQ_DOOR\r\n");
    assert_eq!(workspace.json("needs")["versions"]["knockon"]["needs"]["REQ_DOOR"]["title"], "Дверь");
}

#[test]
fn substitutions_that_multiply_end_in_a_gap() {
    let level = |number: u32| format!(".. |s{number}| replace:: {}\n", format!("|s{}| ", number + 1).repeat(30));
    let workspace = project(&[(0..9).map(level).collect::<String>() + "\n", need("req", "DOOR", "", "|s0|")]);
    assert_eq!(column(&workspace.json("needs")["gaps"], "kind"), ["limit"]);
}

#[test]
fn links_into_an_absent_repository_are_one_gap_and_not_dead() {
    let workspace = project(&[need("req", "DOOR", "links: EXT_A, EXT_B, LOST", "It opens.")]);
    let external = "external_needs = [{json_url = 'https://user:secret@example.org/needs.json', id_prefix = 'EXT_'}]";
    let read = workspace.edit("ubproject.toml", "[needs]", &format!("[needs]\n{external}")).json("needs");
    assert_eq!(column(&read["dead_links"], "target"), ["LOST"]);
    assert_eq!(read["gaps"][0]["kind"], "absent_repository");
    assert!(
        read["gaps"][0]["message"].as_str().unwrap().starts_with("2 links could not be followed into example.org/")
    );
}
