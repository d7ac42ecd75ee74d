//! `Cargo.toml`.

use serde_json::Value;

use super::{Manifest, Source, members};
use crate::code::imports::cargo::dependencies;

pub(super) fn read(source: &Source) -> anyhow::Result<Manifest> {
    let file: Value = toml::from_str(source.text)?;
    let package = &file["package"];
    let dependencies = dependencies(&file).map(|(key, entry)| entry["package"].as_str().unwrap_or(key).to_owned());
    let may_publish = match &package["publish"] {
        Value::Bool(publish) => *publish,
        Value::Array(registries) => !registries.is_empty(),
        // crates.io takes no crate without one.
        _ => !package["description"].is_null(),
    };
    Ok(Manifest {
        name: package["name"].as_str().map(str::to_owned),
        dependencies: dependencies.collect(),
        members: members(&file["workspace"]),
        is_published: may_publish && (source.has("src/lib.rs") || !file["lib"].is_null()),
        is_deployable: source.has("src/main.rs") || source.has("src/bin") || !file["bin"].is_null(),
    })
}
