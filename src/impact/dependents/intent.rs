//! The kind of change that a request's words describe.

use crate::workspace::references::Change;

/// The first row with a word of the request decides.
const WORDS: [(Change, &str); 7] = [
    (Change::Rename, "rename renaming renamed"),
    (Change::Signature, "signature parameter parameters argument arguments async"),
    (Change::Removal, "remove removing delete deleting drop dropping retire"),
    (Change::Move, "move moving relocate"),
    (Change::Value, "value values default"),
    (Change::Addition, "add adding introduce extend"),
    (Change::Behaviour, "fix behaviour behavior logic refactor optimise optimize rewrite speed"),
];

/// `None` where the words do not say.
pub fn intent(message: &str) -> Option<Change> {
    let message = message.to_lowercase();
    let words: Vec<&str> = message.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    WORDS.iter().find(|(_, known)| known.split(' ').any(|word| words.contains(&word))).map(|(change, _)| *change)
}

pub fn change_label(change: Change) -> &'static str {
    match change {
        Change::Rename => "rename",
        Change::Removal => "removal",
        Change::Move => "move",
        Change::Signature => "signature change",
        Change::Value => "value change",
        Change::Behaviour => "behaviour change",
        Change::Addition => "addition",
    }
}

/// Whether those who use the old name or value stop working.
pub(super) fn is_breaking(change: Change) -> bool {
    !matches!(change, Change::Behaviour | Change::Addition)
}
