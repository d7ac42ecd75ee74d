//! Who should review a file: its code owners, else the people who commit to it most.

mod codeowners;

use std::collections::{BTreeMap, BTreeSet};

pub use codeowners::{CodeHost, CodeOwners};

use crate::source::history::{Bounds, History};
use crate::source::{Gap, Snapshot};

const COMMITTERS_PER_FILE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    CodeOwners,
    Commits,
}

impl Basis {
    pub fn label(self) -> &'static str {
        match self {
            Self::CodeOwners => "CODEOWNERS",
            Self::Commits => "frequent committers",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reviewer {
    /// `@user`, `@org/team` or an address from CODEOWNERS; an author's name from the history.
    pub name: String,
    pub basis: Basis,
    /// Sorted.
    pub files: Vec<String>,
}

/// The owners of some files.
#[derive(Clone, Debug, Default)]
pub struct Owners {
    by_file: BTreeMap<String, (Basis, Vec<String>)>,
    pub gaps: Vec<Gap>,
}

impl Owners {
    /// Reads CODEOWNERS from `snapshot` and, only for the files that it leaves out, the recent commits
    /// behind `revision`. For a branch, pass its base as both: a branch does not choose its own reviewers.
    pub fn find<'a>(snapshot: &Snapshot, revision: &str, files: impl IntoIterator<Item = &'a str>) -> Self {
        let mut owners = Self::default();
        let mut files = files.into_iter().peekable();
        let rules = files.peek().and_then(|_| CodeOwners::read(snapshot, &mut owners.gaps));
        let mut unowned = Vec::new();
        for file in files {
            match rules.as_ref().map(|rules| rules.owners(file)).filter(|names| !names.is_empty()) {
                Some(names) => owners.by_file.extend([(file.to_owned(), (Basis::CodeOwners, names))]),
                None => unowned.push(file),
            }
        }
        unowned.sort_unstable();
        unowned.dedup();
        if !unowned.is_empty()
            && let Ok(history) = History::of(snapshot.root(), revision, unowned.iter().copied(), Bounds::RECENT)
        {
            owners.add_committers(&history, unowned);
        }
        owners
    }

    /// Takes the owners of those `files` that CODEOWNERS leaves out from their `history`.
    pub fn add_committers<'a>(&mut self, history: &History, files: impl IntoIterator<Item = &'a str>) {
        for file in files {
            if self.declared(file).is_empty() {
                let committers = history.committers(file).into_iter().take(COMMITTERS_PER_FILE);
                let names = committers.map(|(name, _)| name.to_owned()).collect();
                self.by_file.insert(file.to_owned(), (Basis::Commits, names));
            }
        }
    }

    pub fn among(&self, files: &BTreeSet<&str>) -> Self {
        let mut fewer = self.clone();
        fewer.by_file.retain(|file, _| files.contains(file.as_str()));
        fewer
    }

    /// Empty if nobody is known, or if `file` was not asked for.
    pub fn of(&self, file: &str) -> &[String] {
        self.by_file.get(file).map_or(&[], |(_, names)| names)
    }

    /// Those that CODEOWNERS names.
    pub fn declared(&self, file: &str) -> &[String] {
        self.by_file.get(file).filter(|(basis, _)| *basis == Basis::CodeOwners).map_or(&[], |(_, names)| names)
    }

    /// Everybody, code owners first, then by their number of files.
    pub fn reviewers(&self) -> Vec<Reviewer> {
        let mut files_of: BTreeMap<(Basis, &String), Vec<String>> = BTreeMap::new();
        for (file, (basis, names)) in &self.by_file {
            names.iter().for_each(|name| files_of.entry((*basis, name)).or_default().push(file.clone()));
        }
        let reviewer = |((basis, name), files): ((Basis, &String), _)| Reviewer { name: name.clone(), basis, files };
        let mut reviewers: Vec<Reviewer> = files_of.into_iter().map(reviewer).collect();
        reviewers.sort_by_key(|reviewer| (reviewer.basis, std::cmp::Reverse(reviewer.files.len())));
        reviewers
    }
}
