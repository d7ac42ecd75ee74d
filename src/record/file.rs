//! Changes a record safely: under a lock, by an atomic replace, and never through a symbolic link.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Result, anyhow, bail};

/// A record is changed in milliseconds; a lock that is held this long is stuck.
const PATIENCE: Duration = Duration::from_secs(30);

/// A record that no other run changes while this value lives.
pub struct Locked {
    name: &'static str,
    path: PathBuf,
    _lock: File,
}

impl Locked {
    /// `name` is a file in a folder directly below `root`.
    pub fn open(root: &Path, name: &'static str) -> Result<Self> {
        let path = root.join(name);
        let folder = path.parent().unwrap_or(root);
        if folder.is_symlink() || path.is_symlink() {
            bail!(
                "{name}: it or its folder is a symbolic link, and no record is written through one; replace the link with the real thing"
            );
        }
        let lock = fs::create_dir_all(folder).and_then(|()| lock(folder)).map_err(|error| unwritable(name, &error))?;
        Ok(Self { name, path, _lock: lock })
    }

    /// `None` if there is no record yet.
    pub fn read(&self) -> Result<Option<Vec<u8>>> {
        match fs::metadata(&self.path) {
            Ok(file) if !file.is_file() => bail!("{}: is not a regular file; move it away", self.name),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            _ => fs::read(&self.path).map(Some).map_err(|error| unwritable(self.name, &error)),
        }
    }

    // @implements SPEC_ATOMIC
    pub fn replace(&self, content: &[u8]) -> Result<()> {
        // One name will do under the lock, and a killed run then leaves one stray file at most.
        let draft = self.path.with_added_extension("tmp");
        let write = || {
            let _ = fs::remove_file(&draft);
            let mut file = File::create_new(&draft)?;
            if let Ok(old) = fs::metadata(&self.path) {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(content)?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        write().map_err(|error| {
            let _ = fs::remove_file(&draft);
            unwritable(self.name, &error)
        })
    }

    /// Moves the record to a name that is free, and returns that name.
    pub fn set_aside(&self) -> Result<String> {
        let suffixes =
            (1..).map(|number| if number == 1 { "malformed".to_owned() } else { format!("malformed-{number}") });
        let suffix = suffixes
            .into_iter()
            .find(|suffix| self.path.with_added_extension(suffix).symlink_metadata().is_err())
            .unwrap_or_default();
        fs::rename(&self.path, self.path.with_added_extension(&suffix))
            .map_err(|error| unwritable(self.name, &error))?;
        Ok(format!("{}.{suffix}", self.name))
    }

    /// Adds `line` to the `.gitattributes` beside the record, unless that has it or is a link.
    pub fn add_attribute(&self, line: &str) -> Result<()> {
        let file = self.path.with_file_name(".gitattributes");
        if file.is_symlink() {
            return Ok(());
        }
        let old = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
        if old.lines().any(|known| known.trim() == line) {
            return Ok(());
        }
        let start = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
        let opened = File::options().create(true).append(true).open(file);
        opened.and_then(|mut file| writeln!(file, "{start}{line}")).map_err(|error| unwritable(self.name, &error))
    }
}

fn unwritable(name: &str, error: &io::Error) -> anyhow::Error {
    anyhow!("{name}: cannot be written ({error}); check the permissions and free space of its folder")
}

/// The record itself is replaced, so the lock is on its folder; Windows needs a file for that.
fn lock(folder: &Path) -> io::Result<File> {
    let handle = if cfg!(unix) {
        File::open(folder)?
    } else {
        File::options().create(true).append(true).read(true).open(folder.join("lock"))?
    };
    let start = Instant::now();
    loop {
        match handle.try_lock() {
            Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(5)),
            Err(TryLockError::WouldBlock) => return Err(io::Error::other("another process keeps it locked")),
            // Some network file systems have no locks; the replace is atomic there all the same.
            Ok(()) | Err(TryLockError::Error(_)) => return Ok(handle),
        }
    }
}
