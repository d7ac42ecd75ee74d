//! The rules: from needs, code and a change to verdicts.
//!
//! Every result is a typed value. Nothing here prints, makes a sentence, or opens a file other than through a workspace.

pub mod affected_tests;
pub mod breaking;
pub mod changed;
pub mod dependents;
pub mod fingerprint;
pub mod need_change;
pub mod need_diff;
pub mod review;
pub mod risk;
pub mod safety;
pub mod signals;

#[cfg(test)]
mod tests {
    use strum::VariantNames;

    #[test]
    fn every_rule_is_explained_in_the_docs() {
        let manual = [
            include_str!("../../docs/rules.md"),
            include_str!("../../docs/diff.md"),
            include_str!("../../docs/check.md"),
            include_str!("../../docs/reference/review-rules.md"),
        ]
        .concat();
        let ids = [
            super::need_change::Rule::VARIANTS,
            super::need_diff::FaultKind::VARIANTS,
            super::breaking::BreachRule::VARIANTS,
            super::signals::SignalRule::VARIANTS,
        ];
        assert_eq!(ids.concat().into_iter().find(|id| !manual.contains(&format!("`{id}`"))), None);
    }
}
