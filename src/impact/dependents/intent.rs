//! The kind of change that a request's words describe.

use crate::workspace::references::CodeChangeKind;

/// The first row with a word of the request decides.
const WORDS: [(CodeChangeKind, &str); 7] = [
    (CodeChangeKind::Rename, "rename renaming renamed"),
    (CodeChangeKind::Signature, "signature parameter parameters argument arguments async"),
    (CodeChangeKind::Removal, "remove removing delete deleting drop dropping retire"),
    (CodeChangeKind::Move, "move moving relocate"),
    (CodeChangeKind::Value, "value values default"),
    (CodeChangeKind::Addition, "add adding introduce extend"),
    (CodeChangeKind::Behaviour, "fix behaviour behavior logic refactor optimise optimize rewrite speed"),
];

/// `None` where the words do not say.
pub fn intent(message: &str) -> Option<CodeChangeKind> {
    let message = message.to_lowercase();
    let words: Vec<&str> = message.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    WORDS.iter().find(|(_, known)| known.split(' ').any(|word| words.contains(&word))).map(|(change, _)| *change)
}

pub fn change_label(change: CodeChangeKind) -> &'static str {
    match change {
        CodeChangeKind::Rename => "rename",
        CodeChangeKind::Removal => "removal",
        CodeChangeKind::Move => "move",
        CodeChangeKind::Signature => "signature change",
        CodeChangeKind::Value => "value change",
        CodeChangeKind::Behaviour => "behaviour change",
        CodeChangeKind::Addition => "addition",
    }
}

/// Whether those who use the old name or value stop working.
pub(super) fn is_breaking(change: CodeChangeKind) -> bool {
    !matches!(change, CodeChangeKind::Behaviour | CodeChangeKind::Addition)
}
