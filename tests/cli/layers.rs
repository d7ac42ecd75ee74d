//! Holds the source to the code map of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

const TOP_DOWN: [&str; 11] =
    ["cli", "report", "analysis", "record", "impact", "workspace", "needs", "code", "syntax", "project", "source"];

/// The code of each file in `src`, without its tests, by the path of its module: `needs/read` for `needs/read/mod.rs`.
fn modules() -> BTreeMap<String, String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for file in ignore::Walk::new(&source).flatten().filter(|entry| entry.path().is_file()) {
        let name = file.path().strip_prefix(&source).unwrap().to_string_lossy().replace('\\', "/");
        if name.contains('/') && !name.ends_with("/tests.rs") {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
            modules.insert(name.trim_end_matches(".rs").trim_end_matches("/mod").to_owned(), code);
        }
    }
    modules
}

/// The paths that `tree` names, with its groups spread: `a::{b, c::{d}}` gives `a::b` and `a::c::d`.
fn spread(tree: &str) -> Vec<String> {
    let (mut paths, mut stems, mut path) = (Vec::new(), Vec::new(), String::new());
    for sign in tree.chars().filter(|sign| !sign.is_whitespace()) {
        match sign {
            '{' => stems.push(path.clone()),
            ',' => paths.push(std::mem::replace(&mut path, stems.last().cloned().unwrap_or_default())),
            '}' => drop(stems.pop()),
            _ => path.push(sign),
        }
    }
    paths.push(path);
    paths
}

/// Each pair of a folder and a folder that it uses, with one module that does.
fn uses() -> BTreeMap<(String, String), String> {
    let modules = modules();
    let folder_of = |mut segments: Vec<&str>| {
        let is_folder = |path: String| modules.keys().any(|module| module.starts_with(&format!("{path}/")));
        while !segments.is_empty() && !is_folder(segments.join("/")) {
            segments.pop();
        }
        segments.join("/")
    };
    let comment_or_path = Regex::new(r"//.*|\b(?:crate|super)::(?:\w+::)*(?:\{[\w\s,:{}*]*\};|\w+)").unwrap();
    let mut uses = BTreeMap::new();
    for (module, code) in &modules {
        let trees = comment_or_path.find_iter(code).map(|found| found.as_str()).filter(|tree| !tree.starts_with('/'));
        for path in trees.flat_map(|tree| spread(tree.trim_end_matches(';'))) {
            let mut target: Vec<&str> = module.split('/').collect();
            for segment in path.split("::") {
                match segment {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    name => target.push(name),
                }
            }
            uses.insert((folder_of(module.split('/').collect()), folder_of(target)), module.clone());
        }
    }
    uses.retain(|(from, to), _| from != to && !to.is_empty());
    uses
}

#[test]
fn no_layer_uses_one_above_it() {
    let depth = |folder: &str| TOP_DOWN.iter().position(|layer| folder.split('/').next() == Some(layer)).unwrap();
    let uses = uses();
    assert!(uses.contains_key(&("analysis/diff".into(), "impact/breaking".into())));
    for ((from, to), module) in uses {
        assert!(depth(&from) <= depth(&to), "{module} uses {to}");
    }
}

/// A folder counts with all that it holds, so the folders beside each other are compared, at every depth.
#[test]
fn folders_use_each_other_in_one_direction() {
    let mut beside = BTreeMap::new();
    for ((from, to), module) in uses() {
        let shared = from.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
        let [from, to] =
            [from, to].map(|folder| folder.split('/').take(shared + 1).map(str::to_owned).collect::<Vec<_>>());
        if from.len() > shared && to.len() > shared {
            beside.insert((from.join("/"), to.join("/")), module);
        }
    }
    // What is left once the folders at either end of a chain are taken away lies on a circle.
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = beside.keys().cloned().unzip();
        if users == used {
            break;
        }
        beside.retain(|(from, to), _| used.contains(from) && users.contains(to));
    }
    assert_eq!(beside, BTreeMap::new());
}

#[test]
fn only_the_command_line_prints_or_reads_the_environment() {
    let outside = Regex::new(r"\b(std::env|e?print(ln)?!|stdout\(\)|stderr\(\)|process::exit|use clap)").unwrap();
    let disk = Regex::new(r"\bstd::(fs|process)\b|\bread_named_file\b").unwrap();
    // The git library has to honour `GIT_INDEX_FILE`, as the git program does by itself.
    let is_inner = |module: &str| !module.starts_with("cli") && module != "source/git/library";
    for (module, code) in modules().iter().filter(|(module, _)| is_inner(module)) {
        assert_eq!(outside.find(code), None, "{module}");
        if module.starts_with("impact") || module.starts_with("report") {
            assert_eq!(disk.find(code), None, "{module}");
        }
    }
}

#[test]
fn no_two_types_have_one_name() {
    let definition = Regex::new(r"(?m)^(?:pub\S* )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut homes = BTreeMap::new();
    for (module, code) in modules() {
        for name in definition.captures_iter(&code).map(|found| found[1].to_owned()) {
            assert_eq!(homes.insert(name.clone(), module.clone()), None, "{name} in {module}");
        }
    }
    assert!(homes.contains_key("SourceFile"));
}
