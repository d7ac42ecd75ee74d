//! The sphinx-needs projects of a workspace: where they are, and how they are configured.

mod bazel;
pub mod codelinks;
mod conf_py;
mod discover;
mod globs;
mod mounts;
mod pages;
pub mod python;
pub mod schema;
mod setup;
pub mod text;
mod ubproject;

pub use discover::Finder;
pub use globs::Globs;
pub use pages::PageFile;
use serde_json::Value;
pub use setup::Project;

/// The elements of a list; nothing for any other value.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of a table; nothing for any other value.
fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// A list of strings, or one string, as a list.
pub fn strings(value: &Value) -> Vec<String> {
    value.as_str().into_iter().chain(items(value).iter().filter_map(Value::as_str)).map(str::to_owned).collect()
}
