//! Gaps: what could not be read or computed, so that a result may be incomplete.
//!
//! Any layer may meet one. A gap holds the facts, and `report::wording` makes the sentence with the remedy.

use super::ReadError;

/// The `kind` of a gap in JSON, which scripts match. The order is alphabetical, and gaps are listed in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[cfg_attr(test, derive(strum::VariantArray, strum::EnumMessage))]
#[strum(serialize_all = "snake_case")]
pub enum GapKind {
    /// Links may lead into a repository or package that is named but absent. They are counted, and not dead, until
    /// `--with` supplies it.
    AbsentRepository,
    /// A symbolic link changed, and what uses it was not traced.
    ChangedLink,
    /// `pharaoh.toml` switches markers off.
    CodelinksOff,
    /// A name is so common that the lines which may mean it are counted and not listed.
    CommonWord,
    /// A link leads to no need.
    DeadLink,
    /// A second need has the same ID, or a later ReqIF export replaces a file.
    DuplicateId,
    /// The configuration is computed.
    DynamicConfiguration,
    /// A JUnit file has no test case.
    EmptyReport,
    /// A service, a test report or a tool makes needs.
    GeneratedNeeds,
    /// Sphinx would ignore the `needextend` too.
    IgnoredExtend,
    /// The `--infer-command` failed, or gave a malformed entry or an unknown ID.
    Inference,
    /// No configuration names the types of needs, or the attributes of a ReqIF export.
    InferredConfiguration,
    /// The configuration is broken.
    InvalidConfiguration,
    /// Sphinx would drop the directive too.
    InvalidDirective,
    /// A manifest or a tool's configuration does not parse.
    InvalidManifest,
    /// A page is too deep or too large.
    Limit,
    /// A file has conflict markers.
    MergeConflict,
    /// An autodoc directive finds no file.
    MissingModule,
    /// `--fail-on regression` has no base results to compare with.
    NoBaseResults,
    /// `check` has no history, or the clone is shallow.
    NoHistory,
    /// A `src-trace` directive finds no file.
    NoSourceFiles,
    /// Sphinx would drop the need too.
    RefusedNeed,
    /// Needs come from a URL.
    RemoteNeeds,
    /// The session file cannot be read or written.
    Session,
    /// A line of a record in `.knockon/` is damaged.
    SignOff,
    /// A submodule is absent, dirty or at another commit.
    Submodule,
    /// A template or Jinja makes the text, which is read as written.
    Template,
    /// A search for references stopped: after 5,000 matches in a file, 200 files or 60 symbols of a path, or 200
    /// changed symbols.
    TraceLimit,
    /// A file defines needs, and no project takes it in.
    UnclaimedPage,
    /// A project's own function, a circle, or a variant without `<<` and `>>` (sphinx-needs 5.1 and older).
    UncomputedValue,
    /// A filter is wrong, or outside the subset of Python that is understood.
    UnevaluatedFilter,
    /// The configuration does not declare the directive.
    UnknownDirective,
    /// A marker names no need.
    UnknownMarker,
    /// The configuration does not declare the option.
    UnknownOption,
    /// The configuration does not declare the type.
    UnknownType,
    /// An entry of `code.links`, or the code that a need refers to, is not found.
    UnmatchedLink,
    /// A failed case belongs to no test in the workspace.
    UnmatchedResult,
    /// A schema or a source file does not parse, so it was not checked for breaking changes.
    UnparsedContract,
    /// A file is missing, binary, malformed, too large, a pointer of Git LFS, or outside the workspace.
    UnreadableFile,
    /// `map` could not read the needs, so its findings name no requirement.
    UnreadableNeeds,
    /// A path of `--with` cannot be read.
    UnreadableRepository,
    /// An import looks local and leads to no single file, so a test may be missing.
    UnresolvedImport,
    /// A changed file is in a language that is not parsed, so tests and breaking changes may be missing.
    UnsupportedLanguage,
}

/// A name, and a place where it stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sighting {
    pub file: std::sync::Arc<str>,
    pub line: u32,
    pub name: String,
}

