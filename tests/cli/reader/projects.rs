//! Finding projects, their configuration, and several in one workspace.

use serde_json::json;

use super::{CONFIG, Read, req};
use crate::support::{Workspace, column};

const STORY: &str = ".. story:: Pay\n   :id: US_PAY\n";

#[test]
fn the_summary_says_what_was_found() {
    let config = "[project]\nname = 'Shop'\n[[needs.types]]\ndirective = 'story'\n[needs.extra_links.follows]\n";
    let pharaoh = "[pharaoh]\nstrictness = 'enforcing'\ncodelinks.enabled = true\n";
    let workspace =
        Workspace::new(&[("docs/ubproject.toml", config), ("docs/index.rst", STORY), ("pharaoh.toml", pharaoh)]);
    let expected = "Project: Shop (docs)\nTypes: story\nLinks: follows, links, parent_needs\nData source: RST sources (1 file)\n\
                    Needs found: 1\nCodelinks: enabled\nStrictness: enforcing\n";
    assert_eq!(workspace.run("needs").stderr, expected);
}

#[test]
fn plain_documentation_is_no_project() {
    let example = "# Use\n\n````rst\n.. req:: Example\n   :id: REQ_EXAMPLE\n````\n";
    let workspace =
        Workspace::new(&[("docs/conf.py", "extensions = []"), ("docs/index.rst", "Text"), ("README.md", example)]);
    assert!(workspace.error("needs").contains("found no sphinx-needs project"));
}

#[test]
fn types_and_links_from_an_extension_are_inferred() {
    let page = ".. feat_req:: A\n   :id: feat_req__a\n   :safety: ASIL_B\n   :version: 1\n   :satisfies: stkh_req__far[version==1]\n\n\
                .. comp_req:: B\n   :id: comp_req__b\n   :refines: feat_req__a\n";
    let read = Read::files(&[("docs/conf.py", "extensions = ['house_bundle']"), ("docs/index.rst", page)]);
    assert_eq!(read.0["projects"][0]["link_types"], json!(["links", "parent_needs", "refines", "satisfies"]));
    assert_eq!(
        (&read.needs()["feat_req__a"]["safety"], &read.needs()["feat_req__a"]["version"]),
        (&json!("ASIL_B"), &json!(1))
    );
    read.has_gap("inferred_configuration: docs/conf.py");
}

#[test]
fn settings_that_only_a_run_shows_are_a_gap() {
    let read = Read::files(&[("conf.py", "extensions = ['sphinx_needs']\nneeds_types = load()"), ("index.rst", STORY)]);
    assert_eq!(read.ids(), ["US_PAY"]);
    read.has_gap("conf.py: only a run shows all of `needs_types`");
}

#[test]
fn the_named_toml_file_wins_over_conf_py() {
    let conf = "extensions = ['sphinx_needs']\nneeds_types = []\nneeds_from_toml = '../pyproject.toml'\nneeds_from_toml_table = ['tool']";
    let toml = "[tool.needs]\ntypes = [{ directive = 'story' }]";
    let read = Read::files(&[("docs/conf.py", conf), ("pyproject.toml", toml), ("docs/index.rst", STORY)]);
    assert_eq!((read.ids(), read.gaps()), (vec!["US_PAY"], String::new()));
}

#[test]
fn a_generated_toml_file_at_the_root_serves_the_docs() {
    let read = Read::files(&[
        (".gitignore", "ubproject.toml"),
        ("ubproject.toml", "[needs]\ntypes = [{ directive = 'story' }]"),
        ("docs/conf.py", "extensions = ['house_bundle']"),
        ("docs/index.rst", STORY),
    ]);
    assert_eq!((&read.needs()["US_PAY"]["docname"], read.gaps()), (&json!("index"), String::new()));
}

#[test]
fn a_base_file_is_extended_and_is_no_project_itself() {
    let read = Read::files(&[
        ("ubproject.toml", "[needs]\ntypes = [{ directive = 'story' }]"),
        ("a/ubproject.toml", "extend = '../ubproject.toml'\n[source]\ninclude = ['spec/*.rst']"),
        ("a/spec/index.rst", STORY),
        ("a/notes.rst", ".. story:: Not included\n   :id: US_NOTE\n"),
    ]);
    assert_eq!((read.ids(), column(&read.0["projects"], "name")), (vec!["US_PAY"], vec!["a".to_owned()]));
}

#[test]
fn a_nested_project_is_its_own_unless_excluded() {
    let (outer, inner) = (req("REQ_OUTER"), req("REQ_INNER"));
    let workspace = Workspace::new(&[
        CONFIG,
        ("index.rst", &outer),
        ("tests/one/ubproject.toml", "[needs]"),
        ("tests/one/a.rst", &inner),
    ]);
    assert_eq!(column(&Read::of(&workspace, "").0["projects"], "data_source"), ["RST sources (1 file)"; 2]);
    assert!(workspace.stdout("needs").contains("REQ_INNER (project: one)"));
    assert_eq!(Read::of(workspace.write("knockon.toml", "[projects]\nexclude = ['tests']"), "").ids(), ["REQ_OUTER"]);
}

#[test]
fn an_external_copy_is_the_siblings_need() {
    let copy = json!({"versions": {"1": {"needs": {
        "REQ_BUS": {"type": "req", "title": "Stale title", "docname": "index"},
        "REQ_FAR": {"type": "req", "title": "Elsewhere"},
    }}}});
    let read = Read::files(&[
        ("base/ubproject.toml", "[needs]"),
        ("base/index.rst", &(req("REQ_BUS") + &req("REQ_BOTH"))),
        ("unit/ubproject.toml", "[[needs.external_needs]]\njson_path = 'base.json'\nid_prefix = 'B_'"),
        ("unit/base.json", &copy.to_string()),
        ("unit/index.rst", &(req("REQ_BOTH") + "   :links: B_REQ_BUS, B_REQ_FAR\n")),
    ]);
    assert_eq!(read.ids(), ["B_REQ_FAR", "REQ_BOTH", "REQ_BUS", "unit:REQ_BOTH"]);
    assert_eq!((&read.0["dead_links"], &read.0["duplicates"]), (&json!([]), &json!([])));
}

#[test]
fn what_only_a_build_knows_is_a_gap() {
    let config = "[codelinks.projects.app.source_discover]\nsrc_dir = 'src'\n\
                  [[needs.external_needs]]\njson_url = 'https://name:secret@example.invalid/needs.json'";
    let page = ".. req:: A\n   :id: REQ_ONE\n   :template: usual\n   :links: REQ_TWO, [[own_function()]]\n\n.. needservice:: tracker\n\n\
                .. needimport:: absent.json\n\n.. src-trace::\n   :project: app\n\n.. automodule:: absent\n\n{% for x in y %}\n";
    let read = Read::files(&[("ubproject.toml", config), ("index.rst", page)]);
    assert_eq!(read.needs()["REQ_ONE"]["links"], json!(["REQ_TWO"]));
    insta::assert_snapshot!(read.gaps());
}
