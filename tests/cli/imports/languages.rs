use crate::support::Workspace;

/// Compares with lines of `from:line to`, `from ~ to` for an implied edge, and `file:line ? name` for a gap.
fn check(files: &[(&str, &str)], expected: &str) {
    let result = Workspace::new(files).json("imports");
    let items = |key: &str| result[key].as_array().unwrap().iter();
    let edges = items("edges").map(|edge| format!("{}:{} {}", edge["from"], edge["line"], edge["to"]));
    let implied = items("implied").map(|edge| format!("{} ~ {}", edge["from"], edge["to"]));
    let unresolved =
        items("unresolved").map(|import| format!("{}:{} ? {}", import["file"], import["line"], import["name"]));
    let found: Vec<String> = edges.chain(implied).chain(unresolved).map(|line| line.replace('"', "")).collect();
    assert_eq!(found, expected.lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn python_relative_src_and_namespace_imports() {
    let door = "\"\"\"\nimport car.unused\n\"\"\"\nfrom . import (\n    lock,  # import car.unused\n    VERSION,\n)\n\
        def f():\n    if x: from ..car.parts \\\n import hinge as h; import json, acme.log\n    import_module('car.late')\n\
        x = 'import car.unused'\nimport car.gone\n";
    check(
        &[
            ("src/car/__init__.py", ""),
            ("src/car/door.py", door),
            ("src/car/json.py", ""),
            ("src/car/late.py", ""),
            ("src/car/lock.py", "from acme import log, trace\n"),
            ("src/car/parts/hinge.py", ""),
            ("src/car/unused.py", ""),
            ("libs/a/acme/log.py", ""),
            ("libs/b/acme/trace.py", ""),
            ("tests/conftest.py", ""),
            ("tests/helper.py", ""),
            ("tests/test_door.py", "from car.door import *\nimport helper\n"),
        ],
        "src/car/door.py:10 libs/a/acme/log.py
        src/car/door.py:4 src/car/__init__.py
        src/car/door.py:11 src/car/late.py
        src/car/door.py:4 src/car/lock.py
        src/car/door.py:9 src/car/parts/hinge.py
        src/car/lock.py:1 libs/a/acme/log.py
        src/car/lock.py:1 libs/b/acme/trace.py
        tests/test_door.py:1 src/car/door.py
        tests/test_door.py:2 tests/helper.py
        tests/test_door.py ~ tests/conftest.py
        src/car/door.py:13 ? car.gone",
    );
}

#[test]
fn c_includes_by_unique_suffix_and_the_source_behind_a_header() {
    let test = "#include <car/door.h>\n// #include \"unused.h\"\n#include <time.h>\n#include \"gtest/gtest.h\"\n # include \"util.h\"\n#include \"gone.h\"\n";
    check(
        &[
            ("include/car/door.h", ""),
            ("include/car/time.h", "auto s = R\"(\n#include \"unused.h\"\n)\";"),
            ("include/unused.h", ""),
            ("a/util.h", ""),
            ("b/util.h", ""),
            ("src/door.cpp", "#include \"car/door.h\"\n#include \"../a/util.h\"\n"),
            ("src/util.cpp", ""),
            ("tests/door.cpp", &format!("{test}TEST(A, B) {{}}")),
        ],
        "src/door.cpp:2 a/util.h
        src/door.cpp:1 include/car/door.h
        tests/door.cpp:1 include/car/door.h
        include/car/door.h ~ src/door.cpp
        tests/door.cpp:5 ? util.h
        tests/door.cpp:6 ? gone.h",
    );
}

#[test]
fn c_include_paths_come_from_an_ignored_database_of_another_checkout() {
    let database = r#"[
        {"directory": "/ci/job/build", "file": "../src/one.c", "command": "cc -I/ci/job/a -c ../src/one.c"},
        {"directory": "/ci/job/build", "file": "/ci/job/src/two.c", "arguments": ["cc", "-isystem", "../b"]}]"#;
    check(
        &[
            (".gitignore", "build"),
            ("build/compile_commands.json", database),
            ("a/util.h", ""),
            ("b/util.h", ""),
            ("src/one.c", "#include \"util.h\""),
            ("src/two.c", "#include <util.h>"),
        ],
        "src/one.c:1 a/util.h
        src/two.c:1 b/util.h",
    );
}

#[test]
fn javascript_and_typescript_with_paths_and_workspace_packages() {
    let tsconfig = r#"{ // The base is not installed.
        "extends": ["@tsconfig/strictest", "../tsconfig.base.json"], }"#;
    let main = "import type { A } from './a.js';\nexport * from \"@app/b\";\nconst c = require('./c'), re = /'/;\nawait import(`@acme/kit`);\n\
        // import './unused'\nconst s = `${f(`import './unused'`)} from './unused'`; Array.from('./unused');\nimport 'react';\nimport '@app/gone';";
    check(
        &[
            ("tsconfig.base.json", r#"{"compilerOptions": {"baseUrl": ".", "paths": {"@app/*": ["web/lib/*"]}}}"#),
            ("web/tsconfig.json", tsconfig),
            ("web/main.ts", main),
            ("web/a.ts", "/// <reference path=\"globals.d.ts\" />"),
            ("web/globals.d.ts", ""),
            ("web/lib/b.tsx", ""),
            ("web/c/index.js", ""),
            ("web/unused.ts", ""),
            ("kit/package.json", r#"{"name": "@acme/kit", "main": "dist/index.js"}"#),
            ("kit/src/index.ts", ""),
        ],
        "web/a.ts:1 web/globals.d.ts
        web/main.ts:4 kit/src/index.ts
        web/main.ts:1 web/a.ts
        web/main.ts:3 web/c/index.js
        web/main.ts:2 web/lib/b.tsx
        web/main.ts:8 ? @app/gone",
    );
}

#[test]
fn rust_modules_and_path_dependencies() {
    let lock = "use crate::{\n    util::{self, a as b},\n    Thing,\n};\n// use crate::unused;\nmod tests { use super::*; }\nfn f() { super::g(); }";
    check(
        &[
            ("Cargo.toml", "[workspace.dependencies]\nbase-kit = { path = 'kit' }\n"),
            (
                "app/Cargo.toml",
                "[package]\nname = 'my-app'\n[dependencies]\nbase-kit.workspace = true\nk = { path = '../kit', package = 'base-kit' }\n",
            ),
            ("app/src/lib.rs", "pub mod door;\nmod util;\n#[path = \"x/y.rs\"]\nmod unused;\nmod gone;"),
            ("app/src/door.rs", "mod lock;\nfn f() { base_kit::time::now(); }"),
            ("app/src/door/lock.rs", lock),
            ("app/src/util/mod.rs", "use k::Clock;"),
            ("app/src/x/y.rs", ""),
            ("app/tests/common/mod.rs", ""),
            ("app/tests/door.rs", "mod common;\nuse my_app::door::open;"),
            ("kit/Cargo.toml", "[package]\nname = 'base-kit'\n"),
            ("kit/src/lib.rs", "pub mod time;"),
            ("kit/src/time.rs", ""),
        ],
        "app/src/door.rs:1 app/src/door/lock.rs
        app/src/door.rs:2 kit/src/time.rs
        app/src/door/lock.rs:7 app/src/door.rs
        app/src/door/lock.rs:3 app/src/lib.rs
        app/src/door/lock.rs:2 app/src/util/mod.rs
        app/src/lib.rs:1 app/src/door.rs
        app/src/lib.rs:2 app/src/util/mod.rs
        app/src/lib.rs:4 app/src/x/y.rs
        app/src/util/mod.rs:1 kit/src/lib.rs
        app/tests/door.rs:2 app/src/door.rs
        app/tests/door.rs:1 app/tests/common/mod.rs
        kit/src/lib.rs:1 kit/src/time.rs
        app/src/lib.rs:5 ? mod gone",
    );
}

#[test]
fn go_imports_whole_packages() {
    let main = "package main\nimport (\n\t\"fmt\"\n\td \"example.com/car/door\"\n\t// \"example.com/car/unused\"\n\t\"example.com/car/gone\"\n)\nvar s = \"example.com/car/unused\"";
    check(
        &[
            ("go.mod", "module example.com/car // ours\n"),
            ("main.go", main),
            ("door/a.go", "package door"),
            ("door/b.go", "package door"),
            ("door/a_test.go", "package door"),
            ("unused/a.go", "package unused"),
        ],
        "door/a_test.go:1 door/a.go
        door/a_test.go:1 door/b.go
        main.go:4 door/a.go
        main.go:4 door/b.go
        main.go:6 ? example.com/car/gone",
    );
}

#[test]
fn java_imports_wildcards_and_its_own_package() {
    let test = "package car;\nimport static car.util.Time.Unit.MS;\nimport car.parts.*;\nimport java.util.List;\nimport car.util.Gone;\n\
        class DoorTest { // Unused\n  Door door = new Hinge(\"Unused\");\n  car.util.Log log;\n}";
    check(
        &[
            ("src/main/java/car/Door.java", ""),
            ("src/main/java/car/parts/Hinge.java", ""),
            ("src/main/java/car/parts/Unused.java", ""),
            ("src/main/java/car/util/Log.java", ""),
            ("src/main/java/car/util/Time.java", ""),
            ("src/test/java/car/DoorTest.java", test),
        ],
        "src/test/java/car/DoorTest.java:7 src/main/java/car/Door.java
        src/test/java/car/DoorTest.java:7 src/main/java/car/parts/Hinge.java
        src/test/java/car/DoorTest.java:8 src/main/java/car/util/Log.java
        src/test/java/car/DoorTest.java:2 src/main/java/car/util/Time.java
        src/test/java/car/DoorTest.java:5 ? car.util.Gone",
    );
}

#[test]
fn ros_packages() {
    let nav = "<package format=\"3\">\n<name>nav</name>\n<depend>rclpy</depend>\n<!-- <depend>gone</depend> -->\n<exec_depend>msgs</exec_depend>\n</package>";
    check(
        &[
            ("msgs/package.xml", "<package><name>msgs</name></package>"),
            ("msgs/msg/Pose.msg", ""),
            ("nav/package.xml", nav),
            ("nav/test/test_nav.py", ""),
        ],
        "nav/package.xml:5 msgs/package.xml
        msgs/package.xml ~ msgs/msg/Pose.msg
        nav/test/test_nav.py ~ msgs/package.xml",
    );
}

#[test]
fn pytest_plugins_are_imports() {
    check(
        &[("conftest.py", "pytest_plugins = [\n    'kit.bench',\n]\n"), ("kit/bench.py", "")],
        "conftest.py:2 kit/bench.py",
    );
}

#[test]
fn a_rust_type_depends_on_its_methods_in_other_files() {
    check(
        &[
            ("Cargo.toml", "[package]\nname = \"a\"\n"),
            ("src/lib.rs", "mod door;\nmod lock;\nmod lamp;\n"),
            ("src/door.rs", "pub struct Door;"),
            ("src/lock.rs", "use crate::door::Door;\nimpl<T> Lock<T> for Door {}"),
            ("src/lamp.rs", "use crate::door::Door;\nimpl From<Door> for Lamp {}"),
        ],
        "src/lamp.rs:1 src/door.rs
        src/lib.rs:1 src/door.rs
        src/lib.rs:3 src/lamp.rs
        src/lib.rs:2 src/lock.rs
        src/lock.rs:1 src/door.rs
        src/door.rs ~ src/lock.rs",
    );
}
