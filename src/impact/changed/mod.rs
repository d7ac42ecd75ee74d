//! The changed files as a reviewer sees them, which breaking changes, signals and the brief all start from.
//!
//! Tests, documentation, examples, build files, the settings of tools, vendored code, and a file in which only the
//! number of the release changed are not product code: no rule but those for dependencies looks at them. A file that
//! product code imports is product code, whatever its folder is called.

mod places;

use std::sync::Arc;

use chrono::NaiveDate;
pub use places::{Placement, Placements};

use super::dependents::Couplings;
use crate::code::contracts::ContractFormat;
use crate::code::diff::{Effect, FileDiff};
use crate::code::imports::ImportGraph;
use crate::code::incidents::IncidentMention;
use crate::code::osv::Advisory;
use crate::project::manifests;
use crate::source::search::{Pattern, compile};
use crate::source::{FileChangeKind, Gap};
use crate::workspace::Branch;

/// A changed file with its place in the product.
pub struct ReviewedFile {
    diff: Arc<FileDiff>,
    pub place: Placement,
    /// What the edit means for the product, so never one of the effects on tests.
    pub effect: Effect,
}

impl std::ops::Deref for ReviewedFile {
    type Target = FileDiff;

    fn deref(&self) -> &FileDiff {
        &self.diff
    }
}

impl ReviewedFile {
    /// `place` is what the path says; the content may correct it.
    pub fn new(diff: Arc<FileDiff>, place: Placement) -> Self {
        let mut file = Self { diff, place, effect: Effect::Cosmetic };
        if file.is_prose() {
            return file;
        }
        file.effect = match file.effect() {
            Effect::Cosmetic => Effect::Cosmetic,
            _ if file.place.is_test && file.change.kind == FileChangeKind::Added => Effect::Additive,
            _ if file.place.is_test => Effect::Behaviour,
            Effect::TestsOnly | Effect::TestSupport => Effect::Cosmetic,
            effect => effect,
        };
        // Only its content tells a schema from the settings of a tool.
        file.place.is_product |= file.is_schema() && !file.path().starts_with('.') && !file.new.role().is_aside();
        file.place.is_product = file.place.is_product && !file.only_names_release();
        file
    }

    /// Whether it is documentation, which no rule needs to read.
    pub fn is_prose(&self) -> bool {
        self.new.role().is_prose() && !self.place.is_contract
    }

    /// Whether either side describes an API or a data format.
    pub fn is_schema(&self) -> bool {
        let mut formats = self.sides().into_iter().filter_map(|side| Some(side.contract()?.format));
        !self.place.is_test
            && !self.is_prose()
            && self.new.language().is_none()
            && formats.any(|format| {
                matches!(format, ContractFormat::OpenApi | ContractFormat::JsonSchema | ContractFormat::Protobuf)
            })
    }

    /// Whether the branch edited the tests that stand among its code.
    pub fn edits_inline_tests(&self) -> bool {
        !self.place.is_test && !self.old.inline_test_tokens().eq(self.new.inline_test_tokens())
    }

    /// What could not be read in it, if that may hide a breaking change. A new file or a template hides none.
    pub fn gap(&self) -> Option<Gap> {
        let is_manifest =
            manifests::is_manifest(self.path()) && !self.place.is_test && !self.old.dependencies().is_empty();
        if !self.place.is_product && !is_manifest
            || self.change.kind == FileChangeKind::Added
            || self.new.text().contains("{{")
        {
            return None;
        }
        self.unreadable().or_else(|| {
            let (side, cause) =
                [&self.new, &self.old].into_iter().find_map(|side| Some((side, side.parse_error()?)))?;
            Some(Gap::UnparsedContract { file: side.path().to_owned(), cause: cause.to_owned() })
        })
    }

    /// Whether all that the branch wrote is the number of a release.
    fn only_names_release(&self) -> bool {
        static RELEASE: Pattern = Pattern::new(|| {
            compile(r#"(?i)(\b__version__\b[^=\n]*= *["'])[^"'\n]*|(\bversion\b[^=\n]*= *["'])v?\d+\.\d+\.\d+[\w.+-]*"#)
        });
        matches!(self.written(), [line] if self.new.line(*line).to_lowercase().contains("version"))
            && RELEASE.replace_all(self.old.code(), "$1$2") == RELEASE.replace_all(self.new.code(), "$1$2")
    }
}

/// The IDs of the needs that bear on the risk.
pub struct NeedStakes {
    /// Their meaning changed.
    pub changed: Vec<String>,
    /// They are safety-relevant, and changed or are at stake.
    pub safety_relevant: Vec<String>,
    /// Their safety level was lowered.
    pub lowered: Vec<String>,
}

/// What was read for a brief.
pub struct Inputs<'a> {
    pub branch: &'a Branch,
    /// Sorted by path.
    pub edits: &'a [ReviewedFile],
    pub places: &'a Placements<'a>,
    /// The graph of the new side; empty if only documentation changed.
    pub new_imports: &'a ImportGraph,
    pub couplings: &'a Couplings,
    pub needs: &'a NeedStakes,
    /// The number of domains from which a change is of high risk, if the settings name one.
    pub high_from_domains: Option<usize>,
    /// Whether somebody has dismissed the finding with this fingerprint.
    pub is_dismissed: &'a (dyn Fn(&str) -> bool + Sync),
    pub incidents: &'a [IncidentMention],
    pub advisories: &'a [Advisory],
    pub today: NaiveDate,
}

impl Inputs<'_> {
    /// The change to `file`, if the branch changed it.
    pub fn edit(&self, file: &str) -> Option<&ReviewedFile> {
        Some(&self.edits[self.edits.binary_search_by(|edit| edit.path().cmp(file)).ok()?])
    }
}
