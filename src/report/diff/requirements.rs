//! The sections of the `diff` report on changed needs, and on what the branch left untouched.

use super::DiffReport;
use crate::impact::need_change::{Action, Assessment, Recommendation};
use crate::impact::need_diff::{EditKind, NeedEdit, Outstanding};
use crate::report::change::words;
use crate::report::document::{Block, Document, ListItem, Text, Tone};
use crate::report::fold::Fold;
use crate::report::{Annotation, findings, owners, wording};
use crate::source::text::{count, some_of};

/// Without `--all`, a list stops here and counts the rest.
const MOST_ITEMS: usize = 50;
const MOST_REVIEW_ITEMS: usize = 25;
const MOST_DOCUMENTS: usize = 10;

impl DiffReport<'_> {
    pub(super) fn headline(&self) -> Vec<(&'static str, Text)> {
        if self.edits.list.is_empty() && self.faults.is_empty() && self.missed.disagreements.is_empty() {
            return Vec::new();
        }
        let mut kinds: Vec<EditKind> = self.edits.list.iter().map(|edit| edit.kind).collect();
        kinds.sort_unstable();
        let kinds: Vec<String> =
            kinds.chunk_by(|a, b| a == b).map(|same| format!("{} {}", same.len(), same[0].name())).collect();
        let verdict = match self.missed.count(Action::MustUpdate) {
            // "Proceed" on a pull request reads as "merge it".
            wrong @ 1.. if self.missed.advice.recommendation == Recommendation::Proceed => {
                Text::toned(Tone::Danger, "Incomplete")
                    .plain(format!(": {} must still be updated.", count(wrong, "item")))
            }
            _ => words::advice(&self.missed.advice),
        };
        let mut facts = vec![("Verdict", verdict)];
        let disagreeing =
            crate::source::text::sorted(self.missed.open_disagreements().map(|found| found.need.id.as_str()));
        facts.extend((!disagreeing.is_empty()).then(|| ("Code disagrees with", some_of(&disagreeing, 5).into())));
        facts.extend((!kinds.is_empty()).then(|| ("Changed needs", kinds.join(", ").into())));
        if !self.missed.open.is_empty() {
            let open = |action| self.missed.open_with(action).count();
            facts.push((
                "Left untouched",
                format!("{} to update, {} to review", open(Action::MustUpdate), open(Action::Review)).into(),
            ));
        }
        facts.extend(owners::fact(self.owners).map(|(_, names)| ("Who should look at those", names)));
        facts
    }

    pub(super) fn requirement_sections(&self, document: &mut Document, all: bool) {
        let disagreements = self
            .missed
            .disagreements
            .iter()
            .map(|found| words::evidence(Text::strong(found.need.id.as_str()), &found.verdict));
        document.section(
            "Code Changed, but Not Its Requirement",
            Fold::new(MOST_ITEMS, "item", all).blocks(disagreements, Block::List),
        );
        let (wrong, to_review) = self.missed.open.split_at(self.missed.open_with(Action::MustUpdate).count());
        let entry = |item: &Outstanding| {
            words::evidence(
                Text::strong(&item.name).plain(format!(" (for {})", some_of(&item.targets, 3))),
                item.verdict,
            )
        };
        let (items, entries) = (Fold::new(MOST_ITEMS, "item", all), |items: Vec<&Outstanding>| {
            Block::List(items.into_iter().map(entry).collect())
        });
        let review_row = |item: &Outstanding| {
            let (file, line) = item
                .verdict
                .quotes
                .first()
                .map_or((item.file, item.line), |quote| (&quote.evidence.file, quote.evidence.line));
            let name = item.need.map_or_else(|| Text::code(&item.name), |need| self.documents.name(need));
            vec![
                name,
                words::action(item.verdict),
                wording::reason(&item.verdict.reason).into(),
                some_of(&item.targets, 2).into(),
                Text::place(file, line),
            ]
        };
        let reviews = Fold::new(MOST_REVIEW_ITEMS, "item", all).blocks(to_review, |items| {
            Block::table(&["Item", "Action", "Why", "For", "Place"], items.into_iter().map(review_row))
        });
        document.section("Left Untouched", items.blocks(wrong, entries).into_iter().chain(reviews));

        let fault = |fault: &Annotation| {
            Text::toned(fault.tone, fault.rule)
                .plain(format!(" · {} ", fault.message))
                .then(Text::place(&fault.file, fault.line))
        };
        document.section(
            "Links, Versions and Safety Levels",
            items.blocks(self.fault_annotations().iter().map(fault), Block::list),
        );
        document
            .section("Changed Needs", items.blocks(self.edits.list.iter().map(|edit| self.edit(edit)), Block::List));

        let (updated, signed_off): (Vec<&Outstanding>, Vec<&Outstanding>) =
            self.missed.settled.iter().partition(|item| item.verdict.updated);
        let names: Vec<&str> = updated.iter().map(|item| item.name.as_str()).collect();
        let updated = if names.is_empty() {
            Text::default()
        } else {
            format!("Updated by this change: {}.", some_of(&names, if all { usize::MAX } else { MOST_REVIEW_ITEMS }))
                .into()
        };
        let signed_off = items.blocks(signed_off, entries);
        document.section("Updated or Signed Off", [Block::Paragraph(updated)].into_iter().chain(signed_off));
    }

    /// The Change Documents, folded: those with the most left to do first.
    pub(super) fn change_documents(&self, document: &mut Document, all: bool) {
        let open = |assessment: &Assessment, action| {
            assessment.verdicts().filter(|verdict| verdict.is_open() && verdict.action() == action).count()
        };
        let mut assessments: Vec<&Assessment> = self.documents.assessments.iter().collect();
        assessments.sort_by_cached_key(|assessment| {
            std::cmp::Reverse((open(assessment, Action::MustUpdate), open(assessment, Action::Review)))
        });
        let (shown, more) = Fold::new(MOST_DOCUMENTS, "Change Document", all).split(assessments);
        for assessment in shown {
            let mut inner = Document::default();
            self.documents.sections(assessment, &mut inner, all);
            document.push(Block::Details(format!("Change Document: {}", assessment.subject.need.id).into(), inner));
        }
        document.push(more);
    }

    pub(super) fn disagreement_annotations(&self) -> Vec<Annotation> {
        self.missed.open_disagreements().map(findings::disagreement).collect()
    }

    pub(super) fn fault_annotations(&self) -> Vec<Annotation> {
        self.faults.iter().filter(|fault| !self.missed.covers(fault)).map(findings::fault).collect()
    }

    pub(super) fn edit(&self, edit: &NeedEdit) -> ListItem {
        let what = match edit.kind {
            EditKind::Renamed => format!("renamed from {}", edit.before.id),
            EditKind::Added if edit.before.id != edit.after.id => format!("added in place of {}", edit.before.id),
            EditKind::Moved => format!("moved from {}", edit.before.place.file),
            kind => kind.name().to_owned(),
        };
        let impact = if edit.is_significant { "" } else { ", no impact" };
        let (name, place) = (self.documents.name(edit.after).unstyled(), &edit.after.place);
        let title = Some(&edit.after.title)
            .filter(|title| !edit.after.id.ends_with(*title))
            .map(|title| format!(" ({title})"))
            .unwrap_or_default();
        let text =
            Text::strong(name).plain(format!("{title} · {what}{impact} · ")).then(Text::place(&place.file, place.line));
        ListItem { text, below: edit.fields.iter().map(findings::field_edit).collect() }
    }
}
