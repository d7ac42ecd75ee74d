//! From references to findings: which of them count, in which class, and how surely.

use std::collections::{BTreeMap, BTreeSet};

use super::{Class, Confidence, Finding, FindingKind, Relationship, coupling};
use crate::source::Gap;
use crate::syntax::language::conventions::{Conventions, Visibility};
use crate::syntax::language::unparsed;
use crate::syntax::outline::SymbolKind;
use crate::syntax::spelling::is_distinctive;
use crate::syntax::{FileRole, Layer};
use crate::workspace::references::{
    Binding, CodeChangeKind, Medium, Nearness, Reference, ReferenceLink, Relation, Subject, SubjectForm, TextMention,
    Trace, WordFit,
};

/// Guesses about a common word are listed while they lie in at most this many files.
const RARE: usize = 12;

/// Whether the change is still to be made, or is a diff.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Proposed,
    Made,
}

pub(super) struct ReferenceClassifier<'a> {
    pub trace: &'a Trace,
    pub stage: Stage,
    /// The files that are subjects themselves, so that what lies in them is no finding.
    pub whole_files: BTreeSet<&'a str>,
    /// Whether a file lies in a package that can use the subjects.
    pub in_scope: &'a dyn Fn(&str) -> bool,
}

impl ReferenceClassifier<'_> {
    pub fn findings(&self, references: &[&Reference], gaps: &mut Vec<Gap>) -> Vec<Finding> {
        // The value in `PENDING = "pending"` belongs to the definition on its line, whichever that is.
        let is_definition =
            |link: &ReferenceLink| matches!(link, ReferenceLink::Code { relation: Relation::Defines, .. });
        let place = |reference: &'_ Reference| (reference.quote.file.clone(), reference.quote.line);
        let defining: BTreeSet<_> =
            references.iter().filter(|found| is_definition(&found.link)).map(|found| place(found)).collect();
        let mut findings = Vec::new();
        let mut guesses: BTreeMap<usize, Vec<(bool, Finding)>> = BTreeMap::new();
        for reference in references.iter().filter(|found| {
            is_definition(&found.link)
                || !matches!(found.link, ReferenceLink::Text(_))
                || !defining.contains(&place(found))
        }) {
            let Some(finding) = self.finding(reference) else { continue };
            if finding.class != Class::OutOfScope && is_guess(reference, &finding) {
                guesses.entry(reference.subject).or_default().push((is_backed(reference), finding));
            } else {
                findings.push(finding);
            }
        }
        for (subject, guesses) in guesses {
            let (kept, dropped) = best_guesses(guesses);
            let subject = &self.trace.subjects[subject];
            findings.extend(kept);
            let is_minor =
                subject.definitions.iter().any(|ours| ours.symbol.kind == SymbolKind::Field || !ours.symbol.is_public);
            if !dropped.is_empty()
                && (self.stage == Stage::Proposed || subject.change == CodeChangeKind::Removal && !is_minor)
            {
                gaps.push(common_word(subject, &dropped));
            }
        }
        // A replaced string that no product code has any more was most likely somebody else's key.
        let in_use: BTreeSet<usize> = (findings.iter())
            .filter(|finding| finding.layer.is_product() && finding.kind != FindingKind::Documentation)
            .map(|finding| finding.subject)
            .collect();
        findings.retain(|finding| {
            let subject = &self.trace.subjects[finding.subject];
            let is_replaced = (self.stage, subject.form, subject.change)
                == (Stage::Made, SubjectForm::Literal, CodeChangeKind::Value);
            !is_replaced || in_use.contains(&finding.subject)
        });
        merged(findings)
    }

    fn finding(&self, reference: &Reference) -> Option<Finding> {
        let subject = &self.trace.subjects[reference.subject];
        let label = &subject.label;
        let is_at_home = subject.via.is_none() && subject.file.as_ref() == Some(&reference.quote.file);
        if is_at_home && self.whole_files.contains(reference.quote.file.as_str()) {
            return None;
        }
        let (kind, class, confidence, relationship) = match &reference.link {
            ReferenceLink::Alias => (
                FindingKind::Reference,
                Class::LikelyAffected,
                Confidence::High,
                Relationship::Alias { subject: label.clone(), alias: reference.span.text().to_owned() },
            ),
            ReferenceLink::Code { relation, binding } => {
                let (kind, class, confidence) = self.of_code(reference, subject, *relation, *binding)?;
                let relation = (confidence != Confidence::Low).then_some(*relation);
                let code = Relationship::Code { relation, subject: label.clone() };
                (kind, class, confidence, if kind == FindingKind::Namesake { Relationship::OfKind } else { code })
            }
            ReferenceLink::Text(mention) => {
                let (kind, class, confidence) = self.of_text(reference, subject, mention)?;
                let is_past = class == Class::OutOfScope && kind != FindingKind::Namesake;
                (kind, class, confidence, if is_past { Relationship::Past } else { Relationship::OfKind })
            }
        };
        let class = if reference.is_generated { class.max(Class::LikelyAffected) } else { class };
        let finding =
            Finding::new(&reference.quote.file, reference.quote.line, reference.subject, kind, class, confidence);
        Some(Finding {
            symbol: reference.holder.clone(),
            relationship,
            evidence: vec![(reference.quote.clone(), reference.span.text().to_owned())],
            layer: if reference.is_test { Layer::Tests } else { finding.layer },
            is_generated: reference.is_generated,
            ..finding
        })
    }

    fn of_code(
        &self,
        reference: &Reference,
        subject: &Subject,
        relation: Relation,
        binding: Binding,
    ) -> Option<(FindingKind, Class, Confidence)> {
        let binding = if binding < Binding::Certain && !(self.in_scope)(&reference.quote.file) {
            Binding::Unrelated
        } else {
            binding
        };
        let is_use = !matches!(relation, Relation::Defines | Relation::Imports);
        let breaks = match subject.change {
            CodeChangeKind::Rename => true,
            CodeChangeKind::Removal => {
                self.stage == Stage::Proposed || !is_inherited(subject) && relation != Relation::Overrides
            }
            CodeChangeKind::Move => relation == Relation::Imports,
            CodeChangeKind::Signature => {
                self.stage == Stage::Proposed && matches!(relation, Relation::Calls | Relation::Overrides)
            }
            CodeChangeKind::Value | CodeChangeKind::Behaviour | CodeChangeKind::Addition => false,
        };
        if subject.via.is_some() {
            let is_found = is_use && binding >= Binding::Likely && reference.holder.as_ref() != Some(&subject.label);
            return is_found.then_some((FindingKind::Indirect, Class::LikelyAffected, Confidence::Medium));
        }
        Some(match binding {
            Binding::Unrelated if self.stage == Stage::Made => return None,
            Binding::Unrelated => (FindingKind::Namesake, Class::OutOfScope, Confidence::Medium),
            _ if relation == Relation::Defines && self.stage == Stage::Made && !breaks => return None,
            Binding::Certain if relation == Relation::Defines => {
                (FindingKind::Definition, Class::MustChange, Confidence::High)
            }
            _ if !breaks
                && (subject.change == CodeChangeKind::Move || !is_use && subject.form != SubjectForm::File) =>
            {
                return None;
            }
            _ if breaks
                && binding >= Binding::Inferred
                && self.stage == Stage::Made
                && may_be_another(reference, subject, binding) =>
            {
                (FindingKind::Reference, Class::NeedsVerification, Confidence::Medium)
            }
            Binding::Certain if breaks => (FindingKind::Reference, Class::MustChange, Confidence::High),
            Binding::Certain => (FindingKind::Reference, Class::LikelyAffected, Confidence::High),
            Binding::Inferred if breaks => (FindingKind::Reference, Class::MustChange, Confidence::Medium),
            Binding::Inferred | Binding::Likely => (FindingKind::Reference, Class::LikelyAffected, Confidence::Medium),
            Binding::Possible | Binding::Unknown => (FindingKind::Reference, Class::NeedsVerification, Confidence::Low),
        })
    }

    fn of_text(
        &self,
        reference: &Reference,
        subject: &Subject,
        mention: &TextMention,
    ) -> Option<(FindingKind, Class, Confidence)> {
        let is_made = self.stage == Stage::Made;
        let kind = coupling::kind(reference, mention);
        if is_made && !is_left_behind(subject, mention, kind) {
            return None;
        }
        if mention.tie == Nearness::Foreign {
            return (!is_made).then_some((FindingKind::Namesake, Class::OutOfScope, Confidence::Medium));
        }
        let confidence = coupling::confidence(reference, mention, subject, kind)?;
        // Text has no definition, so the places that spell it exactly are the change itself.
        let is_the_change = subject.form == SubjectForm::Literal
            && !is_made
            && confidence == Confidence::High
            && kind < FindingKind::Fixture;
        let is_bare_name = mention.medium == Medium::Code
            || unparsed::is_program(&reference.quote.file) && !mention.before.contains(['"', '\'']);
        if subject.form == SubjectForm::Literal
            && kind == FindingKind::RawString
            && is_bare_name
            && mention.is_exact
            && mention.fit != WordFit::Part
        {
            let class = if is_the_change { Class::MustChange } else { Class::LikelyAffected };
            return Some((FindingKind::Reference, class, confidence));
        }
        let class = if FileRole::of(&reference.quote.file).is_chronicle() {
            Class::OutOfScope
        } else if is_the_change && !reference.quote.file.contains("migrat") {
            Class::MustChange
        } else {
            Class::HiddenCoupling
        };
        Some((kind, class, confidence))
            .filter(|_| class != Class::OutOfScope || confidence < Confidence::Low && !is_made)
    }
}

