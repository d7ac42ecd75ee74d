//! Properties of the readers of import statements and of values, on generated input.

use proptest::prelude::*;
use proptest::sample::select;

use super::statements;
use super::subject::values_of;
use crate::code::imports::ImportGraph;
use crate::syntax::outline::Outline;

const FILES: &[&str] = &["a.py", "a.ts", "a.rs", "A.java", "a.go", "a.c"];
const CODE: &str =
    r#"(import |from |use |const |require\(|#include | as |AB| = |@get\(|env\.AB|"key"|[é"'`{}();,*\\ \n]|//){0,40}"#;

fn values(file: &str, text: &str) -> Vec<String> {
    Outline::of(file, text).unwrap().symbols.iter().flat_map(values_of).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn statements_are_quoted_in_order(text in CODE, file in select(FILES)) {
        let (imports, mut end) = (ImportGraph::default(), 0);
        for statement in statements::read(file, &text, &imports) {
            prop_assert!(statement.bytes.start >= end && text[statement.bytes.clone()] == statement.text);
            prop_assert!(!statement.binds("AB") || statement.text.contains("AB"));
            prop_assert!(statement.alias("AB").is_none_or(|alias| statement.text.contains(&["AB as ", alias].concat())));
            end = statement.bytes.end;
        }
    }

    #[test]
    fn an_import_binds_its_name_and_not_its_module(
        name in "N[a-zé]{1,6}",
        alias in "A[a-zé]{1,6}",
        (file, form) in select(&[
            ("a.py", "from home import (\n  other,\n  1 as 2,\n)"),
            ("a.ts", "import { other, 1 as 2 } from './home';"),
            ("a.rs", "use crate::home::{other, 1 as 2};"),
        ][..]),
    ) {
        let imports = ImportGraph::default();
        let found = statements::read(file, &form.replace('1', &name).replace('2', &alias), &imports);
        prop_assert!(found.len() == 1 && found[0].binds(&name) && !found[0].binds("home"));
        prop_assert_eq!(found[0].alias(&name), Some(alias.as_str()));
    }

    #[test]
    fn values_stand_in_the_text(text in CODE, file in select(FILES)) {
        prop_assert!(values(file, &text).iter().all(|value| text.contains(value)));
    }

    #[test]
    fn a_written_value_is_read_back(
        value in "[a-zé]{0,3}[a-z]{4,8}([_./-][a-z]{2,5})?",
        (file, form) in select(&[
            ("a.py", "KEY = '1'"),
            ("a.py", "KEY = os.getenv('1', 'usual')"),
            ("a.py", "@app.get('1')\ndef read(): pass"),
            ("a.ts", "export const KEY = '1' as const;"),
            ("a.rs", "const KEY: &str = \"1\";"),
        ][..]),
    ) {
        prop_assert_eq!(values(file, &form.replace('1', &value)), [value]);
    }
}
