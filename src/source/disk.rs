//! The workspace folder on disk, and the guard that keeps reads inside it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::{listing, path, text};

const MEBIBYTE: u64 = 1 << 20;
/// The largest page, source file or configuration that is read.
pub(super) const LARGEST_TEXT: u64 = 64 * MEBIBYTE;
/// The largest needs.json or report that is read.
pub(super) const LARGEST_DATA: u64 = 2048 * MEBIBYTE;
/// Folders that never hold the project's own work.
pub(super) const FOREIGN_FOLDERS: [&str; 5] = [".git", ".hg", ".jj", ".pharaoh", "node_modules"];

/// Why a file gave no content. Its text names the file, the cause and the remedy.
#[derive(Clone, Debug)]
pub struct ReadError {
    path: String,
    cause: ReadFailure,
}

#[derive(Clone, Debug)]
pub(super) enum ReadFailure {
    Missing,
    Outside,
    Binary,
    LfsPointer,
    NotAFile,
    TooLarge(u64),
    Failed(String),
}

impl ReadError {
    pub(super) fn new(path: &str, cause: ReadFailure) -> Self {
        Self { path: path.to_owned(), cause }
    }

    fn from_io(path: &str, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::new(path, ReadFailure::Missing),
            _ => Self::new(path, ReadFailure::Failed(format!("{error}; check the file and its permissions"))),
        }
    }

    /// The same fault, of the file under another name.
    pub(super) fn named(self, path: &str) -> Self {
        Self::new(path, self.cause)
    }

    /// The fault of `path`, if its `text` only stands in for content that Git LFS keeps.
    pub fn of_pointer(path: &str, text: &str) -> Option<Self> {
        text::lfs_object(text.as_bytes()).map(|_| Self::new(path, ReadFailure::LfsPointer))
    }

    pub(super) fn is_too_large(&self) -> bool {
        matches!(self.cause, ReadFailure::TooLarge(_))
    }

    /// Whether there is no such file.
    pub fn is_missing(&self) -> bool {
        matches!(self.cause, ReadFailure::Missing)
    }

    /// Whether the file holds no text.
    pub fn is_binary(&self) -> bool {
        matches!(self.cause, ReadFailure::Binary)
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path)?;
        match &self.cause {
            ReadFailure::Missing => write!(f, "no such file; check the path"),
            ReadFailure::Outside => {
                write!(f, "lies outside the workspace; widen --root, or pass --allow-outside if you trust it")
            }
            ReadFailure::Binary => write!(f, "holds binary data, not text; save it as UTF-8 or exclude it"),
            ReadFailure::LfsPointer => write!(
                f,
                "is a Git LFS pointer, not the file; run `git lfs pull`, or `git lfs fetch origin COMMIT` for another commit"
            ),
            ReadFailure::NotAFile => write!(f, "is not a regular file; name a file"),
            ReadFailure::TooLarge(limit) => {
                write!(f, "is larger than {} MiB; split it or exclude it", limit / MEBIBYTE)
            }
            ReadFailure::Failed(cause) => write!(f, "cannot be read: {cause}"),
        }
    }
}

impl std::error::Error for ReadError {}

/// The workspace folder.
#[derive(Clone, Debug)]
pub struct Disk {
    root: PathBuf,
    allow_outside: bool,
    /// The files that this run writes its reports to.
    outputs: Vec<String>,
}

impl Disk {
    pub fn open(root: &Path, allow_outside: bool) -> io::Result<Self> {
        let root = root.canonicalize()?;
        fs::read_dir(&root)?;
        Ok(Self { root, allow_outside, outputs: Vec::new() })
    }

    /// Leaves `files`, which a run writes its reports to, out of every snapshot.
    pub fn without_outputs(self, files: &[PathBuf]) -> Self {
        let inside = |file: &PathBuf| {
            let folder = std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?;
            path::from_native(&self.root, &folder.join(file.file_name()?))
        };
        Self { outputs: files.iter().filter_map(inside).collect(), ..self }
    }

    pub(super) fn is_output(&self, file: &str) -> bool {
        self.outputs.iter().any(|output| output == file)
    }

    /// Whether `--allow-outside` lifted the guard.
    pub fn allows_outside(&self) -> bool {
        self.allow_outside
    }

    /// Absolute, with no symbolic link in it.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// How to print a path that the user named: relative to the root if it lies there.
    pub fn label(&self, named: &Path) -> String {
        let inside = named.canonicalize().ok().and_then(|real| path::from_native(&self.root, &real));
        inside.unwrap_or_else(|| named.to_string_lossy().replace('\\', "/"))
    }

    /// One file of the working tree, without the cost of listing the others.
    pub fn text(&self, path: &str) -> Result<String, ReadError> {
        text::decode(self.read(&self.real_path(path)?, LARGEST_TEXT)?)
            .ok_or_else(|| ReadError::new(path, ReadFailure::Binary))
    }

