//! Things in a change that a reviewer should check. None of them is a verdict.

mod checks;
mod dependencies;
mod design;
mod performance;
mod security;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::breaking;
use super::changed::{Inputs, ReviewedFile};
use crate::code::contracts;
use crate::code::diff::{DiffSide, Effect};
use crate::source::search::has_word;
use crate::source::{Evidence, FileChangeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Security,
    Performance,
    Deployment,
    Dependency,
    Design,
}

impl Area {
    pub fn label(self) -> &'static str {
        match self {
            Self::Security => "Security",
            Self::Performance => "Performance",
            Self::Deployment => "Deployment",
            Self::Dependency => "Dependency",
            Self::Design => "Design",
        }
    }
}

/// What to check about the subject of a [`Signal`]. The name of the variant is the ID of its rule.
#[derive(Clone, Debug, PartialEq, Eq, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(SignalRule),
    derive(Hash, strum::IntoStaticStr, strum::VariantArray, strum::EnumMessage),
    strum(serialize_all = "snake_case")
)]
pub enum Concern {
    /// MD5, SHA-1, DES, RC4, ECB, or TLS before 1.2.
    WeakCryptography,
    /// `verify=False`, `InsecureSkipVerify: true`, `rejectUnauthorized: false`.
    TlsCheckDisabled,
    /// Any origin is allowed, or one more.
    ///
    /// It allows any origin, or else the subject.
    CorsWidened { allows_any: bool },
    /// SQL is formatted or concatenated with a value.
    SqlFromStrings,
    /// A value named as a password, key or token goes to a log.
    SecretLogged,
    /// A function or route that stays lost `@login_required`, `@PreAuthorize`, `requireAuth`, a 401 or 403, or the
    /// like.
    AuthCheckRemoved { function: String },
    /// A function lost `validate…()`, `@Valid`, `raise ValueError`, or the like. Not in the comment.
    ValidationRemoved { function: String },
    /// A database call in a loop.
    QueryInLoop { callee: String },
    /// An HTTP call in a loop.
    RequestInLoop { callee: String },
    /// A new name in `is_feature_enabled("…")` or the like.
    FeatureFlagAdded,
    /// A variable that the repository did not name before.
    EnvironmentVariableAdded,
    /// A new migration.
    MigrationAdded,
    /// A migration that may already have run was changed.
    MigrationEdited,
    /// An added or bumped package, in a manifest or a lock file, that an `--osv` report lists.
    DependencyVulnerable { version: String, advisories: Vec<String> },
    /// A new version, except of a development tool that no product code imports. Not in the comment.
    DependencyBumped { from: String, to: String },
    /// In `Cargo.toml`, `package.json`, `pyproject.toml`, `requirements*.txt`, `go.mod`, `pom.xml` or `build.gradle`;
    /// with its importers.
    DependencyAdded { version: String },
    /// A new import closes a cycle. Not in the comment.
    ImportCycle { files: Vec<String> },
    /// The first import from one existing domain to another. Not in the comment.
    DomainDependency { from: String, to: String },
}

impl Concern {
    /// Its rule.
    pub fn rule(&self) -> SignalRule {
        self.into()
    }

    /// The version that a dependency has now; empty for any other concern.
    pub fn version(&self) -> &str {
        match self {
            Self::DependencyVulnerable { version, .. }
            | Self::DependencyAdded { version }
            | Self::DependencyBumped { to: version, .. } => version,
            _ => "",
        }
    }
}

/// One thing to check.
#[derive(Clone, Debug)]
pub struct Signal {
    pub area: Area,
    pub concern: Concern,
    pub file: String,
    pub line: u32,
    /// The function, variable or package that it is about; it does not change when lines shift.
    pub subject: String,

    /// The line itself; for a dependency, its importers.
    pub evidence: Vec<Evidence>,
}

impl Signal {
    /// Whether its rule is right often enough for a comment. `docs/accuracy.md` has the measure.
    pub fn is_reliable(&self) -> bool {
        use SignalRule::*;
        !matches!(self.concern.rule(), DomainDependency | ImportCycle | ValidationRemoved | DependencyBumped)
    }

    /// A new dependency is news, but the author knows it and the diff shows it.
    pub fn calls_for_action(&self) -> bool {
        self.is_reliable() && self.concern.rule() != SignalRule::DependencyAdded
    }
}

/// What a rule sees on one side of a file.
#[derive(Clone)]
struct Hit {
    concern: Concern,
    /// Equal on both sides if it is the same thing.
    subject: String,
    line: u32,
}

