//! Up to sphinx-needs 5.1 a variant had no `<<` and `>>`. Later versions read the same text as it stands,
//! and nothing tells which version builds a project.

use super::NeedResolver;
use crate::needs::read::sphinx::filter::flatten;
use crate::needs::read::sphinx::problem::Problem;
use crate::project::sphinx::strings;
use crate::source::GapKind;

impl NeedResolver<'_> {
    pub(super) fn report_bare_variants(&mut self) {
        for name in strings(&self.reader.project.needs["variant_options"]) {
            let message = format!(
                "`:{name}:` looks like a variant of sphinx-needs 5.1 or older, and is read as written; pass --needs"
            );
            for draft in self.drafts.iter().filter(|draft| draft.is_local()) {
                let values = flatten(self.reader.variable(draft, &name).unwrap_or_default());
                let links = draft.need.links.iter().filter(|link| link.kind == name).map(|link| link.written.as_str());
                if values.iter().filter_map(|value| value.as_str()).chain(links).any(starts_with_case) {
                    self.problems.push(Problem::of(&draft.need, GapKind::UncomputedValue, &message));
                }
            }
        }
    }
}

/// `name:value` or `[condition]:value`, and no URL.
fn starts_with_case(text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
    text.starts_with('[') && text.contains("]:")
        || text.split_once(':').is_some_and(|(name, value)| is_name(name) && !value.starts_with('/'))
}
