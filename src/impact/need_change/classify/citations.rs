//! The rule for what names the target without linking to it.

use super::NeedClassifier;
use crate::impact::need_change::ties::{Place, Strength, Tie};
use crate::impact::need_change::{NeedChangeKind, Quote, Reason, Rule, Verdict};
use crate::needs::{Citation, CitationKind, Need};
use crate::source::Evidence;
use crate::syntax::holding::PlaceKind;

impl<'a> NeedClassifier<'_, 'a> {
    /// The lines outside needs that name the target, and those of them that the change breaks.
    /// A need that has such a line gets the verdict itself.
    pub(super) fn citations(&mut self) -> (Vec<&'a Evidence>, Vec<Place>) {
        let (set, subject) = (self.index.set, self.subject);
        let is_meant = |citation: &&&Citation| {
            set.resolve(&citation.target, citation.project).is_none_or(|need| need == subject.position)
        };
        let (mut lines, mut places) = (Vec::new(), Vec::<Place>::new());
        for citation in self.index.citations.get(subject.before.id.as_str()).into_iter().flatten().filter(is_meant) {
            let Citation { evidence, holder, project, .. } = citation;
            match (holder.as_ref().and_then(|holder| set.resolve(holder, *project)), self.broken(citation)) {
                (Some(holder), Some(verdict)) if holder != subject.position => self.decide(holder, verdict),
                (Some(_), _) => {}
                (None, _) if lines.last() == Some(&evidence) => {}
                (None, verdict) => {
                    lines.push(evidence);
                    places.extend(verdict.map(|verdict| Place {
                        file: evidence.file.clone(),
                        line: evidence.line,
                        symbol: None,
                        kind: PlaceKind::Prose,
                        strength: Strength::Fact,
                        ties: vec![Tie::NamesNeed { id: subject.before.id.clone() }],
                        verdict,
                    }));
                }
            }
        }
        (lines, places)
    }

    fn broken(&self, citation: &Citation) -> Option<Verdict> {
        let (subject, id) = (self.subject, &citation.target);
        let has_part = |need: &Need| need.parts.iter().any(|part| Some(&part.id) == citation.part.as_ref());
        let name = match &citation.part {
            _ if subject.change.kind == Some(NeedChangeKind::Removal) => id.clone(),
            Some(part) if has_part(subject.before) && !has_part(subject.need) => format!("{id}.{part}").into(),
            _ => return None,
        };
        let rule = if citation.kind == CitationKind::Reference { Rule::NamesRemoved } else { Rule::CitesTarget };
        let reason = Reason::NamesRemoved { id: name, renamed_to: subject.change.renamed_to.clone() };
        Some(Verdict::new(rule, reason, vec![Quote::line(citation.evidence.clone(), id)]))
    }
}
