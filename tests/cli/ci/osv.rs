//! Reports of OSV, as its scanner and its API write them.

use serde_json::{Value, json};

use crate::support::Workspace;

fn bumped(report: &Value) -> Workspace {
    let write = |workspace: &Workspace, version: &str| {
        workspace.write("requirements.txt", format!("Door._Bus=={version}\nlamp=={version}\n"));
        workspace.write("package.json", json!({"dependencies": {"door_bus": version, "lamp": version}}).to_string());
    };
    let workspace = Workspace::new(&[("../osv.json", &report.to_string())]);
    write(&workspace, "1.0.0");
    write(workspace.commit("Start"), "1.1.0");
    workspace
}

#[test]
fn an_advisory_names_one_package_of_one_ecosystem_until_it_is_withdrawn() {
    for (ecosystem, name, withdrawn, files) in [
        ("PyPI", "door-bus", None, &["requirements.txt"][..]),
        ("npm", "door-bus", None, &[]),
        ("npm", "lamp", None, &["package.json"]),
        ("Debian:12", "lamp", None, &[]),
        ("PyPI", "lamp", Some("2026-01-01T00:00:00Z"), &[]),
    ] {
        let package = json!({"ecosystem": ecosystem, "name": name});
        let record = json!({"id": "EX-1", "withdrawn": withdrawn, "affected": [{"package": package}]});
        let scanned = json!({"results": [{"packages": [{"package": package, "vulnerabilities": [record]}]}]});
        for report in [json!({"vulns": [record]}), scanned] {
            let result = bumped(&report).json("diff --osv ../osv.json");
            let signals = result["signals"].as_array().unwrap().iter();
            let vulnerable = signals.filter(|signal| signal["rule"] == "dependency_vulnerable");
            assert_eq!(
                vulnerable.map(|signal| signal["file"].as_str().unwrap()).collect::<Vec<_>>(),
                files,
                "{report}"
            );
        }
    }
}

#[test]
fn an_answer_without_packages_is_refused_unless_it_is_clean() {
    let workspace = bumped(&json!({"results": [{}, {"vulns": [{"id": "EX-1", "modified": "2026-01-01T00:00:00Z"}]}]}));
    assert!(workspace.error("diff --osv ../osv.json").contains("lists EX-1 without its package"));
    assert_eq!(workspace.write("../osv.json", r#"{"results": [{}, {}]}"#).run("diff --osv ../osv.json").code, 0);
}
