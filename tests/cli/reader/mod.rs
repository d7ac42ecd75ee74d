//! `knockon needs`, and with it all reading of projects.

mod cases;
mod exports;
mod faults;
mod projects;

use serde_json::Value;

use crate::support::Workspace;

const CONFIG: (&str, &str) = ("ubproject.toml", "[needs]\n");

/// The JSON result of `knockon needs`.
struct Read(Value);

impl Read {
    fn of(workspace: &Workspace, options: &str) -> Self {
        Self(workspace.json(&format!("needs {options}")))
    }

    fn files(files: &[(&str, &str)]) -> Self {
        Self::of(&Workspace::new(files), "")
    }

    fn needs(&self) -> &Value {
        &self.0["versions"][self.0["current_version"].as_str().unwrap()]["needs"]
    }

    fn ids(&self) -> Vec<&str> {
        self.needs().as_object().unwrap().keys().map(String::as_str).collect()
    }

    /// `file:line`.
    fn place(&self, key: &str) -> String {
        format!("{}:{}", self.0["places"][key]["file"].as_str().unwrap(), self.0["places"][key]["line"])
    }

    /// One line for each gap: its kind and its message.
    fn gaps(&self) -> String {
        let line = |gap: &Value| format!("{}: {}\n", gap["kind"].as_str().unwrap(), gap["message"].as_str().unwrap());
        self.0["gaps"].as_array().unwrap().iter().map(line).collect()
    }

    #[track_caller]
    fn has_gap(&self, part: &str) {
        assert!(self.gaps().contains(part), "no {part:?} in:\n{}", self.gaps());
    }
}

fn req(id: &str) -> String {
    format!(".. req:: Title of {id}\n   :id: {id}\n")
}
