use proptest::prelude::*;

use super::*;
use crate::code::SourceFiles;
use crate::project::settings::code::CodeSettings;
use crate::source::Snapshot;

/// The IDs that are certain; one that is verified has a `!`.
fn found(file: &str, text: &str) -> String {
    let settings = CodeSettings {
        markers: vec![r#"TRACE\("(.*?)"\)"#.into()],
        exclude: vec!["old".into()],
        ..CodeSettings::default()
    };
    let mut markers = Scanner::new(&settings, &["covers:".into()])
        .unwrap()
        .scan(&SourceFiles::new(Snapshot::in_memory(&[(file, text)])));
    markers.reconcile(|id| ["login", "IMPL_KNOWN"].contains(&id));
    let shown = markers
        .list
        .iter()
        .map(|marker| format!("{}{}", marker.id, if marker.role == MarkerRole::Verifies { "!" } else { "" }));
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_form_is_read() {
    for (file, text, expected) in [
        ("a.c", "/* codelink: REQ_1 */", "REQ_1"),
        ("a.c", "int a; // @need-ids: REQ_1, REQ_2 REQ_3", "REQ_1 REQ_2 REQ_3"),
        (
            "a.py",
            "# req-Id: tool_req__a[version==2], tool_req__b\n# req-traceability: my_need",
            "tool_req__a tool_req__b my_need",
        ),
        ("a.py", "# codelink: login, IMPL_KNOWN.part", "IMPL_KNOWN login"),
        ("a.h", "/** @implements REQ-1,\n *   REQ-2\n * \\satisfies SRS3 and SRS4. */", "REQ-1 REQ-2 SRS3 SRS4"),
        ("a.py", "def f():\n    \"\"\"Opens.\n\n    @tests REQ_1\n    @verifies: REQ_2\"\"\"", "REQ_1! REQ_2!"),
        ("a.py", "@confirms(\"A-1\",  # it's one\n  'B-2')\ndef f(): pass", "A-1! B-2!"),
        (
            "a.py",
            "@add_test_properties(\n partially_verifies=[\"a__1\"],\n fully_verifies=['a__2'], test_type=\"x_1\")",
            "a__1! a__2!",
        ),
        ("a.cc", "ROBOTICKS_CONFIRMS(Door_Opens, \"A-1\");\nROBOTICKS_CONFIRMS(\"A-2\")", "A-1! A-2!"),
        (
            "a.cc",
            "RecordProperty(\"FullyVerifies\", \"a__1, a__2\"); RecordProperty(\"Kind\", \"b__1\");",
            "a__1! a__2!",
        ),
        ("a.rs", "#[record_property(\"PartiallyVerifies\", \"a__1\")]\n// Verifies: a__2", "a__1! a__2!"),
        (
            "a.c",
            "// @Fade in\\, then out, IMPL_KNOWN, impl, [REQ_1, REQ_2]\n// @ Check, TEST_1, test, [REQ_3]",
            "IMPL_KNOWN REQ_1 REQ_2 REQ_3!",
        ),
        (
            "a.rs",
            "/// @need impl: Queue\n/// :id: IMPL_KNOWN\n/// :links: REQ_1,\n///    REQ_2\n/// @endneed",
            "IMPL_KNOWN REQ_1 REQ_2",
        ),
        (
            "a.py",
            "def f():\n    \"\"\"\n    .. test:: Opens\n       :id: T_1\n       :verifies: REQ_1\n       :asil: ASIL_B\n    \"\"\"",
            "REQ_1!",
        ),
        ("a.c", "/* this one covers: REQ_1 */ TRACE(\"x1, x2\");", "REQ_1 x1 x2"),
        ("a.yaml", "limit: 3  # codelink: REQ_1", "REQ_1"),
        ("tests/a.go", "// codelink: REQ_1", "REQ_1!"),
        ("docs/src/a.c", "// codelink: REQ_1", "REQ_1"),
    ] {
        assert_eq!(found(file, text), expected, "{text}");
    }
}

#[test]
fn look_alikes_are_no_markers() {
    for (file, text) in [
        ("a.js", "/** @implements {Base_1}\n@implements Base64Codec\n@param x, y the point\n@param x, Y_1 */"),
        ("a.js", "const a = `\n// codelink: REQ_1`, b = /'/, c = '// codelink: REQ_2';"),
        ("a.py", "@implements(I_1)\ndef f(): pass\n# @confirms(\"A-1\")\nx = \"\"\"\n# codelink: REQ_1\"\"\""),
        ("a.cc", "auto a = R\"x(\n// codelink: REQ_1\n)x\"; // @tests round-trip of UTF-8; Verifies that RFC_1 holds"),
        ("a.rs", "fn f<'a>(a: &'a str) { r#\"\" // codelink: REQ_1\"#; } // mycodelink: REQ_2, a@b, C_1, d, [E_1]"),
        ("a.sh", "echo \"# codelink: REQ_1\""),
        ("a.md", "// codelink: REQ_1"),
        ("build/a.c", "// codelink: REQ_1"),
        ("src/old/a.c", "// codelink: REQ_1"),
        ("vendor/a.c", "// codelink: REQ_1"),
    ] {
        assert_eq!(found(file, text), "", "{text}");
    }
    assert_eq!(
        found(
            "a.c",
            "// @verifies REQ_1 parse_v2 handles UTF-8\n// codelink: REQ_2 - see RFC_3\n// codelink: REQ_3 uses AES_128"
        ),
        "REQ_1! REQ_2 REQ_3"
    );
}

#[test]
fn unknown_ids_make_one_gap() {
    let files = [("a.c", "// codelink: REQ_1, REQ_2\n// codelink: REQ_2, REQ_3")];
    let gap = Scanner::new(&CodeSettings::default(), &[])
        .unwrap()
        .scan(&SourceFiles::new(Snapshot::in_memory(&files)))
        .reconcile(|id| id == "REQ_1")
        .unwrap();
    let Gap::UnknownMarkers(ids) = gap else { panic!("{gap:?}") };
    let ids: Vec<_> = ids.iter().map(|(first, more)| (first.name.as_str(), first.line, *more)).collect();
    assert_eq!(ids, [("REQ_2", 1, 1), ("REQ_3", 2, 0)]);
}

/// The symbol, lines and constants of the first marker, which is written `MARK`.
fn scope(file: &str, text: &str) -> String {
    let snapshot = SourceFiles::new(Snapshot::in_memory(&[(file, &text.replace("MARK", "codelink: REQ_1"))]));
    let markers = Scanner::new(&CodeSettings::default(), &[]).unwrap().scan(&snapshot);
    let scope = &scopes(&snapshot, &[&markers.list[0]])[0].scope;
    let constants: String = scope.constants.iter().map(|constant| format!(" {}", constant.name)).collect();
    format!(
        "{} {}-{}{constants}",
        scope.symbol.as_deref().unwrap_or("_"),
        scope.text[0].number,
        scope.text.last().unwrap().number
    )
}

#[test]
fn a_marker_covers_what_it_sits_in_or_above() {
    for (file, text, expected) in [
        ("a.py", "# MARK\ndef a():\n    pass\n\ndef b(): pass\n", "a 1-3"),
        ("a.py", "# MARK\n\ndef a(): pass\ndef b(): pass\n", "_ 1-4"),
        ("a.py", "import a\n\n# MARK\n\n@cached\ndef a(): pass\ndef b(): pass\n", "a 5-6"),
        ("a.py", "\"\"\"MARK\"\"\"\ndef a(): pass\ndef b(): pass\n", "_ 1-3"),
        ("a.py", "class A:\n    r\"\"\"MARK\"\"\"\n    def a(self): pass\n    b = 1\nc = 2\n", "A 1-4"),
        (
            "a.py",
            "class A:\n    def __init__(self):\n        # MARK\n        self.a = 1\n        self.b = 2\n",
            "A.__init__ 2-5",
        ),
        ("a.py", "A = 1\nB = A * 2\nC = 3\ndef a():\n    # MARK\n    return B, 'C'\n", "a 4-6 A B"),
        ("a.py", "A = 1\n# MARK\nrun(\n    A,\n)\n\nstop()\n", "_ 2-5 A"),
        ("a.py", "@confirms('A-1')\ndef test_a(): pass\n", "test_a 1-2"),
        ("a.c", "#define A 1\n#define B 2 // MARK\n#define C 3\n", "B 2-2"),
        ("a.c", "// MARK\n#include <a.h>\nint a;\n", "_ 1-3"),
        ("a.c", "/** @file\n MARK */\nint a;\nint b;\n", "_ 1-4"),
        ("a.cc", "namespace n {\n/* MARK\n\n*/\nvoid A::f() {}\nvoid g() {}\n}\n", "n::A::f 2-5"),
        ("a.cc", "TEST(A, B) {}\nROBOTICKS_CONFIRMS(A_C,\n  \"A-1\")\nTEST(A, C) {\n}\n", "A.C 2-5"),
        ("a.cc", "class DOOR_API Door {\n  // MARK\n  void open();\n};\n", "Door::open 2-3"),
        ("a.rs", "//! MARK\nfn a() {}\nfn b() {}\n", "_ 1-3"),
        ("a.rs", "#[test]\n// MARK\nfn a() {}\nfn b() {}\n", "a 1-3"),
        ("a.ts", "describe('a', () => {\n  // MARK\n  it('b', () => {});\n  it('c', () => {});\n});\n", "a.b 2-3"),
        ("a.yaml", "a: 1\n# MARK\nb:\n  c: 2\n\n  d: 3\n\ne: 4\n", "_ 2-6"),
        ("a.yaml", "a: 1  # MARK\nb: 2\n", "_ 1-1"),
    ] {
        assert_eq!(scope(file, text), expected, "{text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_gives_markers_on_their_own_lines(
        file in "a\\.(py|cc|rs|ts|go|java|sh)",
        text in r#"(// |/\*|\*/|# |"|"""|'|`|\$\{|\\|R"\(|r#"|\n|\n| |,|\(|\)|\[|\]|é|@|codelink: |@tests |@confirms\(|ROBOTICKS_CONFIRMS\(|class A_API |\.\. a::|:id: |REQ_1){0,40}"#,
    ) {
        let snapshot = SourceFiles::new(Snapshot::in_memory(&[(&file, &text)]));
        let markers = Scanner::new(&CodeSettings::default(), &[]).unwrap().scan(&snapshot).list;
        for (marker, covered) in markers.iter().zip(scopes(&snapshot, &markers.iter().collect::<Vec<_>>())) {
            let line = covered.context.iter().find(|line| line.number == marker.line).unwrap();
            prop_assert!(line.text.contains(marker.id.as_str()));
        }
    }
}
