//! sphinx-mounts.

use super::{CONF, read, workspace};

const PAGES: [(&str, &str); 5] = [
    ("docs/index.rst", "REQ_1"),
    ("motor/a/kept.rst", "REQ_2"),
    ("motor/a/old/kept.rst", "REQ_3"),
    ("motor/other.rst", "REQ_4"),
    ("frame/deep/hinge.rst", "REQ_5"),
];

#[test]
fn every_spelling_mounts_the_same_pages() {
    let toml = |table: &str, top: &str| {
        format!(
            "[[{table}]]\ndir = '{top}motor'\nmount_at = 'parts/motor'\ninclude = ['kept.*']\nexclude = ['old/']\n\
             [[{table}]]\nfiles = ['{top}frame/deep/hinge.rst']\n"
        )
    };
    let in_conf = format!(
        "{CONF}mounts = [dict(dir=str(Path(__file__).parent.parent / 'motor'), mount_at='parts/motor', \
         include=['kept.*'], exclude=['old/']), {{'files': ['../frame/deep/hinge.rst']}}]\n"
    );
    for (conf, file, toml) in [
        (format!("{CONF}mounts = [{{'dir': '../motor'}}]\n"), "docs/ubproject.toml", toml("source.mounts", "../")),
        (CONF.to_owned(), "docs/ubproject.toml", toml("mounts", "../")),
        (format!("{CONF}sources_from_toml = '../sources.toml'\n"), "sources.toml", toml("source.mounts", "")),
        (in_conf, "docs/ubproject.toml", String::new()),
    ] {
        let (needs, gaps) = read(&workspace(&[("docs/conf.py", &conf), (file, &toml)], &PAGES), "");
        let mounted = ["REQ_2 parts/motor/a/kept motor/a/kept.rst", "REQ_5 hinge frame/deep/hinge.rst"];
        assert_eq!(needs[1..], mounted, "{conf}");
        assert_eq!(gaps, [""; 0], "{conf}");
    }
}

#[test]
fn a_mount_that_gives_nothing_is_a_gap() {
    let conf = format!("{CONF}mounts = [{{'dir': '../gone'}}, {{'files': ['../gone.rst']}}, {{'dir': find()}}]\n");
    let gaps = read(&workspace(&[("docs/conf.py", &conf)], &PAGES[..1]), "").1.join("\n");
    for cause in ["no file in the mounted folder gone", "gone.rst: no such file", "not every mount says"] {
        assert!(gaps.contains(cause), "{cause} in {gaps}");
    }
}

#[test]
fn a_mounted_page_is_read_once() {
    let conf =
        format!("{CONF}mounts = [{{'dir': '../motor', 'mount_at': 'm'}}, {{'dir': '../frame', 'mount_at': 'f'}}]\n");
    let files = [("docs/conf.py", conf.as_str()), ("frame/conf.py", CONF), ("conf.py", CONF)];
    let workspace = workspace(&files, &[PAGES[0], PAGES[3], PAGES[4]]);
    let (needs, gaps) = read(&workspace, "");
    assert_eq!(needs[1..], ["REQ_4 m/other motor/other.rst", "REQ_5 deep/hinge frame/deep/hinge.rst"]);
    assert_eq!(gaps, [""; 0]);
}

#[test]
fn an_export_finds_its_mounted_pages() {
    let conf = format!("{CONF}mounts = [{{'dir': '../motor', 'mount_at': 'm'}}]\n");
    let workspace = workspace(&[("docs/conf.py", &conf)], &PAGES[..4]);
    workspace.stdout("needs --output out.json");
    assert_eq!(read(&workspace, "--needs out.json").0, read(&workspace, "").0);
}
