//! The settings of a project that decide what the text of its pages says.

use encoding_rs::Encoding;
use serde_json::Value;

use super::conf_py::ConfPy;

#[derive(Debug, Default, PartialEq)]
pub struct TextSettings {
    /// The `conf.py` that holds them; empty if there is none.
    pub file: String,
    /// What `rst_prolog` and `rst_epilog` add to each page.
    pub rst_frame: String,
    pub myst_substitutions: Value,
    /// `None` for UTF-8.
    pub encoding: Option<&'static Encoding>,
}

impl TextSettings {
    pub(super) fn of(file: &str, conf: &ConfPy) -> Self {
        let text = |name| conf.get(name).as_str();
        Self {
            file: file.to_owned(),
            rst_frame: ["rst_prolog", "rst_epilog"].map(|name| text(name).unwrap_or_default()).join("\n\n"),
            myst_substitutions: conf.get("myst_substitutions").clone(),
            encoding: text("source_encoding").and_then(encoding_named),
        }
    }
}

/// The encoding that Python calls `name`, unless that is UTF-8 or one that web pages do not use.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let name = name.to_lowercase();
    let dashed = name.replace('_', "-");
    let labels = [
        dashed.replace("cp932", "ms932").replace("cp936", "gbk").replace("cp949", "euc-kr").replace("cp950", "big5"),
        dashed.replace('-', ""),
        name,
    ];
    labels.iter().find_map(|label| Encoding::for_label(label.as_bytes())).filter(|found| *found != encoding_rs::UTF_8)
}
