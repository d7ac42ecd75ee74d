//! Holds the manual to the program.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::Workspace;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let listed = ["docs", "docs/reference"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let files = listed.map(|entry| entry.unwrap().path()).chain([root.join("README.md")]);
    let pages = files.filter(|file| file.extension().is_some_and(|suffix| suffix == "md"));
    pages.map(|file| (file.clone(), fs::read_to_string(file).unwrap().replace('\r', ""))).collect()
}

/// A block after `<!-- example: ARGUMENTS; FILE OLD NEW -->` has lines that the run prints, in their order. It runs on
/// `fixtures/inlet-valve`, after that edit if one is named.
#[test]
fn each_example_shows_what_the_program_prints() {
    let example = Regex::new(r"(?s)<!-- example: ([^;\n]+)(?:; (\S+) (\S+) (\S+))? -->\n```\w*\n(.*?)\n```").unwrap();
    let mut examples = 0;
    for (file, page) in pages() {
        for found in example.captures_iter(&page) {
            let workspace = Workspace::fixture("inlet-valve");
            workspace.commit("Start");
            if let Some(edited) = found.get(2) {
                workspace.edit(edited.as_str(), &found[3], &found[4]);
            }
            let format = if found[1].contains("--format") { "" } else { "--format terminal" };
            let output = workspace.stdout(&format!("{} {format}", &found[1]));
            let mut printed = output.lines();
            for line in found[5].lines().filter(|line| line.strip_prefix("$ knockon ") != Some(&found[1])) {
                assert!(printed.any(|printed| printed == line), "{}: `{line}` is not in\n{output}", file.display());
            }
            examples += 1;
        }
    }
    assert_eq!(examples, pages().iter().map(|(_, page)| page.matches("<!-- example").count()).sum::<usize>());
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    for (file, page) in pages() {
        for found in link.captures_iter(&page) {
            let target = if found[1].is_empty() { file.clone() } else { file.with_file_name(&found[1]) };
            let has_heading = |anchor: &str| {
                let text = fs::read_to_string(&target).unwrap().to_lowercase();
                text.lines().any(|line| {
                    line.starts_with('#') && line.trim_start_matches(['#', ' ']).replace(' ', "-") == anchor
                })
            };
            assert!(
                target.exists() && found.get(2).is_none_or(|anchor| has_heading(anchor.as_str())),
                "{}: {}",
                file.display(),
                &found[0]
            );
        }
    }
}
