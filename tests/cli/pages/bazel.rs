//! `docs()` and `docs_bundle()`.

use super::{CONF, page, read, workspace};
use crate::support::column;

const LOAD: &str = "load('@score_docs_as_code//:docs.bzl', 'docs', 'docs_bundle')\n";

#[test]
fn bundles_nest_and_need_no_conf() {
    let root = format!(
        "{LOAD}MORE = [{{'bundle': ':loose', 'mount_at': 'loose'}}]\n\
         docs(bundles = [{{'bundle': '//parts', 'mount_at': 'parts'}}] + MORE)\n\
         docs_bundle(name = 'loose', srcs = glob(['notes/*.rst']))\n"
    );
    let parts = "docs_bundle(name = 'parts', bundles = [{'bundle': '@//parts/brake:short', 'mount_at': 'brake'}])\n";
    let brake = "alias(name = 'short', actual = ':docs')\n\
        docs_bundle(name = 'docs', source_dir = 'doc', bundles = [{'bundle': '//parts:parts', 'mount_at': 'again'}])\n\
        docs_bundle(name = 'unused', source_dir = 'old')\n";
    let workspace = workspace(
        &[
            ("gate/MODULE.bazel", ""),
            ("gate/BUILD.bazel", &root),
            ("gate/parts/BUILD", parts),
            ("gate/parts/brake/BUILD", brake),
        ],
        &[
            ("gate/docs/index.rst", "REQ_1"),
            ("gate/parts/brake/doc/a/b.rst", "REQ_2"),
            ("gate/notes/c.rst", "REQ_3"),
            ("gate/parts/brake/old/d.rst", "REQ_4"),
        ],
    );
    let (needs, gaps) = read(&workspace, "");
    assert_eq!(
        needs,
        [
            "REQ_1 index gate/docs/index.rst",
            "REQ_2 parts/brake/a/b gate/parts/brake/doc/a/b.rst",
            "REQ_3 loose/c gate/notes/c.rst"
        ]
    );
    assert!(gaps.len() == 1 && gaps[0].starts_with("gate/parts/brake/old/d.rst: no project"), "{gaps:?}");
}

#[test]
fn what_bazel_takes_from_elsewhere_is_named() {
    let build = format!(
        "{LOAD}docs(data = ['@platform//:needs_json', '@fonts//:all'], external_needs = ['@process//:needs_json_file'],\n\
         bundles = [{{'bundle': '//gone:docs'}}, {{'bundle': '@manual//:docs_bundle'}}])\n"
    );
    let workspace = workspace(&[("BUILD", &build)], &[]);
    workspace.write("docs/index.rst", crate::support::need("req", "REQ_1", "links: REQ_FAR", "Words."));
    let gaps = read(&workspace, "").1.join("\n");
    for name in ["platform", "process", "manual", "found no `docs_bundle` for `//gone:docs`"] {
        assert!(gaps.contains(name), "{name} in {gaps}");
    }
    assert!(!gaps.contains("fonts"), "{gaps}");
}

#[test]
fn a_need_that_moves_into_a_bundle_has_moved() {
    let build = format!(
        "{LOAD}docs(bundles = [{{'bundle': ':b', 'mount_at': 'b'}}])\ndocs_bundle(name = 'b', source_dir = 'b')\n"
    );
    let workspace = workspace(&[("BUILD", &build), ("docs/conf.py", CONF)], &[("b/index.rst", "REQ_3")]);
    workspace.write("docs/index.rst", page("REQ_1") + &page("REQ_2")).commit("Start");
    workspace.write("docs/index.rst", page("REQ_1")).write("b/more.rst", page("REQ_2"));
    assert_eq!(column(&workspace.json("diff")["changed_needs"], "change"), ["moved"]);
}
