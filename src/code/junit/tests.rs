use proptest::prelude::*;

use super::*;
use crate::code::markers::test_links;
use crate::code::{SourceFiles, markers};
use crate::project::settings::code::CodeSettings;
use crate::source::Snapshot;

#[test]
fn outcomes_and_properties_are_read() {
    let text = r#"<testsuite name="s"><testcase name="a &amp; b [R_1]"><flakyFailure/></testcase>
        <testcase name="c & d" FullyVerifies="R_2"><skipped/><error/></testcase><testcase name="e" status="notrun"/>
        <properties><property name="PartiallyVerifies" value="R_3,R_4[version==1]"/><property name="os" value="X_1"/></properties></testsuite>"#;
    let cases = read("a.xml", text).unwrap();
    let seen: Vec<_> = cases.iter().map(|case| (case.name.as_str(), case.outcome, case.verifies.join(" "))).collect();
    let expected = [
        ("a & b [R_1]", TestOutcome::Passed, "R_3 R_4"),
        ("c & d", TestOutcome::Failed, "R_2 R_3 R_4"),
        ("e", TestOutcome::Skipped, "R_3 R_4"),
    ];
    assert_eq!(seen, expected.map(|(name, outcome, ids)| (name, outcome, ids.to_owned())));
    assert_eq!(cases[0].bracketed().collect::<Vec<_>>(), ["R_1"]);
}

#[test]
fn a_marked_test_finds_its_own_runs() {
    // The cases are `class|name`, and those that belong to the marker have a star.
    for (file, text, cases) in [
        (
            "t/test_a.py",
            "MARK\ndef test_a(): pass",
            "*t.test_a|test_a[1.5];t.test_a|test_b;t.test_a.TestX|test_a;u.test_a|test_a;*|t.test_a",
        ),
        (
            "t/test_a.py",
            "import a\nMARK\nclass TestX:\n  def test_a(s): pass",
            "*t.test_a.TestX|test_a;t.test_a|test_a",
        ),
        ("t/test_a.py", "MARK\n\ndef test_a(): pass", "*t.test_a|test_inherited;u.test_a|test_a"),
        ("t/a_test.cc", "namespace n {\nMARK\nTYPED_TEST(S, A) {}\n}", "*S/0|A;*P/S|A/1;T|A;S|AB"),
        (
            "t/a.test.js",
            "describe('a', () => {\nMARK\nit('opens', f) })",
            "*a opens|a opens;*t/a.test.js|a > opens;a opens twice|a opens twice",
        ),
        ("t/a.test.js", "MARK\nit.each(x)('adds %i', f)", "*t/a.test.js|adds 3;t/a.test.js|takes 3"),
        ("t/ATest.java", "class ATest {\nMARK\n@Test void a() {} }", "*t.ATest|a();*t.ATest|a(int)[1];t.BTest|a()"),
        ("t/a_test.cc", "#include <a>\nMARK\nclass S {};\nTEST_F(S, A) {}\nTEST(T, B) {}", "*S|A;T|B"),
        ("t/a_test.cc", "#include <a>\nMARK\n#define CHECK 1\nTEST(S, A) {}\nTEST(T, B) {}", "*S|A;*T|B;U|C"),
        (
            "tests/ATests.cs",
            "class ATests {\n  MARK\n  [Test(1)]\n  void Opens() {}\n}",
            "*ATests|Opens(1);ATests|Shuts",
        ),
        (
            "t/a_test.cc",
            "#include <a>\nMARK\nTEST_P(S, A) {}",
            "*P/S.A/(1, x.y)|P/S.A/(1, x.y);*S.A<a::b<int>>|S.A<a::b<int>>;*S/0.A|S/0.A;P/S.B/A|P/S.B/A;*S|;T|",
        ),
        (
            "t/ATest.java",
            "class ATest {\nMARK\n@Test void a() {} }",
            "*t.ATest|;*t.ATest|t.ATest;*t.ATest|initializationError;t.ATest$In|;t.BTest|",
        ),
        (
            "t/test_a.py",
            "import a\nclass X:\n  MARK\n  def test_a(s): pass",
            "*|setUpClass (t.test_a.X);|setUpClass (t.test_a.Y)",
        ),
        ("t/a_test.go", "package t\nMARK\nfunc TestA(t *testing.T) {}", "*x.org/t|TestA/sub;x.org/u|TestA"),
        ("src/lib.rs", "mod tests {\nMARK\n#[test] fn a() {} }", "*c|tests::a;c|u::tests::a"),
    ] {
        let marker = if file.ends_with(".py") { "# codelink: R_1" } else { "// codelink: R_1" };
        let snapshot = SourceFiles::new(Snapshot::in_memory(&[(file, &text.replace("MARK", marker))]));
        let markers = markers::Scanner::new(&CodeSettings::default(), &[]).unwrap().scan(&snapshot).list;
        let case = |written: &str| {
            let (class, name) = written.trim_start_matches('*').split_once('|').unwrap();
            Case { class: class.into(), name: name.into(), outcome: TestOutcome::Failed, ..Case::default() }
        };
        let all: Vec<Case> = cases.split(';').map(case).collect();
        let programs = Programs::default();
        let results = Results::new(&all, [file, "u/test_a.py", "u/a_test.go", "src/u.rs"], &programs);
        let starred: Vec<usize> =
            cases.split(';').zip(0..).filter(|(case, _)| case.starts_with('*')).map(|(_, index)| index).collect();
        assert_eq!(results.of(&test_links(&snapshot, &[&markers[0]])[0]), starred, "{cases}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_cut_report_is_refused(names in prop::collection::vec("[a-zé\\[\\]:./ ]{0,12}", 0..5), cut in any::<prop::sample::Index>()) {
        let cases: String = names.iter().map(|name| format!("<testcase classname='{name}' name='{name}'><failure>é</failure></testcase>")).collect();
        let text = format!("<testsuites><testsuite>{cases}</testsuite></testsuites>");
        let cases = read("a.xml", &text).unwrap();
        prop_assert_eq!(Results::new(&cases, ["a.py"], &Programs::default()).cases.len(), names.len());
        prop_assert!(read("a.xml", &text[..text.floor_char_boundary(cut.index(text.len()))]).is_err());
    }
}
