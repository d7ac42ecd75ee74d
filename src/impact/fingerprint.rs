//! The name by which a finding about code is dismissed. Users store it, so what goes into it must not change.
//!
//! It holds the text of the code and no line number: it survives a shift, and lapses with an edit.

use sha2::{Digest, Sha256};

use super::breaking::ApiChange;
use super::dependents::Finding;
use super::signals::{Area, Signal};
use crate::source::text;

/// The hexadecimal digits of a fingerprint.
pub const LENGTH: usize = 12;

fn of<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let add = |digest: Sha256, part| digest.chain_update(text::collapse(part)).chain_update([0]);
    text::short_hex(&parts.into_iter().fold(Sha256::new(), add).finalize())[..LENGTH].to_owned()
}

impl ApiChange {
    /// The callers are part of it, so that a further one is not dismissed unseen.
    pub fn fingerprint(&self) -> String {
        let callers = self.callers.iter().flat_map(|caller| [&caller.file, &caller.text]);
        let parts = [&self.file, &self.symbol, &self.before, &self.after].into_iter().chain(&self.alike).chain(callers);
        of(parts.map(String::as_str).chain(self.rule().map(Into::into)))
    }
}

impl Signal {
    /// The evidence for a dependency is its importers, which may come and go.
    pub fn fingerprint(&self) -> String {
        let lines = self.evidence.iter().filter(|_| self.area != Area::Dependency).map(|quote| quote.text.as_str());
        of([self.concern.rule().into(), self.file.as_str(), &self.subject, self.concern.version()]
            .into_iter()
            .chain(lines))
    }
}

impl Finding {
    /// `subject` is the label of what it depends on.
    pub fn fingerprint(&self, subject: &str) -> String {
        let lines = self.evidence.iter().map(|(quote, _)| quote.text.as_str());
        of([self.kind.into(), self.file.as_str(), subject].into_iter().chain(lines))
    }
}
