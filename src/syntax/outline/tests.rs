use super::*;
use crate::syntax::SourceFile;

/// One line for each symbol; `+` is public and `!` is a test.
fn outline(path: &str, text: &str) -> String {
    let describe = |symbol: &Symbol| {
        let mut line =
            format!("{}-{} {:?} {}", symbol.lines.first, symbol.lines.last, symbol.kind, symbol.qualified_name);
        line += if symbol.is_test {
            " !"
        } else if symbol.is_public {
            " +"
        } else {
            ""
        };
        let typed = |name: &Option<String>| name.as_ref().map(|name| format!(": {name}")).unwrap_or_default();
        if let Some(signature) = &symbol.signature {
            let parameters = signature.parameters.iter().map(|parameter| {
                let kind = if parameter.kind == ParameterKind::Positional {
                    String::new()
                } else {
                    format!("{:?} ", parameter.kind)
                };
                format!(
                    "{kind}{}{}{}",
                    parameter.name,
                    if parameter.is_optional { "?" } else { "" },
                    typed(&parameter.type_name)
                )
            });
            line += if signature.is_async { " async" } else { "" };
            line += &format!(" ({}){}", parameters.collect::<Vec<_>>().join(", "), typed(&signature.returns));
        }
        line + &typed(&symbol.type_name) + &symbol.value.as_ref().map(|value| format!(" = {value}")).unwrap_or_default()
    };
    SourceFile::new(path, text.to_owned().into()).symbols().iter().map(describe).collect::<Vec<_>>().join("\n")
}

#[test]
fn python() {
    let text = "LIMIT: int = 3\nclass Mode(enum.Enum):\n    ON = 'on'\nclass Door:\n    def __init__(self):\n        self.open = False\n        x = 1\n    @retry\n    async def _go(self, a, /, b: int = 1, *, c, **d) -> bool:\n        def inner(*e): pass\ndef test_it(): pass\n";
    insta::assert_snapshot!(outline("a.py", text));
    insta::assert_snapshot!(outline("a.py", "__all__ = ['_a']\ndef _a(): pass\ndef b(): pass\n"));
}

#[test]
fn c_and_cpp() {
    let text = "#define LIMIT 100 // ms\nstatic const unsigned kUs = 5u;\ntypedef struct { int x; } Point;\ntypedef enum { ON = 1, OFF } Mode;\nchar *name(const char *a, ...);\nstatic void hidden(void) { int y = 0; }\nvoid (*hook)(int);\n";
    insta::assert_snapshot!(outline("a.c", text));
    let text = "namespace car {\nclass Door {\n  int state_ = 0;\n public:\n  Door();\n  bool open(const Key& key, int tries = 3) const;\n};\ntemplate <class T>\nT Door::get(T) { return {}; }\nnamespace { constexpr auto deadline = 100ms; }\n}\nTEST_F(DoorTest, Opens) {\n}\nTEST_CASE(\"it shuts\") {\n}\n";
    insta::assert_snapshot!(outline("a.cpp", text));
}

#[test]
fn rust() {
    let text = "pub use a::{b, c as d};\nconst LIMIT: u32 = 3;\n#[derive(Debug)]\npub struct Door<T> { pub open: bool, key: T }\npub enum Mode { On = 1 }\nimpl<T> Door<T> {\n    pub async fn go(&mut self, n: u8) -> bool { true }\n    pub(crate) fn stop() {}\n}\nmod tests {\n    #[test]\n    // why\n    fn opens() {}\n}\n";
    insta::assert_snapshot!(outline("a.rs", text));
}

#[test]
fn javascript_and_typescript() {
    let text = "export const go = async (a: number, b?: string, ...c: T[]): Promise<void> => {};\nconst LIMIT = 3;\nexport class Door {\n  private key = 1;\n  @log\n  open(n = 1) { const x = 1; }\n}\nenum Mode { On = 'on', Off }\nexport { Mode };\nexport { a } from './a';\nexport interface Key { id: string }\n";
    insta::assert_snapshot!(outline("a.ts", text));
    let text = "function a(x, y = 1) {}\nfunction b() {}\nmodule.exports = { a };\nexports.c = z => z;\ndescribe('door', () => {\n  it('opens', () => {});\n});\n";
    insta::assert_snapshot!(outline("a.js", text));
}

#[test]
fn go() {
    let text = "package a\nconst Limit, other = 3, 4\ntype Door struct {\n\tOpen bool\n}\nfunc (d *Door) Go(a, b int, c ...string) error { var x = 1 }\nfunc TestGo(t *testing.T) {}\n";
    insta::assert_snapshot!(outline("a.go", text));
}

#[test]
fn java() {
    let text = "public class Door {\n  static final int LIMIT = 3;\n  public enum Mode { ON(\"on\") }\n  public boolean go(int a, String... b) { int x = 1; }\n  @Test\n  void opens() {}\n}\n";
    insta::assert_snapshot!(outline("A.java", text));
}

#[test]
fn only_edits_with_meaning_change_the_tokens() {
    let same = |path, old: &str, new: &str| {
        SourceFile::new(path, old.to_owned().into()).tokens() == SourceFile::new(path, new.to_owned().into()).tokens()
    };
    assert!(same(
        "a.py",
        "def f():\n  return g('a', b)\n",
        "def f():\n    \"\"\"Doc.\"\"\"\n    return (g(  # why\n        \"a\",\n        b,\n    ))\n"
    ));
    assert!(same(
        "a.c",
        "#define A (1+2)\nint f(){return 1;}",
        "#define A (1 + 2) // sum\nint f()\n{\n  return 1; /* one */\n}\n"
    ));
    assert!(same("a.ts", "const f = a => g('x')", "const f = (a) =>\n  g(\"x\",);\n"));
    assert!(same("a.rs", "fn f(a: u8) {}", "/// Doc.\nfn f(\n    a: u8,\n) {\n}\n"));
    assert!(!same("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"));
    assert!(same("a.rs", "fn f() { match a { b => { c }, d => e } }", "fn f() { match a { b => { c } d => e, } }"));
    assert!(!same("a.py", "x = a,", "x = a"));
    assert!(!same("a.py", "x[a,]", "x[a]"));
    assert!(!same("a.py", "x = (a,)", "x = (a)"));
    assert!(!same("a.py", "x = (a + b) * c", "x = a + b * c"));
    assert!(!same("a.py", "x = 'a b'", "x = 'a  b'"));
    assert!(!same("a.c", "#define A 1\n", "#define A 2\n"));
    assert!(!same("a.c", "char c = ' ';", "char c = '\t';"));
    assert!(!same("a.rs", "fn f() { m!(a + b) }", "fn f() { m!(a - b) }"));
    assert!(!same("a.js", "x = /a b/", "x = /a  b/"));
}

#[test]
fn deep_nesting_needs_no_stack() {
    let text = format!("{}{}", "mod a {".repeat(5000), "}".repeat(5000));
    let file = SourceFile::new("a.rs", text.into());
    let outline = file.outline().unwrap();
    assert_eq!((outline.symbols.len(), outline.tokens().len()), (DEEPEST_SYMBOL, 20_000));
}
