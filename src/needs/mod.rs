//! The needs of a workspace and the links between them. Knows nothing of changes or verdicts.

mod graph;
mod ids;
mod model;
pub mod read;
mod spliced;

pub use graph::{DeadLink, Direction, LinkEdge, LinkGraph};
pub use model::*;
pub use spliced::Spliced;
