//! The other checkouts and exports that `--with` and knockon.toml add to the workspace.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use globset::GlobSet;

use super::{Analyser, flaws};
use crate::code::SourceFiles;
use crate::needs::read::Reading;
use crate::needs::{NeedSet, read};
use crate::project::settings::Config;
use crate::source;
use crate::source::{Disk, Gap, GapKind, Snapshot, git, path};
use crate::workspace::Workspace;

/// Another checkout, as it is on disk.
pub(super) struct JoinedCheckout {
    /// The way there from the workspace root, which its files are printed with.
    pub folder: String,
    pub snapshot: Arc<Snapshot>,
    /// What its own settings leave out.
    pub excluded: GlobSet,
    /// The workspace does not list its files already, as it does those of a submodule.
    is_apart: bool,
}

/// All that joins the workspace. It is the same for both sides of a comparison, but for the exports that they hold.
#[derive(Default)]
pub(super) struct Joined {
    pub checkouts: Vec<JoinedCheckout>,
    readings: Vec<Reading>,
    /// Exports that are files of the workspace.
    own_exports: Vec<String>,
    /// For what could not be joined.
    gaps: Vec<Gap>,
}

impl Analyser {
    /// Reads what joins `own`. A change does not choose what is read outside the workspace, so in a comparison
    /// the knockon.toml of the `base` has to name that too.
    pub(super) fn join(&self, own: &Snapshot, base: Option<&Snapshot>) -> Joined {
        let (mut joined, mut seen) = (Joined::default(), vec![self.disk.root().to_owned()]);
        for named in &self.joined {
            // A pipe has no real path.
            let real = named.canonicalize().unwrap_or_else(|_| named.clone());
            if !seen.contains(&real)
                && let Err(error) = self.add(&mut joined, own, &real, false)
            {
                let cause = Gap::Failure(
                    GapKind::UnreadableFile,
                    format!("{error:#}").split("; ").next().unwrap_or_default().to_owned(),
                );
                joined
                    .gaps
                    .push(Gap::UnreadableRepository { checkout: named.display().to_string(), cause: cause.into() });
            }
            seen.push(real);
        }
        let in_base = |base: &Snapshot| {
            toml::from_str::<toml::Table>(&base.text("knockon.toml").ok()?)
                .ok()?
                .remove("with")?
                .try_into::<Vec<String>>()
                .ok()
        };
        for entry in &self.config.with {
            let written = PathBuf::from(path::join(&self.disk.root().to_string_lossy(), entry));
            let real = written.canonicalize().unwrap_or(written);
            let is_trusted = self.disk.allows_outside()
                || real.starts_with(self.disk.root()) && !real.iter().any(|name| name == ".git");
            let is_agreed = || base.is_none_or(|base| in_base(base).is_some_and(|entries| entries.contains(entry)));
            let is_refused = !(is_trusted || self.is_beside(&real) && is_agreed());
            if seen.contains(&real) {
                continue;
            }
            // The cause is not told, since it could quote a file that is none of the project's.
            if is_refused || self.add(&mut joined, own, &real, !is_trusted).is_err() {
                joined.gaps.push(Gap::UnjoinedRepository { entry: entry.clone(), is_refused });
            }
            seen.push(real);
        }
        joined
    }

    /// Whether `real` lies below the folder that holds the repository, and in nothing hidden.
    fn is_beside(&self, real: &Path) -> bool {
        let top = git::top_above(self.disk.root()).unwrap_or(self.disk.root());
        let rest =
            top.parent().filter(|above| above.parent().is_some()).and_then(|above| path::from_native(above, real));
        rest.is_some_and(|rest| rest.split('/').all(|name| !name.is_empty() && !name.starts_with('.')))
    }

