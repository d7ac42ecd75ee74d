//! Where a symbol, a file or a piece of text is used: in code, in strings and in every other file.
//!
//! It states what stands where. What that means for a change is for `impact::map` to say.

mod binding;
mod callees;
mod corpus;
mod members;
mod mention;
mod place;
mod request;
mod scope;

mod statements;
mod subject;
#[cfg(test)]
mod tests;
mod touched;
mod trace;

pub use binding::{Binding, Relation, is_comparison};
pub use callees::Callee;
pub use corpus::{Corpus, Survey};
pub use mention::{Fit, Mention, Tie};
pub use place::Medium;
pub use subject::{Change, Form, Subject};
pub use touched::Touched;

use crate::source::{Evidence, Gap};

/// How far users of users are followed.
pub struct Reach<'a> {
    /// 1 finds the direct references only.
    pub steps: usize,
    /// The users that are followed in one step.
    pub width: usize,
    /// Whether a file lies in a package that is followed into.
    pub follows: &'a (dyn Fn(&str) -> bool + Sync),
}

#[derive(Clone, Debug)]
pub enum Link {
    /// The name, in code of the subject's language.
    Code {
        relation: Relation,
        binding: Binding,
    },
    /// Another name that an import gave it.
    Alias,
    Text(Box<Mention>),
}

#[derive(Clone, Debug)]
pub struct Reference {
    /// A position in [`Trace::subjects`].
    pub subject: usize,
    pub quote: Evidence,
    pub matched: String,
    /// The qualified name of the symbol that it stands in.
    pub holder: Option<String>,
    pub is_test: bool,
    pub is_generated: bool,
    pub link: Link,
}

#[derive(Debug, Default)]
pub struct Trace {
    /// Those that were asked for, then their users.
    pub subjects: Vec<Subject>,
    /// How many were asked for.
    pub requested: usize,
    pub references: Vec<Reference>,
    /// The users that lay beyond the [`Reach`].
    pub unfollowed: usize,
    pub survey: Survey,
    pub gaps: Vec<Gap>,
}

impl Trace {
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
