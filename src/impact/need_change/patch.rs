//! The files as they would be with the new values, for `--format patch`. Nothing is written.

use std::collections::BTreeMap;

use super::property::mentions;
use super::quote::Replacement;
use super::{Action, Assessment, Quote};
use crate::source::{Evidence, Snapshot, text};
use crate::syntax::value::Unwritable;

/// The edits for the targets and for all that must be updated.
#[derive(Default)]
pub struct ValuePatch {
    /// By path, the bytes before and after.
    pub files: BTreeMap<String, [Vec<u8>; 2]>,
    /// The lines that a person has to edit.
    pub left: Vec<(Evidence, Unwritable)>,
}

impl ValuePatch {
    /// `files` are those that the assessments quote.
    pub fn of<'a>(assessments: impl Iterator<Item = &'a Assessment<'a>>, files: &Snapshot) -> Self {
        let mut edits: BTreeMap<Evidence, Vec<Result<Replacement, Unwritable>>> = BTreeMap::new();
        for assessment in assessments {
            let wrong =
                assessment.verdicts().filter(|verdict| verdict.is_open() && verdict.action() == Action::MustUpdate);
            for quote in wrong.flat_map(|verdict| verdict.quotes.iter().cloned()).chain(assessment.in_target()) {
                let own = if quote.edits.is_empty() { vec![Err(Unwritable::Derived)] } else { quote.edits };
                edits.entry(quote.evidence).or_default().extend(own);
            }
        }
        let (mut patch, mut by_line) = (Self::default(), BTreeMap::<_, Vec<Replacement>>::new());
        for (evidence, edits) in &edits {
            patch.left.extend(edits.iter().find_map(|edit| Some((evidence.clone(), *edit.as_ref().err()?))));
            by_line.entry((&evidence.file, evidence.line)).or_default().extend(edits.iter().flatten().cloned());
        }
        for ((file, line), replacements) in by_line.into_iter().filter(|(_, replacements)| !replacements.is_empty()) {
            let [_, bytes] = patch.files.entry(file.clone()).or_insert_with(|| {
                let bytes = files.raw(file).unwrap_or_default();
                [bytes.clone(), bytes]
            });
            if replace(bytes, line, replacements).is_none() {
                patch.left.push((Evidence::new(file, line, ""), Unwritable::Elsewhere));
            }
        }
        patch.files.retain(|_, [old, new]| old != new);
        patch
    }
}

impl Assessment<'_> {
    /// Where the target still states an old value about the property that changes.
    fn in_target(&self) -> Vec<Quote> {
        let change = &self.subject.change;
        let mut quotes = Vec::new();
        for (value, property) in change.values.iter().zip(&self.properties).filter(|(value, _)| value.new.is_some()) {
            let found = mentions(self.subject.need, &value.old, value.new.as_ref()).into_iter();
            // A branch has shown which of several equal values it means by editing that one.
            let is_meant = |mention: &super::property::ValueMention| {
                let fit = property.fit(&mention.context, super::context::Closeness::Near);
                let is_history = mention
                    .quote
                    .sentence
                    .find(&mention.quote.highlight)
                    .is_some_and(|at| crate::syntax::holding::tells_history(&mention.quote.sentence[..at]));
                !is_history
                    && (fit.is_same || fit.is_familiar || !change.is_known_whole() && change.property.is_empty())
            };
            quotes.extend(found.filter(is_meant).map(|mention| mention.quote_for(value)));
        }
        quotes
    }
}

/// Edits one line of a file in place, in the file's own encoding. `None` if the line does not have the old text.
fn replace(bytes: &mut Vec<u8>, line: u32, mut replacements: Vec<Replacement>) -> Option<()> {
    let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
    let start: usize = lines.by_ref().take(line as usize - 1).map(<[u8]>::len).sum();
    let old = start..start + lines.next()?.len();
    let encoding = text::encoding_of(bytes);
    let mut text = encoding.decode_without_bom_handling(&bytes[old.clone()]).0.into_owned();
    let end = text.trim_end().len();
    replacements.sort_by_key(|replacement| replacement.from_end);
    replacements.dedup_by_key(|replacement| replacement.from_end);
    for Replacement { from_end, old, new } in replacements {
        let at = end.checked_sub(from_end)?;
        text.get(at..).filter(|rest| rest.starts_with(&old))?;
        text.replace_range(at..at + old.len(), &new);
    }
    let (new, _, is_lossy) = encoding.encode(&text);
    (!is_lossy).then(|| drop(bytes.splice(old, new.iter().copied())))
}