    // @implements SPEC_INSIDE
    /// Where `path` leads once links are followed: a workspace path, or an absolute one if that is allowed.
    pub(super) fn real_path(&self, path: &str) -> Result<String, ReadError> {
        let outside = || ReadError::new(path, ReadFailure::Outside);
        // Refused unseen, so that a report does not even tell whether the file exists.
        if !self.allow_outside && (path == ".." || path.starts_with("../")) {
            return Err(outside());
        }
        if !self.allow_outside && !self.root.join(path).starts_with(&self.root) {
            return Err(outside());
        }
        let real = self.root.join(path).canonicalize().map_err(|error| ReadError::from_io(path, &error))?;
        match path::from_native(&self.root, &real) {
            // Git keeps credentials there, and no page has a reason to include them.
            Some(inside) if inside.split('/').any(|part| part == ".git") => Err(outside()),
            Some(inside) => Ok(inside),
            None if self.allow_outside => Ok(real.to_string_lossy().into_owned()),
            None => Err(outside()),
        }
    }

    /// Reads a path that is known to be free of links.
    pub(super) fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        read_file(&self.root.join(path), path, limit)
    }

    /// Every file below `folder`, ignored and linked ones too. A link that may not be followed
    /// is listed as a file, so that reading it reports why.
    pub(super) fn list_all(&self, folder: &str, skip: &dyn Fn(&str, bool) -> bool) -> Vec<String> {
        let mut files = Vec::new();
        let Ok(real) = self.real_path(folder) else { return files };
        let mut followed = vec![real.clone()];
        let mut pending = vec![(folder.to_owned(), real)];
        while let Some((shown, real)) = pending.pop() {
            let mut entries: Vec<_> = fs::read_dir(self.root.join(&real)).into_iter().flatten().flatten().collect();
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            for entry in entries {
                let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
                let child = |folder: &str| if folder.is_empty() { name.clone() } else { format!("{folder}/{name}") };
                if FOREIGN_FOLDERS.contains(&name.as_str()) || skip(&child(&shown), kind.is_symlink() || shown != real)
                {
                    continue;
                } else if kind.is_dir() {
                    if !self.is_other_checkout(&child(&real), folder) {
                        pending.push((child(&shown), child(&real)));
                    }
                } else if kind.is_symlink() && entry.path().is_dir() {
                    // Each target once, and never one above us: that would be a loop.
                    match self.real_path(&child(&real)) {
                        Ok(target) if followed.contains(&target) || path::below(&target, &child(&real)).is_some() => {}
                        Ok(target) => {
                            followed.push(target.clone());
                            pending.push((child(&shown), target));
                        }
                        Err(_) => files.push(child(&shown)),
                    }
                } else {
                    files.push(child(&shown));
                }
            }
        }
        files
    }

    /// Whether `inner` is a worktree, or a clone with a project of its own where this workspace has `folder`. Any other
    /// clone among the pages is there to be built with them.
    fn is_other_checkout(&self, inner: &str, folder: &str) -> bool {
        let has = |file: &str| self.root.join(inner).join(file).exists();
        has(".git")
            && (listing::is_worktree(self, inner)
                || ["conf.py", "ubproject.toml"].iter().any(|name| has(&path::join(folder, name))))
    }
}

pub(super) fn read_file(file: &Path, label: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
    let failed = |error| ReadError::from_io(label, &error);
    // Checked before opening, because opening a named pipe blocks.
    let metadata = fs::metadata(file).map_err(failed)?;
    if !metadata.is_file() {
        return Err(ReadError::new(label, ReadFailure::NotAFile));
    }
    if metadata.len() > limit {
        return Err(ReadError::new(label, ReadFailure::TooLarge(limit)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    fs::File::open(file).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

/// The text of a file that the user named on the command line, wherever it is; `-` is standard input.
pub fn read_named_file(file: &Path) -> Result<String, ReadError> {
    named_text(&file.to_string_lossy(), read_named_bytes(file)?)
}

/// The text of the file that the user calls `label`.
pub fn named_text(label: &str, bytes: Vec<u8>) -> Result<String, ReadError> {
    let text = text::decode(bytes).ok_or_else(|| ReadError::new(label, ReadFailure::Binary))?;
    ReadError::of_pointer(label, &text).map_or(Ok(text), Err)
}

/// The same file as it is stored.
pub fn read_named_bytes(file: &Path) -> Result<Vec<u8>, ReadError> {
    let label = file.to_string_lossy();
    let read_stream = |stream: &mut dyn Read| {
        let mut bytes = Vec::new();
        stream.take(LARGEST_DATA + 1).read_to_end(&mut bytes).map_err(|error| ReadError::from_io(&label, &error))?;
        if bytes.len() as u64 > LARGEST_DATA {
            Err(ReadError::new(&label, ReadFailure::TooLarge(LARGEST_DATA)))
        } else {
            Ok(bytes)
        }
    };
    if label == "-" {
        read_stream(&mut io::stdin().lock())
    } else if file.is_file() || file.is_dir() {
        read_file(file, &label, LARGEST_DATA)
    } else {
        // A pipe, as the shell's `<(...)` makes one.
        read_stream(&mut fs::File::open(file).map_err(|error| ReadError::from_io(&label, &error))?)
    }
}
