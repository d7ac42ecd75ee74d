//! The values that the content of a need prints from other needs.

use regex::Captures;

use super::NeedResolver;
use super::compute::{ComputeStage, ComputeStep};
use crate::needs::Spliced;
use crate::needs::read::sphinx::filter::{flatten, text_of};
use crate::needs::read::sphinx::problem::Problem;
use crate::needs::read::sphinx::setting::Piece;
use crate::project::sphinx::schema::OptionRule;
use crate::source::GapKind;
use crate::source::search::{Pattern, compile};

/// An inline literal, which is passed over; a function as a role or in brackets; a field in the text of a `need` role.
static PRINTED: Pattern = Pattern::new(|| {
    compile(concat!(
        r"(?s)``.+?``|[:{](?:ndf|need_func)[:}]`(?:\[\[)?(?<role>[^`]+?)(?:\]\])?`|\[\[(?<call>\s*\w+\([^\n]*?\)\s*)\]\]",
        r"|[:{]need[:}]`\[\[(?<field>\w+)\]\]\s*<(?<id>[^>`]+)>`",
    ))
});

impl ComputeStep<'_> {
    /// The text that it copied, with the place where that is written.
    pub fn source(&self) -> Option<Spliced> {
        let (position, name) = self.copied.take()?;
        Some(self.resolver.drafts[position].need.spliced(&name))
    }
}

impl NeedResolver<'_> {
    pub(super) fn fill_in_copies(&mut self) {
        let (stage, rule) = (ComputeStage::default(), OptionRule::undeclared("content", false));
        let may_print = |text: &str| {
            text.contains('`') && (text.contains("ndf") || text.contains("need_func")) || text.contains("[[")
        };
        for position in 0..self.drafts.len() {
            let need = &self.drafts[position].need;
            if need.is_external || !need.shown_content().any(may_print) {
                continue;
            }
            let (content, step, mut problems) =
                (need.spliced("content"), ComputeStep::new(self, position, &rule, &stage), Vec::new());
            let edit = |found: Captures| {
                let of_field = || Some(format!("copy({:?}, {:?})", found.name("field")?.as_str(), &found["id"]));
                let call =
                    found.name("role").or(found.name("call")).map(|call| call.as_str().to_owned()).or_else(of_field)?;
                let (value, source) = (step.piece(&Piece::Call(call)), step.source());
                let report = |cause| {
                    Problem::of(
                        need,
                        GapKind::UncomputedValue,
                        format!("a function in its content cannot be computed: {cause}; pass --needs"),
                    )
                };
                // Plain brackets may be anything, such as a sample of the syntax.
                let value = value.map_err(|cause| problems.extend(found.name("role").map(|_| report(cause)))).ok()?;
                let printed = flatten(value).iter().map(text_of).collect::<Vec<_>>().join(", ");
                let here = || Some(Spliced::pinned(&printed, content.source_of(found.get_match().start())?.0));
                Some((found.get_match().range(), source.filter(|source| !source.text.is_empty()).or_else(here)?))
            };
            let edits: Vec<_> = PRINTED.captures_iter(&content.text).filter_map(edit).collect();
            self.problems.extend(problems);
            // Charged by size, so that contents which copy each other twice along a chain end.
            stage.spend(edits.iter().map(|(_, copy)| copy.text.len()).sum());
            if !edits.is_empty() {
                self.drafts[position].need.show("content", content.replaced(edits));
            }
        }
    }
}
