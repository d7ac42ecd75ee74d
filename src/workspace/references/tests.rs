//! Properties of the reader of values, on generated input.

use proptest::prelude::*;
use proptest::sample::select;

use super::subject::values_of;
use crate::syntax::SourceFile;

const FILES: &[&str] = &["a.py", "a.ts", "a.rs", "A.java", "a.go", "a.c"];
const CODE: &str =
    r#"(import |from |use |const |require\(|#include | as |AB| = |@get\(|env\.AB|"key"|[é"'`{}();,*\\ \n]|//){0,40}"#;

fn values(file: &str, text: &str) -> Vec<String> {
    SourceFile::new(file, text.to_owned().into()).symbols().iter().flat_map(values_of).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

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
