//! Annotations as GitHub workflow commands, and as a GitLab Code Quality report.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::printable;
use crate::report::Annotation;
use crate::report::document::Tone;
use crate::source::{path, text};

/// GitHub shows this many of each level per step, and drops the rest without a word.
const MOST_PER_LEVEL: usize = 10;

/// Code hosts want paths from the top of the repository, where the workspace is at `prefix`.
pub fn github(annotations: &[Annotation], prefix: &str) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let level = |annotation: &Annotation| match annotation.tone {
        Tone::Danger => "error",
        Tone::Warning => "warning",
        Tone::Good | Tone::Neutral => "notice",
    };
    let (mut out, mut seen) = (String::new(), BTreeMap::<&str, usize>::new());
    for annotation in annotations.iter().filter(|annotation| annotation.is_local(prefix)) {
        let number = seen.entry(level(annotation)).or_default();
        *number += 1;
        if *number <= MOST_PER_LEVEL {
            let (file, title) = (property(&path::join(prefix, &annotation.file)), property(&annotation.title));
            out += &format!(
                "::{} file={file},line={},title={title}::{}\n",
                level(annotation),
                annotation.line.max(1),
                data(&annotation.message)
            );
        }
    }
    match seen.values().map(|number| number.saturating_sub(MOST_PER_LEVEL)).sum::<usize>() {
        0 => out,
        omitted => format!("{out}knockon: {omitted} more than GitHub shows as annotations; see the step summary.\n"),
    }
}

pub fn gitlab(annotations: &[Annotation], prefix: &str) -> Value {
    let mut seen = BTreeMap::<String, usize>::new();
    let issue = |annotation: &Annotation| {
        // GitLab tells issues apart by this alone, so it has no line number and repeats are numbered.
        let identity = format!("{}\0{}\0{}", annotation.rule, annotation.file, annotation.title);
        let repeat = seen.entry(identity.clone()).and_modify(|repeat| *repeat += 1).or_default();
        let digest = Sha256::digest(format!("{identity}\0{repeat}"));
        json!({
            "description": printable(&format!("{}. {}", annotation.title, annotation.message)),
            "check_name": annotation.rule,
            "fingerprint": text::short_hex(&digest),
            "severity": match annotation.tone {
                Tone::Danger => "major",
                Tone::Warning => "minor",
                Tone::Good | Tone::Neutral => "info",
            },
            "location": {"path": path::join(prefix, &annotation.file), "lines": {"begin": annotation.line.max(1)}},
        })
    };
    annotations.iter().filter(|annotation| annotation.is_local(prefix)).map(issue).collect()
}
