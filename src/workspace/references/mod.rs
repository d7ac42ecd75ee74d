//! Where a symbol, a file or a piece of text is used: in code, in strings and in every other file.
//!
//! It states what stands where. What that means for a change is for `impact` to say.
//!
//! There is no type checker. A subclass is known through the types that override the member, and a variable that has
//! the name of a type is taken for a use of it. A step parses 1 MiB of source, product code first; findings in other
//! files have no symbol, and their callers are not followed.

mod binding;
mod callees;
mod corpus;
mod members;
mod mention;
mod place;
mod request;
mod scope;

mod subject;
#[cfg(test)]
mod tests;
mod touched;
mod trace;

pub use binding::{Binding, Relation, is_comparison};
pub use callees::Callee;
pub use corpus::{ReferenceSearch, Survey};
pub use mention::{Nearness, TextMention, WordFit};
pub use place::Medium;
pub use subject::{CodeChangeKind, Definition, Subject, SubjectForm};
pub use touched::Touched;

use crate::source::{Evidence, Gap};
use crate::syntax::Span;

/// How far users of users are followed.
pub struct TraceDepth<'a> {
    /// 1 finds the direct references only.
    pub steps: usize,
    /// The users that are followed in one step.
    pub width: usize,
    /// Whether a file lies in a package that is followed into.
    pub follows: &'a (dyn Fn(&str) -> bool + Sync),
}

/// What joins a place to a subject.
#[derive(Clone, Debug)]
pub enum ReferenceLink {
    /// The name, in code of the subject's language.
    Code {
        relation: Relation,
        binding: Binding,
    },
    /// Another name that an import gave it.
    Alias,
    Text(Box<TextMention>),
}

/// How sure it is that a place means the subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// Imports and declarations lead from the place to the definition.
    Resolved,
    /// The place has the name, and nothing shows that it means something else.
    SameName,
}

/// One place that has the name or a value of a subject.
#[derive(Clone, Debug)]
pub struct Reference {
    pub span: Span,
    /// A position in [`Trace::subjects`].
    pub subject: usize,
    pub quote: Evidence,

    /// The qualified name of the symbol that it stands in.
    pub holder: Option<String>,
    pub is_test: bool,
    pub is_generated: bool,
    pub link: ReferenceLink,
}

impl Reference {
    /// `None` for a place that means something else of the same name.
    pub fn certainty(&self) -> Option<Certainty> {
        match &self.link {
            ReferenceLink::Alias | ReferenceLink::Code { binding: Binding::Certain, .. } => Some(Certainty::Resolved),
            ReferenceLink::Code { binding: Binding::Unrelated, .. } => None,
            ReferenceLink::Text(mention) if mention.tie == Nearness::Foreign => None,
            ReferenceLink::Code { .. } | ReferenceLink::Text(_) => Some(Certainty::SameName),
        }
    }
}

/// All that one search found.
#[derive(Debug, Default)]
pub struct Trace {
    /// Those that were asked for, then their users.
    pub subjects: Vec<Subject>,
    /// How many were asked for.
    pub requested: usize,
    pub references: Vec<Reference>,
    /// The users that lay beyond the [`TraceDepth`].
    pub unfollowed: usize,
    pub survey: Survey,
    pub gaps: Vec<Gap>,
}

impl Trace {
    /// The subjects that were asked for.
    pub fn requested(&self) -> &[Subject] {
        &self.subjects[..self.requested]
    }

    /// The references from a requested subject out to the one at `index`.
    pub fn chain(&self, index: usize) -> Vec<&Reference> {
        let inward = std::iter::successors(Some(&self.references[index]), |reference| {
            Some(&self.references[self.subjects[reference.subject].via?])
        });
        let mut chain: Vec<&Reference> = inward.collect();
        chain.reverse();
        chain
    }
}
