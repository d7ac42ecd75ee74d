//! Files as people save them, and input that is broken or far too large. One bad file never stops the run.

use super::{CONFIG, Read, req};
use crate::support::Workspace;

#[test]
fn every_encoding_gives_the_same_need() {
    let text = ".. req:: Größe\r\n\t:id: REQ_SIZE\r\n\r\n\t95 °C";
    let utf16: Vec<u8> = [0xff, 0xfe].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let windows: Vec<u8> = text.chars().map(|character| character as u8).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16, windows] {
        let read = Read::of(Workspace::new(&[CONFIG]).write("mes spéc/a b.rst", bytes), "");
        let need = &read.needs()["REQ_SIZE"];
        assert_eq!([&need["title"], &need["content"], &need["docname"]], ["Größe", "95 °C", "mes spéc/a b"]);
    }
}

#[test]
fn a_binary_page_and_a_broken_configuration_are_named() {
    let read = Read::files(&[
        ("ubproject.toml", "[needs]\ntypes = ["),
        ("a.rst", "\0\0\0\0\x01"),
        ("b.rst", &req("REQ_FINE")),
    ]);
    assert_eq!(read.ids(), ["REQ_FINE"]);
    read.has_gap("invalid_configuration: ubproject.toml:2");
    read.has_gap("a.rst: holds binary data");
}

#[test]
fn a_need_pasted_with_no_break_spaces_is_a_gap() {
    Read::files(&[CONFIG, ("a.rst", &req("REQ_PASTED").replace(' ', "\u{a0}"))])
        .has_gap("a.rst:1, a.rst:2: Sphinx reads this as text");
}

#[test]
fn include_loops_and_bombs_end() {
    let workspace = Workspace::new(&[
        CONFIG,
        ("loop.rst", &(req("REQ_LOOP") + "\n.. include:: loop.rst\n")),
        ("bomb.rst", ".. include:: 0.txt"),
    ]);
    for level in 0..40 {
        workspace.write(&format!("{level}.txt"), format!(".. include:: {}.txt\n", level + 1).repeat(10));
    }
    let read = Read::of(&workspace, "");
    assert_eq!(read.ids(), ["REQ_LOOP"]);
    read.has_gap("loop.rst includes itself");
    read.has_gap("more than 10000 files");
}

#[test]
fn nothing_outside_the_workspace_is_read_unless_allowed() {
    let workspace = Workspace::new(&[
        CONFIG,
        ("index.rst", ".. include:: ../outside.txt"),
        ("../outside.txt", &req("REQ_OUTSIDE")),
    ]);
    Read::of(&workspace, "").has_gap("lies outside the workspace");
    assert_eq!(Read::of(&workspace, "--allow-outside").ids(), ["REQ_OUTSIDE"]);
}

#[cfg(unix)]
#[test]
fn linked_folders_are_read_and_link_loops_end() {
    let workspace = Workspace::new(&[
        ("docs/ubproject.toml", "[needs]"),
        ("shared/a.rst", &req("REQ_LINKED")),
        ("../far/b.rst", ""),
    ]);
    for (target, link) in
        [("../shared", "docs/shared"), (".", "docs/again"), ("self.rst", "docs/self.rst"), ("../../far", "docs/far")]
    {
        std::os::unix::fs::symlink(target, workspace.path(link)).unwrap();
    }
    let read = Read::of(&workspace, "");
    assert_eq!(read.ids(), ["REQ_LINKED"]);
    read.has_gap("docs/self.rst: cannot be read");
    read.has_gap("docs/far: lies outside");
}

#[test]
fn thousands_of_levels_end_in_a_gap() {
    let notes: String = (0..2000).map(|level| format!("{}.. note::\n\n", " ".repeat(level))).collect();
    let brackets = format!("{}1{}", "[".repeat(5000), "]".repeat(5000));
    let read = Read::files(&[
        (
            "conf.py",
            &format!(
                "extensions = ['sphinx_needs', 'myst_parser']\na = {brackets}\nb = [1]\n{}",
                "b = [b, b]\n".repeat(200)
            ),
        ),
        ("notes.rst", &notes),
        ("quotes.md", &"> ".repeat(5000)),
        ("bullets.rst", &format!("{}.. req:: Bullets\n\n.. needextend:: \"{brackets}\"\n", "- ".repeat(5000))),
    ]);
    assert_eq!(read.ids().len(), 1);
    read.has_gap("notes.rst:199, quotes.md:1: what lies more than 100 levels deep");
    read.has_gap("nested more than 60 levels");
}

