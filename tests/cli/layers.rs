//! Holds the source to the layers of `docs/architecture.md`.

use std::path::Path;

const TOP_DOWN: [&str; 9] = ["cli", "report", "record", "impact", "workspace", "needs", "code", "project", "source"];

#[test]
fn no_layer_uses_one_above_it() {
    for (depth, layer) in TOP_DOWN.iter().enumerate() {
        let files = ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)).flatten();
        // Tests quote Rust code of other projects.
        for file in files.filter(|file| {
            file.path().extension().is_some_and(|suffix| suffix == "rs") && file.file_name() != "tests.rs"
        }) {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let above = TOP_DOWN[..depth].iter().map(|above| format!("crate::{above}::"));
            let input = ["std::fs", "std::process", "std::env"]
                .map(String::from)
                .into_iter()
                .filter(|_| ["impact", "report"].contains(layer));
            assert_eq!(
                above.chain(input).find(|forbidden| text.contains(forbidden)),
                None,
                "{}",
                file.path().display()
            );
        }
    }
}