/// Whether the name may well mean something else after the change: the line gives it a value, it is the type of a
/// constructor, or it is a member or a global of C that only its spelling ties to the subject.
fn may_be_another(reference: &Reference, subject: &Subject, binding: Binding) -> bool {
    let is_assigned = reference.span.after().starts_with(" = ")
        && !reference.span.before().ends_with(['.', '>'])
        && !subject.is_data();
    let has_global_names =
        Conventions::of(&reference.quote.file).is_some_and(|conventions| conventions.scope == Visibility::Program);
    is_assigned
        || subject.is_constructor() && !reference.span.after().starts_with('(')
        || binding == Binding::Inferred && (subject.owner().is_some() || has_global_names)
}

/// Whether a mention spells something that a diff took away. In a pull request, a doubtful one is noise.
fn is_left_behind(subject: &Subject, mention: &TextMention, kind: FindingKind) -> bool {
    let is_mere_name = mention.medium == Medium::Code
        && !(mention.is_exact && matches!(kind, FindingKind::Configuration | FindingKind::Serialised));
    let Some(symbol) = subject.definitions.first().map(|definition| &definition.symbol) else { return !is_mere_name };
    let is_member = symbol.kind == SymbolKind::Member;
    if is_mere_name || subject.file.as_deref().is_some_and(|file| FileRole::of(file).is_test()) {
        false
    } else if subject.change != CodeChangeKind::Removal {
        mention.is_value
    } else if mention.tie == Nearness::Qualified || is_member {
        true
    } else {
        mention.is_distinctive && (symbol.is_public || mention.is_value && symbol.kind == SymbolKind::Constant)
    }
}

