//! All that is open, each suspect below the need whose edit it has not seen.

use super::CheckReport;
use super::open::lapsed_line;
use crate::impact::need_change::{Verdict, need_name};
use crate::report::document::{Urgency, WorkItem, Worklist};
use crate::report::findings;

impl CheckReport<'_> {
    pub(super) fn worklist(&self) -> Worklist {
        let (mut list, documents) = (Worklist::default(), &self.audit.suspects);
        self.disagreements.iter().for_each(|found| findings::add_disagreement(&mut list, documents, found));
        let mut edited = Vec::from_iter(documents.assessments.iter().zip(self.edits));
        edited.retain(|(assessment, _)| assessment.verdicts().any(Verdict::is_open));
        edited.sort_by_cached_key(|(assessment, edits)| {
            let worst = assessment.verdicts().filter(|verdict| verdict.is_open()).map(Verdict::action).min();
            (worst, std::cmp::Reverse(edits.steps.last().map(|step| step.time)))
        });
        for (assessment, edits) in edited {
            // A sign-off is given for a pair, so an item is listed once for each target.
            let target = need_name(documents.set, assessment.subject.need);
            let key = |name: &str, _: &Verdict| Some(format!("{name} for {target}"));
            let when = edits.steps.last().map(|step| format!("Last edit: {}", super::when(Some(step))).into());
            documents.add_tree(
                &mut list,
                assessment,
                edits.fields.iter().map(findings::field_edit).chain(when).collect(),
                &key,
            );
        }
        for row in self.failing() {
            let evidence = findings::failed_tests(&row.tests).collect();
            list.add_new(WorkItem { urgency: Urgency::Failing, evidence, ..documents.need_item(row.need) });
        }
        self.faults.iter().for_each(|fault| findings::add_fault(&mut list, fault));
        for sign_off in self.to_renew() {
            list.add_new(WorkItem {
                name: sign_off.item.clone(),
                urgency: Urgency::Review,
                status: "Sign-off to renew".into(),
                reason: lapsed_line(sign_off),
                ..WorkItem::default()
            });
        }
        list
    }
}
