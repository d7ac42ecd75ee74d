//! The reviewer's brief: breaking changes, signals, risk level and checklist.

mod additive;

mod checklist;
mod edit;
pub mod files;
mod places;
mod risk;

use chrono::NaiveDate;
pub use edit::{Edit, Effect};
pub use files::{ChangedFile, Kind};
pub use places::{Place, Places, is_prose};

use super::breaking::across::Consumer;
use super::breaking::{Change, across};
use super::dependents::Couplings;
use super::risk::Risk;
use super::signals;
use super::signals::Signal;
use crate::code::contracts::uses::Uses;
use crate::code::imports::ImportGraph;
use crate::code::incidents::Mention;
use crate::code::osv::Advisory;
use crate::source::{Evidence, Gap};

/// The default is the brief of no files.
#[derive(Default)]
pub struct Brief {
    pub files: Vec<ChangedFile>,
    /// The domains whose behaviour or surface changed, sorted.
    pub domains: Vec<String>,
    /// What changed in routes, flags, schemas and public code, breaking or not.
    pub changes: Vec<Change>,
    pub signals: Vec<Signal>,
    /// The users in other repositories.
    pub consumers: Vec<Consumer>,
    /// Repositories in the order to deploy them, each with the reason.
    pub deploy_order: Vec<(String, &'static str)>,
    pub risk: Risk,
    pub checklist: Vec<String>,
    pub rollback: Vec<String>,
    /// Empty unless it was asked for.
    pub front_matter: Vec<(&'static str, String)>,
    pub gaps: Vec<Gap>,
}

/// What was read for a brief.
pub struct Inputs<'a> {
    pub edits: &'a [Edit],
    pub places: &'a Places<'a>,
    pub old_files: &'a [String],
    /// Most changes need no old graph, so it is read when first asked for.
    pub old_imports: &'a dyn Fn() -> &'a ImportGraph,
    pub new_imports: &'a ImportGraph,
    /// Of [`words`], after the change.
    pub uses: &'a Uses,
    pub couplings: &'a Couplings,
    /// The IDs of the safety-relevant requirements at stake.
    pub safety_relevant: &'a [String],
    pub incidents: &'a [Mention],
    pub advisories: &'a [Advisory],
    pub today: NaiveDate,
}

impl Inputs<'_> {
    pub fn edit(&self, file: &str) -> Option<&Edit> {
        self.edits.binary_search_by(|edit| edit.path().cmp(file)).ok().map(|position| &self.edits[position])
    }
}

/// The words whose uses the rules ask for.
pub fn words<'a>(edits: &'a [Edit], changes: &'a [Change]) -> impl Iterator<Item = &'a str> {
    let breaking = changes.iter().filter(|change| change.breach.is_some());
    breaking.flat_map(|change| [&change.word, change.top()]).chain(signals::words(edits))
}

impl Brief {
    pub fn of(inputs: &Inputs, mut changes: Vec<Change>, consumers: Vec<Consumer>) -> Self {
        crate::impact::breaking::settle(&mut changes, inputs);
        let mut brief = Self { changes, deploy_order: across::deploy_order(&consumers), consumers, ..Self::default() };
        brief.signals = signals::find(inputs);
        brief.files = inputs.edits.iter().map(|edit| ChangedFile::of(edit, inputs, &brief)).collect();
        let touched = brief.files.iter().filter(|file| file.is_product && file.effect != Effect::Cosmetic);
        brief.domains = sorted(touched.map(|file| file.domain.clone()));
        brief.risk = risk::assess(&brief, inputs);
        brief.rollback = checklist::rollback(&brief);
        brief.checklist = checklist::write(&brief, &inputs.couplings.owners, inputs.safety_relevant);
        brief
    }

    /// The brief where only needs were compared.
    pub fn of_needs(safety_relevant: &[String]) -> Self {
        let mut brief = Self::default();
        risk::apply_safety(&mut brief.risk, safety_relevant);
        brief.checklist = checklist::write(&brief, &Default::default(), safety_relevant);
        brief
    }

    pub fn breaking(&self) -> impl Iterator<Item = (&Change, &crate::impact::breaking::Breach)> {
        self.changes.iter().filter_map(|change| Some((change, change.breach.as_ref()?)))
    }

    /// The lines that the breaking changes name as not updated.
    pub fn callers(&self) -> impl Iterator<Item = &Evidence> {
        self.breaking().flat_map(|(change, _)| &change.callers)
    }

    pub fn user_facing(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.verb != crate::impact::breaking::Verb::Reworked)
    }
}

/// Each item once, in order.
pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    std::collections::BTreeSet::from_iter(items).into_iter().collect()
}
