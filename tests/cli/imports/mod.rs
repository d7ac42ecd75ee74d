//! `knockon imports`.

mod languages;

use crate::support::{Workspace, column};

const FILES: [(&str, &str); 4] = [
    ("app/__init__.py", ""),
    ("app/door.py", "import requests\nfrom . import lock\nfrom .gone import x\n"),
    ("app/lock.py", ""),
    ("tests/test_door.py", "import app.door\n"),
];

#[test]
fn the_document_lists_edges_and_gaps() {
    insta::assert_snapshot!(Workspace::new(&FILES).stdout("imports"));
}

#[test]
fn a_path_narrows_the_graph() {
    let workspace = Workspace::new(&FILES);
    assert_eq!(column(&workspace.json("imports app/lock.py")["edges"], "from"), ["app/door.py"]);
    assert_eq!(
        workspace.stdout("imports tests --format csv"),
        "from,to,line,kind\ntests/test_door.py,app/door.py,1,import\n"
    );
    assert!(workspace.error("imports app/nothing.py").contains("app/nothing.py: the workspace has no such file"));
}

#[test]
fn outside_packages_are_listed_and_are_no_gap() {
    let workspace = Workspace::new(&FILES);
    assert_eq!(column(&workspace.json("imports")["external"], "name"), ["requests"]);
    assert_eq!(workspace.run("imports --fail-on gaps").code, 1);
    assert_eq!(workspace.edit("app/door.py", "from .gone import x", "").run("imports --fail-on gaps").code, 0);
}

#[test]
fn excluded_files_and_build_output_are_not_read() {
    let workspace = Workspace::new(&[
        ("knockon.toml", "[code]\nexclude = ['old']\n"),
        ("old/a.js", "import '../c'"),
        ("dist/a.js", "import '../c'"),
        ("build/used.js", "import '../c'"),
        ("b.js", "import './build/used'"),
        ("c.js", ""),
    ]);
    assert_eq!(column(&workspace.json("imports")["edges"], "from"), ["b.js", "build/used.js"]);
    workspace.write("knockon.toml", "[code]\nexclude = ['a{']\n");
    assert!(workspace.error("imports").contains("`a{` in `code.exclude` is no glob"));
}

#[test]
fn broken_configuration_is_a_gap_and_the_rest_is_read() {
    let broken = ["Cargo.toml", "compile_commands.json", "go.mod", "package.json", "package.xml", "tsconfig.json"];
    let workspace = Workspace::new(&[("a.ts", "import './b'"), ("b.ts", ""), ("a.rs", ""), ("a.c", ""), ("a.go", "")]);
    broken.iter().for_each(|file| _ = workspace.write(file, "<a>{["));
    let result = workspace.json("imports");
    let named: Vec<String> =
        column(&result["gaps"], "message").iter().map(|gap| gap.split(':').next().unwrap().into()).collect();
    assert_eq!(named, broken);
    assert_eq!(column(&result["edges"], "to"), ["b.ts"]);
}
