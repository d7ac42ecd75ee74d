//! Finds the workspace and its projects, and reads their configuration. Knows nothing of needs.

pub mod manifests;
mod pharaoh;
mod root;
pub mod settings;
pub mod sphinx;
mod toml_file;

pub use pharaoh::Pharaoh;
pub use root::workspace_root;
pub use settings::Config;
