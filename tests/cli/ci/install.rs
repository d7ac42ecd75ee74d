//! The script that installs knockon in CI, against a release in a folder and a stand-in for `cargo`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::support::{Run, Workspace};

const VERSION: &str = concat!("v", env!("CARGO_PKG_VERSION"));

fn program(workspace: &Workspace, file: &str, script: &str) {
    workspace.write(file, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(workspace.path(file), PermissionsExt::from_mode(0o755)).unwrap();
}

/// A release whose binary is `script`, with the path of its archive.
fn release(script: &str) -> (Workspace, String) {
    let (workspace, name) = (Workspace::new(&[]), format!("knockon-{VERSION}-aarch64-apple-darwin"));
    program(&workspace, "tools/uname", "echo Darwin arm64");
    program(&workspace, "tools/cargo", "echo built");
    program(&workspace, &format!("{name}/knockon"), script);
    let packed =
        Command::new("tar").args(["-czf", "-", &name]).current_dir(workspace.path("")).output().unwrap().stdout;
    let sum: String = Sha256::digest(&packed).iter().map(|byte| format!("{byte:02x}")).collect();
    let folder = format!("host/releases/download/{VERSION}");
    workspace.write(&format!("{folder}/SHA256SUMS"), format!("00  other.tar.gz\n{sum}  {name}.tar.gz\n"));
    let archive = format!("{folder}/{name}.tar.gz");
    workspace.write(&archive, packed);
    (workspace, archive)
}

/// The exit code, the output, and whether a released binary was installed.
fn install(workspace: &Workspace, repository: &str) -> (i32, String, bool) {
    let mut script = Command::new("bash");
    script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/install.sh"));
    script.arg(format!("file://{}", workspace.path(repository).display())).arg(workspace.path("installed"));
    script.env("PATH", format!("{}:{}", workspace.path("tools").display(), std::env::var("PATH").unwrap()));
    let run = Run::of(&mut script);
    (run.code, run.stdout, workspace.path("installed/bin/knockon").exists())
}

#[test]
fn a_released_binary_spares_the_build() {
    assert_eq!(install(&release("echo released").0, "host.git"), (0, "released\n".into(), true));
}

#[test]
fn it_builds_where_no_released_binary_runs() {
    let built = (0, "built\n".to_owned(), false);
    assert_eq!(install(&release("exit 127").0, "host"), built);
    let (workspace, _) = release("echo released");
    assert_eq!(install(&workspace, "fork"), built);
    program(&workspace, "tools/uname", "echo FreeBSD riscv64");
    assert_eq!(install(&workspace, "host"), built);
}

#[test]
fn an_archive_with_another_checksum_is_never_run() {
    let (workspace, archive) = release("echo released");
    let (other, _) = release("echo other");
    workspace.write(&archive, std::fs::read(other.path(&archive)).unwrap());
    assert_eq!(install(&workspace, "host"), (2, String::new(), false));
}