/// All signals, by area and place.
pub fn find(inputs: &Inputs) -> Vec<Signal> {
    let edits: Vec<&ReviewedFile> =
        inputs.edits.iter().filter(|edit| edit.place.is_product && edit.effect != Effect::Cosmetic).collect();
    let mut signals = new_hits(&edits, Area::Security, |_, version| security::weaknesses(version));
    signals.extend(checks::removed(&edits));
    signals.extend(new_hits(&edits, Area::Performance, performance::costs));
    signals.extend(new_hits(&edits, Area::Deployment, |_, version| settings(version)));
    signals.extend(edits.iter().filter_map(|edit| migration(edit)));
    signals.extend(dependencies::find(inputs));
    signals.extend(design::find(&edits, inputs));
    // Once is enough to say that a variable is new, and not at all if the code read it before.
    let is_setting =
        |signal: &Signal| matches!(signal.concern, Concern::EnvironmentVariableAdded | Concern::FeatureFlagAdded);
    let names: Vec<&str> =
        signals.iter().filter(|signal| is_setting(signal)).map(|signal| signal.subject.as_str()).collect();
    let mut known = known_before(&names, inputs);
    signals.retain(|signal| !is_setting(signal) || known.insert(signal.subject.clone()));
    signals.sort_by(|a, b| (a.area, &a.file, a.line).cmp(&(b.area, &b.file, b.line)));
    signals.dedup_by(|a, b| {
        let is_per_line = a.area == Area::Security && a.concern != Concern::CorsWidened { allows_any: false };
        (&a.concern, &a.file) == (&b.concern, &b.file)
            && if is_per_line { a.line == b.line } else { a.subject == b.subject }
    });
    signals
}

/// The hits on lines that the branch wrote, less as many as it took away: moved or reworded code is nothing new.
fn new_hits(
    edits: &[&ReviewedFile],
    area: Area,
    rule: impl Fn(&ReviewedFile, &DiffSide) -> Vec<Hit> + Sync,
) -> Vec<Signal> {
    let mut balance: FxHashMap<(SignalRule, String), i32> = FxHashMap::default();
    let mut candidates = Vec::new();
    let hits: Vec<_> = edits.par_iter().map(|edit| edit.sides().map(|side| rule(edit, side))).collect();
    for (edit, [old, new]) in edits.iter().zip(hits) {
        old.into_iter().for_each(|hit| *balance.entry((hit.concern.rule(), hit.subject)).or_default() -= 1);
        for hit in new {
            *balance.entry((hit.concern.rule(), hit.subject.clone())).or_default() += 1;
            candidates.push((edit, hit));
        }
    }
    candidates.sort_by_key(|(edit, hit)| !edit.wrote(hit.line));
    let is_surplus = |(_, hit): &(&&ReviewedFile, Hit)| {
        let surplus = balance.entry((hit.concern.rule(), hit.subject.clone())).or_default();
        *surplus -= 1;
        *surplus >= 0
    };
    candidates.into_iter().filter(is_surplus).map(|(edit, hit)| hit.signal(area, edit.path(), &edit.new)).collect()
}

impl Hit {
    fn signal(self, area: Area, file: &str, version: &DiffSide) -> Signal {
        let Self { concern, subject, line } = self;
        Signal { area, concern, file: file.to_owned(), line, subject, evidence: vec![version.quote(line)] }
    }
}

fn settings(version: &DiffSide) -> Vec<Hit> {
    version.elements().iter().filter_map(setting).collect()
}

/// An environment variable or feature flag that a file reads or, as a `.env` file, lists.
fn setting(element: &contracts::ContractElement) -> Option<Hit> {
    let name = &element.name;
    let concern = match element.kind {
        contracts::ElementKind::FeatureFlag => Concern::FeatureFlagAdded,
        contracts::ElementKind::Variable | contracts::ElementKind::Key
            if name.contains(char::is_uppercase) && !name.contains(char::is_lowercase) =>
        {
            Concern::EnvironmentVariableAdded
        }
        _ => return None,
    };
    Some(Hit { concern, subject: name.clone(), line: element.line })
}

/// Those of `names` that the code of the repository had before the change.
fn known_before(names: &[&str], inputs: &Inputs) -> FxHashSet<String> {
    let was_in_edited = |name: &&str| {
        inputs.edits.iter().any(|edit| !edit.is_prose() && !edit.place.is_test && has_word(edit.old.code(), name))
    };
    let (known, others): (Vec<&str>, Vec<&str>) = names.iter().copied().partition(was_in_edited);
    let found = breaking::in_code(&inputs.branch.new, &others);
    let in_unedited = found.iter().filter(|span| inputs.edit(span.path()).is_none()).map(|span| span.text());
    known.into_iter().chain(in_unedited).map(str::to_owned).collect()
}

fn migration(edit: &ReviewedFile) -> Option<Signal> {
    let concern =
        if edit.change.kind == FileChangeKind::Added { Concern::MigrationAdded } else { Concern::MigrationEdited };
    let hit = || Hit { concern, subject: edit.path().to_owned(), line: edit.written().first().copied().unwrap_or(1) };
    edit.new.is_migration().then(|| hit().signal(Area::Deployment, edit.path(), &edit.new))
}
