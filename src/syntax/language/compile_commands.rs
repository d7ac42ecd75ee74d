//! The include paths of a compilation database.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::resolver::FileIndex;
use crate::source::path;

const FILE_NAME: &str = "compile_commands.json";
/// Where builds put it. Git ignores these folders, so they are not listed.
const USUAL_FOLDERS: [&str; 8] =
    ["", "build", "build/debug", "build/Debug", "build/release", "builddir", "out", "cmake-build-debug"];
const FLAGS: [&str; 5] = ["-I", "-isystem", "-iquote", "-idirafter", "/I"];

#[derive(Deserialize)]
struct CompileCommand<'a> {
    #[serde(borrow, default)]
    directory: Cow<'a, str>,
    #[serde(borrow)]
    file: Cow<'a, str>,
    #[serde(borrow, default)]
    command: Cow<'a, str>,
    #[serde(default)]
    arguments: Vec<String>,
}

/// Folders of the workspace, in the order in which the compiler searches them.
#[derive(Default)]
pub struct IncludePaths<'a> {
    by_source: FxHashMap<&'a str, Vec<String>>,
    /// Those of all sources, for the headers.
    all: Vec<String>,
}

impl<'a> IncludePaths<'a> {
    pub fn read(files: &FileIndex<'a>) -> Self {
        let usual =
            USUAL_FOLDERS.iter().map(|folder| path::join(folder, FILE_NAME)).find(|file| files.snapshot.exists(file));
        let listed = files.named(FILE_NAME).iter().copied().filter(|file| usual.as_deref() != Some(file));
        let mut paths = Self::default();
        for database in usual.as_deref().into_iter().chain(listed) {
            files.configuration(database, |text| {
                let commands: Vec<CompileCommand> = serde_json::from_str(text).map_err(|error| error.to_string())?;
                commands.iter().for_each(|command| paths.add(files, path::parent(database), command));
                Ok(())
            });
        }
        let mut seen = FxHashSet::default();
        paths.all.retain(|folder| seen.insert(folder.clone()));
        paths
    }

    pub fn of(&self, file: &str) -> &[String] {
        self.by_source.get(file).unwrap_or(&self.all)
    }

    fn add(&mut self, files: &FileIndex<'a>, beside: &str, command: &CompileCommand) {
        let directory = path::join(beside, &portable(&command.directory));
        let source = path::join(&directory, &portable(&command.file));
        // The database may come from another checkout: the longest end of the path that we have tells its root.
        let mut starts = std::iter::once(0).chain(source.match_indices('/').map(|(at, _)| at + 1));
        let Some((root, file)) = starts.find_map(|at| Some((&source[..at], files.get(&source[at..])?))) else { return };
        let split = shlex::split(&command.command).unwrap_or_default();
        let mut arguments = command.arguments.iter().chain(&split);
        let folders = self.by_source.entry(file).or_default();
        while let Some(argument) = arguments.next() {
            let Some(value) = FLAGS.iter().find_map(|flag| argument.strip_prefix(flag)) else { continue };
            let value = if value.is_empty() { arguments.next().map_or("", String::as_str) } else { value };
            if let Some(folder) = format!("{}/", path::join(&directory, &portable(value))).strip_prefix(root) {
                folders.push(folder.trim_end_matches('/').to_owned());
            }
        }
        self.all.extend_from_slice(folders);
    }
}

/// `C:\a` as `/a`.
fn portable(written: &str) -> String {
    let without_drive = written.get(1..).and_then(|rest| rest.strip_prefix(':'));
    without_drive.unwrap_or(written).replace('\\', "/")
}