/// A member that left its type may still come from a base that has one of that name.
fn is_inherited(subject: &Subject) -> bool {
    let bases = subject.definitions.first().map_or("", |definition| &definition.owner_header);
    let owners = subject.namesakes.iter().filter_map(|other| other.owner.as_deref());
    owners.into_iter().any(|owner| {
        Some(owner) != subject.owner() && bases.split(|c: char| !c.is_alphanumeric()).any(|base| base == owner)
    })
}

/// Whether it rests on a common word with nothing on or around its line to back it.
fn is_guess(reference: &Reference, finding: &Finding) -> bool {
    match &reference.link {
        ReferenceLink::Text(mention) => {
            !mention.is_distinctive && (finding.confidence == Confidence::Low || mention.tie < Nearness::Near)
        }
        _ => finding.confidence == Confidence::Low && !is_distinctive(reference.span.text()),
    }
}

/// Whether the file of a guess has anything to do with the subject.
fn is_backed(reference: &Reference) -> bool {
    match &reference.link {
        ReferenceLink::Text(mention) => mention.tie >= Nearness::File,
        ReferenceLink::Code { binding, .. } => *binding >= Binding::Possible,
        ReferenceLink::Alias => true,
    }
}

fn files_of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<&'a str> {
    Vec::from_iter(findings.into_iter().map(|finding| &finding.file[..]).collect::<BTreeSet<_>>())
}

/// All guesses if they are few; else those that are backed, or those of them in product code, if these are few.
fn best_guesses(guesses: Vec<(bool, Finding)>) -> (Vec<Finding>, Vec<Finding>) {
    let rank =
        |(is_backed, guess): &(bool, Finding)| u8::from(*is_backed) + u8::from(*is_backed && guess.layer.is_product());
    let are_few = |least: &u8| {
        files_of(guesses.iter().filter(|guess| rank(guess) >= *least).map(|(_, guess)| guess)).len() <= RARE
    };
    let least = (0..3).find(are_few).unwrap_or(3);
    let (kept, dropped): (Vec<_>, Vec<_>) = guesses.into_iter().partition(|guess| rank(guess) >= least);
    [kept, dropped].map(|guesses| guesses.into_iter().map(|(_, guess)| guess).collect()).into()
}

fn common_word(subject: &Subject, dropped: &[Finding]) -> Gap {
    let files = files_of(dropped).into_iter().map(str::to_owned).collect();
    Gap::CommonWord { subject: subject.label.clone(), lines: dropped.len(), files }
}

/// One finding for a line, the strongest. Prose, sample data, namesakes and guesses give one for a file.
fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| {
        let key = |finding: &Finding| (finding.line, finding.class, finding.confidence, finding.kind);
        a.file.cmp(&b.file).then(key(a).cmp(&key(b)))
    });
    findings.dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
    let mut merged: Vec<Finding> = Vec::new();
    let mut open = BTreeMap::new();
    for finding in findings {
        let is_per_file =
            finding.kind >= FindingKind::Fixture || finding.class == Class::OutOfScope || finding.is_generated;
        let group = match finding.kind {
            _ if is_per_file => Some(None),
            FindingKind::Indirect => Some(finding.symbol.clone().filter(|_| finding.layer != Layer::Tests)),
            _ => None,
        };
        match group.map(|symbol| {
            *open.entry((finding.file.clone(), finding.class, finding.kind, symbol)).or_insert(merged.len())
        }) {
            Some(first) if first < merged.len() => {
                merged[first].confidence = merged[first].confidence.min(finding.confidence);
                merged[first].evidence.extend(finding.evidence);
            }
            _ => merged.push(finding),
        }
    }
    merged
}
