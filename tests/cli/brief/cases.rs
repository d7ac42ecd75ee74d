//! Runs the old/new cases in `fixtures/brief`; its README has the format.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Workspace, fixture_path};

const SETS: [&str; 4] = ["symbols", "contracts", "signals", "risk"];

#[derive(Default)]
struct Case {
    title: String,
    /// The path, the old text and the new text.
    files: Vec<(String, [String; 2])>,
    findings: Vec<String>,
    risk: Option<String>,
}

fn read(set: &str) -> Vec<Case> {
    let text = fs::read_to_string(fixture_path(&format!("brief/{set}.cases"))).unwrap();
    let mut cases: Vec<Case> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty()) {
        if let Some(title) = line.strip_prefix("## ") {
            cases.push(Case { title: title.into(), ..Case::default() });
            continue;
        }
        let case = cases.last_mut().unwrap();
        match line.split_at(1) {
            ("@", path) => case.files.push((path.trim().into(), Default::default())),
            (">", risk) if risk.starts_with(" risk ") => case.risk = Some(risk.replacen(" risk ", "", 1)),
            (">", finding) => case.findings.push(finding.trim().into()),
            (mark, content) => {
                let sides = case.files.last_mut().unwrap().1.iter_mut().zip(["+", "-"]);
                sides.filter(|(_, other)| mark != *other).for_each(|(side, _)| *side += &format!("{content}\n"));
            }
        }
    }
    cases
}

impl Case {
    /// The result for one side as committed and another, with `suffix` on each file, in the working tree.
    fn diff(&self, from: usize, to: usize, suffix: &str) -> Value {
        let workspace = Workspace::new(&[]);
        let present = |side: usize| self.files.iter().filter(move |(_, sides)| !sides[side].is_empty());
        present(from).fold(&workspace, |workspace, (path, sides)| workspace.write(path, &sides[from])).commit("Base");
        present(from).fold(&workspace, |workspace, (path, _)| workspace.remove(path));
        present(to).fold(&workspace, |workspace, (path, sides)| workspace.write(path, sides[to].clone() + suffix));
        workspace.json(if workspace.path("osv.json").exists() { "diff --osv osv.json" } else { "diff" })
    }

    fn faults(&self) -> Vec<String> {
        let (result, mut faults) = (self.diff(0, 1, ""), Vec::new());
        let (found, expected) = (findings(&result), BTreeSet::from_iter(self.findings.clone()));
        faults.extend(expected.difference(&found).map(|finding| format!("missed {finding}")));
        faults.extend(found.difference(&expected).map(|finding| format!("did not expect {finding}")));
        if let Some((level, words)) = self.risk.as_ref().and_then(|risk| risk.split_once(": ")) {
            let (found, reasons) = (&result["risk"]["level"], result["risk"]["reasons"].to_string());
            faults.extend(
                (found != level || !reasons.contains(words)).then(|| format!("the risk is {found} for {reasons}")),
            );
        }
        for side in [0, 1] {
            // The blank line makes every file a changed one, so that each rule really runs.
            let same = self.diff(side, side, "\n");
            let is_quiet =
                findings(&same).is_empty() && same["user_facing"][0].is_null() && same["risk"]["level"] == "low";
            faults.extend(
                (!is_quiet).then(|| format!("against itself: {:?} {}", findings(&same), same["risk"]["reasons"])),
            );
        }
        faults.into_iter().map(|fault| format!("{}: {fault}", self.title)).collect()
    }
}

fn findings(result: &Value) -> BTreeSet<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let place = |at: &Value| format!("{}:{}", text(&at["file"]), at["line"]);
    let breaking = result["breaking"].as_array().unwrap().iter().map(|change| {
        let callers: Vec<String> = change["callers"].as_array().unwrap().iter().map(place).collect();
        format!("{} {} < {}", text(&change["kind"]), text(&change["symbol"]), callers.join(" "))
            .trim_end_matches(" < ")
            .to_owned()
    });
    let signals = result["signals"]
        .as_array()
        .unwrap()
        .iter()
        .map(|signal| format!("{} {}", text(&signal["rule"]), place(signal)));
    breaking.chain(signals).collect()
}

fn check(set: &str) {
    let faults: Vec<String> = read(set).iter().flat_map(Case::faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn symbols() {
    check("symbols");
}

#[test]
fn contracts() {
    check("contracts");
}

#[test]
fn signals() {
    check("signals");
}

#[test]
fn risk() {
    check("risk");
}

#[test]
fn the_manual_explains_exactly_the_rules_that_have_cases() {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference/rules.md")).unwrap();
    let (_, tables) = manual.split_once("## Breaking changes").unwrap();
    let explained: BTreeSet<&str> =
        tables.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    let cases: Vec<Case> = SETS.into_iter().flat_map(read).collect();
    let tested: BTreeSet<&str> =
        cases.iter().flat_map(|case| &case.findings).filter_map(|finding| finding.split(' ').next()).collect();
    assert_eq!(explained, tested);
}
