//! The one helper that all tests go through.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// 2026-01-15, 12:00 UTC: the time of every run and commit.
pub const NOW: i64 = 1_768_478_400;

/// A temporary folder to run the binary in.
pub struct Workspace {
    folder: TempDir,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let workspace = Self { folder: tempfile::tempdir().unwrap() };
        fs::create_dir(workspace.path("")).unwrap();
        workspace.write_all(files);
        workspace
    }

    /// A copy of a folder below `fixtures/`.
    pub fn fixture(name: &str) -> Self {
        let workspace = Self::new(&[]);
        copy(&fixture_path(name), &workspace.path(""));
        workspace
    }

    /// The root has a fixed name, which may show in output, and a parent for files that lie outside.
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join("project").join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn write_all(&self, files: &[(&str, &str)]) -> &Self {
        files.iter().fold(self, |workspace, (file, text)| workspace.write(file, text))
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Replaces the first `old` in a file, which must be there.
    pub fn edit(&self, file: &str, old: &str, new: &str) -> &Self {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no {old:?}");
        self.write(file, text.replacen(old, new, 1))
    }

    pub fn remove(&self, file: &str) -> &Self {
        fs::remove_file(self.path(file)).unwrap();
        self
    }

    /// Commits everything, on `main` of a new repository if there is none.
    pub fn commit(&self, message: &str) -> &Self {
        self.commit_as("Test Author", NOW, message)
    }

    pub fn commit_as(&self, author: &str, time: i64, message: &str) -> &Self {
        let repository = self.repository();
        let mut index = repository.index().unwrap();
        index.add_all(["*"], git2::IndexAddOption::DEFAULT, None).unwrap();
        index.write().unwrap();
        let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
        let email = format!("{}@example.com", author.to_lowercase().replace(' ', "."));
        let who = git2::Signature::new(author, &email, &git2::Time::new(time, 0)).unwrap();
        let parent = repository.head().ok().map(|head| head.peel_to_commit().unwrap());
        repository.commit(Some("HEAD"), &who, &who, message, &tree, &Vec::from_iter(&parent)).unwrap();
        self
    }

    /// Starts a branch at the current commit and switches to it.
    pub fn branch(&self, name: &str) -> &Self {
        let repository = self.repository();
        repository.branch(name, &repository.head().unwrap().peel_to_commit().unwrap(), false).unwrap();
        repository.set_head(&format!("refs/heads/{name}")).unwrap();
        self
    }

    pub fn repository(&self) -> git2::Repository {
        git2::Repository::open(self.path(""))
            .or_else(|_| {
                git2::Repository::init_opts(self.path(""), git2::RepositoryInitOptions::new().initial_head("main"))
            })
            .unwrap()
    }

    /// The binary with `arguments`, split as a shell would, and none of the caller's environment.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_knockon"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.path("")).stdin(Stdio::null()).env_clear();
        command.envs(
            std::env::vars_os()
                .filter(|(name, _)| name.eq_ignore_ascii_case("PATH") || name.eq_ignore_ascii_case("SystemRoot")),
        );
        command.env("HOME", self.folder.path()).env("SOURCE_DATE_EPOCH", NOW.to_string());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The standard output of a run that must succeed.
    pub fn stdout(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, 0, "knockon {arguments}\n{}", run.stderr);
        run.stdout
    }

    /// The JSON result of a run that must succeed.
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{arguments} --format json"))).unwrap()
    }

    /// The message of a run that must end with exit code 2 and no output.
    pub fn error(&self, arguments: &str) -> String {
        let run = self.run(&format!("{arguments} --quiet"));
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "knockon {arguments}\n{}", run.stderr);
        run.stderr
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().expect("ended by a signal"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// The value of `key` in each element of a JSON array, as text.
pub fn column(array: &Value, key: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    array.as_array().expect("an array").iter().map(|element| text(&element[key])).collect()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".pharaoh") {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// A need directive. `options` are `name: value` pairs joined by `; `.
pub fn need(kind: &str, id: &str, options: &str, content: &str) -> String {
    let title = options.split("; ").find_map(|option| option.strip_prefix("title: ")).unwrap_or("Item");
    let options = options.split("; ").filter(|option| !option.is_empty() && !option.starts_with("title: "));
    let options: String = options.map(|option| format!("   :{option}\n")).collect();
    let content: String = content.lines().map(|line| format!("   {line}\n")).collect();
    format!(".. {kind}:: {title}\n   :id: {id}\n{options}\n{content}\n")
}

/// A project of one page, with the types, link types and fields that the tests use.
pub fn project(needs: &[String]) -> Workspace {
    let types = ["req", "spec", "test", "person"]
        .map(|name| format!("{{directive = \"{name}\", title = \"{name}\", prefix = \"N_\"}}"));
    let config = format!(
        "[project]\nname = \"Sample\"\n[needs]\nid_regex = \".\"\ntypes = [{}]\n\
         links = {{implements = {{}}, tests = {{}}, owner = {{}}}}\n\
         fields = {{asil = {{}}, safety = {{}}, version = {{}}, timeout_ms = {{}}, criterion = {{}}}}\n",
        types.join(", ")
    );
    Workspace::new(&[("ubproject.toml", &config), ("index.rst", &needs.concat())])
}

/// The rule of each flagged need in a Change Document, as `ID rule`, sorted.
pub fn flagged(document: &Value) -> Vec<String> {
    let items = ["needs", "unlinked"].into_iter().flat_map(|key| document[key].as_array().expect("an array"));
    let line = |item: &Value| format!("{} {}", item["id"].as_str().unwrap(), item["rule"].as_str().unwrap());
    let mut lines: Vec<String> = items.filter(|item| item["action"] != "no_change").map(line).collect();
    lines.sort();
    lines
}
