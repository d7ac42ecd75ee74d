//! A unified diff for `git apply`, byte for byte: line ends and encodings are those of the files.

use std::io;
use std::io::Write;

use similar::TextDiff;

use crate::impact::need_change::ValuePatch;
use crate::source::path;

/// `prefix` leads from the top of the repository to the workspace.
pub fn write(patch: &ValuePatch, prefix: &str, out: &mut dyn Write) -> io::Result<()> {
    for (file, [old, new]) in &patch.files {
        let [before, after] = ["a", "b"].map(|side| quoted(&format!("{side}/{}", path::join(prefix, file))));
        writeln!(out, "diff --git {before} {after}\n--- {before}\n+++ {after}")?;
        let [old, new] = [old, new].map(|bytes| bytes.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
        let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
        // The writer of a whole diff passes its lines through UTF-8, and that of a hunk does not.
        diff.unified_diff().iter_hunks().try_for_each(|hunk| hunk.to_writer(&mut *out))?;
    }
    Ok(())
}

/// A path as git writes it: in quotes, with octal escapes, if it has a space, a quote or a control character.
fn quoted(path: &str) -> String {
    let is_special = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if !path.contains(|c| is_special(c) || c == ' ') {
        return path.to_owned();
    }
    let escaped = path.chars().map(|c| if is_special(c) { format!("\\{:03o}", c as u32) } else { c.to_string() });
    format!("\"{}\"", escaped.collect::<String>())
}
