//! Which uses of a name are references, language by language. Each true one is marked `HIT`.

use super::places;
use crate::support::Workspace;

#[track_caller]
fn must_change(target: &str, files: &[(&str, &str)]) {
    let marked = |(file, text): &(&str, &str)| -> Vec<String> {
        text.lines()
            .zip(1..)
            .filter(|(line, _)| line.ends_with("HIT"))
            .map(|(_, line)| format!("{file}:{line}"))
            .collect()
    };
    let mut expected: Vec<String> = files.iter().flat_map(marked).collect();
    expected.sort();
    assert_eq!(places(&Workspace::new(files).json(&format!("map {target}")), "must_change"), expected);
}

#[test]
fn python_follows_imports_and_re_exports() {
    must_change(
        "total",
        &[
            ("app/__init__.py", ""),
            ("app/money/__init__.py", "from .sums import *\n"),
            ("app/money/sums.py", "def total(items):  # HIT\n    return sum(items)\n"),
            (
                "app/a.py",
                "from app.money import (\n    total,  # HIT\n)\nx = f'{total([])}'  # HIT\nshow(total=1)\nrow.total()\n",
            ),
            ("app/b.py", "from app import money\nmoney.total([])  # HIT\n"),
            ("app/c.py", "from app.money.sums import total as add  # HIT\nadd([])\n"),
            ("app/d.py", "from numpy import total\ntotal([])\n"),
            ("app/e.py", "def total():\n    pass\ntotal()\n"),
        ],
    );
}

#[test]
fn python_members_go_by_their_receiver() {
    must_change(
        "Door.open",
        &[
            (
                "door.py",
                "class Door:\n    def open(self):  # HIT\n        pass\n    def knock(self):\n        self.open()  # HIT\n",
            ),
            (
                "gate.py",
                "from door import Door\nclass Gate(Door):\n    def open(self):  # HIT\n        super().open()  # HIT\n",
            ),
            (
                "use.py",
                "from door import Door\ndef go(front: Door, jar):\n    front.open()  # HIT\n    jar.open()\n    open('f')\n",
            ),
            ("jar.py", "class Jar:\n    def open(self):\n        self.open()\n"),
        ],
    );
}

#[test]
fn a_setting_is_read_through_an_object() {
    must_change(
        "MAX_UPLOAD_SIZE",
        &[
            ("defaults.py", "MAX_UPLOAD_SIZE = 5  # HIT\n"),
            ("conf.py", "settings = load()\n"),
            (
                "use.py",
                "from conf import settings\nimport boto\nsettings.MAX_UPLOAD_SIZE  # HIT\nboto.MAX_UPLOAD_SIZE\n",
            ),
        ],
    );
}

#[test]
fn typescript() {
    must_change(
        "src/ops/map.ts:map",
        &[
            ("src/ops/map.ts", "export function map(f: any) {} // HIT\n"),
            ("src/index.ts", "export { map } from './ops/map'; // HIT\n"),
            (
                "src/a.spec.ts",
                "import { map } from './index'; // HIT\ndescribe('map', () => {\n  map(1); // HIT\n  [].map(x);\n});\n",
            ),
            ("src/b.ts", "import * as ops from './index';\nops.map(1); // HIT\nconst o = { map: 1 };\n"),
            ("src/c.js", "const { map } = require('lodash');\nmap([]);\n"),
        ],
    );
    must_change(
        "Mode.Idle",
        &[
            ("mode.ts", "export const Mode = {\n  Idle: 'idle', // HIT\n} as const;\n"),
            ("use.ts", "import { Mode } from './mode';\nrun(Mode.Idle); // HIT\nrun(Engine.Idle);\n"),
        ],
    );
}

#[test]
fn rust() {
    let files = |function: &str, member: &str| {
        [
            ("Cargo.toml", "[package]\nname = 'shop'\n".to_owned()),
            ("src/lib.rs", "pub mod a;\npub mod b;\npub mod pay;\n".to_owned()),
            (
                "src/pay.rs",
                format!(
                    "pub fn charge() {{}} {function}\npub enum State {{\n    Due, {member}\n}}\nmod tests {{\n    use super::charge; {function}\n}}\n"
                ),
            ),
            (
                "src/a.rs",
                format!(
                    "use crate::pay::{{self, State}};\nfn go() {{\n    pay::charge(); {function}\n    crate::pay::charge(); {function}\n    battery.charge();\n    State::Due; {member}\n}}\n"
                ),
            ),
            (
                "src/b.rs",
                "fn charge() {}\nenum State { Due }\nfn go() {\n    charge();\n    State::Due;\n}\n".to_owned(),
            ),
        ]
    };
    for (target, files) in [("charge", files("// HIT", "")), ("pay::State::Due", files("", "// HIT"))] {
        must_change(target, &files.each_ref().map(|(file, text)| (*file, text.as_str())));
    }
}

#[test]
fn go() {
    must_change(
        "pay.Charge",
        &[
            ("go.mod", "module example.com/shop\n"),
            ("pay/pay.go", "package pay\nfunc Charge() {} // HIT\n"),
            ("pay/retry.go", "package pay\nfunc again() { Charge() } // HIT\n"),
            ("cell/cell.go", "package cell\nfunc Charge() {}\n"),
            (
                "main.go",
                "package main\nimport (\n\t\"example.com/shop/cell\"\n\t\"example.com/shop/pay\"\n)\nfunc main() {\n\tpay.Charge() // HIT\n\tcell.Charge()\n}\n",
            ),
        ],
    );
}

