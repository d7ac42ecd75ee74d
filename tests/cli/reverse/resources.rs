//! Tests that depend on a file without importing it.

use super::{committed, requirements};
use crate::support::column;

const JS_TEST: &str = "test('a', () => {});\n";

/// Edits each file of `expected` in turn, and compares the tests that this affects.
fn assert_affects(files: &[(&str, &str)], expected: &[(&str, &str)]) {
    let workspace = committed(files);
    for (file, tests) in expected {
        let before = workspace.read(file);
        let mut found = column(&workspace.write(file, format!("{before}\nedited();\n")).json("diff")["tests"], "file");
        found.sort();
        assert_eq!(found.join(" "), *tests, "{file}");
        workspace.write(file, before);
    }
}

#[test]
fn mocks_and_snapshots() {
    assert_affects(
        &[
            ("src/bus.ts", ""),
            ("src/__mocks__/bus.ts", ""),
            ("__mocks__/axios.js", ""),
            ("src/net.ts", "import axios from 'axios';"),
            ("src/a.test.ts", "vi.mock('./bus');"),
            ("src/b.test.ts", "jest.mock('./bus', () => ({}));"),
            ("src/c.test.ts", "const net = await vi.importActual('./net');"),
            ("src/__snapshots__/b.test.ts.snap", ""),
            ("t/test_a.py", ""),
            ("t/test_ab.py", ""),
            ("t/__snapshots__/test_a.ambr", ""),
            ("t/test_ab/expected.yml", ""),
        ],
        &[
            ("src/__mocks__/bus.ts", "src/a.test.ts"),
            ("__mocks__/axios.js", "src/c.test.ts"),
            ("src/net.ts", "src/c.test.ts"),
            ("src/__snapshots__/b.test.ts.snap", "src/b.test.ts"),
            ("t/__snapshots__/test_a.ambr", "t/test_a.py"),
            ("t/test_ab/expected.yml", "t/test_ab.py"),
        ],
    );
}

#[test]
fn the_configuration_of_a_runner() {
    let jest = r"module.exports = { setupFiles: ['./boot'], moduleNameMapper: { '\\.css$': '<rootDir>/stub.js', '^~(.*)$': '<rootDir>/lib/$1_impl' } };";
    let vitest = "export default { resolve: { alias: [{ find: '@', replacement: resolve(__dirname, 'src') }] }, test: { setupFiles: 'boot.ts', alias: { core: './src/core' } } };";
    assert_affects(
        &[
            ("j/jest.config.cjs", jest),
            ("j/boot.js", ""),
            ("j/stub.js", ""),
            ("j/a.css", ""),
            ("j/lib/x_impl.js", ""),
            ("j/a.test.js", "import './a.css';"),
            ("j/b.test.js", "require('~x');"),
            ("v/vite.config.ts", vitest),
            ("v/boot.ts", ""),
            ("v/src/y.ts", ""),
            ("v/src/core/index.ts", ""),
            ("v/a.test.ts", "import '@/y';"),
            ("v/b.test.ts", "import 'core';"),
            ("other/a.test.js", JS_TEST),
        ],
        &[
            ("j/boot.js", "j/a.test.js j/b.test.js"),
            ("j/stub.js", "j/a.test.js"),
            ("j/lib/x_impl.js", "j/b.test.js"),
            ("v/boot.ts", "v/a.test.ts v/b.test.ts"),
            ("v/src/y.ts", "v/a.test.ts"),
            ("v/src/core/index.ts", "v/b.test.ts"),
        ],
    );
}

#[test]
fn workers_and_patterns() {
    assert_affects(
        &[
            ("a.test.js", "import './a.js';"),
            ("a.js", "new Worker(path.join(__dirname, 'jobs', 'w.js')); log('m/off.js');"),
            ("jobs/w.js", ""),
            ("b.test.js", "import.meta.glob([\n'./m/**/*.{js,ts}',\n'!./m/off.js']);"),
            ("m/deep/on.ts", ""),
            ("m/off.js", ""),
            ("c.test.js", "import(`./lang/${name}.js`);"),
            ("lang/de.js", ""),
        ],
        &[("jobs/w.js", "a.test.js"), ("m/deep/on.ts", "b.test.js"), ("m/off.js", ""), ("lang/de.js", "c.test.js")],
    );
}

