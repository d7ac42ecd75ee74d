use proptest::prelude::*;

use super::*;

/// Each package as `name < dependent dependent`, with `*` if it is published.
fn outline(files: &[(&str, &str)]) -> Vec<String> {
    let packages = Packages::read(&Snapshot::in_memory(files));
    assert_eq!(packages.gaps, []);
    let line = |package: &Package| {
        let dependents: String = package.dependents.iter().map(|user| format!(" < {}", packages[*user].name)).collect();
        format!("{}{}{dependents}", package.name, if package.is_published { "*" } else { "" })
    };
    packages.list.iter().map(line).collect()
}

#[test]
fn cargo() {
    let files = [
        ("Cargo.toml", "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/old']"),
        ("crates/app/Cargo.toml", "[package]\nname = 'app'\n[target.x.dependencies]\nc = { package = 'my-core' }"),
        ("crates/core/Cargo.toml", "[package]\nname = 'my-core'\ndescription = 'x'\n[lib]"),
        ("crates/old/Cargo.toml", "[package]\nname = 'old'\ndescription = 'x'\n[lib]"),
        ("crates/own/Cargo.toml", "[package]\nname = 'own'\ndescription = 'x'\npublish = false\n[lib]"),
        ("tests/fixtures/Cargo.toml", "not a manifest"),
    ];
    assert_eq!(outline(&files), ["app", "my-core* < app", "old", "own"]);
}

#[test]
fn npm_and_pnpm() {
    let members = [
        ("demo/package.json", r#"{"name": "demo", "version": "1.0.0", "devDependencies": {"@x/ui": "*"}}"#),
        ("libs/ui/package.json", r#"{"name": "@x/ui", "version": "1.0.0"}"#),
    ];
    for root in [("package.json", r#"{"workspaces": ["libs/*"]}"#), ("pnpm-workspace.yaml", "packages:\n- libs/*")] {
        assert_eq!(outline(&[members[0], members[1], root]), ["demo", "@x/ui* < demo"]);
    }
}

#[test]
fn go() {
    let files = [
        ("LICENSE", ""),
        ("go.work", "go 1.22\nuse (\n ./api // service\n ./lib\n)"),
        ("api/go.mod", "module x.dev/api\nrequire (\n x.dev/lib v0.0.0\n)"),
        ("api/main.go", ""),
        ("lib/go.mod", "module x.dev/lib\n// require x.dev/api v1"),
    ];
    assert_eq!(outline(&files), ["x.dev/api", "x.dev/lib* < x.dev/api"]);
}

#[test]
fn maven() {
    let web = "<project><parent><artifactId>all</artifactId></parent><artifactId>web</artifactId>\
               <dependencies><dependency><artifactId>core</artifactId></dependency></dependencies></project>";
    let core =
        "<project><artifactId>core</artifactId><distributionManagement><url>u</url></distributionManagement></project>";
    assert_eq!(outline(&[("core/pom.xml", core), ("web/pom.xml", web)]), ["core* < web", "web"]);
}

#[test]
fn gradle() {
    let files = [
        ("a/build.gradle", "dependencies { api project(':libs:order-core') }"),
        ("b/build.gradle.kts", "api(projects.libs.orderCore)\n// api(project(\":a\"))"),
        ("libs/order-core/build.gradle", "plugins { id 'maven-publish' }"),
    ];
    assert_eq!(outline(&files), ["a", "b", "order-core* < a < b"]);
}

#[test]
fn python() {
    let files = [
        ("a/pyproject.toml", "[project]\nname = 'a'\ndependencies = ['My_Core[x]>=1']"),
        ("b/pyproject.toml", "[tool.poetry]\nname = 'b'\n[tool.poetry.dependencies]\nmy-core = { path = '../core' }"),
        ("c/setup.py", "setup(\n  name='c',\n  install_requires=['b[x]', 'my.core'],\n)"),
        ("core/pyproject.toml", "[project]\nname = 'my-core'\nlicense = 'MIT'"),
        ("d/setup.cfg", "[metadata]\nname = d\n[options]\ninstall_requires =\n  c>=1\n"),
    ];
    assert_eq!(outline(&files), ["a", "b < c", "c < d", "my-core* < a < b < c", "d"]);
    let packages = Packages::read(&Snapshot::in_memory(&files));
    let core = BTreeSet::from_iter(packages.containing("core/src/x.py"));
    assert_eq!([1, 9].map(|steps| packages.with_dependents(&core, steps).len()), [4, 5]);
}

#[test]
fn a_broken_manifest_is_a_gap() {
    let packages = Packages::read(&Snapshot::in_memory(&[("a/package.json", "{"), ("b/pom.xml", "<project><name>")]));
    assert!(
        matches!(&packages.gaps[..], [Gap::InvalidManifest { file: a, .. }, Gap::InvalidManifest { file: b, .. }] if a == "a/package.json" && b == "b/pom.xml")
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn junk_gives_one_package_at_most(
        text in r#"(module |use |require |project\(|setup\(|name ?=|install_requires=|<a>|</a>|[a-cé:.'"()\[\] \n]){0,30}"#,
    ) {
        for name in "Cargo.toml package.json pnpm-workspace.yaml go.mod go.work pom.xml build.gradle pyproject.toml setup.cfg setup.py".split(' ') {
            let packages = Packages::read(&Snapshot::in_memory(&[(name, &text)]));
            prop_assert!(packages.list.len() + packages.gaps.len() <= 1);
        }
    }
}
