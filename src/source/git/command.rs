//! The `git` command, for reftable and SHA-256 repositories, partial clones and sparse or split indexes.
//!
//! Only plumbing is run: it starts no filter, hook or pager that the repository names.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{io, process};

use anyhow::{Context, Result, anyhow, bail};

use super::log::Follower;
use super::{ObjectId, Store, TreeEntry, log};

/// `git`, set to run in `top` with no prompt, pager or file-system monitor.
pub(in crate::source) fn git_command(top: &Path) -> process::Command {
    let mut git = process::Command::new("git");
    git.current_dir(top).args(["--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false"]);
    git.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    git
}

pub(super) struct GitProgram {
    top: PathBuf,
    /// Stands in for the usual index.
    index_file: Option<PathBuf>,
    /// One `git cat-file --batch` serves every blob.
    reader: Mutex<Option<(Child, BufReader<ChildStdout>)>>,
}

impl GitProgram {
    pub fn open(top: &Path, index_file: Option<PathBuf>, obstacle: &anyhow::Error) -> Result<Self> {
        let store = Self { top: top.to_owned(), index_file, reader: Mutex::new(None) };
        store.output(&["rev-parse", "--git-dir"]).map_err(|error| {
            anyhow!(
                "{}: the built-in git reader cannot open this repository ({obstacle}), and the `git` command failed too ({error}); \
                 install a current git, or use an ordinary full clone",
                top.display()
            )
        })?;
        Ok(store)
    }

    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let index = self.index_file.iter().map(|file| ("GIT_INDEX_FILE", file));
        let done = git_command(&self.top).env_remove("GIT_INDEX_FILE").envs(index).args(arguments).output()?;
        if !done.status.success() {
            bail!("git {}: {}", arguments[0], String::from_utf8_lossy(&done.stderr).trim());
        }
        Ok(done.stdout)
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.output(arguments).ok()?).trim().to_owned())
    }

    /// Output of the form `word word word<TAB>path<NUL>`, with the mode and the ID at the given words.
    fn entries(&self, arguments: &[&str], mode: usize, id: usize) -> Result<Vec<TreeEntry>> {
        let output = self.output(arguments)?;
        let entries = output.split(|byte| *byte == 0).filter_map(|record| {
            let (head, path) = record.split_at(memchr::memchr(b'\t', record)?);
            let words: Vec<&str> = std::str::from_utf8(head).ok()?.split(' ').collect();
            let entry = TreeEntry::new(&path[1..], words.get(id)?, u32::from_str_radix(words.get(mode)?, 8).ok()?);
            Some(TreeEntry { skipped: words[0] == "S", ..entry })
        });
        Ok(entries.collect())
    }

    fn start_reader(&self) -> Result<(Child, BufReader<ChildStdout>)> {
        let mut git = git_command(&self.top);
        let mut child = git
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().context("git has no output")?);
        Ok((child, answers))
    }
}

/// A server runs many analyses, and would otherwise keep an ended `git` for each.
impl Drop for GitProgram {
    fn drop(&mut self) {
        if let Some((mut child, _)) = self.reader.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // It ends with its input, which `wait` closes.
            let _ = child.wait();
        }
    }
}

impl Store for GitProgram {
    fn resolve(&self, revision: &str) -> Option<ObjectId> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
            .map(Into::into)
    }

    fn head(&self) -> Option<ObjectId> {
        self.line(&["rev-parse", "--verify", "--quiet", "HEAD"]).map(Into::into)
    }

    fn common_folder(&self) -> Option<PathBuf> {
        Some(self.top.join(self.line(&["rev-parse", "--git-common-dir"])?))
    }

    fn merge_base(&self, one: &str, other: &str) -> Option<ObjectId> {
        self.line(&["merge-base", one, other]).map(Into::into)
    }

    fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        self.entries(&["ls-tree", "-r", "-z", commit], 0, 2)
    }

    fn index(&self) -> Result<Vec<TreeEntry>> {
        self.entries(&["ls-files", "--stage", "-t", "-z"], 1, 2)
    }

    fn blob(&self, id: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let mut slot = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        // Taken out, so that a reader which failed midway is not used again.
        let (mut child, mut answers) = slot.take().map_or_else(|| self.start_reader(), Ok)?;
        writeln!(child.stdin.as_mut().context("git takes no input")?, "{id}")?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size =
            size.context("its old content is not in this partial clone; run `git fetch --refetch --no-filter origin`")?;
        let (mut content, mut bytes) = (answers.by_ref().take(size + 1), Vec::new());
        if size > limit {
            io::copy(&mut content, &mut io::sink())?;
        } else {
            content.read_to_end(&mut bytes)?;
            bytes.pop();
        }
        *slot = Some((child, answers));
        Ok((size <= limit).then_some(bytes))
    }

    fn config(&self, key: &str) -> Option<String> {
        self.line(&["config", "--get", key])
    }

    fn branch(&self) -> Option<String> {
        self.line(&["symbolic-ref", "--quiet", "--short", "HEAD"])
    }

    fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).as_deref() == Some("true")
    }

    fn holds_old_content(&self) -> bool {
        false
    }

    fn first_parents(&self, tip: &str, base: Option<&str>) -> Result<Vec<log::Commit>> {
        let range = base.map_or(tip.to_owned(), |base| format!("{base}..{tip}"));
        log::listed(&self.top, &["--first-parent", &range], "first-parent")
    }

    fn newest_tag(&self) -> Option<String> {
        self.line(&["describe", "--tags", "--abbrev=0"])
    }

    fn log(&self, tip: &str, limit: usize, follower: &mut dyn Follower) -> Result<usize> {
        log::with_command(&self.top, tip, limit, follower)
    }
}