/// Something that could not be read or computed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    /// The error of a reader that the run survived. Like every error, it names the place, the cause and the remedy.
    Failure(GapKind, String),
    /// The repositories whose needs a project takes in, and how many links may lead into them.
    AbsentRepositories {
        names: Vec<String>,
        links: usize,
    },
    AbsentSubmodules {
        folders: Vec<String>,
    },
    /// A symbolic link, with its target on each side that has it.
    ChangedLink {
        link: String,
        before: Option<String>,
        after: Option<String>,
    },
    CodelinksOff,
    /// So many lines in these files have the subject's name, and nothing says whether they mean it.
    CommonWord {
        subject: String,
        lines: usize,
        files: Vec<String>,
    },
    /// Each link with the ID of the need that holds it.
    DeadLinks(Vec<(String, Sighting)>),
    EmptyReport {
        file: String,
    },
    /// A gap that only the old side of a comparison has.
    InBase(Box<Gap>),
    /// A gap in the needs of a checkout of `--with`. Its paths start there.
    InCheckout(String, Box<Gap>),
    Inference(InferenceFault),
    InvalidManifest {
        file: String,
        cause: String,
    },
    NoBaseResults,
    MovedSubmodule {
        folder: String,
    },
    TraceLimit(TraceLimit),
    /// There is none, or the clone is shallow.
    NoHistory {
        is_shallow: bool,
    },
    /// Files with needs that belong to no project.
    UnclaimedPages {
        files: Vec<String>,
    },
    /// Each ID with its first marker, and how many more it has.
    UnknownMarkers(Vec<(Sighting, usize)>),
    /// Failed cases of a test report that belong to no test in the workspace.
    UnmatchedFailures {
        cases: Vec<String>,
    },
    UnmatchedLink {
        id: String,
        written: String,
    },
    UnparsedContract {
        file: String,
        cause: String,
    },
    /// A checkout of `--with`, and the first gap in reading it.
    UnreadableRepository {
        checkout: String,
        cause: Box<Gap>,
    },
    /// An entry of `with` in knockon.toml that is absent, or that only the user may have read.
    UnjoinedRepository {
        entry: String,
        is_refused: bool,
    },
    /// The imports, and the configuration files that could resolve them.
    UnresolvedImports {
        imports: Vec<Sighting>,
        configuration: Vec<&'static str>,
    },
    UnsupportedLanguage {
        files: Vec<String>,
    },
}

/// What the `--infer-command` did wrong.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InferenceFault {
    /// The error of the process.
    Failed(String),
    Malformed {
        suggestions: usize,
    },
    UnknownIds(Vec<String>),
    NoAnswer,
}

/// The limit at which a search for references stopped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TraceLimit {
    Files { first: String, most_files: usize, most_symbols: usize },
    Symbols { first: String, left_out: usize },
    Matches { file: String, most: usize },
    Users { left_out: usize },
}

impl Gap {
    /// Whether a whole file went unread, so that anything may be hidden in it.
    pub fn hides_a_file(&self) -> bool {
        match self {
            Self::MovedSubmodule { .. } => true,
            Self::ChangedLink { before, .. } => before.is_some(),
            // It is the same on every branch, and no author of one can mend it.
            Self::InCheckout(..) => false,
            _ => matches!(self.kind(), GapKind::UnreadableFile | GapKind::UnparsedContract | GapKind::MergeConflict),
        }
    }

    /// The gap for a file that gave no text.
    pub fn unreadable(error: &ReadError) -> Self {
        Self::Failure(GapKind::UnreadableFile, error.to_string())
    }

    /// The gap for a manifest or a tool's configuration that does not parse.
    pub fn invalid_manifest(file: &str, error: &dyn std::fmt::Display) -> Self {
        let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
        Self::InvalidManifest { file: file.to_owned(), cause }
    }

    /// The reader's error, if that is what this gap is.
    pub fn failure(&self) -> Option<&str> {
        if let Self::Failure(_, error) = self { Some(error) } else { None }
    }

    /// Drops the repeats among `gaps`, which come from several parts meeting the same file, and keeps their order.
    pub fn distinct(mut gaps: Vec<Self>) -> Vec<Self> {
        let mut seen = rustc_hash::FxHashSet::default();
        gaps.retain(|gap| seen.insert(gap.clone()));
        gaps
    }

    /// The kind under which JSON lists it.
    pub fn kind(&self) -> GapKind {
        match self {
            Self::Failure(kind, _) => *kind,
            Self::AbsentRepositories { .. } => GapKind::AbsentRepository,
            Self::UnclaimedPages { .. } => GapKind::UnclaimedPage,
            Self::UnmatchedFailures { .. } => GapKind::UnmatchedResult,
            Self::AbsentSubmodules { .. } => GapKind::Submodule,
            Self::ChangedLink { .. } => GapKind::ChangedLink,
            Self::InBase(gap) | Self::InCheckout(_, gap) => gap.kind(),
            Self::UnjoinedRepository { .. } => GapKind::AbsentRepository,
            Self::CodelinksOff => GapKind::CodelinksOff,
            Self::CommonWord { .. } => GapKind::CommonWord,
            Self::DeadLinks(_) => GapKind::DeadLink,
            Self::EmptyReport { .. } => GapKind::EmptyReport,
            Self::Inference(_) => GapKind::Inference,
            Self::InvalidManifest { .. } => GapKind::InvalidManifest,
            Self::NoHistory { .. } => GapKind::NoHistory,
            Self::NoBaseResults => GapKind::NoBaseResults,
            Self::MovedSubmodule { .. } => GapKind::Submodule,
            Self::TraceLimit(_) => GapKind::TraceLimit,
            Self::UnknownMarkers(_) => GapKind::UnknownMarker,
            Self::UnmatchedLink { .. } => GapKind::UnmatchedLink,
            Self::UnparsedContract { .. } => GapKind::UnparsedContract,
            Self::UnreadableRepository { .. } => GapKind::UnreadableRepository,
            Self::UnresolvedImports { .. } => GapKind::UnresolvedImport,
            Self::UnsupportedLanguage { .. } => GapKind::UnsupportedLanguage,
        }
    }

    /// Puts `gaps` in the order of their kinds, each once.
    pub fn sort(gaps: &mut Vec<Self>) {
        gaps.sort_by(|a, b| (a.kind(), a).cmp(&(b.kind(), b)));
        gaps.dedup();
    }
}