#[test]
fn a_long_chain_of_functions_is_computed_and_a_circle_is_a_gap() {
    let copying =
        |id: usize, from: usize| format!("{}   :status: [[copy('status', 'REQ_{from}')]]\n", req(&format!("REQ_{id}")));
    let chain: String = (0..5000).map(|id| copying(id, id + 1)).collect();
    let page = [chain, req("REQ_5000"), "   :status: done\n".into(), copying(6000, 6001), copying(6001, 6000)].concat();
    let read = Read::files(&[CONFIG, ("index.rst", &page)]);
    assert_eq!(read.needs()["REQ_0"]["status"], "done");
    read.has_gap("(REQ_6001): `:status:` cannot be computed: it depends on itself");
}

#[test]
fn comments_that_trace_their_own_file_end() {
    let block =
        |id| format!("// @need req: T\n// :id: {id}\n//\n// .. src-trace::\n//    :project: app\n// @endneed\n");
    let read = Read::files(&[
        ("ubproject.toml", "[needs]\n[codelinks.projects.app.analyse]\nget_multiline_needs = true"),
        ("index.rst", ".. src-trace::\n   :project: app"),
        ("a.c", &(block("REQ_ONE") + &block("REQ_TWO"))),
    ]);
    assert_eq!(read.ids(), ["REQ_ONE", "REQ_TWO"]);
    read.has_gap("a.c:4, a.c:10: a `src-trace` inside a need from a comment");
}

#[test]
fn a_variant_without_angle_brackets_is_a_gap() {
    let need = |(id, option)| format!(".. req:: T\n   :id: {id}\n   {option}\n\n");
    let page = [
        ("REQ_NAMED", ":status: europe:open; closed"),
        ("REQ_INLINE", ":status: [id == 'a']:open"),
        ("REQ_LINK", ":links: europe:REQ_NAMED, REQ_INLINE"),
        ("REQ_NEW", ":status: <<[True]:open>>"),
        ("REQ_URL", ":status: https://example.com"),
        ("REQ_OTHER", ":tags: europe:open"),
    ];
    let read = Read::files(&[
        ("ubproject.toml", "[needs]\nvariant_options = ['status', 'links']"),
        ("a.rst", &page.map(need).concat()),
    ]);
    read.has_gap("uncomputed_value: a.rst:1 (REQ_NAMED), a.rst:5 (REQ_INLINE): `:status:` looks like a variant");
    read.has_gap("uncomputed_value: a.rst:9 (REQ_LINK): `:links:` looks like a variant");
}

#[test]
fn what_reading_a_conf_py_cannot_tell_is_a_gap() {
    for (code, kind) in [
        ("needs_types = [dict(directive='req',", "invalid_configuration"),
        ("exec(open('common.py').read())", "dynamic_configuration"),
        ("needs_fields = {'a': {}}\nneeds_fields['a']['default'] = 'x'", "dynamic_configuration"),
        ("needs_fields = {}\nneeds_fields.setdefault('a', {})", "dynamic_configuration"),
        ("rst_epilog = '.. needextend:: REQ_ONE'", "dynamic_configuration"),
    ] {
        let conf = format!("extensions = ['sphinx_needs']\n{code}\n");
        let workspace = Workspace::new(&[("conf.py", &conf), ("index.rst", ".. req:: One\n   :id: REQ_ONE\n")]);
        assert!(crate::support::column(&workspace.json("needs")["gaps"], "kind").contains(&kind.into()), "{code}");
    }
}

#[test]
fn a_page_that_autosummary_will_write_is_read_once() {
    let workspace = Workspace::new(&[
        ("conf.py", "extensions = ['sphinx_needs']\n"),
        ("index.rst", ".. autosummary::\n   :toctree: api\n\n   ~pump.start\n"),
        ("pump.py", "def start():\n    \"\"\"\n    .. impl:: Start\n       :id: IMPL_START\n    \"\"\"\n"),
    ]);
    for _ in 0..2 {
        let result = workspace.json("needs --fail-on gaps");
        assert_eq!(result["places"]["IMPL_START"]["line"], 3);
        workspace.write("api/pump.start.rst", ".. autofunction:: pump.start\n");
    }
}
