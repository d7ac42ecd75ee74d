use proptest::prelude::*;

use super::*;
use crate::syntax::value::Value;

/// The first 30 on the line that ends with `<<`.
fn read(path: &str, text: &str) -> Option<Holding> {
    let line = text.lines().position(|line| line.ends_with("<<")).unwrap() as u32 + 1;
    let file = Arc::new(SourceFile::new(path, text.replace("<<", "").into()));
    holdings(&file, line, Sought::Numbers(&|found| found.number == 30.0)).into_iter().next()
}

#[test]
fn a_value_has_the_name_and_the_unit_that_its_format_gives_it() {
    let wanted = Value::parse_all("30 ms").remove(0);
    for (path, text, name) in [
        ("a.h", "#define ECHO_MS (30U)<<", "ECHO_MS"),
        ("a.h", "#define ECHO_MS \\\n  30<<", "ECHO_MS"),
        ("a.hpp", "std::chrono::milliseconds echo{30};<<", "echo"),
        ("a.rs", "pub const ECHO: Duration = Duration::from_millis(30);<<", "ECHO"),
        ("a.go", "const Echo time.Duration = 30 * time.Millisecond<<", "Echo"),
        ("a.py", "def read(pin, echo_ms: int = 30): pass<<", "echo_ms"),
        ("a.py", "def echo_ms():\n    return 30<<", "echo_ms"),
        ("a.c", "// The echo, in ms.\nint echo = 30;<<", "echo"),
        ("a.c", "if (a < 20 || echo > 30) { // 30ms<<", ""),
        ("CMakeLists.txt", "set(ECHO_MS 30)<<", "ECHO_MS"),
        ("Kconfig", "config ECHO\n    int \"Echo (ms)\"\n    default 30<<", "ECHO"),
        ("a.json", "[\n  {\n    \"default\": 30,<<\n    \"key\": \"echo\",\n    \"unit\": \"ms\"\n  }\n]", "echo"),
        ("a.yaml", "- name: other\n  unit: s\n- name: echo\n  value: 30<<\n  unit: ms\n- name: next", "echo"),
        ("a.ini", "[sensor]\necho-ms = 30<<", "echo-ms"),
        ("a.md", "| Name | Limit [ms] |\n|---|---|\n| Echo | 30 |<<", ""),
    ] {
        let found = read(path, text).unwrap();
        let has_unit = found.quantity.unwrap().equals(wanted.as_quantity().unwrap());
        assert!(name.is_empty() || found.around.name == name, "{text}: {}", found.around.name);
        assert_eq!(has_unit, !text.contains("||"), "{text}");
    }
}

#[test]
fn masks_versions_and_history_are_no_values() {
    for text in ["x = y & 30;<<", "x |= 30;<<", "v = \"1.30.2\";<<", "// It was 30 ms.<<", "// See ISO 30.<<"] {
        assert!(read("a.c", text).is_none(), "{text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_gives_values_on_their_own_line(
        path in "a\\.(c|py|md|json|yaml)",
        text in r#"(30|-|\.|ms|é|default|name|: |=|"|"""|//|/\*|\*/|#|\n|\n| |  |\(|\{|\[|\]|,|\||===){0,40}"#,
    ) {
        let file = Arc::new(SourceFile::new(&path, text.into()));
        for line in 1..=file.line_count() {
            for holding in holdings(&file, line, Sought::Numbers(&|_| true)) {
                prop_assert!(holding.span.line() == line && !holding.span.text().is_empty());
            }
        }
    }
}