    /// With `must_have_needs`, a folder that has none is not taken for its code.
    fn add(&self, joined: &mut Joined, own: &Snapshot, real: &Path, must_have_needs: bool) -> Result<()> {
        let folder = if real.is_absolute() && real.exists() {
            path::between(self.disk.root(), real)
        } else {
            real.display().to_string()
        };
        if !real.is_dir() {
            if own.contains(&folder) {
                joined.own_exports.push(folder);
            } else {
                anyhow::ensure!(!must_have_needs || real.is_file(), "{folder}: is no file");
                joined.readings.push(Reading::of_export(
                    &folder,
                    source::read_named_bytes(real)?,
                    own,
                    &self.config.projects,
                )?);
            }
            return Ok(());
        }
        let disk = Disk::open(real, self.disk.allows_outside())?;
        let mut config = Config::read(&disk)?;
        // A checkout may hold the workspace, which is then not read twice.
        if let Some(inner) = path::from_native(real, self.disk.root()) {
            config.code.exclude.push(format!("/{inner}"));
            config.projects.exclude.push(inner);
        }
        let (snapshot, is_apart) = (Arc::new(Snapshot::working_tree(disk)), own.files_under(&folder).is_empty());
        anyhow::ensure!(!snapshot.files().is_empty(), "it has no files");
        if is_apart {
            let mut needs = read::with(read::READERS, &snapshot, &config.projects)?;
            anyhow::ensure!(
                !must_have_needs || !needs.projects.is_empty() || real.join(".git").exists(),
                "it has no needs"
            );
            flaws::add_to_needs(&mut needs, &snapshot, &config)?;
            joined.readings.push(Reading::of(needs).moved_to(&folder));
        }
        joined.checkouts.push(JoinedCheckout { folder, snapshot, excluded: config.code.excluded()?, is_apart });
        Ok(())
    }
}

impl Joined {
    /// The needs of each side, with those that join them.
    pub fn needs<const N: usize>(&self, analyser: &Analyser, sides: [(NeedSet, &Snapshot); N]) -> [NeedSet; N] {
        let mut sets = if self.readings.is_empty() && self.own_exports.is_empty() {
            sides.map(|(set, _)| set)
        } else {
            read::joined(sides.map(|(set, snapshot)| {
                // A workspace with no needs of its own falls back on such an export, and a delivery is found anyway.
                let is_new = |file: &&String| {
                    snapshot.contains(file)
                        && !set
                            .needs
                            .iter()
                            .any(|need| need.last_line.is_some() && path::is_within(file, &need.place.file))
                        && !set.projects.iter().any(|project| project.data_source.ends_with(&format!("({file})")))
                };
                let read = |file: &String| {
                    Reading::of_export(file, snapshot.large_bytes(file)?, snapshot, &analyser.config.projects)
                };
                let exports = self.own_exports.iter().filter(is_new).map(|file| {
                    read(file).unwrap_or_else(|error| {
                        Reading::failed(Gap::Failure(GapKind::UnreadableFile, format!("{error:#}")))
                    })
                });
                let others = self.readings.iter().cloned().chain(exports).collect();
                (set, others)
            }))
        };
        sets.iter_mut().for_each(NeedSet::note_absent_repositories);
        for set in sets.iter_mut().filter(|_| !self.gaps.is_empty()) {
            // Any link may lead into what is absent, so none can be called dead.
            set.projects.iter_mut().for_each(|project| project.unread_prefixes.push(String::new()));
            set.gaps.extend_from_slice(&self.gaps);
        }
        sets
    }

    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// `own`, with the files of the other checkouts.
    pub fn workspace(&self, analyser: &Analyser, own: Arc<Workspace>) -> Result<Arc<Workspace>> {
        let apart: Vec<&JoinedCheckout> = self.checkouts.iter().filter(|checkout| checkout.is_apart).collect();
        if apart.is_empty() {
            return Ok(own);
        }
        let others = apart.iter().map(|checkout| (checkout.folder.clone(), checkout.snapshot.clone())).collect();
        let snapshot = Snapshot::joined(own.snapshot().clone(), others, |at, file| !apart[at].excluded.is_match(file));
        Ok(Arc::new(Workspace::new(SourceFiles::new(snapshot), analyser.config.code.excluded()?)))
    }
}
