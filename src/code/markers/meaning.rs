//! What marked code says, apart from its layout.

use compact_str::CompactString;

use super::MarkedScope;
use crate::source::path;

impl MarkedScope {
    /// Its words, and those of the constants that it uses. Only where indentation has a meaning does it count.
    /// The `ids` are left out, so that a marker which follows a rename is no edit.
    pub fn meaning(&self, file: &str, ids: &[&CompactString]) -> String {
        let counts_indent = matches!(path::extension(file), "py" | "pyi" | "yaml" | "yml");
        let (mut meaning, mut open) = (String::new(), Vec::<usize>::new());
        for line in self
            .text
            .iter()
            .chain(self.constants.iter().flat_map(|constant| &constant.text))
            .filter(|line| !line.text.trim().is_empty())
        {
            let indent = line.text.len() - line.text.trim_start().len();
            open.retain(|outer| *outer < indent);
            meaning.extend(counts_indent.then(|| format!("\n{}", open.len())));
            open.push(indent);
            meaning.extend(
                ids.iter().fold(line.text.clone(), |text, id| text.replace(id.as_str(), "")).split_whitespace(),
            );
        }
        meaning
    }
}
