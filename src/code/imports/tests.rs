use proptest::prelude::*;

use super::*;
use crate::code::SourceFiles;
use crate::source::Snapshot;
use crate::syntax::SourceFile;

fn graph(files: &[(&str, &str)]) -> ImportGraph {
    ImportGraph::read(&SourceFiles::new(Snapshot::in_memory(files)), &globset::GlobSet::empty())
}

#[test]
fn only_a_cycle_that_was_not_there_is_new() {
    let old = [("a.py", "import b"), ("b.py", "import c"), ("c.py", ""), ("x.py", "import y"), ("y.py", "import x")];
    let mut new = old;
    new[2].1 = "import a";
    let new = graph(&new);
    let cycles = new_cycles(&graph(&old), &new, |file| file);
    let files: Vec<Vec<&str>> = cycles.iter().map(|cycle| cycle.iter().map(|edge| &*edge.from).collect()).collect();
    assert_eq!(files, [["c.py", "a.py", "b.py"]]);
}

/// A file, its target, an import of that, and what opens a comment.
const IMPORTS: [(&str, &str, &str, &str); 5] = [
    ("a.py", "b.py", "import b", "#"),
    ("a.c", "b.h", "#include <b.h>", "//"),
    ("a.ts", "b.ts", "import './b'", "//"),
    ("lib.rs", "b.rs", "mod b;", "//"),
    ("A.java", "p/B.java", "import p.B;", "//"),
];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn comments_and_strings_neither_hide_nor_make_an_import(
        (file, target, import, sign) in prop::sample::select(&IMPORTS[..]),
        noise in prop::collection::vec("[a-zé'`/*#{}() ]{0,12}", 0..6),
    ) {
        let text: String = noise.iter().map(|noise| format!("{sign} {noise}\" {import}\nx = \"{noise} {import}\";\n")).collect();
        let lines: Vec<_> = graph(&[(file, &(text + import)), (target, "")]).edges.iter().map(|edge| edge.line).collect();
        prop_assert_eq!(lines, [Some(2 * noise.len() as u32 + 1)]);
    }

    #[test]
    fn any_text_is_read_to_its_end(
        file in "a\\.(py|cc|c|rs|ts|js|go|java)",
        text in r#"(import|from|use|mod|package|#include|require|crate|super|class|fn|def|as|a|B|é|::|\.|,|;|:|<|>|\{|\}|\(|\)|\[|\]|"|'|`|\\|/|\*|=|\n| | ){0,30}"#,
    ) {
        let graph = graph(&[(&file, &text)]);
        let last = text.split('\n').count() as u32;
        prop_assert!(graph.external.iter().chain(&graph.unresolved).all(|import| import.line <= last));
        prop_assert!(SourceFile::new(&file, text.clone().into()).tokens().is_sorted_by_key(|token| token.start));
    }
}
