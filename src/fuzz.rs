//! What the targets in `fuzz/` call. Each takes any bytes, and panics only if a parser is at fault.
//!
//! An input is a small workspace as `tail -v -n +1` prints it: a line `==> path <==` starts each file.

use std::collections::BTreeMap;
use std::hint::black_box;

use crate::code::contracts::{Contract, sql};
use crate::code::diff::FileDiff;
use crate::code::imports::ImportGraph;
use crate::code::junit::{self, Programs, Results};
use crate::code::markers::{Scanner, scopes};
use crate::code::owners::CodeOwners;
use crate::code::packages::Packages;
use crate::code::{SourceFiles, costs, incidents, osv};
use crate::impact::need_change::NeedChange;
use crate::needs::Need;
use crate::needs::read::{self, NeedReader, READERS};
use crate::project::manifests::Manifest;
use crate::record::lines;
use crate::record::signoff::SignOffEntry;
use crate::source::{FileChange, FileChangeKind, Snapshot, git, text};
use crate::syntax::holding::{Sought, holdings};
use crate::syntax::value::{Value, literals, quantities, rewrite};

fn files_in(bytes: &[u8]) -> BTreeMap<String, String> {
    let (mut files, mut path) = (BTreeMap::<String, String>::new(), "");
    let input = String::from_utf8_lossy(bytes);
    let is_listable = |path: &&str| path.split('/').all(|name| !["", ".", ".."].contains(&name));
    for line in input.split_inclusive('\n') {
        match line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <==\n")).filter(is_listable) {
            Some(next) => path = next,
            None if path.is_empty() => {}
            None => files.entry(path.to_owned()).or_default().push_str(line),
        }
    }
    files
}

fn workspace(files: &BTreeMap<String, String>) -> SourceFiles {
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    SourceFiles::new(Snapshot::in_memory(&files))
}

fn needs(readers: &[&dyn NeedReader], bytes: &[u8]) {
    let files = workspace(&files_in(bytes));
    let Ok(set) = read::with(readers, &files, &Default::default()) else { return };
    for need in &set.needs {
        black_box((need.lines(), need.own_content().count(), need.other_sources().count()));
        let shown = need.spliced("content");
        shown.text.char_indices().take(200).for_each(|(offset, _)| _ = black_box(shown.source_of(offset)));
    }
}

/// RST, MyST, filters, needs in comments, needs.json, and the configuration of Sphinx and Bazel.
pub fn sphinx(bytes: &[u8]) {
    needs(&READERS[..1], bytes);
}

/// StrictDoc, Doorstop, OpenFastTrace, TRLC and ReqIF.
pub fn formats(bytes: &[u8]) {
    needs(&READERS[1..], bytes);
}

/// Each language's comments, imports, symbols, markers and values, and the difference that a lost half makes.
pub fn code(bytes: &[u8]) {
    let mut texts = files_in(bytes);
    let files = workspace(&texts);
    texts.values_mut().for_each(|text| text.truncate(text.floor_char_boundary(text.len() / 2)));
    let halves = workspace(&texts);

    black_box(ImportGraph::read(&files, &globset::GlobSet::empty()));
    let markers = Scanner::new(&Default::default(), &[]).expect("the default settings hold").scan(&files).list;
    black_box(scopes(&files, &Vec::from_iter(&markers)));
    for path in files.files() {
        let file = files.file_or_empty(path);
        assert!(file.symbols().iter().all(|symbol| file.text().get(symbol.bytes.clone()).is_some()));
        black_box(Contract::of_code(path, file.without_comments()));
        black_box(costs::read(&file, file.without_comments_or_strings()));
        for line in 1..=file.line_count() {
            for holding in holdings(&file, line, Sought::Numbers(&|_| true)) {
                assert!(holding.span.line() == line && !holding.span.text().is_empty());
            }
        }
        let change = FileChange { path: path.clone(), old_path: path.clone(), kind: FileChangeKind::Modified };
        let diff = FileDiff::new(&change, &halves, &files);
        black_box((diff.effect(), diff.hunks(), diff.new.offered()));
    }
}

/// Schemas, SQL, configuration, manifests, CODEOWNERS, test reports, advisories, incident notes and sign-offs.
pub fn data(bytes: &[u8]) {
    let files = workspace(&files_in(bytes));
    let (owners, mut cases) = (CodeOwners::read(&files, &mut Vec::new()), Vec::new());
    black_box((Packages::read(&files), lines::read::<SignOffEntry>(&files, &mut Vec::new())));
    for path in files.files() {
        let Ok(text) = files.text(path) else { continue };
        let _ = black_box((Contract::of_data(path, &text), Manifest::read(&files, path, &text), osv::read(&text)));
        black_box((sql::destructive(&text), incidents::read(&text), text::conflict_line(&text)));
        black_box(owners.as_ref().map(|owners| owners.owners(path)));
        cases.extend(junit::read(path, &text).unwrap_or_default());
    }
    let programs = Programs::read(&files, cases.iter());
    black_box(Results::new(&cases, files.files().iter().map(String::as_str), &programs));
}

/// Values in prose and in code. The first three lines are a message, an old and a new value; the rest is a need's text.
pub fn values(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let [message, old, new, content] = Vec::from_iter(input.splitn(4, '\n'))[..] else { return };
    let need = Need { content: content.to_owned(), ..Need::default() };
    black_box(NeedChange::new(Some(message), None, None, None, &need));
    black_box(NeedChange::new(None, Some(old), Some(new), None, &need));

    let (stated, last_line) = (quantities(content), content.lines().last().unwrap_or_default());
    let held = literals(last_line, "");
    for (old, new) in Value::parse_all(old).iter().zip(&Value::parse_all(new)) {
        black_box((old.spans_in(content, &stated), old.spans_in_code(last_line), old.aliases(), old.patterns()));
        for (text, found, is_typed) in [(content, &stated, false), (last_line, &held, true)] {
            for quantity in found {
                let _ = black_box(rewrite(&text[quantity.span.clone()], Some(quantity), [old, new], is_typed));
            }
        }
    }
}

/// The output of `git diff-tree`.
pub fn history(bytes: &[u8]) {
    black_box(git::log::parse_raw(&String::from_utf8_lossy(bytes)));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An input that once failed is kept as a seed, so this is its regression test.
    #[test]
    fn no_seed_makes_its_target_panic() {
        let targets = [sphinx, formats, code, data, values, history];
        for (name, target) in ["sphinx", "formats", "code", "data", "values", "history"].into_iter().zip(targets) {
            let seeds = std::fs::read_dir(format!("{}/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            let passed = seeds.map(|seed| target(&std::fs::read(seed.unwrap().path()).unwrap()));
            assert!(passed.count() > 0, "{name}");
        }
    }

    #[test]
    fn an_input_is_split_into_files() {
        let files = files_in(b"lost\n==> a/b.c <==\none\n==> ../c <==\n==> d <==\ntwo");
        assert_eq!(Vec::from_iter(files), [("a/b.c".into(), "one\n==> ../c <==\n".into()), ("d".into(), "two".into())]);
    }
}
