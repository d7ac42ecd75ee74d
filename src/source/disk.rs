//! The workspace folder on disk, and the guard that keeps reads inside it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use ignore::{DirEntry, WalkBuilder};

use super::{Gap, GapKind, path, text};

const MEBIBYTE: u64 = 1 << 20;
/// The largest page, source file or configuration that is read.
pub(super) const LARGEST_TEXT: u64 = 64 * MEBIBYTE;
/// The largest needs.json or report that is read.
pub(super) const LARGEST_DATA: u64 = 2048 * MEBIBYTE;
/// Folders that never hold the project's own work.
const FOREIGN_FOLDERS: [&str; 5] = [".git", ".hg", ".jj", ".pharaoh", "node_modules"];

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
}

impl Disk {
    pub fn open(root: &Path, allow_outside: bool) -> io::Result<Self> {
        let root = root.canonicalize()?;
        fs::read_dir(&root)?;
        Ok(Self { root, allow_outside })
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

    /// The regular files that no ignore file excludes, sorted.
    pub(super) fn list(&self) -> (Vec<String>, Vec<Gap>) {
        let mut walk = WalkBuilder::new(&self.root);
        // Ignore files of this machine would make the result differ from the next one's.
        walk.hidden(false).parents(false).git_global(false).require_git(false);
        walk.filter_entry(|entry| !is_foreign(entry));
        let (mut files, mut gaps) = (Vec::new(), Vec::new());
        for entry in walk.build() {
            match entry {
                Ok(entry) if is_file(&entry) => match path::from_native(&self.root, entry.path()) {
                    Some(file) => files.push(file),
                    None => gaps.push(
                        self.listing_gap(&format!("{}: the name is not UTF-8; rename it", entry.path().display())),
                    ),
                },
                Err(error) if error.is_io() => gaps.push(self.listing_gap(&format!("{error}; check its permissions"))),
                _ => {}
            }
        }
        files.sort_unstable();
        gaps.sort();
        (files, gaps)
    }

    fn listing_gap(&self, message: &str) -> Gap {
        let root = format!("{}{}", self.root.display(), std::path::MAIN_SEPARATOR);
        Gap::Failure(GapKind::UnreadableFile, message.replace(&root, ""))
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
                    pending.push((child(&shown), child(&real)));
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
}

fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
}

fn is_foreign(entry: &DirEntry) -> bool {
    entry.depth() > 0 && FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name)
}

fn read_file(file: &Path, label: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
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
    let bytes = if label == "-" {
        read_stream(&mut io::stdin().lock())?
    } else if file.is_file() || file.is_dir() {
        read_file(file, &label, LARGEST_DATA)?
    } else {
        // A pipe, as the shell's `<(...)` makes one.
        read_stream(&mut fs::File::open(file).map_err(|error| ReadError::from_io(&label, &error))?)?
    };
    text::decode(bytes).ok_or_else(|| ReadError::new(&label, ReadFailure::Binary))
}
