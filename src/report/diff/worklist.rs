//! All that the branch leaves to do, each below the edit that calls for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::DiffReport;
use crate::impact::affected_tests::{Connection, Requirement, State};
use crate::impact::need_change::Verdict;
use crate::report::document::{Joint, Text, Urgency, WorkItem, Worklist};
use crate::report::{findings, map, wording};

impl DiffReport<'_> {
    pub(super) fn worklist(&self) -> Worklist {
        let mut list = Worklist::default();
        list.headline = self.side_names().join(" → ");
        self.missed
            .disagreements
            .iter()
            .for_each(|found| findings::add_disagreement(&mut list, &self.documents, found));
        self.add_changed_needs(&mut list);
        self.faults
            .iter()
            .filter(|fault| !self.missed.covers(fault))
            .for_each(|fault| findings::add_fault(&mut list, fault));
        self.add_breaking_changes(&mut list);
        for finding in map::left_behind(self.couplings, self.brief, false) {
            let root =
                list.origin(WorkItem { name: self.couplings.subjects[finding.subject].clone(), ..WorkItem::default() });
            findings::add_dependent(&mut list, finding, root, Urgency::LeftBehind);
        }
        for signal in self.brief.signals.iter().filter(|signal| signal.is_reliable() && signal.calls_for_action()) {
            let own = findings::code_item(Some(&signal.subject), &signal.file, signal.line);
            let reason = format!("{}. ({})", wording::concern(signal), signal.fingerprint()).into();
            list.add_new(WorkItem { urgency: Urgency::Review, reason, ..own });
        }
        self.reverse.requirements.iter().for_each(|requirement| add_requirement(&mut list, requirement));
        list
    }

    fn add_changed_needs(&self, list: &mut Worklist) {
        let open = FxHashSet::from_iter(self.missed.open.iter().map(|item| item.name.as_str()));
        let key = |name: &str, verdict: &Verdict| (!verdict.is_open() || open.contains(name)).then(|| name.to_owned());
        let edits =
            FxHashMap::from_iter(self.edits.list.iter().map(|edit| ((&edit.after.id, edit.after.project), edit)));
        let mut assessments = Vec::from_iter(self.documents.assessments);
        assessments.sort_by_cached_key(|assessment| {
            let worst = assessment.verdicts().filter(|verdict| verdict.is_open()).map(Verdict::action).min();
            (worst.is_none(), worst)
        });
        for assessment in assessments {
            let need = assessment.subject.need;
            let fields = edits.get(&(&need.id, need.project)).into_iter().flat_map(|edit| &edit.fields);
            self.documents.add_tree(list, assessment, fields.map(findings::field_edit).collect(), &key);
        }
    }

    fn add_breaking_changes(&self, list: &mut Worklist) {
        for change in self.brief.breaking() {
            let (reason, migration) = wording::breach(change);
            let breaking = list.add_new(WorkItem {
                urgency: Urgency::Breaking,
                reason: format!("{}: {reason}. {migration} ({})", change.symbol, change.fingerprint()).into(),
                ..findings::code_item(Some(&change.symbol), &change.file, change.line)
            });
            let root = list.hang(breaking, None);
            for caller in &change.callers {
                let item = WorkItem {
                    urgency: Urgency::LeftBehind,
                    reason: Text::from("It was not updated for ").then(Text::code(&change.symbol)).plain("."),
                    evidence: vec![Text::code(&caller.text)],
                    ..findings::code_item(None, &caller.file, caller.line)
                };
                let item = list.add(format!("caller {}", item.place), item);
                list.hang(item, Some(Joint::firm(root, "uses")));
            }
        }
    }
}

fn add_requirement(list: &mut Worklist, requirement: &Requirement) {
    let cause = &requirement.causes[0];
    let (urgency, status) = match requirement.after {
        State::Regression => (Urgency::Failing, "Regression"),
        State::Failing => (Urgency::Failing, "Failing"),
        State::Gap => (Urgency::Reached, "At stake, with no test"),
        _ => (Urgency::Reached, "At stake"),
    };
    let quote = cause
        .evidence
        .iter()
        .map(|quote| Text::place(&quote.file, quote.line).plain(": ").then(Text::code(&quote.text)));
    let item = list.add_new(WorkItem {
        name: requirement.id.to_string(),
        title: requirement.title.clone(),
        urgency,
        status: status.into(),
        reason: wording::cause(cause).into(),
        evidence: quote.chain(findings::failed_tests(&requirement.runs)).collect(),
        ..WorkItem::default()
    });
    let (name, place, label) = match &cause.reason {
        Connection::Code { symbol, .. } | Connection::RemovedMarker { symbol } => {
            (symbol, cause.evidence.as_ref().map(|quote| quote.file.clone()), "marker")
        }
        Connection::Test { changed, through: Some(symbol), .. } => (symbol, Some(changed.clone()), "tested for"),
        Connection::Test { changed, .. } => (changed, None, "tested for"),
        _ => return,
    };
    let root = list.origin(WorkItem { name: name.clone(), place: place.unwrap_or_default(), ..WorkItem::default() });
    list.hang(item, Some(Joint { is_outgoing: true, ..Joint::firm(root, label) }));
}
