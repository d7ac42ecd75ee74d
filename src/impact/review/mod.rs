//! The reviewer's brief: breaking changes, signals, risk level and checklist.

mod checklist;
mod files;
mod risk;

pub use checklist::{Duty, Task};
pub use files::{ChangedFile, RiskyKind};

use super::breaking::across::Consumer;
use super::breaking::{ApiChange, across};
use super::changed::{Inputs, NeedStakes};
use super::risk::Risk;
use super::signals;
use super::signals::Signal;
use crate::code::diff::Effect;
use crate::source::text::sorted;
use crate::source::{Evidence, Gap};

/// The default is the brief of no files.
#[derive(Default)]
pub struct Brief {
    pub files: Vec<ChangedFile>,
    /// For each of those, how many consumers of the second level and how many tests are worth listing.
    pub most_listed: usize,
    /// The domains whose behaviour or surface changed, sorted.
    pub domains: Vec<String>,
    /// What changed in routes, flags, schemas and public code, breaking or not.
    pub changes: Vec<ApiChange>,
    pub signals: Vec<Signal>,
    /// The fingerprints of the breaking changes and signals that were left out, because somebody dismissed them.
    pub dismissed: Vec<String>,
    /// The users in other repositories.
    pub consumers: Vec<Consumer>,
    /// Repositories in the order to deploy them.
    pub deploy_order: Vec<(String, across::Turn)>,
    pub risk: Risk,
    pub checklist: Vec<Task>,
    pub rollback: Vec<Task>,
    /// Empty unless it was asked for.
    pub front_matter: Vec<(&'static str, String)>,
    pub gaps: Vec<Gap>,
}

impl Brief {
    /// `changes` are the candidates that `breaking::find` gave.
    pub fn of(inputs: &Inputs, mut changes: Vec<ApiChange>, consumers: Vec<Consumer>) -> Self {
        crate::impact::breaking::settle(&mut changes, inputs);
        let mut brief = Self { changes, deploy_order: across::deploy_order(&consumers), consumers, ..Self::default() };
        brief.signals = signals::find(inputs);
        let dismissed = brief
            .changes
            .extract_if(.., |change| change.rule().is_some() && (inputs.is_dismissed)(&change.fingerprint()));
        brief.dismissed = dismissed.map(|change| change.fingerprint()).collect();
        let dismissed = brief.signals.extract_if(.., |signal| (inputs.is_dismissed)(&signal.fingerprint()));
        brief.dismissed.extend(dismissed.map(|signal| signal.fingerprint()));
        brief.files = inputs.edits.iter().map(|edit| ChangedFile::of(edit, inputs, &brief)).collect();
        let touched = brief.files.iter().filter(|file| file.is_product && file.effect != Effect::Cosmetic);
        brief.domains = sorted(touched.map(|file| file.domain.clone()));
        brief.risk = risk::assess(&brief, inputs);
        brief.rollback = checklist::rollback(&brief);
        brief.checklist = checklist::write(&brief, &inputs.couplings.owners, &inputs.needs.safety_relevant);
        brief
    }

    /// The brief where only needs were compared.
    pub fn of_needs(needs: &NeedStakes) -> Self {
        let mut brief = Self::default();
        risk::apply_needs(&mut brief.risk, needs);
        brief.checklist = checklist::write(&brief, &Default::default(), &needs.safety_relevant);
        brief
    }

    /// The changes that break their users.
    pub fn breaking(&self) -> impl Iterator<Item = &ApiChange> {
        self.changes.iter().filter(|change| change.rule().is_some())
    }

    /// The lines that the breaking changes name as not updated.
    pub fn callers(&self) -> impl Iterator<Item = &Evidence> {
        self.breaking().flat_map(|change| &change.callers)
    }

    /// The changes that users can see.
    pub fn user_facing(&self) -> impl Iterator<Item = &ApiChange> {
        self.changes.iter().filter(|change| change.verb != crate::impact::breaking::Verb::Reworked)
    }
}