#[test]
fn embedded_files_and_testdata_of_go() {
    assert_affects(
        &[
            ("go.mod", "module m"),
            ("p/p.go", "package p\n//go:embed web \"*.txt\"\nvar f embed.FS"),
            ("p/web/a/b.html", ""),
            ("p/web/_draft.html", ""),
            ("p/l.txt", ""),
            ("p/a_test.go", "package p\nvar f = filepath.Join(\"testdata\", \"a.json\")"),
            ("p/b_test.go", "package p"),
            ("p/testdata/a.json", ""),
            ("p/testdata/z.golden", ""),
        ],
        &[
            ("p/web/a/b.html", "p/a_test.go p/b_test.go"),
            ("p/web/_draft.html", ""),
            ("p/l.txt", "p/a_test.go p/b_test.go"),
            ("p/testdata/a.json", "p/a_test.go"),
            ("p/testdata/z.golden", "p/a_test.go p/b_test.go"),
        ],
    );
}

#[test]
fn data_that_a_path_names() {
    assert_affects(
        &[
            ("tests/test_a.py", "D = Path(__file__).parent / 'data'\nread(D / 'a.txt')\nwrite('pyproject.toml')"),
            ("tests/test_b.py", "import app\nglob('tests/cases/*.csv')"),
            ("tests/test_c.py", "open(f'tests/runs/{name}.log')"),
            ("tests/runs/1.log", ""),
            ("pyproject.toml", ""),
            ("tests/data/a.txt", ""),
            ("tests/cases/1.csv", ""),
            ("tests/cases/1.bin", ""),
            ("app.py", "open('conf/limits.yaml')"),
            ("conf/limits.yaml", ""),
            ("src/test/java/p/ATest.java", "class ATest { URL u = getResource(\"/p/in.xml\"); }"),
            ("src/test/resources/p/in.xml", ""),
        ],
        &[
            ("tests/data/a.txt", "tests/test_a.py"),
            ("tests/cases/1.csv", "tests/test_b.py"),
            ("tests/cases/1.bin", ""),
            ("tests/runs/1.log", "tests/test_c.py"),
            ("pyproject.toml", ""),
            ("conf/limits.yaml", "tests/test_b.py"),
            ("src/test/resources/p/in.xml", "src/test/java/p/ATest.java"),
        ],
    );
}

#[test]
fn what_the_tests_inside_a_rust_file_load_stops_there() {
    assert_affects(
        &[
            ("Cargo.toml", "[package]\nname = 'c'"),
            ("tests/all.rs", "use c::A;\n#[test] fn t() {}"),
            ("src/l.txt", ""),
            ("data/in.csv", ""),
            (
                "src/lib.rs",
                "pub const A: &str = include_str!(\"l.txt\");\n#[cfg(test)]\nmod tests { #[test] fn t() { read(\"data/in.csv\"); } }",
            ),
            ("src/snapshots/c__tests__t.snap", "---\nsource: src/lib.rs\n---\n"),
        ],
        &[
            ("src/l.txt", "src/lib.rs tests/all.rs"),
            ("data/in.csv", "src/lib.rs"),
            ("src/snapshots/c__tests__t.snap", "src/lib.rs"),
        ],
    );
}

#[test]
fn a_test_need_not_name_what_changed_in_a_mock_or_its_data() {
    let workspace = committed(&[
        ("bus.js", ""),
        ("__mocks__/bus.js", "export function send() { return 1; }"),
        ("__snapshots__/a.test.js.snap", "a\n b\n"),
        ("a.test.js", "jest.mock('./bus');\n// @verifies REQ_1\ntest('a', () => {});"),
    ]);
    assert_eq!(requirements(&workspace.edit("__mocks__/bus.js", "1", "2").json("diff"), "via"), ["REQ_1:test"]);
    workspace.commit("Edit the mock").edit("__snapshots__/a.test.js.snap", " b", "b");
    assert_eq!(requirements(&workspace.json("diff HEAD"), "via"), ["REQ_1:test"]);
}
