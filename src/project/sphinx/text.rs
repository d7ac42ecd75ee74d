//! The settings of a project that decide what the text of its pages says.

use serde_json::Value;

use super::conf_py::ConfPy;

#[derive(Debug, Default, PartialEq)]
pub struct TextSettings {
    /// The `conf.py` that holds them; empty if there is none.
    pub file: String,
    /// What `rst_prolog` and `rst_epilog` add to each page.
    pub rst_frame: String,
    pub myst_substitutions: Value,
    /// As Python names it.
    pub encoding: Option<String>,
}

impl TextSettings {
    pub(super) fn of(file: &str, conf: &ConfPy) -> Self {
        let text = |name| conf.get(name).as_str();
        Self {
            file: file.to_owned(),
            rst_frame: ["rst_prolog", "rst_epilog"].map(|name| text(name).unwrap_or_default()).join("\n\n"),
            myst_substitutions: conf.get("myst_substitutions").clone(),
            encoding: text("source_encoding").map(str::to_owned),
        }
    }
}