#[test]
fn java() {
    must_change(
        "Status.PAID",
        &[
            ("src/shop/Status.java", "package shop;\npublic enum Status {\n  PAID // HIT\n}\n"),
            ("src/shop/Same.java", "package shop;\nclass Same {\n  Object s = Status.PAID; // HIT\n}\n"),
            (
                "src/web/Page.java",
                "package web;\nimport shop.Status;\nclass Page {\n  Object s = Status.PAID; // HIT\n  Object t = Tier.PAID;\n}\n",
            ),
            ("src/ads/Ad.java", "package ads;\nimport com.other.Status;\nclass Ad {\n  Object s = Status.PAID;\n}\n"),
        ],
    );
}

#[test]
fn c_and_cpp() {
    must_change(
        "brake_apply",
        &[
            ("include/brake.h", "void brake_apply(int force); // HIT\n"),
            ("include/car.h", "#include \"brake.h\"\n"),
            ("src/brake.c", "#include \"brake.h\"\nvoid brake_apply(int force) {} // HIT\n"),
            ("src/main.c", "#include \"car.h\"\nint main() { brake_apply(1); } // HIT\n"),
            ("src/sim.c", "static void brake_apply(void) {}\nvoid run() { brake_apply(); }\n"),
        ],
    );
    must_change(
        "Door::unlock",
        &[
            ("door.h", "class Door {\n public:\n  void unlock(); // HIT\n  void enter();\n};\n"),
            (
                "door.cpp",
                "#include \"door.h\"\nvoid Door::unlock() {} // HIT\nvoid Door::enter() {\n  unlock(); // HIT\n}\n",
            ),
            ("use.cpp", "#include \"door.h\"\nvoid go(Door& d) {\n  d.unlock(); // HIT\n  mutex.unlock();\n}\n"),
        ],
    );
}

#[test]
fn a_path_maps_its_importers_and_its_symbols() {
    let result = Workspace::fixture("shop").json("map shop/orders/status.py");
    assert_eq!(places(&result, "must_change"), ["shop/orders/__init__.py:1"]);
    assert!(places(&result, "likely_affected").contains(&"shop/orders/service.py:7".to_owned()));
    assert!(places(&result, "hidden_coupling").contains(&"db/overdue.sql:1".to_owned()));
}

#[test]
fn a_change_of_behaviour_breaks_no_caller() {
    let result = Workspace::fixture("shop").json("map hold_order -m 'fix the rounding'");
    assert_eq!(places(&result, "must_change"), ["shop/orders/service.py:6"]);
    assert_eq!(places(&result, "likely_affected"), ["shop/api/views.py:5", "tests/test_service.py:6"]);
    assert_eq!(places(&result, "out_of_scope"), ["shop/tickets.py:12"]);
}

#[test]
fn a_value_has_the_type_that_its_maker_returns() {
    let store = "package store\ntype Store struct{}\nfunc Open() (*Store, error) { return nil, nil }\n\
        func All() []Store { return nil }\nfunc (s *Store) Load() {} // HIT\n";
    let main = "package main\nimport \"a/store\"\nfunc main() {\n  s, err := store.Open()\n  s.Load() // HIT\n  \
        n := other.Start()\n  n.Load()\n  all := store.All()\n  all.Load()\n}\n";
    must_change("Store.Load", &[("go.mod", "module a\n"), ("store/store.go", store), ("main.go", main)]);
}

#[test]
fn nothing_is_suggested_for_a_name_with_no_letters() {
    assert!(Workspace::new(&[("a.py", "x = 1\n")]).error("map ../y").contains("check the spelling"));
}

#[test]
fn a_name_that_no_outline_has_is_still_a_reference() {
    let workspace = Workspace::new(&[("a.py", "def f(tries, max_wait): pass\n"), ("A.kt", "fun netTotal() = 1\n")]);
    for (name, class) in [("tries", "needs_verification"), ("max_wait", "likely_affected"), ("netTotal", "must_change")]
    {
        let finding = &workspace.json(&format!("map {name}"))["findings"][0];
        assert_eq!([&finding["kind"], &finding["class"]], ["reference", class], "{name}");
    }
}

#[test]
fn a_parameter_or_variable_hides_the_name() {
    let python = "def total(): pass  # HIT\ndef a(total):\n    return total()\ndef b():\n    total = 0\n    return total\n\
        def c():\n    return total  # HIT\n";
    must_change("a.py:total", &[("a.py", python)]);
    let script =
        "export function total() {} // HIT\nfunction a() {\n  const total = 3\n  return total\n}\ntotal() // HIT\n";
    must_change("a.ts:total", &[("a.ts", script)]);
    let user = "import a\ndef f():\n    total = a.total()  # HIT\n";
    must_change("a.py:total", &[("a.py", "def total(): pass  # HIT\n"), ("b.py", user)]);
    let go = "package a\ntype node struct{} // HIT\nfunc f(node *node) { // HIT\n\tvar other *node // HIT\n}\n";
    must_change("a.go:node", &[("a.go", go)]);
}

#[test]
fn c_may_declare_a_function_without_its_header() {
    must_change(
        "a.c:start",
        &[
            ("a.c", "int start(void) { return 0; } // HIT\n"),
            ("b.c", "static int start(void) { return 1; }\nint b() { return start(); }\n"),
            ("c.c", "extern int start(void); // HIT\nint c() { return start(); } // HIT\n"),
        ],
    );
}
